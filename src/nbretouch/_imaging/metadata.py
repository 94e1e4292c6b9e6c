"""Naming what a file holds besides its visible pixels. Removal needs no list: uploads are encoded afresh."""

import contextlib

from PIL import ExifTags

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
    found = [name for key, name in _NAMES.items() if image.info.get(key)]
    with contextlib.suppress(SyntaxError, ValueError, OSError):
        exif = image.getexif()
        if exif:
            found.append("EXIF")
        if exif.get_ifd(ExifTags.IFD.GPSInfo):
            found.append("GPS location")
        if exif.get_ifd(ExifTags.IFD.IFD1):
            found.append("embedded thumbnail")
    if set(getattr(image, "text", ())) - set(_NAMES):
        found.append("text chunks")
    if getattr(image, "is_animated", False):
        found.append("extra frames")
    if isinstance(source.content, bytes) and not source.content.endswith(
        _LAST_BYTES.get(image.format or "", b"")
    ):
        found.append("bytes after the image")
    if image.has_transparency_data and not with_alpha(source.decode().pixels)[..., 3].all():
        found.append("colour under transparent pixels")
    if source.requested_path:
        found.append("file name")
    return list(dict.fromkeys(found))
