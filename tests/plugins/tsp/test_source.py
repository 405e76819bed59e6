import numpy as np
import pytest
from scipy.spatial.distance import pdist

from dpbench import Draws, Unsupported
from dpbench_tsp import Cities
from dpbench_tsp.source import MEAN_DISTANCE, UniformCities


def test_an_instance_depends_on_the_seed_and_its_row_alone():
    source = UniformCities(n=6)
    every = source.generate(Draws(1, np.arange(50))).points
    np.testing.assert_array_equal(
        source.generate(Draws(1, np.array([7, 40]))).points, every[[7, 40]]
    )
    assert not np.isin(source.generate(Draws(2, np.arange(50))).points, every).any()


def test_cities_are_uniform_and_ordered():
    points = UniformCities(n=8).generate(Draws(0, np.arange(4000))).points
    assert (np.diff(points[..., 0]) >= 0).all()
    assert np.mean([pdist(one) for one in points]) == pytest.approx(MEAN_DISTANCE, abs=0.004)
    turned = UniformCities(n=8, order="angle").generate(Draws(0, np.arange(4000))).points
    np.testing.assert_array_equal(np.sort(turned[..., 0]), points[..., 0])
    angles = np.angle((turned - turned.mean(axis=1, keepdims=True)) @ [1, 1j])
    assert (np.diff(angles) >= 0).all()


def test_the_canonical_order_forgets_turns_mirrors_and_numbering():
    source, generator = UniformCities(n=8, order="canonical"), np.random.default_rng(0)
    cities = source.generate(Draws(0, np.arange(200)))
    from_centre = np.linalg.norm(cities.points - cities.points.mean(axis=1, keepdims=True), axis=2)
    assert not from_centre.argmin(axis=1).any()
    moved = cities.points[:, generator.permutation(8)] @ [[0.6, 0.8], [0.8, -0.6]]
    np.testing.assert_allclose(
        source.adapt(Cities.from_points(moved)).instances.costs,
        source.adapt(cities).instances.costs,
    )


@pytest.mark.parametrize("with_points", [True, False])
def test_adapting_forgets_scale_and_place_and_can_be_undone(with_points):
    points, source = np.random.default_rng(0).random((3, 7, 2)), UniformCities(n=7)
    small, large = Cities.from_points(points), Cities.from_points(points * 1e6 - 5e7)
    if not with_points:
        small, large = Cities.from_distances(small.costs), Cities.from_distances(large.costs)
    adapted = source.adapt(large)
    np.testing.assert_allclose(adapted.instances.costs, source.adapt(small).instances.costs)
    np.testing.assert_allclose(
        Cities(adapted.instances.points).costs, adapted.instances.costs, atol=1e-9
    )
    assert (np.diff(adapted.instances.points[..., 0]) >= 0).all()

    def lengths(cities, tours):
        return cities.costs[np.arange(3)[:, None], tours, np.roll(tours, 1, axis=1)].sum(axis=1)

    tours = np.tile([0, 3, 1, 2, 6, 5, 4], (3, 1))
    restored = adapted.restore_solutions(tours)
    assert not restored[:, 0].any()
    own = adapted.restore_values(lengths(adapted.instances, tours))
    np.testing.assert_allclose(own, lengths(large, restored))


def test_instances_that_a_model_does_not_fit_are_refused():
    with pytest.raises(Unsupported, match="for 4 cities, and there are 3"):
        UniformCities(n=4).adapt(Cities.from_points(np.eye(3, 2)))
    with pytest.raises(Unsupported, match="asymmetric"):
        UniformCities(n=2).adapt(Cities.from_distances([[0, 1], [2, 0]]))
