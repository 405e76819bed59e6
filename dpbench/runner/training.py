"""Fits the models of recipes that share a source and a reservoir."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from typing import cast

import numpy as np

from dpbench.errors import InputError
from dpbench.interfaces.instances import Array
from dpbench.interfaces.readout import Examples, Predictor
from dpbench.interfaces.reservoir import Reservoir
from dpbench.interfaces.sequential import SequentialTarget
from dpbench.model import WHOLE, Model
from dpbench.runner.samples import Lesson, Stream
from dpbench.runner.timing import timed
from dpbench.suite.cell import Recipe

_PROBE = np.arange(64)


def lesson_sizes(recipe: Recipe) -> Sequence[int]:
    """The sizes that a recipe's model has a readout for."""
    if not recipe.sequential:
        return [WHOLE]
    return cast(SequentialTarget, recipe.target).lesson_sizes(recipe.source.example())


def train(recipes: Sequence[Recipe], stream: Stream) -> dict[Recipe, Model]:
    """Readouts of one class that see the same sub-instances are fitted together."""
    together: dict[object, list[tuple[Recipe, Lesson]]] = defaultdict(list)
    probe = stream.take(_PROBE) if recipes[0].sequential else None
    for recipe in recipes:
        for size in lesson_sizes(recipe):
            lesson = stream.lesson(recipe.target, size)
            keep = None if probe is None else lesson.keep(probe, _PROBE)
            shared = size, type(recipe.readout), None if keep is None else keep.tobytes()
            together[shared].append((recipe, lesson))
    predictors: dict[Recipe, dict[int, Predictor]] = defaultdict(dict)
    widths: dict[Recipe, int] = defaultdict(int)
    seconds: dict[Recipe, float] = defaultdict(float)
    for members in together.values():
        examples = _examples(members)
        jobs = [(recipe.readout, own) for (recipe, _), own in zip(members, examples, strict=True)]
        fitted, fitting = timed(partial(_fit, jobs))
        for index, (recipe, lesson) in enumerate(members):
            predictor = predictors[recipe][lesson.size] = fitted[index]
            width = examples[index].width if predictor.columns is None else len(predictor.columns)
            widths[recipe] = max(widths[recipe], width)
            seconds[recipe] += fitting + lesson.seconds(recipe.rows)
    return {
        r: Model(r.source, r.reservoir, r.target, predictors[r], widths[r], seconds[r])
        for r in recipes
    }


def checked_features(reservoir: Reservoir, table: Array, shape: tuple[int, int]) -> Array:
    """The table, if it has the shape that the reservoir promised."""
    if not isinstance(table, np.ndarray) or table.shape != shape:
        found = table.shape if isinstance(table, np.ndarray) else type(table).__name__
        raise InputError(f"{reservoir.name} should give an array of shape {shape}, not {found}")
    return table


def _fit(jobs: list) -> dict[int, Predictor]:
    return dict(type(jobs[0][0]).fit_together(jobs))


def _examples(members: list[tuple[Recipe, Lesson]]) -> list[Examples]:
    reservoir, first = members[0][0].reservoir, members[0][1]
    like = first.take(np.arange(1))
    width, ranking = reservoir.width(like), cache(partial(reservoir.ranking, like))

    def features(rows: Array, columns: Array | None) -> Array:
        table = reservoir.select(first.take(rows), columns)
        return checked_features(
            reservoir, table, (len(rows), width if columns is None else len(columns))
        )

    labels: dict[tuple[Lesson, int], Array] = {}
    encoded: dict[Lesson, Array] = {}
    for recipe, lesson in sorted(members, key=lambda member: -member[0].rows):
        if lesson not in encoded:
            encoded[lesson] = recipe.target.encode(lesson.values(recipe.rows))
        labels.setdefault((lesson, recipe.rows), encoded[lesson][: recipe.rows])
    return [Examples(labels[lesson, r.rows], features, width, ranking) for r, lesson in members]
