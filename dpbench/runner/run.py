"""Runs the cells of a plan that its folder does not hold yet."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from time import perf_counter

from dpbench.errors import InputError, Unsupported, describe, unknown
from dpbench.files.model import can_be_written
from dpbench.model import Model
from dpbench.results import Results
from dpbench.runner.group import evaluate_group, train_group
from dpbench.runner.machine import describe_machine
from dpbench.runner.preflight import check
from dpbench.runner.store import Store, locked
from dpbench.runner.workspace import Workspace
from dpbench.suite.cell import Cell, Recipe
from dpbench.suite.plan import Plan

log = logging.getLogger("dpbench")
_SECONDS_BETWEEN_WRITES = 20

Progress = Callable[[Cell, int, int], None]
"""Is told the cell that is starting, and how many of how many are done."""


class Run:
    """One attempt at a plan, or at some of its experiments."""

    def __init__(self, plan: Plan, out: str | Path | None = None, only: Sequence[str] = ()) -> None:
        for name in only:
            if name not in plan.suite.experiments:
                raise InputError(unknown("experiment", name, plan.suite.experiments))
        self.plan, self.folder = plan, Path(out or Path("reports", plan.suite.name))
        self.cells = [cell for cell in plan.cells if not only or cell.experiment in only]
        self.workspace = Workspace(plan.registry)
        self.errors: dict[Cell, Exception] = {}
        self.computed = 0

    @property
    def failed(self) -> bool:
        """Whether any cell failed, as opposed to being skipped."""
        return any(not isinstance(error, Unsupported) for error in self.errors.values())

    def preflight(self, store: Store) -> dict[Cell, int]:
        """The cells to compute, with the bytes that each needs. The refused join `errors`."""
        needs = {}
        for cell in (cell for cell in self.cells if not store.has(cell)):
            try:
                needs[cell] = check(cell, self.workspace)
            except Exception as error:
                self.errors[cell] = error
        return needs

    def execute(self, progress: Progress = lambda *_: None) -> Results:
        """Compute and store. However it ends, the next run goes on from the last finished cell."""
        with locked(self.folder):
            store = Store(self.folder, self.plan)
            waiting = list(self.preflight(store))
            self._report(list(self.errors))
            if archive := store.set_aside_other_results():
                log.warning("the folder held other results, which are now in %s", archive)
            store.write_results(self.errors)
            written, done = perf_counter(), 0
            try:
                for group in groups(waiting):
                    progress(group[0], done, len(waiting))
                    self._compute(group, store)
                    done += len(group)
                    if perf_counter() - written > _SECONDS_BETWEEN_WRITES:
                        store.write_results(self.errors)
                        written = perf_counter()
            except BaseException:
                with suppress(OSError):
                    store.write_results(self.errors)
                raise
            return Results.load(store.write_results(self.errors) if waiting else self.folder)

    def _compute(self, group: list[Cell], store: Store) -> None:
        started = perf_counter()
        twins: dict[str, list[Cell]] = defaultdict(list)  # Experiments can have cells in common.
        for cell in group:
            twins[cell.key].append(cell)
        models = self._models(group, store)
        distinct = [cells[0] for cells in twins.values()]
        for cell, outcome in evaluate_group(distinct, models, self.workspace):
            if isinstance(outcome, Exception):
                self.errors |= dict.fromkeys(twins[cell.key], outcome)
                self._report([cell])
                continue
            model = models.get(cell.recipe) if cell.recipe else None
            savable = isinstance(model, Model) and can_be_written(model)
            seconds, started = perf_counter() - started, perf_counter()
            store.add(
                cell, outcome, {"savable": savable, "seconds": seconds, "machine": self._machine}
            )
            self.computed += len(twins[cell.key])

    def _models(self, group: list[Cell], store: Store) -> dict[Recipe, Model | Exception]:
        recipes = dict.fromkeys(cell.recipe for cell in group if cell.recipe)
        models: dict[Recipe, Model | Exception] = {r: m for r in recipes if (m := store.model(r))}
        if missing := [recipe for recipe in recipes if recipe not in models]:
            wanted = {cell.recipe for cell in group if cell.save_model}
            for recipe, model in train_group(missing, self.workspace).items():
                models[recipe] = model
                if recipe in wanted and isinstance(model, Model):
                    store.add_model(recipe, model)
        return models

    def _report(self, cells: list[Cell]) -> None:
        """One line for each reason, with the traceback of an error in a plugin's code."""
        reasons = {(cell.experiment, describe(self.errors[cell])): cell for cell in reversed(cells)}
        for (experiment, reason), cell in reversed(reasons.items()):
            error = self.errors[cell]
            status = "skipped" if isinstance(error, Unsupported) else "failed"
            trace = None if isinstance(error, InputError) else error
            log.warning("%s: %s %s: %s", experiment, cell.method, status, reason, exc_info=trace)

    @cached_property
    def _machine(self) -> dict[str, str]:
        return describe_machine(self.plan.registry.components.values())


def groups(cells: Sequence[Cell]) -> Iterator[list[Cell]]:
    """Cells that share work, in the order of each group's first cell."""
    found = defaultdict(list)
    for cell in cells:
        found[cell.group].append(cell)
    yield from found.values()
