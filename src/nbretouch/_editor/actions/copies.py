"""Putting a copy of an element into a row or list, with words of its own."""

from collections.abc import Sequence
from dataclasses import replace

from nbretouch._core.errors import InvalidRequestError
from nbretouch._core.geometry import Box, Size
from nbretouch._vision.query.targets import Query
from nbretouch._vision.scene.holders import button_of, remoteness
from nbretouch._vision.scene.ink import Ink
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.stacks import Stack, bands_of, gap, middle

from ..layout import cross_alignment, opened_up, rearranged, spans_for
from ..page import Page
from ..painting.layers import Change, render
from ..refusal import refusal
from ..typesetting.font_match import Setting
from ..typesetting.writing import able_to_write, setting_of, write
from ..wrapping import Flow, flow_of, reflowed
from .arrange import place_beside, side_of


def place_for(page: Page, anchor: Node, relation: str, size: Size) -> tuple[Stack, int]:
    """Unless a side is given, it goes after `anchor`. With no room there, the row wraps or it goes below."""
    stack, index = place_beside(page, anchor, relation or "after")
    flow = flow_of(page, anchor) if stack.axis == 0 else None
    wrapped = flow and (flow, flow.index(anchor) + index - stack.index(anchor))
    if wrapped and len(wrapped[0].lines) > 1:
        return wrapped
    try:
        rearranged(page, stack, [*stack.members, size])
    except InvalidRequestError:
        if wrapped:
            return wrapped
        if stack.is_spread or (relation and side_of(relation) != "near"):
            raise
        return place_beside(page, anchor, "below")
    return stack, index


def room_at(page: Page, stack: Stack, index: int, size: Size) -> tuple[list[Change], Box]:
    """The changes that make room for something new, and its box."""
    if not isinstance(stack, Flow):
        return opened_up(page, stack, index, size)
    changes, places = reflowed(page, stack, [*stack.members[:index], size, *stack.members[index:]])
    return changes, places[index]


def size_for(page: Page, model: Node, texts: Sequence[str]) -> Size:
    """A button or a tab is as wide as its label needs. Those of one width keep it."""
    box = model.box
    if not texts or model.kind not in ("control", "text") or not model.label:
        return box.size
    text, setting = setting_for(page, model.label, texts[0])
    width = round(setting.style.width(text))
    if not isinstance(model, Surface):
        is_above = all(
            gap(part.box, model.label.box, 1) >= 0 for part in model.held if part is not model.label
        )
        return (
            max([width, *(part.box.width for part in model.held if part.kind == "icon")])
            if is_above
            else box.width - model.label.box.width + width
        ), box.height
    padding = box.width - Box.around(child.box for child in model.children).width
    if padding > 4 * setting.style.size:
        return max(box.width, width + round(2 * setting.style.size)), box.height
    return max(width + padding, box.height), box.height


