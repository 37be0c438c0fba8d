"""Predicted replication timing against the measured."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from nucleocast.report.blocks import Block, Chart, Table
from nucleocast.report.glossary import RT_METRICS, glossary
from nucleocast.report.results import Line, read_overall
from nucleocast.report.rt_browser import ZONES
from nucleocast.report.style import FULL, GREY, HALF, INK, PREDICTED, axes_row
from nucleocast.report.wording import TRAINED, chromosomes, number, plot_label
from nucleocast.rt.metrics import BIN_METRICS, QUANTILES
from nucleocast.rt.scoring import score_bins
from nucleocast.rt.table import FRACTIONS, align_tables
from nucleocast.rt.timing import fit_timing

SPREAD_CAPTION = "Boxes hold the middle half of the bins and whiskers 90%. The bar is the median, and the dot the mean."


def scored_bins(line: Line) -> pd.DataFrame | None:
    """Each measured bin's metrics and timing, and whether the model was trained on it (`seen`)."""
    if line.predicted is None or line.observed is None:
        return None
    predicted, observed = align_tables({"the prediction": line.predicted, "the measurements": line.observed})
    trep, twidth = fit_timing(observed[FRACTIONS].to_numpy())
    bins = score_bins(predicted, observed).join(predicted[["trep", "twidth"]])
    return bins.assign(observed_trep=trep, observed_twidth=twidth, seen=predicted["chrom"].isin(line.seen_chroms))


def score_blocks(line: Line, bins: pd.DataFrame | None) -> list[Block]:
    if bins is None:
        return []
    groups = {f"Trained on {TRAINED}" if seen else "Not trained on": own for seen, own in bins.groupby("seen")}
    rows = [
        {"Bins": name, "Where": chromosomes(list(own["chrom"].unique()))}
        | {RT_METRICS[metric].name: number(own[metric].mean()) for metric in BIN_METRICS}
        for name, own in groups.items()
    ]
    spread = pd.DataFrame(
        {"model": name, "metric": metric, "mean": own[metric].mean()}
        | {q: own[metric].quantile(at) for q, at in QUANTILES.items()}
        for name, own in groups.items()
        for metric in BIN_METRICS
    )
    trained, fair = bool(bins["seen"].any()), next(iter(groups.values()))
    caption = (
        "Means over bins. Peak error is how many of the 16 fractions lie between the predicted and the measured peak. "
        "The others compare whole profiles; higher is better for Spearman, and lower for the rest."
    )
    agreement = (
        f"Each bin of {chromosomes(list(fair['chrom'].unique()))}; darker means more bins. A perfect prediction lies "
        "on the line."
    )
    return [
        Table("Scores against the measured fractions", caption, rows, trained_on=trained),
        spread_chart("scores", "How the scores are spread", spread, trained),
        Chart(
            "trep_twidth",
            "Trep and Twidth, predicted against observed",
            agreement,
            partial(_draw_timing, fair),
            (HALF, 2.7),
            bool(fair["seen"].any()),
        ),
        *_zone_table(line, trained),
        glossary(RT_METRICS, BIN_METRICS),
    ]


def spread_chart(name: str, title: str, spread: pd.DataFrame, trained_on: bool = False) -> Chart:
    """Box plots from a table with `model`, `metric`, `mean` and the `QUANTILES`. The first model is highlighted."""
    size = (FULL, 1.0 + 0.33 * spread["model"].nunique())
    return Chart(name, title, SPREAD_CAPTION, partial(_draw_spread, spread), size, trained_on)


def _draw_spread(spread: pd.DataFrame, figure: Figure) -> None:
    for ax, metric in zip(axes_row(figure, len(BIN_METRICS), sharey=True), BIN_METRICS, strict=True):
        own = spread[spread["metric"] == metric].set_index("model").reindex(spread["model"].unique())
        rows, colours = np.arange(len(own)), [PREDICTED] + [GREY] * (len(own) - 1)
        ax.hlines(rows, own["q05"], own["q95"], colors=colours, linewidth=1.2)
        ax.barh(rows, own["q75"] - own["q25"], 0.6, own["q25"], color=colours)
        ax.vlines(own["median"], rows - 0.3, rows + 0.3, colors=INK, linewidth=1.6)
        ax.plot(own["mean"], rows, "o", color="white", markeredgecolor=INK)
        ax.use_sticky_edges = False
        ax.set(
            title=RT_METRICS[metric].name, xlabel=RT_METRICS[metric].reading.capitalize(), ylim=(len(own) - 0.4, -0.6)
        )
        ax.set_yticks(rows, [plot_label(name) for name in own.index])
        ax.tick_params("y", length=0)
        ax.locator_params("x", nbins=4)


def _draw_timing(bins: pd.DataFrame, figure: Figure) -> None:
    for ax, name in zip(axes_row(figure, 2), ("trep", "twidth"), strict=True):
        pairs = bins[[f"observed_{name}", name]].dropna()
        low, high = np.quantile(pairs, [0.001, 0.999]) + np.array([-0.1, 0.1])
        counts = np.histogramdd(pairs.to_numpy(), 50, [(low, high)] * 2)[0].T
        ax.imshow(counts, "Blues", LogNorm(0.3, counts.max()), origin="lower", extent=(low, high, low, high))
        ax.axline((low, low), slope=1, color=GREY, linewidth=0.8)
        title = f"{name.capitalize()}: r = {number(pairs.corr().iloc[0, 1], '.3f')}"
        ax.set(title=title, xlabel="Observed, in fractions", ylabel="Predicted")


def _zone_table(line: Line, trained: bool) -> list[Block]:
    found = read_overall(line.folder / "zones.scores.tsv")
    columns = {"precision": "Predicted ones confirmed", "recall": "Measured ones found"}
    rows = [
        {"Zone": name + f" {TRAINED}" * trained}
        | {heading: number(found.get(f"{kind}_{metric}"), ".0%") for metric, heading in columns.items()}
        for kind, (name, _) in reversed(ZONES.items())
        if f"{kind}_recall" in found
    ]
    caption = "Zones called on the prediction, against those called on the measured fractions, over the whole genome."
    return [Table("Are the zones recovered?", caption, rows, trained_on=trained)] if rows else []
