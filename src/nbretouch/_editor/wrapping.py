"""Grids of cards and runs of badges, which wrap anew when one is taken out or put in."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from nbretouch._core.geometry import Box, Size
from nbretouch._vision.scene.columns import table_at
from nbretouch._vision.scene.nodes import Node, Surface
from nbretouch._vision.scene.stacks import Stack, around, gap, siblings, stack_of

from .layout import following
from .page import Page
from .painting.layers import Change

_SLACK = 4  # pixels by which things of one size, or in one line, differ
_LOOSEST = 2  # times the gap within a line, between two lines
_FEWEST = 3


@dataclass(frozen=True)
class Flow(Stack):
    """`members` run on from each of `lines` to the next, as words do."""

    lines: list[list[Node]]

    @property
    def gaps(self) -> list[int]:
        return [gap(first.box, second.box, 0) for line in self.lines for first, second in pairwise(line)]

    def index(self, node: Node) -> int:
        return max(range(len(self.members)), key=lambda i: self.members[i].box.clipped(node.box).area)


def flow_of(page: Page, node: Node) -> Flow | None:
    """Its line, and the like lines that start right below it. None may be cut off, since it could move up."""
    scene, holder = page.scene, node.parent
    if not isinstance(node, Surface) or node.kind not in ("card", "control") or holder is None:
        return None
    alike = [
        each
        for each in (node, *siblings(node))
        if isinstance(each, Surface) and abs(each.rough_box.height - node.rough_box.height) <= _SLACK
    ]
    lines = [stack_of(scene, node, 0).members]
    for way in (1, -1):
        while (first := _next_line(lines[-(way > 0)][0], alike, way, scene.unit)) is not None:
            lines.insert(len(lines) * (way > 0), stack_of(scene, first, 0).members)
    members = [member for line in lines for member in line]
    flow = Flow(members, 0, holder, lines)
    if len(members) < _FEWEST or not all(member in alike for member in members) or not flow.gaps:
        return None
    is_close = all(
        gap(around(above), around(below), 1) <= _LOOSEST * min(flow.gaps) + scene.unit // 2
        for above, below in pairwise(lines)
    )
    is_even = max(flow.gaps) - min(flow.gaps) <= 2 * _SLACK and min(flow.gaps) > 1
    has_wrapped = all(
        around(above).right + min(flow.gaps) + below[0].box.width > _limit(flow)
        for above, below in pairwise(lines)
    )
    return flow if is_close and is_even and has_wrapped and not table_at(scene, node.box) else None


def _next_line(first: Node, alike: Sequence[Node], way: int, unit: int) -> Node | None:
    box = first.rough_box
    return next(
        (
            each
            for each in alike
            if way * (each.rough_box.top - box.top) > box.height
            and gap(each.rough_box, box, 1) < 4 * unit
            and abs(each.rough_box.left - box.left) <= _SLACK
        ),
        None,
    )


def _limit(flow: Flow) -> int:
    """How far right a line may reach: as far as one does, or to a margin like that on the left."""
    box, outer = flow.box, flow.container.box
    if len({member.box.width // (2 * _SLACK) for member in flow.members}) < 3 and len(flow.lines) > 1:
        return box.right + _SLACK
    beside = [each.rough_box for each in flow.container.held if gap(each.rough_box, box, 1) < 0]
    left = max([outer.left, *(each.right for each in beside if each.right <= box.left)])
    right = min([outer.right, *(each.left for each in beside if each.left >= box.right)])
    return max(box.right, right - (box.left - left)) + _SLACK


def reflowed(page: Page, flow: Flow, items: Sequence[Node | Size]) -> tuple[list[Change], list[Box]]:
    """As `layout.rearranged`, but what does not fit on a line goes on to the next."""
    first, limit, across = flow.members[0].box, _limit(flow), flow.gap or 0
    pitch = flow.lines[1][0].box.top - first.top if len(flow.lines) > 1 else first.height + across
    lefts = [member.box.left for member in flow.lines[0]]
    places: list[Box] = []
    left, top = first.left, first.top
    for item in items:
        size = item.box.size if isinstance(item, Node) else item
        if left > first.left and left + size[0] > limit:
            left, top = first.left, top + pitch
        left = next((each for each in lefts if abs(each - left) <= _SLACK), left)
        places.append(Box.of_size(size).moved(left, top))
        left += size[0] + across
    growth = pitch * ((top - first.top) // pitch + 1 - len(flow.lines))
    pairs = zip(items, places, strict=True)
    moved = [
        Change(item, to)
        for item, to in pairs
        if isinstance(item, Node) and max(abs(to.left - item.box.left), abs(to.top - item.box.top)) > _SLACK
    ]
    return moved + following(page, flow.container, flow.box, 1, 1, growth), places
