"""The one renderer for changes of layout: it lifts the nodes that change, and draws them where they go."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._core.trace import Move
from nbretouch._imaging.masks import within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance, median_colour, rounded
from nbretouch._vision.scene.box_shadow import unshadowed
from nbretouch._vision.scene.ground import is_photographic
from nbretouch._vision.scene.nodes import Node, Surface, Text

from ..page import Page
from ..refusal import refusal
from .corners import with_corners
from .cutouts import Cutout, Footprint, cut_out, footprint, scaled, shadow_of, stretched

Span = tuple[int, int, int]
"""A start and an end, measured from an element's edge, and the pixels to add between them."""

_FRINGE = 3  # pixels
_NEARLY_STRAIGHT = 0.75  # of its radius, from where a rounded end is all but level
_PLAIN_SHARE = 0.4  # of a row's rim and middle; rules and words take up the rest


@dataclass(frozen=True)
class Change:
    """What becomes of one node. It is scaled to fit `to`, unless `spans` say where to stretch it.

    to: Where it goes; None removes it.
    spans: Across, and down.
    is_copy: Whether it also stays where it was.
    without: Children that are left out of it.
    clip: What it slides under the edge of.
    """

    node: Node
    to: Box | None
    spans: tuple[Sequence[Span], Sequence[Span]] = ((), ())
    radius: float | None = None
    is_copy: bool = False
    without: Sequence[Node] = ()
    clip: Box | None = None


def render(page: Page, changes: Sequence[Change]) -> None:
    """Carries out all the changes at once, and reports them."""
    changes = [part for change in changes for part in _separated(page, change)]
    for change in changes:
        if (
            change.to
            and page.region is not None
            and not page.region[change.to.clipped(page.frame).slices].all()
        ):
            raise refusal(
                "That would reach outside the region.", "Name the element in the prompt, and give no region."
            )
    # What is on a surface is lifted before the surface, and drawn after it.
    inwards = sorted(changes, key=lambda change: (len(list(change.node.ancestors())), change.is_copy))
    copies_first = sorted(enumerate(inwards), key=lambda pair: (not pair[1].is_copy, -pair[0]))
    leaving = [change.node for change in changes if not change.is_copy]
    lifted = {id(change): _lift(page, change, leaving) for _, change in copies_first}
    for change in inwards:
        if change.to:
            draw(page, _reshaped(lifted[id(change)], change, change.to), change.to, change.clip)
    moves = [move for change in changes for move in _moves(change)]
    gone = [change.node for change in changes if not change.is_copy and not any(change.spans)]
    page.report(moves, [node.box for node in gone if node.kind not in ("object", "series", "grid")])


