"""From what a user passes as `sources` to a list of pictures, with files left unread."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from pathlib import Path

from nbretouch._core.errors import ImageToolsError, InvalidImageError, InvalidRequestError
from nbretouch._core.files import expand_home, natural_order
from nbretouch._imaging.figures import is_plot
from nbretouch._imaging.paths import PICTURE_SUFFIXES
from nbretouch._pipeline.request import snapshot
from nbretouch._store.runs import Store

from ..history import History
from ..results import Result
from .outcomes import Batch, Failure, source_name
from .saving import saved_from_others

_WILDCARD = re.compile(r"[*?\[]")


@dataclass(frozen=True)
class Input:
    name: str
    picture: object
    """A path or a result to read when its turn comes, a snapshot, or the error that taking one raised."""


def gather(sources: object) -> list[Input]:
    """It runs in the caller's thread, where figures can be drawn and before a generator moves on."""
    inputs = [_input(item, number) for number, item in enumerate(_flattened(sources), 1)]
    if not inputs:
        raise InvalidRequestError("There are no sources to edit.", "Pass pictures, a folder or a pattern.")
    return inputs


def _input(item: object, number: int) -> Input:
    if isinstance(item, Failure):
        return Input(item.source, item.error)
    if isinstance(item, Result):
        return Input(source_name(item), item)
    if isinstance(item, str | os.PathLike) and not _is_url(item, "data:"):
        return Input(os.fsdecode(item), item)
    name = f"picture {number}"
    try:
        return Input(name, snapshot(item, name.capitalize()))
    except InvalidImageError as error:
        return Input(name, error)


def _flattened(sources: object) -> Iterator[object]:
    if isinstance(sources, Mapping):
        raise InvalidRequestError("`sources` is a mapping.", "Pass its `.keys()` or its `.values()`.")
    if isinstance(sources, Set) and not isinstance(sources, type({}.keys())):
        sources = sorted(sources, key=lambda item: natural_order(str(item)))
    if isinstance(sources, getattr(sys.modules.get("numpy"), "ndarray", ())):
        if sources.dtype.kind in "OU":  # type: ignore[attr-defined]
            sources = sources.ravel().tolist()  # type: ignore[attr-defined]
        elif sources.ndim < 4:  # type: ignore[attr-defined]
            sources = [sources]
    is_one = (
        isinstance(sources, str | bytes | bytearray | memoryview | Result)
        or hasattr(sources, "read")
        or is_plot(sources)
    )
    for item in sources if isinstance(sources, Iterable) and not is_one else [sources]:
        if isinstance(item, str | os.PathLike) and not _is_url(item, r"data:|file:|\w\w+://"):
            yield from _expanded(os.fsdecode(item))
        else:
            yield from item if isinstance(item, Batch | History) else [item]


def _expanded(typed: str) -> list[str]:
    """The pictures in a folder or matching a pattern. Any other path stands for itself."""
    path = expand_home(typed)
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        folder, pattern = Path(path), "*"
    elif _WILDCARD.search(path) and not os.path.lexists(path):
        # The part that exists is no pattern, though it be called "photos [2026]".
        folder = next(parent for parent in Path(path).parents if os.path.isdir(parent))  # noqa: PTH112
        pattern = str(Path(path).relative_to(folder))
    else:
        return [typed]
    names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 - it skips hidden files
    found = [folder / name for name in names if Path(name).suffix.lower() in PICTURE_SUFFIXES]
    # Otherwise "**/*.png" would edit its own results the second time.
    store = Store.current()
    own = {parent for parent in {path.parent for path in found} if store.holds(parent)}
    found = [path for path in found if not path.is_dir() and (path.parent not in own or store.holds(folder))]
    pictures = list(map(str, set(found) - saved_from_others(found)))
    if pictures:
        return sorted(pictures, key=natural_order)
    if not re.search(r"[*?]", pattern):
        return [typed]  # a missing file with a bracket in its name
    raise _nothing_in(typed, folder)


def _nothing_in(typed: str, folder: Path) -> ImageToolsError:
    return InvalidRequestError(
        f"No pictures were found for {typed} (looked in {folder.absolute()}).",
        f'A folder is read without its subfolders. To include them, pass "{folder.as_posix()}/**/*".',
    )


def _is_url(item: object, start: str) -> bool:
    return isinstance(item, str) and bool(re.match(rf"\s*({start})", item, re.IGNORECASE))
