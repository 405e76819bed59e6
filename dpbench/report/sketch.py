"""One solution as an image file, for `dpbench solve --draw`."""

from pathlib import Path

import vl_convert

from dpbench.files.atomic import replacing
from dpbench.interfaces.drawing import Drawing
from dpbench.report.charts import chart
from dpbench.report.content import Picture


def write_drawing(drawing: Drawing, title: str, path: Path) -> None:
    """Write an SVG, or a PDF or PNG if the path ends so."""
    svg = vl_convert.vegalite_to_svg(chart([Picture(title, "", None, drawing)], {}))
    converters = {".pdf": vl_convert.svg_to_pdf, ".png": lambda svg: vl_convert.svg_to_png(svg, 4)}
    with replacing(path) as file:
        file.write(converters.get(path.suffix.lower(), str.encode)(svg))
