"""Ranking models over cell lines: Borda points from their mean scores, and Wilcoxon tests over bins."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from nucleocast.errors import InputError
from nucleocast.genome import list_names
from nucleocast.output import new_folder
from nucleocast.rt.metrics import BIN_METRICS, HIGHER_IS_BETTER, QUANTILES
from nucleocast.rt.scoring import read_together, score_bins, seen_chroms
from nucleocast.rt.table import Floats
from nucleocast.tables import write_table

log = logging.getLogger(__name__)


class Ranking(NamedTuple):
    scores: pd.DataFrame
    borda: pd.DataFrame
    tests: pd.DataFrame


def rank_models(bins: Mapping[str, Mapping[str, pd.DataFrame]], reference: str | None = None) -> Ranking:
    """Rank models from `bins[line][model]`, each a table of `score_bins`; a line's tables must have the same rows.

    For each line and metric a model earns a point for each model that it beats, and half for a tie. The tests ask
    whether `reference`, by default the first model given, is better than each of the others.
    """
    models = list(dict.fromkeys(model for line in bins.values() for model in line))
    reference = reference or models[0]
    if reference not in models:
        raise InputError(f"There is no prediction by '{reference}'. Choose --reference from {list_names(models)}.")
    summaries, tests = [], []
    for line, tables in bins.items():
        if absent := [model for model in models if model not in tables]:
            raise InputError(f"{line} has no prediction by {list_names(absent)}. Give every model for every line.")
        for metric in BIN_METRICS:
            values = pd.DataFrame({model: tables[model][metric] for model in models})
            merit = values if metric in HIGHER_IS_BETTER else -values
            summary = {"sample": line, "model": models, "metric": metric, "mean": values.mean()}
            summary |= {name: values.quantile(level) for name, level in QUANTILES.items()}
            summaries.append(pd.DataFrame(summary | {"points": merit.mean().rank() - 1}))
            tests += [
                (line, metric, reference, other, len(merit), _p_better((merit[reference] - merit[other]).to_numpy()))
                for other in models
                if other != reference
            ]
    scores = pd.concat(summaries, ignore_index=True)
    borda = scores.groupby("model", sort=False, as_index=False)["points"].sum()
    borda["possible"] = (len(models) - 1) * len(BIN_METRICS) * len(bins)
    return Ranking(
        scores,
        borda.sort_values("points", ascending=False, kind="stable", ignore_index=True),
        pd.DataFrame(tests, columns=["sample", "metric", "model", "against", "bins", "p"]),
    )


def rank_files(
    truths: Sequence[str],
    predictions: Sequence[str],
    output: Path,
    *,
    chroms: list[str] | None = None,
    reference: str | None = None,
    force: bool = False,
) -> None:
    """Write `scores.tsv`, `borda.tsv` and `tests.tsv`, from entries `LINE=TABLE` and `LINE:MODEL=PREDICTION`."""
    truth_of = _labelled(truths, "--truth", "LINE=TABLE")
    predictions_of: dict[str, dict[str, Path]] = {line: {} for line in truth_of}
    for label, path in _labelled(predictions, "--prediction", "LINE:MODEL=PREDICTION").items():
        line, _, model = label.rpartition(":")
        if line not in truth_of or not model:
            raise InputError(f"'{label}' must be LINE:MODEL, with a line given as --truth: {list_names(truth_of)}.")
        predictions_of[line][model] = path
    with new_folder(output, force) as folder:
        bins: dict[str, dict[str, pd.DataFrame]] = {}
        trained_on = set()
        for line, paths in predictions_of.items():
            truth, *predicted = read_together([truth_of[line], *paths.values()], chroms)
            bins[line] = {model: score_bins(table, truth) for model, table in zip(paths, predicted, strict=True)}
            trained_on |= {(line, model) for model, path in paths.items() if seen_chroms(path, truth)}
        ranking = rank_models(bins, reference)
        pairs = zip(ranking.scores["sample"], ranking.scores["model"], strict=True)
        ranking.scores["trained_on"] = [int(pair in trained_on) for pair in pairs]
        for name, table in ranking._asdict().items():
            write_table(table, folder / f"{name}.tsv")
    if trained_on:
        log.warning("Some models were trained on bins that they are ranked on. Name held-out ones with --chroms.")
    log.info("Borda points: %s.", ", ".join(f"{row.model} {row.points:g}" for row in ranking.borda.itertuples()))


def _p_better(gains: Floats) -> float:
    return float(wilcoxon(gains, alternative="greater").pvalue) if np.any(gains) else 1.0


def _labelled(entries: Sequence[str], option: str, form: str) -> dict[str, Path]:
    paths = {}
    for entry in entries:
        label, _, path = entry.partition("=")
        if not label or not path or label in paths:
            raise InputError(f"{option} '{entry}' must have the form {form}, with each name used once.")
        paths[label] = Path(path)
    return paths
