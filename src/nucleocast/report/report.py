"""From a results folder to its report and plots."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from nucleocast.errors import InputError
from nucleocast.genome import Region, list_names
from nucleocast.output import new_file, new_folder
from nucleocast.report.blocks import Chapter, Place
from nucleocast.report.browser import Browser
from nucleocast.report.comparison_chapter import comparison_chapter
from nucleocast.report.hic_chapter import series_chapter
from nucleocast.report.methods import methods_chapter
from nucleocast.report.page import render_page
from nucleocast.report.results import read_results
from nucleocast.report.rt_chapter import line_chapter
from nucleocast.report.style import save_figure
from nucleocast.report.training_chapter import training_chapter
from nucleocast.report.wording import locus
from nucleocast.tables import read_columns

TITLE = "nucleocast report"
# Bytes of the page that all Hi-C maps share. With the rest, a report stays small enough to email.
MAP_ROOM = 15e6


@dataclass
class Report:
    chapters: list[Chapter]

    def html(self, title: str = TITLE) -> str:
        return render_page(title, self.chapters)

    def figures(self, region: str | None = None) -> Iterator[tuple[str, Figure]]:
        """Every plot, by a name such as `hic/sox2/maps`. `region` is like `chr2:121M-125M`."""
        browsers = [block for chapter in self.chapters for block in chapter.blocks if isinstance(block, Browser)]
        if region is not None and not any(browser.find(region) for browser in browsers):
            chroms = dict.fromkeys(chrom for browser in browsers for chrom in browser.chroms)
            raise InputError(f"No sample has the region '{region}'. The chromosomes are: {list_names(chroms)}.")
        for chapter in self.chapters:
            for block in chapter.blocks:
                for name, figure in block.figures(region):
                    yield f"{chapter.name}/{name}", figure

    def save_plots(self, folder: Path, kind: str = "png", region: str | None = None) -> None:
        """Write every plot under `folder` as `png`, `svg` or `pdf`."""
        for name, figure in self.figures(region):
            path = folder / f"{name}.{kind}"
            path.parent.mkdir(parents=True, exist_ok=True)
            save_figure(figure, path, kind)


def read_report(folder: Path, *, room: float = MAP_ROOM, threads: int = 1) -> Report:
    """Read a results folder. Bins of the Hi-C maps are merged as far as needed for them to fit in `room` bytes."""
    results = read_results(folder)
    regions = _regions(folder / "regions.bed")
    chapters = [
        *(series_chapter(each, regions, room / len(results.series), threads) for each in results.series),
        *(line_chapter(line, regions) for line in results.lines),
        comparison_chapter(results),
        training_chapter(results),
        methods_chapter(results),
    ]
    return Report([chapter for chapter in chapters if chapter.topics or chapter.verdict])


def make_report(
    folder: Path,
    output: Path,
    *,
    title: str = TITLE,
    plots: Path | None = None,
    kind: str = "png",
    region: str | None = None,
    threads: int = 1,
    force: bool = False,
) -> None:
    """Write the report of a results folder, and its plots too if `plots` names a folder for them."""
    if region and not plots:
        raise InputError("--region says what --plots draws. Add --plots, or choose the region in the report itself.")
    with ExitStack() as stack:
        plots_draft = stack.enter_context(new_folder(plots, force)) if plots else None
        draft = stack.enter_context(new_file(output, force))
        report = read_report(folder, threads=threads)
        if plots_draft:
            report.save_plots(plots_draft, kind, region)
        draft.write_text(report.html(title), encoding="utf-8")


def _regions(path: Path) -> list[Place]:
    if not path.exists():
        return []
    places = []
    for row in read_columns(path, {"chrom": str, "start": int, "end": int, "name": str}, optional=1).to_dict("records"):
        region, name = Region(row["chrom"], row["start"], row["end"]), row.get("name")
        places.append(
            Place(f"{name} ({locus(region)})" if isinstance(name, str) and name.strip(".") else locus(region), region)
        )
    return places
