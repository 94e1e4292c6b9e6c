"""JPEGs of bounded length. It needs Pillow alone, so that a gallery does not wait for OpenCV to load."""

import io

from PIL import Image

_SMALLEST_EDGE = 16


def within_bytes(image: Image.Image, max_bytes: int) -> bytes:
    """An RGB picture as a JPEG with no metadata, made smaller if it must be."""
    shown = image
    while True:
        buffer = io.BytesIO()
        shown.save(buffer, "JPEG", quality=75, optimize=True, comment=b"")
        if buffer.tell() <= max_bytes or max(shown.size) <= _SMALLEST_EDGE:
            return buffer.getvalue()
        scale = 0.94 * (max_bytes / buffer.tell()) ** 0.5
        width, height = (max(int(side * scale), 1) for side in shown.size)
        shown = image.resize((width, height), Image.Resampling.HAMMING)
