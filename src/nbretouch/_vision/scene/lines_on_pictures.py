"""Fitting lines to their letters where the ground is uneven, as a headline's is on a photograph."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import components
from nbretouch._imaging.pixels import Array, bounds

from ..text import Line, in_rows

_LOWEST = 12  # pixels; smaller letters have no solid ink to go by
_UNEVEN, _PLAIN_SHARE = 6, 0.6  # levels, and of the rim around a line
_LEAST_CONTRAST, _LIKE_THE_INK = 70, 0.4  # levels, and of the contrast
_MOST_INKED = 0.85  # of its letters must be of that one colour
_SPACE = 0.6  # heights of the line


def fitted_to_ink(lines: Iterable[Line], pixels: Array) -> list[Line]:
    """Reading takes some of such a ground for ink, and parts a line at any upright edge in it."""
    pairs = [(line, _fitted(line, pixels)) for line in lines]
    if not (uneven := [fitted for _, fitted in pairs if fitted]):
        return [line for line, _ in pairs]
    joined = [line for row in in_rows(uneven) for line in _joined(row)]
    return [line for row in in_rows([*(it for it, fitted in pairs if not fitted), *joined]) for line in row]


def _fitted(line: Line, pixels: Array) -> Line | None:
    box, frame = line.box, bounds(pixels)
    if line.turned or box.height < _LOWEST or len(line.text) < 2:
        return None
    rim = pixels[box.grown(2).clipped(frame).slices][[0, -1], :, 1].astype(np.int16)
    if (np.abs(rim - np.median(rim)) < _UNEVEN).mean() > _PLAIN_SHARE:
        return None
    area = box.grown(box.height, box.height // 3).clipped(frame)
    grey = cv2.cvtColor(pixels[area.slices], cv2.COLOR_RGB2GRAY)
    own = box.moved(-area.left, -area.top)
    dark, ground, light = np.percentile(grey[own.slices], (2, 50, 98))
    inks = sorted((dark, light), key=lambda level: -abs(level - ground))
    masks = (
        np.abs(grey - ink) < _LIKE_THE_INK * abs(ink - ground)
        for ink in inks
        if abs(ink - ground) > _LEAST_CONTRAST
    )
    # An icon on the next surface may have been read as a first letter.
    readings = [line, *[line.part(2, len(line.text))] * (line.text[1] == " ")]
    return next(filter(None, (_around_letters(it, mask, area) for mask in masks for it in readings)), None)


def _around_letters(line: Line, ink: Array, area: Box) -> Line | None:
    """None if `ink`, which covers `area`, is not that of its letters."""
    box, shapes = line.box, components(ink)[1]
    whole = [it for it in shapes if it.top > 0 and it.bottom < area.height]
    letters = _letters(whole, box.moved(-area.left, -area.top))
    inked = [
        any(it.left - 2 < right - area.left and left - area.left < it.right + 2 for it in letters)
        for letter, (left, right) in zip(line.text, line.columns, strict=True)
        if letter.isalnum()
    ]
    if not letters or sum(inked) < _MOST_INKED * len(inked) or not all(inked[:1] + inked[-1:]):
        return None
    new = Box.around(letters).moved(area.left, area.top)
    if new.height < 0.4 * box.height:
        return None
    columns = np.clip(line.columns, new.left, new.right)
    columns[0, 0], columns[-1, 1] = new.left, new.right
    return Line(line.text, new, tuple(map(tuple, columns.tolist())))


def _letters(shapes: list[Box], box: Box) -> list[Box]:
    """Those that touch `box` or all but do, without specks above and below them."""
    reach = box.grown(box.height // 8, 0)
    level = [it for it in shapes if it.touches(reach) and box.top <= (it.top + it.bottom) / 2 < box.bottom]
    tall = [it for it in level if 4 * it.height > box.height]
    band = Box.around(tall).grown(box.height, box.height // 8) if tall else box
    return [it for it in level if it.touches(band) and it.area > 3]


def _joined(row: list[Line]) -> Iterator[Line]:
    whole = row[0]
    for line in row[1:]:
        low, high = sorted((whole.box.height, line.box.height))
        if 0 <= line.box.left - whole.box.right < _SPACE * high and high < 1.5 * low:
            columns = (*whole.columns, (whole.box.right, line.box.left), *line.columns)
            whole = Line(f"{whole.text} {line.text}", Box.around([whole.box, line.box]), columns)
        else:
            yield whole
            whole = line
    yield whole
