"""Dark and light mode: surfaces and their text trade places, while pictures and solid colours stay."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import contrast_ratio, rgb_of, shaded
from nbretouch._imaging.masks import (
    as_bytes,
    dilated,
    eroded,
    extent,
    filled,
    is_convex,
    opened,
    outline_box,
    outlines,
    positions,
    within,
)
from nbretouch._imaging.pixels import Array, bands, bounds
from nbretouch._imaging.shades import close_to, distance, luma, median_colour, mix, rounded, saturation, share
from nbretouch._vision.charts import Chart, may_be_figure
from nbretouch._vision.charts.compression import jpeg_noise
from nbretouch._vision.charts.nodes import charts_of

from ..language.clauses import Step
from ..page import Page
from ..painting.palette import hue_gap, hue_of, rehued, without_smear
from ..painting.photographs import find_photographs, unit_of
from ..painting.repaint import farthest_neighbour
from ..painting.shadows import without_shadows
from .adjust import apply

_SURFACE, _BELOW_SURFACE, _TEXT = 34, 20, 236
_PALE = 175  # a colour whose channels are all above this can be a light ground
_BRIGHT_GROUND = 0.12  # the share of the page from which a bright colour is a ground, and not a banner
_GRADIENT = 24  # levels by which a bright ground may vary
_WHITE_RIPPLE = 9
_PAGE_RIPPLE = 22  # levels by which JPEG disturbs the page beside a picture
_LEAST_CONTRAST = 2.6  # of a series with its ground
_Curve = Callable[[Array], Array]


def dark_mode(page: Page, step: Step) -> str:
    return f"gave {_switch(page, step, to_dark=True)} a dark theme"


def light_mode(page: Page, step: Step) -> str:
    return f"gave {_switch(page, step, to_dark=False)} a light theme"


def _switch(page: Page, step: Step, to_dark: bool) -> str:
    def change(pixels: Array) -> Array:
        is_whole = pixels.shape == page.pixels.shape and (page.alpha is None or page.alpha.min() == 255)
        charts = charts_of(page.scene) if is_whole and may_be_figure(pixels) else []
        figure = next((chart for chart in charts if chart.box == page.frame), None)
        if figure and (luma(figure.paper) > 128) == to_dark:
            return _figure(figure, to_dark)
        if to_dark:
            return _darkened(page, _without_bright_ground(pixels), _dark_curve, "dark")
        # A dark page's negative is a light page, and the negative of that page's dark mode is light again.
        return cv2.bitwise_not(_darkened(page, cv2.bitwise_not(pixels), _light_curve, "light"))

    if page.alpha is None or page.alpha.min() > 0:
        return apply(page, step, change)
    unseen = page.alpha == 0  # these pixels must not pass for a page that has the theme already
    own = page.pixels[unseen]
    page.pixels[unseen] = 255 * to_dark
    name = apply(page, step, change)
    page.pixels[unseen] = own
    return name


def _figure(chart: Chart, to_dark: bool) -> Array:
    """Every grey is mirrored. A series keeps its colour, unless that would be lost on the new ground."""

    def mirrored(pixels: Array) -> Array:
        stops = ((0, 255), (_TEXT + 6, 24)) if to_dark else ((0, 30, 255), (255, 250, 20))
        curve = rounded(np.interp(np.arange(256), *stops))
        return _mirrored(pixels, curve, lift=0)

    if chart.has_colour_scale:  # any colour may be a value, so plots and colour bars stay as they are
        kept = opened(
            filled(outlines(~close_to(chart.pixels, chart.paper, 6)), bounds(chart.pixels)), 2 * chart.stroke
        )
        return np.where(kept[..., None], chart.pixels, mirrored(chart.pixels))
    layers = chart.layers
    old = layers.mixtures.colours
    new = mirrored(rounded(old)[None])[0].astype(np.float32)
    ground = mirrored(rounded(chart.ground)[None, None])[0, 0]
    for index in (*layers.grids, layers.edging):  # what was lighter than the panel is so still
        if luma(old[index]) > luma(chart.ground) + 2 and to_dark:
            new[index] = ground + (1.3 * (old[index] - chart.ground).max() if index in layers.grids else 0)
    for share_of_lift in (1, 0.5, 0):
        for series in chart.series:
            if saturation(series.colour) > 25:
                visible = _visible(series.colour, ground, to_dark)
                new[series.index] = mix(series.colour, visible, np.array(share_of_lift))
        pairs = combinations([series.index for series in chart.series], 2)
        if all(distance(new[a], new[b]) > min(30, distance(old[a], old[b]) / 2) for a, b in pairs):
            break
    return layers.mixtures.repainted(new, bounds(chart.pixels).slices)


def _visible(colour: Array, ground: Array, to_dark: bool) -> Array:
    least = _LEAST_CONTRAST if to_dark else _LEAST_CONTRAST**0.6
    shades = (shaded(rgb_of(colour), amount / 20 * (1 if to_dark else -1)) for amount in range(21))
    return np.array(next(rgb for rgb in shades if contrast_ratio(rgb, rgb_of(ground)) >= least))


def _without_bright_ground(pixels: Array) -> Array:
    """A ground in a bright colour becomes a pale tint of it, which then darkens as white does."""
    sample = np.ascontiguousarray(pixels[::8, ::8])
    bright = sample[(luma(sample) > _PALE) & (saturation(sample) > 255 - _PALE)]
    if bright.size < _BRIGHT_GROUND * sample.size:
        return pixels
    colour = median_colour(bright)
    allowed = ~find_photographs(pixels, unit_of(pixels))
    pale = mix(np.full(3, 246), colour, np.array(0.07))
    result, own = rehued(pixels, [colour], pale, allowed, jpeg_noise(pixels))
    if own.mean() <= _BRIGHT_GROUND:
        return pixels
    # What is left of a gradient would show as bands, since the dark theme stretches the palest greys.
    is_tint = close_to(pixels, np.full(3, 255), 0.6 * float(saturation(colour)))
    is_ground = own & close_to(result, pale, _GRADIENT) & ~is_tint
    result[is_ground] = rounded(pale)
    return result


def _darkened(page: Page, pixels: Array, curve_of: _Curve, theme: str) -> Array:
    unit = unit_of(page.pixels)
    kept, buttons = _kept(pixels, reduce(cv2.min, cv2.split(pixels)), unit)
    pixels = without_shadows(pixels, kept, unit)  # they would turn into glows
    if kept.mean() > 0.97:
        page.warn(f"already_{theme}", f"Nearly all of this is {theme} already, or is a photograph.")
    is_lossy = bool(jpeg_noise(pixels))
    lightness = _lightness(cv2.split(pixels[::4, ::4]))[~kept[::4, ::4]]
    if is_lossy:  # greys that only noise sets apart must stay together, or it would show as blotches
        lightness[lightness > 255 - _WHITE_RIPPLE] = 255
    curve = curve_of(lightness)
    clean = without_smear(pixels, dilated(kept, 3)) if is_lossy else pixels
    offsets = None if is_lossy else _hue_offsets(pixels, kept, buttons, curve)
    result = np.empty(pixels.shape, np.uint8)
    for band in bands(pixels):
        result[band] = _mirrored(clean[band], curve, offsets=offsets)
    _keep(pixels, result, kept)
    for box in buttons:
        _outline_if_lost(result, kept, box, max(1, unit // 8))
    return result


def _hue_offsets(pixels: Array, kept: Array, boxes: list[Box], curve: Array) -> Array | None:
    """For each hue, what takes a kept colour back to itself, so that its thin strokes match its solids."""
    offsets = np.zeros(256, np.float32)
    for box in sorted(boxes, key=lambda box: box.area)[-60:]:
        colour = median_colour(pixels[box.slices][kept[box.slices]])
        if (
            saturation(colour) > 60
            and contrast_ratio(rgb_of(colour), (_SURFACE,) * 3) >= 1.3 * _LEAST_CONTRAST
        ):
            moved = _mirrored(rounded(colour)[None, None], curve)[0, 0]
            nearness = np.clip(2 - hue_gap(2 * np.arange(256), hue_of(colour)) / 8, 0, 1)
            offsets += (nearness * ((colour - moved).mean() / saturation(colour) - offsets)).astype(
                np.float32
            )
    return offsets if offsets.any() else None


def _lightness(channels: Sequence[Array]) -> Array:
    return cv2.addWeighted(reduce(cv2.min, channels), 0.5, reduce(cv2.max, channels), 0.5, 0)


def _mirrored(pixels: Array, curve: Array, lift: float = 0.3, offsets: Array | None = None) -> Array:
    """Mirroring lightness leaves hue and vividness alone, and keeps the soft edges of letters soft."""
    red, green, blue = channels = cv2.split(pixels)
    lightness = _lightness(channels)
    wanted = cv2.LUT(lightness, curve)
    change: Array = cv2.subtract(wanted, lightness, dtype=cv2.CV_16S)
    # Deep blue is too dim on black.
    change += cv2.convertScaleAbs(cv2.subtract(blue, cv2.max(red, green)), alpha=lift)
    if offsets is not None:
        spread = cv2.subtract(reduce(cv2.max, channels), reduce(cv2.min, channels))
        hues = cv2.extractChannel(cv2.cvtColor(np.ascontiguousarray(pixels), cv2.COLOR_RGB2HSV), 0)
        change += cv2.multiply(cv2.LUT(hues, offsets), spread, dtype=cv2.CV_16S)
    return cv2.merge([cv2.add(channel, change, dtype=cv2.CV_8U) for channel in channels])


def _dark_curve(lightness: Array) -> Array:
    """White cards on an off-white page stay the lighter of the two, as they do in a real dark theme."""
    counts = np.bincount(lightness, minlength=256) / max(1, len(lightness))
    page = 225 + int(counts[225:252].argmax())
    if counts[page - 1 : page + 2].sum() > 0.08 and counts[253:].sum() > 0.04:
        stops = [
            (0, _TEXT + 10),
            (30, _TEXT),
            (128, 150),
            (page - 16, 62),
            (page - 3, _BELOW_SURFACE),
            (min(page + 2, 252), _BELOW_SURFACE),
            (253, _SURFACE),
            (255, _SURFACE),
        ]
    else:
        stops = [(0, _TEXT + 10), (30, _TEXT), (128, 150), (255, 24)]
    return rounded(np.interp(np.arange(256), np.array(stops)[:, 0], np.array(stops)[:, 1]))


def _light_curve(lightness: Array) -> Array:
    """In the negative. The darkest surface becomes off-white, and cards that were lighter become white."""
    counts = np.convolve(np.bincount(lightness, minlength=256) / max(1, len(lightness)), np.ones(3), "same")
    levels = 170 + np.flatnonzero(counts[170:] > 0.06)
    page, card = (int(levels[-1]), int(levels[0])) if len(levels) else (235, 235)
    stops = [(0, _TEXT + 4), (40, _TEXT - 12), (128, 130), (card - 22, 32), (card, 0)]
    stops += [(card + 2, 0), (page - 2, 10), (256, 10)] if page - card > 6 else [(256, 0)]
    return rounded(np.interp(np.arange(256), np.array(stops)[:, 0], np.array(stops)[:, 1]))


def _kept(pixels: Array, lowest: Array, unit: int) -> tuple[Array, list[Box]]:
    """Photographs, and areas that are dark or strongly coloured, with whatever is written on them."""
    pale = lowest[::8, ::8][lowest[::8, ::8] > _PALE]
    strong = lowest < min(_PALE, np.percentile(pale, 25) - 80 if len(pale) else _PALE)  # a shadow is not
    kept = _without_page(pixels, find_photographs(pixels, unit), unit)
    buttons = []
    # Hairlines are cut first, so that bars are not tied to their axes nor buttons to a border.
    bodies = dilated(eroded(strong, max(1, unit // 6)), max(1, unit // 6))
    shapes, family = cv2.findContours(as_bytes(bodies), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes: dict[int, list[Array]] = {}
    for shape, (*_, parent) in zip(shapes, family[0].tolist() if shapes else (), strict=True):
        holes.setdefault(parent, []).append(shape)
    for index, shape in enumerate(shapes):
        box = outline_box(shape)
        if family[0, index, 3] >= 0 or min(box.size) < 1.6 * unit:
            continue
        body = filled([shape], box)
        surfaces = [hole for hole in holes.get(index, ()) if _is_surface(hole, pixels, unit)]
        body &= ~eroded(filled(surfaces, box), 1) if surfaces else True
        if _is_solid(shape, body, strong[box.slices], pixels[box.slices], len(holes.get(index, ())), unit):
            kept[box.slices] |= body
            buttons += [box] if box.height < 14 * unit and box.width < pixels.shape[1] else []
    return kept, buttons


def _without_page(pixels: Array, photographs: Array, unit: int) -> Array:
    """Slivers of the page that were taken in with a photograph would be left as a halo."""
    if not photographs.any() or photographs.all():
        return photographs
    area = extent(photographs).grown(4).clipped(bounds(pixels)).slices
    crop, own = np.ascontiguousarray(pixels[area]), photographs[area]
    like = own & close_to(crop, median_colour(crop[dilated(own, 3) & ~own]), _PAGE_RIPPLE)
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
    if box.height < 2.5 * unit or box.width < 6 * unit or cv2.contourArea(hole) < 0.8 * box.area:
        return False
    sample = pixels[box.slices][::3, ::3]
    usual = median_colour(sample)
    return bool(usual.min() > _PALE - 40 and (distance(sample, usual) < 6).mean() > 0.4)


def _is_solid(shape: Array, body: Array, strong: Array, pixels: Array, hole_count: int, unit: int) -> bool:
    """Whether this is an area of colour, and not a very large letter or a thick frame."""
    height, width = body.shape
    own_share = strong[body].mean()
    is_labelled = own_share < 0.995 and (hole_count > 2 or width > 1.3 * height)
    if is_convex(shape) and own_share > 0.55 and is_labelled:
        return True
    is_vivid = saturation(median_colour(pixels[::2, ::2][(body & strong)[::2, ::2]])) > 60
    if is_convex(shape) and is_vivid and own_share > 0.98:
        return True
    return bool(eroded(np.pad(body & strong, 1), round((1.5 if is_vivid else 2) * unit)).any())


def _keep(pixels: Array, result: Array, kept: Array) -> None:
    """Puts the kept areas back, and blends their rims with the ground's new colour."""
    rim = positions(dilated(kept, 2) & ~eroded(kept, 1))
    ground_at = _lightest_outside(pixels, rim, kept)
    ground, new_ground = pixels[ground_at].astype(np.float32), result[ground_at]
    cv2.copyTo(pixels, as_bytes(kept), result)
    own = farthest_neighbour(pixels, rim, ground, kept, 2)
    amount = share(pixels[rim], ground, own)
    # Inside, only a pixel that is plainly part ground changes: a photograph's own edge must not.
    is_mixed = distance(pixels[rim], mix(ground, own, amount)) < np.where(kept[rim], 12, 40)
    is_mixed &= (distance(own, ground) > 30) & ~(kept[rim] & (amount > 0.9))
    blended = rounded(pixels[rim] + (1 - amount)[:, None] * (new_ground - ground))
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
