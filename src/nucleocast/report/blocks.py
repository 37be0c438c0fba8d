"""What a report is made of: chapters hold topics, and topics hold blocks.

Every string is plain text. The page escapes it, so no section has to.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from matplotlib.figure import Figure

from nucleocast.genome import Region
from nucleocast.report.style import FULL, Draw, new_figure
from nucleocast.report.wording import TRAINED_NOTE

MOST_LISTED = 10


class Block:
    def figures(self, region: str | None = None) -> Iterator[tuple[str, Figure]]:
        """The block's plots by name. `region` is for those that show a part of the genome."""
        return iter(())


@dataclass
class Chart(Block):
    name: str
    title: str
    caption: str
    draw: Draw
    size: tuple[float, float] = (FULL, 3.0)
    trained_on: bool = False

    def figure(self) -> Figure:
        def draw(figure: Figure) -> None:
            self.draw(figure)
            # The mark is drawn in, so that it stays with a plot that leaves the report.
            if self.trained_on:
                figure.suptitle(TRAINED_NOTE, x=0.005, ha="left", size=8.5, style="italic", wrap=True)

        return new_figure(draw, (self.size[0], self.size[1] + 0.25 * self.trained_on))

    def figures(self, region: str | None = None) -> Iterator[tuple[str, Figure]]:
        yield self.name, self.figure()


class Place(NamedTuple):
    """A named region. In a table, it is a link to the chapter's genome browser."""

    name: str
    region: Region


Cell = str | Place
Tone = Literal["good", "mixed", "poor", "unknown"]


@dataclass
class Table(Block):
    """Each row maps headings to cells. A `folded` table opens on a click."""

    title: str
    caption: str
    rows: Sequence[Mapping[str, Cell]]
    folded: bool = False
    trained_on: bool = False

    @property
    def headings(self) -> list[str]:
        return list(dict.fromkeys(heading for row in self.rows for heading in row))


@dataclass
class Text(Block):
    text: str
    references: Sequence[str] = ()


@dataclass
class Topic:
    title: str
    blocks: list[Block]


@dataclass
class Verdict:
    tone: Tone
    headline: str
    sentences: list[str]
    warnings: list[str] = field(default_factory=list)


@dataclass
class Chapter:
    """`name` is safe in paths and links, and `title` is for the reader."""

    name: str
    title: str
    facts: list[str]
    topics: list[Topic]
    verdict: Verdict | None = None

    def __post_init__(self) -> None:
        self.topics = [topic for topic in self.topics if topic.blocks]

    @property
    def blocks(self) -> list[Block]:
        return [block for topic in self.topics for block in topic.blocks]
