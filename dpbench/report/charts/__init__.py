"""One Vega-Lite definition of each figure, for the page, SVG and PDF alike.

Users' text is only ever data or a plain title: never a field's name or part of an expression.
"""

from collections.abc import Callable, Mapping
from typing import Any

from dpbench.report.charts.measurements import bars, heatmap, lines
from dpbench.report.charts.pareto import pareto
from dpbench.report.charts.pictures import pictures
from dpbench.report.charts.transfer import transfer
from dpbench.report.charts.weights import weights
from dpbench.report.content import Picture, Plot

_CHARTS: dict[str, Callable[..., dict[str, Any]]] = {
    draw.__name__: draw for draw in (lines, heatmap, bars, pareto, transfer, weights)
}


def chart(figure: Plot | list[Picture], colours: Mapping[str, str]) -> dict[str, Any]:
    """The specification of a figure, with its data."""
    if not isinstance(figure, Plot):
        return pictures(figure, colours)
    points = figure.points.assign(colour=figure.points["method"].map(colours))
    return _CHARTS[figure.view.kind](figure.view, points)
