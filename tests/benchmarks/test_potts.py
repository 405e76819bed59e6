"""Compiled networks beside the same updates in plain NumPy, on one thread and 100 cities."""

from functools import partial
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

import dpbench
from dpbench_potts import ElasticNet, Haper
from dpbench_potts.kernels import matrix, ring
from dpbench_tsp import Cities

PLAIN = run_path(str(Path(__file__).parents[1] / "plugins" / "potts" / "plain.py"))
NETWORKS = {"haper": Haper(), "two-potts": Haper(form="two-potts"), "elastic-net": ElasticNet()}


@pytest.mark.parametrize("name", NETWORKS)
def test_network(race, one_thread, monkeypatch, name):
    cities = Cities.from_points(np.random.default_rng(7).random((100, 2)))
    solve = partial(dpbench.solve, cities, "mintsp", NETWORKS[name])

    def plain():
        with monkeypatch.context() as patch:
            patch.setattr(ring, "cool", PLAIN["cool"])
            patch.setattr(matrix, "two_potts", PLAIN["two_potts"])
            return solve()

    ours, theirs = race(solve, {"NumPy": plain}, quality=lambda found: found.value[0])
    assert ours.value == pytest.approx(theirs.value, rel=0.1)
