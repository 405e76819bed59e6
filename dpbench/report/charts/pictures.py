"""Drawings of solutions."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from dpbench.interfaces.drawing import Drawing
from dpbench.interfaces.instances import Array
from dpbench.report.charts.panels import INK, TIP, Layout, panels
from dpbench.report.content import Picture

MOST_TILES = 12_000
"""A heat map that would take more is drawn with neighbouring numbers averaged."""
_CROWDED = 150
"""Pictures of more points or rows than this get large panels."""
_FIELDS = ["panel", "order", "colour", "x", "y", "x2", "y2", "shade", "tip"]
_ENDS = ["x", "y", "x2", "y2"]


def pictures(gallery: list[Picture], colours: Mapping[str, str]) -> dict[str, Any]:
    """One square panel for each picture, in its method's colour."""
    marks = []
    for order, picture in enumerate(gallery):
        titles = [picture.title, picture.subtitle, _key(picture.drawing)]
        plain = picture.method is None or picture.drawing.grid
        common = {"panel": "\n".join(titles[:1] + list(filter(None, titles[1:]))), "order": order}
        common["colour"] = INK if plain else colours[str(picture.method)]
        marks += [common | mark for mark in _marks(picture.drawing)]
    drawings = [picture.drawing for picture in gallery]
    heated = any(drawing.grid for drawing in drawings)
    crowd = max(max(len(drawing.points), len(drawing.grid), 1) for drawing in drawings)
    most_columns, width = (2, 360) if crowd > _CROWDED else (3, 240) if heated else (5, 160)
    boldness = min(1, max(0.4, width / 40 / math.sqrt(crowd)))
    columns = math.ceil(len(gallery) / math.ceil(len(gallery) / most_columns))
    layout = Layout(columns, width, aspect=1, narrowest=3 * width // 4, gutter=8)
    data = pd.DataFrame(marks, columns=_FIELDS)
    return panels(_layers(boldness, heated), data, layout, view={"stroke": "#dde3e9"})


def _layers(boldness: float, heated: bool) -> list[Any]:
    scale = alt.Scale(domain=[-0.08, 1.08], nice=False)
    base = alt.Chart().encode(
        alt.X("x:Q", axis=None, scale=scale), alt.Y("y:Q", axis=None, scale=scale)
    )
    spans = base.encode(alt.X2("x2:Q"), alt.Y2("y2:Q"))
    shades = alt.Scale(domain=[0, 0.5, 1], range=["#f7fbff", "#4292c6", "#08306b"])
    # An outline of the same shade hides the seams between tiles.
    tiles = (
        spans.transform_filter("isValid(datum.shade)")
        .mark_rect(stroke={"expr": "scale('fill', datum.shade)"}, strokeWidth=0.5)
        .encode(alt.Fill("shade:Q", scale=shades, legend=None), TIP)
    )
    lines = (
        spans.transform_filter("isValid(datum.x2) && !isValid(datum.shade)")
        .mark_rule(strokeWidth=(0.8 if heated else 2) * boldness, strokeCap="round")
        .encode(alt.Color("colour:N", scale=None))
    )
    points = (
        base.transform_filter("!isValid(datum.x2)")
        .mark_point(
            fill="white", stroke=INK, strokeWidth=1.2 * boldness, size=30 * boldness**2, opacity=1
        )
        .encode(TIP)
    )
    return [*[tiles] * heated, lines, points]


def _key(drawing: Drawing) -> str:
    """What a heat map's shades mean. Each has a scale of its own."""
    if not drawing.grid:
        return ""
    return f"{np.min(drawing.grid):.4g} (light) to {np.max(drawing.grid):.4g} (dark)"


def _marks(drawing: Drawing) -> Iterator[dict[str, Any]]:
    """A drawing's tiles, lines and points, centred in the unit square."""
    points, ends = np.reshape(drawing.points, (-1, 2)), np.reshape(drawing.lines, (-1, 2))
    grid = np.array(drawing.grid, np.float64)
    corners, values = _tiles(grid) if drawing.grid else (np.empty((0, 2)), np.empty(0))
    every = np.concatenate([points, ends, corners])
    centre, span = (every.max(axis=0) + every.min(axis=0)) / 2, np.ptp(every, axis=0)
    span = np.full(2, span.max()) if drawing.to_scale else span
    span = np.where(span > 0, span, 1) * [1, -1 if drawing.grid else 1]
    if drawing.grid:
        shades = (values - grid.min()) / (np.ptp(grid) or 1)
        tiles = ((corners - centre) / span + 0.5).reshape(-1, 4).round(5)
        for tile, value, shade in zip(tiles, values, shades.round(3), strict=True):
            yield dict(zip(_ENDS, tile, strict=True), shade=shade, tip=f"{value:.4g}")
    for line in ((ends - centre) / span + 0.5).reshape(-1, 4):
        yield dict(zip(_ENDS, line, strict=True))
    for index, (x, y) in enumerate((points - centre) / span + 0.5):
        place = "{:.4g}, {:.4g}".format(*points[index])
        yield {"x": x, "y": y, "tip": "\n".join([*drawing.names[index : index + 1], place])}


def _tiles(grid: Array) -> tuple[Array, Array]:
    """Two corners of each tile, and its value. One tile behind the rest has the lowest value."""
    lowest, (height, width) = grid.min(), grid.shape
    sparse = np.count_nonzero(grid > lowest) <= MOST_TILES
    step = 1 if sparse else math.ceil(max(height, width) / math.isqrt(MOST_TILES))
    ys, xs = (np.append(np.arange(0, length, step), length) for length in (height, width))
    sums = np.add.reduceat(np.add.reduceat(grid, ys[:-1]), xs[:-1], axis=1)
    means = sums / np.outer(np.diff(ys), np.diff(xs))
    rows, columns = np.nonzero(means > lowest)
    corners = np.column_stack([xs[columns], ys[rows], xs[columns + 1], ys[rows + 1]])
    every = np.vstack([[0, 0, width, height], corners]).reshape(-1, 2)
    return every, np.append(lowest, means[rows, columns])
