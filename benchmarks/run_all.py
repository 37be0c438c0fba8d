"""Time every tool's command and the whole pipeline, with peak memory. Then time long trainings, and the peers.

`real` is the cohesin series and the HCT116 table; `mouse` and `human` (ten times the bins) are simulated.
A peer that is not on PyPI is timed if you name the folder that holds its clone.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from timing import Cost, data_folder, measure, print_table

from nucleocast import sheet
from nucleocast.hic.reader import open_map

HERE = Path(__file__).resolve().parent
WITHOUT_THREADS = ("check-samples", "import-model", "pick-model")
QUICK_RT = ("--epochs", 10, "--members", 1)
FROM_SCRATCH = ("--from-scratch", "--learning-rate", 5e-3, "--epochs", 80)
SAVE_CHECKPOINT = """
import torch
from nucleocast.forecast.patches.voxel_flow import VoxelFlow
torch.save(VoxelFlow().state_dict(), "hicforecast.pkl")
"""


def study(size: str, folder: Path) -> Path:
    """Return the sheet of a study, making it if it is not in `folder` yet."""
    path = folder / size / "samples.csv"
    if not path.exists() and size != "real":
        measure("simulate-data", "--size", size, "-o", path.parent)
    elif not path.exists():
        table = path.with_name("HCT116.tsv.gz")
        measure("preprocess-rt", "--soffritto-data", data_folder() / "rt/lines", "--sample", "HCT116", "-o", table)
        maps = zip(sorted(data_folder().glob("hic/cohesin/*.cool")), (20, 40, 60, 180), strict=True)
        rows = [f"cohesin,hic,{file},{time}" for file, time in maps]
        path.write_text("\n".join(["sample,assay,file,time", *rows, f"HCT116,table,{table},"]) + "\n")
    return path


def commands(sheet_path: Path) -> Iterator[tuple[object, ...]]:
    """Each tool's command line, in an order in which later ones find what earlier ones wrote."""
    rows = sheet.read_sheet(sheet_path)
    (points,) = sheet.series(rows).values()
    maps = [point.files[0] for point in points]
    # Training needs measured fractions, which the simulated mutant lacks.
    tables = [row.file for row in sorted(rows, key=lambda row: bool(row.control)) if row.assay == "table"]
    first = open_map(maps[0])
    region = f"{next(iter(first.chrom_sizes))}:20M-{20_000_000 + 600 * first.resolution}"
    yield "check-samples", sheet_path, "-o", "samples.csv"
    yield "preprocess-hic", maps[0], "-o", "map.cool"
    yield "train-forecast", sheet_path, "-o", "band.safetensors"
    yield "pick-model", "band.safetensors", "-o", "best.safetensors"
    yield "import-model", "hicforecast", "hicforecast.pkl", "-o", "hicforecast.safetensors"
    yield "predict-hic", *maps[:3], "-o", "forecast"
    yield "eval-metrics", "hic", "forecast/step1.cool", maps[3], "--last", maps[2], "-o", "hic.tsv"
    yield "compare-maps", *maps[:4], "-o", "similarity.tsv"
    yield "call-tads", maps[3], "-o", "tads.bed"
    yield "compare-tads", *maps[:4], "-o", "boundaries.tsv"
    yield "call-loops", maps[3], "--max-distance", 50 * first.resolution, "-o", "loops.bedpe"
    yield "build-3d", maps[3], "--region", region, "-o", "structure.pdb"
    yield "preprocess-rt", "--table", tables[0], "-o", "table.tsv.gz"
    yield "train-rt", tables[0], "-o", "rt.safetensors", *QUICK_RT
    yield "predict-rt", tables[0], "-o", "prediction"
    yield "predict-rt", tables[0], "-o", "chr9", "--model", "rt.safetensors", "--chroms", "chr9", "--hidden-states"
    predictions = "--prediction", "line:shipped=prediction", "--prediction", "line:trained=chr9"
    yield "rank-rt", "--truth", f"line={tables[0]}", *predictions, "--chroms", "chr9", "-o", "ranks"
    yield "embed-rt", "chr9/hidden_states.tsv.gz", "-o", "embedding"
    yield "call-rt-zones", "prediction", "-o", "zones.bed"
    yield "compare-rt", tables[0], tables[-1], "-o", "comparison"


def time_tools(sheet_path: Path, threads: int, scratch: Path) -> dict[str, Cost]:
    costs = {}
    measure(sys.executable, "-c", SAVE_CHECKPOINT, cwd=scratch)
    for tool, *arguments in commands(sheet_path):
        limit = () if tool in WITHOUT_THREADS else ("--threads", threads)
        cost = measure(tool, *arguments, *limit, "--force", threads=threads, cwd=scratch)
        print(f"{scratch.name}, {threads} threads, {tool}: {cost}", file=sys.stderr)
        costs.setdefault(str(tool), cost)
    return costs


