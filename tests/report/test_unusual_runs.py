"""Runs unlike the usual one, which must still give a page that works."""

import numpy as np
from playwright.sync_api import expect
from results_folder import add_line, add_series, add_sheet

from nucleocast.hic.band import inside
from nucleocast.hic.cool_writer import write_cool


def test_two_named_stages_of_a_draft_genome_with_a_short_reach(run, open_page, tmp_path):
    sizes = {"<contig>&1": 905_000, "empty": 300_000, "chrM": 16_000, "tiny": 900}
    rng, results = np.random.default_rng(0), tmp_path / "results"
    maps = results / "hic" / "draft" / "maps"
    maps.mkdir(parents=True)
    for point in ("t0", "t1"):
        with write_cool(maps / f"{point}.cool", sizes, 10_000, {"count": np.int32}) as writer:
            for chrom, size in sizes.items():
                rates = inside(-(-size // 10_000), 40) * (chrom != "empty") * 50 / (1 + np.arange(40))
                writer.add_band(chrom, count=rng.poisson(rates).astype(np.float32))
    stages = {"t0": "egg", "t1": "larva"}
    add_sheet(
        run,
        results,
        [
            {"sample": "draft", "assay": "hic", "file": maps / f"{point}.cool", "label": label}
            for point, label in stages.items()
        ],
    )
    options = ["--model", "smooth", "--at", "0.5,2", "--max-distance", "120kb"]
    run("predict-hic", maps / "t0.cool", maps / "t1.cool", "-o", maps.parent / "forecast", *options)
    run("make-report", results, "-o", tmp_path / "report.html")

    page = open_page(tmp_path / "report.html")
    assert "could not be checked" in page.locator(".card").inner_text()
    titles = ["Observed: egg", "Forecast: egg + 0.5", "Observed: larva", "Forecast: larva + 1"]
    assert page.locator("h5").all_inner_texts()[:4] == titles
    assert page.locator("[name=chrom] option").all_inner_texts() == ["<contig>&1"]
    page.locator("[name=region]").fill("<contig>&1")
    page.locator("[name=region]").press("Enter")
    expect(page.locator("[name=region]")).to_have_value("<contig>&1:0-905,000")
    expect(page.locator(".browser")).to_have_attribute("aria-busy", "false")
    assert not page.trouble


def test_real_data(run, data, open_page, tmp_path):
    results, table = tmp_path / "results", tmp_path / "HCT116.tsv"
    maps = sorted((data / "hic" / "cohesin").glob("*.cool"))
    points = {time: [path] for time, path in zip((20, 40, 60, 180), maps, strict=True)}
    lines = data / "rt" / "lines"
    run("preprocess-rt", "--soffritto-data", lines, "--sample", "HCT116", "--chroms", "chr9,chr22", "-o", table)
    rows = [{"sample": "cohesin", "assay": "hic", "file": path, "time": time} for time, (path,) in points.items()]
    add_sheet(run, results, [*rows, {"sample": "HCT116", "assay": "table", "file": table}])
    add_series(run, results / "hic" / "cohesin", points)
    add_line(run, results / "rt" / "HCT116", table)
    run("make-report", results, "-o", tmp_path / "report.html")

    page = open_page(tmp_path / "report.html")
    series, line = page.locator(".card").all_inner_texts()
    assert "assumes that nothing changes" in series
    assert "Close to the measurements" in line
    assert "On chr9, which the model was not trained on" in line
    assert not page.trouble
