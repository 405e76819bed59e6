"""The target `mintsp`."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dpbench import Array, Drawing, Draws, InvalidSolution, Question, SequentialTarget
from dpbench_tsp.cities import Cities
from dpbench_tsp.files.tour import format_tour, read_tour
from dpbench_tsp.recurrences import departures, path_cell, path_cells, tours

MAX_DP_CITIES = 20
"""The wiring takes 380 MB here. Larger instances go to an integer programme."""


class ShortestTour(SequentialTarget):
    """The shortest closed tour through all cities. A solution lists them, from city 0."""

    name = "mintsp"
    family = "cities"
    default_solvers = ("exact", "local-search")

    def values(self, instances: Cities) -> Array:
        if instances.size > MAX_DP_CITIES:
            return self.score(instances, self.optimum(instances))
        length = _evaluate(instances, [path_cells(instances.size)])[:, 0]
        return length.astype(instances.costs.dtype)

    def optimum(self, instances: Cities) -> Array:
        costs = instances.costs
        n = costs.shape[1]
        if n > MAX_DP_CITIES:
            from dpbench_tsp.integer_programme import shortest_tour

            return np.array([shortest_tour(matrix) for matrix in costs])
        weights = costs.reshape(-1, n * n)
        return tours(n, "min-plus").trace(weights, departures(n), n, instances.exact_type)

    def score(self, instances: Cities, solutions: Array) -> Array:
        costs = instances.costs
        if solutions.shape != costs.shape[:2] or solutions.dtype.kind not in "iu":
            found = f"{solutions.dtype} of shape {solutions.shape}"
            raise InvalidSolution(f"tours must be integers of shape {costs.shape[:2]}, not {found}")
        lengths = np.empty(len(costs), costs.dtype)
        wrong = _tour_measurer()(costs, solutions, lengths)
        if wrong >= 0:
            raise InvalidSolution(f"{solutions[wrong]} does not visit each city once")
        return lengths

    def describe(self, instance: Cities, value: Array, solution: Array) -> dict[str, Any]:
        legend = instance.legend
        numbers = legend.numbers if legend else range(1, instance.size + 1)
        answer = {"value": value[0].item(), "solution": [numbers[city] for city in solution[0]]}
        if legend and legend.names:
            answer["names"] = [legend.names[city] for city in solution[0]]
        return answer

    def draw(self, instance: Cities, solution: Array) -> Drawing | None:
        return instance.drawing(solution[0], np.roll(solution[0], -1))

    def format_solution(self, instance: Cities, solution: Array) -> str:
        return format_tour(instance, solution[0])

    def read_solution(self, instance: Cities, path: Path) -> Array:
        return read_tour(path, instance)

    def lesson_sizes(self, like: Cities) -> Sequence[int]:
        return range(3, like.size + 1)

    def lesson(self, instances: Cities, size: int, draws: Draws) -> Array:
        """City 0 and a random set of the others."""
        priorities = draws.uniform(instances.size)
        priorities[:, 0] = -1
        return np.sort(np.argsort(priorities)[:, :size])

    def answers(self, subinstances: Cities) -> Array:
        """The shortest path from city 0 through all cities to each of the others."""
        n = subinstances.size
        everyone = (1 << (n - 1)) - 1
        return _evaluate(subinstances, [path_cell(n, everyone, end) for end in range(1, n)])

    def start(self, instances: Cities) -> Array:
        return np.tile(np.arange(instances.size), (len(instances), 1, 1))

    def ask(self, instances: Cities, states: Array, step: int) -> Question | None:
        """Tours grow backwards, since paths from city 0 are only then right for one-way costs."""
        left = instances.size - step
        if left < 3:
            return None
        rows = np.arange(len(instances)).repeat(states.shape[1])
        return Question(rows, states[..., :left].reshape(-1, left).copy())

    def rank(self, instances: Cities, states: Array, step: int, answers: Array) -> Array:
        from dpbench_tsp.moves import rank_moves

        paths = answers.astype(np.float64, copy=False)
        return rank_moves(instances.costs, states, instances.size - step, paths)

    def advance(self, instances: Cities, states: Array, step: int, moves: Array) -> Array:
        from dpbench_tsp.moves import make_moves

        make_moves(states, instances.size - step, moves)
        return states

    def finish(self, instances: Cities, states: Array) -> Array:
        lengths = [self.score(instances, beam.copy()) for beam in states.swapaxes(0, 1)]
        return states[np.arange(len(states)), np.argmin(lengths, axis=0)]


def _evaluate(cities: Cities, cells: list[int]) -> Array:
    weights = cities.costs.reshape(len(cities), -1)
    return tours(cities.size, "min-plus").evaluate(weights, np.array(cells), cities.exact_type)


@cache  # An import statement would cost a twentieth of a small solve.
def _tour_measurer() -> Any:
    from dpbench_tsp.geometry import measure_tours

    return measure_tours
