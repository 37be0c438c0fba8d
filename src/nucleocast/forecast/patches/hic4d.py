"""HiC4D: its settings, its training, and its published checkpoints."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from nucleocast.errors import InputError
from nucleocast.forecast.base import Split
from nucleocast.forecast.patches.conv_lstm import ResConvLstm
from nucleocast.forecast.patches.squares import SquareForecaster
from nucleocast.forecast.patches.training import SquareBatches, validate_steps
from nucleocast.learn.loop import Task
from nucleocast.learn.model_file import ModelFile
from nucleocast.learn.run import Run
from nucleocast.learn.weights import read_checkpoint, set_weights, weights_of

MOST_FRAMES = 6


@dataclass(frozen=True)
class HiC4DSettings:
    blocks: int = 25
    width: int = 32
    kernel: int = 7
    window: int = 50
    cap: float = 100
    learning_rate: float = 1e-4
    batch_size: int = 32

    def __post_init__(self) -> None:
        if self.kernel % 2 == 0:
            raise InputError(f"hic4d needs an odd --kernel, not {self.kernel}.")


class HiC4DTask(Task):
    default_epochs = 100
    replay = True

    def __init__(self, network: ResConvLstm, split: Split, settings: HiC4DSettings, run: Run) -> None:
        self._split, self._settings, self._seed = split, settings, run.seed
        self._frames = min(MOST_FRAMES, max(len(history.times) for history in split.training))
        self._batches = SquareBatches(split.training, network, self._frames, settings.batch_size, run.seed)
        self.steps_per_epoch = self._batches.steps_per_epoch
        self.identity = settings, split.fingerprint()

    def batch(self, step: int) -> tuple[Tensor, ...]:
        frames = self._batches[step]
        # A shorter series is padded, and its missing frames are left out of the loss.
        present = torch.arange(self._frames) < frames.shape[1]
        return pad(frames, (0, 0, 0, 0, 0, self._frames - frames.shape[1])), present[1:]

    def learning_rate(self, step: int, total_steps: int) -> float:
        return self._settings.learning_rate

    def loss(self, network: ResConvLstm, *batch: Tensor) -> Tensor:
        frames, present = batch
        given = min(network.frames_read, frames.shape[1] - 1)
        errors = (network(frames[:, :given], frames.shape[1] - given) - frames[:, 1:]).square().mean((0, 2, 3))
        return (errors * present).sum() / present.sum()

    def validate(self, network: ResConvLstm) -> dict[str, float]:
        return validate_steps(network, self._split, self._seed)


class HiC4D(SquareForecaster):
    name = "hic4d"
    settings_type = HiC4DSettings
    task_type = HiC4DTask

    @staticmethod
    def build(settings: dict[str, Any]) -> ResConvLstm:
        return ResConvLstm(*(settings[name] for name in ("blocks", "width", "kernel", "window", "cap")))

    @classmethod
    def from_checkpoint(cls, path: Path) -> ModelFile:
        weights = read_checkpoint(path)
        peephole, gates = (weights.get(f"cells.0.layers.0.{name}") for name in ("Wci", "conv.0.weight"))
        if peephole is None or gates is None:
            raise InputError(f"{path} is not a HiC4D checkpoint: it has no ConvLSTM cells. Check which model it holds.")
        blocks = sum(name.endswith(".layers.0.Wci") for name in weights)
        settings = asdict(HiC4DSettings(blocks, peephole.shape[0], gates.shape[-1], peephole.shape[-1]))
        network = cls.build(settings)
        set_weights(network, weights, path)
        return ModelFile("hic", cls.name, weights_of(network), settings, {"imported_from": path.name})
