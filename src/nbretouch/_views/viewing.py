"""Pictures that the browser looks at, a screenful at a time. No trait holds one, so none is ever saved."""

import functools
import secrets
import threading
import weakref
from collections.abc import Callable
from typing import Any

from nbretouch._core.errors import StoreError
from nbretouch._core.geometry import Box, Size
from nbretouch._imaging.pixels import Pixels, fitted, has_alpha, resized, to_jpeg, to_png
from nbretouch._imaging.sources import Source
from nbretouch._store.results import Output

_LARGEST_EDGE = 4096
_LARGEST_PNG = 1_500_000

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
        return cls(output.size, output.pixels)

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
        """Encode `box` of the picture, at most `width` wide. At full size it is always lossless."""
        whole = Box.of_size(self.size)
        box = (box or whole).clipped(whole)
        size = fitted(box.size, (min(width, _LARGEST_EDGE), _LARGEST_EDGE))
        shown = self.shown(box, size)
        data = to_png(shown)
        is_reduced_photo = size != box.size and len(data) > _LARGEST_PNG and not has_alpha(shown)
        return to_jpeg(shown, 90) if is_reduced_photo else data

    def shown(self, box: Box, size: Size) -> Pixels:
        return resized(self.pixels()[box.slices], size)


def release_pixels() -> None:
    """Free the decoded pictures. Any that are still on show are decoded again."""
    _recent_pixels.cache_clear()


@functools.lru_cache(maxsize=4)
def _recent_pixels(picture: Viewable) -> Pixels:
    return picture.make()
