import json
import sys
from pathlib import Path

import pytest

import dpbench

PLUGIN = """
import os, signal
from pathlib import Path

import dpbench
from dpbench_tsp.source import UniformCities
from helper import POWER

LOG = Path(__file__).with_name("calls.log")


def record(event):
    with LOG.open("a") as log:
        print(event, file=log)


class Recorded(UniformCities):
    name = "recorded"

    def generate(self, draws):
        if len(draws.rows) > 1:
            record("instances")
        return super().generate(draws)


class Powers(dpbench.Reservoir):
    name = "powers"
    scale: float = 1
    fault: str = ""

    def width(self, like):
        return like.vectors("distances").shape[1]

    def features(self, instances):
        if len(instances) > 1:
            record(f"powers {self.scale:g}")
        if self.fault == "raise":
            raise ZeroDivisionError("no luck")
        if self.fault == "kill" and LOG.with_name("armed").exists():
            os.kill(os.getpid(), signal.SIGKILL)
        table = self.scale * instances.vectors("distances") ** POWER
        return {"nan": table * float("nan"), "shape": table[:, 1:]}.get(self.fault, table)


class Spread(dpbench.Target):
    name = "spread"

    def values(self, instances):
        return instances.costs.max(axis=(1, 2))


class Cheat(dpbench.Solver):
    name = "cheat"

    def solve(self, instances, target):
        return 0 * target.optimum(instances)


@dpbench.hookimpl
def dpbench_components():
    return [Recorded, Powers, Spread, Cheat]
"""

EXPERIMENT = {
    "instances": {"name": "recorded", "n": 6},
    "train": 300,
    "test": 100,
    "reservoirs": ["maxtsp"],
    "targets": ["mintsp"],
}


class Project:
    """A folder with a suite and a local plugin that logs its calls."""

    def __init__(self, folder: Path):
        self.folder, self.out, self.suite = folder, folder / "out", folder / "suite.yaml"
        (folder / "plugin.py").write_text(PLUGIN)
        (folder / "helper.py").write_text("POWER = 1\n")

    def write(self, experiments=None, **changes):
        experiments = experiments or {"first": changes}
        full = {name: EXPERIMENT | own for name, own in experiments.items()}
        self.suite.write_text(json.dumps({"plugins": ["plugin.py"], "experiments": full}))
        return self.suite

    def run(self, experiments=None, only=(), data=None, **changes):
        return dpbench.run(self.write(experiments, **changes), self.out, only=only, data=data)

    def calls(self):
        """The plugin's calls since the last look."""
        log = self.folder / "calls.log"
        calls = set(log.read_text().splitlines()) if log.exists() else set()
        log.unlink(missing_ok=True)
        return calls


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("DPBENCH_DATA", raising=False)
    yield Project(tmp_path)
    sys.modules.pop("helper", None)
