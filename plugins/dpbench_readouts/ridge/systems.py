"""The normal equations of ridge regression, in both forms."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.linalg import blas, eigh, lapack

from dpbench import Array, InputError
from dpbench_readouts.ridge.kernels import centre_triangle
from dpbench_readouts.ridge.moments import Labels, Moments

Heads: TypeAlias = list[tuple[Labels, Array]]
"""Tables of labels, each with the outputs that are wanted."""

_EPSILON = np.finfo(np.float64).eps
_NOISE_MARGIN = 4
"""On DP tables, the norm of the rounding error measures 1 to 2.5 of `_noise`'s units."""
_TOLERATED_LOSS = 1e-3
"""The share of the squared training error that rounding may put at stake."""


class TooNoisy(Exception):
    """Single precision may have changed the fit."""


def solve_primal(
    moments: Moments, alpha: float, heads: Heads, columns: Array
) -> tuple[Array, Array]:
    """Weights on some columns, and biases, for the current rows of the moments."""
    means = np.concatenate([labels.means[outputs] for labels, outputs in heads])
    offsets = np.concatenate([labels.offsets[outputs] for labels, outputs in heads])
    spread = moments.gram.diagonal() - moments.sums**2 / moments.rows
    varies = (spread > 64 * _EPSILON * moments.peaks)[columns]
    live, weights = columns[varies], np.zeros((len(columns), len(means)))
    if not len(live):
        return weights, means
    cross = np.concatenate([moments.cross[labels][outputs] for labels, outputs in heads])
    cross = cross[:, live].T - np.outer(moments.sums[live], means - offsets)

    def centred() -> Array:
        gram = np.empty((len(live), len(live)))
        centre_triangle(moments.gram, moments.sums, moments.rows, live, gram)
        return gram.T

    if moments.rounded_blocks:
        squares = sum(labels.squares[outputs].sum() for labels, outputs in heads)
        weights[varies] = _solve_noisy(centred(), cross, alpha, _noise(moments), squares)
    else:
        weights[varies] = _solve(centred, cross, alpha)
    centre = (moments.shift + moments.sums / moments.rows)[columns]
    return weights, means - np.einsum("c,co->o", centre, weights)


def solve_dual(features: Array, rows: Array, alpha: float, heads: Heads) -> tuple[Array, Array]:
    """The same from the features themselves, which is cheaper when the rows are few."""
    centre = features.mean(axis=0, dtype=np.float64)
    if not np.isfinite(centre).all():
        raise InputError("a feature is NaN or infinite")
    centred = (features - centre).T
    means = np.concatenate([labels.means[outputs] for labels, outputs in heads])
    values = np.hstack([labels.values[np.ix_(rows, outputs)] for labels, outputs in heads])
    shares = _solve(lambda: blas.dsyrk(1, centred, trans=True, lower=True), values - means, alpha)
    weights = blas.dgemm(1, centred, shares)
    return weights, means - np.einsum("c,co->o", centre, weights)


def _solve(lower_triangle: Callable[[], Array], right: Array, alpha: float) -> Array:
    """Solve (matrix + alpha) x = right; for a singular matrix, with the least norm."""
    factor = _factorise(lower_triangle(), alpha)
    if factor is not None:
        return lapack.dpotrs(factor, right, lower=True)[0]
    values, vectors = eigh(lower_triangle(), lower=True, overwrite_a=True, check_finite=False)
    real = values > len(values) * _EPSILON * values[-1]
    return vectors[:, real] / (values[real] + alpha) @ (vectors[:, real].T @ right)


def _factorise(matrix: Array, alpha: float) -> Array | None:
    """Cholesky's factor of matrix + alpha, in place, unless a pivot is lost in rounding."""
    diagonal = matrix.diagonal() + alpha
    np.fill_diagonal(matrix, diagonal)
    factor, failed = lapack.dpotrf(matrix, lower=True, clean=False, overwrite_a=True)
    sound = not failed and (factor.diagonal() ** 2 > 4 * len(matrix) * _EPSILON * diagonal).all()
    return factor if sound else None


def _noise(moments: Moments) -> float:
    """A bound on the norm of the rounding error in the Gram matrix."""
    entry = 2.0**-24 * np.sqrt(np.mean(moments.peaks**2) / moments.rounded_blocks)
    return _NOISE_MARGIN * entry * np.sqrt(len(moments.peaks))


def _solve_noisy(gram: Array, cross: Array, alpha: float, noise: float, squares: float) -> Array:
    """Solve with a penalty that covers the noise, then take back what that adds."""
    penalty = max(alpha, noise)
    factor = _factorise(gram, penalty)
    if factor is None:
        raise TooNoisy
    weights = np.zeros_like(cross)
    for _ in range(3):
        weights = lapack.dpotrs(factor, cross + (penalty - alpha) * weights, lower=True)[0]
    # What a change of the penalty by `noise` does; more in directions that the noise drowns.
    sensitivity = np.vdot(weights, lapack.dpotrs(factor, weights, lower=True)[0])
    at_stake = noise**2 * sensitivity * max(1, noise / (9 * alpha))
    error = squares - np.vdot(weights, cross + alpha * weights)
    if not at_stake <= _TOLERATED_LOSS * error:
        raise TooNoisy
    return weights
