"""Giving an element, some text, the background or the region another colour."""

from collections.abc import Sequence

import numpy as np

from nbretouch._imaging.colours import Colour, as_hex, contrast_ratio, rgb_of, shaded
from nbretouch._imaging.masks import components
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import chroma, distance, luma, median_colour, mix, rounded, saturation
from nbretouch._vision.query.targets import Query, Target
from nbretouch._vision.scene.blocks import measure_noise
from nbretouch._vision.scene.ground import fill_in
from nbretouch._vision.scene.ink import without_noise
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.passages import texts_inside

from ..language.clauses import Step
from ..page import Page
from ..painting.repaint import repaint_ground
from ..painting.surfaces import paint_surface
from ..refusal import refusal

_PART_OF_OPTION = {"background": "fill", "fill": "fill", "border": "border", "outline": "border"}
_PART_OF_OPTION |= {"text": "label", "label": "label"}
_SEVERAL = ("them", "these", "those")
_LEAST_OF_RIM = 0.05
_SWITCHED_ON = 90  # levels from its ground
_LEAST_CONTRAST = 1.5
_SAME_COLOUR, _SHADE_OF = 6, 40


def recolour(page: Page, step: Step) -> str:
    assert step.colour
    colour, target = step.colour, step.target
    part = _PART_OF_OPTION.get(step.option, "")
    if target.kind == "background" or (page.means_workspace(target) and part == "fill"):
        _recolour_background(page, colour)
        return f"made the background {colour.name}"
    if page.region is not None and page.means_workspace(target):
        part = part or target.readings[0].part
        if target.phrase.lower() in _SEVERAL and (things := _buttons_and_company(page)):
            for node in things:
                paint_node(page, node, colour, part)
            return f"made {page.name(things)} {colour.name}"
        for region in page.each_part_of_region():
            _recolour_region(page, region, colour, part)
        return f"made the region {colour.name}"
    found = page.select(target)
    if not part and all(not each.query.part and _is_already(each.node, colour) for each in found):
        raise refusal(f"“{target.phrase}” is {colour.name} already.")
    if found[0].query.noun in ("toggle", "switch") and not found[0].node.texts:
        _recolour_toggles(page, [each.node for each in found], colour)
        return f"made the toggles {colour.name}"
    for each in found:
        if each.query.noun == "icon" and not (part or each.query.part) and _is_a_line_drawing(each.node):
            _recolour_drawing(page, each.node, np.array(colour.rgb, np.float32))
        else:
            paint_node(page, each.node, colour, part or each.query.part)
    return f"made {page.name([each.node for each in found])} {colour.name}"


def colour_of(page: Page, target: Target) -> Colour:
    subjects, own = page.subjects, page.find(target)[0].colour
    page.subjects = subjects
    if own is None:
        raise refusal(f"“{target.phrase}” has no one colour.")
    return Colour(rgb_of(own), as_hex(rgb_of(own)), is_exact=True)


def _is_a_line_drawing(node: Node) -> bool:
    """It is measured as a shape, but is no disc or tile, or all that fills it is its ground."""
    ground = node.parent.colour if node.parent else None
    if not isinstance(node, Surface) or node.kind != "icon" or ground is None:
        return False
    return not node.outline or bool(distance(node.colour, ground) < _SAME_COLOUR)


def _is_already(node: Node, colour: Colour) -> bool:
    is_plain = isinstance(node, Text) or (isinstance(node, Surface) and node.is_flat)
    return is_plain and node.colour is not None and bool(distance(node.colour, np.array(colour.rgb)) < 2)


def shade(page: Page, nodes: Sequence[Node], amount: float) -> None:
    """Lighter or darker than each is now."""
    for node in nodes:
        now = median_colour(page.pixels[node.box.slices]) if node.colour is None else node.colour
        rgb = shaded(rgb_of(now), amount)
        paint_node(page, node, Colour(rgb, as_hex(rgb), is_exact=True), "")


