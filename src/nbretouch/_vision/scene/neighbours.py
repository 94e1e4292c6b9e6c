"""What lies level with something, and how far the free ground reaches on each side of it."""

from collections.abc import Iterator

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, opened, within

from .matching import Words
from .nodes import Node, Text
from .scene import Scene
from .stacks import gap

_EDGE_STEP = 7  # a smaller one is a gradient or a shadow
_RIPPLE_STEPS, _RIPPLE_REACH = 2.5, 6  # times the noise, and pixels
_GRAIN_REACH, _GRAINY = 10, 0.25  # units to each side, and the share of them that is uneven
_ICON_STEP, _LEAST_INK = 70, 0.15  # the steps that an icon on a photograph has, and their share of it
_RULE_LENGTH = 2  # heights of the row; a longer line runs along it, and is in nobody's way


def is_on_photograph(scene: Scene, box: Box, holder: Node) -> bool:
    """Whether the ground on both sides of `box` has grain, even where there are no clear edges."""
    strip = box.grown(_GRAIN_REACH * scene.unit, 0).clipped(holder.rough_box)
    if holder.kind == "picture" or not strip.area:
        return holder.kind == "picture"
    steps = scene.steps[strip.slices]
    is_free = np.ones(steps.shape, bool)
    for each in (box, *(node.rough_box for node in holder.held)):
        is_free[within(each.grown(scene.unit), strip)] = False
    is_free &= ~dilated(steps > _ICON_STEP, _RIPPLE_REACH)
    return bool(is_free.any() and (steps[is_free] > 1 + scene.noise / 2).mean() > _GRAINY)


def _is_plain_icon(scene: Scene, node: Node) -> bool:
    steps = scene.steps[node.rough_box.slices]
    return node.kind == "icon" and bool((steps > _ICON_STEP).mean() > _LEAST_INK)


def level_with(scene: Scene, box: Box, holder: Node) -> Iterator[Node]:
    """What is on `holder` in the rows of `box`. Text comes a word at a time, with its lone signs."""
    things = [each for each in holder.children if not isinstance(each, Text)]
    things = [each for each in things if gap(each.rough_box, box, 1) < 0 and each.kind != "rule"]
    if things and is_on_photograph(scene, box, holder):  # where only the plainest marks are things
        things = [each for each in things if each in holder.held or _is_plain_icon(scene, each)]
    yield from (each for each in things if gap(each.rough_box, box, 0) > -min(3, box.width))
    for line in scene.lines:
        if gap(line.box, box, 1) < -min(line.box.height, box.height) / 3:
            words = (word for word in Words.of(line).split() if scene.holder(word.box) is holder)
            yield from (Text.of(scene, word) for word in words)


def walls(scene: Scene, box: Box, holder: Node) -> tuple[int, int]:
    """The columns at which the free ground left and right of `box` ends."""
    outer = holder.rough_box
    others = [each.rough_box for each in level_with(scene, box, holder)]
    lefts = [outer.left, *(each.right for each in others if each.right <= box.left + 1)]
    rights = [outer.right, *(each.left for each in others if each.left >= box.right - 1)]
    if not is_on_photograph(scene, box, holder):  # upright rules and the lines of a chart are no nodes
        strip = box._replace(left=0, right=scene.frame.right).clipped(scene.frame)
        edges = scene.steps[strip.slices] > _EDGE_STEP + _RIPPLE_STEPS * scene.noise
        taken = np.flatnonzero((edges & ~opened(edges, _RULE_LENGTH * box.height, 0)).any(axis=0))
        own = box.grown(
            max(box.height // 4, 2 + _RIPPLE_REACH * (scene.noise > 0))
        )  # with its bevel or ripples
        lefts += taken[taken < own.left].tolist()
        rights += taken[taken > own.right].tolist()
    return max(lefts), min(rights)
