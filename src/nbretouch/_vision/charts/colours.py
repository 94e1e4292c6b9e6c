"""Measures of colour that the parts of a chart are told apart by."""

from functools import reduce

import cv2
import numpy as np

from nbretouch._imaging.masks import as_bytes
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance, median_colour, rounded

VIVID = 20
"""A colour that is this far from every grey belongs to the data, not to the axes or the text."""


def stroke_width(pixels: Array) -> int:
    """About how many pixels wide a plotted line is in a picture of this size."""
    return int(np.clip(round(min(pixels.shape[:2]) / 260), 2, 8))


def without_specks(mask: Array, least: int) -> Array:
    """Only the parts that have that many pixels."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(as_bytes(mask))
    return np.asarray(mask & (stats[:, cv2.CC_STAT_AREA] >= least).take(np.asarray(labels, np.int32)))


def commonest(colours: Array) -> Array:
    """Of a list of colours. JPEG noise does not split the vote."""
    colours = colours[:: 1 + len(colours) // 20_000]
    keys = (colours >> 2).astype(np.int32) @ np.array([4096, 64, 1], np.int32)
    values, counts = np.unique(keys, return_counts=True)
    return median_colour(colours[keys == values[counts.argmax()]])


def off_grey(pixels: Array, ground: Array) -> Array:
    """How far each pixel is from any grey, and from any lighter or darker shade of the ground."""
    channels = cv2.split(np.ascontiguousarray(pixels))
    plain = cv2.subtract(reduce(cv2.max, channels), reduce(cv2.min, channels))
    tint = rounded(ground - ground.min()).tolist()
    if not any(tint):
        return plain
    levelled = [channel.astype(np.int16) - level for channel, level in zip(channels, tint, strict=True)]
    return np.asarray(np.minimum(plain, reduce(cv2.max, levelled) - reduce(cv2.min, levelled)), np.uint8)


def is_grey(colour: Array, ground: Array) -> bool:
    return bool(off_grey(rounded(colour)[None, None], ground).item() < VIVID / 2)


def along(colours: Array, ground: Array, colour: Array) -> tuple[Array, Array]:
    """How far each colour lies along the way from `ground` (0) to `colour` (1), and how far beside it."""
    axis, offsets = colour - ground, np.subtract(colours, ground, dtype=np.float32)
    amounts = offsets @ (axis / (axis @ axis + 1e-3))
    return amounts, distance(offsets, amounts[..., None] * axis)
