"""The order in which a Gram matrix visits sets of rows, each given as packed bits."""

from collections.abc import Iterator

import numpy as np

from dpbench import Array

_NARROWEST_SHARED = 128
"""Below this width, a factorisation costs less than the care to avoid it."""


def indices(row_set: bytes) -> Array:
    return np.flatnonzero(np.unpackbits(np.frombuffer(row_set, np.uint8)).view(bool))


def nearest_first(row_sets: list[bytes]) -> Iterator[bytes]:
    """Next always the one that differs in the fewest rows."""
    bits = _words(row_sets)
    waiting, current = list(range(len(bits))), np.zeros(bits.shape[1], np.uint64)
    while waiting:
        index = waiting.pop(_count(bits[waiting] ^ current).argmin())
        current = bits[index]
        yield row_sets[index]


def followers(row_sets: list[bytes], width: int) -> dict[bytes, list[bytes]]:
    """For some large sets, their subsets that lack too few rows to be worth a factorisation."""
    bits, found = _words(row_sets), {}
    sizes = _count(bits)
    waiting = np.argsort(-sizes, kind="stable")
    while len(waiting) > 1 and width >= _NARROWEST_SHARED and sizes[waiting[0]] >= 2 * width:
        leader, waiting = waiting[0], waiting[1:]
        near = waiting[sizes[leader] - sizes[waiting] <= width // 3]
        lacking, own = np.zeros_like(bits[leader]), []
        for index in near[_count(bits[near] & ~bits[leader]) == 0]:
            # A row costs 2·width² or more, and a factorisation width³ / 3.
            new = bits[leader] & ~bits[index] & ~lacking
            if _count(new) <= width // 12 and _count(new | lacking) <= width // 2:
                lacking |= new
                own.append(index)
        if own:
            found[row_sets[leader]] = [row_sets[index] for index in own]
            waiting = waiting[~np.isin(waiting, own)]
    return found


def _words(row_sets: list[bytes]) -> Array:
    length = -(-max(map(len, row_sets), default=8) // 8) * 8
    padded = b"".join(row_set.ljust(length, b"\0") for row_set in row_sets)
    return np.frombuffer(padded, np.uint64).reshape(-1, length // 8)


def _count(bits: Array) -> Array:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
