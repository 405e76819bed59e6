"""Where instances in files come from."""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

from dpbench.interfaces.component import Component
from dpbench.interfaces.instances import Instances


class Reader(Component):
    """A file format of one family."""

    kind: ClassVar[str] = "reader"
    suffixes: ClassVar[tuple[str, ...]]
    """In lower case, with the dot, or "" for none. Readers may share a suffix."""
    on_request: ClassVar[bool] = False
    """Whether it leaves a file that other families also read to them, unless its own is named."""
    decisive: ClassVar[bool] = False
    """Whether a file that it accepts says what it holds, so that no other reader is asked."""

    @abstractmethod
    def read(self, path: Path) -> Instances:
        """The instances in the file, usually one, with items in the file's order.

        Raises `Unsupported` if the file holds another kind of data, so that the next reader is
        tried, and `InputError` if it is damaged. The core adds the file's name to the message.
        """
