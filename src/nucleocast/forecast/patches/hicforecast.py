"""HiCForecast: its settings, its training, and its published checkpoints."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from nucleocast.errors import InputError
from nucleocast.forecast.base import Split
from nucleocast.forecast.patches.image_losses import DISTANCES, VggLoss
from nucleocast.forecast.patches.squares import SquareForecaster
from nucleocast.forecast.patches.training import SquareBatches, validate_steps
from nucleocast.forecast.patches.voxel_flow import VoxelFlow
from nucleocast.learn.device import pick_device
from nucleocast.learn.loop import Task, warm_cosine
from nucleocast.learn.model_file import ModelFile
from nucleocast.learn.run import Run
from nucleocast.learn.weights import read_checkpoint, set_weights, weights_of

WARM_UP_BATCHES = 2000
EARLIER_BLOCK_WEIGHT = 0.8
VGG_WEIGHT = 0.5


@dataclass(frozen=True)
class HiCForecastSettings:
    blocks: int = 9
    routing: bool = True
    window: int = 64
    cap: float = 300
    loss: str = "l1"
    vgg_weights: str | None = None
    learning_rate: float = 1e-4
    batch_size: int = 8

    def __post_init__(self) -> None:
        if self.blocks not in (6, 9, 12):
            raise InputError(f"hicforecast has 6, 9 or 12 blocks, not {self.blocks}.")
        if self.window % 16:
            raise InputError(f"hicforecast needs a --window that is a multiple of 16, not {self.window}.")


class HiCForecastTask(Task):
    default_epochs = 300
    weight_decay = 1e-3

    def __init__(self, network: VoxelFlow, split: Split, settings: HiCForecastSettings, run: Run) -> None:
        self._split, self._settings, self._seed = split, settings, run.seed
        self._batches = SquareBatches(split.training, network, 3, settings.batch_size, run.seed)
        self._steps_per_batch = max(len(history.times) for history in split.training) - 2
        self._vgg = VggLoss(Path(settings.vgg_weights)).to(pick_device(run.device)) if settings.vgg_weights else None
        self.steps_per_epoch = self._batches.steps_per_epoch
        self.identity = settings, split.fingerprint()
        # The other two losses make constants on the device, which cannot be recorded.
        self.replay = settings.loss != "laplacian" and not self._vgg

    def batch(self, step: int) -> tuple[Tensor, ...]:
        return (self._batches[step],)

    def learning_rate(self, step: int, total_steps: int) -> float:
        batch, batches = step // self._steps_per_batch, total_steps // self._steps_per_batch + 1
        # A run too short for the paper's warm-up would otherwise never reach its rate.
        share = warm_cosine(batch, batches, min(WARM_UP_BATCHES, batches // 10))
        return self._settings.learning_rate * (0.1 + 0.9 * share)

    def loss(self, network: VoxelFlow, *batch: Tensor) -> Tensor:
        frames, target = batch[0][:, :2].contiguous(), batch[0][:, 2]
        estimates = network(frames).unbind()
        distance = DISTANCES[self._settings.loss]
        terms = [EARLIER_BLOCK_WEIGHT**back * distance(each, target) for back, each in enumerate(estimates[::-1])]
        if self._vgg:
            terms.append(VGG_WEIGHT * self._vgg(estimates[-1], target))
        return torch.stack(terms).sum()

    def validate(self, network: VoxelFlow) -> dict[str, float]:
        return validate_steps(network, self._split, self._seed)


class HiCForecast(SquareForecaster):
    name = "hicforecast"
    settings_type = HiCForecastSettings
    task_type = HiCForecastTask

    @staticmethod
    def build(settings: dict[str, Any]) -> VoxelFlow:
        return VoxelFlow(*(settings[name] for name in ("blocks", "routing", "window", "cap")))

    @classmethod
    def from_checkpoint(cls, path: Path) -> ModelFile:
        weights = read_checkpoint(path)
        blocks = sum(name.endswith(".lastconv.bias") for name in weights)
        settings = asdict(HiCForecastSettings(blocks if blocks in (6, 12) else 9, routing="l1.bias" in weights))
        network = cls.build(settings)
        set_weights(network, weights, path)
        return ModelFile("hic", cls.name, weights_of(network), settings, {"imported_from": path.name})
