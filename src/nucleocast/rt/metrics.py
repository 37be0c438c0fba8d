"""How far a predicted 16-fraction profile is from the observed one, bin by bin."""

import numpy as np

from nucleocast.rt.table import Floats

BIN_METRICS = ["arfe", "kl", "spearman", "ks", "wasserstein"]
HIGHER_IS_BETTER = {"spearman"}
QUANTILES = {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}

# Some models predict exact zeros, whose divergence would be infinite.
KL_FLOOR = 1e-12


def bin_scores(predicted: Floats, observed: Floats) -> dict[str, Floats]:
    """Score profiles of shape (bins, 16) whose rows sum to 1. A bin that is NaN in either scores NaN.

    Returns
    -------
    arfe : distance between the two peak fractions, taking the first on ties
    kl : divergence of the prediction from the observation, in nats
    spearman : rank correlation of the 16 values; 0 if either profile is flat
    ks, wasserstein : the largest and the summed gap between the cumulative profiles
    """
    predicted, observed = np.asarray(predicted, float), np.asarray(observed, float)
    gaps = np.abs(np.cumsum(predicted - observed, axis=1))
    scores = {
        "arfe": np.abs(predicted.argmax(axis=1) - observed.argmax(axis=1)),
        "kl": (observed * np.log(np.maximum(observed, KL_FLOOR) / np.maximum(predicted, KL_FLOOR))).sum(axis=1),
        "spearman": _spearman(predicted, observed),
        "ks": gaps.max(axis=1),
        "wasserstein": gaps.sum(axis=1),
    }
    return {name: np.where(np.isnan(gaps[:, -1]), np.nan, values) for name, values in scores.items()}


def _spearman(first: Floats, second: Floats) -> Floats:
    first, second = _centred_ranks(first), _centred_ranks(second)
    spread = np.sqrt((first**2).sum(axis=0) * (second**2).sum(axis=0))
    return (first * second).sum(axis=0) / np.maximum(spread, 1)


def _centred_ranks(profiles: Floats) -> Floats:
    """Count the values below each less those above: twice its average rank, centred. The result is transposed."""
    columns = np.ascontiguousarray(profiles.T)
    ranks = np.zeros(columns.shape, np.int8)
    for column in columns:
        ranks += columns > column
        ranks -= columns < column
    return ranks.astype(float)
