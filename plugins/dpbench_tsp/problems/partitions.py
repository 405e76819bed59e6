"""The dynamic programmes that divide customers among routes. Bit c - 1 is customer c.

Weight r, and cell r, is the length of route number r in the order of `route_sets`. The route of a
set's last customer is split off first, so that later sets lack the last customers and are few.
"""

from functools import cache
from math import comb

from dpbench import ONE, Circuit, Terms, weight
from dpbench_tsp.subsets import parts, require_reach, subsets


def route_sets(customers: int, most: int) -> list[int]:
    """The sets of 1 to `most` customers, smallest first."""
    found = subsets(customers, 1)
    for size in range(2, most + 1):
        found.extend(subsets(customers, size))
    return found


def within_reach(customers: int, capacity: int, size: int) -> int:
    """How many of the first customers can be among the last `size` that are left."""
    return customers - (customers - size + capacity - 1) // capacity


def cheapest_division(customers: int, capacity: int) -> Terms:
    """The least total length of routes that serve a set, with `capacity` customers each at most."""
    route_of = {0: ONE}
    for cell, members in enumerate(route_sets(customers, capacity)):
        route_of[members] = weight(cell)
        yield cell, ONE, weight(cell)
    cell_of, cell = {0: ONE}, len(route_of) - 1
    for size in range(1, customers + 1):
        for members in subsets(within_reach(customers, capacity, size), size):
            for part in parts(members, capacity):
                yield cell, cell_of[members ^ part], route_of[part]
            cell_of[members] = cell
            cell += 1


@cache
def cheapest_divisions(customers: int, capacity: int) -> Circuit:
    """`cheapest_division`, for a capacity of at most all customers."""
    require_reach(customers + 1)
    cells = terms = sum(comb(customers, size) for size in range(1, capacity + 1))
    for size in range(1, customers + 1):
        sets = comb(within_reach(customers, capacity, size), size)
        cells += sets
        terms += sets * sum(comb(size - 1, others) for others in range(capacity))
    require_reach(customers + 1, terms)
    return Circuit(cheapest_division, (customers, capacity), cells)


def left_over(customers: int, gone: int) -> list[int]:
    """The sets that can be left when `gone` vehicles have their routes."""
    return route_sets(customers - gone, customers - gone) if gone else [(1 << customers) - 1]


def fairest_division(customers: int, vehicles: int) -> Terms:
    """The shortest that the longest route can be, when 1, 2, ... `vehicles` serve a set."""
    route_of, cell_of = {0: ONE}, {0: ONE}
    for cell, members in enumerate(route_sets(customers, customers)):
        route_of[members], cell_of[members] = weight(cell), cell
        yield cell, ONE, weight(cell)
    cell = len(route_of) - 1
    for gone in range(vehicles - 2, -1, -1):
        with_fewer, cell_of = cell_of, {0: ONE}
        for members in left_over(customers, gone):
            for part in parts(members, customers):
                yield cell, with_fewer[members ^ part], route_of[part]
            cell_of[members] = cell
            cell += 1


@cache
def fairest_divisions(customers: int, vehicles: int) -> Circuit:
    """`fairest_division`, for at most one vehicle to a customer."""
    require_reach(customers + 1)
    middle = [customers - gone for gone in range(1, vehicles - 1)]
    require_reach(customers + 1, 2 ** (customers + 1) + sum(3**left // 2 for left in middle))
    cells = sum(2**left - 1 for left in [customers, *middle]) + (vehicles > 1)
    return Circuit(fairest_division, (customers, vehicles), cells, "min-max")