def time_pipeline(sheet_path: Path, threads: int, scratch: Path) -> dict[str, Cost]:
    """Also print how its time is shared among its steps."""
    whole = measure("nextflow", "run", HERE.parent, "--input", sheet_path, "--force", cwd=scratch)
    tasks = pd.read_csv(max(scratch.glob("results/pipeline_info/trace_*.tsv")), sep="\t")
    seconds = pd.to_timedelta(tasks["realtime"].str.replace(r"(\d)m\b", r"\1min", regex=True)).dt.total_seconds()
    steps = seconds.groupby(tasks["name"].str.extract(r"(\w+)(?: \(|$)")[0]).agg(["size", "sum"])
    print_table([scratch.name, "Tasks", "Seconds"], list(steps.sort_values("sum", ascending=False).itertuples()))
    report = time_report(threads, scratch)
    print(f"{whole}; its report has {(scratch / 'report.html').stat().st_size / 1e6:.1f} MB.", flush=True)
    return {"make-report": report, "the pipeline": whole}


def time_report(threads: int, scratch: Path) -> Cost:
    limit = "--threads", threads, "--force"
    return measure("make-report", "results", "-o", "report.html", *limit, threads=threads, cwd=scratch)


def time_study(size: str, threads: int, options: argparse.Namespace) -> dict[str, Cost]:
    sheet_path, scratch = study(size, options.folder), options.folder / f"{size}-outputs"
    scratch.mkdir(exist_ok=True)
    costs = time_tools(sheet_path, threads, scratch)
    if size in options.pipeline.split(",") and threads == options.threads:
        costs |= time_pipeline(sheet_path, threads, scratch)
    elif size in options.pipeline.split(","):
        costs["make-report"] = time_report(threads, scratch)
    return costs


def time_long_trainings(options: argparse.Namespace) -> None:
    """Trainings that take minutes, on one thread and on several."""
    table = study("real", options.folder).with_name("HCT116.tsv.gz")
    jobs = {
        "train-rt, with its defaults": ("train-rt", table),
        "train-forecast, from scratch": ("train-forecast", study("mouse", options.folder), *FROM_SCRATCH),
    }
    rows = []
    for name, command in jobs.items():
        output = "-o", options.folder / f"{command[0]}.safetensors", "--force"
        one, more = (measure(*command, *output, "--threads", n, threads=n).seconds for n in (1, options.threads))
        rows.append([name, one, more, one / more])
    print_table(["Seconds", "One thread", f"{options.threads} threads", "Ratio"], rows)


def slowest_help() -> tuple[float, str]:
    return max((measure(tool.name, "--help").seconds, tool.name) for tool in (HERE.parent / "bin").iterdir())


def peer_benchmarks(options: argparse.Namespace) -> Iterator[list[object]]:
    maps = [study("mouse", options.folder).parent / f"hic/t{point}.cool" for point in (2, 3)]
    clones = [
        word for name in ("hicforecast", "topdom") if (at := getattr(options, name)) for word in (f"--{name}", at)
    ]
    yield ["hic_analysis.py", *maps, *clones]
    yield ["hic_inputs.py"]
    yield ["rt_inputs.py"]
    if options.hicforecast:
        yield ["forecast_speed.py", *maps, options.hicforecast, "--threads", options.threads]
    if options.soffritto:
        yield ["rt_speed.py", options.soffritto, options.threads]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=lambda name: Path(name).resolve(), default="work/bench")
    parser.add_argument("--sizes", default="real,mouse,human")
    parser.add_argument("--pipeline", default="real,mouse,human", help="The sizes on which to run the pipeline too.")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--no-peers", action="store_true")
    for peer in ("hicforecast", "topdom", "soffritto"):
        parser.add_argument(f"--{peer}", type=Path, metavar="CLONE")
    options = parser.parse_args()
    print("The slowest --help takes {:.2f} s ({}).".format(*slowest_help()))
    costs = {size: time_study(size, options.threads, options) for size in options.sizes.split(",")}
    for size in sorted(costs.keys() - {"real"}, reverse=True) if options.threads > 1 else ():
        costs[f"{size}, one thread"] = time_study(size, 1, options)
    print_table(
        ["Seconds (GB)", *costs],
        [
            [
                name,
                *(
                    f"{own[name].seconds:.1f} ({own[name].gigabytes:.1f})" if name in own else ""
                    for own in costs.values()
                ),
            ]
            for name in dict.fromkeys(name for own in costs.values() for name in own)
        ],
    )
    if options.threads > 1 and {"real", "mouse"} <= costs.keys():
        time_long_trainings(options)
    for script, *arguments in () if options.no_peers else peer_benchmarks(options):
        subprocess.run([sys.executable, HERE / str(script), *map(str, arguments)], check=True)


if __name__ == "__main__":
    main()
