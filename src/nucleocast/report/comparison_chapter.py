"""The chapter that ranks replication-timing models."""

from pathlib import Path

from nucleocast.report.blocks import Block, Chapter, Table, Topic
from nucleocast.report.glossary import RT_METRICS
from nucleocast.report.results import Results, read_rows
from nucleocast.report.rt_scores import spread_chart
from nucleocast.report.wording import number
from nucleocast.rt.metrics import QUANTILES

_MODES = {"within": "Trained on the line's other chromosomes", "left_out": "Trained on the other lines"}


def comparison_chapter(results: Results) -> Chapter:
    names = {line.folder.name: line.sample for line in results.lines}
    topics = [
        Topic(title, _ranking(results.folder / "rt" / "evaluation" / mode, names)) for mode, title in _MODES.items()
    ]
    return Chapter(
        "models_compared", "Models compared", ["Replication timing", "scored on the test chromosomes"], topics
    )


def _ranking(folder: Path, names: dict[str, str]) -> list[Block]:
    scores = read_rows(
        folder / "ranking" / "scores.tsv", ["sample", "model", "metric"], ["mean", *QUANTILES, "trained_on"]
    )
    borda = read_rows(folder / "ranking" / "borda.tsv", ["model"], ["points", "possible"])
    tests = read_rows(folder / "ranking" / "tests.tsv", ["sample", "metric", "model", "against"], ["p"])
    if scores.empty:
        return []
    borda = borda.sort_values("points", ascending=False, kind="stable")
    scores = scores.sort_values(
        "model", key=lambda models: models.map({name: at for at, name in enumerate(borda["model"])}), kind="stable"
    )
    ranks = [
        {"Model": each["model"], "Points": f"{each['points']:g} of {each['possible']:g}"}
        for each in borda.to_dict("records")
    ]
    blocks: list[Block] = [
        Table(
            "Overall ranking",
            "Borda count: on each line and metric, a model earns more points the higher it ranks.",
            ranks,
        )
    ]
    for sample, own in scores.groupby("sample"):
        trained = bool(own["trained_on"].any())
        blocks.append(spread_chart(f"{folder.name}_{sample}", names.get(str(sample), str(sample)), own, trained))
    rows = [
        {"Line": names.get(sample, sample), "Comparison": f"{model} better than {against}"}
        | {RT_METRICS[metric].name: number(p, ".1g") for metric, p in zip(own["metric"], own["p"], strict=True)}
        for (sample, model, against), own in tests.groupby(["sample", "model", "against"], sort=False)
    ]
    caption = (
        "One-sided Wilcoxon tests over bins. Neighbouring bins are not independent, so these p-values are optimistic."
    )
    return [*blocks, Table("Are the differences significant?", caption, rows, folded=True)] if rows else blocks
