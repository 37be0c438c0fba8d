"""Running and fine-tuning `band`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from nucleocast.errors import InputError
from nucleocast.forecast.band.features import describe
from nucleocast.forecast.band.network import STRIDE, BandNetwork
from nucleocast.forecast.band.summary import Summary, summarise, timing
from nucleocast.forecast.band.training import CROP_BINS, BandSettings, BandTask, Example, draw_examples, stack
from nucleocast.forecast.base import Forecaster, History, Prediction, Runtime, Split, settings_from
from nucleocast.forecast.baselines import Copy
from nucleocast.forecast.networks import ready, trained_model
from nucleocast.hic.band import Array, Band
from nucleocast.learn.device import mixed_precision, pick_device
from nucleocast.learn.loop import train
from nucleocast.learn.model_file import ModelFile
from nucleocast.learn.run import Run
from nucleocast.learn.weights import set_weights
from nucleocast.parallel import thread_map

SHIPPED = Path(__file__).with_name("band.safetensors")
# A tile's activations then stay in the processor's cache. Its margins are context, and their output is dropped.
TILE_PIXELS, MARGIN_BINS = 60_000, 32
TILES_AT_ONCE = {"cpu": 1, "cuda": 16}
TRAINING_DIAGONALS = 64
# A longer run gets more crops, or it would learn them by heart. Each takes 0.3 MB.
CROPS_PER_EPOCH, MOST_TRAINING_CROPS, MOST_VALIDATION_CROPS = 100, 4096, 48


class BandForecaster(Forecaster):
    gives_intervals = True

    def __init__(self, model: ModelFile | None = None, runtime: Runtime = Runtime()) -> None:  # noqa: B008 (frozen)
        model = model or ModelFile.load(SHIPPED)
        super().__init__(model, runtime)
        self.network = BandNetwork(model.settings["width"])
        self._device = ready(self.network, model, runtime)

    def forecast(self, history: History, times: Sequence[float]) -> Iterator[Prediction]:
        totals = replace(history, bands=[band.sum(axis=0, keepdims=True, dtype=float) for band in history.bands])
        copies = Copy().forecast(totals, times)
        for (near, far), together in groupby(times, history.neighbours):
            summary = summarise(history, near, far)
            means, dispersions = self._run(summary, np.stack([timing(history, time) for time in together]))
            for mean, dispersion in zip(means, dispersions, strict=True):
                yield Prediction(_with_totals(mean, next(copies).mean), dispersion)

    @torch.inference_mode()
    def _run(self, summary: Summary, timings: Array) -> Array:
        _, n_bins, width = summary.counts.shape
        padded_width = _whole_strides(width)
        tile = _whole_strides(max(TILE_PIXELS // padded_width, 8 * MARGIN_BINS))
        output = np.empty((2, len(timings), n_bins, width), np.float32)
        for starts, windows in _tiles(summary, tile, padded_width, TILES_AT_ONCE[self._device.type]):
            features = describe(*stack(windows, self._device))
            with mixed_precision(self._device):
                hidden = self.network.read(features).float()
            for step, when in enumerate(torch.from_numpy(timings).to(self._device)):
                predicted = torch.stack(self.network.predict(features, hidden, when[None]), 1).cpu().numpy()
                for start, own in zip(starts, predicted, strict=True):
                    kept = own[:, min(start, MARGIN_BINS) :][:, : min(tile, n_bins - start), :width]
                    output[:, step, start : start + tile] = kept
        return output

    @classmethod
    def train(cls, split: Split, run: Run, options: Mapping[str, Any]) -> ModelFile:
        settings, shipped = settings_from(options, BandSettings, "band"), ModelFile.load(SHIPPED)
        settings = replace(settings, width=settings.width or shipped.settings["width"])
        torch.manual_seed(run.seed)
        network = BandNetwork(settings.width)
        if not settings.from_scratch:
            if settings.width != shipped.settings["width"]:
                raise InputError(f"The shipped model has width {shipped.settings['width']}. Add --from-scratch.")
            set_weights(network, shipped.weights)
        rng, device = np.random.default_rng(run.seed), pick_device(run.device)
        validation = stack(_examples(rng, split.validation, MOST_VALIDATION_CROPS, run.threads), device)
        crops = min(CROPS_PER_EPOCH * (run.epochs or BandTask.default_epochs), MOST_TRAINING_CROPS)
        training = stack(_examples(rng, split.training, crops, run.threads), device)
        task = BandTask(training, validation, settings, run.seed)
        task.keep_start = not settings.from_scratch
        return trained_model("band", network, asdict(settings), train(network, task, run))


def _tiles(summary: Summary, tile: int, width: int, at_once: int) -> Iterator[tuple[list[int], list[Example]]]:
    """Batches of tiles of one length: the bin at which each starts, and its window with the margins."""
    n_bins = summary.counts.shape[1]

    def rows(start: int) -> int:
        return _whole_strides(min(start + tile + MARGIN_BINS, n_bins) - max(start - MARGIN_BINS, 0))

    for length, group in groupby(range(0, n_bins, tile), rows):
        while starts := list(islice(group, at_once)):
            yield starts, [summary.window(max(start - MARGIN_BINS, 0), length, width) for start in starts]


def _with_totals(mean: Band, like: Band) -> Band:
    """Scale the main diagonal, and the rest as one, to the contacts of `like` near the diagonal.

    The network's own totals are a few percent off, which on a deep map is more than the noise.
    """
    for part in (slice(1), slice(1, None)):
        own, wanted = (band[:, :TRAINING_DIAGONALS][:, part].sum(dtype=float) for band in (mean, like))
        mean[:, part] *= np.float32(wanted / own if own else 0)
    return mean


def _examples(rng: np.random.Generator, histories: Sequence[History], most: int, threads: int) -> Iterator[Example]:
    """Crops from every series in proportion to its length, with no more than their size can fill."""
    lengths = np.array([len(history.bands[0]) for history in histories])
    wanted = min(most, max(32, 16 * lengths.sum() // CROP_BINS))
    crops = int(np.clip(lengths.sum() // (16 * CROP_BINS), 1, 4))

    def draw(own: np.random.Generator) -> list[Example]:
        index = own.choice(len(histories), p=lengths / lengths.sum())
        # Coverage and decay are fitted for each draw, so a long chromosome is cut down first.
        start = int(own.integers(max(lengths[index] - 16 * CROP_BINS, 0) + 1))
        return list(draw_examples(own, histories[index].cut(start, start + 16 * CROP_BINS), crops, TRAINING_DIAGONALS))

    # Each draw has its own generator, so the crops do not depend on the number of threads.
    return chain.from_iterable(thread_map(draw, rng.spawn(int(wanted // crops)), threads))


def _whole_strides(size: int) -> int:
    return -(-size // STRIDE) * STRIDE
