"""A trained method: a reservoir, and readouts that answer a target from its table."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from dpbench.devices import take_columns
from dpbench.interfaces.decoder import Decoder
from dpbench.interfaces.instances import Array, Instances
from dpbench.interfaces.readout import Predictor
from dpbench.interfaces.reservoir import Reservoir
from dpbench.interfaces.sequential import Question, SequentialTarget
from dpbench.interfaces.source import Source
from dpbench.interfaces.target import Target
from dpbench.memory import chunks
from dpbench.tables import stays_on_gpu, tabulate

WHOLE = 0
"""In place of a size of sub-instance: the whole instance, and the target's own values."""


@dataclass(frozen=True)
class Model:
    """Its methods take instances in the form that `source` draws, and their features."""

    source: Source
    reservoir: Reservoir
    target: Target
    predictors: dict[int, Predictor]
    """For each size of sub-instance, or just for `WHOLE`."""
    n_features: int
    train_seconds: float

    @property
    def builds_solutions(self) -> bool:
        """Whether it guides a decoder, rather than predicting the target's values."""
        return WHOLE not in self.predictors

    @property
    def note(self) -> str:
        """What the readout on the largest instances says of its fit."""
        return self.predictors[max(self.predictors)].note if self.predictors else ""

    def apply(self, instances: Instances, table: Array, decoder: Decoder | None) -> Array:
        """Predicted values or solutions. Subproblems' features are read out of `table` if there."""
        if not self.builds_solutions:
            columns = self.predictors[WHOLE].columns
            return self.answer(take_columns(table, columns), WHOLE)
        assert decoder is not None and isinstance(self.target, SequentialTarget)
        return decoder.decode(instances, self.target, partial(self._oracle, instances, table))

    def answer(self, features: Array, size: int) -> Array:
        """What the readout of one size makes of the features that it reads."""
        return self.target.decode(self.predictors[size].apply(features))

    def _oracle(self, instances: Instances, table: Array, question: Question) -> Array:
        size = question.keep.shape[1]
        columns = self.predictors[size].columns
        if columns is None:
            columns = np.arange(self.reservoir.width(instances.take(slice(1), question.keep[:1])))
        answers = []
        for part in chunks(len(question.rows), 8 * len(columns), stays_on_gpu(self.reservoir)):
            keep = question.keep[part] if len(question.keep) > 1 else question.keep
            answers.append(self._answers(instances, table, question.rows[part], keep, columns))
        return np.concatenate(answers) if len(answers) > 1 else answers[0]

    def _answers(
        self, instances: Instances, table: Array, rows: Array, keep: Array, columns: Array
    ) -> Array:
        from dpbench.gather import distinct_rows, read_out

        size, places = keep.shape[1], None
        predictor = self.predictors[size]
        if (keep[:, 1:] > keep[:, :-1]).all():
            subsets, which = distinct_rows(keep)
            whole = size == instances.size
            places = columns[None] if whole else self.reservoir.locate(instances, subsets, columns)
        if places is None:
            recomputed = tabulate(self.reservoir, instances.take(rows, keep), predictor.columns)
            return self.answer(recomputed, size)
        which = which if len(keep) > 1 else np.zeros(len(rows), which.dtype)
        return self.target.decode(read_out(predictor, table, rows, places, which))
