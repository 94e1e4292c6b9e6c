"""Naming files, writing them whole, and reading ones that may have been tampered with."""

import contextlib
import os
import re
import secrets
import stat
from collections.abc import Sequence
from pathlib import Path


def expand_home(path: str | os.PathLike[str]) -> str:
    """Replace a leading ~. `Path.expanduser` would raise on a name such as "~draft.png"."""
    return os.path.expanduser(path)  # noqa: PTH111


def shortened(path: Path, notebook_folder: Path) -> str:
    """Relative if under the notebook's folder, so that what is shared names no home directory."""
    for folder in (notebook_folder, notebook_folder.resolve()):
        if path.is_relative_to(folder):
            return path.relative_to(folder).as_posix()
    return str(path)


def file_name(path: str) -> str:
    """The last part of a path, whichever system wrote it."""
    return re.split(r"[/\\]", path)[-1]


def below_shared_folder(paths: Sequence[str]) -> list[str]:
    """Each path without the folders that all of them start with, and with / between the rest."""
    parts = [re.split(r"[/\\]+", path) for path in paths]
    shared = len(os.path.commonprefix([each[:-1] for each in parts]))  # noqa: RUF071 - of lists
    return ["/".join(each[shared:]) for each in parts]


def natural_order(path: str) -> tuple[list[str], str]:
    """A sort key by which photo-2 comes before photo-10, on every system."""
    return re.split(r"[/\\]", re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.casefold())), path


def write_whole(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Write by rename, so that a reader or a crash sees all of the file or none of it.

    A `durable` file is on the device when this returns, and so outlasts a power cut.
    """
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        partial.write_bytes(data)
        if durable:
            _flush(partial, os.O_RDWR)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    if durable:
        _flush(path.parent, os.O_RDONLY)


def _flush(path: Path, mode: int) -> None:
    with contextlib.suppress(OSError):  # Windows cannot flush a folder, nor some network drives anything
        descriptor = os.open(path, mode)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def is_plain(path: Path) -> bool:
    """Whether it is a regular file with something in it. A power cut can leave an empty one."""
    try:
        status = path.lstat()
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_size > 0


def has_content(path: Path, data: bytes) -> bool:
    """Whether it is a file with just these bytes. One of another length is not read."""
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def read_plain(path: Path, limit: int) -> bytes:
    """The bytes of a regular file. A link could lead out of the store, so it is refused."""
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
        raise OSError(f"{path.name} is not a plain file of a believable size")
    return path.read_bytes()
