"""What was read as letters and is none: an icon before a label, a glyph on a button, a face."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, extent, stretches
from nbretouch._imaging.pixels import Array

from ..text import Line

_LONGEST_ECHO, _TALLEST_ECHO = 4, 4  # letters, and heights of what it repeats
_ICON_HEIGHT = 1.3  # heights of its label
_INK_STEP = 30
_TALLEST_SQUARE, _WIDEST_SQUARE = 0.8, 1.25
_ABOVE_CAPITALS = 1.15
_WITHOUT_TAILS = 0.78  # of the height of words in which a letter descends
_ROUND_FIGURES = "[0689]{2}"
_MAY_BE_ICON = re.compile(rf"(?:[A-Za-z0]|{_ROUND_FIGURES}) |O\d|[^\x00-\u2000€]")


def without_drawings(lines: Sequence[Line], steps: Array) -> Iterator[Line]:
    """`steps` says how sharply the colour changes at each pixel."""
    has_wide_script = any(sum(map(_is_wide, line.text)) > 2 for line in lines)
    for line in lines:
        text = line.text
        if has_wide_script and any(map(_is_wide, text)):
            yield line
        elif len(text) > 2:
            yield _without_icon(line, steps) if _MAY_BE_ICON.match(text) and not line.turned else line
        elif len(text) == 1 and _is_wide(text) and any(len(each.text) > 2 for each in lines):
            continue
        elif not (re.fullmatch(_ROUND_FIGURES, text) and _is_square(_ink_in(steps, line.box))):
            yield line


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
