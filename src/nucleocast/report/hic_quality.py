"""The quality of a series' maps."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from nucleocast.report.blocks import Block, Chart, Table
from nucleocast.report.hic_similarity import replicate_table
from nucleocast.report.results import Map, Series, read_overall, read_rows
from nucleocast.report.style import FULL, axes_row, shades
from nucleocast.report.wording import length, number, plot_label

_QUALITY = {
    "contacts": ("Contacts", ",.0f"),
    "cis_share": ("Within chromosomes", ".0%"),
    "far_share": ("Of those, over 20 kb", ".0%"),
    "median_coverage": ("Median per bin", ",.0f"),
    "empty_bin_share": ("Empty bins", ".0%"),
}


def quality_blocks(series: Series) -> list[Block]:
    return [*_quality_table(series), *replicate_table(series), *_decay_chart(series)]


def _quality_table(series: Series) -> list[Block]:
    rows = [
        {"Map": each.label} | {heading: number(found.get(metric), form) for metric, (heading, form) in _QUALITY.items()}
        for point in series.observed
        for each in (point, *series.replicates(point))
        if (found := read_overall(each.path.with_suffix(".qc.tsv")))
    ]
    caption = (
        "Look for a map that stands out from the rest. Fewer contacts per bin mean more noise, and lower scores for "
        "any forecast."
    )
    return [Table("Contacts in each map", caption, rows)] if rows else []


def _decay_chart(series: Series) -> list[Block]:
    table = read_rows(series.folder / "similarity" / "decay.tsv", ["map"], ["distance", "contacts"])
    curves = {
        each: own.set_index("distance")["contacts"]
        for each in sorted(series.observed + series.forecasts, key=lambda each: each.time)
        if len(own := table[(table["map"] == each.name) & (table["contacts"] > 0)])
    }
    if not curves:
        return []
    caption = (
        "Left: contacts fall with distance, at equal depth. Right: the same against the first map, which shows whether "
        "long or short contacts gain over time. Dashed lines are forecasts."
    )
    return [Chart("distance_decay", "Distance decay", caption, partial(_draw_decay, curves), (FULL, 3.2))]


def _draw_decay(curves: dict[Map, pd.Series], figure: Figure) -> None:
    plain, relative = axes_row(figure, 2, sharex=True)
    first, lines = next(iter(curves.values())), []
    for (each, curve), colour in zip(curves.items(), shades("viridis", len(curves), 0, 0.88), strict=True):
        style: dict[str, Any] = {"color": colour, "linestyle": "--" if each.predicted else "-", "linewidth": 1.3}
        lines += plain.loglog(curve, **style)
        # The farthest distances rest on a handful of pixels.
        near = curve[curve.index <= first.index.max() / 2]
        baseline = np.exp(np.interp(np.log(near.index), np.log(first.index), np.log(first)))
        relative.plot(near.index, near / baseline, **style)
    plain.set(xlabel="Distance between loci", ylabel="Contacts per pixel, per million")
    relative.set(xlabel="Distance between loci", ylabel=f"Ratio to {plot_label(next(iter(curves)).label)}")
    plain.xaxis.set_major_formatter(lambda bp, _: length(bp))
    plain.yaxis.set_major_formatter("{x:g}")
    plain.minorticks_off()
    figure.legend(
        lines, [plot_label(each.label) for each in curves], loc="outside right upper", ncols=-(-len(lines) // 13)
    )
