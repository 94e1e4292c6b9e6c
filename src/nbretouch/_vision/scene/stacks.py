"""How things are laid out: the rows of a list, and like neighbours side by side or one above another.

An axis is 0 across and 1 down, so that `box[axis]` is where a box starts and `box[axis + 2]` where it ends.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import stretches
from nbretouch._imaging.shades import distance

from .nodes import Node, Surface, Text, group
from .scene import Scene

_ALIKE = 1.5  # the most by which the heights of two rows of one list differ
_MOST_LINES = 4  # in one row of a list
_LINE_GAP = 1.3  # units between the lines of one row
_WIDEST_GAP = 8  # units between neighbours, unless they are evenly spread
_ICON_GAP = 1.4  # heights of a label, between it and its icon
_UNDERLINE_CONTRAST = 70
_TALLEST_ROW = 9  # units
_LOWEST_PASSAGE = 5  # units; lower rows are found by their gaps
_LOWEST_ENTRY, _TALLEST_ENTRY, _WIDEST_MENU = 1.7, 7, 24  # heights of its label
_SMALLEST_LEAD = 2  # units
_MARK_REACH = 7  # heights of a label: its icon, and before that the dot of the chosen entry
_OFF_PITCH = 0.13
_OFF_CENTRE = 0.02  # of both margins
_OFF_SLOT = 0.08  # of the width that each tab has
_TALLER = 1.7  # times as high as a row; such a thing stands beside it, and is no part of it
_COLUMN_REACH, _LEVEL_SHARE = 14, 0.7  # units above and below; and of the lines of a column
_SAME_BOX = 0.7
_LARGEST_OWN_ICON = 3.5  # heights of its label
_CARET = 0.55  # heights of its label; what is lower is the arrow of a menu, and no icon
_PARTING_GAP = 2.5  # times the narrowest
_TALLEST_GAP = 4  # units
_OFF_LEVEL = 0.4  # heights of a label
_TALLEST_TAB = 5  # heights of its label
_SMALLER_FONT, _LARGER_FONT = 0.75, 1.33
_ROWS_APART = 1.3  # times the gap between the lines of one row
_ALIKE_IF_STRIPED = 3.2  # a stripe has its padding, and the bare row next to it has none
_GAP_SPREAD, _GAP_SLACK, _WIDEST_ROW_GAP = 1.6, 1.2, 6  # times the nearest gap, and then units


@dataclass(frozen=True)
class Stack:
    """Like things in a line, in order, on one `container`."""

    members: list[Node]
    axis: int
    container: Node

    @property
    def box(self) -> Box:
        return Box.around(member.box for member in self.members)

    @property
    def gaps(self) -> list[int]:
        return [gap(first.box, second.box, self.axis) for first, second in pairwise(self.members)]

    @property
    def gap(self) -> int | None:
        return round(median(self.gaps)) if self.gaps else None

    @property
    def margins(self) -> tuple[int, int]:
        inner, axis = self.box, self.axis
        outer = room_beside(self.container, inner) if axis == 0 else self.container.box
        return inner[axis] - outer[axis], outer[axis + 2] - inner[axis + 2]

    @property
    def alignment(self) -> float:
        """0 if it starts at the left or top of its container, 1 if it ends at the other side, 0.5 between."""
        before, after = self.margins
        if self.axis == 1:
            return 0
        if abs(before - after) <= 3 + _OFF_CENTRE * (before + after):
            return 0.5
        return 1 if after < before / 3 else 0

    @property
    def is_spread(self) -> bool:
        """Whether its members share the container's width equally, as the tabs of a phone's bar do."""
        outer, count = self.container.box, len(self.members)
        slot = outer.width / count
        places = (outer.left + slot * (index + 0.5) for index in range(count))
        errors = [
            abs(middle(member.box, 0) - place) for member, place in zip(self.members, places, strict=True)
        ]
        is_tabs = all(member.kind != "card" for member in self.members)
        return is_tabs and self.axis == 0 and count > 2 and max(errors) < _OFF_SLOT * slot

    def index(self, node: Node) -> int:
        return min(
            range(len(self.members)),
            key=lambda i: abs(
                middle(self.members[i].rough_box, self.axis) - middle(node.rough_box, self.axis)
            ),
        )

    def holds(self, node: Node) -> bool:
        return is_same(self.members[self.index(node)], node)


def room_beside(holder: Node, box: Box) -> Box:
    """The holder's box, less any sidebar that is level with `box`."""
    outer = holder.box
    for side in (each.rough_box for each in holder.held if isinstance(each, Surface)):
        if gap(side, box, 1) < 0 and side.height > _TALLER * box.height and holder.kind == "page":
            if side.right <= box.left:
                outer = outer._replace(left=max(outer.left, side.right))
            elif side.left >= box.right:
                outer = outer._replace(right=min(outer.right, side.left))
    return outer


