"""Comparisons that say what was expected and what came."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from dpbench.interfaces.instances import Array, Instances

_TOLERANCE = 1e-5
"""Single precision, summed in another order, stays within this."""


class Breach(AssertionError):
    """A component broke the contract."""


def expect(holds: object, what: str, expected: object, found: object) -> None:
    if not holds:
        raise Breach(f"{what}: expected {expected}, got {found}")


def expect_shape(array: Any, shape: tuple[int | None, ...], what: str) -> None:
    """A numeric array of this shape, in which None is any length above zero."""
    expect(isinstance(array, np.ndarray), what, "a numpy array", type(array).__name__)
    expect(array.dtype.kind in "biuf", what, "real numbers", array.dtype)
    fits = array.ndim == len(shape) and all(
        found > 0 if wanted is None else found == wanted
        for wanted, found in zip(shape, array.shape, strict=True)
    )
    expect(fits, what, f"shape {shape}".replace("None", "any"), array.shape)


def expect_none(wrong: Array, array: Array, what: str, expected: str) -> None:
    """No entry of `array` is marked as `wrong`."""
    if wrong.any():
        place = first_place(wrong)
        expect(False, what, expected, f"{array[place]} at {list(place)}")


def expect_finite(array: Array, what: str) -> None:
    expect_none(~np.isfinite(array), array, what, "finite numbers")


def expect_equal(found: Any, expected: Array, what: str, exact: bool = False) -> None:
    """Equal up to rounding. NaN equals NaN."""
    found = np.asarray(found)
    expect(found.shape == expected.shape, what, f"shape {expected.shape}", found.shape)
    wrong = differs(found, expected, exact)
    if wrong.any():
        place = first_place(wrong)
        count = f"{wrong.sum():,} of {wrong.size:,} differ"
        expect(False, what, f"{expected[place]!s} at {list(place)}", f"{found[place]!s} ({count})")


def differs(found: Array, expected: Array, exact: bool = False) -> Array:
    """Where two arrays disagree. Whole numbers must agree exactly."""
    if exact or "f" not in (found.dtype.kind, expected.dtype.kind):
        return (found != expected) & ((found == found) | (expected == expected))
    sizes = np.abs(np.where(np.isfinite(expected), expected, 0).astype(np.float64))
    near_zero = _TOLERANCE * np.atleast_1d(sizes).mean(axis=0)
    return ~np.isclose(found, expected, _TOLERANCE, near_zero, equal_nan=True)


def first_place(marked: Array) -> tuple[int, ...]:
    return tuple(np.argwhere(marked)[0].tolist())


def contents(instances: Instances) -> dict[str, Array]:
    """Copies of the arrays that instances hold or compute on request, by their attributes."""
    arrays = {}
    for name in dir(instances):
        with suppress(Exception):  # A property need not apply to these instances.
            value = getattr(instances, name)
            if isinstance(value, list | tuple):
                value = np.concatenate([np.ravel(item) for item in value])
            if isinstance(value, np.ndarray) and value.dtype != object:
                arrays[name] = value.copy()
    return arrays


def expect_same_contents(instances: Instances, expected: Mapping[str, Array], when: str) -> None:
    found = contents(instances)
    for name, array in expected.items():
        expect_equal(found.get(name), array, f"instances.{name} {when}", exact=True)
