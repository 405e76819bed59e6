"""Several reservoirs side by side."""

from typing import Any

import numpy as np
from pydantic import Field

from dpbench import Array, Instances, Reservoir, array_module, tabulate, to_device


class Concat(Reservoir):
    """The features of several reservoirs, side by side."""

    name = "concat"

    parts: tuple[Reservoir, ...] = Field(min_length=1)
    """The reservoirs."""

    @classmethod
    def examples(cls, family: str) -> list[dict[str, Any]]:
        return [{"parts": ["input", {"name": "elm", "width": 8}]}]

    def width(self, like: Instances) -> int:
        return sum(part.width(like) for part in self.parts)

    def names(self, like: Instances) -> list[str]:
        named = enumerate(self.parts, 1)
        return [f"{index}:{name}" for index, part in named for name in part.names(like)]

    def features(self, instances: Instances) -> Array:
        return np.hstack([part.features(instances) for part in self.parts])

    def features_on_gpu(self, instances: Instances) -> Array:
        tables = [to_device(tabulate(part, instances)) for part in self.parts]
        return array_module(tables[0]).concatenate(tables, axis=1)

    def ranking(self, like: Instances) -> Array:
        """The parts take turns, each with its own next best column."""
        rankings = [part.ranking(like) for part in self.parts]
        columns = [start + own for start, own in zip(self._starts(like), rankings, strict=False)]
        turns = np.concatenate([np.arange(len(own)) for own in rankings])
        return np.concatenate(columns)[np.argsort(turns, kind="stable")]

    def locate(self, like: Instances, keep: Array, columns: Array) -> Array | None:
        within = self._starts(like.take(slice(1), keep[:1]))
        places = np.empty((len(keep), len(columns)), np.int32)
        for index, (part, start) in enumerate(zip(self.parts, self._starts(like), strict=False)):
            own = (within[index] <= columns) & (columns < within[index + 1])
            located = part.locate(like, keep, columns[own] - within[index])
            if located is None:
                return None
            places[:, own] = start + located
        return places

    def _starts(self, like: Instances) -> Array:
        return np.cumsum([0, *(part.width(like) for part in self.parts)])
