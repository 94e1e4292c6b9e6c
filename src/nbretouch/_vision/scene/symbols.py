"""Icons that are named by what they depict, such as a plus, a bell or a moon."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import as_bytes, components, extent, filled, outline_box, outlines
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance, median_colour, saturation

from ..query.targets import Query
from .blocks import Block
from .kinds import of_kind
from .marks import Icon
from .matching import Match, Words
from .nodes import Node, Surface, Text, in_order
from .scene import Scene
from .stacks import is_same

_SMOOTH = 72  # pixels to which a small icon is enlarged, so that its outline has no steps
_RING = 0.15  # of its width: the most that a ring around a drawing takes on each side
_MOST_CUT = 0.12  # of the rim may be inked, or the drawing runs on beyond it
_SAME_ICON = 0.92  # the correlation of two copies of one icon
_SIGN = r"^[+×](?= )|(?<!\S)[\u2190-\u2bff](?!\S)"  # as a word of a longer line
_WIDEST_TILE = 3.5  # widths of its icon
_SMALLEST = 7  # pixels
_AS_LIKE_AS_THE_BEST, _LIKE_ENOUGH = 0.1, 0.6
_FAINTEST, _VIVID = 20, 110  # levels from the ground


def shaped_like(scene: Scene, query: Query) -> list[Node]:
    """If one is meant and nothing else says which, it is the one that looks most like it."""
    ratings = (word for line in scene.lines for word in Words.of(line).split("[★☆]{2,}"))
    if query.symbol == "star" and (stars := [scene.text_at(Match((word,))) for word in ratings]):
        return list(stars)
    drawn = scene.measured(_drawn_icons)
    scores = scores_of([shapes for _, shapes in drawn], query.symbol)
    is_open = query.every or query.is_placed or query.pick is not None
    most = min(scores, default=0) + (_LIKE_ENOUGH if is_open else _AS_LIKE_AS_THE_BEST)
    found = [_with_its_button(node) for (node, _), score in zip(drawn, scores, strict=True) if score < most]
    return in_order(found + _missed_copies(scene, found)) if len(found) > 1 else found


def shapes_in(pixels: Array) -> list[Array]:
    """What is drawn there, bare or inside a ring or a disc."""
    from .glyphs import shape_of  # the fonts' lists of names are slow to load

    return [shape_of(ink) for ink in _drawings(_enlarged(_without_badge(pixels)))]


def scores_of(icons: Sequence[Sequence[Array]], name: str) -> list[float]:
    """The `unlikeness` of each icon's best shape."""
    from .glyphs import unlikeness

    scores = iter(unlikeness([shape for shapes in icons for shape in shapes], name).tolist())
    return [min((next(scores) for _ in shapes), default=np.inf) for shapes in icons]


def _drawn_icons(scene: Scene) -> list[tuple[Node, list[Array]]]:
    """Reading takes some icons for a letter or two, so those are looked at too."""
    letters: list[Node] = [
        text
        for text in scene.root.texts
        if len(text.text) == 1 or (len(text.text) == 2 and text.rough_box.width < 1.2 * text.rough_box.height)
    ]
    signs = (word for line in scene.lines if len(line.text) > 2 for word in Words.of(line).split(_SIGN))
    letters += [scene.text_at(Match((word,))) for word in signs]
    icons = _rejoined(scene, of_kind(scene, Query("icon", noun="icon"), None))
    letters = [it for it in letters if not any(is_same(it, icon) for icon in icons)]
    nodes = in_order([*icons, *letters])
    return [
        (node, shapes_in(scene.pixels[node.box.grown(3).clipped(scene.frame).slices]))
        for node in nodes
        if max(node.box.size) >= _SMALLEST
    ]


def _without_badge(pixels: Array) -> Array:
    """A count or a dot at the top right of an icon is no part of its shape."""
    ground = median_colour(pixels[[0, -1]])
    vivid = (saturation(pixels) > _VIVID) & (np.abs(pixels - ground).max(axis=2) > _VIVID)
    box, (height, width) = extent(vivid) if vivid.any() else None, vivid.shape
    if box is None or box.left < 0.3 * width or box.bottom > 0.78 * height or box.right < 0.8 * width:
        return pixels
    plain = pixels.copy()
    plain[: box.bottom + 1, max(0, box.left - 1) :] = ground
    return plain


