"""A readout's weights, layer by layer."""

from typing import Any

import altair as alt
import pandas as pd

from dpbench.report.charts.axes import axis_title
from dpbench.report.charts.panels import INK, TIP, Layout, panels
from dpbench.suite.views import Weights


def weights(view: Weights, points: pd.DataFrame) -> dict[str, Any]:
    """Each readout has scales of its own, since targets differ in their units."""
    leaders = points[points["leads"]]
    boxes = leaders[["panel"]].assign(
        x=leaders["layer"] - 0.46,
        x2=leaders["layer"] + 0.46,
        value=leaders["typical"],
        value2=-leaders["typical"] * (points["value"] < 0).any(),
    )
    dots = points[["panel", "x", "value", "colour", "tip"]]
    data = pd.concat([dots.assign(size=(800 / points["cells"]).clip(8, 40)), boxes])
    layers_axis = alt.Axis(format="d", tickMinStep=1, grid=False, labelFlush=False)
    tight = alt.Scale(zero=False, nice=False, padding=4)
    base = alt.Chart().encode(
        alt.X("x:Q", title=axis_title(view, "layer"), scale=tight, axis=layers_axis),
        alt.Y("value:Q", title="Weight × spread", axis=alt.Axis(tickCount=5, format="~g")),
    )
    layers = [
        base.transform_filter("!isValid(datum.x2)")
        .mark_circle(opacity=0.65)
        .encode(alt.Color("colour:N", scale=None), alt.Size("size:Q", scale=None), TIP),
        base.transform_filter("isValid(datum.x2)")
        .mark_rect(filled=False, stroke=INK, strokeWidth=1)
        .encode(alt.X2("x2:Q"), alt.Y2("value2:Q")),
    ]
    columns, width, aspect = (2, 330, 0.7) if len(boxes["panel"].unique()) > 1 else (1, 620, 0.45)
    data["order"] = pd.factorize(data["panel"])[0]
    chart = panels(layers, data, Layout(columns, width, aspect, narrowest=260, gutter=56))
    return chart | {"resolve": {"scale": dict.fromkeys("xy", "independent")}}
