"""Painting one colour in place of another, with its tints, its soft edges and what is written on it."""

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import (
    Colour,
    contrast_ratio,
    legible_on,
    rgb_of,
)
from nbretouch._imaging.masks import (
    dilated,
    filled,
    inset,
    is_convex,
    opened,
    outline_box,
    outlines,
    positions,
)
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import chroma, close_to, distance, luma, mix, rounded, saturation, share
from nbretouch._vision.charts.compression import jpeg_noise

from ..page import Page
from .palette import rehued
from .photographs import unit_of
from .repaint import farthest_neighbour, repaint_ground

VIVID = 45  # levels between a colour's strongest channel and its weakest


def exchange(
    page: Page, source: Array, area: Box, family: list[Array], colour: Colour, allowed: Array
) -> None:
    old, new = family[0].astype(np.float32), np.array(colour.rgb, np.float32)
    unit, noise = unit_of(page.pixels), jpeg_noise(source)
    if saturation(old) > VIVID / 2:
        result, own = rehued(source, family, new, allowed, noise)
        _keep_labels_legible(source, result, own, old, new, unit)
    else:
        result = _grey_exchanged(source, old, new, allowed, noise)
    changed = cv2.cvtColor(cv2.absdiff(result, np.ascontiguousarray(source)), cv2.COLOR_RGB2GRAY) > 0
    np.copyto(page.pixels[area.slices], result, where=dilated(changed, 1)[..., None] & (result != source))


def _grey_exchanged(source: Array, old: Array, new: Array, allowed: Array, noise: int) -> Array:
    """A grey has no hue to know its soft edges by, so each is compared with what lies beyond it."""
    core = close_to(source, old, 6 + noise) & allowed
    if core.mean() > 0.15:
        return repaint_ground(source, allowed, old, new, max(10, min(core.shape) // 60), noise)
    result = source.copy()
    rim = positions(dilated(core, 1) & ~core & allowed)
    seen = source[rim].astype(np.float32)
    other = farthest_neighbour(source, rim, np.broadcast_to(old, seen.shape), ~core, 2)
    result[rim] = rounded(seen + share(seen, other, old)[:, None] * (new - old))
    result[core] = rounded(new)
    return result


def _keep_labels_legible(source: Array, result: Array, own: Array, old: Array, new: Array, unit: int) -> None:
    """White or black writing on the colour turns to the other, if it could not be read on the new one."""
    wanted = np.array(legible_on(rgb_of(new)), np.float32)
    lost = np.full(3, 0 if luma(wanted) > 128 else 255, np.float32)
    enough = 2.6 if lost.any() else 5  # dark writing is seldom quite black
    if contrast_ratio(rgb_of(lost), rgb_of(new)) >= min(
        enough, 0.85 * contrast_ratio(rgb_of(lost), rgb_of(old))
    ):
        return
    solid = own & close_to(source, old, 70)
    for shape in outlines(opened(solid, 1)):
        box = outline_box(shape)
        if min(box.size) < 2 * unit:
            continue
        body, mine = filled([shape], box), solid[box.slices]
        is_button = is_convex(shape) and mine[body].mean() > 0.6 and box.width > 0.9 * box.height
        if not is_button and not opened(mine, unit).any():
            continue  # a ring, a word or a nought
        cards = dilated(opened(body & ~mine, max(3, round(0.8 * unit))), 2)
        cards = filled(outlines(cards), Box.of_size(box.size))
        where = positions(dilated(body & ~mine & ~cards, 2) & inset(body, 2) & ~cards)
        seen, drawn = source[box.slices][where], result[box.slices]
        amount = share(seen, old, lost)
        is_writing = distance(chroma(seen.astype(np.float32)), chroma(mix(old, lost, amount))) < 45
        amount = np.clip((amount - 0.12) / 0.8, 0, 1) * is_writing
        drawn[where] = rounded(mix(mix(drawn[where], new, np.minimum(4 * amount, 1)), wanted, amount))
