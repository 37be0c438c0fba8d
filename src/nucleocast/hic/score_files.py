"""Scoring map files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nucleocast.errors import InputError
from nucleocast.hic.open_alike import open_alike
from nucleocast.hic.scoring import score_in_detail
from nucleocast.output import require_both_free
from nucleocast.scores import write_together


def write_map_scores(
    prediction: Path,
    truth: Path,
    output: Path,
    *,
    last: Path | None = None,
    replicates: Sequence[Path] = (),
    by_distance: Path | None = None,
    resolution: str | int | None = None,
    force: bool = False,
    **settings: Any,
) -> None:
    """Write the tables of `score_in_detail`, which takes the `settings`."""
    require_both_free(output, by_distance, force)
    if by_distance and "distance_r" not in (settings.get("metrics") or ["distance_r"]):
        raise InputError("--by-distance writes distance_r. Add that to --metrics.")
    forecast, observed, *others = open_alike([prediction, truth, *replicates, *([last] if last else [])], resolution)
    scores = score_in_detail(
        forecast, observed, last=others[-1] if last else None, replicates=others[: len(replicates)], **settings
    )
    write_together({output: scores.table, by_distance: scores.by_distance}, force)
