"""Naming what a file holds besides its visible pixels. Removal needs no list: uploads are encoded afresh."""

import contextlib
import io
import struct

from PIL import ExifTags, Image, PngImagePlugin

from .pixels import with_alpha
from .sources import Source

_NAMES = {
    "exif": "EXIF",
    "xmp": "XMP",
    "XML:com.adobe.xmp": "XMP",
    "photoshop": "IPTC",
    "comment": "comment",
    "icc_profile": "colour profile",
}
_LAST_BYTES = {"PNG": b"IEND\xaeB`\x82", "JPEG": b"\xff\xd9", "GIF": b";"}


def list_hidden(source: Source) -> list[str]:
    image = source.open()
    file = source.content if isinstance(source.content, bytes) else None
    keywords = _read_png_metadata(image, file) if file and image.format == "PNG" else set()
    found = [name for key, name in _NAMES.items() if image.info.get(key)]
    with contextlib.suppress(SyntaxError, ValueError, OSError, struct.error):
        exif = Image.Image.getexif(image)  # a PNG's own method decodes it
        if exif:
            found.append("EXIF")
        if exif.get_ifd(ExifTags.IFD.GPSInfo):
            found.append("GPS location")
        if exif.get_ifd(ExifTags.IFD.IFD1):
            found.append("embedded thumbnail")
    if keywords - set(_NAMES):
        found.append("text chunks")
    if getattr(image, "is_animated", False):
        found.append("extra frames")
    if file and not file.endswith(_LAST_BYTES.get(image.format or "", b"")):
        found.append("bytes after the image")
    if image.has_transparency_data and not with_alpha(source.decode().pixels)[..., 3].all():
        found.append("colour under transparent pixels")
    if source.requested_path:
        found.append("file name")
    return list(dict.fromkeys(found))


def _read_png_metadata(image: Image.Image, png: bytes) -> set[str]:
    """Fill `image.info` with what may follow the pixels too, and return the text chunks' keywords."""
    file = io.BytesIO(png)
    file.seek(8)  # past the signature
    chunks = PngImagePlugin.PngStream(file)
    with contextlib.suppress(SyntaxError, ValueError, OSError, struct.error):
        for kind, start, length in iter(chunks.read, None):
            if kind == b"IEND":
                break
            if kind in (b"tEXt", b"zTXt", b"iTXt", b"eXIf"):
                chunks.call(kind, start, length)
            file.seek(start + length + 4)  # past the checksum
    image.info |= chunks.im_info
    return set(chunks.im_text)
