"""Colour profiles: phones and Macs save in wider spaces than sRGB."""

import functools
import io
import itertools
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image, ImageCms

from .pixels import Pixels

_BAND_PIXELS = 200_000
"""A band fits the processor's cache."""


@functools.lru_cache(maxsize=8)
def to_srgb(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is broken, which viewers ignore, or is sRGB under any of its names."""
    try:
        embedded = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        mode = {"GRAY": "L", "CMYK": "CMYK", "Lab": "LAB"}.get(embedded.profile.xcolor_space.strip(), "RGB")
        srgb = ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(embedded, srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (ImageCms.PyCMSError, OSError):
        return None
    if mode != "RGB":
        return transform
    levels = bytes(level for colour in itertools.product(range(15, 256, 48), repeat=3) for level in colour)
    moved = transform.apply(Image.frombytes("RGB", (len(levels) // 3, 1), levels)).tobytes()
    return transform if any(abs(a - b) > 2 for a, b in zip(levels, moved, strict=True)) else None


def converted(pixels: Pixels, transform: ImageCms.ImageCmsTransform) -> Pixels:
    """RGB or RGBA pixels in sRGB. The array is used up."""
    pixels = np.require(pixels, requirements="W")
    rows = 1 + _BAND_PIXELS // pixels.shape[1]

    def convert(top: int) -> None:
        band = pixels[top : top + rows, :, :3]
        band[:] = np.asarray(transform.apply(Image.fromarray(np.ascontiguousarray(band))))

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "nbretouch-colour") as pool:
        list(pool.map(convert, range(0, len(pixels), rows)))
    return pixels
