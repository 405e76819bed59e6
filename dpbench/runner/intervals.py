"""Metrics with 95% intervals, by resampling the test instances."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from dpbench.interfaces.instances import Array
from dpbench.interfaces.measure import Measure

RESAMPLES = 1000
_MOST_UNITS = 10_000
"""More instances than this are resampled in this many groups, which gives the same spread."""


def estimate(measure: Measure) -> list[dict[str, Any]]:
    """One row of results, or one for each query of a breakdown."""
    samples = np.asarray(measure.samples, np.float64).reshape(len(measure.samples), -1)
    if measure.quantile is None:
        figures = _resampled_statistic(measure, samples)
    else:
        figures = _resampled_quantile(measure.quantile, samples)
    with np.errstate(all="ignore"):
        lows, highs = np.quantile(figures[1:], [0.025, 0.975], axis=0)
    if len(samples) == 1:
        lows = highs = np.full_like(lows, np.nan)
    queries: Sequence[int | None] = [None] if measure.queries is None else measure.queries
    common = {"metric": measure.metric, "unit": measure.unit}
    return [
        common
        | {
            "value": _number(value),
            "ci_low": _number(low),
            "ci_high": _number(high),
            "query": query,
        }
        for query, value, low, high in zip(queries, figures[0], lows, highs, strict=True)
    ]


def _resampled_statistic(measure: Measure, samples: Array) -> Array:
    """The metric of the sample itself, then of each resample."""
    starts = np.linspace(0, len(samples), min(len(samples), _MOST_UNITS) + 1).astype(int)
    sums = np.add.reduceat(samples, starts[:-1]) if len(samples) > _MOST_UNITS else samples
    counts = _resampling(len(sums))
    with np.errstate(all="ignore"):
        means = counts @ sums / (counts @ np.diff(starts))[:, None]
        return (measure.statistic(means) if measure.statistic else means).reshape(len(means), -1)


def _resampled_quantile(share: float, samples: Array) -> Array:
    """The k-th of n resampled scores lies where the k-th of n uniform numbers does."""
    n = len(samples)
    rank = max(1, math.ceil(share * n))
    places = np.random.default_rng(0).beta(rank, n + 1 - rank, RESAMPLES) * n
    return np.sort(samples, axis=0)[[rank - 1, *places.astype(int).clip(max=n - 1)]]


@lru_cache(maxsize=2)
def _resampling(units: int) -> Array:
    """How often each unit is drawn: once each in the first row, and at random in the others."""
    generator, counts = np.random.default_rng(0), np.ones((1 + RESAMPLES, units))
    for row in counts[1:]:
        row[:] = np.bincount(generator.integers(units, size=units), minlength=units)
    return counts


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
