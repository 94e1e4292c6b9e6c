"""Finding the charts in a picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, eroded, filled, outline_box, outlines
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import close_to, colour_shares, distance

from ..text import Line
from .chart import Chart
from .colours import VIVID, off_grey, stroke_width
from .compression import jpeg_noise, restored
from .legends import Legend, find_legends
from .plots import measure_plot
from .series import SAME_COLOUR
from .sheets import SMALLEST_PLOT, border, ground_around, ruled_blocks, sheets

_SMALLEST_FIGURE = 0.12  # the share of a figure that its plots take
_CLEAR_MARGIN = 0.8  # the share of a figure's border that is bare paper
_TALLEST_LINE = 2.6  # times the picture's usual line
_MOST_LINES = 25  # of text, in a chart that has neither axes nor a pie
_SMALLEST_PIE = 0.3  # of its sheet's shorter side
_ROUND = 0.78  # the share of its circle that a pie fills, with a slice pulled out
_LEAST_DATA = 3  # with no axes, marks must be this many times larger than the swatches


def read_charts(pixels: Array, lines: Sequence[Line]) -> list[Chart]:
    """One for a figure, however many panels it has, and one for each card of a page that holds a chart."""
    if min(pixels.shape[:2]) < SMALLEST_PLOT:
        return []
    noise = jpeg_noise(pixels)
    if not noise:
        return _charts(pixels, pixels, lines, 0)
    # Restoring takes time, which a photograph or a page without charts is spared.
    if not may_be_figure(pixels) and not _charts(pixels, pixels, lines, noise):
        return []
    clean, noise = restored(pixels)
    return _charts(clean, pixels, lines, noise)


def _charts(pixels: Array, source: Array, lines: Sequence[Line], noise: int) -> list[Chart]:
    stroke = stroke_width(pixels)
    # Bars and curves are sometimes read as one huge word.
    level = [line for line in lines if not line.turned]
    words = [line for line in level if len(line.text) > 1] or level  # a grid's dashes are read as digits
    usual = np.median([line.box.height for line in words] or [0])
    lines = [line for line in lines if line.turned or line.box.height <= _TALLEST_LINE * usual]
    charts: list[Chart] = []
    for box, paper, boxes in sorted(sheets(pixels, lines, noise), key=lambda sheet: sheet[0].area):
        crop, text = pixels[box.slices], tuple(line for line in lines if box.touches(line.box))
        if not boxes and any(box.touches(chart.box) for chart in charts):
            continue  # a page with charts on its cards
        is_pie = (
            not boxes and min(box.size) > 25 * stroke and _has_pie(crop, paper, noise, box == bounds(pixels))
        )
        if not (boxes or is_pie or len(text) <= _MOST_LINES):
            continue
        legends = [
            legend
            for legend in find_legends(pixels, text, noise)
            if legend.box.area < box.area / 2
            and not _is_scale(legend, boxes, stroke)
            and ((boxes and box == bounds(pixels)) or _has_marks(crop, legend))
        ]
        if boxes or is_pie or legends:
            plots = [measure_plot(pixels, each, paper, [it.box for it in legends], noise) for each in boxes]
            own = crop.copy()
            given = source[box.slices].copy() if noise else own
            charts.append(
                Chart(box, own, given, paper, tuple(plots), tuple(legends), text, noise, stroke, is_pie)
            )
    return charts


def _is_scale(legend: Legend, plots: list[Box], stroke: int) -> bool:
    """Whether its labels are those of an axis, and its swatches the edge of the panel before."""
    strips = [box._replace(left=box.left - 8 * stroke, right=box.left).grown(0, 4 * stroke) for box in plots]
    strips += [
        box._replace(top=box.bottom, bottom=box.bottom + 5 * stroke).grown(4 * stroke, 0) for box in plots
    ]
    return not legend.is_framed and all(
        any(strip.touches(entry.label) for strip in strips) for entry in legend.entries
    )


def may_be_figure(pixels: Array) -> bool:
    """A quick look, with no reading: whether much of the picture is a pie, or a plot with marks beside it."""
    if min(pixels.shape[:2]) < SMALLEST_PLOT:
        return False
    paper = ground_around(pixels)
    if close_to(border(pixels)[None], paper, 8).mean() < _CLEAR_MARGIN:
        return False
    noise, reach = jpeg_noise(pixels), 12 * stroke_width(pixels)
    if noise:
        pixels, noise = restored(pixels)  # or a pale panel is lost in the ripples
    blocks = ruled_blocks(pixels, paper, noise)

    def is_marked(strip: Box) -> bool:
        crop = pixels[strip.clipped(bounds(pixels)).slices]
        return bool(crop.size and 0.002 < (distance(crop, paper) > 60).mean() < 0.3)

    # With no axis lines, the first grid line may stand well clear of the labels.
    labelled = [
        box
        for box in blocks
        if any(is_marked(box._replace(left=box.left - far, right=box.left - 2)) for far in (reach, 2 * reach))
        and any(
            is_marked(box._replace(top=box.bottom + 2, bottom=box.bottom + far)) for far in (reach, 2 * reach)
        )
    ]
    return sum(box.area for box in labelled) > _SMALLEST_FIGURE * bounds(pixels).area or _has_pie(
        pixels, paper, noise
    )


def _has_pie(pixels: Array, paper: Array, noise: int, is_figure: bool = True) -> bool:
    """Whether a large disc or ring is made of a few flat colours. On a card, it must be whole."""
    step = 1 + min(pixels.shape[:2]) // 700
    pixels = np.ascontiguousarray(pixels[::step, ::step])
    stroke = stroke_width(pixels)
    vivid = off_grey(pixels, paper) > VIVID
    # Slices may be grey, and a legend that lies over the pie is not a part of it.
    for marked in (~close_to(pixels, paper, 20), vivid)[: 1 + is_figure]:
        inked = eroded(dilated(marked, stroke), stroke)
        for hull in map(cv2.convexHull, outlines(inked)) if is_figure else outlines(inked):
            box = outline_box(hull)
            if (
                min(box.size) < _SMALLEST_PIE * min(pixels.shape[:2])
                or abs(box.width / box.height - 1) > 0.15
            ):
                continue
            is_round = cv2.contourArea(hull) > _ROUND * np.pi * cv2.minEnclosingCircle(hull)[1] ** 2
            body = filled([hull], box)
            if is_round and vivid[box.slices].mean() > 0.1 and 0.68 < body.mean() < 0.82:
                shares = colour_shares(pixels[box.slices][body & inked[box.slices]][::7], 16)
                if shares.max() < 0.9 and shares[shares > 0.01].sum() > 0.85 - noise / 50:
                    return True
    return False


def _has_marks(pixels: Array, legend: Legend) -> bool:
    """Whether the swatches stand for something, as the icons or status dots of a list do not."""
    entries = legend.entries
    sizes, colours = (
        np.array([entry.swatch.size for entry in entries]),
        np.array([entry.colour for entry in entries]),
    )
    is_alike = np.abs(sizes - np.median(sizes, axis=0)).max(axis=1) <= 3
    is_distinct = (distance(colours[:, None], colours) <= SAME_COLOUR).sum(axis=1) == 1
    if len(entries) < 2 or (is_alike & is_distinct).mean() < 0.6:
        return False
    drawn = [
        close_to(pixels, entry.colour, 8).sum() > (1 + _LEAST_DATA) * entry.swatch.area for entry in entries
    ]
    return bool(np.mean(drawn) > 0.7)
