"""Which marks near a box from reading are its letters, and not borders, icons or neighbours."""

import re
from itertools import pairwise

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import (
    components,
    dilated,
    extent,
    filled,
    inset,
    is_convex,
    opened,
    outline_box,
    outlines,
    stretches,
    within,
)
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance, median_colour

from ..text import Line
from .matching import Words

_PUNCTUATION = re.compile(r"[^\w\s]{1,3}(?!\S)")
_END_SLACK = 0.6  # heights of the letters, as are most lengths here
_MARGIN = 0.22
_BADGE_WIDTH, _BADGE_SHAPE, _BADGE_AREA = 0.7, 1.2, 0.4  # the least, if a badge is what was read
_ROUND_BADGE = 0.95
_LOWEST_LABEL, _TALLEST_LABEL = 0.3, 0.8  # of its badge
_FRAME_WIDTH, _FRAME_HEIGHT = 0.9, 0.7  # of the words' box
_HOLLOW = 0.2
_BARE_ROW, _UNBROKEN = 0.12, 0.6  # the share of a row that is inked
_FEET = 0.8  # of that, in the row above; any fuller, and the line is only the feet of bold letters
_FEET_OF_FEW = 0.2  # the feet of a "12" are unbroken, so a line under it must lie clear
_TALLEST_LETTER = 1.2
_MOST_KEPT = 0.7
_ACCENT_REACH = 0.45
_HIGHEST_UNDERLINE = 0.55
_SPACE, _ERROR_WEIGHT = 0.45, 0.4
_MARK_WIDTH = 0.4
_WIDEST_MARK = 0.8
_BRACKETS = frozenset("()[]{}")
_WIDEST_BRACKET, _LOWEST_BRACKET = 0.45, 0.85
_TALLEST_STOP = 0.55
_NARROWEST_PITCH = 0.45
_LETTER_GAP = 0.15
_NARROW_LETTER, _LOWEST_LETTER = 0.6, 0.45
_WIDE_GAP = 0.36
_CLEAR_GAP = 2.5  # times the usual one
_WIDEST_ICON = 1.5


