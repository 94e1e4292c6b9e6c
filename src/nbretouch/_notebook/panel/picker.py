"""What there is to choose from: files, variables and earlier results. Nothing is read until it is shown."""

import contextlib
import functools
import itertools
import os
import unicodedata
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import numpy as np
from IPython.display import Image as DisplayImage
from PIL import Image

from nbretouch._api.history import history, load
from nbretouch._api.results import Result
from nbretouch._core.errors import InvalidImageError
from nbretouch._core.files import natural_order
from nbretouch._core.settings import notebook_dir
from nbretouch._core.wording import plain
from nbretouch._imaging import decoding, formats
from nbretouch._imaging.figures import is_plot
from nbretouch._imaging.paths import PICTURE_SUFFIXES, read_picture_file
from nbretouch._imaging.thumbnails import thumbnail
from nbretouch._store.runs import Store

from . import inputs
from .choices import Choice, as_typed, variables
from .visitors import private_folder

Tab = Literal["files", "variables", "results"]

_THUMBNAIL = (360, 270)
_SMALLEST_ARRAY = 16
"""A narrower array is a table of numbers."""
_MOST_FOLDERS_SEARCHED = 2000
"""The nearest come first. A notebook in a home directory would otherwise search for minutes."""


@dataclass(frozen=True)
class Item:
    kind: Literal["folder", "file", "variable", "result"]
    place: str
    """A path below the picker's root, a variable's name, or a run's id."""
    label: str
    number: int = 1


class Picker:
    """The browser knows an item by a token, so it can reach only what was listed for it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._items: list[Item] = []
        self._tokens: dict[Item, int] = {}

    def __getitem__(self, token: int) -> Item:
        return self._items[token]

    def describe(self, item: Item) -> dict[str, Any]:
        if item not in self._tokens:
            self._tokens[item] = len(self._items)
            self._items.append(item)
        return {"token": self._tokens[item], "kind": item.kind, "label": plain(item.label, 200)}

    def trail(self, folder: str) -> list[Item]:
        """List the folders from the root down to this one."""
        path = PurePosixPath(folder)
        return [Item("folder", str(p), p.name or self.root.name or "/") for p in (*path.parents[::-1], path)]

    def items(self, tab: Tab, folder: str = ".", search: str = "") -> Iterator[Item]:
        words = _folded(search).split()
        if tab == "files":
            listed = self._everything_below(folder) if words else iter(self._files(folder))
        else:
            listed = iter(_variables()) if tab == "variables" else _results()
        return (item for item in listed if all(word in _folded(item.label) for word in words))

    def choice(self, item: Item) -> Choice:
        """For a variable, call this on the kernel's thread: no cell may be changing the figure."""
        if item.kind == "result":
            return Choice.of(load(item.place).pick(item.number))
        if item.kind == "file":
            return Choice.of(as_typed(self.root / item.place))
        if (value := variables().get(item.place)) is None:
            raise InvalidImageError(f"There is no variable `{item.place}` any more.", "Choose another.")
        return Choice.of(value, variable=item.place)

    def thumbnail(self, item: Item) -> bytes:
        if item.kind != "file":
            return thumbnail_of(self.choice(item))
        return _file_thumbnail(self.root / item.place, self.version(item))

    def version(self, item: Item) -> str | None:
        """It changes with the picture. For a variable there is no telling."""
        if item.kind == "file":
            with contextlib.suppress(OSError):
                status = (self.root / item.place).stat()
                return f"{status.st_mtime_ns}/{status.st_size}"
        return None if item.kind == "variable" else item.kind

    def _everything_below(self, top: str) -> Iterator[Item]:
        """Each is labelled with its path from `top`. A link to a folder is listed, and not searched."""
        for folder in itertools.islice(waiting := [top], _MOST_FOLDERS_SEARCHED):
            with contextlib.suppress(InvalidImageError):
                for item in self._files(folder):
                    if item.kind == "folder" and not (self.root / item.place).is_symlink():
                        waiting.append(item.place)
                    yield replace(item, label=item.place.removeprefix(f"{top}/"))

    def _files(self, folder: str) -> list[Item]:
        folders, files, store = [], [], Store.current()
        # The owner's uploads are not for visitors.
        unlisted = [store.root, store.read_only_root, private_folder() and notebook_dir() / inputs.FOLDER]
        try:
            with os.scandir(self.root / folder) as entries:
                for entry in entries:
                    name = entry.name
                    if name.startswith(".") or name == "__pycache__":
                        continue
                    if name[name.rfind(".") :].lower() in PICTURE_SUFFIXES and not _is_folder(entry):
                        files.append(name)
                    elif _is_folder(entry) and Path(entry) not in unlisted:
                        folders.append(name)
        except OSError as error:
            raise InvalidImageError(
                f"This folder cannot be read: {error.strerror}.", "Choose another."
            ) from None
        return [
            *(Item("folder", f"{folder}/{name}", name) for name in sorted(folders, key=natural_order)),
            *(Item("file", f"{folder}/{name}", name) for name in sorted(files, key=natural_order)),
        ]


def page_of(items: Iterable[Item], start: int, count: int) -> tuple[list[Item], bool]:
    """Give some of the items, and say whether more follow."""
    page = list(itertools.islice(items, start, start + count + 1))
    return page[:count], len(page) > count


def thumbnail_of(choice: Choice) -> bytes:
    stored = choice.given.outputs[0].thumbnail if isinstance(choice.given, Result) else None
    return stored or thumbnail(choice.view.make(), bounds=_THUMBNAIL)


@functools.lru_cache(maxsize=256)
def _file_thumbnail(path: Path, version: str | None) -> bytes:
    data = read_picture_file(path, path.name)
    image = formats.open_image(data, path.name)
    file = None if image.draft(None, _THUMBNAIL) else data  # Pillow decodes a JPEG at a fraction of its size
    return thumbnail(decoding.as_viewed(image, path.name, file).pixels, bounds=_THUMBNAIL)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that loops, or leads somewhere closed
        return False


def _variables() -> list[Item]:
    names = [name for name, value in variables().items() if _is_picture(value)]
    return [Item("variable", name, name) for name in sorted(names, key=natural_order)]


def _is_picture(value: object) -> bool:
    if type(value) in weakref.ProxyTypes:
        return False  # a dead proxy raises even when asked for its class
    if isinstance(value, np.ndarray):
        has_shape = value.ndim == 2 or (value.ndim == 3 and value.shape[2] in (1, 3, 4))
        return has_shape and min(value.shape[:2]) >= _SMALLEST_ARRAY and value.dtype.kind in "buif"
    if isinstance(value, Result):
        return bool(value.outputs)
    return isinstance(value, Image.Image | DisplayImage) or is_plot(value)


def _results() -> Iterator[Item]:
    for result in history():
        for output in result.outputs:
            number = f"{output.number}. " if len(result.outputs) > 1 else ""
            yield Item("result", result.run_id, number + result.prompt, output.number)
