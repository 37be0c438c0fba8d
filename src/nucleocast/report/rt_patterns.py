"""A line's replication programme as a whole: its zones' timing, and how the network sees its bins."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from nucleocast.report.blocks import Block, Chart, Table
from nucleocast.report.results import Line, read_rows
from nucleocast.report.style import FULL, HALF, OBSERVED, PREDICTED, RED, axes_row, legend_below
from nucleocast.report.wording import number
from nucleocast.rt.zones import TIMINGS

_CURVES = {"Observed": ("measured_zones.curves.tsv", OBSERVED, "-"), "Predicted": ("zones.curves.tsv", PREDICTED, "--")}


def pattern_blocks(line: Line) -> list[Block]:
    return [*_distributions(line), *_zone_curves(line), *_embedding(line)]


def _distributions(line: Line) -> list[Block]:
    if line.predicted is None:
        return []
    caption = (
        "When the genome is predicted to replicate, and how much cells differ. A weakened programme has Trep bunched "
        "in mid-S and a high Twidth."
    )
    return [
        Chart(
            "timing_distribution",
            "Predicted Trep and Twidth of all bins",
            caption,
            partial(_draw_distributions, line.predicted),
            (FULL, 2.2),
        )
    ]


def _draw_distributions(predicted: pd.DataFrame, figure: Figure) -> None:
    tops = {"trep": 15, "twidth": max(8, predicted["twidth"].quantile(0.999))}
    for ax, (name, top) in zip(axes_row(figure, 2), tops.items(), strict=True):
        ax.hist(predicted[name].clip(0, top), 60, range=(0, top), color=PREDICTED, histtype="stepfilled")
        ax.set(xlabel=f"{name.capitalize()}, in fractions" + " after S1" * (name == "trep"), ylabel="Bins")


def _zone_curves(line: Line) -> list[Block]:
    curves = {
        word: table
        for word, (file, _, _) in _CURVES.items()
        if len(table := read_rows(line.folder / file, ["timing"], ["fraction", "mean", "low", "high"]))
    }
    if not curves:
        return []
    caption = (
        "The share of cells that have replicated an initiation zone by each fraction. Bands hold 80% of the zones' "
        "bins."
    )
    trained = bool(line.seen_chroms) and len(curves) > 1
    draw = partial(_draw_curves, curves)
    return [Chart("zone_curves", "Initiation zones by timing class", caption, draw, (FULL, 2.5), trained)]


def _draw_curves(curves: dict[str, pd.DataFrame], figure: Figure) -> None:
    axes = axes_row(figure, len(TIMINGS), sharey=True)
    for ax, timing in zip(axes, TIMINGS, strict=True):
        for word, table in curves.items():
            own, (_, colour, dashes) = table[table["timing"] == timing], _CURVES[word]
            ax.fill_between(own["fraction"], own["low"], own["high"], color=colour, alpha=0.15, linewidth=0)
            ax.plot(own["fraction"], own["mean"], dashes, color=colour, label=word)
        ax.set(title=timing.capitalize(), xlim=(1, 16), ylim=(0, 1.02))
        ax.set_xticks([1, 6, 11, 16], ["S1", "S6", "S11", "S16"])
    axes[0].set_ylabel("Cells replicated")
    axes[0].yaxis.set_major_formatter("{x:.0%}")
    legend_below(figure)


def _embedding(line: Line) -> list[Block]:
    folder, name = line.folder.parent / "embedding", line.folder.name
    points = read_rows(folder / f"{name}.umap.tsv.gz", [], ["umap1", "umap2", "peak", "outlying"])
    if points.empty:
        return []
    caption = (
        "Each dot is a bin, placed near those that the network treats alike (UMAP of its last layer). Rings mark "
        "outlying bins."
    )
    blocks: list[Block] = [
        Chart("umap", "How the network sees the bins", caption, partial(_draw_umap, points), (HALF, 4.0))
    ]
    marks = read_rows(folder / "marks.tsv", ["sample", "input"], ["outlying_median", "other_median", "p"])
    rows = [
        {
            "Input": mark["input"],
            "Outlying bins": number(mark["outlying_median"], ".3g"),
            "The rest": number(mark["other_median"], ".3g"),
            "p": number(mark["p"], ".1g"),
        }
        for mark in marks[marks["sample"] == name].to_dict("records")
    ]
    caption = "Medians of each input. Neighbouring bins are not independent, so p is optimistic."
    return [*blocks, Table("What sets the outlying bins apart", caption, rows)] if rows else blocks


def _draw_umap(points: pd.DataFrame, figure: Figure) -> None:
    ax = figure.subplots()
    dots = ax.scatter(
        points["umap1"], points["umap2"], 7, points["peak"], vmin=1, vmax=16, linewidths=0, rasterized=True
    )
    outlying = points[points["outlying"] > 0]
    ax.scatter(
        outlying["umap1"], outlying["umap2"], 26, facecolors="none", edgecolors=RED, linewidths=0.8, rasterized=True
    )
    ax.set(xticks=[], yticks=[], xlabel="UMAP 1", ylabel="UMAP 2")
    figure.colorbar(dots, label="Peak fraction", ticks=[1, 6, 11, 16], format="S%d", shrink=0.7)
