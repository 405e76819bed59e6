"""Subset sum."""

import dpbench
from dpbench_subset_sum.numbers import Numbers

__all__ = ["Numbers"]


@dpbench.hookimpl
def dpbench_components() -> list[type[dpbench.Component]]:
    return []
