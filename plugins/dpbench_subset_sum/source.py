"""Random lists of numbers."""

import numpy as np
from pydantic import Field

from dpbench import Adaptation, Array, Draws, Source, Unsupported
from dpbench_subset_sum.numbers import MAX_COUNT, MAX_VALUE, Numbers
from dpbench_subset_sum.subsets import pack, unpack


class UniformNumbers(Source):
    """Whole numbers drawn uniformly and sorted from largest to smallest."""

    name = "numbers"
    family = "numbers"

    count: int = Field(10, ge=1, le=MAX_COUNT)
    """The numbers in an instance: the paper's D."""
    max_value: int = Field(10, ge=1, le=MAX_VALUE)
    """The largest that a number can be: the paper's U."""

    def generate(self, draws: Draws) -> Numbers:
        values = 1 + (draws.uniform(self.count) * self.max_value).astype(np.int64)
        values.sort(axis=1)
        return Numbers(values[:, ::-1], self.max_value)

    def adapt(self, instances: Numbers) -> Adaptation:
        if instances.size != self.count:
            raise Unsupported(f"the model is for {self.count} numbers, not {instances.size}")
        if instances.max_value > self.max_value:
            raise Unsupported(
                f"the model is for numbers up to {self.max_value:,}, not {instances.max_value:,}"
            )
        order = np.argsort(-instances.values, axis=1, kind="stable")
        places = np.argsort(order, axis=1)[:, :, None]

        def own_sums(answers: Array) -> Array:
            return answers[..., : instances.max_sum] if answers.ndim > 1 else answers

        def own_order(subsets: Array) -> Array:
            return pack(np.take_along_axis(unpack(own_sums(subsets), self.count), places, axis=1))

        ordered = Numbers(instances.take(slice(None), order).values, self.max_value)
        return Adaptation(ordered, own_sums, own_order)
