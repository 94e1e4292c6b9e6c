"""Copying an image or a chain of edits out of the store without harming what is already there."""

import os
from collections.abc import Iterable
from pathlib import Path

from nbretouch._core.errors import Fix, InvalidRequestError, StoreError
from nbretouch._core.files import expand_home, has_content, write_whole
from nbretouch._store.copies import copy_for, note_copy, saved_from
from nbretouch._store.lineage import chain_of, input_paths_of
from nbretouch._store.results import Output, StoredResult
from nbretouch._store.runs import Store


def save_image(result: StoredResult, path: str | os.PathLike[str], *, overwrite: bool) -> Path:
    target, output = Path(expand_home(path)), result.first_output()
    write_copy(output, copy_for(target, output), target, overwrite=overwrite, sources=input_paths_of(result))
    return target


def write_copy(
    output: Output, data: bytes, target: Path, *, overwrite: bool, sources: Iterable[Path]
) -> None:
    """Write `data`, a copy of the output, so that an edit of the file knows its covers and its run."""
    note_copy(data, output.covers, Store.current().root)
    write_out(data, target, overwrite=overwrite, sources=sources)
    saved_from[target.resolve()] = output.path


def export_chain(
    result: StoredResult, path: str | os.PathLike[str], *, include_sources: bool, overwrite: bool
) -> Path:
    from nbretouch._views.review_page import review_page

    target = Path(expand_home(path))
    if target.suffix.lower() not in (".html", ".htm"):
        raise InvalidRequestError(
            f"{target.name or target} does not end in .html.",
            "Name a web page, or use `save` for the picture.",
        )
    result.first_output()
    page = review_page(chain_of(result), include_sources)
    return write_out(page.encode(), target, overwrite=overwrite, sources=input_paths_of(result))


def write_out(data: bytes, target: Path, *, overwrite: bool, sources: Iterable[Path]) -> Path:
    try:
        if target.exists():
            if any(source.exists() and target.samefile(source) for source in sources):
                raise StoreError(f"{target} is a source of this result.", "Save under another name.")
            if has_content(target, data):
                return target
            if not overwrite:
                raise StoreError(
                    f"{target} exists and is a different file.",
                    "Use another name.",
                    fix=Fix.OVERWRITE,
                )
        if Store.current().holds(target):
            raise StoreError(f"{target} is among the stored runs, which never change.", "Save it elsewhere.")
        target.parent.mkdir(parents=True, exist_ok=True)
        write_whole(target.resolve(), data)
    except OSError as error:
        raise StoreError(
            f"{target} could not be written: {error.strerror}.", "Choose another place."
        ) from None
    return target
