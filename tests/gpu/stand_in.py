"""The part of CuPy that dpbench uses, on the host, and stricter than CuPy itself.

Its arrays never mix with NumPy's or turn into them unasked, results are never NumPy scalars, fresh
memory holds rubbish, and kernels are the real CUDA source, compiled by g++.
"""

import ctypes
import operator
import re
import subprocess
import tempfile
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace

import numpy as np
import scipy.linalg

FUNCTIONS = "ascontiguousarray concatenate eye negative subtract tanh zeros"
METHODS = "all any astype copy diagonal mean reshape sum take"
ATTRIBUTES = "T dtype ndim shape"
OPERATORS = "add sub mul truediv matmul"

usage = Counter()
"""Launches by kernel, calls by library routine, and bytes "downloaded"."""
memory = SimpleNamespace(free=2**33, total=2**33)
_errors = SimpleNamespace(linalg="ignore")


class ndarray:
    __module__ = "cupy"
    __array_ufunc__ = None

    def __init__(self, held):
        self._held = held

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    def __len__(self):
        return len(self._held)

    def __bool__(self):
        return bool(self._held)

    def __float__(self):
        return float(self._held)

    def get(self):
        usage["downloaded"] += self._held.nbytes
        return self._held.copy()


def _unwrap(value):
    if isinstance(value, np.ndarray):
        raise TypeError("Unsupported type <class 'numpy.ndarray'>")
    if isinstance(value, tuple | list):
        return type(value)(map(_unwrap, value))
    return value._held if isinstance(value, ndarray) else value


def _wrap(value):
    if isinstance(value, tuple):
        return tuple(map(_wrap, value))
    return ndarray(np.asarray(value)) if isinstance(value, np.ndarray | np.generic) else value


def _lifted(function):
    def call(*arguments, **options):
        return _wrap(function(*_unwrap(arguments), **{k: _unwrap(v) for k, v in options.items()}))

    return call


for _name in METHODS.split():
    setattr(ndarray, _name, _lifted(getattr(np.ndarray, _name)))
for _name in ATTRIBUTES.split():
    setattr(ndarray, _name, property(_lifted(operator.attrgetter(_name))))
_specials = [form + name for name in OPERATORS.split() for form in ("", "r", "i")]
for _name in [*_specials, "getitem", "setitem", "pow", "gt"]:
    setattr(ndarray, f"__{_name}__", _lifted(getattr(np.ndarray, f"__{_name}__")))


def asarray(array):
    return array if isinstance(array, ndarray) else ndarray(np.array(array))


def empty(shape, dtype=float):
    array = np.empty(shape, dtype)
    array.reshape(-1).view(np.uint8)[:] = 0xFF
    return ndarray(array)


@contextmanager
def errstate(*, linalg):
    before, _errors.linalg = _errors.linalg, linalg
    try:
        yield
    finally:
        _errors.linalg = before


def cholesky(a):
    usage["cholesky"] += 1
    try:
        return np.linalg.cholesky(a)
    except np.linalg.LinAlgError:
        if _errors.linalg == "raise":
            raise
        return np.tril(a)  # By default CuPy returns whatever cuSOLVER left.


def eigh(a, UPLO="L"):
    usage["eigh"] += 1
    return tuple(np.linalg.eigh(a, UPLO))


def solve_triangular(a, b, trans=0, lower=False):
    return scipy.linalg.solve_triangular(a, b, trans, lower, check_finite=False)


def syrk(trans, a, out=None, alpha=1.0, beta=0.0, lower=False):
    usage["syrk"] += 1
    product = a.T @ a if trans == "T" else a @ a.T
    out = np.zeros_like(product) if out is None else out
    assert a.dtype == out.dtype and a.dtype.char in "fd" and out.shape == product.shape
    triangle = np.tri(len(out), dtype=bool)
    np.copyto(out, alpha * product + beta * out, where=triangle if lower else triangle.T)
    return out


@cache
def _library(code):
    exports = "".join(f"\nEXPORT({name})" for name in re.findall(r"__global__ void (\w+)", code))
    with tempfile.TemporaryDirectory() as folder:
        shim, built = Path(__file__).with_name("shim.h"), Path(folder, "kernels.so")
        flags = ["-std=c++17", "-O1", "-fno-strict-aliasing", "-shared", "-fPIC", "-xc++"]
        command = ["g++", *flags, "-include", shim, "-", "-o", built]
        subprocess.run(command, input=code + exports, text=True, check=True)
        return ctypes.CDLL(str(built))


class RawModule:
    def __init__(self, code, options):
        self._library = _library(code)

    def get_function(self, name):
        signature = ctypes.create_string_buffer(256)
        self._library[f"describe_{name}"](signature)

        def kernel(grid, block, args):
            assert 0 < grid[0] < 2**31 and 0 < block[0] <= 1024
            kinds, values = zip(*map(_argument, _unwrap(args)), strict=True)
            assert "".join(kinds) == signature.value.decode(), f"wrong arguments for {name}"
            usage[name] += 1
            self._library[f"run_{name}"](*grid, *block, (ctypes.c_longlong * len(args))(*values))

        return kernel


def _argument(value):
    if isinstance(value, np.ndarray):
        assert value.flags.c_contiguous, "a kernel ignores strides"
        return f"*{value.dtype.str[1:]}", value.ctypes.data
    return f" {value.dtype.str[1:]}", int(value)


def modules():
    """What to put in `sys.modules`."""
    runtime = SimpleNamespace(
        deviceSynchronize=lambda: usage.update(["synchronise"]),
        memGetInfo=lambda: (memory.free, memory.total),
        getDevice=lambda: 0,
        getDeviceProperties=lambda device: {"name": b"Stand-in"},
        runtimeGetVersion=lambda: 12090,
    )
    contents = {
        "cupy": {name: _lifted(getattr(np, name)) for name in FUNCTIONS.split()}
        | {
            "__version__": "0",
            "asarray": asarray,
            "empty": empty,
            "RawModule": RawModule,
            "cuda": SimpleNamespace(runtime=runtime),
            "linalg": SimpleNamespace(cholesky=_lifted(cholesky), eigh=_lifted(eigh)),
            "get_default_memory_pool": lambda: SimpleNamespace(free_bytes=lambda: 0),
        },
        "cupy.cublas": {"syrk": _lifted(syrk)},
        "cupyx": {"errstate": errstate},
        "cupyx.scipy": {},
        "cupyx.scipy.linalg": {"solve_triangular": _lifted(solve_triangular)},
    }
    made = {name: ModuleType(name) for name in contents}
    for name, module in made.items():
        vars(module).update(contents[name])
    return made
