"""What the reader returns, and which scripts it knows."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from nbretouch._core.errors import InvalidRequestError
from nbretouch._core.geometry import Box

# As Unicode's names of letters begin. Greek is read as the letters of a formula, but not as words.
_KNOWN_SCRIPTS = ("LATIN", "CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "MODIFIER", "FEMININE", "MASCULINE")
_SHORTEST_GREEK_WORD = 3


@dataclass(frozen=True)
class Line:
    """`box` is tight around the ink. `columns` has the left and right edge of each character of `text`."""

    text: str = field(repr=False)  # it may be a secret, and reprs end up in tracebacks
    box: Box
    columns: tuple[tuple[int, int], ...] = field(repr=False)
    turned: tuple[Box, ...] = field(default=(), repr=False)  # each character's box, if the line is not level

    def span(self, start: int, end: int) -> Box:
        """The box of `text[start:end]`. On a level line it is as tall as the line."""
        if not (columns := self.columns[start:end]):
            return self.box._replace(right=self.box.left)
        if self.turned:
            return Box.around(self.turned[start:end])
        return self.box._replace(left=columns[0][0], right=columns[-1][1])

    def part(self, start: int, end: int) -> "Line":
        return Line(
            self.text[start:end], self.span(start, end), self.columns[start:end], self.turned[start:end]
        )


def require_readable(text: str | re.Pattern[str]) -> None:
    """Refuse to look for text that the reader could never find."""
    if isinstance(text, re.Pattern):
        text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text.pattern)
    for word in re.findall(r"[^\W\d_]+", unicodedata.normalize("NFKC", text)):
        scripts = [unicodedata.name(letter, "").partition(" ")[0].title() for letter in word]
        for script in scripts:
            is_symbol = script == "Greek" and scripts.count(script) < _SHORTEST_GREEK_WORD
            if not is_symbol and not script.upper().startswith(_KNOWN_SCRIPTS):
                raise InvalidRequestError(
                    f"The text reader cannot read {script} script, so it cannot find that text. "
                    "It reads Latin, Chinese and Japanese.",
                    "Mark the place with a box instead.",
                )


def share_row(a: Box, b: Box) -> bool:
    return min(a.bottom, b.bottom) - max(a.top, b.top) > 0.55 * min(a.height, b.height)


def in_rows(lines: Iterable[Line]) -> list[list[Line]]:
    """Lines that sit side by side, left to right, in rows from top to bottom."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box.top + line.box.bottom):
        if rows and share_row(min((other.box for other in rows[-1]), key=lambda box: box.height), line.box):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.box.left) for row in rows]
