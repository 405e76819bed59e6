"""What the reservoirs that are made from another one share."""

from typing import Any

from dpbench import Reservoir

_TABLES = {"cities": "maxtsp", "numbers": "decssp", "graphs": "mis"}


class Transform(Reservoir):
    """A reservoir made from another."""

    of: Reservoir
    """The reservoir that it is made from."""

    @classmethod
    def examples(cls, family: str | None) -> list[dict[str, Any]]:
        return [{"of": _TABLES[family]}] if family in _TABLES else []
