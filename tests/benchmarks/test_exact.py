"""`dpbench.solve(..., solver="exact")`, tours included, beside fast-tsp on integer costs."""

import fast_tsp
import numpy as np
import pytest

import dpbench
from dpbench_tsp import Cities

BATCHES = {10: 4096, 14: 512, 18: 128}


def costs(batch, n):
    points = np.random.default_rng(0).random((batch, n, 2))
    return np.rint(Cities.from_points(points).costs * 10_000).astype(int)


@pytest.fixture(params=[(batch, n) for n in BATCHES for batch in (BATCHES[n], 1)], ids=str)
def matrices(request, benchmark):
    benchmark.group = "exact, {} x {} cities".format(*request.param)
    return costs(*request.param)


def solve(cities):
    return dpbench.solve(cities, "mintsp", solver="exact")


def test_ours(benchmark, matrices):
    cities = Cities.from_distances(matrices)
    with dpbench.limit_threads(1):
        assert solve(cities).value.tolist() == benchmark(solve, cities).value.tolist()


def test_fast_tsp(benchmark, matrices):
    lists = matrices.tolist()
    tours = benchmark(lambda: [fast_tsp.solve_tsp_exact(matrix) for matrix in lists])
    lengths = list(map(fast_tsp.compute_cost, tours, lists))
    assert lengths == solve(Cities.from_distances(matrices)).value.tolist()


@pytest.mark.parametrize("threads", [1, 2])
def test_threads(benchmark, threads):
    benchmark.group = "exact, 4096 x 14 cities, by threads"
    cities = Cities.from_distances(costs(4096, 14))
    with dpbench.limit_threads(threads):
        assert solve(cities).value.tolist() == benchmark(solve, cities).value.tolist()
