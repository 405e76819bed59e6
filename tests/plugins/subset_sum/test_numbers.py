import numpy as np
import pytest

from dpbench import Draws, InputError, TooLarge, Unsupported
from dpbench_subset_sum import MaxSSP, MinSSP, Numbers, UniformNumbers


def test_values_keep_their_order_and_are_copied():
    given = np.array([2, 5, 8, 4, 2])
    numbers = Numbers.from_values(given)
    given[0] = 0
    assert numbers.values.tolist() == [[2, 5, 8, 4, 2]]
    assert (len(numbers), numbers.size, numbers.max_value) == (1, 5, 8)


@pytest.mark.parametrize(
    ("values", "max_value", "error", "message"),
    [
        ([3, 0], None, InputError, "positive and whole; found 0"),
        ([3, -2], None, InputError, "found -2"),
        ([3, 2.5], None, InputError, "found 2.5"),
        ([3, np.nan], None, InputError, "found nan"),
        ([3, np.inf], None, TooLarge, "past the limit"),
        ([3, 10**15], None, TooLarge, "past the limit"),
        ([3, 10**30], None, InputError, "from 1 to"),
        (["3"], None, InputError, "must be whole"),
        ([True], None, InputError, "must be whole"),
        ([], None, InputError, "none empty"),
        ([[[1]]], None, InputError, "one or two axes"),
        ([[1, 2], [3]], None, InputError, "equal length"),
        ([1] * 10_001, None, TooLarge, "10,001 numbers"),
        ([3, 7], 6, InputError, "at least 7"),
        ([3, 7], 7.5, InputError, "max_value must be whole"),
    ],
)
def test_bad_values_are_refused(values, max_value, error, message):
    with pytest.raises(error, match=message):
        Numbers.from_values(values, max_value)


def test_take_keeps_the_order_and_the_bound():
    numbers = Numbers.from_rows(np.array([[9.0, 1, 4], [2, 3, 5]]))
    assert numbers.take(slice(None), np.array([[2, 1]])).values.tolist() == [[4, 1], [5, 3]]
    part = numbers.take(np.array([1, 0]), np.array([[0], [2]]))
    assert part.values.tolist() == [[2], [4]]
    assert part.vectors().tolist() == [[2 / 9], [4 / 9]]


def test_source_is_uniform_descending_and_independent_of_chunks():
    source = UniformNumbers(count=6, max_value=4)
    values = source.generate(Draws(0, np.arange(4000))).values
    assert (np.diff(values) <= 0).all()
    assert np.bincount(values.ravel()) / values.size == pytest.approx([0, *[0.25] * 4], abs=0.01)
    assert np.array_equal(source.generate(Draws(0, np.array([7, 90]))).values, values[[7, 90]])


@pytest.mark.parametrize("target", [MaxSSP(), MinSSP(), MaxSSP(sum=13), MinSSP(sum=150)])
def test_adapted_answers_are_restored_to_the_files_order_and_sums(target):
    own = Numbers.from_values(np.random.default_rng(0).integers(1, 8, (3, 18)))
    adaptation = UniformNumbers(count=18, max_value=10).adapt(own)
    adapted = adaptation.instances
    assert adapted.max_value == 10
    assert adapted.values.tolist() == [sorted(row, reverse=True) for row in own.values.tolist()]
    restored = adaptation.restore_solutions(target.optimum(adapted))
    np.testing.assert_array_equal(target.score(own, restored), target.values(own))
    restored = adaptation.restore_values(target.values(adapted))
    np.testing.assert_array_equal(restored, target.values(own))


@pytest.mark.parametrize(
    ("values", "message"), [([1, 2], "for 3 numbers, not 2"), ([1, 11, 2], "up to 10, not 11")]
)
def test_adapt_refuses_what_the_model_does_not_fit(values, message):
    with pytest.raises(Unsupported, match=message):
        UniformNumbers(count=3).adapt(Numbers.from_values(values))
