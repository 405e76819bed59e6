"""The contracts of relaxed targets and of the heads that learn from them."""

import numpy as np

from dpbench.errors import Unsupported
from dpbench.interfaces.instances import Array, Instances
from dpbench.interfaces.relaxed import Head, RelaxedTarget
from dpbench.interfaces.target import Target
from dpbench.testing.case import ROWS, Case
from dpbench.testing.expect import expect, expect_equal, expect_shape

_STEP = 1e-5


def energy(case: Case[Target]) -> None:
    target, instances = case.component, case.instances()
    if not isinstance(target, RelaxedTarget):
        return
    corners = _corners(target, instances)
    expect_shape(corners, (None, target.outputs), "beliefs")
    inside, direction = np.random.default_rng(0).uniform(0.1, 0.9, (2, *corners.shape))
    losses, gradient = target.energy(instances, inside)
    expect_shape(losses, (ROWS,), "energy")
    expect_shape(gradient, corners.shape, "the gradient of energy")
    above, below = (target.energy(instances, inside + s * direction)[0] for s in (_STEP, -_STEP))
    slope = np.array([(above - below).sum() / (2 * _STEP)])
    expect_equal([(gradient * direction).sum()], slope, "the gradient, against finite differences")


def learning(case: Case[Head]) -> None:
    """From features that give an optimum away, it must do better than from none."""
    targets = list(case.partners(RelaxedTarget))
    if not targets:
        raise Unsupported("no target of this family is relaxed")
    for target in targets:
        told, blind, again = (_learnt(case, target, signal) for signal in (1, 0, 1))
        expect(told.mean() < blind.mean(), target.name, f"below {blind.mean()}", told.mean())
        expect_equal(again, told, f"the {target.name} energies after a second fit")


def _learnt(case: Case[Head], target: RelaxedTarget, signal: int) -> Array:
    def batch(rows: Array) -> tuple[Instances, Array]:
        instances = case.instances().take(rows)
        return instances, signal * _corners(target, instances)

    instances, features = batch(np.arange(ROWS))
    logits = case.component.fit_items(batch, ROWS, target).predict(features)
    expect_shape(logits, features.shape, "predict")
    return target.energy(instances, (1 + np.tanh(logits / 2)) / 2)[0]


def _corners(target: RelaxedTarget, instances: Instances) -> Array:
    return target.beliefs(instances, target.optimum(instances))


HEAD_CHECKS = (learning,)