def _enlarged(pixels: Array) -> Array:
    scale = max(1, _SMOOTH / max(pixels.shape))
    return cv2.resize(np.ascontiguousarray(pixels), None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)


def _missed_copies(scene: Scene, icons: list[Node]) -> list[Node]:
    """One of several like icons may have been read as a letter, or measured as part of its neighbour."""
    grey = cv2.cvtColor(scene.pixels, cv2.COLOR_RGB2GRAY)
    model = sorted((icon.box for icon in icons), key=lambda box: box.area)[len(icons) // 2]
    area = model.grown(3).clipped(scene.frame)
    likeness = cv2.matchTemplate(grey, grey[area.slices], cv2.TM_CCOEFF_NORMED)
    copies: list[Node] = []
    for peak in components(likeness > _SAME_ICON)[1]:
        box = model.moved((peak.left + peak.right) // 2 - area.left, (peak.top + peak.bottom) // 2 - area.top)
        is_as_strong = np.ptp(grey[box.slices]) > np.ptp(grey[model.slices]) / 2
        if is_as_strong and not any(icon.box.touches(box) for icon in icons + copies):
            copies.append(Icon(scene, box))
            copies[-1].parent = scene.holder(box)
    return copies


def _rejoined(scene: Scene, icons: Sequence[Node]) -> list[Node]:
    """The bars of a menu icon can lie so far apart that they were measured one by one."""
    whole: list[Node] = []
    for icon in icons:
        box = icon.rough_box
        above = (
            each
            for each in whole[::-1]
            if abs(each.rough_box.left - box.left) + abs(each.rough_box.right - box.right) <= 2
            and 0 <= box.top - each.rough_box.bottom < box.width / 3
            and box.bottom - each.rough_box.top < box.width
        )
        if bars := next(above, None):
            whole[whole.index(bars)] = joined = Icon(scene, Box.around([bars.rough_box, box]))
            joined.parent = icon.parent
        else:
            whole.append(icon)
    return whole


def _with_its_button(node: Node) -> Node:
    holder = node.parent
    is_label = isinstance(node, Text) and holder and holder.kind == "control"
    return holder if is_label and holder and holder.box.width < 1.3 * holder.box.height else node


def button_around(scene: Scene, icon: Node) -> Node:
    """The fill that an icon is on, even where that was measured as a part of the field beside it."""
    box, holder = icon.box, icon.parent
    if isinstance(icon, Surface) or holder is None or holder.colour is None:
        return icon
    if not holder.texts and (holder.kind == "control" or holder.box.width < _WIDEST_TILE * box.width):
        return holder
    area = box.grown(3 * max(box.size)).clipped(holder.box)
    fill = median_colour(scene.pixels[box.grown(3).clipped(scene.frame).slices][[0, -1]])
    if distance(fill, holder.colour) < 2 * _FAINTEST:
        return icon
    for patch in components(distance(scene.pixels[area.slices], fill) < _FAINTEST)[1]:
        if (own := patch.moved(area.left, area.top)).clipped(box) == box:
            button = Surface(scene, Block.of(own))
            button.kind, button.parent = "control", holder
            return button
    return icon


def _drawings(pixels: Array) -> Iterator[Array]:
    """All that stands out from the ground, and then what stands out inside that, if it is round or square."""
    ink = _ink(pixels, np.ones(pixels.shape[:2], bool), pixels[[0, -1]])
    if not ink.any():
        return
    yield ink
    shape = cv2.convexHull(np.concatenate(outlines(ink)))
    box = outline_box(shape)
    if cv2.contourArea(shape) > 0.7 * box.area and 0.9 < box.width / box.height < 1.1:
        depth = cv2.distanceTransform(as_bytes(np.pad(filled([shape], bounds(ink)), 1)), cv2.DIST_L2, 3)
        inside, rim = (depth[1:-1, 1:-1] > share * box.width for share in (_RING, _RING + 0.04))
        band = inside & ~rim
        if (
            band.any()
            and (mark := _ink(pixels, inside, pixels[band])).any()
            and mark[band].mean() < _MOST_CUT
        ):
            yield mark


def _ink(pixels: Array, inside: Array, ground: Array) -> Array:
    away = distance(pixels, median_colour(ground)) * inside
    return np.asarray(away > max(_FAINTEST, np.percentile(away[away >= away.max() / 3], 75) / 2))
