"""Where things go when a row or a list changes: gaps open and close, and cards grow and shrink to suit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from nbretouch._core.geometry import Box, Size
from nbretouch._vision.scene.holders import button_of
from nbretouch._vision.scene.neighbours import is_on_photograph
from nbretouch._vision.scene.nodes import Node, Surface
from nbretouch._vision.scene.stacks import Stack, around, bands_of, gap, is_same, middle, room_beside

from .page import Page
from .painting.layers import Change, Span
from .refusal import refusal

_USUAL_GAP = 0.8  # units, the height of ordinary text, where no neighbours show what the gap is
_LOOSE = 4  # units; what lies beyond a wider gap is placed by itself, and does not follow
_HUGGING = 3  # units; a card with less room than this at its foot is as high as its content
_PARTING = 0.7  # of the width of a row
_CUT_OFF = 5  # pixels from the foot of the picture


def along(box: Box, axis: int, distance: int) -> Box:
    return box.moved(distance * (axis == 0), distance * (axis == 1))


def rearranged(page: Page, stack: Stack, items: Sequence[Node | Size]) -> tuple[list[Change], list[Box]]:
    """Lays out `items` in place of the stack's members. A size stands for something new.

    Returns the changes to what is on the page, and the box of each item, in line with the first member.
    """
    axis, old, first = stack.axis, stack.box, stack.members[0].box
    boxes = [item.box if isinstance(item, Node) else _in_line(stack, item) for item in items]
    lengths = [box.size[axis] for box in boxes]
    usual = round(_USUAL_GAP * page.scene.unit) if stack.gap is None else stack.gap
    gaps = (
        stack.gaps
        if len(items) == len(stack.members)
        else [_gap_between(stack, *pair, usual) for pair in pairwise(items)]
    )
    growth = sum(lengths) + sum(gaps) - old.size[axis] if items else -old.size[axis] - usual
    others: list[Change] = []
    if stack.is_spread and items:
        outer = stack.container.box
        slot = outer.width / len(items)
        if max(lengths) > slot:
            raise refusal("There is no room for one more in that bar.")
        starts = [
            round(outer.left + slot * (index + 0.5) - length / 2) for index, length in enumerate(lengths)
        ]
    elif set(items) == set(stack.members) and _is_of_one_size(stack):  # each takes another's very place
        starts = [
            item.box[axis] + member.rough_box[axis] - item.rough_box[axis]
            for item, member in zip(items, stack.members, strict=True)
            if isinstance(item, Node)
        ]
    elif len(items) == len(stack.members) and _is_evenly_pitched(stack):
        middles = [middle(member.box, axis) for member in stack.members]
        starts = [round(place - length / 2) for place, length in zip(middles, lengths, strict=True)]
    else:
        lead = _lead(page, stack, growth)
        starts = list(
            accumulate(
                [first[axis] - lead, *(length + each for length, each in zip(lengths, gaps, strict=False))]
            )
        )
        others = following(page, stack.container, old, axis, 1, growth - lead) + following(
            page, stack.container, old, axis, -1, lead
        )
    places = [along(box, axis, start - box[axis]) for box, start in zip(boxes, starts, strict=False)]
    clip = _scrolled(page, stack.container, old) if axis else None
    pairs = zip(items, places, strict=True)
    moved = [Change(item, to, clip=clip) for item, to in pairs if isinstance(item, Node) and to != item.box]
    moved += _companions(stack, moved, others) if axis and len(items) != len(stack.members) else []
    if set(items) == set(stack.members) and _is_ruled(stack):  # the rules and stripes of a table stay
        places = [_in_line_with(item, member) for item, member in zip(items, stack.members, strict=True)]
        moved = [
            change
            for item, place in zip(items, places, strict=True)
            if isinstance(item, Node) and item.box != place
            for change in _contents_moved(item, place)
        ]
    return moved + others, places


def _companions(stack: Stack, moved: Sequence[Change], others: Sequence[Change]) -> list[Change]:
    """What shares a line with a member, as the second of two fields does, stays level with it."""
    pushed = (change.node for change in others if change.node.parent is stack.container)
    taken = [node.rough_box for node in (*stack.members, *pushed)]
    lane = stack.box.grown(4)
    return [
        Change(node, along(node.box, 1, change.to.top - change.node.box.top), clip=change.clip)
        for node in stack.container.children
        if node.rough_box.clipped(lane) == node.rough_box
        and not any(node.rough_box.touches(it) for it in taken)
        for change in moved
        if change.to and change.node.box.top < middle(node.rough_box, 1) < change.node.box.bottom
    ]


def opened_up(page: Page, stack: Stack, index: int, size: Size) -> tuple[list[Change], Box]:
    """The changes that make room for something new at `index`, and its box."""
    changes, places = rearranged(page, stack, [*stack.members[:index], size, *stack.members[index:]])
    return changes, places[index]


def closed_up(page: Page, stack: Stack, gone: Sequence[Node]) -> list[Change]:
    """The changes that take `gone` out of a row or list, and close the gap."""
    members = stack.members
    kept = [member for member in members if not any(is_same(member, node) for node in gone)]
    end, beside = (members[0], members[1:2]) if members[0] not in kept else (members[-1], members[-2:-1])
    is_framed = all(isinstance(row, Surface) for row in members) and len(members) > 2 and _is_ruled(stack)
    if not (is_framed and end not in kept and len(gone) == 1):
        return [*(Change(node, None) for node in gone), *rearranged(page, stack, kept)[0]]
    # The rows at the ends of a box have its corners, so the frame of such a row stays and its neighbour's
    # goes.
    (next_row,) = beside
    frames = [member for member in members if member is not next_row]
    changes, places = rearranged(page, stack, frames)
    place = places[frames.index(end)]
    emptied = Change(end, place, without=end.children)
    others = [change for change in changes if change.node is not end]
    return [Change(next_row, None), emptied, *_contents_moved(next_row, place), *others]


def _contents_moved(row: Node, place: Box) -> list[Change]:
    """All but the rule that parts it from the next."""
    children = (it for it in row.children if it.kind != "rule" or it.box.width < _PARTING * row.box.width)
    return [Change(child, along(child.box, 1, place.top - row.box.top)) for child in children]


def _in_line_with(row: Node | Size, slot: Node) -> Box:
    """With nothing drawn between rows, their edges are only guessed, but their baselines are known."""
    if isinstance(row, Surface) or not isinstance(row, Node) or not len(row.texts) == len(slot.texts) == 1:
        return slot.box
    return along(row.box, 1, slot.texts[0].line_box.bottom - row.texts[0].line_box.bottom)


def _is_of_one_size(stack: Stack) -> bool:
    sizes = {member.rough_box.size[stack.axis] for member in stack.members}
    return len(sizes) == 1 and all(isinstance(member, Surface) for member in stack.members)


def _is_evenly_pitched(stack: Stack) -> bool:
    """Whether each label is centred in a slot of one width, so that the gaps between them differ."""
    pitches = [middle(second.box, 0) - middle(first.box, 0) for first, second in pairwise(stack.members[:4])]
    return (
        stack.axis == 0
        and len(pitches) > 1
        and max(pitches) - min(pitches) < 5 < max(stack.gaps) - min(stack.gaps)
    )


def _is_ruled(stack: Stack) -> bool:
    """Whether it has rows of one height, with no room between them."""
    heights = [member.box.height for member in stack.members]
    is_rows = all(member.kind == "row" for member in stack.members)
    return is_rows and max(heights) < 1.15 * min(heights) and max(stack.gaps) < 3


def _gap_between(stack: Stack, first: Node | Size, second: Node | Size, usual: int) -> int:
    """Neighbours that stay neighbours keep their gap."""
    return next(
        (
            each
            for pair, each in zip(pairwise(stack.members), stack.gaps, strict=True)
            if pair == (first, second)
        ),
        usual,
    )


def _in_line(stack: Stack, size: Size) -> Box:
    first = stack.members[0].box
    if stack.axis == 0:
        return Box.of_size(size).moved(0, round(middle(first, 1) - size[1] / 2))
    side = cross_alignment(stack)
    return Box.of_size(size).moved(round(first.left + side * (first.width - size[0])), 0)


def cross_alignment(stack: Stack) -> float:
    """0 if things one above another are flush left, 0.5 if centred, 1 if flush right."""
    boxes = [member.box for member in stack.members]
    spreads = {
        side: max(edges := [box.left + side * box.width for box in boxes]) - min(edges)
        for side in (0, 0.5, 1)
    }
    if max(spreads.values()) > 4:
        return min(spreads, key=spreads.__getitem__)
    return replace(stack, axis=0).alignment


def _lead(page: Page, stack: Stack, growth: int) -> int:
    """How much of its growth a row takes on its left. Lists grow downwards."""
    if stack.axis:
        return 0
    is_full = max(stack.margins) < 2 * page.scene.unit + (stack.gap or 0)
    is_in_grid = stack.alignment == 0.5 and any(
        abs(each.rough_box.left - stack.box.left) < 4 and each.kind == stack.members[0].kind == "card"
        for each in stack.container.held
        if gap(each.rough_box, stack.box, 1) > 0
    )
    lead = 0 if is_full or is_in_grid else round(stack.alignment * growth)
    if growth <= 0:
        return lead
    left, right = (_room(page, stack.container, stack.box, sign) for sign in (-1, 1))
    if growth > left + right:
        raise refusal(
            "There is no room for that in the row.", "Put it above or below, or remove something first."
        )
    return min(max(lead, growth - right), left)


def _beyond(holder: Node, box: Box, axis: int, sign: int) -> list[Node]:
    """What lies in the way of `box`, or of anything in its way, nearest first."""
    is_on_a_photograph = isinstance(holder, Surface) and is_on_photograph(holder.scene, box, holder)
    ahead = [
        node
        for node in (holder.held if is_on_a_photograph else holder.children)  # or its details would move
        if sign * (middle(node.rough_box, axis) - box[axis + 2 * (sign > 0)]) > 0
    ]
    ahead = [node for node in ahead if gap(node.rough_box, box, axis) > -4 and not _is_fixed(node, holder)]
    room = room_beside(holder, box)
    ahead = [node for node in ahead if axis or gap(node.rough_box, room, 0) < 0]
    found, lane = [], box
    for node in sorted(ahead, key=lambda node: gap(node.rough_box, box, axis)):
        if gap(node.rough_box, lane, 1 - axis) < 0:
            found.append(node)
            lane = Box.around([lane, node.rough_box]) if axis else lane
    level = [node for node in ahead if axis and node not in found and _keeps_level(node, found, holder)]
    return sorted(dict.fromkeys(found + level), key=lambda node: gap(node.rough_box, box, axis))


def _keeps_level(node: Node, moving: Sequence[Node], holder: Node) -> bool:
    """As the arrow of a sidebar's entry does, a button across a toolbar, or a figure over its caption."""
    box = node.rough_box
    level = [it for it in moving if it.rough_box.top <= middle(box, 1) <= it.rough_box.bottom + 2]
    is_in_toolbar = node.kind == "control" and any(
        it.kind == "control" and abs(it.rough_box.top - box.top) + abs(it.rough_box.bottom - box.bottom) < 4
        for it in level
    )
    is_captioned = any(
        it.kind == "text"
        and 0 <= it.rough_box.top - box.bottom < 2 * box.height
        and gap(it.rough_box, box, 0) < 0
        for it in moving
    )
    is_in_sidebar = holder.kind == "bar" and holder.rough_box.height > holder.rough_box.width
    return bool(level) and (is_in_sidebar or is_in_toolbar or is_captioned)


