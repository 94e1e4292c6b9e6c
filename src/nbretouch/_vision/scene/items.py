"""The rows of lists and tables, and the entries of menus, as someone would count them."""

from collections import Counter
from itertools import pairwise
from statistics import median

import numpy as np

from nbretouch._imaging.shades import distance, saturation

from .columns import table_at, tables_in
from .fields import is_field
from .holders import control_of, is_drawing
from .landmarks import bars
from .nodes import Node, Surface, Text, in_order
from .scene import Scene
from .stacks import Stack, around, gap, is_same, lists_in, row_of, stack_of, with_icon

_ODD_HEIGHT = 0.15  # by which the head of a list differs from its rows
_TINTED, _OTHER_INK = 15, 50
_ALIKE = 1.4  # the most by which the font sizes in a menu seem to differ
_CLOSE_SET = 1.6  # font sizes from one line of a paragraph to the next
_FEWEST_TABS = 3
_SHORTEST_MESSAGE = 24  # letters


def rows_in(scene: Scene, noun: str, everywhere: bool) -> list[Node]:
    """Those of the largest table or list, or of all of them. A menu counts only if there is nothing else."""
    tables = tables_in(scene)
    if noun.startswith("head"):
        return [table.head for table in tables]
    lists = [(table.box, table.rows) for table in tables]
    if not (tables and noun == "table row"):
        others = (rows for rows in lists_in(scene) if not any(rows.box.touches(box) for box, _ in lists))
        lists += [(rows.box, body_of(scene, rows)) for rows in others]
        lists = [(box, rows) for box, rows in lists if len(rows) > 1 and _are_alike(rows, scene.unit)]
    if noun == "message row":
        lists = [(box, rows) for box, rows in lists if all(map(_is_wordy, rows))]
    sides = [bar.rough_box for bar in bars(scene, "sidebar")]
    inner = [(box, rows) for box, rows in lists if not any(box.touches(side) for side in sides)]
    if not everywhere and (inner or noun != "row"):
        lists = sorted(inner, key=lambda pair: -pair[0].area)[:1]
    return in_order(row for _, rows in lists for row in rows)


def _are_alike(rows: list[Node], unit: int) -> bool:
    """Lines that merely follow each other, such as a name, a paragraph and some links, are no list."""
    heights = [around(row.held or [row]).height for row in rows[:-1]]
    counts = [len(row.texts) for row in rows]
    is_bulleted = all(row.text.startswith("•") or any(it.kind == "icon" for it in row.held) for row in rows)
    if (
        not is_bulleted
        and max(counts) == 1
        and all(it.label and it.rough_box.height < _CLOSE_SET * it.label.font_size for it in rows)
    ):
        return False
    return max(heights) < 1.5 * min(heights) + unit / 2 or max(counts) == min(counts)


def _is_wordy(row: Node) -> bool:
    return len(row.texts) > 1 and sum(len(text.text) for text in row.texts) > _SHORTEST_MESSAGE


