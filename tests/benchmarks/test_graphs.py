"""The graph plugin beside networkx, SciPy and plain PyTorch, on one thread."""

from functools import partial

import networkx as nx
import numpy as np
import pytest
from networkx.algorithms import approximation
from scipy.optimize import LinearConstraint, milp

import dpbench
from dpbench import Draws
from dpbench_graphs.sources import BarabasiAlbert, ErdosRenyi, ModelRB

SIZES = pytest.mark.parametrize(("batch", "n"), [(20, 60), (1, 3000)])


def attached(batch, n):
    return BarabasiAlbert(nodes=(n, n), links=3).generate(Draws(7, np.arange(batch)))


def as_networkx(graphs):
    parts = (graphs.take(slice(row, row + 1)) for row in range(len(graphs)))
    return [nx.Graph(np.transpose(part.edges()[1:3]).tolist()) for part in parts]


def values(graphs, target, solver):
    return dpbench.solve(graphs, target, solver).value


GREEDY = {
    "mis": lambda graph: len(nx.maximal_independent_set(graph, seed=0)),
    "mvc": lambda graph: len(approximation.min_weighted_vertex_cover(graph)),
    "max-clique": approximation.large_clique_size,
    "max-cut": lambda graph: approximation.randomized_partitioning(graph, seed=0)[0],
    "mds": lambda graph: len(nx.dominating_set(graph)),
    "coloring": lambda graph: 1 + max(nx.greedy_color(graph).values()),
}


@SIZES
@pytest.mark.parametrize("target", GREEDY)
def test_greedy(race, one_thread, target, batch, n):
    theirs = as_networkx(graphs := attached(batch, n))
    peers = {"networkx": lambda: list(map(GREEDY[target], theirs))}
    race(partial(values, graphs, target, "greedy"), peers, quality=np.mean)


def programmed(graph, target):
    if target == "mds":
        rule = LinearConstraint(nx.to_numpy_array(graph) + np.eye(len(graph)), lb=1)
    else:
        rule = LinearConstraint(nx.incidence_matrix(graph).T, lb=1)
    ones = np.ones(len(graph))
    return round(milp(ones, integrality=ones, bounds=(0, 1), constraints=rule).fun)


@pytest.mark.parametrize("solver", ["exact", "local-search"])
@pytest.mark.parametrize("n", [40, 150])
@pytest.mark.parametrize("target", ["mvc", "mds", "max-clique"])
def test_optimum(race, one_thread, target, n, solver):
    clique = target == "max-clique"
    graphs = ErdosRenyi(n=n, density=(0.5, 0.5)).example() if clique else attached(3, n)
    theirs = as_networkx(graphs)
    peers = {"SciPy": lambda: [programmed(graph, target) for graph in theirs]}
    if clique:
        peers = {"networkx": lambda: [nx.max_weight_clique(graph, None)[1] for graph in theirs]}
    race(partial(values, graphs, target, solver), peers, quality=np.mean)


def test_cut_search(race, one_thread):
    (theirs,) = as_networkx(graphs := attached(1, 60))
    peers = {"networkx": lambda: approximation.one_exchange(theirs, seed=0)[0]}
    race(partial(values, graphs, "max-cut", "local-search"), peers, quality=np.mean)


@SIZES
def test_attachment(race, one_thread, batch, n):
    peers = {"networkx": lambda: [nx.barabasi_albert_graph(n, 3, seed) for seed in range(batch)]}
    ours, theirs = race(partial(attached, batch, n), peers)
    assert ours.edge_counts[0] == theirs[0].number_of_edges()


@SIZES
def test_node_statistics(race, one_thread, batch, n):
    theirs = as_networkx(graphs := attached(batch, n))
    peers = {"networkx": lambda: [sum(nx.clustering(graph).values()) for graph in theirs]}
    ours, sums = race(partial(dpbench.features, graphs, "node-statistics"), peers)
    np.testing.assert_allclose(ours[:, 1], sums, rtol=1e-4)


@pytest.mark.parametrize("layer", ["gcon", "gcn", "gin", "gatv2"])
def test_epoch(race, one_thread, monkeypatch, layer):
    """Beside the same network on PyTorch's own sparse gradients and edge-wise attention."""
    pytest.importorskip("torch")
    from dpbench_graphs.network import attention, layers, union

    settings = {"name": "gnn", "layer": layer, "instances": ModelRB(), "train": 32, "epochs": 2}

    def plain():
        with monkeypatch.context() as patch:
            patch.setattr(union._Symmetric, "apply", lambda matrix, features: matrix @ features)
            patch.setattr(layers, "attend", attention.attend_by_edges)
            return dpbench.fit(settings, "mis")

    trained = race(partial(dpbench.fit, settings, "mis"), {"plain PyTorch": plain})
    assert all(solver.trained for solver in trained)
