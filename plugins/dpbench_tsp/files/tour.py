"""TSPLIB tour files, in the numbering of the file that the cities came from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dpbench import Array, InputError, read_text
from dpbench_tsp.cities import Cities
from dpbench_tsp.files.keywords import Keywords


def read_tour(path: Path, cities: Cities) -> Array:
    """The file's tour as indices from 0, (1, n). It must visit each city once."""
    file = Keywords(read_text(path))
    if (kind := file.word("TYPE", "TOUR")) != "TOUR" and "TOUR_SECTION" not in file:
        raise InputError(f"TYPE must be TOUR, not {kind!r}")
    if "DIMENSION" in file and file.dimension() != cities.size:
        raise InputError(f"the tour is of {file.dimension()} cities, not of {cities.size}")
    visits = file["TOUR_SECTION"].numbers().tolist()
    while visits[-1:] == [-1]:
        visits.pop()
    if -1 in visits:
        raise InputError("TOUR_SECTION holds several tours; keep one")
    if len(visits) == cities.size + 1 and visits[0] == visits[-1]:
        visits.pop()
    indices = {number: index for index, number in enumerate(_numbers(cities))}
    unvisited = dict(indices)
    for number in visits:
        if number not in indices:
            span = f"{min(indices)} to {max(indices)}"
            raise InputError(f"there is no city {number}; the cities' numbers run from {span}")
        if unvisited.pop(number, None) is None:
            raise InputError(f"the tour visits city {number} twice")
    if unvisited:
        raise InputError(
            f"cities in TOUR_SECTION: expected {cities.size}, found {len(visits)}; "
            f"city {next(iter(unvisited))} is missing"
        )
    return np.array([[indices[number] for number in visits]], np.int64)


def format_tour(cities: Cities, tour: Array) -> str:
    """The text of a tour file, from indices (n,)."""
    numbers = _numbers(cities)
    title = " ".join(cities.legend.title.split()) if cities.legend else "cities"
    head = [f"NAME : {title}.tour", "TYPE : TOUR", f"DIMENSION : {cities.size}", "TOUR_SECTION"]
    return "\n".join([*head, *(str(numbers[index]) for index in tour), "-1", "EOF", ""])


def _numbers(cities: Cities) -> Sequence[int]:
    return cities.legend.numbers if cities.legend else range(1, cities.size + 1)
