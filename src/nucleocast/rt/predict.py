"""Predicting 16 fractions with a trained model, and saying how far to trust them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nucleocast import plugins
from nucleocast.bigwig import write_bigwig
from nucleocast.errors import InputError
from nucleocast.genome import list_names, select_chroms
from nucleocast.learn.model_file import ModelFile
from nucleocast.output import new_folder, write_json
from nucleocast.rt.bins import choose_inputs, filled_tracks, sex_chroms, usable_bins
from nucleocast.rt.input_checks import suspect_inputs
from nucleocast.rt.model import SHIPPED_WEIGHTS, RtModel, Sample
from nucleocast.rt.recognition import recognise
from nucleocast.rt.table import COORDINATES, FRACTIONS, Floats, as_shares, bin_size, chrom_ends, read_rt_table
from nucleocast.rt.timing import fit_timing
from nucleocast.rt.verdict import verdict
from nucleocast.tables import write_table

log = logging.getLogger(__name__)

HIDDEN_STATES = "hidden_states.tsv.gz"


@dataclass(frozen=True)
class Prediction:
    """What a model predicts for one table.

    Attributes
    ----------
    table
        One row per input bin: `S1`..`S16`, `trep`, `twidth`, and `uncertainty`, which the error of `trep` stays
        under in 90% of bins. Missing bins are NaN, as is the uncertainty of a model that gives none.
    summary
        The content of prediction.json.
    hidden
        If asked for: the predicted bins' inputs, their `peak` fraction, and the last layer as `state1`, `state2`...
    """

    table: pd.DataFrame
    summary: dict[str, Any]
    hidden: pd.DataFrame | None = None


def load_model(path: Path | None = None, device: str = "auto") -> RtModel:
    """Load a model file, or the shipped weights."""
    file = ModelFile.load(path or SHIPPED_WEIGHTS, "rt")
    return plugins.load("rt_models", file.architecture)(file, device)


def predict_file(
    path: Path,
    output: Path,
    *,
    model: Path | None = None,
    inputs: Sequence[str] | None = None,
    chroms: Sequence[str] | None = None,
    hidden_states: bool = False,
    device: str = "auto",
    force: bool = False,
) -> None:
    """Predict an RT table, and write the prediction folder."""
    with new_folder(output, force, stale=(HIDDEN_STATES,)) as folder:
        table = read_rt_table(path)
        (prediction,) = predict_tables(
            load_model(model, device), [table], inputs=inputs, chroms=chroms, hidden_states=hidden_states, source=path
        )
        write_table(prediction.table, folder / "fractions.tsv.gz")
        for name in ("trep", "twidth"):
            write_bigwig(folder / f"{name}.bw", chrom_ends(table), prediction.table.rename(columns={name: "value"}))
        if prediction.hidden is not None:
            write_table(prediction.hidden, folder / HIDDEN_STATES)
        write_json(folder / "prediction.json", prediction.summary)
    log.info("%s", prediction.summary["verdict"])


def predict_tables(
    model: RtModel,
    tables: Sequence[pd.DataFrame],
    *,
    inputs: Sequence[str] | None = None,
    chroms: Sequence[str] | None = None,
    hidden_states: bool = False,
    source: object = "The table",
) -> list[Prediction]:
    """Predict sorted RT tables from the sound inputs that all of them have, under the scaling of the first.

    `chroms` limits what is predicted, and leaves the values as they would be otherwise. `source` is for messages.
    """
    for table in tables:
        if bin_size(table) != (size := model.file.settings["bin_size"]):
            raise InputError(
                f"{source} has bins of {bin_size(table):,} bp, but the model was trained on {size:,} bp. "
                f"Make the table with preprocess-rt --resolution {size}, or train a model at this size."
            )
    used, ignored, doubts = _sort_inputs(model, tables, inputs, source)
    trained_on = model.file.training["trained_on"]
    recognised = [recognise(table, used, trained_on) for table in tables]
    # A training line's own habits must not be lent to a sample that it is compared with.
    line = recognised[0].line if len({each.line for each in recognised}) == 1 else None
    usable = [usable_bins(table, used, need_all=model.needs_every_input) for table in tables]
    bins = [table.loc[rows, COORDINATES + used] for table, rows in zip(tables, usable, strict=True)]
    for name, (gain, offset) in recognised[0].units.items() if line else ():
        for own_bins in bins:
            own_bins[name] = own_bins[name] * gain + offset

    predictions, first, first_is_apart = [], Sample(bins[0], line), bool(model.out_of_range(bins[0]))
    for table, rows, own_bins, recognition in zip(tables, usable, bins, recognised, strict=True):
        wanted = table["chrom"].isin(select_chroms(chroms, table["chrom"].unique().tolist(), source)).to_numpy()
        if not (rows & wanted).any():
            raise InputError(f"{source} has no bin to predict: each lacks {list_names(used)}, or one of them.")
        given = own_bins[wanted[rows]]
        # A sample far outside the training range can neither lend its scale nor borrow one.
        oddities = model.out_of_range(own_bins)
        apart = first_is_apart or oddities
        output = model.predict(given, Sample(own_bins, line) if apart else first, keep_hidden=hidden_states)
        if not apart:
            first = first._replace(balance=output.balance)
        predicted = _prediction_table(table[wanted], rows[wanted], output.fractions, output.uncertainty)
        summary = {
            "model": model.file.architecture,
            "trained_on": [{key: entry[key] for key in ("sample", "chroms", "val_chroms")} for entry in trained_on],
            "recognised_as": line,
            "seen_chroms": recognition.seen_chroms,
            "untrained_chroms": sex_chroms(table[wanted]),
            "inputs_used": used,
            "inputs_ignored": ignored,
            "out_of_range": doubts + oddities,
            "bins": len(predicted),
            "missing_bins": len(predicted) - len(given),
            "expected_error": model.expected_error(used, line),
        }
        hidden = _hidden_table(model, given, output.fractions, output.hidden) if hidden_states else None
        predictions.append(Prediction(predicted, summary | {"verdict": verdict(summary)}, hidden))
    return predictions


def _sort_inputs(
    model: RtModel, tables: Sequence[pd.DataFrame], wanted: Sequence[str] | None, source: object
) -> tuple[list[str], dict[str, str], list[str]]:
    """Return the inputs to use, why each other track is not, and doubts about those that must be used regardless."""
    by_table = [filled_tracks(table) for table in tables]
    shared = [name for name in model.inputs if all(name in tracks for tracks in by_table)]
    if not shared:
        raise InputError(f"{source} has none of the model's inputs. Add any of {list_names(model.inputs)}.")
    used = choose_inputs(wanted, shared, f"Predicting {source}")
    if model.needs_every_input and (absent := [name for name in model.inputs if name not in used]):
        raise InputError(
            f"{source} is given without {list_names(absent)}, which this {model.file.architecture} model needs. "
            "Add them, or use the default model, which takes any of its inputs."
        )
    ignored = {}
    for name in dict.fromkeys(name for tracks in by_table for name in tracks if name not in used):
        if name not in model.inputs:
            ignored[name] = "the model was not trained with it"
        else:
            ignored[name] = "it is not in --inputs" if name in shared else "not every sample has it"
    suspects: dict[str, str] = {}
    for table in tables:
        suspects |= suspect_inputs(table, used, model.file.settings["correlations"])
    doubts = [f"{name} looks wrong: {reason}." for name, reason in suspects.items()]
    if model.needs_every_input:
        return used, ignored, doubts
    if len(suspects) == len(used):
        raise InputError(f"{source} has no sound input. {' '.join(doubts)} Mend that, or add other tracks.")
    return [name for name in used if name not in suspects], ignored | suspects, []


def _prediction_table(table: pd.DataFrame, rows: Any, fractions: Floats, uncertainty: Floats | None) -> pd.DataFrame:
    fractions = as_shares(fractions.astype(float))
    values = np.full((len(table), len(FRACTIONS) + 3), np.nan)
    values[rows, :-1] = np.column_stack([fractions, *fit_timing(fractions)])
    if uncertainty is not None:
        values[rows, -1] = uncertainty
    predicted = pd.DataFrame(values, columns=[*FRACTIONS, "trep", "twidth", "uncertainty"])
    return table[COORDINATES].reset_index(drop=True).join(predicted)


def _hidden_table(model: RtModel, bins: pd.DataFrame, fractions: Floats, hidden: Floats | None) -> pd.DataFrame:
    if hidden is None:
        raise InputError(f"A {model.file.architecture} model has no hidden states. Leave out --hidden-states.")
    states = pd.DataFrame(hidden, columns=[f"state{number + 1}" for number in range(hidden.shape[1])])
    return bins.reset_index(drop=True).assign(peak=fractions.argmax(axis=1) + 1).join(states)
