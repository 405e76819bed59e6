"""Kernels that build subsets from predicted sizes, from the last number to the first.

`states` is (batch, sums * beams, fields). One with less than nothing left is dead, and stays so.
"""

import numpy as np

from dpbench import Array, jit
from dpbench_subset_sum.subsets import LEFT, SIZE, WORD, WORDS

_DOUBTFUL = np.float32(1e30)
"""The priority of a move after which the sum is predicted to be out of reach.

Adding a size does not change it, so two such moves tie.
"""


@jit
def _fill_outlook(sizes: Array, sign: int, outlook: Array) -> None:
    """What is still to be added to a priority, for -1, 0, each sum in `sizes` and any more left."""
    outlook[0], outlook[1], outlook[-1] = np.inf, 0, _DOUBTFUL
    for query in range(len(sizes)):
        size = sizes[query]
        outlook[query + 2] = _DOUBTFUL if np.isnan(size) else np.float32(sign) * size


@jit
def _place(left: int, sums: int) -> np.uintp:
    return np.uintp(min(max(left, -1), sums + 1) + 1)


@jit
def rank_openings(states: Array, priorities: Array, sizes: Array) -> None:
    """Allow only going on, or only giving up, as the `sizes` for the whole instance say."""
    sums = sizes.shape[1]
    outlook = np.empty(sums + 3, np.float32)
    for instance in range(len(states)):
        _fill_outlook(sizes[instance], np.int64(1), outlook)
        for state in range(states.shape[1]):
            doubted = outlook[_place(states[instance, state, LEFT], sums)] == _DOUBTFUL
            priorities[instance, state, 0] = np.inf if doubted else 0
            priorities[instance, state, 1] = 0 if doubted else np.inf


@jit
def rank_moves(
    numbers: Array, states: Array, priorities: Array, sizes: Array, item: int, sign: int
) -> None:
    """`sign` * the final size on skipping and on taking `item`, from the `sizes` before it."""
    sums = sizes.shape[1]
    outlook = np.empty(sums + 3, np.float32)
    for instance in range(len(states)):
        _fill_outlook(sizes[instance], sign, outlook)
        number = numbers[instance, item]
        for state in range(states.shape[1]):
            left = states[instance, state, LEFT]
            so_far = np.float32(sign * states[instance, state, SIZE])
            taken = np.float32(sign) + outlook[_place(left - number, sums)]
            priorities[instance, state, 0] = so_far + outlook[_place(left, sums)]
            priorities[instance, state, 1] = so_far + taken


@jit
def make_moves(numbers: Array, states: Array, moves: Array, item: int) -> None:
    """Take `item` where the move is 1."""
    for instance in range(len(states)):
        number = numbers[instance, item]
        for state in range(states.shape[1]):
            move = moves[instance, state]
            states[instance, state, LEFT] = max(states[instance, state, LEFT] - move * number, -1)
            states[instance, state, SIZE] += move
            states[instance, state, np.uintp(WORDS + item // WORD)] |= move << item % WORD


@jit
def choose_subsets(numbers: Array, states: Array, subsets: Array, sign: int) -> None:
    """Decide on the first number, and keep the best beam that meets its sum, or else the first.

    The number is taken whenever anything is left, so that a miss is never the empty subset.
    """
    batch, words, sums = subsets.shape
    beams = states.shape[1] // sums
    for instance in range(batch):
        for query in range(sums):
            best, lowest = query * beams, 2**31
            for state in range(best, best + beams if beams > 1 else 0):
                left = states[instance, state, LEFT]
                priority = sign * (states[instance, state, SIZE] + (left > 0))
                if ((left == 0) | (left == numbers[instance, 0])) & (priority < lowest):
                    best, lowest = state, priority
            for word in range(words):
                subsets[instance, word, query] = states[instance, best, WORDS + word]
            subsets[instance, 0, query] |= states[instance, best, LEFT] > 0
