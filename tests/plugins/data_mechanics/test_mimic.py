from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import chisquare

import dpbench
from dpbench_data_mechanics import Mimic, mimic

ENTRIES = st.sampled_from(
    [st.integers(-3, 9), st.integers(0, 10**6), st.floats(-1e6, 1e6), st.sampled_from([0.5, 1e9])]
)


@st.composite
def problems(draw, symmetric):
    height = draw(st.integers(1, 11))
    width = height if symmetric else draw(st.integers(1, 11))
    matrix = draw(arrays(np.float64, (height, width), elements=draw(ENTRIES), fill=st.nothing()))
    labels = [draw(arrays(np.int64, n, elements=st.sampled_from([0, 2, 7]))) for n in matrix.shape]
    if symmetric:
        return np.triu(matrix, 1) + np.triu(matrix, 1).T, labels[0], None
    return matrix, *labels


def draw(matrix, rows, columns=None, count=3, seed=0):
    return np.concatenate(list(Mimic(matrix, rows, columns).batches(count, seed)))


@given(problems(symmetric=False) | problems(symmetric=True), st.integers(0, 2**60))
def test_every_block_keeps_its_margins_and_its_range(problem, seed):
    matrix, rows, columns = problem
    model = Mimic(*problem)
    counted = ~np.eye(*matrix.shape, dtype=bool) | (columns is not None)
    columns = rows if columns is None else columns
    for copy, a, b in product(draw(*problem, seed=seed), set(rows), set(columns)):
        block = np.ix_(rows == a, columns == b)
        old, new = ((model.categories(own) * counted)[block] for own in (matrix, copy))
        assert old.sum(axis=0).tolist() == new.sum(axis=0).tolist()
        assert old.sum(axis=1).tolist() == new.sum(axis=1).tolist()
        old, new = old[counted[block]], new[counted[block]]
        assert all(old.min() <= category <= old.max() for category in new)


@given(problems(symmetric=True))
def test_a_symmetric_matrix_stays_so(problem):
    for copy in draw(*problem):
        assert np.array_equal(copy, copy.T)
        assert not copy.diagonal().any()


@given(problems(symmetric=False))
def test_values_lie_in_the_bins_and_never_in_their_gaps(problem):
    model = Mimic(*problem)
    assert (model.bins[1:, 0] > model.bins[:-1, 1]).all()
    for values in (problem[0], draw(*problem)):
        low, high = np.moveaxis(model.bins[model.categories(values)], -1, 0)
        assert ((low <= values) & (values <= high)).all()


def test_small_integers_keep_their_own_sums():
    matrix, labels = np.random.default_rng(0).poisson(4, (12, 12)) - 2, np.arange(12) % 2
    copies = draw(matrix, labels, labels)
    assert (copies != matrix).mean() > 0.3
    assert (copies[:, ::2, 1::2].sum(axis=1) == matrix[::2, 1::2].sum(axis=0)).all()
    assert (copies[:, ::2, 1::2].sum(axis=2) == matrix[::2, 1::2].sum(axis=1)).all()


def expect_uniform(copies, possible):
    seen = Counter(copy.astype(int).tobytes() for copy in copies)
    assert set(seen) == {matrix.astype(int).tobytes() for matrix in possible}
    assert chisquare(list(seen.values())).pvalue > 0.001


@pytest.mark.parametrize(
    "rows", [[[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]], [[1, 1, 0, 0, 1], [0, 0, 1, 1, 1]]]
)
def test_a_layer_is_uniform_among_those_with_its_margins(rows):
    layer = np.array(rows)
    every = np.array(list(product((0, 1), repeat=layer.size))).reshape(-1, *layer.shape)
    same = (every.sum(1) == layer.sum(0)).all(1) & (every.sum(2) == layer.sum(1)).all(1)
    expect_uniform(draw(layer, *(np.zeros(n, int) for n in layer.shape), count=3000), every[same])


def test_a_graph_is_uniform_among_those_with_its_degrees():
    def graph(edges):
        upper = np.zeros((6, 6), int)
        upper[*zip(*edges, strict=True)] = 1
        return upper + upper.T

    path = graph([(k, k + 1) for k in range(5)])
    every = map(graph, combinations(combinations(range(6), 2), 5))
    same = [other for other in every if (other.sum(0) == path.sum(0)).all()]
    expect_uniform(draw(path, np.zeros(6, int), count=3000), same)


def test_a_mimicry_depends_on_the_seed_and_its_number_alone(monkeypatch):
    problem = np.random.default_rng(0).random((60, 60)), np.arange(60) % 3, np.arange(60) % 4
    many = draw(*problem, count=9)
    assert not np.array_equal(many, draw(*problem, count=9, seed=1))
    monkeypatch.setattr(mimic, "_ENTRIES_AT_ONCE", 5000)
    with dpbench.limit_threads(1):
        assert np.array_equal(many[:5], draw(*problem, count=5))


@pytest.mark.parametrize(
    ("matrix", "message"),
    [([[0, 1], [2, 0]], "asymmetric"), ([[0, np.nan], [1, 0]], "finite"), ([[0]], "a label")],
)
def test_a_matrix_that_cannot_be_mimicked_is_refused(matrix, message):
    with pytest.raises(dpbench.InputError, match=message):
        Mimic(np.array(matrix), np.zeros(2, int))
