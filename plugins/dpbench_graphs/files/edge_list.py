"""An edge on each line: two nodes, which are numbers or names, and perhaps a weight."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from dpbench import InputError, Reader, Table, Unsupported, read_text
from dpbench_graphs.files.edges import make_graph
from dpbench_graphs.graphs import Graphs, require_size

_ENDS = {("source", "target"), ("from", "to"), ("u", "v"), ("src", "dst"), ("node1", "node2")}
_OWN_SUFFIXES = (".edges", ".edgelist", ".el")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_SAMPLE_ROWS = 100
_SEPARATORS = "\t;,"
_REMARKS = ("#", "%", "sep=")
_WHOLE = re.compile(r"(0|[1-9]\d{0,17})(\.0*)?", re.ASCII)
_DIGITS = re.compile(r"-?\d+(\.0*)?", re.ASCII)
_NETWORKX = re.compile(r" \{(?:'weight': ([^\s,}]+))?\} *$", re.MULTILINE)


class EdgeList(Reader):
    """A list of edges. In a CSV or text file, it needs a header such as `source,target`."""

    name = "edge-list"
    family = "graphs"
    decisive: ClassVar[bool] = True
    suffixes: ClassVar[tuple[str, ...]] = _OWN_SUFFIXES + _TABLE_SUFFIXES

    def read(self, path: Path) -> Graphs:
        separator, rest = _split(read_text(path))
        first = list(islice(rest, _SAMPLE_ROWS))  # Most tables are for other readers.
        rows = [row for _, row in first]
        columns = _named_columns(rows[0]) if rows else None
        plain = bool(columns and _only_edges(rows, columns))
        if path.suffix.lower() in _TABLE_SUFFIXES and plain == self.on_request:
            raise Unsupported("a table of edges needs a header such as source,target")
        if self.on_request and not columns and not _could_be_bare(rows):
            raise Unsupported("a list of edges has two nodes, and perhaps a weight, on each line")
        numbered = [*first, *rest]
        lines, rows = [line for line, _ in numbered], [row for _, row in numbered]
        if len(rows) <= bool(columns):
            raise InputError("there are no edges")
        width = len(rows[0])
        if not columns and width not in (2, 3):
            raise InputError(f"line {lines[0]} should hold two nodes, and perhaps a weight")
        for line, row in zip(lines, rows, strict=True):
            if len(row) != width:
                raise InputError(f"line {line} has {len(row)} value(s), but the first has {width}")
        if columns or _is_header(lines[0], rows):
            del lines[0], rows[0]
        columns = columns or list(range(width))
        cells = np.array(rows, object)
        table = Table((), cells, lines, separator)
        table.require(cells[:, columns] != "", columns, "stands where a node or a weight should")
        weights = table.numbers(columns[2:])[:, 0] if columns[2:] else None
        ends, labels = _numbered(cells[:, columns[:2]].ravel().tolist())
        for column in columns[:2] if isinstance(labels[0], str) else []:
            whole = np.array([bool(_DIGITS.fullmatch(cell)) for cell in cells[:, column]])
            if whole.mean() > 0.5:
                table.require(whole, [column], "is not a number, as most of that column are")
        target = "mis" if weights is None else "max-cut"
        return make_graph(ends.reshape(-1, 2), weights, labels, lines.__getitem__, target)


class BareEdgeList(EdgeList):
    """Any other CSV or text file of edges, unless it could be another family's."""

    name = "bare-edge-list"
    suffixes = _TABLE_SUFFIXES
    on_request = True
    decisive = False


def _split(text: str) -> tuple[str, Iterator[tuple[int, list[str]]]]:
    """The separator, and the line and the cells of each row that is no remark."""
    text = _NETWORKX.sub(r" \1", text) if "}" in text else text
    lines = [line.rstrip() + "\n" for line in text.split("\n")]
    top = _top(lines)
    separator = next((mark for mark in _SEPARATORS if mark in lines[top].lstrip(" ")), " ")
    lines[:top] = [""] * top
    if separator in " \t":  # In a spreadsheet's file, a # further down starts a name or an error.
        lines = ["" if line.startswith(_REMARKS) else line for line in lines]
    spaced = (line.replace("\t", " ") for line in lines) if separator == " " else lines
    reader = csv.reader(spaced, delimiter=separator, skipinitialspace=True, strict=True)
    return separator, _rows(reader)


