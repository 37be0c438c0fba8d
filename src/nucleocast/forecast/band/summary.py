"""A series of any length, reduced to the three maps and few numbers that the network reads."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nucleocast.forecast.band.likeness import REACH, likeness
from nucleocast.forecast.base import History
from nucleocast.hic.band import Array, Band
from nucleocast.hic.expected import COVERAGE_DIAGONALS, Expected, decay_given, fit_expected
from nucleocast.hic.maps import holds_counts

# Enough to keep a nearly empty bin from taking a wild coverage in one map, and too few to matter elsewhere.
COVERAGE_PRIOR_COUNTS = 10.0
DECAY_SMOOTHING = 0.04
N_TIMING = 6


class Summary(NamedTuple):
    """The map nearest the requested time, its neighbour, and the sum of all the others.

    Attributes
    ----------
    counts, coverage, decay
        One of each for the three maps: (3, bins, width), (3, bins) and (3, width).
    depths
        Their depths, in the same units as `counts`.
    likeness
        Of each pixel's two bins, in the sum of all the maps.
    """

    counts: Array
    coverage: Array
    decay: Array
    depths: Array
    likeness: Array

    def window(self, start: int, rows: int, width: int) -> tuple[Array, ...]:
        """The network's inputs for `rows` bins from `start`, padded with empty bins and diagonals."""
        return (
            padded(self.counts[:, start:], (3, rows, width)),
            padded(self.coverage[:, start:], (3, rows + width - 1)),
            padded(self.decay, (3, width)),
            (self.depths / self.depths[0]).astype(np.float32),
            padded(self.likeness[:, start:], (len(self.likeness), rows, width)),
        )


def summarise(history: History, near: int, far: int) -> Summary:
    units = [count_unit(history, index) for index in range(len(history.bands))]
    counts, depths = np.zeros((3, *history.bands[0].shape), np.float32), np.zeros(3)
    for index, (band, depth, unit) in enumerate(zip(history.bands, history.depths, units, strict=True)):
        group = 0 if index == near else 1 if index == far else 2
        counts[group] += band / unit
        depths[group] += depth / unit
    pooled = fit_expected(counts.sum(axis=0), prior_counts=1).coverage
    pooled /= pooled[pooled > 0].mean() if pooled.any() else 1
    coverage = np.stack([fit_expected(each, pooled, COVERAGE_PRIOR_COUNTS).coverage for each in counts])
    decay = np.stack([_smooth_decay(decay_given(*each)) for each in zip(counts, coverage, strict=True)])
    expected = np.sum([Expected(own, falling[:REACH]).band() for own, falling in zip(coverage, decay, strict=True)], 0)
    return Summary(counts, coverage, decay, depths, likeness(counts.sum(axis=0), expected))


def timing(history: History, time: float) -> Array:
    """Where `time` lies, in units of the gap between its two maps. So the unit of time does not matter."""
    near, far = history.neighbours(time)
    gap = history.times[near] - history.times[far]
    ahead = (time - history.times[near]) / gap
    span = (history.times[-1] - history.times[0]) / abs(gap)
    # The limits are those of the training data; further out, the forecast stays as it is at the limit.
    beyond = np.log1p(np.clip(ahead, 0, 12))
    many = np.log(min(len(history.times), 7) - 1)
    return np.array([ahead <= 0, min(ahead, 0), beyond, many, np.log(min(span, 20)), many > 0], np.float32)


def count_unit(history: History, index: int) -> float:
    """What one contact is worth in a map: 1 for counts, and read from the noise for a normalised map.

    Neighbouring pixels differ by noise and by fine structure. Another map shares the structure but not the noise.
    """
    if holds_counts(history.bands[index]):
        return 1.0
    own, other = (history.bands[k][:, : COVERAGE_DIAGONALS.stop] for k in (index, index - 1 if index else 1))
    expected, other_expected = (fit_expected(band).band() for band in (own, other))
    typical = np.median(expected, axis=0)
    usable = (expected > 0.2 * typical) & (other_expected > 0)
    usable[:, : min(16, len(own) // 4)] = False
    ratio = np.divide(own, expected, out=np.zeros_like(own), where=usable)
    other_ratio = np.divide(other, other_expected, out=np.zeros_like(own), where=usable)
    pairs = usable[1:] & usable[:-1]
    step, other_step = np.diff(ratio, axis=0)[pairs], np.diff(other_ratio, axis=0)[pairs]
    weight = 1 / (1 / expected[1:][pairs] + 1 / expected[:-1][pairs])
    level = (ratio[1:] + ratio[:-1])[pairs].sum() / 2
    unit = float((weight * step * (step - other_step)).sum() / level) if level else 0.0
    # A map without noise, such as a forecast, counts as very deep.
    return max(unit, 1e-5 * float(own.max())) or 1.0


def _smooth_decay(decay: Array) -> Array:
    """Average each diagonal with those within a few percent of its distance: far ones hold few contacts."""
    weights = _decay_weights(len(decay))
    return weights @ decay * (decay > 0) / np.maximum(weights @ (decay > 0), 1e-12)


@lru_cache(maxsize=2)
def _decay_weights(width: int) -> Array:
    position = np.log1p(np.arange(width))
    return np.exp(-(((position[:, None] - position) / DECAY_SMOOTHING) ** 2) / 2)


def padded(values: Array, shape: tuple[int, ...]) -> Band:
    result = np.zeros(shape, np.float32)
    kept = tuple(slice(min(sizes)) for sizes in zip(values.shape, shape, strict=True))
    result[kept] = values[kept]
    return result
