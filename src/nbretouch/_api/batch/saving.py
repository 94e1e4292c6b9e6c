"""A batch as a folder of images and a manifest."""

import csv
import io
import itertools
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from typing import Any, NamedTuple

from nbretouch._core.errors import Fix, StoreError
from nbretouch._core.files import below_shared_folder, expand_home, file_name, has_content
from nbretouch._core.wording import plain
from nbretouch._imaging.formats import extension
from nbretouch._store.results import Output

from ..saving import write_copy, write_out

MANIFEST = "manifest.csv"

_COLUMNS = (
    "file", "source", "prompt", "model", "status", "width", "height", "cost_usd", "run_id", "warnings",
    "error",
)  # fmt: skip
_FORMULA = r"\s*[=+\-@＝＋－＠]"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_NOT_TEXT = re.compile(
    rf"{_FORMULA}|[\t\r']|\s*(true|false)\s*$|(?=\D*\d)([\d\s.,:/%$€£()+-]|e|[ap]m|{_MONTH}){{1,40}}+$",
    re.IGNORECASE,
)
"""What a spreadsheet would run as a formula, or turn into a number, a date or a truth value."""

ManifestRow = tuple[dict[str, Any], Output | None]


class Label(NamedTuple):
    """What a job was asked to do. `model` is as written, so it is empty if none was named."""

    source: str
    prompt: str
    model: str


def save_batch(
    rows: Sequence[ManifestRow],
    labels: Sequence[Label],
    sources: Set[Path],
    folder: str | os.PathLike[str],
    *,
    overwrite: bool,
) -> Path:
    """Every clash is looked for before anything is written."""
    target = Path(expand_home(folder))
    stems = list(_stems(labels))
    names = [_name(stems[row["job"]], output) if output else None for row, output in rows]
    files = {target / name: output for name, (_, output) in zip(names, rows, strict=True) if name and output}
    table = [
        [as_cell((row | {"file": name})[column]) for column in _COLUMNS]
        for name, (row, _) in zip(names, rows, strict=True)
    ]
    try:
        folders = {path.parent.resolve() for path in [target / MANIFEST, *files]}
        if mixed := folders & {source.parent.resolve() for source in sources}:
            raise StoreError(
                f"{min(mixed)} holds this batch's sources, and its results would be mixed with them.",
                "Save to another folder.",
            )
        if not overwrite:
            _refuse_clashes(files, target / MANIFEST, table)
    except OSError as error:
        raise StoreError(f"{target} cannot be used: {error.strerror}.", "Choose another folder.") from None
    for path, output in files.items():
        write_copy(
            output, output.data, path, overwrite=overwrite, sources=sources if path.is_symlink() else ()
        )
    text = io.StringIO()
    csv.writer(text).writerows([_COLUMNS, *table])
    write_out(text.getvalue().encode("utf-8-sig"), target / MANIFEST, overwrite=True, sources=())
    return target


def as_cell(value: object) -> str:
    """Text that a spreadsheet would act on gets an apostrophe in front, which marks it as text."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    # Where the list separator is a semicolon, a new cell starts after each one.
    text = re.sub(rf';(?="*{_FORMULA})', ";'", plain(value, 32_000))
    return f"'{text}" if _NOT_TEXT.match(text) else text


def _refuse_clashes(files: dict[Path, Output], manifest: Path, table: list[list[str]]) -> None:
    clashes = [path for path, output in files.items() if path.exists() and not has_content(path, output.data)]
    if manifest.exists() and not _is_earlier_state(manifest, table):
        clashes.append(manifest)
    if clashes:
        others = f", and so are {len(clashes) - 1:,} more" if len(clashes) > 1 else ""
        raise StoreError(
            f"{clashes[0]} exists and is different{others}. Nothing was written.",
            "Use another folder.",
            fix=Fix.OVERWRITE,
        )


def _is_earlier_state(manifest: Path, table: list[list[str]]) -> bool:
    """Whether the new manifest keeps all that the old one says of its files, as a resumed batch's does."""
    rows, kept = _rows_of(manifest), set(map(tuple, table))
    return rows is not None and all(tuple(row) in kept for row in rows if row and row[0])


def saved_from_others(paths: Sequence[Path]) -> set[Path]:
    """Those of these pictures that a batch saved, where their own sources are among them too."""
    names, saved = {path.name for path in paths}, set()
    for folder in {parent for path in paths for parent in path.parents}:
        listed = {row[1].removeprefix("'") for row in _rows_of(folder / MANIFEST) or () if len(row) > 1}
        # By the source's name and not the file's, since a later batch may have replaced the manifest.
        starts = tuple(f"{_source_slug(source)}_" for source in listed if file_name(source) in names)
        own = {Path(source).resolve() for source in listed}
        for path in paths if starts else ():
            if path.is_relative_to(folder) and path.name.startswith(starts) and path.resolve() not in own:
                saved.add(path)
    return saved


def _rows_of(manifest: Path) -> list[list[str]] | None:
    """None unless a batch wrote the file."""
    try:
        header, *rows = csv.reader(io.StringIO(manifest.read_bytes().decode("utf-8-sig"), newline=""))
    except (OSError, ValueError, csv.Error):
        return None
    return rows if tuple(header) == _COLUMNS else None


def _source_slug(source: str) -> str:
    name = file_name(source)
    return _slug(name.rpartition(".")[0] or name)


def _stems(labels: Sequence[Label]) -> Iterator[str]:
    """A name for each job, failed ones too, so that resuming a batch renames nothing."""
    has_models = len({label.model for label in labels}) > 1
    taken = set()
    for label, source in zip(labels, below_shared_folder([label.source for label in labels]), strict=True):
        folders = filter(None, map(_folder_name, source.split("/")[:-1]))
        parts = [_source_slug(source), _slug(label.prompt.lower()), _slug(label.model if has_models else "")]
        stem = "/".join([*folders, "_".join(filter(None, parts))])
        candidates = itertools.chain([stem], (f"{stem}~{n}" for n in itertools.count(2)))
        unique = next(name for name in candidates if name.casefold() not in taken)
        taken.add(unique.casefold())
        yield unique


def _folder_name(name: str) -> str:
    """As it is, since a data set's folders are its labels, less what a system refuses or ".." would do."""
    kept = re.sub(r'[<>:"|?*\x00-\x1f]', "", name).encode(errors="replace")[:200].decode(errors="ignore")
    return re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)$", r"\1_", kept.rstrip(". "))


def _name(stem: str, output: Output) -> str:
    suffix = _slug(extension(output.media_type))
    return f"{stem}.{suffix}" if output.number == 1 else f"{stem}.{output.number}.{suffix}"


def _slug(text: str) -> str:
    """Letters of any script, short enough for three to fit in a file name on every system."""
    kept = "".join(
        letter if letter == "_" or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", text[:200])
    )
    slug = "-".join(kept.split())[:48].encode()[:72].decode(errors="ignore").strip("-")
    return slug or ("x" if text else "")
