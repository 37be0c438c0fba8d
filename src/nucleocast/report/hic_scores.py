"""How a forecaster did on the points that were also observed."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from nucleocast.report.blocks import Block, Chart, Table
from nucleocast.report.glossary import HIC_METRICS, glossary
from nucleocast.report.results import CONTENDERS, Series, Trial, read_overall, read_rows
from nucleocast.report.style import BLUE, FULL, GREY, INK, PREDICTED, axes_row, legend_below
from nucleocast.report.wording import TRAINED, counted, length, number

NAMES = {"model": "Model", "smooth": "Smoothed copy", "copy": "Copy", "limit": "Limit set by noise"}
_LINES: dict[str, dict[str, Any]] = {
    "model": {"color": PREDICTED, "marker": "o", "zorder": 3},
    "smooth": {"color": BLUE, "marker": "s", "linestyle": "--"},
    "copy": {"color": GREY, "marker": "^"},
    "limit": {"color": INK, "marker": "_", "markersize": 14, "linestyle": ":", "linewidth": 1.2},
}
_PLAIN: dict[str, Any] = {"marker": "", "linewidth": 1.4}
_LIMITS = {"distance_r": "distance_r_ceiling", "root_error": "root_error_floor"}
_FEATURES = {
    "tads": {"moc": ("Domain concordance", ".2f"), "boundary_f1_1bin": ("Boundary F1", ".2f")},
    "loops": {"f1_1bin": ("Loop F1", ".2f"), "recovery_rate": ("Loops called, % of observed", ",.0f")},
}


def score_blocks(series: Series) -> list[Block]:
    scores = {
        (trial, who): found
        for trial in series.trials
        for who in CONTENDERS
        if (found := read_overall(trial.file(who, ".scores.tsv")))
    }
    trained = bool(series.seen_chroms)
    return [
        *_by_step(scores, trained),
        *_by_distance(series.trials, trained),
        *_gains(series.summary),
        *_features(series, trained),
        *_every_score(scores, trained),
    ]


def _by_step(scores: dict[tuple[Trial, str], dict[str, float]], trained: bool) -> list[Block]:
    rows = [{"ahead": trial.ahead, "who": who, **found} for (trial, who), found in scores.items()]
    rows += [
        {"ahead": row["ahead"], "who": "limit"} | {metric: row.get(limit, np.nan) for metric, limit in _LIMITS.items()}
        for row in rows
        if row["who"] == "model"
    ]
    if not rows:
        return []
    means = (
        pd.DataFrame(rows).groupby(["who", "ahead"]).mean().reindex(columns=["distance_r", "root_error", "change_r"])
    )
    means = means.dropna(axis=1, how="all")
    if means.empty:
        return []
    caption = (
        "Measured points were hidden and forecast from earlier ones; these are the means. Smoothing alone can beat a "
        "copy of the last map, so compare with the smoothed copy. A better map does not show that change was foreseen. "
        "The dotted limit is what a perfect forecast would score against a map this noisy."
    )
    return [Chart("scores_by_step", "Scores by step", caption, partial(_draw_steps, means), (FULL, 3.1), trained)]


def _draw_steps(means: pd.DataFrame, figure: Figure) -> None:
    steps = sorted(set(means.index.get_level_values("ahead")))
    for ax, metric in zip(axes_row(figure, means.shape[1]), means, strict=True):
        for who, line in _LINES.items():
            if who in means.index and len(values := means.loc[who, metric].dropna()):
                ax.plot(values, label=NAMES[who], **line)
        name, reading, _ = HIC_METRICS[metric]
        ax.set(
            title=name,
            ylabel=reading.capitalize(),
            xlabel="Steps (time points) ahead",
            xticks=steps,
            xlim=(0.6, steps[-1] + 0.4),
        )
        if metric == "change_r":
            # A tight axis would make a score of nearly nothing look like skill.
            ax.set_ylim(min(ax.get_ylim()[0], -0.1), max(ax.get_ylim()[1], 0.5))
    legend_below(figure)


def _by_distance(trials: list[Trial], trained: bool) -> list[Block]:
    parts = []
    for trial in trials:
        for who in CONTENDERS:
            table = read_rows(trial.file(who, ".by_distance.tsv"), ["chrom"], ["distance", "distance_r"])
            table = table[table["chrom"] == "all"].assign(ahead=trial.ahead, who=who)
            parts.append(table)
            if who == "model" and "ceiling" in table:
                parts.append(table.assign(who="limit", distance_r=pd.to_numeric(table["ceiling"], errors="coerce")))
    if not any(map(len, parts)):
        return []
    means = pd.concat(filter(len, parts)).groupby(["ahead", "who", "distance"])["distance_r"].mean()
    caption = "Pattern agreement between loci at each distance. Where contacts are sparse, the limit falls too."
    return [
        Chart(
            "scores_by_distance", "Scores by distance", caption, partial(_draw_distances, means), (FULL, 2.9), trained
        )
    ]


def _draw_distances(means: pd.Series, figure: Figure) -> None:
    steps = means.index.unique("ahead")
    axes = axes_row(figure, len(steps), sharey=True)
    for ax, ahead in zip(axes, steps, strict=True):
        for who, line in _LINES.items():
            if who in means[ahead].index:
                ax.plot(means[ahead][who], label=NAMES[who], **line | _PLAIN)
        ax.set(title=f"{counted(ahead, 'step')} ahead", xlabel="Distance between loci", xlim=(0, None))
        ax.xaxis.set_major_formatter(lambda bp, _: length(bp) if bp else "0")
        ax.locator_params("x", nbins=4)
    axes[0].set_ylabel("Pattern agreement")
    legend_below(figure)


def _gains(summary: dict[str, Any]) -> list[Block]:
    def with_interval(value: float, found: dict[str, float]) -> str:
        return f"{number(value, '+.3f')} ({number(found['low'])} to {number(found['high'])})"

    rows = [
        {
            "Steps ahead": str(step["ahead"]),
            "Tests": str(step["transitions"]),
            "Gain over a copy": with_interval(step["against"]["copy"]["gain"], step["against"]["copy"]),
            "Gain over a smoothed copy": with_interval(step["against"]["smooth"]["gain"], step["against"]["smooth"]),
            "Change predicted": with_interval(step["change_r"]["value"], step["change_r"]),
        }
        | ({} if step["weights"] == {"model": 1} else {"So the forecast mixes": _mixture(step["weights"])})
        for step in summary.get("backtest", {}).get("steps", [])
    ]
    caption = (
        "Gains in pattern agreement, with 95% intervals. An interval that spans 0 shows no difference. These use a "
        "sample of the genome, and only data that the model was not trained on."
    )
    return [Table("What the verdict rests on", caption, rows)] if rows else []


def _mixture(weights: dict[str, float]) -> str:
    return ", ".join(f"{NAMES[who].lower()} {share:.0%}" for who, share in weights.items())


def _contender(who: str, trained: bool) -> str:
    return NAMES[who] + f" {TRAINED}" * (trained and who == "model")


def _features(series: Series, trained: bool) -> list[Block]:
    rows = []
    for who in CONTENDERS:
        cells: dict[str, str] = {}
        for folder, columns in _FEATURES.items():
            found = pd.DataFrame(
                read_overall(series.folder / folder / f"{trial.name(who)}.scores.tsv") for trial in series.showcase
            )
            cells |= {
                heading: number(found[metric].mean(), form)
                for metric, (heading, form) in columns.items()
                if metric in found
            }
        if cells:
            rows.append({"Forecast by": _contender(who, trained), **cells})
    if not rows:
        return []
    caption = (
        f"Calls on the forecasts from {series.showcase[0].last.label} against calls on the observed maps, on average. "
        "Concordance and F1 are 1 for identical calls; a boundary or a loop may be one bin off. Noise in the observed "
        "maps keeps them well below 1, and a smooth forecast has fewer loops than a noisy map."
    )
    return [Table("Are domains and loops recovered?", caption, rows, trained_on=trained)]


def _every_score(scores: dict[tuple[Trial, str], dict[str, float]], trained: bool) -> list[Block]:
    if not scores:
        return []
    rows = [
        {"Forecast": trial.label, "By": _contender(who, trained)}
        | {metric.name: number(found[key]) for key, metric in HIC_METRICS.items() if key in found}
        for (trial, who), found in scores.items()
    ]
    caption = "Lower is better for count error, and higher for the rest."
    table = Table("Every backtest score", caption, rows, folded=True, trained_on=trained)
    return [table, glossary(HIC_METRICS, (key for found in scores.values() for key in found))]
