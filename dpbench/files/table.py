"""Delimited text as people and spreadsheets save it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from dpbench.errors import InputError, TooLarge
from dpbench.files import layout, numerals
from dpbench.files.text import read_text
from dpbench.interfaces.instances import Array

_ID_NAMES = ("id", "node", "nodeid", "cityid", "itemid", "no", "nr", "#")
_INDEX_NAMES = ("", "index", "idx", "i", "row", "unnamed0")
_SUMMARY = re.compile(r"(grand |sub-?)?(totals?|sum|mean|average)\W*", re.IGNORECASE)


class NoTable(InputError):
    """The text is not laid out as a table. It may still be a sound file in another format."""


class _LargeTable(NoTable, TooLarge):
    pass


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of text cells, without titles, padding, empty rows or empty columns."""

    header: tuple[str, ...]
    """The names of the columns as written; empty if the file has none."""
    cells: Array
    """Strings, (rows, columns)."""
    lines: Sequence[int]
    """The line of the file on which each row starts."""
    separator: str

    counts_up = staticmethod(layout.counts_up)

    def find(self, *names: str) -> int | None:
        """The column with one of these lower-case names, whatever its punctuation and unit."""
        found = [column for column, name in enumerate(self.header) if _key(name) in names]
        if len(found) > 1:
            first, second = (self.header[column] for column in found[:2])
            raise InputError(f"the columns {first!r} and {second!r} mean the same; keep one")
        return found[0] if found else None

    def id_column(self) -> int | None:
        """The column that is named as identifying the rows or, with no header, counts them."""
        if not self.header:
            return 0 if self.cells.shape[1] > 1 and self.counts_up(self.cells[:, 0]) else None
        return next((found for name in _ID_NAMES if (found := self.find(name)) is not None), None)

    def value_columns(self) -> list[int]:
        """The columns that hold mostly numbers, other than ids and an index."""
        rows, width = self.cells.shape
        labels = {k for k, name in enumerate(self.header) if _key(name) in _ID_NAMES + _INDEX_NAMES}
        sample = self.cells[:: 1 + rows // 20]
        return [
            column
            for column in range(width)
            if (width == 1 or column not in labels) and _mostly_numbers(sample[:, column])
        ]

    def with_first_row_as_header(self) -> Self:
        """For a header of numbers, which only the caller can tell from data."""
        header = tuple(self.cells[0])
        return replace(self, header=header, cells=self.cells[1:], lines=self.lines[1:])

    def numbers(self, columns: Iterable[int], *, thousands: bool = True) -> Array:
        """Finite values, (rows, columns): int64 if all are written as integers, else float64.

        `thousands` says whether values can reach 1000, which makes 1.234 and 1,234 ambiguous.
        """
        columns = list(columns)
        cells = self.cells[:, columns]
        with suppress(ValueError, OverflowError):
            return cells.astype(np.int64)
        comma = self.separator == ";" if thousands else any("," in cell for cell in cells.flat)
        usual_mark = "," if comma else "."
        with suppress(ValueError):
            if np.isfinite(values := _floats_with_one_mark(cells, usual_mark)).all():
                return values
        values = self._plain(columns, usual_mark).astype(np.float64)
        self.require(np.isfinite(values), columns, "is too large")
        return values

    def integers(self, columns: Iterable[int]) -> Array:
        """Exact whole numbers as int64, (rows, columns). They may be written as 12.0 or 1.2e1."""
        columns = list(columns)
        with suppress(ValueError, OverflowError):
            return self.cells[:, columns].astype(np.int64)
        values: Array = np.vectorize(_integer, [object])(self._plain(columns, None))
        self.require(np.not_equal(values, np.array(None)), columns, "is not a 64-bit whole number")
        return values.astype(np.int64)

    def require(self, valid: Array, columns: Sequence[int], complaint: str) -> None:
        """Raise `InputError` about the first cell of these columns where `valid` is false."""
        if not valid.all():
            row, k = divmod(int(valid.argmin()), len(columns))
            column = columns[k]
            name = (self.header and self.header[column]) or column + 1
            place = f"line {self.lines[row]}, column {name!r:.40}"
            cell = self.cells[row, column]
            raise InputError(f"{place}: {f'{cell!r:.40}' if cell else 'an empty cell'} {complaint}")

    def _plain(self, columns: list[int], usual_mark: str | None) -> Array:
        """The cells as Python spells numbers. A value like 1.234 may assume `usual_mark`."""
        cells = self.cells[:, columns]
        distinct = list(dict.fromkeys(cells.flat))

        def refuse(bad: set[str], complaint: str) -> None:
            if bad:
                self.require(~np.vectorize(bad.__contains__)(cells), columns, complaint)

        shown = numerals.decimal_mark(distinct)
        mark = shown or usual_mark or "."
        if misfits := {cell for cell in distinct if not numerals.fits(cell, mark)}:
            refuse({cell for cell in misfits if not numerals.is_number(cell)}, "is not a number")
            refuse(misfits, f"does not have the decimal mark {mark!r} of the numbers before it")
        if not shown:
            unsure = filter(numerals.reads_two_ways, distinct)
            refuse(
                {cell for cell in unsure if not (usual_mark and usual_mark in cell)},
                "could hold a decimal or a thousands mark; write thousands without a mark, and "
                "decimals with one more digit",
            )
        spelled = {cell: numerals.plain(cell, mark) for cell in distinct}
        return np.frompyfunc(spelled.get, 1, 1)(cells)


def read_table(path: Path) -> Table:
    """The table in a CSV, TSV or space-separated file. What is unclear raises `InputError`."""
    return parse_table(read_text(path))


@lru_cache(maxsize=1)  # Several readers look at one file.
def parse_table(text: str) -> Table:
    """The table in some text. Callers share its cells, and must not change them."""
    try:
        separator, header, rows = layout.split(text)
    except InputError as error:
        raise (_LargeTable if isinstance(error, TooLarge) else NoTable)(str(error)) from None
    cells = np.array([row.cells for row in rows], object)
    used = [k for k in range(cells.shape[1]) if (header and header[k]) or any(cells[:, k])]
    if len(used) < cells.shape[1]:
        cells, header = cells[:, used], header and [header[k] for k in used]
    if summary := next(filter(_SUMMARY.fullmatch, cells[-1]), None):
        raise InputError(f"line {rows[-1].line} looks like a summary ({summary!r}); remove it")
    return Table(tuple(header), cells, [row.line for row in rows], separator)


def _mostly_numbers(cells: Array) -> bool:
    half = (len(cells) + 1) // 2
    return len(list(islice(filter(numerals.is_number, cells), half))) == half


def _floats_with_one_mark(cells: Array, usual_mark: str) -> Array:
    """The quick way through a large table. Raises `ValueError` if it needs a closer look."""
    text = "\n".join(cells.flat)
    unusual = "." if usual_mark == "," else ","
    if unusual in text and (usual_mark in text or numerals.decimal_mark(cells.flat) != unusual):
        raise ValueError("the decimal mark is not plain")
    spelled = text.replace(",", ".").split("\n") if "," in text else cells.flat
    return np.fromiter(map(float, spelled), np.float64).reshape(cells.shape)


def _key(name: str) -> str:
    return re.sub(r"\([^()]*\)|\[[^][]*\]|[^\w#]|_", "", name.casefold())


def _integer(text: str) -> int | None:
    with suppress(InvalidOperation):
        value = Decimal(text)
        if -(2**63) <= value < 2**63 and value == value.to_integral_value():
            return int(value)
    return None
