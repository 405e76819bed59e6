"""Tour heuristics beside their peers, on one thread and the same integer costs.

Each result's `extra_info` has the mean tour length, since time means little without it.
"""

import fast_tsp
import networkx as nx
import numpy as np
import pytest

from dpbench import limit_threads
from dpbench_tsp import Cities
from dpbench_tsp.integer_programme import shortest_tour
from dpbench_tsp.solvers import SOLVERS

OURS = {solver.name: solver() for solver in SOLVERS}
BATCHES = {14: 200, 100: 5, 500: 1}


def as_lists(costs):
    return costs.tolist()


def as_graph(costs):
    graph = nx.complete_graph(len(costs))
    nx.set_edge_attributes(graph, {edge: int(costs[edge]) for edge in graph.edges}, "weight")
    return graph


def double_tree(graph):
    return list(nx.dfs_preorder_nodes(nx.minimum_spanning_tree(graph), 0))


def lkh(costs):
    return pytest.importorskip("elkai").DistanceMatrix(costs).solve_tsp(runs=1)


PEERS = {
    ("nearest-neighbor", "fast-tsp"): (as_lists, fast_tsp.greedy_nearest_neighbor),
    ("nearest-neighbor", "networkx"): (as_graph, nx.approximation.greedy_tsp),
    ("christofides", "networkx"): (as_graph, nx.approximation.christofides),
    ("double-tree", "networkx"): (as_graph, double_tree),
    ("local-search", "elkai"): (as_lists, lkh),
}


def uniform(batch, n):
    points = np.random.default_rng(0).random((batch, n, 2))
    return Cities.from_distances(np.rint(Cities.from_points(points).costs * 10_000).astype(int))


@pytest.fixture(params=BATCHES)
def cities(request):
    with limit_threads(1):
        yield uniform(BATCHES[request.param], request.param)


def mean_length(cities, tours):
    tours = np.array([tour[: cities.size] for tour in tours])  # Some peers repeat the first city.
    assert (np.sort(tours) == np.arange(cities.size)).all()
    edges = cities.costs[np.arange(len(tours))[:, None], tours, np.roll(tours, -1, 1)]
    return edges.sum(axis=1).mean()


def record(benchmark, cities, tours):
    benchmark.extra_info["mean length"] = mean_length(cities, tours)


@pytest.mark.parametrize("name", OURS)
def test_ours(benchmark, cities, name):
    benchmark.group = f"{name}, {len(cities)} x {cities.size} cities"
    OURS[name].solve(cities, None)
    record(benchmark, cities, benchmark(OURS[name].solve, cities, None))


@pytest.mark.parametrize(("name", "peer"), PEERS)
def test_peer(benchmark, cities, name, peer):
    benchmark.group = f"{name}, {len(cities)} x {cities.size} cities"
    convert, solve = PEERS[name, peer]
    inputs = [convert(costs) for costs in cities.costs]
    record(benchmark, cities, benchmark.pedantic(lambda: list(map(solve, inputs)), rounds=3))


def test_fast_tsp_given_just_the_time_to_match_local_search(benchmark, cities):
    benchmark.group = f"local-search, {len(cities)} x {cities.size} cities"
    goal = mean_length(cities, OURS["local-search"].solve(cities, None))
    inputs, seconds = cities.costs.tolist(), 1e-4

    def solve():
        return [fast_tsp.find_tour(costs, seconds, max_threads=1) for costs in inputs]

    while mean_length(cities, solve()) > goal:
        seconds *= 1.25
    record(benchmark, cities, benchmark.pedantic(solve, rounds=3))


@pytest.mark.parametrize("n", [30, 50, 100])
def test_integer_programme(benchmark, n):
    benchmark.group = "integer programme"
    cities = uniform(3, n)
    tours = benchmark.pedantic(lambda: list(map(shortest_tour, cities.costs)), warmup_rounds=1)
    record(benchmark, cities, tours)
