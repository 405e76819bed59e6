"""One Gram matrix, moved from one set of rows to the next, serves every fit."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dpbench import Array, Examples, on_gpu, to_device
from dpbench_readouts.ridge.labels import Labels
from dpbench_readouts.ridge.moments import BLOCK, Fetch, Moments
from dpbench_readouts.ridge.systems import TooNoisy, solve_dual, solve_primal


@dataclass(frozen=True, eq=False)
class Task:
    """A fit to the labels of the first rows, which keeps `select` columns."""

    labels: Array
    alpha: float
    select: int


class Fit(NamedTuple):
    columns: Array
    weights: Array
    bias: Array


def fit_tasks(tasks: list[Task], examples: Examples, columns: Array) -> dict[Task, Fit]:
    """Fit every task to the given columns of the examples' features."""
    wanted = None if len(columns) == examples.width else columns
    fetch: Fetch = partial(_fetch, examples.features, wanted)
    distinct = {id(task.labels): task.labels for task in tasks}
    tables = {key: Labels(values) for key, values in distinct.items()}
    labels = {task: tables[id(task.labels)] for task in tasks}
    fits: dict[Task, Fit] = {}

    def refit(task: Task, kept: Array) -> Fit:
        whole = replace(task, select=len(kept))
        return fit_tasks([whole], examples, kept)[whole]

    for task in tasks:
        if task.select < len(columns) and len(labels[task].row_sets) > 1:  # No one Gram serves it.
            fits[task] = _eliminate(partial(refit, task), columns, task.select)
    plain = [t for t in tasks if t.select == len(columns) and t.alpha and labels[t].complete]
    long = {t: labels[t] for t in plain if len(t.labels) >= max(BLOCK, len(columns))}
    if long and not on_gpu() and fetch(np.arange(1)).dtype == np.float32:
        fits |= _fit_prefixes_in_single_precision(long, fetch, columns)
    return fits | _fit_row_sets({t: labels[t] for t in tasks if t not in fits}, fetch, columns)


def _fetch(features: Callable[..., Array], columns: Array | None, rows: Array) -> Array:
    return to_device(features(rows, columns))


def _fit_prefixes_in_single_precision(
    tasks: dict[Task, Labels], fetch: Fetch, columns: Array
) -> dict[Task, Fit]:
    """The fits that rounding is found not to change."""
    fits = {}
    blocks, done = Moments(fetch, len(columns), set(tasks.values())), 0
    for task, labels in sorted(tasks.items(), key=lambda item: len(item[0].labels)):
        # Only whole blocks are rounded, so that a fit does not depend on the other prefixes.
        whole = len(task.labels) // BLOCK * BLOCK
        blocks.update(np.arange(done, whole), rounding=True)
        done, moments = whole, blocks.copy()
        moments.update(np.arange(whole, len(task.labels)))
        outputs = np.arange(task.labels.shape[1])
        try:
            solved = solve_primal(moments, task.alpha, [(labels, outputs)], np.arange(len(columns)))
        except TooNoisy:
            continue
        fits[task] = Fit(columns, *solved)
    return fits


def _fit_row_sets(tasks: dict[Task, Labels], fetch: Fetch, columns: Array) -> dict[Task, Fit]:
    """Exact fits. Outputs that have the same rows and penalty share one factorisation."""
    width, fits = len(columns), {}
    heads: dict[bytes, dict[tuple[float, int], list[Task]]] = defaultdict(lambda: defaultdict(list))
    for task, labels in tasks.items():
        weights = np.zeros((task.select, task.labels.shape[1]))
        fits[task] = Fit(columns[: task.select], weights, labels.means.copy())
        for row_set in labels.row_sets:
            heads[row_set][task.alpha, task.select].append(task)
    moments = Moments(fetch, width, set(tasks.values()))
    for row_set, rows in _nearest_first(list(heads)):
        for (alpha, select), sharing in heads[row_set].items():
            wanted = [(tasks[task], tasks[task].row_sets[row_set]) for task in sharing]
            if select < width:
                moments.move_to(rows)
                for task, head in zip(sharing, wanted, strict=True):
                    solve = partial(_solve_some, moments, alpha, head, columns)
                    kept, weights, bias = _eliminate(solve, columns, select)
                    fits[task] = fits[task]._replace(columns=kept)
                    _scatter([fits[task]], [head], weights, bias)
            elif 2 * len(rows) < width:
                solved = solve_dual(fetch(rows), rows, alpha, wanted)
                _scatter([fits[task] for task in sharing], wanted, *solved)
            else:
                moments.move_to(rows)
                solved = solve_primal(moments, alpha, wanted, np.arange(width))
                _scatter([fits[task] for task in sharing], wanted, *solved)
    return fits


def _solve_some(
    moments: Moments, alpha: float, head: tuple[Labels, Array], columns: Array, kept: Array
) -> Fit:
    return Fit(kept, *solve_primal(moments, alpha, [head], np.searchsorted(columns, kept)))


def _scatter(
    fits: list[Fit], heads: list[tuple[Labels, Array]], weights: Array, bias: Array
) -> None:
    start = 0
    for fit, (_, outputs) in zip(fits, heads, strict=True):
        own = slice(start, start + len(outputs))
        fit.weights[:, outputs], fit.bias[outputs], start = weights[:, own], bias[own], own.stop


def _eliminate(fit: Callable[[Array], Fit], columns: Array, select: int) -> Fit:
    """Drop the columns with the least squared weight, as scikit-learn's RFE(step=0.1) does."""
    step = max(1, len(columns) // 10)
    while len(columns) > select:
        weakest_first = np.argsort(np.square(fit(columns).weights).sum(axis=1), kind="stable")
        columns = columns[np.sort(weakest_first[min(step, len(columns) - select) :])]
    return fit(columns)


def _nearest_first(row_sets: list[bytes]) -> Iterator[tuple[bytes, Array]]:
    """Each set of rows and its indices, next always the one that differs in the fewest rows."""
    length = -(-max(map(len, row_sets), default=8) // 8) * 8
    padded = b"".join(row_set.ljust(length, b"\0") for row_set in row_sets)
    bits = np.frombuffer(padded, np.uint64).reshape(-1, length // 8)
    waiting, current = list(range(len(bits))), np.zeros(length // 8, np.uint64)
    while waiting:
        index = waiting.pop(np.bitwise_count(bits[waiting] ^ current).sum(axis=1).argmin())
        current = bits[index]
        yield row_sets[index], np.flatnonzero(np.unpackbits(current.view(np.uint8)).view(bool))
