import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.special import expit
from sklearn.preprocessing import PolynomialFeatures

import dpbench
from dpbench_features.concat import Concat
from dpbench_features.polynomial import Polynomial
from dpbench_tsp import Cities
from dpbench_tsp.problems.matching import Matchings
from dpbench_tsp.problems.tours import LongestPaths

POINTS = np.random.default_rng(0).random((20, 5, 2))
CITIES = Cities.from_points(POINTS)


@pytest.mark.parametrize("degree", [1, 2, 4])
def test_monomials_are_those_of_scikit_learn(degree):
    peer = PolynomialFeatures(degree, include_bias=False)
    truth = peer.fit_transform(np.array([pdist(points) for points in POINTS]))
    reservoir = Polynomial(degree=degree, of="distances")
    np.testing.assert_allclose(reservoir.features(CITIES), truth)
    powers = [
        [name.split("·").count(f"distances[{k}]") for k in range(10)]
        for name in reservoir.names(CITIES)
    ]
    assert powers == peer.powers_.tolist()


def test_an_elm_is_an_activation_of_an_affine_map():
    tanh = dpbench.features(CITIES, {"name": "elm", "width": 30, "weights": "uniform"})
    inputs = np.column_stack([POINTS.reshape(20, -1), np.ones(20)])
    layer, residuals, *_ = np.linalg.lstsq(inputs, np.arctanh(tanh))
    assert residuals.max() < 1e-15
    assert 0.9 < np.abs(layer).max() <= 1
    sigmoid = {"name": "elm", "width": 30, "weights": "uniform", "activation": "sigmoid"}
    np.testing.assert_allclose(dpbench.features(CITIES, sigmoid), expit(inputs @ layer))


def test_concatenated_tables_can_still_be_sliced():
    both, keep = Concat(parts=(LongestPaths(), Matchings())), np.array([[0, 2, 3, 4]])
    table, own = both.features(CITIES), both.features(CITIES.take(slice(None), keep))
    assert table.shape[1] == 32 + 15
    np.testing.assert_array_equal(
        table[:, both.locate(CITIES, keep, np.arange(own.shape[1]))[0]], own
    )
