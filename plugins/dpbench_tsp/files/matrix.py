"""Tables of the cost from each row's city to each column's."""

import re
from dataclasses import replace

import numpy as np

from dpbench import InputError, Table
from dpbench_tsp.cities import Cities
from dpbench_tsp.files.labels import make_legend

_NO_COST = re.compile(r"[-+]?[0.,]+([eE][-+]?\d+)?|\D*")


def from_matrix(table: Table, title: str) -> Cities | None:
    """The cities, if the table is square apart from any labels and has a matrix's diagonal."""
    table = _with_numbers_as_labels(table)
    n, width = table.cells.shape
    start = width - n
    if start not in (0, 1) or (n == 1 and start and not table.header):
        return None
    rows = list(table.cells[:, 0]) if start else []
    columns = list(table.header[start:])
    order = _column_order(rows, columns)
    if not (order or _has_diagonal(table, start)):
        return None
    order = order or list(range(start, width))
    cells = table.cells.copy()
    cells[range(n), order] = "0"
    costs = replace(table, cells=cells).numbers(order)
    if n == 2 and not table.header:
        raise InputError(
            "two rows of two numbers could be two points or a cost matrix; "
            "add the header x,y, or a header with the cities' names"
        )
    if n == width == 3 and table.id_column() == 0 and not np.array_equal(costs, costs.T):
        raise InputError(
            "three rows of three numbers could be numbered points or a cost matrix; "
            "add the header id,x,y, or a header with the cities' names"
        )
    return Cities.from_distances(costs, None, make_legend(title, n, _labels(rows, columns), []))


def _labels(rows: list[str], columns: list[str]) -> list[str]:
    """The cities' labels. One side may just count the cities that the other names."""
    if not (rows and columns) or _column_order(rows, columns):
        return rows or columns
    for count, labels in ((columns, rows), (rows, columns)):
        named = not any(map(str.isdecimal, labels))
        if Table.counts_up(count) and (named or Table.counts_up(labels)):
            return labels
    row, column = next(pair for pair in zip(rows, columns, strict=True) if pair[0] != pair[1])
    raise InputError(f"the labels of rows and columns differ: {row!r:.40} and {column!r:.40}")


def _has_diagonal(table: Table, start: int) -> bool:
    """Whether the columns from `start` are numbers round a diagonal of zeros or placeholders."""
    diagonal = set(table.cells[:, start:].diagonal())
    if not (all(map(_NO_COST.fullmatch, diagonal)) or (len(diagonal) == 1 < len(table.cells) - 1)):
        return False
    numeric = replace(table, header=()).value_columns()
    return set(numeric) >= set(range(start, table.cells.shape[1]))


def _column_order(rows: list[str], columns: list[str]) -> list[int]:
    """The table's column for each row's city, or nothing if their labels differ."""
    rows, columns = ([label.casefold() for label in labels] for labels in (rows, columns))
    if rows == columns:
        return list(range(1, len(rows) + 1))
    place = {label: column for column, label in enumerate(columns, 1)}
    if len(place) == len(rows) and set(rows) == set(place):
        return [place[label] for label in rows]
    return []


def _with_numbers_as_labels(table: Table) -> Table:
    """The table with its first row as the header, if that row numbers the columns of a matrix."""
    n, width = table.cells.shape
    if table.header or width < 3:
        return table
    corner, *labels = table.cells[0]
    headed = table.with_first_row_as_header()
    if n == width + 1:
        return headed if Table.counts_up([corner, *labels]) and _has_diagonal(headed, 0) else table
    if n != width or re.search(r"\d", corner) or len(set(labels)) < n - 1:
        return table
    mirrored = _column_order(list(headed.cells[:, 0]), labels)
    if corner != headed.cells[0, 1]:
        return headed if mirrored or _has_diagonal(headed, 1) else table
    if corner or not mirrored:
        return table
    raise InputError(
        f"line {table.lines[0]} could hold labels or costs; write 0 on the matrix's diagonal"
    )
