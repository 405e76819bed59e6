import numpy as np
import pytest

import dpbench
from dpbench import InputError, Unsupported
from dpbench_potts import Trajectory
from dpbench_tsp import Cities

CITIES = Cities.from_points(np.random.default_rng(0).random((5, 14, 2)))


@pytest.mark.parametrize("network", ["haper", "elastic-net"])
def test_the_last_feature_is_the_length_of_the_networks_tour(network):
    features = dpbench.features(CITIES, {"name": "trajectory", "network": network})
    assert features[:, -1] == pytest.approx(dpbench.solve(CITIES, solver=network).value, rel=1e-5)


def test_the_ring_lengthens_as_it_nears_the_cities():
    features = Trajectory(snapshots=4).features(CITIES).reshape(5, 4, 4)
    assert (np.diff(features[..., 0]) > 0).all()
    assert (np.diff(features[..., 1:3], axis=1) < 0).all()


def test_tours_can_be_left_out():
    whole, part = Trajectory(), Trajectory(tours=False)
    columns = [whole.names(CITIES).index(name) for name in part.names(CITIES)]
    assert (whole.features(CITIES)[:, columns] == part.features(CITIES)).all()
    assert not any("tour" in name for name in part.names(CITIES))


def test_features_are_lengths_whatever_the_order_and_place_of_the_cities():
    moved = Cities.from_points(7 + 3 * CITIES.points[:, ::-1])
    reservoir = Trajectory(tours=False)
    assert reservoir.features(moved) == pytest.approx(3 * reservoir.features(CITIES), abs=0.01)


def test_cities_in_one_place_have_no_length():
    for n in (1, 2, 6):
        assert not Trajectory().features(Cities.from_points(np.ones((n, 2)))).any()


def test_it_needs_a_ring():
    with pytest.raises(Unsupported, match="needs coordinates"):
        Trajectory().features(Cities.from_distances(CITIES.costs))
    for network, message in [("som", "som"), ({"name": "haper", "form": "two-potts"}, "no ring")]:
        with pytest.raises(InputError, match=message):
            dpbench.features(CITIES, {"name": "trajectory", "network": network})
