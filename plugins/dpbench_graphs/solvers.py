"""Classical solvers for all six problems."""

from typing import cast

from pydantic import Field

from dpbench import Array, Solver, Target
from dpbench_graphs.graphs import Graphs
from dpbench_graphs.problems import TARGETS
from dpbench_graphs.problems.base import GraphProblem


class GraphSolver(Solver):
    family = "graphs"
    targets = tuple(target.name for target in TARGETS)


class Greedy(GraphSolver):
    """Least degree first, most coverage first, or the most constrained node first."""

    name = "greedy"

    def solve(self, graphs: Graphs, target: Target) -> Array:
        return cast(GraphProblem, target).greedy(graphs)


class LocalSearch(GraphSolver):
    """From the greedy solution: tabu search, weighted swaps for mds, annealing for classes."""

    name = "local-search"

    effort: float = Field(1, gt=0, le=10**6)
    """Times the usual number of moves, which grows as n² until the graph is very large."""
    seed: int = Field(0, ge=0)
    """Of the moves."""

    def solve(self, graphs: Graphs, target: Target) -> Array:
        problem = cast(GraphProblem, target)
        return problem.search(graphs, problem.greedy(graphs), self.effort, self.seed)
