"""An output beside its source, and the pixels that changed between them."""

from typing import Any

import cv2
import numpy as np

from nbretouch._core.geometry import Box, Size, mismatch
from nbretouch._core.trace import EVERYWHERE, back, forward
from nbretouch._imaging.masks import extent, reduced
from nbretouch._imaging.pixels import Mask, Pixels, bands, flattened, has_alpha, resized, with_alpha
from nbretouch._imaging.shades import close_to
from nbretouch._store.results import Output, StoredEdit

from .viewing import Viewable

_NOTICEABLE = 16
"""A model redraws every pixel a little, and so does scaling. Of 255."""
_SAME_SHAPE = 0.01
_WHOLE = 0.99
"""Scaling rounds an edge by a pixel."""
_CHANGED_COLOUR = (236, 72, 153)
_OUTLINED = " The slider outlines what was kept."


class Pair:
    def __init__(self, result: StoredEdit, output: Output, before: Viewable, after: Viewable) -> None:
        self.before, self.after, self._output = before, after, output
        is_exact = before.size == after.size and (
            not result.is_generative or bool(result.region or output.kept)
        )
        is_matched = _shows_the_same_view(result, output, before.size)
        self.changes = ChangedPixels(before, after, is_exact, output.kept) if is_matched else None

    def describe(self) -> dict[str, Any]:
        return {
            "before": self.before.describe(),
            "after": self.after.describe(),
            "changes": self.changes and self.changes.describe(),
            "kept": self._output.kept,
            "lock_note": (self._output.lock_note or "") + _OUTLINED * bool(self._output.kept),
        }


def _shows_the_same_view(result: StoredEdit, output: Output, size: Size) -> bool:
    """Whether the output is all of the source and no more, at any scale. A crop can keep the shape."""
    (width, height), (new_width, new_height) = size, output.size
    if mismatch(width / height, new_width / new_height) >= _SAME_SHAPE:
        return False
    if output.trace is None:
        return result.is_generative or size == output.size
    before, after = Box.of_size(size), Box.of_size(output.size)
    reframings = [step for step in output.trace if EVERYWHERE in step.cleared]
    ways = (forward(reframings, [before]), after), (back(reframings, [after]), before)
    return all(boxes and Box.around(boxes).clipped(whole).area > _WHOLE * whole.area for boxes, whole in ways)


class ChangedPixels(Viewable):
    """Its pixels are a mask of the output's that differ, and it shows as a highlight on the faded output."""

    def __init__(self, before: Viewable, after: Viewable, is_exact: bool, kept: tuple[Box, ...]) -> None:
        super().__init__(after.size, self._compared)
        self._before, self._after, self._is_exact, self._kept = before, after, is_exact, kept

    def extent(self) -> Box:
        """Where to look. Beside what the lock kept, only the covers differ, and they are not the edit."""
        return Box.around(self._kept) if self._kept else extent(self.pixels())

    def shown(self, box: Box, size: Size) -> Pixels:
        grey = cv2.cvtColor(flattened(self._after.shown(box, size)), cv2.COLOR_RGB2GRAY)
        faded = cv2.cvtColor(grey // 3 + 165, cv2.COLOR_GRAY2RGB)
        # Any change marks the whole of a reduced pixel, or a small one would fade away.
        faded[reduced(self.pixels()[box.slices], size)] = _CHANGED_COLOUR
        return faded

    def _compared(self) -> Mask:
        before, after = resized(self._before.pixels(), self.size), self._after.pixels()
        changed = np.concatenate([self._differing(before[band], after[band]) for band in bands(after)])
        count, how = np.count_nonzero(changed), "" if self._is_exact else " noticeably"
        share = f"{count / changed.size:.1%}" if count * 1000 >= changed.size else "under 0.1%"
        self.caption = f"{count:,} pixels changed{how} ({share})" if count else f"No pixel changed{how}"
        return changed

    def _differing(self, before: Pixels, after: Pixels) -> Mask:
        if has_alpha(before) != has_alpha(after):
            before, after = with_alpha(before), with_alpha(after)
        tolerance = 0 if self._is_exact else _NOTICEABLE
        return ~close_to(cv2.absdiff(before, after), np.zeros(after.shape[2]), tolerance)
