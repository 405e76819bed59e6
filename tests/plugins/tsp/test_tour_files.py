import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpbench import InputError
from dpbench_tsp.cities import Cities, Legend
from dpbench_tsp.files.tour import format_tour, read_tour

THREE = Cities.from_points(np.zeros((3, 2)))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tours") / "a.tour"

    def read(text, cities=THREE):
        path.write_bytes(text.encode())
        return read_tour(path, cities)

    return read


def test_tours_are_written_in_the_files_own_numbering():
    cities = Cities.from_points(np.zeros((3, 2)), Legend("t", (10, 0, 7)))
    assert format_tour(cities, np.array([2, 0, 1])) == (
        "NAME : t.tour\nTYPE : TOUR\nDIMENSION : 3\nTOUR_SECTION\n7\n10\n0\n-1\nEOF\n"
    )
    assert "\n3\n1\n2\n-1\n" in format_tour(THREE, np.array([2, 0, 1]))


@given(st.lists(st.integers(0, 10**9), min_size=1, unique=True), st.text(), st.data())
def test_written_tours_come_back(read, numbers, title, data):
    legend = Legend(f"{title}\nEOF\n", tuple(numbers))
    cities = Cities.from_points(np.zeros((len(numbers), 2)), legend)
    tour = data.draw(st.permutations(range(len(numbers))))
    found = read(format_tour(cities, np.array(tour)), cities)
    assert (found.tolist(), found.dtype) == ([tour], np.int64)


@pytest.mark.parametrize("visits", ["2 3 1", "2\n3 1 -1\nEOF", "2 3 1\n-1\n-1", "2 3 1 2 -1"])
def test_ways_to_end_a_tour(read, visits):
    assert read(f"TOUR_SECTION\n{visits}").tolist() == [[1, 2, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TOUR_SECTION\n0 1 2", "no city 0; .* from 1 to 3"),
        ("TOUR_SECTION\n1 2 2", "city 2 twice"),
        ("TOUR_SECTION\n1 3", "expected 3, found 2; city 2 is missing"),
        ("TOUR_SECTION\n1 2.5 3", "no city 2.5"),
        ("TOUR_SECTION\n1 2 3 -1 3 2 1 -1", "several tours"),
        ("DIMENSION: 4\nTOUR_SECTION\n1 2 3", "of 4 cities, not of 3"),
        ("TYPE: TSP", "TYPE must be TOUR"),
        ("", "TOUR_SECTION is missing"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
