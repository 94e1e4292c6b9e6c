"""Changing one colour to another wherever it appears: which colours are meant, and where."""

from dataclasses import replace

import cv2
import numpy as np

from nbretouch._core.errors import InvalidRequestError
from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import (
    Colour,
    as_hex,
    borders_on,
    resembles,
    rgb_of,
    unlikeness,
)
from nbretouch._imaging.masks import (
    dilated,
    eroded,
    extent,
    filled,
    is_convex,
    opened,
    outline_box,
    outlines,
    rims,
)
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import close_to, distance, luma, median_colour, rounded, saturation
from nbretouch._vision.charts import may_be_figure
from nbretouch._vision.charts.nodes import SeriesNode, answer
from nbretouch._vision.query.phrases import parse_phrase
from nbretouch._vision.query.targets import Query, Target
from nbretouch._vision.scene.chart_shapes import THIN_NOUNS, only_marks

from ..language.clauses import Step
from ..page import Page
from ..painting.exchange import VIVID, exchange
from ..painting.mattes import border_of
from ..painting.palette import hue_gap, hue_of, in_one_hue, read_palette, rehued
from ..painting.photographs import buttons_on, find_photographs, unit_of
from ..refusal import refusal
from .charts import paint_series, scene_to_repaint
from .things import is_photograph, swap_in_photograph

_SOLID_NOUNS = ("bar", "column", "slice", "wedge", "area", "shape")
_SHAPE_NOUNS = (*_SOLID_NOUNS, *THIN_NOUNS, "dot", "point", "marker", "series")
_LEAST_BRAND = 0.0006  # of the page; a colour that covers less is only that of some icon
_INK = 120  # the brightest channel of a colour that ordinary text can have
_DARK_GROUND = 0.3  # of the page; a dark colour that covers more is its ground, and not its brand
_SMALLEST_CARD = 5  # units a side
_SAME_FAMILY = 17  # degrees of hue
_TINGED, _OFF_WHITE = 16, 230


def swap(page: Page, step: Step) -> str:
    assert step.colour
    query = step.target.readings[0]
    named = step.old_colour or query.colour
    if named and is_photograph(page):
        return swap_in_photograph(page, step)
    area = page.workspace
    if query.near:
        if not (cards := page.search().candidates(Target(query.near, (Query("panel", query.near),)))):
            return _recolour_as_named(page, step)
        area = max((each.node.box for each in cards), key=lambda box: _has(page, box, named)).clipped(area)
    source = _before_swaps(page)[area.slices]
    if named and not _like(source, read_palette(source, None), named):
        raise _absent(source, named)
    is_shape = query.noun.startswith(_SHAPE_NOUNS)
    if (is_shape or may_be_figure(page.pixels)) and (nodes := _series(page, query.noun, named, area)):
        summary = paint_series(page, list(nodes), step.colour)
        # A later "it" cannot go by the colour, which has changed.
        page.subjects = [(Target("it", (Query("series", at=node.box),)), Query()) for node in nodes]
    else:
        summary = _swap(page, source, area, named, step.colour, query.noun)
    page.state["swapped"] = page.state["swapped"][0], page.pixels.copy()
    return summary


def _has(page: Page, box: Box, named: Colour | None) -> bool:
    crop = page.pixels[box.slices]
    return bool(named and _like(crop, read_palette(crop, None), named))


def _recolour_as_named(page: Page, step: Step) -> str:
    """In "the red dot on the bell", what it is on is no card, and the dot is no part of a chart."""
    from .recolour import recolour

    return recolour(page, replace(step, target=parse_phrase(step.target.phrase)))


def rebrand(page: Page, step: Step) -> str:
    assert step.colour
    area = page.workspace
    return _swap(page, page.pixels[area.slices].copy(), area, step.old_colour, step.colour, "brand")


