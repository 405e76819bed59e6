"""A user's file as text. Messages leave out the file's name, which the caller adds."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dpbench.errors import InputError, TooLarge

MAX_TEXT_BYTES = 128_000_000


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    """An open regular file. A pipe or a device is refused, since it may never end."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError("not a regular file")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from None


def read_text(path: Path) -> str:
    """The content of a UTF-8 file, without any byte-order mark and with `\\n` for line ends."""
    with reading(path) as file:
        if (size := path.stat().st_size) > MAX_TEXT_BYTES:
            raise TooLarge(f"{size:,} bytes are past the limit of {MAX_TEXT_BYTES:,} for text")
        content = file.read()
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
