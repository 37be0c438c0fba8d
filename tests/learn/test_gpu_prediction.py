"""What prediction does differently on a GPU, rehearsed on the CPU."""

import numpy as np
import pytest
import torch
from series import simulated
from toy_lines import toy_line

from nucleocast.forecast.band import forecaster
from nucleocast.forecast.base import Runtime
from nucleocast.rt.predict import load_model, predict_tables
from nucleocast.rt.profile import ensemble
from nucleocast.rt.table import FRACTIONS


def bfloat16(device):
    return torch.autocast(device.type, torch.bfloat16)


def forecast(history):
    return np.stack(
        [each.mean for each in forecaster.BandForecaster(None, Runtime(device="cpu")).forecast(history, [3, 5])]
    )


@pytest.mark.parametrize("n_bins", [100, 1280, 1301])
def test_batches_of_tiles_give_the_same_forecast(monkeypatch, n_bins):
    history, _ = simulated(n_bins, points=3, width=22)
    monkeypatch.setattr(forecaster, "TILE_PIXELS", 1)
    singly = forecast(history)
    monkeypatch.setitem(forecaster.TILES_AT_ONCE, "cpu", 3)
    np.testing.assert_allclose(forecast(history), singly, rtol=1e-4)


def test_bfloat16_barely_moves_a_forecast(monkeypatch):
    history, _ = simulated(points=3, width=64)
    exact = forecast(history)
    monkeypatch.setattr(forecaster, "mixed_precision", bfloat16)
    assert 0 < np.abs(forecast(history) - exact).sum() / exact.sum() < 0.003


def test_bfloat16_barely_moves_a_profile(monkeypatch):
    def predict():
        return predict_tables(load_model(device="cpu"), [toy_line()], chroms=["chr9"])[0].table[FRACTIONS].to_numpy()

    exact = predict()
    monkeypatch.setattr(ensemble, "mixed_precision", bfloat16)
    assert 0 < np.abs(predict() - exact).max() < 0.003
