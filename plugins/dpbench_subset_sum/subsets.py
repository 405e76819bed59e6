"""The form of a solution: a bit mask for each sum, as uint16 of shape (batch, words, sums).

Item i is bit `i % WORD` of word `i // WORD`. Sums are positive, so the empty subset is free to
mean "no subset has this sum".
"""

import numpy as np

from dpbench import Array

WORD = 16
LEFT, SIZE, WORDS = range(3)
"""The fields of a subset under construction: what is left of its sum, its size, and its words."""


def word_count(count: int) -> int:
    """The words in a subset of `count` numbers."""
    return -(-count // WORD)


def pack(members: Array) -> Array:
    """Solutions from whether each number is in each sum's subset, (batch, count, sums)."""
    batch, count, sums = members.shape
    subsets = np.zeros((batch, word_count(count), sums), np.uint16)
    for item in range(count):
        subsets[:, item // WORD] |= members[:, item].astype(np.uint16) << item % WORD
    return subsets


def unpack(subsets: Array, count: int) -> Array:
    """The inverse of `pack`."""
    items = np.arange(count)
    return (subsets[:, items // WORD] & (1 << items % WORD).astype(np.uint16)[:, None]) != 0
