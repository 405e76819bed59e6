"""Random features."""

from functools import lru_cache
from typing import Literal

import numpy as np
from pydantic import Field

from dpbench import Array, Instances, Reservoir, array_module, parallel, to_device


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
        hidden = np.matmul(*self._factors(instances))
        grain = 1 + 50_000 // self.units

        def activate(rows: slice) -> None:
            for start in range(rows.start, rows.stop, grain):  # A block stays in the cache.
                self._activate(hidden[start : min(start + grain, rows.stop)])

        parallel(activate, len(hidden), grain)
        return hidden

    def features_on_gpu(self, instances: Instances) -> Array:
        inputs, layer = map(to_device, self._factors(instances))
        return self._activate(inputs @ layer)

    def _factors(self, instances: Instances) -> tuple[Array, Array]:
        inputs = np.column_stack([instances.vectors(self.of), np.ones(len(instances))])
        layer = _layer(self.weights, self.seed, inputs.shape[1], self.units)
        return inputs / 2 if self.activation == "sigmoid" else inputs, layer

    def _activate(self, sums: Array) -> Array:
        array_module(sums).tanh(sums, out=sums)
        if self.activation == "sigmoid":  # sigmoid(x) = (1 + tanh(x / 2)) / 2, and faster.
            sums *= 0.5
            sums += 0.5
        return sums


@lru_cache(maxsize=4)
def _layer(distribution: str, seed: int, inputs: int, units: int) -> Array:
    generator, shape = np.random.default_rng(seed), (units, inputs)
    normal = distribution == "normal"
    return (generator.standard_normal(shape) if normal else generator.uniform(-1, 1, shape)).T
