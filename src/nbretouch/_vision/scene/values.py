"""What a label says of someone or something: the value after it or under it, and people's names."""

import re
from dataclasses import replace

from .headings import is_as_strong
from .holders import control_of, remoteness, whole_lines
from .matching import Match, Words
from .nodes import Node, Text
from .scene import Scene
from .stacks import gap, siblings

PATTERNS = {
    "time": r"\d{1,2}:\d\d(?: ?[AaPp][Mm])?",
    "price": r"[$€£¥] ?\d(?:[\d.,]*\d)?[kKM]?|\d[\d.,]* ?€|\b[A-Z][A-Za-z]{1,2} ?\d[\d,]*\.\d\d\b",
    "date": r"\d{4}-\d\d-\d\d|\d{1,2}[/.]\d{1,2}[/.]\d{2,4}|"
    r"(?:\d{1,2} )?[A-Z][a-z]{2,8}\.? (?:\d{1,2}, )?\d{4}",
}
PATTERNS["clock"] = PATTERNS["time"]
PATTERNS |= dict.fromkeys(("number", "figure"), r"(?<!\S)(?:[-+#]|[$€£¥] ?)?\d(?:\S*[\w%$€£])?")
PATTERNS["question"] = r"[^.!?\s][^.!?]*\?"
PATTERNS["year"] = r"\b(?:19|20)\d\d\b"
PATTERNS["percentage"] = r"[-+]?\d[\d.,]* ?%"
PATTERNED = "year|date|time|e-?mail(?: address)?"
SHORTEST_PROSE = 25  # letters in a line
_ADDRESS = r"[\w.+-]+@[\w.-]+"
_FURTHEST = 8  # heights of a label, down from it
_NAME = r"(?:[A-Z][a-z]+(?:[A-Z][a-z]+)?\.? ){1,2}[A-Z][A-Za-z'-]*[a-z]\.?"
_NAME_GAP = 2.5  # heights of a name, from its avatar


def value_of(scene: Scene, label: Text, *, is_surely_label: bool = False) -> Text | None:
    """After its colon, or right under it. Only stronger letters there show that it is a label."""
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
        found = next((it for it in flush if is_surely_label or not is_as_strong(label, it)), None)
    return scene.text_at(replace(found.match, rank=label.match.rank)) if found else None


def patterned_by(scene: Scene, label: Text, noun: str) -> Text | None:
    """The year, date, time or e-mail address on a label's line or under it, unless the label is one."""
    pattern, box = PATTERNS.get(noun, _ADDRESS), label.rough_box
    if re.search(r"[\d@]", label.text):
        return label
    area = (label.parent or scene.root).rough_box._replace(
        top=box.top, bottom=box.bottom + _FURTHEST * box.height
    )
    words = (word for line in scene.lines if line.box.touches(area) for word in Words.of(line).split(pattern))
    nearest = min(words, key=lambda word: remoteness(word.box, box), default=None)
    return scene.text_at(Match((nearest,), label.match.rank)) if nearest else None


def paragraph_under(scene: Scene, heading: Text) -> Text | None:
    box = heading.rough_box
    if not heading.match.is_whole or len(heading.text) > SHORTEST_PROSE:
        return None
    under = (it for it in siblings(heading) if 0 <= it.rough_box.top - box.bottom < 3 * box.height)
    first = next((it for it in under if isinstance(it, Text) and gap(it.rough_box, box, 0) < 0), None)
    if not first or len(first.text) < SHORTEST_PROSE:
        return None
    return whole_lines(scene, scene.text_at(replace(first.match, rank=heading.match.rank)), "paragraph")


def is_name(text: Text) -> bool:
    return bool(re.fullmatch(rf"{_NAME}(?:, \d\d)?", text.text)) and not control_of(text)


def name_beside(scene: Scene, avatar: Node) -> Text | None:
    """Two or three capitalised words beside it or under it."""
    box = avatar.rough_box
    near = (
        text
        for text in scene.root.texts
        if is_name(text)
        and text.rough_box.bottom > box.top
        and min(gaps := [gap(text.rough_box, box, axis) for axis in (0, 1)]) < 0
        and 0 <= max(gaps) < _NAME_GAP * text.rough_box.height
    )
    return next(near, None)
