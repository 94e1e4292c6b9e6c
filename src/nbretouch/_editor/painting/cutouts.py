"""An element lifted off its ground, with its soft edge and shadow, and the ways to reshape one."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from nbretouch._core.geometry import Box, Size
from nbretouch._imaging.masks import (
    as_bytes,
    components,
    dilated,
    eroded,
    filled,
    outlines,
    positions,
    within,
)
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance, median_colour, mix, peak, rounded
from nbretouch._vision.scene.blocks import side_strip
from nbretouch._vision.scene.box_shadow import BoxShadow, unshadowed
from nbretouch._vision.scene.ground import fill_in, is_photographic, painted
from nbretouch._vision.scene.holders import is_segment
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.outline import Outline, cover
from nbretouch._vision.scene.scene import Scene
from nbretouch._vision.scene.stacks import gap, siblings

from .shadows import halo

_NEIGHBOUR = 70  # this far from the ground, a pixel beside an element is no shadow of it
_TRIM_STEP = 10  # a frame has a sharp edge, where a shadow fades
_DEEPEST_SHADE = 25
_MOSTLY_PLAIN, _VARIED_SHARE = 0.5, 0.1
_EVEN_GROUND, _SHADOW_ERROR = 3, 0.15  # levels, and the share of a shadow that its likeness may miss
_THICKEST_BORDER, _LONGEST_OVERHANG = 8, 4  # pixels
_OVERHANG, _MUCH_LARGER = 0.1, 4  # of the element's area
_FULL_WIDTH = 0.9
_SOLID = 40  # this far from the ground, a pixel of a drawing hides it


@dataclass(frozen=True, eq=False)
class Footprint:
    """Arrays that cover `area`: what an element affects, what it hides, and the ground without it."""

    area: Box
    hole: Array
    body: Array
    ground: Array
    shade: Array | None = None
    """Its shadow, as a layer, where that fell on other things and cannot be told from the pixels."""
    is_guessed: bool = False
    """Whether the ground is too varied to tell what, beyond its body, is the element's."""


@dataclass(frozen=True, eq=False)
class Cutout:
    """`layer` holds colour weighed by opacity, and then opacity. `box` is the element's place in it."""

    layer: Array
    box: Box


