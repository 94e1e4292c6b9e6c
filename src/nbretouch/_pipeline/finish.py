"""From a model's replies to finished images. It can be done again from the replies on disk."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from nbretouch._core.covers import Cover, boxes_of, merged
from nbretouch._core.errors import InvalidImageError
from nbretouch._core.geometry import Box, Size
from nbretouch._core.held import Held
from nbretouch._core.reports import Notice, Usage
from nbretouch._core.trace import Trace
from nbretouch._imaging import decoding, formats, thumbnails
from nbretouch._imaging.pixels import Mask, Pixels, bounds, encode, has_alpha, size_of
from nbretouch._providers.base import Reply, ReplyImage
from nbretouch._store.copies import pixel_digest
from nbretouch._store.records import Plan

from .composing import Composer, Composite
from .covers import covered_words, covers_in, followed, found_in, texts_under
from .parts import Original
from .request import EditRequest, Request


@dataclass(frozen=True)
class Picture:
    """A finished image that is not yet stored."""

    data: bytes
    media_type: str
    size: Size
    thumbnail: bytes | None
    covers: tuple[Cover, ...]
    trace: Trace | None
    kept: tuple[Box, ...]
    lock_note: str | None
    revised_prompt: str | None
    raw: tuple[bytes, str] | None
    """The provider's own bytes and their type, if `data` is something else."""
    pixel_digest: str | None
    """If it shows something that is covered, so that a copy of it must be known again."""


@dataclass
class Draft:
    """A result that is made but not yet stored."""

    notices: list[Notice]
    usage: Usage
    response_text: str | None
    prompt_feedback: str | None
    covers: tuple[Cover, ...]
    pictures: list[Picture] = field(default_factory=list)
    unanswered: list[int] = field(default_factory=list)
    """The calls whose replies held nothing that is a picture."""
    lock: bool | None = None
    covered_words: list[str] = field(default_factory=list, repr=False)
    """What the prompt repeats of the source's covered text."""

    def warn(self, code: str, message: str) -> None:
        self.notices.append(Notice(code, message))


@dataclass(frozen=True)
class _ReplyPicture:
    """One image of a reply, decoded."""

    image: ReplyImage
    media_type: str
    pixels: Pixels


def finish(
    request: Request,
    plan: Plan,
    replies: Mapping[int, Reply],
    failures: Sequence[Notice],
    held: Held[Original] | None,
) -> Draft:
    answers = list(replies.values())
    draft = Draft(
        [*plan.notices, *(notice for reply in answers for notice in reply.warnings), *failures],
        _total([reply.usage for reply in answers]),
        _joined([reply.response_text for reply in answers]),
        _joined([reply.prompt_feedback for reply in answers]),
        plan.covers,
    )
    finisher = _Finisher(request, plan, draft, held.value if held else None)
    if not plan.is_scanned:
        draft.covers = merged([*finisher.all_covers(), *plan.covers])
    draft.covered_words = finisher.covered_words()
    by_frame = finisher.decoded(replies)
    for variant in range(max(map(len, by_frame))):
        parts = {index: images[variant] for index, images in enumerate(by_frame) if variant < len(images)}
        draft.pictures.append(finisher.picture(parts))
        if missing := len(by_frame) - len(parts):
            draft.warn(
                "fewer_images",
                f"In image {variant + 1}, {missing} of the region's {len(by_frame)} parts got no picture "
                "and stayed unchanged.",
            )
    if draft.pictures and len(draft.pictures) != request.options.n:
        code = "fewer_images" if len(draft.pictures) < request.options.n else "more_images"
        draft.warn(code, f"You asked for {request.options.n} and got {len(draft.pictures)}.")
    return draft


