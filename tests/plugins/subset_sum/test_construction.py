"""Building subsets with the generic decoders."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpbench import Decoder
from dpbench.registry import installed
from dpbench_subset_sum import MaxSSP, MinSSP, Numbers
from dpbench_subset_sum.subsets import unpack

KINDS = pytest.mark.parametrize("kind", [MaxSSP, MinSSP])


def build(numbers, target, width, distort=lambda answers, size: answers):
    def oracle(question):
        exact = target.decode(target.encode(target.answers(numbers.take(*question))))
        assert question.keep.shape[1] in target.lesson_sizes(numbers)
        return distort(exact, question.keep.shape[1])

    spec = {"name": "beam", "width": width} if width > 1 else "greedy"
    return installed().create(Decoder, spec).decode(numbers, target, oracle)


@KINDS
@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    count=st.sampled_from([1, 2, 3, 7, 16, 17, 35]),
    bound=st.integers(1, 9),
    width=st.sampled_from([1, 2, 5]),
    total=st.none() | st.integers(1, 40),
)
def test_exact_answers_reach_the_optimum(kind, count, bound, width, total):
    values = np.random.default_rng([count, bound]).integers(1, bound + 1, (3, count))
    numbers, target = Numbers.from_values(values, bound), kind(sum=total)
    achieved = target.score(numbers, build(numbers, target, width))
    np.testing.assert_array_equal(achieved, target.values(numbers))


@KINDS
def test_ties_skip_the_number(kind):
    subsets = build(Numbers.from_values([2, 2, 2, 2]), kind(sum=4), 1)
    assert unpack(subsets, 4).ravel().tolist() == [True, True, False, False]


@KINDS
@pytest.mark.parametrize("width", [1, 3, 40])
@pytest.mark.parametrize("later", [1, np.nan])
def test_a_failed_search_never_says_unreachable(kind, width, later):
    numbers, target = Numbers.from_values([8, 6, 4, 2]), kind()

    def claim_every_sum(answers, size):
        return np.full_like(answers, 1 if size == 4 else later)

    achieved = target.score(numbers, build(numbers, target, width, claim_every_sum))
    assert np.isinf(achieved[np.isnan(target.values(numbers))]).all()


@pytest.mark.parametrize("width", [1, 3])
def test_the_whole_instances_answer_decides_what_is_unreachable(width):
    def deny_every_sum(answers, size):
        return answers * np.nan if size == 3 else answers

    assert not build(Numbers.from_values([3, 2, 1]), MaxSSP(), width, deny_every_sum).any()


@KINDS
def test_a_beam_of_all_subsets_needs_no_good_sizes(kind):
    random = np.random.default_rng(0)
    numbers, target = Numbers.from_values(random.integers(1, 7, (20, 6))), kind()

    def scramble(answers, size):
        return answers + random.normal(0, 5, answers.shape)

    optimal = target.values(numbers)
    greedy, beam = (target.score(numbers, build(numbers, target, w, scramble)) for w in (1, 32))
    assert not np.array_equal(greedy, optimal, equal_nan=True)
    np.testing.assert_array_equal(beam, optimal)
