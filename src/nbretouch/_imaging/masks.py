"""Shapes in masks: arrays of rows and columns that are True or False."""

import cv2
import numpy as np

from nbretouch._core.geometry import Box, Size

from .pixels import Array, resized


def within(box: Box, area: Box) -> tuple[slice, slice]:
    """The index of `box` in an array that holds only `area`."""
    return box.clipped(area).moved(-area.left, -area.top).slices


def extent(mask: Array) -> Box:
    return outline_box(as_bytes(mask))


def positions(mask: Array) -> tuple[Array, ...]:
    """The rows and columns that are set; several times quicker than `np.nonzero` on a large mask."""
    return tuple(np.divmod(np.flatnonzero(mask), mask.shape[1]))


def as_bytes(mask: Array) -> Array:
    return np.ascontiguousarray(mask).view(np.uint8)


def reduced(mask: Array, size: Size) -> Array:
    """Smaller, and set wherever a part of a pixel was, down to a 500th of it."""
    return resized(mask * np.uint8(255), size) > 0


def dilated(mask: Array, x: int, y: int | None = None) -> Array:
    kernel = np.ones((2 * (x if y is None else y) + 1, 2 * x + 1), np.uint8)
    return cv2.dilate(as_bytes(mask), kernel).view(bool)


def eroded(mask: Array, x: int, y: int | None = None) -> Array:
    kernel = np.ones((2 * (x if y is None else y) + 1, 2 * x + 1), np.uint8)
    return cv2.erode(as_bytes(mask), kernel).view(bool)


def inset(mask: Array, depth: int) -> Array:
    """Eroded from the array's edges too."""
    return eroded(np.pad(mask, 1), depth)[1:-1, 1:-1]


def opened(mask: Array, x: int, y: int | None = None) -> Array:
    """Only the parts that reach this far each way from some middle: no strokes, specks or hairlines."""
    return dilated(eroded(np.pad(mask, 1), x, y), x, y)[1:-1, 1:-1]


def is_convex(outline: Array) -> bool:
    return bool(cv2.contourArea(outline) > 0.93 * cv2.contourArea(cv2.convexHull(outline)))


def outlines(mask: Array) -> list[Array]:
    return list(cv2.findContours(as_bytes(mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def rims(mask: Array, least: float = 0) -> tuple[list[Array], list[Array]]:
    """The outlines of all parts, nested ones too, and of all holes, that are at least this wide and high.

    OpenCV can tell these apart itself, but its time then grows with the square of their number.
    """
    shapes = cv2.findContours(as_bytes(mask), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    parts, holes = list[Array](), list[Array]()
    for shape in shapes:
        if min(cv2.boundingRect(shape)[2:]) >= least:
            (holes if cv2.contourArea(shape, oriented=True) > 0 else parts).append(shape)
    return parts, holes


def outline_box(outline: Array) -> Box:
    left, top, width, height = cv2.boundingRect(outline)
    return Box(left, top, left + width, top + height)


def filled(shapes: list[Array], area: Box) -> Array:
    """A mask of `area` with everything inside these outlines set."""
    mask = np.zeros((area.height, area.width), np.uint8)
    for shape in shapes:
        cv2.drawContours(mask, [shape], 0, 1, cv2.FILLED, offset=(-area.left, -area.top))
    return mask.view(bool)


def labelled(mask: Array) -> tuple[Array, int]:
    """Labels from 1 for the connected parts, and their count with the ground. It is quicker without boxes."""
    count, labels = cv2.connectedComponents(as_bytes(mask))
    return labels, count


def components(mask: Array) -> tuple[Array, list[Box]]:
    """Labels from 1, and the box of each connected part."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(as_bytes(mask))
    return labels, [Box(x, y, x + width, y + height) for x, y, width, height, _ in stats[1:].tolist()]


def stretches(flags: Array) -> list[tuple[int, int]]:
    """The start and end of each unbroken run of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
