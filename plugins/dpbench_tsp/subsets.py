"""Sets as the bits of an integer. Recurrences call these, so they keep to numba's subset."""

from dpbench import TooLarge

MAX_BITS = 62
MAX_TERMS = 50_000_000
"""About as many as Held-Karp has for 20 cities. Their wiring takes 400 MB."""


def next_of_same_size(members: int) -> int:
    """The next larger set with as many members (Gosper's method)."""
    lowest = members & -members
    carried = members + lowest
    return carried | (members ^ carried) // lowest >> 2


def subsets(count: int, size: int) -> list[int]:
    """The sets of `size` out of the lowest `count` bits, in increasing order."""
    found, members = [], (1 << size) - 1
    while members < 1 << count:
        found.append(members)
        members = next_of_same_size(members)
    return found


def bits(members: int) -> list[int]:
    """The members of a set, in increasing order."""
    found, bit = [], 0
    while members >> bit:
        if members >> bit & 1:
            found.append(bit)
        bit += 1
    return found


def parts(members: int, most: int) -> list[int]:
    """The subsets of a set that hold its highest member, and at most `most` in all."""
    listed = bits(members)
    found, sizes = [1 << listed[-1]], [1]
    for bit in listed[:-1]:
        for index in range(len(found)):
            if sizes[index] < most:
                found.append(found[index] | 1 << bit)
                sizes.append(sizes[index] + 1)
    return found


def spell(members: int, first: int = 1) -> str:
    """A set in braces, where bit 0 stands for the city `first`."""
    return "{" + ",".join(str(first + bit) for bit in bits(members)) + "}"


def require_reach(n: int, terms: int = 0) -> None:
    """Raise `TooLarge` for a dynamic programme on too many cities, or with too many terms."""
    if n > MAX_BITS:
        raise TooLarge(f"{n:,} cities are past the dynamic programme's limit of {MAX_BITS}")
    if terms > MAX_TERMS:
        raise TooLarge(
            f"the dynamic programme for {n} cities has {terms:.3g} terms, past the limit of "
            f"{MAX_TERMS:,}"
        )
