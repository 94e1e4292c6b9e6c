"""The place of a line of text, and mending the lines that were found in pieces."""

from typing import NamedTuple

import cv2

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import outline_box
from nbretouch._imaging.pixels import Array

from .line import share_row


class LinePatch(NamedTuple):
    """A line with some ground around it: `box`, turned clockwise about its centre by `angle` degrees."""

    box: Box
    angle: float = 0
    is_plain: bool = False
    """Whether it was found by its edges alone, and the detector has not seen it."""

    @property
    def corners(self) -> Array:
        centre = (self.box.left + self.box.right) / 2, (self.box.top + self.box.bottom) / 2
        return cv2.boxPoints((centre, self.box.size, self.angle))

    @property
    def outline(self) -> Box:
        return outline_box(self.corners) if self.angle else self.box

    def is_piece_of(self, other: "LinePatch") -> bool:
        """Whether it lies on the same line, and is no longer."""
        if self.box.width > other.box.width or 2.5 * self.box.height < other.box.height:
            return False
        if not self.outline.touches(other.outline):
            return False
        return bool(cv2.intersectConvexConvex(self.corners, other.corners)[0] > 0.6 * self.box.area)


def merged(known: list[LinePatch], more: list[LinePatch]) -> list[LinePatch]:
    """Both lists, with only the longest sighting of a line that `more` repeats."""
    for patch in more:
        if not any(map(patch.is_piece_of, known)):
            known = [other for other in known if not other.is_piece_of(patch)] + [patch]
    return known


def joined(boxes: list[Box]) -> list[Box]:
    """Mend lines that were found in pieces. Items that only stand close are parted again later."""
    done: list[Box] = []
    within_reach: list[Box] = []
    for box in sorted(boxes, key=lambda box: box.top):
        done += [other for other in within_reach if other.bottom <= box.top]
        within_reach = [other for other in within_reach if other.bottom > box.top]
        pieces = [other for other in within_reach if _continues(other, box)]
        within_reach = [other for other in within_reach if other not in pieces] + [Box.around([box, *pieces])]
    return done + within_reach


def _continues(a: Box, b: Box) -> bool:
    low, high = sorted([a.height, b.height])
    gap = max(a.left, b.left) - min(a.right, b.right)
    return gap < 0.2 * low and share_row(a, b) and Box.around([a, b]).height < min(1.6 * low, 1.25 * high)
