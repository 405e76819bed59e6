"""Drawings of solutions."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from dpbench.interfaces.drawing import Drawing
from dpbench.report.charts.panels import INK, TIP, Layout, panels
from dpbench.report.content import Picture

_MOST_COLUMNS = 5


def pictures(gallery: list[Picture], colours: Mapping[str, str]) -> dict[str, Any]:
    """One square panel for each picture, in its method's colour."""
    marks = [
        {
            "panel": f"{picture.title}\n{picture.subtitle}".rstrip("\n"),
            "order": order,
            "colour": INK if picture.method is None else colours[picture.method],
            **mark,
        }
        for order, picture in enumerate(gallery)
        for mark in _marks(picture.drawing)
    ]
    data = pd.DataFrame(marks, columns=["panel", "order", "colour", "x", "y", "x2", "y2", "tip"])
    scale = alt.Scale(domain=[-0.08, 1.08], nice=False)
    base = alt.Chart().encode(
        alt.X("x:Q", axis=None, scale=scale), alt.Y("y:Q", axis=None, scale=scale)
    )
    layers = [
        base.transform_filter("isValid(datum.x2)")
        .mark_rule(strokeWidth=2, strokeCap="round")
        .encode(alt.X2("x2:Q"), alt.Y2("y2:Q"), alt.Color("colour:N", scale=None)),
        base.transform_filter("!isValid(datum.x2)")
        .mark_point(fill="white", stroke=INK, strokeWidth=1.2, size=30, opacity=1)
        .encode(TIP),
    ]
    columns = math.ceil(len(gallery) / math.ceil(len(gallery) / _MOST_COLUMNS))
    layout = Layout(columns, width=160, aspect=1, narrowest=120, gutter=8)
    return panels(layers, data, layout, view={"stroke": "#dde3e9"})


def _marks(drawing: Drawing) -> Iterator[dict[str, Any]]:
    """A drawing's lines and points, centred in the unit square."""
    points, ends = np.reshape(drawing.points, (-1, 2)), np.reshape(drawing.lines, (-1, 2))
    every = np.concatenate([points, ends])
    centre, span = (every.max(axis=0) + every.min(axis=0)) / 2, np.ptp(every, axis=0)
    span = np.full(2, span.max()) if drawing.to_scale else span
    span = np.where(span > 0, span, 1)
    for line in ((ends - centre) / span + 0.5).reshape(-1, 4):
        yield dict(zip(["x", "y", "x2", "y2"], line, strict=True))
    for index, (x, y) in enumerate((points - centre) / span + 0.5):
        place = "{:.4g}, {:.4g}".format(*points[index])
        yield {"x": x, "y": y, "tip": "\n".join([*drawing.names[index : index + 1], place])}
