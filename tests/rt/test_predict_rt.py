import numpy as np
import pandas as pd
import pyBigWig
import pytest
from toy_lines import read_prediction, saved, toy_line

from nucleocast.learn.model_file import ModelFile
from nucleocast.rt.metrics import bin_scores
from nucleocast.rt.model import SHIPPED_WEIGHTS, Sample
from nucleocast.rt.predict import load_model, predict_tables
from nucleocast.rt.profile import balance, ensemble, features
from nucleocast.rt.soffritto_data import read_soffritto
from nucleocast.rt.table import COORDINATES, FRACTIONS, INPUTS, MARKS, PREDICTED
from nucleocast.rt.timing import fit_timing
from nucleocast.rt.training import train_model


@pytest.fixture(scope="module")
def predict():
    model = load_model()
    return lambda table, **options: predict_tables(model, [table.reset_index(drop=True)], **options)[0]


def assert_same(first, second, tolerance=1e-4):
    np.testing.assert_allclose(first[[*FRACTIONS, "uncertainty"]], second[[*FRACTIONS, "uncertainty"]], atol=tolerance)


def test_the_folder_has_a_row_for_every_bin(run, tmp_path):
    table = toy_line().assign(CTCF=1.0)
    table.loc[100:119, "rt_ratio"] = np.nan
    table.loc[200:204, INPUTS] = np.nan
    table.loc[300:304, "H3K27ac"] = np.nan
    run("predict-rt", saved(table, tmp_path / "toy.tsv"), "-o", tmp_path / "out")
    predicted, summary = read_prediction(tmp_path / "out")

    assert list(predicted) == COORDINATES + FRACTIONS + PREDICTED
    assert predicted[COORDINATES].to_numpy().tolist() == table[COORDINATES].to_numpy().tolist()
    assert (predicted[FRACTIONS + PREDICTED].isna().to_numpy() == table[["rt_ratio"]].isna().to_numpy()).all()
    assert np.corrcoef(predicted["trep"].dropna(), table["rt_ratio"].dropna())[0, 1] < -0.9
    assert (summary["missing_bins"], summary["untrained_chroms"], summary["seen_chroms"]) == (25, ["chrX"], [])
    assert summary["inputs_ignored"]["CTCF"] == "the model was not trained with it"
    assert "chrX are untrained" in summary["verdict"]
    for name in ("trep", "twidth"):
        with pyBigWig.open(str(tmp_path / "out" / f"{name}.bw")) as track:
            written = [value for _, _, value in track.intervals("chr1")]
        np.testing.assert_allclose(written, predicted.query("chrom == 'chr1'")[name].dropna(), atol=1e-4)


def test_a_reversed_chromosome_gives_the_same_answer(predict):
    table = toy_line().drop(index=[*range(50, 53), *range(200, 330)])
    mirrored = table.assign(start=30_000_000 - table["end"], end=30_000_000 - table["start"])
    mirrored = mirrored.sort_values(["chrom", "start"])
    assert_same(predict(mirrored).table, predict(table).table.set_axis(table.index).loc[mirrored.index])


def test_gaps_are_respected(predict):
    table, gap = toy_line(), range(200, 300)
    blanked = table.copy()
    blanked.loc[gap, INPUTS] = np.nan
    absent = predict(table.drop(index=gap)).table
    assert_same(absent, predict(blanked).table.drop(index=gap))

    # Mirroring what lies past the gap keeps the scale, so it must not be felt before the gap.
    beyond = table.index[(table["chrom"] == "chr1") & (table.index >= 300)]
    blanked.loc[beyond, INPUTS] = blanked.loc[beyond[::-1], INPUTS].to_numpy()
    assert_same(absent[:200], predict(blanked).table[:200])


def test_pieces_and_chromosome_choice_do_not_change_the_answer(predict, monkeypatch):
    whole = predict(toy_line()).table
    monkeypatch.setattr(ensemble, "_PIECE", 37)
    assert_same(predict(toy_line(), chroms=["9"]).table, whole.query("chrom == 'chr9'"))


def test_another_labs_units_give_the_same_answer(predict):
    table = toy_line()
    rescaled = table.assign(gc=100 * table["gc"], rt_ratio=1.7 * table["rt_ratio"], **(30 * table[MARKS] + 2))
    assert_same(predict(rescaled).table, predict(table).table, 0.01)


