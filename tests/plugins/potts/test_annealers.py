import subprocess
import sys

import numpy as np
import pytest

import dpbench
from dpbench import InputError, TooLarge, Unsupported
from dpbench_potts import Annealing, ElasticNet, Haper, HopfieldTank, Potts, SelfOrganisingMap
from dpbench_tsp import Cities

PLANAR = {"ring": Haper(form="ring"), "elastic-net": ElasticNet(), "som": SelfOrganisingMap()}
MATRIX = {"two-potts": Haper(form="two-potts"), "potts": Potts(), "hopfield-tank": HopfieldTank()}
ON_COSTS = MATRIX | {"haper": Haper(), "annealing": Annealing()}
ALL = PLANAR | ON_COSTS


def lengths(name, cities):
    """The target refuses anything that is not a tour."""
    found = dpbench.solve(cities, "mintsp", ALL[name])
    assert not found.solution[:, 0].any()
    return found.value


def uniform(batch, n):
    return Cities.from_points(np.random.default_rng(n).random((batch, n, 2)))


@pytest.mark.parametrize("name", ALL)
def test_tiny_instances(name):
    assert lengths(name, Cities.from_distances([[0]])) == 0
    assert lengths(name, Cities.from_distances([[0, 7], [7, 0]])) == 14
    assert lengths(name, Cities.from_points([(0, 0), (3, 0), (3, 4)])) == 12


@pytest.mark.parametrize("name", ALL)
def test_coinciding_cities(name):
    found = lengths(name, Cities.from_points([(0, 0), (0, 0), (3, 0), (3, 4)]))
    assert found == 12 or name in ("potts", "hopfield-tank")
    assert lengths(name, Cities.from_points(np.full((9, 2), 5.0))) == 0


@pytest.mark.parametrize("name", ALL)
def test_awkward_points_give_valid_tours(name):
    random = np.random.default_rng(0)
    square = random.random((12, 2))
    points = [square * [1, 0], square.round(), square * 1e99, square * 1e-200, square + 1e15]
    points.append(np.vstack([square[1:], [1e9, 0]]))
    cities = Cities.from_points(points)
    assert (lengths(name, cities) >= dpbench.solve(cities).value * (1 - 1e-12)).all()


@pytest.mark.parametrize("name", ON_COSTS)
def test_awkward_costs_give_valid_tours(name):
    star = [[0, 1, 1, 1], [1, 0, 10, 10], [1, 10, 0, 10], [1, 10, 10, 0]]
    assert lengths(name, Cities.from_distances(star)) == 22
    assert lengths(name, Cities.from_distances(np.full((7, 7), 3))) == 21
    random = np.random.default_rng(0)
    noise = random.random((9, 9))
    for half in -noise, np.where(noise < 0.3, 1e99, noise), random.choice([-1, 1], (9, 9)) << 57:
        cities = Cities.from_distances(half + half.T)
        best = dpbench.solve(cities).value
        assert lengths(name, cities) >= best - 1e-12 * abs(best)


@pytest.mark.parametrize("name", ALL)
def test_asymmetric_costs_are_refused(name):
    cities = Cities.from_distances([[0, 5, 1, 9], [9, 0, 1, 1], [9, 50, 0, 5], [1, 9, 9, 0]])
    with pytest.raises(Unsupported, match="needs symmetric costs"):
        lengths(name, cities)


@pytest.mark.parametrize("name", PLANAR)
def test_rings_need_coordinates(name):
    with pytest.raises(Unsupported, match="needs coordinates"):
        lengths(name, Cities.from_distances(uniform(3, 6).costs))


def test_haper_takes_its_two_potts_form_without_coordinates():
    cities = uniform(3, 15)
    assert (lengths("haper", cities) == lengths("ring", cities)).all()
    assert (
        lengths("haper", Cities.from_distances(cities.costs)) == lengths("two-potts", cities)
    ).all()


@pytest.mark.parametrize("name", ALL)
def test_too_many_cities_are_refused(name):
    limit = 500 if name in MATRIX else 2000
    with pytest.raises(TooLarge, match=f"past the limit of {limit:,} for"):
        lengths(name, uniform(1, limit + 1))


@pytest.mark.parametrize("setting", [{"cooling": 1}, {"rounds": 0}, {"tension": 0}, {"nodes": 99}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=f"haper: {next(iter(setting))}"):
        dpbench.solve(uniform(1, 5), solver={"name": "haper"} | setting)


@pytest.mark.parametrize("name", ALL)
def test_units_do_not_matter(name):
    cities = uniform(2, 12)
    assert (
        lengths(name, Cities.from_points(cities.points * 1024)) == 1024 * lengths(name, cities)
    ).all()


@pytest.mark.parametrize("name", ALL)
def test_only_matrices_record_invalid_tours(name):
    measures = ALL[name].attempt(uniform(3, 8), None).measures
    expected = [("invalid", (3,))] if name in MATRIX else []
    assert [(measure.metric, measure.samples.shape) for measure in measures] == expected


def test_a_network_without_constraints_is_always_invalid():
    cities = uniform(5, 12)
    assert Potts(crowding=0).attempt(cities, None).measures[0].samples.mean() == 100
    assert Haper(form="two-potts").attempt(cities, None).measures[0].samples.mean() == 0


@pytest.fixture(scope="module")
def solved():
    cities = uniform(12, 16)
    return cities, dpbench.solve(cities).value


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("ring", 2),
        ("two-potts", 2),
        ("elastic-net", 2),
        ("som", 3),
        ("annealing", 0.5),
        ("potts", 15),
        ("hopfield-tank", 70),
    ],
)
def test_mean_gap_on_sixteen_cities(name, most, solved):
    cities, best = solved
    assert 100 * (lengths(name, cities) / best - 1).mean() < most


@pytest.mark.parametrize("name", ["ring", "two-potts", "elastic-net", "som", "annealing"])
def test_kroa100_is_near_its_published_optimum(name, tsplib):
    assert 21282 <= lengths(name, dpbench.read(tsplib / "kroA100.tsp")) < 1.08 * 21282


def test_the_pictured_ring_grows_until_it_meets_the_cities():
    cities = Cities.from_points(100 + 50 * uniform(1, 20).points)
    pictures = Haper().draw(cities, None)
    assert list(pictures) == ["hot", "warm", "cool", "cold"]
    edges = np.array([picture.lines for picture in pictures.values()])
    perimeters = np.linalg.norm(edges[..., :2] - edges[..., 2:], axis=2).sum(axis=1)
    assert (np.diff(perimeters) > 0).all()
    assert perimeters[-1] == pytest.approx(lengths("haper", cities)[0], rel=0.1)
    misses = np.linalg.norm(cities.points[0, :, None] - edges[-1, :, :2], axis=2).min(axis=1)
    assert misses.max() < 1
    assert Haper(form="two-potts").draw(cities, None) == {}


def test_components_import_without_numba_or_scipy():
    script = "import sys, dpbench_potts; assert not {'numba', 'scipy'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
