"""Covers that go back: what a later step hid or covered is covered in the pictures before it too."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from nbretouch._core import trace as tracing
from nbretouch._core.covers import HIDDEN, Cover, beyond, boxes_of, merged
from nbretouch._core.geometry import Box, mismatch
from nbretouch._core.trace import EVERYWHERE, Move, Rearrangement, Trace
from nbretouch._imaging.pixels import Pixels, bounds
from nbretouch._store.lineage import source_of
from nbretouch._store.masking import spelling_of
from nbretouch._store.results import Output, StoredEdit, StoredResult

from .covers import covers_before, covers_of, scan, texts_under

_SAME_SHAPE = 0.01
_ALIKE = 0.6
_SHORTEST_TELLING_TEXT = 4


@dataclass
class Shown:
    """One picture of a chain, with all that must be covered in it."""

    result: StoredResult
    output: Output | None
    """None for the source of `result`."""
    covered: list[Box] = field(default_factory=list)
    is_withheld: bool = False
    """True if a later step covered something that cannot be traced back to it."""

    def pixels(self) -> Pixels:
        if self.output:
            return self.output.pixels()
        assert isinstance(self.result, StoredEdit)
        return source_of(self.result).decode().pixels


def covers_of_source(result: StoredEdit, pixels: Pixels) -> tuple[Cover, ...]:
    """What must be covered in the source when it is shown beside the result."""
    hidden = [box.clipped(bounds(pixels)) for box in result.first_output().hidden]
    return merged([*covers_before(result), *(Cover(HIDDEN, (box,)) for box in hidden if box.area)])


def not_yet_covered(output: Output, boxes: Iterable[Box]) -> list[Cover]:
    whole = Box.of_size(output.size)
    return [Cover(HIDDEN, (box,)) for box in beyond((b.clipped(whole) for b in boxes), output.covered)]


def chain_as_shown(
    chain: Sequence[StoredResult], include_source: bool
) -> tuple[list[Shown], list[re.Pattern[str]]]:
    """Each picture of a chain, oldest first, and the texts that no prompt may show.

    Every picture is scanned, since a page is made to be shared.
    """
    first, last = chain[0], chain[-1]
    earlier = [Shown(step, step.outputs[0]) for step in chain[:-1]]
    if include_source and isinstance(first, StoredEdit) and not first.parent_id:
        earlier.insert(0, Shown(first, None))
    latest, search = [Shown(last, output) for output in last.outputs], _HiddenThings(last)
    for shown, output in zip(latest[::-1], last.outputs[::-1], strict=True):
        pixels = shown.pixels()
        shown.covered += [*boxes_of(covers_of(last, output)), *search.boxes_in(pixels)]
    child, to_trace = last, list[Box]()
    for number, shown in enumerate(reversed(earlier)):
        assert isinstance(child, StoredEdit)
        later, pixels = pixels, shown.pixels()
        traced = _traced_back(child, to_trace, later, pixels)
        if traced is None:
            for each in earlier[: len(earlier) - number]:
                each.is_withheld = True
            break
        search.learn_from(pixels, traced)
        known = [
            *(boxes_of(covers_of(shown.result, shown.output)) if shown.output else ()),
            *search.boxes_in(pixels),
        ]
        to_trace = [*child.covered, *traced]
        shown.covered += [*known, *beyond(to_trace, known)]
        child = shown.result
    _pass_forward(earlier, latest)
    return earlier + latest, search.texts


class _HiddenThings:
    """What to look for in earlier pictures. It grows with each thing that a later step hid."""

    def __init__(self, last: StoredResult) -> None:
        self._edit = last if isinstance(last, StoredEdit) and last.redaction != "off" else None
        self._kinds: set[str] = set()
        self.texts: list[re.Pattern[str]] = []

    def boxes_in(self, pixels: Pixels) -> tuple[Box, ...]:
        if not (edit := self._edit):
            return ()
        found = scan(pixels, edit.redaction, (*edit._patterns, *self.texts), faces=edit.covers_faces)
        personal = scan(pixels, "personal") if self._kinds else []
        return boxes_of([*found, *(cover for cover in personal if cover.kind in self._kinds)])

    def learn_from(self, pixels: Pixels, hidden: list[Box]) -> None:
        """Whoever hid every address does not want to show one more that an earlier crop had removed."""
        if not (self._edit and hidden):
            return
        self.texts += [
            spelling_of(t) for t in texts_under(pixels, hidden) if len(t) >= _SHORTEST_TELLING_TEXT
        ]
        found = scan(pixels, "personal")
        left = {c.kind for c in found if not any(box.touches(bar) for box in c.boxes for bar in hidden)}
        self._kinds |= {cover.kind for cover in found} - left


def _pass_forward(earlier: list[Shown], latest: list[Shown]) -> None:
    """What was found in one picture may be past reading in the next, as after a flip."""
    for before, afters in zip(earlier, [*([shown] for shown in earlier[1:]), latest], strict=False):
        for after in afters:
            assert isinstance(after.result, StoredEdit) and after.output
            new = beyond(before.covered, after.result.covered)
            after.covered += [] if after.output.trace is None else tracing.forward(after.output.trace, new)


def _traced_back(edit: StoredEdit, boxes: list[Box], later: Pixels, earlier: Pixels) -> list[Box] | None:
    """The boxes, and what the edit hid, in the picture before it. None if it may have moved them unseen."""
    trace = edit.outputs[0].trace
    if trace is not None and not edit.is_generative:
        traced = tracing.back(trace, boxes)
        return None if any(step.hidden == (EVERYWHERE,) for step in trace) else traced
    after, before = bounds(later), bounds(earlier)
    boxes = beyond(boxes, edit.outputs[0].covered)  # those came from its own covers, which the caller has
    if boxes and mismatch(after.width / after.height, before.width / before.height) > _SAME_SHAPE:
        return None
    scaling: Trace = (Rearrangement((Move.onto(before, after),), (EVERYWHERE,)),)
    pairs = [(new, old) for new in boxes for old in tracing.back(scaling, [new])]
    is_in_place = all(_alike(later[new.clipped(after).slices], earlier[old.slices]) for new, old in pairs)
    return [old for _, old in pairs] if is_in_place else None


def _alike(*patches: Pixels) -> bool:
    """Whether two patches show the same thing, in any colours."""
    first, second = (
        np.asarray(Image.fromarray(patch).convert("L").resize((64, 32)), float).ravel() for patch in patches
    )
    if first.std() < 1 or second.std() < 1:
        return bool(first.std() < 1 and second.std() < 1)
    return bool(abs(np.corrcoef(first, second)[0, 1]) > _ALIKE)
