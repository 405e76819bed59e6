"""Subset sum."""

import dpbench
from dpbench_subset_sum.decssp import DecSSP
from dpbench_subset_sum.files import READERS
from dpbench_subset_sum.numbers import Numbers
from dpbench_subset_sum.source import UniformNumbers
from dpbench_subset_sum.targets import MaxSSP, MinSSP

__all__ = ["DecSSP", "MaxSSP", "MinSSP", "Numbers", "UniformNumbers"]


@dpbench.hookimpl
def dpbench_components() -> list[type[dpbench.Component]]:
    return [UniformNumbers, *READERS, DecSSP, MaxSSP, MinSSP]
