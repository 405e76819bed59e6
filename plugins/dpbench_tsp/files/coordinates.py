"""Tables with a row of coordinates for each city."""

import numpy as np

from dpbench import InputError, Table
from dpbench_tsp.cities import Cities, Legend
from dpbench_tsp.files.distances import GREAT_CIRCLE, require_size
from dpbench_tsp.files.labels import make_legend

_PLANE: dict[str, tuple[str, ...]] = {
    axis: (axis, f"{axis}coord", f"{axis}coordinate", f"coord{axis}", f"{axis}pos", f"pos{axis}")
    for axis in "xy"
}
_GLOBE = {"latitude": ("latitude", "lat"), "longitude": ("longitude", "lon", "long", "lng")}
_NAMES = ("name", "cityname", "city", "town", "place", "label", "location")


def from_named_columns(table: Table, title: str) -> Cities | None:
    """The cities, if the header names both coordinates."""
    plane, globe = _pair(table, _PLANE), _pair(table, _GLOBE)
    if plane and globe:
        raise InputError("there are x and y and also latitude and longitude; keep one pair")
    if plane and table.find("z") is not None:
        raise InputError("there is a column z; remove it, or write a TSPLIB file with EUC_3D")
    if not (columns := plane or globe):
        return None
    require_size(len(table.cells))
    coordinates = table.numbers(columns, thousands=not globe)
    legend = _legend(table, title, table.id_column())
    if plane:
        return Cities.from_points(coordinates, legend)
    if any("rad" in table.header[column].lower().replace("grad", "") for column in columns):
        raise InputError("latitude and longitude must be in degrees, not radians")
    table.require(np.abs(coordinates[:, 0]) <= 90, columns[:1], "is not from -90 to 90 degrees")
    table.require(np.abs(coordinates[:, 1]) <= 360, columns[1:], "is not from -360 to 360 degrees")
    costs, points = GREAT_CIRCLE.costs(coordinates), GREAT_CIRCLE.points(coordinates)
    return Cities.from_distances(costs, points, legend)


def from_unnamed_columns(table: Table, title: str) -> Cities | None:
    """The cities, if the only numbers are x and y side by side, perhaps after a row count."""
    if table.header not in ((), ("", "0", "1")):
        return None
    columns = table.value_columns()
    counted = len(columns) == 3 and table.counts_up(table.cells[:, columns[0]])
    ids = columns.pop(0) if counted else None
    if len(columns) != 2 or columns[0] + 1 != columns[1] or len(table.cells) < 2:
        return None
    if list(table.cells[0]) == ["0", "1"] and all("." in cell for cell in table.cells[1:].flat):
        raise InputError(
            f"line {table.lines[0]} could be a city or the columns' numbers; "
            "put the header x,y above it or in its place"
        )
    return Cities.from_points(table.numbers(columns), _legend(table, title, ids))


def _pair(table: Table, axes: dict[str, tuple[str, ...]]) -> list[int]:
    found = [column for names in axes.values() if (column := table.find(*names)) is not None]
    return found if len(found) == 2 else []


def _legend(table: Table, title: str, ids: int | None) -> Legend:
    named = [column for name in _NAMES if (column := table.find(name)) is not None]
    numeric = table.value_columns()
    # Failing a named column, the first column of text, other than a numbering.
    named += (
        column
        for column in range(table.cells.shape[1])
        if column != ids and column not in numeric and not table.cells[0, column].isdecimal()
    )
    return make_legend(
        title,
        len(table.cells),
        [] if ids is None else list(table.cells[:, ids]),
        list(table.cells[:, named[0]]) if named else [],
    )
