"""`dpbench.read` on small and large files, beside a general library that builds the same data."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import dpbench


def table(rows, separator=" ", before=""):
    return "".join(before + separator.join(map(str, row)) + "\n" for row in rows.tolist())


def distances(points):
    return cdist(points, points)


def formats(n):
    """For each reader: the file's name and text, the family to ask for, and a peer."""
    random = np.random.default_rng(7)
    points, costs = random.random((n, 2)).round(6), random.integers(1, 1000, (n, n))
    costs = costs * (1 - np.eye(n, dtype=int))
    edges = 1 + np.array(nx.gnm_random_graph(10 * n, 100 * n, seed=7).edges)
    sizes, numbered = f"{10 * n} {len(edges)}\n", np.c_[1 : n + 1, (points * 1e4).astype(int)]
    start = f"TYPE: TSP\nDIMENSION: {n}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"

    def networkx(skip, columns):
        def read(path):
            pairs = np.loadtxt(path, int, skiprows=skip, usecols=columns)
            return nx.Graph(pairs.tolist())

        return {"NumPy and networkx": read}

    def pandas(then=np.asarray, **options):
        return {"pandas": lambda path: then(pd.read_csv(path, **options))}

    return {
        "tsplib": ("a.tsp", start + table(numbered), None,
                   pandas(lambda f: np.rint(distances(f)).astype(int), sep=" ", skiprows=4,
                          header=None, usecols=[1, 2])),
        "city-table": ("a.csv", "x,y\n" + table(points, ","), None, pandas()),
        "city-matrix": ("a.csv", table(costs, ","), None, pandas(header=None)),
        "number-table": ("a.csv", table(costs[:9, 9:].reshape(-1, 1)), None, pandas(header=None)),
        "cost-table": ("a.csv", table(costs, ","), "assignment", pandas(header=None)),
        "or-library": ("a.txt", f"{n}\n" + table(costs), "assignment",
                       pandas(sep=" ", skiprows=1, header=None)),
        "dimacs": ("a.clq", f"p edge {sizes}" + table(edges, before="e "), None,
                   networkx(1, (1, 2))),
        "gset": ("a.gset", sizes + table(np.c_[edges, edges[:, 0]]), None, networkx(1, (0, 1))),
        "edge-list": ("a.edges", table(edges), None, networkx(0, (0, 1))),
    }  # fmt: skip


@pytest.fixture(scope="module", params=[23, 1100])
def files(request):
    return formats(request.param)


@pytest.mark.parametrize("reader", formats(11))
def test_text(race, tmp_path, files, reader):
    name, text, family, peers = files[reader]
    (path := tmp_path / name).write_text(text)
    peers = {peer: lambda read=read: read(path) for peer, read in peers.items()}
    assert race(lambda: dpbench.read(path, family), peers)[0].size > 1


@pytest.mark.parametrize("n", [23, 2300])
@pytest.mark.parametrize("family", ["cities", "assignment"])
def test_array(race, tmp_path, family, n):
    np.save(path := tmp_path / "a.npy", np.random.default_rng(7).random((n, n)))
    peers = {"NumPy": lambda: np.load(path)}
    assert race(lambda: dpbench.read(path, family), peers)[0].size == n
