"""The kernel of pooling."""

import numba

from dpbench import Array, jit


@numba.njit(fastmath={"reassoc", "nnan", "nsz"})  # Or LLVM may not vectorise a reduction.
def _summarise(cells: Array) -> tuple[float, float, float]:
    low, high, total = cells[0], cells[0], 0.0
    for index in range(len(cells)):
        cell = cells[index]
        low = cell if cell < low else low
        high = cell if cell > high else high
        total += cell
    return low, total / len(cells), high


@jit
def fill_summaries(table: Array, ends: Array, pooled: Array) -> None:
    """The minimum, mean and maximum of each run of columns. The runs stop before `ends`."""
    for row in range(len(table)):
        start = 0
        for run in range(len(ends)):
            low, mean, high = _summarise(table[row, start : ends[run]])
            pooled[row, 3 * run], pooled[row, 3 * run + 1] = low, mean
            pooled[row, 3 * run + 2], start = high, ends[run]