def gap(first: Box, second: Box, axis: int) -> int:
    """Negative where they overlap."""
    return max(second[axis] - first[axis + 2], first[axis] - second[axis + 2])


def middle(box: Box, axis: int) -> float:
    return (box[axis] + box[axis + 2]) / 2


def is_same(first: Node, second: Node) -> bool:
    one, other = first.rough_box, second.rough_box
    return one.clipped(other).area > _SAME_BOX * max(one.area, other.area)


def siblings(node: Node) -> list[Node]:
    """What else is on its surface."""
    box = node.rough_box.grown(2)
    others = node.parent.children if node.parent else []
    return [each for each in others if each.rough_box.clipped(box).area <= each.rough_box.area / 2]


def with_icon(text: Text) -> Node:
    """A label with the icon before or above it and the caret or count after it, as in a menu or a tab bar."""
    last = text.match.parts[-1]
    if len(text.match.parts) == 1 and re.fullmatch(r" \d{1,3}", last.line.text[last.end :]):
        whole_label = (each for each in text.scene.root.texts if each.rough_box.touches(last.box))
        text = next((each for each in whole_label if each.match.parts[0].start == last.start), text)
    box = text.rough_box
    outer = text.parent.rough_box if text.parent and text.parent.kind == "bar" else box
    reach = _ICON_GAP * box.height * (1 + (outer.height > 2 * outer.width))  # a sidebar has room to spare

    def is_its_own(icon: Box) -> bool:
        is_before = (
            0 <= box.left - icon.right < reach and abs(middle(icon, 1) - middle(box, 1)) < box.height / 2
        )
        is_above = (
            0 <= box.top - icon.bottom < reach and abs(middle(icon, 0) - middle(box, 0)) < box.height / 2
        )
        return (is_before or is_above) and max(icon.size) < _LARGEST_OWN_ICON * box.height

    def is_caret(icon: Box) -> bool:
        return (
            -3 < icon.left - box.right < box.height
            and gap(icon, box, 1) < 0
            and icon.height < _CARET * box.height
        )

    def is_count(node: Node) -> bool:
        own = node.rough_box
        is_disc = isinstance(node, Surface) and own.width < 1.6 * own.height < 4.5 * box.height
        is_after = 0 <= own.left - box.right < 1.2 * box.height and gap(own, box, 1) < -box.height / 2
        ahead = (
            each.rough_box for each in beside if isinstance(each, Text) and each.rough_box.left > own.left
        )
        return (
            is_disc
            and is_after
            and not any(map(str.isalpha, node.text))
            and all(max(gap(own, it, 0), 9 * gap(own, it, 1)) > 2 * (own.left - box.right) for it in ahead)
        )

    beside = siblings(text)
    drawn = [each for each in beside if each.kind == "icon"]
    icons = [
        each for each in drawn if is_its_own(each.rough_box) and each.rough_box.height > _CARET * box.height
    ][:1]
    touching = [  # the track of a toggle, beside its knob
        each
        for own in icons
        for each in drawn
        if each is not own and max(gap(each.rough_box, own.rough_box, axis) for axis in (0, 1)) <= 2
    ]
    icons += touching[:1]
    icons += [each for each in drawn if is_caret(each.rough_box)][:1]
    icons += [each for each in beside if each not in icons and is_count(each)][:1]
    marks = _underline_of(text)
    whole = Box.around(each.box for each in (text, *icons)) if icons or marks else None
    return group("control", [text, *icons, *marks], whole) if whole else text


