"""The chapter on the models that a run trained."""

from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from nucleocast.learn.model_file import ModelFile
from nucleocast.report.blocks import Block, Chapter, Chart, Table, Topic
from nucleocast.report.results import Results, read_rows
from nucleocast.report.style import BLUE, FULL, GREY, RED, axes_row
from nucleocast.report.wording import number

_TRAINED = {"forecast": "The Hi-C forecaster", "rt": "The replication timing model"}


def training_chapter(results: Results) -> Chapter:
    topics = [
        Topic(title, _training(results.folder / "models" / f"{name}.safetensors")) for name, title in _TRAINED.items()
    ]
    return Chapter("training", "Training", ["The models that this run trained"], topics)


def _training(path: Path) -> list[Block]:
    if not path.exists():
        return []
    model, blocks = ModelFile.load(path), list[Block]()
    if curve := model.training.get("curve"):
        caption = (
            "The weights with the lowest validation loss are kept. If it is still falling at the end, train for longer."
        )
        if model.training.get("best_epoch") == 0:
            caption = "No epoch improved on the starting weights, so those were kept."
        draw = partial(_draw_curve, pd.DataFrame(curve).set_index("epoch"))
        blocks.append(
            Chart(f"{path.stem}_curve", f"Training curve of {model.architecture}", caption, draw, (FULL, 2.6))
        )
    if len(grid := read_rows(path.with_suffix(".grid.tsv"), ["model", "chosen"], ["val_loss"])):
        rows = [
            {
                "Model": Path(each["model"]).stem,
                **{name: each[name] for name in grid.columns.drop(["model", "chosen", "val_loss"])},
                "Validation loss": number(each["val_loss"], ".5g"),
                "Kept": "yes" * (each["chosen"] == "1"),
            }
            for each in grid.sort_values("val_loss").to_dict("records")
        ]
        blocks.append(Table("Settings tried", "The one with the lowest validation loss was kept.", rows))
    return blocks


def _draw_curve(curve: pd.DataFrame, figure: Figure) -> None:
    losses = {"train_loss": ("Training loss", BLUE), "val_loss": ("Validation loss", RED)}
    for ax, (name, (title, colour)) in zip(axes_row(figure, 2), losses.items(), strict=True):
        ax.plot(curve[name], color=colour, marker="o" if len(curve) < 30 else "")
        ax.axvline(curve["val_loss"].idxmin(), color=GREY, linestyle=":")
        ax.set(title=title, xlabel="Epoch (dotted: the lowest validation loss)")
        ax.locator_params("x", integer=True)
