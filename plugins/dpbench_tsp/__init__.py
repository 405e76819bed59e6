"""The travelling salesman."""

from dpbench_tsp.cities import Cities

__all__ = ["Cities"]
