"""Numbers and names in the reader's words."""

import math
import re
from collections.abc import Iterable

from nucleocast.genome import Region

TRAINED = "†"
TRAINED_NOTE = f"{TRAINED} The model was trained on data scored here, so this does not show how it does on new data."
TRAINED_CHROM = f"{TRAINED} The model was trained on this chromosome of this sample."
BLANK = "\N{EN DASH}"


def number(value: float | None, form: str = ".3f") -> str:
    if value is None or math.isnan(value):
        return BLANK
    # The z option drops the sign of what rounds to zero.
    return format(value, re.sub(r"^\+?", r"\g<0>z", form)).replace("-", "\N{MINUS SIGN}")


def length(bp: float) -> str:
    unit, size = ("Mb", 1e6) if bp >= 999_500 else ("kb", 1e3) if bp >= 1e3 else ("bp", 1)
    return f"{float(f'{bp / size:.3g}'):,g} {unit}"


def locus(region: Region) -> str:
    return f"{region.chrom}:{region.start:,}-{region.end:,}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def top_of(shown: int, total: int) -> str:
    return f"The top {shown} of {total:,}" if shown < total else f"All {total}"


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def chromosomes(names: list[str]) -> str:
    return listed(names) if len(names) <= 4 else f"{len(names)} chromosomes"


def plot_label(text: str, most: int = 26) -> str:
    """A user's text, cut to fit a plot. SVG cannot hold control characters."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= most else text[: most - 1] + "\N{HORIZONTAL ELLIPSIS}"