def _underline_of(text: Text) -> list[Node]:
    """The short bar that marks the chosen tab. It often lies on a rule, which is fainter and runs on."""
    scene, box = text.scene, text.rough_box
    area = Box(
        box.left - 3 * box.height,
        box.bottom + box.height // 4,
        box.right + 3 * box.height,
        box.bottom + 2 * min(box.height, 2 * scene.unit),
    )
    area = area.clipped(scene.frame)
    if not (area.area and text.parent and text.parent.colour is not None):
        return []
    marked = distance(scene.pixels[area.slices], text.parent.colour) > _UNDERLINE_CONTRAST
    rows = stretches(marked[:, box.left - area.left : box.right - area.left].min(axis=1, initial=True))
    if not rows or rows[0][1] - rows[0][0] > box.height / 3 or rows[0][1] == area.height:
        return []
    top, bottom = rows[0]
    left, right = next(run for run in stretches(marked[top]) if run[1] > box.left - area.left)
    bar = Node("rule", Box(left, top, right, bottom).moved(area.left, area.top))
    bar.parent = text.parent
    return [bar] if left > 0 and right < area.width else []


def stack_of(scene: Scene, node: Node, axis: int | None = None) -> Stack:
    """`node` and the like beside it, or else above and below it."""
    if node.kind == "row" and axis != 0 and (rows := list_of(scene, node)):
        spanned = sum(
            node.rough_box.top < middle(row.rough_box, 1) < node.rough_box.bottom for row in rows.members
        )
        return rows if spanned < 2 else Stack([node], 1, rows.container)  # a whole list is no row of itself
    stacks = [_line_up(scene, node, each) for each in ((0, 1) if axis is None else (axis,))]
    if node.kind == "card" and len(stacks[0].members) == 2 < len(stacks[-1].members):
        return stacks[-1]  # on a board, two cards are level by chance
    return next((stack for stack in stacks if len(stack.members) > 1), stacks[0])


def _line_up(scene: Scene, node: Node, axis: int) -> Stack:
    others = siblings(node)
    if not isinstance(node, Surface) and node.label:
        labels = [with_icon(each) for each in others if isinstance(each, Text)]
        taken = [part for label in labels for part in label.held]
        others = labels + [each for each in others if each not in taken and not isinstance(each, Text)]
    level = [
        each for each in others if gap(each.rough_box, node.rough_box, 1 - axis) < 0 and each.kind != "rule"
    ]
    level = sorted([node, *level], key=lambda each: middle(each.rough_box, axis))
    start = level.index(node)
    before, after = (_run(scene, way, axis) for way in (level[start::-1], level[start:]))
    members = before[:0:-1] + after
    # One gap far wider than the rest parts two groups.
    gaps = [gap(first.rough_box, second.rough_box, axis) for first, second in pairwise(members)]
    cuts = [index + 1 for index, each in enumerate(gaps) if each > _PARTING_GAP * min(gaps) + 2 * scene.unit]
    rules = [each.rough_box for each in others if axis and each.kind == "rule"]
    ruled = [
        index + 1
        for index, (above, below) in enumerate(pairwise(each.rough_box for each in members))
        if any(above.bottom <= rule.top < below.top and gap(rule, above, 0) < 0 for rule in rules)
    ]
    cuts += ruled if len(ruled) < len(gaps) else []  # and so does a rule, unless all have one
    place = len(before) - 1
    first, last = (
        max([0, *(cut for cut in cuts if cut <= place)]),
        min([len(members), *(cut for cut in cuts if cut > place)]),
    )
    return Stack(members[first:last], axis, node.parent or scene.root)


