"""The tables of dynamic programmes on cities, as features."""

import numpy as np

from dpbench import Array, Circuit, CircuitReservoir, Drawing
from dpbench_tsp.cities import Cities
from dpbench_tsp.recurrences import departures, matchings, tours


class LongestPaths(CircuitReservoir):
    """Held-Karp's table for the longest tour: (n-1)·2^(n-2) paths from city 0."""

    name = "maxtsp"
    family = "cities"

    def circuit(self, size: int) -> Circuit:
        return tours(size, "max-plus")

    def weights(self, instances: Cities) -> Array:
        return instances.costs

    def width(self, like: Cities) -> int:
        return super().width(like) - 1

    def names(self, like: Cities) -> list[str]:
        names = []
        for end in range(1, like.size):
            others = [city for city in range(1, like.size) if city != end]
            names += [f"0>{_members(via, others)}>{end}" for via in range(1 << len(others))]
        return names

    def locate(self, like: Cities, keep: Array, columns: Array) -> Array | None:
        if keep[:, 0].any():  # Every path of the table starts at city 0.
            return None
        from dpbench_tsp.moves import locate_paths

        return locate_paths(like.size, keep, columns)

    def draw(self, instance: Cities) -> Drawing | None:
        n = instance.size
        tour = self.circuit(n).trace(instance.costs.reshape(1, -1), departures(n), n)[0]
        return instance.drawing(tour, np.roll(tour, -1))


class Matchings(CircuitReservoir):
    """The cheapest perfect matching of every even set of cities: 2^(n-1) - 1 features."""

    name = "matching"
    family = "cities"

    def circuit(self, size: int) -> Circuit:
        return matchings(size)

    def weights(self, instances: Cities) -> Array:
        return instances.costs

    def names(self, like: Cities) -> list[str]:
        cities = list(range(like.size))
        others = range(1, self.width(like) + 1)
        return [_members(rest << 1 | rest.bit_count() % 2, cities) for rest in others]

    def locate(self, like: Cities, keep: Array, columns: Array) -> Array:
        chosen = (columns + 1) << 1 | np.bitwise_count(columns + 1) % 2
        members = chosen >> np.arange(keep.shape[1])[:, None] & 1
        return ((1 << keep) @ members >> 1) - 1

    def draw(self, instance: Cities) -> Drawing | None:
        n = instance.size
        pairs = self.circuit(n).trace(instance.costs.reshape(1, -1), np.arange(n * n), n // 2)[0]
        return instance.drawing(*np.divmod(pairs, n))


def _members(chosen: int, cities: list[int]) -> str:
    return "{" + ",".join(str(city) for bit, city in enumerate(cities) if chosen >> bit & 1) + "}"
