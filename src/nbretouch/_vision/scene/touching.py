"""Buttons of one colour that touch because their row has wrapped, so that no edge lies between them."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import filled, outline_box, stretches
from nbretouch._imaging.pixels import Array

from ..text import Line, in_rows

_TALLEST_BUTTON, _LOWEST_BUTTON = 4, 1.4  # heights of its label
_RECTANGULAR = 0.97  # of its box; a shape that fills more is one thing
_EXPLAINED = 0.96  # the share of the shape and the buttons that they have in common
_MOST_ROWS = 4
_OFF_CENTRE = 0.4  # heights of a label


def touching_buttons(shapes: Sequence[Array], lines: Sequence[Line], unit: int) -> Iterator[Box]:
    """`shapes` are the outlines of smooth fills."""
    for shape in shapes:
        box = outline_box(shape)
        is_likely = 2 * _LOWEST_BUTTON * unit < box.height < _MOST_ROWS * _TALLEST_BUTTON * unit
        if is_likely and cv2.contourArea(shape) < _RECTANGULAR * (box.width - 1) * (box.height - 1):
            yield from _cut_into_rows(shape, box, lines)


def _cut_into_rows(shape: Array, box: Box, lines: Sequence[Line]) -> list[Box]:
    """Each row is as high as the others, and has its labels halfway up."""
    rows = in_rows([line for line in lines if line.box.clipped(box) == line.box and not line.turned])
    if not 1 < len(rows) <= _MOST_ROWS:
        return []
    solid, covered = filled([shape], box), np.zeros(box.size[::-1], bool)
    # A step is marked on the pixel after it, so a fill begins a pixel before its outline.
    cuts = np.linspace(max(0, box.top - 1), box.bottom, len(rows) + 1).round().astype(int).tolist()
    buttons = []
    for row, top, bottom in zip(rows, cuts, cuts[1:], strict=False):
        label = Box.around(line.box for line in row)
        is_centred = abs(label.top + label.bottom - top - bottom) / 2 < _OFF_CENTRE * label.height
        if not (is_centred and _LOWEST_BUTTON < (bottom - top) / label.height < _TALLEST_BUTTON):
            return []
        for left, right in stretches(solid[(top + bottom) // 2 - box.top]):
            buttons.append(Box(max(0, box.left + left - 1), top, box.left + right, bottom))
            covered[max(0, top - box.top) : bottom - box.top, left:right] = True
    is_labelled = all(any(line.box.touches(button) for line in lines) for button in buttons)
    return buttons if is_labelled and (covered & solid).sum() > _EXPLAINED * (covered | solid).sum() else []
