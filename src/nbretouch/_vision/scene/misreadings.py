"""What was read as letters and is none: an icon before a label, a glyph on a button, a face."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, extent, stretches
from nbretouch._imaging.pixels import Array, bounds

from ..text import Line

_LONGEST_ECHO, _TALLEST_ECHO = 4, 4  # letters, and heights of what it repeats
_ICON_HEIGHT = 1.3  # heights of its label
_INK_STEP, _EDGE_STEP = 30, 15
_BRACKETED = re.compile(r"([\[(|] ?)?(\w.*?)( ?[\])|])?")
_TALLEST_SQUARE, _WIDEST_SQUARE = 0.8, 1.25
_ABOVE_CAPITALS = 1.15
_WITHOUT_TAILS = 0.78  # of the height of words in which a letter descends
_ROUND_FIGURES = "[0689]{2}"
_MAY_BE_ICON = re.compile(rf"(?:[A-Za-z0]|{_ROUND_FIGURES}) |O\d|[^\x00-\u2000€]")


def without_drawings(lines: Sequence[Line], steps: Array) -> Iterator[Line]:
    """`steps` says how sharply the colour changes at each pixel."""
    has_wide_script = any(sum(map(_is_wide, line.text)) > 2 for line in lines)
    usual = median([line.box.height for line in lines] or [0])
    for line in lines:
        line = _without_edges(line, steps)
        line = _without_next_line(line, lines, steps) if line.box.height > 2 * usual else line
        text = line.text
        if has_wide_script and any(map(_is_wide, text)):
            yield line
        elif len(text) > 2:
            yield _without_icon(line, steps) if _MAY_BE_ICON.match(text) and not line.turned else line
        elif len(text) == 1 and _is_wide(text) and any(len(each.text) > 2 for each in lines):
            continue
        elif not (re.fullmatch(_ROUND_FIGURES, text) and _is_square(_ink_in(steps, line.box))):
            yield line


def _without_edges(line: Line, steps: Array) -> Line:
    """The sides of an outlined button run on above and below its label, as no bracket does."""
    found = _BRACKETED.fullmatch(line.text)
    if not found or not (found[1] or found[3]) or line.turned:
        return line

    def is_edge(index: int) -> bool:
        box = line.span(index, index + 1).grown(2, line.box.height // 2).clipped(bounds(steps))
        return bool((steps[box.slices] > _EDGE_STEP).any(axis=1).all())

    start = found.start(2) if found[1] and is_edge(0) else 0
    end = found.end(2) if found[3] and is_edge(len(line.text) - 1) else len(line.text)
    return line.part(start, end)


def _without_next_line(line: Line, lines: Sequence[Line], steps: Array) -> Line:
    """The box of a headline can take in the small line under it."""
    box = line.box
    for small in (it.box for it in lines if it.box.touches(box) and len(it.text) > _LONGEST_ECHO):
        if not line.turned and small.top > box.top + box.height / 2 and small.width > box.width / 2:
            rows = _ink_in(steps, box._replace(bottom=small.top - 1))
            return replace(line, box=box._replace(top=rows.top, bottom=rows.bottom))
    return line


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) == "W"


def _ink_in(steps: Array, box: Box) -> Box:
    inked = steps[box.slices] > _INK_STEP
    return extent(inked).moved(box.left, box.top) if inked.any() else box


def _is_square(box: Box) -> bool:
    return _TALLEST_SQUARE * box.height < box.width < _WIDEST_SQUARE * box.height


def _without_icon(line: Line, steps: Array) -> Line:
    """An icon stands apart, and is taller than the capitals after it."""
    box = line.box
    reach = max(1, box.height // 10)
    runs = stretches(dilated(steps[box.slices].max(axis=0, keepdims=True) > _INK_STEP, reach, 0)[0])
    if len(runs) < 2:
        return line
    cut = box.left + runs[0][1]
    count = sum(left + right < 2 * cut for left, right in line.columns)
    start = len(line.text) - len(line.text[count:].lstrip())
    sign, rest = line.text[:count].strip(), line.text[start:]
    if not 0 < len(sign) < 3 or sum(map(str.isalnum, rest)) < 3:
        return line
    icon, words = _ink_in(steps, box._replace(right=cut)), _ink_in(steps, box._replace(left=cut))
    capitals = words.height * (_WITHOUT_TAILS if set(rest) & set("gjpqy(),$/@") else 1)
    is_small_letter = sign.islower() and rest[0].isupper()
    if icon.height < _ABOVE_CAPITALS * capitals or not (_is_square(icon) or is_small_letter):
        return line
    # A step is marked on the pixel after it too.
    return Line(rest, words._replace(right=box.right, bottom=words.bottom - 1), line.columns[start:])


def is_echo(line: Line, lines: Sequence[Line]) -> bool:
    """A few letters that were read a second time, with the icon or the edge beside them."""
    return len(line.text) <= _LONGEST_ECHO and any(
        len(other.text) > len(line.text)
        and not other.turned
        and min(other.box.clipped(line.box).size) > other.box.height / 2
        and line.box.height < _TALLEST_ECHO * other.box.height
        for other in lines
    )


def is_a_menus_icon(line: Line, lines: Sequence[Line]) -> bool:
    """One tall letter before an entry of a menu, where nothing was read before most of the others."""
    box = line.box
    if len(line.text) > 1:
        return False

    def is_level(one: Box, other: Box) -> bool:
        return one.top < (other.top + other.bottom) / 2 < one.bottom

    after = (it.box for it in lines if is_level(box, it.box) and 0 < it.box.left - box.right < 2 * box.height)
    label = next((it for it in after if box.height > _ICON_HEIGHT * it.height), None)
    flush = [it.box for it in lines if label and abs(it.box.left - label.left) <= 2]
    before = [it.box for it in lines if it.box.left < box.right and box.left < it.box.right]
    return 2 * sum(any(is_level(it, each) for it in before) for each in flush) < len(flush)
