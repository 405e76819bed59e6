"""The regulated random walks of Data Cloud Geometry."""

import numpy as np

from dpbench import Array, jit, random_below, random_fraction

VISITS = 5
"""A node is removed at this visit."""
SPIKE = 2 * VISITS
"""So many steps without a removal mean that the walk has entered another cluster."""


@jit
def walk(similarity: Array, states: Array, groups: Array) -> None:
    """Fill in the group, (walks, n), in which each walk removes each node."""
    n = len(similarity)
    alive, visits, running = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    for index in range(len(states)):
        state, left, group, steps = states[index], n, 0, 0
        for node in range(n):
            alive[node], visits[node] = node, 0
        at = random_below(state, n)
        while left:
            node = alive[at]
            visits[node] += 1
            steps += 1
            if visits[node] == VISITS:
                group += steps >= SPIKE
                groups[index, node], steps, left = group, 0, left - 1
                alive[at] = alive[left]
            total = 0.0
            for other in range(left):
                total += similarity[node, alive[other]]
                running[other] = total
            if total > 0:
                mark, at = total * random_fraction(state), 0
                while at < left - 1 and running[at] <= mark:
                    at += 1
            else:
                at = random_below(state, left)
