"""A picture of a solution, as data that the report can draw."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Drawing:
    """Points (x, y), lines (x1, y1, x2, y2) and, optionally, the points' names and a heat map."""

    points: list[list[float]]
    lines: list[list[float]]
    names: list[str] = field(default_factory=list)
    to_scale: bool = True
    """Whether x and y are in the same unit, as on a map."""
    grid: list[list[float]] = field(default_factory=list)
    """Rows of numbers, for a heat map behind the rest. Then y runs downwards, and the number in
    row r and column c covers the square from (c, r) to (c + 1, r + 1)."""