def _run(scene: Scene, nodes: Sequence[Node], axis: int) -> list[Node]:
    """From the first of `nodes`, for as long as they are like it."""
    run = [nodes[0]]
    for each in nodes[1:]:
        is_far = (
            gap(each.rough_box, run[-1].rough_box, axis)
            > (_WIDEST_GAP if axis == 0 else _TALLEST_GAP) * scene.unit
        )
        if is_far or not _is_like(each, nodes[0], axis):
            break
        run.append(each)
    return run


def _is_like(one: Node, other: Node, axis: int) -> bool:
    first, second = one.rough_box, other.rough_box
    slack = 3 + min(first.height, second.height) / 5
    if one.label and other.label and not (isinstance(one, Surface) and isinstance(other, Surface)):
        first, second = one.label.rough_box, other.label.rough_box  # the chosen tab may alone have a fill
        is_level = abs(middle(first, 1) - middle(second, 1)) < _OFF_LEVEL * first.height
        is_flush = (
            min(abs(first.left - second.left), abs(middle(first, 0) - middle(second, 0))) < first.height / 2
        )
        is_small = max(one.rough_box.height, other.rough_box.height) < _TALLEST_TAB * first.height
        return (
            is_small
            and _SMALLER_FONT < one.label.font_size / other.label.font_size < _LARGER_FONT
            and (is_flush if axis else is_level)
        )
    if bool(one.label) != bool(other.label) and one.kind != other.kind:
        return False
    if axis == 0:
        return (
            abs(first.height - second.height) < 2 * slack
            and abs(middle(first, 1) - middle(second, 1)) < slack
        )
    return abs(first.left - second.left) < slack and (
        abs(first.width - second.width) < slack or abs(first.height - second.height) < slack
    )


def list_of(scene: Scene, node: Node) -> Stack | None:
    """The rows of the list or table that `node` is in."""
    for each in (node, *node.ancestors()):
        holder = each.parent
        if holder is None:
            break
        is_in_row = holder.parent and holder.kind in ("control", "row", "picture")
        if not is_in_row and len((rows := _rows_around(scene, each, holder)).members) > 1:
            return rows
        if not is_in_row and holder.rough_box.height > _TALLEST_ROW * scene.unit:
            break
    return None


def row_of(scene: Scene, node: Node) -> Node:
    """The row that `node` is in, even if there is no other like it."""
    if rows := list_of(scene, node):
        return rows.members[rows.index(node)]
    holder = next((each for each in node.ancestors() if each.kind in ("row", "control")), None)
    return holder or _rows_around(scene, node, node.parent or scene.root).members[0]


def lists_in(scene: Scene) -> Iterator[Stack]:
    """Each list of three rows or more."""
    seen: list[Box] = []
    for text in scene.root.texts:
        is_new = not any(box.touches(text.rough_box) for box in seen)
        if not is_new:
            continue
        rows = list_of(scene, text)
        if rows and len(rows.members) > 2:
            seen.append(Box.around(row.rough_box for row in rows.members))
            yield rows
        elif text.parent:  # what is level with it is in no list either
            seen.append(text.parent.rough_box._replace(top=text.rough_box.top, bottom=text.rough_box.bottom))


def bands_of(nodes: Sequence[Node], axis: int, join: float = 0) -> list[list[Node]]:
    """Cuts wherever a gap of more than `join` runs right through."""
    bands: list[list[Node]] = []
    end = 0
    for node in sorted(nodes, key=lambda node: node.rough_box[axis]):
        box = node.rough_box
        if not bands or box[axis] - end >= (join or -1):
            bands.append([])
        bands[-1].append(node)
        end = max(end, box[axis + 2])
    return bands


