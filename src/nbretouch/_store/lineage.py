"""Following results back to what they were made from, and forward to what was made from them."""

import contextlib
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from nbretouch._core.covers import beyond
from nbretouch._core.errors import ImageToolsError, StoreError
from nbretouch._core.geometry import Box
from nbretouch._core.trace import EVERYWHERE, back
from nbretouch._imaging.sources import Source, from_trusted_bytes, take_in

from .results import RUN_ID, StoredEdit, StoredResult
from .runs import RUN_KINDS, Store


def as_source(result: StoredResult) -> Source:
    """The first output, to be edited."""
    output = result.first_output()
    source = from_trusted_bytes(output.data, f"Image {output.number} of run {result.run_id}")
    is_figure = isinstance(result, StoredEdit) and result.source.is_figure
    return replace(source, resolved_path=output.path, is_figure=is_figure)


def source_of(result: StoredEdit) -> Source:
    """The source again. No copy is stored, so it must still be in memory or unchanged on disk."""
    if result._source_in_memory:
        return result._source_in_memory
    if parent := parent_of(result):
        return as_source(parent)
    with contextlib.suppress(ImageToolsError):
        source = take_in(result.source.resolved_path)
        if source.digest == result.source.digest:
            return source
    if result.parent_id:
        raise StoreError(
            f"This result continues run {result.parent_id}, which is no longer stored.",
            "Restore that run's folder. Making it again makes every later step a new request too.",
        )
    raise StoreError(
        "The source of this result has changed or is gone, and no copy of a source is stored.",
        "Make the same edit of the original picture: it replays at no cost.",
    )


def chain_of(result: StoredResult) -> list[StoredResult]:
    """The edits that led to `result`, oldest first, each picked to the output that the next came from.

    If an earlier run is no longer stored, the chain starts after it.
    """
    chain = {result.run_id: result}
    while (parent := parent_of(result)) and parent.run_id not in chain:
        result = chain[parent.run_id] = parent
    return list(reversed(chain.values()))


def parent_of(result: StoredResult) -> StoredResult | None:
    """The stored output that `result` was made from, if there is one."""
    if not (isinstance(result, StoredEdit) and result.parent_id):
        return None
    current, key = Store.current(), result.parent_id.partition("-")[0]
    # The setting may have changed since the result was made.
    own = [replace(current, root=output.path.parents[2]) for output in result.outputs[:1] if output.path]
    for store in (*own, current):
        others = (run.id for kind in RUN_KINDS for run in store.runs_for(kind, key))
        for run_id in dict.fromkeys([result.parent_id, *others]):
            with contextlib.suppress(ImageToolsError):
                parent = store.load(run_id).pick(result.parent_number or 1)
                # A run that was cleaned away and made again has the same id and another picture.
                if hashlib.sha256(parent.outputs[0].data).hexdigest() == result.source.digest:
                    return parent
    return None


def run_id_of(path: Path) -> str | None:
    """The run whose folder the file is in."""
    name = path.parent.name.lower()
    return name if path.parent.parent.name.lower() in RUN_KINDS and re.fullmatch(RUN_ID, name) else None


def input_paths_of(result: StoredResult) -> tuple[Path, ...]:
    """The files that it was made from. A generation has none."""
    return result.input_paths if isinstance(result, StoredEdit) else ()


def inputs_of(result: StoredResult) -> set[str]:
    """The runs that it was made from: as its source, a reference or a mask, and however far back."""
    if not isinstance(result, StoredEdit):
        return set()
    return set(filter(None, [result.parent_id, *map(run_id_of, result.input_paths)]))


def covered_later(newest_first: Iterable[StoredResult]) -> dict[tuple[str, int], list[Box]]:
    """By run and output, the boxes that these results hid or covered in what they continue."""
    later: dict[tuple[str, int], list[Box]] = defaultdict(list)
    for result in newest_first:
        if isinstance(result, StoredEdit) and (continued := _output_continued_by(result)):
            boxes = later[continued]
            boxes += result.covered
            for output in result.outputs:
                own = beyond(later.get((result.run_id, output.number), ()), output.covered)
                boxes += [EVERYWHERE] * bool(own) if output.trace is None else back(output.trace, own)
    return later


def _output_continued_by(result: StoredEdit) -> tuple[str, int] | None:
    """Its run and number, whether it was given as a result or by its path."""
    if result.parent_id:
        return result.parent_id, result.parent_number or 1
    path = result.source.resolved_path
    if path and (run_id := run_id_of(path)) and (name := re.fullmatch(r"image-(\d+)", path.stem)):
        return run_id, int(name[1])
    return None


def descendants(results: Iterable[StoredResult], is_first: Callable[[StoredEdit], bool]) -> set[str]:
    """The ids of the edits that pass `is_first`, and of every edit that continues one."""
    children, waiting = defaultdict(list), []
    for result in results:
        if isinstance(result, StoredEdit):
            children[result.parent_id].append(result.run_id)
            if is_first(result):
                waiting.append(result.run_id)
    found = set()
    while waiting:
        found.add(run_id := waiting.pop())
        waiting += children.pop(run_id, [])
    return found
