"""Every check catches a plugin that breaks it, and is the first to complain."""

from itertools import count

import numpy as np
import pytest

from dpbench import InputError, Linear, Reader, Readout, Reservoir, Solver, Target
from dpbench.testing import check, examine
from dpbench.testing.contract import CHECKS
from dpbench.testing.relaxed import HEAD_CHECKS
from dpbench_graphs.head import EnergyHead
from dpbench_graphs.problems import MaxCut
from dpbench_readouts.search import Greedy
from dpbench_subset_sum import MaxSSP
from dpbench_tsp import Cities
from dpbench_tsp.problems.matching import Matchings
from dpbench_tsp.problems.tour_length import ShortestTour
from dpbench_tsp.solvers import NearestNeighbor
from dpbench_tsp.source import UniformCities

CALLS = count()


class Abscissas(Reservoir):
    name = "abscissas"
    family = "cities"

    def features(self, cities):
        return cities.points[..., 0].copy()


class Spread(Target):
    name = "spread"
    family = "cities"

    def values(self, cities):
        return cities.costs.max(axis=(1, 2))


class InOrder(Solver):
    name = "in-order"
    family = "cities"
    targets = ("mintsp",)

    def solve(self, cities, target):
        return in_order(cities)


class LeastSquares(Readout):
    name = "least-squares"

    def fit(self, examples):
        rows = examples.features(np.arange(len(examples.labels)), None)
        rows = np.column_stack([rows, np.ones(len(rows))])
        fits = [np.linalg.lstsq(rows[y == y], y[y == y])[0] for y in self.labels(examples).T]
        return self.predictor(np.transpose(fits)[:-1], np.transpose(fits)[-1])

    def labels(self, examples):
        return examples.labels

    def predictor(self, weights, bias):
        return Linear(weights, bias)


class Refuser(Reader):
    name = "refuser"
    family = "cities"
    suffixes = (".xy",)

    def read(self, path):
        raise InputError("it holds no cities")


class Centring(Linear):
    def predict(self, features):
        return super().predict(features - features.mean(axis=0))


class Flat(Linear):
    def predict(self, features):
        return super().predict(features).ravel()


class Blind(Cities):
    def take(self, rows, keep=None):
        return super().take(rows)


class Boundless(Cities):
    def vectors(self, view="inputs"):
        return super().vectors(view) + np.inf


def in_order(cities):
    return np.tile(np.arange(cities.size), (len(cities), 1))


def shuffled(cities, seed):
    return np.random.default_rng(seed).permuted(in_order(cities), axis=1)


def xs(cities):
    return cities.points[..., 0]


def spoil(cities, result):
    """Costs are computed on request and then kept, which must not hide the damage."""
    cities.costs[0, 0, 1] += 1
    return result


def drawing(points, kind=Cities):
    return {"generate": lambda self, draws: kind(points(draws))}


def random_points(seed, draws):
    return np.random.default_rng(seed).random((len(draws.rows), 5, 2))


def steady_points(draws):
    return np.sin(draws.rows[:, None, None] + np.arange(10).reshape(5, 2))


def nearest(self, cities):
    return NearestNeighbor().solve(cities, self)


def overwrite(self, examples):
    examples.labels[:] += 1
    return examples.labels


def first_only(cls, jobs):
    for index in range(len(jobs)):
        yield index, Linear(np.zeros((3, 2)), np.zeros(2))


def decoding(solutions):
    return {"decode": lambda self, cities, target, oracle: solutions(cities), "family": "cities"}


def solving(solutions):
    return {"solve": lambda self, cities, target: solutions(cities)}


def featuring(features):
    return {"features": lambda self, cities: features(cities)}


def valuing(values):
    return {"values": lambda self, cities: values(cities)}


def deaf(self, batch, rows, target):
    return Linear(np.zeros((target.outputs, target.outputs)), np.zeros(target.outputs))


