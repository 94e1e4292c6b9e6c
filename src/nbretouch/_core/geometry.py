"""Rectangles in pixels, and fitting one shape to another by padding, never by stretching."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

Size = tuple[int, int]
"""Width, then height."""


SAME_SHAPE = 0.002
"""Ratios this close need no padding: the difference is a pixel or two."""

_NEAR_SHAPE = 0.04
"""Models round their ratios: one's 16:9 is 1376×768."""


class Box(NamedTuple):
    """A rectangle whose right and bottom edges are excluded, as in Pillow."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of_size(cls, size: Size) -> "Box":
        return cls(0, 0, *size)

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def area(self) -> int:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows, then columns: an index into an image array."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def grown(self, x: int, y: int | None = None) -> "Box":
        y = x if y is None else y
        return Box(self.left - x, self.top - y, self.right + x, self.bottom + y)

    def moved(self, x: int, y: int) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def centred(self, size: Size) -> "Box":
        """A box of that size with the same middle."""
        width, height = size
        return Box.of_size(size).moved(
            self.left + (self.width - width) // 2, self.top + (self.height - height) // 2
        )

    def scaled(self, x: float, y: float | None = None) -> "Box":
        """Rounded outwards, so that what was inside stays inside."""
        y = x if y is None else y
        return Box(
            math.floor(self.left * x),
            math.floor(self.top * y),
            math.ceil(self.right * x),
            math.ceil(self.bottom * y),
        )

    def clipped(self, bounds: "Box") -> "Box":
        """The part inside `bounds`. Its area is 0 when there is none."""
        left, top = max(self.left, bounds.left), max(self.top, bounds.top)
        return Box(
            left, top, max(left, min(self.right, bounds.right)), max(top, min(self.bottom, bounds.bottom))
        )

    def touches(self, other: "Box") -> bool:
        """Whether they share a pixel."""
        if self.top >= other.bottom or other.top >= self.bottom:  # as most are, which this tells soonest
            return False
        return self.clipped(other).area > 0

    def without(self, hole: "Box") -> list["Box"]:
        """The parts outside `hole`: above, below, left and right of it."""
        hole = hole.clipped(self)
        if not hole.area:
            return [self]
        beside = self._replace(top=hole.top, bottom=hole.bottom)
        parts = [self._replace(bottom=hole.top), self._replace(top=hole.bottom)]
        parts += [beside._replace(right=hole.left), beside._replace(left=hole.right)]
        return [part for part in parts if part.area]


@dataclass(frozen=True)
class Frame:
    """Where a part of the source sits on the canvas that is sent."""

    crop: Box
    """In the source."""
    canvas: Size
    content: Box
    """On the canvas. The rest is padding."""

    @property
    def is_padded(self) -> bool:
        return self.content.size != self.canvas

    def fits(self, size: Size) -> bool:
        """Whether a reply has the canvas's shape."""
        slack = 1 / min(self.canvas)  # a tiny canvas has a coarse ratio
        return mismatch(size[0] / size[1], self.canvas[0] / self.canvas[1]) <= _NEAR_SHAPE + slack

    def on_canvas(self, box: Box) -> Box:
        """Where a box of the source is on the canvas."""
        in_crop = box.moved(-self.crop.left, -self.crop.top)
        scaled = in_crop.scaled(self.content.width / self.crop.width, self.content.height / self.crop.height)
        return scaled.moved(self.content.left, self.content.top).clipped(self.content)

    def content_in(self, size: Size) -> Box:
        """Where the content is in a reply of that size."""
        x, y = size[0] / self.canvas[0], size[1] / self.canvas[1]
        left, top = (
            min(round(self.content.left * x), size[0] - 1),
            min(round(self.content.top * y), size[1] - 1),
        )
        right, bottom = round(self.content.right * x), round(self.content.bottom * y)
        return Box(left, top, max(right, left + 1), max(bottom, top + 1))


def pixel_size(size: str) -> Size | None:
    """`WxH` as numbers, or None for a name such as "2K"."""
    width, _, height = size.partition("x")
    return (int(width), int(height)) if width.isdecimal() and height.isdecimal() else None


def mismatch(ratio: float, other: float) -> float:
    return abs(math.log(ratio / other))


def padded_size(size: Size, ratio: float | None) -> tuple[float, float]:
    width, height = size
    if ratio is None or mismatch(width / height, ratio) <= SAME_SHAPE:
        return size
    return max(width, height * ratio), max(height, width / ratio)


def frame(crop: Box, ratio: float | None, max_pixels: int) -> Frame:
    """Centre `crop` on a canvas of that ratio (None: its own), shrunk to at most `max_pixels`."""
    width, height = padded_size(crop.size, ratio)
    scale = min(1.0, math.sqrt(max_pixels / (width * height)))
    canvas_width, canvas_height, content_width, content_height = (
        max(1, round(length * scale)) for length in (width, height, *crop.size)
    )
    left, top = (canvas_width - content_width) // 2, (canvas_height - content_height) // 2
    return Frame(
        crop, (canvas_width, canvas_height), Box(left, top, left + content_width, top + content_height)
    )


def column_count(size: Size) -> int:
    """How many columns a thumbnail cuts a picture into. In one piece, a long page would be a sliver."""
    width, height = size
    is_long = height > max(4 * width, 2000)
    return min(round(math.sqrt(4 / 3 * height / width)), 8) if is_long else 1
