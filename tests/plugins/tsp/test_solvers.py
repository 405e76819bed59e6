import subprocess
import sys
from itertools import pairwise, permutations

import networkx as nx
import numpy as np
import pytest

from dpbench import Unsupported
from dpbench_tsp import Cities
from dpbench_tsp.solvers import SOLVERS, local_search

BY_NAME = {solver.name: solver() for solver in SOLVERS}
SYMMETRIC_ONLY = ["christofides", "double-tree"]
DIRECTED = [name for name in BY_NAME if name not in SYMMETRIC_ONLY]


def solve(name, cities):
    tours = BY_NAME[name].solve(cities, None)
    assert tours.dtype == np.int64
    assert tours.shape == (len(cities), cities.size)
    assert (np.sort(tours) == np.arange(cities.size)).all()
    assert not tours[:, 0].any()
    return tours


def lengths(costs, tours):
    return costs[np.arange(len(costs))[:, None], tours, np.roll(tours, -1, 1)].sum(axis=1)


def uniform(batch, n):
    points = np.random.default_rng(n).random((batch, n, 2))
    return Cities.from_points(np.take_along_axis(points, points[..., :1].argsort(axis=1), 1))


def matrices(kind, batch, n, symmetric):
    random, shape = np.random.default_rng(n), (batch, n, n)
    costs = {
        "zero": np.zeros(shape, int),
        "ties": random.integers(3, size=shape),
        "whole": random.integers(1000, size=shape),
        "negative": random.normal(-1, 1, shape),
        "noise": random.integers(1, 4, shape) * 0.1 + 1e6,
        "offset": random.integers(50, size=shape) + 2**61 // n,
        "extreme": random.choice([-1, 1], shape) * (2**61 // n),
        "placeholders": np.where(random.random(shape) < 0.5, 1e100, random.random(shape)),
    }[kind]
    if symmetric:
        costs = np.triu(costs) + np.triu(costs).swapaxes(1, 2)
    return Cities.from_distances(costs)


def neighbours(tour):
    """Every tour that is one 2-opt or Or-opt move away."""
    for turn in range(len(tour)):
        cycle = tour[turn:] + tour[:turn]
        for length in range(1, len(tour)):
            segment, rest = cycle[:length], cycle[length:]
            yield segment[::-1] + rest
            for gap in range(1, len(rest) if length <= 3 else 0):
                yield rest[:gap] + segment + rest[gap:]
                yield rest[:gap] + segment[::-1] + rest[gap:]


def assert_local_optima(cities, tours):
    for costs, tour in zip(cities.costs, tours, strict=True):
        rivals = np.array([tour, *neighbours(tour.tolist())])
        own, *others = costs[rivals, np.roll(rivals, -1, 1)].sum(axis=1).tolist()
        assert own - min(others) <= (1e-12 * abs(own) if costs.dtype.kind == "f" else 0)


KINDS = ["zero", "ties", "whole", "negative", "noise", "offset", "extreme", "placeholders"]


@pytest.mark.parametrize("name", BY_NAME)
@pytest.mark.parametrize("kind", KINDS)
def test_awkward_costs_give_valid_tours(name, kind):
    for n in (1, 2, 3, 4, 5, 17, 120):
        solve(name, matrices(kind, 5, n, symmetric=True))
        if name in DIRECTED:
            solve(name, matrices(kind, 5, n, symmetric=False))


@pytest.mark.parametrize("name", BY_NAME)
@pytest.mark.parametrize(
    ("cities", "length"),
    [
        (Cities.from_distances([[0]]), 0),
        (Cities.from_distances([[0, 7], [7, 0]]), 14),
        (Cities.from_points([(0, 0), (0, 0), (3, 0), (3, 4)]), 12),
        (Cities.from_distances([[0, 1, 1, 1], [1, 0, 10, 10], [1, 10, 0, 10], [1, 10, 10, 0]]), 22),
    ],
)
def test_hard_cases(name, cities, length):
    assert lengths(cities.costs, solve(name, cities)).tolist() == [length]


def test_asymmetric_costs():
    cities = Cities.from_distances([[0, 5, 1, 9], [9, 0, 1, 1], [9, 50, 0, 5], [1, 9, 9, 0]])
    assert lengths(cities.costs, solve("local-search", cities)).tolist() == [12]
    for name in SYMMETRIC_ONLY:
        with pytest.raises(Unsupported, match=f"{name} needs symmetric costs"):
            solve(name, cities)


@pytest.mark.parametrize("name", BY_NAME)
def test_a_tour_does_not_depend_on_its_batch(name):
    cities = uniform(1500, 14)
    assert (solve(name, cities)[-7:] == solve(name, cities.take(slice(-7, None)))).all()


@pytest.mark.parametrize("name", BY_NAME)
def test_a_large_common_offset_changes_no_tour(name):
    cities = matrices("whole", 20, 30, symmetric=True)
    shifted = Cities.from_distances(cities.costs + 2**57)
    assert (solve(name, shifted) == solve(name, cities)).all()


@pytest.mark.parametrize("symmetric", [True, False])
def test_nearest_neighbor_follows_its_definition(symmetric):
    cities = matrices("ties", 20, 12, symmetric)
    for costs, tour in zip(cities.costs, solve("nearest-neighbor", cities), strict=True):
        for stop in range(1, 12):
            assert tour[stop] == min(sorted(tour[stop:]), key=costs[tour[stop - 1]].__getitem__)


@pytest.mark.parametrize("symmetric", [True, False])
def test_farthest_insertion_follows_its_definition(symmetric):
    cities = matrices("negative", 30, 12, symmetric)
    expected = []
    for costs in cities.costs:
        tour = list(max(permutations(range(12), 2), key=costs.__getitem__))
        while outside := set(range(12)) - set(tour):
            _, city = max((costs[tour, city].min(), city) for city in outside)
            edges = pairwise([*tour, tour[0]])
            detours = [costs[a, city] + costs[city, b] - costs[a, b] for a, b in edges]
            tour.insert(np.argmin(detours) + 1, city)
        expected.append(tour)
    found = lengths(cities.costs, solve("farthest-insertion", cities))
    assert found == pytest.approx(lengths(cities.costs, np.array(expected)))


def test_double_tree_keeps_each_branch_of_the_minimum_tree_together():
    cities = uniform(20, 25)
    for costs, tour in zip(cities.costs, solve("double-tree", cities), strict=True):
        tree = nx.bfs_tree(nx.minimum_spanning_tree(nx.from_numpy_array(costs)), 0)
        for stop, city in enumerate(tour):
            branch = nx.descendants(tree, city)
            assert set(tour[stop + 1 : stop + 1 + len(branch)]) == branch


def test_christofides_is_within_the_minimum_tree_and_matching():
    cities = uniform(60, 16)
    found = lengths(cities.costs, solve("christofides", cities))
    for costs, length in zip(cities.costs, found, strict=True):
        graph = nx.from_numpy_array(costs)
        tree = nx.minimum_spanning_tree(graph)
        odd = graph.subgraph(city for city, degree in tree.degree if degree % 2)
        edges = [*tree.edges, *nx.min_weight_matching(odd)]
        assert length <= sum(costs[edge] for edge in edges) + 1e-12


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize("kind", ["ties", "whole", "negative", "offset"])
def test_local_search_leaves_no_improving_move(kind, symmetric):
    for n in (3, 4, 5, 6, 9, 24):
        cities = matrices(kind, 15, n, symmetric)
        assert_local_optima(cities, solve("local-search", cities))


@pytest.mark.parametrize("skew", [0, 0.05])
@pytest.mark.parametrize(("batch", "n"), [(40, 20), (2, 130)])
def test_random_tours_improve_to_local_optima(batch, n, skew):
    random = np.random.default_rng(0)
    cities = Cities.from_distances(uniform(batch, n).costs + skew * random.random((batch, n, n)))
    tours = random.permuted(np.tile(np.arange(n), (batch, 1)), axis=1)
    local_search.improve(cities.costs, tours, cities.symmetric)
    assert_local_optima(cities, tours)


def optimal_lengths(costs):
    """Held and Karp's recurrence, from the last city."""
    n, costs = costs.shape[1] - 1, np.ascontiguousarray(costs.transpose(1, 2, 0), np.float32)
    table = np.full((2**n, n, costs.shape[2]), np.inf, np.float32)
    table[2 ** np.arange(n), np.arange(n)] = costs[n, :n]
    for subset in range(1, 2**n):
        outside = np.flatnonzero(~subset >> np.arange(n) & 1)
        table[subset | 1 << outside, outside] = (table[subset, :, None] + costs[:n, outside]).min(0)
    return (table[-1] + costs[:n, n]).min(axis=0)


def test_mean_gaps_on_fourteen_uniform_cities():
    cities = uniform(500, 14)
    best = optimal_lengths(cities.costs)
    gaps = {
        name: 100 * np.mean(lengths(cities.costs, solve(name, cities)) / best - 1)
        for name in BY_NAME
    }
    assert gaps["nearest-neighbor"] == pytest.approx(14.0, abs=1.2)
    assert gaps["christofides"] == pytest.approx(7.4, abs=0.8)
    assert gaps["double-tree"] == pytest.approx(19.1, abs=1.2)
    assert gaps["farthest-insertion"] == pytest.approx(1.34, abs=0.3)
    assert 0 < gaps["local-search"] < 0.5


def test_components_import_without_numba():
    modules = "dpbench_tsp.solvers, dpbench_tsp.estimates, dpbench_tsp.integer_programme"
    script = f"import sys, {modules}; assert 'numba' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
