"""A figure as a PDF or PNG file, from the SVG that ``assets/js/saving/paper.js`` draws."""

from typing import Literal

import vl_convert
from lxml import etree

from tremorlens.workflows import InputError

PNG_DPI = 600
MOST_MM = 1000
POINTS_PER_MM = 72 / 25.4
_EMBEDDED = ("#", "data:image/png;base64,")


def _in_points(svg: str) -> str:
    """The SVG with its size in points, if it is of a usable size and refers to nothing outside."""
    try:
        root = etree.fromstring(svg.encode(), etree.XMLParser(resolve_entities=False))
        sides = {side: float(root.get(side, "").removesuffix("mm")) for side in ("width", "height")}
    except (etree.XMLSyntaxError, ValueError) as error:
        raise InputError("Expected an SVG figure with its size in mm.") from error
    if not all(1 <= mm <= MOST_MM for mm in sides.values()):
        raise InputError(f"A figure can be at most {MOST_MM:,} mm long. Save it as SVG.")
    # The converter would read any file or web address that an image names.
    if not all(link.startswith(_EMBEDDED) for link in root.xpath("//@*[local-name()='href']")):
        raise InputError("A figure cannot include another file.")
    for side, mm in sides.items():
        root.set(side, str(mm * POINTS_PER_MM))
    return etree.tostring(root, encoding="unicode")


def figure_file(svg: str, kind: Literal["pdf", "png"]) -> bytes:
    """Convert a figure, and keep its size on paper.

    Parameters
    ----------
    svg
        The figure, with its ``width`` and ``height`` in mm.
    kind
        A PDF keeps lines and text as vectors, with its fonts embedded. A PNG has 600 dpi.
    """
    sized = _in_points(svg)
    if kind == "pdf":
        return vl_convert.svg_to_pdf(sized)
    return vl_convert.svg_to_png(sized, ppi=PNG_DPI)
