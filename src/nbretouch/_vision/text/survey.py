"""Where a picture could hold text, and at what scale to look there.

Edges cost a fraction of what the detector does. They rule out blank ground and show how large the text is.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from nbretouch._core import threads
from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array, bounds, is_flat

from .patch import LinePatch
from .plain_lines import Clumps

_CELL = 4  # pixels a side in the coarse maps
_BAND = 1024  # rows surveyed at a time, which bounds memory
_TALLEST_WORD = 128  # pixels, and so also how far a band looks beyond its ends
_FAINTEST_EDGE = 14  # grey levels
_READABLE_STROKE = 7.5  # the height of a small letter that the detector is sure to see, in pixels
_OVERVIEW = 2000, 1250  # the longer and shorter side of a photo, as the detector gets it
_BRIDGE = np.ones((3, 9), np.uint8)  # spans the spaces in a line, and gives the detector ground around it
_RUN_COST = 160 * 160  # of a look at one crumb, with the reading of what it mistakes for letters, in pixels


class Area(NamedTuple):
    """`cells` is a coarse map of `box` that is set where the detector should look."""

    box: Box
    cells: Array
    scale: float
    least_height: int = 0  # of the lines to keep
    is_scene: bool = False  # no writing shows in its edges, though some may hide among them


def survey(rgb: Array) -> tuple[list[LinePatch], list[Area]]:
    """The lines that show plainly, and the areas in which the detector must look for the rest."""
    whole = bounds(rgb)
    coarse, fine = zip(
        *threads.each(lambda top: _survey_band(rgb, top), range(0, whole.height, _BAND)), strict=True
    )
    edges, words, strokes = np.concatenate(coarse, axis=1)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(edges, _BRIDGE))

    short, long = sorted(whole.size)
    scrolled = long > 3 * short  # a page is read by its width, however long it is
    overview = min(1, _OVERVIEW[1] / short, 1 if scrolled else _OVERVIEW[0] / long)
    written, busy = [], []
    for label, (x, y, w, h, _) in enumerate(stats[1:].tolist(), 1):
        block = Box(x, y, x + w, y + h)
        cells = labels[block.slices] == label
        box = block.scaled(_CELL).clipped(whole)
        heights = strokes[block.slices][cells & (strokes[block.slices] > 0)]
        in_words = words[block.slices][cells].sum() / max(edges[block.slices][cells].sum(), 1)
        if heights.size and in_words > 0.4:
            small = int(np.sort(heights)[heights.size // 3])
            scale = min(_READABLE_STROKE / small, 1.5)
            written.append(Area(box, cells, 1 if 0.7 < scale < 1.1 else scale))  # resampling blurs
            if in_words < 0.7 and scale < 0.7 * overview and box.height > 2 * _TALLEST_WORD:
                busy.append(Area(box, cells, overview, is_scene=True))  # its "words" may be leaves or waves
        elif w > 10 and h > 3:  # anything slimmer is a rule or a speck
            busy.append(Area(box, cells, overview, is_scene=True))

    is_page = is_flat(rgb)
    if sum(area.box.area + _RUN_COST / overview**2 for area in busy) >= whole.area and not is_page:
        everything = np.zeros(edges.shape, bool)  # a photo: one pass is cheaper than a pass for each crumb
        for area in busy:
            everything[area.box.scaled(1 / _CELL).slices] |= area.cells
        return [], [*written, Area(whole, everything, overview, is_scene=True)]

    clumps = Clumps(np.concatenate(fine), _CELL)
    allowed = labels > 0
    for area in [] if is_page else busy:  # a large picture has thousands of clumps, and no plain line
        if min(area.box.size) > 2 * _TALLEST_WORD:
            allowed[area.box.scaled(1 / _CELL).slices] &= ~area.cells
    plain = list(clumps.plain_lines(rgb, allowed))
    rest = cv2.dilate(_coarse(clumps.is_open.take(clumps.labels).view(np.uint8)), _BRIDGE).view(bool)
    parts = [part for area in written + busy for part in _parts(area, rest, whole)]
    parts = parts if is_page else _with_crumbs(parts)
    return plain, parts + _headlines(labels, stats, rest, whole, overview)


def _with_crumbs(areas: list[Area]) -> list[Area]:
    """A scene takes in the smaller ones within its box, since the detector passes over them anyway."""
    scenes: list[Area] = []
    for area in sorted((area for area in areas if area.is_scene), key=lambda area: -area.box.area):
        if around := next((scene for scene in scenes if area.box.clipped(scene.box) == area.box), None):
            around.cells[area.box.moved(-around.box.left, -around.box.top).scaled(1 / _CELL).slices] |= (
                area.cells
            )
        else:
            scenes.append(area)
    return [area for area in areas if not area.is_scene] + scenes


def _parts(area: Area, wanted: Array, whole: Box) -> Iterator[Area]:
    """The separate pieces of an area that are still `wanted`."""
    block = area.box.scaled(1 / _CELL)
    _, labels, stats, _ = cv2.connectedComponentsWithStats((area.cells & wanted[block.slices]).view(np.uint8))
    for label, (x, y, w, h, _) in enumerate(stats[1:].tolist(), 1):
        part = Box(x, y, x + w, y + h)
        if w > (10 if area.is_scene else 9):  # anything slimmer is a rule, or among writing at most an "I"
            box = part.moved(block.left, block.top).scaled(_CELL).clipped(whole)
            yield area._replace(box=box, cells=labels[part.slices] == label)


def _headlines(labels: Array, stats: Array, wanted: Array, whole: Box, overview: float) -> list[Area]:
    """Very large letters stand too far apart to form one block, so tall blocks get a look from afar."""
    tall = stats[:, cv2.CC_STAT_HEIGHT] * _CELL > _TALLEST_WORD
    tall[0] = False  # the ground
    if not (unexplained := tall[labels] & wanted).any():
        return []
    cells = cv2.dilate(unexplained.view(np.uint8), np.ones((9, 49), np.uint8))
    return [Area(whole, cells, min(0.2, overview), _TALLEST_WORD)]


def _survey_band(rgb: Array, top: int) -> tuple[Array, Array]:
    """Three coarse maps of one band: upright edges, those in word-shaped clumps, and the clumps' heights.

    With them comes a map of the edges without long rules, in which a row is a pixel high.
    """
    start = max(top - _TALLEST_WORD, 0)
    band = rgb[start : top + _BAND + _TALLEST_WORD]
    # Only changes from left to right count: every letter has them, and level rules and box edges have none.
    change = cv2.cvtColor(cv2.morphologyEx(band, cv2.MORPH_GRADIENT, _ones(1, 3)), cv2.COLOR_RGB2GRAY)
    ringing = cv2.dilate(change, _ones(9, 9)) // 3  # JPEG's ripples beside a strong edge
    edges = (change > np.maximum(ringing, _FAINTEST_EDGE)).view(np.uint8)
    # From here on a column is a cell wide, and a row is still a pixel high.
    edges = np.ascontiguousarray(cv2.dilate(edges, _ones(1, _CELL), anchor=(0, 0))[:, ::_CELL])

    unruled = cv2.morphologyEx(edges, cv2.MORPH_TOPHAT, _ones(65, 1))  # or a table would be one clump
    _, labels, stats, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(unruled, cv2.MORPH_CLOSE, _ones(1, 3))
    )
    _, _, w, h, area = stats.T
    wordlike = (h >= 5) & (h < _TALLEST_WORD) & (w * _CELL >= 1.5 * h) & (area > 0.4 * w * h)
    wordlike[0] = False  # the ground
    words = wordlike.take(labels).view(np.uint8)

    # Heights are taken column by column, which stays right when lines touch each other or a frame.
    solid = cv2.morphologyEx(words, cv2.MORPH_CLOSE, _ones(1, 9)).view(bool)
    x, y = np.nonzero(np.diff(solid.T, prepend=False, append=False))
    heights = y[1::2] - y[::2]
    strokes = np.zeros_like(words)
    strokes[(y[::2] + y[1::2]) // 2, x[::2]] = np.where(heights >= 5, heights.clip(max=_TALLEST_WORD), 0)

    own = slice(top - start, top - start + _BAND)
    return np.stack([_coarse(each[own]) for each in (edges, words, strokes)]), unruled[own]


def _coarse(fine: Array) -> Array:
    return np.ascontiguousarray(cv2.dilate(fine, _ones(_CELL, 1), anchor=(0, 0))[::_CELL])


def _ones(height: int, width: int) -> Array:
    return np.ones((height, width), np.uint8)
