"""Builds adjacency lists, and sums and counts along them."""

import numpy as np

from dpbench import Array, jit


@jit
def fill_adjacency(
    offsets: Array,
    first: Array,
    second: Array,
    given: Array,
    size: int,
    bounds: Array,
    neighbours: Array,
    weights: Array,
) -> None:
    """Two counting sorts. The second visits nodes in order, which leaves each list sorted."""
    for edge in range(len(first)):
        bounds[offsets[edge] + first[edge] + 1] += 1
        bounds[offsets[edge] + second[edge] + 1] += 1
    for place in range(1, len(bounds)):
        bounds[place] += bounds[place - 1]
    ends, incident = bounds.copy(), np.empty(len(neighbours), np.uint32)
    for edge in range(len(first)):
        for place in offsets[edge] + first[edge], offsets[edge] + second[edge]:
            incident[ends[place]] = edge
            ends[place] += 1
    ends = bounds.copy()
    for place in range(len(bounds) - 1):
        node = place % size
        for entry in range(bounds[place], bounds[place + 1]):
            edge = incident[entry]
            other = offsets[edge] + first[edge] + second[edge] - node
            neighbours[ends[other]], weights[ends[other]] = node, given[edge]
            ends[other] += 1


@jit
def fill_complement(
    starts: Array, neighbours: Array, _: Array, counts: Array, places: Array, others: Array
) -> None:
    for row in range(len(counts)):
        for node in range(counts[row]):
            entry, place = starts[row, node], places[row, node]
            for other in range(counts[row]):
                if entry < starts[row, node + 1] and neighbours[entry] == other:
                    entry += 1
                elif other != node:
                    others[place] = other
                    place += 1


@jit
def fill_neighbour_sums(
    starts: Array,
    neighbours: Array,
    weights: Array,
    counts: Array,
    firsts: Array,
    weighted: bool,
    values: Array,
    sums: Array,
) -> None:
    """`values` and `sums` are (k, nodes)."""
    for row in range(len(counts)):
        for column in range(len(values)):
            own = values[column, firsts[row] :]
            for node in range(counts[row]):
                total = 0.0
                for entry in range(np.uint64(starts[row, node]), np.uint64(starts[row, node + 1])):
                    total += own[neighbours[entry]] * (weights[entry] if weighted else 1.0)
                sums[column, firsts[row] + node] = total


@jit
def fill_triangles(
    starts: Array, neighbours: Array, _: Array, counts: Array, triangles: Array
) -> None:
    """Each edge is looked at from its end with the more neighbours, so that hubs cost little."""
    marked = np.zeros(starts.shape[1], np.uint8)
    for row in range(len(counts)):
        at = starts[row]
        for node in range(counts[row]):
            own = neighbours[at[node] : at[node + 1]]
            for other in own:
                marked[other] = 1
            for other in own:
                if (at[other + 1] - at[other], np.int64(other)) < (len(own), node):
                    common = 0
                    for entry in range(np.uint64(at[other]), np.uint64(at[other + 1])):
                        common += marked[neighbours[entry]]
                    triangles[row, node] += common / 2
                    triangles[row, other] += common / 2
            for other in own:
                marked[other] = 0
