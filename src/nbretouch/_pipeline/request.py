"""What every front end builds: checked options, and snapshots of the pictures with their covers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from nbretouch._core.api_keys import holds_api_key
from nbretouch._core.covers import MARKED, Cover
from nbretouch._core.errors import Fix, InvalidImageError, InvalidRequestError, StoreError
from nbretouch._core.geometry import Box
from nbretouch._core.options import EditOptions, GenerateOptions, Level, Redaction, parse
from nbretouch._core.prompt import compose
from nbretouch._core.settings import notebook_dir, settings
from nbretouch._imaging.sources import Source, take_in
from nbretouch._store import copies
from nbretouch._store.lineage import as_source, input_paths_of, run_id_of
from nbretouch._store.lookup import Lookup
from nbretouch._store.masking import MASK, masked_prompt
from nbretouch._store.replay_keys import fingerprint_of, key_of
from nbretouch._store.results import StoredEdit, StoredResult
from nbretouch._store.runs import Run, Store

MAX_PROMPT_LENGTH = 32_000
MAX_REFERENCES = 32
HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # Python and JSON can spell one, and UTF-8 cannot
MASK_IMAGE = 0
"""The number that a mask's covers have."""


@dataclass(frozen=True)
class Request:
    """A generation, and the base of an edit. It can be pickled, and reads no settings once built."""

    options: GenerateOptions
    model: str | None
    """As written in the call, else the parent's, else the setting. None leaves the choice to the keys."""

    @property
    def prompt(self) -> str:
        return compose(self.options)

    @property
    def lock(self) -> bool:
        return isinstance(self.options, EditOptions) and self.options.lock

    @property
    def input_paths(self) -> tuple[Path, ...]:
        return ()

    def masked(self, text: str | None = None, covered_words: Sequence[str] = ()) -> str:
        """The prompt, or a text that may repeat it, as it may be shown and stored."""
        shown = self.prompt if text is None else text
        for words in sorted(covered_words, key=len, reverse=True):
            shown = shown.replace(words, MASK)
        return self._without_secrets(shown)

    def as_take(self, take: int) -> Self:
        return replace(self, options=self.options.model_copy(update={"take": take}))

    def lookup(self) -> Lookup:
        return Lookup(Store.current(), "generated_images", fingerprint_of(self._as_written()))

    def _without_secrets(self, text: str) -> str:
        return masked_prompt("", text)  # with no picture, nothing is hidden

    def _as_written(self) -> dict[str, Any]:
        """`lock` is left out, since one reply serves both ways."""
        given = {
            name: value
            for name, field in type(self.options).model_fields.items()
            if (value := getattr(self.options, name)) != field.default and name != "lock"
        }
        return given | {"model": self.model}


@dataclass(frozen=True)
class Parent:
    """What an edit inherits from the result that it starts from."""

    run_id: str
    number: int
    model: str
    redaction: Redaction
    input_paths: tuple[Path, ...]

    @classmethod
    def of(cls, result: StoredResult) -> "Parent":
        redaction = Redaction(level="secrets")
        if isinstance(result, StoredEdit):
            redaction = Redaction(
                level=result.redaction, patterns=result._patterns, faces=result.covers_faces
            )
        number = result.first_output().number
        return cls(result.run_id, number, result.full_model, redaction, input_paths_of(result))


