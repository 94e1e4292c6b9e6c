"""Making a button wider or narrower as a browser would: its row keeps its gaps and its alignment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nbretouch._imaging.masks import stretches
from nbretouch._imaging.shades import saturation
from nbretouch._vision.scene.holders import is_segment
from nbretouch._vision.scene.neighbours import level_with, walls
from nbretouch._vision.scene.nodes import Node, Text
from nbretouch._vision.scene.stacks import gap

from .page import Page
from .painting.layers import Change, Span
from .typesetting.alignment import alignment, is_in_header
from .typesetting.row import Row

_GAPS = (1.8, 4, 12)  # units; beyond the first, a thing is pushed only for want of room, or in a header
_CLEARANCE, _FONT_SIZE = 0.3, 1.15
_OVERHANG = 0.6  # heights of the button, by which a companion may reach above or below it
_SAME_HEIGHT = 6  # pixels
_USUAL_FIELD, _LEAST_SLACK = (11, 20), 0.55  # font sizes
_TINTED = 40


@dataclass(frozen=True)
class Room:
    """What moves when `whole` changes its width, and the free pixels on each side of them all.

    whole: The button, or the group that it is a segment of.
    companions: Nearest first.
    flexible: The empty columns of each companion that changes its own width, as a search field does.
    side: 0 if the row is set to the left, 0.5 if centred, 1 if to the right.
    """

    node: Node
    whole: Node
    companions: Sequence[Node]
    flexible: Mapping[Node, tuple[int, int]]
    left: int
    right: int
    side: float
    is_full: bool
    """Whether the button alone spans its card, so that its width is the card's."""

    @property
    def free(self) -> int:
        return self.left + self.right

    def opened(self, growth: int) -> tuple[list[Change], int]:
        """The moves of the companions, and how much of the growth goes to the left."""
        lead = round(self.side * growth)
        lead = min(max(lead, growth - self.right), self.left) if growth > 0 else lead
        changes = []
        for sign, amount in ((-1, lead), (1, growth - lead)):
            for each in self.companions:
                if amount and sign * (each.box.left - self.whole.box.left) > 0:
                    change, amount = _giving_way(each, self.flexible.get(each, (0, 0)), sign, amount)
                    changes.append(change)
        return changes, lead

    def stretched(self, spans: Sequence[Span]) -> tuple[list[Change], int]:
        """As `opened`, with the change that stretches the button itself."""
        growth, box = sum(span[2] for span in spans), self.whole.box
        changes, lead = self.opened(growth)
        offset = self.node.box.left - box.left
        own = [(start + offset, end + offset, more) for start, end, more in spans]
        to = box._replace(left=box.left - lead, right=box.right - lead + growth)
        return [*changes, Change(self.whole, to, (own, ()))], lead


def _giving_way(node: Node, slack: tuple[int, int], sign: int, amount: int) -> tuple[Change, int]:
    """A flexible field gives up or takes the width itself. Also returns how far the next thing moves."""
    box, (start, end) = node.box, slack
    taken = min(amount, end - start) if end > start else 0
    to = box._replace(left=box.left + taken) if sign > 0 else box._replace(right=box.right - taken)
    spans = [(start - box.left, end - box.left, -taken)] if taken else []
    return Change(node, to.moved(sign * (amount - taken), 0), (spans, ())), amount - taken


def _slack(node: Node, is_row_full: bool) -> tuple[int, int] | None:
    """The empty columns of a flexible field. With room to spare, one of the usual width is fixed."""
    label = node.label
    if node.kind != "control" or not label or node.colour is None or saturation(node.colour) > _TINTED:
        return None
    box, size = node.box, label.font_size
    start = max(each.rough_box.right for each in node.children if each.rough_box.left <= label.rough_box.left)
    later = [each.rough_box.left for each in node.children if each.rough_box.left > start]
    padding = min(each.rough_box.left for each in node.children) - box.left
    is_field = min([box.right - padding, *later]) - start > _LEAST_SLACK * size * (1 + bool(later))
    if not is_field or (_USUAL_FIELD[0] < box.width / size < _USUAL_FIELD[1] and not is_row_full):
        return None
    return start + 1, min([box.right - round(size / 4), *later]) - 1


def room_for(page: Page, node: Node, growth: int, *, may_push: bool = True) -> Room:
    """The room that disturbs least and is enough, or else the most that there is."""
    whole = node.parent if node.parent and may_push and is_segment(node) else node
    is_spread = is_in_header(whole.parent or page.scene.root, whole.box, _FONT_SIZE * page.scene.unit)
    for reach in _GAPS[is_spread:] if may_push else (0,):
        room = _room(page, node, whole, reach)
        if room.free >= growth:
            break
    return room


def _room(page: Page, node: Node, whole: Node, reach: float) -> Room:
    scene, box, holder = page.scene, whole.box, whole.parent or page.scene.root
    near = [each for each in level_with(scene, box, holder) if not isinstance(each, Text)]
    near += [each for each in holder.held if isinstance(each, Text) and gap(each.rough_box, box, 1) < 0]
    run, companions = box, []
    lane = box.grown(scene.frame.width, round(_OVERHANG * box.height))
    near = [each for each in near if each.rough_box.clipped(lane) == each.rough_box]
    for each in sorted(near, key=lambda each: gap(each.rough_box, box, 0)):
        is_alike = each.kind == whole.kind and abs(each.rough_box.height - box.height) < _SAME_HEIGHT
        most = max(reach * scene.unit, box.height * (is_alike or each.kind == "icon"))
        if reach and gap(each.rough_box, box, 0) > -3 and gap(each.rough_box, run, 0) < most:
            companions.append(each)
            run = run._replace(left=min(run.left, each.box.left), right=max(run.right, each.box.right))
    start, end = walls(scene, run.grown(0, -1), holder)
    side = alignment(page, Row(run, run, start, end, holder), _FONT_SIZE * scene.unit)
    for drawn in (each for each in page.drawn_since_look if gap(each, run, 1) < 0):
        start, end = (
            (max(start, drawn.right), end) if drawn.left < run.left else (start, min(end, drawn.left))
        )
    is_full = not companions and max(run.left - start, end - run.right) < _GAPS[0] * scene.unit
    clearance = round(_CLEARANCE * scene.unit)
    start, end = start + clearance, end - clearance
    if page.region is not None:
        spans = stretches(page.region[run.top : run.bottom].min(axis=0))
        first, last = next(((a, b) for a, b in spans if a <= run.left and run.right <= b), run[::2])
        start, end = max(start, first), min(end, last)
    free = [max(0, run.left - start), max(0, end - run.right)]
    is_row_full = max(free) < _GAPS[1] * scene.unit
    flexible = {each: slack for each in companions if (slack := _slack(each, is_row_full))}
    for each, (first, last) in flexible.items():  # the row keeps its width, so the button grows that way
        side = float(each.box.left < box.left)
        free[not side] += max(0, last - first)
    return Room(node, whole, companions, flexible, free[0], free[1], side, is_full)
