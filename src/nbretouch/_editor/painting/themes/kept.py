"""What a change of theme leaves as it is: photographs, and areas of dark or strong colour."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import (
    as_bytes,
    dilated,
    eroded,
    extent,
    filled,
    inset,
    is_convex,
    labelled,
    opened,
    outline_box,
    outlines,
    rims,
)
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import close_to, distance, luma, median_colour, saturation, vividness
from nbretouch._vision.charts.colours import along

PALE = 175  # a colour whose channels are all above this can be a light ground
_TINTED, _SMALLEST_PIE = 30, 9  # levels from grey, and units across
_TEXTURED = 2.5  # levels between neighbours inside a photographed thing; a letter is flat
_PAGE_RIPPLE, _PAGE_SHADE = (
    22,
    10,
)  # levels by which JPEG, or else a shadow, disturbs the page beside a picture


def kept_areas(pixels: Array, photographs: Array, unit: int, is_lossy: bool) -> tuple[Array, list[Box]]:
    """A mask of them with whatever is written on them, and the boxes of those that may be buttons."""
    lowest = reduce(cv2.min, cv2.split(pixels))
    pale = lowest[::8, ::8][lowest[::8, ::8] > PALE]
    has_pale_ground = len(pale) > 0.05 * lowest[::8, ::8].size
    strong = lowest < (
        min(PALE, np.percentile(pale, 25) - 80) if has_pale_ground else PALE
    )  # a shadow is not
    kept = _without_page(pixels, photographs, unit, _PAGE_RIPPLE if is_lossy else _PAGE_SHADE)
    buttons = []
    # Hairlines are cut first, so that bars are not tied to their axes nor buttons to a border.
    bodies = _sealed(dilated(eroded(strong, max(1, unit // 6)), max(1, unit // 6)), unit)
    shapes, gaps = rims(bodies)
    labels, holes = labelled(bodies)[0], defaultdict(list)
    for hole in gaps:  # its outline runs on the part that has it
        holes[labels[hole[0, 0, 1], hole[0, 0, 0]]].append(hole)
    for shape in shapes:
        box = outline_box(shape)
        if min(box.size) < 1.6 * unit or kept[box.slices].all():
            continue
        body, own = filled([shape], box), holes[labels[shape[0, 0, 1], shape[0, 0, 0]]]
        surfaces = [hole for hole in own if _is_surface(hole, pixels, unit)]
        body &= ~eroded(filled(surfaces, box), 1) if surfaces else True
        if _is_solid(shape, body, strong[box.slices], pixels[box.slices], len(own), unit):
            kept[box.slices] |= _without_glow(pixels[box.slices], body) if box.height < 14 * unit else body
            buttons += [box] if box.height < 14 * unit and box.width < pixels.shape[1] else []
    for box, pie in _pies(pixels, unit):
        kept[box.slices] |= pie
    return kept, buttons


def _without_glow(crop: Array, body: Array) -> Array:
    """The strong part of a glow would be left as a pale ring around its button."""
    colour = median_colour(crop[body])
    core = filled(outlines(close_to(crop, colour, 8) & body), bounds(crop))
    ring = crop[body & ~dilated(core, 1)]
    if not 0.05 * body.sum() < len(ring) < 0.5 * body.sum() or core[[0, -1]].any() or core[:, [0, -1]].any():
        return body
    amounts, beside = along(ring, np.full(3, 250, np.float32), colour)
    return core if ((beside < 12) & (amounts < 0.9)).mean() > 0.95 else body


def _sealed(bodies: Array, unit: int) -> Array:
    """Letters that the picture's edge cuts through are made holes in their bar, as whole ones are."""
    for view in (bodies, bodies[::-1], bodies.T, bodies.T[::-1]):
        edge = np.tile(view[: 4 * unit].mean(axis=0) > 0.5, (2, 1))
        view[0] |= opened(eroded(dilated(edge, unit // 2, 0), unit // 2, 0), 4 * unit, 0)[0]
    return bodies


def _pies(pixels: Array, unit: int) -> Iterator[tuple[Box, Array]]:
    """Large coloured discs and rings, whose pale slices are data and no tint of the page."""
    step = max(1, unit // 4)
    for shape in outlines(vividness(pixels[::step, ::step]) > _TINTED):
        box = outline_box(shape)
        if min(box.size) * step < _SMALLEST_PIE * unit or abs(box.width / box.height - 1) > 0.05:
            continue
        if 0.72 < cv2.contourArea(cv2.convexHull(shape)) / box.area < 0.8:
            box = box.grown(1).scaled(step).clipped(bounds(pixels))
            crop = pixels[box.slices]
            own = opened(vividness(crop) > _TINTED, 1)
            if (crop[own].min(axis=1) < PALE).mean() > 0.5:
                yield (
                    box,
                    eroded(np.pad(dilated(own, unit // 3), unit), unit // 3 + 1)[unit:-unit, unit:-unit],
                )


def _without_page(pixels: Array, photographs: Array, unit: int, tolerance: int) -> Array:
    """Slivers of the page that were taken in with a photograph would be left as a halo."""
    if not photographs.any() or photographs.all():
        return photographs
    area = extent(photographs).grown(4).clipped(bounds(pixels)).slices
    crop, own = np.ascontiguousarray(pixels[area]), photographs[area]
    like = own & close_to(crop, median_colour(crop[dilated(own, 3) & ~own]), tolerance)
    thin = like & ~dilated(opened(like, round(1.5 * unit)), unit)
    gutters = opened(thin, 4 * unit, 0) | opened(thin, 0, 4 * unit)
    labels = cv2.connectedComponents(as_bytes(gutters))[1]
    gutters &= np.isin(labels, np.unique(labels[dilated(~own, 1)]))
    result = photographs.copy()
    edge = dilated(own, 1) & ~own
    is_curved = dilated(~own, 3) & ~dilated(opened(edge, 2 * unit, 0), 4)
    is_curved &= ~dilated(opened(edge, 0, 2 * unit), 4)  # a straight edge is found exactly
    rim = thin & (is_curved | dilated(gutters, 4))
    result[area] &= ~(dilated(gutters, 2) | rim)
    return result


def _is_surface(hole: Array, pixels: Array, unit: int) -> bool:
    """Whether a light patch in something dark is a card or a field, and not a letter, ring or cloud."""
    box = outline_box(hole)
    least = 0.55 if min(box.size) > 15 * unit else 0.8  # a header or a button may reach into a large card
    if box.height < 2.5 * unit or box.width < 4 * unit or cv2.contourArea(hole) < least * box.area:
        return False
    sample = pixels[box.slices][::3, ::3]
    usual = median_colour(sample)
    return bool(usual.min() > PALE - 40 and (distance(sample, usual) < 6).mean() > 0.4)


def _is_solid(shape: Array, body: Array, strong: Array, pixels: Array, hole_count: int, unit: int) -> bool:
    """Whether this is an area of colour, and not a very large letter or a thick frame."""
    height, width = body.shape
    own_share = strong[body].mean()
    is_labelled = own_share < 0.995 and (hole_count > 2 or width > 1.3 * height)
    if is_convex(shape) and own_share > 0.55 and is_labelled:
        return True
    if (body & strong).sum() < unit**2 * 1.5:
        return False
    is_vivid = saturation(median_colour(pixels[::2, ::2][(body & strong)[::2, ::2]])) > 60
    if is_convex(shape) and is_vivid and own_share > 0.98:
        return True
    inside = pixels[inset(body & strong, max(2, unit // 3))]
    if len(inside) > max(2 * unit**2, 0.35 * body.sum()) and np.abs(np.diff(luma(inside))).mean() > _TEXTURED:
        return True
    return bool(inset(body & strong, round((1.5 if is_vivid else 2) * unit)).any())
