import runpy
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import dpbench
from dpbench import InputError
from dpbench.cli.new_plugin import new_plugin
from dpbench_tsp import Cities


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_reservoir_is_the_bitonic_table():
    new_plugin("my-dp")
    (reservoir,) = runpy.run_path("my-dp/dpbench_my_dp/__init__.py")["dpbench_components"]()
    cities = Cities.from_points(np.random.default_rng(0).random((6, 2)))
    best = {}
    for last in range(1, 6):
        for sides in product([0, 1], repeat=last):
            ends, length = [0, 0], 0
            for city, side in enumerate(sides, 1):
                length, ends[side] = length + cities.costs[0, ends[side], city], city
            best[last, min(ends)] = min(length, best.get((last, min(ends)), np.inf))
    expected = [best[cell] for cell in sorted(best)]
    np.testing.assert_allclose(dpbench.features(cities, reservoir())[0], expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["", "My", "a b", "../up", "2opt", "a-", "a_b", "a\n", "a" * 41])
def test_bad_names_write_nothing(name):
    with pytest.raises(InputError, match="lower-case letters"):
        new_plugin(name)
    assert not any(Path().iterdir())


@pytest.mark.parametrize(
    ("name", "owner"),
    [("maxtsp", "a reservoir of the plugin tsp"), ("tsp", "plugin"), ("rc", "dpbench-rc")],
)
def test_used_names_write_nothing(name, owner):
    with pytest.raises(InputError, match=f"already used by .*{owner}"):
        new_plugin(name)
    assert not any(Path().iterdir())


def test_nothing_is_overwritten():
    new_plugin("mine")
    Path("mine/suite.yaml").write_text("edited")
    with pytest.raises(InputError, match="already exists"):
        new_plugin("mine")
    assert Path("mine/suite.yaml").read_text() == "edited"
