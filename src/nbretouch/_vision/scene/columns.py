"""Tables, known by headings with values in line below them, whatever rules or stripes they have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import stretches
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance

from .nodes import Node, Surface, Text, group
from .scene import Scene
from .stacks import around, bands_of, gap, middle, row_of

_FEWEST_ROWS = 2
_LONGEST_HEADING = 5  # words
_ALIKE = 1.45  # the most by which the font sizes of headings seem to differ
_FILLED = 0.6  # the share of the headings that a row has something under
_WIDEST_LEADING = 6  # units between two rows
_LEADING = 1.3  # units between the lines of one cell
_UNEVEN = 1.8  # times the widest gap between rows so far
_GUTTER = 0.7  # units; a narrower gap is between words
_EDGE_STEP = 5
_RULED = 0.8  # the share of a table's height or width that a rule runs along


class Column(Node):
    """`slack` is a column of bare pixels, at which it can be made wider."""

    def __init__(self, table: "Table", box: Box, slack: int) -> None:
        self.heading = next((text for text in table.headings if _is_across(text, box)), None)
        cells = ([each for each in row if _is_across(each, box)] for row in table.contents)
        self.cells = [each[0] if len(each) == 1 else group("row", each) for each in cells if each]
        held = [self.heading, *self.cells] if self.heading else self.cells
        super().__init__("column", box, text=self.heading.text if self.heading else "", children=held)
        self.table, self.slack, self.parent = table, slack, table.scene.holder(table.box)

    @property
    def label(self) -> Text | None:
        return self.heading


@dataclass(eq=False)
class Table:
    """`lines` has the texts of each row below `headings`, and `lane` is as wide as the table may be."""

    scene: Scene
    headings: list[Text]
    lines: list[list[Node]]
    lane: Box

    @cached_property
    def bands(self) -> list[Box]:
        """Where the head is, and then each row: from rule to rule, or else halfway to the next."""
        boxes = [around(self.headings), *map(around, self.lines)]
        left, right = self.lane.left, self.lane.right
        cuts = [self._cut(above.bottom, below.top) for above, below in pairwise(boxes)]
        top = self._cut(boxes[0].top - 2 * (cuts[0] - boxes[0].bottom), boxes[0].top)
        bottom = self._cut(boxes[-1].bottom, boxes[-1].bottom + 2 * (boxes[-1].top - cuts[-1]))
        if 0 < self.scene.frame.bottom - bottom < bottom - cuts[-1]:  # the next row is cut off
            bottom = self.scene.frame.bottom
        return [Box(left, start, right, end) for start, end in pairwise([top, *cuts, bottom])]

    @property
    def has_head(self) -> bool:
        """Paragraphs side by side line up too, but are set close, with no edge under their first lines."""
        head, first = around(self.headings), around(self.lines[0])
        between = self.lane._replace(top=head.bottom, bottom=first.top)
        return between.height > head.height or bool(self._rules_in(between))

    def _rules_in(self, area: Box) -> list[int]:
        area = area.clipped(self.scene.frame)
        ruled = _edges(self.scene, area, 0).mean(axis=1) > _RULED if area.height > 1 else []
        return [area.top + int(row) + 1 for row in np.flatnonzero(ruled)]

    def _cut(self, top: int, bottom: int) -> int:
        area = self.lane._replace(top=top, bottom=bottom).clipped(self.scene.frame)
        halfway = (area.top + area.bottom) // 2
        return min(self._rules_in(area), key=lambda rule: abs(rule - halfway), default=halfway)

    @property
    def box(self) -> Box:
        return Box.around(self.bands)

    @cached_property
    def contents(self) -> list[list[Node]]:
        """The words, controls and drawings in each row."""
        things = list(_things_in(self.scene.root, self.box))
        return [
            [each for each in things if band.top <= middle(each.rough_box, 1) < band.bottom]
            for band in self.bands[1:]
        ]

    @cached_property
    def head(self) -> Node:
        row = self._row(self.headings, self.bands[0])
        return row if isinstance(row, Surface) else group("row", self.headings, self.bands[0])

    @cached_property
    def rows(self) -> list[Node]:
        """Without a foot that repeats the head."""
        pairs = list(zip(self.lines, self.bands[1:], strict=True))
        is_repeated = [text.text for text in self.lines[-1]] == [text.text for text in self.headings]
        return [self._row(*pair) for pair in (pairs[:-1] if is_repeated else pairs)]

    def _row(self, texts: Sequence[Node], band: Box) -> Node:
        row = row_of(self.scene, texts[0])
        is_own = row.rough_box.height < 1.5 * band.height and row.rough_box.width > band.width / 2
        return row if is_own else group("row", texts, band)

    @cached_property
    def columns(self) -> list[Column]:
        """Side by side, with no room between them. There are none if no bare ground parts the headings."""
        box, unit = self.box, self.scene.unit
        upright = _edges(self.scene, box, 1)
        is_rule = upright.mean(axis=0) > _RULED
        rules = [box.left + start for start, _ in stretches(is_rule)]
        gutters = [
            (box.left + start, box.left + end)
            for start, end in stretches((upright.sum(axis=0) <= 2) | is_rule)
            if end - start > _GUTTER * unit or start == 0 or end == len(is_rule)
        ]
        heads = [text.rough_box for text in self.headings]
        parts = [
            [each for each in gutters if middle(one, 0) < each[0] < middle(other, 0)][-1:]
            for one, other in pairwise(heads)
        ]
        if not all(parts) or len(gutters) <= len(heads):
            return []
        # Tick boxes before the first heading, and buttons after the last, have columns with no heading.
        before = [each for each in gutters[1:] if each[1] < middle(heads[0], 0)][-1:]
        after = [each for each in gutters[:-1] if each[0] > middle(heads[-1], 0)][:1]
        if len(rules) >= len(
            parts
        ):  # what stands apart in a ruled cell, such as an arrow to sort by, is in it
            before, after = (
                [it for it in each if any(it[0] <= x < it[1] for x in rules)] for each in (before, after)
            )
        chosen = [gutters[0], *before, *(part[0] for part in parts), *after, gutters[-1]]
        padding = min(min((end - start) // 2 for start, end in chosen[:-1]), unit)
        cuts = [
            next((rule for rule in rules if start <= rule < end), end - padding) for start, end in chosen[:-1]
        ]
        start, end = chosen[-1]
        cuts.append(next((rule for rule in rules if rule > start), max(start + 1, end - unit // 2)))
        return [
            Column(self, box._replace(left=left, right=right), (gutter[0] + right) // 2)
            for (left, right), gutter in zip(pairwise(cuts), chosen[1:], strict=True)
        ]


def tables_in(scene: Scene) -> list[Table]:
    return scene.measured(_tables)


def table_at(scene: Scene, box: Box) -> Table | None:
    return next((table for table in tables_in(scene) if table.box.clipped(box).area > box.area / 2), None)


def _tables(scene: Scene) -> list[Table]:
    texts = [text for text in scene.root.texts if not text.is_turned]
    tables: list[Table] = []
    taken: set[Node] = set()
    for headings, holder in sorted(_possible_heads(scene), key=lambda pair: pair[0][0].rough_box.top):
        if headings[0] in taken:
            continue
        lane = _lane(scene, around(headings), holder)
        below = [
            text
            for text in texts
            if text.rough_box.top > around(headings).bottom - 2 and gap(text.rough_box, lane, 0) < 0
        ]
        lines = _lines_under(headings, below, scene.unit)
        cells = [text for line in lines for text in line]
        is_chance = len(headings) < 3 and (len(cells) > 2 * len(lines) or any(map(_is_boxed, cells)))
        if len(lines) >= _FEWEST_ROWS and not is_chance:
            rows = (each.rough_box for line in lines for each in line[0].ancestors() if each.kind == "row")
            lane = next((row for row in rows if around(headings).width < row.width < lane.width), lane)
            if (table := Table(scene, headings, lines, lane)).has_head:
                tables.append(table)
                taken.update(cells)
    return tables


def _is_boxed(text: Node) -> bool:
    return bool(text.parent and text.parent.kind == "control" and not _is_cell(text.parent))


def _is_cell(node: Node) -> bool:
    """Of a table that is ruled both ways."""
    row = node.parent
    return bool(row and node.kind != "page" and row.rough_box.height - node.rough_box.height < 6)


def _possible_heads(scene: Scene) -> Iterator[tuple[list[Text], Node]]:
    """Short texts side by side, on one surface or in cells that touch."""
    for holder in scene.root.walk(with_marks=False):
        texts = [each for each in holder.held if isinstance(each, Text)]
        texts += [text for each in holder.held if each.held and _is_cell(each) for text in each.texts]
        bands = bands_of(texts, 1) if holder.kind not in ("picture", "control") else []
        for band in bands[:1] if holder.kind == "row" else bands:
            level = sorted((each for each in texts if each in band), key=lambda text: text.rough_box.left)
            is_short = all(len(text.text.split()) <= _LONGEST_HEADING for text in level)
            is_worded = sum(any(map(str.isalpha, text.text)) for text in level) > len(level) / 2
            is_apart = all(gap(one.rough_box, other.rough_box, 0) > 0 for one, other in pairwise(level))
            sizes = [text.font_size for text in level]
            if len(level) > 1 and is_short and is_worded and is_apart and max(sizes) < _ALIKE * min(sizes):
                yield level, holder


def _lane(scene: Scene, head: Box, holder: Node) -> Box:
    """As wide as the rule under the head, if there is one, or else as what the head is on."""
    rules = [
        each.rough_box
        for each in holder.children
        if each.kind == "rule"
        and 0 < each.rough_box.top - head.bottom < 3 * scene.unit
        and each.rough_box.width > head.width
    ]
    return rules[0] if rules else holder.rough_box


def _lines_under(headings: list[Text], below: list[Text], unit: int) -> list[list[Node]]:
    """Row after row, until one does not line up. A cell's second line belongs to its row."""
    heads = [text.rough_box for text in headings]
    lines: list[list[Node]] = []
    last, widest = around(headings), 0
    for band in bands_of(below, 1, max(2, unit * 2 // 3)):
        box = around(band)
        under = [[head for head in heads if gap(head, text.rough_box, 0) < unit // 4] for text in band]
        filled = len({each[0] for each in under if each})
        apart = box.top - last.bottom
        is_far = apart > _WIDEST_LEADING * unit or (len(lines) > 1 and apart > _UNEVEN * widest + unit)
        is_sparse = filled < max(2, _FILLED * len(heads))
        if lines and is_sparse and max(map(len, under)) == 1 and apart < min(_LEADING * unit, 0.8 * widest):
            lines[-1] += band
            last = box
            continue
        if is_far or max(map(len, under)) > 1 or is_sparse:
            break
        if any(_is_paged(text) for text in band):
            break
        lines.append(sorted(band, key=lambda text: text.rough_box.left))
        last, widest = box, max(widest, apart)
    return lines


def _is_paged(text: Node) -> bool:
    return text.text.lower() in ("prev", "previous", "next")


def _things_in(node: Node, area: Box) -> Iterator[Node]:
    for child in node.children:
        box = child.rough_box
        if not box.touches(area) or child.kind == "rule":
            continue
        is_frame = isinstance(child, Surface) and (box.width > area.width / 2 or _is_cell(child))
        if is_frame:
            yield from _things_in(child, area)
        elif box.clipped(area).area > box.area / 2:
            yield child


def _is_across(node: Node, column: Box) -> bool:
    return column.left <= middle(node.rough_box, 0) < column.right


def _edges(scene: Scene, area: Box, axis: int) -> Array:
    """Where a pixel differs from the one below it (axis 0), or from the one right of it (axis 1)."""
    crop = scene.pixels[area.slices]
    first, second = (crop[:, :-1], crop[:, 1:]) if axis else (crop[:-1], crop[1:])
    return np.asarray(distance(first, second) > _EDGE_STEP + 2 * scene.noise)


def columns_named(scene: Scene, headings: Sequence[Text] | None) -> list[Column]:
    """Those under these headings, or with None all that have a heading."""
    tables = [
        table
        for table in tables_in(scene)
        if headings is None or any(table.bands[0].touches(text.rough_box) for text in headings)
    ]
    return [
        column
        for table in tables
        for column in table.columns
        if column.heading
        and (headings is None or any(column.heading.rough_box.touches(it.rough_box) for it in headings))
    ]


def cell_at(scene: Scene, heading: Text, in_row: Node) -> Node | None:
    """What stands under `heading` and level with `in_row`, if both are in one table."""
    for column in columns_named(scene, [heading]):
        bands = [band for band in column.table.bands[1:] if band.touches(in_row.rough_box)]
        for cell in column.cells:
            if any(band.top < middle(cell.rough_box, 1) < band.bottom for band in bands[:1]):
                return cell
    return None