def body_of(scene: Scene, stack: Stack) -> list[Node]:
    """Its members without a head, a title or a foot that merely lines up with them."""
    rows = stack.members
    if stack.axis == 0 or len(rows) < 3 or all(row.kind == "card" for row in rows):
        return rows
    if table := table_at(scene, rows[len(rows) // 2].rough_box):
        return [row for row in rows if any(is_same(row, own) for own in table.rows)] or rows
    worded = [
        [text for text in row.texts if not any(is_drawing(scene, it) for it in text.ancestors())]
        for row in rows
    ]
    starts = [min((text.rough_box.left for text in texts), default=0) for texts in worded]
    height, count = median(row.rough_box.height for row in rows), median(map(len, worded))

    def is_like_most(index: int) -> bool:
        row, texts = rows[index], worded[index]
        is_odd = (
            abs(row.rough_box.height / height - 1) > _ODD_HEIGHT
            and index == 0
            and not any(map(control_of, texts))
        )
        is_section = len(texts) == 1 and row.text.isupper() and not rows[len(rows) // 2].text.isupper()
        is_flush = abs(starts[index] - median(starts)) < 2 * scene.unit
        return is_flush and not (is_odd or is_section or len(texts) <= 1 < count)

    like = [index for index in range(len(rows)) if is_like_most(index)]
    return rows[like[0] : like[-1] + 1] if like else rows


def entries(scene: Scene, noun: str, everywhere: bool) -> list[Node]:
    """Tabs, or what a menu offers."""
    listed = [entry for bar in bars(scene, "sidebar") for entry in _sidebar_entries(scene, bar)]
    if noun.startswith("side") or (listed and noun.startswith("menu") and not everywhere):
        return listed
    found: list[Node] = []
    for text in scene.root.texts:
        if any(each.rough_box.touches(text.rough_box) for each in found + listed):
            continue
        members = stack_of(scene, control_of(text) or with_icon(text), 0).members
        if len(members) >= _FEWEST_TABS and not table_at(scene, text.rough_box):
            gaps = [gap(one.rough_box, other.rough_box, 0) for one, other in pairwise(members)]
            is_brand = len(gaps) > 2 and gaps[0] > 2 * max(gaps[1:])
            found += members[is_brand:]
            if not everywhere:
                return found
    return in_order(found + listed)


def _sidebar_entries(scene: Scene, bar: Node) -> list[Node]:
    """The labels that start where most of them do, which leaves out its logo and its headings."""
    texts = [text for text in bar.texts if len(text.text) > 2]
    texts = [
        text
        for text in texts
        if not (text.parent and is_field(text.parent) and "search" in text.text.lower())
    ]
    places = Counter(
        near for text in texts for near in range(text.rough_box.left - 3, text.rough_box.left + 4)
    )
    return in_order(
        control_of(text) or row_of(scene, text)
        for text in texts
        for left, _ in places.most_common(1)
        if abs(text.rough_box.left - left) < scene.unit / 2
    )


def item_of(scene: Scene, text: Text) -> Node:
    """The tab, the entry of a menu or the row of a list that these words are on."""
    if control := control_of(text):
        return control
    if isinstance(text.parent, Surface) and text.parent.kind == "row" and len(text.parent.texts) == 1:
        return text.parent
    if text.parent and _is_a_record(scene, text.parent, text):
        return text.parent
    row, tab = row_of(scene, text), with_icon(text)
    if row.kind in ("bar", "page"):
        return tab
    is_listed = len(stack_of(scene, row).members) > 2 and row.rough_box.width > row.rough_box.height
    is_tab = len(stack_of(scene, tab, 0).members) > 1 and not table_at(scene, text.rough_box)
    return tab if (is_tab and not is_listed) or not (is_listed or len(row.held) > 1) else row


def _is_a_record(scene: Scene, card: Node, text: Text) -> bool:
    """One of several like cards, which these words head."""
    first, *rest = card.texts or [text]
    is_headed = rest and is_same(first, text) and text.font_size > 1.1 * median(it.font_size for it in rest)
    return bool(card.kind in ("card", "row") and is_headed and len(stack_of(scene, card).members) > 1)


def is_entry(scene: Scene, text: Text, *, may_be_plain: bool = False) -> bool:
    """Whether it is all that one of several like tabs or rows says, which would be blank without it.

    Lines with no icon, fill or bar around them could be a paragraph, and count only if they `may_be_plain`.
    """
    item = item_of(scene, text)
    if isinstance(item, Surface) and item.kind == "row" and len(item.texts) == 1 and item.parent:
        return item is not item.parent.held[0]  # a head is no entry
    members = stack_of(scene, item).members
    labels = [
        [each for each in member.texts if each.parent is member or not control_of(each)] for member in members
    ]
    sizes = [each.font_size for own in labels for each in own]
    is_menu = len(members) > 2 and all(len(own) == 1 for own in labels) and max(sizes) < _ALIKE * min(sizes)
    sides = bars(scene, "sidebar")
    is_marked = (
        item.kind != "row" or isinstance(item, Surface) or any(each.kind == "icon" for each in item.held)
    )
    return is_menu and (
        may_be_plain or is_marked or any(it.kind == "bar" or it in sides for it in text.ancestors())
    )


def peers_of(scene: Scene, text: Text) -> list[Node]:
    """The tabs beside it, or the entries of its menu, with itself."""
    menus = (_sidebar_entries(scene, bar) for bar in bars(scene, "sidebar") if bar in text.ancestors())
    return next(menus, None) or stack_of(scene, item_of(scene, text)).members


def chosen_among(items: list[Node]) -> list[Node]:
    """The entries that alone have a fill, or else a colour of their own."""
    labels = {item: item.label for item in items if item.label}
    filled = [item for item, label in labels.items() if control_of(label) and label.text.strip()]
    vivid = [item for item in filled if item.colour is not None and saturation(item.colour) > _TINTED]
    if 0 < len(filled) <= len(labels) / 2:
        return vivid or filled
    usual = np.median([label.colour for label in labels.values()], axis=0) if labels else None
    return [
        item
        for item, label in labels.items()
        if usual is not None and distance(label.colour, usual) > _OTHER_INK
    ]
