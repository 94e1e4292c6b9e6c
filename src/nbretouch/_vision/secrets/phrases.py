"""The recovery phrases of wallets: a dozen words or more, on a line, wrapped, or in a numbered grid."""

import re
from collections.abc import Iterator
from itertools import compress, groupby
from typing import NamedTuple

from nbretouch._core.geometry import Box

from .layout import Hit, Place, TextLayout
from .words import wallet_words

_LABEL = re.compile(
    r"(?:rec[o0]very|seed|secret|backup|wa[l1i]{2}et|security)[ _\-]?(?:phrase|w[o0]rd|seed)s?"
    r"|mnem[o0]n[il1]c|pass ?phrase|paper key|\b(?:12|18|24|twelve)[ \-]words?\b|seed(?=\W{0,2}[:=])",
    re.IGNORECASE,
)
_LANGUAGES = ("english", "spanish", "french", "italian", "portuguese", "czech")
# Prose can hardly do without these, and no wallet's list has them.
_JOINING = frozenset(
    ["the", "and", "for", "with", "your", "are", "not", "from", "was", "these", "them", "its"]
)
_WORD = re.compile(r"[A-Za-z](?:[A-Za-z01]*[A-Za-z])?")
_BETWEEN = re.compile(r"""[\s\d.,:;()#"'|\[\]\-]*""")  # numbering, and the punctuation of a list
_FEWEST = 11  # of twelve words, one may go unread
_LISTED = 0.8  # the share of an unlabelled phrase that is on a wallet's list, which allows for misreadings
_BESIDE, _UNDER, _LABEL_REACH = 16, 4, 14  # the widest gaps, in type sizes


class _WordRun(NamedTuple):
    """Words in a row that could be part of a phrase."""

    words: list[str]
    places: list[Place]
    box: Box
    size: float
    """Of the type. A word such as "ocean" is only half as tall."""
    is_apart: bool
    """Whether it stands by itself, and not within a sentence."""
    is_at_edge: bool
    """Whether it begins or ends its line, so that it may have wrapped."""
    is_numbered: bool


def recovery_phrases(layout: TextLayout) -> Iterator[Hit]:
    labels = [layout.boxes[number] for number, text in enumerate(layout.texts) if _LABEL.search(text)]
    for group in _word_lists(layout):
        words = [word.lower() for run in group for word in run.words]
        box, reach = Box.around(run.box for run in group), _LABEL_REACH * group[0].size
        is_labelled = any(-reach < label.top - box.top < box.height + reach / 2 for label in labels)
        listed = max(sum(word in wallet_words(language) for word in words) for language in _LANGUAGES)
        if listed >= _LISTED * len(words) or (is_labelled and _is_written_as_phrase(group)):
            inside = [n for n, other in enumerate(layout.boxes) if other.clipped(box).area > 0.9 * other.area]
            misread = [place for n in inside if layout.texts[n].count(" ") < 2 for place in layout.places(n)]
            yield Hit(
                "recovery phrase", sorted({place for run in group for place in run.places} | {*misread})
            )


def could_be_in_phrase(text: str) -> bool:
    words = _WORD.findall(text)
    if not words or min(map(len, words)) < 3 or not _JOINING.isdisjoint(words):
        return False
    return text.islower() or text[0].isdigit() or wallet_words("english").issuperset(map(str.lower, words))


def room_for_labels(layout: TextLayout) -> Iterator[Box]:
    """Around each list of words that a label on those rows would make a phrase."""
    for group in filter(_is_written_as_phrase, _word_lists(layout)):
        yield Box.around(run.box for run in group).grown(0, round(_LABEL_REACH * group[0].size))


def _word_lists(layout: TextLayout) -> Iterator[list[_WordRun]]:
    for group in _groups([run for number in range(len(layout.lines)) for run in _runs(layout, number)]):
        words = [word.lower() for run in group for word in run.words]
        if len(words) >= _FEWEST and len(set(words)) >= len(words) / 2:
            yield group


def _is_written_as_phrase(group: list[_WordRun]) -> bool:
    """Words with capitals and no numbers are more often a menu."""
    return group[0].words[0].islower() or 2 * sum(run.is_numbered for run in group) > len(group)


def _runs(layout: TextLayout, number: int) -> Iterator[_WordRun]:
    text, line = layout.texts[number], layout.lines[number]
    unlabelled = _LABEL.sub(lambda label: "_" * len(label[0]), text)
    found: list[list[re.Match[str]]] = [[]]
    for word in _WORD.finditer(unlabelled):
        last = found[-1][-1] if found[-1] else None
        is_usable = 3 <= len(word[0]) <= 12 and word[0].lower() not in _JOINING
        continues = (
            last and _BETWEEN.fullmatch(text, last.end(), word.start()) and _case(last[0]) == _case(word[0])
        )
        if last and not (is_usable and continues):
            found.append([])
        if is_usable:
            found[-1].append(word)
    size = max(line.box.height, 1.7 * line.box.width / len(text))
    for words in filter(None, found):
        start, end = words[0].start(), words[-1].end()
        before, after = text[:start], text[end:]
        opens = not re.search(r"[A-Za-z]{2}\W*$", before) or before.rstrip(" \"'[").endswith(
            (":", "=", " is")
        )
        closes = not re.match(r"[\W\d]*[A-Za-z]{2}", after)
        is_apart, is_at_edge = opens and closes, not before or not after
        is_numbered = any(map(str.isdigit, before[-5:])) or any(
            layout.texts[cell].rstrip(".)").isdigit() for cell in layout.row(number) if is_apart
        )
        places = layout.places(number)[start:end]
        yield _WordRun(
            [word[0] for word in words],
            places,
            line.span(start, end),
            size,
            is_apart,
            is_at_edge,
            is_numbered,
        )


def _case(word: str) -> str:
    """A capital within a word is a misreading, and so is "I" for "l"."""
    return "upper" if word.isupper() else "title" if word[0].isupper() and word[0] != "I" else "lower"


def _groups(runs: list[_WordRun]) -> Iterator[list[_WordRun]]:
    """Runs in one case that stand close. Within a sentence, only words from the list join others."""
    joining = []
    for run in runs:
        if run.is_apart or (run.is_at_edge and wallet_words("english").issuperset(run.words)):
            joining.append(run)
        else:
            yield [run]
    joining.sort(key=lambda run: _case(run.words[0]))
    for _, alike in groupby(joining, lambda run: _case(run.words[0])):
        groups: list[list[_WordRun]] = []
        for run in alike:  # from top to bottom
            is_over = [
                all(run.box.top - other.box.bottom > 2 * _UNDER * other.size for other in group[-12:])
                for group in groups
            ]
            yield from compress(groups, is_over)
            groups = [group for group, over in zip(groups, is_over, strict=True) if not over]
            near = [group for group in groups if any(_are_near(run, other) for other in group[-12:])]
            groups = [group for group in groups if not any(group is each for each in near)]
            groups.append([*(other for group in near for other in group), run])
        yield from groups


def _are_near(a: _WordRun, b: _WordRun) -> bool:
    size = max(a.size, b.size)
    across = max(a.box.left, b.box.left) - min(a.box.right, b.box.right)
    down = max(a.box.top, b.box.top) - min(a.box.bottom, b.box.bottom)
    return across < _BESIDE * size and down < _UNDER * size
