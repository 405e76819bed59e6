"""Cities in CSV, TSV and text files."""

from pathlib import Path

from dpbench import Reader, Unsupported, read_table, read_text
from dpbench_tsp.cities import Cities
from dpbench_tsp.files.coordinates import from_named_columns, from_unnamed_columns
from dpbench_tsp.files.matrix import from_matrix
from dpbench_tsp.files.tsplib import read_tsplib


class CityTableReader(Reader):
    """A table of x and y, of latitude and longitude, or of costs."""

    name = "city-table"
    family = "cities"
    suffixes = (".csv", ".tsv", ".txt")

    def read(self, path: Path) -> Cities:
        # Browsers save x.tsp as x.tsp.txt. Read as a table, it would get the wrong distances.
        if "EDGE_WEIGHT_TYPE" in read_text(path):
            return read_tsplib(path)
        table = read_table(path)
        for interpret in (from_named_columns, from_matrix, from_unnamed_columns):
            if (cities := interpret(table, path.stem)) is not None:
                return cities
        rows, columns = table.cells.shape
        header = f"the header {', '.join(table.header)!r:.80}" if table.header else "no header"
        raise Unsupported(
            "cities need columns named x and y, or latitude and longitude, or a square matrix "
            f"with 0 on its diagonal; found {rows} row(s) of {columns} with {header}"
        )
