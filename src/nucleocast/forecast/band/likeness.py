"""What two bins' other contacts say of their own: bins that favour the same partners tend to touch."""

import numpy as np

from nucleocast.forecast.baselines import blur
from nucleocast.hic.band import Array, Band, resize, windows

N_LIKENESS = 3
# Partners are sought this many bins to either side, and pixels further out get no likeness.
REACH = 64
# Past about this many expected contacts, a pixel's structure outweighs its noise, and more depth adds no weight.
ENOUGH_COUNTS = 3.0


def likeness(counts: Band, expected: Band) -> Array:
    """(3, bins, `REACH`): the two bins' agreement, the part of it that a blur would lose, and their fine detail.

    The detail is what blurring takes from each bin's contacts, regressed on the other bin's blurred contacts.
    """
    counts, expected = (resize(band, REACH) * (np.arange(REACH) > 1) for band in (counts, expected))
    weight = expected / (expected + ENOUGH_COUNTS)
    enrichment = ((counts - expected) / (expected + ENOUGH_COUNTS)).clip(max=8)
    agreement = _over_partners(enrichment, enrichment) / (_over_partners(weight, weight) + 1)
    smooth = (blur(counts) + 0.05) / (blur(expected) + 0.05)
    profile = np.log(smooth) * (expected > 0)
    detail = ((counts - expected * smooth) / (expected * smooth + ENOUGH_COUNTS)).clip(max=8)
    slope = _over_partners(detail, profile) / (_over_partners(weight, profile**2) + 2)
    return np.stack([agreement, agreement - blur(agreement), slope])


def _over_partners(first: Band, second: Band) -> Band:
    """For each pixel (i, j), the sum over all bins k of first(i, k) second(k, j) + second(i, k) first(k, j)."""
    one, other = _blocks(first), _blocks(second)
    sums = one[:, :REACH] @ other.mT + other[:, :REACH] @ one.mT
    row = np.arange(REACH)[:, None]
    return sums[:, row, row + np.arange(REACH)].reshape(-1, REACH)[: len(first)]


def _blocks(band: Band) -> Array:
    """For each run of `REACH` bins: their rows of the map and the next run's, in the columns that the first touch."""
    padded = np.pad(band, ((REACH, -len(band) % REACH + REACH), (0, 0)))
    return np.ascontiguousarray(windows(padded, 3 * REACH)[::REACH, REACH:])
