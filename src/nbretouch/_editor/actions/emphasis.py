"""Bringing one thing forward or sending one back: fading, trading colours and the width of lines."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nbretouch._imaging.colours import Colour, as_hex, rgb_of
from nbretouch._imaging.masks import dilated, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance, luma, median_colour, mix, rounded, saturation, share
from nbretouch._vision.charts.nodes import SeriesNode
from nbretouch._vision.query.targets import Query, Target
from nbretouch._vision.scene.ground import fill_in
from nbretouch._vision.scene.nodes import Node, Surface
from nbretouch._vision.scene.outline import cover

from ..language.clauses import Step
from ..page import Page
from ..painting import tones
from ..painting.charts.widths import with_line_widths
from ..refusal import refusal
from ..typesetting.fonts import families, nearest_face
from .charts import paint_series, scene_to_repaint, series_of
from .recolour import paint_node
from .reframe import crop
from .replace import set_again

_GENERIC = {"sans": "inter", "serif": "source serif 4", "mono": "jetbrains mono", "arial": "arimo"}
_USUAL_FADE = 0.6
_FAINTEST_FILL = 60  # levels from the ground
_TINTED = 25  # to fade towards a stronger colour would tint everything
_USUAL_WIDENING = 0.8
_TIMES = {"twice": 2, "double": 2, "half": 0.5, "halve": 0.5}
_THINNEST, _THICKEST = 0.4, 4


def fade(page: Page, step: Step) -> str:
    amount = min(0.9, _USUAL_FADE if step.amount is None else max(step.amount, 0.3))
    if page.means_workspace(step.target):
        crop = page.pixels[page.workspace.slices]
        crop[:] = rounded(mix(crop, np.full(3, 255), np.array(amount)))
        return f"faded the {'picture' if page.region is None else 'region'}"
    nodes = page.find(step.target)
    for node in nodes:
        area = node.box.grown(6).clipped(page.frame)
        crop, own = page.pixels[area.slices], _covered_by([node], page)[area.slices]
        crop[own] = rounded(mix(crop[own], fill_in(crop, own, page.scene.noise)[own], np.array(amount)))
    return f"faded {page.name(nodes)}"


def fade_the_rest(page: Page, step: Step) -> str:
    if step.colour:
        raise refusal("Only the other series of a chart can all be given one colour.")
    nodes = page.find(step.target)
    usual = median_colour(page.pixels[::8, ::8])
    ground = usual if saturation(usual) < _TINTED else np.full(3, 255 * (luma(usual) > 110))
    ground = np.zeros(3) if "darker" in step.slots else ground
    rest = tones.greyed(page.pixels) if step.option else page.pixels
    faded = rounded(mix(rest, ground, np.array(_USUAL_FADE)))
    np.copyto(page.pixels, faded, where=~_covered_by(nodes, page)[..., None])
    return f"faded all but {page.name(nodes)}"


def show_only(page: Page, step: Step) -> str:
    if "rest" in step.slots:
        raise refusal("The rest can only be removed from a chart or a photograph.", "Name what to remove.")
    return crop(page, step)


def _covered_by(nodes: Sequence[Node], page: Page) -> Array:
    """With their soft edges."""
    mask = np.zeros(page.pixels.shape[:2], bool)
    for node in nodes:
        area = node.box.grown(2).clipped(page.frame)
        is_shaped = isinstance(node, Surface) or node.kind in ("object", "series")
        mask[area.slices] |= dilated(node.mask_in(area), 2) if is_shaped else True
    return mask


def trade_colours(page: Page, step: Step) -> str:
    scene_to_repaint(page)
    target = step.target
    if step.colour and step.old_colour:
        pair = (Target(each.name, (Query("series", colour=each),)) for each in (step.old_colour, step.colour))
        target = Target("both colours", (), tuple(pair))
    elif page.means_workspace(target):
        target = Target("the colours", (Query("series", every=True),))
    nodes = page.find(target)
    is_series = all(isinstance(node, SeriesNode) for node in nodes)
    colours = [node.series.colour if isinstance(node, SeriesNode) else node.colour for node in nodes]
    if len(nodes) != 2 or any(colour is None for colour in colours):
        raise refusal("Two things, each of one colour, are needed.", "Name both.")
    for node, other in zip(series_of(page, target) if is_series else nodes, colours[::-1], strict=True):
        assert other is not None
        colour = Colour(rgb_of(other), as_hex(rgb_of(other)), is_exact=True)
        if is_series:
            paint_series(page, [node], colour)
        else:
            paint_node(page, node, colour, "")
    return f"swapped the colours of {page.name(nodes)}"


def capitalise(page: Page, step: Step) -> str:
    texts = [(text, each.query) for each in page.select(step.target) for text in each.node.texts]
    if not texts:
        raise refusal(f"“{step.target.phrase}” has no text.")
    initial = re.compile(r"(?<!\S)\w")
    return set_again(
        page, texts, lambda style: style, lambda text: initial.sub(lambda it: it[0].upper(), text)
    )


def change_font(page: Page, step: Step) -> str:
    texts = [(text, each.query) for each in page.select(step.target) for text in each.node.texts]
    name = next((family for kind, family in _GENERIC.items() if step.option.startswith(kind)), step.option)
    faces = next((faces for family, faces in families().items() if family.lower() == name), None)
    if not faces:
        raise refusal("That font is not installed.", "Its `fontpkg-` package adds it, if there is one.")
    if not texts:
        raise refusal(f"“{step.target.phrase}” has no text.")
    return set_again(
        page,
        texts,
        lambda style: replace(
            style, face=nearest_face(faces, style.face.weight, style.face.is_italic), tracking=0
        ),
    )


def make_outlined(page: Page, step: Step) -> str:
    nodes = page.find(step.target)
    for node in nodes:
        if not (isinstance(node, Surface) and node.kind == "control" and node.outline and node.is_flat):
            raise refusal("Only a button with a plain fill can be made an outlined one.")
        own, ground, area = node.colour, node.outline.outside, node.box.clipped(page.frame)
        if distance(own, ground) < _FAINTEST_FILL:
            raise refusal("Its fill is too like the ground to draw an outline in.")
        # The fill and the label trade colours, which keeps the letters and any icon as they are.
        crop = page.pixels[area.slices]
        ink = share(crop, own, node.label.colour if node.label else ground)
        inside = cover(node.outline.depth(area) - max(1.0, area.height / 26))
        crop[:] = rounded(mix(crop, mix(ground, own, ink), inside))
    return f"outlined {page.name(nodes)}"


def change_line_width(page: Page, step: Step) -> str:
    if step.operation.name == "restyle" and not step.option.startswith("bold"):
        raise refusal("A series has no letters to restyle.", "Put its name in quotes to mean the words.")
    factor = _widening(step)
    if page.means_workspace(step.target):
        step = replace(step, target=Target("the lines", (Query("series", noun="line", every=True),)))
    nodes = series_of(page, step.target)
    lines = [
        node
        for node in nodes
        if isinstance(node, SeriesNode)
        and any(node.chart.shape(node.series, it) == "line" for it in node.panels)
    ]
    if len(lines) < len(nodes):
        raise refusal("Only the lines of a chart can be made thicker or thinner.")
    for chart in dict.fromkeys(node.chart for node in lines):
        own = [node for node in lines if node.chart is chart]
        drawn = with_line_widths(chart, [node.series for node in own], factor)
        for part in {part for node in own for part in node.places}:
            page.pixels[part.clipped(chart.box).slices] = chart.over_source(
                drawn[within(part, chart.box)], part
            )
    return f"made {'the line' if len(lines) == 1 else f'{len(lines)} lines'} {factor:.2g} times as thick"


def _widening(step: Step) -> float:
    if times := step.slots.get("times", "").lower():
        factor = _TIMES.get(times) or float(times.rstrip("x× times"))
    else:
        change = _USUAL_WIDENING * ((step.amount or 0.2) / 0.2) ** 0.8
        factor = 1 / (1 + change) if step.is_less else 1 + change
        if percent := step.slots.get("percent"):
            factor = 1 + int(percent) / (-100 if step.is_less else 100)
    if not _THINNEST <= factor <= _THICKEST:
        raise refusal("That width is out of range.", f"Stay between {_THINNEST} and {_THICKEST} times.")
    return factor
