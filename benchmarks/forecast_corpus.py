"""The series that the shipped `band` weights, and the peers beside them, are trained on.

No real time series is among them. They are simulated outright, or made by sharing out the contacts of one real map
among several time points, in proportions that follow a simulated change.
"""

from functools import cache

import numpy as np
from timing import data_folder

from nucleocast.forecast.base import History
from nucleocast.hic.band import Band, by_partner, inside, pair_product
from nucleocast.hic.expected import usable_coverage
from nucleocast.hic.reader import open_map
from nucleocast.simulate.folding import FoldingStyle, smooth_noise
from nucleocast.simulate.hic import Chromosome, Genome, Style, sequence

BINS, DIAGONALS = 320, 64
REAL_SHARE = 0.4
# Libraries of one cell line are summed.
REAL_MAPS = ("K562_*", "dixon2015_MSC_*", "dixon2012_hESC_*", "rao2014_HIC*")
DESCRIPTION = (
    "Simulated series, and single 40 kb maps given simulated change: K562 and GM12878 chr21-22 (Rao 2014), "
    "MSC chr17-19 (Dixon 2015), hESC chr1 (Dixon 2012)."
)


def draw_series(seed: int, steady: bool = False) -> tuple[History, list[Band]]:
    """A series, and the best that is known of its rates. A `steady` one neither turns back nor has patches."""
    rng = np.random.default_rng([1, seed])
    real = rng.random() < REAL_SHARE
    points = rng.integers(3, 6) if real else rng.integers(4, 8)
    gaps = np.exp(rng.normal(0, rng.choice([0, 0.4, 0.8]), points - 1) + rng.choice([0, 0.4]) * np.arange(points - 1))
    times = np.concatenate([[0], np.cumsum(gaps)])
    elapsed = 0 if rng.random() < 0.15 else rng.uniform(0.2, 1)
    # Some series turn back, as a cell cycle or a passing stimulus does.
    turns_back = rng.random() < 0.1 and not steady
    progress = np.abs(np.sin(rng.uniform(2, 6) * times / times[-1])) if turns_back else times / times[-1]
    moments = rng.uniform(0, 1 - elapsed) + elapsed * progress
    depths = np.exp(rng.normal(0, rng.choice([0.15, 0.3, 0.7]), points))
    style = draw_style(rng)
    chromosome = Chromosome(rng, Genome(rng, style), BINS, DIAGONALS)
    rates = [depth * chromosome.rates(moment) for depth, moment in zip(depths, moments, strict=True)]
    # Some libraries also differ in broad patches that say nothing of the next one.
    patchiness, patch_size = _between(rng, 0.02, 0.12) * (rng.random() < 0.2 and not steady), _between(rng, 3, 20)
    rates = [each * np.exp(patchiness * smooth_noise(rng, each.shape, patch_size)) for each in rates]
    if real:
        bands = rates = _share_out(rng, _real_stretch(rng), rates)
    else:
        at_ten_bins = _between(rng, 0.5, 60) if rng.random() < 0.8 else _between(rng, 60, 2000)
        rates = [each * (at_ten_bins / rates[0][:, 10].mean()) for each in rates]
        bands = [sequence(rng, each, style) for each in rates]
    if rng.random() < 0.12:
        factors = np.exp(rng.uniform(-5, 1, (points, 1, 1))).astype(np.float32)
        if rng.random() < 0.5:
            factors = factors * [_balancing(band) for band in bands]
        bands, rates = list(factors * bands), list(factors * rates)
    return History(times.tolist(), bands, [float(band.sum(dtype=float)) for band in bands]), rates


