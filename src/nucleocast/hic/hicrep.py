"""HiCRep's stratum-adjusted correlation (Yang 2017), as the Python package `hicrep` computes it."""

import numpy as np

from nucleocast.hic.band import Band, inside, pair_product
from nucleocast.hic.blocks import box_sums
from nucleocast.hic.count_metrics import diagonal_r

RADIUS = 5
HICREP_WIDTH = 35


def hicrep(first: Band, second: Band) -> float:
    """Smooth diagonals 1 to 34 with a mean filter, and average their correlations, weighted by size."""
    n_bins, width = len(first), min(HICREP_WIDTH, first.shape[1], second.shape[1])
    position = np.arange(n_bins)
    bins_in_filter = np.minimum(position, RADIUS) + np.minimum(position[::-1], RADIUS) + 1
    per_pixel = pair_product((1 / bins_in_filter).astype(np.float32), width)
    off_diagonal = np.arange(width) > 0
    x, y = (
        box_sums(band[:, :width] * off_diagonal, RADIUS, width, mirrored=False) * per_pixel for band in (first, second)
    )
    used = ((x > 0) | (y > 0)) & inside(n_bins, width) & off_diagonal
    r = diagonal_r(x, y, used)
    weights = (used.sum(axis=0) + 1)[~np.isnan(r)]
    return float(np.average(r[~np.isnan(r)], weights=weights)) if len(weights) else float("nan")
