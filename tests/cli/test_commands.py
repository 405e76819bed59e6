import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SUITE = """\
experiments:
  lengths:
    instances: {name: cities, n: 6}
    train: 200
    test: 50
    reservoirs: [{name: maxtsp, label: "[bold]\\e[2J"}, input]
    targets: [mintsp]
"""
HEAVY = {"numba", "pandas", "sklearn", "altair"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "dpbench", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


def test_help_and_list_import_nothing_heavy():
    assert not imported_by("--help") & {*HEAVY, "numpy", "pydantic", "dpbench_tsp"}
    listing = imported_by("list")
    assert "dpbench_tsp" in listing
    assert not listing & HEAVY


def test_list_gives_each_component_with_its_parameters(cli):
    entries = {(e["kind"], e["name"]): e for e in json.loads(cli("list", "--json").out)}
    assert entries["reservoir", "elm"]["parameters"]["width"]["default"] == 256
    assert all(entry["summary"] for entry in entries.values())
    assert "alpha=0.01" in cli("list").out


def test_run_then_report_need_no_folder_named(cli):
    Path("mine.yaml").write_text(SUITE)
    done = cli("run", "mine.yaml")
    assert done.status == 0
    assert "[bold]" in done.out
    assert "\x1b" not in done.out + done.err
    assert cli("report", "--html").status == 0
    assert Path("reports/mine/report.html").is_file()


def test_a_dry_run_estimates_and_writes_nothing(cli):
    Path("mine.yaml").write_text(SUITE)
    done = cli("run", "mine.yaml", "--dry-run")
    assert (done.status, done.out.count("to run  "), done.out.count(" GB")) == (0, 2, 3)
    assert not Path("reports").exists()
    cli("run", "mine.yaml")
    assert cli("run", "mine.yaml", "--dry-run").out.count("stored") == 2


@pytest.mark.parametrize("dry", [[], ["--dry-run"]])
def test_a_refused_cell_gives_status_one(cli, dry):
    Path("mine.yaml").write_text(SUITE.replace(", input", ", {name: ngrc, degree: 30}"))
    done = cli("run", "mine.yaml", *dry)
    assert done.status == 1
    assert "would" in done.out + done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "quik"], "Did you mean 'quick'?"),
        (["run", "wrong.yaml"], "wrong.yaml:7: unknown target for cities 'mintps'"),
        (["run", "quick", "--only", "tour"], "Did you mean 'tours'?"),
        (["run", "quick", "--data", "absent"], "absent does not exist"),
        (["run", "quick", "--out", "wrong.yaml"], "cannot write in wrong.yaml"),
        (["report"], "holds no results"),
    ],
)
def test_bad_input_gives_status_two(cli, arguments, message):
    Path("wrong.yaml").write_text(SUITE.replace("mintsp", "mintps"))
    done = cli(*arguments)
    assert done.status == 2
    assert message in done.err


def test_a_broken_plugin_is_named_and_the_rest_works(tmp_path):
    (tmp_path / "shaky.py").write_text("raise RuntimeError('no luck')")
    metadata = tmp_path / "shaky-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: shaky\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[dpbench]\nshaky = shaky\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "-m", "dpbench", "list"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stderr == "the plugin shaky did not load and is left out: RuntimeError: no luck\n"
    assert "maxtsp" in done.stdout
