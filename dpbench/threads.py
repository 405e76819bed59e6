"""Serial kernels on all cores.

numba's own `prange` is avoided: it dies after a fork and ignores limits on threads.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from threadpoolctl import threadpool_limits


class _Limit(threading.local):
    threads = 0


_limit = _Limit()


def usable_cores() -> frozenset[int]:
    """Those that this process may run on."""
    pinned = hasattr(os, "sched_getaffinity")
    return frozenset(os.sched_getaffinity(0) if pinned else range(os.cpu_count() or 1))


def thread_variables(threads: int) -> dict[str, str]:
    """The environment that keeps a new process to this many threads."""
    libraries = "OMP", "OPENBLAS", "MKL", "NUMBA"
    return {f"{library}_NUM_THREADS": str(threads) for library in libraries}


@cache
def _cores() -> int:
    cores, asked = len(usable_cores()), os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(asked)) if asked.isdecimal() and int(asked) else cores


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(len(usable_cores()), "dpbench")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def thread_count() -> int:
    """The threads in use: all cores, unless `OMP_NUM_THREADS` or `limit_threads` says fewer."""
    return _limit.threads or _cores()


@contextmanager
def _at_most(threads: int) -> Iterator[None]:
    before, _limit.threads = _limit.threads, threads
    try:
        yield
    finally:
        _limit.threads = before


@contextmanager
def limit_threads(threads: int) -> Iterator[None]:
    """Limit dpbench's kernels and BLAS to this many threads, within a `with` block."""
    if threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    with own_threads(min(threads, _cores())):
        yield


@contextmanager
def own_threads(threads: int) -> Iterator[None]:
    """Use this many, whatever the environment says: Dask sets its workers' to one."""
    import_module("scipy.linalg")  # A limit reaches only the libraries that are loaded.
    with _at_most(threads), threadpool_limits(threads):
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
