"""Painting a button, badge or card: its fill, its border, its soft edge and its glow."""

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import contrast_ratio, rgb_of, shaded
from nbretouch._imaging.masks import dilated, eroded, positions, within
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import chroma, close_to, distance, luma, mix, rounded, saturation, share
from nbretouch._vision.scene.box_shadow import BoxShadow
from nbretouch._vision.scene.ground import fit_gradient, inpaint
from nbretouch._vision.scene.ink import Ink, ink_share, without_noise
from nbretouch._vision.scene.nodes import Surface
from nbretouch._vision.scene.outline import Outline, cover

from .cutouts import controls_beside, shadow_of
from .repaint import repaint_ground, same_hue

_SAME_GROUND = 36  # a fill this close to what is around it is no fill
_VIVID = 70
_MOSTLY_PLAIN = 0.5  # the rest of such a card is something pale that is drawn on it, such as a chart's area
_SMEAR = 9  # pixels over which compression spreads a colour
_LEAST_TINT, _PLAIN_SHADOW = 4, 12  # levels
_CLOSE_SHADOW = 0.4  # of the element's height


def paint_surface(pixels: Array, surface: Surface, new: Array, part: str) -> None:
    """`part` is "fill", "border", or empty for whichever gives the surface its colour."""
    outline, unit, noise = surface.outline, surface.unit, surface.scene.noise
    shadow = _tinted_shadow(surface)
    area = (shadow.extent(surface.box) if shadow else surface.box).grown(_SMEAR).clipped(bounds(pixels))
    crop = pixels[area.slices]
    if outline and (part == "border" or (part != "fill" and _is_outlined(surface, outline))):
        _paint_border(crop, area, surface, outline, new, with_label=part != "border")
        return
    is_flat = surface.is_flat or (surface.kind == "card" and surface.plain_share > _MOSTLY_PLAIN)
    old_fill, new_fill = (surface.colour, new) if is_flat else _shaded_fills(crop, area, surface, new)
    if outline is None:
        crop[:] = repaint_ground(crop, dilated(surface.mask_in(area), 1), old_fill, new_fill, unit, noise)
        return

    depth = outline.depth(area)
    inner = depth - outline.border_width
    rim = float(np.clip(unit / 7, 1 + (noise > 0), 4))  # bevels and faint borders are painted over
    crop[:] = repaint_ground(crop, inner > rim, old_fill, new_fill, unit, noise)
    _retint_around(crop, area, surface, outline, surface.colour, new)
    edge = positions((depth > -1) & (inner <= rim))
    drawn = _outside(crop, depth, edge)
    if outline.border is not None:
        drawn = mix(drawn, _border_to_suit(surface, outline, outline.border, new), cover(depth[edge]))
    crop[edge] = rounded(mix(drawn, new_fill[edge] if new_fill.ndim > 1 else new_fill, cover(inner[edge])))


def _is_hollow(surface: Surface, outline: Outline) -> bool:
    return bool(distance(surface.colour, outline.outside) < _SAME_GROUND)


def _is_outlined(surface: Surface, outline: Outline) -> bool:
    """Whether its colour is in its border and label. One with a faint grey border is merely unfilled."""
    if outline.border is None or not _is_hollow(surface, outline):
        return False
    label = surface.label.colour if surface.label and surface.kind == "control" else outline.outside
    is_vivid = max(saturation(outline.border), saturation(label)) > _VIVID
    return bool(is_vivid or (surface.kind == "control" and distance(outline.border, label) < 40))


