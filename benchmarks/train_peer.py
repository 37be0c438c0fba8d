"""Train hicforecast or a small hic4d until its validation stops improving.

It trains on series drawn as those of `band` were or, given a sheet, as `train-forecast` would split that.
Windowed GenomeDISCO, which chooses the round, punishes blur that other scores reward. So the last round is saved too.
"""

import multiprocessing
import time
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from forecast_corpus import DESCRIPTION, draw_series, real_chromosomes

from nucleocast import cli, plugins
from nucleocast.forecast.base import History, Split
from nucleocast.forecast.networks import trained_model
from nucleocast.forecast.train import open_training_series, split_series
from nucleocast.learn.loop import Task, train
from nucleocast.learn.model_file import Weights
from nucleocast.learn.run import Run, checkpoint_for
from nucleocast.learn.weights import weights_of

# The rates are above the papers', whose runs take days.
OPTIONS = {
    "hicforecast": {"learning_rate": 2e-4},
    "hic4d": {"blocks": 2, "width": 16, "kernel": 3, "learning_rate": 1e-3, "batch_size": 4},
}
# No run has the steps to visit more series than these.
VALIDATION_SERIES, TRAINING_SEEDS = 10, range(40, 840)
STEPS_PER_ROUND, MOST_ROUNDS, ROUNDS_WITHOUT_GAIN = 400, 64, 8

app = cli.new_app()


def counts_of(seed: int) -> History:
    return draw_series(seed)[0]


def corpus() -> Split:
    real_chromosomes()
    with multiprocessing.get_context("fork").Pool(cli.ALL_CORES) as pool:
        return Split(pool.map(counts_of, TRAINING_SEEDS), pool.map(counts_of, range(VALIDATION_SERIES)))


def shuffle_steps(task: Task) -> None:
    """The papers take one chromosome after another, which would handicap them on series as varied as the corpus's."""
    order, in_order = np.random.default_rng(0).permutation(task.steps_per_epoch), task.batch
    task.batch = lambda step: in_order(order[step % len(order)])


def validate_in_rounds(task: Task, least_minutes: float, latest: Weights) -> None:
    """Stop after several rounds without gain, but not before `least_minutes`. `latest` follows the weights."""
    validate, started = task.validate, time.monotonic()

    def end_round(network: torch.nn.Module) -> dict[str, float]:
        latest.update(weights_of(network))
        task.patience = ROUNDS_WITHOUT_GAIN if time.monotonic() - started >= 60 * least_minutes else None
        return validate(network)

    task.steps_per_epoch, task.validate = STEPS_PER_ROUND, end_round


@app.command()
def main(
    model: str, output: cli.OutputFile, sheet: Path | None = None, least_minutes: float = 0, resume: cli.Resume = False
) -> None:
    split = split_series(open_training_series(sheet, None), None, None, 64)[0] if sheet else corpus()
    peer = plugins.load("forecasters", model)
    settings = peer.settings_type(**OPTIONS[model])
    run = Run(MOST_ROUNDS, max_minutes=120, checkpoint=checkpoint_for(output), resume=resume)
    torch.manual_seed(run.seed)
    network = peer.build(asdict(settings))
    task, latest = peer.task_type(network, split, settings, run), {}
    if not sheet:
        shuffle_steps(task)
    validate_in_rounds(task, least_minutes, latest)
    record = train(network, task, run)
    print(f"{record.step} steps in {record.seconds / 60:.0f} minutes; best at {record.best_epoch * STEPS_PER_ROUND}.")
    trained = trained_model(model, network, asdict(settings), record)
    trained.training["corpus"] = sheet.name if sheet else DESCRIPTION
    trained.save(output)
    replace(trained, weights=latest).save(output.with_stem(f"{output.stem}-last"))


if __name__ == "__main__":
    cli.run(app)
