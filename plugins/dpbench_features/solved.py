"""A solver's result as a feature."""

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from dpbench import Array, Instances, Reservoir, Solver, Target

_TARGETS = {"cities": "mintsp", "numbers": "maxssp", "graphs": "mis"}


class Solved(Reservoir):
    """What a solver's solution scores, in the form of the target's labels.

    A query that it leaves unsolved counts as having no solution, and a missing label is 0.
    """

    name = "solved"

    solver: Solver
    """The solver."""
    target: Target
    """The problem that it solves, which need not be the one to be learnt."""

    @model_validator(mode="after")
    def _check_pair(self) -> Self:
        self.solver.require_target(self.target)
        return self

    @classmethod
    def examples(cls, family: str | None) -> list[dict[str, Any]]:
        return [{"solver": "exact", "target": _TARGETS[family]}] if family in _TARGETS else []

    def features(self, instances: Instances) -> Array:
        scores = self.target.score(instances, self.solver.solve(instances, self.target))
        labels = self.target.encode(np.where(np.isfinite(scores), scores, np.nan))
        return np.where(np.isnan(labels), 0, labels)

    def names(self, like: Instances) -> list[str]:
        name, width = f"{self.target.name} by {self.solver.name}", self.width(like)
        return [name] if width == 1 else [f"{name}[{column}]" for column in range(width)]
