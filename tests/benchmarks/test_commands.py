"""Whole commands, from start-up, beside the import of what each cannot do without."""

import json
import subprocess
import sys

import numpy as np
import psutil
import pytest


def python(*arguments, cwd=None):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, check=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    python("-m", "dpbench", "run", "quick", cwd=folder)
    for n in 12, 2000:
        np.savetxt(folder / f"{n}.csv", np.random.default_rng(7).random((n, 2)), "%.6f", ",")
    (folder / "g.clq").write_text("p edge 4 4\ne 1 2\ne 2 3\ne 1 3\ne 3 4\n")
    return folder


@pytest.mark.parametrize(
    ("command", "imports"),
    [
        ("--help", "numpy"),
        ("list", "numpy, pydantic.main"),
        ("solve 12.csv", "numba, scipy.linalg"),
        ("solve 2000.csv", "numba, scipy.linalg"),
        ("solve g.clq", "numba, scipy.linalg"),
        ("run quick", "pandas"),
        ("report", "pandas"),
        ("report --csv", "pandas"),
        ("report --html", "pandas, altair"),
        ("report --pdf", "pandas, altair"),
        ("report --latex", "pandas, altair"),
    ],
)
def test_command(race, folder, command, imports):
    peers = {f"importing {imports}": lambda: python("-c", f"import {imports}")}
    assert race(lambda: python("-m", "dpbench", *command.split(), cwd=folder), peers)[0].stdout


@pytest.mark.parametrize("times", [1, 10])
@pytest.mark.parametrize(
    "experiment",
    [
        {"instances": {"name": "cities", "n": 9}, "reservoirs": "maxtsp", "targets": "mintsp"}
        | {"decoders": "greedy", "solvers": "local-search"},
        {"instances": "numbers", "reservoirs": "decssp", "targets": "maxssp"},
        {"instances": "erdos-renyi", "reservoirs": "mis", "targets": "mds", "solvers": "greedy"},
    ],
    ids=lambda experiment: experiment["targets"],
)
def test_growth(benchmark, tmp_path, experiment, times):
    """A suite at its usual sizes, and at ten times as many instances."""
    sizes = {"train": 50_000 * times, "test": 5000 * times}
    (tmp_path / "s.yaml").write_text(json.dumps({"experiments": {"e": experiment | sizes}}))
    command = [sys.executable, "-m", "dpbench", "run", "s.yaml"]
    few = [f"--set=experiments.e.{key}=5000" for key in sizes]
    python(*command[1:], *few, "--out=compiling", cwd=tmp_path)

    def run():
        process, peak = psutil.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL), 0
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            psutil.wait_procs([process], 0.02)
        return peak

    benchmark.extra_info["peak MB"] = peak = benchmark.pedantic(run) / 1e6
    print(f"peak memory: {peak:,.0f} MB")
    assert (tmp_path / "reports" / "s" / "results.parquet").exists()
