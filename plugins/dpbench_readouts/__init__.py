"""Readouts, decoders and the exact solver, which work on any family of instances."""

from dpbench import Component, hookimpl
from dpbench_readouts.exact import Exact
from dpbench_readouts.ridge import Ridge
from dpbench_readouts.scikit import ScikitLearn
from dpbench_readouts.search import Beam, Greedy
from dpbench_readouts.stacked import Stacked


@hookimpl
def dpbench_components() -> list[type[Component]]:
    return [Ridge, Stacked, ScikitLearn, Greedy, Beam, Exact]
