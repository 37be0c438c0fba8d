"""What a loop caller is given: counts within a range of distances, and each bin's bias.

A caller is a function `(LoopInput) -> DataFrame[chrom, bin1, bin2, expected, p, q]`, registered under
`nucleocast.loop_callers`. It lists at least the pixels whose `p` is below `max_q`.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nucleocast.errors import InputError, require_memory
from nucleocast.genome import list_names
from nucleocast.hic.band import Array, Band
from nucleocast.hic.count_metrics import NEAREST
from nucleocast.hic.expected import COVERAGE_DIAGONALS, fit_expected, pair_sums
from nucleocast.hic.loop_noise import match_noise
from nucleocast.hic.maps import ContactMap, common_chroms, holds_counts
from nucleocast.hic.open_alike import shared_reach
from nucleocast.parallel import thread_map

log = logging.getLogger(__name__)

USUAL_DISTANCE = 2_000_000
FEWEST_BINS = 20
BIAS_BOUNDS = 0.5, 2.0


@dataclass(frozen=True)
class LoopInput:
    """The bands hold whole counts, end at the farthest distance to test, and are zero nearer than `nearest` bins.

    Biases divide, and are NaN for bins that must not be tested.
    """

    bands: dict[str, Band]
    biases: dict[str, Array]
    resolution: int
    nearest: int
    max_q: float
    threads: int = 1
    missing_noise: float = 0.0
    """The share of Poisson variance by which a forecast is smoother than a measured map."""

    @property
    def farthest(self) -> int:
        return next(iter(self.bands.values())).shape[1] - 1


def prepare_input(
    source: ContactMap,
    *,
    like: ContactMap | None = None,
    min_distance: int | None = None,
    max_distance: int | None = None,
    max_q: float = 0.05,
    chroms: Sequence[str] | None = None,
    threads: int = 1,
) -> LoopInput:
    """Read the chromosomes that have contacts at the distances to test. A forecast's counts stay fractional.

    `like` is a map that the calls will be compared with. Only distances and chromosomes that both hold are tested,
    and a forecast is brought to its depth.
    """
    maps = [source, like] if like else [source]
    nearest, farthest = _distance_range(maps, min_distance, max_distance)
    tested = slice(nearest, farthest + 1)
    width = max(farthest + 1, min(COVERAGE_DIAGONALS.stop, shared_reach(maps) or COVERAGE_DIAGONALS.stop))
    bands = _read_counts(source, list(common_chroms(maps, chroms)), width, tested, threads)
    scale, missing_noise, measured = 1.0, 0.0, {}
    if source.metadata.get("expected"):
        if like:
            measured = _read_counts(like, list(bands), width, tested, threads)
            bands = {chrom: bands[chrom] for chrom in measured}
            scale = _total(measured, tested) / _total(bands, tested)
        fullest = max(bands, key=lambda chrom: bands[chrom][:, tested].sum())
        scale, missing_noise = match_noise(bands[fullest], measured.get(fullest), scale)
    biases = _derive_biases(bands, source.path, threads)
    for band in bands.values():
        band[:, :nearest] = 0
        band *= scale
    bands = {chrom: band[:, : farthest + 1] for chrom, band in bands.items()}
    return LoopInput(bands, biases, source.resolution, nearest, max_q, threads, missing_noise)


def _total(bands: dict[str, Band], tested: slice) -> float:
    return float(sum(band[:, tested].sum(dtype=float) for band in bands.values()))


def _read_counts(source: ContactMap, chroms: list[str], width: int, tested: slice, threads: int) -> dict[str, Band]:
    n_pixels = sum(map(source.n_bins, chroms)) * width
    require_memory(6.0 * n_pixels, f"Testing {source.path} for loops", "Use a shorter --max-distance, or --chroms.")
    read = thread_map(lambda chrom: source.band(chrom, width), chroms, threads)
    bands = {chrom: band for chrom, band in zip(chroms, read, strict=True) if band[:, tested].any()}
    if not bands:
        raise InputError(
            f"{source.path} has no contacts at the distances to test on {list_names(chroms)}. Check the map."
        )
    is_forecast = source.metadata.get("expected")
    if not (source.metadata.get("of_counts", True) if is_forecast else all(map(holds_counts, bands.values()))):
        raise InputError(
            f"{source.path} holds normalised values, and the test for loops needs counts. Start from raw maps."
        )
    return bands


def _distance_range(maps: Sequence[ContactMap], min_distance: int | None, max_distance: int | None) -> tuple[int, int]:
    source = maps[0]
    nearest = max(NEAREST, -(-(min_distance or 0) // source.resolution))
    if max_distance is None:
        farthest = max(USUAL_DISTANCE // source.resolution, FEWEST_BINS)
    else:
        farthest = max_distance // source.resolution
    if (reach := shared_reach(maps)) and reach <= farthest:
        farthest = reach - 1
        log.info("Testing to %s bp, which is as far as the forecast reaches.", f"{farthest * source.resolution:,}")
    farthest = min(farthest, max(map(source.n_bins, source.chrom_sizes)) - 1)
    if farthest < nearest:
        raise InputError(
            f"No distance to test in {source.path}: the range is {nearest * source.resolution:,} to "
            f"{farthest * source.resolution:,} bp. Check --min-distance and --max-distance."
        )
    return nearest, farthest


def _derive_biases(bands: dict[str, Band], source: object, threads: int) -> dict[str, Array]:
    """Each bin's coverage against one decay curve for the genome, centred on 1, with outlying bins masked."""
    fits = dict(zip(bands, thread_map(fit_expected, bands.values(), threads), strict=True))
    pairs = {chrom: pair_sums(fit.coverage, len(fit.decay)) for chrom, fit in fits.items()}
    totals = {chrom: pairs[chrom] * fit.decay for chrom, fit in fits.items()}
    decay = np.sum(list(totals.values()), axis=0) / np.sum(list(pairs.values()), axis=0).clip(1e-30)
    # A chromosome's own decay absorbs its copy number, which the genome's cannot.
    biases = {
        chrom: fit.coverage * np.sqrt(totals[chrom].sum() / max(pairs[chrom] @ decay, 1e-30))
        for chrom, fit in fits.items()
    }
    covered = np.concatenate([bias[bias > 0] for bias in biases.values()])
    if not len(covered):
        raise InputError(
            f"{source} has no contacts near the diagonal, from which to tell coverage. Give the whole map."
        )
    low, high = BIAS_BOUNDS
    scaled = {chrom: bias / covered.mean() for chrom, bias in biases.items()}
    kept = {chrom: (bias >= low) & (bias <= high) for chrom, bias in scaled.items()}
    if 2 * sum(mask.sum() for mask in kept.values()) < len(covered):
        raise InputError(
            f"Most bins of {source} have under half or over twice the mean coverage, so loops cannot be tested. "
            "Use larger bins (--resolution), or leave out poorly covered chromosomes (--chroms)."
        )
    shares = [f"{chrom} {1 - mask.mean():.0%}" for chrom, mask in kept.items()]
    log.info("Bins left untested for their coverage: %s.", list_names(shares))
    return {chrom: np.where(kept[chrom], bias, np.nan) for chrom, bias in scaled.items()}