def _shaded_fills(crop: Array, area: Box, surface: Surface, new: Array) -> tuple[Array, Array]:
    """The fill that is there, be it a gradient, glossy or split, and the same light and shade in `new`."""
    bare, noise = surface.bare_in(area), surface.scene.noise
    bare = bare if bare.any() else surface.mask_in(area)
    error = distance(crop, fit_gradient(crop, bare, degree=2))
    old = fit_gradient(crop, bare & (error <= 4 + 3 * np.median(error[bare])), degree=3)
    if np.percentile(distance(crop, old)[bare], 92) > 6 + noise:  # no smooth field follows it
        drawn = np.zeros_like(bare)
        for child in surface.children:
            if min(child.rough_box.size) > 3:  # a hairline is the seam between two parts
                drawn[within(child.rough_box.grown(2 + surface.unit // 8), area)] = True
        inside = eroded(
            surface.mask_in(area), 1 + round(surface.outline.border_width if surface.outline else 0)
        )
        old = inpaint(np.ascontiguousarray(crop), drawn | ~inside).astype(np.float32)
        old = cv2.medianBlur(old, 5) if noise else old
    shading = np.clip(0.7 * (luma(old) - luma(surface.colour)), -45, 70)[..., None]
    return old, new + shading * np.where(shading > 0, 1.2 - new / 255, 0.4 + new / 255)


def _border_to_suit(surface: Surface, outline: Outline, border: Array, new: Array) -> Array:
    """A card keeps its grey border; a button's stays as much darker than its fill as it was."""
    if surface.kind != "control" and saturation(border) < 30:
        return border
    ratio = float(luma(border)) / max(float(luma(surface.colour)), 1)
    return new if _is_hollow(surface, outline) else np.asarray(new * np.clip(ratio, 0.8, 1))


def _paint_border(
    crop: Array, area: Box, surface: Surface, outline: Outline, new: Array, with_label: bool
) -> None:
    """An outlined button stays outlined: its border takes the colour, and so does a label that matched it."""
    depth = outline.depth(area)
    width = outline.border_width or max(1, round(surface.unit / 10))
    reach = width + (3 if surface.scene.noise else 1)
    if outline.border is not None:
        _retint_around(crop, area, surface, outline, outline.border, new)
        ink = surface.label.ink if with_label and surface.label and surface.kind == "control" else None
        if ink and (distance(outline.border, ink.colour) < 90 or saturation(ink.colour) > _VIVID):
            _paint_label(crop, depth > reach, ink, new)
    edge = positions((depth > -1) & (depth <= reach))
    drawn = mix(_outside(crop, depth, edge), new, cover(depth[edge]))
    crop[edge] = rounded(mix(drawn, _outside(crop, reach - 0.5 - depth, edge), cover(depth[edge] - width)))


def _paint_label(crop: Array, inside: Array, ink: Ink, new: Array) -> None:
    ground = (
        ink.ground_colour
        if ink.is_on_flat
        else fit_gradient(crop, inside & close_to(crop, ink.ground_colour, 40))[inside]
    )
    if contrast_ratio(rgb_of(new), rgb_of(ink.ground_colour)) < 2:
        new = np.array(shaded(rgb_of(new), -0.5 if luma(ink.ground_colour) > 128 else 0.6))
    amount = without_noise(ink_share(crop[inside], ground, ink.colour, ink.is_lossy), ink.is_lossy)
    crop[inside] = rounded(mix(ground, new, amount))


def _outside(crop: Array, depth: Array, where: tuple[Array, ...]) -> Array:
    """For pixels on an edge, the colour a little way out from it."""
    rows, columns = where
    down, across = (cv2.Sobel(depth, cv2.CV_32F, x, 1 - x, scale=1 / 8)[where] for x in (0, 1))
    travel = np.where(depth[where] <= -0.5, 0, depth[where] + 1.3)
    rows = np.rint(rows - down * travel).astype(int).clip(0, len(crop) - 1)
    columns = np.rint(columns - across * travel).astype(int).clip(0, crop.shape[1] - 1)
    return np.asarray(crop[rows, columns], np.float32)


def _tinted_shadow(surface: Surface) -> BoxShadow | None:
    """One that lies close and has the element's hue, so that it reads as part of it. A wide glow does not."""
    shadow, box = shadow_of(surface), surface.box
    if not shadow:
        return None
    tint, own = chroma(shadow.paints[:, :3].sum(axis=0)), chroma(surface.colour)
    is_tinted = np.abs(tint).max() > _LEAST_TINT and same_hue(tint, own)
    reach = np.abs(np.subtract(shadow.extent(box, _PLAIN_SHADOW), box)).max()
    return shadow if is_tinted and reach < _CLOSE_SHADOW * box.height else None


def _retint_around(
    crop: Array, area: Box, surface: Surface, outline: Outline, old: Array, new: Array
) -> None:
    """A tinted shadow, and colour that compression has smeared outwards, must follow the element."""
    depth, ground, change = outline.depth(area), outline.outside, chroma(new) - chroma(old)
    if distance(chroma(old), chroma(ground)) < 25:
        return
    is_free = (depth <= -0.5) & ~controls_beside(surface, area)
    if surface.scene.noise:
        around = positions(is_free & (depth > -_SMEAR) & (distance(crop, ground) < 110))
        beneath = fit_gradient(crop, depth <= 1 - _SMEAR)[around] if depth.min() <= 1 - _SMEAR else ground
        amount = share(chroma(crop[around]), chroma(beneath), chroma(old))
        crop[around] = rounded(crop[around] + (amount * (amount > 0.02) * (amount < 0.7))[:, None] * change)
    elif shadow := _tinted_shadow(surface):
        layer = shadow.layer(outline, area)[is_free]
        amount = share(chroma(layer[:, :3]), np.zeros(3), chroma(old))
        crop[is_free] = rounded(crop[is_free] + amount[:, None] * change)
