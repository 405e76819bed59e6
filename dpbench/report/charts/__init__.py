"""One Vega-Lite definition of each figure, for the page, SVG and PDF alike.

Users' text is only ever data or a plain title: never a field's name or part of an expression.
"""

from collections.abc import Mapping
from typing import Any

from dpbench.report.charts.measurements import bars, heatmap, lines
from dpbench.report.charts.pictures import pictures
from dpbench.report.content import Picture, Plot
from dpbench.suite.views import Heatmap, Lines


def chart(figure: Plot | list[Picture], colours: Mapping[str, str]) -> dict[str, Any]:
    """The specification of a figure, with its data."""
    if not isinstance(figure, Plot):
        return pictures(figure, colours)
    view, points = figure.view, figure.points.assign(colour=figure.points["method"].map(colours))
    if isinstance(view, Lines):
        return lines(view, points)
    return heatmap(view, points) if isinstance(view, Heatmap) else bars(view, points)
