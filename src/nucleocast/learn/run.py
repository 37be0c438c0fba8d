"""How a training run is carried out, whatever the model."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    """The options that every training command shares.

    Attributes
    ----------
    epochs
        None takes the model's own default.
    max_minutes
        Counts the time spent before a resume too.
    checkpoint
        Where progress is saved. The caller removes it once the model is safely written.
    threads
        For preparing data, and for models that are not networks. torch takes its own from `OMP_NUM_THREADS`.
    """

    epochs: int | None = None
    max_minutes: float | None = None
    seed: int = 0
    device: str = "auto"
    checkpoint: Path | None = None
    resume: bool = False
    threads: int = 1


def checkpoint_for(model_path: Path) -> Path:
    return model_path.with_name(f"{model_path.name}.checkpoint")
