"""Making new text fit where old text was, without ever touching a neighbour."""

import math
from dataclasses import dataclass, replace

from nbretouch._core.geometry import Box
from nbretouch._vision.scene.nodes import Surface
from nbretouch._vision.scene.stacks import gap

from ..page import Page
from ..painting.layers import render
from ..widening import Room, room_for
from .lettering import Style
from .row import Row

_SLIGHT_SHRINK, _MOST_SHRINK, _SMALLEST_SIZE = 0.88, 0.6, 8
_PADDING = 0.45  # ems kept clear beside a neighbour
_USUAL_PADDING, _WIDEST_PADDING = 1.2, 3.7  # ems; a button with more on each side has a width of its own
_LOOSE_PADDING = 1.8  # ems; with more, any other button of its size is a sign of that too
_LEAST_GROWTH = 0.3
_MOST_WORDS = 5
_WIDENED = "The new text did not fit, so its button was widened."
_OBLONG = 1.3  # of its height; a narrower button is a disc or a square, and stays one


@dataclass(frozen=True)
class Slot:
    """The place that the old text leaves. `side` is 0 for left-aligned, 0.5 for centred and 1 for right."""

    row: Row
    x: float
    width: float
    side: float


def fit(
    page: Page, slot: Slot, style: Style, text: str, button: Surface | None, may_push: bool
) -> tuple[Slot, Style, str]:
    """Tries in turn: in a button that follows its label, as it is, in a wider button, smaller, cut short."""
    left, right = _free_space(page, slot.row, style.size, button)
    room = slot.width + (2 * min(left, right) if slot.side == 0.5 else left if slot.side else right)
    growth = round(style.width(text) - slot.width)
    if button and growth and may_push and page.region is None and _hugs(button, slot.row, style.size):
        around = room_for(page, button, growth)
        if growth <= around.free and not around.is_full:
            if style.width(text) > room:
                page.warn("text_fit", _WIDENED)
            return _refitted(page, slot, button, around, growth), style, text
    if style.width(text) <= room:
        return slot, style, text
    if button:
        growth -= max(0, round(button.box.width - slot.row.run.width - 2 * _USUAL_PADDING * style.size))
        around = room_for(page, button, growth, may_push=may_push and page.region is None)
        growth = min(growth, around.free) if style.width(text) * _SLIGHT_SHRINK > room else growth
        if _LEAST_GROWTH * style.size < growth <= around.free:
            page.warn("text_fit", _WIDENED)
            slot, room = _refitted(page, slot, button, around, growth), room + growth
            if style.width(text) <= room + 1:
                return slot, style, text
    factor = max(_MOST_SHRINK, _SMALLEST_SIZE / style.size, 0.99 * room / style.scaled(0.999).width(text))
    style = style.scaled(min(factor, 0.999))
    if style.width(text) <= room:
        page.warn(
            "text_fit", f"The new text did not fit, so it was set at {min(factor, 0.99):.0%} of the size."
        )
        return slot, style, text
    page.warn("text_fit", "The new text did not fit, even when smaller, so it was cut short.")
    return slot, style, _cut_short(style, text, room)


def _free_space(page: Page, row: Row, size: float, button: Surface | None) -> tuple[float, float]:
    left, right = row.left_wall, row.right_wall
    if button:
        left, right = max(left, button.box.left), min(right, button.box.right)
    start = max(left + _PADDING * size, page.workspace.left)
    end = min(right - _PADDING * size, page.workspace.right)
    return max(0, row.run.left - start), max(0, end - row.run.right)


def _cut_short(style: Style, text: str, room: float) -> str:
    for length in range(min(len(text), int(len(text) * room / style.width(text)) + 3), 0, -1):
        if style.width(short := text[:length].rstrip() + "…") <= room:
            return short
    return "…" if style.width("…") <= room else ""


def _hugs(button: Surface, row: Row, size: float) -> bool:
    """Whether its width comes from its label, and not from its column or from the buttons around it."""
    box, holder = button.box, button.parent
    if not (button.outline and holder) or box.width < _OBLONG * box.height:
        return False
    if len(button.text.split()) > _MOST_WORDS:  # a notice
        return False
    padding = min(row.run.left - box.left, box.right - row.run.right)
    reach = 2 * box.height if padding < _LOOSE_PADDING * size else math.inf
    is_one_of_a_size = any(
        other is not button
        and other.kind == "control"
        and other.label
        and max(gap(other.rough_box, box, 0), gap(other.rough_box, box, 1)) < reach
        and abs(Box.around(text.rough_box for text in other.texts).width - row.text.width) > _PADDING * size
        and abs(other.rough_box.width - box.width) < size
        and math.dist(other.box.size, box.size) < 1.5
        for other in holder.held
    )
    return padding < _WIDEST_PADDING * size and not is_one_of_a_size


def _refitted(page: Page, slot: Slot, button: Surface, room: Room, growth: int) -> Slot:
    """Stretches or squeezes the button where its label was."""
    row, box = slot.row, button.box
    corner = min(round(max(button.outline.radii)) if button.outline else 0, (box.width - 1) // 2)
    start = min(max(row.text.left - box.left, corner), box.width - corner - 1)
    end = max(start + 1, min(row.text.right - box.left, box.width - corner))
    growth = max(growth, start - end, min(0, box.height - box.width))
    changes, lead = room.stretched([(start, end, growth)])
    render(page, changes)
    text = row.text._replace(left=row.text.left - lead, right=row.text.right - lead + growth)
    row = replace(
        row, text=text, run=row.run._replace(left=row.run.left - lead, right=row.run.right - lead + growth)
    )
    shapes = (each.moved(-lead + growth * (each.left > slot.row.text.left), 0) for each in row.shapes)
    return Slot(replace(row, shapes=tuple(shapes)), slot.x - lead, slot.width + growth, 0.5)
