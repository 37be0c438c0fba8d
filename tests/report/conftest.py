import json
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from results_folder import add_line, add_ranking, add_series, add_sheet

from nucleocast.rt.table import FRACTIONS

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def study(run, tmp_path_factory):
    """A simulated run with every section, awkward names, and a library filed under the wrong stage."""
    folder = tmp_path_factory.mktemp("report")
    given, results = folder / "given", folder / "results"
    run("simulate-data", "-o", given, "--threads", 1)
    names = SimpleNamespace(
        series="</script><img src=x onerror=alert(1)> {{7*7}}",
        stage="_$x^$ <b>&amp; 分化",
        control="wild <i>type</i> & $co$",
        mutant="Δrif1",
    )

    def library(point, seed):
        path = given / f"library{seed}.cool"
        run("preprocess-hic", given / "hic" / f"t{point}.cool", "-o", path, "--depth", "600k", "--seed", seed)
        return path

    points = {time: [given / "hic" / f"t{at}.cool"] for at, time in enumerate((0, 6, 12))}
    points[24] = [library(3, 1), library(3, 2), library(0, 3)]
    rows = [
        {"sample": names.series, "assay": "hic", "file": file, "time": time, "replicate": replicate}
        | {"label": names.stage * (time == 0)}
        for time, files in points.items()
        for file, replicate in zip(files, "abc", strict=False)
    ]
    tables = {line: _rt_table(given, line) for line in ("wild_type", "mutant")}
    rows.append({"sample": names.control, "assay": "table", "file": tables["wild_type"]})
    rows.append({"sample": names.mutant, "assay": "table", "file": tables["mutant"], "control": names.control})
    ids = add_sheet(run, results, rows)
    series, control, mutant = (
        results / kind / ids[sample]
        for kind, sample in (("hic", names.series), ("rt", names.control), ("rt", names.mutant))
    )

    add_series(run, series, points, region="chr2:4000000-5600000")
    (results / "regions.bed").write_text("chr2\t4000000\t5600000\t<u>locus</u>\nchr77\t0\t100000\telsewhere\n")
    model = results / "models" / "rt.safetensors"
    run("train-rt", tables["wild_type"], "-o", model, "--epochs", 3, "--hidden", 16, "--layers", 2, "--members", 1)
    add_line(run, control, tables["wild_type"], model=model)
    add_line(run, mutant, tables["mutant"], model=model, measured=False, control=control)
    add_ranking(run, control)
    _add_embedding(control)
    (results / "pipeline_info").mkdir()
    (results / "pipeline_info" / "versions.yml").write_text(
        "Workflow:\n  Nextflow: 24.10.5\nA:\n  numpy: 2.1.3\nB:\n  numpy: 2.2.0\n"
    )
    parameters = {"input": "/home/someone/sheet.csv", "genes": "https://me:hunter2@example.org/genes.gtf?token=abc123"}
    (results / "pipeline_info" / "params.json").write_text(json.dumps(parameters | {"tad_caller": "topdom", "seed": 0}))
    run("make-report", results, "-o", folder / "report.html")
    return SimpleNamespace(
        results=results, html=folder / "report.html", names=names, series=series, control=control, mutant=mutant
    )


def _rt_table(given, line):
    table = pd.read_csv(given / "truth" / f"{line}.tsv.gz", sep="\t")
    early, late = table[FRACTIONS[:8]].sum(axis=1, skipna=False), table[FRACTIONS[8:]].sum(axis=1, skipna=False)
    table["rt_ratio"] = np.log2((early + 0.05) / (late + 0.05))
    table.drop(columns=FRACTIONS * (line == "mutant")).to_csv(given / f"{line}.tsv", sep="\t", index=False)
    return given / f"{line}.tsv"


def _add_embedding(line):
    """Random points in embed-rt's layout, as importing UMAP alone takes longer than all these tests."""
    folder = line.parent / "embedding"
    folder.mkdir()
    rng = np.random.default_rng(0)
    points = {
        "umap1": rng.random(50),
        "umap2": rng.random(50),
        "peak": rng.integers(1, 17, 50),
        "outlying": [1] * 5 + [0] * 45,
    }
    pd.DataFrame(points).to_csv(folder / f"{line.name}.umap.tsv.gz", sep="\t", index=False)
    (folder / "marks.tsv").write_text(
        f"sample\tinput\toutlying_median\tother_median\tp\n{line.name}\tgc\t0.61\t0.4\t0.001\n"
    )


@pytest.fixture
def copied(study, tmp_path):
    """A results folder that a test may alter."""
    return shutil.copytree(study.results, tmp_path / "results")


@pytest.fixture(scope="session")
def open_page():
    """Open a report in Chromium, offline. The page's `trouble` lists errors, dialogs and attempts to fetch."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)

        def open_page(path, width=1300):
            page = browser.new_page(offline=True, viewport={"width": width, "height": 900})
            page.trouble = trouble = []
            for event in ("pageerror", "console", "dialog"):
                page.on(event, lambda what: trouble.append(what))
            page.on("request", lambda asked: asked.url.startswith(("blob:", path.as_uri())) or trouble.append(asked))
            page.goto(path.as_uri())
            expect(page.locator(".browser:not([aria-busy=false])")).to_have_count(0, timeout=60_000)
            return page

        yield open_page
        browser.close()
