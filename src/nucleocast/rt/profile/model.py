"""Fitting, fine-tuning and running the `profile` model."""

from functools import cache
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch

from nucleocast.errors import InputError
from nucleocast.learn.device import pick_device
from nucleocast.learn.loop import train
from nucleocast.learn.model_file import ModelFile, Weights
from nucleocast.learn.weights import set_weights, weights_of
from nucleocast.rt.model import SHIPPED_WEIGHTS, Fitted, Job, Output, RtModel, Sample
from nucleocast.rt.profile.balance import balancing_weights, weighted
from nucleocast.rt.profile.calibration import Entry, calibrate, entry_for, hedged
from nucleocast.rt.profile.ensemble import Pooled, own_votes, pool
from nucleocast.rt.profile.features import (
    CHANNELS,
    is_genome_wide,
    lay_out,
    new_line_quantiles,
    quantiles_of,
    ratio_spread,
)
from nucleocast.rt.profile.network import ProfileNetwork
from nucleocast.rt.profile.task import ProfileTask
from nucleocast.rt.verdict import in_words

# Labs' ratios differ in spread by up to a factor of about two. Less than this share of the lowest is biology.
_FLAT = 0.4


class ProfileModel(RtModel):
    defaults: ClassVar[dict[str, Any]] = {
        "hidden": 48,
        "layers": 6,
        "members": 0,
        "chunk": 256,
        "learning_rate": 0.01,
        "weight_decay": 0.4,
    }
    needs_every_input = False
    can_fine_tune = True

    def __init__(self, file: ModelFile, device: str = "auto") -> None:
        super().__init__(file)
        weights, settings = dict(file.weights), file.settings
        self.quantiles, self.lines = weights.pop("quantiles"), settings["lines"]
        sees = torch.tensor(weights["sees"])
        self.network = ProfileNetwork(sees, len(self.inputs), settings["hidden"], settings["layers"])
        set_weights(self.network, weights)
        self.network.to(pick_device(device)).eval()

    @classmethod
    def fit(cls, job: Job) -> Fitted:
        torch.manual_seed(job.run.seed)
        network = _carried_over(job, job.start) if job.start else _fresh(job)
        quantiles = np.stack([quantiles_of(pd.concat([line.train, line.validation]), job.inputs) for line in job.lines])
        task = ProfileTask(job, network, quantiles)
        record = train(network, task, job.run)
        settings = {
            "members": len(network.sees),
            "hidden": network.styles.shape[-1],
            "layers": len(network.blocks),
            "lines": [line.name for line in job.lines],
            "calibration": calibrate(network, job.inputs, task.validation),
        }
        return Fitted(weights_of(network) | {"quantiles": quantiles}, settings, record.curve)

    def predict(self, table: pd.DataFrame, sample: Sample, *, keep_hidden: bool = False) -> Output:
        if sample.line is None:
            quantiles, votes = new_line_quantiles(sample.table, self.inputs, self.quantiles), self.network.sees
        else:
            line = self.lines.index(sample.line)
            quantiles, votes = self.quantiles[line], own_votes(self.network, line)
        entry, _ = self._entry([name for name in self.inputs if name in table], sample.line)

        def run(bins: pd.DataFrame, keep_hidden: bool = False) -> Pooled:
            track = lay_out(bins, self.inputs, quantiles, self.file.settings["bin_size"], self.network.reach)
            pooled = pool(self.network, track, votes, keep_hidden=keep_hidden)
            return pooled._replace(shares=hedged(pooled.shares, entry.get("blur", 0), entry.get("floor", 0)))

        shares, doubt, hidden = run(table, keep_hidden)
        balance = sample.balance
        if balance is None and sample.line is None and is_genome_wide(sample.table):
            balance = balancing_weights(shares if table.equals(sample.table) else run(sample.table).shares)
        if balance is not None:
            shares = weighted(shares, balance)
        # Scaling has stretched a flat ratio into a normal programme. Mixing with a flat profile undoes that.
        shares = hedged(shares, 0, 1 - self._sharpness(sample.table))
        return Output(shares, doubt * entry.get("scale", np.nan), hidden, balance)

    def expected_error(self, inputs: list[str], line: str | None) -> dict[str, Any] | None:
        entry, basis = self._entry(inputs, line)
        if not entry:
            return None
        if len(entry["inputs"]) < len(inputs):
            basis += f"; that error was measured with {in_words(entry['inputs'])} alone"
        return {name: entry[name] for name in ("kl", "arfe", "wasserstein")} | {"basis": basis}

    def out_of_range(self, table: pd.DataFrame) -> list[str]:
        if self._sharpness(table) == 1:
            return []
        return [
            f"The ratio is nearly flat (sd {ratio_spread(table):.2f}, against {self._lowest_spread():.2f} or more in "
            "training), as when the timing programme is lost, so the profiles were broadened to match. "
            "That is wrong if the ratio is not plain log2(early/late), but was rescaled."
        ]

    def _sharpness(self, table: pd.DataFrame) -> float:
        return min(1, ratio_spread(table) / (_FLAT * self._lowest_spread())) ** 2 if "rt_ratio" in table else 1

    def _lowest_spread(self) -> float:
        return float(np.nanmin(self.quantiles[:, self.inputs.index("rt_ratio")].std(axis=1)))

    def _entry(self, inputs: list[str], line: str | None) -> tuple[Entry, str]:
        """The calibration that fits, empty if there is none, and where it comes from."""
        calibration = self.file.settings["calibration"]
        if line is not None:
            return entry_for(calibration["own"][self.lines.index(line)], inputs) or {}, f"validation bins of {line}"
        if entry := entry_for(calibration["new"], inputs):
            return entry, f"{entry['lines']} cell lines, each left out of training in turn"
        basis = "the shipped model on left-out lines; this model was not tested on any, and may do worse"
        return entry_for(_shipped_entries(), inputs) or {}, basis


