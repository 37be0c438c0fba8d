"""How alike the maps of a series are: its replicates, its time points and its forecasts."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from nucleocast.hic.band import Array
from nucleocast.report.blocks import Block, Chart, Table
from nucleocast.report.results import Map, Series
from nucleocast.report.style import FULL, HALF, INK, NO_DATA, PREDICTED
from nucleocast.report.wording import BLANK, number, plot_label

# Stages that hardly differ swap places by chance within this much HiCRep.
_LEAST_EXCESS = 0.005
_MOST_NUMBERED = 14


class Agreement(NamedTuple):
    """A replicate's best HiCRep with another of its own stage, and with a library of any other stage."""

    replicate: Map
    own: float
    other_stage: Map | None
    other: float

    @property
    def excess(self) -> float:
        return self.other - self.own


def replicate_agreement(series: Series) -> list[Agreement]:
    # A point's summed map holds its replicates and is deeper, so it would flatter any comparison.
    stages = {each.name: point for point in series.observed for each in series.replicates(point) or [point]}
    found = []
    for point in series.observed:
        for replicate in series.replicates(point):
            scores = series.similarity.reindex(index=list(stages), columns=[replicate.name])[replicate.name].dropna()
            is_own = np.array([stages[name] == point for name in scores.index], bool)
            own, other = scores[is_own], scores[~is_own]
            if len(own):
                found.append(
                    Agreement(replicate, own.max(), stages[other.idxmax()] if len(other) else None, other.max())
                )
    return found


def misplaced(agreements: list[Agreement]) -> list[Agreement]:
    """The worst replicate of each stage, if another stage fits it better. Its lone partner looks odd only by proxy."""
    suspects = sorted((each for each in agreements if each.excess > _LEAST_EXCESS), key=lambda each: each.excess)
    return list({each.replicate.time: each for each in suspects}.values())


def replicate_warnings(series: Series) -> list[str]:
    return [
        f"{replicate.label} is more like {stage.label} (HiCRep {other:.3f}) than like its own stage ({own:.3f}). "
        "Check for a swapped sample."
        for replicate, own, stage, other in misplaced(replicate_agreement(series))
        if stage
    ]


def replicate_table(series: Series) -> list[Block]:
    agreements = replicate_agreement(series)
    flagged = misplaced(agreements)
    rows = [
        {
            "Replicate": each.replicate.label,
            "With its own stage": number(each.own),
            "Nearest other stage": each.other_stage.label if each.other_stage else BLANK,
            "With that stage": number(each.other),
            "Check": "⚠ more like another stage" if each in flagged else "",
        }
        for each in agreements
    ]
    caption = (
        "HiCRep similarity, where 1 is identical. A replicate should be closest to its own stage, unless the stages "
        "hardly differ: then a deeper library can come out closer."
    )
    return [Table("Do replicates agree?", caption, rows)] if rows else []


def similarity_chart(series: Series) -> list[Block]:
    rows = {each: each.label for each in series.observed}
    rows |= {each: each.title for each in series.forecasts}
    rows |= {trial.forecast: f"Backtest: {trial.label}" for trial in series.showcase}
    rows = {each: label for each, label in rows.items() if each.name in series.similarity}
    scores = series.similarity.reindex(
        index=[each.name for each in rows], columns=[each.name for each in series.observed]
    )
    if not scores.notna().any(axis=None):
        return []
    caption = (
        "HiCRep similarity of each map (rows) to each observed point (columns); darker is more alike. A backtest that "
        "foresaw the change is dark in its own, outlined column. It also inherits noise from the last point that it "
        "was given, which flatters that cell."
    )
    size = (min(max(HALF, 2.3 + 0.62 * scores.shape[1]), FULL), 1 + 0.28 * len(rows))
    draw = partial(_draw_similarity, scores.to_numpy(float), rows, series.observed)
    return [Chart("similarity", "Time against time", caption, draw, size, bool(series.seen_chroms and series.showcase))]


def _draw_similarity(scores: Array, rows: dict[Map, str], columns: list[Map], figure: Figure) -> None:
    ax = figure.subplots()
    ax.set_facecolor(NO_DATA)
    cells = ax.pcolormesh(scores, cmap="Blues", edgecolors="white", linewidth=1)
    dark = 0.4 * np.nanmin(scores) + 0.6 * np.nanmax(scores)
    for (row, column), score in np.ndenumerate(scores):
        if len(columns) <= _MOST_NUMBERED and not np.isnan(score):
            colour = "white" if score > dark else INK
            ax.text(column + 0.5, row + 0.5, f"{score:.3f}", ha="center", va="center", size=8.5, color=colour)
    times = [each.time for each in columns]
    for row, each in enumerate(rows):
        if each.predicted and each.time in times:
            ax.bar(times.index(each.time) + 0.5, 0.9, 0.95, row + 0.05, fill=False, edgecolor=PREDICTED, linewidth=1.6)
    if len(columns) > _MOST_NUMBERED:
        figure.colorbar(cells)
    labels = [plot_label(each.label) for each in columns]
    tilt: dict[str, Any] = (
        {"rotation": 35, "ha": "left"} if max(map(len, labels)) > 8 or len(labels) > _MOST_NUMBERED else {}
    )
    ax.xaxis.tick_top()
    ax.set_xticks(np.arange(len(columns)) + 0.5, labels, **tilt)
    ax.set_yticks(np.arange(len(rows)) + 0.5, [plot_label(label, 34) for label in rows.values()])
    ax.set_ylim(len(rows), 0)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
