"""From the nodes' logits to solutions."""

from typing import Any, cast

import numpy as np
from pydantic import Field

from dpbench import Array, RelaxedTarget, Rounder
from dpbench_graphs.graphs import Graphs
from dpbench_graphs.problems.base import GraphProblem


class Ranking(Rounder):
    """The paper's: scan the ranking, or take its shortest valid start, or the likeliest class."""

    name = "ranking"
    family = "graphs"

    seeds: int = Field(10, ge=1, le=10_000)
    """Scan this often, passing over one more of the best nodes each time, and keep the best."""

    def round(self, graphs: Graphs, target: RelaxedTarget, logits: Array) -> Array:
        return cast(GraphProblem, target).round(graphs, logits, self.seeds, prune=False)


class Pruning(Ranking):
    """Also drops redundant nodes, and moves each node once if another class is better."""

    name = "pruning"

    samples: int = Field(0, ge=0, le=100_000)
    """Also scan this many rankings that noise has shaken, and keep the best."""
    noise: float = Field(1, ge=0)
    """Its standard deviation, in units of that of a graph's logits."""
    seed: int = Field(0, ge=0)
    """Of the noise."""

    @classmethod
    def examples(cls, family: str) -> list[dict[str, Any]]:
        return [{"samples": 2}]

    def round(self, graphs: Graphs, target: RelaxedTarget, logits: Array) -> Array:
        problem = cast(GraphProblem, target)
        best = problem.round(graphs, logits, self.seeds, prune=True)
        mean, square = (graphs.totals(logits**k).mean(axis=1) / graphs.counts for k in (1, 2))
        spreads = np.repeat(np.sqrt(np.abs(square - mean**2)), graphs.counts)[:, None]
        nodes = np.nonzero(graphs.exists)[1]
        for sample in range(self.samples):
            random = np.random.default_rng([self.seed, sample])
            shaken = (
                logits
                + spreads * random.normal(0, self.noise, (graphs.size, logits.shape[1]))[nodes]
            )
            best = problem.better(graphs, best, problem.round(graphs, shaken, 1, prune=True))
        return best
