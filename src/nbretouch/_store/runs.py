"""The runtime directory: one folder of plain files for each run, with no index.

A run's id is its request's key, so a replay is one lookup however many runs there are. Further runs of a
request get `<key>-2`, `<key>-3` and so on.
"""

import contextlib
import itertools
import json
import os
import re
import shutil
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nbretouch._core.errors import Fix, StoreError
from nbretouch._core.files import expand_home, read_plain, write_whole
from nbretouch._core.settings import notebook_dir, settings

from . import records
from .images import is_whole
from .paths import RecordFolders
from .records import EditRecord, GenerateRecord
from .results import RUN_ID, StoredResult

RunKind = Literal["edited_images", "generated_images"]
RUN_KINDS: tuple[RunKind, ...] = ("edited_images", "generated_images")
DEFAULT_NAME = "nbretouch-runtime"
RECORD = "result.json"
STARTED = "started"

_GAP = 8
"""How many missing folders in a row end the search, since failed and cleaned runs leave gaps."""

_private_root: Path | None = None


@dataclass(frozen=True)
class Run(RecordFolders):
    """One run's folder. It is finished once it has its record."""

    @property
    def id(self) -> str:
        return self.run_folder.name

    @property
    def is_finished(self) -> bool:
        return os.path.lexists(self.run_folder / RECORD)

    def unchecked_record(self) -> EditRecord | GenerateRecord:
        if self.run_folder.parent.name == "edited_images":
            return records.read(EditRecord, RECORD, self)
        return records.read(GenerateRecord, RECORD, self)

    def record(self) -> EditRecord | GenerateRecord:
        """The record, checked against its folder."""
        record = self.unchecked_record()
        if record.result.run_id != self.id:
            cause = "its name and its record disagree"
        elif not all(output.path and is_whole(output.path) for output in record.result.outputs):
            cause = "an image is missing or cut short"
        else:
            return record
        raise StoreError(f"{self.run_folder} is damaged ({cause}).", "Restore it, or delete it.")

    def write(self, name: str, data: bytes, *, durable: bool = False) -> Path:
        write_whole(self.run_folder / name, data, durable=durable)
        return self.run_folder / name

    def start(self, inputs: Sequence[str]) -> None:
        """Prove the folder writable, and name the runs that this one is made from, so that they are kept."""
        self.write(STARTED, json.dumps({"inputs": inputs}).encode())

    def inputs_at_start(self) -> list[str]:
        with contextlib.suppress(OSError, ValueError, TypeError, LookupError):
            return list(map(str, json.loads(read_plain(self.run_folder / STARTED, 2**20))["inputs"]))
        return []

    def commit(self, record: EditRecord | GenerateRecord) -> None:
        self.write(RECORD, record.to_bytes(self))
        with contextlib.suppress(OSError):
            (self.run_folder / STARTED).unlink()

    def abandon(self) -> None:
        """Remove an unfinished run, unless it holds something that was paid for."""
        if not self.is_finished and not any(self.run_folder.glob("reply-*")):
            shutil.rmtree(self.run_folder, ignore_errors=True)