def paint_node(page: Page, node: Node, colour: Colour, part: str) -> None:
    new = np.array(colour.rgb, np.float32)
    if part == "label" and not isinstance(node, Text):
        for text in node.texts:
            _recolour_text(page, text, colour)
    elif isinstance(node, Text) and part in ("fill", "border"):
        if not isinstance(node.parent, Surface) or node.parent.kind == "page":
            raise refusal(
                f"That text has no {'background' if part == 'fill' else part} of its own.",
                "Try highlight or box.",
            )
        paint_node(page, node.parent, colour, part)
    elif isinstance(node, Text):
        _recolour_text(page, node, colour)
    elif node.kind in ("picture", "object", "series", "legend", "grid"):
        raise refusal(f"The {node.kind} is not of one colour that could be changed.")
    elif isinstance(node, Surface):
        if part == "border" and not node.outline:
            raise refusal("It has no regular outline along which to draw a border.")
        for section, shade in _sections(node) if part != "border" else [(node, 0)]:
            paint_surface(page.pixels, section, np.clip(new + shade, 0, 255), part)
    elif node.kind == "row" or (part == "fill" and node.texts):
        crop, scene = page.pixels[node.box.slices], page.scene
        crop[:] = repaint_ground(crop, node.mask, median_colour(crop), new, scene.unit, scene.noise)
    elif node.texts:  # a label and its icon
        for child in node.children:
            paint_node(page, child, colour, "")
    else:
        _recolour_drawing(page, node, new)


def _sections(card: Surface) -> list[tuple[Surface, float]]:
    """What has the card's colour, and how much lighter each part is than the usual one.

    A card that is all head, body and foot has it in those that are like the largest. The sections of a
    sidebar or of a strongly coloured card are shades of one colour, and stay so.
    """
    parts = [
        each
        for each in card.held
        if isinstance(each, Surface) and each.rough_box.width > 0.9 * card.rough_box.width
    ]
    is_all_parts = sum(part.rough_box.area for part in parts) >= 0.85 * card.rough_box.area
    usual = (max(parts, key=lambda part: part.rough_box.area) if is_all_parts else card).colour
    is_shaded = card.kind == "bar" or (card.kind == "card" and bool(saturation(usual) > 2 * _SHADE_OF))
    if is_shaded:
        inner = (each for holder in (card, *parts) for each in holder.children)
        tinted = [each for each in inner if isinstance(each, Surface) and each not in parts]
        parts = [part for part in parts if distance(part.colour, usual) < _SHADE_OF]
        parts += [
            each for each in tinted if _is_see_through(each.colour, usual) and not _is_a_line_drawing(each)
        ]
    else:
        parts = [part for part in parts if is_all_parts and distance(part.colour, usual) < 2 * _SAME_COLOUR]
    shades = [(part, float(luma(part.colour - usual)) * is_shaded) for part in parts]
    return shades if is_all_parts else [(card, 0), *shades]


def _is_see_through(colour: Array, ground: Array) -> bool:
    """Whether it is a strongly coloured ground with a little white or black laid over it."""
    is_like = (
        distance(chroma(colour), chroma(ground)) < _SHADE_OF / 2
        and distance(colour, ground) < 1.5 * _SHADE_OF
    )
    return bool(is_like and saturation(ground) > _SHADE_OF)


def _recolour_text(page: Page, text: Text, colour: Colour) -> None:
    for ink in text.inks:
        coverage = without_noise(ink.coverage, ink.is_lossy)
        ground = ink.shadow.cast(ink.ground, coverage) if ink.shadow else ink.ground
        drawn = rounded(mix(ground, np.array(colour.rgb, np.float32), coverage))
        np.copyto(page.pixels[ink.area.slices], drawn, where=ink.mask[..., None])
    if contrast_ratio(colour.rgb, rgb_of(text.ink.ground_colour)) < _LEAST_CONTRAST:
        page.warn("low_contrast", f"Text in {colour.name} is hard to read on that background.")


def _recolour_drawing(page: Page, node: Node, new: Array) -> None:
    """An icon or a rule takes the colour wherever it differs from its ground, and as strongly."""
    noise = page.scene.noise
    area = node.box.grown(3 + 2 * (noise > 0)).clipped(page.frame)
    crop = page.pixels[area.slices]
    hole = Node("", node.box.grown(2 + 2 * (noise > 0))).mask_in(area)
    ground = fill_in(crop, hole, noise)
    away = distance(crop, ground)
    full = float(np.percentile(away[away >= 0.3 * away.max()], 80))
    amount = without_noise(np.clip(away / max(full, 1), 0, 1), noise > 0)
    np.copyto(crop, rounded(mix(ground, new, amount)), where=hole[..., None])