def _is_fixed(node: Node, holder: Node) -> bool:
    """A bar at the foot of a screen stays there."""
    is_docked = node.kind == "bar" and node.rough_box.bottom == holder.rough_box.bottom  # beside a sidebar
    return (
        node.kind in ("bar", "page")
        and holder.kind == "page"
        and node.rough_box.width > (0.6 if is_docked else 0.9) * holder.rough_box.width
        and node.rough_box.top > 0.7 * holder.rough_box.bottom
    )


def _room(page: Page, holder: Node, box: Box, sign: int) -> int:
    """The free width on one side, once everything there is pushed together."""
    least = page.scene.unit // 2
    boxes = [box, *(node.rough_box for node in _beyond(holder, box, 0, sign))]
    outer, inner = room_beside(holder, box), Box.around(boxes)
    margin = outer.right - inner.right if sign > 0 else inner.left - outer.left
    loose = (gap(first, second, 0) - _LOOSE * least for first, second in pairwise(boxes))
    return max(0, margin - least) + sum(max(0, each) for each in loose)


def _scrolled(page: Page, holder: Node, box: Box) -> Box | None:
    """The part of a screen in which a list scrolls; None in a card, which grows instead."""
    is_docked = holder.box.right == page.frame.right and holder.box.width > page.frame.width / 2
    if holder.kind not in ("page", "bar") and holder.rough_box.bottom < page.frame.bottom and not is_docked:
        return None
    fixed = [node.box.top for node in holder.held if _is_fixed(node, holder) and node.box.top >= box.top]
    return page.frame._replace(bottom=min([max(holder.box.bottom, holder.rough_box.bottom), *fixed]))


