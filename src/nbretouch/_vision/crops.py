"""What to send so that the answer has enough pixels: far regions apart, and no page too long to read."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from nbretouch._core.geometry import Box, Size
from nbretouch._imaging.differences import CELL, largest_in_cell
from nbretouch._imaging.masks import as_bytes, components
from nbretouch._imaging.pixels import Mask, Pixels, bounds, is_flat, size_of

from .regions import with_context

_LEAST_SHARPNESS = 0.4
"""Parts are sent together while that leaves them this share of the resolution that they would have apart."""
_FINEST_GAP, _MOST_PARTS = 8, 64
"""A mask is looked at in squares of that many pixels, or larger ones until it has few enough pieces."""
_LEGIBLE = 4.5
"""Pixels from the top of a line's letters to their bottom. Smaller text is a smudge to a model too."""
_SAFE_SCALE = 0.35
"""Of the source's width. Body text is 13 px or more, so a milder reduction needs no reading."""
_LONG = 3
"""A picture this many times as long as it is wide may be a page even if it is not flat, as a JPEG is not."""
_SOME_LINES = 8
"""A picture with fewer lines than this is no page, and its edit is not about them."""
_SAMPLE = 1500
"""Pixels. The side of the pieces of a large picture that are read."""

Scale = Callable[[Size], float]
"""For a crop of that size, how many pixels of the answer lie along one pixel of it."""


def grouped(parts: Sequence[Box], size: Size, scale: Scale) -> list[list[Box]]:
    """The parts of a region, in as few groups as keep each one sharp. Each group is a crop, and a call."""

    def sharpness(group: list[Box]) -> float:
        return min(1.0, scale(with_context(Box.around(group), size).size))

    alone = {part: sharpness([part]) for part in parts}

    def is_sharp(group: list[Box]) -> bool:
        return sharpness(group) >= _LEAST_SHARPNESS * min(alone[part] for part in group)

    if is_sharp(list(parts)):
        return [list(parts)]
    groups: list[list[Box]] = []
    for part in sorted(parts, key=lambda box: (box.top, box.left)):
        group = [part]
        # Parts that overlap go together, whatever that costs: two answers would meet in a seam.
        for other in sorted(groups, key=lambda other: Box.around([*other, part]).area):
            if any(part.touches(box) for box in other) or is_sharp(other + group):
                groups.remove(other)
                group = other + group
        groups.append(group)
    return sorted(groups, key=lambda group: Box.around(group)[1::-1])


def parts_of(mask: Mask) -> list[Box]:
    """Boxes around the separate pieces of a painted mask, for `grouped`."""
    whole, factor = bounds(mask), 1
    while factor < _FINEST_GAP or len(boxes := components(mask)[1]) > _MOST_PARTS:
        mask, factor = largest_in_cell(as_bytes(mask)), factor * CELL
    return [box.scaled(factor).clipped(whole) for box in boxes]


def smudged_text_height(pixels: Pixels, scale: float) -> float | None:
    """The height that a page's usual line of text would have at `scale`, if that is too small to read.

    None means that the text survives, or that the picture is no page.
    """
    is_long = max(size_of(pixels)) > _LONG * min(size_of(pixels))
    if scale >= _SAFE_SCALE or not (is_long or is_flat(pixels)):
        return None
    from .text import read_text

    heights: list[int] = []
    for piece in _samples(size_of(pixels)):
        heights += [min(line.box.size) for line in read_text(pixels[piece.slices]) if len(line.text) > 3]
        if len(heights) >= _SOME_LINES:
            height = float(np.median(heights)) * scale
            return height if height < _LEGIBLE else None
    return None


def _samples(size: Size) -> list[Box]:
    """Up to five pieces along the picture, the middle ones first: a page's top has its largest type."""
    count = min(5, math.ceil(max(size) / _SAMPLE))
    shares = sorted(((index + 0.5) / count for index in range(count)), key=lambda share: abs(share - 0.5))
    middles = [(round(share * size[0]), round(share * size[1])) for share in shares]
    return [Box(x, y, x, y).grown(_SAMPLE // 2).clipped(Box.of_size(size)) for x, y in middles]
