"""Results folders in the pipeline's layout, made by running the tools directly."""

from launching import read_rows, write_sheet


def add_sheet(run, results, rows):
    """Write the clean sheet, and return each sample's id."""
    run("check-samples", write_sheet(results.with_suffix(".csv"), rows), "-o", results / "samples.csv")
    return {row["sample"]: row["id"] for row in read_rows(results / "samples.csv", ",")}


def add_series(run, home, points, *, region=None):
    """`points` maps each time to its replicates' files."""
    times, maps = list(points), {}
    for at, files in enumerate(points.values()):
        replicates = {f"t{at}_r{number}": [file] for number, file in enumerate(files, 1) if len(files) > 1}
        for name, own in {f"t{at}": files, **replicates}.items():
            maps[name] = home / "maps" / f"{name}.cool"
            run("preprocess-hic", *own, "-o", maps[name])
    libraries, names = list(maps), [f"t{at}" for at in range(len(times))]

    def predict(folder, given, *options):
        listed = ",".join(map(str, times[:given]))
        run("predict-hic", *(maps[name] for name in names[:given]), "-o", folder, "--times", listed, *options)

    predict(home / "forecast", len(times), "--model", "smooth", "--steps", 3)
    maps |= {f"step{ahead}": home / "forecast" / f"step{ahead}.cool" for ahead in (1, 2, 3)}
    last = max(len(times) - 4, 1)
    truths = {}
    for who in ("model", "smooth", "copy"):
        folder, later = home / "backtest" / f"from_t{last}" / who, ",".join(map(str, times[last + 1 :]))
        predict(folder, last + 1, "--model", "smooth" if who == "model" else who, "--at", later, "--no-check")
        for ahead, truth in enumerate(names[last + 1 :], 1):
            step = folder / f"step{ahead}"
            options = ["--last", maps[names[last]], "--by-distance", f"{step}.by_distance.tsv"]
            options += ["--metrics", "distance_r,root_error,change_r,hicrep"] + ["--ceiling"] * (who == "model")
            run("eval-metrics", "hic", f"{step}.cool", maps[truth], "-o", f"{step}.scores.tsv", *options)
            if who == "model":
                name = f"from_t{last}_model_step{ahead}"
                maps[name], truths[name] = step.with_suffix(".cool"), truth

    options = ["--names", ",".join(maps), "--against", ",".join(libraries), "--metrics", "hicrep"]
    similarity = home / "similarity"
    run(
        "compare-maps",
        *maps.values(),
        "-o",
        similarity / "similarity.tsv",
        "--decay",
        similarity / "decay.tsv",
        *options,
    )
    analyses = [("call-tads", "tads", "tads", "bed", []), ("call-loops", "loops", "loops", "bedpe", [])]
    if region:
        place = "structures/" + region.replace(":", "_").replace("-", "_")
        analyses.append(("build-3d", "structure", place, "pdb", ["--region", region]))
    for tool, kind, folder, suffix, options in analyses:
        for name in (name for name in maps if "_r" not in name):
            run(tool, maps[name], "-o", home / folder / f"{name}.{suffix}", *options)
        for name, truth in truths.items():
            pair = (home / folder / f"{each}.{suffix}" for each in (name, truth))
            run("eval-metrics", kind, *pair, "-o", home / folder / f"{name}.scores.tsv")
    for table, compared in {"course": names, "step3": [names[-1], "step3"]}.items():
        files = [maps[name] for name in compared]
        run("compare-tads", *files, "--names", ",".join(compared), "-o", home / "boundaries" / f"{table}.tsv")


def add_line(run, home, table, *, model=None, measured=True, control=None):
    weights, own = ["--model", model] if model else [], home / "table.tsv.gz"
    run("preprocess-rt", "--table", table, "-o", own)
    run("predict-rt", own, "-o", home / "prediction", *weights)
    run("call-rt-zones", home / "prediction", "-o", home / "zones.bed", "--curves", home / "zones.curves.tsv")
    if measured:
        zones = home / "measured_zones.bed"
        run("call-rt-zones", own, "-o", zones, "--curves", zones.with_suffix(".curves.tsv"))
        run("eval-metrics", "rt", home / "prediction", own, "-o", home / "scores.tsv")
        run("eval-metrics", "zones", home / "zones.bed", zones, "-o", home / "zones.scores.tsv")
    if control:
        run("compare-rt", control / "table.tsv.gz", own, "-o", home / "comparison", *weights)


def add_ranking(run, home):
    """Rank a line's own prediction against a linear model's."""
    folder, table = home.parent / "evaluation" / "within", home / "table.tsv.gz"
    linear = folder / home.name / "linear"
    run("train-rt", table, "--model", "linear", "-o", linear / "rt.safetensors")
    run("predict-rt", table, "--model", linear / "rt.safetensors", "-o", linear / "prediction")
    entries = {"profile": home / "prediction", "linear": linear / "prediction"}
    predictions = [word for model, path in entries.items() for word in ("--prediction", f"{home.name}:{model}={path}")]
    run("rank-rt", "--truth", f"{home.name}={table}", *predictions, "--chroms", "chr9", "-o", folder / "ranking")
