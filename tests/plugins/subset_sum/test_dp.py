"""Tables, values, optima and scores, against enumeration."""

import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from dpbench import InvalidSolution, TooLarge, limit_threads
from dpbench_subset_sum import DecSSP, MaxSSP, MinSSP, Numbers
from dpbench_subset_sum.subsets import pack

TARGETS = pytest.mark.parametrize(("kind", "best"), [(MaxSSP, max), (MinSSP, min)])
PAPER = Numbers.from_values([2, 5, 8, 4, 2])
seeded = settings(derandomize=True, deadline=None, max_examples=40)


@st.composite
def batches(draw):
    bound = draw(st.sampled_from([1, 2, 10, 16, 64, 70, 400]))
    shape = draw(st.integers(1, 10)), draw(st.integers(1, 7))
    values = draw(arrays(np.int64, shape, elements=st.integers(1, bound), fill=st.nothing()))
    return Numbers.from_values(values, bound)


def enumerate_sizes(values):
    """The sizes of all subsets, by their sum."""
    sizes = {}
    for size in range(1, len(values) + 1):
        for subset in combinations(values, size):
            sizes.setdefault(sum(subset), set()).add(size)
    return sizes


def best_sizes(numbers, best, sums):
    found = map(enumerate_sizes, numbers.values.tolist())
    return [[best(sizes.get(total, [np.nan])) for total in sums] for sizes in found]


def assert_solves(target, numbers, expected):
    np.testing.assert_array_equal(target.values(numbers), expected)
    np.testing.assert_array_equal(target.score(numbers, target.optimum(numbers)), expected)


@seeded
@given(batches())
def test_table_matches_enumeration(numbers):
    table, names = DecSSP().features(numbers), DecSSP().names(numbers)
    assert table.dtype == np.uint8
    assert table.shape[1] == len(names) == DecSSP().width(numbers)
    for values, row in zip(numbers.values.tolist(), table, strict=True):
        prefixes = range(1, len(values) + 1)
        reached = {f"decssp[{i},{j}]" for i in prefixes for j in enumerate_sizes(values[:i])}
        assert row.tolist() == [name in reached for name in names]


def test_only_prefixes_are_located():
    table = DecSSP().features(PAPER)
    keep, columns = np.array([[0, 1, 2]]), np.arange(3, 48, 2)
    own = DecSSP().select(PAPER.take(slice(None), keep), columns)
    assert np.array_equal(table[0, DecSSP().locate(PAPER, keep, columns)], own)
    assert DecSSP().locate(PAPER, np.array([[0, 1, 2], [0, 1, 3]]), columns) is None


@TARGETS
@seeded
@given(numbers=batches(), total=st.integers(1, 150))
def test_values_and_optima_match_enumeration(kind, best, numbers, total):
    assert_solves(kind(), numbers, best_sizes(numbers, best, range(1, numbers.max_sum + 1)))
    assert_solves(kind(sum=total), numbers, best_sizes(numbers, best, [total]))


@TARGETS
@pytest.mark.parametrize("count", [16, 17, 32, 50])
def test_subsets_of_several_words(kind, best, count):
    numbers = Numbers.from_values(np.random.default_rng(count).integers(2, 12, (9, count)))
    expected = []
    for values in numbers.values.tolist():
        pairs = {(0, 0)}
        for value in values:
            pairs |= {(total + value, size + 1) for total, size in pairs}
        sizes = dict(sorted(pairs, reverse=best is min))
        expected.append([sizes.get(total, np.nan) for total in range(1, numbers.max_sum + 1)])
    assert_solves(kind(), numbers, expected)
    assert_solves(kind(sum=77), numbers, np.array(expected)[:, 76:77])


def test_threads_do_not_change_results():
    numbers = Numbers.from_values(np.random.default_rng(0).integers(1, 21, (1001, 20)))
    for compute in DecSSP().features, MaxSSP().values, MinSSP().optimum:
        with limit_threads(1):
            alone = compute(numbers)
        np.testing.assert_array_equal(compute(numbers), alone)


@pytest.mark.parametrize(
    ("target", "value", "solution"),
    [(MaxSSP(sum=13), 4, [1, 2, 4, 5]), (MinSSP(sum=13), 2, [2, 3]), (MaxSSP(sum=18), None, None)],
)
def test_the_papers_example(target, value, solution):
    described = target.describe(PAPER, target.values(PAPER), target.optimum(PAPER))
    assert json.dumps(described) == json.dumps(
        {"sum": target.sum, "value": value, "solution": solution}
    )


def test_all_sums_are_described():
    numbers, target = Numbers.from_values([3, 1]), MinSSP()
    assert target.describe(numbers, target.values(numbers), target.optimum(numbers)) == {
        "sum": [1, 2, 3, 4, 5, 6],
        "value": [1, None, 1, 2, None, None],
        "solution": [[2], None, [1], [1, 2], None, None],
    }


@pytest.mark.parametrize(
    ("target", "missed"), [(MaxSSP(sum=13), -np.inf), (MinSSP(sum=13), np.inf)]
)
def test_score_tells_hits_misses_and_unreachable_apart(target, missed):
    members = np.array([[0, 1, 1, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0]], bool)[:, :, None]
    scores = target.score(PAPER.take(np.zeros(3, int)), pack(members))
    np.testing.assert_array_equal(scores, [[2], [missed], [np.nan]])


@pytest.mark.parametrize(
    "subsets",
    [np.full((1, 1, 1), 32, np.uint16), np.ones((1, 1, 2), np.uint16), np.ones((1, 1, 1))],
)
def test_malformed_solutions_are_refused(subsets):
    with pytest.raises(InvalidSolution):
        MaxSSP(sum=13).score(PAPER, subsets)


def test_large_values_with_one_sum():
    numbers = Numbers.from_values([10**14, *range(10**6, 10**6 + 49)])
    assert_solves(MinSSP(sum=3 * 10**6 + 3), numbers, [[3]])
    assert_solves(MinSSP(sum=3 * 10**6 + 2), numbers, [[np.nan]])
    assert_solves(MaxSSP(sum=10**30), PAPER, [[np.nan]])


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (MaxSSP().optimum, "ask for one sum"),
        (MaxSSP(sum=10**9).values, "the sum 1,000,000,000 is past"),
        (DecSSP().features, "cells is past"),
    ],
)
def test_work_past_the_limits_is_refused(compute, message):
    with pytest.raises(TooLarge, match=message):
        compute(Numbers.from_values([10**8] * 50))
