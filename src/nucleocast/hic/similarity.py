"""How alike the maps of a set are, and how their contacts fall with distance."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nucleocast.errors import InputError
from nucleocast.genome import list_names
from nucleocast.hic.band import Array
from nucleocast.hic.count_metrics import SCORED_WIDTH
from nucleocast.hic.coverage import Tally, tally_contacts
from nucleocast.hic.maps import ContactMap, common_chroms
from nucleocast.hic.open_alike import name_maps, open_alike, shared_reach
from nucleocast.hic.scoring import METRICS, Pair, choose_metrics, fit_window, width_to_read
from nucleocast.hic.window_metrics import WINDOW, disco_windows
from nucleocast.output import require_both_free
from nucleocast.parallel import thread_map
from nucleocast.scores import score_table, weighted_means, write_together

USUAL_METRICS = "hicrep", "distance_r", "disco_window", "pcc"
POINTS_PER_DECADE = 20


class Comparison(NamedTuple):
    """`similarity` has the columns `chrom first second metric value`, and `decay` has `map distance contacts`."""

    similarity: pd.DataFrame
    decay: pd.DataFrame


def compare_maps(
    maps: Mapping[str, ContactMap],
    *,
    against: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
    chroms: Sequence[str] | None = None,
    window: int = WINDOW,
    seed: int = 0,
    threads: int = 1,
) -> Comparison:
    """Score each pair of maps once, within the reach that all share. `second` plays the truth.

    With `against`, only the pairs that include one of those maps are scored, and that map is `second`.
    """
    names, sources = list(maps), list(maps.values())
    pairs = _pairs(names, against)
    chosen = choose_metrics(USUAL_METRICS if metrics is None else metrics, with_last=False)
    sizes, reach = common_chroms(sources, chroms), shared_reach(sources)
    window = fit_window(chosen, window, reach)

    def compare(chrom: str) -> tuple[list[Tally], dict[tuple[int, int], dict[str, float]]]:
        tallies = [tally_contacts(source, chrom) for source in sources]
        width = width_to_read(chosen, sources[0].n_bins(chrom), window, reach)
        bands = [source.band(chrom, width) for source in sources]
        here = [pair for pair in pairs if all(tallies[at].covered.any() for at in pair)]
        walked = disco_windows(bands, here, window) if "disco_window" in chosen else []
        scores = {}
        for at, (first, second) in enumerate(here):
            pair = Pair(bands[first], bands[second], partial(tallies.__getitem__, second), window=window, seed=seed)
            scores[first, second] = {
                name: walked[at] if name == "disco_window" else METRICS[name](pair) for name in chosen
            }
        return tallies, scores

    results = dict(zip(sizes, thread_map(compare, sizes, threads), strict=True))
    decays = []
    for at, (name, source) in enumerate(maps.items()):
        own = [tallies[at] for tallies, _ in results.values()]
        if not any(tally.covered.any() for tally in own):
            raise InputError(f"{source.path} has no contacts on {list_names(sizes)}. Check the map, and --chroms.")
        decays.append(_decay(own, source, min(SCORED_WIDTH, reach or SCORED_WIDTH)).assign(map=name))
    tables = []
    for first, second in pairs:
        by_chrom = {chrom: scores[first, second] for chrom, (_, scores) in results.items() if (first, second) in scores}
        weights = {chrom: tallies[second].covered.sum() for chrom, (tallies, _) in results.items()}
        table = score_table(by_chrom, weighted_means(by_chrom, weights))
        tables.append(table.assign(first=names[first], second=names[second]))
    return Comparison(
        pd.concat(tables, ignore_index=True)[["chrom", "first", "second", "metric", "value"]],
        pd.concat(decays, ignore_index=True)[["map", "distance", "contacts"]],
    )


def write_comparison(
    paths: Sequence[Path],
    output: Path,
    *,
    names: Sequence[str] | None = None,
    decay: Path | None = None,
    resolution: str | int | None = None,
    force: bool = False,
    **settings: Any,
) -> None:
    """Write the tables of `compare_maps`, which takes the `settings`."""
    require_both_free(output, decay, force)
    names = name_maps(paths, names)
    if len(set(names)) < len(names):
        raise InputError(f"--names repeats a name: {','.join(names)}. Give each map its own.")
    comparison = compare_maps(dict(zip(names, open_alike(paths, resolution), strict=True)), **settings)
    write_together({output: comparison.similarity, decay: comparison.decay}, force)


def _pairs(names: list[str], against: Sequence[str] | None) -> list[tuple[int, int]]:
    if len(names) < 2:
        raise InputError("There is only one map to compare. Give two or more.")
    truths = set(names if against is None else against)
    if not truths or truths - set(names):
        raise InputError(
            f"--against '{','.join(against or [])}' must list some of the maps' names: {list_names(names)}."
        )
    return [
        (first, second) if names[second] in truths else (second, first)
        for first, second in combinations(range(len(names)), 2)
        if truths & {names[first], names[second]}
    ]


def _decay(tallies: Sequence[Tally], source: ContactMap, shared_width: int) -> pd.DataFrame:
    """Mean contacts per pixel between covered bins, in steps that widen with distance.

    Every map is scaled to a million contacts on the first `shared_width` diagonals, the main one aside, so that a
    forecast's curve can be laid over a measured one.
    """
    longest = max(len(tally.covered) for tally in tallies)
    contacts, pixels = np.zeros((2, longest))
    for covered, by_distance, _ in tallies:
        contacts[: len(covered)] += by_distance
        pixels[: len(covered)] += _pairs_by_distance(covered)
    distances = np.arange(1, np.flatnonzero(contacts).max() + 1)
    step = np.floor(POINTS_PER_DECADE * np.log10(distances)).astype(int)
    pooled, n_pixels, middle = (
        np.bincount(step, values) for values in (contacts[distances], pixels[distances], pixels[distances] * distances)
    )
    used = n_pixels > 0
    return pd.DataFrame(
        {
            "distance": np.rint(middle[used] / n_pixels[used] * source.resolution),
            "contacts": pooled[used] / n_pixels[used] * 1e6 / (contacts[1:shared_width].sum() or np.nan),
        }
    )


def _pairs_by_distance(covered: Array) -> Array:
    return np.rint(np.fft.irfft(np.abs(np.fft.rfft(covered, 2 * len(covered))) ** 2)[: len(covered)])
