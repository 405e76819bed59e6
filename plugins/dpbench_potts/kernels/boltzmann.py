"""The mean of a Potts unit, in loops that the compiler can vectorise."""

import numpy as np
from numba.extending import register_jitable
from numpy import float32

from dpbench import Array

vectorised = register_jitable(
    fastmath={"reassoc", "contract", "nsz"}, error_model="numpy", _nrt=False
)
"""For a part of a kernel whose sums may be reordered. It cannot allocate."""

FLOOR = 30
"""No weight is below exp(-FLOOR), so that products of two are never slow subnormal numbers."""


@vectorised
def decay(x: float32) -> float32:
    """exp(-x) for x >= 0, within 1e-5, as a series to the 32nd power: libm's exp is scalar."""
    z = (x if x < float32(FLOOR) else float32(FLOOR)) * float32(-1 / 32)
    y = float32(1 / 24) + z * (float32(1 / 120) + z * float32(1 / 720))
    y = float32(1) + z * (float32(1) + z * (float32(1 / 2) + z * (float32(1 / 6) + z * y)))
    for _ in range(5):
        y *= y
    return y


@vectorised
def weigh(energies: Array, temperature: float) -> float32:
    """Turn energies into Boltzmann weights, in place. Returns what normalises them."""
    least, coldness, total = lowest(energies), float32(1 / temperature), float32(0)
    for a in range(len(energies)):
        energies[a] = decay((energies[a] - least) * coldness)
        total += energies[a]
    return float32(1) / total


@vectorised
def lowest(values: Array) -> float32:
    """A minimum of floats does not vectorise, so it is taken over integers in the same order."""
    least = np.int32(2**31 - 1)
    for a in range(len(values)):
        least = min(least, _ordered(float32(values[a]).view(np.int32)))
    return np.int32(_ordered(least)).view(np.float32)


@vectorised
def _ordered(bits: np.int32) -> np.int32:
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))
