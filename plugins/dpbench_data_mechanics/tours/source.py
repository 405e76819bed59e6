"""Cities in a grid of separate squares."""

from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from dpbench import Array, Draws, Source
from dpbench_tsp import Cities
from dpbench_tsp.cities import MAX_CITIES


class PlantedCities(Cities):
    """Generated cities, whose points are true even where their costs have errors."""

    planted: Array | None = None
    """The square of each city, (batch, n). Only targets read it."""

    def take(self, rows: Array | slice, keep: Array | None = None) -> Self:
        taken = super().take(rows, keep)
        if self.planted is not None:
            squares = self.planted[rows]
            taken.planted = squares if keep is None else np.take_along_axis(squares, keep, axis=1)
        return taken


class CityClusters(Source):
    """Cities drawn uniformly from each of a grid of squares, and numbered in random order."""

    name = "city-clusters"
    family = "cities"

    grid: int = Field(3, ge=1)
    """The squares along each side."""
    size: int = Field(45, ge=2)
    """The cities in each square."""
    side: float = Field(0.2, gt=0, le=1e9)
    """The side of a square."""
    gap: float = Field(0.2, ge=0, le=1e9)
    """The space between squares."""
    error: float = Field(0, ge=0, le=1)
    """Each distance is mismeasured by a uniform share of itself, up to this."""

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if self.grid**2 * self.size > MAX_CITIES:
            raise ValueError(f"grid and size give more than the limit of {MAX_CITIES:,} cities")
        return self

    @classmethod
    def examples(cls, family: str) -> list[dict[str, Any]]:
        return [{"grid": 2, "size": 2}, {"grid": 2, "size": 3, "error": 0.1}]

    def generate(self, draws: Draws) -> PlantedCities:
        n = self.grid**2 * self.size
        squares = draws.uniform(n).argsort() // self.size
        corners = np.stack(np.divmod(squares, self.grid), axis=-1) * (self.side + self.gap)
        cities = PlantedCities(corners + self.side * draws.uniform(n, 2))
        if self.error:
            errors = np.triu(self.error * (2 * draws.uniform(n, n) - 1), 1)
            measured = cities.costs * (1 + (errors + errors.swapaxes(1, 2)))
            cities = PlantedCities(cities.points, measured)
        cities.planted = squares
        return cities
