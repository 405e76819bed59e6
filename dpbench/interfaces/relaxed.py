"""Solutions as one choice for each item, learnt without labels from a differentiable loss.

Arrays here have one row for each item, those of all instances in a row.
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from dpbench.errors import Unsupported
from dpbench.interfaces.decoder import Decoder, Oracle
from dpbench.interfaces.instances import Array
from dpbench.interfaces.readout import Examples, Predictor, Readout
from dpbench.interfaces.sequential import SequentialTarget
from dpbench.interfaces.target import Target


class RelaxedTarget(Target):
    """Its solutions are the corners of a cube of beliefs, (items, outputs), from 0 to 1."""

    @property
    def outputs(self) -> int:
        """The number of beliefs about each item."""
        return 1

    @abstractmethod
    def energy(self, instances: Any, beliefs: Array) -> tuple[Array, Array]:
        """Each instance's loss, (batch,), and its gradient, shaped like `beliefs`."""

    @abstractmethod
    def beliefs(self, instances: Any, solutions: Array) -> Array:
        """The corners that stand for some solutions."""


class Head(Readout):
    """A readout from each item's features to the logits of its beliefs."""

    @abstractmethod
    def fit_items(
        self, batch: Callable[[Array], tuple[Any, Array]], rows: int, target: RelaxedTarget
    ) -> Predictor:
        """Lower the energy of `rows` instances. `batch(some)` gives those, and their features."""

    def fit(self, examples: Examples) -> Predictor:
        raise Unsupported(f"{self.name} scores items, so it needs a decoder that rounds scores")


class Rounder(Decoder):
    """A decoder from the items' logits to solutions."""

    @abstractmethod
    def round(self, instances: Any, target: RelaxedTarget, logits: Array) -> Array:
        """Solutions, in the form that `target.score` takes."""

    def decode(self, instances: Any, target: SequentialTarget, oracle: Oracle) -> Array:
        raise Unsupported(f"{self.name} rounds the scores of items, which this model does not give")
