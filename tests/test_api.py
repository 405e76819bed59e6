from itertools import permutations

import numpy as np
import pytest

import dpbench
from dpbench import InputError, TooLarge, Unsupported
from dpbench_tsp import Cities
from dpbench_tsp.solvers import SOLVERS

EVERY_SOLVER = ["exact", *(solver.name for solver in SOLVERS)]
NON_METRIC = [[0, 1, 1, 1], [1, 0, 10, 10], [1, 10, 0, 10], [1, 10, 10, 0]]
ONE_WAY = [[0, 5, 1, 9], [9, 0, 1, 1], [9, 50, 0, 5], [1, 9, 9, 0]]


@pytest.mark.parametrize("solver", EVERY_SOLVER)
@pytest.mark.parametrize(
    ("cities", "length"),
    [
        (Cities.from_distances([[0]]), 0),
        (Cities.from_distances([[0, 7], [7, 0]]), 14),
        (Cities.from_distances(NON_METRIC), 22),
        (Cities.from_points([(0, 0), (0, 0), (3, 0), (3, 4)]), 12),
    ],
)
def test_every_solver_copes_with_hard_cases(solver, cities, length):
    assert dpbench.solve(cities, "mintsp", solver).value.tolist() == [length]


def test_small_real_costs_are_not_rounded():
    cities = Cities.from_points([(0, 0), (0.4, 0.2), (0.4, 0), (0, 0.2)])
    assert dpbench.solve(cities).value == pytest.approx([1.2])


def test_one_way_costs():
    assert dpbench.solve(Cities.from_distances(ONE_WAY)).value.tolist() == [12]
    with pytest.raises(Unsupported, match="symmetric"):
        dpbench.solve(Cities.from_distances(ONE_WAY), solver="christofides")


@pytest.mark.parametrize("offset", [0, 2**24, 2**31 // 6, 2**55])
def test_exact_stays_exact_on_large_integers(offset):
    costs = offset + np.random.default_rng(0).integers(0, 9, (5, 6, 6))
    tours = np.array([(0, *rest) for rest in permutations(range(1, 6))])
    shortest = costs[:, tours, np.roll(tours, -1, axis=1)].sum(axis=2).min(axis=1)
    assert dpbench.solve(Cities.from_distances(costs)).value.tolist() == shortest.tolist()


def test_components_can_be_names_or_mappings():
    cities = Cities.from_points(np.random.default_rng(0).random((3, 5, 2)))
    assert dpbench.features(cities, "maxtsp").shape == (3, 32)
    assert dpbench.features(cities, {"name": "concat", "parts": ["input", "matching"]}).shape == (
        3,
        25,
    )
    assert dpbench.solve(cities, {"name": "mintsp"}, {"name": "exact"}).solution.shape == (3, 5)


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match=r"Cities\.from_points.*not ndarray"):
        dpbench.solve(np.eye(3))
    with pytest.raises(InputError, match="Did you mean 'maxtsp'"):
        dpbench.features(Cities.from_points(np.eye(3, 2)), "maxtps")
    with pytest.raises(InputError, match="finite"):
        Cities.from_points([(0, 0), (1, np.nan)])
    with pytest.raises(TooLarge, match="would need"):
        dpbench.features(Cities.from_points(np.eye(60, 2)), "maxtsp")