@pytest.mark.parametrize("seed", range(6))
def test_any_subset_of_inputs_predicts_with_an_expected_error(predict, seed):
    inputs = [str(name) for name in np.random.default_rng(seed).choice(INPUTS, seed + 1, replace=False)]
    prediction = predict(toy_line()[COORDINATES + inputs])
    assert_same(prediction.table, predict(toy_line(), inputs=inputs).table)
    np.testing.assert_allclose(prediction.table[FRACTIONS].sum(axis=1), 1)
    assert (prediction.table["uncertainty"] > 0).all()
    assert prediction.summary["expected_error"]["kl"] > 0


def test_fewer_inputs_are_trusted_less(predict):
    full, poor = predict(toy_line()), predict(toy_line(), inputs=["gc", "genes"])
    assert poor.summary["expected_error"]["kl"] > 1.5 * full.summary["expected_error"]["kl"]
    assert poor.table["uncertainty"].mean() > 1.5 * full.table["uncertainty"].mean()


@pytest.mark.parametrize(
    ("name", "spoil", "reason"),
    [
        ("H3K27ac", lambda values: 1 / values, "correlation with rt_ratio"),
        ("H3K4me3", lambda values: 0 * values, "same value"),
        ("rt_ratio", lambda values: -values, "may be swapped"),
        ("rt_ratio", lambda values: 2**values, "not log2"),
    ],
)
def test_a_wrong_input_is_named_and_left_out(predict, name, spoil, reason):
    table = toy_line()
    spoilt = predict(table.assign(**{name: spoil(table[name])}))
    assert reason in spoilt.summary["inputs_ignored"][name]
    assert_same(spoilt.table, predict(table.drop(columns=name)).table)


def test_a_flat_ratio_stays_flat(predict):
    table = toy_line()[[*COORDINATES, "rt_ratio"]]
    normal, flat = predict(table), predict(table.assign(rt_ratio=table["rt_ratio"] * 0.4 / table["rt_ratio"].std()))
    assert not normal.summary["out_of_range"]
    assert "outside the training range" in flat.summary["verdict"]
    assert flat.table["twidth"].median() > 1.5 * normal.table["twidth"].median()
    assert flat.table["trep"].std() < 0.5 * normal.table["trep"].std()


def test_a_small_early_region_is_not_stretched_over_all_of_s_phase(predict):
    table = toy_line()[[*COORDINATES, "rt_ratio"]]
    early = table[table["rt_ratio"] > table["rt_ratio"].quantile(0.7)]
    assert predict(early).table["trep"].mean() < 5


def test_tables_are_compared_from_shared_inputs_under_one_scaling():
    control = toy_line()
    earlier = control.assign(rt_ratio=control["rt_ratio"] + 1).drop(columns="H3K27ac")
    first, second = predict_tables(load_model(), [control, earlier])
    assert first.summary["inputs_ignored"]["H3K27ac"] == "not every sample has it"
    assert (second.table["trep"] - first.table["trep"]).mean() < -0.5


def test_unfit_tables_and_models_are_refused(refuse, tmp_path):
    table, out = toy_line(), tmp_path / "out"
    coarse = saved(table.assign(start=2 * table["start"], end=2 * table["end"]), tmp_path / "coarse.tsv")
    assert "--resolution 50000" in refuse("predict-rt", coarse, "-o", out)
    bare = saved(table.drop(columns=INPUTS), tmp_path / "bare.tsv")
    assert "none of the model's inputs" in refuse("predict-rt", bare, "-o", out)
    constant = saved(table[COORDINATES].assign(rt_ratio=0.0), tmp_path / "constant.tsv")
    assert "no sound input" in refuse("predict-rt", constant, "-o", out)

    partial = saved(table.drop(columns="gc"), tmp_path / "partial.tsv")
    ModelFile("hic", "band", {}).save(tmp_path / "hic")
    assert "predicts Hi-C" in refuse("predict-rt", partial, "-o", out, "--model", tmp_path / "hic")
    train_model({"toy": table}, "linear").save(tmp_path / "linear")
    assert "without gc" in refuse("predict-rt", partial, "-o", out, "--model", tmp_path / "linear")
    whole = saved(table, tmp_path / "whole.tsv")
    assert "no hidden states" in refuse(
        "predict-rt", whole, "-o", out, "--model", tmp_path / "linear", "--hidden-states"
    )