@cache
def _shipped_entries() -> list[Entry]:
    return ModelFile.load(SHIPPED_WEIGHTS).settings["calibration"]["new"]


def _fresh(job: Job) -> ProfileNetwork:
    """With several lines, each is left out by one member, so that the error on a new line can be measured."""
    lines = len(job.lines)
    members = job.settings["members"] or (3 if lines == 1 else min(lines, 4))
    sees = torch.ones(members, lines)
    if min(members, lines) > 1:
        sees[torch.arange(lines) % members, torch.arange(lines)] = 0
    return ProfileNetwork(sees, len(job.inputs), job.settings["hidden"], job.settings["layers"])


def _carried_over(job: Job, start: ModelFile) -> ProfileNetwork:
    """The network of `start`, with its mean style for each new line, and no opinion yet on inputs that are new."""
    for name in ("hidden", "layers", "members"):
        if job.settings[name] not in (start.settings[name], ProfileModel.defaults[name]):
            raise InputError(f"Fine-tuning keeps the size of the network. Leave out --{name}.")
    weights: Weights = {name: array for name, array in start.weights.items() if name != "quantiles"}
    sees = weights["sees"][..., None]
    mean_style = (weights["styles"] * sees).sum(axis=1, keepdims=True) / sees.sum(axis=1, keepdims=True)
    weights["styles"] = mean_style.repeat(len(job.lines), axis=1)
    weights["sees"] = np.ones(weights["styles"].shape[:2], np.float32)
    for key in [key for key in weights if key.startswith("stem.matrices")]:
        rows = dict(zip(start.settings["inputs"], np.split(weights[key], len(start.settings["inputs"])), strict=True))
        blank = np.zeros((len(CHANNELS), start.settings["hidden"]), np.float32)
        weights[key] = np.concatenate([rows.get(name, blank) for name in job.inputs])
    sizes = len(job.inputs), start.settings["hidden"], start.settings["layers"]
    network = ProfileNetwork(torch.tensor(weights["sees"]), *sizes)
    set_weights(network, weights)
    return network
