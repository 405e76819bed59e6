"""The dynamic programmes on cities. Weight i·n + j is the cost from city i to city j."""

from functools import cache
from math import comb

import numpy as np

from dpbench import ONE, Array, Circuit, Semiring, Terms, weight
from dpbench_tsp.subsets import bits, next_of_same_size, require_reach, subsets


def path_cells(n: int) -> int:
    """The number of cells that hold paths; the closed tour comes after them."""
    return (n - 1) << n >> 2


def path_cell(n: int, via: int, end: int) -> int:
    """The cell of the path from city 0 through the set `via` (bit c - 1 for city c) to `end`."""
    return (end - 1) << (n - 2) | via >> end << (end - 1) | via & ((1 << (end - 1)) - 1)


def held_karp(n: int, stride: int = 0) -> Terms:
    """The best path from city 0 through each set of cities to each other city, then the tour.

    Each edge along a path reads its weight `stride` further on than the edge before it.
    """
    everyone = (1 << (n - 1)) - 1
    for end in range(1, n):
        yield path_cell(n, 0, end), ONE, weight(end)
    # Sets of one size in a row give loops of one length, which the processor predicts.
    for count in range(1, n - 1):
        via, shift = (1 << count) - 1, count * stride
        while via < everyone:
            for end in range(1, n):
                if not via >> (end - 1) & 1:
                    cell = path_cell(n, via, end)
                    for last in range(1, n):
                        if via >> (last - 1) & 1:
                            yield cell, path_cell(n, via, last), weight(shift + last * n + end)
            via = next_of_same_size(via)
    for last in range(1, n):
        yield path_cells(n), path_cell(n, everyone, last), weight((n - 1) * stride + last * n)
    if n == 1:
        yield 0, ONE, weight(0)


@cache
def tours(n: int, semiring: Semiring) -> Circuit:
    """Held-Karp for n cities."""
    return Circuit(held_karp, (n,), path_cells(n) + 1, semiring)


@cache
def departures(n: int) -> Array:
    """The city that each weight leaves from: with these labels, a trace is a tour."""
    return np.arange(n * n) // n


def short_paths(n: int, most: int, each: int) -> Terms:
    """Held-Karp's paths through at most `most` cities besides 0, numbered without gaps.

    Then comes the best closed route of `each` of these sets, or else the best of all the largest.
    """
    first_cell, cell = {0: ONE}, 0
    for size in range(1, most + 1):
        for members in subsets(n - 1, size):
            first_cell[members], cities = cell, bits(members << 1)
            for end in cities:
                before = first_cell[members ^ 1 << (end - 1)]
                if size == 1:
                    yield cell, before, weight(end)
                for last in cities:
                    if last != end:
                        yield cell, before, weight(last * n + end)
                        before += 1
                cell += 1
    for size in range(1 if each else most, most + 1):
        for members in subsets(n - 1, size):
            before = first_cell[members]
            for last in bits(members << 1):
                yield cell, before, weight(last * n)
                before += 1
            cell += each


@cache
def short_tours(n: int, most: int, each: bool) -> Circuit:
    """`short_paths` for n cities, or the empty tour if there is no city to visit."""
    if most == 0:
        return tours(1, "min-plus")
    require_reach(n)
    sets = {size: comb(n - 1, size) for size in range(1, most + 1)}
    require_reach(n, sum(count * size**2 for size, count in sets.items()))
    paths = sum(count * size for size, count in sets.items())
    return Circuit(short_paths, (n, most, int(each)), paths + (sum(sets.values()) if each else 1))


def pairings(n: int, each: int) -> Terms:
    """The best matching of `each` even set, whose cell is its bits for cities 1 and up, less 1.

    Otherwise, only of the sets that the matching of all cities rests on, numbered without gaps.
    """
    cell_of = {0: ONE}
    for size in range(2, n + 1, 2):
        skipped = 0 if each else (n - size) // 2  # Every pair takes the first city that is left.
        chosen = (1 << size) - 1  # No list: a truncated table stops at the first set of a size.
        while chosen < 1 << (n - skipped):
            members = chosen << skipped
            cell = (members >> 1) - 1 if each else len(cell_of) - 1
            cell_of[members], cities = cell, bits(members)
            for partner in cities[1:]:
                rest = members ^ 1 << cities[0] ^ 1 << partner
                yield cell, cell_of[rest], weight(cities[0] * n + partner)
            chosen = next_of_same_size(chosen)


@cache
def matchings(n: int) -> Circuit:
    """The cheapest matching of every even set of n cities."""
    return Circuit(pairings, (n, 1), (1 << (n - 1)) - 1)


@cache
def perfect_matchings(n: int) -> Circuit:
    """The cheapest matching of an even number of cities, in a Fibonacci number of cells."""
    require_reach(n)
    sets = {size: comb((n + size) // 2, size) for size in range(2, n + 1, 2)}
    require_reach(n, sum(count * (size - 1) for size, count in sets.items()))
    return Circuit(pairings, (n, 0), sum(sets.values()))
