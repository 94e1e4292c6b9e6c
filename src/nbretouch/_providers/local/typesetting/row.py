"""What lies level with some text: the words and icons that travel with it, and what it must not touch."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from ...._imaging.elements.ground import fill_in
from ...._imaging.elements.ink import Ink
from ...._imaging.elements.matching import Words
from ...._imaging.geometry import Box
from ...._imaging.masks import components, dilated, eroded, opened, stretches, within
from ...._imaging.pixels import Array
from ...._imaging.shades import close_to, peak, rounded
from ...._imaging.text import Line
from ..page import Page


@dataclass(frozen=True)
class Row:
    """`run` is `text` with its companions, as tall as a line; the walls are the nearest other things."""

    text: Box
    run: Box
    left_wall: int
    right_wall: int
    shapes: tuple[Box, ...] = ()
    """Companions that reach further than their letters, such as badges and links."""

    @property
    def head(self) -> Box:
        return self.run._replace(right=self.text.left)

    @property
    def tail(self) -> Box:
        return self.run._replace(left=self.text.right)


def edges(crop: Array, ink: Ink, least: float = 0) -> Array:
    """Where something begins or ends: any step too sharp for a gradient or for noise."""
    crop = np.ascontiguousarray(crop)
    if ink.is_on_picture:  # all of a photograph is edges, so only more writing counts
        return close_to(crop, ink.colour, 20)
    steps = peak(cv2.morphologyEx(crop, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)))
    return np.asarray(steps > max(least, (4 if ink.is_on_flat else 7) + 2.5 * ink.noise * ink.is_lossy))


def read_row(page: Page, words: Words, ink: Ink, band: Box, size: float, button: Box | None = None) -> Row:
    """Call once the text has been erased. `band` gives the rows that a line of this font takes up."""
    line = words.line.box
    band = band._replace(left=0, right=page.frame.right).clipped(page.frame)
    margin = max(2, round(0.2 * size))
    tall = band.grown(0, margin).clipped(page.frame)
    marks = edges(page.pixels[tall.slices], ink)
    inner = marks[band.top - tall.top : band.bottom - tall.top]
    inner = inner & ~_is_ruled(inner, size)  # a rule along the row is in nobody's way
    taken = np.asarray(inner.any(axis=0))
    overhangs = np.asarray(inner.all(axis=0))
    for edge in (0, -1):  # marks that stay clear of the row belong to the next line
        overhangs |= marks[edge] & ~_is_ruled(marks[edge], size) & dilated(inner[[edge]], margin, 0)[0]
    shapes, barriers = _shapes(page, ink, band, line, size)
    for shape in shapes:
        taken[shape.left : shape.right] = True
        overhangs[shape.left : shape.right] = shape.height > 1.7 * size  # a badge is inline, a button is not
    if button:  # its curved ends are not icons
        barriers[: max(0, button.left + 2)] = barriers[button.right - 2 :] = True
    taken[ink.box.left : ink.box.right] = False
    blobs = stretches(taken)
    others = [
        other.box
        for other in page.lines
        if len(other.text) > 1 and other.box.clipped(band).area and other.box != line
    ]

    def travels(blob: tuple[int, int], gap: int) -> bool:
        if barriers[blob[0] : blob[1]].any():
            return False
        is_in_line = line.left - 2 <= sum(blob) / 2 <= line.right + 3
        is_inline = not ink.is_on_picture and not overhangs[blob[0] : blob[1]].any()
        # Other text is part of this sentence only if no more than a space away; an icon may be further.
        is_label = any(other.left < blob[1] and blob[0] < other.right for other in others)
        return gap < 0.85 * size if is_in_line else is_inline and gap < (0.45 if is_label else 0.85) * size

    left, right, left_wall, right_wall = ink.box.left, ink.box.right, 0, page.frame.right
    for blob in (blob for blob in blobs if blob[0] >= ink.box.right):
        if not travels(blob, blob[0] - right):
            right_wall = blob[0]
            break
        right = blob[1]
    for blob in (blob for blob in reversed(blobs) if blob[1] <= ink.box.left):
        if not travels(blob, left - blob[1]):
            left_wall = blob[1] - 1
            break
        left = blob[0]
    text = band._replace(left=ink.box.left, right=ink.box.right)
    run = band._replace(left=left, right=right)
    return Row(text, run, left_wall, right_wall, tuple(shape for shape in shapes if shape.clipped(run).area))


def _shapes(page: Page, ink: Ink, band: Box, line: Box, size: float) -> tuple[list[Box], Array]:
    """Things on the row that must move whole or not at all, and the columns of those too tall to move."""
    window = band.grown(0, round(0.9 * size)).clipped(page.frame)
    crop = np.ascontiguousarray(page.pixels[window.slices])
    shapes: list[Box] = []
    barriers = np.zeros(window.width, bool)
    if not ink.is_on_flat:
        return shapes, barriers
    # On a JPEG, the edge of a pale badge is fainter than the noise; only its fill gives it away.
    tinted = ~close_to(cv2.medianBlur(crop, 3), ink.ground_colour, 8 if ink.is_lossy else 3)
    fills = opened(tinted, max(3, round(0.18 * size)))
    labels, parts = components(fills | edges(crop, ink, 60))
    for label, part in enumerate(parts, 1):
        shape = part.moved(0, window.top)
        middle = (shape.top + shape.bottom) / 2
        if shape.top == window.top or shape.bottom == window.bottom or shape.clipped(ink.box).width > 2:
            rows, columns = within(band.grown(0, round(0.2 * size)), window)[0], part.slices[1]
            barriers[columns] |= (labels[rows, columns] == label).mean(axis=0) > 0.8
        elif band.top < middle < band.bottom and (shape.height > size or fills[part.slices].mean() > 0.5):
            shapes.append(shape)
        elif shape.width > size and band.bottom - 1 < shape.bottom < band.bottom + 0.25 * size:
            is_underline = line.left - 3 <= shape.left and shape.right <= line.right + 3
            shapes += [shape] * is_underline
    return shapes, barriers


def _is_ruled(marks: Array, size: float) -> Array:
    reach = round(2 * size)
    return dilated(eroded(np.atleast_2d(marks), reach, 0), reach, 0).reshape(marks.shape)


def alignment(page: Page, row: Row, ink: Ink, size: float) -> float:
    """0 for left, 0.5 for centre, 1 for right: whichever the things around it line up with."""
    run = row.run
    things, rules = _above_and_below(page, run, ink, size)
    votes = {0.0: 0.15, 0.5: 0.0, 1.0: 0.0}
    for boxes, slack in ((things, 1.5 + 0.07 * size), (rules, 2 + 0.2 * size)):
        for box in boxes:
            errors = {side: abs(_at(box, side) - _at(run, side)) for side in votes}
            side = min(errors, key=lambda side: errors[side])
            # Something as wide as the text, or a frame that hugs it, lines up however it is set.
            margin = 2 * size if side == 0.5 and boxes is rules else 3 * slack
            if errors[side] <= slack and abs(box.width - run.width) > margin and box.area > size:
                gap = max(box.top - run.bottom, run.top - box.bottom, 0)
                votes[side] += 1 / (1 + gap / (3 * size))
    if row.head.width:  # as in a legend, or a menu with icons
        votes[0.0] += 4 * any(abs(box.left - row.text.left) <= 1.5 + 0.07 * size for box in things)
    before, after = run.left - row.left_wall, row.right_wall - run.right
    off_centre = min(abs(before - after) / 2, abs(_at(run, 0.5) - page.frame.right / 2))
    if off_centre <= 1.5 + 0.1 * size:
        votes[0.5] += 1.2 if before > 1.5 * size else 0.7
    elif after < 2.5 * size and before > 3 * after:
        votes[1.0] += 0.8
    elif before < 2.5 * size and after > 3 * before:
        votes[0.0] += 1.5
    return max(votes, key=lambda side: votes[side])


def _above_and_below(page: Page, run: Box, ink: Ink, size: float) -> tuple[list[Box], list[Box]]:
    """The boxes of the lines of text and other things near `run`, and of the long level edges."""
    window = run.grown(page.frame.width, round(7 * size)).clipped(page.frame)
    step = 1 if size < 26 else 2
    crop = page.pixels[window.slices]
    crop = (
        cv2.resize(crop, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_NEAREST)
        if step > 1
        else crop
    )
    faint, strong = (edges(crop, ink, least) for least in (0, 18))
    own = run.grown(2, 0).clipped(window).moved(0, -window.top).scaled(1 / step).slices
    faint[own] = strong[own] = False
    join, long = max(2, round(0.3 * size / step)), round(2 * size / step)
    uprights = dilated(eroded(faint, 0, long), 0, long)
    things = [box.grown(-join, 0) for box in components(dilated(strong & ~uprights, join, 0))[1]]
    rules = components(_is_ruled(faint, size / step))[1]

    def on_page(boxes: list[Box]) -> list[Box]:
        return [box._replace(right=box.right - 1).scaled(step).moved(0, window.top) for box in boxes]

    return on_page(things), on_page(rules)


def _at(box: Box, side: float) -> float:
    return box.left + side * box.width


def slide(page: Page, row: Row, shifts: tuple[int, int], ink: Ink) -> None:
    """Moves the words and icons on each side of the text, over whatever ground is there."""
    moves = zip((row.head, row.tail), shifts, strict=True)
    lifted = [(*_lift(page, box, row.shapes, ink), shift) for box, shift in moves if box.width > 0 and shift]
    for area, marks, shift in lifted:
        target = area.moved(shift, 0).clipped(page.frame)
        marks = marks[target.moved(-area.left - shift, -area.top).slices]
        page.pixels[target.slices] = np.clip(page.pixels[target.slices] + marks, 0, 255)
        page.note_move(area, partial(Box.moved, x=shift, y=0))


def _lift(page: Page, box: Box, shapes: tuple[Box, ...], ink: Ink) -> tuple[Box, Array]:
    """Erases what is in `box`, and returns how it differed from the ground."""
    boxes = [
        box.grown(1, 0),
        *(shape.grown(1 + 2 * ink.is_lossy) for shape in shapes if shape.clipped(box).area),
    ]
    area = Box.around(boxes).grown(1).clipped(page.frame)
    crop = page.pixels[area.slices]
    hole = np.zeros(crop.shape[:2], bool)
    for each in boxes:
        hole[within(each, area)] = True
    if ink.is_on_picture:
        hole &= dilated(edges(crop, ink), 3)
    if ink.is_on_flat:
        ground = np.where(hole[..., None], rounded(ink.ground_colour), crop)
    else:
        ground = fill_in(crop, hole)
    marks = crop.astype(np.int16) - ground
    page.erase(area, hole, ground)
    return area, marks


def rewrite_line(page: Page, words: Words, row: Row, shifts: tuple[int, int], new: Line | None) -> None:
    """Keeps the page's reading true after `words` were replaced and their companions moved."""

    def moved(edges: tuple[int, int]) -> tuple[int, int]:
        centre = sum(edges) / 2
        is_near = row.run.left - 4 <= centre <= row.run.right + 4
        shift = shifts[centre > row.text.left] * is_near
        return edges[0] + shift, edges[1] + shift

    if not any(line.text.startswith(words.text, words.start) for line in page.lines):  # it was read in pieces
        page.lines[:] = [line for line in page.lines if line.box.clipped(words.line.box) != line.box] + [
            words.line
        ]
    for index, line in enumerate(page.lines):
        shared = line.box.clipped(row.run)
        if line.turned or not shared.area or shared.height < min(line.box.height, row.run.height) / 2:
            continue
        letters = list(zip(line.text, map(moved, line.columns), strict=True))
        box = line.box
        if (
            line.text.startswith(words.text, words.start)
            and line.box.clipped(words.box).width > words.box.width / 2
        ):
            letters[words.start : words.end] = zip(new.text, new.columns, strict=True) if new else []
            box = new.box if new and words.opens_line and words.closes_line else box
        columns = tuple(edges for _, edges in letters) or ((0, 0),)
        text = "".join(letter for letter, _ in letters)
        page.lines[index] = Line(text, box._replace(left=columns[0][0], right=columns[-1][1]), columns)
    page.lines[:] = [line for line in page.lines if line.text.strip()]
    page.written += [new.box] if new else []


def close_gap(page: Page, words: Words, ink: Ink) -> None:
    """After a word is removed from a sentence, the rest of it closes up, as it would in a browser."""
    line = words.line.box
    if words.closes_line or words.line.turned:
        page.forget(words.box)
        return
    size = 1.1 * line.height
    row = read_row(page, words, ink, line.grown(0, 1), size)
    shifts = 0, 0
    if row.tail.area and row.run.clipped(page.workspace).width == row.run.width:
        start = row.tail.left + int(edges(page.pixels[row.tail.slices], ink).any(axis=0).argmax())
        gap = (
            min([start, *(shape.left for shape in row.shapes if shape.left >= row.tail.left)]) - row.text.left
        )
        lead = round(alignment(page, row, ink, size) * gap)
        shifts = lead, lead - gap
    slide(page, row, shifts, ink)
    rewrite_line(page, words, row, shifts, None)
