"""Generic features, which work on any family of instances."""

from dpbench import Component, hookimpl
from dpbench_features.concat import Concat
from dpbench_features.controls import Mean, Scrambled
from dpbench_features.elm import ExtremeLearningMachine
from dpbench_features.polynomial import Input, Polynomial
from dpbench_features.pool import Pool
from dpbench_features.solved import Solved
from dpbench_features.truncate import Truncate


@hookimpl
def dpbench_components() -> list[type[Component]]:
    return [
        Input,
        ExtremeLearningMachine,
        Polynomial,
        Concat,
        Pool,
        Truncate,
        Solved,
        Mean,
        Scrambled,
    ]
