"""A linear readout's weights, with what it takes to read them."""

from contextlib import suppress

import numpy as np

from dpbench.errors import Unsupported
from dpbench.interfaces.instances import Array, Instances
from dpbench.interfaces.readout import Linear
from dpbench.model import WHOLE, Model

_ROWS_FOR_SPREADS = slice(1024)


def weight_arrays(model: Model, instances: Instances) -> dict[str, Array]:
    """Each has a row for each feature that a model of values reads. Other models give none."""
    predictor, reservoir = model.predictors.get(WHOLE), model.reservoir
    if not isinstance(predictor, Linear):
        return {}
    columns = slice(None) if predictor.columns is None else predictor.columns
    features = reservoir.select(instances.take(_ROWS_FOR_SPREADS), predictor.columns)
    arrays = {
        "weights": predictor.weights,
        "feature_names": np.array(reservoir.names(instances))[columns],
        "feature_spreads": features.std(axis=0, dtype=np.float64),
    }
    with suppress(Unsupported):
        arrays["feature_layers"] = reservoir.layers(instances)[columns]
    return arrays
