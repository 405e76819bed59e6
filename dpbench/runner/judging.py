"""From what a method answered to what is stored of its cell."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from dpbench.errors import Unsupported
from dpbench.fitting import training_seconds
from dpbench.interfaces.drawing import Drawing
from dpbench.interfaces.instances import Array, Instances
from dpbench.interfaces.measure import Measure, Sample
from dpbench.interfaces.solver import Solver
from dpbench.interfaces.target import Target
from dpbench.model import Model
from dpbench.runner.intervals import estimate
from dpbench.runner.samples import FirstRows
from dpbench.runner.weights import weight_arrays
from dpbench.runner.workspace import Workspace
from dpbench.suite.cell import Cell, TestFile

_EXAMPLES = 16


@dataclass
class Answers:
    """A method's predicted values or solutions, and its seconds for all test instances."""

    found: Array
    marginal_seconds: float
    table_seconds: float | None = None
    measures: Sequence[Measure] = ()
    """What a solver recorded of its search."""
    solver: Solver | None = None
    """The one that found them, with all that it has learnt."""


@dataclass
class Outcome:
    """The header and the arrays of a cell's file."""

    header: dict[str, Any]
    arrays: dict[str, Array] = field(default_factory=dict)


def judge(cell: Cell, model: Model | None, answers: Answers, workspace: Workspace) -> Outcome:
    """Only the target scores."""
    target, test, found = cell.target, workspace.test_sample(cell), answers.found
    builds = model is None or model.builds_solutions
    measures = (
        [*_judge_solutions(cell, found, test, workspace), *answers.measures] if builds else []
    )
    steps: list[dict[str, Any]] = []
    if model and cell.recipe:
        stream = workspace.stream(model.source, cell.seed, "train", 0)
        train = FirstRows(stream.lesson(target), cell.recipe.rows)
        if not builds:
            measures += target.judge_values(found.reshape(test.values.shape), test, train)
        if isinstance(test, FirstRows):
            measures += target.judge_split(test, train)
            stepwise = cell.recipe.sequential and cell.breakdown
            steps += _step_rows(model, test, train) if stepwise else []
    measures = [measure for measure in measures if cell.breakdown or measure.queries is None]
    first, solution = test.instances.take(slice(1)), found[:1] if builds else None
    drawings = [*_drawings(target, model, answers.solver, first, solution)]
    given = isinstance(cell.test, TestFile) and cell.test.optimum is not None
    if not given and (test.proved[0] or target.reference != "proved"):
        drawings.append(("reference", workspace.draw_optimum(cell)))
    header = {
        "params": cell.params(),
        "rows": [row for m in measures for row in estimate(m)] + steps + _costs(answers, model),
        "columns": {
            "reference": "proved" if test.proved.all() else "best known",
            "n_features": model.n_features if model else None,
            "note": (model and model.note) or None,
            "device": "cuda" if cell.gpu else "cpu",
        },
        "means": {measure.metric: measure.unit for measure in measures if measure.is_mean},
        "drawings": {role: asdict(drawing) for role, drawing in drawings if drawing},
    }
    scored = (m for m in measures if m.queries is None and m.quantile is None)
    arrays = {f"scores_{m.metric}": np.asarray(m.samples) for m in scored}
    if model and cell.breakdown and isinstance(test, FirstRows):
        arrays |= weight_arrays(model, test.instances)
    return Outcome(header, arrays | {"solutions" if builds else "predictions": found[:_EXAMPLES]})


def _judge_solutions(cell: Cell, found: Array, test: Sample, workspace: Workspace) -> list[Measure]:
    target = cell.target
    achieved = target.score(test.instances, found)
    measures = target.judge_solutions(achieved, test) + target.judge_choices(found, test)
    if cell.rivals_values and cell.source:
        stream = workspace.stream(cell.source, cell.seed, "train", 0)
        train = FirstRows(stream.lesson(target), len(found))
        known = {measure.metric for measure in measures}
        measures += [m for m in target.judge_values(achieved, test, train) if m.metric not in known]
    return measures


def _step_rows(model: Model, test: FirstRows, train: FirstRows) -> Iterator[dict[str, Any]]:
    """How well each size's readout predicts the values that guide the decoder."""
    for size in model.predictors:
        samples: list[Sample] = [
            FirstRows(sample.lesson.stream.lesson(model.target, size), sample.count)
            for sample in (test, train)
        ]
        features = model.reservoir.select(samples[0].instances, model.predictors[size].columns)
        predicted = model.answer(features, size).reshape(samples[0].values.shape)
        measures: list[Measure] = model.target.judge_values(predicted, *samples)
        for measure in measures:
            renamed = replace(measure, metric=f"step_{measure.metric}")
            yield from (row | {"step": size} for row in estimate(renamed))


def _costs(answers: Answers, model: Model | None) -> list[dict[str, Any]]:
    count, table = len(answers.found), answers.table_seconds
    seconds = {
        "table": None if table is None else table / count,
        "marginal": answers.marginal_seconds / count,
        "total": (answers.marginal_seconds + (table or 0)) / count,
        "train": model.train_seconds if model else training_seconds(answers.solver) or None,
    }
    known = {part: value for part, value in seconds.items() if value is not None}
    return [
        {"metric": f"{part}_seconds", "value": value, "unit": "s"} for part, value in known.items()
    ]


def _drawings(
    target: Target, model: Model | None, solver: Solver | None, first: Instances, solution: Any
) -> Iterator[tuple[str, Drawing | None]]:
    if solution is not None:
        yield "solution", target.draw(first, solution)
    with suppress(Unsupported):
        if model:
            yield "reservoir", model.reservoir.draw(first)
        if solver:
            yield from solver.draw(first, target).items()
