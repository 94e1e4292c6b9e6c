"""Finding a picture's covers, and following them through an edit to its result."""

import contextlib
import difflib
import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace

import cachetools
import numpy as np

from nbretouch._core import trace as tracing
from nbretouch._core.covers import Cover, boxes_of, merged
from nbretouch._core.errors import Fix, ImageToolsError, StoreError
from nbretouch._core.geometry import Box
from nbretouch._core.options import Level
from nbretouch._core.trace import Trace
from nbretouch._imaging.pixels import Pixels, bounds
from nbretouch._store import copies
from nbretouch._store.lineage import parent_of, run_id_of, source_of
from nbretouch._store.results import Output, StoredEdit, StoredResult

from .request import EditRequest

_LEFTOVER_CONTRAST = 0.25
"""What is left of a cover beside a bar shows nothing if it has under this share of the text's contrast."""
_SHORTEST_TELLING_WORD = 3
_SHORTEST_REPEAT, _MOST_OF_A_TEXT = 4, 0.7
"""Reading may add a neighbour's letter or mistake one, so a prompt repeats a text if it has most of it."""
_TELLING_RUN = r"\S{8}"
"""Or if it has this much of one word, such as a key."""
_IN_A_WORD = r"""[^\s"'“”‘’,;]*"""


def covers_in(
    request: EditRequest, number: int, pixels: Pixels, within: Sequence[Box] = ()
) -> tuple[Cover, ...]:
    """Everything to cover in Image `number`. With `within`, only what touches it is looked for."""
    found = (cover for box in list[Box | None](within) or [None] for cover in found_in(request, pixels, box))
    late = (
        cover
        for n, result in request.unscanned
        if n == number
        for cover in covers_of(result, result.outputs[0])
    )
    new = [*late, *_of_copied_pixels(request, number, pixels), *found] if request.redaction != "off" else []
    return merged([*request.known_covers(number), *(replace(cover, image=number) for cover in new)])


def _of_copied_pixels(request: EditRequest, number: int, pixels: Pixels) -> tuple[Cover, ...]:
    """A result that another program saved without loss has other bytes, and the same pixels."""
    picture, roots = request.pictures[number - 1], request.store_roots
    is_result = picture.resolved_path and run_id_of(picture.resolved_path)
    if is_result or not copies.any_has_size(picture.size, roots):
        return ()
    return copies.covers_of(copies.pixel_digest(pixels), picture.size, roots)


def found_in(request: EditRequest, pixels: Pixels, within: Box | None = None) -> list[Cover]:
    return scan(pixels, request.redaction, request.patterns, faces=request.covers_faces, within=within)


def scan(
    pixels: Pixels,
    level: Level,
    patterns: Sequence[re.Pattern[str]] = (),
    *,
    faces: bool = False,
    within: Box | None = None,
) -> list[Cover]:
    if level == "off":
        return []
    try:
        from nbretouch._vision.secrets import find_sensitive

        findings = find_sensitive(pixels, personal=level == "personal", patterns=patterns, within=within)
    except ImageToolsError:
        raise
    except Exception as error:
        raise ImageToolsError(
            f"The scan for secrets could not run ({type(error).__name__}: {error}), so nothing was sent.",
            "Reinstall rapidocr and onnxruntime, or pass `redact=False` if the picture holds no secrets.",
            fix=Fix.SET_UP,
        ) from error
    found = [Cover(finding.kind, finding.boxes) for finding in findings]
    if faces:
        from nbretouch._vision.objects import find_faces

        found += [Cover("face", (box,)) for box in find_faces(pixels)]
    return found


def covers_of(result: StoredResult, output: Output) -> tuple[Cover, ...]:
    """An output's covers. Those that its run did not look for are found now."""
    if not isinstance(result, StoredEdit) or result.is_scanned:
        return output.covers
    return _found_late(result.model_copy(update={"outputs": (output,)}))


