import numpy as np
import pytest
from scipy.spatial import ConvexHull

from dpbench import TooLarge, Unsupported
from dpbench_tsp import Cities
from dpbench_tsp.estimates import RandomTours, SqrtNA

POINTS = np.random.default_rng(0).random((1200, 10, 2))


@pytest.mark.parametrize("reservoir", [SqrtNA(), RandomTours()])
def test_rows_have_the_stated_width_and_do_not_depend_on_their_batch(reservoir):
    cities = Cities.from_points(POINTS)
    table = reservoir.features(cities)
    assert table.dtype == np.float64
    assert table.shape[1] == reservoir.width(cities) == len(reservoir.names(cities))
    rows = np.array([1199, 3, 700])
    assert (reservoir.features(cities.take(rows)) == table[rows]).all()


def test_sqrt_na_agrees_with_qhull():
    expected = [np.sqrt(10 * ConvexHull(points).volume) for points in POINTS[:200]]
    assert SqrtNA().features(Cities.from_points(POINTS[:200]))[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize("n", [1, 2, 3, 10])
def test_cities_on_a_line_have_no_area(n):
    for direction in ([0, 0], [0, 1], [0.1, 0.3], [0.7, -0.1]):
        cities = Cities.from_points(POINTS[:, :n, :1] * direction)
        assert np.abs(SqrtNA().features(cities)).max() < 1e-6


def test_the_drawing_is_the_hull():
    points = [[1, 1], [2, 2], [0, 2], [1, 0], [0, 0], [2, 0], [0, 0]]
    drawing = SqrtNA().draw(Cities.from_points(points))
    assert drawing.points == points
    assert drawing.lines == [[0, 0, 2, 0], [2, 0, 2, 2], [2, 2, 0, 2], [0, 2, 0, 0]]


def test_sqrt_na_needs_coordinates():
    with pytest.raises(Unsupported, match="coordinates"):
        SqrtNA().features(Cities.from_distances([[0, 7], [7, 0]]))


def test_random_tours_approach_the_statistics_of_all_tours():
    costs = [[0, 5, 1, 9], [9, 0, 1, 1], [9, 50, 0, 5], [1, 9, 9, 0]]
    lengths = [12, 24, 53, 24, 28, 77]
    found = RandomTours(tours=100_000).features(Cities.from_distances(costs))[0]
    assert found == pytest.approx([np.std(lengths), np.mean(lengths)], rel=0.01)


def test_the_seed_chooses_the_tours():
    cities = Cities.from_points(POINTS[:3])
    assert (RandomTours(seed=1).features(cities) != RandomTours().features(cities)).all()


def test_one_city_has_tours_of_no_length():
    assert RandomTours().features(Cities.from_distances([[0]])).tolist() == [[0, 0]]


def test_too_many_tours_are_refused():
    with pytest.raises(TooLarge, match="stops"):
        RandomTours(tours=10**12).features(Cities.from_points(POINTS))
