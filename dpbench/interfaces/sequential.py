"""A target whose solutions can be built move by move from the values of subproblems."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from dpbench.interfaces.instances import Array
from dpbench.interfaces.source import Draws
from dpbench.interfaces.target import Target


class Question(NamedTuple):
    """Asks for the answers of the sub-instances `instances.take(rows, keep)`."""

    rows: Array
    keep: Array


class SequentialTarget(Target):
    """One readout is trained for each size of sub-instance, and a decoder consults them in turn.

    States are arrays of shape (searches, beams, ...): one search for each instance and query,
    with the partial solutions that the decoder keeps for it. The rest is the target's own.
    """

    @abstractmethod
    def lesson_sizes(self, like: Any) -> Sequence[int]:
        """The sizes of the sub-instances that `ask` asks about."""

    @abstractmethod
    def lesson(self, instances: Any, size: int, draws: Draws) -> Array:
        """The `keep` of one sub-instance of each instance, to train on."""

    def answers(self, subinstances: Any) -> Array:
        """The exact values that `rank` needs, (batch, answers). They pass through `encode`."""
        return self.values(subinstances)

    @abstractmethod
    def start(self, instances: Any) -> Array:
        """The empty solutions, with one beam."""

    @abstractmethod
    def ask(self, instances: Any, states: Array, step: int) -> Question | None:
        """What must be known to make move number `step`, or None if no choice is left."""

    @abstractmethod
    def rank(self, instances: Any, states: Array, step: int, answers: Array) -> Array:
        """The priority of every move, (searches, beams, moves). The lowest, then first, is best."""

    @abstractmethod
    def advance(self, instances: Any, states: Array, step: int, moves: Array) -> Array:
        """The states after `moves`, (searches, beams). It may overwrite `states`."""

    @abstractmethod
    def finish(self, instances: Any, states: Array) -> Array:
        """The best solution of each search, in the form that `score` takes."""
