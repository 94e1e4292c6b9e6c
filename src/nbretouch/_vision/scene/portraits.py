"""Avatars: small squares and discs that show a face or stand by a name, and large round portraits."""

from collections.abc import Sequence

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import colour_shares, distance, median_colour

from .blocks import Block
from .holders import is_on_a_backdrop
from .marks import Icon
from .nodes import Node, Surface, in_order
from .places import holds_most, overlap
from .scene import Scene
from .stacks import middle
from .values import name_beside

_TALLEST_SQUARE, _WIDEST_SQUARE = 0.85, 1.18
_SMALLEST, _LARGEST = 1.4, 12  # units
_SMALLEST_RADIUS = 2  # units; a smaller disc is measured with the icons
_TWO_TONE = 0.55  # the share of a symbol that its two main colours make up
_SEEN_THROUGH = 0.3  # the share of a line drawing in which its ground shows
_SAME_SIZE, _SAME_PLACE = 1.25, 0.8
_MOST_TRIED = 40  # circles
_EDGE_STEP, _WHOLE_EDGE = 14, 0.85  # levels, and the share of a circle that has such an edge


def avatars_among(scene: Scene, drawings: Sequence[Node], logos: Sequence[Node]) -> list[Node]:
    """`logos` are the parts of the site's own logo, which has a name beside it too."""
    drawings = with_discs(scene, drawings)
    discs = [it for it in drawings if any(_is_framed_as(it, disc) for disc in scene.measured(_discs))]
    square = [
        node
        for node in drawings
        if node not in discs
        and _TALLEST_SQUARE < node.rough_box.width / node.rough_box.height < _WIDEST_SQUARE
        and _SMALLEST * scene.unit < node.rough_box.height < _LARGEST * scene.unit
    ]
    square = [node for node in square if node.parent not in square]
    likely = {it: is_a_face(scene, it) or bool(it not in logos and name_beside(scene, it)) for it in square}

    def is_avatar(node: Node) -> bool:
        """A column is all avatars or has none, though one logo is colourful or "Sign In" reads as a name."""
        votes = [likely[it] for it in square if _are_in_a_column(node, it)]
        return likely[node] if len(votes) < 3 else 2 * sum(votes) > len(votes)

    found = [*discs, *filter(is_avatar, square)]
    found = in_order(found + [it for it in drawings if it not in found and _is_cut_off(scene, it, found)])
    return found or [node for node in square if node not in logos and isinstance(node, Surface)]


def with_discs(scene: Scene, drawings: Sequence[Node]) -> list[Node]:
    """Each round portrait that was measured only in pieces takes the place of those."""
    discs = [it for it in scene.measured(_discs) if not any(_is_framed_as(node, it) for node in drawings)]
    discs = [it for it in discs if not any(_is_a_head_in(node, it) for node in drawings)]
    rest = [node for node in drawings if not any(holds_most(it.rough_box, node.rough_box) for it in discs)]
    return in_order(discs + rest)


def is_varied(scene: Scene, box: Box) -> bool:
    """Whether it has many colours, as a face has and a symbol has not."""
    colours = scene.pixels[box.grown(-box.height // 6).slices].reshape(-1, 3)
    return bool(len(colours) and colour_shares(colours, 24)[:2].sum() < _TWO_TONE)


def is_a_face(scene: Scene, node: Node) -> bool:
    """The soft edges of thin strokes have many colours too."""
    box = node.rough_box
    ground = median_colour(scene.pixels[box.grown(2).clipped(scene.frame).slices][[0, -1]])
    inner = scene.pixels[box.grown(-box.height // 6).slices]
    is_drawn = isinstance(node, Icon) and (distance(inner, ground) < _EDGE_STEP).mean() > _SEEN_THROUGH
    return (is_varied(scene, box) and not is_drawn) or is_on_a_backdrop(node)


def _is_cut_off(scene: Scene, node: Node, avatars: Sequence[Node]) -> bool:
    """The top of one more, at the foot of the picture."""
    box = node.rough_box
    return scene.frame.bottom - box.bottom < scene.unit and any(
        abs(it.rough_box.left - box.left) + abs(it.rough_box.right - box.right) < box.width / 4
        for it in avatars
    )


def _is_framed_as(node: Node, disc: Node) -> bool:
    return isinstance(node, Surface) and overlap(node.rough_box, disc.rough_box) > _SAME_PLACE


def _is_a_head_in(node: Node, disc: Node) -> bool:
    box, own = node.rough_box, disc.rough_box
    is_square = isinstance(node, Surface) and abs(box.width - box.height) < box.width / 10
    return is_square and holds_most(box, own) and own.area < box.area < 3 * own.area


def _are_in_a_column(one: Node, other: Node) -> bool:
    first, second = one.rough_box, other.rough_box
    is_alike = 1 / _SAME_SIZE < first.height / second.height < _SAME_SIZE
    return is_alike and abs(middle(first, 0) - middle(second, 0)) < first.width / 4


def _discs(scene: Scene) -> list[Node]:
    """A portrait that lies half on a cover photograph has no plain ground around it, only its circle."""
    unit = scene.unit
    circles = cv2.HoughCircles(
        cv2.cvtColor(scene.pixels, cv2.COLOR_RGB2GRAY),
        cv2.HOUGH_GRADIENT_ALT,
        dp=1.5,
        minDist=2 * unit,
        param1=100,
        param2=0.7,
        minRadius=_SMALLEST_RADIUS * unit,
        maxRadius=_LARGEST * unit,
    )
    discs: list[Node] = []
    for rough in sorted([] if circles is None else circles[0].tolist(), key=lambda it: -it[2])[:_MOST_TRIED]:
        x, y, radius = rough if _has_an_edge(scene, *rough) else _refitted(scene, *rough)
        reach = radius + 1  # its place is known only that well
        box = Box(round(x - reach), round(y - reach), round(x + reach), round(y + reach))
        is_new = box.clipped(scene.frame) == box and not any(it.rough_box.touches(box) for it in discs)
        if is_new and _has_an_edge(scene, x, y, radius) and is_varied(scene, box):
            rim = cv2.ellipse2Poly((round(x), round(y)), (round(reach),) * 2, 0, 0, 360, 3)
            disc = Surface(scene, Block(box, np.array(rim)[:, None], is_hole=True))
            disc.kind, disc.parent = "picture", scene.holder(box)
            discs.append(disc)
    return discs


def _has_an_edge(scene: Scene, x: float, y: float, radius: float) -> bool:
    is_edge = _edges_along(scene, np.array([(x, y, radius + more) for more in range(-2, 3)]))
    return bool(is_edge.any(axis=0).mean() > _WHOLE_EDGE)


def _refitted(scene: Scene, x: float, y: float, radius: float) -> list[float]:
    """A hat or a shoulder can pull the circle that was found a few pixels aside."""
    offsets = np.arange(-6, 7, 1.5) * max(1, radius / 80)
    circles = np.stack(np.meshgrid(x + offsets, y + offsets, radius + offsets), axis=-1).reshape(-1, 3)
    return list(circles[_edges_along(scene, circles).sum(axis=1).argmax()].tolist())


def _edges_along(scene: Scene, circles: Array) -> Array:
    """For each x, y and radius, which points of that circle lie on an edge."""
    (x, y, radius), angles = circles.T[..., None], np.linspace(0, 2 * np.pi, 120)
    rows = (y + radius * np.sin(angles)).round().astype(int).clip(0, scene.frame.height - 1)
    columns = (x + radius * np.cos(angles)).round().astype(int).clip(0, scene.frame.width - 1)
    return np.asarray(scene.steps[rows, columns] > _EDGE_STEP)
