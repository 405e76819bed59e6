"""Lists of numbers in files."""

from pathlib import Path

from dpbench import InputError, Reader, Table, Unsupported, read_array, read_table
from dpbench_subset_sum.numbers import Numbers


class NumberTableReader(Reader):
    """One column or one row of positive whole numbers."""

    name = "number-table"
    family = "numbers"
    suffixes = (".csv", ".tsv", ".txt")

    def read(self, path: Path) -> Numbers:
        try:
            table = read_table(path)
        except InputError as error:
            if path.suffix.lower() != ".txt":
                raise
            raise Unsupported(str(error)) from None  # It may be in another family's own format.
        columns = _list_columns(table)
        values = table.integers(columns)
        table.require(values > 0, columns, "is not positive")
        return Numbers.from_values(values.ravel())


class NumberArrayReader(Reader):
    """A one-dimensional array of positive whole numbers."""

    name = "number-array"
    family = "numbers"
    suffixes = (".npy",)

    def read(self, path: Path) -> Numbers:
        array = read_array(path)
        if array.ndim != 1:
            raise Unsupported(f"a list of numbers needs one axis, not shape {array.shape}")
        return Numbers.from_values(array)


READERS = (NumberTableReader, NumberArrayReader)


def _list_columns(table: Table) -> list[int]:
    """The columns that hold the list. Raises `Unsupported` for a table that is not one."""
    rows, width = table.cells.shape
    columns = table.value_columns()
    if rows == 1 and not table.header:
        # Only the first cell may be a label: any other text is a damaged number.
        label = table.cells[0, 0]
        columns = list(range(label[:1].isalpha() and label.lower() not in ("nan", "inf"), width))
        if list(table.cells[0]) != ["0"]:  # That is the smallest matrix.
            return columns
    elif table.header:
        if len(columns) == 1 or (rows == 1 and len(columns) == width > 2):
            return columns
    else:
        ids = table.id_column()
        columns = [column for column in columns if column != ids]
        # Beside a bare count of the rows, only positive whole numbers make the table a list.
        counted = width == 2 and ids == 0
        if len(columns) == 1 and (not counted or all(map(_is_positive, table.cells[:, 1]))):
            return columns
    raise Unsupported(
        "a list of numbers is one column or one row of positive whole numbers; "
        f"found {rows} row(s) of {width}"
    )


def _is_positive(cell: str) -> bool:
    return cell.removesuffix(".0").lstrip("0").isdecimal()
