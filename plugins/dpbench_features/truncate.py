"""A table cut off after its first layers."""

from typing import Any

import numpy as np
from pydantic import Field

from dpbench import Array, Instances
from dpbench_features.transform import Transform

_MOST_LISTED = 2**21
"""Past this column of the whole table, nothing is made that has an entry for each."""


class Truncate(Transform):
    """The first layers of a reservoir's table. A DP's later layers are never computed."""

    name = "truncate"

    depth: int = Field(ge=1, alias="layers")
    """How many. In Held-Karp, k layers hold the paths to and through up to k cities."""

    @classmethod
    def examples(cls, family: str | None) -> list[dict[str, Any]]:
        return [example | {"layers": 2} for example in super().examples(family)]

    def features(self, instances: Instances) -> Array:
        return self.of.head_features(instances, self.depth)

    def width(self, like: Instances) -> int:
        return len(self._columns(like))

    def names(self, like: Instances) -> list[str]:
        columns = self._columns(like)
        if columns[-1] >= _MOST_LISTED:
            return [f"{self.of.name}[{column}]" for column in columns]
        names = self.of.names(like)
        return [names[column] for column in columns]

    def layers(self, like: Instances) -> Array:
        return self.of.head(like, self.depth)[1]

    def ranking(self, like: Instances) -> Array:
        return np.argsort(self.layers(like), kind="stable")

    def locate(self, like: Instances, keep: Array, columns: Array) -> Array | None:
        kept = self._columns(like)
        if kept[-1] >= _MOST_LISTED:
            return None
        cells = self.of.locate(like, keep, self._columns(like.take(slice(1), keep[:1]))[columns])
        if cells is None:
            return None
        places = np.full(kept[-1] + 2, -1, np.int32)
        places[kept] = np.arange(len(kept))
        located = places.take(cells, mode="clip")
        return located if located.min() >= 0 else None

    def _columns(self, like: Instances) -> Array:
        return self.of.head(like, self.depth)[0]
