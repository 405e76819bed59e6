"""What the ensembles of assignments and of tours have in common."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from dpbench import Array, Drawing, Solver
from dpbench_data_mechanics.cloud import runs


class Ensemble(Solver):
    """Solves many mimicries of an instance, and makes one solution of theirs."""

    name = "ensemble"

    mimicries: int = Field(100, ge=1, le=10_000)
    """The number of mimicked matrices that are solved."""
    choose: Literal["potential", "consensus", "cheapest"] = "potential"
    """The member of highest potential, any solution of highest potential, or the member that is
    cheapest on the observed costs."""
    seed: int = Field(0, ge=0)

    @classmethod
    def examples(cls, family: str) -> list[dict[str, Any]]:
        return [{"mimicries": 4}, {"mimicries": 4, "choose": "consensus"}]


def frequencies(starts: Array, ends: Array, n: int) -> Array:
    """How many members hold each pair, (n, n), from their pairs, (members, pairs)."""
    return np.bincount((starts * n + ends).ravel(), minlength=n * n).reshape(n, n)


def highest_potential(counts: Array, starts: Array, ends: Array) -> int:
    """The member whose pairs' frequencies have the largest product."""
    return int(np.log(counts[starts, ends]).sum(axis=1).argmax())


def consensus_costs(counts: Array) -> Array:
    """Costs whose optimum has the highest potential, with half a vote added to every pair."""
    return -np.log(counts + 0.5)


def block_drawing(matrix: Array, rows: Array, columns: Array) -> Drawing:
    """A heat map with clusters in the order of their labels, and lines between them."""
    (row_order, tops), (column_order, lefts) = runs(rows), runs(columns)
    lines = [[0, top, len(columns), top] for top in tops[1:-1].tolist()]
    lines += [[left, 0, left, len(rows)] for left in lefts[1:-1].tolist()]
    return Drawing([], lines, grid=matrix[np.ix_(row_order, column_order)].tolist())
