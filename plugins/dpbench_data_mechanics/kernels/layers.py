"""Mimicking: each block is sliced into binary layers, which are shuffled with their sums fixed."""

import numpy as np

from dpbench import Array, jit, random_below, random_fraction

TRADES_PER_ROW = 5
SWAPS_PER_EDGE = 10


@jit
def mimic(
    categories: Array, tops: Array, lefts: Array, symmetric: bool, states: Array, copies: Array
) -> None:
    """Fill in copies of a matrix whose blocks start at `tops` and `lefts`, with the ends last."""
    layer = np.empty(categories.shape, np.bool_)
    edges = np.empty((categories.size // 2 if symmetric else 0, 2), np.int64)
    for a in range(len(tops) - 1):
        for b in range(a if symmetric else 0, len(lefts) - 1):
            top, left = tops[a], lefts[b]
            height, width = tops[a + 1] - top, lefts[b + 1] - left
            graph = symmetric and a == b
            low, high = np.iinfo(np.int16).max, -1
            for i in range(height):
                for j in range(i + 1 if graph else 0, width):
                    low = min(low, categories[top + i, left + j])
                    high = max(high, categories[top + i, left + j])
            for index in range(len(copies)):
                state = states[index]
                for i in range(height):
                    for j in range(i + 1 if graph else 0, width):
                        copies[index, top + i, left + j] = low
                for level in range(low + 1, high + 1):
                    for i in range(height):
                        for j in range(width):
                            layer[i, j] = categories[top + i, left + j] >= level
                    if graph:
                        _swap_edges(layer, height, edges, state)
                    elif height > 1 and width > 1:
                        _trade(layer, height, width, state)
                    for i in range(height):
                        for j in range(i + 1 if graph else 0, width):
                            copies[index, top + i, left + j] += layer[i, j]


@jit
def fill_values(
    copies: Array,
    bins: Array,
    rows: Array,
    columns: Array,
    symmetric: bool,
    states: Array,
    out: Array,
) -> None:
    """Draw each value within its category's bin, and put it at its original row and column."""
    for index in range(len(copies)):
        state = states[index]
        for i in range(len(rows)):
            for j in range(i + 1 if symmetric else 0, len(columns)):
                category = copies[index, i, j]
                value = bins[category, 0] + random_fraction(state) * (
                    bins[category, 1] - bins[category, 0]
                )
                out[index, rows[i], columns[j]] = value
                if symmetric:
                    out[index, columns[j], rows[i]] = value


@jit
def _trade(layer: Array, height: int, width: int, state: Array) -> None:
    """Curveball: two rows deal out afresh the columns that only one of them has."""
    for _ in range(1 if height == 2 else TRADES_PER_ROW * height):  # One deal mixes two rows fully.
        first, second = random_below(state, height), random_below(state, height - 1)
        second += second >= first
        differing = owned = 0
        for j in range(width):
            differing += layer[first, j] != layer[second, j]
            owned += layer[first, j] > layer[second, j]
        if 0 < owned < differing:
            for j in range(width):
                if layer[first, j] != layer[second, j]:
                    taken = random_below(state, differing) < owned
                    layer[first, j], layer[second, j] = taken, not taken
                    owned -= taken
                    differing -= 1


@jit
def _swap_edges(layer: Array, size: int, edges: Array, state: Array) -> None:
    """Turn edges ab and cd into ad and cb, unless that makes a loop or a double edge."""
    count = 0
    for a in range(size if size > 3 else 0):  # Degrees fix a graph of three nodes.
        for b in range(a + 1, size):
            if layer[a, b]:
                edges[count, 0], edges[count, 1] = a, b
                count += 1
    for _ in range(SWAPS_PER_EDGE * count):
        first, second, turn = (
            random_below(state, count),
            random_below(state, count),
            random_below(state, 2),
        )
        a, b = edges[first, 0], edges[first, 1]
        c, d = edges[second, turn], edges[second, 1 - turn]
        if a != d and c != b and not (layer[a, d] or layer[c, b]):
            layer[a, b] = layer[b, a] = layer[c, d] = layer[d, c] = False
            layer[a, d] = layer[d, a] = layer[c, b] = layer[b, c] = True
            edges[first, 1], edges[second, 1 - turn] = d, b
