import json

import cooler
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.stats import nbinom
from series import RESOLUTION, dense, simulated, write_series

from nucleocast.forecast.intervals import interval
from nucleocast.hic.band import from_dense, to_dense
from nucleocast.hic.count_metrics import distance_r
from nucleocast.hic.window_metrics import disco_window
from nucleocast.simulate.hic import Style


def summary(folder):
    return json.loads((folder / "forecast.json").read_text())


def test_the_default_forecast_is_whole_repeatable_and_has_intervals(tmp_path, run, maps):
    printed = run("predict-hic", *maps, "-o", tmp_path / "a", "--threads", 1).stdout
    run("predict-hic", *maps, "-o", tmp_path / "b", "--threads", 2)
    made = summary(tmp_path / "a")
    assert (made["model"], made["times"], made["reach"], made["verdict"]) == ("band", [4, 5, 6], 129, printed.strip())
    assert [step["transitions"] for step in made["backtest"]["steps"]] == [2, 1]
    pixels = cooler.Cooler(str(tmp_path / "a/step3.cool")).pixels()[:]
    assert pixels.equals(cooler.Cooler(str(tmp_path / "b/step3.cool")).pixels()[:])
    assert (pixels.bin2_id - pixels.bin1_id).max() == 128
    assert pixels.bin2_id.max() == 150 + 101 + 70 - 1
    assert (pixels["count"] < 1).any()
    deep = pixels[pixels["count"] > 1]
    assert ((deep.lower <= deep["count"]) & (deep["count"] <= deep.upper)).all()
    assert dense(tmp_path / "a/step1.cool", "chr19").sum() == pytest.approx(dense(maps[-1], "chr19").sum(), rel=0.15)


def test_copy_is_the_last_map_at_the_asked_depth_and_reach(tmp_path, run, maps):
    depth = 2 * cooler.Cooler(str(maps[-1])).info["sum"]
    options = "--model", "copy", "--depth", depth, "--max-distance", "400kb", "--chroms", "2", "--steps", 1
    run("predict-hic", *maps[::-1], "--times", "9,5,3,0", "-o", tmp_path, *options)
    assert np.array_equal(
        dense(tmp_path / "step1.cool", "chr2"), 2 * np.tril(np.triu(dense(maps[-1], "chr2"), -10), 10)
    )
    assert summary(tmp_path)["times"] == [13]


def test_smooth_equals_its_dense_definition(tmp_path, run, maps):
    for model in ("decay", "smooth"):
        run("predict-hic", maps[0], "-o", tmp_path / model, "--model", model, "--steps", 1)
    last, decay = dense(maps[0], "chr2").astype(float), dense(tmp_path / "decay/step1.cool", "chr2").astype(float)
    np.testing.assert_allclose(from_dense(decay, 90).sum(0), from_dense(last, 90).sum(0), rtol=1e-4)
    blurred_last, blurred_decay = (gaussian_filter(each, 1, mode="constant") for each in (last, decay))
    expected = decay * blurred_last / blurred_decay.clip(1e-30)
    np.testing.assert_allclose(dense(tmp_path / "smooth/step1.cool", "chr2"), expected, rtol=1e-3, atol=1e-6)


def test_a_time_between_two_maps_mixes_them_at_one_depth(tmp_path, run, maps):
    run("predict-hic", *maps[:2], "--times", "0,4", "--at", "1", "-o", tmp_path, "--model", "copy")
    first, second = (cooler.Cooler(str(path)).info["sum"] for path in maps[:2])
    expected = 0.75 * dense(maps[0], "chr2") * second / first + 0.25 * dense(maps[1], "chr2")
    np.testing.assert_allclose(dense(tmp_path / "step1.cool", "chr2"), expected, rtol=1e-5)
    assert "could not be checked" in summary(tmp_path)["verdict"]


def test_a_time_near_a_map_holds_close_to_that_map(tmp_path, run):
    history, rates = simulated(300, 11, per_bin=20_000)
    paths = write_series(tmp_path, {"chr1": history.bands[::10]})
    for model in ("band", "copy"):
        run("predict-hic", *paths, "--times", "0,10", "--at", "1", "-o", tmp_path / model, "--model", model)
    band, copy = (from_dense(dense(tmp_path / model / "step1.cool", "chr1"), 60) for model in ("band", "copy"))
    assert distance_r(band, rates[1]) > distance_r(copy, rates[1])


def test_normalised_maps_give_the_forecast_of_their_counts_and_no_intervals(tmp_path, run):
    bands = simulated(400, 3)[0].bands
    for name, factors in {"counts": (1, 1, 1), "scaled": (3e-4, 1e-3, 2e-4)}.items():
        paths = write_series(tmp_path / name, {"chr1": [band * k for band, k in zip(bands, factors, strict=True)]})
        run("predict-hic", *paths, "-o", tmp_path / name / "out", "--steps", 1, "--no-check")
    counts, scaled = (dense(tmp_path / name / "out/step1.cool", "chr1") for name in ("counts", "scaled"))
    assert np.abs(scaled / 2e-4 - counts).sum() < 0.03 * counts.sum()
    assert "lower" not in cooler.Cooler(str(tmp_path / "scaled/out/step1.cool")).pixels().columns


