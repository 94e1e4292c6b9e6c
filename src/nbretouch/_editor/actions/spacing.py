"""Widening or narrowing the gap between two things, or on one side of one."""

import re

from nbretouch._core.geometry import Box
from nbretouch._vision.scene.nodes import Node
from nbretouch._vision.scene.stacks import gap, siblings

from ..language.clauses import Step
from ..layout import along, following
from ..page import Page
from ..painting.layers import Change
from ..refusal import refusal
from .arrange import carry_out, movable

_USUAL, _LEAST = 1.5, 3  # units, and pixels


def space_out(page: Page, step: Step) -> str:
    """The later of the two moves, and takes along what follows it."""
    first, second = _pair(page, step)
    axis = int(gap(first.box, second.box, 1) > gap(first.box, second.box, 0))
    first, second = sorted((first, second), key=lambda node: node.box[axis])
    now = gap(first.box, second.box, axis)
    if now < 0 or first.parent is not second.parent or second.parent is None:
        raise refusal("Those are not neighbours.")
    given = re.search(r"\d+", step.slots.get("length", ""))
    amount = int(given[0]) if given else now // 2 if step.is_less else round(_USUAL * page.scene.unit)
    amount = amount - now if "to" in step.slots else -amount if step.is_less else amount
    if now + amount < _LEAST:
        raise refusal(f"They are only {now} px apart.")
    level = [it for it in siblings(second) if axis and gap(it.rough_box, second.box, 1) < 0]
    moved = [
        second,
        *(it for it in level if it.rough_box.top >= first.box.bottom and gap(it.rough_box, first.box, 0) < 0),
    ]
    changes = [Change(node, along(node.box, axis, amount)) for node in moved]
    whole = Box.around(node.box for node in moved)
    carry_out(page, changes + following(page, second.parent, whole, axis, 1, amount), [])
    return f"made the gap {now + amount} px"


def _pair(page: Page, step: Step) -> list[Node]:
    nodes = movable(page, step.target)
    if (side := step.option) and len(nodes) == 1:
        box, sign = nodes[0].box, -1 if side == "above" else 1
        others = [
            it for it in siblings(nodes[0]) if gap(it.rough_box, box, 0) < 0 <= gap(it.rough_box, box, 1)
        ]
        others = [it for it in others if sign * (it.rough_box.top - box.top) > 0]
        nodes += sorted(others, key=lambda it: gap(it.rough_box, box, 1))[:1]
    if len(nodes) != 2:
        raise refusal("A gap is between two things.", "Name both.")
    return nodes
