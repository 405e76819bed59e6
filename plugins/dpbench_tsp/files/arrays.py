"""Cities in `.npy` files."""

from pathlib import Path

from dpbench import InputError, Reader, Unsupported, read_array
from dpbench_tsp.cities import Cities
from dpbench_tsp.files.labels import make_legend


class CityArrayReader(Reader):
    """An array of points, (n, 2), or of costs, (n, n), or a batch of either."""

    name = "city-array"
    family = "cities"
    suffixes = (".npy",)

    def read(self, path: Path) -> Cities:
        array = read_array(path)
        if array.ndim not in (2, 3) or array.shape[-1] not in (2, array.shape[-2]):
            raise Unsupported(
                "cities need shape (n, 2) or (n, n), with or without a batch axis in front, "
                f"not {array.shape}"
            )
        if not array.size:
            raise InputError(f"the array is empty, with shape {array.shape}")
        n, width = array.shape[-2:]
        if n == width == 2 and not array.diagonal(0, -2, -1).any():
            raise InputError(
                "a 2 by 2 array with a zero diagonal could be two points or a cost matrix; "
                "save it as CSV with the header x,y, or a header with the cities' names"
            )
        cities = Cities.from_points(array) if width == 2 else Cities.from_distances(array)
        cities.legend = make_legend(path.stem, n, [], [])
        return cities
