"""Training an RT model: choosing its inputs and chromosomes, and recording what it saw."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nucleocast import plugins
from nucleocast.errors import InputError
from nucleocast.genome import find_chrom, list_names, select_chroms
from nucleocast.learn.model_file import ModelFile
from nucleocast.learn.run import Run, checkpoint_for
from nucleocast.output import new_file, require_free
from nucleocast.rt.bins import autosomes, choose_inputs, filled_tracks, usable_bins
from nucleocast.rt.input_checks import correlation_ranges
from nucleocast.rt.model import SHIPPED_WEIGHTS, Job, Line, RtModel, Sample, mean_errors
from nucleocast.rt.names import sample_names
from nucleocast.rt.recognition import signatures
from nucleocast.rt.table import COORDINATES, FRACTIONS, bin_size, has_fractions, read_rt_table

log = logging.getLogger(__name__)

_FEWEST_BINS = 20


def train_files(
    paths: Sequence[Path],
    output: Path,
    *,
    run: Run,
    names: Sequence[str] | None = None,
    start_from: str | None = None,
    force: bool = False,
    **options: Any,
) -> None:
    """Train on RT tables and write the model. `start_from` is a file or `shipped`; `options` go to `train_model`."""
    require_free(output, force)
    start = (
        ModelFile.load(SHIPPED_WEIGHTS if start_from == "shipped" else Path(start_from), "rt") if start_from else None
    )
    tables = read_named_tables(paths, names, need_fractions=True)
    model = train_model(tables, run=replace(run, checkpoint=checkpoint_for(output)), start=start, **options)
    with new_file(output, force) as draft:
        model.save(draft)
    checkpoint_for(output).unlink(missing_ok=True)


def train_model(
    tables: Mapping[str, pd.DataFrame],
    model: str = "profile",
    *,
    inputs: Sequence[str] | None = None,
    val_chroms: Sequence[str] | None = None,
    test_chroms: Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    start: ModelFile | None = None,
    run: Run | None = None,
) -> ModelFile:
    """Fit a model to RT tables with measured fractions, keyed by cell line.

    Parameters
    ----------
    inputs
        By default every track, or those that all tables share if the model needs every input.
    val_chroms, test_chroms
        By default chr6 and chr9, where they are measured. Without a validation chromosome, the last fifth of each
        training chromosome validates. Test and sex chromosomes take no part, not even in scaling.
    settings
        Changes to the model's `defaults`. None means no change.
    start
        A model to fine-tune.
    """
    kind: type[RtModel] = plugins.load("rt_models", model)
    run = run or Run()
    given = {name: value for name, value in (settings or {}).items() if value is not None}
    if foreign := [f"--{name.replace('_', '-')}" for name in given if name not in kind.defaults]:
        raise InputError(f"The {model} model has no {list_names(foreign)}. Leave that out.")
    size = common_bin_size(tables)
    if start:
        _check_start(start, kind, model, size)
    chosen = _training_inputs(tables, inputs, kind.needs_every_input)
    lines = [_split(name, table, chosen, kind, val_chroms, test_chroms) for name, table in tables.items()]
    log.info("Training %s on %s, from %s.", model, list_names(tables), list_names(chosen))
    job = Job(lines, chosen, size, kind.defaults | given, run, start)
    fitted = kind.fit(job)

    ranges = correlation_ranges([line.train for line in lines], chosen)
    trained_on = [entry | {"inherited": True} for entry in (start.training["trained_on"] if start else [])]
    trained_on += [describe_line(line, tables[line.name], chosen) for line in lines]
    file = ModelFile(
        "rt",
        model,
        fitted.weights,
        {"inputs": chosen, "bin_size": size, "correlations": ranges} | job.settings | fitted.settings,
        {"trained_on": trained_on, "seed": run.seed, "curve": fitted.curve},
    )
    trained = kind(file, run.device)
    file.training["validation"] = {line.name: _validate(trained, line) for line in lines}
    file.training["val_loss"] = float(np.mean([each[kind.judged_by] for each in file.training["validation"].values()]))
    log.info("Validation %s: %.4g", kind.judged_by.upper(), file.training["val_loss"])
    return file


def read_named_tables(
    paths: Sequence[Path], names: Sequence[str] | None = None, *, need_fractions: bool = False
) -> dict[str, pd.DataFrame]:
    """Read tables, keyed by `names`. By default a table takes the name of its file, or else of its folder."""
    return {
        name: read_rt_table(path, need_fractions=need_fractions)
        for name, path in zip(sample_names(paths, names), paths, strict=True)
    }


def common_bin_size(tables: Mapping[str, pd.DataFrame]) -> int:
    sizes = {name: bin_size(table) for name, table in tables.items()}
    if len(set(sizes.values())) > 1:
        listed = ", ".join(f"{size:,} bp in {name}" for name, size in sizes.items())
        raise InputError(f"The tables differ in bin size: {listed}. Make them with one --resolution.")
    return max(sizes.values())


def describe_line(line: Line, table: pd.DataFrame, inputs: list[str]) -> dict[str, Any]:
    """An entry of `trained_on`."""
    train = line.train.dropna(subset=FRACTIONS[0]) if has_fractions(line.train) else line.train
    return {
        "sample": line.name,
        "chroms": list(train["chrom"].unique()),
        "val_chroms": list(line.validation["chrom"].unique()),
        "signatures": signatures(table, inputs),
        "inherited": False,
    }


def _check_start(start: ModelFile, kind: type[RtModel], model: str, size: int) -> None:
    if not kind.can_fine_tune:
        raise InputError(f"The {model} model cannot be fine-tuned. Leave out --start-from.")
    if start.architecture != model:
        raise InputError(f"--start-from names a {start.architecture} model. Give a {model} model.")
    if start.settings["bin_size"] != size:
        raise InputError(
            f"--start-from names a model of {start.settings['bin_size']:,} bp bins, but the tables have {size:,} bp. "
            "Make them at that --resolution, or leave out --start-from."
        )


def _training_inputs(tables: Mapping[str, pd.DataFrame], wanted: Sequence[str] | None, shared: bool) -> list[str]:
    by_table = [filled_tracks(table) for table in tables.values()]
    tracks = list(dict.fromkeys(name for names in by_table for name in names))
    if shared:
        tracks = [name for name in tracks if all(name in names for names in by_table)]
    return choose_inputs(wanted, tracks, f"Training on {list_names(tables)}")


def _split(
    name: str,
    table: pd.DataFrame,
    inputs: list[str],
    kind: type[RtModel],
    val_chroms: Sequence[str] | None,
    test_chroms: Sequence[str] | None,
) -> Line:
    if not has_fractions(table):
        raise InputError(f"{name} has no measured fractions (S1 to S16) to train on. Add them with preprocess-rt.")
    all_chroms = table["chrom"].unique().tolist()
    table = autosomes(table).reindex(columns=[*COORDINATES, *inputs, *FRACTIONS])
    table = table[usable_bins(table, inputs, need_all=kind.needs_every_input)]
    measured = table.dropna(subset=FRACTIONS[0])["chrom"].unique().tolist()

    def named(wanted: Sequence[str] | None) -> list[str]:
        return select_chroms(wanted, all_chroms, name) if wanted else []

    def usual(chrom: str, taken: list[str]) -> list[str]:
        free = [other for other in measured if other not in taken]
        return [found] if (found := find_chrom(chrom, free)) and len(free) > 1 else []

    test, validation = named(test_chroms), named(val_chroms)
    if both := [chrom for chrom in test if chrom in validation]:
        raise InputError(f"{list_names(both)} cannot be in both --val-chroms and --test-chroms. Choose one.")
    if test_chroms is None:
        test = usual("chr9", validation)
    if val_chroms is None:
        validation = usual("chr6", test)
    table = table[~table["chrom"].isin(test)]
    if validation:
        validates = table["chrom"].isin(validation)
    else:
        validates = table["start"].where(table[FRACTIONS[0]].notna()).groupby(table["chrom"]).rank(pct=True) > 0.8
    line = Line(name, table[~validates], table[validates])
    for part, bins in (("training", line.train), ("validation", line.validation)):
        if (count := bins[FRACTIONS[0]].count()) < _FEWEST_BINS:
            raise InputError(
                f"{name} leaves {count} bins with inputs and measured fractions for {part}; {_FEWEST_BINS} are needed. "
                "Change --val-chroms or --test-chroms, or give a fuller table."
            )
    log.info(
        "%s: validating on %s; %s kept for testing.",
        name,
        list_names(validation) or "the last fifth of each chromosome",
        list_names(test) or "nothing is",
    )
    return line


def _validate(model: RtModel, line: Line) -> dict[str, float]:
    columns = [*COORDINATES, *filled_tracks(line.validation)]
    output = model.predict(line.validation[columns], Sample(line.train[columns], line.name))
    return mean_errors(output.fractions, line.validation[FRACTIONS].to_numpy())