@dataclass(frozen=True)
class EditRequest(Request):
    options: EditOptions
    """Its `mask` and `references` are `Source`s."""
    source: Source
    parent: Parent | None
    inherited: tuple[Cover, ...] = ()
    """The covers that its pictures brought with them."""
    unscanned: tuple[tuple[int, StoredResult], ...] = ()
    """By number, the pictures that are results whose covers are yet to be found. A replay needs none."""
    store_roots: tuple[Path, ...] = ()
    """Where the covers of copies are noted."""

    @property
    def pictures(self) -> tuple[Source, ...]:
        """Image 1 onward."""
        return self.source, *self.options.references

    @property
    def redaction(self) -> Level:
        own, inherited = self.options.redact, (self.parent and self.parent.redaction.level) or "secrets"
        if own is None:
            return inherited
        return own.level or ("secrets" if inherited == "off" else inherited)  # a list asks for covering

    @property
    def patterns(self) -> tuple[re.Pattern[str], ...]:
        return tuple(pattern for asked in self._redactions for pattern in asked.patterns)

    @property
    def covers_faces(self) -> bool:
        return self.redaction != "off" and any(asked.faces for asked in self._redactions)

    def known_covers(self, number: int) -> list[Cover]:
        """What to cover in Image `number` without a scan: earlier covers, and the boxes of `redact`."""
        own = self.options.redact or Redaction()
        if own.level == "off":  # a parent's "off" was not said of this call's references
            return []
        marked = [Cover(MARKED, (box,)) for box in own.boxes]
        return [cover for cover in (*self.inherited, *marked) if cover.image == number]

    @property
    def input_paths(self) -> tuple[Path, ...]:
        """Every file that this edit or an earlier one in its chain was made from."""
        own = [picture.resolved_path for picture in (*self.pictures, self.options.mask) if picture]
        own += [copies.saved_from.get(path) for path in own if path]
        return tuple(dict.fromkeys([*(self.parent.input_paths if self.parent else ()), *filter(None, own)]))

    def lookup(self) -> Lookup:
        now, former = (
            fingerprint_of(self._as_written() | self._picture_parts(is_former)) for is_former in (False, True)
        )
        return Lookup(Store.current(), "edited_images", now, () if now == former else (key_of(former),))

    def _without_secrets(self, text: str) -> str:
        return masked_prompt(self.prompt, text, personal=self.redaction == "personal", patterns=self.patterns)

    @property
    def _redactions(self) -> list[Redaction]:
        return list(filter(None, [self.parent.redaction if self.parent else None, self.options.redact]))

    def _picture_parts(self, is_former: bool) -> dict[str, Any]:
        """The first release hashed which run of its request a parent was, and some pictures otherwise."""

        def digest(picture: Source) -> str:
            return (picture.former_digest if is_former else None) or picture.digest

        options, parent, redact = self.options, self.parent, self.options.redact
        asked = redact and {
            "level": None if redact.level == "secrets" and not parent else redact.level,
            "boxes": redact.boxes,
            "patterns": [(pattern.pattern, pattern.flags) for pattern in redact.patterns],
            **({"faces": True} if redact.faces else {}),
        }
        origin = (
            [parent.run_id if is_former else parent.run_id.partition("-")[0], parent.number] if parent else []
        )
        return {
            "source": [digest(self.source), *origin],
            "references": list(map(digest, options.references)) or None,
            "mask": options.mask and digest(options.mask),
            "redact": asked if asked and any(asked.values()) else None,
        }


def generate_request(prompt: str, given: dict[str, Any]) -> Request:
    options = _checked(parse(GenerateOptions, given | {"prompt": prompt}))
    return Request(options, options.model or settings.model or None)


def edit_request(source: object, prompt: str, given: dict[str, Any]) -> EditRequest:
    options = parse(EditOptions, given | {"prompt": prompt, "references": _listed(given.get("references"))})
    _checked(options)
    picture = snapshot(source, "The source")
    size = picture.source.size
    for box in options.redact.boxes if options.redact else ():
        if not box.touches(Box.of_size(size)):
            raise InvalidRequestError(
                f"The box {tuple(box)} to cover is outside the {size[0]}×{size[1]} picture.",
                "Give (left, top, right, bottom) in pixels of the upright picture.",
            )
    mask, others = with_snapshots(given).values()
    inherited = tuple(
        replace(cover, image=number)
        for number, each in enumerate([mask, picture, *others], MASK_IMAGE)
        for cover in (each.covers if each else ())
    )
    unscanned = tuple((n, each.unscanned) for n, each in enumerate([picture, *others], 1) if each.unscanned)
    taken = {"mask": mask and mask.source, "references": tuple(other.source for other in others)}
    model = options.model or (picture.parent.model if picture.parent else settings.model) or None
    options, roots = options.model_copy(update=taken), Store.current().roots
    return EditRequest(options, model, picture.source, picture.parent, inherited, unscanned, roots)