def with_some_ground(pixels: Array, words: Words) -> tuple[Words, Box]:
    """Reading's box hugs the letters, or at times their whole badge. This one has letters and ground."""
    box = words.box.clipped(bounds(pixels))
    inside = None if words.line.turned or min(box.size) <= 10 else _inside_badge(pixels, box, words.text)
    if inside:
        label, room = inside
        slack = _END_SLACK * label.height
        if label.left > box.left - slack and label.right < box.right + slack:
            # Whatever else was read on this line is outside the badge, or is the badge's own curved ends.
            columns = ((label.left, label.right),) * len(words.spaced)
            words, box = Words.of(Line(words.spaced, label, columns)), label.grown(label.height // 3, 0)
        else:
            box = box._replace(top=label.top, bottom=label.bottom)
    size = min(box.size)
    rough = box.grown(1 + size // 8, max(2, round(_MARGIN * size)))
    return words, rough.clipped(room if inside else bounds(pixels))


def _inside_badge(pixels: Array, box: Box, text: str) -> tuple[Box, Box] | None:
    """If `box` reaches the edge of a filled or outlined badge: the box of its label, and of its inside."""
    around = box.grown(box.height, 3 + box.height // 2).clipped(bounds(pixels))
    crop, local = pixels[around.slices], box.moved(-around.left, -around.top)
    away = distance(crop, median_colour(np.concatenate([crop[0], crop[-1], crop[max(0, local.top - 2)]])))
    middle = (local.left + local.right) / 2, (local.top + local.bottom) / 2
    shape_limit = _BADGE_SHAPE if len(text) < 2 else _ROUND_BADGE  # a lone O is much like a round badge
    for distinct in (away > 0.3 * np.percentile(away[local.slices], 95), opened(away > 8, 2)):
        for shape in outlines(distinct):
            badge = outline_box(shape)
            is_reached = badge.top > local.top - 3 or badge.bottom < local.bottom + 3
            is_large = (
                badge.width > max(_BADGE_WIDTH * box.width, shape_limit * badge.height)
                and badge.area > _BADGE_AREA * box.area
            )
            is_closed = badge.clipped(bounds(crop).grown(-1)) == badge
            if not (is_reached and is_large and is_closed and is_convex(shape) and badge.height > 10):
                continue
            body = inset(filled([shape], bounds(crop)), 2 + badge.height // 16)
            if body.any() and cv2.pointPolygonTest(shape, middle, False) > 0:
                marks = distance(crop, median_colour(crop[body])) * body
                label = extent(marks > max(30, 0.4 * marks.max()))
                room = extent(body)
                if (
                    _LOWEST_LABEL * badge.height < label.height < _TALLEST_LABEL * badge.height
                    and label.width < room.width - 1
                ):
                    return label.moved(around.left, around.top), room.moved(around.left, around.top)
    return None


def find_letters(marked: Array, box: Box, words: Words, area: Box) -> tuple[Array, Box | None]:
    """The marks that spell `words`, without borders, icons and neighbours; and their underline."""
    if words.line.turned:
        letters = np.zeros_like(marked)
        for character in words.line.turned[words.start : words.end]:
            letters[within(character.grown(1), area)] = True
        return letters & marked, None
    rules = _rules(marked, box)
    labels, parts = components(marked & ~rules)
    frame = bounds(marked)
    band = box.grown(0, -round(box.height * 0.3))
    keep = np.zeros(len(parts) + 1, bool)
    for label, part in enumerate(parts, 1):
        leaves_sideways = (part.left == 0 and box.left > 0) or (part.right == frame.right > box.right)
        leaves_upright = (part.top == 0 and box.top > 0) or (part.bottom == frame.bottom > box.bottom)
        is_frame = (
            part.width > _FRAME_WIDTH * box.width
            and part.height > _FRAME_HEIGHT * box.height
            and len(words.text) > 1
        )
        is_frame |= part.left < box.left and part.right > box.right
        is_frame = is_frame and (labels[part.slices] == label).mean() < _HOLLOW
        if not (leaves_sideways or leaves_upright or is_frame or part.height > _TALLEST_LETTER * box.height):
            keep[label] = box.top <= (part.top + part.bottom) / 2 <= box.bottom
    body = [part for part, kept in zip(parts, keep[1:], strict=True) if kept and part.touches(band)]
    core = band.grown(-min(box.height // 2, box.width // 4), 0).slices
    if not body or keep[labels[core]].sum() < _MOST_KEPT * np.count_nonzero(labels[core]):
        # The letters touch something else, so all that can be had is what the box holds.
        letters = np.zeros_like(marked)
        letters[box.slices] = marked[box.slices]
        return letters, None
    rows = Box.around([part for part in body if part.touches(box)] or body)
    reach = rows.grown(0, round(_ACCENT_REACH * rows.height))
    # What hangs free under plain letters belongs to the next line, as the dot of its i does.
    lowest = rows.bottom if words.text.isascii() and "_" not in words.text else reach.bottom
    keep[1:] &= [reach.top <= part.top <= lowest and part.bottom <= reach.bottom for part in parts]
    letters = keep[labels]
    left, right = _ends(letters, box, rows.height, words)
    letters[:, :left] = letters[:, right:] = False
    if words.line.text[words.end : words.end + 1] in (".", ",") and letters.any():
        label = labels[:, :right][letters[:, :right] & (np.arange(right) == extent(letters).right - 1)].max()
        if parts[label - 1].top > rows.top + rows.height / 2:  # a stop, tucked in under the last letter
            letters[labels == label] = False

    slack = 2 + rows.height // 3
    # Neighbours may have marks on the same row; only what leads on from under these words is theirs.
    runs = [
        run
        for run in stretches(dilated(rules, 1 + rows.height // 12, 0).max(axis=0))
        if run[0] < right and run[1] > left
    ]
    rule = extent(rules).clipped(
        frame._replace(left=runs[0][0] + 1, right=runs[-1][1] - 1) if runs else frame
    )
    runs_on = (words.opens_line and rule.left < left - slack) or (
        words.closes_line and rule.right > right + slack
    )
    # A line that curves up beyond the letters is a border. Any other may lie further down.
    joins = extent(dilated(rules, 1) & marked & ~rules)
    is_whole = words.opens_line and words.closes_line
    is_border = is_whole and joins.area and joins.left < left - 1 and joins.right > right + 1
    if not rule.area or runs_on or is_border or rule.bottom > reach.bottom + 1 + slack * is_whole:
        return letters, None
    underline = rule.clipped(
        Box(left - 1 - slack * words.opens_line, 0, right + 1 + slack * words.closes_line, frame.bottom)
    )
    return letters, underline if underline.area else None


def _rules(marked: Array, box: Box) -> Array:
    """A thin line along the foot of the box, but not the tails of the letters that cross it."""
    rules = np.zeros_like(marked)
    top, reach = box.top + round(_HIGHEST_UNDERLINE * box.height), max(3, box.height // 2)
    lower = marked[top : box.bottom + 2 + box.height // 4]
    long = opened(lower, reach, 0)
    filling = lower[:, box.left : box.right].mean(axis=1)
    is_ruled = (long[:, box.left : box.right].mean(axis=1) > 0.3) & (filling > _UNBROKEN)
    for start, end in stretches(filling > 0.3)[1:]:  # a dotted line is known by the bare rows beside it
        below = filling[end + 1 : end + 2] * (filling[start:end].max() < _UNBROKEN)  # or tails cross it
        is_alone = max([filling[start - 1], *below]) < _BARE_ROW
        is_ruled[start:end] |= is_alone and filling[start:end].mean() > 0.4
    feet = _FEET if box.width > 2 * box.height else _FEET_OF_FEW
    for start, end in stretches(is_ruled)[:1]:
        is_apart = start > 0 and filling[start - 1] < feet * filling[start:end].max()
        if is_apart and end - start <= 1 + box.height // 7 and end < len(lower):
            rules[top + start : top + end] = lower[start:end] & ~(marked[top + start - 1] & marked[top + end])
    return rules


def _ends(letters: Array, box: Box, height: int, words: Words) -> tuple[int, int]:
    """The first and last column of the words. Reading is off by up to a letter, so gaps decide."""
    columns = letters.sum(axis=0)
    blobs = stretches(columns > 0)
    gaps = [after[0] - before[1] for before, after in pairwise(blobs)]
    before, after = [height, *gaps], [*gaps, height]

    def fitness(gap: int, error: float) -> float:
        return min(gap, _SPACE * height) - _ERROR_WEIGHT * abs(error)

    inside = [i for i, (start, end) in enumerate(blobs) if box.left <= (start + end) / 2 <= box.right]
    first, last = (inside[0], inside[-1]) if inside else (0, len(blobs) - 1)
    # Punctuation leaves no gap, so the gap beyond it is found and its marks are counted off.
    head, tail = words.line.text[: words.start], words.line.text[words.end :]
    opening, closing = (
        len(found[0]) if (found := _PUNCTUATION.match(text)) else 0 for text in (head[::-1], tail)
    )
    start, end = (
        box.left + 0.1 * height - _MARK_WIDTH * height * opening,
        box.right + _MARK_WIDTH * height * closing,
    )
    if not words.opens_line:
        first = max(range(last + 1), key=lambda i: fitness(before[i], blobs[i][0] - start))
        # The curved end of a badge is often read as a bracket.
        is_there = head[-1:] not in _BRACKETS or blobs[first][1] - blobs[first][0] < _WIDEST_BRACKET * height
        first = min(first + opening * is_there, last)
    if not words.closes_line:
        last = max(range(first, len(blobs)), key=lambda i: fitness(after[i], blobs[i][1] - end))
        marks = extent(letters[:, blobs[min(last, max(first, last - closing + 1))][0] : blobs[last][1]])
        is_apart = marks.width < _WIDEST_MARK * height * closing
        if closing == 1 and tail[0] in ".,":  # the end of an underline is often read as one
            is_apart &= marks.height < _TALLEST_STOP * height
        if closing == 1 and tail[0] in _BRACKETS:
            is_apart &= marks.width < _WIDEST_BRACKET * height and marks.height > _LOWEST_BRACKET * height
        last = max(first, last - closing * is_apart)

    # The box may be too short for its words, having missed the first letter.
    is_short = blobs[last][1] - blobs[first][0] < _NARROWEST_PITCH * height * len(words.text)
    first -= words.opens_line and is_short and first > 0 and before[first] < _LETTER_GAP * height

    # The box may take in the first letter of a neighbour, which shows by being closer to the second.
    if words.closes_line and last > first + 1 and len(words.text.split()[-1]) > 2:
        is_narrow = blobs[last][1] - blobs[last][0] < _NARROW_LETTER * height
        last -= is_narrow and before[last] > max(3, 2 * after[last], 2 * min(gaps[first:last]))

    # A menu's arrow is lower than any letter.
    if words.closes_line and last > first and words.text.isascii() and words.text[-1].isalnum():
        mark = extent(letters[:, slice(*blobs[last])])
        last -= mark.height < min(_LOWEST_LETTER * height, mark.width) and before[last] > 1

    # An icon that the box took in, but that was not read, shows as one wide gap too many.
    wide = [i for i in range(first, last) if gaps[i] >= max(4, _WIDE_GAP * height)]
    if len(wide) > len(re.findall("[ _]", words.spaced)) and len(words.text) > 2:
        usual = float(np.median(gaps[first:last]))
        lead, trail = wide[0], wide[-1]
        is_clear = [gaps[i] > _CLEAR_GAP * usual for i in (lead, trail)]
        if (
            is_clear[0]
            and words.text[0].isalpha()
            and blobs[lead][1] - blobs[first][0] < _WIDEST_ICON * height
        ):
            first = lead + 1
        elif (
            is_clear[1]
            and words.text[-1].isalpha()
            and blobs[last][1] - blobs[trail + 1][0] < _WIDEST_ICON * height
        ):
            last = trail
    # In "LEVEL=warning" there is no gap to find, so the cut goes where the ink is thinnest.
    left = _thinnest(columns, box.left, height) if head[-1:].strip() and not opening else blobs[first][0]
    right = _thinnest(columns, box.right, height) if tail[:1].strip() and not closing else blobs[last][1]
    if (
        closing and right < box.right - _WIDEST_MARK * height
    ):  # the marks touch the word, so letters were counted off
        right = box.right - 1
    return (left, right) if left < right else (blobs[first][0], blobs[last][1])


def _thinnest(columns: Array, near: int, height: int) -> int:
    offsets = np.abs(np.arange(len(columns)) - near) / height
    return int((columns / height + 0.8 * offsets + (offsets > 0.5)).argmin())
