"""What a label says of someone or something: the value after it or under it, and people's names."""

import re
from dataclasses import replace

from .headings import is_as_strong
from .holders import control_of
from .matching import Match, Words
from .nodes import Node, Text
from .scene import Scene
from .stacks import gap, siblings

_NAME = r"(?:[A-Z][a-z]+(?:[A-Z][a-z]+)?\.? ){1,2}[A-Z][A-Za-z'-]*[a-z]\.?"
_NAME_GAP = 2.5  # heights of a name, from its avatar


def value_of(scene: Scene, label: Text) -> Text | None:
    """After its colon, or in stronger letters right under it."""
    words, box = label.match.parts[-1], label.rough_box
    rest = re.compile(r" ?: *(\S.*)?$").match(words.line.text, words.end)
    if rest and rest[1]:
        return scene.text_at(Match((Words(words.line, *rest.span(1)),), label.match.rank))
    if control_of(label) or not label.match.is_whole:
        return None
    texts = [each for each in siblings(label) if isinstance(each, Text)]
    if rest or label.text.endswith(":"):
        after = [it for it in texts if it.rough_box.left > box.left and gap(it.rough_box, box, 1) < 0]
        found = min(after, key=lambda it: it.rough_box.left, default=None)
    else:
        under = (it for it in texts if 0 <= it.rough_box.top - box.bottom < 1.5 * box.height)
        flush = (it for it in under if abs(it.rough_box.left - box.left) < box.height / 2)
        found = next((it for it in flush if not is_as_strong(label, it)), None)
    return scene.text_at(replace(found.match, rank=label.match.rank)) if found else None


def is_name(text: Text) -> bool:
    return bool(re.fullmatch(rf"{_NAME}(?:, \d\d)?", text.text)) and not control_of(text)


def name_beside(scene: Scene, avatar: Node) -> Text | None:
    """Two or three capitalised words beside it or under it."""
    box = avatar.rough_box
    near = (
        text
        for text in scene.root.texts
        if is_name(text)
        and min(gaps := [gap(text.rough_box, box, axis) for axis in (0, 1)]) < 0
        and 0 <= max(gaps) < _NAME_GAP * text.rough_box.height
    )
    return next(near, None)
