"""Pictures that the browser looks at, a screenful at a time. No trait holds one, so none is ever saved."""

import functools
import secrets
import threading
import weakref
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from .._errors import StoreError
from .._imaging.geometry import Box, Size
from .._imaging.pixels import (
    Mask,
    Pixels,
    bounds,
    fitted,
    flattened,
    has_alpha,
    resized,
    size_of,
    to_jpeg,
    to_png,
    with_alpha,
)
from .._imaging.sources import Source
from .._results import EditResult, Output

_LARGEST_EDGE = 4096
_LARGEST_PNG = 1_500_000
_NOTICEABLE = 16
"""A model redraws every pixel a little, and so does scaling. Of 255."""
_CHANGED_COLOUR = (236, 72, 153)

_by_key: weakref.WeakValueDictionary[str, "Viewable"] = weakref.WeakValueDictionary()


class Viewable:
    """A picture that the browser can ask for by `key`. It is decoded on demand."""

    def __init__(self, size: Size, make: Callable[[], Pixels]) -> None:
        self.key = secrets.token_hex(8)
        self.size = size
        self.make = make
        self.caption = ""
        self._decoding = threading.Lock()
        _by_key[self.key] = self

    @classmethod
    def of_source(cls, source: Source) -> "Viewable":
        return cls(source.size, lambda: source.decode().pixels)

    @classmethod
    def of_output(cls, output: Output) -> "Viewable":
        return cls((output.width, output.height), output._pixels)

    @classmethod
    def named(cls, key: str) -> "Viewable":
        if found := _by_key.get(key):
            return found
        raise StoreError("This picture is no longer in the kernel.", "Choose it again.")

    def describe(self) -> dict[str, Any]:
        return {"key": self.key, "width": self.size[0], "height": self.size[1]}

    def pixels(self) -> Pixels:
        with self._decoding:
            return _recent_pixels(self)

    def encoded(self, box: Box | None, width: int) -> bytes:
        """`box` of the picture, at most `width` wide. At full size it is always lossless."""
        pixels = self.pixels()
        if box:
            pixels = pixels[box.clipped(bounds(pixels)).slices]
        shown = resized(pixels, fitted(size_of(pixels), (min(width, _LARGEST_EDGE), _LARGEST_EDGE)))
        data = to_png(shown)
        is_reduced_photo = shown is not pixels and len(data) > _LARGEST_PNG and not has_alpha(shown)
        return to_jpeg(shown, 90) if is_reduced_photo else data


@functools.lru_cache(maxsize=4)
def _recent_pixels(picture: Viewable) -> Pixels:
    return picture.make()


class Pair:
    """An output beside its source, and what changed between them."""

    def __init__(self, result: EditResult, before: Viewable, after: Viewable) -> None:
        self.before, self.after = before, after
        self._is_exact = before.size == after.size and (result.provider == "local" or bool(result.region))
        (width, height), (new_width, new_height) = before.size, after.size
        has_same_shape = abs(width * new_height / (height * new_width) - 1) < 0.01
        self.changes = Viewable(after.size, self._highlighted) if has_same_shape else None

    def describe(self) -> dict[str, Any]:
        return {
            "before": self.before.describe(),
            "after": self.after.describe(),
            "changes": self.changes and self.changes.describe(),
        }

    def changed(self) -> Mask:
        """Which of the output's pixels differ from the source's."""
        before, after = resized(self.before.pixels(), self.after.size), self.after.pixels()
        if has_alpha(before) != has_alpha(after):
            before, after = with_alpha(before), with_alpha(after)
        difference = functools.reduce(cv2.max, cv2.split(cv2.absdiff(before, after)))
        return np.asarray(difference > (0 if self._is_exact else _NOTICEABLE))

    def _highlighted(self) -> Pixels:
        assert self.changes is not None
        changed = self.changed()
        count, how = np.count_nonzero(changed), "" if self._is_exact else " noticeably"
        share = f"{count / changed.size:.1%}" if count * 1000 >= changed.size else "under 0.1%"
        self.changes.caption = (
            f"{count:,} pixels changed{how} ({share})" if count else f"No pixel changed{how}"
        )
        grey = cv2.cvtColor(flattened(self.after.pixels()), cv2.COLOR_RGB2GRAY)
        faded = cv2.cvtColor(grey // 3 + 165, cv2.COLOR_GRAY2RGB)
        faded[changed] = _CHANGED_COLOUR
        return faded
