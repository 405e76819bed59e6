"""A nonlinear correction to a readout that is too wide to be nonlinear itself."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from dpbench import Array, Examples, Predictor, Readout
from dpbench_readouts.ridge import Ridge

_ROWS_AT_ONCE = 2048


class Stacked(Readout):
    """A second readout learns the errors of the first, from its outputs and a few features."""

    name = "stacked"

    first: Readout = Ridge()
    """It reads all features."""
    then: Readout
    """It gets standardised inputs and errors."""
    reads: int = Field(64, ge=0)
    """How many of the first columns `then` reads."""

    @classmethod
    def examples(cls, family: str) -> list[dict[str, Any]]:
        return [{"then": "ridge", "reads": 2}]

    def fit(self, examples: Examples) -> Predictor:
        first, count = self.first.fit(examples), len(examples.labels)
        blocks = np.array_split(np.arange(count), -(-count // _ROWS_AT_ONCE))
        inputs = np.vstack([_inputs(first, examples.features(b, None), self.reads) for b in blocks])
        errors = examples.labels - inputs[:, -examples.labels.shape[1] :]
        centre, spread = inputs.mean(axis=0), _spread(inputs - inputs.mean(axis=0))
        unit, standard = _spread(errors), ((inputs - centre) / spread).astype(np.float32)
        then = self.then.fit(Examples.from_arrays(standard, (errors / unit).astype(np.float32)))
        return _Corrected(first, then, self.reads, centre, spread, unit, first.note)

    def memory(self, rows: int, width: int) -> int:
        few = min(width, self.reads) + 1
        return self.first.memory(rows, width) + self.then.memory(rows, few) + 32 * rows * few


@dataclass
class _Corrected(Predictor):
    first: Predictor
    then: Predictor
    reads: int
    centre: Array
    spread: Array
    unit: Array
    note: str

    def predict(self, features: Array) -> Array:
        inputs = _inputs(self.first, features, self.reads)
        standard = ((inputs - self.centre) / self.spread).astype(np.float32)
        return inputs[:, -len(self.unit) :] + self.unit * self.then.predict_from_all(standard)


def _inputs(first: Predictor, features: Array, reads: int) -> Array:
    return np.hstack([features[:, :reads], first.predict_from_all(features)], dtype=np.float64)


def _spread(deviations: Array) -> Array:
    """Each column's root mean square, without its NaNs, or 1 where that is 0."""
    known = np.maximum(1, np.isfinite(deviations).sum(axis=0))
    spread = np.sqrt(np.nansum(deviations**2, axis=0) / known)
    return np.where(spread > 0, spread, 1)
