"""The colours that a picture is drawn in, and exchanging one of them with its tints and shades."""

import cv2
import numpy as np

from nbretouch._imaging.colours import Rgb, rgb_of
from nbretouch._imaging.masks import as_bytes, dilated, eroded, extent, labelled, opened, positions
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import (
    LUMA,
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
from nbretouch._vision.charts.colours import without_specks

from .repaint import farthest_neighbour

_HUE_SLACK = 13  # degrees by which the tints and shades of one colour differ
_WHOLE = 100  # stands for all of a colour, in amounts that are kept as bytes
_FEWEST_IN_A_LINE = 30  # pixels
_RIPPLE = 5  # levels of brightness that JPEG leaves around a stroke
_STEEPEST = 8  # levels between neighbours in a gradient
_COOL_GREY = 2  # levels: the palest greys of a page often lean further towards its brand than the rest
_PURITY = 0.68  # of the colour's own saturation; slate grey has less of blue's


def read_palette(pixels: Array, allowed: Array | None) -> list[Rgb]:
    """The colours that things are drawn in, commonest first, leaving out the blends at their edges."""
    step = 1 + int((pixels.size / 3 / 900_000) ** 0.5)
    sample = np.ascontiguousarray(pixels[::step, ::step])
    codes = sample >> 3
    keys = codes[..., 0].astype(np.uint16) << 10 | codes[..., 1].astype(np.uint16) << 5 | codes[..., 2]
    steady = np.zeros(keys.shape, bool)
    steady[:-1, :-1] = (keys[:-1, :-1] == keys[1:, :-1]) | (keys[:-1, :-1] == keys[:-1, 1:])
    inside = True if allowed is None else allowed[::step, ::step]
    counts = np.bincount(keys[steady & inside], minlength=1 << 15)
    palette: list[Array] = []
    for key in np.argsort(-counts)[:48]:
        if counts[key] < 12:
            break
        colour = np.array([key >> 10, key >> 5 & 31, key & 31], np.float32) * 8 + 4
        if any(distance(colour, known) < 22 for known in palette):
            continue
        where = keys == key
        if _is_edge_colour(colour, palette) and eroded(where, 2).sum() < 0.1 * counts[key]:
            continue
        palette.append(median_colour(sample[where]))
    vivid = sample[(cv2.cvtColor(sample, cv2.COLOR_RGB2HSV)[..., 1] > 90) & inside]
    return [rgb_of(colour) for colour in [*palette, *_line_colours(vivid, palette)]]


def _line_colours(vivid: Array, palette: list[Array]) -> list[Array]:
    """A thin line has no two pixels alike, but they all have one hue."""
    vivid = vivid[:: 1 + len(vivid) // 60_000]
    vivid = vivid[saturation(vivid) > 50]
    if len(vivid) < _FEWEST_IN_A_LINE:
        return []
    bins = cv2.cvtColor(vivid[None], cv2.COLOR_RGB2HSV)[0, :, 0] // 2
    counts = np.bincount(bins, minlength=90)
    known = [hue_of(colour) for colour in palette if saturation(colour) > 50]
    found: list[Array] = []
    for index in np.argsort(-counts)[:24].tolist():
        is_peak = counts[index] >= max(_FEWEST_IN_A_LINE, counts[index - 1], counts[(index + 1) % 90])
        if is_peak and all(hue_gap(4 * index + 1, hue) > 6 for hue in known):
            alike = vivid[bins == index]
            found.append(median_colour(alike[saturation(alike) >= np.percentile(saturation(alike), 80)]))
            known.append(4 * index + 1)
    return found[:6]


def _is_edge_colour(colour: Array, palette: list[Array]) -> bool:
    """Whether the edges of known colours could explain it: as a blend of two, or as a shade of one."""
    vivid = [known for known in palette if saturation(known) > 50]
    if any(
        hue_gap(hue_of(colour), hue_of(it)) <= 8 and saturation(colour) > 0.3 * saturation(it) for it in vivid
    ):
        return True
    if len(palette) < 2:
        return False
    first, second = np.array(palette)[:, None], np.array(palette)[None]
    nearest = first + (second - first) * share(colour, first, second)[..., None]
    return bool(distance(nearest, colour).min() < 14)


def rehued(pixels: Array, family: list[Array], new: Array, allowed: Array, noise: int) -> tuple[Array, Array]:
    """The picture with `family[0]` changed to `new`, and a mask of what was plainly in the family's hues.

    Any tint or shade is some of that colour plus a grey. Only the colour's part is exchanged, so tints stay
    as pale, gradients keep their light, and the soft edges of letters stay soft.
    """
    old = family[0]
    own = _members(pixels, family, noise) & allowed
    result = pixels.copy()
    if not own.any():
        return result, own
    reach = 2 + noise // 2
    area = extent(own).grown(2 * reach).clipped(bounds(pixels)).slices
    crop, core, target = np.ascontiguousarray(pixels[area]), own[area], result[area]
    axis = chroma(old)
    measure = (axis - axis.sum() * LUMA) / (axis @ axis)
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    amount = cv2.transform(crop, (_WHOLE * measure)[None].astype(np.float32))
    # A member of the family that is more vivid than the main colour becomes the new colour, and no more.
    fullest = cv2.max(
        cv2.dilate(amount * as_bytes(core), np.ones((7, 7), np.uint8)), np.full_like(amount, _WHOLE)
    )
    amount = cv2.divide(amount, fullest, scale=_WHOLE)
    change = new - luma(old)
    channels = [cv2.addWeighted(grey, 1, amount, float(level) / _WHOLE, 0) for level in change]
    cv2.copyTo(cv2.merge(channels), as_bytes(core), target)

    rim = positions(dilated(core, reach) & ~eroded(core, reach if noise else 1) & allowed[area])
    seen = crop[rim].astype(np.float32)
    along = seen @ measure
    is_own_hue = distance(chroma(seen), along[:, None] * axis) < (22 if noise else 2 + 0.1 * saturation(seen))
    if noise:
        drawn = rounded(grey[rim][:, None] + _sharpened(amount, grey, rim)[:, None] * change)
        target[rim] = np.where((is_own_hue | core[rim])[:, None], drawn, target[rim])
        return result, own
    # Beside another hue, a pixel is part one and part the other.
    other = farthest_neighbour(crop, rim, np.broadcast_to(old, seen.shape), ~core, 2)
    mine = farthest_neighbour(crop, rim, other, core, 2)
    part = share(seen, other, mine)
    is_grey = saturation(other) < 3
    is_blend = (distance(seen, mix(other, mine, part)) < 10) & ~is_grey
    exchanged = luma(mine)[:, None] + np.clip(mine @ measure, 0, 1)[:, None] * change
    faint = grey[rim][:, None] + amount[rim][:, None] / _WHOLE * change
    drawn = np.where((is_grey & is_own_hue & (along > 0))[:, None], faint, target[rim])
    target[rim] = rounded(np.where(is_blend[:, None], seen + part[:, None] * (exchanged - mine), drawn))
    return result, own


def in_one_hue(pixels: Array, colour: Array, allowed: Array, unit: int) -> Array:
    """Gradients that run from the colour into other hues keep to its own, or half of each would change."""
    step = max(1, unit // 4)
    small = np.ascontiguousarray(pixels[::step, ::step])
    hues, strengths, _ = cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2HSV))
    slopes = peak(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)))
    labels, count = labelled(opened((slopes < _STEEPEST) & (strengths > 100) & allowed[::step, ::step], 1))
    is_far = cv2.LUT(hues, as_bytes(hue_gap(2 * np.arange(256), hue_of(colour)) > _HUE_SLACK)).view(bool)
    near, far = (np.bincount(labels[each], minlength=count) * step**2 for each in (~is_far, is_far))
    is_mixed = np.minimum(near, far) > 4 * unit**2
    is_mixed[0] = False
    if not is_mixed.any():
        return pixels
    field = eroded(dilated(is_mixed.take(labels), unit // step + 2), unit // step)  # with the writing on it
    field = ~without_specks(~field, (6 * unit // step) ** 2)
    field = field.repeat(step, 0).repeat(step, 1)[bounds(pixels).slices]
    # Writing in a hue that the gradient does not have keeps it.
    passed = np.bincount(hues[is_mixed.take(labels)], minlength=256) > unit
    all_hues = cv2.extractChannel(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV), 0)
    where = positions(field & allowed & cv2.LUT(all_hues, as_bytes(dilated(passed[None], 3, 0))).view(bool))
    seen, result = pixels[where], pixels.copy()
    result[where] = rounded(
        luma(seen)[:, None] + np.outer(saturation(seen) / saturation(colour), chroma(colour))
    )
    return result


def _members(pixels: Array, family: list[Array], noise: int) -> Array:
    """The pixels in these hues, but for greys that only lean towards them."""
    red, green, blue = cv2.split(pixels)
    most, least = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    spread = cv2.subtract(most, least)
    hues = cv2.extractChannel(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV), 0)
    table = np.zeros(256, np.uint8)
    for colour in family:
        table[hue_gap(2 * np.arange(256), hue_of(colour)) <= _HUE_SLACK] = 1
    # A dull shade's tints would be any cool or warm grey.
    strong = [colour for colour in family if saturation(colour) > 0.7 * saturation(family[0])]
    as_tint = min(float(saturation(colour) / (255 - colour.min())) for colour in strong or family)
    as_shade = min(float(saturation(colour) / colour.max()) for colour in family)
    purity = _PURITY - noise / 30
    is_tint = spread > cv2.convertScaleAbs(cv2.bitwise_not(least), alpha=purity * as_tint, beta=_COOL_GREY)
    is_shade = (spread > cv2.convertScaleAbs(most, alpha=purity * as_shade)) & (spread > 30)
    return np.asarray(cv2.LUT(hues, table).view(bool) & (spread > 3 + 2 * noise) & (is_tint | is_shade))


def _sharpened(amount: Array, grey: Array, rim: tuple[Array, ...]) -> Array:
    """JPEG smears hue but not brightness, so an edge's brightness says how much of the colour is there."""
    smeared, sharp = amount.astype(np.float32) / _WHOLE, grey.astype(np.float32)
    soft = cv2.GaussianBlur(sharp, (5, 5), 1.1)

    def mean(field: Array) -> Array:
        return np.asarray(cv2.blur(field, (7, 7))[rim])

    middle = mean(soft)
    slope = (mean(smeared * soft) - mean(smeared) * middle) / (mean(soft * soft) - middle**2 + 30)
    return np.asarray(np.clip(smeared[rim] + slope * (sharp[rim] - soft[rim]), 0, 1))


def without_smear(pixels: Array, solid: Array) -> Array:
    """A light page whose colour, which JPEG has smeared around strokes, is back in them, and has no ripples.

    Near each pixel, colour is taken to grow with how much darker it is than the ground. `solid` is left out.
    """
    grey, *hues = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))
    reach, near = np.ones((7, 7), np.uint8), (7, 7)
    small = cv2.medianBlur(cv2.medianBlur(np.ascontiguousarray(grey[::2, ::2]), 5), 21)
    ground = cv2.resize(small, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
    is_near = cv2.dilate(cv2.subtract(ground, grey), np.ones((17, 17), np.uint8)) > 12 * _RIPPLE
    is_ripple = is_near & (cv2.absdiff(grey, ground) <= 3 * _RIPPLE)
    grey = np.where(is_ripple, ground, grey)
    ink = cv2.subtract(cv2.subtract(ground, grey), np.full_like(grey, _RIPPLE))
    is_stroke = ((cv2.dilate(ink, reach) > 4 * _RIPPLE) | is_ripple) & ~solid
    where = positions(is_stroke)
    part = ink[where] / np.maximum(cv2.blur(ink.astype(np.float32), near)[where], 1)
    is_bare = as_bytes(~is_stroke & ~solid).astype(np.float32)
    wide = (41, 41)
    weight = cv2.blur(is_bare, wide)[where]
    for hue in hues:
        own = hue.astype(np.float32) - 128
        bare = cv2.blur(own * is_bare, wide)[where] / np.maximum(weight, 1e-3)
        hue[where] = rounded(128 + bare + (cv2.blur(own, near)[where] - bare) * np.minimum(part, 5))
    return np.where(is_stroke[..., None], cv2.cvtColor(cv2.merge([grey, *hues]), cv2.COLOR_YCrCb2RGB), pixels)


def hue_gap(first: Array | float, second: float) -> Array:
    return np.asarray(np.abs((first - second + 180) % 360 - 180))


def hue_of(colour: Array) -> float:
    """In degrees."""
    return 2.0 * int(cv2.cvtColor(rounded(colour)[None, None], cv2.COLOR_RGB2HSV)[0, 0, 0])
