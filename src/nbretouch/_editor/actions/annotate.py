"""Drawing attention to something: a highlight, a box or a ring."""

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import legible_on
from nbretouch._imaging.masks import positions
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import luma, median_colour, mix, rounded
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.outline import cover

from ..language.clauses import Step
from ..page import Page
from ..painting.pen import RED, paint, pen_width, rounded_box
from ..painting.repaint import repaint_ground
from ..refusal import refusal
from ..typesetting.fonts import plain_face
from ..typesetting.lettering import Style

_YELLOW = (255, 224, 64)


def highlight(page: Page, step: Step) -> str:
    colour = np.array(step.colour.rgb if step.colour else _YELLOW, np.float32)
    if page.region is not None and page.means_workspace(step.target):
        _tint(page, page.workspace, colour)
        return "highlighted the region"
    nodes = page.find(step.target, every=True)
    pale = (
        mix(colour, np.full(3, 255), np.array(0.55)) if luma(colour) < 170 else colour
    )  # as a highlighter is
    for node in nodes:
        if node.kind in ("row", "column") and (step.colour or node.kind == "column"):
            _tint(page, node.box, pale)
            continue
        if not isinstance(node, Text):
            _ring(page, node.box, _radius(node), colour, 2 * pen_width(page), gap=0)
            continue
        for ink in node.inks:
            area = ink.box.grown(max(2, ink.box.height // 6), max(2, ink.box.height // 4)).clipped(page.frame)
            crop = page.pixels[area.slices]
            inside = np.ones(crop.shape[:2], bool)
            painted = repaint_ground(crop, inside, ink.ground_colour, pale, 2 * ink.box.height, ink.noise)
            crop[:] = rounded(mix(crop, painted, cover(rounded_box(area, area.height / 7).depth(area))))
    return f"highlighted {page.name(nodes)}"


def _tint(page: Page, box: Box, colour: Array) -> None:
    """As a highlighter would, so that stripes, rules and badges still show."""
    crop = page.pixels[box.slices]
    is_light = luma(median_colour(crop)) > 128
    crop[:] = rounded(crop * (0.4 + 0.6 * colour / 255) if is_light else crop * 0.65 + 0.35 * colour)


def underline(page: Page, step: Step) -> str:
    texts = [text for node in page.find(step.target) for text in node.texts if not text.is_turned]
    if not texts:
        raise refusal(f"“{step.target.phrase}” has no level text to underline.")
    for text in texts:
        for ink in text.inks:
            width = max(1, round(text.font_size / 14))
            top = (ink.box.top + ink.box.bottom) // 2 if step.option else ink.box.bottom + width
            line = ink.box._replace(top=top, bottom=top + width)
            page.pixels[line.clipped(page.frame).slices] = (
                step.colour.rgb if step.colour else rounded(ink.colour)
            )
    return f"{'struck out' if step.option else 'underlined'} {page.name(texts)}"


def surround(page: Page, step: Step) -> str:
    colour, pen = np.array(step.colour.rgb if step.colour else RED), pen_for(page, step)
    is_round = step.option in ("circle", "ring", "oval", "ellipse")
    if page.region is not None and page.means_workspace(step.target):
        inner = page.workspace.grown(-pen)
        _ring(page, inner, min(inner.size) if is_round else pen, colour, pen, gap=0)
        return "outlined the region"
    nodes, pen = page.find(step.target), pen_for(page, step)
    for node in nodes:
        box = _within_a_ring(node.box, 8 * pen) if is_round else node.box
        gap = 2 * pen if is_round or not isinstance(node, Surface) else pen + 1
        _ring(page, box, min(box.size) if is_round else _radius(node), colour, pen, gap)
    return f"drew a {'ring' if is_round else 'box'} around {page.name(nodes)}"


def number(page: Page, step: Step) -> str:
    nodes, fill = page.find(step.target), step.colour.rgb if step.colour else RED
    style = Style(plain_face(700), 5 * pen_width(page))
    side = round(1.7 * style.size)
    for count, node in enumerate(nodes, int(step.slots.get("first", 1))):
        box, room = node.box, page.workspace
        inside = side // 2 if isinstance(node, Surface) else side // 8  # on words it would hide a letter
        left, top = (max(room[axis], box[axis] - side + inside) for axis in (0, 1))
        disc = Box(left, top, left + side, top + side).clipped(room)
        x, baseline = left + (side - style.width(str(count))) / 2, round(top + side / 2 + 0.36 * style.size)
        paint(page, disc, cover(rounded_box(disc, side).depth(disc)), np.array(fill))
        paint(page, disc, style.draw(str(count), disc, x, baseline), np.array(legible_on(fill)))
    return f"numbered {page.name(nodes)}"


def _within_a_ring(box: Box, most: int) -> Box:
    """Longer by enough for the ring's round ends to clear its corners. A square one gets a circle."""
    extra = min(most, min(box.size) // 5)
    return box.grown(extra * (box.width > 0.7 * box.height), extra * (box.height > 0.7 * box.width))


def pen_for(page: Page, step: Step) -> int:
    return max(1, round(pen_width(page) * (1.7 if "heavy" in step.slots else 0.6 if step.is_less else 1)))


def spot_of(node: Node) -> Box:
    """What to point at. The box of a line or of a cloud of points is mostly empty."""
    if node.kind != "series" or not 0 < node.mask.mean() < 0.3:
        return node.box
    columns, rows = positions(node.mask.T)
    x, y = (int(each[3 * len(each) // 4]) for each in (columns, rows))
    return Box(x, y, x + 1, y + 1).moved(node.box.left, node.box.top).grown(2)


def _radius(node: Node) -> float:
    return max(node.outline.radii) if isinstance(node, Surface) and node.outline else 0


def _ring(page: Page, box: Box, radius: float, colour: Array, pen: int, gap: int) -> None:
    area = box.grown(gap + pen).clipped(page.workspace)
    depth = rounded_box(area, radius + gap + pen).depth(area)
    paint(page, area, cover(depth) - cover(depth - pen), colour)
