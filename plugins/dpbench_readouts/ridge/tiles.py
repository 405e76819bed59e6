"""Symmetric updates and Cholesky's factorisation, in place and a tile at a time.

OpenBLAS's threaded `syrk`, which its `potrf` calls too, overruns a buffer and crashes from about
16,000 columns. SciPy's wrappers would copy each tile, so its routines are called directly.
Matrices are in Fortran's order, and only their lower triangles count.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address

from dpbench import Array

TILE = 8192


def update(matrix: Array, kept: float, sign: float, factor: Array) -> None:
    """matrix = kept * matrix + sign * factor @ factor.T"""
    size, depth = factor.shape
    scale, keep = np.array([[sign], [kept]], matrix.dtype)
    for start in range(0, size, TILE):
        stop = min(start + TILE, size)
        own, later, panel = factor[start:stop], factor[stop:], matrix[start:, start:stop]
        _call("blas", "syrk", b"L", b"N", len(own), depth, scale, own, keep, panel)
        if len(later):
            shape = len(later), len(own), depth
            _call("blas", "gemm", b"N", b"T", *shape, scale, later, own, keep, panel[TILE:])


def factorise(matrix: Array) -> bool:
    """Whether the matrix is positive definite. If so, it is now its own factor."""
    failed = np.zeros(1, np.intc)
    for start in range(0, len(matrix), TILE):
        stop = min(start + TILE, len(matrix))
        head, tail = matrix[start:stop, start:stop], matrix[stop:, start:stop]
        _call("lapack", "potrf", b"L", len(head), head, failed)
        if failed[0]:
            return False
        if len(tail):
            one = np.ones(1, matrix.dtype)
            _call("blas", "trsm", b"R", b"L", b"T", b"N", *tail.shape, one, head, tail)
            update(matrix[stop:, stop:], 1, -1, tail)
    return True


def _call(library: str, name: str, *arguments: bytes | int | Array) -> None:
    """Everything goes by reference, and each matrix is followed by its leading dimension."""
    passed: list[Any] = []
    for argument in arguments:
        if not isinstance(argument, np.ndarray):
            passed.append(argument if isinstance(argument, bytes) else _integer(argument))
            continue
        passed.append(argument.ctypes.data)
        if argument.ndim == 2:
            kind = "s" if argument.dtype == np.float32 else "d"
            passed.append(_integer(max(len(argument), argument.strides[1] // argument.itemsize)))
    _routine(library, kind + name, len(passed))(*passed)


def _integer(value: int) -> Any:
    return ctypes.byref(ctypes.c_int(value))


@cache
def _routine(library: str, name: str, arguments: int) -> Any:
    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(address)
