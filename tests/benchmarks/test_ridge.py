"""Readouts beside scikit-learn and reservoirpy, on all cores and the same ready features."""

from functools import partial

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.feature_selection import RFE

import dpbench
from dpbench import Draws, Examples
from dpbench_readouts.ridge import Ridge
from dpbench_readouts.scikit import ScikitLearn
from dpbench_readouts.stacked import Stacked
from dpbench_subset_sum import MaxSSP, UniformNumbers
from dpbench_tsp.problems.tour_length import ShortestTour
from dpbench_tsp.source import UniformCities

ALPHA = 0.01


def cities(rows, n):
    return UniformCities(n=n).generate(Draws(7, np.arange(rows)))


@pytest.mark.parametrize(("rows", "n"), [(3000, 7), (100_000, 10)])
def test_one_output(race, rows, n):
    """The peers get float64, since in float32 they lose the fit."""
    nodes = pytest.importorskip("reservoirpy.nodes")
    table = dpbench.features(instances := cities(rows, n), "maxtsp")
    lengths, double = ShortestTour().values(instances)[:, None], table.astype(float)
    some = double[:3000]
    peers = {
        "scikit-learn": lambda: linear_model.Ridge(ALPHA).fit(double, lengths).predict(some),
        "reservoirpy": lambda: nodes.Ridge(ALPHA).fit(double, lengths).run(some),
    }
    errors = race(
        lambda: Ridge().fit(Examples.from_arrays(table, lengths)).predict(some),
        peers,
        quality=(mape := lambda found: 100 * np.abs(found.ravel() / lengths[:3000, 0] - 1).mean()),
    )
    assert mape(errors[0]) == pytest.approx(mape(errors[1]), rel=0.01)


def test_two_heads(race):
    numbers = UniformNumbers(count=10, max_value=10).generate(Draws(7, np.arange(5510)))
    table, labels = dpbench.features(numbers, "decssp"), MaxSSP().encode(MaxSSP().values(numbers))
    double, known = table.astype(float), ~np.isnan(labels.T)

    def loop_of_fits():
        sets = ((rows, column) for rows, column in zip(known, labels.T, strict=True) if rows.any())
        fits = (linear_model.Ridge(ALPHA).fit(double[r], c[r].astype(float)) for r, c in sets)
        return [fit.predict(double[:99]) for fit in fits]

    fit = partial(Ridge().fit, Examples.from_arrays(table, labels))
    ours, theirs = race(fit, {"scikit-learn": loop_of_fits})
    np.testing.assert_allclose(ours.predict(double[:99]).T[known.any(axis=1)], theirs, atol=1e-6)


def test_elimination(race):
    table = dpbench.features(instances := cities(100_000, 9), "maxtsp")
    labels, double = ShortestTour().answers(instances), table.astype(float)
    peer = RFE(linear_model.Ridge(ALPHA), n_features_to_select=500, step=0.1)
    fit = partial(Ridge(select=500).fit, Examples.from_arrays(table, labels))
    ours, theirs = race(fit, {"scikit-learn": partial(peer.fit, double, labels)})
    np.testing.assert_array_equal(ours.columns, np.flatnonzero(theirs.support_))


@pytest.mark.parametrize(
    "readout", [ScikitLearn(estimator="Ridge"), Stacked(then=Ridge())], ids=lambda r: r.name
)
def test_wrappers(race, readout):
    table = dpbench.features(instances := cities(30_000, 9), "maxtsp").astype(float)
    lengths = ShortestTour().values(instances)
    peers = {"scikit-learn": partial(linear_model.Ridge().fit, table, lengths)}
    ours, _ = race(partial(readout.fit, Examples.from_arrays(table, lengths)), peers)
    assert np.abs(ours.predict(table[:999])[:, 0] / lengths[:999] - 1).mean() < 0.02
