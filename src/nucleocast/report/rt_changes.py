"""What changed in a cell line against its control."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from nucleocast.genome import Region
from nucleocast.report.blocks import MOST_LISTED, Block, Cell, Chart, Place, Table, Text
from nucleocast.report.results import Line, read_rows
from nucleocast.report.style import BLUE, FULL, GREY, ORANGE, axes_row
from nucleocast.report.wording import length, locus, number, top_of
from nucleocast.rt.zones import TIMINGS


def read_shifts(line: Line) -> pd.DataFrame:
    """The shifted regions, by length times shift."""
    numbers = ["start", "end", "delta_trep", "delta_twidth", "delta_ratio"]
    shifts = read_rows(line.folder / "comparison" / "shifts.bed", ["chrom", "kind"], numbers)
    weight = ((shifts["end"] - shifts["start"]) * shifts["delta_trep"]).abs()
    return shifts.loc[weight.sort_values(ascending=False, kind="stable").index]


def shift_places(line: Line) -> list[Place]:
    top = read_shifts(line).head(MOST_LISTED)
    regions = [Region(*row) for row in top[["chrom", "start", "end"]].itertuples(index=False)]
    return [
        Place(f"{kind.capitalize()} at {locus(region)}", region)
        for kind, region in zip(top["kind"], regions, strict=True)
    ]


def change_blocks(line: Line) -> list[Block]:
    if not line.comparison:
        return []
    shifts = read_shifts(line)
    rows: list[dict[str, Cell]] = [
        {
            "Region": Place(locus(place.region), place.region),
            "Shift": shift["kind"],
            "Length": length(shift["end"] - shift["start"]),
            "Trep change": number(shift["delta_trep"], "+.1f"),
            "Twidth change": number(shift["delta_twidth"], "+.1f"),
            "Measured ratio change": number(shift["delta_ratio"], "+.2f"),
        }
        for place, shift in zip(shift_places(line), shifts.to_dict("records"), strict=False)
    ]
    caption = (
        f"{top_of(len(rows), len(shifts))}, by length times shift. Changes in Trep and Twidth are predicted, in "
        "fractions. The ratio is measured, and should fall where replication is later. Click a region to see it."
    )
    blocks: list[Block] = [Text(line.comparison["verdict"])]
    if rows:
        blocks.append(Table("The largest shifts", caption, rows))
    delta = read_rows(line.folder / "comparison" / "delta.tsv.gz", [], ["delta_trep"])["delta_trep"].dropna()
    zones = read_rows(line.folder / "comparison" / "zones.bed", ["kind", "timing"])
    if len(delta):
        caption = (
            "Left: the predicted shift of every bin; most should lie near 0. Right: initiation zones in only one of "
            "the two."
        )
        blocks.append(Chart("changes", "Across the genome", caption, partial(_draw_changes, delta, zones), (FULL, 2.7)))
    return blocks


def _draw_changes(delta: pd.Series, zones: pd.DataFrame, figure: Figure) -> None:
    shifts, counts = axes_row(figure, 2)
    reach = max(delta.abs().max(), 1)
    shifts.hist(delta, 61, range=(-reach, reach), color=GREY, log=True)
    shifts.yaxis.set_major_formatter("{x:,g}")
    shifts.minorticks_off()
    shifts.set(title="Shift in Trep", xlabel="Fractions earlier (left) or later (right)", ylabel="Bins")
    for side, (kind, colour) in zip((-0.2, 0.2), {"gained": BLUE, "lost": ORANGE}.items(), strict=True):
        found = zones.loc[zones["kind"] == kind, "timing"].value_counts().reindex(TIMINGS, fill_value=0)
        counts.bar_label(counts.bar([at + side for at in range(len(TIMINGS))], found, 0.38, color=colour, label=kind))
    counts.set_xticks(range(len(TIMINGS)), TIMINGS)
    counts.set(
        title="Initiation zones gained and lost",
        xlabel="Timing of the zone",
        ylim=(0, max(counts.get_ylim()[1], 1) * 1.25),
    )
    counts.locator_params("y", integer=True)
    counts.legend(ncols=2, loc="upper right")
