"""The matrix routines of a fit, in place on the CPU. `gpu` has the same ones.

A symmetric matrix is its lower triangle in Fortran's order.
"""

import numpy as np
from scipy.linalg import blas, eigh, lapack

from dpbench import Array, parallel
from dpbench_readouts.ridge import tiles
from dpbench_readouts.ridge.kernels import centre_triangle, shift_rows


def zeros(shape: tuple[int, ...]) -> Array:
    return np.zeros(shape)


def subtract(raw: Array, shift: Array, shifted: Array) -> Array:
    """shifted = raw - shift. Returns the sum of the shifted rows."""
    sums: dict[int, Array] = {}

    def work(rows: slice) -> None:
        sums[rows.start] = shift_rows(raw[rows], shift, shifted[rows])

    parallel(work, len(raw), 1 + 2**20 // raw.shape[1])
    return np.asarray(sum(sums[start] for start in sorted(sums)))


def rank_update(sign: int, features: Array, kept: int, gram: Array) -> None:
    """gram = sign * features.T @ features + kept * gram, on and above the diagonal."""
    tiles.update(gram.T, kept, sign, np.asfortranarray(features.T, gram.dtype))


def product(features: Array, values: Array) -> Array:
    """features.T @ values, where the features are. The values are on the host."""
    gemm, gemv = blas.get_blas_funcs(["gemm", "gemv"], dtype=features.dtype)
    if values.shape[1] == 1:  # gemm would copy the features first.
        return gemv(1, features.T, values[:, 0])[:, None]
    return gemm(1, features.T, values.T, trans_b=True)


def centred(gram: Array, sums: Array, rows: int, columns: Array) -> Array:
    """The symmetric matrix of some increasing columns' centred products."""
    matrix = np.empty((len(columns), len(columns)))
    centre_triangle(gram, sums, rows, columns, matrix)
    return matrix.T


def row_products(features: Array) -> Array:
    """The symmetric matrix features @ features.T."""
    matrix = np.zeros((len(features), len(features)), order="F")
    tiles.update(matrix, 0, 1, np.asfortranarray(features, np.float64))
    return matrix


def diagonal(matrix: Array) -> Array:
    """That of a symmetric matrix or a factor, on the host."""
    return matrix.diagonal()


def cholesky(matrix: Array, alpha: float) -> Array | None:
    """The factor of matrix + alpha, if it has one. The matrix is overwritten."""
    np.fill_diagonal(matrix, matrix.diagonal() + alpha)
    return matrix if tiles.factorise(matrix) else None


def substitute(factor: Array, right: Array) -> Array:
    """Solve factor @ factor.T @ x = right, with both x and `right` on the host."""
    return lapack.dpotrs(factor, right, lower=True)[0]


def eigenpairs(matrix: Array) -> tuple[Array, Array]:
    """Increasing eigenvalues and their vectors, on the host."""
    return eigh(matrix, lower=True, overwrite_a=True, check_finite=False)
