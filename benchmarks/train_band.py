"""Train the shipped `band` weights: python benchmarks/train_band.py -o band.safetensors"""

import multiprocessing
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from forecast_corpus import DESCRIPTION, DIAGONALS, draw_series, real_chromosomes

from nucleocast import cli
from nucleocast.forecast.band.network import BandNetwork
from nucleocast.forecast.band.training import BandSettings, BandTask, draw_examples
from nucleocast.forecast.networks import trained_model
from nucleocast.learn.device import pick_device
from nucleocast.learn.loop import Record, train
from nucleocast.learn.run import Run, checkpoint_for


class Stage(NamedTuple):
    series: int
    epochs: int
    learning_rate: float
    steady: bool


SETTINGS = BandSettings(from_scratch=True, width=24, learning_rate=5e-3, batch_size=8)
# After the first stage alone, the network distrusts change, and loses to `smooth` on deep series that change steadily.
STAGES = Stage(2400, 24, SETTINGS.learning_rate, steady=False), Stage(1200, 4, 2e-3, steady=True)
PROBLEMS_PER_SERIES, CROPS_PER_PROBLEM = 2, 3
VALIDATION_SERIES = 40
STEPS_PER_EPOCH = 500

app = cli.new_app()


def examples_of(seed: int, steady: bool) -> list[np.ndarray]:
    rng, (series, rates) = np.random.default_rng([2, seed]), draw_series(seed, steady)
    problems = (draw_examples(rng, series, CROPS_PER_PROBLEM, DIAGONALS, rates) for _ in range(PROBLEMS_PER_SERIES))
    return [np.stack(parts) for parts in zip(*(example for each in problems for example in each), strict=True)]


def make_examples(stage: Stage, threads: int) -> tuple[list[torch.Tensor], list[torch.Tensor]]:
    """Training and validation examples, on the device. Each series takes 1.8 MB there."""
    real_chromosomes()
    with multiprocessing.get_context("fork").Pool(threads) as pool:
        made = pool.imap(partial(examples_of, steady=stage.steady), range(VALIDATION_SERIES + stage.series), 4)
        device = pick_device()
        pieces = [[torch.from_numpy(part).to(device) for part in parts] for parts in made]
    training, validation = pieces[VALIDATION_SERIES:], pieces[:VALIDATION_SERIES]
    return tuple([torch.cat(parts) for parts in zip(*group, strict=True)] for group in (training, validation))


def fit(network: BandNetwork, stage: Stage, run: Run) -> Record:
    settings = replace(SETTINGS, learning_rate=stage.learning_rate)
    task = BandTask(*make_examples(stage, cli.ALL_CORES), settings, run.seed, STEPS_PER_EPOCH)
    return train(network, task, replace(run, epochs=stage.epochs))


def save(network: BandNetwork, records: list[Record], output: Path) -> None:
    model = trained_model("band", network, asdict(SETTINGS), records[-1])
    model.training |= {"corpus": DESCRIPTION, "steps": sum(record.step for record in records)}
    model.save(output)


@app.command()
def main(output: cli.OutputFile, resume: cli.Resume = False) -> None:
    torch.manual_seed(0)
    network, records = BandNetwork(SETTINGS.width), []
    for number, stage in enumerate(STAGES):
        checkpoint = checkpoint_for(output.with_stem(f"{output.stem}-{number}"))
        records.append(fit(network, stage, Run(checkpoint=checkpoint, resume=resume)))
    save(network, records, output)


if __name__ == "__main__":
    cli.run(app)
