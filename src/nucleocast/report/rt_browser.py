"""A cell line's replication timing along the genome."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from nucleocast.genome import bin_count
from nucleocast.report.blocks import Block, Place
from nucleocast.report.boards import CURVE_LEVELS, Board, Chromosome, Codes, Panel, Scale, Tile, quantise
from nucleocast.report.browser import Browser, largest_chroms, middle_of, settle_places
from nucleocast.report.results import Line, read_rows
from nucleocast.report.rt_changes import read_shifts
from nucleocast.report.style import BLUE, GREY, INK, OBSERVED, ORANGE, PREDICTED, RED, SKY, YELLOW, shades
from nucleocast.report.wording import TRAINED_CHROM
from nucleocast.rt.table import FRACTIONS, bin_size, chrom_ends
from nucleocast.rt.timing import fit_timing
from nucleocast.rt.zones import read_zones

VIEW_BINS = 400
_TOP_SHARE = 0.3
SHARES = Scale("Share of cells replicating", shades("GnBu", 25), ["0", "15%", "30% or more"])
# Later kinds are painted over earlier ones.
ZONES = {
    "TTR": ("Transition region", SKY),
    "CTR": ("Constant region", GREY),
    "breakage": ("Breakage", "#cfe9f8"),
    "TS": ("Termination site", INK),
    "biphasic": ("Biphasic", YELLOW),
    "IZ": ("Initiation zone", RED),
}
_UNTRAINED_CHROM = "The model was trained on autosomes only, so take more care here."
_SHIFTS = {"earlier": ("Earlier", BLUE), "later": ("Later", ORANGE)}
_TIMES = ["S1", "S6", "S11", "S16"]


class Track(NamedTuple):
    """A panel, and its codes for each interval of a table. Elsewhere it has the `background` code."""

    panel: Panel
    intervals: pd.DataFrame
    codes: Codes
    background: int = 0


def timing_browser(line: Line, places: Sequence[Place]) -> list[Block]:
    table = line.predicted
    if table is None:
        return []
    profiles, timing, control = _profile_tracks(line), _timing_tracks(table, line.observed), _control_tracks(line)
    size, tracks = bin_size(table), profiles + timing + control
    sizes = largest_chroms(chrom_ends(table))
    warnings = dict.fromkeys(line.summary.get("untrained_chroms", []), _UNTRAINED_CHROM)
    warnings |= dict.fromkeys(line.seen_chroms, TRAINED_CHROM)
    chroms = {}
    for chrom, end in sizes.items():
        layers = {track.panel.layer: _layer(track, chrom, end, size) for track in tracks}
        chroms[chrom] = Chromosome(end, [Tile(0, end, size, layers)], {}, warnings.get(chrom, ""))

    # A reader's first look should not be at data that the model has learnt by heart.
    fair = next((chrom for chrom in sizes if chrom not in warnings), next(iter(sizes)))
    # Two thirds of the way through the bins with data misses most centromeres.
    middle = table.loc[table["chrom"] == fair, "start"].quantile(2 / 3)
    places = settle_places(places, sizes, VIEW_BINS * size, size)
    first = next(
        (place for place in places if place.region.chrom not in warnings),
        middle_of(fair, sizes[fair], middle, VIEW_BINS * size, size),
    )
    return [Browser(_boards(line, profiles, timing, control), chroms, list(dict.fromkeys([first, *places])))]


def _boards(line: Line, *groups: list[Track]) -> list[Board]:
    profiles, timing, control = ([track.panel for track in tracks] for tracks in groups)
    boards = [
        Board(
            "profiles",
            "Replication profiles and zones",
            "Time runs down, from the first fraction of S phase to the last. Initiation zones are the peaks, and forks "
            "run down the slopes beside them. The bar under a heat map shows its zones.",
            profiles,
        ),
        Board(
            "timing",
            "Trep and Twidth",
            "Trep is when half of the cells have replicated a locus. Twidth is the time from a quarter of them to "
            "three quarters: the higher it is, the more cells differ.",
            timing,
        ),
        Board(
            "against_control",
            f"Against the control, {line.control}",
            "Both samples are predicted from the inputs that they share. The bar marks the regions that shift.",
            control,
        ),
    ]
    return [board for board in boards if board.panels]


def _profile_tracks(line: Line) -> list[Track]:
    tracks = []
    for word, table, bed in (
        ("Observed", line.observed, "measured_zones.bed"),
        ("Predicted", line.predicted, "zones.bed"),
    ):
        if table is not None:
            panel = Panel(word, word, "strip", SHARES, word == "Predicted", 120, _TIMES)
            tracks.append(
                Track(panel, table, quantise(table[FRACTIONS].to_numpy(), 0, _TOP_SHARE, len(SHARES.colours)))
            )
            if (line.folder / bed).exists():
                tracks.append(_lane(f"{word} zones", "Zones", ZONES, read_zones(line.folder / bed)))
    return tracks


def _timing_tracks(predicted: pd.DataFrame, observed: pd.DataFrame | None) -> list[Track]:
    both, names, colours = predicted, ["Predicted"], [PREDICTED]
    if observed is not None:
        trep, twidth = fit_timing(observed[FRACTIONS].to_numpy())
        measured = observed[["chrom", "start"]].assign(observed_trep=trep, observed_twidth=twidth)
        both, names, colours = predicted.merge(measured, how="left"), ["Observed", *names], [OBSERVED, *colours]
    scale = Scale("Timing", colours, names, gradient=False)
    trep, twidth = (both[[f"observed_{name}", name][-len(names) :]].to_numpy() for name in ("trep", "twidth"))
    widest = max(6, 2 * int(np.ceil(np.nanquantile(twidth, 0.995) / 2)))
    tracks = [
        Track(Panel("trep", "Trep", "curves", scale, False, 110, _TIMES), both, quantise(trep, 0, 15, CURVE_LEVELS)),
        Track(
            Panel("twidth", "Twidth, in fractions", "curves", scale, False, 80, [f"{widest}", f"{widest // 2}", "0"]),
            both,
            quantise(twidth, widest, 0, CURVE_LEVELS),
        ),
    ]
    if "uncertainty" in both and (top := np.ceil(both["uncertainty"].quantile(0.999) * 10) / 10) > 0:
        values = both[["uncertainty"] * len(names)].to_numpy(copy=True)
        values[:, :-1] = np.nan
        panel = Panel(
            "uncertainty",
            "Uncertainty: 90% of errors in Trep are below this, in fractions",
            "curves",
            scale,
            False,
            50,
            [f"{top:g}", "0"],
        )
        tracks.append(Track(panel, both, quantise(values, top, 0, CURVE_LEVELS)))
    return tracks


def _control_tracks(line: Line) -> list[Track]:
    delta = read_rows(line.folder / "comparison" / "delta.tsv.gz", ["chrom"], ["start", "end", "control_trep", "trep"])
    if delta.empty:
        return []
    scale = Scale("Samples", [INK, RED], [line.control, line.sample], gradient=False)
    codes = quantise(delta[["control_trep", "trep"]].to_numpy(), 0, 15, CURVE_LEVELS)
    return [
        Track(Panel("control", "Predicted Trep", "curves", scale, False, 120, _TIMES), delta, codes),
        _lane("Shifted regions", "Shifts", _SHIFTS, read_shifts(line)),
    ]


def _lane(layer: str, label: str, kinds: dict[str, tuple[str, str]], intervals: pd.DataFrame) -> Track:
    names, colours = zip(*kinds.values(), strict=True)
    codes = intervals["kind"].map({kind: code for code, kind in enumerate(kinds, 2)}).to_numpy(np.uint8)
    panel = Panel(layer, "", "strip", Scale(label, ["#ffffff", *colours], ["", *names], gradient=False), height=14)
    return Track(panel, intervals, codes[:, None], background=1)


def _layer(track: Track, chrom: str, end: int, size: int) -> Codes:
    layer = np.full((bin_count(end, size), track.codes.shape[1]), track.background, np.uint8)
    own = (track.intervals["chrom"] == chrom).to_numpy()
    starts, ends = track.intervals.loc[own, ["start", "end"]].to_numpy(np.int64).T
    spans = -(-ends // size) - starts // size
    bins = np.repeat(starts // size - (np.cumsum(spans) - spans), spans) + np.arange(spans.sum())
    inside = bins < len(layer)
    np.maximum.at(layer, bins[inside], np.repeat(track.codes[own], spans, axis=0)[inside])
    return layer
