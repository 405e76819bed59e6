"""Formats that state the numbers of nodes and edges, and count nodes from 1."""

import re
from pathlib import Path

import numpy as np

from dpbench import Array, InputError, Reader, Unsupported, read_text
from dpbench_graphs.files.edges import make_graph
from dpbench_graphs.graphs import Graphs, require_size

_BLANK = r"[^\S\n]"
_PROBLEM = re.compile(rf"^{_BLANK}*p{_BLANK}+(\S+)(.*)", re.MULTILINE)
_SIZES = re.compile(
    rf"{_BLANK}*(\d{{1,18}}){_BLANK}+(\d{{1,18}}){_BLANK}*$", re.MULTILINE | re.ASCII
)
_TARGETS = {".clq": "max-clique", ".col": "coloring"}


class Dimacs(Reader):
    """The DIMACS challenge's text format: `p edge n m`, then `e u v` with or without a weight."""

    name = "dimacs"
    family = "graphs"
    decisive = True
    suffixes = (".clq", ".col", ".mis", ".dimacs", ".txt")

    def read(self, path: Path) -> Graphs:
        text = read_text(path)
        problem = _PROBLEM.search(text)
        if not problem or (path.suffix.lower() == ".txt" and not _SIZES.match(problem[2])):
            raise Unsupported("a DIMACS graph has a line 'p edge NODES EDGES'")
        if problem[1] not in ("edge", "edges", "col") or not (sizes := _SIZES.match(problem[2])):
            raise InputError(f"expected 'p edge NODES EDGES', found {problem[0].strip()!r:.60}")
        nodes, stated = map(int, sizes.groups())
        require_size(nodes, stated)
        lines = text.split("\n")
        rows = [line[1:] if line[:1] == "e" else "" for line in lines]
        for index in (index for index, row in enumerate(rows) if not row):
            line = lines[index].strip()
            if line[:1] == "e":
                rows[index] = line[1:] or line
            elif line[:1] == "n":
                raise InputError(f"line {index + 1} weighs a node, and no problem here reads that")
            elif line[:1] not in ("", "c") and line != problem[0].strip():
                raise InputError(f"line {index + 1} is not part of a DIMACS graph: {line!r:.40}")
        suffixes = (suffix.lower() for suffix in path.suffixes)
        target = next((_TARGETS[suffix] for suffix in suffixes if suffix in _TARGETS), "mis")
        return _graph(rows, nodes, stated, target)


class Gset(Reader):
    """The Gset's format: `n m`, then `u v weight` for each edge."""

    name = "gset"
    family = "graphs"
    suffixes = (".gset", ".rud", ".mc", ".txt", "")

    def read(self, path: Path) -> Graphs:
        rows = [line.partition("#")[0] for line in read_text(path).split("\n")]
        filled = (index for index, row in enumerate(rows) if row.strip())
        first, second = next(filled, 0), next(filled, None)
        sizes = _SIZES.match(rows[first])
        if not sizes or second is None or len(rows[second].split()) != 3:
            raise Unsupported("a Gset graph starts with 'NODES EDGES', and then has three columns")
        nodes, stated = map(int, sizes.groups())
        require_size(nodes, stated)
        rows[first] = ""
        return _graph(rows, nodes, stated, "max-cut")


def _graph(rows: list[str], nodes: int, stated: int, target: str) -> Graphs:
    """`rows` are the file's lines, with all but the edges' numbers blanked."""

    def line_of(edge: int) -> int:
        return [number for number, row in enumerate(rows, 1) if row.strip()][edge]

    if nodes < 1:
        raise InputError("the graph has no nodes")
    numbers = _numbers(rows)
    ends = numbers[:, :2]
    wrong = ((ends < 1) | (ends > nodes) | (ends != ends.round())).any(axis=1)
    if (wrong := wrong | ~np.isfinite(numbers).all(axis=1)).any():
        line = line_of(int(wrong.argmax()))
        raise InputError(f"line {line} needs nodes from 1 to {nodes:,}, and a finite weight if any")
    weights = numbers[:, 2] if numbers.shape[1] == 3 else None
    graph = make_graph(ends.astype(np.int64) - 1, weights, range(1, nodes + 1), line_of, target)
    # Some files count each edge in both directions, whether or not they list it so.
    if stated not in (len(ends), 2 * len(ends), graph.edge_counts[0]):
        raise InputError(f"the header states {stated:,} edges, but {len(ends):,} follow")
    return graph


def _numbers(rows: list[str]) -> Array:
    if not any(map(str.strip, rows)):
        return np.empty((0, 2))
    width = len(next(filter(str.strip, rows)).split())
    try:
        if width in (2, 3):
            return np.loadtxt(rows, ndmin=2, comments=None)
    except ValueError:
        pass
    number = r"\s+[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
    sound = re.compile(rf"\s*|({number}){{{min(max(width, 2), 3)}}}\s*", re.ASCII)
    line = next((k for k, row in enumerate(rows, 1) if not sound.fullmatch(f" {row}")), 1)
    wanted = "two nodes and a weight" if width > 2 else "two nodes"
    raise InputError(f"line {line} should hold {wanted}, not {rows[line - 1].strip()!r:.40}")
