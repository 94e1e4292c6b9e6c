"""Icons that are known by their shape, such as a plus, a tick or a magnifying glass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import as_bytes, components, extent, filled, outline_box, outlines
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance, median_colour

from ..query.targets import Query
from .blocks import Block
from .kinds import of_kind
from .marks import Icon
from .nodes import Node, Surface, Text, in_order
from .scene import Scene
from .silhouettes import silhouette_of, without_badge

_SIDE = 40  # pixels of the square into which a drawing is stretched
_SMOOTH = 72  # pixels to which a small icon is enlarged, so that its outline has no steps
_RING = 0.15  # of its width: the most that a ring around a drawing takes on each side
_MOST_CUT = 0.12  # of the rim may be inked, or the drawing runs on beyond it
_TWINS = 0.85  # the correlation of two copies of one icon
_SAME_ICON = 0.92  # the same, where nothing was known to be
_FAINTEST = 20  # levels from the ground
_MOST_ASTRAY = 0.055  # of the side: how far strokes may lie from those of the model
_LEAST_OVERLAP = 0.86

_BOWS = (0.36, 0.3), (0.44, 0.34), (0.48, 0.39)
Path = list[tuple[float, float]]


@dataclass(frozen=True)
class _Model:
    """Strokes in a unit square, or with `is_solid` one outline. `ratios` bound its width over its height."""

    name: str
    paths: list[Path]
    ratios: tuple[float, float] = (0.8, 1.25)
    is_solid: bool = False
    pieces: int = 1

    def mirrored(self, name: str) -> "_Model":
        paths = [[(1 - x, y) for x, y in path] for path in self.paths]
        return _Model(name, paths, self.ratios, self.is_solid, self.pieces)


def _arc(x: float, y: float, across: float, down: float, start: float = 0, end: float = 360) -> Path:
    angles = np.radians(np.linspace(start, end, 24))
    return [(x + across * np.cos(angle), y - down * np.sin(angle)) for angle in angles]


def _star(inner: float) -> Path:
    tips = [(np.radians(36 * step), inner if step % 2 else 1) for step in range(10)]
    return [(0.5 + reach * np.sin(turn) / 1.9, (1 - reach * np.cos(turn)) / 1.81) for turn, reach in tips]


def _lock(top: float, reach: float) -> Path:
    bow = [(0.5 + reach, top), *_arc(0.5, 0.27, reach, 0.27, 0, 180), (0.5 - reach, top)]
    return [(0, top), (0, 1), (1, 1), (1, top), *bow]


@cache
def _models() -> list[_Model]:
    point = [(0.5, 0), (0, 0.5), (0.5, 1)]
    lefts = [
        _Model("left", [[(1, 0), (0, 0.5), (1, 1)]], (0.3, 0.75)),
        _Model("left", [point, [(0, 0.5), (1, 0.5)]], (0.85, 1.4)),
        _Model("left", [[(0.3, 0), (0, 0.5), (0.3, 1)], [(0, 0.5), (1, 0.5)]], (1.3, 2.4)),
        _Model("left", [[*point, (0.5, 0.72), (1, 0.72), (1, 0.28), (0.5, 0.28)]], (0.9, 1.6), is_solid=True),
    ]
    lenses = [
        _Model("magnifier", [_arc(reach, reach, reach, reach), [(1.7 * reach,) * 2, (1, 1)]])
        for reach in (0.33, 0.37, 0.41, 0.45)
    ]
    lobes = [*_arc(0.75, 0.3, 0.25, 0.3, -35, 150), *_arc(0.25, 0.3, 0.25, 0.3, 30, 215), (0.5, 1)]
    return [
        _Model("plus", [[(0.5, 0), (0.5, 1)], [(0, 0.5), (1, 0.5)]]),
        _Model("cross", [[(0, 0), (1, 1)], [(0, 1), (1, 0)]]),
        _Model("menu", [[(0, y), (1, y)] for y in (0, 0.5, 1)], (0.9, 2), pieces=3),
        _Model("dots", [[(0.5, y), (0.5, y + 0.02)] for y in (0, 0.49, 0.98)], (0.08, 0.32), pieces=3),
        _Model("dots", [[(x, 0.5), (x + 0.02, 0.5)] for x in (0, 0.49, 0.98)], (3, 12), pieces=3),
        _Model("down", [[(0, 0), (0.5, 1), (1, 0)]], (1.35, 2.4)),
        _Model("tick", [[(0, 0.55), (0.33, 1), (1, 0)]], (1, 1.6)),
        _Model("play", [[(0, 0), (0.08, 0), (1, 0.47), (1, 0.53), (0.08, 1), (0, 1)]], (0.7, 1.1), True),
        _Model("heart", [lobes], (1, 1.25), is_solid=True),
        *(_Model("star", [_star(inner)], (0.95, 1.15), is_solid=True) for inner in (0.4, 0.55)),
        *(_Model("lock", [_lock(*bow)], (0.65, 0.92), is_solid=True) for bow in _BOWS),
        *lefts,
        *(model.mirrored("right") for model in lefts),
        *lenses,
        *(model.mirrored("magnifier") for model in lenses),
    ]


def shaped_like(scene: Scene, names: str) -> list[Node]:
    found = [node for node, own in scene.measured(_symbols) if own in names.split()]
    return in_order(found + _missed_copies(scene, found)) if len(found) > 1 else found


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


def _symbols(scene: Scene) -> list[tuple[Node, str]]:
    """Reading takes some icons for a letter, so lone letters are looked at too."""
    letters: list[Node] = [text for text in scene.root.texts if len(text.text) == 1]
    nodes = in_order([*_rejoined(scene, of_kind(scene, Query("icon", noun="icon"), None)), *letters])
    crops = [scene.pixels[node.box.grown(3).clipped(scene.frame).slices] for node in nodes]
    names = [symbol_in(crop) for crop in crops]
    known = [(crop, name) for crop, name in zip(crops, names, strict=True) if name]
    # Copies of one icon get one name, or "the locks" could mean only some of them.
    names = [
        name or next((own for other, own in known if _are_twins(crop, other)), "")
        for crop, name in zip(crops, names, strict=True)
    ]
    return [(_with_its_button(node), name) for node, name in zip(nodes, names, strict=True) if name]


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


def _are_twins(first: Array, second: Array) -> bool:
    if max(abs(a - b) for a, b in zip(first.shape, second.shape, strict=True)) > 5:
        return False
    around = cv2.copyMakeBorder(np.ascontiguousarray(second), 5, 5, 5, 5, cv2.BORDER_REPLICATE)
    return bool(cv2.matchTemplate(around, np.ascontiguousarray(first), cv2.TM_CCOEFF_NORMED).max() > _TWINS)


def _with_its_button(node: Node) -> Node:
    holder = node.parent
    is_label = isinstance(node, Text) and holder and holder.kind == "control"
    return holder if is_label and holder and holder.box.width < 1.3 * holder.box.height else node


def button_around(scene: Scene, icon: Node) -> Node:
    """The fill that an icon is on, even where that was measured as a part of the field beside it."""
    box, holder = icon.box, icon.parent
    if isinstance(icon, Surface) or holder is None or holder.colour is None:
        return icon
    if holder.kind == "control" and not holder.texts:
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


def symbol_in(pixels: Array) -> str:
    """The name of what is drawn there, bare or inside a ring or a disc, or "" if it is not known."""
    plain = without_badge(pixels)
    scale = max(1, _SMOOTH / max(pixels.shape))
    smooth = cv2.resize(np.ascontiguousarray(plain), None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    for ink in _drawings(smooth):
        if name := silhouette_of(ink[extent(ink).slices], is_badged=plain is not pixels):
            return name
    for ink in _drawings(pixels):
        ink = ink[extent(ink).slices]
        if min(ink.shape) >= 3 and max(ink.shape) >= 7:
            misfit, name = min((_misfit(ink, model), model.name) for model in _models())
            if misfit < 1:
                return name
    return ""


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


def _misfit(ink: Array, model: _Model) -> float:
    """Under 1 if it fits."""
    height, width = ink.shape
    if not model.ratios[0] <= width / height <= model.ratios[1]:
        return np.inf
    scale = _SIDE / max(ink.shape)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    shown = np.pad(cv2.resize(as_bytes(ink) * 255, size, interpolation=cv2.INTER_AREA) > 100, 2)
    if not shown.any() or len(components(shown)[1]) not in (model.pieces, 2 * (model.name == "lock")):
        return np.inf
    drawn = np.zeros(shown.shape, np.uint8)
    if model.is_solid:
        cv2.fillPoly(
            drawn, [np.rint(np.array(model.paths[0]) * np.subtract(size, 1) + 2).astype(np.int32)], 1
        )
        body = filled(outlines(shown), bounds(shown))
        if model.name == "lock" and not _has_bow(shown, body):
            return np.inf
        return float(1 - (body & (drawn > 0)).sum() / (body | (drawn > 0)).sum()) / (1 - _LEAST_OVERLAP)
    depth = cv2.distanceTransform(as_bytes(shown), cv2.DIST_L2, 3)
    half = float(np.median(depth[shown & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)))]))
    if half > 0.19 * _SIDE or (model.name == "magnifier" and not _has_handle(shown)):
        return np.inf
    span = np.maximum(np.subtract(size, 2 * half - 1) - 1, 0)
    paths = [np.rint(np.array(path) * span + half + 1.5).astype(np.int32) for path in model.paths]
    cv2.polylines(drawn, paths, False, 1)
    missing = cv2.distanceTransform(as_bytes(~shown), cv2.DIST_L2, 3)[drawn > 0]
    extra = cv2.distanceTransform(1 - drawn, cv2.DIST_L2, 3)[shown] - half
    return float(np.percentile(missing, 95) + max(0, np.percentile(extra, 97))) / (_MOST_ASTRAY * _SIDE)


def _has_bow(shown: Array, body: Array) -> bool:
    """It is hollow, and narrower than the body on both sides, as the head of a page or a bag is not."""
    row = _SIDE // 4
    has_shoulders = not body[: row - 1, [3, -4]].any() and body[-row, [3, -4]].all()
    return bool(has_shoulders and (body & ~shown)[row - 2 : row + 3, shown.shape[1] // 2].any())


def _has_handle(shown: Array) -> bool:
    """One lower corner is inked, and the middle of the lens is not, unlike a ring's or a dial's."""
    corners = shown[-6:-2, 2:6].any() + 1 * shown[-6:-2, -6:-2].any()
    return bool(corners == 1 and not shown[_SIDE // 3 : _SIDE // 2, 2 * _SIDE // 5 : 2 * _SIDE // 3].any())
