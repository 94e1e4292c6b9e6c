"""Ticking a tick box, and clearing one."""

import cv2
import numpy as np

from nbretouch._imaging.shades import distance, median_colour, saturation
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.outline import cover
from nbretouch._vision.scene.stacks import with_icon

from ..language.clauses import Step
from ..page import Page
from ..painting.layers import Change, render
from ..painting.pen import paint, rounded_box
from ..refusal import refusal

_SMALLEST, _LARGEST = 0.8, 2.6  # units
_MARKED, _VIVID = 60, 90  # levels
_ROUND = 0.4  # of its height; with a larger radius it is a radio button
_BLUE, _GREY = (37, 99, 235), (173, 181, 189)
_TICK = (0.24, 0.52), (0.43, 0.7), (0.77, 0.31)
_FINE = 4  # times the size at which the tick is drawn


def tick(page: Page, step: Step) -> str:
    """Another box of its column shows how that looks, if one is in that state."""
    boxes = [_box_of(page, node, step.target.phrase) for node in page.find(step.target)]
    for box in (box for box in boxes if _is_ticked(page, box) == step.is_less):
        others = (it for it in page.scene.root.walk() if _is_in_its_column(it, box))
        model = next((it for it in others if _is_ticked(page, it) != step.is_less), None)
        if model:
            to = model.box.moved(0, (box.box.top + box.box.bottom - model.box.top - model.box.bottom) // 2)
            render(page, [Change(box, None), Change(model, to, is_copy=True)])
        else:
            _draw(page, box, is_ticked=not step.is_less)
    return f"{'cleared' if step.is_less else 'ticked'} {page.name(boxes)}"


def _box_of(page: Page, node: Node, phrase: str) -> Node:
    whole = with_icon(node) if isinstance(node, Text) else node
    for part in whole.held if whole.texts else [whole]:
        width, height = part.rough_box.size
        is_sized = abs(width - height) <= 2 and _SMALLEST < height / page.scene.unit < _LARGEST
        if is_sized and part.kind == "icon" and _radius(part) < _ROUND * height:
            return part
    raise refusal(f"No tick box could be made out for “{phrase}”.")


def _is_in_its_column(node: Node, box: Node) -> bool:
    if not isinstance(node, Surface) or node.kind != "icon" or node.rough_box.touches(box.rough_box):
        return False
    is_in_line = abs(node.box.left - box.box.left) + abs(node.box.right - box.box.right) <= 3
    return is_in_line and _radius(node) < _ROUND * node.box.height


def _radius(node: Node) -> float:
    outline = node.outline if isinstance(node, Surface) else None
    return max(outline.radii) if outline else node.box.height / 4


def _is_ticked(page: Page, box: Node) -> bool:
    inside = page.scene.pixels[box.box.grown(-box.box.height // 4).slices]
    return bool((distance(inside, median_colour(inside)) > _MARKED).any())


def _draw(page: Page, node: Node, *, is_ticked: bool) -> None:
    """In the colour of the page's largest strongly coloured button."""
    box, depth = node.box, rounded_box(node.box, _radius(node)).depth(node.box)
    if not is_ticked:
        paint(page, box, cover(depth), np.array(_GREY))
        paint(page, box, cover(depth - max(1, box.height // 14)), page.scene.holder(box.grown(3)).colour)
        return
    buttons = (it for it in page.scene.root.walk(with_marks=False) if it.kind == "control")
    vivid = [it for it in buttons if it.colour is not None and saturation(it.colour) > _VIVID]
    accent = max(vivid, key=lambda it: it.rough_box.area).colour if vivid else _BLUE
    paint(page, box, cover(depth), np.array(accent))
    mark = np.zeros((_FINE * box.height, _FINE * box.width), np.uint8)
    points = np.rint(np.array(_TICK) * mark.shape[::-1]).astype(np.int32)
    cv2.polylines(mark, [points], False, 255, max(2, len(mark) // 9))
    paint(page, box, cv2.resize(mark, box.size, interpolation=cv2.INTER_AREA) / 255, np.full(3, 255))
