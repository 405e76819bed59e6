from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import dpbench
from dpbench import InputError, ReservoirTransformer
from dpbench_subset_sum import Numbers
from dpbench_tsp import Cities
from dpbench_tsp.problems.matching import Matchings

POINTS = np.random.default_rng(0).random((600, 6, 2))
ROWS = POINTS.reshape(600, -1)


@pytest.mark.parametrize("family", ["cities", Cities])
@pytest.mark.parametrize("reservoir", ["maxtsp", {"name": "elm", "width": 5}, Matchings()])
def test_a_clone_gives_the_reservoirs_features(reservoir, family):
    step = clone(ReservoirTransformer(reservoir, family))
    assert step.get_params() == {"reservoir": reservoir, "family": family}
    expected = dpbench.features(Cities.from_points(POINTS), reservoir)
    np.testing.assert_allclose(step.fit(ROWS[:1]).transform(ROWS), expected, atol=1e-12)


def test_a_grid_search_prefers_the_table_to_the_input():
    lengths = dpbench.solve(Cities.from_points(POINTS)).value
    pipeline = Pipeline([("dp", ReservoirTransformer("input", "cities")), ("ridge", Ridge(0.01))])
    grid = {"dp__reservoir": ["input", "maxtsp"]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(ROWS, lengths)
    assert search.best_params_ == {"dp__reservoir": "maxtsp"}
    assert search.best_score_ > 0.9


def test_data_frames_get_the_columns_names():
    step = ReservoirTransformer("matching", "cities").set_output(transform="pandas")
    frame = step.fit_transform(pd.DataFrame([[0, 0, 3, 4, 0, 1]], index=["a"]))
    assert frame.loc["a", "{0,1}"] == 5


@pytest.mark.parametrize("reservoir", ["decssp", "input"])
def test_the_bound_on_numbers_is_fixed_at_fit(reservoir):
    step = ReservoirTransformer(reservoir, "numbers").fit([[3, 2], [9, 1], [4, 4]])
    expected = dpbench.features(Numbers.from_values([[2, 1]], 9), reservoir)
    np.testing.assert_array_equal(step.transform([[2, 1]]), expected)
    with pytest.raises(InputError, match="fitted on 1 to 9"):
        step.transform([[10, 1]])


def test_a_function_can_state_the_bound():
    step = ReservoirTransformer("input", partial(Numbers.from_values, max_value=10))
    assert step.fit([[3, 2]]).transform([[10, 1]]).tolist() == [[1, 0.1]]


def test_mistakes():
    with pytest.raises(NotFittedError):
        ReservoirTransformer("maxtsp", "cities").transform(ROWS)
    with pytest.raises(InputError, match="Did you mean 'cities'"):
        ReservoirTransformer("maxtsp", "city").fit(ROWS)
    with pytest.raises(ValueError, match="expecting 12 features"):
        ReservoirTransformer("maxtsp", "cities").fit(ROWS).transform(ROWS[:, :10])
