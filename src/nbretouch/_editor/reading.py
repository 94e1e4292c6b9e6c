"""Keeping a picture's text known as the picture changes, by reading again only what changed."""

import threading
import zlib
from collections.abc import Sequence

import cv2
import numpy as np
from cachetools import LRUCache

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, outline_box, outlines
from nbretouch._imaging.pixels import Array, Pixels, bounds, has_alpha
from nbretouch._imaging.shades import strongest_channel
from nbretouch._vision.scene.blocks import steps_in
from nbretouch._vision.text import Line, in_rows, read_text

_MOST_AREAS, _MOST_CHANGED = 6, 0.25  # beyond these, the whole picture is as quick to read
_CLEAR_EDGE, _NO_EDGE = 60, 8
_MARGIN = 12  # pixels of ground that the reader needs around text

Known = tuple[Pixels, Sequence[Line]]
"""A picture that was read, and its lines."""

# In memory only, as lines may hold secrets.
_known: LRUCache[tuple[tuple[int, ...], int], Known] = LRUCache(100e6, lambda known: known[0].nbytes)
_lock = threading.Lock()


def remember(result: Pixels, known: Known) -> None:
    """So that an edit of `result` can start from what was read of an earlier picture."""
    if known[0].nbytes < _known.maxsize:
        key = _key(result)
        with _lock:
            _known[key] = known


def recall(pixels: Pixels) -> Known | None:
    key = _key(pixels) if _known else None
    with _lock:
        return key and _known.get(key)


def _key(pixels: Array) -> tuple[tuple[int, ...], int]:
    return pixels.shape, zlib.crc32(np.ascontiguousarray(pixels).data)


def reread(known: Known, now: Pixels) -> list[Line]:
    """The lines of `now`. None is dropped or kept but for what its pixels show."""
    before, lines = known
    if before is now:
        return list(lines)
    if before.shape != now.shape:
        return list(read_text(now))
    areas = _areas_of(strongest_channel(cv2.absdiff(before, now)) > 0, lines)
    if _is_much(areas, now) and not has_alpha(now):  # a change of colour leaves the edges where they were
        old, new = steps_in(before), steps_in(now)
        areas = _areas_of(
            ((old > _CLEAR_EDGE) & (new < _NO_EDGE)) | ((new > _CLEAR_EDGE) & (old < _NO_EDGE)), lines
        )
    if _is_much(areas, now):
        return list(read_text(now))
    kept = [line for line in lines if not any(line.box.touches(area) for area in areas)]
    for area in areas:
        margin = ((_MARGIN,) * 2, (_MARGIN,) * 2, (0, 0))
        crop = np.pad(now[area.slices], margin, mode="edge")
        kept += [_moved(line, area.left - _MARGIN, area.top - _MARGIN) for line in read_text(crop)]
    return [line for row in in_rows(kept) for line in row]


def _moved(line: Line, x: int, y: int) -> Line:
    columns = tuple((left + x, right + x) for left, right in line.columns)
    return Line(line.text, line.box.moved(x, y), columns, tuple(box.moved(x, y) for box in line.turned))


def _is_much(areas: list[Box], pixels: Pixels) -> bool:
    return len(areas) > _MOST_AREAS or sum(area.area for area in areas) > _MOST_CHANGED * bounds(pixels).area


def _areas_of(changed: Array, lines: Sequence[Line]) -> list[Box]:
    """They hold the whole of every line that they touch, and do not overlap."""
    waiting = [outline_box(shape) for shape in outlines(dilated(changed, _MARGIN, 3))]
    areas: list[Box] = []
    while waiting:
        area = waiting.pop()
        touched = [box for box in (*areas, *(line.box.grown(2) for line in lines)) if box.touches(area)]
        whole = Box.around([area, *touched])
        areas = [each for each in areas if each not in touched]
        (areas if whole == area else waiting).append(whole)
    return [area.clipped(bounds(changed)) for area in areas]
