"""Icons that every family draws its own way, and that are known by their outline: bell, bin, house, gear."""

import numpy as np

from nbretouch._imaging.masks import extent
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import median_colour, saturation

_SMALLEST = 20  # pixels
_VIVID = 110
_STEPS = 20  # from top to bottom, at which the width is taken
_RAYS = 64  # along which the reach of a rim is taken; fewer would miss the gaps between eight teeth
_LOPSIDED = 0.05  # of the width
_SHALLOWEST_TEETH = 0.035  # of the radius


def without_badge(pixels: Array) -> Array:
    """A count or a dot at the top right of an icon is no part of its shape."""
    ground = median_colour(pixels[[0, -1]])
    vivid = (saturation(pixels) > _VIVID) & (np.abs(pixels - ground).max(axis=2) > _VIVID)
    box, (height, width) = extent(vivid) if vivid.any() else None, vivid.shape
    if box is None or box.left < 0.3 * width or box.bottom > 0.78 * height or box.right < 0.8 * width:
        return pixels
    plain = pixels.copy()
    plain[: box.bottom + 1, max(0, box.left - 1) :] = ground
    return plain


def silhouette_of(ink: Array, is_badged: bool) -> str:
    """`ink` is cropped to the drawing. A badge may have hidden its upper right."""
    height, width = ink.shape
    if min(height, width) < _SMALLEST:
        return ""
    if not is_badged and _is_gear(ink):
        return "gear"
    rows = [np.flatnonzero(part.any(axis=0)) for part in np.array_split(ink, min(_STEPS, height))]
    places = np.linspace(0, 1, len(rows))[[len(row) > 0 for row in rows]]
    lefts, rights = (
        np.interp(np.linspace(0, 1, _STEPS), places, [row[end] + (end < 0) for row in rows if len(row)])
        / width
        for end in (0, -1)
    )
    if np.abs(lefts + rights - 1)[_STEPS * 3 // 4 if is_badged else 0 :].mean() > 2 * _LOPSIDED:
        return ""
    widths, ratio = 1 - 2 * lefts, width / height
    widest = float(np.flatnonzero(widths > 0.93).mean()) / _STEPS if widths.max() > 0.93 else 0
    is_flared = 0.45 < widths[5] <= widths[9] + 0.03 < 0.9 and widths[9] - widths[5] < 0.25
    if 0.7 < ratio < 1.15 and 0.62 < widest < 0.86 and widths[-1] < 0.42 and widths[0] < 0.55 and is_flared:
        return "bell"
    is_straight = 0.6 < widths[17] <= widths[9] + 0.03 < 0.93 and widths[9] - widths[17] < 0.15
    if 0.65 < ratio < 1 and 0.06 < widest < 0.3 and widths[0] < 0.6 and is_straight and widths[-1] > 0.45:
        return "bin"
    is_gabled = widths[0] < 0.33 and widths[4] - widths[2] > 0.1 and 0.35 < widths[4] < 0.8
    is_walled = widths[-2] > 0.6 and abs(widths[13] - widths[17]) < 0.07 and widths[7:12].max() > 0.9
    return "house" if 0.8 < ratio < 1.4 and is_gabled and is_walled and not is_badged else ""


def _is_gear(ink: Array) -> bool:
    """Its rim rises and falls six to ten times, and its middle is open."""
    height, width = ink.shape
    if not 0.85 < width / height < 1.15 or ink[height // 2, width // 2]:
        return False
    rows, columns = np.nonzero(ink)
    points = (columns - (width - 1) / 2) + 1j * (rows - (height - 1) / 2)
    reach = np.zeros(_RAYS)
    np.maximum.at(reach, np.rint(np.angle(points) / (2 * np.pi) * _RAYS).astype(int) % _RAYS, np.abs(points))
    waves = np.abs(np.fft.rfft(reach - reach.mean())) / (_RAYS / 2 * reach.mean())
    return bool(
        reach.min() > 0.6 * reach.max()
        and waves.argmax() in (6, 7, 8, 10)
        and waves.max() > _SHALLOWEST_TEETH
    )
