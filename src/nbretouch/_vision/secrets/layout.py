"""How the lines of a picture belong together: what stands beside or under what, and what wraps."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from nbretouch._core.api_keys import looks_random
from nbretouch._core.geometry import Box

from ..text import Line, share_row
from .words import is_everyday, is_generated, is_plain, key_starts

Place = tuple[int, int]
"""A character: the number of its line, and its index in that line."""
CoverTest = Callable[[Box, Sequence[Box]], bool]

_LOOK_ALIKES = str.maketrans("“”„‘’`´–—−‐一。、×", "\"\"\"''''-----.,x")
_GROUP = r"[\dA-Z]{0,4}\d[\dA-Z]{0,5}"
_GROUPS_AT_END = re.compile(
    r"\b(?:[A-Z]{2}\d\d|\d{4})(?: [A-Z\d]{4})+$|\b\d{4}-$|[^\d\s] (?:[A-Z]{2}\d\d|\d{4})$"
)
_STATEMENT = re.compile(r"([A-Za-z_][\w.\-]*)(?::|=[^=])")


class Hit(NamedTuple):
    kind: str
    places: list[Place]


class Passage(NamedTuple):
    """Lines that read as one text. A space that only joins two lines has no place."""

    text: str
    places: list[Place | None]

    def hit(self, kind: str, start: int = 0, end: int | None = None) -> Hit:
        return Hit(kind, [place for place in self.places[start:end] if place])

    @property
    def first_line(self) -> int:
        return next(filter(None, self.places))[0]


class TextLayout:
    """Lines are known by their number in `lines`.

    `holds_cover` says whether a bar that hides something lies in a box, given the lines next to that box.
    """

    def __init__(self, lines: Sequence[Line], holds_cover: CoverTest = lambda box, beside: False) -> None:
        self.holds_cover = holds_cover
        self.lines = sorted((cell for line in lines for cell in _cells(line)), key=lambda line: line.box.top)
        self.boxes = [line.box for line in self.lines]
        self.texts = ["".join(map(_plain_form, line.text)).translate(_LOOK_ALIKES) for line in self.lines]
        self._tops = [box.top for box in self.boxes]
        self._next: dict[int, tuple[str, int]] = {}
        self._followers: set[int] = set()
        for link in (self._link_along_row, self._link_to_next_row):
            for number in range(len(self.lines)):
                if number not in self._next and (found := link(number)) and found[1] not in self._followers:
                    self._next[number] = found
                    self._followers.add(found[1])
        self.passages = [self.passage(n) for n in range(len(self.lines)) if n not in self._followers]
        # What looked like a wrapped line may not be one, so some rules get those lines apart as well.
        # Those come first, or two things on two lines would be counted as one.
        wrapped = {line for n, (joint, other) in self._next.items() if not joint for line in (n, other)}
        self.either_way = [Passage(self.texts[n], [*self.places(n)]) for n in sorted(wrapped)] + self.passages

    def passage(self, number: int) -> Passage:
        """The text that runs on from the start of a line."""
        parts, places, seen = [], list[Place | None](), set()
        joint: str | None = ""
        while joint is not None and number not in seen:
            seen.add(number)
            parts += [joint, self.texts[number]]
            places += [None] * len(joint) + self.places(number)
            joint, number = self._next.get(number, (None, number))
        return Passage("".join(parts), places)

    def places(self, number: int) -> list[Place]:
        return [(number, index) for index in range(len(self.texts[number]))]

    def row(self, number: int) -> list[int]:
        """The lines on the same row, this one included, from left to right."""
        box = self.boxes[number]
        row = [other for other in self._near(number, 2, 1) if share_row(box, self.boxes[other])]
        return sorted(row, key=lambda other: self.boxes[other].left)

    def beside(self, number: int) -> int | None:
        return next((n for n in self.row(number) if self.boxes[n].left > self.boxes[number].left), None)

    def under(self, number: int, reach: float, column: int | None = None) -> int | None:
        """The nearest line within `reach` line heights below, in the column of this line or of another."""
        box, span = self.boxes[number], self.boxes[number if column is None else column].grown(2, 0)
        for other in self._near(number, 0, 1 + reach):
            below = self.boxes[other]
            if (
                below.top > box.top
                and not share_row(box, below)
                and below.left < span.right
                and below.right > span.left
            ):
                return other
        return None

    def column(self, number: int, reach: float) -> Iterator[int]:
        below = self.under(number, reach)
        while below is not None:
            yield below
            below = self.under(below, reach, number)

    def room(self, number: int, box: Box) -> tuple[int, int]:
        """How far it is from a part of this line up and down to the next ink."""
        near = (self.boxes[other] for other in self._near(number, 4, 2))
        stacked = [b for b in near if b.left < box.right and b.right > box.left and not share_row(b, box)]
        up = (box.top - other.bottom for other in stacked if other.top < box.top)
        down = (other.top - box.bottom for other in stacked if other.top > box.top)
        return min(up, default=box.height), min(down, default=box.height)

    def is_clear_between(self, upper: int, lower: int) -> bool:
        """Whether no other line stands over `lower` on the way up to `upper`."""
        gap = self.boxes[lower]._replace(top=self.boxes[upper].bottom, bottom=self.boxes[lower].top)
        return not any(
            2 * box.clipped(gap).height > box.height and box.touches(gap) for box in self.boxes[upper:lower]
        )

    def is_covered_after(self, number: int) -> bool:
        """Whether the next thing on a line's row is a cover."""
        box, other = self.boxes[number], self.beside(number)
        near = [box] if other is None else [box, self.boxes[other]]
        right = min([box.right + 25 * box.height, *(each.left for each in near[1:])])
        return self.holds_cover(box._replace(left=box.right, right=right), near)

    def is_covered_between(self, upper: int, lower: int) -> bool:
        above, below = self.boxes[upper], self.boxes[lower]
        gap = Box.around([above, below])._replace(top=above.bottom, bottom=below.top)
        return self.holds_cover(gap, [above, below])

    def _near(self, number: int, up: float, down: float) -> range:
        box = self.boxes[number]
        return range(*(bisect_left(self._tops, box.top + lines * box.height) for lines in (-up, down)))

    def _link_along_row(self, number: int) -> tuple[str, int] | None:
        """Aligned assignments and the groups of a long number are read in pieces."""
        if (other := self.beside(number)) is None:
            return None
        left, right = self.texts[number], self.texts[other]
        gap = (self.boxes[other].left - self.boxes[number].right) / self.boxes[number].height
        assigned = left.endswith((":", "=")) or right.startswith((":", "="))
        grouped = re.search(rf"(?<!\S){_GROUP}$", left) and re.match(rf"{_GROUP}(?!\S)", right)
        linked = (assigned and gap < 25 and not self.is_covered_after(number)) or (grouped and gap < 4.5)
        return (" ", other) if linked or gap < 0.4 else None

    def _link_to_next_row(self, number: int) -> tuple[str, int] | None:
        """A line that filled its width runs on, with no space if it broke in the middle of a token."""
        if (other := self.under(number, 1.7)) is None:
            return None
        box, below = self.boxes[number], self.boxes[other]
        tail, head = self.texts[number].split()[-1], self.texts[other].split()[0]
        is_centred = abs(below.left + below.right - box.left - box.right) < box.height
        if below.left > box.left + 1.5 * box.height and not is_centred:
            return None
        if _GROUPS_AT_END.search(self.texts[number]) and re.match(rf"{_GROUP}\b", head):
            return (
                ("" if tail.endswith("-") else " ", other) if below.right < box.right + box.height else None
            )
        if tail in ("is", "is:", "Bearer") and box.width > 12 * box.height:
            return " ", other
        aligned = (self.boxes[n] for n in self._near(number, 4, 5))
        margin = max(
            near.right for near in aligned if min(abs(near.left - b.left) for b in (box, below)) < box.height
        )
        filled = box.right > margin - 2 * box.height or tail.endswith(("-", "/", "?"))
        # Beside close-set text, something far to the left is more likely a sidebar than a cell.
        reach = 30 if below.top - box.bottom > box.height else 4
        in_table = self._follows_a_cell(number, reach) and self._follows_a_cell(other, reach)
        return (
            ("", other)
            if filled and not in_table and _is_broken_token(tail, head, self.texts[other] == head)
            else None
        )

    def _follows_a_cell(self, number: int, reach: int) -> bool:
        box = self.boxes[number]
        return any(0 < box.left - self.boxes[other].right < reach * box.height for other in self.row(number))


