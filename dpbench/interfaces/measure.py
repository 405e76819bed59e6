"""How a target states a metric, so that the core can put an interval on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from dpbench.interfaces.instances import Array


@dataclass(frozen=True)
class Measure:
    """A metric, as a function of means over the test instances."""

    metric: str
    samples: Array
    """One score for each instance, (batch,), or several, (batch, k)."""
    statistic: Callable[[Array], Array] | None = None
    """From means of the samples, (resamples, k), to the metric, (resamples,). Default: the mean."""
    unit: str = "%"
    queries: Sequence[int] | None = None
    """Makes this a breakdown, with one figure for each query: (resamples, queries)."""
    quantile: float | None = None
    """Makes this a quantile of one score for each instance, in place of their mean."""

    @property
    def is_mean(self) -> bool:
        """Whether it is the plain mean of one score for each instance, which can be paired."""
        return self.samples.ndim == 1 and self.statistic is None and self.quantile is None


class Sample(Protocol):
    """Instances and a target's reference values for them, each computed when first read."""

    @property
    def instances(self) -> Any: ...

    @property
    def values(self) -> Array: ...

    @property
    def proved(self) -> Array: ...