def footprint(pixels: Array, scene: Scene, node: Node, leaving: Sequence[Node] = ()) -> Footprint:
    """`leaving` are the nodes that are lifted with it."""
    noise, frame = scene.noise, scene.frame
    if isinstance(node, Text):
        area = Box.around(ink.area for ink in node.inks)
        hole, ground = np.zeros(area.size[::-1], bool), pixels[area.slices].copy()
        for ink in node.inks:
            hole[within(ink.area, area)] |= ink.mask
            np.copyto(ground[within(ink.area, area)], ink.ground, where=ink.mask[..., None])
        return Footprint(area, hole, np.zeros(hole.shape, np.float32), ground)
    is_framed, trim = isinstance(node, Surface), node.box
    reach = node.box.grown(
        0
        if node.kind == "row"
        else 2 * (node.kind != "rule") + (2 if node.kind == "rule" else 5) * (noise > 0)
    )
    if isinstance(node, Surface):
        shadow = halo(pixels, node.box, max(node.unit, node.box.height // 12), noise)
        reach = Box.around([shadow, (trim := _with_trim(scene, node)).grown(1)])
        reach = Box.around([reach, cast.extent(node.box)]) if (cast := shadow_of(node)) else reach
    area = reach.grown(2).clipped(frame)
    crop, hole = pixels[area.slices], Node("", reach).mask_in(area)
    if node.kind in ("object", "series", "grid"):
        hole = dilated(node.mask_in(area), 2)
    own = dilated(node.mask_in(area), 1 + is_framed * (not _outline_of(node)))
    own[within(trim, area)] |= trim != node.box
    others, beside = np.zeros_like(hole), siblings(node)
    is_in_corner = node.kind != "bar" and _is_docked(node)
    for other in beside:
        is_ground = other.kind == "rule" or (other.kind == "page" and not is_in_corner)
        is_near = not is_ground and other.rough_box.grown(4).clipped(area).area
        if is_near and not _is_under(other, node):
            others[within((other.rough_box if isinstance(other, Text) else other.box).grown(1), area)] = True
    others &= ~own
    if node.parent and _is_docked(node):  # what lies beside its holder does not go on under it
        others |= ~Node("", node.parent.rough_box).mask_in(area) & ~node.mask_in(area)
    others &= not (hole | others).all()
    outline, shade, lit, is_guessed = _outline_of(node), None, crop, False
    if outline and (cast := shadow_of(node)):
        shade = cast.layer(outline, area)
        lit = unshadowed(crop, shade)
    if outline and _is_a_button(node):
        near = dilated(own, 1 + 2 * (noise > 0))
        ground, kept = _ground_around(lit, area, node, noise, shade, (hole, near, others))
        is_guessed = trim == node.box and _is_varied(ground, kept & ~others, near)
        is_cast = outline.depth(area) <= -0.5 if is_guessed else kept | ~hole
        shade = None if shade is None else shade * is_cast[..., None]
        others = controls_beside(node, area)
    else:
        ground = _ground_under(crop, area, hole | others, node, noise)
    for page in (each for each in beside if each.kind == "page" and is_in_corner):
        others |= page.mask_in(area) & ~node.mask_in(area)
    if is_framed:
        for other in (each for each in beside if _shares_border(node, each)):
            theirs = other.mask_in(area)
            others |= theirs & ~node.mask_in(area)
            if other not in leaving:
                np.copyto(ground, crop, where=theirs[..., None])
                if (edge := _outline_of(other)) and edge.border is not None and not noise:
                    ground[theirs & node.mask_in(area)] = rounded(edge.border)  # it lay under this one's
        others |= dilated((distance(lit, ground) > _NEIGHBOUR) & ~dilated(own, 2 + 2 * (noise > 0)), 2) & ~own
    if outline:
        body = cover(outline.depth(area))
    elif is_framed or node.kind in ("picture", "object"):
        body = eroded(node.mask_in(area), 1).astype(np.float32)
    else:
        body = eroded(filled(outlines((distance(crop, ground) > _SOLID) & hole), bounds(crop)), 1).astype(
            np.float32
        )
        for part in node.held:
            body[within(part.rough_box.grown(1), area)] *= not isinstance(part, Text)
    return Footprint(area, hole & ~others, body, ground, shade, is_guessed)


def _is_docked(node: Node) -> bool:
    """As a footer is, or the block at the foot of a sidebar."""
    holder = node.parent
    if not (holder and holder.kind in ("bar", "page") and isinstance(node, Surface)):
        return node.kind == "bar"
    return node.kind == "bar" or bool((np.abs(np.subtract(node.rough_box, holder.rough_box)) <= 2).sum() >= 2)


def _is_under(other: Node, node: Node) -> bool:
    """Whether it is some of the node's ground, as a banner is for a button that hangs over its foot."""
    own, box = node.box, other.rough_box
    is_larger = box.area > _MUCH_LARGER * own.area
    is_page = is_larger and _is_docked(node)
    is_page &= box[::2] == own[::2] and gap(box, own, 1) <= 2
    return is_page or box.clipped(own).area > own.area * (_OVERHANG if is_larger else 0.5)


def shadow_of(node: Node) -> BoxShadow | None:
    """Only a control's is worked out. A card has room around it, where the pixels themselves tell."""
    return node.shadow if isinstance(node, Surface) and _is_a_button(node) else None


def _is_a_button(node: Node) -> bool:
    """One that has only an icon on it is measured as an icon."""
    if node.kind != "icon" or not isinstance(node, Surface):
        return node.kind == "control"
    return node.rough_box.height > 2 * node.scene.unit and node.is_flat


def controls_beside(node: Node, area: Box) -> Array:
    """Where other controls lie in `area`. A shadow is taken to pass under them."""
    mask = np.zeros(area.size[::-1], bool)
    for other in siblings(node):
        box = other.rough_box
        if other.kind == "control" and box.touches(area) and not box.touches(node.rough_box):
            mask |= other.mask_in(area)
    return mask & ~node.mask_in(area)


def _ground_around(
    lit: Array, area: Box, node: Node, noise: float, shade: Array | None, masks: tuple[Array, Array, Array]
) -> tuple[Array, Array]:
    """The ground without a control, and where that is simply what its shadow fell on, as `lit` shows.

    The masks are all that it may affect, what it certainly does, and its neighbours.
    """
    hole, near, others = masks
    rim = ~hole & ~others
    if rim.any() and is_photographic(lit, rim):
        ground, kept = lit, ~near
    else:
        ground = _ground_under(lit, area, hole | others, node, noise)
        slack = _EVEN_GROUND + 1.5 * noise + (0 if shade is None else _SHADOW_ERROR * shade[..., 3])
        kept = _not_its_own(distance(lit, ground) > slack, near, others | ~hole) | others
    if (kept & ~others & dilated(near, 2)).any():  # so the ground must go on from there
        ground = fill_in(cv2.copyTo(lit, as_bytes(kept), ground.copy()), near | others, noise)
    return cv2.copyTo(lit, as_bytes(kept), ground.copy()), kept


def _is_varied(ground: Array, kept: Array, near: Array) -> bool:
    rim = dilated(near, 2) & ~near
    return bool(
        (rim & kept).sum() > _VARIED_SHARE * rim.sum() and np.ptp(ground[near], axis=0).max() > _SOLID
    )


def _not_its_own(uneven: Array, near: Array, beyond: Array) -> Array:
    """The unevenness around an element, but for a ring or bevel: what is joined to it and to nothing else."""
    uneven = uneven & ~near
    labels, _ = components(dilated(uneven, 1))
    own = np.setdiff1d(labels[near], labels[dilated(beyond, 1)])
    return np.asarray(dilated(uneven & ~np.isin(labels, own), 1) & ~near)


def _with_trim(scene: Scene, node: Surface) -> Box:
    """A control with its bevel or frame: out to bare ground, if that is as near on both sides."""
    box, most = node.box, node.box.height // 4
    beside = [other.rough_box for other in siblings(node) if other.label]
    if node.kind == "card" or (node.stripe and node.kind != "control"):
        return _with_what_sticks_out(scene, node)
    if node.kind == "bar":
        return _with_overhang(scene, box)
    if node.kind != "control" or most < 4:
        return box
    reaches = []
    for side in range(4):
        profile = np.median(side_strip(scene.pixels, box, side, 0, most + 3), axis=1)
        away = np.flatnonzero(distance(profile, profile[-1]) > _TRIM_STEP)
        is_marked = len(away) and distance(profile[2:-1], profile[3:]).max() > _TRIM_STEP
        reaches.append(int(away[-1]) + 3 if is_marked and away[-1] < most else 0)
    across = max(reaches[0], reaches[2]) if abs(reaches[0] - reaches[2]) <= 4 else 0
    top, bottom = (reach if 0 < reach <= across else across // 2 for reach in reaches[1::2])
    trim = Box(box.left - across, box.top - top, box.right + across, box.bottom + bottom)
    level = trim._replace(top=box.top + 2, bottom=box.bottom - 2)
    is_taken = any(other.touches(level) for other in beside)
    has_room = node.parent and node.parent.rough_box.width > trim.width + 8
    return trim.clipped(scene.frame) if has_room and not is_taken else box


def _with_what_sticks_out(scene: Scene, card: Surface) -> Box:
    """A card with the stripe along one side, and with any tile that lies over its edge."""
    box, reaches = card.box, []
    for side in range(4):
        profile = np.median(side_strip(scene.pixels, box, side, 0, 3 + scene.unit // 2), axis=1)
        is_marked = distance(profile, np.stack([profile[-1], card.colour])[:, None]).min(axis=0) > _NEIGHBOUR
        reaches.append(int(is_marked.argmin()))
    left, top, right, bottom = reaches if np.count_nonzero(reaches) == 1 else (0,) * 4
    parts = [each.rough_box for each in card.held if isinstance(each, Surface)]
    parts += [block.box for block in card.small_blocks] + ([card.stripe] if card.stripe else [])
    outer = [part.grown(1) for part in parts if part.clipped(box.grown(2)) != part or part == card.stripe]
    striped = Box(box.left - left, box.top - top, box.right + right, box.bottom + bottom)
    return Box.around([striped, _with_overhang(scene, box), *outer]).clipped(scene.frame)


def _with_overhang(scene: Scene, box: Box) -> Box:
    """What is on it may stick out a little, as a ribbon does, or because a faint edge was found roughly."""
    inside, reaches = scene.pixels[:, box.left : box.right], []
    for edge, way in ((box.top, -1), (box.bottom - 1, 1)):
        rows = inside[(edge + way * np.arange(_LONGEST_OVERHANG + 2)).clip(0, len(inside) - 1)]
        is_marked = distance(rows, np.median(rows[-1], axis=0)) > _NEIGHBOUR
        depth = int(is_marked.argmin(axis=0).max())  # what runs right through is a neighbour, and counts 0
        reaches.append(depth * (depth > 1))
    return Box(box.left, box.top - reaches[0], box.right, box.bottom + reaches[1]).clipped(scene.frame)


def _shares_border(node: Node, other: Node) -> bool:
    """As the segments of a group do. The line between them stays with the one that stays."""
    if other.kind == "page" or not node.rough_box.grown(_THICKEST_BORDER).touches(other.rough_box):
        return False
    if node.kind == other.kind == "control" and gap(node.box, other.box, 1) == 0 > gap(
        node.box, other.box, 0
    ):
        return True  # their row has wrapped
    outline = _outline_of(other)
    return bool(outline and 0 < min(node.box.clipped(other.box).size) <= outline.border_width + 1)


def _outline_of(node: Node) -> Outline | None:
    return node.outline if isinstance(node, Surface) else None


def _ground_under(crop: Array, area: Box, hole: Array, node: Node, noise: float) -> Array:
    """A plain surface goes on under what is on it, even where that reaches its edge."""
    holder = node.parent
    if holder and is_segment(node):  # a group of buttons is nothing but those
        holder = holder.parent
    if isinstance(holder, Surface) and _is_a_band_of(node, holder):
        inside = Node("", holder.rough_box.grown(-2, 0)).mask_in(area) & holder.mask_in(area)
        return painted(crop.copy(), hole & inside, holder.colour)
    if isinstance(holder, Surface) and holder.kind != "page" and holder.is_flat:
        inside = holder.mask_in(area) & eroded(holder.mask_in(area.grown(2)), 2)[2:-2, 2:-2]
        rim = crop[~hole & inside]
        is_plain = not len(rim) or (distance(rim, holder.colour) <= 2 + noise).mean() > 0.97
        if is_plain and (hole & inside).sum() > 0.9 * hole.sum():
            ground = fill_in(crop, hole, noise) if (hole & ~inside).any() else crop.copy()
            return painted(ground, hole & inside, holder.colour)
    ground = fill_in(crop, hole, noise)
    if isinstance(holder, Surface) and _is_only_shade(crop[~hole], holder):
        depth = cv2.distanceTransform(as_bytes(hole), cv2.DIST_L2, 3)
        return rounded(mix(ground, holder.colour, np.clip(depth / holder.scene.unit, 0, 1)))
    return ground


def _is_a_band_of(node: Node, card: Surface) -> bool:
    """Such as a row of a table that runs off the picture, which leaves no ground around it to go by."""
    box, outer = node.rough_box, card.rough_box
    is_plain = card.kind == "card" or (card.kind == "bar" and node.kind == "row" and card.is_flat)
    is_cut_off = is_plain and outer.bottom == card.scene.frame.bottom
    return is_cut_off and node.kind != "picture" and box.width > _FULL_WIDTH * outer.width


def _is_only_shade(rim: Array, holder: Surface) -> bool:
    """Whether a plain ground is merely darkened here by shadows, which should not be drawn on inwards."""
    shade = holder.colour - rim
    is_shade = (
        len(rim) and shade.min() >= -1 and np.percentile(shade, 60) > 1 and shade.max() < _DEEPEST_SHADE
    )
    is_shade = is_shade and (distance(rim, median_colour(rim)) < 1).mean() < _MOSTLY_PLAIN  # or another fill
    return bool(is_shade and holder.plain_share > _MOSTLY_PLAIN)


def cut_out(crop: Array, mark: Footprint, box: Box, noise: float) -> Cutout:
    """Beyond its body, each pixel is as see-through as it can be and still give the colour that is there."""
    crop, ground = np.ascontiguousarray(crop), np.ascontiguousarray(mark.ground)
    change = peak(cv2.absdiff(crop, ground))
    is_solid = mark.hole & (mark.body >= 1)
    layer = cv2.copyTo(cv2.cvtColor(crop, cv2.COLOR_RGB2RGBA), as_bytes(is_solid)).astype(np.float32)
    is_its_own = (mark.body > 0) | ((change > noise / 2) & (not mark.is_guessed))
    soft = positions(mark.hole & ~is_solid & is_its_own)
    seen, behind = crop[soft].astype(np.float32), ground[soft].astype(np.float32)
    least = peak(np.abs(seen - behind) / np.maximum(np.where(seen > behind, 255 - behind, behind), 1))
    opacity = np.maximum(mark.body[soft], least).clip(0, 1)[:, None]
    layer[soft] = np.hstack([seen - behind * (1 - opacity), 255 * opacity])
    if mark.shade is not None:
        np.copyto(layer, mark.shade, where=mark.shade[..., 3:] > 0)
    return Cutout(layer, box.moved(-mark.area.left, -mark.area.top))


def scaled(cutout: Cutout, size: Size, *, is_drawn: bool) -> Cutout:
    """Edges that were drawn, and not photographed, are kept as sharp as they were."""
    box = cutout.box
    x, y = size[0] / box.width, size[1] / box.height
    left, top = round(box.left * x), round(box.top * y)
    whole = round(cutout.layer.shape[1] * x) + 1, round(cutout.layer.shape[0] * y) + 1
    layer = cv2.GaussianBlur(cutout.layer, (0, 0), 0.4 * (1 / x**2 - 1) ** 0.5) if x < 0.95 else cutout.layer
    matrix = np.array([[x, 0, left - box.left * x + (x - 1) / 2], [0, y, top - box.top * y + (y - 1) / 2]])
    old, layer = layer, cv2.warpAffine(layer, matrix, whole, flags=cv2.INTER_CUBIC)
    if is_drawn and x > 1:
        # The limits come from before the enlargement, which rings.
        low, high = (
            cv2.warpAffine(limit(old, np.ones((3, 3), np.uint8)), matrix, whole, flags=cv2.INTER_NEAREST)
            for limit in (cv2.erode, cv2.dilate)
        )
        soft = cv2.GaussianBlur(layer, (0, 0), 0.6 * x)
        layer = np.clip(layer + (layer - soft) * (x - 1) ** 0.5, low, high)
    return Cutout(layer.clip(0, 255), Box.of_size(size).moved(left, top))


def stretched(cutout: Cutout, axis: int, spans: Sequence[tuple[int, int, int]]) -> Cutout:
    """Each span is a start and an end, from the element's edge, and the pixels to add between them."""
    order = np.arange(cutout.layer.shape[1 - axis])
    for start, end, growth in sorted(spans, reverse=True):
        start, end = start + cutout.box[axis], end + cutout.box[axis]
        middle = np.linspace(start, end - 1, max(0, end - start + growth)).round().astype(int)
        order = np.concatenate([order[:start], middle, order[end:]])
    growth = len(order) - cutout.layer.shape[1 - axis]
    box = Box(*(edge + growth * (side == axis + 2) for side, edge in enumerate(cutout.box)))
    return Cutout(cutout.layer.take(order, axis=1 - axis), box)
