"""Resizing and encoding pixel arrays. Nothing encoded here carries metadata."""

import io
from typing import Any

import cv2
import kornia_rs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nbretouch._core.geometry import Box, Size

Array = NDArray[Any]
"""Pixels, a mask, one colour or any other numbers."""
Pixels = NDArray[Any]
"""Rows, columns and RGB or RGBA channels, 8 bits each."""

Mask = NDArray[np.bool_]

_LONGEST_JPEG, _LONGEST_WEBP = 65_500, 16_383
_BAND_PIXELS = 200_000
_LARGE = 1_400_000
"""Pixels. A smaller picture is resized and uploaded quickly in any way."""
_MOST_WITHOUT_ALIASING = 1.4
"""A photo can shrink by this much through interpolation alone."""
_LARGEST_PNG = 4 * 2**20
"""Past this a picture is a photo, and a fine JPEG is several times quicker to send."""


def size_of(pixels: Pixels) -> Size:
    return pixels.shape[1], pixels.shape[0]


def bounds(array: Array) -> Box:
    return Box(0, 0, array.shape[1], array.shape[0])


def bands(array: Array) -> list[slice]:
    """Its rows, a few at a time. Work in bands needs little memory, and stays in the processor's cache."""
    rows = 1 + _BAND_PIXELS // array.shape[1]
    return [slice(top, top + rows) for top in range(0, len(array), rows)]


def has_alpha(pixels: Pixels) -> bool:
    return pixels.ndim == 3 and pixels.shape[2] == 4


def with_alpha(pixels: Pixels) -> Pixels:
    return pixels if has_alpha(pixels) else cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)


def resized(pixels: Pixels, size: Size) -> Pixels:
    if size == size_of(pixels):
        return pixels
    if has_alpha(pixels):  # Pillow weighs colour by alpha, so that hidden colour cannot bleed in
        return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.HAMMING))
    shrinks = size[0] < pixels.shape[1]
    if shrinks and pixels.ndim == 3 and pixels.size > 3 * _LARGE and not is_flat(pixels):
        # Averaging by a whole factor is six times as quick as by any other.
        while all(edge % 2 == 0 and edge >= 2 * to for edge, to in zip(size_of(pixels), size, strict=True)):
            pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        shrinks = max(pixels.shape[1] / size[0], len(pixels) / size[1]) > _MOST_WITHOUT_ALIASING
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


def warped(pixels: Array, to_pixels: Array, size: Size) -> Array:
    """Each pixel of the result is taken from where the affine map `to_pixels` leads."""
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    if has_alpha(pixels):  # weighed by alpha, so that hidden colour cannot bleed in
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA)
    moved = cv2.warpAffine(pixels, to_pixels[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.cvtColor(moved, cv2.COLOR_mRGBA2RGBA) if has_alpha(moved) else moved


def fitted(size: Size, bounds: Size) -> Size:
    """The largest size of the same shape within `bounds`, never enlarged."""
    scale = min(1, bounds[0] / size[0], bounds[1] / size[1])
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def flattened(pixels: Pixels, ground: Pixels | int = 255) -> Pixels:
    """RGB, with `ground`, a picture or a grey, showing through any transparency."""
    if not has_alpha(pixels):
        return pixels
    image = Image.fromarray(pixels)
    shown = (
        Image.new("RGB", image.size, (ground,) * 3) if isinstance(ground, int) else Image.fromarray(ground)
    )
    shown.paste(image, mask=image)
    return np.array(shown)


def to_png(pixels: Pixels, *, to_send: bool = False) -> bytes:
    """Looking for repeats pays on a screenshot, or on a slow link. On a photo it only saves a tenth."""
    image = kornia_rs.image.Image.frombuffer(np.ascontiguousarray(np.atleast_3d(pixels)))
    return bytes(image.encode("png", compress_level=2 if to_send or is_flat(pixels) else 1))


def to_jpeg(pixels: Pixels, quality: int, *, full_colour: bool = True) -> bytes:
    """`full_colour` keeps coloured text crisp. Photos do not need it."""
    buffer = io.BytesIO()
    image = Image.fromarray(flattened(pixels))
    image.save(buffer, "JPEG", quality=quality, subsampling=0 if full_colour else 2)
    return buffer.getvalue()


def _to_lossless_webp(pixels: Pixels) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "WEBP", lossless=True, exact=True, method=1, quality=0)
    return buffer.getvalue()


def encode(pixels: Pixels, media_type: str) -> tuple[bytes, str]:
    """The bytes at keeping quality, and their type: PNG where the wanted one cannot hold the picture."""
    if media_type == "image/jpeg" and max(size_of(pixels)) <= _LONGEST_JPEG:
        return to_jpeg(pixels, 95), media_type
    if media_type == "image/webp" and max(size_of(pixels)) <= _LONGEST_WEBP:
        return _to_lossless_webp(pixels), media_type
    return to_png(pixels), "image/png"


def encode_to_send(pixels: Pixels, *, was_lossy: bool) -> tuple[bytes, str]:
    """The bytes that are quickest to encode and upload with no visible loss, and their type."""
    if has_alpha(pixels) or not was_lossy:
        data = to_png(pixels, to_send=True)
        if has_alpha(pixels) or len(data) <= _LARGEST_PNG:
            return data, "image/png"
    if was_lossy and pixels.shape[0] * pixels.shape[1] > _LARGE and not is_flat(pixels):
        return to_jpeg(pixels, 85, full_colour=False), "image/jpeg"
    return to_jpeg(pixels, 92), "image/jpeg"


def is_flat(pixels: Pixels) -> bool:
    """Whether it is a screenshot or a chart, and not a photo."""
    rows = pixels[::32]
    return bool(np.count_nonzero(rows[:, 1:] == rows[:, :-1]) > 0.8 * rows.size)
