"""A page in the other theme."""

from collections.abc import Callable

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import (
    as_bytes,
    dilated,
    eroded,
    positions,
    within,
)
from nbretouch._imaging.pixels import Array, bands, bounds
from nbretouch._imaging.shades import distance, luma, median_colour, mix, rounded, share
from nbretouch._vision.charts.compression import jpeg_noise

from ..palette import without_smear
from ..photographs import find_photographs
from ..repaint import farthest_neighbour
from .frames import framed_photographs, frames_in, with_whole_frames
from .grounds import without_bright_ground
from .kept import kept_areas
from .mirroring import dark_curve, light_curve, lightness_of, mirrored
from .shadows import without_shadows

_WHITE_RIPPLE = 9


def switched_page(pixels: Array, to_dark: bool, unit: int) -> tuple[Array, float]:
    """The new pixels, and the share of them that were left as they were."""
    if to_dark:
        return _darkened(
            *without_bright_ground(pixels, find_photographs(pixels, unit), unit), dark_curve, unit
        )
    # A dark page's negative is a light page, and the negative of that page's dark mode is light again.
    negative = cv2.bitwise_not(pixels)
    result, unchanged = _darkened(negative, find_photographs(negative, unit), light_curve, unit)
    return cv2.bitwise_not(result), unchanged


def _darkened(
    pixels: Array, photographs: Array, curve_of: Callable[[Array], Array], unit: int
) -> tuple[Array, float]:
    is_lossy = bool(jpeg_noise(pixels))
    frames = frames_in(pixels, unit, is_lossy)
    kept, buttons = kept_areas(pixels, framed_photographs(pixels, photographs, frames, unit), unit, is_lossy)
    kept = with_whole_frames(pixels, kept, frames)
    pixels = without_shadows(pixels, kept, unit)
    lightness = lightness_of(cv2.split(pixels[::4, ::4]))[~kept[::4, ::4]]
    if is_lossy:  # greys that only noise sets apart must stay together, or it would show as blotches
        lightness[lightness > 255 - _WHITE_RIPPLE] = 255
    curve = curve_of(lightness)
    clean = without_smear(pixels, dilated(kept, 3)) if is_lossy else pixels
    result = np.empty(pixels.shape, np.uint8)
    for band in bands(pixels):
        result[band] = mirrored(clean[band], curve)
    _keep(pixels, result, kept, is_lossy)
    for box in buttons:
        _outline_if_lost(result, kept, box, max(1, unit // 8))
    return result, np.count_nonzero(kept) / kept.size


def _keep(pixels: Array, result: Array, kept: Array, is_lossy: bool) -> None:
    """Puts the kept areas back, and blends their rims with the ground's new colour."""
    rim = positions(dilated(kept, 2) & ~eroded(kept, 1))
    ground_at = _lightest_outside(pixels, rim, kept)
    ground, new_ground = pixels[ground_at].astype(np.float32), result[ground_at]
    cv2.copyTo(pixels, as_bytes(kept), result)
    own = farthest_neighbour(pixels, rim, ground, kept, 2)
    amount = share(pixels[rim], ground, own)
    # Inside, only a pixel that is plainly part ground changes: a photograph's own edge must not.
    is_mixed = distance(pixels[rim], mix(ground, own, amount)) < np.where(kept[rim], 12, 40) + 25 * is_lossy
    is_mixed &= (distance(own, ground) > 30) & ~(kept[rim] & (amount > 0.9))
    # What is left over of a JPEG's pixel is noise, which would show as specks on the dark ground.
    seen = mix(ground, own, amount) if is_lossy else pixels[rim]
    blended = rounded(seen + (1 - amount)[:, None] * (new_ground - ground))
    result[rim] = np.where(is_mixed[:, None], blended, result[rim])


def _lightest_outside(pixels: Array, rim: tuple[Array, ...], kept: Array) -> tuple[Array, Array]:
    steps = np.array([(y, x) for y in (-3, 0, 3) for x in (-3, 0, 3)])
    rows = (rim[0][:, None] + steps[:, 0]).clip(0, kept.shape[0] - 1)
    columns = (rim[1][:, None] + steps[:, 1]).clip(0, kept.shape[1] - 1)
    best = (luma(pixels[rows, columns]) * ~kept[rows, columns]).argmax(axis=1)
    each = np.arange(len(best))
    return rows[each, best], columns[each, best]


def _outline_if_lost(result: Array, kept: Array, box: Box, width: int) -> None:
    """A black button stays black, so on a dark page it needs a hairline to be seen."""
    area = box.grown(width + 3).clipped(bounds(result))
    crop, body = result[area.slices], np.zeros((area.height, area.width), bool)
    body[within(box, area)] = kept[box.slices]
    if luma(median_colour(crop[body])) > 55:
        return
    away = cv2.GaussianBlur(
        cv2.distanceTransform(as_bytes(~body), cv2.DIST_L2, cv2.DIST_MASK_PRECISE), (3, 3), 0.6
    )
    line = np.clip(width + 1.2 - away, 0, 1) * ~kept[area.slices]
    crop[:] = rounded(mix(crop, np.full(3, 88), line))
