"""The picture being edited, and the scene that it showed when the present clause began."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import cv2
import numpy as np

from nbretouch._core.errors import InvalidRequestError
from nbretouch._core.geometry import Box
from nbretouch._core.reports import Notice
from nbretouch._core.trace import Move, Rearrangement, forward
from nbretouch._imaging.masks import as_bytes, extent, outline_box, outlines
from nbretouch._imaging.pixels import Array, Pixels, bounds, flattened, has_alpha
from nbretouch._imaging.shades import backdrop, peak, rounded
from nbretouch._vision.query.targets import Query, Target
from nbretouch._vision.scene.ground import fill_in
from nbretouch._vision.scene.matching import Match
from nbretouch._vision.scene.nodes import Node, Text
from nbretouch._vision.scene.passages import texts_inside
from nbretouch._vision.scene.scene import CONTRIBUTORS, Scene
from nbretouch._vision.scene.selecting import Search, Selected
from nbretouch._vision.text import Line, read_text

from .reading import Known, recall, reread
from .refusal import refusal


class Page:
    """Actions draw on `pixels`, and ask `scene` what is where."""

    def __init__(
        self, source: Pixels, region: Array | None = None, references: Sequence[Pixels] = ()
    ) -> None:
        self.references = references
        """The first is Image 2. An action that pastes one reports it as `Move(..., image=2)`."""
        self.state: dict[str, Any] = {}
        """Whatever a family of operations keeps from clause to clause, under a name of its own."""
        self.checks: list[Callable[[], None]] = []
        """Called after the last clause. One may raise a refusal."""
        self.warnings: list[Notice] = []
        self.trace: list[Rearrangement] = []
        self.start_from(source, region)

    def start_from(self, source: Pixels, region: Array | None) -> None:
        self.source = source
        self.region = region
        self.pixels = source[..., :3].copy()
        self.alpha: Array | None = source[..., 3].copy() if has_alpha(source) else None
        self.frame = bounds(self.pixels)
        self.workspace = self.frame if region is None else extent(region)
        self.known: Known | None = None
        self._is_second_hand = False
        self._traced_before = len(self.trace)
        self.written: list[Box] = []
        self.subjects: list[tuple[Box | Match | Target, Query]] = []
        """What the previous clause was about, for a clause that says "it"."""
        self.look_at(source)

    def look_at(self, shown: Pixels) -> None:
        """`shown` is the result so far, and must not change."""
        self.known_scene: Scene | None = Scene(shown, lambda: self._read(shown))
        self._at_look = len(self.trace), len(self.written)

    @property
    def drawn_since_look(self) -> list[Box]:
        """Where the present clause has written or put things, which `scene` does not show."""
        steps, count = self._at_look
        moves = [move for step in self.trace[steps:] for move in step.moves]
        return self.written[count:] + [box for move in moves for box in move.forward(move.area)]

    @property
    def scene(self) -> Scene:
        """Set `known_scene` to None to have the result so far measured again."""
        if self.known_scene is None:
            self.look_at(self.result().copy())
        assert self.known_scene
        return self.known_scene

    def _read(self, shown: Pixels) -> list[Line]:
        known = self.known or recall(self.source) or (self.source, read_text(self.source))
        self._is_second_hand |= known[0] is not shown
        self.known = shown, (lines := reread(known, shown))
        return lines

    def read_afresh(self) -> None:
        """Measures the result so far as if it had never been seen."""
        shown = self.result().copy()
        self.known, self._is_second_hand = (shown, read_text(shown)), False
        self.look_at(shown)

    @property
    def lines(self) -> list[Line]:
        return cast(list[Line], self.scene.lines)

    def search(self, *, is_generous: bool = False) -> Search:
        return Search(self.scene, self.region, self.written, is_generous)

    def find(self, target: Target, *, every: bool = False) -> list[Node]:
        """The nodes that `target` means inside the region, or a refusal. With `every`, repeats all count."""
        return [each.node for each in self.select(target, every=every)]

    def select(self, target: Target, *, every: bool = False, is_generous: bool = False) -> list[Selected]:
        """As `find`, with how each node was named."""
        if target.kind in ("this", "picture"):
            return self._meant_by_this(target)
        try:
            found = self.search(is_generous=is_generous).select(target, every=every)
        except InvalidRequestError as error:
            if not self._is_second_hand:  # only a fresh reading may be the reason for a refusal
                raise refusal(error.problem, error.advice, private=error.private) from None
            self.read_afresh()
            return self.select(target, every=every, is_generous=is_generous)
        if any(each.rank.is_misread for each in found):
            self.warn(
                "near_match",
                "Some text was taken to be what was named, though it was read a letter differently.",
            )
        self.subjects = (
            [(target, Query())] if found[0].node.kind in CONTRIBUTORS else [_place_of(each) for each in found]
        )
        return found

    def _meant_by_this(self, target: Target) -> list[Selected]:
        part = target.readings[0].part
        if self.refers_back(target):
            return [
                each
                for place, query in self.subjects
                for each in self._again(place, replace(query, part=part or query.part))
            ]
        if self.region is None:
            pictures = self.search().candidates(Target(target.phrase, (Query("image"),)))
            if len(pictures) == 1 and target.phrase.lower().endswith(("image", "picture", "photo")):
                return pictures
            raise refusal(
                f"It is not clear what “{target.phrase}” means.",
                'Name the element by its text, as in the "Sign up" button, or give a region.',
            )
        search, query = self.search(), Query(part=part)
        if not part and (node := search.node_at(self.workspace)):
            return [Selected(node, query, node.label)]
        texts = texts_inside(self.scene, search.allows)
        if not texts:
            raise refusal("No text could be read in the region.")
        return [search.named(text, query) for text in texts]

    def _again(self, place: Box | Match | Target, query: Query) -> list[Selected]:
        if isinstance(place, Target):
            return self.select(place)
        if isinstance(place, Match):
            return [self.search().named(self.scene.text_at(place), query)]
        node = self.search().node_at(place) or self.search().all_at(place)
        is_label = query.part == "label" and (node.kind == "control" or len(node.texts) == 1)
        return [Selected(node.label if is_label and node.label else node, query, node.label)]

    def name(self, nodes: Sequence[Node]) -> str:
        """For a summary, which must not quote the picture."""
        kinds = {"element" if node.kind == "control" else node.kind for node in nodes}
        return f"the {kinds.pop()}" if len(nodes) == 1 else f"{len(nodes)} elements"

    @property
    def side(self) -> float:
        """How large the page looks. One that scrolls is no larger for being long."""
        return float(min(self.frame.area**0.5, 1.4 * self.frame.width))

    def refers_back(self, target: Target) -> bool:
        return bool(self.subjects) and target.phrase.lower() in ("it", "them")

    def means_workspace(self, target: Target) -> bool:
        """Whether the clause is about the region, or with no region the whole picture."""
        return target.kind in ("this", "picture") and not self.refers_back(target)

    def each_part_of_region(self) -> Iterator[Array]:
        """Narrows the region to each of its boxes in turn, where it was given as several."""
        assert self.region is not None
        whole, workspace = self.region, self.workspace
        boxes = [outline_box(shape) for shape in outlines(whole)]
        if len(boxes) < 2 or not all(whole[box.slices].all() for box in boxes):
            yield whole
            return
        for box in boxes:
            self.region, self.workspace = Node("", box).mask_in(self.frame), box
            yield self.region
        self.region, self.workspace = whole, workspace

    def allows(self, box: Box) -> bool:
        return self.search().allows(box)

    def erase(self, area: Box, mask: Array, ground: Array) -> None:
        crop = self.pixels[area.slices]
        crop[:] = cv2.copyTo(np.ascontiguousarray(ground), as_bytes(mask), crop.copy())
        if self.alpha is not None and self.alpha[area.slices].min() < 255:
            self.alpha[area.slices] = fill_in(np.dstack([self.alpha[area.slices]] * 3), mask)[..., 0]

    def report(
        self, moves: Sequence[Move] = (), cleared: Sequence[Box] = (), hidden: Sequence[Box] = ()
    ) -> None:
        """Add to the trace. Outside the region nothing is cleared, since drawing there is taken back."""
        kept = [box for box in cleared if self.region is None or self.region[box.slices].all()]
        self.trace.append(Rearrangement(tuple(moves), tuple(kept), tuple(hidden)))

    def followed(self, boxes: Sequence[Box]) -> list[Box]:
        """Boxes of `source`, and wherever parts of them have moved to since."""
        moves = [Rearrangement(step.moves) for step in self.trace[self._traced_before :]]
        return [part for box in forward(moves, boxes) if (part := box.clipped(self.frame)).area]

    def warn(self, code: str, message: str) -> None:
        if Notice(code, message) not in self.warnings:
            self.warnings.append(Notice(code, message))

    @contextmanager
    def as_seen(self) -> Iterator[None]:
        """Shows a see-through picture on its backdrop, and afterwards separates the two again."""
        if self.alpha is None or self.alpha.min() == 255:
            yield
            return
        own, colour = self.pixels, backdrop(self.source)
        before, old_alpha = flattened(np.dstack([own, self.alpha]), colour), self.alpha.copy()
        self.pixels = before.copy()
        yield
        changed = peak(self.pixels != before) | (self.alpha != old_alpha)
        offset = self.pixels[changed] - np.float32(colour)
        alpha = np.maximum(self.alpha[changed], peak(np.abs(offset)))
        own[changed] = rounded(colour + offset * (255 / np.maximum(alpha, 1))[:, None])
        self.pixels, self.alpha[changed] = own, alpha

    def result(self) -> Pixels:
        """The result so far. Whatever was drawn outside the region is taken back first."""
        if self.region is not None:
            inside = np.ascontiguousarray(self.region[self.workspace.slices]).view(np.uint8)
            self.pixels = _merged(self.source[..., :3], self.pixels, self.workspace, inside)
            if self.alpha is not None:
                self.alpha = _merged(self.source[..., 3], self.alpha, self.workspace, inside)
        return self.pixels if self.alpha is None else np.dstack([self.pixels, self.alpha])


def _merged(original: Array, edited: Array, box: Box, inside: Array) -> Array:
    merged = original.copy()
    merged[box.slices] = cv2.copyTo(edited[box.slices], inside, merged[box.slices].copy())
    return merged


def _place_of(found: Selected) -> tuple[Box | Match, Query]:
    node = found.node
    return node.match if isinstance(node, Text) else node.box, replace(found.query, text=None)