def _top(lines: list[str]) -> int:
    """The index of the header, if only titles are above it, or else of the first row."""
    filled = (k for k, line in enumerate(lines) if line.strip() and not line.startswith(_REMARKS))
    some = list(islice(filled, _SAMPLE_ROWS))
    for index in some:
        cells = re.split(f"[{_SEPARATORS}]", lines[index])
        if _named_columns(cells):
            return index
        if sum(map(bool, map(str.strip, cells))) > 1:
            break
    return some[0] if some else 0


def _rows(reader: Any) -> Iterator[tuple[int, list[str]]]:
    width = 0
    try:
        for cells in reader:
            row = list(map(str.strip, cells))
            while len(row) > width and not row[-1]:
                row.pop()
            if any(row):
                width = width or len(row)
                yield reader.line_num, row
    except csv.Error as error:
        raise Unsupported(f"line {reader.line_num} is no edge ({error})") from None


def _named_columns(header: list[str]) -> list[int] | None:
    names = [re.sub(r"[\W_]|id$", "", name.casefold()) for name in header]
    for ends in (ends for ends in sorted(_ENDS) if {*ends} <= {*names}):
        weights = [names.index(name) for name in ("weight", "w") if name in names][:1]
        return [*map(names.index, ends), *weights]
    return None


def _only_edges(rows: list[list[str]], columns: list[int]) -> bool:
    """Whether no other column holds numbers, which could be another family's data."""
    others = (
        cell
        for row in rows[1:2]
        for column, (name, cell) in enumerate(zip(rows[0], row, strict=False))
        if column not in columns and name.casefold() not in ("", "id", "index")
    )
    return not any(cell[-1:].isdecimal() for cell in others)


def _could_be_bare(rows: list[list[str]]) -> bool:
    """Not the formats that start with their sizes, and nothing with decimals for nodes."""
    decimals = (re.fullmatch(r"[-+]?\d*[.,]\d*[1-9]\d*", c) for row in rows for c in row[:2])
    widths = {len(row) for row in rows[:2]}
    return (
        widths in ({2}, {3})
        and rows[0][0] not in ("c", "p") * (rows[-1][0] == "e")
        and not any(decimals)
    )


def _is_header(line: int, rows: list[list[str]]) -> bool:
    """A first row of words is one if numbers follow. Among names, only its nodes can tell."""
    first, rest = rows[0], rows[1:]
    for column, cell in enumerate(first):
        numbers = rest and all(row[column][-1:].isdecimal() for row in rest[:_SAMPLE_ROWS])
        if (
            numbers
            and not re.search(r"\d", cell)
            and (column == 2 or _WHOLE.fullmatch(rest[0][column]))
        ):
            return True
    named = not any(map(_WHOLE.fullmatch, first[:2])) and len(first) == 2 and len(rest) > 1
    if named and not {*first} & {*chain.from_iterable(rest)}:
        raise InputError(
            f"line {line} could be a header or an edge; head the file with source,target"
        )
    return False


def _numbered(cells: list[str]) -> tuple[np.ndarray, list[int | str]]:
    """Numbers keep their order, and names that of their first mention."""
    distinct = list(dict.fromkeys(cells))
    require_size(len(distinct))
    wholes = list(map(_WHOLE.fullmatch, distinct))
    names: list = [int(whole[1]) for whole in wholes if whole] if all(wholes) else distinct
    labels = sorted(set(names)) if all(wholes) else distinct
    places = {label: place for place, label in enumerate(labels)}
    place_of = {cell: places[name] for cell, name in zip(distinct, names, strict=True)}
    return np.fromiter(map(place_of.__getitem__, cells), np.int64, len(cells)), list(labels)
