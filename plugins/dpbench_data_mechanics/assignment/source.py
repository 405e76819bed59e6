"""Cost matrices with nested blocks."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from dpbench import Draws, Source
from dpbench_data_mechanics.assignment.matrices import CostMatrices, require_agents


class PoissonBlocks(Source):
    """Poisson costs, whose mean grows with the distance between two clusters in a binary tree."""

    name = "poisson-blocks"
    family = "assignment"

    size: int = Field(5, ge=1)
    """The agents, and the tasks, in each cluster."""
    means: tuple[Annotated[float, Field(ge=0, le=1e9)], ...] = Field(
        (1, 3, 5, 7), min_length=1, max_length=12
    )
    """Within a cluster, a pair of clusters, a pair of pairs, and so on."""

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        require_agents(self.size << len(self.means) - 1)
        return self

    @classmethod
    def examples(cls, family: str) -> list[dict[str, Any]]:
        return [{"size": 3, "means": [1, 6]}, {}]

    def generate(self, draws: Draws) -> CostMatrices:
        n = self.size << len(self.means) - 1
        # Rows and columns are shuffled, so that their order gives nothing away.
        planted = draws.uniform(2, n).argsort() // self.size
        levels = np.frexp(planted[:, 0, :, None] ^ planted[:, 1, None])[1]
        means = np.array(self.means, np.float64)[levels]
        costs = [own.poisson(mean) for own, mean in zip(draws.generators(), means, strict=True)]
        return CostMatrices(np.array(costs), means, planted)
