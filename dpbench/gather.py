"""Reads sub-instances' features out of a table."""

import numpy as np

from dpbench.compilation import jit
from dpbench.interfaces.instances import Array
from dpbench.threads import parallel


def distinct_rows(matrix: Array) -> tuple[Array, Array]:
    """The different rows, and which of them each row is."""
    if len(matrix) == 1:
        return matrix, np.zeros(1, np.int64)
    whole_rows = np.ascontiguousarray(matrix).view(f"V{matrix.itemsize * matrix.shape[1]}")
    _, first, which = np.unique(whole_rows.ravel(), return_index=True, return_inverse=True)
    return matrix[first], which


def gather(table: Array, rows: Array, places: Array, which: Array) -> Array:
    """result[i, c] = table[rows[i], places[which[i], c]], as floats that hold it exactly."""
    places = places.astype(np.int32, copy=False).view(np.uint32)
    if places.max() >= table.shape[1] or rows.min() < 0 or rows.max() >= len(table):
        raise IndexError(f"a located feature lies outside the table of shape {table.shape}")
    result = np.empty((len(rows), places.shape[1]), np.result_type(table.dtype, np.float32))

    def work(part: slice) -> None:
        _fill(table, rows[part], places, which[part], result[part])

    parallel(work, len(rows), 1 + 200_000 // places.shape[1])
    return result


@jit
def _fill(table: Array, rows: Array, places: Array, which: Array, result: Array) -> None:
    for index in range(len(rows)):
        source, chosen, target = table[rows[index]], places[which[index]], result[index]
        for column in range(len(chosen)):
            target[column] = source[chosen[column]]