HEURISTIC = {"optimum": nearest, "values": lambda self, c: self.score(c, nearest(self, c))}
BREACHES = [
    (Abscissas, "shape", "(37, any), got (37,)", featuring(lambda c: xs(c)[:, 0])),
    (Abscissas, "shape", "numpy array, got list", featuring(lambda c: xs(c).tolist())),
    (Abscissas, "shape", "test_breaches.py, line", featuring(lambda c: c.nothing)),
    (Abscissas, "finite", "got inf at [0, 0]", featuring(lambda c: xs(c) + np.inf)),
    (Abscissas, "unchanged inputs", "instances.costs", featuring(lambda c: spoil(c, xs(c)))),
    (Abscissas, "determinism", "second call", featuring(lambda c: xs(c) + 1e-12 * next(CALLS))),
    (Abscissas, "batches", "rows 0 to 0 alone", featuring(lambda c: xs(c) - xs(c).mean(axis=0))),
    (Abscissas, "batches", "rows 0 to 0", featuring(lambda c: xs(c) + 1e-3 * (len(c) < 3))),
    (Abscissas, "width", "expected 10, as in features, got 9", {"width": lambda s, c: 9}),
    (Abscissas, "names", "got 1", {"names": lambda s, c: ["x"]}),
    (Abscissas, "names", "'x' 10 times", {"names": lambda s, c: ["x"] * 10}),
    (Abscissas, "ranking", "expected 1 at [1], got 0", {"ranking": lambda s, c: np.zeros(10, int)}),
    (Abscissas, "select", "shape (1, 4), got (1, 10)", {"select": lambda s, c, columns: xs(c)}),
    (Abscissas, "locate", "from 0 to 9", {"locate": lambda s, c, keep, at: keep[:, at] - 1}),
    (Abscissas, "item features", "in parts", {"item_features": lambda s, c: xs(c) / len(c)}),
    (
        MaxCut,
        "energy",
        "finite differences",
        {"energy": lambda s, g, x: MaxCut.energy(s, g, 1 - x)},
    ),
    (EnergyHead, "learning", "below", {"fit_items": deaf}),
    (Matchings, "locate", "recomputing", {"locate": lambda s, c, k, at: np.tile(at, (len(k), 1))}),
    (Spread, "shape", "got (10, 10)", valuing(lambda c: c.costs[0])),
    (Spread, "finite", "got inf", valuing(lambda c: xs(c) + np.inf)),
    (Spread, "unchanged inputs", "after values", valuing(lambda c: spoil(c, xs(c)))),
    (Spread, "determinism", "second call", valuing(lambda c: xs(c) + next(CALLS))),
    (Spread, "batches", "alone", valuing(lambda c: xs(c) / len(c))),
    (Spread, "encoding", "decode(encode", {"encode": lambda s, values: values[:, None] * 2}),
    (Spread, "optimum", "score", {"optimum": lambda s, c: in_order(c)}),
    (ShortestTour, "optimum", "score(optimum)", {"optimum": nearest}),
    (ShortestTour, "unbeaten", "one side of the proved optimum", HEURISTIC | {"name": "mintsp"}),
    (ShortestTour, "lessons", "got (37, 10)", {"lesson": lambda s, c, size, draws: in_order(c)}),
    (ShortestTour, "exact answers", "lesson sizes [3]", {"lesson_sizes": lambda s, c: [3]}),
    (MaxSSP, "exact answers", "decoded", {"rank": lambda s, *given: -MaxSSP.rank(s, *given)}),
    (InOrder, "validity", "each city once", solving(lambda c: in_order(c) // 2)),
    (InOrder, "unchanged inputs", "after solving", solving(lambda c: spoil(c, in_order(c)))),
    (InOrder, "determinism", "second call", solving(lambda c: shuffled(c, next(CALLS)))),
    (InOrder, "batches", "alone", solving(lambda c: shuffled(c, 0))),
    (Greedy, "validity", "valid solutions", decoding(lambda c: in_order(c) // 2)),
    (Greedy, "unchanged inputs", "after solving", decoding(lambda c: spoil(c, in_order(c)))),
    (Greedy, "determinism", "second call", decoding(lambda c: shuffled(c, next(CALLS)))),
    (Greedy, "batches", "alone", decoding(lambda c: shuffled(c, 0))),
    (Greedy, "exact answers", "decoded from exact answers", decoding(in_order)),
    (UniformCities, "shape", "37 instances, got 2", drawing(lambda d: np.ones((2, 5, 2)))),
    (UniformCities, "vectors", "got inf", drawing(lambda d: d.uniform(5, 2), Boundless)),
    (UniformCities, "determinism", "second", drawing(lambda d: random_points(next(CALLS), d))),
    (UniformCities, "batches", "[1, 2] drawn", drawing(lambda d: random_points(d.seed, d))),
    (UniformCities, "seed", "got the same", drawing(steady_points)),
    (UniformCities, "take", "(3, 4), got (3, 5)", drawing(lambda d: d.uniform(5, 2), Blind)),
    (Refuser, "suffixes", "got '.xy'", {"suffixes": ".xy"}),
    (Refuser, "bad files", "got IndexError", {"read": lambda s, path: path.read_bytes()[0]}),
    (LeastSquares, "shape", "(37, 1), got (37,)", {"predictor": lambda s, w, b: Flat(w, b)}),
    (LeastSquares, "unchanged inputs", "labels after fit", {"labels": overwrite}),
    (LeastSquares, "determinism", "second fit", {"labels": lambda s, e: e.labels + next(CALLS)}),
    (LeastSquares, "batches", "in parts", {"predictor": lambda s, w, b: Centring(w, b)}),
    (LeastSquares, "linear map", "R²", {"predictor": lambda s, w, b: Linear(w, 0 * b)}),
    (LeastSquares, "masks", "NaN for half", {"labels": lambda s, e: np.nan_to_num(e.labels)}),
    (LeastSquares, "together", "against fit", {"fit_together": classmethod(first_only)}),
]


@pytest.mark.parametrize("sound", [Abscissas, Spread, InOrder, LeastSquares, Refuser])
def test_the_plugins_pass_before_they_are_broken(sound):
    assert {finding.status for finding in check(sound)} == {"passed"}


@pytest.mark.parametrize(("sound", "broken_check", "words", "changes"), BREACHES)
def test_a_breach_is_named_with_what_was_expected(sound, broken_check, words, changes):
    broken = type("Broken", (sound,), {"__module__": __name__} | changes)
    finding = next(examine(broken))
    assert (finding.status, finding.check) == ("failed", broken_check), finding
    assert words in finding.reason
    assert "expected " in finding.reason and ", got " in finding.reason


def test_a_solver_that_exploits_a_lax_target():
    class Lax(ShortestTour):
        name = "lax"

        def score(self, cities, tours):
            return cities.costs[np.arange(len(tours))[:, None], tours, np.roll(tours, -1, 1)].sum(1)

    class StayHome(InOrder):
        targets = ("lax",)

        def solve(self, cities, target):
            return 0 * in_order(cities)

    for finding in examine(StayHome, Lax):
        assert (finding.status, finding.check) == ("failed", "unbeaten")
        assert "0.0 from in-order, below" in finding.reason


def test_a_solution_where_the_target_says_there_is_none():
    class Pessimist(ShortestTour):
        optimum = Target.optimum

        def values(self, cities):
            return np.full(len(cities), np.nan)

    with pytest.raises(AssertionError, match="expected no solution where values is NaN"):
        check(Pessimist)


def test_fields_that_a_run_could_not_key():
    class Listy(Abscissas):
        sizes: list[int] = [1]

    with pytest.raises(AssertionError, match=r"parameters: .*unhashable type: 'list'"):
        check(Listy)


def test_every_check_has_a_breach():
    broken = {(sound.kind, name) for sound, name, _, _ in BREACHES} | {("solver", "unbeaten")}
    every = {(kind, f.__name__.replace("_", " ")) for kind, own in CHECKS.items() for f in own}
    assert every | {("readout", f.__name__) for f in HEAD_CHECKS} == broken
