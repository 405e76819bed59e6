"""Readouts, decoders and the exact solver, which work on any family of instances."""

from dpbench import Component, hookimpl
from dpbench_readouts.exact import Exact
from dpbench_readouts.ridge import Ridge
from dpbench_readouts.scikit import ScikitLearn
from dpbench_readouts.search import Beam, Greedy


@hookimpl
def dpbench_components() -> list[type[Component]]:
    return [Ridge, ScikitLearn, Greedy, Beam, Exact]