def test_the_shipped_weights_are_small_and_never_saw_chr9():
    assert SHIPPED_WEIGHTS.stat().st_size < 5e6
    for entry in load_model().file.training["trained_on"]:
        assert "chr9" not in entry["chroms"] + entry["val_chroms"]


def test_a_training_line_is_recognised_in_other_units_from_one_chromosome(data, predict):
    table = read_soffritto(data / "rt/lines", "HCT116").query("chrom == 'chr9'")
    prediction = predict(table)
    rescaled = predict(table.assign(rt_ratio=0.8 * table["rt_ratio"] + 1, H3K27ac=5 * table["H3K27ac"]))
    assert rescaled.summary["recognised_as"] == "HCT116"
    assert rescaled.summary["seen_chroms"] == []
    assert_same(prediction.table, rescaled.table, 1e-3)
    assert np.nanmean(bin_scores(prediction.table[FRACTIONS], table[FRACTIONS])["kl"]) < 0.0504
    misses = np.abs(prediction.table["trep"] - fit_timing(table[FRACTIONS].to_numpy())[0])
    assert 0.85 < (misses < prediction.table["uncertainty"]).mean() < 0.96


def test_the_neural_progenitors_marks_are_left_out(data, predict):
    summary = predict(read_soffritto(data / "rt/lines", "mNPC"), chroms=["chr19"]).summary
    assert summary["inputs_used"] == ["gc", "genes", "rt_ratio"]
    assert list(summary["inputs_ignored"]) == MARKS


def test_the_rif1_knockout_is_broad_and_flagged(data, predict):
    def from_reads(name):
        reads = np.load(data / "expected/zones" / name)["9"]
        early, late = reads[:, :5].sum(axis=1), reads[:, 11:].sum(axis=1)
        bins = np.flatnonzero((early > 0) & (late > 0))
        ratio = np.log2(early[bins] / late[bins])
        return predict(
            pd.DataFrame({"chrom": "chr9", "start": bins * 50_000, "end": (bins + 1) * 50_000, "rt_ratio": ratio})
        )

    knockout, normal = from_reads("H9_RIF1KO_chr9_rpm.npz"), from_reads("H1_chr9_rpm.npz")
    assert knockout.summary["out_of_range"] and not normal.summary["out_of_range"]
    assert knockout.table["twidth"].median() > 1.5 * normal.table["twidth"].median()


def test_a_new_genome_is_balanced_alike_whatever_part_is_asked_for(data, predict, monkeypatch):
    table = read_soffritto(data / "rt/lines", "mNPC").query("chrom in ['chr1', 'chr2', 'chr3', 'chr4', 'chr19']")
    balanced = predict(table).table
    assert_same(predict(table, chroms=["chr19"]).table, balanced.query("chrom == 'chr19'"))
    monkeypatch.setattr(balance, "STRENGTH", 0)
    assert balanced[FRACTIONS].mean().std() < 0.75 * predict(table).table[FRACTIONS].mean().std()


def test_compared_tables_take_the_balance_of_the_first_even_after_a_flat_one(monkeypatch):
    monkeypatch.setattr(features, "_BINS_FOR_OWN_SCALE", 500)
    model, control = load_model(), toy_line()[[*COORDINATES, "rt_ratio"]]
    flat = control.assign(rt_ratio=control["rt_ratio"] * 0.4 / control["rt_ratio"].std())
    earlier = control.assign(rt_ratio=control["rt_ratio"] + 1)
    expected = model.predict(earlier, Sample(control, None))
    assert expected.balance.max() > 1.1 * expected.balance.min()
    *_, compared = predict_tables(model, [control, flat, earlier])
    np.testing.assert_allclose(compared.table[FRACTIONS], expected.fractions, atol=1e-6)


@pytest.mark.parametrize("order", [1, -1])
def test_a_flat_sample_is_as_broad_beside_a_normal_one_as_alone(predict, order):
    normal = toy_line()[[*COORDINATES, "rt_ratio"]]
    tables = [normal, normal.assign(rt_ratio=normal["rt_ratio"] * 0.4 / normal["rt_ratio"].std() - 0.5)][::order]
    compared = predict_tables(load_model(), tables)
    assert [bool(each.summary["out_of_range"]) for each in compared][::order] == [False, True]
    for table, each in zip(tables, compared, strict=True):
        assert_same(each.table, predict(table).table)
