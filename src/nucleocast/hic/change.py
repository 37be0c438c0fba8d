"""Whether a forecast predicts how a map changes, as opposed to merely removing the last map's noise.

The forecast change (forecast less last map) and the observed change (truth less last map) both hold the last map's
noise, so any denoiser makes them correlate. Real change spreads over neighbouring pixels and noise does not: the
part of a covariance that vanishes two bins along the diagonal measures the shared noise, which is partialled out.
"""

import numpy as np

from nucleocast.hic.band import Array, Band
from nucleocast.hic.count_metrics import SCORED_WIDTH, scored_pixels
from nucleocast.hic.expected import fit_expected

LAG = 2
ARTEFACT_FOLD = 50


def change_r(forecast: Band, truth: Band, last: Band) -> float:
    """The correlation of the forecast change with the observed one. Copying the last map scores 0."""
    return r_of_moments(change_moments(forecast, truth, last).sum(axis=0))


def change_moments(forecast: Band, truth: Band, last: Band) -> Array:
    """One row of sums per bin. Add up any choice of rows, as a bootstrap does, and pass it to `r_of_moments`."""
    width = min(forecast.shape[1], truth.shape[1], last.shape[1], SCORED_WIDTH)
    forecast, truth, last = (band[:, :width] for band in (forecast, truth, last))
    mask = scored_pixels(truth) & scored_pixels(last)
    kept = mask & ~np.any([_is_artefact(band * mask) for band in (forecast, truth, last)], axis=0)
    (ahead, _), (after, truth_level), (before, last_level) = (
        _enrichment(band, kept) for band in (forecast, truth, last)
    )
    # This weight evens out the noise of the observed change between near and far pixels.
    weight = np.sqrt(_ratio(truth_level * last_level, truth_level + last_level))
    predicted, observed, before = weight * (ahead - before), weight * (after - before), weight * (before - 1)
    beside = np.zeros_like(observed)
    beside[LAG:] += observed[:-LAG] / 2
    beside[:-LAG] += observed[LAG:] / 2
    pairs = [
        (predicted, predicted),
        (observed, observed),
        (predicted, observed),
        (predicted, observed - beside),
        (before, beside - observed),
    ]
    return np.stack([np.einsum("id,id->i", *pair) for pair in pairs], axis=1).astype(float)


def r_of_moments(moments: Array) -> float:
    predicted, observed, both, shared_noise, last_noise = moments.tolist()
    if observed <= 0:
        return float("nan")
    if predicted <= 1e-8 * observed:
        return 0.0
    last_noise = min(max(last_noise, 1e-12 * observed), observed)
    shared_noise = min(shared_noise, last_noise)
    # Next to nothing is left of a change that was all denoising; the floors keep that from dividing by zero.
    spread_predicted = max(predicted - shared_noise**2 / last_noise, 0.1 * predicted)
    spread_observed = max(observed - last_noise, 0.1 * observed)
    return float(np.clip((both - shared_noise) / np.sqrt(spread_predicted * spread_observed), -1, 1))


def _is_artefact(band: Band) -> Array:
    """Pixels far above the rest of their diagonal. One that comes and goes would outweigh all real change."""
    held = band.sum(axis=0, dtype=float)
    others = (held - band) / np.maximum(np.count_nonzero(band, axis=0) - 1, 1)
    return (band > ARTEFACT_FOLD * others) & (others > 0)


def _enrichment(band: Band, mask: Array) -> tuple[Array, Array]:
    """A map over its own coverage x distance decay, which differ between libraries, and that expectation."""
    level = fit_expected(band * mask).band() * mask
    return _ratio(band * mask, level), level


def _ratio(above: Array, below: Array) -> Array:
    return above / np.where(below > 0, below, 1)
