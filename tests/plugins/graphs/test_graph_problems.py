from itertools import product

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

import dpbench
from dpbench import Draws, InvalidSolution, TooLarge, Unsupported
from dpbench_graphs import Graphs
from dpbench_graphs.problems import TARGETS, Clique, Coloring, IndependentSet, MaxCut, VertexCover
from dpbench_graphs.problems.subsets import DominatingSet
from dpbench_graphs.reductions import reduce, stand_in
from dpbench_graphs.rounding import Pruning, Ranking
from dpbench_graphs.sources import BarabasiAlbert, ErdosRenyi, ModelRB

ALL = [*(target() for target in TARGETS), Coloring(colors=2), Coloring(colors=3)]
each_target = pytest.mark.parametrize(
    "target", ALL, ids=lambda t: "-".join(map(str, t.spec().values()))
)


def draw(source, count):
    return source.generate(Draws(3, np.arange(count)))


def poor_start(target, graphs):
    if target.name == "coloring" and not target.colors:
        return (np.arange(graphs.size) * graphs.exists).astype(np.int32)
    return (graphs.exists * (target.name in ("mvc", "mds"))).astype(np.int32)


@each_target
def test_optima_proofs_and_searches_equal_enumeration(target, small, truth):
    best = [truth.best(target, truth.graph(small, row)) for row in range(len(small))]
    values, proved = target.references(small)
    assert values.tolist() == best and proved.all()
    found, proved = target.prove(small, poor_start(target, small), 10**6)
    assert target.score(small, found).tolist() == best and proved.all()
    searched = target.search(small, poor_start(target, small), 20, 0)
    assert target.score(small, searched).tolist() == best
    assert (target.sign * (best - target.score(small, target.greedy(small))) >= 0).all()


@each_target
def test_checkers_accept_exactly_the_valid_solutions(target, small, truth):
    for row in 0, 2, 4, 6, 9:
        one, graph = small.take(np.array([row])), truth.graph(small, row)
        classes = min(3, target.classes(one), 2 + (len(graph) < 6))
        for choice in product(range(classes), repeat=len(graph)):
            solution = one.padded(np.array(choice))
            if (expected := truth.judge(target, graph, choice)) is None:
                with pytest.raises(InvalidSolution):
                    target.score(one, solution)
            else:
                assert target.score(one, solution) == [expected]


@pytest.mark.parametrize("wrong", [[[2, 0, 0]], [[-1, 0, 0]], [[0.5, 0, 0]], [[0, 0]], [[0, 0, 1]]])
def test_malformed_solutions_are_refused(wrong):
    padded = Graphs.from_lists(np.array([2]), 3, [np.array([[0, 1]])])
    with pytest.raises(InvalidSolution):
        MaxCut().score(padded, np.array(wrong))


@pytest.mark.parametrize("target", [t for t in ALL if t != Coloring()][:-1], ids=lambda t: t.name)
def test_the_least_energy_over_all_corners_is_the_optimum(target, small):
    for row in range(4, 12):
        n = int(small.counts[row])
        corners = np.array(list(product(range(2), repeat=n)))
        copies = small.take(np.full(len(corners), row))
        solutions = copies.padded(corners.ravel())
        energies = target.energy(copies, target.beliefs(copies, solutions))[0] * n / target.balance
        best = copies.take(slice(1)), solutions[[energies.argmin()]]
        optimum = target.values(best[0])[0]
        assert energies.min() == pytest.approx(-target.sign * optimum, abs=1e-3)
        if target.name != "mds":  # An undominated node costs just what choosing it would.
            assert target.score(*best) == optimum


def test_energies_are_the_published_formulas(small, truth):
    one, graph = small.take(slice(9, 10)), truth.graph(small, 9)
    x = np.random.default_rng(0).random(len(graph))
    k = np.random.default_rng(1).random((len(graph), 3))
    edges = list(graph.edges(data="weight"))
    formulas = {
        IndependentSet(): -x.sum() + 1.01 * sum(x[u] * x[v] for u, v, _ in edges),
        Clique(): -x.sum() + 1.01 * sum(x[u] * x[v] for u, v in nx.non_edges(graph)),
        VertexCover(): x.sum() + 2.02 * sum((1 - x[u]) * (1 - x[v]) for u, v, _ in edges),
        DominatingSet(): x.sum() + sum(np.prod(1 - x[[v, *graph[v]]]) for v in graph),
        MaxCut(): -sum(w * (1 - (2 * x[u] - 1) * (2 * x[v] - 1)) / 2 for u, v, w in edges),
        Coloring(colors=3): ((1 - k.sum(1)) ** 2).sum() + sum(k[u] @ k[v] for u, v, _ in edges),
    }
    for target, expected in formulas.items():
        energy = target.energy(one, k if target.outputs > 1 else x[:, None])[0]
        assert energy * len(graph) / target.balance == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("view", "target"),
    [("complement", Clique()), ("complement", IndependentSet())]
    + [("dominating-set", target) for target in (IndependentSet(), VertexCover(), Clique())],
)
def test_reductions_keep_validity_and_optima(view, target, small):
    other, (graphs, restore) = stand_in(view, target), reduce(view, target, small)
    assert (target.score(small, restore(other.optimum(graphs))) == target.values(small)).all()
    noise = np.random.default_rng(0).random((graphs.counts.sum(), 1))
    rough = target.score(small, restore(Ranking().round(graphs, other, noise)))
    assert (target.sign * (target.values(small) - rough) >= 0).all()


def test_a_missing_reduction_is_named():
    with pytest.raises(Unsupported, match="max-cut has no reduction"):
        stand_in("complement", MaxCut())


