"""The sums over rows that a ridge fit needs. Features pass through a block at a time."""

import copy
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from scipy.linalg.blas import get_blas_funcs

from dpbench import Array, InputError, parallel
from dpbench_readouts.ridge.kernels import add_triangle, shift_rows, summarise_labels

Fetch: TypeAlias = Callable[[Array], Array]

BLOCK = 4096
"""The rows whose products are summed in single precision before they join the total."""
_BLOCK_BYTES = 2**28
_ROWS_WORTH_SINGLE = 192
_EXACT_IN_SINGLE = 2**24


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
        self.complete = bool(np.bitwise_count(bits).sum() == values.size)

    def shifted(self, rows: Array, dtype: type) -> Array:
        """The labels less their offsets, and 0 where missing."""
        labels = np.subtract(self.values[rows], self.offsets).astype(dtype, copy=False)
        return labels if self.complete else np.nan_to_num(labels, copy=False)


class Moments:
    """Of features less `shift`: their sums and Gram matrix over the current rows.

    `cross` holds their products with each table of labels over all rows seen so far. As a missing
    label counts as 0, that is right for any output whose rows are the current ones.
    """

    def __init__(self, fetch: Fetch, width: int, tables: set[Labels]) -> None:
        self._fetch = fetch
        most_rows = max((len(labels.values) for labels in tables), default=0)
        self._current, self._seen = np.zeros(most_rows, bool), np.zeros(most_rows, bool)
        self._buffers: dict[tuple[str, type], Array] = {}
        self.rows = self.rounded_blocks = 0
        self.shift: Array = np.empty(0)
        self.sums = np.zeros(width)
        self.peaks = np.zeros(width)
        """The largest that the diagonal has been, which bounds its rounding error."""
        self.cross = {labels: np.zeros((labels.values.shape[1], width)) for labels in tables}

    @cached_property
    def gram(self) -> Array:
        """On and above the diagonal. Fits in the dual form never make it."""
        return np.zeros((len(self.sums), len(self.sums)))

    def copy(self) -> Self:
        """Moments that can go on independently."""
        shared = [self._fetch, self._buffers, *self.cross]
        return copy.deepcopy(self, {id(item): item for item in shared})

    def move_to(self, rows: Array) -> None:
        """Make these the current rows, by adding and removing the fewest."""
        wanted = np.zeros_like(self._current)
        wanted[rows] = True
        if np.count_nonzero(wanted ^ self._current) > len(rows):
            self.gram[:], self.sums[:], self._current[:], self.rows = 0, 0, False, 0
        self.update(np.flatnonzero(wanted > self._current))
        self.update(np.flatnonzero(wanted < self._current), sign=-1)

    def update(self, rows: Array, sign: int = 1, rounding: bool = False) -> None:
        """Add or remove rows. Without `rounding`, single precision is used only where exact."""
        step = BLOCK if rounding else min(BLOCK, max(256, _BLOCK_BYTES // 8 // len(self.sums)))
        for start in range(0, len(rows), step):
            self._update_block(rows[start : start + step], sign, rounding)
            self.rounded_blocks += rounding
        self._current[rows], self._seen[rows] = sign > 0, True
        self.rows += sign * len(rows)
        self.peaks = np.maximum(self.peaks, self.gram.diagonal())
        if not np.isfinite(self.peaks).all():
            raise InputError("a feature is NaN, infinite or too large to square")

    def _update_block(self, rows: Array, sign: int, rounding: bool) -> None:
        raw = np.ascontiguousarray(self._fetch(rows))
        if not len(self.shift):
            mean = raw[:256].mean(axis=0, dtype=np.float64)
            self.shift = mean.astype(raw.dtype if raw.dtype.kind == "f" else int).astype(np.float64)
        reach = np.inf  # No shifted feature is larger, if they are whole numbers.
        if raw.dtype.kind != "f" and len(rows) >= _ROWS_WORTH_SINGLE:
            reach = max(raw.max() - self.shift.min(), self.shift.max() - raw.min())
        single = rounding or reach**2 * len(rows) < _EXACT_IN_SINGLE
        features = self._shifted(raw, sign, np.float32 if single else np.float64)
        self._add_gram(features, sign)
        for labels, cross in self.cross.items():
            new = ~self._seen[rows] & (rows < len(labels.values))
            if new.any():
                exact = labels.whole and reach * labels.ranges.max() * len(rows) < _EXACT_IN_SINGLE
                dtype = np.float32 if single and (rounding or exact) else np.float64
                some = (features if new.all() else features[new]).astype(dtype, copy=False)
                multiply = get_blas_funcs("gemm", dtype=dtype)
                cross += multiply(1, some.T, labels.shifted(rows[new], dtype).T, trans_b=True).T

    def _shifted(self, raw: Array, sign: int, dtype: type) -> Array:
        features = raw if raw.dtype == dtype else self._buffer("features", raw.shape, dtype)
        sums: dict[int, Array] = {}

        def shift(rows: slice) -> None:
            sums[rows.start] = shift_rows(raw[rows], self.shift.astype(dtype), features[rows])

        parallel(shift, len(raw), 1 + 2**20 // raw.shape[1])
        self.sums += sign * sum(sums[start] for start in sorted(sums))
        return features

    def _add_gram(self, features: Array, sign: int) -> None:
        rank_update = get_blas_funcs("syrk", dtype=features.dtype)
        if features.dtype == np.float64:
            rank_update(sign, features.T, 1, self.gram.T, lower=True, overwrite_c=True)
        else:
            product = self._buffer("product", self.gram.shape, np.float32)
            rank_update(sign, features.T, 0, product.T, lower=True, overwrite_c=True)
            add_triangle(product, self.gram)

    def _buffer(self, role: str, shape: tuple[int, ...], dtype: type) -> Array:
        """Fresh memory would cost a page fault every few thousand numbers."""
        if len(self._buffers.get((role, dtype), ())) < shape[0]:
            self._buffers[role, dtype] = np.empty(shape, dtype)
        return self._buffers[role, dtype][: shape[0]]
