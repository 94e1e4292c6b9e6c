"""Taking things off the page."""

from collections.abc import Iterator, Sequence

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance
from nbretouch._vision.scene.ground import fill_in
from nbretouch._vision.scene.holders import button_of
from nbretouch._vision.scene.ink import Ink
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.selecting import Selected
from nbretouch._vision.scene.stacks import Stack, gap, middle, siblings, stack_of

from ..language.clauses import Step
from ..layout import closed_up, following
from ..page import Page
from ..painting.layers import Change, render
from ..painting.notifications import take_off_icon
from ..refusal import refusal
from ..typesetting.reflow import close_gap, is_set_apart
from ..wrapping import flow_of, reflowed
from .conceal import data_boxes
from .turned_text import rewrite_turned

_MAY_BE_PRIVATE = ("card", "row", "picture")


def remove(page: Page, step: Step) -> str:
    target = step.target
    if page.region is not None and page.means_workspace(target):
        _clear(page, page.workspace, page.region[page.workspace.slices])
        return "removed what was in the region"
    if target.kind == "background":
        raise refusal("A background cannot be removed.", "It can be recoloured: make the background white.")
    if target.kind == "data" and target.data:  # the scan's own boxes leave no letter behind
        for box in data_boxes(page, [target]):
            _clear(page, box, True)
            page.report(cleared=[box], hidden=[box])
        return "removed the private data"
    found = page.select(target)
    nodes = [each.node for each in found]
    private = [
        each.node.box.grown(2)
        for each in found
        if each.query.kind == "data" or (step.operation.name == "hide" and each.node.kind in _MAY_BE_PRIVATE)
    ]
    page.report(hidden=[box.clipped(page.frame) for box in private])
    may_close = not _leaves_gap(step.option) and page.region is None
    flow = flow_of(page, nodes[0]) if may_close else None
    if flow and len(flow.lines) > 1 and set(nodes) < set(flow.members):
        kept = [member for member in flow.members if member not in nodes]
        render(page, [*(Change(node, None) for node in nodes), *reflowed(page, flow, kept)[0]])
    elif may_close and len(found) == 1 and _has_its_own_line(page, found[0], step.option) and nodes[0].parent:
        render(page, [Change(nodes[0], None), *_after_a_field(page, nodes[0], nodes[0].parent, step.option)])
    elif may_close and (stack := _closing_up(page, found, step.option)):
        render(page, closed_up(page, stack, nodes))
    else:
        drawn = [node for node in nodes if not isinstance(node, Text) and not take_off_icon(page, node)]
        render(page, [*(Change(node, None) for node in drawn), *_recentred(drawn)])
        remove_texts(page, [node for node in nodes if isinstance(node, Text)], step.option)
    page.subjects = []
    return f"removed {page.name(nodes)}"


def _after_a_field(page: Page, field: Node, form: Node, option: str) -> list[Change]:
    """The rest of a form moves up, unless something stands beside the field."""
    box, others = field.box, [each.rough_box for each in siblings(field)]
    below = [each.top for each in others if each.top >= box.bottom and gap(each, box, 0) < 0]
    is_alone = not any(gap(each, box, 1) < 0 for each in others if each.height < 2 * box.height)
    may_close = is_alone or (_closes_gap(option) and field.kind == "row")
    return following(page, form, box, 1, 1, box.top - min(below)) if below and may_close else []


def _has_its_own_line(page: Page, found: Selected, option: str) -> bool:
    """As a field has, a banner, a tick box with its words, or one of two wide buttons above each other."""
    node, stack = found.node, stack_of(page.scene, found.node)
    if found.query.part == "whole":
        return not (found.query.kind == "control" and node.kind == "row" and not isinstance(node, Surface))
    if _closes_gap(option) and isinstance(node, Surface) and len(stack.members) == 1:
        return True
    if _closing_up(page, [found], option):
        return False
    is_stacked = stack.axis == 1 and len({each.box.width for each in stack.members}) < len(stack.members)
    is_on_card = bool(node.parent and node.parent.kind == "card")
    return node.kind == "control" and is_on_card and (is_stacked or found.query.noun == "checkbox")


def _recentred(gone: Sequence[Node]) -> Iterator[Change]:
    """A button's label goes to its middle when the icon beside it has gone."""
    for button in {node.parent for node in gone if node.kind == "icon" and node.parent}:
        label, rest = button.label, [it for it in button.children if it not in gone]
        if label and rest == [label] and button_of(label) is button:
            yield Change(label, label.box.moved(round(middle(button.box, 0) - middle(label.box, 0)), 0))


def _leaves_gap(option: str) -> bool:
    return option.startswith(("leav", "keep"))


def _closes_gap(option: str) -> bool:
    return option.startswith("clos")


def _closing_up(page: Page, found: Sequence[Selected], option: str) -> Stack | None:
    """The row or list that closes up. Two things side by side are not yet a row, and words are not items."""
    node, query = found[0].node, found[0].query
    is_asked = _closes_gap(option)
    is_entry = query.noun.endswith(("tab", "link", "item", "option", "entry"))
    if not (is_asked or is_entry or node.kind in ("row", "control", "card")):
        return None
    stack = stack_of(page.scene, node)
    gaps = stack.gaps
    is_regular = (
        node.kind == "row"
        or stack.is_spread
        or (is_entry and len(gaps) > 1)
        or (len(gaps) > 1 and max(gaps) - min(gaps) <= 3 + 0.3 * min(gaps))
    )
    return stack if (is_asked or is_regular) and all(stack.holds(each.node) for each in found) else None


def remove_texts(page: Page, texts: Sequence[Text], option: str = "") -> None:
    """From right to left, because closing a gap moves what follows it."""
    for text in sorted(texts, key=lambda text: -text.rough_box.left):
        first = text.match.parts[0]
        if text.is_turned:
            rest = first.line.text[: first.start] + first.line.text[first.end :].lstrip()
            rewrite_turned(page, first.line, rest.strip())
            continue
        for words, ink in zip(text.match.parts, text.inks, strict=True):
            erase_letters(page, ink)
            if _closes_gap(option) or not (_leaves_gap(option) or is_set_apart(words)):
                close_gap(page, words, ink)


def erase_letters(page: Page, ink: Ink) -> None:
    page.erase(ink.area, ink.mask, ink.ground)
    if ink.is_on_picture:
        page.warn("patched", "The text was on an uneven background, so a patch may show where it was.")


def _clear(page: Page, box: Box, mask: Array | bool) -> None:
    area = box.grown(3).clipped(page.frame)
    crop, hole = page.pixels[area.slices], np.zeros((area.height, area.width), bool)
    hole[within(box, area)] = mask
    rim = crop[dilated(hole, 2) & ~hole]
    if len(rim) < 2:
        raise refusal("The region covers the whole picture, so there is nothing to fill it from.")
    grain = distance(rim[1:], rim[:-1])
    page.erase(area, hole, fill_in(crop, hole, 6 if ((grain > 0) & (grain < 6)).mean() > 0.25 else 0))