@dataclass(frozen=True)
class Store:
    root: Path
    notebook_folder: Path
    is_named: bool
    """A directory that the user named may be meant for committing, so it gets no `.gitignore`."""
    read_only_root: Path | None = None
    """Its runs replay and are listed too, and nothing in it changes."""

    @classmethod
    def current(cls) -> "Store":
        beside, named = notebook_dir(), settings.runtime_dir
        root = beside / expand_home(named or DEFAULT_NAME)
        return cls(_private_root, beside, True, root) if _private_root else cls(root, beside, bool(named))

    @property
    def roots(self) -> tuple[Path, ...]:
        return (self.root, self.read_only_root) if self.read_only_root else (self.root,)

    def holds(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(folder.resolve()) for _, folder in self._folders())

    def owns(self, run: Run) -> bool:
        return run.run_folder.parents[1] == self.root

    def run(self, kind: RunKind, run_id: str) -> Run:
        shared = self.read_only_root
        root = shared if shared and os.path.lexists(shared / kind / run_id) else self.root
        return Run(root / kind / run_id, self.notebook_folder)

    def runs_for(self, kind: RunKind, key: str) -> Iterator[Run]:
        """Every folder of one request, oldest first."""
        missing = 0
        for run in self._candidates(kind, key):
            missing = 0 if os.path.lexists(run.run_folder) else missing + 1
            if missing == _GAP:
                return
            if not missing:
                yield run

    def folders(self) -> Iterator[tuple[RunKind, os.DirEntry[str]]]:
        """The folder of every run, finished or not, in no order."""
        is_id = re.compile(RUN_ID).fullmatch
        for kind, folder in self._folders():
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if is_id(entry.name) and entry.is_dir(follow_symlinks=False):
                        yield kind, entry

    def runs(self) -> Iterator[Run]:
        return (Run(Path(entry), self.notebook_folder) for _, entry in self.folders())

    def full_id(self, typed: object) -> str:
        """The id of the one run that `typed` names, whole or by its first characters."""
        start = typed.strip().lower() if isinstance(typed, str) else ""
        if re.fullmatch(RUN_ID, start) and any(os.path.lexists(f / start) for _, f in self._folders()):
            return start
        is_short = re.fullmatch("[0-9a-f]{4,15}", start)
        matches = sorted(e.name for _, e in self.folders() if e.name.startswith(start)) if is_short else []
        if len(matches) > 1:
            raise StoreError(f"{start} is the start of several runs: {', '.join(matches[:5])}.", "Give more.")
        if not matches:
            raise self._no_run(typed)
        return matches[0]

    def load(self, run_id: str) -> StoredResult:
        if isinstance(run_id, str) and re.fullmatch(RUN_ID, run_id):
            for kind in RUN_KINDS:
                run = self.run(kind, run_id)
                if run.is_finished:
                    return run.record().result.model_copy(update={"replayed": True})
        raise self._no_run(run_id)

    def make_folder(self, kind: RunKind) -> Path:
        (self.root / kind).mkdir(parents=True, exist_ok=True)
        if not self.is_named and not (self.root / ".gitignore").exists():
            write_whole(self.root / ".gitignore", b"*\n")
        return self.root / kind

    def claim(self, kind: RunKind, key: str, inputs: Sequence[str], resumed: Run | None = None) -> Run:
        """A folder for the request, proved writable: `resumed`, or else a new one."""
        try:
            self.make_folder(kind)
            run = resumed or next(run for run in self._candidates(kind, key) if _made(run.run_folder))
            try:
                run.run_folder.mkdir(exist_ok=True)
                run.start(inputs)
            except OSError:
                run.abandon()
                raise
        except OSError as error:
            raise StoreError(
                f"Results cannot be written to {self.root}: {error.strerror}. Nothing was sent.",
                "Free some space, or set `nr.settings.runtime_dir` to a folder that you can write to.",
                fix=Fix.SET_UP,
            ) from None
        return run

    def _folders(self) -> Iterator[tuple[RunKind, Path]]:
        return ((kind, root / kind) for root in self.roots for kind in RUN_KINDS)

    def _candidates(self, kind: RunKind, key: str) -> Iterator[Run]:
        for attempt in itertools.count(1):
            yield self.run(kind, key if attempt == 1 else f"{key}-{attempt}")

    def _no_run(self, run_id: object) -> StoreError:
        return StoreError(
            f"There is no run {run_id!r:.80} in {self.root}.", "`nr.history()` lists the stored runs."
        )


def keep_new_runs_in(folder: Path | None) -> None:
    """From now on this kernel stores its runs there, and only reads the runtime directory."""
    global _private_root
    _private_root = folder


def readable(run: Run) -> StoredResult | None:
    """A finished run's result. A damaged or newer one is skipped with a warning."""
    try:
        return run.record().result
    except StoreError as error:
        warnings.warn(f"Skipped a stored run: {error}", stacklevel=2)
        return None


def _made(folder: Path) -> bool:
    try:
        folder.mkdir()
    except FileExistsError:
        return False
    return True
