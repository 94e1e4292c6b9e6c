"""Finding typed words among the lines that were read from a picture."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from nbretouch._core.geometry import Box

from ..text import Line

# Letters that reading confuses. Digits are told apart from each other, so "10" never matches "18".
_LOOKALIKES = str.maketrans("0i1|’‘`“”–—−×", "olll'''\"\"---x")
_ADDRESS = re.compile(r"\S*(?:\w[@_\\=]\w|://|\w/\w+/|(?<!\w)/\w|\w\.[a-z]{2,}\b)\S*")
_SHORTEST_MISREAD = 4  # letters; shorter words that differ by one are different words
_LETTERS_PER_SLIP = 10
_MOST_UNSAID = 3  # words of a heading that a description of it may leave out
_SAME_PLACE = 0.7  # the share of a box that another holds
_NEAR_ENOUGH = 0.7  # the likeness below which a hint is no help


Placed = TypeVar("Placed")


@dataclass(frozen=True)
class Words:
    """A stretch of one line."""

    line: Line
    start: int
    end: int
    typed: str = field(default="", repr=False, compare=False)

    @classmethod
    def of(cls, line: Line) -> "Words":
        return cls(line, len(line.text) - len(line.text.lstrip()), len(line.text.rstrip()))

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    @property
    def spaced(self) -> str:
        """Reading can drop a space, or take an underlined one for a mark, so the typed spaces count."""
        is_same = re.sub("[ _.-]", "", self.text) == re.sub("[ _.-]", "", self.typed)
        return self.typed if is_same and self.typed.count(" ") > self.text.count(" ") else self.text

    @property
    def box(self) -> Box:
        return self.line.span(self.start, self.end)

    def split(self, word: str = r"\S+") -> list["Words"]:
        found = re.compile(word).finditer(self.line.text, self.start, self.end)
        return [Words(self.line, *each.span()) for each in found]

    @property
    def opens_line(self) -> bool:
        return not self.line.text[: self.start].strip()

    @property
    def closes_line(self) -> bool:
        return not self.line.text[self.end :].strip()


class Rank(NamedTuple):
    """The ways in which a match falls short, worst first. The lowest is the closest."""

    is_misread: bool = False
    """Whether a letter or two differ."""
    is_lookalike: bool = False
    is_among_words: bool = False
    has_stray_letter: bool = False
    """Often an icon that was read as one."""
    differs_in_case: bool = False


@dataclass(frozen=True)
class Match:
    """One place where the text appears: several `parts` if it wraps."""

    parts: tuple[Words, ...]
    rank: Rank = Rank()  # noqa: RUF009 (it is immutable)

    @property
    def box(self) -> Box:
        return Box.around(part.box for part in self.parts)

    @property
    def is_whole(self) -> bool:
        """Whether it is a label of its own, and not some words of a longer one."""
        return not self.rank.is_among_words


def find_matches(lines: Sequence[Line], text: str) -> list[Match]:
    """Every place where `text` appears as whole words, in reading order."""
    # Between two tails, the underline of a space is so short that it is read as a full stop.
    dotted = re.sub(r"(?<=[gjpqy]) (?=[gjpqy])", ".", text)
    return _matches(lines, text) or (_matches(lines, dotted) if dotted != text else [])


def _matches(lines: Sequence[Line], text: str) -> list[Match]:
    wanted = _folded(text)[0]
    matches = []
    for line in lines if wanted else ():
        for parts in _occurrences(line, wanted, lines):
            first, last = parts[0], parts[-1]
            if not (_is_boundary(first.line.text, first.start) and _is_boundary(last.line.text, last.end)):
                continue
            found, typed = ("".join(each.split()) for each in ("".join(p.text for p in parts), text))
            rest = first.line.text[: first.start] + last.line.text[last.end :]
            others = sum(map(str.isalnum, rest))
            rank = Rank(False, found.casefold() != typed.casefold(), others > 1, others > 0, found != typed)
            matches.append(Match(tuple(replace(part, typed=text) for part in _joined(parts)), rank))
    # Reading can give one label twice.
    distinct = [
        match
        for index, match in enumerate(matches)
        if not any(
            match.box.clipped(other.box).area > _SAME_PLACE * match.box.area for other in matches[:index]
        )
    ]
    return in_reading_order(distinct, lambda match: match.box)


def near_matches(lines: Sequence[Line], text: str, *, generous: bool = False) -> list[Match]:
    """Places that reading may have got a letter wrong. With `generous`, any that merely look like it."""
    wanted, count = _folded(text)[0], len(text.split())
    matches = []
    for line in lines:
        if generous and len(wanted) > _SHORTEST_MISREAD:  # words can be read with no space between them
            inside = _occurrences(line, wanted, lines)
            matches += [Match(_joined(parts), Rank(is_among_words=True)) for parts in inside]
        words = Words.of(line).split(r"\S*\w")
        for first, last in (
            (a, b) for i, a in enumerate(words) for b in words[i + max(0, count - 2) : i + count + 1]
        ):
            part = Words(line, first.start, last.end, text)
            if _is_misreading(_folded(part.text)[0], wanted, text, generous):
                is_among_words = not (part.opens_line and part.closes_line)
                matches.append(Match((part,), Rank(True, True, is_among_words)))
    return in_reading_order(matches, lambda match: match.box)


def described_matches(lines: Sequence[Line], description: str) -> list[Match]:
    """The short lines that have all these words, in any order, whether as plurals or not."""
    wanted = _stems(description)
    fitting = [line for line in lines if wanted and wanted <= _stems(line.text)]
    fitting = [line for line in fitting if len(line.text.split()) <= len(wanted) + _MOST_UNSAID]
    ranks = (Rank(is_among_words=wanted != _stems(line.text), differs_in_case=True) for line in fitting)
    return [Match((Words.of(line),), rank) for line, rank in zip(fitting, ranks, strict=True)]


def _stems(text: str) -> set[str]:
    return {re.sub("(?<=...)(?:ies|s|y)$", "", word) for word in re.findall(r"\w+", text.casefold())}


def _is_misreading(read: str, wanted: str, typed: str, generous: bool) -> bool:
    most = 1 + generous * (len(wanted) // _LETTERS_PER_SLIP)
    if read == wanted or abs(len(read) - len(wanted)) > most or len(wanted) < _SHORTEST_MISREAD:
        return False
    matcher = difflib.SequenceMatcher(None, wanted, read, autojunk=False)
    slips = [(a, b, c, d) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]
    if sum(max(b - a, d - c) for a, b, c, d in slips) > most:
        return False
    start, end, read_start, read_end = slips[0]
    positions = _folded(typed)[1]
    place = positions[min(start, len(wanted) - 1)]
    word = next(found[0] for found in re.finditer(r"\S+", typed) if found.end() > place)
    is_numeric = any(map(str.isdigit, word))
    if generous:  # short figures in a table differ by one digit all the time
        return len(wanted) >= _LETTERS_PER_SLIP or not is_numeric
    letter = wanted[start:end] + read[read_start:read_end]
    is_doubled = len(letter) == 1 and letter * 2 in max(wanted, read, key=len)
    # "Plan A" is not "Plan B", nor is "Order" "Orders".
    is_inner = start > 0 and end < len(wanted) and len(word) > _SHORTEST_MISREAD
    is_long_enough = len(word) >= _SHORTEST_MISREAD - (is_doubled and " " in typed)
    return not is_numeric and is_long_enough and (is_doubled or is_inner)


def in_reading_order(things: Sequence[Placed], box_of: Callable[[Placed], Box]) -> list[Placed]:
    rows: list[list[Placed]] = []
    for thing in sorted(things, key=lambda thing: box_of(thing).top):
        if rows and _is_level(box_of(rows[-1][0]), box_of(thing)):
            rows[-1].append(thing)
        else:
            rows.append([thing])
    return [thing for row in rows for thing in sorted(row, key=lambda thing: box_of(thing).left)]


def _is_level(first: Box, second: Box) -> bool:
    """By their tops or their middles, so that a tall thing is not level with all that is beside it."""
    tops, middles = second.top - first.top, (second.top + second.bottom - first.top - first.bottom) / 2
    return min(abs(tops), abs(middles)) < min(first.height, second.height) / 2


def closest(matches: Sequence[Match]) -> list[Match]:
    best = min((match.rank for match in matches), default=None)
    return [match for match in matches if match.rank == best]


def nearest_text(lines: Sequence[Line], text: str) -> Words | None:
    """The line, or the words of one, that most resemble `text`."""
    matcher = difflib.SequenceMatcher(b=text.casefold(), autojunk=False)
    count = len(text.split())
    best, best_score = None, _NEAR_ENOUGH
    for line in lines:
        words = Words.of(line).split()
        windows = zip(words, words[max(count - 1, 0) :], strict=False)
        for option in (Words.of(line), *(Words(line, first.start, last.end) for first, last in windows)):
            matcher.set_seq1(option.text.casefold())
            if matcher.quick_ratio() > best_score and (score := matcher.ratio()) > best_score:
                best, best_score = option, score
    return best


def _occurrences(line: Line, wanted: str, lines: Sequence[Line]) -> Iterator[tuple[Words, ...]]:
    letters, positions = _folded(line.text)
    for found in re.finditer(re.escape(wanted), letters):
        yield (Words(line, positions[found.start()], positions[found.end() - 1] + 1),)
    for start in range(max(0, len(letters) - len(wanted) + 1), len(letters)):
        if wanted.startswith(letters[start:]) and _is_boundary(line.text, positions[start]):
            rest = _continuation(line, wanted[len(letters) - start :], lines)
            if rest:
                yield Words(line, positions[start], positions[-1] + 1), *rest


def _joined(parts: tuple[Words, ...]) -> tuple[Words, ...]:
    """Pieces that reading split, though they stand side by side, as the one line that they are."""
    joined = [parts[0]]
    for part in parts[1:]:
        left, right = joined[-1].line, part.line
        if not left.turned and right.box.top >= (left.box.top + left.box.bottom) / 2:
            joined.append(part)
            continue
        columns = (*left.columns, (left.box.right, right.box.left), *right.columns)
        turned = (*left.turned, *left.turned[-1:], *right.turned) if left.turned else ()
        line = Line(f"{left.text} {right.text}", Box.around([left.box, right.box]), columns, turned)
        joined[-1] = Words(line, joined[-1].start, len(left.text) + 1 + part.end)
    return tuple(joined)


def _continuation(previous: Line, wanted: str, lines: Sequence[Line]) -> tuple[Words, ...]:
    """The rest of a phrase, where it carries on beside or below `previous`."""
    above = previous.box
    for line in lines:
        box, (letters, positions) = line.box, _folded(line.text)
        height, drop = max(above.height, box.height), (box.top + box.bottom - above.top - above.bottom) / 2
        is_below = 0.6 * height < drop < 2.6 * height and box.left < above.right and above.left < box.right
        is_beside = abs(drop) <= 0.6 * height and abs(box.left - above.right) < 1.2 * height
        if previous.turned:  # an upright axis label, read a word at a time
            is_below, is_beside = False, bool(line.turned and box.clipped(above.grown(0, above.width)).area)
        if line is previous or not letters or not (is_below or is_beside):
            continue
        if letters.startswith(wanted):
            return (Words(line, positions[0], positions[len(wanted) - 1] + 1),)
        if wanted.startswith(letters) and (rest := _continuation(line, wanted[len(letters) :], lines)):
            return Words.of(line), *rest
    return ()


@lru_cache(maxsize=4096)
def _folded(text: str) -> tuple[str, tuple[int, ...]]:
    """`text` without case, accents, spaces or look-alikes, and where each remaining letter came from.

    Underscores go too, since an underlined space is read as one, and so does the hyphen of "sign-up".
    """
    letters = [
        (letter, position)
        for position, character in enumerate(re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", " ", text))
        for letter in unicodedata.normalize("NFKD", character).casefold().translate(_LOOKALIKES)
        if not letter.isspace() and letter != "_" and unicodedata.category(letter) not in ("Mn", "Cf")
    ]
    return "".join(letter for letter, _ in letters), tuple(position for _, position in letters)


def _is_boundary(text: str, position: int) -> bool:
    """Whether a match may begin or end here: not inside a word, a number or an address."""
    before, after = text[:position], text[position:]
    if not before or not after or before[-1].isspace() or after[0].isspace():
        return True
    if "W" in (unicodedata.east_asian_width(before[-1]), unicodedata.east_asian_width(after[0])):
        return True  # these scripts put no spaces between words
    # Reading drops spaces, as in "StuffYou".
    is_join = before[-2:].islower() and before[-2:].isalpha() and after[0].isupper() and after[1:2].islower()
    if before[-1].isalnum() and after[0].isalnum() and not is_join:
        return False
    labels = re.finditer(r"(?<!\S)[^\W\d_]+:(?=\w)", text)  # "Token:abc_1", read without its space
    if "=" in (before[-1], after[0]) or any(position in (label.end() - 1, label.end()) for label in labels):
        return True
    if re.search(r"\w[-'’]$", before) and after[0].isalnum():
        return False
    if before[-1].isalnum() and re.match(r"[-'’]\w", after):
        return False
    if any(found.start() < position < found.end() for found in re.finditer(r"\d+(?:[.,:/]\d+)+", text)):
        return False
    return not any(
        any(map(str.isalnum, text[found.start() : position]))
        and any(map(str.isalnum, text[position : found.end()]))
        for found in _ADDRESS.finditer(text)
    )