def swap_background(page: Page, step: Step) -> str:
    """A ground that is known by its colour may be a gradient, and need not be the page's outermost."""
    from .recolour import recolour

    assert step.colour
    area, old = page.workspace, step.old_colour or _shaded_ground(page.pixels[page.workspace.slices])
    if not old:
        return recolour(page, step)
    _swap(page, page.pixels[area.slices].copy(), area, old, step.colour, "background")
    return f"made the background {step.colour.name}"


def _shaded_ground(pixels: Array) -> Colour | None:
    """The strong colour along the picture's edge, if that is one colour but not a flat one."""
    rim = border_of(pixels)
    colour = median_colour(rim)
    away = distance(rim, colour)
    is_shaded = saturation(colour) > VIVID and (away < 6).mean() < 0.4 and (away < 40).mean() > 0.6
    return Colour(rgb_of(colour), as_hex(rgb_of(colour)), is_exact=False) if is_shaded else None


def swap_main_colour(page: Page, colour: Colour) -> bool:
    """Recolours the one vivid colour that the region holds, if it does hold just one."""
    source = page.pixels[page.workspace.slices].copy()
    vivid = [each for each in map(np.array, read_palette(source, None)) if saturation(each) > VIVID]
    flat_share = (distance(source[::2, 1::2], source[::2, :-1:2]) < 3).mean() if source.shape[1] > 1 else 1
    if not vivid or flat_share < 0.6:
        return False
    exchange(page, source, page.workspace, vivid[:1], colour, np.ones(source.shape[:2], bool))
    return True


def tint(pixels: Array, colour: Colour) -> Array:
    """A photograph in one colour, with its light and shade."""
    brightness = luma(pixels)
    return rounded(np.array(colour.rgb, np.float32) + 0.8 * (brightness - brightness.mean())[..., None])


def _before_swaps(page: Page) -> Array:
    """Swaps in a row all look at the picture as it was, so that two colours can change places."""
    last = page.state.get("swapped")
    if not last or not np.array_equal(last[1], page.pixels):
        last = page.state["swapped"] = (page.pixels.copy(),) * 2
    return np.asarray(last[0])


def _series(page: Page, noun: str, named: Colour | None, area: Box) -> list[SeriesNode]:
    """The series of charts that are meant. A bare colour means one only where the chart is the picture."""
    scene = scene_to_repaint(page)
    found = answer(scene, Query("series", noun=noun, colour=named))
    nodes = [
        node
        for node in found
        if isinstance(node, SeriesNode)
        and node.box.touches(area)
        and (noun.startswith(_SHAPE_NOUNS) or node.chart.box == page.frame)
    ]
    if len({rgb_of(node.series.colour) for node in nodes}) > 1:
        first, second = (as_hex(rgb_of(node.series.colour)) for node in (nodes[0], nodes[-1]))
        raise refusal(
            f"That fits several series, such as {first} and {second}, which would then look alike.",
            "Name one by its legend entry or its colour.",
        )
    return nodes


def _like(source: Array, palette: list[tuple[int, int, int]], named: Colour) -> list[Array]:
    if named.is_exact and close_to(source, np.array(named.rgb), 1).sum() > 8:
        return [np.array(named.rgb, np.float32)]
    return [np.array(rgb, np.float32) for rgb in palette if resembles(rgb, named)]


def _nearly(palette: list[tuple[int, int, int]], named: Colour, noun: str) -> list[Array]:
    """A page has one brand colour and one ground, so indigo may be called purple, and off-white grey."""
    colours = [] if named.is_exact else list(np.array(palette, np.float32))
    wanted = np.array(named.rgb, np.float32)
    if noun == "background" and saturation(wanted) < VIVID:
        return [each for each in colours if saturation(each) < _TINGED and _OFF_WHITE < luma(each) < 253][:1]
    strong = [each for each in colours if saturation(each) > VIVID]
    return [each for each in strong[:1] if noun == "brand" and borders_on(rgb_of(each), named)]


def _absent(source: Array, named: Colour) -> InvalidRequestError:
    seen = ", ".join(map(as_hex, read_palette(source, None)[:6]))
    return refusal(
        f"Nothing in the picture is {named.name}.", f"Its main colours are {seen}." if seen else ""
    )


