"""Chained Lin-Kernighan for symmetric costs: chains of 2-opt moves, and double-bridge kicks."""

import numpy as np
from numba.extending import register_jitable

from dpbench import Array, jit, random_below

_part = register_jitable(_nrt=False)  # Otherwise each call counts references to its arrays.

OPENINGS = 5
"""The choices that are tried for a chain's first move. Later moves are greedy."""
DEPTH = 10
LOCAL_REACH = 12
"""Every other kick moves stretches of at most this many cities."""


@jit
def search(
    costs: Array, near: Array, least: Array, rows: Array, kicks: int, states: Array, tours: Array
) -> None:
    """Fill in a tour of `costs[row]` for each of `rows`, from a random start.

    `near` lists each city's nearest others, and a gain below `least[row]` may be rounding.
    """
    n = costs.shape[1]
    tour, place = np.empty(n, np.int64), np.empty(n, np.int64)
    awake, trail = np.empty(n, np.bool_), np.empty((DEPTH, 2), np.int64)
    for task in range(len(rows)):
        cost, state, best, shortest = costs[rows[task]], states[task], tours[task], np.inf
        for city in range(n):
            stop = random_below(state, city + 1)
            best[city], awake[city] = best[stop], True
            best[stop] = city
        for kick in range(kicks + 1):
            for stop in range(n):
                tour[stop], place[best[stop]] = best[stop], stop
            if kick:
                reach = (n - 1) // 3
                _kick(tour, place, awake, min(reach, LOCAL_REACH) if kick % 2 else reach, state)
            _descend(cost, near[rows[task]], least[rows[task]], tour, place, awake, trail)
            length = 0.0
            for stop in range(n):
                length += cost[tour[stop - 1], tour[stop]]
            if length <= shortest:
                shortest = length
                for stop in range(n):
                    best[stop] = tour[stop]


@_part
def _descend(
    cost: Array, near: Array, least: float, tour: Array, place: Array, awake: Array, trail: Array
) -> None:
    """Apply shortening chains until none starts at a city that is awake.

    A chain cuts an edge at `first`. Each move joins the loose `end` to a near city and cuts that
    city from its neighbour, which becomes the end. The moves past the best closure are undone.
    """
    n, openings = len(tour), min(OPENINGS, near.shape[1])
    first = idle = 0
    while idle < n:
        first = _wrap(first + 1, n)
        idle = 0 if awake[first] else idle + 1
        attempts, awake[first] = 2 * openings * awake[first], False
        for attempt in range(attempts):
            end = tour[_wrap(place[first] + 2 * (attempt & 1) - 1, n)]
            gain, best, depth, kept = cost[first, end], least, 0, 0
            start, stop = attempt >> 1, (attempt >> 1) + 1
            while depth < DEPTH:
                way = 1 if tour[_wrap(place[first] + 1, n)] == end else -1
                joined, freed, step = -1, -1, -np.inf
                for rank in range(start, stop):
                    city = near[end, rank]
                    if cost[end, city] >= gain:
                        break
                    other = tour[_wrap(place[city] - way, n)]
                    own = cost[city, other] - cost[end, city]
                    allowed = own > step and city != first and other != end
                    for move in range(depth if allowed else 0):  # An added edge is never cut.
                        a, b = trail[move, 0], trail[move, 1]
                        allowed &= not ((a == city and b == other) or (a == other and b == city))
                    if allowed:
                        joined, freed, step = city, other, own
                if joined < 0:
                    break
                _turn(tour, place, first, end, freed)
                trail[depth, 0], trail[depth, 1] = end, joined
                gain, end, depth, start, stop = gain + step, freed, depth + 1, 0, near.shape[1]
                if gain - cost[end, first] > best:
                    best, kept = gain - cost[end, first], depth
            for move in range(depth - 1, kept - 1, -1):
                _turn(tour, place, first, end, trail[move, 0])
                end = trail[move, 0]
            if kept:
                awake[first] = awake[end] = True
                for move in range(kept):
                    awake[trail[move, 0]] = awake[trail[move, 1]] = True
                break


@_part
def _turn(tour: Array, place: Array, first: int, end: int, freed: int) -> None:
    """Reverse the path from `end`, which is beside `first`, to `freed`; or the rest, if shorter."""
    n = len(tour)
    forwards = tour[_wrap(place[first] + 1, n)] == end
    start, last = (place[end], place[freed]) if forwards else (place[freed], place[end])
    length = _wrap(last - start, n) + 1
    if 2 * length > n:
        start, length = _wrap(last + 1, n), n - length
    _reverse(tour, place, start, length)


@_part
def _kick(tour: Array, place: Array, awake: Array, reach: int, state: Array) -> None:
    """Put three neighbouring stretches in the opposite order, each facing as before."""
    n = len(tour)
    start, total = random_below(state, n), 0
    for _ in range(3):
        at, length = _wrap(start + total, n), 1 + random_below(state, reach)
        for stop in (at - 1, at, at + length - 1, at + length):
            awake[tour[_wrap(stop, n)]] = True
        _reverse(tour, place, at, length)
        total += length
    _reverse(tour, place, start, total)


@_part
def _reverse(tour: Array, place: Array, start: int, length: int) -> None:
    n = len(tour)
    i, j = start, _wrap(start + length - 1, n)
    for _ in range(length // 2):
        a, b = tour[j], tour[i]
        tour[i], tour[j], place[a], place[b] = a, b, i, j
        i, j = _wrap(i + 1, n), _wrap(j - 1, n)


@_part
def _wrap(stop: int, n: int) -> int:
    return stop - n * (stop >= n) + n * (stop < 0)
