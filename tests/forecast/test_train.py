import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.stats import nbinom
from series import simulated, write_series

from nucleocast.forecast.band.forecaster import _examples
from nucleocast.forecast.band.training import negative_log_likelihood
from nucleocast.learn.model_file import ModelFile

TINY = {
    "hicforecast": ("--blocks", 6, "--window", 16, "--cap", 100, "--no-routing", "--loss", "mse", "--batch-size", 40),
    "hic4d": ("--blocks", 1, "--width", 4, "--kernel", 3, "--window", 16, "--batch-size", 20, "--learning-rate", 0.01),
    "band": ("--from-scratch", "--width", 4, "--batch-size", 1, "--learning-rate", 0.002),
}


def forecast(run, folder, maps, *options):
    run("predict-hic", *maps, "-o", folder, "--steps", 1, *options)
    return json.loads((folder / "forecast.json").read_text())


def test_the_likelihood_is_scipys():
    counts, mean, dispersion = np.array([[0, 3, 2000, 7], [0.01, 5, 2100, 1], [1e-4, 0.1, 1e-3, 3]], np.float32)
    size = 1 / dispersion.astype(float)
    ours = negative_log_likelihood(*map(torch.tensor, (counts, mean, dispersion)))
    np.testing.assert_allclose(ours, -nbinom.logpmf(counts, size, size / (size + mean)), rtol=1e-5)


@pytest.mark.parametrize("model", TINY)
def test_training_learns_and_is_checked_only_on_unseen_chromosomes(tmp_path, run, sheet, maps, model):
    run("train-forecast", sheet, "-o", tmp_path / "model", "--model", model, "--epochs", 2, *TINY[model])
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    training = ModelFile.load(tmp_path / "model").training
    assert training["curve"][-1]["train_loss"] < training["curve"][0]["train_loss"]
    assert training["val_loss"] == min(epoch["val_loss"] for epoch in training["curve"])
    made = forecast(run, tmp_path / "out", maps, "--model", tmp_path / "model")
    assert made["seen_chroms"] == ["chr1", "chr19"]
    assert [region.split(":")[0] for region in made["backtest"]["regions"]] == ["chr2"]


def test_threads_do_not_change_the_crops_that_band_trains_on():
    histories = [simulated(n_bins, points=3, width=64, seed=n_bins)[0] for n_bins in (2300, 2100, 300)]
    one, three = (list(_examples(np.random.default_rng(0), histories, 24, threads)) for threads in (1, 3))
    assert len({example[0].tobytes() for example in one}) == 24
    np.testing.assert_equal(one, three)


def test_a_lone_chromosome_is_split_by_position_and_checked_on_unseen_times(tmp_path, run):
    maps = write_series(tmp_path, {"chr2": simulated(160, 4)[0].bands})
    (early := tmp_path / "early.csv").write_text("\n".join((tmp_path / "samples.csv").read_text().split()[:4]))
    said = run("train-forecast", early, "-o", tmp_path / "model", "--max-minutes", 0).stderr
    assert "last 64 bins of chr2" in said
    steps = forecast(run, tmp_path / "all", maps, "--model", tmp_path / "model")["backtest"]["steps"]
    assert [(step["ahead"], step["transitions"]) for step in steps] == [(1, 1), (2, 1)]
    seen = forecast(run, tmp_path / "seen", maps[:3], "--model", tmp_path / "model")
    assert "trained on every chromosome and time" in seen["verdict"]

    rng = np.random.default_rng(0)
    thinned = [rng.binomial(band.astype(int), 0.95).astype(np.float32) for band in simulated(160, 4)[0].bands[:3]]
    copies = write_series(tmp_path / "thinned", {"chr2": thinned})
    assert "--sample" in forecast(run, tmp_path / "unnamed", copies, "--model", tmp_path / "model")["verdict"]
    named = forecast(run, tmp_path / "named", copies, "--model", tmp_path / "model", "--sample", "another")
    assert named["backtest"]["checked"]


def test_a_killed_command_resumes_to_the_model_of_an_unbroken_run(tmp_path, run, sheet):
    options = [sheet, "--model", "hic4d", "--epochs", 8, "--threads", 1, *TINY["hic4d"]]
    program = [sys.executable, Path(__file__).parents[2] / "bin/train-forecast", *map(str, options)]
    with subprocess.Popen([*program, "-o", tmp_path / "resumed"], stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "resumed.checkpoint").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / "resumed").exists()
    assert "Resuming" in run("train-forecast", *options, "-o", tmp_path / "resumed", "--resume").stderr
    run("train-forecast", *options, "-o", tmp_path / "whole")
    resumed, whole = (ModelFile.load(tmp_path / name).weights for name in ("resumed", "whole"))
    for name in whole:
        np.testing.assert_allclose(resumed[name], whole[name], atol=1e-4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--val-chroms", "chr7"], "no chromosome 'chr7'"),
        (["--val-chroms", "chr2", "--test-chroms", "2"], "in both"),
        (["--val-chroms", "1,2,19"], "cannot be split"),
        (["--model", "smooth"], "nothing to train"),
        (["--blocks", "6"], "band does not take --blocks"),
        (["--model", "hicforecast", "--blocks", "7"], "6, 9 or 12"),
        (["--model", "hicforecast", "--window", "50"], "multiple of 16"),
        (["--model", "hicforecast", "--vgg-weights", "gone.pth"], "gone.pth does not exist"),
    ],
)
def test_mistakes_are_named(tmp_path, refuse, sheet, options, cause):
    assert cause in refuse("train-forecast", sheet, "-o", tmp_path / "model", *options)


def test_two_points_cannot_be_trained_on(tmp_path, refuse):
    write_series(tmp_path, {"chr1": simulated(70, 2)[0].bands})
    assert "only 2 of the 3" in refuse("train-forecast", tmp_path / "samples.csv", "-o", tmp_path / "model")
