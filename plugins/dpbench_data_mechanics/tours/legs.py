"""A tour in legs: one path through each cluster, between cities that are fixed beforehand."""

from dataclasses import dataclass

import numpy as np

from dpbench import Array, Solver
from dpbench_data_mechanics.cloud import runs
from dpbench_tsp import Cities
from dpbench_tsp.cities import from_city_zero
from dpbench_tsp.problems.tour_length import ShortestTour


@dataclass(frozen=True)
class Leg:
    """The cities of a cluster. A path through it lists places in `cities`."""

    cities: Array
    tied: bool
    """Whether it must run from its first city to its last. Otherwise it is a whole tour."""

    def within(self, costs: Array) -> Array:
        """Its part of an instance's costs."""
        return costs[np.ix_(self.cities, self.cities)]

    def paths(self, costs: Array, solver: Solver) -> Array:
        """A short path for each matrix of its costs, (batch, size, size)."""
        last = len(self.cities) - 1
        if last < 3:
            return np.tile(np.arange(last + 1), (len(costs), 1))
        costs = costs.astype(np.float64)
        if self.tied:  # So cheap an edge between the ends is in every tour that 2-opt leaves.
            reward = costs.min(axis=(1, 2)) - 3 * np.ptp(costs, axis=(1, 2))
            costs[:, 0, last] = costs[:, last, 0] = reward
        tours = from_city_zero(solver.solve(Cities.from_distances(costs), ShortestTour()))
        if self.tied:
            backwards = tours[:, 1] == last
            tours[backwards, 1:] = tours[backwards, :0:-1]
            tours[:, :-1], tours[:, -1] = tours[tours != last].reshape(-1, last), last
        return tours


def plan_legs(costs: Array, labels: Array, solver: Solver) -> list[Leg]:
    """The clusters in the order of a short tour, each joined to the next by their closest pair."""
    order, starts = runs(labels)
    if len(starts) == 2:
        return [Leg(order, tied=False)]
    gaps = costs[np.ix_(order, order)]
    for axis in (0, 1):
        gaps = np.minimum.reduceat(gaps, starts[:-1], axis)
    route = Leg(np.arange(len(gaps)), tied=False).paths(gaps[None], solver)[0]
    clusters = [order[starts[k] : starts[k + 1]] for k in route]
    for k, here in enumerate(clusters):
        there = clusters[(k + 1) % len(clusters)]
        # The entry is kept first and the exit last, and once fixed neither can be the other.
        exits = here[1:] if k > 0 and len(here) > 1 else here
        entries = there[:-1] if k == len(clusters) - 1 and len(there) > 1 else there
        a, b = divmod(int(costs[np.ix_(exits, entries)].argmin()), len(entries))
        exits[[a, -1]], entries[[b, 0]] = exits[[-1, a]], entries[[0, b]]
    return [Leg(cities, tied=True) for cities in clusters]


def join(costs: Array, candidates: list[Array], kept: int) -> Array:
    """A tour of the first `kept` cities, from each leg's candidate paths, (paths, cities).

    The other cities are bridged over. Leg by leg, the path that makes the tour shortest is taken.
    """
    chosen = [paths[0] for paths in candidates]
    for k, paths in enumerate(candidates):
        rest = np.concatenate([*chosen[k + 1 :], *chosen[:k], paths[0, :0]])
        tours = np.hstack([paths, np.tile(rest, (len(paths), 1))])
        tours = tours[tours < kept].reshape(-1, kept)
        best = costs[tours, np.roll(tours, 1, axis=1)].sum(axis=1).argmin()
        chosen[k] = paths[best]
    return from_city_zero(tours[best][None])[0]