def following(page: Page, holder: Node, box: Box, axis: int, sign: int, amount: int) -> list[Change]:
    """What must move when one edge of `box` moves outwards by `amount`, or inwards if that is negative."""
    unit = page.scene.unit
    changes: list[Change] = []
    clip = _scrolled(page, holder, box) if axis else None
    reached = box
    ahead = _beyond(holder, box, axis, sign) if amount else []
    if axis and amount < 0:
        amount = -min(-amount, _headroom(holder, box, ahead, unit))
    for node in ahead if amount else ():
        apart = gap(node.rough_box, reached, axis)
        if apart > _LOOSE * unit:  # a wide gap takes up the change, or as much as it can
            amount = max(0, amount - (apart - _LOOSE * unit // 2))
            if not amount:
                return changes
        changes.append(_slid(page, node, axis, sign * amount, clip))
        reached = Box.around([reached, node.rough_box])
    if not amount or not axis or clip or not isinstance(holder, Surface):
        return changes
    return changes + _refitted(page, holder, reached, amount, {change.node for change in changes})


def _headroom(holder: Node, box: Box, rising: Sequence[Node], unit: int) -> int:
    """How far cards can move up before one meets a card of another column, which stays."""
    staying = [it.rough_box for it in holder.held if it.kind == "card" and it not in rising]
    gaps = [
        node.rough_box.top - above.bottom - unit
        for node in rising
        for above in staying
        if isinstance(node, Surface) and not above.touches(box) and gap(above, node.rough_box, 0) < 0
        if above.bottom <= node.rough_box.top
    ]
    return max(0, min(gaps, default=holder.rough_box.height))


def _slid(page: Page, node: Node, axis: int, distance: int, clip: Box | None) -> Change:
    """A card that runs off the foot of the picture still does so, and what is cut off there stays there."""
    box, to = node.box, along(node.box, axis, distance)
    is_sheet = isinstance(node, Surface) and (node.kind == "card" or box.width > page.frame.width / 2)
    if not (axis and distance < 0 and is_sheet and box.bottom == page.frame.bottom):
        return Change(node, to, clip=clip)
    things = [it for it in node.walk() if it is not node and it.kind not in ("card", "row")]
    last = around(bands_of(things, 1, 4)[-1]) if things else None
    cut = last.top - 3 if last and last.bottom >= box.bottom - _CUT_OFF else box.bottom - 2
    if cut - box.top < min(page.scene.unit, box.height - 2):
        return Change(node, to, clip=clip)
    span = cut - box.top, cut - box.top + 1, -distance
    return Change(node, to._replace(bottom=box.bottom), ((), [span]), clip=clip)


def _refitted(page: Page, card: Surface, content: Box, amount: int, moved: set[Node]) -> list[Change]:
    """A card grows when its content needs the room, and shrinks with it unless it matches a neighbour."""
    box, unit = card.box, page.scene.unit
    foot = box.bottom - content.bottom
    staying = [
        node.rough_box.bottom
        for node in card.children
        if node not in moved and gap(node.rough_box, content, 0) >= 0
    ]
    beside = [node.rough_box for node in (card.parent.held if card.parent else ()) if node is not card]
    if amount > 0:
        head = min((node.rough_box.top for node in card.children), default=box.top) - box.top
        padding = max(_HUGGING * unit // 2, min(head, 2 * _HUGGING * unit))
        amount = max(0, amount - max(0, foot - padding)) if foot > _HUGGING * unit else amount
    elif (
        foot > unit // 2
        and (foot > _HUGGING * unit or any(abs(each.bottom - box.bottom) < 4 for each in beside))
    ) or any(bottom > content.bottom + amount for bottom in staying):
        return []
    if not amount or card.parent is None:
        return []
    radius = round(max(card.outline.radii) + card.outline.border_width) if card.outline else 0
    cut = min(max([content.bottom, *staying]) + 1, box.bottom - radius - 2) - box.top
    span = (cut, cut + 1, amount) if amount > 0 else (cut + amount, cut, amount)
    grown = Change(
        card, box._replace(bottom=box.bottom + amount), ((), [span]), clip=_scrolled(page, card.parent, box)
    )
    return [grown, *following(page, card.parent, box, 1, 1, amount)]


def spans_for(node: Node, axis: int, growth: int, content: Sequence[Node]) -> list[Span]:
    """Where a surface can be stretched or squeezed without touching `content`."""
    box = node.box
    outline = node.outline if isinstance(node, Surface) else None
    edge = round(max(outline.radii) + outline.border_width) + 1 if outline else 2
    taken = sorted(
        (each.box[axis] - box[axis] - 2, each.box[axis + 2] - box[axis] + 2)
        for each in content
        if each.kind != "rule" or axis
    )
    length, free = box.size[axis], []
    done = min(edge, taken[0][0] - 1 if taken else length // 2 - 1)
    for start, end in taken:
        free += [(done, start)] if start > done else []
        done = max(done, end)
    free.append((done, max(length - edge, done + 1)))
    is_centred = (
        node.kind == "control" and len(free) > 1 and (axis == 1 or bool(node.label and button_of(node.label)))
    )
    chosen = [free[0], free[-1]] if is_centred else [max(free[::-1], key=lambda span: span[1] - span[0])]
    shares = [growth // 2, growth - growth // 2] if is_centred else [growth]
    if any(end - start + share < 0 for (start, end), share in zip(chosen, shares, strict=True)):
        raise refusal("What is on it would not fit into that size.")
    return [(start, end, share) for (start, end), share in zip(chosen, shares, strict=True)]
