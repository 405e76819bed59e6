"""Finds the separator, the header and the rows in delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from dpbench.errors import InputError, TooLarge
from dpbench.files.numerals import is_number

MAX_LINES = 1_000_000
MAX_CELLS = 25_000_000
_SEPARATORS = ("\t", ";", ",", " ")
_SAMPLE_ROWS = 20
_TOP_ROWS = 100
# A missing or mistyped number. A row that has one is damaged data, and never a title or header.
_FAILED_NUMBER = re.compile(
    r"\W*\d[\W\d]*\w?|[-?–]+|[-+]?inf(inity)?|nan|n/?a|null|none|#n/a|#\S+[!?]", re.IGNORECASE
)


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells up to the last that is not empty."""
        return next(len(self.cells) - k for k, cell in enumerate(reversed(self.cells)) if cell)


def split(text: str) -> tuple[str, list[str], list[Row]]:
    """The separator, the header (empty if there is none) and the data rows, all of one length."""
    if text.count("\n") > MAX_LINES:
        raise TooLarge(f"the table is past the limit of {MAX_LINES:,} lines")
    # Titles are at the top, so the end of the file shows best what a row looks like.
    with_digits = filter(re.compile(r"\d").search, reversed(text.split("\n")))
    ending = list(islice(with_digits, _SAMPLE_ROWS))
    seen = "".join(ending).replace("\t", " \t")  # Splitting at spaces also splits at tabs.
    present = [_SEPARATORS[0], *(mark for mark in _SEPARATORS[1:] if mark in seen)]
    samples = {separator: _typical_rows(ending, separator) for separator in present}
    separator = max(samples, key=lambda separator: _merit(samples[separator]))
    rows = list(_rows(text, separator))
    if not (sample := samples[separator]):
        raise InputError("there is no row of numbers" if rows else "the file is empty")
    header, rows = _take_header(rows, sample, separator)
    width = len(header) or sample[0].width
    for row in (row for row in rows if len(row.cells) != width):
        if len(row.cells) < width or row.width > width:
            model = "the header has" if header else "other rows have"
            hint = "; put quotes round a value that holds the separator" * (row.width > width)
            raise InputError(f"line {row.line} has {row.width} value(s), but {model} {width}{hint}")
        del row.cells[width:]
    return separator, header, rows


def _rows(text: str, separator: str) -> Iterator[Row]:
    if separator == " ":
        text = text.replace("\t", " ")
    elif '" ' in text:
        text = re.sub(rf'" +(?={separator}|\n|$)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line, count = 1, 0
    try:
        for cells in reader:
            if (count := count + len(cells)) > MAX_CELLS:
                raise TooLarge(f"the table is past the limit of {MAX_CELLS:,} cells")
            if any(stripped := list(map(str.strip, cells))):
                yield Row(line, stripped)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} has a stray quote or an overlong value ({error})") from None


def _typical_rows(lines: Iterable[str], separator: str) -> list[Row]:
    """Of the lines that hold a number when split at `separator`, those of the usual width."""
    rows: list[Row] = []
    for line in lines:
        try:
            rows += (row for row in _rows(line, separator) if any(map(is_number, row.cells)))
        except TooLarge:
            raise
        except InputError:
            continue  # The wrong separator, or part of a quoted value of several lines.
    widths = Counter(row.width for row in rows)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    return [row for row in rows if row.width == usual]


def _merit(sample: list[Row]) -> tuple[int, int]:
    """The right separator sets the most numbers free, and breaks up the least text."""
    numeric = [is_number(cell) for row in sample for cell in row.cells[:100] if cell]
    return sum(numeric), sum(numeric) - len(numeric)


def _take_header(rows: list[Row], sample: list[Row], separator: str) -> tuple[list[str], list[Row]]:
    width = sample[0].width
    numeric = [
        column
        for column in range(width)
        if 2 * sum(is_number(row.cells[column]) for row in sample) >= len(sample)
    ]

    def is_data(row: Row) -> bool:
        cells = [row.cells[column] for column in numeric] if len(row.cells) >= width else []
        return any(cells) and all(map(is_number, filter(None, cells)))

    unnamed = ["", *map(str, range(max(width - 1, 1)))]
    if rows[0].cells == unnamed and rows[1:] and counts_up(row.cells[0] for row in rows[1:]):
        return unnamed, rows[1:]  # pandas numbers the columns that have no names.
    first = next((k for k, row in enumerate(rows) if is_data(row)), len(rows) - 1)
    candidates = range(min(first, _TOP_ROWS))[::-1]
    for k in candidates:
        if header := _as_header(rows[k], rows[first:], width, numeric, separator):
            above = rows[k - 1]
            touching = k and above.line + 1 == rows[k].line and not _is_remark(above)
            if touching and len(_as_header(above, [], width, numeric, separator)) == len(header):
                raise InputError(
                    f"lines {above.line} and {rows[k].line} could each be the header; keep one, "
                    "or leave an empty line below a title"
                )
            return header, rows[k + 1 :]
    for k in candidates:
        if _is_title(rows[k], rows[k + 1], numeric, separator):
            return [], rows[k + 1 :]
    return [], rows


def _as_header(
    row: Row, below: list[Row], width: int, numeric: list[int], separator: str
) -> list[str]:
    names = row.cells[: row.width]
    if any(map(_looks_numeric, names)):
        return []
    if width == 1 and len(names) > 1:
        return []
    if len(numeric) == 1 and re.search(r"\b\d", "".join(names[numeric[0] :][:1])):
        return []  # A list's first value with a word beside it, like "about 12".
    if names[0].startswith("#"):
        # numpy writes a header as a remark: "# x y".
        if names[0] != "#":
            names[0] = names[0][1:].lstrip()
        elif separator == " " and len(names) > width:
            del names[0]
    if len(names) == width - 1 > 1 and below:
        # R writes no name above the row labels.
        labels = [row.cells[0] for row in below]
        if counts_up(labels) or not any(map(is_number, labels)):
            return ["", *names]
    return names if len(names) == width or (len(names) > width and separator != " ") else []


def _looks_numeric(cell: str) -> bool:
    return is_number(cell) or _FAILED_NUMBER.fullmatch(cell) is not None


def _is_remark(row: Row) -> bool:
    return row.cells[0].startswith(("#", "sep=")) and not _looks_numeric(row.cells[0])


def _is_title(row: Row, following: Row, numeric: list[int], separator: str) -> bool:
    """Whether a row above a table without a header can be left out safely."""
    words = list(filter(None, row.cells))
    if _looks_numeric(words[0]):
        return False
    if _is_remark(row):
        return True
    if following.line > row.line + 1:
        sentence = separator == " " and row.width != following.width
        return sentence or not any(map(_looks_numeric, words))
    if len(words) > 1 or following.width == 1 or row.width - 1 not in numeric:
        return False
    joined = separator.join(following.cells[: following.width]).replace(" ", "\xa0")
    if is_number(joined):
        raise InputError(
            f"line {following.line} could be one number or two, as line {row.line} names one "
            "column; name both columns, or write numbers without commas and spaces"
        )
    return True


def counts_up(cells: Iterable[str]) -> bool:
    """Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..."""
    numbers = [cell.lstrip("0") or "0" if cell else "" for cell in cells]
    return any(numbers == list(map(str, range(first, first + len(numbers)))) for first in (0, 1))
