"""Controls, which show how much of a reservoir's accuracy needs no meaningful table."""

import numpy as np
from pydantic import Field

from dpbench import Array, Instances, Reservoir
from dpbench_features.transform import Transform


class Mean(Reservoir):
    """One constant feature, so that a readout predicts the mean of its training labels."""

    name = "mean"

    def features(self, instances: Instances) -> Array:
        return np.zeros((len(instances), 1), np.float32)

    def names(self, like: Instances) -> list[str]:
        return ["constant"]


class Scrambled(Transform):
    """The same reservoir on inputs that one fixed permutation has scrambled."""

    name = "scrambled"

    seed: int = Field(0, ge=0)
    """Of the permutation."""

    def features(self, instances: Instances) -> Array:
        return self.select(instances, None)

    def select(self, instances: Instances, columns: Array | None) -> Array:
        return self.of.select(instances.scrambled(self.seed), columns)

    def width(self, like: Instances) -> int:
        return self.of.width(like)

    def names(self, like: Instances) -> list[str]:
        return self.of.names(like)

    def ranking(self, like: Instances) -> Array:
        return self.of.ranking(like)

    def layers(self, like: Instances) -> Array:
        return self.of.layers(like)

    def head(self, like: Instances, depth: int) -> tuple[Array, Array]:
        return self.of.head(like, depth)

    def head_features(self, instances: Instances, depth: int) -> Array:
        return self.of.head_features(instances.scrambled(self.seed), depth)
