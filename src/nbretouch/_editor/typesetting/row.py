"""Which words and icons travel with some text when its width changes."""

from collections.abc import Iterator
from dataclasses import dataclass

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import extent
from nbretouch._vision.scene.ink import Ink
from nbretouch._vision.scene.matching import Words
from nbretouch._vision.scene.neighbours import level_with, walls
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.stacks import gap, middle

from ..page import Page

_ICON_GAP, _SPACE = 0.85, 0.45  # font sizes; other text is part of the sentence only if a space away
_TALLEST_INLINE = 1.7  # a badge is inline, and a button is not
_UNDERLINE_DROP, _SPECK = 0.25, 0.25
_MARK_STEP = 50


@dataclass(frozen=True)
class Row:
    """`run` is `text` with its companions, as tall as a line; the walls are the nearest other things."""

    text: Box
    run: Box
    left_wall: int
    right_wall: int
    holder: Node
    shapes: tuple[Box, ...] = ()
    """Companions that reach further than their letters, such as badges and links."""

    @property
    def head(self) -> Box:
        return self.run._replace(right=self.text.left)

    @property
    def tail(self) -> Box:
        return self.run._replace(left=self.text.right)


def read_row(page: Page, words: Words, ink: Ink, band: Box, size: float) -> Row:
    """`band` gives the rows that a line of this font takes up."""
    scene, holder = page.scene, page.scene.holder(ink.box)
    text = band._replace(left=ink.box.left, right=ink.box.right).clipped(page.frame)
    own = [
        (each.box if isinstance(each, Surface) else each.rough_box, _reach(each, words, ink, size))
        for each in level_with(scene, ink.box, holder)
        if not _is_among(each, words, ink)
    ]
    own += [(box, _ICON_GAP * size) for box in page.drawn_since_look if gap(box, ink.box, 1) < 0]
    own += [(box, _ICON_GAP * size) for box in _unread_ends(page, words, ink, holder)]
    taken = [text]
    for box, reach in sorted(own, key=lambda pair: gap(pair[0], text, 0)):
        if gap(box, Box.around(taken), 0) < reach:
            taken.append(box)
    whole = Box.around(taken)
    run = text._replace(left=whole.left, right=whole.right)
    underlines = [
        rule.rough_box
        for rule in holder.children
        if rule.kind == "rule"
        and run.grown(3, round(_UNDERLINE_DROP * size)).clipped(rule.rough_box) == rule.rough_box
    ]
    left, right = walls(scene, run.grown(0, -1), holder)
    return Row(text, run, left, right, holder, (*taken[1:], *underlines))


def _unread_ends(page: Page, words: Words, ink: Ink, holder: Node) -> Iterator[Box]:
    """Small marks, such as a menu's arrow, that reading's box took in but that are no letters."""
    line, inner = words.line.box, holder.rough_box.grown(-max(3, ink.box.height // 3), -2)
    ends = [line._replace(right=ink.box.left - 1)] * words.opens_line
    ends += [line._replace(left=ink.box.right + 2, right=line.right + 2)] * words.closes_line
    for end in (end.clipped(inner) for end in ends if end.width > 2 and not ink.is_on_picture):
        marks = extent(page.scene.steps[end.slices] > _MARK_STEP) if end.area else end
        if min(marks.size) > 2 and marks.height <= ink.box.height + 2:  # or it is the end of their badge
            yield marks.moved(end.left, end.top).grown(1)


def _is_among(node: Node, words: Words, ink: Ink) -> bool:
    """Whether it is one of the words themselves, with nothing joined on."""
    if not isinstance(node, Text):
        return False
    part = node.match.parts[0]
    if part.line == words.line:
        return words.start <= part.start and part.end <= words.end
    return ink.box.left < middle(node.rough_box, 0) < ink.box.right


def _reach(node: Node, words: Words, ink: Ink, size: float) -> float:
    """The widest gap across which it is a companion."""
    box = node.rough_box
    if isinstance(node, Text):
        return size * (_ICON_GAP if words.line.box.grown(2).clipped(box).width == box.width else _SPACE)
    is_inline = box.height < _TALLEST_INLINE * size and abs(middle(box, 1) - middle(ink.box, 1)) < size / 2
    is_speck = max(box.size) < _SPECK * size  # as a dim photograph has, behind a headline
    return _ICON_GAP * size if is_inline and not is_speck else -box.width
