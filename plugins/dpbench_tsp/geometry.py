"""Kernels on points and tours."""

import numpy as np

from dpbench import Array, jit


@jit
def fill_distances(points: Array, costs: Array) -> None:
    """Euclidean distances, (batch, n, n), of points, (batch, n, 2)."""
    for row in range(len(points)):
        for i in range(points.shape[1]):
            x, y = points[row, i, 0], points[row, i, 1]
            for j in range(points.shape[1]):
                dx, dy = x - points[row, j, 0], y - points[row, j, 1]
                costs[row, i, j] = np.sqrt(dx * dx + dy * dy)


@jit
def measure_tours(costs: Array, tours: Array, lengths: Array) -> int:
    """Fill in `lengths`. Returns the first row that is not a permutation, or -1."""
    n = costs.shape[1]
    seen_in = np.full(n, -1)
    for row in range(len(tours)):
        for city in tours[row]:
            if city < 0 or city >= n or seen_in[city] == row:
                return row
            seen_in[city] = row
        length = costs[row, tours[row, n - 1], tours[row, 0]]
        for stop in range(1, n):
            length += costs[row, tours[row, stop - 1], tours[row, stop]]
        lengths[row] = length
    return -1


@jit
def fill_length_statistics(costs: Array, edges: Array, statistics: Array) -> None:
    """The standard deviation and mean, (batch, 2), of the lengths of some tours.

    `costs` is (batch, n * n), and `edges`, (n, tours), indexes its rows.
    """
    lengths = np.empty(edges.shape[1])
    for row in range(len(costs)):
        lengths[:] = 0
        for stop in range(len(edges)):
            for tour in range(len(lengths)):
                lengths[tour] += costs[row, edges[stop, tour]]
        mean = squares = 0.0
        for length in lengths:
            mean += length
        mean /= len(lengths)
        for length in lengths:
            squares += (length - mean) ** 2
        statistics[row, 0], statistics[row, 1] = np.sqrt(squares / len(lengths)), mean


@jit
def convex_hull(points: Array) -> Array:
    """The corners of the hull of (n, 2) points, anticlockwise, by Andrew's monotone chain."""
    order = np.arange(len(points))
    for i in range(1, len(points)):  # Insertion sort: generated cities are already in order.
        while i and _precedes(points, order[i], order[i - 1]):
            order[i], order[i - 1] = order[i - 1], order[i]
            i -= 1
    hull = np.empty(2 * len(points), np.int64)
    count = 0
    for direction in (1, -1):
        floor = count
        for city in order[::direction]:
            while count >= floor + 2 and _turn(points, hull[count - 2], hull[count - 1], city) <= 0:
                count -= 1
            hull[count] = city
            count += 1
        count -= 1
    return hull[:count]


@jit
def fill_hull_areas(points: Array, areas: Array) -> None:
    """The area of each instance's convex hull."""
    for row in range(len(points)):
        hull = convex_hull(points[row])
        area = 0.0
        for corner in range(2, len(hull)):
            area += _turn(points[row], hull[0], hull[corner - 1], hull[corner]) / 2
        areas[row] = max(area, 0.0)  # Points on a line can round to less.


@jit
def _precedes(points: Array, a: int, b: int) -> bool:
    return (points[a, 0], points[a, 1]) < (points[b, 0], points[b, 1])


@jit
def _turn(points: Array, a: int, b: int, c: int) -> float:
    """Twice the signed area of a triangle."""
    x, y = points[a, 0], points[a, 1]
    return (points[b, 0] - x) * (points[c, 1] - y) - (points[b, 1] - y) * (points[c, 0] - x)
