"""Cost matrices from coordinates, and maps of points on the globe."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dpbench import Array, TooLarge, parallel
from dpbench_tsp.cities import MAX_CITIES

EARTH_RADIUS = 6371.0088
"""The mean radius, in kilometres."""
_TSPLIB_RADIUS = 6378.388
_TSPLIB_PI = 3.141592
_BLOCK = 50_000
"""Costs computed at a time, so that the intermediate arrays stay in the processor's cache."""


def require_size(count: int) -> None:
    """Refuse too many cities before their matrix is allocated."""
    if count > MAX_CITIES:
        raise TooLarge(f"{count:,} cities are past the limit of {MAX_CITIES:,}")


@dataclass(frozen=True)
class Metric:
    """A way to get costs from the coordinates in a file."""

    axes: int
    cost: Callable[[Array], Array]
    """From differences, (axes, rows, n), which it may overwrite, to costs before truncation."""
    radians: Callable[[Array], Array] | None = None
    """For the globe: latitudes and longitudes from the coordinates."""
    dtype: type = np.int64

    def costs(self, coordinates: Array) -> Array:
        """The matrix (n, n), from coordinates (n, axes)."""
        n = len(coordinates)
        require_size(n)
        places = _unit_vectors(self.radians(coordinates)) if self.radians else coordinates.T
        places = np.ascontiguousarray(places, np.float64)
        costs: Array = np.empty((n, n), self.dtype)
        step = 1 + _BLOCK // n

        def fill(part: slice) -> None:
            differences = np.empty((len(places), step, n))
            for start in range(part.start, part.stop, step):
                rows = places[:, start : start + step, None]
                block = np.subtract(rows, places[:, None], out=differences[:, : rows.shape[1]])
                costs[start : start + step] = self.cost(block)

        parallel(fill, n, step)
        return costs

    def points(self, coordinates: Array) -> Array:
        """Positions in the plane, (n, 2), at distances roughly proportional to the costs."""
        if self.radians:
            return _map(self.radians(coordinates))
        if self.axes == 2:
            return coordinates
        centred = coordinates - coordinates.mean(axis=0)
        return centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, :0:-1]


def _unit_vectors(radians: Array) -> Array:
    latitude, longitude = radians.T
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


def _map(radians: Array) -> Array:
    """The azimuthal equidistant map round the points' centre: x east and y north, in kilometres.

    It has no seam at the date line or the poles.
    """
    vectors = _unit_vectors(radians)
    x, y, z = vectors.mean(axis=1)
    latitude, longitude = np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)
    frame = [[latitude, longitude], [0, longitude + np.pi / 2], [latitude + np.pi / 2, longitude]]
    up, east, north = _unit_vectors(np.array(frame)).T @ vectors
    reach, bearing = np.arctan2(np.hypot(east, north), up), np.arctan2(east, north)
    return EARTH_RADIUS * reach[:, None] * np.column_stack([np.sin(bearing), np.cos(bearing)])


def _squared(differences: Array) -> Array:
    total, *rest = np.square(differences, out=differences)
    for term in rest:
        total += term
    return total


def _length(differences: Array) -> Array:
    squared = _squared(differences)
    return np.sqrt(squared, out=squared)


def _angle(differences: Array) -> Array:
    """Between unit vectors. Unlike an arc cosine, the chord keeps its digits for near points."""
    half = _length(differences)
    half *= 0.5
    return 2 * np.arcsin(np.minimum(half, 1, out=half), out=half)


def _degrees_and_minutes(coordinates: Array) -> Array:
    degrees = np.trunc(coordinates)
    return _TSPLIB_PI * (degrees + 5 * (coordinates - degrees) / 3) / 180


def _motor_time(*speeds: float) -> Metric:
    """The slowest of a diffractometer's three motors, the first of which turns full circle."""

    def cost(differences: Array) -> Array:
        turns = np.abs(differences, out=differences)
        turns[0] = np.minimum(turns[0], np.abs(turns[0] - 360))
        return 100 * (turns / np.array(speeds)[:, None, None]).max(axis=0) + 0.5

    return Metric(3, cost)


GREAT_CIRCLE = Metric(2, lambda d: EARTH_RADIUS * _angle(d), np.radians, np.float64)

# Costs are truncated when stored, so adding 0.5 rounds halves up, as TSPLIB does.
TSPLIB_METRICS = {
    **{f"EUC_{k}D": Metric(k, lambda d: _length(d) + 0.5) for k in (2, 3)},
    **{f"MAN_{k}D": Metric(k, lambda d: np.abs(d, out=d).sum(axis=0) + 0.5) for k in (2, 3)},
    **{f"MAX_{k}D": Metric(k, lambda d: np.abs(d, out=d).max(axis=0) + 0.5) for k in (2, 3)},
    "CEIL_2D": Metric(2, lambda d: np.ceil(_length(d))),
    "ATT": Metric(2, lambda d: np.ceil(np.sqrt(_squared(d) / 10))),
    "GEO": Metric(2, lambda d: _TSPLIB_RADIUS * _angle(d) + 1, _degrees_and_minutes),
    "GEOM": Metric(2, lambda d: 1000 * _TSPLIB_RADIUS * _angle(d) + 1, np.radians),
    "XRAY1": _motor_time(1, 1, 1),
    "XRAY2": _motor_time(1.25, 1.5, 1.15),
}
