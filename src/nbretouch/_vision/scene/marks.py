"""What is left of a picture without its text and surfaces: icons, rules and pictures with no frame."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, eroded, inset, opened, outline_box, outlines, rims, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance, median_colour

from .blocks import Block
from .nodes import Node, Surface, Text, in_order

if TYPE_CHECKING:
    from .scene import Scene

LARGEST_ICON = 5.5  # units, the height of ordinary text
_SMALLEST_ICON = 0.3
_SHORTEST_RULE = 4
_ICON_STEP = 14  # weaker edges are shadows
_RULE_STEP = 3
_PHOTOGRAPHIC = 0.2
_THICKEST_STRIPE = 0.6
_SPARSE = 0.05  # the share of their box that the lines of a grid or an axis fill
_MOST = 0.8  # of a box
_NEARLY_ALL = 0.9


class Icon(Node):
    """Any small drawing. Its children are the solid shapes in it, such as a badge on a bell."""

    def __init__(self, scene: "Scene", box: Box) -> None:
        super().__init__("icon", box)
        self.scene = scene

    @property
    def colour(self) -> Array:
        pixels, box = self.scene.pixels, self.box
        ground = median_colour(pixels[box.grown(2).clipped(self.scene.frame).slices][[0, -1]])
        crop = pixels[box.slices]
        away = distance(crop, ground)
        return median_colour(crop[away >= 0.5 * away.max()])


def with_marks(scene: "Scene", surface: Surface) -> list[Node]:
    """The parts of `surface`, and what else is drawn on it, in reading order."""
    area, unit = surface.rough_box, scene.unit
    blur = 3 + (scene.noise > 0) + unit // 10  # how far an edge shows
    free = inset(surface.block.solid, blur).copy()
    framed = [part for part in surface.held if part.kind == "picture"]
    for part in surface.held:
        free[within(part.rough_box.grown(blur - isinstance(part, Text)), area)] &= part in framed
    steps = scene.steps[area.slices]
    marked = (steps > _ICON_STEP + 2 * scene.noise) & free
    rules = [
        rule for rule in _rules((steps > _RULE_STEP) & free, area, unit) if _is_rule(scene, rule, surface)
    ]
    rules = [] if surface.kind == "control" else rules  # there, they are gloss
    for rule in rules:
        marked[within(rule.grown(2), area)] = False
    small = [block for block in surface.small_blocks if block.box.clipped(area) == block.box]
    small = [block for block in small if free[within(block.box, area)].mean() > 0.5]
    for box in [block.box for block in small] + [picture.rough_box for picture in framed]:
        marked[within(box.grown(-min(box.size) // 7), area)] = True
    marks: list[Node] = [Node("rule", rule) for rule in rules]
    parts = list(surface.held)
    for box in _blobs(marked, area, unit):
        if any(box.clipped(picture.rough_box) == box for picture in framed):
            continue
        held = [
            picture for picture in framed if picture.rough_box.clipped(box).area > picture.rough_box.area / 2
        ]
        if held and sum(picture.rough_box.grown(blur).area for picture in held) > _MOST * box.area:
            continue
        is_sprawling = any(
            part.kind == "control" and part.rough_box.clipped(box).area > _NEARLY_ALL * part.rough_box.area
            for part in parts
        )
        if is_sprawling and marked[within(box, area)].mean() < _PHOTOGRAPHIC:  # a pattern on the ground
            continue
        parts = [part for part in parts if part not in held]  # they were only pieces of this picture
        if max(box.size) > LARGEST_ICON * unit or held:
            marks.append(Node("picture" if min(box.size) > 2 * unit else "bar", box))
        else:
            marks += _icons(
                scene, box, [each for each in small if each.box.clipped(box).area > _MOST * each.box.area]
            )
    for mark in marks:
        mark.parent = surface
    return in_order(node for node in parts + marks if not _is_stripe(node, parts, blur, unit))


def _is_stripe(node: Node, others: list[Node], blur: int, unit: int) -> bool:
    """Whether it is a thin band all along one side of a card. If so, the card takes it."""
    box = node.rough_box
    if min(box.size) > _THICKEST_STRIPE * unit or isinstance(node, Text):
        return False
    for card in (each for each in others if isinstance(each, Surface) and each.label):
        own, axis = card.rough_box, int(box.height > box.width)
        is_as_long = abs(own.size[axis] - box.size[axis]) < unit and own.size[axis] > 2 * unit
        if (
            is_as_long
            and own.grown(blur + 2).clipped(box).size[axis] > _NEARLY_ALL * box.size[axis]
            and own.grown(blur + 2).touches(box)
        ):
            card.stripe = box
            return True
    return False


def _blobs(marked: Array, area: Box, unit: int) -> Iterator[Box]:
    """Marks that lie close together, without specks and without the lines of a grid."""
    join = max(1, unit // 7)
    boxes = map(outline_box, rims(dilated(marked, join))[0])
    taken: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.area):
        inner = Box(box.left + join, box.top + join, box.right - join - 1, box.bottom - join - 1)
        is_speck = max(inner.size) < _SMALLEST_ICON * unit or min(inner.size) < 2
        if is_speck or any(box.clipped(other) == box for other in taken):
            continue
        if max(inner.size) <= LARGEST_ICON * unit or marked[box.slices].mean() > _SPARSE:
            taken.append(box)
            yield inner.moved(area.left, area.top)


def _rules(marked: Array, area: Box, unit: int) -> list[Box]:
    lines = opened(marked, _SHORTEST_RULE * unit // 2, 0)
    boxes = map(outline_box, outlines(eroded(dilated(lines, 0, 1), 0, 1)))  # both edges of a thick one
    return [
        Box(box.left, box.top, box.right - 1, max(box.top + 1, box.bottom - 1)).moved(area.left, area.top)
        for box in boxes
        if box.height <= max(4, unit // 3)
    ]


def _is_rule(scene: "Scene", box: Box, surface: Surface) -> bool:
    """Whether it stands out from plain ground on both sides, and is no shadow or ripple of an edge."""
    reach = 8 if scene.noise else 3
    edges = [part.rough_box for part in surface.held if isinstance(part, Surface)] + [
        block.box for block in surface.small_blocks
    ]
    if any(
        edge.grown(reach).clipped(box).width > box.width / 2 and edge.grown(reach).touches(box)
        for edge in edges
    ):
        return False
    strip = scene.pixels[box.grown(0, 3).clipped(scene.frame).slices][:, :: 1 + box.width // 30]
    profile = np.median(strip, axis=1)
    above, below = profile - profile[0], profile - profile[-1]
    # Halfway down a shadow, it is darker than one side and lighter than the other.
    contrast = (np.minimum(np.abs(above), np.abs(below)) * (above * below > 0)).max()
    is_inside = box.grown(0, reach).clipped(surface.rough_box).height == box.height + 2 * reach
    return bool(is_inside and contrast > _RULE_STEP + 1 + np.median(distance(strip[0], profile[0])))


def _is_cut_short(scene: "Scene", solid: Box, whole: Box) -> bool:
    """In a small square photograph, an edge of what it shows can be taken for its own."""
    is_square = abs(whole.width - whole.height) <= 1 < abs(solid.width - solid.height)
    is_busy = (scene.steps[solid.slices] > _RULE_STEP).mean() > 1 - _PHOTOGRAPHIC * 2
    return bool(is_square and is_busy and whole.area / 2 < solid.area < whole.area)


def _icons(scene: "Scene", box: Box, blocks: list[Block]) -> Iterator[Node]:
    """One icon; or the solid shapes that make it up, if it is no more than those."""
    solids: list[Surface] = []
    for block in sorted(blocks, key=lambda block: -block.box.area):
        if not any(block.box.clipped(other.rough_box).area > block.box.area / 2 for other in solids):
            solids.append(Surface(scene, block))
            solids[-1].kind = "icon"
    if len(solids) == 1 and _is_cut_short(scene, solids[0].rough_box, box):
        solids = [Surface(scene, Block.of(box))]
        solids[0].kind = "icon"
    is_alike = all(solid.rough_box.area > _MOST * solids[0].rough_box.area for solid in solids)
    reached = Box.around([solid.rough_box for solid in solids] or [box]).grown(max(4, scene.unit // 8))
    if (
        solids
        and is_alike
        and box.clipped(reached) == box
        and sum(solid.rough_box.grown(2).area for solid in solids) > _MOST * box.area
    ):
        yield from solids
        return
    icon = Icon(scene, box)
    icon.held = [solid for solid in solids if not solid.block.is_hole]
    for child in icon.held:
        child.parent = icon
    yield icon
