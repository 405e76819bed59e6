"""A table of labels, as a ridge fit sees it."""

from collections import defaultdict

import numpy as np

from dpbench import Array, InputError
from dpbench_readouts.ridge.kernels import summarise_labels


class Labels:
    """One task's labels, and the sets of rows that its outputs learn from."""

    def __init__(self, values: Array) -> None:
        real = values.dtype in (np.float32, np.float64)
        self.values = np.ascontiguousarray(values, None if real else np.float64)
        bits, self.means, self.squares, self.ranges, whole = summarise_labels(self.values)
        if np.isinf(self.means).any() or np.isnan(self.squares).any():
            raise InputError("a label is infinite; mark a missing one with NaN")
        self.whole = bool(whole)
        self.offsets = self.means.round() if whole else self.means
        outputs = defaultdict(list)
        for output in np.flatnonzero(self.ranges > 0):  # The constant alone fits the others.
            outputs[bits[:, output].tobytes().rstrip(b"\0")].append(output)
        self.row_sets = {rows: np.array(found) for rows, found in outputs.items()}
        """Packed bits that mark rows, each with the outputs that have just those."""
        self.counts = np.bitwise_count(bits).sum(axis=0)
        self.complete = bool((self.counts == len(values)).all())

    def shifted(self, rows: Array, dtype: type) -> Array:
        """The labels less their offsets, and 0 where missing."""
        labels = np.subtract(self.values[rows], self.offsets).astype(dtype, copy=False)
        return labels if self.complete else np.nan_to_num(labels, copy=False)
