"""Moving a row's words and icons after some of its text has changed."""

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._core.trace import Move
from nbretouch._imaging.masks import dilated, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import close_to, rounded
from nbretouch._vision.scene.ground import fill_in
from nbretouch._vision.scene.ink import Ink
from nbretouch._vision.scene.matching import Words
from nbretouch._vision.scene.nodes import Text

from ..page import Page
from .alignment import alignment
from .row import Row, read_row

_LIKE_THE_INK = 20  # on a photograph, only what has the colour of the letters is lifted
_SEPARATORS = frozenset("/|\\>›»·•")


def slide(page: Page, row: Row, shifts: tuple[int, int], ink: Ink) -> None:
    """Moves the words and icons on each side of the text, over whatever ground is there."""
    moves = zip((row.head, row.tail), shifts, strict=True)
    lifted = [(*_lift(page, box, row.shapes, ink), shift) for box, shift in moves if box.width > 0 and shift]
    for area, marks, shift in lifted:
        target = area.moved(shift, 0).clipped(page.frame)
        marks = marks[target.moved(-area.left - shift, -area.top).slices]
        page.pixels[target.slices] = np.clip(page.pixels[target.slices] + marks, 0, 255)
        page.report([Move.onto(area, area.moved(shift, 0))])


def _lift(page: Page, box: Box, shapes: tuple[Box, ...], ink: Ink) -> tuple[Box, Array]:
    """Erases what is in `box`, and returns how it differed from the ground."""
    lane = box.grown(1 + 2 * ink.is_lossy, box.height)
    boxes = [
        box.grown(1, 0),
        *(shape.grown(1 + 2 * ink.is_lossy).clipped(lane) for shape in shapes if shape.touches(box)),
    ]
    area = Box.around(boxes).grown(1).clipped(page.frame)
    crop = page.pixels[area.slices]
    hole = np.zeros(crop.shape[:2], bool)
    for each in boxes:
        hole[within(each, area)] = True
    if ink.is_on_picture:
        hole &= dilated(close_to(crop, ink.colour, _LIKE_THE_INK), 3)
    if ink.is_on_flat:
        ground = np.where(hole[..., None], rounded(ink.ground_colour), crop)
    else:
        ground = fill_in(crop, hole)
    marks = crop.astype(np.int16) - ground
    page.erase(area, hole, ground)
    return area, marks


def is_set_apart(words: Words) -> bool:
    """Whether only separators adjoin the words, as in a breadcrumb, so that they are in no sentence."""
    text = words.line.text
    beside = text[: words.start].split()[-1:] + text[words.end :].split()[:1]
    return bool(beside) and _SEPARATORS.issuperset(beside)


def close_gap(page: Page, words: Words, ink: Ink) -> None:
    """After a word is removed from a sentence, the rest of it closes up, as it would in a browser."""
    line = words.line.box
    if words.closes_line or words.line.turned:
        return
    size = 1.1 * line.height
    row = read_row(page, words, ink, line.grown(0, 1), size)
    shifts = 0, 0
    if row.tail.area and row.run.clipped(page.workspace).width == row.run.width:
        rest = Words(words.line, words.end, len(words.line.text)).split()[0]
        starts = [shape.left for shape in row.shapes if row.tail.left <= shape.left < rest.box.left]
        gap = min([Text.of(page.scene, rest).box.left, *starts]) - row.text.left
        lead = round(alignment(page, row, size) * gap)
        shifts = lead, lead - gap
    slide(page, row, shifts, ink)
