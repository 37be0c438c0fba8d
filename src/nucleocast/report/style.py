"""The look of every plot. Colours are Okabe and Ito's, or scales that vary in lightness, for colour-blind readers."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

INK, MUTED, NO_DATA = "#1c2733", "#5b6775", "#e4e6e9"
BLUE, SKY, YELLOW, ORANGE, RED = "#0072b2", "#56b4e9", "#f0e442", "#e69f00", "#d55e00"
GREY = "#98a1ab"
OBSERVED, PREDICTED = INK, RED
# In inches, each of which is 100 pixels on the page.
FULL, HALF = 10.0, 4.85

_SETTINGS: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": MUTED,
    "axes.formatter.useoffset": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "text.color": INK,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "image.interpolation": "none",
    # A dollar sign in a sample's name is not mathematics.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "nucleocast",
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
}
_UNDATED = {"svg": {"Date": None, "Creator": None, "Type": None, "Format": None}, "pdf": {"CreationDate": None}}

Draw = Callable[[Figure], object]


@contextmanager
def _styled() -> Iterator[None]:
    with mpl.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_figure(draw: Draw, size: tuple[float, float]) -> Figure:
    with _styled():
        figure = Figure(size, layout="constrained")
        draw(figure)
    return figure


def save_figure(figure: Figure, target: Path | IO[bytes], kind: str) -> None:
    """Write `png`, `svg` or `pdf`. The same figure gives the same bytes."""
    with _styled():
        figure.savefig(target, format=kind, metadata=_UNDATED.get(kind))


def axes_row(figure: Figure, count: int, **options: Any) -> list[Axes]:
    return list(figure.subplots(1, count, squeeze=False, **options)[0])


def legend_below(figure: Figure) -> None:
    """One legend for all of a figure's axes."""
    entries = {
        label: handle for ax in figure.axes for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=len(entries))


def shades(colormap: str, count: int, first: float = 0, last: float = 1) -> list[str]:
    return [to_hex(colour) for colour in mpl.colormaps[colormap](np.linspace(first, last, count))]
