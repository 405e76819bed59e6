import numpy as np
import pytest
from sklearn import linear_model

from dpbench import Examples
from dpbench_readouts.ridge import Ridge, tiles


@pytest.mark.parametrize("tile", [1, 7, 10, 30])
@pytest.mark.parametrize(("rows", "dtype"), [(12, float), (200, float), (9000, np.float32)])
def test_any_size_of_tile_gives_scikit_learns_fit(monkeypatch, tile, rows, dtype):
    monkeypatch.setattr(tiles, "TILE", tile)
    random = np.random.default_rng(0)
    features, labels = random.random((rows, 30)).astype(dtype), random.random((rows, 2))
    fit = Ridge().fit(Examples.from_arrays(features, labels))
    expected = linear_model.Ridge(0.01).fit(features.astype(float), labels)
    np.testing.assert_allclose(fit.weights, expected.coef_.T, atol=1e-6)


def test_a_failure_in_a_later_tile_is_seen(monkeypatch):
    monkeypatch.setattr(tiles, "TILE", 2)
    assert not tiles.factorise(np.diag([1.0, 1, 1, -1]).T)