def covers_before(result: StoredEdit) -> tuple[Cover, ...]:
    """The covers of a result's source, likewise, as far as that is still to be had."""
    found: list[Cover] = []
    if not result.is_scanned:
        parent = parent_of(result)
        found += covers_of(parent, parent.outputs[0]) if parent else ()
        with contextlib.suppress(StoreError):
            found += scan(source_of(result).decode().pixels, result.redaction)
    return merged([*result.covers, *found])


@cachetools.cached(
    cachetools.LRUCache(256),
    key=lambda result: (result.created_at, result.outputs[0].path),
    lock=threading.Lock(),
)
def _found_late(result: StoredEdit) -> tuple[Cover, ...]:
    (output,) = result.outputs
    pixels = output.pixels()
    moved = followed(covers_before(result), output.trace, pixels) if output.trace is not None else []
    shown = [cover for cover in moved if any(_contrast(pixels, box) for box in cover.boxes)]
    return merged([*output.covers, *shown, *scan(pixels, result.redaction)])


def followed(
    covers: Iterable[Cover], trace: Trace, output: Pixels, source: Pixels | None = None
) -> list[Cover]:
    """Where the covers are in an edit's output. With `source`, those that hide nothing now are dropped."""
    hidden, moved = tracing.back(trace, ()), []
    for cover in covers:
        boxes = []
        for box in cover.boxes:
            parts = [part.clipped(bounds(output)) for part in tracing.forward(trace, [box], cover.image)]
            blank = -1.0
            if source is not None and cover.image == 1 and (contrast := _contrast(source, box)):
                blank = _LEFTOVER_CONTRAST * contrast * any(box.touches(bar) for bar in hidden)
            boxes += [part for part in parts if part.area and (blank < 0 or _contrast(output, part) > blank)]
        moved += [replace(cover, boxes=tuple(boxes), image=1)] if boxes else []
    return moved


def texts_under(pixels: Pixels, boxes: Sequence[Box]) -> list[str]:
    """What each line says within each box. It is never stored."""
    from nbretouch._vision.text import read_text

    texts = []
    for line in read_text(pixels) if boxes else ():
        for box in boxes:
            if box.clipped(line.box).height > line.box.height / 2 or line.turned:
                inside = (box.clipped(line.span(i, i + 1)).area > 0 for i in range(len(line.text)))
                texts.append(
                    "".join(letter for letter, is_in in zip(line.text, inside, strict=True) if is_in)
                )
    return [text.strip() for text in texts if text.strip()]


def covered_words(prompt: str, covered_texts: Iterable[str]) -> list[str]:
    """The parts of a prompt that repeat covered text, as when it asks to replace a password."""
    found = []
    for text in covered_texts:
        matcher = difflib.SequenceMatcher(a=text.lower(), b=prompt.lower(), autojunk=False)
        start, _, size = matcher.find_longest_match()
        shared = text[start : start + size].strip()
        if size >= max(_SHORTEST_REPEAT, _MOST_OF_A_TEXT * len(text)) or re.search(_TELLING_RUN, shared):
            found += re.findall(_IN_A_WORD + re.escape(shared) + _IN_A_WORD, prompt, re.IGNORECASE)
    return found


def repeated_in_prompt(request: EditRequest) -> list[str]:
    """The `covered_words` of a request with no result to tell them. An unreadable picture has none."""
    try:
        pixels = request.source.decode().pixels
        return covered_words(request.prompt, texts_under(pixels, boxes_of(covers_in(request, 1, pixels))))
    except ImageToolsError:
        return []


def quotes_covered_text(request: EditRequest, quoted: str) -> bool:
    pixels = request.source.decode().pixels
    texts = texts_under(pixels, boxes_of(covers_in(request, 1, pixels)))
    words = re.findall(rf"\w{{{_SHORTEST_TELLING_WORD},}}", " ".join(texts).casefold())
    return any(word in quoted.casefold() for word in [*words, *map(str.casefold, texts)])


def _contrast(pixels: Pixels, box: Box) -> int:
    patch = pixels[box.clipped(bounds(pixels)).slices]
    return int(np.ptp(patch, axis=(0, 1)).max()) if patch.size else 0
