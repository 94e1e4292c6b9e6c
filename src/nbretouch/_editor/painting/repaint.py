"""Changing the ground under whatever is drawn on it, with no fringe of the old colour."""

import cv2
import numpy as np

from nbretouch._imaging.colours import contrast_ratio, legible_on, rgb_of
from nbretouch._imaging.masks import (
    components,
    dilated,
    eroded,
    filled,
    inset,
    is_convex,
    outline_box,
    outlines,
    positions,
)
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import (
    chroma,
    distance,
    luma,
    median_colour,
    mix,
    peak,
    rounded,
    saturation,
    share,
)
from nbretouch._vision.scene.ink import LOSSY_NOISE, ink_colour, ink_share, without_noise

_TINTED, _VIVID = 10, 90
_LEGIBLE, _FAINT, _VISIBLE = 4.5, 2.5, 1.3  # contrast ratios
_TALLEST_LINE = 5  # units


def repaint_ground(crop: Array, inside: Array, old: Array, new: Array, unit: int, noise: float) -> Array:
    """`crop` with its ground, where `inside`, changed from `old` to `new` (colours or fields).

    Buttons and pictures on the ground keep their colours; text keeps its own unless it would be illegible.
    `unit` is the height of ordinary text.
    """
    old_field, new_field = (_as_field(each, crop) for each in (old, new))
    difference = peak(cv2.absdiff(np.ascontiguousarray(crop), old_field))
    is_lossy = noise > LOSSY_NOISE
    marked = inside & (difference > (5 + noise / 2 if is_lossy else 1 + 2 * (old.ndim > 1)))
    bold = marked & (difference > 40)
    lighter = marked & (peak(cv2.subtract(np.ascontiguousarray(crop), old_field)) > 2 + noise)
    faint = positions(marked & ~bold & ~lighter)  # a pale badge has a hue of its own, and a shadow has none
    lighter[faint] = distance(chroma(crop[faint]), chroma(old_field[faint])) > _TINTED + noise
    objects = _objects(bold | (lighter & ~dilated(bold, 4 * is_lossy)), marked, unit) & inside

    result = crop.copy()
    cv2.copyTo(new_field, (inside & ~objects).view(np.uint8), result)
    shade = positions(marked & ~objects)  # shadows and hairlines darken the new ground as they did the old
    result[shade] = rounded(new_field[shade] + _shading(crop[shade], old_field[shade], new_field[shade]))
    feather(crop, result, objects, old_field, new_field, inside)

    strokes = bold & ~dilated(objects, 1)
    reach = dilated(strokes, 5 if is_lossy else 2) & inside & ~dilated(objects, 1)
    labels, groups = components(dilated(strokes, max(2, unit // 4), 2))
    for label, group in enumerate(groups, 1):
        box = group.grown(3).clipped(bounds(crop)).slices
        own = labels[box] == label
        where = positions(reach[box] & (dilated(own, 3) if is_lossy else own) & (own | (labels[box] == 0)))
        letters = strokes[box][where]
        if letters.any():
            pixels, before, after = (
                each[box][where].astype(np.float32) for each in (crop, old_field, new_field)
            )
            is_drawing = group.width < 1.6 * group.height or group.height > _TALLEST_LINE * unit
            result[box][where] = rounded(_rewritten(pixels, letters, before, after, noise, is_drawing))
    return result


def feather(crop: Array, result: Array, kept: Array, old: Array, new: Array, inside: Array) -> None:
    """The soft rim of each kept object holds some of the old ground; give it the new one instead."""
    rim = positions(dilated(kept, 1) & ~eroded(kept, 1) & inside)
    if len(rim[0]):
        own = farthest_neighbour(crop, rim, old[rim], kept, 2)
        amount = share(crop[rim], old[rim], own)[:, None]
        result[rim] = rounded(crop[rim] + (1 - amount) * np.subtract(new[rim], old[rim], dtype=np.float32))


def farthest_neighbour(
    crop: Array, where: tuple[Array, ...], colours: Array, among: Array, reach: int
) -> Array:
    """For each pixel in `where`, the colour nearby in `among` that differs most from its own in `colours`."""
    height, width = among.shape
    steps = [(0, 0)] + [(y * r, x * r) for r in {1, reach} for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
    rows = (where[0][:, None] + [y for y, _ in steps]).clip(0, height - 1)
    columns = (where[1][:, None] + [x for _, x in steps]).clip(0, width - 1)
    options = crop[rows, columns]
    scores = distance(options, colours[:, None]) * among[rows, columns]
    return np.asarray(options[np.arange(len(rows)), scores.argmax(axis=1)], np.float32)


def _as_field(colour: Array, crop: Array) -> Array:
    if colour.ndim > 1:
        return rounded(colour)
    return np.tile(np.tile(rounded(colour), (1, crop.shape[1], 1)), (len(crop), 1, 1))


def _shading(pixels: Array, old: Array, new: Array) -> Array:
    change = luma(pixels) - luma(old)
    return np.asarray(
        change[:, None] * np.where(change[:, None] < 0, (new + 20.0) / (luma(old)[:, None] + 20), 1)
    )


def _objects(distinct: Array, marked: Array, unit: int) -> Array:
    """The things with a fill of their own, as opposed to letters and lines. The ground is not `marked`."""
    frame = bounds(distinct)
    shapes = []
    for shape in outlines(distinct):
        box = outline_box(shape)
        if min(box.size) < max(8, 1.25 * unit) or box.size == frame.size:
            continue
        body = filled([shape], box)
        own_share = distinct[box.slices][body].mean()
        is_letter = own_share < 0.92 and box.width < 1.4 * box.height and box.height < 4 * unit
        if (
            is_convex(shape)
            and own_share > 0.5
            and not is_letter
            and not eroded(~marked[box.slices] & body, unit).any()
        ):
            shapes.append(shape)
    thick = max(3, round(0.45 * unit))
    return filled(shapes, frame) | dilated(inset(distinct, thick), thick)


def _rewritten(
    pixels: Array, letters: Array, old: Array, new: Array, noise: float, may_be_icon: bool
) -> Array:
    """One word or icon, on the new ground."""
    is_lossy = noise > LOSSY_NOISE
    colour = ink_colour(pixels, old, letters)
    amount = ink_share(pixels, old, colour, is_lossy)
    leftover = pixels - mix(old, colour, amount)
    is_mixed = np.percentile(peak(np.abs(leftover[letters])), 80) > 30 + 3 * noise
    if may_be_icon and is_mixed and saturation(pixels[letters]).max() > 90:
        amount = np.clip(distance(pixels, old) / 120, 0, 1)  # an icon of several colours
        return np.asarray(pixels + (1 - amount)[:, None] * (new - old))
    was, now = (rgb_of(median_colour(each)) for each in (old, new))
    before, after = contrast_ratio(rgb_of(colour), was), contrast_ratio(rgb_of(colour), now)
    is_tinted = saturation(colour) > 50 < 3 * saturation(median_colour(old)) and same_hue(
        colour, median_colour(old)
    )
    least = _VISIBLE if may_be_icon and saturation(colour) > _VIVID else _LEGIBLE  # its colour has a meaning
    is_lost = after < min(least, (0.75 if after > _FAINT else 0.9) * before)
    is_lost = is_lost and contrast_ratio(legible_on(now), now) > 1.15 * after
    if before > 1.8 and (is_lost or is_tinted):
        colour = np.array(legible_on(now), np.float32)
    return mix(new, colour, without_noise(amount, is_lossy))


def same_hue(first: Array, second: Array) -> bool:
    first, second = chroma(first), chroma(second)
    return bool(first @ second > 0.7 * np.linalg.norm(first) * np.linalg.norm(second))
