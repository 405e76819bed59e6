"""A reservoir whose features are the cells of a circuit."""

from abc import abstractmethod
from typing import Any

import numpy as np

from dpbench.dp.circuit import Circuit
from dpbench.interfaces.instances import Array
from dpbench.interfaces.reservoir import Reservoir


class CircuitReservoir(Reservoir):
    """State `circuit` and `weights`, and the rest follows from the wiring.

    Column c is cell c. To leave the last cells out, override `width`.
    """

    @abstractmethod
    def circuit(self, size: int) -> Circuit:
        """The circuit for instances with this many items."""

    @abstractmethod
    def weights(self, instances: Any) -> Array:
        """The circuit's inputs, (batch, ...), which are numbered in row-major order."""

    def width(self, like: Any) -> int:
        circuit = self.circuit(like.size)
        circuit.require_memory()
        return circuit.cells

    def features(self, instances: Any) -> Array:
        return self.select(instances, None)

    def select(self, instances: Any, columns: Array | None) -> Array:
        cells = np.arange(self.width(instances)) if columns is None else columns
        weights = self.weights(instances).reshape(len(instances), -1)
        return self.circuit(instances.size).evaluate(weights, cells)

    def ranking(self, like: Any) -> Array:
        """The thinnest layers first: in a DP over subsets, the smallest and the largest subsets."""
        layers = self.circuit(like.size).wiring.layers[: self.width(like)]
        return np.lexsort((layers, np.bincount(layers)[layers]))
