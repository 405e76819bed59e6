"""The errors that dpbench shows as one sentence, without a traceback."""

import pickle
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A file, suite or argument is wrong. The command exits with status 2."""

    place: tuple[str | int, ...] = ()
    """The keys that lead to the mistake, within the settings that were checked."""


class Unsupported(InputError):
    """A component does not apply to this input. In a run, the cell is skipped."""


class TooLarge(InputError):
    """The input is past a stated limit or the machine's memory. In a run, the cell fails."""


class InvalidSolution(ValueError):
    """A solution breaks its target's constraints."""


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Put a file's name, say, before the message of any `InputError` from within."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{subject}: {error}") from None


def portable(error: Exception) -> Exception:
    """The error in a form that another process can unpickle, with its traceback as a note."""
    trace = "".join(traceback.format_exception(error))
    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(describe(error))
    copy.add_note(trace)
    return copy


def describe(error: BaseException) -> str:
    """One sentence on any error."""
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """A message for a name that is not valid, with the nearest one that is."""
    choices = sorted(set(valid))
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"unknown {what} {name!r}.{hint} Valid: {', '.join(choices) or 'none'}."