def _cells(line: Line) -> Iterator[Line]:
    """A table drawn in characters, as database shells print it, is parted at its bars."""
    if line.turned or " | " not in line.text:
        yield line
        return
    for cell in re.finditer(r"(?!\|(?: |$))\S+(?: (?!\|(?: |$))\S+)*", line.text):
        yield Line(cell[0], line.span(*cell.span()), line.columns[cell.start() : cell.end()])


def _plain_form(character: str) -> str:
    """Full-width and accented forms are nearly always misreadings of the plain character."""
    plain = unicodedata.normalize("NFKD", character)[0]
    return plain if plain.isascii() and not plain.isspace() else character


def _is_broken_token(tail: str, head: str, is_alone: bool) -> bool:
    """Whether `head`, which begins a line and may be all of it, continues the `tail` of the line before."""
    statement = _STATEMENT.match(head)
    if not re.match(r"[\w+/=.@\-]", head) or head.startswith("---") or tail.endswith(tuple("\"',;:)}]")):
        return False
    in_query = re.search(r"\?\S+=", tail) is not None and head.islower() and "=" in head
    may_end_key = is_alone and is_generated(tail) and len(head) < 10 and not is_everyday(head)
    is_word = len(head) > 3 and is_plain(head) and not may_end_key
    if (statement and not looks_random(statement[1]) and not in_query) or is_word:
        return False
    if any(start == 0 for _, start, _ in key_starts(head)) and not tail.endswith("."):
        return False
    begun = looks_random(tail) or any(key_starts(tail)) or ("=" in tail and is_generated(head))
    return len(tail) >= 20 or begun
