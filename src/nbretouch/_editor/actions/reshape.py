"""Resizing elements, and rounding their corners."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from nbretouch._core.geometry import Box, Size
from nbretouch._vision.query.targets import Target
from nbretouch._vision.scene.blocks import Block
from nbretouch._vision.scene.holders import button_of, is_inset, is_segment
from nbretouch._vision.scene.neighbours import is_on_photograph
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.outline import Outline
from nbretouch._vision.scene.portraits import is_a_face
from nbretouch._vision.scene.stacks import gap, middle, siblings, stack_of

from ..language.clauses import Step
from ..layout import along, cross_alignment, following, rearranged, spans_for
from ..page import Page
from ..painting.layers import Change, render
from ..refusal import refusal
from ..widening import room_for
from .arrange import carry_out, movable, one, require_whole, warn_if_covering
from .reframe import resize_to
from .replace import set_again

_USUAL_GROWTH = 0.2
_LEAST_SCALE, _MOST_SCALE = 0.2, 4
_SMALLEST = 4  # pixels
_EDGE = 6  # pixels by which a rough box may be short
_USUAL_RADIUS = 0.6  # units, the height of ordinary text


def resize(page: Page, step: Step) -> str:
    words = " ".join([step.option, *step.slots.values()]).lower()
    if page.means_workspace(step.target) and page.region is None and not step.other and "full" not in words:
        whole, axis = Node("picture", page.frame), _axis(words)
        size = _new_size(page, whole, words, step, None)
        return resize_to(
            page, size if axis is None else page.frame.scaled(size[axis] / page.frame.size[axis]).size
        )
    model = _size_of(page, step.other) if step.other else None
    found = page.select(step.target)
    if "font" in words or all(isinstance(each.node, Text) for each in found):
        texts = [(text, each.query) for each in found for text in each.node.texts]
        if not texts or model or re.search("wid|narrow|tall|short|height|high|long", words):
            raise refusal("Text can be made larger or smaller, but not stretched.")
        is_length = "length" in step.slots
        return set_again(
            page,
            sorted(texts, key=lambda pair: -pair[0].rough_box.left),
            lambda style: style.scaled(
                _checked(_length(words, step, style.size) / style.size if is_length else _factor(words, step))
            ),
        )
    nodes = movable(page, step.target)
    changes = [_resized(page, node, _new_size(page, node, words, step, model), words) for node in nodes]
    places = [change.to for change in changes if change.to]
    if len(changes) == 1 and not _grows_in_place(page, changes[0]):
        changes, places[0] = _with_room(page, changes[0], is_placed="full" in words)
    elif len(changes) > 1 and all(map((stack := stack_of(page.scene, nodes[0])).holds, nodes)):
        sizes = {stack.index(node): place.size for node, place in zip(nodes, places, strict=True)}
        moves, slots = rearranged(page, stack, [sizes.get(i, it) for i, it in enumerate(stack.members)])
        places = [slots[stack.index(node)] for node in nodes]
        changes = [*moves, *(replace(it, to=place) for it, place in zip(changes, places, strict=True))]
    warn_if_covering(page, changes)
    carry_out(page, changes, places)
    return f"resized {page.name(nodes)}"


def _size_of(page: Page, target: Target) -> Size:
    """Several things will do, if they are all of one size."""
    first, *rest = (node.box.size for node in movable(page, target))
    return first if all(math.dist(first, size) < _EDGE for size in rest) else one(page, target).box.size


def _factor(words: str, step: Step) -> float:
    times = re.search(r"([\d.]+) ?(?:x|×|times)(?! ?\d)", words)
    is_less = re.search("small|shrink|narrow|short|decrease|reduce|down", words)
    if times or re.search("twice|double", words):
        factor = float(times[1]) if times else 2
        return 1 / factor if is_less else factor
    if re.search("half|halve", words):
        return 0.5
    amount = _USUAL_GROWTH if step.amount is None else step.amount
    return amount if "to" in words.split() and step.amount else 1 - amount if is_less else 1 + amount


def _length(words: str, step: Step, now: float) -> float:
    """A length in pixels is the new one, or with "wider" or "by" the difference."""
    pixels = float(re.findall(r"\d+", step.slots["length"])[0])
    if not re.search(r"er\b|\bby\b", words):
        return pixels
    return now - pixels if re.search("small|shrink|narrow|short|decrease|reduce", words) else now + pixels


def _checked(factor: float) -> float:
    if not _LEAST_SCALE <= factor <= _MOST_SCALE:
        raise refusal(
            f"{factor:.0%} of the size is out of range.",
            f"Stay between {_LEAST_SCALE:.0%} and {_MOST_SCALE:.0%}.",
        )
    return factor


def _axis(words: str) -> int | None:
    return (
        0
        if re.search("wid|narrow|long", words)
        else 1
        if re.search("tall|short|height|high", words)
        else None
    )


def _new_size(page: Page, node: Node, words: str, step: Step, model: Size | None) -> Size:
    size, axis = list(node.box.size), _axis(words)
    if exact := re.search(r"(\d+) ?(?:x|×|by) ?(\d+)", words):
        model = int(exact[1]), int(exact[2])
    if "full" in words:
        outer = (node.parent or page.scene.root).box
        margin = min(
            [
                node.box.left - outer.left,
                outer.right - node.box.right,
                *(each.rough_box.left - outer.left for each in siblings(node) if each.kind != "bar"),
            ]
        )
        return outer.width - 2 * margin, size[1]
    if model:
        return (model[0] if axis != 1 else size[0]), (model[1] if axis != 0 else size[1])
    now = size[axis or 0]
    factor = _length(words, step, now) / now if "length" in step.slots else _factor(words, step)
    _checked(factor if axis is None else min(factor, _MOST_SCALE))
    if axis is None and node.parent and "length" not in step.slots:  # by as much on each side
        width, height = (max(1, length + 2 * round(length * (factor - 1) / 2)) for length in size)
        return width, height
    width, height = (
        max(1, round(length * factor)) if axis in (None, each) else length for each, length in enumerate(size)
    )
    return width, height


def _resized(page: Page, node: Node, size: Size, words: str) -> Change:
    """About its middle, but kept on its surface. A surface is stretched around what is on it."""
    box, outer = node.box, (node.parent or page.scene.root).box
    if min(size) < _SMALLEST:
        raise refusal("That would leave nothing of it.")
    is_even = abs(size[0] / box.width - size[1] / box.height) < 2.1 / min(box.size) and _axis(words) is None
    is_stretchy = isinstance(node, Surface) and node.kind not in ("picture", "icon")
    if not is_even and not is_stretchy:
        factor = size[0] / box.width if size[0] != box.width else size[1] / box.height
        size, is_even = (round(box.width * factor), round(box.height * factor)), True
    side = 0.5 if is_even or "full" in words else cross_alignment(stack_of(page.scene, node, 1))
    x = middle(outer, 0) - size[0] / 2 if "full" in words else box.left + side * (box.width - size[0])
    y = box.top if node.kind in ("card", "bar", "row") else middle(box, 1) - size[1] / 2
    to = Box.of_size(size).moved(round(x), round(y))
    if is_even and _grows_in_place(page, Change(node, to)):
        return Change(node, to)
    to = to if is_inset(node) else _clear_of_neighbours(page, node, to)
    if is_even:
        return Change(node, to)
    across, down = (
        spans_for(node, axis, size[axis] - box.size[axis], node.children)
        if size[axis] != box.size[axis]
        else []
        for axis in (0, 1)
    )
    outline = node.outline if isinstance(node, Surface) and down else None
    radius = sorted(outline.radii)[2] if outline else None  # a grip can make one corner seem rounder
    is_pill = radius is not None and 2 * radius > box.height - 3
    return Change(node, to, (across, down), size[1] / 2 if is_pill else radius or None)


def _grows_in_place(page: Page, change: Change) -> bool:
    """Whether it is scaled about its middle and touches nothing new, so that nothing else need move."""
    node, to = change.node, change.to
    assert to
    box, holder = node.box, node.parent or page.scene.root
    field = holder if is_inset(node) and not is_segment(node) else None
    holder = (field and field.parent) or holder
    is_centred = all(abs(middle(to, axis) - middle(box, axis)) <= 1 for axis in (0, 1))
    if any(change.spans) or is_segment(node) or not is_centred or to.clipped(holder.box) != to:
        return False
    others = holder.held if is_on_photograph(page.scene, box, holder) else holder.children
    near = [each for each in others if each.rough_box.touches(to.grown(_EDGE))]
    solid = [part for each in near for part in _solid_parts(each, box)]
    return not any(each.touches(to.grown(1)) and not each.touches(box) for each in solid)


def _solid_parts(node: Node, button: Box) -> list[Box]:
    """A button may lie over the empty end of a field that it is joined to, but not over what is in it."""
    box = node.box
    is_joined = gap(box, button, 0) <= 1 and abs(box.height - button.height) < _EDGE
    if isinstance(node, Surface) and is_joined and not (node.texts and all(map(button_of, node.texts))):
        return [part for child in node.children for part in _solid_parts(child, button)]
    return [box]


def _clear_of_neighbours(page: Page, node: Node, to: Box) -> Box:
    """Slides a grown box off what lies before it, and back on to its surface."""
    box, outer = node.box, (node.parent or page.scene.root).box
    for axis in (0, 1):
        level = [
            each.rough_box
            for each in siblings(node)
            if each.kind != "rule"
            and gap(each.rough_box, box, 1 - axis) < 0 <= gap(each.rough_box, box, axis)
        ]
        start = max([outer[axis], *(each[axis + 2] for each in level if each[axis] < box[axis])])
        end = min([outer[axis + 2], *(each[axis] for each in level if each[axis] > box[axis])])
        if to[axis] < min(start, box[axis]):
            to = along(to, axis, box[axis] - to[axis])
        elif to[axis + 2] > max(end, box[axis + 2]) and box[axis + 2] - to.size[axis] >= start:
            to = along(to, axis, box[axis + 2] - to[axis + 2])
    return to


def _with_room(page: Page, change: Change, is_placed: bool) -> tuple[list[Change], Box]:
    """With the moves that make room for it, and where it then is."""
    node, to = change.node, change.to
    assert to
    growth, is_stretched = to.width - node.box.width, bool(change.spans[0]) and not change.spans[1]
    if is_inset(node) and node.parent and not is_segment(node):  # at the end of a field, it grows inwards
        outer = node.parent.box
        to = to.moved(max(0, outer.left - to.left) + min(0, outer.right - to.right), 0)
        return [replace(change, to=to)], to
    if is_placed or not growth or node.kind != "control":
        return [change, *_pushed(page, change, (0, 1))], to
    room = room_for(page, node, growth, may_push=page.region is None)
    if growth > room.free:
        raise refusal("There is no room for that in the row.", "Remove something first, or ask for less.")
    spans = change.spans[0] if is_stretched else [(1, node.box.width - 1, growth)]
    changes, lead = room.stretched(spans) if is_stretched or room.whole is not node else room.opened(growth)
    to = to.moved(node.box.left - lead - to.left, 0)
    change = replace(change, to=to)
    below = [] if is_inset(node) else _pushed(page, change, (1,))
    return changes if is_stretched else [change, *changes, *below], to


def _pushed(page: Page, change: Change, axes: Sequence[int]) -> list[Change]:
    """Pushes on whatever a grown element would cover."""
    node, to = change.node, change.to
    assert to
    holder, box, pushed = node.parent or page.scene.root, node.box, []
    for axis in axes:
        strip = Box(
            *(
                box[axis + 2] if side == axis else to[side] if side == axis + 2 else box[side]
                for side in range(4)
            )
        )
        is_blocked = (
            any(each.rough_box.touches(strip) for each in siblings(node) if each.kind != "rule")
            or to[axis + 2] > holder.box[axis + 2]
        )
        if is_blocked:
            pushed += following(page, holder, box, axis, 1, to[axis + 2] - box[axis + 2])
    return pushed


def round_corners(page: Page, step: Step) -> str:
    words = " ".join([step.option, *step.slots.values()]).lower()
    nodes = page.find(step.target)
    require_whole(page, nodes)
    changes = []
    for node in (_framed(page, node) for node in nodes):
        if not isinstance(node, Surface) or not node.outline:
            raise refusal(f"“{step.target.phrase}” has no rectangular outline whose corners could change.")
        now, most = max(node.outline.radii), min(node.box.size) / 2
        if length := re.search(r"\d+", words):
            radius = float(length[0])
        elif "less" in words:
            radius = now / 2
        elif re.search("square|sharp|rectang|remove", words):
            radius = 0
        elif re.search("pill|circ|capsule|full|complete", words) or (
            words == "round" and node.kind in ("icon", "picture")
        ):
            radius = most
        else:
            radius = max(_USUAL_RADIUS * page.scene.unit, 2 * now) * (1 + bool(re.search("much|very", words)))
        if max(abs(min(radius, most) - each) for each in node.outline.radii) > 1:
            changes.append(Change(node, node.box, radius=min(radius, most)))
    if not changes:
        raise refusal("Its corners are like that already.")
    render(page, changes)
    return f"changed the corners of {page.name(nodes)}"


def _framed(page: Page, node: Node) -> Node:
    """The edge of a photograph is hard to make out where it is as pale as the page."""
    is_photo = node.kind == "picture" or (node.kind == "icon" and is_a_face(page.scene, node))
    if not is_photo or (isinstance(node, Surface) and node.outline):
        return node
    frame = Surface(page.scene, Block.of(node.box))
    frame.kind, frame.parent = node.kind, node.parent
    frame.outline = Outline(node.box, (0.0,) * 4, None, 0, page.scene.holder(node.box.grown(3)).colour)
    return frame
