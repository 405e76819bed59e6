from itertools import product

import networkx as nx
import numpy as np
import pytest

from dpbench_graphs import Graphs


def as_networkx(graphs, row=0):
    one = graphs.take(slice(row, row + 1))
    graph = nx.empty_graph(int(one.counts[0]))
    graph.add_weighted_edges_from(zip(*(part.tolist() for part in one.edges()[1:]), strict=True))
    return graph


def judge(target, graph, classes):
    """The objective by its definition, or None for an invalid solution."""
    chosen, edges = {v for v in graph if classes[v]}, graph.edges(data="weight")
    clashes = sum(classes[u] == classes[v] for u, v, _ in edges)
    if target.name == "max-cut":
        return sum(w for u, v, w in edges if classes[u] != classes[v])
    if target.name == "coloring":
        return clashes if target.colors else None if clashes else len({classes[v] for v in graph})
    inside = graph.subgraph(chosen).number_of_edges()
    valid = {
        "mis": lambda: inside == 0,
        "mvc": lambda: all(u in chosen or v in chosen for u, v, _ in edges),
        "max-clique": lambda: 2 * inside == len(chosen) * (len(chosen) - 1),
        "mds": lambda: nx.is_dominating_set(graph, chosen),
    }
    return len(chosen) if valid[target.name]() else None


def enumerated(target, graph):
    if target.name == "coloring" and not target.colors:
        fewer = (target.model_copy(update={"colors": k}) for k in range(1, len(graph) + 1))
        return next((t.colors for t in fewer if enumerated(t, graph) == 0), 0)
    every = product(range(getattr(target, "colors", 2)), repeat=len(graph))
    scores = (judge(target, graph, dict(zip(graph, classes, strict=True))) for classes in every)
    return target.sign * max(target.sign * score for score in scores if score is not None)


@pytest.fixture(scope="session")
def truth():
    return type("Truth", (), {"graph": as_networkx, "judge": judge, "best": enumerated})


@pytest.fixture(scope="session")
def small():
    """Of 1 to 7 nodes, from empty to complete, with weights of both signs."""
    random, lists = np.random.default_rng(0), []
    counts = np.array([1, 2, 2, 5, 4, *random.integers(4, 8, 19)])
    for n, density in zip(counts, [0, 0, 1, 0, 1, *random.uniform(0.15, 0.7, 19)], strict=True):
        lists.append(np.argwhere(np.triu(random.random((n, n)) < density, 1)))
    owners = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    weights = random.choice([-1, 0.5, 1, 1, 2], len(owners))
    return Graphs.assemble(counts, 7, owners, *np.concatenate(lists).T, weights)
