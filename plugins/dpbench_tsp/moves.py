"""Kernels for building a tour backwards.

A state lists the `left` cities still to be placed, in increasing order, and then the tour's end.
"""

import numpy as np

from dpbench import Array, jit


@jit
def rank_moves(costs: Array, states: Array, left: int, paths: Array) -> Array:
    """The estimated length of the whole tour, for each city that could come next from the end."""
    searches, beams, n = states.shape
    priorities = np.empty((searches, beams, left - 1))
    for search in range(searches):
        for beam in range(beams):
            after, length = 0, 0.0
            for stop in range(n - 1, left - 1, -1):
                length += costs[search, states[search, beam, stop], after]
                after = states[search, beam, stop]
            for move in range(left - 1):
                step = costs[search, states[search, beam, move + 1], after]
                priorities[search, beam, move] = paths[search * beams + beam, move] + step + length
    return priorities


@jit
def make_moves(states: Array, left: int, moves: Array) -> None:
    """Put each chosen city at the front of its tour's end."""
    for search in range(states.shape[0]):
        for beam in range(states.shape[1]):
            chosen = states[search, beam, moves[search, beam] + 1]
            for stop in range(moves[search, beam] + 1, left - 1):
                states[search, beam, stop] = states[search, beam, stop + 1]
            states[search, beam, left - 1] = chosen


@jit
def locate_paths(n: int, keep: Array, columns: Array, cells: Array) -> None:
    """`path_cell` in the whole instance, for each subset and each of its own columns."""
    bits = keep.shape[1] - 2
    ends, vias = (columns >> bits).astype(np.int32), columns.astype(np.int32)
    for subset in range(len(keep)):
        found, first = cells[subset], np.int32((keep[subset, 1] - 1) << (n - 2))
        for column in range(len(columns)):
            found[column] = first
        for bit in range(bits):  # A column's bits skip its end, in the subset as in the whole.
            city, following = keep[subset, bit + 1], keep[subset, bit + 2]
            before, after = np.int32(1 << (city - 1)), np.int32(1 << (following - 2))
            onwards, mask = np.int32((following - city) << (n - 2)), np.int32(1 << bit)
            for column in range(len(columns)):
                later, member = ends[column] > np.int32(bit), np.int32(vias[column] & mask) != 0
                passed = (before if later else after) if member else np.int32(0)
                found[column] += passed + (onwards if later else np.int32(0))
