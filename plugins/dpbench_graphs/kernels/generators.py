"""The edges of one random graph, (edges, 2)."""

import numpy as np

from dpbench import Array, jit, random_below


@jit
def model_rb(cliques: int, members: int, tightness: float, state: Array) -> Array:
    """Disjoint cliques, and random constraints between pairs of them (Xu and Li)."""
    drawn = np.zeros((cliques * members, cliques * members), np.bool_)
    left = np.empty((members**2, 2), np.int64)
    for _ in range(int(-cliques * np.log(members) / np.log(1 - tightness) - 1)):
        first = random_below(state, cliques)
        second = (first + 1 + random_below(state, cliques - 1)) % cliques
        count = 0
        for a in range(first * members, (first + 1) * members):
            for b in range(second * members, (second + 1) * members):
                left[count, 0], left[count, 1] = a, b
                count += not drawn[a, b]
        for _ in range(min(count, int(tightness * members**2))):
            pick, count = random_below(state, count), count - 1
            drawn[left[pick, 0], left[pick, 1]] = True
            left[pick, 0], left[pick, 1] = left[count, 0], left[count, 1]
    edges, count = np.empty((len(drawn) ** 2 // 2, 2), np.int32), 0
    for a in range(len(drawn)):
        clique_end = (a // members + 1) * members
        for b in range(a + 1, len(drawn)):
            edges[count, 0], edges[count, 1] = a, b
            count += (b < clique_end) | drawn[a, b] | drawn[b, a]
    return edges[:count].copy()


@jit
def preferential_attachment(nodes: int, links: int, state: Array) -> Array:
    """A star, then nodes that each link to earlier ones in proportion to their degrees."""
    edges, chosen_by = np.empty((links * (nodes - links), 2), np.int32), np.zeros(nodes, np.int64)
    for leaf in range(links):
        edges[leaf, 0], edges[leaf, 1] = 0, leaf + 1
    count = links
    for node in range(links + 1, nodes):
        earlier = count
        while count < earlier + links:
            end = random_below(state, 2 * earlier)
            other = edges[end // 2, end % 2]
            if chosen_by[other] != node:
                chosen_by[other], edges[count, 0], edges[count, 1] = node, other, node
                count += 1
    return edges
