"""Showing another tab, or entry of a menu, as the chosen one."""

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance
from nbretouch._vision.scene.holders import control_of
from nbretouch._vision.scene.items import chosen_among, peers_of
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.stacks import gap, middle, siblings, with_icon

from ..language.clauses import Step
from ..layout import spans_for
from ..page import Page
from ..painting.layers import Change, render
from ..painting.pen import paint
from ..refusal import refusal
from .arrange import one


def choose(page: Page, step: Step) -> str:
    """The fill or the underline goes over to it, and the two labels trade colours."""
    named = one(page, step.target).label
    peers = peers_of(page.scene, named) if named else []
    chosen = [each.label for each in chosen_among(peers)]
    if not named or len(chosen) != 1 or chosen[0] is None:
        raise refusal(f"No one tab or entry beside “{step.target.phrase}” shows as the chosen one.")
    old = chosen[0]
    if old.rough_box.touches(named.rough_box):
        raise refusal(f"“{step.target.phrase}” is the chosen one already.")
    fill = control_of(old)
    marks = [*(fill.children if fill else _parts(old)), *_parts(named)]
    if control_of(named) or any(isinstance(each, Surface) and each.label for each in marks):
        raise refusal("Only plain labels can trade the look of the chosen one.")
    inks = [
        (*_ink_of(page, part, label), other.colour)
        for label, other in ((old, named), (named, old))
        for part in (fill.children if fill and label is old else _parts(label))
        if part.kind != "rule"
    ]
    changes = [Change(part, None) for part in marks if part.kind != "rule" and part.parent is not fill]
    for mark in [fill] if fill else [part for part in marks if part.kind == "rule"]:
        to = _carried_over(mark.box, old, named)
        spans = spans_for(mark, 0, to.width - mark.box.width, []) if fill and to.size != mark.box.size else []
        changes.append(Change(mark, to, (spans, ()), without=mark.children))
        under = [it for it in siblings(named) if it not in marks and it.rough_box.touches(to)]
        if any(isinstance(it, Text) for it in under):
            raise refusal("Other words there would be covered.")
        changes += [Change(it, it.box) for it in under if it is not mark and it.kind != "rule"]
    render(page, changes)
    for area, coverage, colour in inks:
        paint(page, area, coverage, colour)
    return "made it the chosen one"


def _parts(label: Text) -> list[Node]:
    whole = with_icon(label)
    return whole.held or [whole]


def _ink_of(page: Page, part: Node, label: Text) -> tuple[Box, Array]:
    area, ground = part.box.grown(2).clipped(page.frame), label.ink.ground_colour
    away = distance(page.pixels[area.slices], ground) / max(1.0, float(distance(label.colour, ground)))
    return area, np.where(away < 0.08, 0, np.minimum(away, 1))


def _carried_over(box: Box, old: Text, new: Text) -> Box:
    """Down a menu it keeps its size. Along a row it keeps its padding."""
    if gap(old.rough_box, new.rough_box, 1) > 0:
        return box.moved(0, round(middle(new.line_box, 1) - middle(old.line_box, 1)))
    return box._replace(
        left=box.left + new.box.left - old.box.left, right=box.right + new.box.right - old.box.right
    )
