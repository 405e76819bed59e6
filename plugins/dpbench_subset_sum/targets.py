"""The largest and the smallest subset with a given sum."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from dpbench import (
    Array,
    Draws,
    InvalidSolution,
    Measure,
    Question,
    Sample,
    SequentialTarget,
    TooLarge,
)
from dpbench_subset_sum import metrics
from dpbench_subset_sum.numbers import Numbers
from dpbench_subset_sum.subsets import LEFT, WORD, WORDS, unpack, word_count

MAX_SUM, MAX_SUM_TIMES_COUNT = 10**8, 5 * 10**9
"""For one sum. At these limits the DP takes about 1 GB."""
MAX_SUMS, MAX_SUMS_TIMES_COUNT = 10**6, 10**7
"""For all sums."""


class SubsetSize(SequentialTarget):
    """Values are sizes, (batch, sums), and solutions are described in `subsets`.

    A construction's first move either goes on (0) or declares the sum unreachable (1). Each later
    move skips (0) or takes (1) one number, from the last to the first.
    """

    family = "numbers"
    sign: ClassVar[int]
    """The best subset has the lowest `sign` * size."""

    sum: int | None = Field(None, ge=1)
    """The one sum to reach. By default, every sum from 1 to count * max_value."""

    def values(self, instances: Numbers) -> Array:
        sums = self._sums(instances)
        from dpbench_subset_sum.shift import fill_sizes

        sizes = np.empty((len(instances), len(sums)), np.float32)
        return self._run_dp(fill_sizes, instances, sizes)

    def optimum(self, instances: Numbers) -> Array:
        subsets = np.empty(self._solution_shape(instances), np.uint16)
        from dpbench_subset_sum.shift import fill_subsets

        return self._run_dp(fill_subsets, instances, subsets)

    def score(self, instances: Numbers, solutions: Array) -> Array:
        """Each subset's size; NaN if it says "unreachable"; the worse infinity if it misses."""
        shape = self._solution_shape(instances)
        if solutions.shape != shape or solutions.dtype != np.uint16:
            raise InvalidSolution(
                f"subsets must be uint16 of shape {shape}, not {solutions.dtype} {solutions.shape}"
            )
        if (solutions[:, -1] >> (instances.size - 1) % WORD > 1).any():
            raise InvalidSolution(f"a subset has a member past the {instances.size} numbers")
        totals = np.einsum("bis,bi->bs", unpack(solutions, instances.size), instances.values)
        sizes = np.bitwise_count(solutions).sum(axis=1, dtype=np.float32)
        sizes[totals != self._sums(instances)] = self.sign * np.inf
        sizes[totals == 0] = np.nan
        return sizes

    def encode(self, values: Array) -> Array:
        """Two heads side by side: whether each sum is reachable, then its size if so."""
        return np.hstack([~np.isnan(values), values])

    def decode(self, outputs: Array) -> Array:
        exists, sizes = np.hsplit(outputs, 2)
        return np.where(exists >= 0.5, sizes, np.nan)

    def judge_values(self, predicted: Array, test: Sample, train: Sample) -> list[Measure]:
        rounded = np.round(predicted)
        kappas = metrics.kappas(rounded, test.values, train.values, test.instances.size)
        return self.judge_solutions(rounded, test) + kappas

    def judge_solutions(self, achieved: Array, test: Sample) -> list[Measure]:
        count = achieved.shape[1]  # A sub-instance's answers are for all sums, whatever `sum` is.
        sums = [self.sum] if self.sum and count == 1 else range(1, count + 1)
        return metrics.accuracies(achieved, test.values, sums)

    def judge_split(self, test: Sample, train: Sample) -> list[Measure]:
        return [metrics.seen_in_training(test.instances.values, train.instances.values)]

    def describe(self, instance: Numbers, value: Array, solution: Array) -> dict[str, Any]:
        """Positions count from 1. Unreachable: both are null. Missed: only the value is null."""
        sizes = [int(size) if np.isfinite(size) else None for size in value[0]]
        members = unpack(solution, instance.size)[0].T
        subsets = [(np.flatnonzero(chosen) + 1).tolist() or None for chosen in members]
        if self.sum:
            return {"sum": self.sum, "value": sizes[0], "solution": subsets[0]}
        return {"sum": list(self._sums(instance)), "value": sizes, "solution": subsets}

    def lesson_sizes(self, like: Numbers) -> range:
        return range(1, like.size + 1)

    def lesson(self, instances: Numbers, size: int, draws: Draws) -> Array:
        return np.arange(size)[None]

    def answers(self, subinstances: Numbers) -> Array:
        """The sizes for all sums, since any part of `sum` may be left."""
        return self.model_copy(update={"sum": None}).values(subinstances)

    def start(self, instances: Numbers) -> Array:
        batch, words, sums = self._solution_shape(instances)
        states = np.zeros((batch, sums, WORDS + words), np.int32)
        states[:, :, LEFT] = self._sums(instances)
        return states.reshape(batch * sums, 1, -1)

    def ask(self, instances: Numbers, states: Array, step: int) -> Question | None:
        if step == instances.size:
            return None
        return Question(np.arange(len(instances)), np.arange(instances.size - step)[None])

    def rank(self, instances: Numbers, states: Array, step: int, answers: Array) -> Array:
        from dpbench_subset_sum.construction import rank_moves, rank_openings

        priorities = np.empty((*states.shape[:2], 2), np.float32)
        sizes = np.ascontiguousarray(answers, np.float32)
        arrays = _by_instance(instances, states), _by_instance(instances, priorities), sizes
        if step:
            instances.spread(rank_moves, *arrays, item=instances.size - step, sign=self.sign)
        else:
            rank_openings(*arrays)
        return priorities

    def advance(self, instances: Numbers, states: Array, step: int, moves: Array) -> Array:
        from dpbench_subset_sum.construction import make_moves

        grouped = _by_instance(instances, states)
        if step:
            moves = _by_instance(instances, moves.astype(np.int64, copy=False))
            instances.spread(make_moves, grouped, moves, item=instances.size - step)
        else:
            left = grouped.reshape(states.shape)[:, :, LEFT]
            left[:, 0] *= moves[:, 0] == 0
            left[:, 1:] = -1  # Or a failed search could fall back on saying "unreachable".
        return grouped.reshape(states.shape)

    def finish(self, instances: Numbers, states: Array) -> Array:
        from dpbench_subset_sum.construction import choose_subsets

        subsets = np.empty(self._solution_shape(instances), np.uint16)
        instances.spread(choose_subsets, _by_instance(instances, states), subsets, sign=self.sign)
        return subsets

    def _sums(self, instances: Numbers) -> range:
        """The sums that are asked about. All go through here, so the limits are checked here."""
        count = instances.size
        if self.sum is None:
            limit = min(MAX_SUMS, MAX_SUMS_TIMES_COUNT // count)
            if instances.max_sum > limit:
                raise TooLarge(
                    f"{instances.max_sum:,} sums are past the limit of {limit:,} for {count:,} "
                    f"numbers; ask for one sum, as in the target {{name: {self.name}, sum: 13}}"
                )
            return range(1, instances.max_sum + 1)
        total = min(self.sum, instances.max_sum + 1)  # Any larger sum is just as unreachable.
        limit = min(MAX_SUM, MAX_SUM_TIMES_COUNT // count)
        if total > limit:
            raise TooLarge(
                f"the sum {self.sum:,} is past the limit of {limit:,} for {count:,} numbers"
            )
        return range(total, total + 1)

    def _solution_shape(self, instances: Numbers) -> tuple[int, int, int]:
        return len(instances), word_count(instances.size), len(self._sums(instances))

    def _run_dp(self, kernel: Callable[..., None], instances: Numbers, output: Array) -> Array:
        sums = self._sums(instances)
        settings = {"max_value": instances.max_value, "sign": self.sign, "first": sums.start}
        instances.spread(kernel, output, cells=instances.size * sums.stop, **settings)
        return output


class MaxSSP(SubsetSize):
    """The subset with the most numbers that has a given sum."""

    name = "maxssp"
    sign = -1


class MinSSP(SubsetSize):
    """The subset with the fewest numbers that has a given sum."""

    name = "minssp"
    sign = 1


def _by_instance(instances: Numbers, array: Array) -> Array:
    """From (searches, beams, ...) to a contiguous (batch, sums * beams, ...)."""
    return np.ascontiguousarray(array).reshape(len(instances), -1, *array.shape[2:])
