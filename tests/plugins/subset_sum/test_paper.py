"""The paper's setting: U = D = 10, ten training rows for each feature, and a penalty of 0.01."""

from types import SimpleNamespace

import numpy as np
import pytest

from dpbench import Decoder, Draws, Examples, Readout
from dpbench.registry import installed
from dpbench_subset_sum import DecSSP, MaxSSP, MinSSP, UniformNumbers


@pytest.mark.parametrize(
    ("target", "published", "tolerance", "unrounded"),
    [(MaxSSP(), 91.8, 0.8, 98.8), (MinSSP(), 99.5, 0.3, 99.7)],
)
def test_table_2(target, published, tolerance, unrounded):
    draws = Draws(1, np.arange(5510))
    train, test = map(UniformNumbers().generate, [draws, Draws(2, np.arange(2000))])
    ridge = installed().create(Readout, {"name": "ridge", "alpha": 0.01})
    readouts = {}
    for size in target.lesson_sizes(train):
        lesson = train.take(slice(None), target.lesson(train, size, draws))
        labels = target.encode(target.answers(lesson))
        readouts[size] = ridge.fit(Examples.from_arrays(DecSSP().features(lesson), labels))

    def oracle(question):
        asked = test.take(*question)
        readout = readouts[asked.size]
        return target.decode(readout.predict(DecSSP().select(asked, readout.columns)))

    def accuracy(rounding):
        greedy = installed().create(Decoder, {"name": "greedy", "round": rounding})
        achieved = target.score(test, greedy.decode(test, target, oracle))
        sample = SimpleNamespace(instances=test, values=target.values(test))
        return target.judge_solutions(achieved, sample)[0].samples.mean()

    assert accuracy(rounding=True) == pytest.approx(published, abs=tolerance)
    assert accuracy(rounding=False) >= unrounded
