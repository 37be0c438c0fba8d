"""The table of scores, `chrom metric value`, in which the `all` rows hold the overall figures."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd

from nucleocast.output import new_file
from nucleocast.tables import write_table


def score_table(by_chrom: Mapping[str, Mapping[str, float]], overall: Mapping[str, float]) -> pd.DataFrame:
    rows = [
        (chrom, metric, float(value))
        for chrom, scores in [*by_chrom.items(), ("all", overall)]
        for metric, value in scores.items()
    ]
    return pd.DataFrame(rows, columns=["chrom", "metric", "value"])


def mark_trained(scores: pd.DataFrame, seen: list[str]) -> pd.DataFrame:
    """Add a `trained_on` row for each chromosome of `seen`, and one for `all` if there are any."""
    marks = score_table({chrom: {"trained_on": 1} for chrom in seen}, {"trained_on": 1})
    return pd.concat([scores, marks], ignore_index=True) if seen else scores


def weighted_means(by_chrom: Mapping[str, Mapping[str, float]], weights: Mapping[str, float]) -> dict[str, float]:
    """Average each metric over the chromosomes where it is defined."""
    means = {}
    for metric in dict.fromkeys(metric for scores in by_chrom.values() for metric in scores):
        values = np.array([scores.get(metric, np.nan) for scores in by_chrom.values()])
        shares = np.array([weights[chrom] for chrom in by_chrom])[~np.isnan(values)]
        means[metric] = float(np.average(values[~np.isnan(values)], weights=shares)) if shares.any() else np.nan
    return means


def write_scores(output: Path, force: bool, score: Callable[[], pd.DataFrame]) -> None:
    """Write the table that `score` returns, having first made sure that `output` is free."""
    with new_file(output, force) as draft:
        write_table(score(), draft)


def write_together(tables: Mapping[Path | None, pd.DataFrame], force: bool) -> None:
    """Write all of the tables that have a path, or none."""
    with ExitStack() as stack:
        for path, table in tables.items():
            if path:
                write_table(table, stack.enter_context(new_file(path, force)))
