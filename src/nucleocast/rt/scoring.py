"""Scoring predicted replication timing against measurements."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from nucleocast.errors import InputError
from nucleocast.genome import find_chrom, select_chroms
from nucleocast.rt.metrics import BIN_METRICS, bin_scores
from nucleocast.rt.table import COORDINATES, FRACTIONS, align_tables, read_rt_table
from nucleocast.rt.timing import fit_timing
from nucleocast.scores import mark_trained, score_table

log = logging.getLogger(__name__)

PREDICTED_TABLE = "fractions.tsv.gz"


def read_fractions(path: Path) -> pd.DataFrame:
    """Read the bins that have fractions, from an RT table or a prediction folder."""
    table = read_rt_table(path / PREDICTED_TABLE if path.is_dir() else path, need_fractions=True)
    return table.dropna(subset=FRACTIONS, ignore_index=True)


def read_together(paths: Sequence[Path], chroms: list[str] | None = None) -> list[pd.DataFrame]:
    """Read the bins of `chroms` that have fractions in every file, as tables whose rows match. The truth is first."""
    distinct = {str(path): read_fractions(path) for path in paths}
    aligned = dict(zip(distinct, align_tables(distinct), strict=True))
    names = aligned[str(paths[0])]["chrom"]
    kept = names.isin(select_chroms(chroms, names.unique(), f"The overlap of {' and '.join(distinct)}"))
    first = distinct[str(paths[0])]
    if skipped := first["chrom"].isin(names[kept]).sum() - kept.sum():
        log.info("Scoring %s bins. %s more of %s have no prediction.", f"{kept.sum():,}", f"{skipped:,}", paths[0])
    return [aligned[str(path)][kept].reset_index(drop=True) for path in paths]


def score_bins(prediction: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """Give each bin's five metrics, for two tables whose rows match."""
    return truth[COORDINATES].assign(**bin_scores(prediction[FRACTIONS].to_numpy(), truth[FRACTIONS].to_numpy()))


def score_tables(prediction: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """Give `chrom metric value` for two tables whose rows match: means over bins, and r of Trep and of Twidth."""
    bins = score_bins(prediction, truth)
    for side, table in (("predicted", prediction), ("observed", truth)):
        bins[f"{side}_trep"], bins[f"{side}_twidth"] = fit_timing(table[FRACTIONS].to_numpy())
    bins = bins.dropna()
    if bins.empty:
        raise InputError("No bin has fractions in both the prediction and the truth.")
    return score_table({chrom: _means(part) for chrom, part in bins.groupby("chrom", sort=False)}, _means(bins))


def score_files(prediction: Path, truth: Path, chroms: list[str] | None = None) -> pd.DataFrame:
    """Score a prediction folder or table against a table of measured fractions, marking training data."""
    observed, predicted = read_together([truth, prediction], chroms)
    return mark_trained(score_tables(predicted, observed), seen_chroms(prediction, observed))


def seen_chroms(prediction: Path, scored: pd.DataFrame) -> list[str]:
    """The chromosomes of `scored` that the prediction's model was trained on, if its folder says."""
    if not prediction.is_dir() and prediction.name != PREDICTED_TABLE:
        return []
    summary = (prediction if prediction.is_dir() else prediction.parent) / "prediction.json"
    try:
        seen = json.loads(summary.read_text("utf-8")).get("seen_chroms", []) if summary.exists() else []
    except ValueError:
        raise InputError(f"{summary} is not whole JSON. Run predict-rt again.") from None
    return [chrom for chrom in scored["chrom"].unique() if find_chrom(chrom, seen)]


def _means(bins: pd.DataFrame) -> dict[str, float]:
    return bins[BIN_METRICS].mean().to_dict() | {
        f"{name}_r": _pearson(bins[f"predicted_{name}"], bins[f"observed_{name}"]) for name in ("trep", "twidth")
    }


def _pearson(first: pd.Series, second: pd.Series) -> float:
    return first.corr(second) if min(np.ptp(first), np.ptp(second)) > 1e-9 else np.nan
