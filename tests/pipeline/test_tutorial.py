import json
import os
import re

from launching import ROOT, VENV_BIN, environment, succeed


def test_the_tutorial_runs_as_written(tmp_path):
    commands = "".join(re.findall(r"```bash\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL))
    env = environment(PATH=f"{VENV_BIN}{os.pathsep}{os.environ['PATH']}", PIPELINE=ROOT)
    printed = succeed(tmp_path, "bash", "-euc", commands, env=env)

    assert "distance_r_ceiling" in printed
    assert "my series" in (tmp_path / "results/report.html").read_text()
    assert json.loads((tmp_path / "results/hic/my_series/forecast/forecast.json").read_text())["times"] == [3, 18]
    assert {path.stem for path in tmp_path.glob("results/hic/my_series/boundaries/*")} == {"course", "step2"}
    assert re.search(r"\t(earlier|later)\t", (tmp_path / "results/rt/mutant/comparison/shifts.bed").read_text())