def _swap(page: Page, source: Array, area: Box, named: Colour | None, colour: Colour, noun: str) -> str:
    unit = unit_of(page.pixels)
    allowed = ~find_photographs(source, unit)
    allowed |= buttons_on(source, ~allowed, unit)
    if page.region is not None:
        allowed &= page.region[area.slices]
    palette = read_palette(source, eroded(allowed, 3))
    vivid = [each for each in np.array(palette, np.float32) if saturation(each) > VIVID]
    chosen = (_like(source, palette, named) or _nearly(palette, named, noun)) if named else vivid
    if noun == "brand" and not named:
        sample, is_free = np.ascontiguousarray(source[::2, ::2]), allowed[::2, ::2]
        chosen = [each for each in vivid if (close_to(sample, each, 45) & is_free).mean() > _LEAST_BRAND]
    if not chosen or (allowed.mean() < 0.02 and noun != "brand"):
        if named and not _like(source, read_palette(source, None), named):
            raise _absent(source, named)
        if named:
            raise refusal("That colour belongs to a photograph, and only flat colours can be swapped.")
        raise refusal(
            "The picture has no strong colour to change." if noun == "brand" else f"No {noun} could be found."
        )
    if noun.startswith(_SHAPE_NOUNS):
        family = [_likeliest(source, chosen, noun, named)]
        marks = only_marks(close_to(source, family[0], 40), noun)
        if marks.sum() <= 20:
            raise refusal(f"No {f'{named.name} ' if named else ''}{noun} could be found.")
        allowed &= dilated(marks, 4)
    elif named and named.is_exact:
        family = [min(chosen, key=lambda each: unlikeness(rgb_of(each), named))]
        allowed &= ~_of_others(source, family[0], vivid)
    else:
        family = _family(source, chosen if named else [_brand_colour(source, chosen, allowed)], vivid)
        if noun in ("brand", "accent", "accents") and (main := _of_buttons(source, family, vivid)):
            family = [*main, *family]
    if not noun.startswith(_SHAPE_NOUNS) and page.region is None and not allowed.all():
        allowed |= _buttons_across(close_to(source, family[0], 50), allowed, unit)
    if noun in ("brand", "background") and saturation(family[0]) > VIVID:
        source = in_one_hue(source, family[0], allowed, unit)
    if noun == "background":
        allowed &= _grounds(source, family, allowed, unit)
    exchange(page, source, area, family, colour, allowed)
    return f"changed {as_hex(rgb_of(family[0]))}{' and similar colours' * (len(family) > 1)} to {colour.name}"


