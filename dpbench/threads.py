"""Serial kernels on all cores.

numba's own `prange` is avoided: it dies after a fork and ignores limits on threads.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache

from threadpoolctl import threadpool_limits


class _Limit(threading.local):
    threads = 0


_limit = _Limit()


@cache
def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores or 1, int(asked)) if asked.isdecimal() and int(asked) else cores or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_cores(), "dpbench")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def thread_count() -> int:
    """The threads in use: all cores, unless `OMP_NUM_THREADS` or `limit_threads` says fewer."""
    return _limit.threads or _cores()


@contextmanager
def _at_most(threads: int) -> Iterator[None]:
    before, _limit.threads = _limit.threads, min(threads, _cores())
    try:
        yield
    finally:
        _limit.threads = before


@contextmanager
def limit_threads(threads: int) -> Iterator[None]:
    """Limit dpbench's kernels and BLAS to this many threads, within a `with` block."""
    if threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    with _at_most(threads), threadpool_limits(thread_count()):
        yield


def parallel(work: Callable[[slice], object], rows: int, grain: int = 1) -> None:
    """Call `work` on slices that cover `range(rows)`, one slice for each thread.

    Slices start at multiples of `grain`, which should be at least 100 microseconds of work.
    """
    if rows <= grain or thread_count() == 1:
        work(slice(0, rows))
        return

    def alone(part: slice) -> None:
        with _at_most(1):
            work(part)

    share = -(-rows // (grain * thread_count())) * grain
    first, *rest = (slice(start, min(start + share, rows)) for start in range(0, rows, share))
    futures = [_pool().submit(alone, part) for part in rest]
    try:
        alone(first)
    finally:
        wait(futures)
    for future in futures:
        future.result()
