"""Refuses work that cannot fit, before it starts."""

from decimal import Decimal
from functools import cache

import psutil

from dpbench.errors import TooLarge


@cache
def machine_memory() -> int:
    """The machine's memory in bytes."""
    return psutil.virtual_memory().total


def require_memory(size: int, what: str) -> None:
    """Raise `TooLarge` if `what`, which needs `size` bytes, would not fit."""
    if size > machine_memory():
        raise TooLarge(
            f"{what} would need {gigabytes(size)} of memory, and this machine has "
            f"{gigabytes(machine_memory())}"
        )


def gigabytes(size: int) -> str:
    """A size for people to read. It may be past the range of a float."""
    return f"{Decimal(int(size)) / 10**9:.3g} GB"
