"""Numbers as people write them: with a decimal point or comma, and perhaps thousands marks."""

import re
from collections.abc import Iterable

_THOUSANDS = {".": ",'\u2019\xa0\u202f", ",": ".'\u2019\xa0\u202f"}
_WHOLE = r"(?:\d+|[1-9]\d{{0,2}}(?:[{}]\d{{3}})+)"
# Unlike a point, a decimal comma needs digits on both sides: a bare one is a separator.
_DIGITS = {".": rf"{_WHOLE}(?:\.\d*)?|\.\d+", ",": rf"{_WHOLE}(?:,\d+)?"}
_SPELLINGS = {
    mark: re.compile(rf"[-+−]?(?:{_DIGITS[mark].format(groups)})(?:[eE][-+−]?\d+)?")
    for mark, groups in _THOUSANDS.items()
}
_PLAIN = {
    mark: str.maketrans(dict.fromkeys(groups) | {mark: ".", "−": "-"})
    for mark, groups in _THOUSANDS.items()
}
_TWO_WAYS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def fits(cell: str, mark: str) -> bool:
    """Whether the cell is a number when `mark` is the decimal mark."""
    return _SPELLINGS[mark].fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return cell.isdecimal() or fits(cell, ".") or fits(cell, ",")


def reads_two_ways(cell: str) -> bool:
    """Whether the value depends on the decimal mark, as that of 1,234 does."""
    return _TWO_WAYS.fullmatch(cell) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that fits only one, if any does."""
    for cell in cells:
        if not cell.isdecimal() and (point := fits(cell, ".")) != fits(cell, ","):
            return "." if point else ","
    return None


def plain(cell: str, mark: str) -> str:
    """A cell that fits `mark`, spelled as Python reads it."""
    return cell.translate(_PLAIN[mark])
