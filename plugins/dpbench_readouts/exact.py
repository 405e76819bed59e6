"""The solver that every target brings with it."""

from dpbench import Array, Instances, Solver, Target


class Exact(Solver):
    """The target's own exact method."""

    name = "exact"

    def solve(self, instances: Instances, target: Target) -> Array:
        return target.optimum(instances)
