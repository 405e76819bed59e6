"""Spares the garbage collector searches that cannot find anything."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def not_collecting(lasting: bool = False) -> Iterator[None]:
    """For work that makes many objects and little garbage. Those of imports are `lasting`."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if lasting:
            gc.freeze()
        if enabled:
            gc.enable()
