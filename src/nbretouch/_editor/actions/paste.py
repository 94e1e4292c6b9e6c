"""Putting a reference in an element's place."""

import re

import numpy as np

from nbretouch._core.geometry import Box, Size
from nbretouch._core.trace import Move
from nbretouch._imaging.pixels import resized, size_of, with_alpha
from nbretouch._imaging.shades import mix, rounded
from nbretouch._vision.scene.holders import is_placeholder
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.outline import cover

from ..language.clauses import Step
from ..page import Page
from ..painting.cutouts import Cutout
from ..painting.layers import Change, draw, render
from ..painting.pen import paint, rounded_box
from .overlay import reference_for

_FAINTEST_INK = 0.15  # what is fainter is the grain of the old picture


def paste(page: Page, step: Step) -> str:
    """A photograph fills the place of another, and is cut to its shape. Anything else is shown whole."""
    image, reference = reference_for(page, step)
    picture = with_alpha(reference)
    is_region = page.region is not None and page.means_workspace(step.target)
    nodes = (
        [page.search().node_at(page.workspace) or Node("picture", page.workspace)]
        if is_region
        else page.find(step.target)
    )
    for node in nodes:
        is_backdrop = not is_region and node.box.width > page.frame.width / 2 and bool(node.texts)
        is_backdrop = is_backdrop and not is_placeholder(node)
        box, whole = node.box, Box.of_size(size_of(picture))
        is_portrait = bool(re.search("avatar|profile|photo", step.target.phrase.lower()))
        has_frame = (
            is_backdrop
            or node.kind in ("picture", "card")
            or (isinstance(node, Surface) and node.kind == "icon")
        )
        is_opaque = picture[..., 3].min() == 255
        is_filling = is_opaque and "logo" not in step.target.phrase.lower() and (has_frame or is_portrait)
        if is_filling:
            shown = whole.centred(_scaled_into(box.size, whole.size))
            place = box
        else:
            shown, place = whole, box.centred(_scaled_into(whole.size, box.size))
            if node.label and node.kind in ("control", "text"):  # a mark with its name starts at the left
                place = place.moved(box.left - place.left, 0)
            render(page, [Change(node, None)])
        layer = resized(np.ascontiguousarray(picture[shown.slices]), place.size).astype(np.float32)
        if is_filling and isinstance(node, Surface):
            outline = node.outline
            layer[..., 3] *= cover(outline.depth(box) + 0.3 - outline.border_width) if outline else node.mask
        elif is_filling and node.kind == "icon":  # an avatar whose round edge is too faint to be made out
            render(page, [Change(node, None)])
            layer[..., 3] *= cover(rounded_box(box, box.width).depth(box))
        layer[..., :3] *= layer[..., 3:] / 255
        draw(page, Cutout(layer, Box.of_size(place.size)), place)
        page.report([Move.onto(shown, place, image)])
        if is_backdrop:
            put_back(page, node)
    return f"put Image {image} in place of {page.name(nodes)}"


def put_back(page: Page, backdrop: Node) -> None:
    """The words, buttons and cards that stood on the old picture stand on the new one."""
    for each in backdrop.held:
        if isinstance(each, Text):
            for ink in each.inks:
                paint(page, ink.area, np.where(ink.coverage > _FAINTEST_INK, ink.coverage, 0), ink.colour)
        elif each.kind in ("page", "picture"):
            put_back(page, each)
        elif isinstance(each, Surface) and each.texts:
            crop = page.pixels[each.box.slices]
            own = cover(each.outline.depth(each.box)) if each.outline else each.mask
            crop[:] = rounded(mix(crop, page.scene.pixels[each.box.slices], own))


def _scaled_into(size: Size, room: Size) -> Size:
    factor = min(room[0] / size[0], room[1] / size[1])
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))