def _buttons_across(own: Array, allowed: Array, unit: int) -> Array:
    """What lies over a photograph's edge, of the things in this colour that stand beside it."""
    standing = opened(own & allowed, 2)
    mask = dilated(standing, unit) & own & ~eroded(~allowed, unit // 2)
    for shape in outlines(own):
        box = outline_box(shape)
        if min(box.size) > 2 * unit and standing[box.slices].mean() > 0.2 and is_convex(shape):
            mask[box.slices] |= filled([shape], box)
    return dilated(mask, 1)


def _brand_colour(source: Array, vivid: list[Array], allowed: Array) -> Array:
    """The strong colour that is in most parts of the page. The corner with the logo counts for several."""
    step = 1 + min(source.shape[:2]) // 500
    small = np.ascontiguousarray(source[::step, ::step])

    def presence(colour: Array) -> float:
        own = close_to(small, colour, 30) & allowed[::step, ::step]
        own = opened(own, 2) if colour.max() < _INK else own  # body text is often a dark blue
        if colour.max() < _INK and own.mean() > _DARK_GROUND:
            return 0
        cells = cv2.resize(own.astype(np.float32), (12, 12), interpolation=cv2.INTER_AREA)
        votes = np.where(cells > 0.002, cells**0.4, 0)
        return float((votes.sum() + 3 * votes[0, :3].max()) * min(saturation(colour), 150))

    return max(vivid, key=presence)


def _of_buttons(source: Array, family: list[Array], vivid: list[Array]) -> list[Array]:
    """A chart in a neighbouring hue may cover more of the page, but the buttons have the brand's colour."""

    def has_button(colour: Array) -> bool:
        own = close_to(source, colour, 20)
        return bool((own & ~only_marks(own, "series")).any())

    neighbours = (each for each in vivid if hue_gap(hue_of(each), hue_of(family[0])) <= 2 * _SAME_FAMILY)
    is_header = close_to(source[::4], family[0], 20).mean(axis=1).max() > 0.8
    is_chart = not is_header and not has_button(family[0])
    return [each for each in neighbours if is_chart and has_button(each)][:1]


def _family(source: Array, chosen: list[Array], vivid: list[Array]) -> list[Array]:
    """With the strong colours of nearly the same hue. The commonest strong one comes first."""
    strong = [each for each in chosen if saturation(each) > VIVID]
    if not strong:
        return chosen[:1]
    kin = [
        each
        for each in vivid
        if any(hue_gap(hue_of(each), hue_of(other)) <= _SAME_FAMILY for other in strong)
    ]
    members = [*kin, *strong]
    sample = np.ascontiguousarray(source[::3, ::3])
    strongest = max(float(saturation(each)) for each in members)
    return sorted(
        members, key=lambda each: -close_to(sample, each, 20).sum() * (saturation(each) > 0.55 * strongest)
    )


def _of_others(source: Array, colour: Array, vivid: list[Array]) -> Array:
    """Where other strong colours of the page are, which an exact colour does not mean."""
    mask = np.zeros(source.shape[:2], bool)
    for other in (each for each in vivid if distance(each, colour) > 20):
        mask |= opened(close_to(source, other, 3), 1)
    return dilated(mask, 1) & ~close_to(source, colour, 12)


def _grounds(source: Array, family: list[Array], allowed: Array, unit: int) -> Array:
    """The large stretches of a colour, with what is written on them, but not what is on their cards."""
    own = (
        close_to(source, family[0], 8)
        if saturation(family[0]) <= VIVID
        else rehued(source, family, family[0], allowed, 6)[1]
    )
    large = [shape for shape in outlines(own) if outline_box(shape).area > 0.04 * own.size]
    if not large:
        raise refusal("No background has that colour.")
    cards = [
        hole
        for hole in rims(own, _SMALLEST_CARD * unit)[1]
        if cv2.contourArea(hole) > 0.9 * (box := outline_box(hole)).area and own[box.slices].mean() < 0.5
    ]
    inner = eroded(filled(cards, bounds(source)), 2 * unit)  # a thinner rim would be taken for lettering
    return dilated(filled(large, bounds(source)) & ~inner, 3)


def _likeliest(source: Array, options: list[Array], noun: str, named: Colour | None) -> Array:
    """Of several colours with the same name, the one in which such shapes are drawn."""
    if not noun.startswith(_SOLID_NOUNS):  # the pale band around a line is not the line
        vividness = saturation(np.array(options))
        options = [rgb for rgb, own in zip(options, vividness, strict=True) if own >= 0.4 * vividness.max()]
    if len(options) == 1:
        return options[0]
    sizes = []
    for rgb in options[:8]:
        core = close_to(source, rgb, 24)
        marks = only_marks(core[extent(core).slices], noun)
        amount = marks.sum() if noun.startswith(_SOLID_NOUNS) else (marks & ~eroded(marks, 1)).sum()
        sizes.append(float(amount) * (float(saturation(rgb)) + 20))
    (first_size, first), (second_size, second) = sorted(
        zip(sizes, options, strict=False), key=lambda pair: -pair[0]
    )[:2]
    if second_size <= 0.25 * first_size:
        return first
    if named is None:
        raise refusal(
            f"The {noun} come in several colours, such as {as_hex(rgb_of(first))} "
            f"and {as_hex(rgb_of(second))}.",
            'Say which: "the blue bars".',
        )
    return min((first, second), key=lambda rgb: unlikeness(rgb_of(rgb), named))
