"""A cooling ring as a reservoir."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from dpbench import Array, Reservoir
from dpbench_potts.annealer import Plane, each
from dpbench_potts.haper import Haper
from dpbench_potts.rings import RingNetwork
from dpbench_tsp import Cities

LENGTHS = "ring length", "sum of distances", "norm of distances", "tour length"


class Trajectory(Reservoir):
    """Lengths along the way of a cooling ring: its own, and the cities' distances from it."""

    name = "trajectory"
    family = "cities"

    network: RingNetwork = Haper()
    """The solver whose ring it is: haper or elastic-net."""
    snapshots: int = Field(8, ge=1, le=1000)
    """How many rings are measured, evenly spaced and ending with the last."""
    tours: bool = True
    """Whether to add the length of the tour that each of them gives."""

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        if isinstance(self.network, Haper) and self.network.form == "two-potts":
            raise ValueError("haper's two-potts form has no ring to measure")
        return self

    @classmethod
    def examples(cls, family: str) -> list[dict[str, Any]]:
        return [{}, {"network": {"name": "elastic-net", "rounds": 1}, "tours": False}]

    def features(self, instances: Cities) -> Array:
        self.network.require_instances(instances)
        return np.array(each(self._measure, instances))

    def width(self, like: Cities) -> int:
        return self.snapshots * len(self._kinds)

    def names(self, like: Cities) -> list[str]:
        return [f"{kind} {k}" for k in range(1, self.snapshots + 1) for kind in self._kinds]

    @property
    def _kinds(self) -> tuple[str, ...]:
        return LENGTHS if self.tours else LENGTHS[:-1]

    def _measure(self, instance: Cities) -> Array:
        plane = Plane(instance)
        rings = self.network.rings(plane)
        rings = rings[np.arange(1, self.snapshots + 1) * (len(rings) - 1) // self.snapshots]
        tours, distances = plane.read(rings)
        lengths = [
            _perimeters(rings),
            distances.sum(axis=1),
            np.linalg.norm(distances, axis=1),
            _perimeters(plane.cities[:, tours].swapaxes(0, 1)),
        ]
        return plane.unit * np.array(lengths[: len(self._kinds)], np.float64).T.ravel()


def _perimeters(polygons: Array) -> Array:
    """Of (polygons, 2, corners)."""
    return np.linalg.norm(polygons - np.roll(polygons, 1, axis=2), axis=1).sum(axis=1)
