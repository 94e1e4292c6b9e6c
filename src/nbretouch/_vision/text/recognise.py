"""Reading one patch: its characters, and where each of them is."""

import itertools
from typing import NamedTuple

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array, bounds, warped

from .characters import CAREFUL, QUICK, Characters, characters_in
from .line import Line
from .marks import LineMarks
from .networks import resized
from .patch import LinePatch

_LEGIBLE, _CLEAR = 0.5, 0.85  # mean confidence
_READ = 0.93  # the mean confidence in a word that had an unsure character, if it is in a known script
_LEAST_WORTH = 0.3  # as of one character at a confidence of 0.74, or five at 0.5
_UNSURE = 0.6  # the confidence of one character
_SURE_SYMBOL = 0.9  # a lone character that is less sure is an icon
_WORDS_OF_ONE = "0123456789aAI.,:;=\"'-_()"  # never taken for icons
_LONE, _SHORTEST_LABEL = 1.0, 1.3  # widths, in heights of the strip
_AMPLE_HEIGHT = (
    96  # pixels; a strip of twice this or more is reduced, or its marks take longer than its reading
)
_WIDEST_SPECK = 20  # pixels; grain and stars, unless they read plainly
_LARGEST_ICON = 48  # pixels; something larger may have words within it
_SKIPPED, _SKIPPED_AT_END = 1.0, 0.6  # room without a character, in heights of the strip


class Recognised(NamedTuple):
    """A patch has no lines if it is not text, and several if it holds items with wide gaps between them."""

    lines: list[Line]
    unread: list[Box]
    """Words that could not be read, as those in a script that the recogniser lacks."""
    is_complete: bool
    """Whether the lines account for all the writing that the patch could hold."""


def recognise(rgb: Array, patch: LinePatch) -> list[Line]:
    return read_patch(rgb, patch).lines


