"""Loops as BEDPE. A first comment line records what was tested, so that sets are compared only where both looked."""

import gzip
import json
from pathlib import Path
from typing import Any

import pandas as pd

from nucleocast.errors import InputError
from nucleocast.hic.loops import Loops, find_loops
from nucleocast.hic.nearest_genes import nearest_genes, read_genes_on
from nucleocast.hic.open_alike import open_alike
from nucleocast.output import new_file
from nucleocast.tables import read_columns, write_table
from nucleocast.text.layout import open_bytes

SETTINGS_MARK = b"#nucleocast "
SETTINGS = {"resolution", "min_distance", "max_distance", "chroms"}
ANCHORS = {"chrom1": str, "start1": int, "end1": int, "chrom2": str, "start2": int, "end2": int}


def write_loops(
    path: Path,
    output: Path,
    *,
    like: Path | None = None,
    genes: Path | None = None,
    resolution: str | int | None = None,
    force: bool = False,
    **settings: Any,
) -> None:
    """Write the loops of `find_loops`, which takes the `settings`, with the nearest of `genes` to each anchor."""
    with new_file(output, force) as draft:
        source, *others = open_alike([path, like] if like else [path], resolution)
        gene_table = read_genes_on(genes, source.chrom_sizes) if genes else None
        table, tested = find_loops(source, like=others[0] if like else None, **settings)
        if gene_table is not None:
            anchors = {side: table[[f"chrom{side}", f"start{side}", f"end{side}"]] for side in "12"}
            found = [nearest_genes(rows, gene_table).add_suffix(side) for side, rows in anchors.items()]
            table = pd.concat([table, *found], axis=1)
        write_table(table, draft, bed=True)
        comment = SETTINGS_MARK + json.dumps(tested).encode() + b"\n"
        draft.write_bytes((gzip.compress(comment, mtime=0) if draft.suffix == ".gz" else comment) + draft.read_bytes())


def read_loops(path: Path) -> Loops:
    """Read the anchors of any BEDPE file. `settings` is empty unless call-loops wrote it."""
    table = read_columns(path, ANCHORS)
    with open_bytes(path) as file:
        first_line = file.readline()
    if not first_line.startswith(SETTINGS_MARK):
        return Loops(table, {})
    try:
        settings = json.loads(first_line.removeprefix(SETTINGS_MARK))
        return Loops(table, {name: settings[name] for name in SETTINGS})
    except (ValueError, KeyError, TypeError):
        raise InputError(f"The first line of {path} was altered. Remove it, or call the loops again.") from None
