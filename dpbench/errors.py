"""The errors that dpbench shows as one sentence, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, suite or argument is wrong. The command exits with status 2."""


class Unsupported(InputError):
    """A component does not apply to this input. In a run, the cell is skipped."""


class TooLarge(InputError):
    """The input is past a stated limit or the machine's memory. In a run, the cell fails."""


class InvalidSolution(ValueError):
    """A solution breaks its target's constraints."""


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """A message for a name that is not valid, with the nearest one that is."""
    choices = sorted(set(valid))
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {what} {name!r}.{hint} Valid: {', '.join(choices) or 'none'}."
