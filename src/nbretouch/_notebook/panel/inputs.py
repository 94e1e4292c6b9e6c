"""Pictures that came from the browser, kept as files so that code can name them."""

import itertools
import re
import unicodedata
from pathlib import Path

from nbretouch._core.errors import InvalidImageError, StoreError
from nbretouch._core.files import file_name, has_content, write_whole
from nbretouch._core.settings import notebook_dir
from nbretouch._imaging import formats
from nbretouch._imaging.paths import check_length
from nbretouch._imaging.sources import from_bytes

from .choices import Choice, as_typed
from .visitors import private_folder

FOLDER = "nbretouch-inputs"

_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


class Arrival:
    """It puts one upload together from pieces: the server drops any single message over 10 MiB."""

    def __init__(self) -> None:
        self._upload = ""
        self._data = bytearray()

    def add(self, upload: str, name: str, offset: int, size: int, piece: bytes) -> bytes | None:
        """Give the whole file, if this piece is its last."""
        check_length(max(size, offset + len(piece)), name)
        if not offset:
            self._upload, self._data = upload, bytearray()
        if (upload, offset) != (self._upload, len(self._data)):
            raise InvalidImageError(f"The upload of {name} was interrupted.", "Upload it again.")
        self._data += piece
        if len(self._data) < size:
            return None
        whole, self._data = bytes(self._data), bytearray()
        return whole


def uploaded(data: bytes, name: str) -> Choice:
    """Only what can be decoded is kept."""
    decoded = from_bytes(data, name).decode()
    choice = Choice.of(as_typed(keep(data, name)))
    choice.view.pixels()  # it shares the decoded pixels for as long as they are held
    del decoded
    return choice


def keep(data: bytes, name: str) -> Path:
    """Write a picture beside the notebook or in the visitor's folder, under a name that no other file has."""
    suffix = formats.extension(formats.media_type(formats.open_image(data, name)))
    folder, stem = (private_folder() or notebook_dir()) / FOLDER, _safe_stem(name)
    try:
        if not folder.is_dir():
            folder.mkdir(exist_ok=True)
            write_whole(folder / ".gitignore", b"*\n")  # a pasted screenshot may show secrets
        paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.{suffix}" for n in itertools.count(1))
        return next(path for path in paths if _placed(path, data))
    except OSError as error:
        raise StoreError(
            f"{name} could not be written to {FOLDER}: {error.strerror}.",
            "Free some space, or open the notebook from a folder that you can write to.",
        ) from None


def _safe_stem(name: str) -> str:
    stem = unicodedata.normalize("NFC", file_name(name)).rsplit(".", 1)[0]
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in "_.()+-" else " " for c in stem)
    stem = " ".join("".join(kept).split())[:50].strip(". ")
    return f"_{stem}" if _WINDOWS_DEVICES.match(stem) else stem or "picture"


def _placed(path: Path, data: bytes) -> bool:
    """Write the data if `path` is free, and say whether it is there. Nothing that was there is touched."""
    if path.exists():
        return has_content(path, data)
    try:
        path.open("xb").close()
    except FileExistsError:  # a broken link, or another kernel was quicker
        return False
    try:
        write_whole(path, data)
    except OSError:
        path.unlink()
        raise
    return True
