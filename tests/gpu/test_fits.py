"""Ridge on a GPU against the CPU's."""

import numpy as np
import pytest

from dpbench import Examples, InputError, array_module, to_device, use_device
from dpbench_readouts.ridge import Ridge, gpu


@pytest.fixture
def narrow_panels(monkeypatch):
    monkeypatch.setattr(gpu, "PANEL", 8)


def regression(rows, width, dtype=np.float64):
    rng = np.random.default_rng(0)
    features = (3 * rng.random((rows, width))).astype(dtype)
    return features, features @ rng.normal(size=(width, 3)) + rng.normal(size=(rows, 3))


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("select", [None, 1])
@pytest.mark.parametrize(
    ("rows", "width", "dtype"),
    [(20, 50, np.float32), (300, 16, np.uint8), (300, 1, np.float64), (4000, 27, np.float32)],
)
def test_fits_agree(cuda, narrow_panels, rows, width, dtype, select, masked):
    features, labels = regression(rows, width, dtype)
    features[:, 3::9] = 1
    if masked:
        labels[::2, 1] = labels[::7, 2] = np.nan
    ridge, examples = Ridge(select=select), Examples.from_arrays(features, labels)
    with cuda():
        found = ridge.fit(examples)
    expected = ridge.fit(examples)
    np.testing.assert_array_equal(found.columns, expected.columns)
    np.testing.assert_allclose(found.weights, expected.weights, atol=1e-8)
    np.testing.assert_allclose(found.bias, expected.bias, atol=1e-8)


@pytest.mark.parametrize("rows", [9, 200])
def test_a_singular_matrix_gives_the_least_weights(cuda, narrow_panels, rows):
    features, labels = regression(rows, 10)
    features = np.hstack([features, features])
    with cuda():
        found = Ridge(alpha=0).fit(Examples.from_arrays(features, labels))
    least = np.linalg.lstsq(features - features.mean(axis=0), labels, rcond=1e-10)[0]
    np.testing.assert_allclose(found.weights, least, atol=1e-7)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("rows", [3, 100])
def test_features_that_are_not_finite_are_refused(cuda, rows):
    features, labels = regression(rows, 20)
    features[1, 2] = np.nan
    with cuda(), pytest.raises(InputError, match="a feature is NaN"):
        Ridge().fit(Examples.from_arrays(features, labels))


@pytest.mark.parametrize(("gigabytes", "expected"), [(80, 53_248), (40, 4096)])
def test_the_papers_elimination_is_screened_unless_the_gpu_holds_it(stand_in, gigabytes, expected):
    stand_in.memory.total = gigabytes * 10**9
    for select in 100, 2000, 4000:
        ridge = Ridge(select=select, cpu_candidates=4096)
        assert [ridge._candidates(width) for width in (2304, 5120, 53_248)] == [2304, 4096, 4096]
        with use_device("cuda"):
            assert ridge._candidates(53_248) == expected
            assert ridge.memory(500_000, 53_248) < stand_in.memory.total


@pytest.mark.gpu
def test_a_gram_matrix_with_more_entries_than_32_bits_count(real_gpu):
    width = 53_248
    features, right = np.random.default_rng(0).random((2, 64, width))
    with use_device("cuda"):
        if Ridge(select=1)._candidates(width) < width:
            pytest.skip("needs a GPU of 60 GB")
        resident = to_device(features)
        gram = array_module(resident).zeros((width, width))
        gpu.rank_update(1, resident, 1, gram)
        matrix = gpu.centred(gram, resident.sum(axis=0), len(features), np.arange(width))
        solution = gpu.substitute(gpu.cholesky(matrix, 1.0), right.T)
    centred = features - features.mean(axis=0)
    np.testing.assert_allclose(centred.T @ (centred @ solution) + solution, right.T, atol=1e-7)