def around(nodes: Sequence[Node]) -> Box:
    return Box.around(node.rough_box for node in nodes)


def _place(bands: list[list[Node]], box: Box, axis: int) -> int:
    return min(range(len(bands)), key=lambda i: gap(around(bands[i]), box.grown(-min(box.size) // 3), axis))


def _rows_around(scene: Scene, node: Node, holder: Node) -> Stack:
    box, unit = node.rough_box, scene.unit
    rules = [
        each.rough_box for each in holder.children if each.kind == "rule" and gap(each.rough_box, box, 0) < 0
    ]
    rules = [rule for rule in rules if rule.width > 2 * box.height + 6 * unit]
    things = [each for each in holder.children if each.kind != "rule"] or [node]
    if plain := _ruled_off(things, rules, box, unit) or _menu(things, node) or _led(things, box, unit):
        return Stack(_as_rows(plain, rules, holder, unit), 1, holder)
    things = _between_rules(things, rules, box, unit) or _without_other_columns(things, box, unit)
    if node.kind == "row":  # it has its whole width already
        things = [each for each in things if gap(each.rough_box, box, 0) < 0] or [node]
    while True:  # beside something tall, such as a picture or another column, only its own column counts
        bands = bands_of(things, 1)
        band = bands[_place(bands, box, 1)]
        columns = bands_of(band, 0, unit)
        if around(band).height < max(_TALLEST_ROW * unit, 1.2 * box.height) or len(columns) < 2:
            break
        cuts = [gap(around(first), around(second), 0) for first, second in pairwise(columns)]
        halves = bands_of(band, 0, max(cuts))
        things = halves[_place(halves, box, 0)]
    gaps = {gap(around(first), around(second), 1) for first, second in pairwise(bands)}
    for join in [*sorted((each + 1 for each in gaps if 0 < each < _LINE_GAP * unit), reverse=True), 0]:
        grouped = bands_of(things, 1, join)
        rows = _alike(grouped, _place(grouped, box, 1), unit)
        is_one_row = all(
            len(bands_of(row, 1)) <= _MOST_LINES
            and (
                len(bands_of(row, 1)) == 1
                or not any(isinstance(each, Surface) and each.label for each in row)
            )
            and not any(around(row).top < rule.top < around(row).bottom for rule in rules if join)
            for row in rows
        )
        is_apart = all(
            gap(around(first), around(second), 1) > _ROWS_APART * join for first, second in pairwise(rows)
        )
        if len(rows) > 1 and is_one_row and (is_apart or not join):
            break
    return Stack(_as_rows(rows, rules, holder, unit), 1, holder)


def _between_rules(things: list[Node], rules: list[Box], box: Box, unit: int) -> list[Node]:
    """What lies beyond the ends of a list's own rules is no part of it."""
    nearest = min(rules, key=lambda rule: gap(rule, box, 1), default=box)
    own = [rule for rule in rules if abs(rule.left - nearest.left) + abs(rule.right - nearest.right) < unit]
    if len(own) < 3 or gap(nearest, box, 1) > 2 * unit:
        return []
    lane = nearest.grown(unit, 0)
    is_cut = any(
        it.rough_box.left < edge < it.rough_box.right and gap(it.rough_box, box, 1) < 0
        for it in things
        for edge in lane[::2]
    )
    beside = [it for it in things if gap(it.rough_box, lane, 0) >= 0]
    is_indented = any(
        it.kind != "text" and gap(it.rough_box, lane, 0) < 6 * unit and it.rough_box.width < 6 * unit
        for it in beside
    )
    return [] if is_cut or is_indented or not beside else [it for it in things if it not in beside]


def _without_other_columns(things: list[Node], box: Box, unit: int) -> list[Node]:
    """The columns of a table have their lines level with each other. Those of a page do not."""
    near = [each for each in things if gap(each.rough_box, box, 1) < _COLUMN_REACH * unit]
    lanes = bands_of(near, 0, 2 * unit)
    if len(lanes) < 2:
        return things
    place = _place(lanes, box, 0)
    own = [each.rough_box for each in lanes[place]] + [
        around(it) for it in bands_of(lanes[place], 1, _LINE_GAP * unit)
    ]

    def is_apart(lane: list[Node]) -> bool:
        lines = [around(line) for line in bands_of(lane, 1, 2 * unit // 3)]
        slack = unit / 3 if any(each.texts for each in lane) else unit  # icons sit on no line of text
        level = [
            line
            for line in lines
            if any(min(abs(line.top - it.top), abs(middle(line, 1) - middle(it, 1))) < slack for it in own)
            or any(it.top < line.top and line.bottom < it.bottom < it.top + _TALLEST_GAP * unit for it in own)
        ]
        return len(lines) > 2 and len(level) < _LEVEL_SHARE * len(lines)

    left = max((around(lane).right for lane in lanes[:place] if is_apart(lane)), default=0)
    right = min((around(lane).left for lane in lanes[place + 1 :] if is_apart(lane)), default=math.inf)
    return [each for each in things if left < middle(each.rough_box, 0) < right] or things


def _ruled_off(things: list[Node], rules: list[Box], box: Box, unit: int) -> list[list[Node]]:
    """Rows of several lines each, between evenly spaced rules of one length. Anything may lie beside them."""
    nearest = min(rules, key=lambda rule: gap(rule, box, 1), default=box)
    tops = [
        rule.top for rule in rules if abs(rule.left - nearest.left) + abs(rule.right - nearest.right) < unit
    ]
    pitches = [second - first for first, second in pairwise(tops)]
    if len(pitches) < 2 or min(pitches) < _LOWEST_PASSAGE * unit or max(pitches) > _ALIKE * min(pitches):
        return []
    lane = [
        each
        for each in things
        if nearest.left - unit < each.rough_box.left < each.rough_box.right < nearest.right + unit
    ]
    cuts = [tops[0] - min(pitches), *tops, tops[-1] + max(pitches)]
    rows = [
        [each for each in lane if top <= each.rough_box.top and each.rough_box.bottom <= bottom]
        for top, bottom in pairwise(cuts)
    ]
    rows = [row for row in rows if len(bands_of(row, 1)) > 1]
    is_in = any(around(row).touches(box) for row in rows)
    return rows if is_in and len(rows) >= len(pitches) else []


def _led(things: list[Node], box: Box, unit: int) -> list[list[Node]]:
    """Rows of several lines each, that begin with avatars in one column. The chosen one may have a fill."""
    squares = [
        each.rough_box
        for thing in things
        for each in (thing.children if thing.kind in ("card", "row") else [thing])
        if each.kind in ("icon", "picture") or (each.kind == "control" and len(each.text) < 3)
    ]
    squares = [
        it for it in squares if abs(it.width - it.height) < unit / 3 and it.height > _SMALLEST_LEAD * unit
    ]
    near = [
        it for it in squares if 0 < box.left - it.right < 3 * unit and gap(it, box, 1) < _TALLEST_ROW * unit
    ]
    leads = [
        it for it in squares if near and abs(it.left - near[0].left) + abs(it.right - near[0].right) < unit
    ]
    bands = bands_of(things, 1)
    starts = [index for index, band in enumerate(bands) if any(around(band).touches(it) for it in leads)]
    if len(starts) < 3 or len(starts) < len(leads):
        return []
    rows = [[node for band in bands[start:end] for node in band] for start, end in pairwise(starts)]
    height = max(around(row).height for row in rows)
    last = bands[starts[-1] :]
    rows.append([it for band in last if around(band).bottom - around(last[0]).top <= height for it in band])
    is_even = all(rows) and height < _ALIKE * min(around(row).height for row in rows[:-1])
    is_tall = is_even and any(len(bands_of(row, 1)) > 1 or len(bands_of(row[0].texts, 1)) > 1 for row in rows)
    return rows if is_tall and any(around(row).touches(box) for row in rows) else []


def _menu(things: list[Node], node: Node) -> list[list[Node]]:
    """Lone labels, flush left and evenly spaced, each with its icons and badges. One may have a fill."""
    own = next(iter(node.texts), None)
    if (
        own is None
        or node.kind not in ("text", "control", "row")
        or not any(isinstance(it, Text) for it in things)
    ):
        return []
    height, left = own.line_box.height, own.rough_box.left
    labels = {
        each: each.texts[0].line_box
        for each in things
        if each.kind in ("text", "control")
        and each.texts
        and abs(each.texts[0].rough_box.left - left) < 2 + height / 3
    }
    run = _evenly_spaced(sorted(labels, key=lambda each: labels[each].top), labels, own.line_box)
    pitch = middle(labels[run[1]], 1) - middle(labels[run[0]], 1) if len(run) > 2 else 0
    if not _LOWEST_ENTRY * height < pitch < _TALLEST_ENTRY * height:
        return []
    rows = [
        [it for it in things if abs(middle(it.rough_box, 1) - middle(labels[each], 1)) < pitch / 3]
        for each in run
    ]
    reach = range(left - _MARK_REACH * height, left + _WIDEST_MENU * height)
    rows = [
        [it for it in row if it.rough_box.height < 1.2 * pitch and it.rough_box.right in reach]
        for row in rows
    ]
    is_alone = all(
        each in row and sum(it is each or (it.kind == "text" and len(it.text) > 2) for it in row) == 1
        for each, row in zip(run, rows, strict=True)
    )
    others = (it.rough_box for it in things if isinstance(it, Text) and it not in run and len(it.text) > 2)
    spanned = Box.around(labels[each] for each in run).grown(height, 0)
    level = [box for box in others if gap(box, spanned, 1) < 0]
    is_table = sum(
        any(abs(middle(box, 1) - middle(labels[each], 1)) < height / 4 for box in level) for each in run
    ) > 0.7 * len(run)
    return rows if is_alone and not is_table and not any(box.touches(spanned) for box in level) else []


def _evenly_spaced(nodes: list[Node], boxes: dict[Node, Box], own: Box) -> list[Node]:
    """The longest run of one pitch that has a node at `own`."""
    runs = [nodes[:1]]
    for above, below in pairwise(nodes):
        middles = [middle(boxes[each], 1) for each in (*runs[-1][-2:], below)]
        is_even = len(middles) < 3 or abs(middles[2] - 2 * middles[1] + middles[0]) < _OFF_PITCH * (
            middles[1] - middles[0]
        )
        runs += [] if is_even else [[above]]
        runs[-1].append(below)
    return max((run for run in runs if any(boxes[each].touches(own) for each in run)), key=len, default=[])


def _alike(bands: list[list[Node]], place: int, unit: int) -> list[list[Node]]:
    """The unbroken run of bands, around this one, that could be rows of one list."""
    boxes = [around(band) for band in bands]
    own = boxes[place]

    def is_alike(index: int) -> bool:
        box = boxes[index]
        is_striped = any(
            len(bands[i]) == 1 and bands[i][0].kind in ("row", "control") for i in (index, place)
        )
        is_boxed = all(len(bands[i]) == 1 and isinstance(bands[i][0], Surface) for i in (index, place))
        if is_striped and not is_boxed and not _start_together(bands[index], bands[place], unit):
            return False  # a wide button under a line of text
        most = _ALIKE_IF_STRIPED if is_striped and not is_boxed else _ALIKE
        is_as_high = max(box.height, own.height) <= most * min(box.height, own.height)
        return is_as_high and abs(box.left - own.left) < (3 if is_striped and not is_boxed else 1) * unit

    near = [gap(boxes[i], own, 1) for i in (place - 1, place + 1) if 0 <= i < len(boxes) and is_alike(i)]
    most_gap = min(
        _GAP_SPREAD * min(near, default=0) + _GAP_SLACK * unit, max(_WIDEST_ROW_GAP * unit, own.height)
    )
    first = last = place
    while first > 0 and is_alike(first - 1) and gap(boxes[first - 1], boxes[first], 1) <= most_gap:
        first -= 1
    while last + 1 < len(boxes) and is_alike(last + 1) and gap(boxes[last], boxes[last + 1], 1) <= most_gap:
        last += 1
    return bands[first : last + 1]


def _start_together(first: list[Node], second: list[Node], unit: int) -> bool:
    """Whether the words of two bands begin in about the same column."""
    lefts = [[text.rough_box.left for node in band for text in node.texts] for band in (first, second)]
    return not all(lefts) or abs(min(lefts[0]) - min(lefts[1])) < _WIDEST_GAP * unit


def _as_rows(bands: list[list[Node]], rules: list[Box], holder: Node, unit: int) -> list[Node]:
    """Rows with no surface of their own reach to the rule below them, or else halfway to the next."""
    is_boxed = [len(band) == 1 and isinstance(band[0], Surface) for band in bands]
    if all(is_boxed):
        return [band[0] for band in bands]
    boxes = [
        Box.around(each.line_box if isinstance(each, Text) else each.rough_box for each in band)
        for band in bands
    ]
    cuts = []
    for index, (above, below) in enumerate(pairwise(boxes)):
        between = [rule.bottom for rule in rules if above.bottom <= rule.top <= below.top]
        halfway = (
            above.bottom
            if is_boxed[index]
            else below.top
            if is_boxed[index + 1]
            else (above.bottom + below.top) // 2
        )
        cuts.append(between[0] if between else halfway)
    head = max(0, cuts[0] - boxes[0].bottom) if cuts else unit // 3
    foot = max(0, boxes[-1].top - cuts[-1]) if cuts else unit // 3
    if len(cuts) > 1 and not any(is_boxed):
        head, foot = boxes[1].top - cuts[0], cuts[-1] - boxes[-2].bottom
    ends = [rule.bottom for rule in rules if 0 <= rule.top - boxes[-1].bottom <= foot + unit // 2]
    if cuts and not any(boxes[0].bottom <= rule.top <= boxes[-1].top for rule in rules):
        ends = []  # it ends the list, and not its last row
        foot = min(
            [foot, *(rule.top - 1 - boxes[-1].bottom for rule in rules if rule.top > boxes[-1].bottom)]
        )
    over = (it.rough_box for it in holder.held if gap(it.rough_box, boxes[0], 0) < 0)
    head = min([head, *(max(0, boxes[0].top - it.bottom - 2) for it in over if it.bottom <= boxes[0].top)])
    cuts = [boxes[0].top - head, *cuts, ends[0] if ends else boxes[-1].bottom + foot]
    whole = Box.around([*boxes, *(rule for rule in rules if cuts[0] <= rule.top <= cuts[-1])])
    inside = holder.rough_box.grown(0 if any(is_boxed) else -1)
    if holder.rough_box.bottom <= boxes[-1].bottom + 6:  # the last row is cut off, and all of it goes along
        inside = inside._replace(bottom=holder.rough_box.bottom)
    whole = whole.grown(0 if any(is_boxed) else unit // 3, 0)
    rows = []
    for band, (top, bottom), boxed in zip(bands, pairwise(cuts), is_boxed, strict=True):
        slot = whole._replace(top=top, bottom=bottom).clipped(inside)
        ruled = [each for each in holder.children if each.kind == "rule" and each.rough_box.touches(slot)]
        rows.append(band[0] if boxed else group("row", [*band, *ruled], slot))
    return rows
