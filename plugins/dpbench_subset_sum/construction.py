"""Kernels that build subsets from predicted sizes, from the last number to the first.

`states` is (batch, sums * beams, fields). One with less than nothing left is dead, and stays so.
"""

import numpy as np

from dpbench import Array, jit
from dpbench_subset_sum.subsets import LEFT, SIZE, WORD, WORDS

_DOUBTFUL = np.float32(1e30)
"""The priority of a move after which the sum is predicted to be out of reach."""


@jit
def _priority(sizes: Array, instance: int, left: int, size: int, sign: int) -> np.floating:
    """`sign` * the final size, if the numbers that are still to come must make up `left`."""
    rest = sizes[instance, np.uintp(min(max(left, 1), sizes.shape[1]) - 1)]
    rest = rest if left else np.float32(0)
    priority = np.float32(sign) * (np.float32(size) + rest)
    priority = _DOUBTFUL if np.isnan(rest) | (left > sizes.shape[1]) else priority
    return priority if left >= 0 else np.float32(np.inf)


@jit
def rank_openings(states: Array, priorities: Array, sizes: Array) -> None:
    """Allow only going on, or only giving up, as the `sizes` for the whole instance say."""
    for instance in range(len(states)):
        for state in range(states.shape[1]):
            doubted = _priority(sizes, instance, states[instance, state, LEFT], 0, 1) == _DOUBTFUL
            priorities[instance, state, int(doubted)] = 0
            priorities[instance, state, int(not doubted)] = np.inf


@jit
def rank_moves(
    numbers: Array, states: Array, priorities: Array, sizes: Array, item: int, sign: int
) -> None:
    """The priorities of skipping and of taking `item`, from the `sizes` for the items before it."""
    for instance in range(len(states)):
        number = numbers[instance, item]
        for state in range(states.shape[1]):
            left, size = states[instance, state, LEFT], states[instance, state, SIZE]
            priorities[instance, state, 0] = _priority(sizes, instance, left, size, sign)
            priorities[instance, state, 1] = _priority(
                sizes, instance, left - number, size + 1, sign
            )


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
            best, lowest = query * beams, np.inf
            for state in range(query * beams, (query + 1) * beams):
                left = states[instance, state, LEFT]
                priority = sign * (states[instance, state, SIZE] + (left > 0))
                if ((left == 0) | (left == numbers[instance, 0])) & (priority < lowest):
                    best, lowest = state, priority
            for word in range(words):
                subsets[instance, word, query] = states[instance, best, WORDS + word]
            subsets[instance, 0, query] |= states[instance, best, LEFT] > 0