def insert_copy(page: Page, stack: Stack, index: int, model: Node, texts: Sequence[str], size: Size) -> Box:
    changes, place = room_at(page, stack, index, size)
    box = model.box
    if stack.holds(model) and not isinstance(stack, Flow):  # a copy keeps to its model's line
        place = (
            place.moved(0, box.top - place.top)
            if stack.axis == 0
            else place.moved((box.left - place.left) * (size == box.size), 0)
        )
    labels = _labels(model, len(texts))
    is_button = (
        isinstance(model, Surface) and model.kind == "control" and bool(labels and button_of(labels[0]))
    )
    views = [page.frame, *(each.clip for each in changes if each.clip)]
    buttons = [
        it.to
        for it in changes
        if it.to and it.node in stack.members and it.node.label and button_of(it.node.label)
    ]
    if any(each.clipped(view) != each for view in views for each in [place, *buttons * is_button]):
        raise refusal("There is no room for it on the screen.", "Remove something first.")
    without = model.children if is_button else labels
    sides = [0.5 if is_button else _side_of_label(stack, model, label) for label in labels]
    if isinstance(model, Surface):
        kept = [child for child in model.children if child not in without]
        spans = spans_for(model, 0, size[0] - box.width, kept) if size[0] != box.width else []
        changes.append(Change(model, place, (spans, ()), is_copy=True, without=without))
    elif model.kind == "control" and any(
        label.parent in model.held for label in labels
    ):  # a field with a label, and words in it too
        changes += [
            Change(
                part,
                part.box.moved(place.left - box.left, place.top - box.top),
                is_copy=True,
                without=part.texts,
            )
            for part in model.held
            if part not in labels
        ]
    elif model not in labels:
        shift = (size[0] - box.width) // 2 * (0.5 in sides)
        changes.append(
            Change(
                model,
                Box.of_size(box.size).moved(place.left + shift, place.top),
                is_copy=True,
                without=without,
            )
        )
    render(page, changes)
    for label, text, side in zip(labels, texts, sides, strict=True):
        text, setting = setting_for(page, label, text)
        width = setting.style.width(text)
        x = setting.x + place.left - box.left + side * (label.box.width - width + place.width - box.width)
        x = middle(place, 0) - width / 2 if is_button else x
        write(
            page,
            text,
            replace(setting, x=x, baseline=setting.baseline + place.top - box.top),
            _lined(label, place.top - box.top),
        )
    page.subjects = [(place, Query())]
    return place


def _lined(label: Text, drop: int) -> Ink | None:
    """Its ink, moved down, if a copy is to have its underline."""
    ink = label.ink
    if not ink.underline:
        return None
    return replace(ink, underline=ink.underline.moved(0, drop), area=ink.area.moved(0, drop), shadow=None)


def how_far(anchor: Node, node: Node) -> float:
    return remoteness(node.rough_box, anchor.rough_box, 1)


def setting_for(page: Page, old: Text, new: str) -> tuple[str, Setting]:
    setting = page.scene.measured(_settings).get(old.rough_box) or setting_of(
        page, old.match.parts[0], old.ink
    )
    page.scene.measured(_settings)[old.rough_box] = setting
    new = new.upper() if old.text.isupper() and len(old.text) > 2 else new
    return new, replace(setting, style=able_to_write(page, new, setting.style))


def _settings(_: object) -> dict[Box, Setting]:
    return {}


def _labels(model: Node, count: int) -> list[Text]:
    """The texts of `model` that new ones replace: its label, or its cells from left to right."""
    texts = sorted(
        (text for text in model.texts if not (text.parent and text.parent.kind == "picture")),
        key=lambda text: text.rough_box.left,
    )
    if count > len(texts):
        raise refusal(f"There is room for {len(texts)} texts in it, not {count}.")
    worded = [text for text in texts if model.kind == "row" and text.text[:3].isalpha()]
    is_one_line = len(bands_of(texts, 1)) == 1  # there, a figure in larger type is no title
    title = worded[0] if worded and is_one_line else model.label
    return [title] if count == 1 and title else texts[:count]


def _side_of_label(stack: Stack, model: Node, label: Text) -> float:
    """0, 0.5 or 1, for how it is aligned: as the others in its column are, or else by its place."""
    box = label.box
    if any(0 < box.left - it.rough_box.right < 2 * box.height for it in model.children if it.kind == "icon"):
        return 0
    column = [text for member in stack.members for text in member.texts if gap(text.rough_box, box, 0) < 0]
    column = [text for text in column if 0.8 < text.font_size / label.font_size < 1.25]
    if stack.axis and any(abs(text.box.width - box.width) > 4 for text in column):
        return cross_alignment(replace(stack, members=[*column]))
    is_centred = abs(middle(box, 0) - middle(model.box, 0)) < 3 + 0.02 * model.box.width
    return 0.5 if is_centred and (model is not label or not stack.axis) else 0
