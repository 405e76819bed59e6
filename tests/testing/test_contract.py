import subprocess
import sys

import pytest

from dpbench import InputError, Reservoir
from dpbench.registry import installed
from dpbench.testing import check, examine
from dpbench_features.concat import Concat
from dpbench_readouts.ridge import Ridge
from dpbench_subset_sum import MinSSP
from dpbench_tsp.problems.matching import Matchings
from dpbench_tsp.problems.tours import LongestPaths

PLUGIN = """
import dpbench

class Mine(dpbench.Reservoir):
    name = "mine"
    family = "cities"

    def features(self, cities):
        return cities.vectors() / {divisor}

@dpbench.hookimpl
def dpbench_components():
    return [Mine]
"""


class Scaled(Reservoir):
    name = "scaled"
    factor: float

    def features(self, instances):
        return self.factor * instances.vectors()


class CitiesConcat(Concat):
    family = "cities"


def dpbench_check(folder, name):
    command = [sys.executable, "-m", "dpbench", "check", name]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("cls", installed().components, ids=lambda cls: f"{cls.kind}-{cls.name}")
def test_built_ins_keep_the_contract(cls):
    assert "passed" in {finding.status for finding in check(cls)}


@pytest.mark.parametrize(
    "component",
    [CitiesConcat(parts=(LongestPaths(), Matchings())), MinSSP(sum=13), Ridge(select=2)],
)
def test_a_component_is_checked_with_its_own_parameters(component):
    assert {"=" in finding.title for finding in check(component)} == {True}


def test_names_choose_components_and_plugins():
    titles = [finding.title for finding in check("sqrt-na")]
    assert titles == ["reservoir sqrt-na on cities", "reservoir sqrt-na on city-clusters"]
    offered = {cls for cls, plugin in installed().components.items() if plugin == "subset-sum"}
    assert {finding.component for finding in check("subset-sum")} == offered


def test_what_cannot_be_built_is_never_passed():
    assert {finding.status for finding in examine(Scaled)} == {"not checked"}
    with pytest.raises(AssertionError, match=r"factor is required.*examples"):
        check(Scaled)


def test_examples_supply_required_parameters():
    class Helpful(Scaled):
        family = "numbers"

        @classmethod
        def examples(cls, family):
            return [{"factor": 1}, {"factor": 2}]

    assert [finding.status for finding in check(Helpful)] == ["passed", "passed"]


def test_a_family_without_a_source_is_never_passed():
    class Orphan(Scaled):
        family = "knots"

    with pytest.raises(AssertionError, match="no source draws knots"):
        check(Orphan)


@pytest.mark.parametrize("subject", ["maxtps", "absent.py", 3, Reservoir])
def test_unknown_subjects_are_refused(subject):
    with pytest.raises(InputError):
        check(subject)


@pytest.mark.parametrize(
    ("divisor", "status", "words"),
    [("2", 0, "2 passed, 0 failed"), ("len(cities)", 1, "batches: features of rows 0 to 0")],
)
def test_the_command_on_a_local_file(tmp_path, divisor, status, words):
    (tmp_path / "mine.py").write_text(PLUGIN.format(divisor=divisor))
    done = dpbench_check(tmp_path, "mine.py")
    assert (done.returncode, done.stderr) == (status, "")
    assert words in done.stdout


def test_the_command_suggests_a_name(tmp_path):
    done = dpbench_check(tmp_path, "maxtps")
    assert done.returncode == 2
    assert "Did you mean 'maxtsp'?" in done.stderr


def test_an_installed_plugin_that_does_not_load_fails(tmp_path):
    metadata = tmp_path / "cracked-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: cracked\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[dpbench]\ncracked = cracked\n")
    (tmp_path / "cracked.py").write_text("raise RuntimeError('no licence')")
    done = dpbench_check(tmp_path, "cracked")
    assert done.returncode == 1
    assert "no licence" in done.stderr
    assert "0 passed, 1 failed" in done.stdout
