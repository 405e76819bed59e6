"""The kernels of the heuristics, which all take the numbers from largest to smallest."""

import numpy as np

from dpbench import Array, jit
from dpbench_subset_sum.subsets import WORD


@jit
def _fill_order(numbers: Array, row: int, order: Array) -> None:
    """An insertion sort, since generated numbers are in order already."""
    for item in range(len(order)):
        place = item
        while place and numbers[row, order[place - 1]] < numbers[row, item]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = item


@jit
def fill_least_loaded(numbers: Array, groups: Array, machines: int) -> None:
    """Each job goes to the first machine with the least load."""
    order, loads = np.empty(numbers.shape[1], np.int64), np.empty(machines, np.int64)
    for row in range(len(numbers)):
        _fill_order(numbers, row, order)
        for machine in range(machines):
            loads[machine] = 0
        for item in order:
            chosen, least = 0, loads[0]
            for machine in range(1, machines):
                chosen = machine if loads[machine] < least else chosen
                least = min(least, loads[machine])
            groups[row, item], loads[chosen] = chosen, least + numbers[row, item]


@jit
def fill_first_fit(numbers: Array, groups: Array, capacity: int) -> None:
    """Each number goes to the first bin with room. None may be above `capacity`."""
    order, room = np.empty(numbers.shape[1], np.int64), np.empty(numbers.shape[1], np.int64)
    for row in range(len(numbers)):
        _fill_order(numbers, row, order)
        for group in range(len(room)):
            room[group] = capacity
        for item in order:
            chosen = 0
            while room[chosen] < numbers[row, item]:
                chosen += 1
            groups[row, item] = chosen
            room[chosen] -= numbers[row, item]


@jit
def fill_largest_first(numbers: Array, subsets: Array, sums: Array, leave_out: bool) -> None:
    """Take each number that fits in what is left of a sum, or say "unreachable" if any remains.

    With `leave_out`, the numbers outside the subset are chosen so. The type of `sums` must hold
    the total of the numbers.
    """
    whole = sums.dtype.type
    order, left = np.empty(numbers.shape[1], np.int64), np.empty_like(sums)
    for row in range(len(numbers)):
        _fill_order(numbers, row, order)
        total = whole(0)
        for item in order:
            total = whole(total + numbers[row, item])
        for query in range(len(sums)):
            left[query] = total - sums[query] if leave_out else sums[query]
        for item in order:
            number, word, bit = whole(numbers[row, item]), item // WORD, np.uint16(1 << item % WORD)
            for query in range(len(sums)):
                fits = left[query] >= number
                left[query] -= number if fits else whole(0)
                subsets[row, word, query] |= bit if fits != leave_out else np.uint16(0)
        for part in range(subsets.shape[1]):
            for query in range(len(sums)):
                subsets[row, part, query] *= left[query] == 0