@pytest.mark.parametrize("n", [30, 70, 130])
def test_clique_proofs_equal_networkx_from_an_empty_start(n, truth):
    graphs = draw(ErdosRenyi(n=n, density=(0.1, 0.85 if n < 100 else 0.5)), 40 if n < 50 else 6)
    found, proved = Clique().prove(graphs, poor_start(Clique(), graphs), 10**9)
    sizes = [nx.max_weight_clique(truth.graph(graphs, r), None)[1] for r in range(len(graphs))]
    assert proved.all() and Clique().score(graphs, found).tolist() == sizes
    others = graphs.complement()
    found, proved = IndependentSet().prove(others, 0 * found, 10**9)
    assert proved.all() and IndependentSet().score(others, found).tolist() == sizes
    assert (Clique().greedy(graphs) == IndependentSet().greedy(others)).all()


def test_cliques_of_a_large_sparse_graph_need_no_complement(truth):
    graph = draw(BarabasiAlbert(nodes=(8000, 8000)), 1)
    largest = max(map(len, nx.find_cliques(truth.graph(graph))))
    assert dpbench.solve(graph, "max-clique", "exact").value == largest


@pytest.mark.parametrize("nodes", [(40, 63), (64, 80)])
def test_dominating_sets_equal_an_integer_programme(nodes, truth):
    graphs = draw(BarabasiAlbert(nodes=nodes, links=2), 3)
    for row, size in enumerate(dpbench.solve(graphs, "mds", "exact").value):
        reach = nx.to_numpy_array(graph := truth.graph(graphs, row)) + np.eye(len(graph))
        ones = np.ones(len(graph))
        assert size == round(
            milp(ones, integrality=ones, constraints=LinearConstraint(reach, 1)).fun
        )


@pytest.mark.parametrize("links", [1, 3, 5])
def test_sparse_proofs_equal_an_integer_programme_from_a_poor_start(links, truth):
    graphs = draw(BarabasiAlbert(nodes=(50, 90), links=links), 4)
    found, proved = VertexCover().prove(graphs, poor_start(VertexCover(), graphs), 10**9)
    for row, size in enumerate(VertexCover().score(graphs, found)):
        rule = LinearConstraint(nx.incidence_matrix(truth.graph(graphs, row)).T, 1)
        ones = np.ones(graphs.counts[row])
        assert proved[row] and size == round(milp(ones, integrality=ones, constraints=rule).fun)


def test_local_search_is_within_a_percent_of_proved_optima_on_rb_small():
    graphs = draw(ModelRB(), 10)
    best, proved = IndependentSet().references(graphs)
    found = dpbench.solve(graphs, "mis", "local-search").value
    assert proved.sum() >= 7 and found[proved].sum() >= 0.99 * best[proved].sum()


def test_an_unproved_reference_is_marked_and_exact_refuses_it():
    graphs = draw(BarabasiAlbert(nodes=(100, 100)), 1)
    assert not MaxCut().references(graphs)[1].any()
    with pytest.raises(TooLarge, match="use local-search"):
        dpbench.solve(graphs, "max-cut", "exact")
    assert dpbench.solve(graphs, "max-cut").method == "local-search"


def test_greedy_takes_the_least_degree_first(truth):
    graphs = draw(ErdosRenyi(n=32, density=(0.1, 0.3)), 5)  # In a full tree, ties go to the lowest.
    for row, solution in enumerate(IndependentSet().greedy(graphs)):
        graph, chosen = truth.graph(graphs, row), []
        while graph:
            chosen.append(min(graph, key=graph.degree))
            graph.remove_nodes_from([chosen[-1], *graph[chosen[-1]]])
        assert np.flatnonzero(solution).tolist() == sorted(chosen)


@pytest.mark.parametrize("target", ALL[:3] + ALL[4:5], ids=lambda target: target.name)
def test_ranking_follows_the_paper_and_pruning_leaves_nothing_redundant(target, small, truth):
    logits = np.random.default_rng(0).normal(size=(small.counts.sum(), 1))
    plain, pruned = (d.round(small, target, logits) for d in (Ranking(seeds=3), Pruning(seeds=3)))
    for row, own in enumerate(np.split(logits[:, 0], small.firsts[1:])):
        graph, order, sizes = truth.graph(small, row), np.argsort(-own).tolist(), [len(own)]

        def valid(nodes, graph=graph):
            return truth.judge(target, graph, [v in nodes for v in graph]) is not None

        sizes = [] if target.sign > 0 else sizes
        for rest in (order[skip:] for skip in range(3)):
            chosen = []
            for node in rest:
                wanted = valid([*chosen, node]) if target.sign > 0 else not valid(chosen)
                chosen += [node] * wanted
            sizes += [len(chosen)] * valid(chosen)
        assert plain[row].sum() == (max if target.sign > 0 else min)(sizes)
        kept = {*np.flatnonzero(pruned[row])}
        assert valid(kept) and (target.sign > 0 or not any(valid(kept - {v}) for v in kept))


@each_target
def test_more_samples_never_do_worse(target):
    graphs = draw(ErdosRenyi(n=20), 10)
    logits = np.random.default_rng(0).normal(size=(200, target.outputs))
    decoders = Ranking(seeds=1), Pruning(seeds=1), Pruning(seeds=1, samples=20)
    scores = [target.sign * target.score(graphs, d.round(graphs, target, logits)) for d in decoders]
    assert (np.diff(scores, axis=0) >= 0).all() and scores[2].sum() > scores[0].sum()
