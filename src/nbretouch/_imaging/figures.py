"""Matplotlib figures and axes as pictures. Matplotlib is only imported once the user has."""

import io
from typing import Any

from PIL import Image

from .formats import check_size


def render(artist: Any) -> Image.Image:
    """A figure with whatever hangs over its edge, or one panel of a figure that has several."""
    from matplotlib.transforms import Bbox

    figure = artist.figure.figure  # through a subfigure, if there is one
    check_size((int(figure.bbox.width), int(figure.bbox.height)), "The figure")
    figure.draw_without_rendering()
    if _is_one_of_several(artist, figure):
        frame = artist.get_tightbbox().transformed(figure.dpi_scale_trans.inverted()).padded(0.05)
    else:
        frame = Bbox.union([figure.bbox_inches, figure.get_tightbbox()])
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=figure.dpi, bbox_inches=frame, pil_kwargs={"compress_level": 0})
    return Image.open(buffer).convert("RGBA")


def _is_one_of_several(artist: Any, figure: Any) -> bool:
    """Twin axes and colour bars belong to the panel beside them."""
    return artist is not figure and any(
        axes.get_label() != "<colorbar>" and not axes.bbox.fully_overlaps(artist.bbox) for axes in figure.axes
    )