def _separated(page: Page, change: Change) -> list[Change]:
    """On plain ground a row goes in one piece. On any other, each thing in it goes by itself."""
    node, to = change.node, change.to
    if isinstance(node, Surface) and _stretches_a_curve(node, change):
        return _stretched_in_the_middle(node, change)
    if (
        isinstance(node, Surface | Text)
        or not node.held
        or node.kind in ("icon", "series", "legend", "object")
    ):
        return [change]
    crop = page.pixels[node.box.slices][::2, ::2]
    rim = np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1], crop[len(crop) // 2]])
    is_plain = (distance(rim, median_colour(rim)) <= 2 + page.scene.noise).mean() > _PLAIN_SHARE
    if node.kind == "row" and is_plain:
        return [change]
    whole = Move.onto(node.box, to) if to else None
    return [
        Change(part, _carried(whole, part.box) if whole else None, is_copy=change.is_copy, clip=change.clip)
        for part in node.held
        if part not in change.without
    ]


def _stretches_a_curve(node: Surface, change: Change) -> bool:
    """A snug pill has no straight stretch beside its label."""
    across, down = change.spans
    if down or change.is_copy or not node.outline or not all(growth > 0 for *_, growth in across):
        return False
    straight = _NEARLY_STRAIGHT * max(node.outline.radii)
    return any(start < straight or end > node.box.width - straight for start, end, _ in across)


def _stretched_in_the_middle(node: Surface, change: Change) -> list[Change]:
    assert change.to
    box, to, spans = node.box, change.to, change.spans[0]
    half = box.width // 2
    parts = [replace(change, spans=([(half, half + 1, to.width - box.width)], ()))]
    for child in node.children:
        growth = sum(more for start, _, more in spans if box.left + start < child.box.left)
        parts.append(Change(child, child.box.moved(to.left - box.left + growth, to.top - box.top)))
    return parts


def _carried(move: Move, box: Box) -> Box:
    x, _, left, _, y, top = move.matrix
    return Box.of_size((round(box.width * x), round(box.height * y))).moved(
        round(box.left * x + left), round(box.top * y + top)
    )


def _lift(page: Page, change: Change, leaving: Sequence[Node]) -> Cutout:
    node, scene = change.node, page.scene
    mark = footprint(page.pixels, scene, node, leaving)
    crop = page.pixels[mark.area.slices].copy()
    for child in change.without:
        own = footprint(page.pixels, scene, child)
        shared = within(mark.area, own.area)
        np.copyto(crop[within(own.area, mark.area)], own.ground[shared], where=own.hole[shared][..., None])
    if not change.is_copy:
        page.erase(mark.area, mark.hole, _ground_left(crop, mark, change))
        is_covered = change.to and node.box.clipped(change.to) == node.box
        if not is_covered and is_photographic(crop, ~mark.hole):
            page.warn("patched", "It was on an uneven background, so a patch may show where it was.")
    return cut_out(crop, mark, node.box, scene.noise) if change.to else Cutout(crop, node.box)


def _ground_left(crop: Array, mark: Footprint, change: Change) -> Array:
    """A guess reaches a little beyond the edge, to leave no fringe. Where the edge stays, none is needed."""
    if not (mark.is_guessed and change.to and any(change.spans)):
        return mark.ground
    is_beside = Node("", change.to.grown(_FRINGE)).mask_in(mark.area) & (mark.body == 0)
    seen = crop if mark.shade is None else unshadowed(crop, mark.shade)
    return np.where(is_beside[..., None], seen, mark.ground)


def _reshaped(cutout: Cutout, change: Change, to: Box) -> Cutout:
    node = change.node
    for axis, spans in enumerate(change.spans):
        cutout = stretched(cutout, axis, spans) if spans else cutout
    if cutout.box.size != to.size:
        cutout = scaled(cutout, to.size, is_drawn=node.kind not in ("picture", "object"))
    if change.radius is not None and isinstance(node, Surface) and node.outline:
        cutout = with_corners(cutout, node.outline, shadow_of(node), change.radius)
    return cutout


def draw(page: Page, cutout: Cutout, to: Box, clip: Box | None = None) -> None:
    height, width = cutout.layer.shape[:2]
    area = Box(0, 0, width, height).moved(to.left - cutout.box.left, to.top - cutout.box.top)
    shown = area.clipped(clip or page.frame).clipped(page.frame)
    layer, crop = cutout.layer[within(shown, area)].astype(np.float32, copy=False), page.pixels[shown.slices]
    if not shown.area:
        return
    clear = cv2.cvtColor(1 - layer[..., 3] / np.float32(255), cv2.COLOR_GRAY2RGB)
    crop[:] = cv2.convertScaleAbs(cv2.max(cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB) + crop * clear, (0,) * 4))
    if page.alpha is not None:
        page.alpha[shown.slices] = np.maximum(page.alpha[shown.slices], rounded(layer[..., 3]))


def _moves(change: Change) -> Iterator[Move]:
    """A stretched node moves in pieces. The margin takes in the soft edge that travels with it."""
    box, to = change.node.box, change.to
    if to is None:
        return
    if not any(change.spans):
        whole = Move.onto(box, to)
        yield Move(box.grown(2), whole.matrix)
        return
    for left, right, new_left, new_right in _pieces(box.width, change.spans[0]):
        for top, bottom, new_top, new_bottom in _pieces(box.height, change.spans[1]):
            old = Box(left, top, right, bottom).moved(box.left, box.top)
            new = Box(new_left, new_top, new_right, new_bottom).moved(to.left, to.top)
            if old.area and new.area and (old != new or change.is_copy):
                yield Move.onto(old, new)


def _pieces(length: int, spans: Sequence[Span]) -> Iterator[tuple[int, int, int, int]]:
    done = shift = 0
    for start, end, growth in sorted(spans):
        yield done, start, done + shift, start + shift
        yield start, end, start + shift, end + shift + growth
        done, shift = end, shift + growth
    yield done, length, done + shift, length + shift