def test_odd_chromosomes_give_finite_forecasts(tmp_path, run):
    usual = simulated(140, 3)[0].bands
    diagonal_only = [band * (np.arange(140) == 0) for band in usual]
    odd = {
        "chr1": usual,
        "one_bin": [np.full((1, 1), 9, np.float32)] * 3,
        "empty": [0 * band for band in usual],
        "lost": [*usual[:2], 0 * usual[2]],
        "gained": [0 * usual[0], 0 * usual[1], usual[2]],
        "diagonal": diagonal_only,
    }
    run("predict-hic", *write_series(tmp_path, odd), "-o", tmp_path / "out", "--at", "-1,0.5,2,3,1e9")
    for step in range(1, 6):
        pixels = cooler.Cooler(str(tmp_path / f"out/step{step}.cool")).pixels()[:]
        assert pixels["count"].between(0, 1e5).all()
    assert not dense(tmp_path / "out/step4.cool", "empty").any()
    assert dense(tmp_path / "out/step4.cool", "one_bin")[0, 0] == pytest.approx(9, rel=0.5)
    assert dense(tmp_path / "out/step4.cool", "diagonal").sum() == pytest.approx(
        to_dense(diagonal_only[2]).sum(), rel=0.3
    )


def test_intervals_are_the_negative_binomials_quantiles():
    rng = np.random.default_rng(0)
    mean, dispersion = np.exp(rng.uniform([[-8], [-9]], [[9], [-1.5]], (2, 5000))).astype(np.float32)
    size = 1 / dispersion.astype(float)
    for bound, level in zip(interval(mean, dispersion), (0.05, 0.95), strict=True):
        exact = nbinom.ppf(level, size, size / (size + mean))
        assert (np.abs(bound - exact) <= 1 + 0.005 * exact).all()
        assert (bound == exact)[mean < 100].mean() > 0.95


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--times", "0,1"], "4 maps but 2 --times"),
        (["--times", "0,1,1,2"], "same time"),
        (["--times", "0,1h,2h,3h"], "plain numbers"),
        (["--at", "nan"], "plain numbers"),
        (["--at", "5", "--steps", "2"], "not both"),
        (["--steps", "5000"], "1 to 100"),
        (["--chroms", "chr7"], "It has: chr1, chr2, chr19"),
        (["--model", "smoth"], "installed forecasters: "),
        (["--model", "gone.safetensors"], "does not exist"),
        (["--model", "hicforecast"], "train-forecast"),
        (["--max-distance", "64"], "base pairs"),
        (["--depth", "0"], "at least 1"),
        (["--also", "bam"], "mcool"),
    ],
)
def test_mistaken_options_are_named(tmp_path, refuse, maps, options, cause):
    assert cause in refuse("predict-hic", *maps, "-o", tmp_path / "out", *options)


def test_mistaken_maps_are_named(tmp_path, refuse, maps):
    bands = simulated(99, 2)[0].bands
    other_assembly, _ = write_series(tmp_path / "a", {"chr2": bands})
    other_bins, _ = write_series(tmp_path / "b", {"chr2": bands}, RESOLUTION // 2)
    no_contacts, _ = write_series(tmp_path / "c", {"chr2": [0 * band for band in bands]})
    (empty := tmp_path / "empty.cool").touch()
    causes = {other_assembly: "one assembly", other_bins: "bp bins", no_contacts: "no contacts", empty: "is empty"}
    for path, cause in (causes | {tmp_path / "gone.cool": "does not exist"}).items():
        assert cause in refuse("predict-hic", maps[0], path, "-o", tmp_path / "out")
    assert "at least 2 times" in refuse("predict-hic", maps[0], "-o", tmp_path / "out")


@pytest.mark.parametrize("time", [1.5, 3])
def test_a_deep_static_series_is_nearer_its_rates_than_a_map_is_without_rescaling(tmp_path, run, time):
    quiet = Style(overdispersion=0, library_bias=0)
    history, rates = simulated(300, 3, per_bin=100_000, style=quiet, static=True)
    run("predict-hic", *write_series(tmp_path, {"chr1": history.bands}), "-o", tmp_path / "out", "--at", time)
    forecast, truth, last = from_dense(dense(tmp_path / "out/step1.cool", "chr1"), 60), rates[2], history.bands[2]
    assert forecast.sum() == pytest.approx(truth[:, :60].sum(), rel=0.003)
    ours, copied = (np.square(np.sqrt(each[:, 2:60]) - np.sqrt(truth[:, 2:60])).mean() for each in (forecast, last))
    assert ours < copied


def test_a_very_deep_series_is_not_blurred(tmp_path, run):
    history, _ = simulated(300, 4, per_bin=400_000)
    assert history.bands[2][:, 2:60].mean() > 1000
    paths, scores = write_series(tmp_path, {"chr1": history.bands}), {}
    for model in ("band", "copy", "smooth"):
        run("predict-hic", *paths[:3], "-o", tmp_path / model, "--model", model, "--steps", 1)
        forecast = from_dense(dense(tmp_path / model / "step1.cool", "chr1"), 60)
        scores[model] = distance_r(forecast, history.bands[3]), disco_window(forecast, history.bands[3][:, :60], 60)
    assert scores["band"][0] >= max(scores["copy"][0], scores["smooth"][0])
    assert scores["band"][1] >= scores["copy"][1] - 0.002
