"""The shipped weights, which saw none of these series, beside the baselines."""

import json

import cooler
import numpy as np
import pandas as pd
import pytest

from nucleocast.hic.count_metrics import scored_pixels
from nucleocast.hic.reader import open_map

# The times, how many are given, and the `distance_r` that the docs claim at the least.
SERIES = {
    "sox2": ([0, 0.75, 2, 4, 6, 8], 3, 0.678),
    "cohesin": ([20, 40, 60, 180], 2, 0.66),
    "fibroblast": ([0, 8, 16, 24, 32, 40], 3, 0.62),
    "caulobacter": ([0, 10, 30, 45, 60, 75], 3, 0.945),
}


def listed(times):
    return ",".join(map(str, times))


@pytest.fixture
def maps_of(data):
    return lambda name: sorted((data / "hic" / name).glob("*.cool"))[: len(SERIES[name][0])]


@pytest.fixture
def mean_scores(run, tmp_path):
    def mean_scores(model, given, times, truths, at):
        folder = tmp_path / model
        run("predict-hic", *given, "--times", listed(times), "--at", listed(at), "--model", model, "-o", folder)
        tables = []
        for step, truth in enumerate(truths, 1):
            options = "--last", given[-1], "--metrics", "distance_r,disco_window,change_r", "--force"
            run("eval-metrics", "hic", folder / f"step{step}.cool", truth, "-o", tmp_path / "scores.tsv", *options)
            tables.append(pd.read_csv(tmp_path / "scores.tsv", sep="\t").query("chrom == 'all'"))
        return pd.concat(tables).groupby("metric")["value"].mean()

    return mean_scores


@pytest.mark.parametrize("name", SERIES)
def test_the_forecast_stands_to_the_baselines_as_documented(tmp_path, maps_of, mean_scores, name):
    (times, given, least), maps = SERIES[name], maps_of(name)
    band, copy, smooth = (
        mean_scores(model, maps[:given], times[:given], maps[given:], times[given:])
        for model in ("band", "copy", "smooth")
    )
    assert band["distance_r"] > max(least, copy["distance_r"])
    # The docs report both losses on caulobacter. They must not grow.
    behind_smooth, behind_copy = (0.002, 0.005) if name == "caulobacter" else (0, 0.002)
    assert band["distance_r"] > smooth["distance_r"] - behind_smooth
    assert band["disco_window"] > copy["disco_window"] - behind_copy
    if name == "fibroblast":
        assert abs(band["change_r"]) < 0.08
        assert "no skill at predicting change" in json.loads((tmp_path / "band/forecast.json").read_text())["verdict"]


def test_a_hidden_middle_point_beats_the_denoised_average_of_its_neighbours(maps_of, mean_scores):
    others = maps_of("cohesin")
    hidden = others.pop(1)
    band, smooth = (mean_scores(model, others, [20, 60, 180], [hidden], [40]) for model in ("band", "smooth"))
    assert band["distance_r"] > smooth["distance_r"]


@pytest.mark.parametrize("name", ["sox2", "cohesin", "fibroblast"])
def test_the_intervals_cover_nine_counts_in_ten(run, tmp_path, maps_of, name):
    (times, given, _), maps = SERIES[name], maps_of(name)
    truth = open_map(maps[given])
    options = "--times", listed(times[:given]), "--at", times[given], "--depth", round(truth.depth)
    run("predict-hic", *maps[:given], "-o", tmp_path, *options)
    counts = truth.band(next(iter(truth.chrom_sizes)), 129)
    pixels = cooler.Cooler(str(tmp_path / "step1.cool")).pixels()[:]
    places = pixels["bin1_id"], pixels["bin2_id"] - pixels["bin1_id"]
    pixels = pixels.assign(observed=counts[places])[scored_pixels(counts)[places]]
    # Counts are whole, so the ends of an interval hold more than their share: 90% lies between these two.
    closed = np.mean(pixels["observed"].between(pixels["lower"], pixels["upper"]))
    opened = np.mean((pixels["observed"] < pixels["upper"]) & (pixels["observed"] > pixels["lower"]))
    assert opened < 0.9 < closed < 0.99
