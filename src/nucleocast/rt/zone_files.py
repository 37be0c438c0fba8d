"""Writing the zones of a table, and their cumulative curves."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from nucleocast.errors import InputError
from nucleocast.genome import select_chroms
from nucleocast.output import new_file, require_both_free
from nucleocast.rt.curves import cumulative_curves
from nucleocast.rt.scoring import read_fractions, seen_chroms
from nucleocast.rt.zones import KINDS, TIMINGS, call_zones, read_zones
from nucleocast.tables import write_table

log = logging.getLogger(__name__)


def write_zones(
    source: Path,
    output: Path,
    *,
    chroms: Sequence[str] | None = None,
    curves: Path | None = None,
    curves_in: Path | None = None,
    force: bool = False,
) -> None:
    """Call zones in an RT table or a prediction folder. `curves` are taken in them, or in the zones of `curves_in`."""
    if curves_in and not curves:
        raise InputError("--curves-in needs --curves, the file to write.")
    require_both_free(output, curves, force)
    given = read_zones(curves_in) if curves_in else None
    if given is not None and len(given) and not given["timing"].isin(TIMINGS).any():
        raise InputError(f"{curves_in} has no timing classes. Give zones written by call-rt-zones.")
    with ExitStack() as files:
        drafts = [files.enter_context(new_file(path, force)) for path in (output, curves) if path]
        table = read_fractions(source)
        table = table[table["chrom"].isin(select_chroms(chroms, table["chrom"].unique(), source))]
        zones = call_zones(table)
        if seen := seen_chroms(source, table):
            zones["trained_on"] = zones["chrom"].isin(seen).astype(int)
        write_table(zones, drafts[0], bed=True)
        if curves:
            write_table(cumulative_curves(table, zones if given is None else given), drafts[1])
    log.info("Found %s.", ", ".join(f"{(zones['kind'] == kind).sum():,} {kind}" for kind in KINDS))
