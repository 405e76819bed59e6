"""Random numbers from one word of state (SplitMix64), so that each task can have its own."""

import numpy as np

from dpbench import Array, jit


def seeds(seed: int, count: int) -> Array:
    """Unrelated states, (count, 1). The first ones do not depend on `count`."""
    return np.random.SeedSequence(seed).generate_state(count, np.uint64)[:, None]


@jit
def uniform(state: Array) -> float:
    """A number in [0, 1)."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    word = state[0]
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((word ^ (word >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@jit
def below(state: Array, limit: int) -> int:
    """A whole number in [0, limit)."""
    return int(uniform(state) * limit)
