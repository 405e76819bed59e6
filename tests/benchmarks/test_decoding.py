"""Greedy decoding, given the table, beside the exact solver on the same cities and threads.

The readouts read 1,000 or 2,000 cells. Their few training rows change no timing.
"""

import numpy as np
import pytest

import dpbench
from dpbench import Draws
from dpbench.runner.samples import Stream
from dpbench.runner.training import train
from dpbench.suite.cell import Recipe
from dpbench.timing import settle
from dpbench_readouts.ridge import Ridge
from dpbench_readouts.search import Greedy
from dpbench_tsp.problems.tour_length import ShortestTour
from dpbench_tsp.problems.tours import LongestPaths
from dpbench_tsp.source import UniformCities

BATCHES = {14: 640, 18: 32}
"""As many tables as a run holds at a time."""


@pytest.fixture(params=BATCHES)
def cities(request, benchmark):
    n = request.param
    benchmark.group = f"tours, {BATCHES[n]} x {n} cities"
    return UniformCities(n=n).generate(Draws(1, np.arange(BATCHES[n])))


@pytest.mark.parametrize("cells", [1000, 2000])
def test_greedy(benchmark, cities, cells):
    source, table, target = UniformCities(n=cities.size), LongestPaths(), ShortestTour()
    recipe = Recipe(source, 0, table, True, target, Ridge(candidates=cells, alpha=1), 400)
    model = train([recipe], recipe.reservoir, Stream(source, 0))[recipe]
    given = cities, table.features(cities), Greedy()
    settle()
    tours = benchmark.pedantic(model.apply, given, rounds=100, warmup_rounds=1)
    assert np.mean(target.score(cities, tours) / target.values(cities)) < 1.3


def test_exact(benchmark, cities):
    best = dpbench.solve(cities, solver="exact").value
    found = benchmark.pedantic(dpbench.solve, (cities, "mintsp", "exact"), rounds=100)
    assert found.value.tolist() == best.tolist()
