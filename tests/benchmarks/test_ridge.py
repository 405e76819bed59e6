"""Ridge beside scikit-learn, which is given the ready float64 matrix. Both use all cores."""

import tracemalloc
from functools import cache

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.feature_selection import RFE

import dpbench
from dpbench import Draws, Examples
from dpbench_readouts.ridge import Ridge
from dpbench_subset_sum import MaxSSP, UniformNumbers
from dpbench_tsp.problems.tour_length import ShortestTour
from dpbench_tsp.problems.tours import LongestPaths
from dpbench_tsp.source import UniformCities

ALPHA = 0.01


def cities(rows, n=10):
    return UniformCities(n=n).generate(Draws(0, np.arange(rows)))


def streamed(instances, labels):
    """Examples whose features are computed during the fit."""
    table = LongestPaths()

    def features(rows, columns):
        return table.select(instances.take(rows), columns)

    return Examples(labels, features, table.width(instances), lambda: table.ranking(instances))


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def mape(predicted, lengths):
    return 100 * np.mean(np.abs(predicted / lengths - 1))


@pytest.mark.parametrize("rows", [100_000, 1_000_000])
def test_fig2(benchmark, rows):
    benchmark.group = f"ridge, {rows:,} rows of MAXTSP"
    instances = cities(rows)
    examples = streamed(instances, ShortestTour().values(instances.take(slice(None)))[:, None])
    benchmark.extra_info["peak MB"] = peak_megabytes(lambda: Ridge().fit(examples))
    fit = benchmark.pedantic(Ridge().fit, [examples], rounds=max(1, 300_000 // rows))
    predicted = fit.predict(examples.features(np.arange(10_000), None))
    assert mape(predicted, examples.labels[:10_000]) == pytest.approx(1.6, abs=0.1)


def test_fig2_scikit_learn(benchmark):
    benchmark.group = "ridge, 100,000 rows of MAXTSP"
    instances, peer = cities(100_000), linear_model.Ridge(ALPHA)
    table, lengths = (
        dpbench.features(instances, "maxtsp").astype(float),
        dpbench.solve(instances).value,
    )
    added = peak_megabytes(lambda: peer.fit(table, lengths))
    benchmark.extra_info["peak MB"] = added + table.nbytes / 1e6
    benchmark.pedantic(peer.fit, [table, lengths], rounds=2)
    assert mape(peer.predict(table[:10_000]), lengths[:10_000]) == pytest.approx(1.6, abs=0.1)


@cache
def two_heads():
    numbers = UniformNumbers(count=10, max_value=10).generate(Draws(0, np.arange(5510)))
    return dpbench.features(numbers, "decssp"), MaxSSP().encode(MaxSSP().values(numbers))


def loop_of_fits(table, labels):
    """The predictions on the first rows of one fit for each output that has labels."""
    return {
        output: linear_model.Ridge(ALPHA)
        .fit(table[known], labels[known, output])
        .predict(table[:99])
        for output, known in enumerate(~np.isnan(labels.T))
        if known.any()
    }


def test_two_heads(benchmark):
    benchmark.group = "two heads, U = D = 10"
    table, labels = two_heads()
    fit = benchmark(Ridge().fit, Examples.from_arrays(table, labels))
    assert fit.weights.shape == (550, 200)


def test_two_heads_scikit_learn(benchmark):
    benchmark.group = "two heads, U = D = 10"
    table, labels = two_heads()
    theirs = benchmark.pedantic(loop_of_fits, [table.astype(float), labels.astype(float)], rounds=2)
    ours = Ridge().fit(Examples.from_arrays(table, labels)).predict(table[:99].astype(float))
    np.testing.assert_allclose(ours[:, list(theirs)].T, list(theirs.values()), atol=1e-6)


@pytest.fixture(params=[(9, 100_000, 500), (10, 100_000, 1000), (10, 100_000, 100)], ids=str)
def elimination(request, benchmark):
    """A step of tour building: the table, the paths to each city, and how many cells to keep."""
    n, rows, select = request.param
    instances = cities(rows, n)
    table = dpbench.features(instances, "maxtsp")
    benchmark.group = f"elimination, {rows:,} rows, {table.shape[1]:,} to {select:,} features"
    return table, ShortestTour().answers(instances), select


def test_elimination(benchmark, elimination):
    table, labels, select = elimination
    fit = benchmark.pedantic(
        Ridge(select=select).fit, [Examples.from_arrays(table, labels)], rounds=2
    )
    assert len(fit.columns) == select


def test_elimination_scikit_learn(benchmark, elimination):
    table, labels, select = elimination
    peer = RFE(linear_model.Ridge(ALPHA), n_features_to_select=select, step=0.1)
    benchmark.pedantic(peer.fit, [table.astype(float), labels])
    ours = Ridge(select=select).fit(Examples.from_arrays(table, labels))
    np.testing.assert_array_equal(ours.columns, np.flatnonzero(peer.support_))