def _recolour_toggles(page: Page, toggles: Sequence[Node], colour: Colour) -> None:
    """Only the tracks of those that are on, so that each still shows its state. With none on, all."""
    crops = [page.pixels[toggle.box.grown(1).clipped(page.frame).slices] for toggle in toggles]
    tracks = [median_colour(crop[[3, -4], crop.shape[1] // 2 - 1 : crop.shape[1] // 2 + 2]) for crop in crops]
    strengths = [float(distance(track, crop[0, 0])) for track, crop in zip(tracks, crops, strict=True)]
    for crop, track, strength in zip(crops, tracks, strengths, strict=True):
        if strength > _SWITCHED_ON or max(strengths) <= _SWITCHED_ON:
            share = np.clip(1 - distance(crop, track) / max(strength, 1), 0, 1)
            crop[:] = rounded(crop + share[..., None] * (np.array(colour.rgb) - track))


def _recolour_background(page: Page, colour: Colour) -> None:
    crop = page.pixels[page.workspace.slices]
    old = _outermost_colour(crop) if page.region is None else None
    old = median_colour(crop[::8, ::8]) if old is None else old
    away = distance(crop[::4, ::4], old)
    if (away < _SAME_COLOUR).mean() < 0.1:
        raise refusal("The picture has no plain background to recolour.")
    is_rippled = ((away > 1) & (away < 5)).mean() > 0.02 and measure_noise(page.scene.steps, []) > 0
    noise = 8.0 if is_rippled else 0.0
    unit = max(10, min(page.frame.size) // 60)
    crop[:] = repaint_ground(
        crop, np.ones(crop.shape[:2], bool), old, np.array(colour.rgb, np.float32), unit, noise
    )


def _outermost_colour(pixels: Array) -> Array | None:
    """Of the colours along the edge, the one that reaches furthest. A header or a sidebar is only a strip."""
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    colours, counts = np.unique(rim, axis=0, return_counts=True)
    usual = [median_colour(rim), *colours[counts > _LEAST_OF_RIM * len(rim)].astype(np.float32)]
    usual = [each for each in usual if (distance(rim, each) < _SAME_COLOUR).mean() > _LEAST_OF_RIM]

    def reach(colour: Array) -> int:
        return max((box.area for box in components(distance(pixels[::2, ::2], colour) < 3)[1]), default=0)

    return max(usual, key=reach, default=None)


def _buttons_and_company(page: Page) -> list[Node]:
    """The controls in the region, with the text and icons beside them. None if they are on a card in it."""
    inside = page.workspace.grown(3)
    things = [
        node
        for node in page.scene.root.walk()
        if node.kind in ("control", "text", "icon", "card")
        and node.rough_box.clipped(inside) == node.rough_box
        and page.allows(node.rough_box)
    ]
    things = [node for node in things if not any(each in things for each in node.ancestors())]
    return things if any(node.kind == "control" and node.label for node in things) else []


def _recolour_region(page: Page, region: Array, colour: Colour, part: str) -> None:
    """What the region was drawn around: one element, some buttons, some text, one colour, or all of it."""
    from .swap import swap_main_colour, tint  # it builds on this module

    search = page.search()
    named = [search.named(text, Query(part=part)).node for text in texts_inside(page.scene, search.allows)]
    surfaces = [node for node in named if isinstance(node, Surface)]
    whole = search.node_at(page.workspace)
    if isinstance(whole, Surface) and whole.label and whole.kind != "picture":
        paint_node(page, whole, colour, part)
    elif named and (part or surfaces == named or sum(node.box.area for node in named) > 0.12 * region.sum()):
        for node in surfaces or named:
            paint_node(page, node, colour, part)
    elif not swap_main_colour(page, colour):
        crop = page.pixels[page.workspace.slices]
        if (distance(crop, median_colour(crop)) < _SAME_COLOUR).mean() > 0.5:
            _recolour_background(page, colour)
        else:
            crop[:] = tint(crop, colour)
