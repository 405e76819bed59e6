"""Kernels that build tours city by city. Each fills (batch, n) tours from (batch, n, n) costs."""

import numpy as np

from dpbench import Array, jit


@jit
def nearest_neighbor(costs: Array, tours: Array) -> None:
    """Ties go to the city with the lowest number."""
    n = costs.shape[1]
    for row in range(len(costs)):
        for stop in range(n):
            tours[row, stop] = stop
        for stop in range(1, n - 1):  # The cities from `stop` on are unvisited, and in order.
            here, nearest = tours[row, stop - 1], stop
            least = costs[row, here, tours[row, stop]]
            for other in range(stop + 1, n):
                cost = costs[row, here, tours[row, other]]
                if cost < least:
                    least, nearest = cost, other
            city = tours[row, nearest]
            for other in range(nearest, stop, -1):
                tours[row, other] = tours[row, other - 1]
            tours[row, stop] = city


@jit
def farthest_insertion(costs: Array, tours: Array) -> None:
    """A city's distance from the tour is that of the cheapest way to it from the tour."""
    n = costs.shape[1]
    following, waiting = np.empty(n, np.int64), np.empty(n, np.int64)
    distance, onward = np.empty(n, costs.dtype), np.empty(n, costs.dtype)
    for row in range(len(costs)):
        first = 0
        longest = costs[row, 0, n - 1]
        for a in range(n):
            for b in range(n):
                if costs[row, a, b] > longest and a != b:
                    longest, first = costs[row, a, b], a
        for city in range(n):
            waiting[city], distance[city] = city, costs[row, first, city]
        waiting[first], distance[first] = waiting[n - 1], distance[n - 1]
        tours[row, 0] = following[first] = newest = first
        onward[first] = 0
        for size in range(1, n):
            left, farthest = n - size, 0
            greatest = min(distance[0], costs[row, newest, waiting[0]])
            for i in range(left):
                distance[i] = min(distance[i], costs[row, newest, waiting[i]])
                if distance[i] > greatest:
                    greatest, farthest = distance[i], i
            newest = waiting[farthest]
            waiting[farthest], distance[farthest] = waiting[left - 1], distance[left - 1]
            before = first
            least = costs[row, first, newest] + costs[row, newest, following[first]] - onward[first]
            for i in range(1, size):
                a = tours[row, i]
                detour = costs[row, a, newest] + costs[row, newest, following[a]] - onward[a]
                if detour < least:
                    least, before = detour, a
            following[newest], following[before] = following[before], newest
            onward[before] = costs[row, before, newest]
            onward[newest] = costs[row, newest, following[newest]]
            tours[row, size] = newest
        tours[row, 0] = 0
        for stop in range(1, n):
            tours[row, stop] = following[tours[row, stop - 1]]
