"""What a replication-timing model is. Subclass `RtModel` and register it under `nucleocast.rt_models` to add one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from nucleocast.learn.model_file import ModelFile, Weights
from nucleocast.learn.run import Run
from nucleocast.rt.metrics import bin_scores
from nucleocast.rt.table import Floats

SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "profile.safetensors"

# Unmappable stretches, such as the MHC on chr6, have measured profiles that are artefacts. Their KL is so large that,
# uncapped, a few dozen bins would decide which epoch is kept.
KL_CAP = 1.0


class Line(NamedTuple):
    """A cell line to learn from, as two RT tables that share no bin. Fractions may be missing in part of each."""

    name: str
    train: pd.DataFrame
    validation: pd.DataFrame


@dataclass(frozen=True)
class Job:
    """What to fit. `settings` is the model's `defaults`, updated by the user; `start` is a model to fine-tune."""

    lines: list[Line]
    inputs: list[str]
    bin_size: int
    settings: dict[str, Any]
    run: Run
    start: ModelFile | None = None


@dataclass(frozen=True)
class Fitted:
    """What `fit` found. Both `weights` and `settings` come back in the model's file."""

    weights: Weights
    settings: dict[str, Any] = field(default_factory=dict)
    curve: list[dict[str, float]] = field(default_factory=list)


class Sample(NamedTuple):
    """The table that sets the scale of the inputs, and the training line that it is, if it is one.

    `balance` is that of an earlier `Output` for this sample, which spares a model from finding it again.
    """

    table: pd.DataFrame
    line: str | None
    balance: Floats | None = None


class Output(NamedTuple):
    """One row per bin: (bins, 16) shares, the 90% bound on the error of Trep, and the last hidden layer.

    `balance` is any weight that each fraction was given to even out the sample's whole genome.
    """

    fractions: Floats
    uncertainty: Floats | None = None
    hidden: Floats | None = None
    balance: Floats | None = None


class RtModel(ABC):
    """A trained model.

    Attributes
    ----------
    defaults
        The options of train-rt that apply to this model, with their default values.
    needs_every_input
        If False, `predict` may be given any subset of the inputs, with NaN in single bins.
    judged_by
        The validation score that becomes `val_loss`.
    """

    defaults: ClassVar[dict[str, Any]] = {}
    needs_every_input: ClassVar[bool] = True
    can_fine_tune: ClassVar[bool] = False
    judged_by: ClassVar[str] = "kl"

    def __init__(self, file: ModelFile, device: str = "auto") -> None:
        self.file = file
        self.inputs: list[str] = file.settings["inputs"]

    @classmethod
    @abstractmethod
    def fit(cls, job: Job) -> Fitted: ...

    @abstractmethod
    def predict(self, table: pd.DataFrame, sample: Sample, *, keep_hidden: bool = False) -> Output:
        """Predict every row of `table`, which has coordinates and inputs only. Missing bins are absent from it."""

    def expected_error(self, inputs: list[str], line: str | None) -> dict[str, Any] | None:
        """`kl`, `arfe` and `wasserstein` to expect from these inputs, and their `basis` in words; None if unknown."""
        if line not in self.file.training["validation"]:
            return None
        return self.file.training["validation"][line] | {"basis": f"validation bins of {line}"}

    def out_of_range(self, table: pd.DataFrame) -> list[str]:
        """Sentences on how a table differs from all that the model was trained on."""
        return []


def mean_errors(predicted: Floats, observed: Floats) -> dict[str, float]:
    """The errors by which models are validated, over the bins that were measured."""
    scores = bin_scores(predicted, observed)
    scores["kl"] = np.minimum(scores["kl"], KL_CAP)
    return {name: float(np.nanmean(scores[name])) for name in ("kl", "arfe", "wasserstein")}


def standard_scale(tables: list[pd.DataFrame], inputs: list[str]) -> Weights:
    """Each input's `mean` and population `sd`, pooled over the tables."""
    values = np.concatenate([table[inputs].to_numpy() for table in tables])
    sd = np.nanstd(values, axis=0)
    return {"mean": np.nanmean(values, axis=0), "sd": np.where(sd > 0, sd, 1)}


def standardised(table: pd.DataFrame, inputs: list[str], scale: Weights) -> Floats:
    return (table[inputs].to_numpy() - scale["mean"]) / scale["sd"]
