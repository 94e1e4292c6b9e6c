"""From a picture to its lines. Each part is read when it is first asked for, and only once."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import cv2
import numpy as np

from nbretouch._core import threads
from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array, Pixels, bounds, flattened, has_alpha

from .characters import guesses
from .detect import area_of, detect
from .line import Line, in_rows
from .networks import load_early
from .patch import LinePatch
from .recognise import Recognised, read_patch
from .remembered import Remembered
from .survey import Area, survey

_PLAINLY_SEEN = 160  # of 255: anything less opaque is strengthened to this


def read_text(pixels: Pixels) -> tuple[Line, ...]:
    """The lines of text in an upright picture, in reading order."""
    return Reader(pixels).read([bounds(pixels)])


@dataclass
class _PartlyRead:
    """What is known of one picture. It does not hold the picture."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    areas: list[Area] | None = None
    """Those that the detector has yet to see, or None before the survey."""
    patches: dict[LinePatch, Recognised | None] = field(default_factory=dict)


_progress_of = Remembered(lambda pixels: _PartlyRead(), 32)


def forget() -> None:
    """Drop what was read so far."""
    _progress_of.clear()
    guesses.clear()


class Reader:
    """Reads parts of one picture. Readers of equal pictures share what they have read."""

    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels

    @functools.cached_property
    def _progress(self) -> _PartlyRead:
        return _progress_of(self._pixels)

    @functools.cached_property
    def rgb(self) -> Array:
        return _opaque(self._pixels) if has_alpha(self._pixels) else self._pixels

    def read(self, boxes: Sequence[Box]) -> tuple[Line, ...]:
        """The lines that touch one of `boxes`, each read from end to end, in reading order."""
        progress = self._progress

        def is_wanted(box: Box) -> bool:
            return any(map(box.touches, boxes))

        with progress.lock:
            if progress.areas is None:
                load_early()
                plain, progress.areas = survey(self.rgb)
                progress.patches = dict.fromkeys(plain)
            self._recognise(is_wanted)
            if areas := [area for area in progress.areas if is_wanted(area.box)]:
                self._add(detect(self.rgb, areas))
                progress.areas = [area for area in progress.areas if not is_wanted(area.box)]
            self._recognise(is_wanted)
        return self._lines(is_wanted)

    @property
    def lines(self) -> tuple[Line, ...]:
        """Those that were read so far, in reading order."""
        return self._lines(lambda box: True)

    @property
    def unread(self) -> list[Box]:
        """The words that were tried so far and could not be read."""
        return [box for found in self._found() for box in found.unread]

    @property
    def places(self) -> list[Box]:
        """Where there are words, or may be once it is read."""
        with self._progress.lock:
            waiting = [patch.outline for patch, found in self._progress.patches.items() if not found]
            waiting += [area.box for area in self._progress.areas or ()]
        lines = (line for found in self._found() for line in found.lines)
        return waiting + self.unread + [line.box for line in lines if any(map(str.isalnum, line.text))]

    def _lines(self, is_wanted: Callable[[Box], bool]) -> tuple[Line, ...]:
        lines = [line for found in self._found() for line in found.lines if is_wanted(line.box)]
        # The parts of a huge or a turned line may be taken for small letters.
        huge = [line for line in lines if line.box.height > 100 or line.turned]
        return tuple(line for row in in_rows(lines) for line in row if not _is_repeat(line, row + huge))

    def _found(self) -> list[Recognised]:
        with self._progress.lock:
            return list(filter(None, self._progress.patches.values()))

    def _recognise(self, is_wanted: Callable[[Box], bool]) -> None:
        known = self._progress.patches
        patches = [patch for patch, found in known.items() if not found and is_wanted(patch.outline)]
        if not patches:
            return
        # Taking the longest first keeps all cores busy.
        patches.sort(key=lambda patch: patch.box.height / patch.box.width)
        rgb = self.rgb
        found = dict(zip(patches, threads.each(lambda patch: read_patch(rgb, patch), patches), strict=True))
        # What only seemed to be one plain line is read again as the detector divides it.
        unclear = [patch for patch in patches if patch.is_plain and not found[patch].is_complete]
        closer = detect(rgb, [area_of(rgb, patch) for patch in unclear])
        known.update(found)
        for patch in unclear:
            if not any(_is_same_line(patch, other) for other in closer):
                known[patch] = found[patch]._replace(lines=[])
        self._add(closer)

    def _add(self, detected: list[LinePatch]) -> None:
        known = self._progress.patches
        taken = {patch: patch.outline for patch, found in known.items() if not found or found.lines}
        for patch in detected:
            near = compress(taken, map(patch.outline.touches, taken.values()))
            if not any(patch.is_piece_of(other) or _is_same_line(patch, other) for other in near):
                known.setdefault(patch)


def _is_same_line(a: LinePatch, b: LinePatch) -> bool:
    shared, height = a.box.clipped(b.box), max(a.box.height, b.box.height)
    is_as_long = shared.width > max(a.box.width, b.box.width) - height
    return not a.angle and not b.angle and is_as_long and shared.height > 0.6 * height


def _is_repeat(line: Line, others: list[Line]) -> bool:
    """Whether this is a piece of another line, found a second time."""
    return any(
        other.box.left < line.box.right
        and line.box.left < other.box.right
        and (len(line.text), line.box) < (len(other.text), other.box)
        and (not other.turned or (len(line.text) < 4 and min(other.box.size) < 2 * max(line.box.size)))
        and (line.box.height > 0.5 * other.box.height or len(line.text) == 1 or other.turned)
        and line.box.clipped(other.box).area > 0.8 * line.box.area
        for other in others
    )


def _opaque(rgba: Pixels) -> Array:
    """All that a see-through picture gives away. Whoever gets it can drop its alpha, so faint ink counts."""
    alpha = cv2.extractChannel(rgba, 3)
    nearby = cv2.dilate(alpha, np.ones((15, 15), np.uint8))
    alpha = np.maximum(alpha, cv2.divide(alpha, nearby, scale=_PLAINLY_SEEN))
    # The ground is the grey that stands out most against whatever borders on the transparent parts.
    rim = (cv2.erode(alpha, np.ones((3, 3), np.uint8)) < 128) & (alpha > 32)
    counts = np.bincount(cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY)[rim], minlength=256)
    ground = min(
        (255, 0, 128, 192, 64), key=lambda grey: counts @ np.exp(-(((np.arange(256) - grey) / 40) ** 2))
    )
    return flattened(np.dstack([rgba[..., :3], alpha]), ground)
