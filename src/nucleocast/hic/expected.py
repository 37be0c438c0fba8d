"""Coverage x distance decay: what a map would hold if it had no structure."""

from typing import NamedTuple

import numpy as np

from nucleocast.hic.band import Array, Band, at_partner, marginals, pair_product

# The two innermost diagonals are mostly self-ligations, which say little of a bin's coverage.
COVERAGE_DIAGONALS = slice(2, 64)
ITERATIONS = 12
# Correcting a bin with less coverage than this, against the median, would only magnify its noise.
LEAST_COVERAGE = 0.2


class Expected(NamedTuple):
    coverage: Array
    decay: Array

    def band(self) -> Band:
        return (pair_product(self.coverage, len(self.decay)) * self.decay).astype(np.float32)


def decay_given(band: Band, coverage: Array) -> Array:
    """The decay at which each diagonal's expected total equals its observed one."""
    return _per_pair(band.sum(axis=0, dtype=float), pair_sums(coverage, band.shape[1]))


def fit_expected(band: Band, prior: Array | None = None, prior_counts: float = 0.0) -> Expected:
    """Fit coverage and decay by Poisson maximum likelihood.

    Each bin's coverage is pulled towards `prior` (by default 1, if it has contacts) as if by `prior_counts` more.
    """
    near = band[:, : COVERAGE_DIAGONALS.stop].copy()
    near[:, : COVERAGE_DIAGONALS.start] = 0
    by_bin, by_distance = marginals(near).astype(float), near.sum(axis=0, dtype=float)
    width = near.shape[1]
    prior = (marginals(band) > 0).astype(float) if prior is None else prior
    coverage = prior
    for _ in range(ITERATIONS):
        decay = _per_pair(by_distance, pair_sums(coverage, width))
        exposure = np.convolve(coverage, np.concatenate([decay[:0:-1], decay]))[width - 1 :][: len(band)]
        # Both bins of a pixel move at once, so a full step would overshoot.
        coverage = np.sqrt(coverage * prior * _per_pair(by_bin + prior_counts, exposure * prior + prior_counts))
    return Expected(coverage, decay_given(band, coverage))


def usable_coverage(band: Band) -> Array:
    """Each bin's coverage, and zero where it is too low to correct for."""
    coverage = fit_expected(band).coverage.astype(np.float32)
    typical = np.median(coverage[coverage > 0]) if coverage.any() else 0
    return np.where(coverage < LEAST_COVERAGE * typical, 0, coverage)


def pair_sums(coverage: Array, width: int) -> Array:
    """For each diagonal, the sum over its pixels of their two bins' coverage, multiplied."""
    return np.einsum("i,id->d", coverage, at_partner(coverage, width))


def _per_pair(total: Array, pairs: Array) -> Array:
    return np.divide(total, pairs, out=np.zeros_like(total), where=pairs > 0)
