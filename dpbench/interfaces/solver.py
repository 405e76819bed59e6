"""A conventional method to compare with."""

from abc import abstractmethod
from typing import Any, ClassVar

from dpbench.errors import Unsupported
from dpbench.interfaces.component import Component
from dpbench.interfaces.instances import Array
from dpbench.interfaces.target import Target


class Solver(Component):
    """Builds solutions directly. It never reports their quality: the target scores them."""

    kind: ClassVar[str] = "solver"
    targets: ClassVar[tuple[str, ...] | None] = None
    """The names of the targets that it solves; None for any."""

    @abstractmethod
    def solve(self, instances: Any, target: Target) -> Array:
        """Solutions, in the form that `target.score` takes. Raises `Unsupported` or `TooLarge`."""

    def require_target(self, target: Target) -> None:
        """Raise `Unsupported` for a target that is not among `targets`."""
        if self.targets is not None and target.name not in self.targets:
            raise Unsupported(f"{self.name} solves {', '.join(self.targets)}, not {target.name}")
