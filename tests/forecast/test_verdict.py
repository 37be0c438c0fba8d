import json

import numpy as np
import pytest
from series import dense, simulated, write_series

from nucleocast import plugins
from nucleocast.forecast.backtest import judge_step, run_trials
from nucleocast.forecast.base import Forecaster, Prediction
from nucleocast.forecast.baselines import Copy, Smooth
from nucleocast.hic.count_metrics import distance_r


class Shifted(Forecaster):
    """A poor model: the last map, five bins out of place."""

    def forecast(self, history, times):
        return (Prediction(np.roll(history.bands[-1], 5, axis=0) * (history.bands[-1] > 0)) for _ in times)


def test_the_backtests_scores_are_plain_distance_r_averaged_over_origins():
    history, _ = simulated(300, 5)
    trials = run_trials(Shifted(), history, 0, 32, lambda index: True)
    assert [(trial.origin, trial.ahead) for trial in trials] == [(2, 1), (2, 2), (2, 3), (3, 1), (3, 2), (4, 1)]
    step = judge_step([trial for trial in trials if trial.ahead == 2])
    for name, model in {"model": Shifted(), "copy": Copy(), "smooth": Smooth()}.items():
        made = {origin: next(model.forecast(history.points(range(origin)), [9])).mean for origin in (2, 3)}
        plain = [distance_r(mean, history.bands[origin + 1]) for origin, mean in made.items()]
        assert step["distance_r"][name] == pytest.approx(np.mean(plain), abs=1e-5)
    against = step["against"]["smooth"]
    assert against["low"] < against["gain"] < against["high"] < 0
    assert (step["transitions"], against["outcome"]) == (2, "worse")


def test_a_model_that_loses_is_said_to_and_gives_way_to_the_baseline(tmp_path, run, maps, monkeypatch):
    run("predict-hic", *maps, "-o", tmp_path / "smooth", "--model", "smooth")
    monkeypatch.setattr(plugins, "load", lambda group, name: Shifted)
    said = run("predict-hic", *maps, "-o", tmp_path / "leaning", "--model", "shifted").stdout
    assert "lost to" in said
    assert "leans" in said
    assert "leans" not in run("predict-hic", *maps, "-o", tmp_path / "alone", "--model", "shifted", "--no-lean").stdout
    smooth, leaning, alone = (dense(tmp_path / name / "step1.cool", "chr1") for name in ("smooth", "leaning", "alone"))
    assert np.abs(leaning - smooth).sum() < 0.4 * np.abs(alone - smooth).sum()
    assert json.loads((tmp_path / "leaning/forecast.json").read_text())["steps"][0]["weights"]["smooth"] > 0.5


def test_no_skill_at_change_is_claimed_for_a_static_series(tmp_path, run):
    paths = write_series(tmp_path, {"chr1": simulated(400, static=True)[0].bands})
    said = run("predict-hic", *paths, "-o", tmp_path / "out", "--steps", 1).stdout
    assert "beat a copy of the last map and a smoothed copy" in said
    assert "no skill at predicting change" in said


def test_a_pixel_that_flares_in_one_map_is_not_predicted_change(tmp_path, run):
    bands = simulated(200, 3, per_bin=1000, static=True)[0].bands
    bands[1][80, 20] = 100_000
    said = run("predict-hic", *write_series(tmp_path, {"chr1": bands}), "-o", tmp_path / "out", "--steps", 1).stdout
    assert "no skill at predicting change" in said