def draw_style(rng: np.random.Generator) -> Style:
    """From 100 kb bins to 5 kb ones, from faint structure to strong, and from clean libraries to noisy ones."""
    zoom, contrast = _between(rng, 0.4, 8), _between(rng, 0.2, 1.4)
    folding = FoldingStyle(
        compartment_size=40 * zoom * _between(rng, 0.4, 1.5),
        compartments=contrast * rng.uniform(0, 0.7),
        domain_size=18 * zoom**0.8 * _between(rng, 0.5, 1.5),
        domains=contrast * rng.uniform(0.1, 0.9),
        boundary_width=0.5 * zoom**0.8 * _between(rng, 0.6, 2),
        loops=rng.uniform(0, 2.5),
        loop_radius=0.9 * zoom**0.6 * _between(rng, 0.7, 1.4),
        stripes=rng.uniform(0, 0.8) * zoom**0.5,
        texture=_between(rng, 0.03, 0.25),
        texture_size=min(4 * zoom**0.6 * _between(rng, 0.4, 2.5), 12),
        grain=_between(rng, 0.005, 0.12),
        changing=rng.uniform(0, 0.8),
        trend=rng.uniform(0, 1),
    )
    return Style(
        folding,
        slope=rng.uniform(0.6, 1.3),
        shoulder=_between(rng, 0.4, 1.5) * zoom**0.5,
        decay_drift=_between(rng, 0.03, 0.4),
        diagonal=_between(rng, 0.4, 12) if rng.random() < 0.93 else 0,
        bias=_between(rng, 0.08, 0.9),
        library_bias=_between(rng, 0.005, 0.2),
        bias_drift=_between(rng, 0.005, 0.1),
        unmappable=rng.uniform(0, 0.06),
        overdispersion=_between(rng, 2e-4, 0.02) if rng.random() < 0.5 else 0,
        duplicates=rng.uniform(0, 0.25) if rng.random() < 0.3 else 0,
    )


def _share_out(rng: np.random.Generator, counts: Band, rates: list[Band]) -> list[Band]:
    """Each part is then a Poisson sample of the real rates times the simulated change, independent of the others."""
    shares = np.stack(rates, axis=2, dtype=float) + 1e-12
    shares /= shares.sum(axis=2, keepdims=True)
    kept = 1 if rng.random() < 0.7 else rng.uniform(0.2, 1)
    left, unspent, parts = counts.astype(int), np.ones(counts.shape), []
    for share in np.moveaxis(kept * shares, 2, 0):
        parts.append(rng.binomial(left, np.minimum(share / unspent, 1)))
        left, unspent = left - parts[-1], np.maximum(unspent - share, 1e-15)
    return [part.astype(np.float32) for part in parts]


def _balancing(band: Band) -> Band:
    coverage = usable_coverage(band)
    return pair_product(np.divide(1, coverage, out=np.zeros_like(coverage), where=coverage > 0), DIAGONALS)


def _real_stretch(rng: np.random.Generator) -> Band:
    chromosomes = real_chromosomes()
    # Deep maps teach more per bin than long ones.
    weights = np.array([np.sqrt(band[:, 2:].sum() * len(band)) for band in chromosomes], float)
    while True:
        band, factor = chromosomes[rng.choice(len(weights), p=weights / weights.sum())], rng.choice([1, 1, 2, 2, 3])
        start = rng.integers(len(band) - factor * BINS)
        stretch = _coarsen(band[start : start + factor * BINS], factor) * inside(BINS, DIAGONALS)
        if (stretch[:, 2:10].sum(axis=1) > 0).mean() > 0.6:
            return by_partner(stretch)[::-1] if rng.random() < 0.5 else stretch


def _coarsen(band: Band, factor: int) -> Band:
    coarse = np.zeros((BINS, DIAGONALS), np.float32)
    for offset in range(factor):
        shifted = np.pad(band[offset::factor], ((0, 0), (offset, 0)))[:, : factor * DIAGONALS]
        coarse += sum(shifted[:, part::factor] for part in range(factor))
    return coarse


@cache
def real_chromosomes() -> list[Band]:
    chromosomes = []
    for pattern in REAL_MAPS:
        maps = [open_map(path) for path in sorted((data_folder() / "hic/single").glob(pattern))]
        chromosomes += [sum(each.band(chrom, 3 * DIAGONALS) for each in maps) for chrom in maps[0].chrom_sizes]
    return chromosomes


def _between(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
