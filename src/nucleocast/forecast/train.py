"""From a sample sheet to a trained forecaster."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

from nucleocast import plugins, sheet
from nucleocast.errors import InputError, require_memory
from nucleocast.forecast.base import History, Split
from nucleocast.forecast.seen import describe_series
from nucleocast.genome import find_chrom, select_chroms
from nucleocast.hic.maps import ContactMap, common_chroms
from nucleocast.hic.open_alike import open_alike
from nucleocast.learn.run import Run, checkpoint_for
from nucleocast.output import new_file, require_free
from nucleocast.parallel import thread_map

log = logging.getLogger(__name__)

PAPER_VALIDATION, PAPER_TEST = ("chr19",), ("chr2", "chr6")
FEWEST_POINTS, FEWEST_BINS = 3, 64
Series = dict[float, list[ContactMap]]


def train_forecast(
    sheet_path: Path,
    output: Path,
    *,
    model: str = "band",
    val_chroms: Sequence[str] | None = None,
    test_chroms: Sequence[str] | None = None,
    resolution: int | str | None = None,
    run: Run | None = None,
    options: Mapping[str, Any] | None = None,
    force: bool = False,
) -> None:
    """Train on the sheet's `role=train` series, or on all of them if none has that role."""
    require_free(output, force)
    options = {name: value for name, value in (options or {}).items() if value is not None}
    all_series = open_training_series(sheet_path, resolution)
    forecaster = plugins.load("forecasters", model)
    checkpoint = checkpoint_for(output)
    run, width = replace(run or Run(), checkpoint=checkpoint), max(options.get("window", 0), 64)
    split, trained_on = split_series(all_series, val_chroms, test_chroms, width, run.threads)
    trained = forecaster.train(split, run, options)
    trained.training["trained_on"] = trained_on
    with new_file(output, force) as draft:
        trained.save(draft)
    checkpoint.unlink(missing_ok=True)


def split_series(
    all_series: Mapping[str, Series],
    val_chroms: Sequence[str] | None,
    test_chroms: Sequence[str] | None,
    width: int,
    threads: int = 1,
) -> tuple[Split, list[dict[str, Any]]]:
    """Read the training and validation chromosomes, never the test ones, and describe what was read.

    Unless told otherwise, a series is split as in the HiCForecast paper, as far as it has those chromosomes. With no
    validation chromosome, the last fifth of its longest one validates.
    """
    sizes = {sample: common_chroms(_all_maps(series)) for sample, series in all_series.items()}
    for chrom in (*(val_chroms or ()), *(test_chroms or ())):
        if not any(find_chrom(chrom, own) for own in sizes.values()):
            select_chroms([chrom], [name for own in sizes.values() for name in own], "The training data")
    pixels = sum(
        len(series) * sum(map(_all_maps(series)[0].n_bins, sizes[name])) for name, series in all_series.items()
    )
    require_memory(8.0 * width * pixels, "Training on these series", "Use fewer series, or larger bins.")
    split, trained_on = Split(), []
    for sample, series in all_series.items():
        usable = [chrom for chrom in sizes[sample] if _all_maps(series)[0].n_bins(chrom) >= FEWEST_BINS]
        training, validation = _choose_chroms(usable, val_chroms, test_chroms)
        wanted = [chrom for chrom in usable if chrom in training + validation]
        read = dict(zip(wanted, _read(series, wanted, width, threads), strict=True))
        read = {chrom: history for chrom, history in read.items() if all(band.any() for band in history.bands)}
        if not read:
            raise InputError(
                f"'{sample}' has no chromosome to train on: one that is not kept for testing, has at least "
                f"{FEWEST_BINS} bins, and has contacts at every time. Use smaller bins, or other --test-chroms."
            )
        trained_on.append(describe_series(sample, {chrom: sizes[sample][chrom] for chrom in read}, [*read.values()]))
        held_out = [read.pop(chrom) for chrom in validation if chrom in read]
        longest = max(read, key=sizes[sample].__getitem__, default="")
        if not held_out and not val_chroms and (n_bins := len(read[longest].bands[0])) >= 2 * FEWEST_BINS:
            edge = n_bins - max(n_bins // 5, FEWEST_BINS)
            log.info("%s: validating on the last %d bins of %s.", sample, n_bins - edge, longest)
            held_out, read[longest] = [read[longest].cut(edge, n_bins)], read[longest].cut(0, edge)
        split.training.extend(read.values())
        split.validation.extend(held_out)
    if not (split.training and split.validation):
        raise InputError(
            "The series cannot be split into training and validation data. That takes two chromosomes of "
            f"{FEWEST_BINS} bins, one of them in --val-chroms, or one of {2 * FEWEST_BINS} bins and no --val-chroms."
        )
    return split, trained_on


def _choose_chroms(
    usable: Sequence[str], val_chroms: Sequence[str] | None, test_chroms: Sequence[str] | None
) -> tuple[list[str], list[str]]:
    validation, test = (
        [found for chrom in named or () if (found := find_chrom(chrom, usable))] for named in (val_chroms, test_chroms)
    )
    if both := set(validation) & set(test):
        raise InputError(f"{', '.join(sorted(both))} is in both --val-chroms and --test-chroms. Keep it in one.")
    training = [chrom for chrom in usable if chrom not in validation + test]
    for named, default, chosen in ((val_chroms, PAPER_VALIDATION, validation), (test_chroms, PAPER_TEST, test)):
        for chrom in default if named is None else ():
            if len(training) > 1 and (found := find_chrom(chrom, training)):
                training.remove(found)
                chosen.append(found)
    return training, validation


def open_training_series(sheet_path: Path, resolution: int | str | None) -> dict[str, Series]:
    rows = [row for row in sheet.read_sheet(sheet_path) if row.assay == "hic"]
    points_by_sample = sheet.series([row for row in rows if row.role == "train"] or rows)
    if not points_by_sample:
        raise InputError(f"{sheet_path} has no hic rows with files. Add a series to train on.")
    all_series = {}
    for sample, points in points_by_sample.items():
        if len(points) < FEWEST_POINTS:
            raise InputError(
                f"'{sample}' in {sheet_path} has only {len(points)} of the {FEWEST_POINTS} time points that training "
                "needs. Add more, or give role=train to other series only."
            )
        maps = iter(open_alike([Path(file) for point in points for file in point.files], resolution))
        all_series[sample] = {point.time: [next(maps) for _ in point.files] for point in points}
    return all_series


def _all_maps(series: Series) -> list[ContactMap]:
    return [each for replicates in series.values() for each in replicates]


def _read(series: Series, chroms: Sequence[str], width: int, threads: int) -> Iterator[History]:
    depths = [sum(each.depth for each in replicates) for replicates in series.values()]

    def read(chrom: str) -> History:
        bands = [reduce(np.add, (each.band(chrom, width) for each in replicates)) for replicates in series.values()]
        return History(list(series), bands, depths)

    return thread_map(read, chroms, threads)
