"""Stats: a figure in large or strong letters, with a short label just above or below it."""

from typing import NamedTuple

from .columns import table_at
from .headings import is_as_strong
from .matching import Match
from .nodes import Node, Text, group, in_order
from .scene import Scene
from .stacks import gap

_FIGURE = r"[-+]?(?:[$€£¥] ?)?\d[\d.,]*(?:%|[$€£¥]|[A-Za-z]{1,2})?(?!\S)"
_MOST_WORDS = 4
_WIDEST_GAP = 1.8  # heights of the figure
_LARGER = 1.15


class Stat(NamedTuple):
    figure: Text
    label: Text

    @property
    def whole(self) -> Node:
        """With the icon before it and the change after it."""
        holder = self.label.parent
        near = [
            each
            for each in (holder.children if holder else ())
            if each.kind in ("icon", "text") and any(_is_close_by(each, it) for it in self)
        ]
        return group("control", near)


def _is_close_by(node: Node, text: Text) -> bool:
    own, box = text.rough_box, node.rough_box
    return gap(own, box, 1) < 0 and gap(own, box, 0) < 1.2 * own.height and box.height < 3 * own.height


def stats_in(scene: Scene) -> list[Stat]:
    return scene.measured(_stats)


def _stats(scene: Scene) -> list[Stat]:
    stats = []
    for text in in_order(scene.root.texts):
        words = text.match.parts[0]
        first = next(iter(words.split(_FIGURE)), None)
        if not first or first.start != words.start or any(map(str.isalpha, words.text[len(first.text) :])):
            continue
        figure = scene.text_at(Match((first,)))
        labels = [it for it in (text.parent.held if text.parent else ()) if _labels(it, figure)]
        label = min(labels, key=lambda it: gap(it.rough_box, figure.rough_box, 1), default=None)
        if isinstance(label, Text) and not table_at(scene, figure.rough_box):
            stats.append(Stat(figure, label))
    return stats


def _labels(label: Node, figure: Text) -> bool:
    box, own = label.rough_box, figure.rough_box
    is_near = 0 <= gap(box, own, 1) < _WIDEST_GAP * own.height and gap(box, own, 0) < own.height
    if not (isinstance(label, Text) and is_near):
        return False
    is_worded = sum(map(str.isalpha, label.text)) > 2 and len(label.text.split()) <= _MOST_WORDS
    return is_worded and (figure.font_size > _LARGER * label.font_size or not is_as_strong(label, figure))
