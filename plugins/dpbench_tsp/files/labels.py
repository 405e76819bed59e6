"""What a table calls its cities."""

from collections import Counter
from collections.abc import Sequence

from dpbench import InputError
from dpbench_tsp.cities import Legend


def make_legend(title: str, count: int, ids: Sequence[str], names: Sequence[str]) -> Legend:
    """Ids that are whole numbers number the cities. Other ids serve as names, if there are none."""
    digits = [label.removesuffix(".0") for label in ids]
    if not (digits and all(label.isdecimal() and len(label) <= 15 for label in digits)):
        return Legend(title, tuple(range(1, count + 1)), tuple(names if any(names) else ids))
    numbers = tuple(map(int, digits))
    number, times = Counter(numbers).most_common(1)[0]
    if times > 1:
        raise InputError(f"{times} cities have the id {number}")
    return Legend(title, numbers, tuple(names) if any(names) else ())
