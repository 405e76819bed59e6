"""Generic features, which work on any family of instances."""

from dpbench import Component, hookimpl
from dpbench_features.concat import Concat
from dpbench_features.elm import ExtremeLearningMachine
from dpbench_features.polynomial import Input, Polynomial


@hookimpl
def dpbench_components() -> list[type[Component]]:
    return [Input, ExtremeLearningMachine, Polynomial, Concat]
