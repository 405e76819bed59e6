"""Subset sum beside the same DPs in NumPy, batched alike and on one thread."""

from functools import partial

import numpy as np
import pytest

import dpbench
from dpbench import Draws
from dpbench_subset_sum import MaxSSP, UniformNumbers

SIZES = pytest.mark.parametrize(("batch", "count"), [(1, 9), (2000, 23)])


def draw(batch, count):
    return UniformNumbers(count=count, max_value=count).generate(Draws(7, np.arange(batch)))


def layers(values, unreached, dtype, add):
    """For each prefix of the numbers, each sum's cell."""
    batch, count = values.shape
    cells, found = np.full((batch, count + count**2 + 1), unreached, dtype), []
    cells[:, count] = unreached == 0
    windows = np.lib.stride_tricks.sliding_window_view(cells, count**2 + 1, axis=1)
    for index, column in enumerate(values.T):
        np.maximum(
            cells[:, count:], add(windows[np.arange(batch), count - column]), out=cells[:, count:]
        )
        found.append(cells[:, count + 1 : count + 1 + (index + 1) * count].copy())
    return found


@SIZES
def test_table(race, one_thread, batch, count):
    numbers = draw(batch, count)
    peers = {"NumPy": lambda: np.hstack(layers(numbers.values, 0, np.uint8, lambda cells: cells))}
    ours, theirs = race(partial(dpbench.features, numbers, "decssp"), peers)
    np.testing.assert_array_equal(ours, theirs)


@SIZES
def test_sizes(race, one_thread, batch, count):
    numbers = draw(batch, count)
    peers = {"NumPy": lambda: layers(numbers.values, -99, np.int8, lambda cells: cells + 1)[-1]}
    ours, theirs = race(partial(MaxSSP().values, numbers), peers)
    np.testing.assert_array_equal(ours, np.where(theirs < 0, np.nan, theirs))
