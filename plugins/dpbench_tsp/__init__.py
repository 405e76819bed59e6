"""The travelling salesman."""

from dpbench import Component, hookimpl
from dpbench_tsp.cities import Cities
from dpbench_tsp.estimates import RandomTours, SqrtNA
from dpbench_tsp.files import READERS
from dpbench_tsp.reservoirs import LongestPaths, Matchings
from dpbench_tsp.shortest_tour import ShortestTour
from dpbench_tsp.solvers import SOLVERS
from dpbench_tsp.source import UniformCities

__all__ = ["Cities"]


@hookimpl
def dpbench_components() -> list[type[Component]]:
    reservoirs: list[type[Component]] = [LongestPaths, Matchings, SqrtNA, RandomTours]
    return [UniformCities, *READERS, *reservoirs, ShortestTour, *SOLVERS]
