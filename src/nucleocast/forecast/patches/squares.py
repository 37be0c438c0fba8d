"""Cutting a band into overlapping squares on the diagonal, and averaging forecasts of them back into a band."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import as_strided
from torch import Tensor, nn

from nucleocast.errors import InputError
from nucleocast.forecast.base import Forecaster, History, Prediction, Runtime, Split, settings_from
from nucleocast.forecast.networks import ready, trained_model
from nucleocast.hic.band import Array, inside, resize, windows
from nucleocast.learn.loop import Task, train
from nucleocast.learn.model_file import ModelFile
from nucleocast.learn.run import Run

STRIDE = 3


class SquareNetwork(nn.Module):
    """A network on squares of `window` bins, whose counts are cut off at `cap` and divided by it."""

    window: int
    cap: float
    frames_read: int

    def roll_out(self, frames: Tensor, steps: int, generator: torch.Generator) -> Tensor:
        """From (squares, frames, side, side), the next `steps` frames."""
        raise NotImplementedError


def scaled_squares(history: History, window: int, cap: float) -> list[Array]:
    """For each point, a view of all its squares. The papers give every point one depth; here that is the last's."""
    bands = [resize(history.at_last_depth(index), window) for index in range(len(history.times))]
    short_by = max(window - len(bands[0]), 0)
    return [windows(np.pad(np.minimum(band / cap, 1), ((0, short_by), (0, 0))), window) for band in bands]


@torch.inference_mode()
def forecast_bands(network: SquareNetwork, history: History, steps: int, seed: int) -> Array:
    """The mean over all squares that hold each pixel, on both sides of the diagonal: (steps, bins, diagonals)."""
    side, device = network.window, next(network.parameters()).device
    squares = scaled_squares(history, side, network.cap)[-network.frames_read :]
    last_start = len(squares[0]) - 1
    starts = np.array([*range(0, last_start, STRIDE), last_start])
    # Rows are two squares wide, so that a square sheared into the band cannot run into the next row.
    totals = np.zeros((steps + 1, last_start + side + 1, 2 * side), np.float32)
    plane, row, column = totals.strides
    sheared = as_strided(
        totals[:, :, side:], (steps + 1, last_start + 1, side, side), (plane, row, row - column, column)
    )
    generator = torch.Generator().manual_seed(seed)
    batch_size = 1024 if device.type == "cuda" else 64
    for batch in np.split(starts, range(batch_size, len(starts), batch_size)):
        frames = torch.from_numpy(np.stack([each[batch] for each in squares], axis=1)).to(device)
        forecast = network.roll_out(frames, steps, generator)
        for start, square in zip(batch, (forecast + forecast.mT).cpu().numpy(), strict=True):
            sheared[:steps, start] += square
            sheared[steps, start] += 2
    n_bins, width = len(history.bands[0]), min(history.bands[0].shape[1], side - STRIDE + 1)
    sums = totals[:, :n_bins, side : side + width]
    return network.cap * sums[:steps].clip(min=0) / sums[steps].clip(min=1) * inside(n_bins, width)


class SquareForecaster(Forecaster):
    """Takes no account of time: the first time asked for is one step on, the second two steps, and so on."""

    name: str
    settings_type: type[Any]
    task_type: Callable[..., Task]

    def __init__(self, model: ModelFile | None = None, runtime: Runtime = Runtime()) -> None:  # noqa: B008 (frozen)
        if model is None:
            raise InputError(
                f"No {self.name} weights ship with nucleocast. Make a model file with train-forecast --model "
                f"{self.name} or import-model {self.name}, and give that file."
            )
        super().__init__(model, runtime)
        self.network = self.build(model.settings)
        ready(self.network, model, runtime)
        self.reach, self.context = self.network.window - STRIDE + 1, self.network.window

    @staticmethod
    def build(settings: dict[str, Any]) -> SquareNetwork:
        raise NotImplementedError

    @classmethod
    def train(cls, split: Split, run: Run, options: Mapping[str, Any]) -> ModelFile:
        settings = settings_from(options, cls.settings_type, cls.name)
        torch.manual_seed(run.seed)
        network = cls.build(asdict(settings))
        record = train(network, cls.task_type(network, split, settings, run), run)
        return trained_model(cls.name, network, asdict(settings), record)

    def forecast(self, history: History, times: Sequence[float]) -> Iterator[Prediction]:
        if times[0] <= history.times[-1]:
            raise InputError(f"{self.name} predicts only past the last map. For time {times[0]:g}, use the model band.")
        return map(Prediction, forecast_bands(self.network, history, len(times), self.runtime.seed))
