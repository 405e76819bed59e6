"""The table of the decision problem, as features."""

import numpy as np

from dpbench import Array, Reservoir, TooLarge
from dpbench_subset_sum.numbers import Numbers

MAX_WIDTH = 10**8


class DecSSP(Reservoir):
    """Whether the first i numbers have a subset with sum j, for every j up to i * max_value."""

    name = "decssp"
    family = "numbers"

    def features(self, instances: Numbers) -> Array:
        width = self.width(instances)
        if width > MAX_WIDTH:
            raise TooLarge(f"a decssp table of {width:,} cells is past the limit of {MAX_WIDTH:,}")
        from dpbench_subset_sum.shift import fill_tables

        tables = np.empty((len(instances), width), np.uint8)
        instances.spread(fill_tables, tables, max_value=instances.max_value)
        return tables

    def width(self, like: Numbers) -> int:
        return like.max_sum * (like.size + 1) // 2

    def names(self, like: Numbers) -> list[str]:
        prefixes = range(1, like.size + 1)
        return [f"decssp[{i},{j}]" for i in prefixes for j in range(1, i * like.max_value + 1)]

    def layers(self, like: Numbers) -> Array:
        rows = np.arange(like.size)
        return rows.repeat((rows + 1) * like.max_value)

    def head_features(self, instances: Numbers, depth: int) -> Array:
        return self.features(Numbers(instances.values[:, :depth], instances.max_value))

    def locate(self, like: Numbers, keep: Array, columns: Array) -> Array | None:
        """The table of the first numbers is the start of the whole table."""
        if (keep != np.arange(keep.shape[1])).any():
            return None
        return np.tile(columns, (len(keep), 1))
