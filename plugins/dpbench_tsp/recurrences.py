"""The dynamic programmes on cities. Weight i·n + j is the cost from city i to city j."""

from functools import cache

import numpy as np

from dpbench import ONE, Array, Circuit, Semiring, Terms, weight


def path_cells(n: int) -> int:
    """The number of cells that hold paths; the closed tour comes after them."""
    return (n - 1) << n >> 2


def path_cell(n: int, via: int, end: int) -> int:
    """The cell of the path from city 0 through the set `via` (bit c - 1 for city c) to `end`."""
    return (end - 1) << (n - 2) | via >> end << (end - 1) | via & ((1 << (end - 1)) - 1)


def held_karp(n: int) -> Terms:
    """The best path from city 0 through each set of cities to each other city, then the tour."""
    everyone = (1 << (n - 1)) - 1
    for end in range(1, n):
        yield path_cell(n, 0, end), ONE, weight(end)
    # Sets of one size in a row give loops of one length, which the processor predicts.
    for count in range(1, n - 1):
        via = (1 << count) - 1
        while via < everyone:
            for end in range(1, n):
                if not via >> (end - 1) & 1:
                    cell = path_cell(n, via, end)
                    for last in range(1, n):
                        if via >> (last - 1) & 1:
                            yield cell, path_cell(n, via, last), weight(last * n + end)
            via = next_of_same_size(via)
    for last in range(1, n):
        yield path_cells(n), path_cell(n, everyone, last), weight(last * n)
    if n == 1:
        yield 0, ONE, weight(0)


def next_of_same_size(members: int) -> int:
    """The next larger set with as many members (Gosper's method)."""
    lowest = members & -members
    carried = members + lowest
    return carried | (members ^ carried) // lowest >> 2


@cache
def tours(n: int, semiring: Semiring) -> Circuit:
    """Held-Karp for n cities."""
    return Circuit(held_karp, (n,), path_cells(n) + 1, semiring)


@cache
def departures(n: int) -> Array:
    """The city that each weight leaves from: with these labels, a trace is a tour."""
    return np.arange(n * n) // n


def pairings(n: int) -> Terms:
    """The best matching of each even set. Its cell is its bits for cities 1 and up, less 1."""
    for others in range(1, 1 << (n - 1)):
        members, first = others << 1, 0
        for city in range(1, n):
            members ^= others >> (city - 1) & 1  # City 0 is in the set if that makes it even.
        while not members >> first & 1:
            first += 1
        for partner in range(first + 1, n):
            if members >> partner & 1:
                rest = members ^ 1 << first ^ 1 << partner
                yield others - 1, (rest >> 1) - 1 if rest else ONE, weight(first * n + partner)


@cache
def matchings(n: int) -> Circuit:
    """The cheapest matching of every even set of n cities."""
    return Circuit(pairings, (n,), (1 << (n - 1)) - 1)
