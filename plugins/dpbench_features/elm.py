"""Random features."""

from functools import lru_cache
from typing import Literal

import numpy as np
from pydantic import Field

from dpbench import Array, Instances, Reservoir, parallel


class ExtremeLearningMachine(Reservoir):
    """One hidden layer with fixed random weights (Huang, Zhu and Siew)."""

    name = "elm"

    units: int = Field(256, ge=1, alias="width")
    """The number of hidden units."""
    activation: Literal["tanh", "sigmoid"] = "tanh"
    """The nonlinearity."""
    weights: Literal["normal", "uniform"] = "normal"
    """Weights and biases are standard normal, or uniform on [-1, 1]."""
    of: str = "inputs"
    """The view of the instances that it reads, such as inputs or distances."""
    seed: int = Field(0, ge=0)
    """Of the weights."""

    def width(self, like: Instances) -> int:
        return self.units

    def features(self, instances: Instances) -> Array:
        inputs = instances.vectors(self.of)
        layer = _layer(self.weights, self.seed, inputs.shape[1] + 1, self.units)
        halved = self.activation == "sigmoid"  # sigmoid(x) = (1 + tanh(x / 2)) / 2, and faster.
        hidden = np.column_stack([inputs, np.ones(len(inputs))]) / (1 + halved) @ layer
        grain = 1 + 50_000 // self.units

        def activate(rows: slice) -> None:
            for start in range(rows.start, rows.stop, grain):  # A block stays in the cache.
                block = hidden[start : min(start + grain, rows.stop)]
                np.tanh(block, out=block)
                if halved:
                    block *= 0.5
                    block += 0.5

        parallel(activate, len(hidden), grain)
        return hidden


@lru_cache(maxsize=4)
def _layer(distribution: str, seed: int, inputs: int, units: int) -> Array:
    generator, shape = np.random.default_rng(seed), (units, inputs)
    normal = distribution == "normal"
    return (generator.standard_normal(shape) if normal else generator.uniform(-1, 1, shape)).T
