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


def chunks(rows: int, bytes_per_row: int) -> list[slice]:
    """Slices of about 128 MB that cover `range(rows)`, with whole vectors for two threads."""
    step = max(1, 2**27 // max(bytes_per_row, 1))
    step = -(-step // 32) * 32 if step >= 8 else step
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def gigabytes(size: int) -> str:
    """A size for people to read. It may be past the range of a float."""
    return f"{Decimal(int(size)) / 10**9:.3g} GB"