def read_patch(rgb: Array, patch: LinePatch) -> Recognised:
    patch = patch if patch.is_plain else _tightened(rgb, patch)
    strip, zoom = _cut(rgb, patch), max(patch.box.height // _AMPLE_HEIGHT, 1)
    strip = resized(strip, (max(patch.box.width // zoom, 1), patch.box.height // zoom)) if zoom > 1 else strip
    marks = LineMarks(strip)
    found = characters_in(strip, QUICK, marks.fixed_pitch)
    # Text that is upside down reads poorly, or well but only in parts.
    length = patch.box.width / patch.box.height
    doubtful = (
        found.confidence < _CLEAR or len(found.text) < 0.8 * marks.inked_length or abs(patch.angle) > 45
    )
    if doubtful and length > 2.5:
        flipped = np.ascontiguousarray(strip[::-1, ::-1])
        other = characters_in(flipped, QUICK, marks.fixed_pitch)
        if other.confidence > _CLEAR and other.worth > found.worth * (1.1 if abs(patch.angle) < 45 else 1):
            patch, strip, found = LinePatch(patch.box, patch.angle + 180), flipped, other
            marks = LineMarks(strip)

    if patch.is_plain and marks.width < max(1.5 * marks.height, _WIDEST_SPECK) and not _is_sure_symbol(found):
        return Recognised([], [], is_complete=marks.height < _LARGEST_ICON)
    if found.worth < _LEAST_WORTH:  # leaves, or an unknown script: a closer look shows no more
        unread_words = [word for word in marks.words() if word[1] - word[0] > _SHORTEST_LABEL * marks.height]
    else:
        found, unread_words = _mended(strip, marks, found)
    found = found.without_unsure_spaces(marks.is_gap)
    unread = [_placed(Box(left, 0, right, marks.height).scaled(zoom), patch) for left, right in unread_words]
    if found.confidence < _LEGIBLE or (found.worth < _LEAST_WORTH and unread):
        return Recognised([], unread, is_complete=False)
    whole, lines = bounds(rgb), []
    for text, boxes in marks.items(found.text, found.centres):
        letters = tuple(_placed(box.scaled(zoom), patch).clipped(whole) for box in boxes)
        columns = tuple((letter.left, letter.right) for letter in letters)
        lines.append(Line(text, Box.around(letters), columns, letters if patch.angle else ()))
    is_complete = not unread and found.confidence >= _CLEAR
    return Recognised([line for line in lines if line.box.area], unread, is_complete)


def _is_sure_symbol(found: Characters) -> bool:
    is_ambiguous = len(found.text.strip()) == 1 and not found.text.strip().isdigit()
    is_written = any(letter.isalnum() or letter in "+%$€£?#@" for letter in found.text)
    return is_written and found.confidence > (0.98 if is_ambiguous else _CLEAR)


def _mended(strip: Array, marks: LineMarks, found: Characters) -> tuple[Characters, list[tuple[int, int]]]:
    """A quick reading with its doubtful words read again, and the edges of those that stay doubtful.

    A word is read again by itself, because beside an unknown script even plain letters are passed over.
    """
    words = marks.words() or [(0, marks.width)]
    cuts = [0, *((before[1] + after[0]) // 2 for before, after in itertools.pairwise(words)), marks.width]
    unread: list[tuple[int, int]] = []
    for word, (left, right) in zip(words, itertools.pairwise(cuts), strict=True):
        first = found.between(left, right)
        if word[1] - word[0] < _LONE * marks.height and len(words) > 1 and len(first.text) < 2:
            is_at_end = word in (words[0], words[-1])
            if is_at_end and first.confidence < _SURE_SYMBOL and first.text not in _WORDS_OF_ONE:
                found = found.with_part(left, right, Characters("", [], []))
        elif (
            first.least_confidence < _UNSURE
            or _skips_ink(first, word, marks.height)
            or (unread and any(map(str.isdigit, first.text)))
        ):
            second = characters_in(strip[:, left:right], CAREFUL, marks.fixed_pitch).moved(left)
            best = max(second.between(left, right), first, key=lambda reading: reading.worth)
            found = found.with_part(left, right, best)
            is_unread = best.confidence < _READ or _skips_ink(best, word, marks.height)
            if is_unread and word[1] - word[0] > _SHORTEST_LABEL * marks.height:
                unread.append(word)
    return found, unread


def _skips_ink(found: Characters, word: tuple[int, int], height: int) -> bool:
    """Whether some of a word's ink has no character."""
    if not (centres := [x for letter, x in zip(found.text, found.centres, strict=True) if letter != " "]):
        return True
    at_ends = max(centres[0] - word[0], word[1] - centres[-1])
    return at_ends > _SKIPPED_AT_END * height or np.diff(centres).max(initial=0) > _SKIPPED * height


def _tightened(rgb: Array, patch: LinePatch) -> LinePatch:
    """The detector sometimes marks a whole button or table row. Only the band with the letters is wanted."""
    if patch.angle:
        return patch
    change = cv2.morphologyEx(rgb[patch.box.slices], cv2.MORPH_GRADIENT, np.ones((1, 3), np.uint8))
    busyness = change.sum((1, 2)).astype(float)
    rows = np.flatnonzero(busyness - busyness.min() >= 0.4 * np.ptp(busyness))
    band = patch.box._replace(top=patch.box.top + int(rows[0]), bottom=patch.box.top + int(rows[-1]) + 1)
    if not 5 <= band.height < 0.3 * patch.box.height:
        return patch
    return LinePatch(band.grown(0, round(0.75 * band.height)).clipped(patch.box))


def _to_picture(patch: LinePatch) -> Array:
    """The affine map from a patch's own pixels to the picture's."""
    matrix = cv2.getRotationMatrix2D((patch.box.width / 2, patch.box.height / 2), -patch.angle, 1)
    matrix[:, 2] += patch.box[:2]
    return matrix


def _cut(rgb: Array, patch: LinePatch) -> Array:
    if not patch.angle:
        return rgb[patch.box.slices]
    around = _placed(Box.of_size(patch.box.size), patch).clipped(bounds(rgb))
    matrix = _to_picture(LinePatch(patch.box.moved(-around.left, -around.top), patch.angle))
    return warped(rgb[around.slices], matrix, patch.box.size)


def _placed(box: Box, patch: LinePatch) -> Box:
    if not patch.angle:
        return box.moved(patch.box.left, patch.box.top)
    corners = [(x, y, 1) for x in (box.left, box.right) for y in (box.top, box.bottom)] @ _to_picture(patch).T
    return Box(*np.floor(corners.min(0)).astype(int).tolist(), *np.ceil(corners.max(0)).astype(int).tolist())
