"""numba as dpbench uses it: no GIL, and a disk cache that notices edits in other files."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

from dpbench import kernel_cache  # noqa: F401
from dpbench.fingerprint import CORE, code_digest, code_root, file_digest

_watched: set[Path] = set()
_SHARED_KERNELS = file_digest(CORE / "chance.py")  # Plugins compile these into their own.


def jit(function: Callable[..., Any]) -> Any:
    """Compile a serial kernel. Spread it over the cores with `dpbench.parallel`."""
    watch(Path(inspect.getfile(function)))
    try:
        return numba.njit(nogil=True, cache=True, error_model="numpy")(function)
    except RuntimeError:  # No cache folder is writable.
        return numba.njit(nogil=True, error_model="numpy")(function)


def watch(module_file: Path) -> None:
    """Recompile the cached kernels of this module's package whenever any of its files changes."""
    _watched.add(code_root(module_file))


def _stamped_by_package(locator: Any) -> Any:
    class PackageLocator(locator):
        def get_source_stamp(self) -> str:
            return code_digest(Path(self._py_file)) + _SHARED_KERNELS

        @classmethod
        def from_function(cls, function: Any, file: str) -> Any:
            watched = code_root(Path(file)) in _watched
            return super().from_function(function, file) if watched else None

    return PackageLocator


caching.CacheImpl._locator_classes[:0] = map(
    _stamped_by_package,
    [caching.UserProvidedCacheLocator, caching.InTreeCacheLocator, caching.UserWideCacheLocator],
)
