"""Whether a paid run was made from a result: by way of its run, its `.image` or a saved copy."""

import contextlib
import functools
import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from nbretouch._core.errors import InvalidRequestError, StoreError
from nbretouch._core.files import has_content
from nbretouch._imaging.sources import take_in

from .copies import copy_for
from .lineage import input_paths_of, inputs_of, run_id_of
from .replay_keys import digest
from .results import StoredResult
from .runs import RECORD, Run, Store


class _MadeFrom(NamedTuple):
    is_paid: bool
    run_ids: set[str]
    request_parts: tuple[str, ...] = ()
    """The digests of its fingerprint. Among them are those of its source, its mask and its references."""
    files: tuple[Path, ...] = ()
    """Those outside any store."""


def is_needed_by_paid_run(result: StoredResult, store: Store) -> bool:
    """Whether another picture in its place would have a stored run paid for again."""
    others = dict(_what_each_is_made_from(store))
    if any(other.is_paid and result.run_id in other.run_ids for other in others.values()):
        return True  # the usual way, and it reads no picture
    waiting = [result] if any(other.is_paid for other in others.values()) else []
    while waiting:
        for run in _made_from(waiting.pop(), others):
            if others.pop(run).is_paid:
                return True
            with contextlib.suppress(StoreError):
                waiting.append(run.record().result)
    return False


def _made_from(result: StoredResult, others: Mapping[Run, _MadeFrom]) -> list[Run]:
    output = result.first_output()
    copies = {output.data}
    for file in {file.suffix.lower(): file for other in others.values() for file in other.files}.values():
        with contextlib.suppress(InvalidRequestError):
            copies.add(copy_for(file, output))
    digests = [take_in(output.image).digest, *(hashlib.sha256(copy).hexdigest() for copy in copies)]
    parts = {digest(spelling) for each in digests for spelling in (each, [each])}
    return [
        run
        for run, other in others.items()
        if result.run_id in other.run_ids
        or not parts.isdisjoint(other.request_parts)
        or any(_holds_one_of(file, copies) for file in other.files)  # several references have one digest
    ]


def _holds_one_of(file: Path, copies: set[bytes]) -> bool:
    with contextlib.suppress(OSError):
        return any(has_content(file, copy) for copy in copies)
    return False


def _what_each_is_made_from(store: Store) -> Iterator[tuple[Run, _MadeFrom]]:
    for run in store.runs():
        try:
            yield run, _recorded(run, (run.run_folder / RECORD).stat().st_mtime_ns)
        except (OSError, StoreError):  # it may be in flight
            yield run, _MadeFrom(True, set(run.inputs_at_start()))


@functools.lru_cache(maxsize=20_000)  # each job of a batch asks about every run
def _recorded(run: Run, written_at: int) -> _MadeFrom:
    record = run.unchecked_record()
    result = record.result
    files = tuple(path for path in input_paths_of(result) if not run_id_of(path))
    return _MadeFrom(result.is_generative, inputs_of(result), tuple(record.fingerprint.values()), files)
