"""The table, the exact DPs, construction and judging, on one thread and the same instances."""

from types import SimpleNamespace

import numpy as np
import pytest

from dpbench import Decoder, Draws, limit_threads
from dpbench.registry import installed
from dpbench_subset_sum import DecSSP, MaxSSP, MinSSP, UniformNumbers

DPS = {
    "decssp": DecSSP().features,
    "maxssp-sizes": MaxSSP().values,
    "maxssp-subsets": MaxSSP().optimum,
    "minssp-subsets": MinSSP().optimum,
}


@pytest.fixture(params=[10, 20])
def draw(request, benchmark):
    """Draws instances with U = D."""
    benchmark.group = f"subset sum, U = D = {request.param}"
    source = UniformNumbers(count=request.param, max_value=request.param)
    with limit_threads(1):
        yield lambda rows, seed=0: source.generate(Draws(seed, np.arange(rows)))


@pytest.mark.parametrize("dp", DPS)
def test_dp(benchmark, draw, dp):
    numbers = draw(2000)
    alone = DPS[dp](numbers.take(slice(1999, None)))
    np.testing.assert_array_equal(benchmark(DPS[dp], numbers)[1999:], alone)


def test_greedy_search_given_the_answers(benchmark, draw):
    numbers, target = draw(2000), MaxSSP()
    sizes = target.lesson_sizes(numbers)
    answers = {
        size: target.answers(numbers.take(slice(None), np.arange(size)[None])) for size in sizes
    }
    greedy = installed().create(Decoder, "greedy")
    subsets = benchmark(greedy.decode, numbers, target, lambda asked: answers[asked.keep.shape[1]])
    np.testing.assert_array_equal(target.score(numbers, subsets), answers[numbers.size])


def test_judging(benchmark, draw):
    target = MaxSSP()
    samples = draw(2000), draw(10 * DecSSP().width(draw(1)), seed=1)
    test, train = (SimpleNamespace(instances=s, values=target.values(s)) for s in samples)
    measures = benchmark(target.judge_values, test.values, test, train)
    assert measures[0].samples.mean() == 100
