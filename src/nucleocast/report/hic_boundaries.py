"""The domain boundaries that changed, and those predicted to."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from nucleocast.genome import Region
from nucleocast.hic.boundaries import LISTED_Z
from nucleocast.report.blocks import MOST_LISTED, Block, Cell, Chart, Place, Table, Text
from nucleocast.report.results import Map, Series, read_rows
from nucleocast.report.style import BLUE, HALF
from nucleocast.report.wording import length, number, top_of

_STEADY = ["non_differential", "highly_common"]
_HOW_TO_READ = (
    f"Strength is a z-score, and above {LISTED_Z} counts as a boundary. Those beside gaps in the map are left out. "
    "Click one to see its maps."
)


def predicted_changes(series: Series) -> pd.DataFrame | None:
    """Each changing boundary at the forecast where it differs most from the last map, strongest first."""
    parts = [
        table.assign(label=forecast.label)
        for forecast in series.forecasts
        if (table := _read_changes(series, forecast.name, series.observed[-1], forecast, ["gap_z"])) is not None
    ]
    if not parts:
        return None
    changes = pd.concat(parts, ignore_index=True)
    return changes.sort_values("gap_z", key=abs, ascending=False, kind="stable").drop_duplicates(["chrom", "start"])


def observed_changes(series: Series) -> pd.DataFrame | None:
    """The boundaries that came or went, by how much they differ between the first and the last observed point."""
    changes = _read_changes(series, "course", series.observed[0], series.observed[-1])
    if changes is None:
        return None
    return changes.loc[(changes["after"] - changes["before"]).abs().sort_values(ascending=False, kind="stable").index]


def _read_changes(series: Series, name: str, first: Map, last: Map, numbers: Sequence[str] = ()) -> pd.DataFrame | None:
    path = series.folder / "boundaries" / f"{name}.tsv"
    if not path.exists():
        return None
    sides = {f"z_{first.name}": "before", f"z_{last.name}": "after"}
    table = read_rows(path, ["chrom", "class"], ["start", "end", "near_gap", *sides, *numbers]).rename(columns=sides)
    is_boundary = table[["before", "after"]].max(axis=1) > LISTED_Z
    return table[is_boundary & ~table["class"].isin(_STEADY) & (table["near_gap"] == 0)]


def boundary_places(changes: pd.DataFrame | None, kind: str) -> list[Place]:
    rows = [] if changes is None else changes.head(MOST_LISTED)[["chrom", "start", "end"]].itertuples(index=False)
    return [Place(f"{kind} at {chrom}:{start:,}", Region(chrom, start, end)) for chrom, start, end in rows]


def predicted_table(series: Series, changes: pd.DataFrame | None, foresees_change: bool) -> list[Block]:
    if changes is None:
        return []
    if changes.empty:
        return [Text("No domain boundary is predicted to change.")]
    rows = [
        _row(
            change,
            {
                "By": change["label"],
                "Predicted to": _outcome(change),
                "Strength now": number(change["before"], ".1f"),
                "Forecast": number(change["after"], ".1f"),
            },
        )
        for change in changes.head(MOST_LISTED).to_dict("records")
    ]
    caption = f"{top_of(len(rows), len(changes))} that differ from {series.observed[-1].label}. {_HOW_TO_READ}"
    if not foresees_change:
        caption += " No backtest showed skill at predicting change, so these may only be noise being smoothed away."
    return [Table("Boundaries predicted to change most", caption, rows)]


def observed_table(series: Series, changes: pd.DataFrame | None) -> list[Block]:
    if changes is None or changes.empty:
        return []
    first, last = series.observed[0].label, series.observed[-1].label
    rows = [
        _row(
            change,
            {
                "Seen to": _outcome(change),
                "Strength at first": number(change["before"], ".1f"),
                "At last": number(change["after"], ".1f"),
            },
        )
        for change in changes.head(MOST_LISTED).to_dict("records")
    ]
    caption = f"{top_of(len(rows), len(changes))}, as measured from {first} to {last}. {_HOW_TO_READ}"
    return [Table("Boundaries that have changed most", caption, rows)]


def _row(change: dict[Any, Any], cells: dict[str, str]) -> dict[str, Cell]:
    region = Region(change["chrom"], change["start"], change["end"])
    row: dict[str, Cell] = {"Boundary": Place(f"{region.chrom}:{region.start:,}", region), **cells}
    if change.get("gene"):
        distance = float(change["gene_distance"])
        row["Nearest gene"] = change["gene"] + (f" ({length(distance)})" if distance else "")
    return row


def _outcome(change: dict[Any, Any]) -> str:
    if change["class"] == "shifted":
        return "move"
    if (change["before"] > LISTED_Z) != (change["after"] > LISTED_Z):
        return "appear" if change["after"] > LISTED_Z else "disappear"
    return "strengthen" if change["after"] > change["before"] else "weaken"


def course_chart(series: Series) -> list[Block]:
    classes = read_rows(series.folder / "boundaries" / "course.tsv", ["class"])["class"].value_counts()
    caption = (
        "Boundaries by their course over the observed points. In shallow maps, noise alone makes some come and go."
    )
    if classes.empty:
        return []
    size = (HALF, 0.8 + 0.3 * len(classes))
    return [Chart("boundary_courses", "Boundaries so far", caption, partial(_draw_classes, classes), size)]


def _draw_classes(counts: pd.Series, figure: Figure) -> None:
    ax = figure.subplots()
    bars = ax.barh([name.replace("_", " ").capitalize() for name in counts.index], counts, color=BLUE, height=0.65)
    ax.bar_label(bars, fmt="{:,.0f}", padding=3)
    ax.invert_yaxis()
    ax.margins(x=0.12)
    ax.set_xlabel("Boundaries")
    ax.locator_params("x", integer=True, nbins=5)
