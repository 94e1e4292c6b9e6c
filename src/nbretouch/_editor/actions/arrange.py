"""Moving elements, and making them change places."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nbretouch._core.geometry import Box
from nbretouch._vision.query.nouns import RELATIONS
from nbretouch._vision.query.targets import Query, Target
from nbretouch._vision.scene.holders import named_by
from nbretouch._vision.scene.items import body_of
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.stacks import Stack, is_same, middle, row_of, stack_of, with_icon

from ..language.clauses import Step
from ..layout import cross_alignment, opened_up, rearranged
from ..page import Page
from ..painting.layers import Change, render
from ..refusal import refusal
from .replace import replace_text

_WAYS = {"left": (0, -1), "right": (0, 1), "up": (1, -1), "down": (1, 1), "higher": (1, -1), "lower": (1, 1)}
_OFF_CENTRE = 0.3  # heights of a label
SIDES = {"left": (0, -1), "right": (0, 1), "above": (1, -1), "below": (1, 1)}


def movable(page: Page, target: Target) -> list[Node]:
    """A label goes with its icon. The marks of a chart are data, and stay."""
    nodes = page.find(target)
    for node in nodes:
        if node.kind in ("series", "grid"):
            raise refusal("That would change what the chart says.")
        is_part = isinstance(node, Text) and not node.match.is_whole
        if is_part and not any(is_same(node, text) for text in page.scene.root.texts):
            raise refusal(f"“{target.phrase}” is only a part of its line.", "Name the whole line.")
    return [with_icon(_with_its_signs(node)) if isinstance(node, Text) else node for node in nodes]


def _with_its_signs(text: Text) -> Text:
    """Such as the ">" after a link."""
    *first, last = text.match.parts
    signs = re.compile(r" ?[>›»→]+$").match(last.line.text, last.end)
    if not signs:
        return text
    return text.scene.text_at(replace(text.match, parts=(*first, replace(last, end=signs.end()))))


def one(page: Page, target: Target | None) -> Node:
    assert target
    nodes = movable(page, target)
    if len(nodes) > 1:
        raise refusal(f"“{target.phrase}” is {len(nodes)} things, and one is needed here.")
    return nodes[0]


def require_whole(page: Page, nodes: Sequence[Node]) -> None:
    """Refuses a button that the top or foot of the picture cuts off, which puts its label off centre."""
    for node in nodes:
        if node.kind == "control" and node.label:
            box, label = node.box, node.label.line_box
            above, below = label.top - box.top, box.bottom - label.bottom
            is_cut = (box.top == 0 and below - above > _OFF_CENTRE * label.height) or (
                box.bottom == page.frame.bottom and above - below > _OFF_CENTRE * label.height
            )
            if is_cut:
                raise refusal("The edge of the picture cuts it off, so its shape is not known.")


def side_of(words: str) -> str:
    """The key of `RELATIONS` that these words spell."""
    return next((name for name, pattern in RELATIONS.items() if re.fullmatch(pattern, words.lower())), "")


def move(page: Page, step: Step) -> str:
    anchor = one(page, step.other) if step.other else None
    nodes = movable(page, step.target)
    whole = Box.around(node.box for node in nodes)
    if anchor and "relation" in step.slots:
        if len(nodes) > 1 or is_same(anchor, nodes[0]):
            raise refusal("One thing can be moved beside another, different thing.")
        changes, place = _beside(page, nodes[0], anchor, step.slots["relation"].lower())
        carry_out(page, changes, [place])
        return f"moved {page.name(nodes)}"
    if "shift" in step.slots:
        x, y = _shift(page, " ".join(step.slots.values()).lower())
    else:
        corner = step.slots.get("corner", "left" if "flush" in step.slots else "centre").lower()
        if not anchor and (reordered := _to_the_end(page, nodes, corner)):
            carry_out(page, reordered[0], [reordered[1]])
            return f"moved {page.name(nodes)}"
        x, y = _to_corner(page, nodes[0], whole, corner, anchor, is_inside="flush" not in step.slots)
    require_whole(page, nodes if y else [])
    changes = [Change(node, node.box.moved(x, y)) for node in nodes]
    warn_if_covering(page, changes)
    carry_out(page, changes, [node.box.moved(x, y) for node in nodes])
    return f"moved {page.name(nodes)} by ({x}, {y}) px"


def _shift(page: Page, words: str) -> tuple[int, int]:
    shift = [0, 0]
    ways = re.findall("|".join(_WAYS), words)
    numbers = [int(number) for number in re.findall(r"\d+", words)] or [
        page.scene.unit * (1 if re.search("bit|little|slight|touch", words) else 2)
    ]
    for way, number in zip(ways, numbers * 2, strict=False):
        axis, sign = _WAYS[way]
        shift[axis] += sign * number
    return shift[0], shift[1]


def _to_the_end(page: Page, nodes: Sequence[Node], corner: str) -> tuple[list[Change], Box] | None:
    """To move a row to the top is to put it first."""
    node = nodes[0]
    is_first = corner in ("top", "start", "beginning", "front", "first")
    if len(nodes) > 1 or not (is_first or corner in ("bottom", "end", "last")):
        return None
    axis = 1 if corner in ("top", "bottom") else None
    if (
        corner in ("first", "last")
        and node.parent
        and node.parent.label
        and is_same(node.parent.label, node.label or node)
    ):
        node = node.parent if node.parent.kind in ("card", "row", "control") else node
    stack = stack_of(page.scene, node, axis)
    if len(stack.members) < 2 or not stack.holds(node):
        return None
    own, body = stack.members[stack.index(node)], body_of(page.scene, stack)
    if own not in body:
        return None
    members = [member for member in stack.members if member is not own]
    index = stack.members.index(body[0 if is_first else -1])
    changes, places = rearranged(page, stack, [*members[:index], own, *members[index:]])
    return changes, places[index]


def _to_corner(
    page: Page, node: Node, box: Box, corner: str, anchor: Node | None, is_inside: bool
) -> tuple[int, int]:
    holder = anchor or node.parent or page.scene.root
    outer = holder.box
    if is_inside:
        insets = [
            min(each.rough_box.left - outer.left, outer.right - each.rough_box.right)
            for each in holder.children
            if not each.rough_box.touches(box)
        ]
        margin = min([each for each in insets if each > 3] or [page.scene.unit])
        outer = outer.grown(-margin, -min(margin, max(0, (outer.height - box.height) // 2)))
    sides = [
        0 if re.search(start, corner) else 1 if re.search(end, corner) else None
        for start, end in (("left|start|front|beginning", "right|end"), ("top|upper", "bottom|lower"))
    ]
    centred = int("vertical" in corner)
    places = [
        0.5 if side is None and axis == centred and re.search("cent|middle|ally", corner) else side
        for axis, side in enumerate(sides)
    ]
    x, y = (
        0 if side is None else round(outer[axis] + side * (outer.size[axis] - box.size[axis]) - box[axis])
        for axis, side in enumerate(places)
    )
    return x, y


def _beside(page: Page, node: Node, anchor: Node, words: str) -> tuple[list[Change], Box]:
    """Within one row or list this changes the order. Otherwise room is made beside `anchor`."""
    if node.kind == "row" and anchor.kind != "row":
        anchor = row_of(page.scene, anchor)
    if node.kind == "card" and isinstance(anchor.label, Text) and not isinstance(anchor, Surface):
        card = named_by(page.scene, anchor.label, Query("panel", noun="card"))
        anchor = card if card and card not in node.ancestors() else anchor
    stack, index = place_beside(page, anchor, words)
    is_entry = isinstance(node.label, Text) and not (
        isinstance(anchor, Surface) and isinstance(node, Surface)
    )
    if not stack.holds(node) and stack.axis and is_entry and node.kind != "row":
        rows = stack_of(page.scene, row_of(page.scene, anchor))
        own = row_of(page.scene, node)
        if rows.holds(own) and not is_same(own, row_of(page.scene, anchor)) and len(own.texts) > 1:
            return _beside(page, own, anchor, words)
    if stack.holds(node):
        items = list(stack.members)
        own = stack.members[stack.index(node)]
        items.insert(index, own)
        del items[stack.index(node) + (index <= stack.index(node))]
        changes, places = rearranged(page, stack, items)
        return changes, places[items.index(own)]
    changes, place = opened_up(page, stack, index, node.box.size)
    return [*(change for change in changes if not is_same(change.node, node)), Change(node, place)], place


def place_beside(page: Page, anchor: Node, words: str) -> tuple[Stack, int]:
    """The row or list to put something in, and at which place in it."""
    relation = side_of(words)
    axis, sign = SIDES.get(relation, (None, 1))
    if words in ("before", "after"):
        axis = None
    if relation == "near" and anchor.kind != "row":
        axis = 0
    stack = stack_of(page.scene, anchor, axis)
    if axis is None and len(stack.members) == 1 and anchor.box.width > 0.45 * stack.container.box.width:
        stack = replace(stack, axis=1)
    return stack, stack.index(anchor) + (sign > 0)


def swap_places(page: Page, step: Step) -> str:
    if step.other is None:
        nodes = movable(page, step.target)
    elif (new := _as_new_text(page, step.other)) is not None:
        return replace_text(page, replace(step, text=new))
    else:
        nodes = [one(page, step.target), one(page, step.other)]
    if len(nodes) != 2 or nodes[0].box.clipped(nodes[1].box).area > min(node.box.area for node in nodes) / 2:
        raise refusal("Two separate things are needed for a swap.")
    if any(node.kind == "row" for node in nodes):
        nodes = [row_of(page.scene, node) if node.kind != "row" else node for node in nodes]
    first, second = nodes
    stacks = (stack_of(page.scene, first, axis) for axis in (0, 1))
    stack = next((each for each in stacks if each.holds(first) and each.holds(second)), None)
    if stack and (stack.axis == 0 or isinstance(first, Surface) or first.kind == "row"):
        items, one_place, other_place = list(stack.members), stack.index(first), stack.index(second)
        items[one_place], items[other_place] = items[other_place], items[one_place]
        changes = rearranged(page, stack, items)[0]
    else:
        changes = [Change(own, _in_place_of(page, own, other)) for own, other in (nodes, nodes[::-1])]
        warn_if_covering(page, changes)
    carry_out(page, changes, [])
    return "swapped 2 elements"


def _as_new_text(page: Page, other: Target) -> str | None:
    """'Swap "A" with "B"' asks for new text when there is no B."""
    query = other.readings[0] if other.readings else None
    return query.text if query and query.kind == "any" and not page.search().candidates(other) else None


def _in_place_of(page: Page, node: Node, other: Node) -> Box:
    """Aligned as `other` was. Two labels also keep to their lines."""
    old, side = other.box, cross_alignment(stack_of(page.scene, other, 1))
    x, y = old.left + side * (old.width - node.box.width), middle(old, 1) - node.box.height / 2
    if isinstance(node, Text) and isinstance(other, Text):
        y = old.top
    return Box.of_size(node.box.size).moved(round(x), round(y))


def warn_if_covering(page: Page, changes: Sequence[Change]) -> None:
    moving = [change.node.rough_box.grown(2) for change in changes]
    for change in changes:
        to = (change.to or change.node.box).grown(-2)
        holder = page.scene.holder(to)
        others = [
            each.rough_box
            for each in holder.children
            if each.kind != "rule" and each not in change.node.ancestors()
        ]
        if any(
            box.touches(to) and not any(box.clipped(own).area > box.area / 2 for own in moving)
            for box in others
        ):
            page.warn("overlap", "It now covers part of something else.")


def carry_out(page: Page, changes: Sequence[Change], places: Sequence[Box]) -> None:
    for change in changes:
        to, was = change.to, change.node.box
        if (
            to
            and not change.clip
            and to.clipped(page.frame).area < min(to.area, was.clipped(page.frame).area)
        ):
            raise refusal("That would put it outside the picture.")
    render(page, changes)
    page.subjects = [(place, query) for place, (_, query) in zip(places, page.subjects, strict=False)]