class _Finisher:
    def __init__(self, request: Request, plan: Plan, draft: Draft, original: Original | None) -> None:
        self._request, self._plan, self._draft, self._held = request, plan, draft, original

    @functools.cached_property
    def _original(self) -> Original:
        assert isinstance(self._request, EditRequest)
        return self._held or Original.of(self._request, self._plan.is_generative)

    def all_covers(self) -> tuple[Cover, ...]:
        assert isinstance(self._request, EditRequest)
        return covers_in(self._request, 1, self._original.pixels)

    def covered_words(self) -> list[str]:
        boxes = boxes_of(cover for cover in self._draft.covers if not cover.is_painted)
        return covered_words(self._request.prompt, texts_under(self._original.pixels, boxes)) if boxes else []

    def decoded(self, replies: Mapping[int, Reply]) -> list[list[_ReplyPicture]]:
        """For each part of the source that was sent, the distinct pictures that came back."""
        plan, draft = self._plan, self._draft
        by_frame: list[list[_ReplyPicture]] = [[] for _ in plan.frames or [None]]
        is_alone, seen = sum(len(reply.images) for reply in replies.values()) == 1, set()
        for call, reply in replies.items():
            pictures = list(filter(None, map(_opened, reply.images)))
            if len(pictures) < len(reply.images):
                draft.warn("unreadable_image", f"{plan.provider} sent something that is not a picture.")
                draft.unanswered += [] if pictures else [call]
            index = min((call - 1) * len(by_frame) // len(plan.counts), len(by_frame) - 1)
            for picture in pictures:
                identity = index, is_alone or pixel_digest(picture.pixels)
                if identity in seen:
                    draft.warn(
                        "duplicate_image", f"{plan.provider} sent the same picture twice. It is kept once."
                    )
                else:
                    by_frame[index].append(picture)
                seen.add(identity)
        return by_frame

    def picture(self, parts: Mapping[int, _ReplyPicture]) -> Picture:
        """One output, from the answer for each frame."""
        plan, options, draft = self._plan, self._request.options, self._draft
        first = next(iter(parts.values()))
        if plan.frames:
            composer = Composer(self._request, plan, lambda: self._original)
            made = composer.composed({index: part.pixels for index, part in parts.items()})
            draft.notices += composer.notices
            draft.lock = draft.lock if composer.lock is None else composer.lock
        elif plan.is_generative and plan.region:  # a recovered output, which is blended already
            made = Composite(first.pixels, ())
        else:
            made = Composite(first.pixels, first.image.trace)
        was_clear = (plan.has_transparency and not made.kept) or options.background == "transparent"
        if was_clear and not has_alpha(first.pixels):
            draft.warn("transparency_lost", "The model returned an opaque picture, with no transparency.")
        data, media_type, raw = first.image.data, first.media_type, None
        if made.pixels is not first.pixels:
            wanted = media_type if made.redrawn is None else f"image/{options.output_format or 'png'}"
            raw, (data, media_type) = (data, media_type), encode(made.pixels, wanted)
        if options.output_format and media_type != f"image/{options.output_format}":
            draft.warn("format_differs", f"You asked for {options.output_format} and got {media_type}.")
        covers = self._covers(made)
        return Picture(
            data,
            media_type,
            size_of(made.pixels),
            self._thumbnail(made, covers),
            covers,
            made.trace,
            made.kept,
            made.lock_note,
            first.image.revised_prompt,
            raw,
            None if all(cover.is_painted for cover in covers) else pixel_digest(made.pixels),
        )

    def _covers(self, made: Composite) -> tuple[Cover, ...]:
        request, plan, covers = self._request, self._plan, self._draft.covers
        if not isinstance(request, EditRequest):
            return ()
        if plan.is_generative:
            # A model that saw a secret may have drawn it anywhere.
            may_show_more = any(not cover.is_painted for cover in covers) and not self._was_all_painted
            covers = tuple(
                replace(c, is_painted=self._is_painted(c, None if made.kept else made.redrawn))
                for c in covers
            )
        else:
            may_show_more = any(move.turns for step in made.trace or () for move in step.moves)
        source = None if plan.is_generative or not covers else self._original.pixels
        moved = [] if made.trace is None else followed(covers, made.trace, made.pixels, source)
        return merged([*moved, *(found_in(request, made.pixels) if may_show_more else ())])

    @property
    def _was_all_painted(self) -> bool:
        request = self._request
        is_as_is = isinstance(request, EditRequest) and request.options.upload_as_is
        return self._plan.server is not None and not is_as_is

    def _is_painted(self, cover: Cover, redrawn: Mask | None) -> bool:
        """Whether the output's own pixels hold the cover."""
        return cover.is_painted or all(
            box in self._plan.covered
            and (redrawn is None or redrawn[box.clipped(bounds(redrawn)).slices].all())
            for box in cover.boxes
        )

    def _thumbnail(self, made: Composite, covers: Sequence[Cover]) -> bytes | None:
        """A failure is only a warning."""
        outlined = made.redrawn
        if self._plan.region and outlined is None and (region := self._original.region):
            outlined = region.mask if size_of(region.mask) == size_of(made.pixels) else None
        try:
            max_bytes = thumbnails.CARD_BYTES // min(self._request.options.n, 2)
            return thumbnails.thumbnail(made.pixels, covers=covers, region=outlined, max_bytes=max_bytes)
        except Exception as error:
            message = f"The image is kept, but its thumbnail failed ({type(error).__name__})."
            self._draft.warn("thumbnail_failed", message)
            return None


def _opened(image: ReplyImage) -> _ReplyPicture | None:
    try:
        opened = formats.open_image(image.data, "The reply")
        media_type, pixels = formats.media_type(opened), image.pixels.value
        if pixels is None:
            pixels = decoding.as_viewed(opened, "The reply", image.data).pixels
    except InvalidImageError:
        return None
    return _ReplyPicture(image, media_type, pixels)


def _total(usages: Sequence[Usage]) -> Usage:
    def added(values: list[float | None]) -> float | None:
        known = [value for value in values if value is not None]
        return sum(known) if known else None

    return Usage(**{name: added([getattr(usage, name) for usage in usages]) for name in vars(Usage())})  # type: ignore[arg-type]


def _joined(texts: Sequence[str | None]) -> str | None:
    return "\n\n".join(dict.fromkeys(filter(None, texts))) or None
