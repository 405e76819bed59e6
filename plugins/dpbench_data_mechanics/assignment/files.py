"""Cost matrices in files. Each reader leaves a file that another family can read to that one."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dpbench import InputError, Reader, Table, Unsupported, read_array, read_table, read_text
from dpbench_data_mechanics.assignment.matrices import CostMatrices, require_agents


class _CostReader(Reader):
    family = "assignment"
    on_request = True


class OrLibraryReader(_CostReader):
    """OR-Library's format: n on a line of its own, then n·n costs, row by row, wrapped anywhere."""

    name = "or-library"
    suffixes = (".txt",)

    def read(self, path: Path) -> CostMatrices:
        rows = ((line, text.split()) for line, text in enumerate(read_text(path).split("\n"), 1))
        filled = [(line, words) for line, words in rows if words]
        first = filled[0][1] if filled else []
        if len(first) != 1 or not first[0].isdecimal() or len(first[0]) > 9 or len(filled) < 2:
            raise Unsupported("an OR-Library assignment starts with its size, on a line of its own")
        n, found = int(first[0]), sum(len(words) for _, words in filled[1:])
        if found != n * n:
            kind = Unsupported if found == len(filled) - 1 else InputError  # It may be a list.
            raise kind(f"an assignment of size {n:,} has {n * n:,} costs, but {found:,} follow")
        require_agents(n)
        cells = np.array([word for _, words in filled[1:] for word in words], object)[:, None]
        lines = [line for line, words in filled[1:] for _ in words]
        costs = Table(("costs",), cells, lines, " ").numbers([0])
        return CostMatrices.from_costs(costs.reshape(n, n))


class CostTableReader(_CostReader):
    """A square table of costs, with or without names for its rows and columns."""

    name = "cost-table"
    suffixes = (".csv", ".tsv", ".txt")

    def read(self, path: Path) -> CostMatrices:
        table = _with_count_as_header(read_table(path))
        n, width = table.cells.shape
        columns = table.value_columns()
        if len(columns) == n + 1 and Table.counts_up(table.cells[:, columns[0]]):
            del columns[0]
        if len(columns) != n:
            raise Unsupported(
                f"an assignment needs a square matrix; found {n} row(s) of {len(columns)} cost(s)"
            )
        labels = [column for column in range(width) if column not in columns]
        agents = tuple(table.cells[:, labels[-1]]) if labels else ()
        tasks = tuple(table.header[column] for column in columns) if table.header else ()
        return CostMatrices.from_costs(table.numbers(columns), agents, tasks)


class CostArrayReader(_CostReader):
    """An array of costs, (n, n), or a batch of them."""

    name = "cost-array"
    suffixes = (".npy",)

    def read(self, path: Path) -> CostMatrices:
        return CostMatrices.from_costs(read_array(path))


READERS = (OrLibraryReader, CostTableReader, CostArrayReader)


def _with_count_as_header(table: Table) -> Table:
    """The table with its first row as the header, if that row only numbers a matrix's columns."""
    (n, width), first = table.cells.shape, table.cells[0]
    if table.header or width < 2:
        return table
    cornered = n == width and not replace(table, cells=table.cells[:1, :1]).value_columns()
    counts = Table.counts_up(first[1:]) if cornered else n == width + 1 and Table.counts_up(first)
    return table.with_first_row_as_header() if counts else table
