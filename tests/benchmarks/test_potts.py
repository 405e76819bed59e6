"""Compiled networks beside the same updates in plain NumPy, on one thread and 100 cities.

Each result's `extra_info` has the tour's length. The target is five times NumPy's speed.
"""

from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

import dpbench
from dpbench_potts import ElasticNet, Haper
from dpbench_potts.kernels import matrix, ring
from dpbench_tsp import Cities

PLAIN = run_path(str(Path(__file__).parents[1] / "plugins" / "potts" / "plain.py"))
NETWORKS = {
    "haper, ring": Haper(),
    "haper, two-potts": Haper(form="two-potts"),
    "elastic-net": ElasticNet(),
}


@pytest.mark.parametrize("updates", ["compiled", "numpy"])
@pytest.mark.parametrize("name", NETWORKS)
def test_network(benchmark, monkeypatch, name, updates):
    benchmark.group = f"{name}, 100 cities"
    if updates == "numpy":
        monkeypatch.setattr(ring, "cool", PLAIN["cool"])
        monkeypatch.setattr(matrix, "two_potts", PLAIN["two_potts"])
    points = np.random.default_rng(0).random((100, 2))
    with dpbench.limit_threads(1):
        dpbench.solve(Cities.from_points(points[:5]), solver=NETWORKS[name])
        arguments = Cities.from_points(points), "mintsp", NETWORKS[name]
        found = benchmark.pedantic(dpbench.solve, arguments, rounds=3)
    benchmark.extra_info["length"] = found.value[0]
