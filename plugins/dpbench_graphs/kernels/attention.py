"""GATv2's messages and their gradients, edge by edge."""

from typing import Any

import numba
import numpy as np

from dpbench import Array

SLOPE = 0.2
_ONE, _SLOPE = np.float32(1), np.float32(SLOPE)
# Or LLVM may not vectorise the sums.
_jit: Any = numba.njit(nogil=True, cache=True, fastmath={"reassoc", "contract", "nnan", "nsz"})


@_jit
def fill_messages(
    bounds: Array,
    senders: Array,
    queries: Array,
    values: Array,
    score: Array,
    weights: Array,
    messages: Array,
) -> None:
    for node in range(len(queries)):
        highest, total = np.float32(-3e38), np.float32(0)
        for edge in range(bounds[node], bounds[node + 1]):
            logit, other = np.float32(0), senders[edge]
            for k in range(len(score)):
                mixed = queries[node, k] + values[other, k]
                logit += score[k] * max(mixed, _SLOPE * mixed)
            weights[edge], highest = logit, max(highest, logit)
        for edge in range(bounds[node], bounds[node + 1]):
            weights[edge] = np.exp(weights[edge] - highest)
            total += weights[edge]
        for edge in range(bounds[node], bounds[node + 1]):
            weight, other = weights[edge] / total, senders[edge]
            weights[edge] = weight
            for k in range(len(score)):
                messages[node, k] += weight * values[other, k]


@_jit
def fill_gradients(
    bounds: Array,
    senders: Array,
    queries: Array,
    values: Array,
    score: Array,
    weights: Array,
    pull: Array,
    of_queries: Array,
    of_values: Array,
    of_score: Array,
) -> None:
    of_weights = np.empty(len(queries), np.float32)
    for node in range(len(queries)):
        mean = np.float32(0)
        for edge in range(bounds[node], bounds[node + 1]):
            product, other = np.float32(0), senders[edge]
            for k in range(len(score)):
                product += pull[node, k] * values[other, k]
            of_weights[other], mean = product, mean + weights[edge] * product
        for edge in range(bounds[node], bounds[node + 1]):
            weight, other = weights[edge], senders[edge]
            of_logit = weight * (of_weights[other] - mean)
            for k in range(len(score)):
                mixed = queries[node, k] + values[other, k]
                through = of_logit * (_ONE if mixed > 0 else _SLOPE)
                of_score[k] += through * mixed
                of_queries[node, k] += through * score[k]
                of_values[other, k] += through * score[k] + weight * pull[node, k]
