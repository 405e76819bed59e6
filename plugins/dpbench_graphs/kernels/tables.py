"""Dynamic programmes over the sets of a graph's nodes. Set S is column S - 1, by its bits."""

import numpy as np

from dpbench import Array, jit
from dpbench_graphs.kernels.collections import lowest_bit


@jit
def _masks(at: Array, neighbours: Array) -> Array:
    masks = np.zeros(len(at) - 1, np.int64)
    for node in range(len(masks)):
        for other in neighbours[at[node] : at[node + 1]]:
            masks[node] |= 1 << other
    return masks


@jit
def independent(starts: Array, neighbours: Array, _: Array, counts: Array, table: Array) -> None:
    """The largest independent set within S: without S's last node, or with it and no neighbour."""
    cells = np.zeros(table.shape[1] + 1, np.uint8)
    for row in range(len(counts)):
        masks = _masks(starts[row], neighbours)
        for node in range(len(masks)):
            top, apart, worth = np.uint64(1 << node), np.uint64(~masks[node]), node < counts[row]
            for rest in range(top):
                cells[top + rest] = max(cells[rest], cells[rest & apart] + worth)
        _copy(cells, table[row])


@jit
def dominating(starts: Array, neighbours: Array, _: Array, counts: Array, table: Array) -> None:
    """The fewest nodes that dominate S: one of them dominates S's last node."""
    cells = np.zeros(table.shape[1] + 1, np.uint8)
    for row in range(len(counts)):
        masks = _masks(starts[row], neighbours)
        for node in range(len(masks)):
            top, options = np.uint64(1 << node), masks[node] | 1 << node
            cells[top : 2 * top] = 255
            while options:
                other, options = lowest_bit(options), options & (options - 1)
                apart, cost = np.uint64(~(masks[other] | 1 << other)), node < counts[row]
                for rest in range(top):
                    cells[top + rest] = min(cells[top + rest], cells[rest & apart] + cost)
        _copy(cells, table[row])


@jit
def cutting(starts: Array, neighbours: Array, weights: Array, counts: Array, table: Array) -> None:
    """The largest cut that has one side within S."""
    cells, gains = np.zeros((2, table.shape[1] + 1), np.float32)
    for row in range(len(counts)):
        at, n = starts[row], starts.shape[1] - 1
        for node in range(n):
            links, gains[0] = np.zeros(n, np.float32), 0
            for entry in range(at[node], at[node + 1]):
                links[neighbours[entry]] = weights[entry]
                gains[0] += weights[entry]
            for other in range(node):  # What adding the node to each set of earlier ones gains.
                top, loss = np.uint64(1 << other), np.float32(2) * links[other]
                for rest in range(top):
                    gains[top + rest] = gains[rest] - loss
            top = np.uint64(1 << node)
            for rest in range(top):
                cells[top + rest] = cells[rest] + gains[rest]
        for node in range(n):
            top = np.uint64(1 << node)
            for first in range(np.uint64(0), np.uint64(len(cells)), top + top):
                for rest in range(first, first + top):
                    cells[top + rest] = max(cells[top + rest], cells[rest])
        _copy(cells, table[row])


@jit
def colouring(starts: Array, neighbours: Array, _: Array, counts: Array, table: Array) -> None:
    """The fewest colours for S: its last node lies in a maximal independent set (Lawler)."""
    cells, reach = np.zeros(table.shape[1] + 1, np.uint8), np.zeros(table.shape[1] + 1, np.int64)
    for row in range(len(counts)):
        masks = _masks(starts[row], neighbours)
        for node in range(len(masks)):
            top = 1 << node
            for rest in range(top):
                cells[top + rest] = 255 if node < counts[row] else cells[rest]
            for rest in range(top if node < counts[row] else 0):
                members, reach[top + rest] = top + rest, reach[rest] | masks[node]
                if (reach[members] ^ members) & (2 * top - 1) == 2 * top - 1:
                    apart = np.uint64(~members)
                    for others in range(np.uint64(top)):
                        cell = np.uint64(top) + others
                        cells[cell] = min(cells[cell], cells[others & apart] + 1)
        _copy(cells, table[row])


@jit
def _copy(cells: Array, row: Array) -> None:
    for column in range(np.uint64(len(row))):
        row[column] = cells[column + np.uint64(1)]