def with_snapshots(given: dict[str, Any]) -> dict[str, Any]:
    """The `mask` and the `references` of these options, each taken in."""
    mask, references = given.get("mask"), _listed(given.get("references"))
    check_reference_count(len(references))
    return {
        "mask": None if mask is None else snapshot(mask, "The mask"),
        "references": [snapshot(reference, f"Image {n}") for n, reference in enumerate(references, 2)],
    }


def _listed(references: object) -> list[Any]:
    if isinstance(references, list | tuple):
        return list(references)
    return [] if references is None else [references]


@dataclass(frozen=True)
class Snapshot:
    """A picture as it is now, with what must stay covered in it."""

    source: Source
    covers: tuple[Cover, ...] = ()
    parent: Parent | None = None
    unscanned: StoredResult | None = None

    @classmethod
    def of(cls, source: Source, result: StoredResult, parent: Parent | None = None) -> "Snapshot":
        is_unscanned = isinstance(result, StoredEdit) and not result.is_scanned
        return cls(source, result.first_output().covers, parent, result if is_unscanned else None)


def snapshot(given: object, role: str = "The source") -> Snapshot:
    if isinstance(given, Snapshot):
        return given
    if isinstance(given, StoredResult):
        return Snapshot.of(as_source(given), given, Parent.of(given))
    source = take_in(given, role)
    stored = stored_result_at(source.resolved_path, role) if source.resolved_path else None
    if stored:
        return Snapshot.of(source, stored)
    return Snapshot(source, copies.covers_of(source.digest, source.size, Store.current().roots))


def stored_result_at(path: Path, role: str) -> StoredResult | None:
    """The result that has this file as an output, in whichever notebook's store."""
    run = Run(path.parent, notebook_dir())
    if not (run_id_of(path) and path.name.lower().startswith("image-") and run.is_finished):
        return None
    try:
        result = run.record().result
    except StoreError:
        raise InvalidImageError(
            f"{role} is a stored result whose record cannot be read, so what it must hide is unknown.",
            "Start again from the original picture.",
        ) from None
    numbers = [output.number for output in result.outputs if output.path and output.path.samefile(path)]
    return result.pick(numbers[0]) if numbers else None


def check_reference_count(count: int) -> None:
    if count > MAX_REFERENCES:
        raise InvalidRequestError(f"No model takes {count} references.", "Pass fewer.")


def _checked(options: GenerateOptions) -> GenerateOptions:
    prompt = compose(options)
    if not prompt.strip("\u200b\ufeff \n"):
        raise InvalidRequestError("The prompt is empty.", 'Say what you want, such as: make "Sign up" green.')
    if len(prompt) > MAX_PROMPT_LENGTH:
        raise InvalidRequestError(
            f"The prompt has {len(prompt):,} characters, and the limit is {MAX_PROMPT_LENGTH:,}.",
            "Shorten it.",
        )
    if HALF_CHARACTER.search(prompt):
        raise InvalidRequestError("The prompt holds half of a character.", "Type or paste it again.")
    if holds_api_key(prompt):
        raise InvalidRequestError(
            "The prompt holds what looks like an API key, and prompts are sent and stored as they are.",
            "Take the key out. If it is real, replace it, since it is now in your notebook.",
        )
    if options.n > settings.max_images_per_call:
        raise InvalidRequestError(
            f"n={options.n} is more than the {settings.max_images_per_call} images that one call may make.",
            "Ask for fewer, or raise `nr.settings.max_images_per_call` (at most 10).",
            fix=Fix.SET_UP,
        )
    return options
