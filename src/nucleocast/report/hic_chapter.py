"""The chapter of one Hi-C series."""

from collections.abc import Sequence
from typing import Any

from nucleocast.forecast.verdict import CHANGE_R_OF_NO_SKILL
from nucleocast.report.blocks import Chapter, Place, Topic, Verdict
from nucleocast.report.hic_boundaries import (
    boundary_places,
    course_chart,
    observed_changes,
    observed_table,
    predicted_changes,
    predicted_table,
)
from nucleocast.report.hic_browser import map_browser
from nucleocast.report.hic_quality import quality_blocks
from nucleocast.report.hic_scores import score_blocks
from nucleocast.report.hic_similarity import replicate_warnings, similarity_chart
from nucleocast.report.results import Series
from nucleocast.report.structures import structure_blocks
from nucleocast.report.wording import TRAINED, chromosomes, counted, length, listed

_BASELINES = ("copy", "decay", "smooth")


def series_chapter(series: Series, regions: Sequence[Place], room: float, threads: int = 1) -> Chapter:
    steps = series.summary.get("backtest", {}).get("steps", [])
    foresees_change = any(step["change_r"]["low"] > CHANGE_R_OF_NO_SKILL for step in steps)
    predicted, observed = predicted_changes(series), observed_changes(series)
    ahead, so_far = boundary_places(predicted, "Predicted change"), boundary_places(observed, "Observed change")
    # The maps open on the first place, which should not be one that only noise put there.
    places = [*regions, *(ahead + so_far if foresees_change else so_far + ahead)]
    boundaries = [*predicted_table(series, predicted, foresees_change), *observed_table(series, observed)]
    topics = [
        Topic("Maps", map_browser(series, places, room, threads)),
        Topic("How far to trust it", score_blocks(series)),
        Topic("What changes", [*boundaries, *similarity_chart(series), *course_chart(series)]),
        Topic("3D structure", structure_blocks(series)),
        Topic("Data quality", quality_blocks(series)),
    ]
    facts = ["Hi-C", counted(len(series.observed), "observed point")]
    if series.summary:
        facts += [f"{length(series.summary['resolution'])} bins", f"model: {series.summary['model']}"]
    return Chapter(f"hic/{series.folder.name}", series.sample, facts, topics, _verdict(series, steps, foresees_change))


def _verdict(series: Series, steps: list[dict[str, Any]], foresees_change: bool) -> Verdict:
    warnings = replicate_warnings(series)
    if not series.summary:
        return Verdict("unknown", "No forecast", ["These results hold no forecast of this series."], warnings)
    if series.seen_chroms:
        warnings.append(
            f"The model was trained on {chromosomes(series.seen_chroms)} of this series. Scores marked {TRAINED} do "
            "not show how it does on new data."
        )
    sentences = [
        f"Maps were forecast for {listed(each.label for each in series.forecasts)}.",
        series.summary["verdict"],
    ]
    outcomes = {result["outcome"] for step in steps for result in step["against"].values()}
    if series.summary["model"] in _BASELINES:
        return Verdict("unknown", "A baseline, which assumes that nothing changes", sentences, warnings)
    if not steps:
        return Verdict("unknown", "Not checked", sentences, warnings)
    if "worse" in outcomes:
        return Verdict("poor", "A simple baseline did better", sentences, warnings)
    if outcomes != {"better"}:
        return Verdict("mixed", "Not clearly better than the baselines", sentences, warnings)
    if not foresees_change:
        return Verdict("mixed", "Beats the baselines, but does not foresee change", sentences, warnings)
    return Verdict("good", "Beats the baselines, and foresees part of the change", sentences, warnings)
