"""Scoring predicted zones against measured ones."""

from pathlib import Path

import numpy as np
import pandas as pd

from nucleocast.errors import InputError
from nucleocast.genome import list_names, select_chroms
from nucleocast.intervals import first_overlap
from nucleocast.rt.table import named_like
from nucleocast.rt.zones import KINDS, TIMINGS, read_zones
from nucleocast.scores import mark_trained, score_table


def score_zone_files(prediction: Path, truth: Path, chroms: list[str] | None = None) -> pd.DataFrame:
    """Score two BED files of zones, on the chromosomes where both have some."""
    measured = read_zones(truth)
    predicted = named_like(read_zones(prediction), measured["chrom"].unique(), prediction)
    ours, theirs = (zones["chrom"].unique().tolist() for zones in (predicted, measured))
    shared = [chrom for chrom in theirs if chrom in ours or not ours]
    if not shared:
        raise InputError(
            f"{prediction} ({list_names(ours)}) and {truth} ({list_names(theirs) or 'no zones'}) share no chromosome. "
            "Use zones of one genome."
        )

    def score(names: list[str]) -> dict[str, float]:
        return score_zones(*(zones[zones["chrom"].isin(names)] for zones in (predicted, measured)))

    chosen = select_chroms(chroms, shared, f"The overlap of {prediction} and {truth}")
    seen = set(predicted["chrom"][predicted["trained_on"] == "1"])
    scores = score_table({chrom: score([chrom]) for chrom in chosen}, score(chosen))
    return mark_trained(scores, [chrom for chrom in chosen if chrom in seen])


def score_zones(predicted: pd.DataFrame, measured: pd.DataFrame) -> dict[str, float]:
    """Give each kind's precision, recall and F1. A zone is matched if it overlaps one of its kind and direction.

    `IZ_exact` is the share of measured initiation zones found with both ends exact, and `IZ_timing_agreement` the share
    of the matched ones whose timing class agrees.
    """
    # With these kinds, zones cover all that was measured. A prediction elsewhere is neither right nor wrong.
    if {"IZ", "TTR", "breakage"} <= set(measured["kind"]):
        predicted = predicted[first_overlap(predicted, measured) >= 0]
    scores: dict[str, float] = {}
    directed = all(zones["strand"].isin(["+", "-"]).any() for zones in (predicted, measured))
    for kind in KINDS:
        ours, theirs = (zones[zones["kind"] == kind] for zones in (predicted, measured))
        if directed:
            ours, theirs = (zones.assign(chrom=zones["chrom"] + zones["strand"]) for zones in (ours, theirs))
        precision, recall = (
            _share(first_overlap(ours, theirs) >= 0),
            _share((found := first_overlap(theirs, ours)) >= 0),
        )
        f1 = 0.0 if 0 in (precision, recall) else 2 * precision * recall / (precision + recall)
        scores |= {f"{kind}_precision": precision, f"{kind}_recall": recall, f"{kind}_f1": f1}
        if kind == "IZ":
            ends = [pd.MultiIndex.from_frame(zones[["chrom", "start", "end"]]) for zones in (theirs, ours)]
            timings = theirs["timing"].to_numpy()[found >= 0], ours["timing"].to_numpy()[found[found >= 0]]
            classed = np.isin(timings, TIMINGS).all(axis=0)
            scores["IZ_exact"] = _share(ends[0].isin(ends[1]))
            scores["IZ_timing_agreement"] = _share(np.equal(*timings)[classed])
    return scores


def _share(flags: np.ndarray) -> float:
    return float(flags.mean()) if len(flags) else np.nan
