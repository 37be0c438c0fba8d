"""3D structures as PDB files: one atom for each bin, numbered by its place in the region."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nucleocast.errors import InputError
from nucleocast.hic.band import Array
from nucleocast.text.layout import open_bytes

REMARK = "REMARK 999 "
# Viewers draw a backbone only between atoms about as far apart as a protein's.
STEP = 3.8
LARGEST_COORDINATE = 999
MOST_BINS = 9999


class Structure(NamedTuple):
    """Beads, and the start of each one's bin. Another program's file has no `chrom`, and beads count from 0.

    `info` has `start`, `end`, `resolution`, `alpha`, `spearman`, `seed_agreement`, `band` (bp) and `band_too_narrow`.
    """

    chrom: str | None
    starts: Array
    xyz: Array
    info: dict[str, Any]


def write_structure(structure: Structure, path: Path) -> None:
    step = np.median(np.linalg.norm(np.diff(structure.xyz, axis=0), axis=1))
    xyz = structure.xyz / max(step / STEP, np.abs(structure.xyz).max() / LARGEST_COORDINATE)
    numbers = (structure.starts - structure.info["start"]) // structure.info["resolution"] + 1
    lines = [
        f"{REMARK}{name} {json.dumps(value)}" for name, value in ({"chrom": structure.chrom} | structure.info).items()
    ]
    lines += [
        f"ATOM  {serial:5d}  CA  MET A{number:4d}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C"
        for serial, (number, (x, y, z)) in enumerate(zip(numbers, xyz, strict=True), 1)
    ]
    lines += [f"CONECT{serial:5d}{serial + 1:5d}" for serial in range(1, len(xyz))]
    path.write_text("\n".join([*lines, "END", ""]), encoding="ascii")


def read_structure(path: Path) -> Structure:
    """Read the first model of a PDB file."""
    with open_bytes(path) as file:
        lines = file.read().partition(b"ENDMDL")[0].decode("latin-1").splitlines()
    atoms = [line for line in lines if line.startswith(("ATOM", "HETATM"))]
    if not atoms:
        raise InputError(f"{path} has no ATOM records. Give a PDB file, such as build-3d writes.")
    remarks = dict(line.removeprefix(REMARK).partition(" ")[::2] for line in lines if line.startswith(REMARK))
    try:
        xyz = np.array([[float(line[at : at + 8]) for at in (30, 38, 46)] for line in atoms])
        np.asarray_chkfinite(xyz)
        if "chrom" not in remarks:
            return Structure(None, np.arange(len(xyz)), xyz, {})
        info = {name: json.loads(value) for name, value in remarks.items()}
        starts = info["start"] + (np.array([int(line[22:26]) for line in atoms]) - 1) * info["resolution"]
    except (ValueError, KeyError):
        raise InputError(f"{path} has a damaged ATOM or REMARK record. Write the structure again.") from None
    return Structure(info.pop("chrom"), starts, xyz, info)
