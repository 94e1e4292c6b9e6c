"""Where the plots of a picture are: on the picture itself, or on its cards."""

import re
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import components, dilated, eroded, opened, outline_box, rims, stretches
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import close_to, distance, median_colour

from ..text import Line
from .colours import VIVID, commonest, off_grey, stroke_width
from .plots import FAINT

_NUMBER = re.compile(r"[-−+~$€£]?\d[\d\s.,:/%−-]*[a-zA-Z]{0,2}")
SMALLEST_PLOT = 50  # pixels a side
_TICKS = 0.35  # the most of a plot's side that ticks and their labels take
_MOST_CARD_COLOURS, _SMALLEST_CARD = 3, 0.025  # the last is a share of the picture
_SMALLEST_ON_A_CARD = 0.15  # the share of a card that a plot takes
_MOST_TEXT = 0.12  # the share of a plot that writing may take
_MOST_LINES = 80  # of text, in a figure whose numbers need not be legible


def sheets(pixels: Array, lines: Sequence[Line], noise: int) -> Iterator[tuple[Box, Array, list[Box]]]:
    """The picture and each card on it: its box, its ground and the boxes of the plots that are on it."""
    frame = bounds(pixels)
    ground = ground_around(pixels)
    plots = _plots_on(pixels, frame, ground, lines, noise)
    cards = [
        (card, colour)
        for card, colour in _cards(pixels, noise)
        if card.area < 0.9 * frame.area and sum(card.clipped(line.box).area > 0 for line in lines)
    ]
    for card, colour in cards:
        own = _plots_on(pixels, card, colour, lines, noise)
        if not any(plot.touches(card) for plot in plots):
            yield card, colour, own
    yield frame, ground, plots


def _plots_on(pixels: Array, sheet: Box, ground: Array, lines: Sequence[Line], noise: int) -> list[Box]:
    own = [line for line in lines if sheet.touches(line.box)]
    is_figure = sheet == bounds(pixels) and len(own) < _MOST_LINES
    if not is_figure and sum(bool(_NUMBER.fullmatch(word)) for line in own for word in line.text.split()) < 3:
        return []
    blocks = [box.moved(*sheet[:2]) for box in ruled_blocks(pixels[sheet.slices], ground, noise)]
    # A table or a card is ruled too, but is full of words.
    blocks = [
        box
        for box in blocks
        if sum(box.clipped(line.box).area for line in own if not line.turned) < _MOST_TEXT * box.area
    ]
    blocks = [box for box in blocks if sheet == bounds(pixels) or box.area > _SMALLEST_ON_A_CARD * sheet.area]
    # Numbers on a card next to it are no scale.
    numbers = [line for line in own if _is_number(line) and _stands_on(pixels, line.box, ground, noise)]
    labelled = [
        box for box in blocks if _has_numbers(box, numbers) or (is_figure and _has_ticks(pixels, box, ground))
    ]
    # Panels that share an axis have no numbers of their own.
    return [box for box in blocks if any(np.allclose(box.size, other.size, atol=3) for other in labelled)]


def _cards(pixels: Array, noise: int) -> Iterator[tuple[Box, Array]]:
    """The large rectangles in the picture's commonest colours."""
    sample = pixels[::12, ::12].reshape(-1, 3)
    fewest, smallest = _SMALLEST_CARD * len(sample), _SMALLEST_CARD * bounds(pixels).area
    step = 1 + min(pixels.shape[:2]) // 1300
    small = np.ascontiguousarray(pixels[::step, ::step])
    for _ in range(_MOST_CARD_COLOURS):
        if len(sample) < fewest:
            return
        colour = commonest(sample)
        sample = sample[distance(sample, colour) > 1 + noise]
        for shape in rims(close_to(small, colour, 1 + noise // 2), SMALLEST_PLOT / step)[0]:
            if (area := cv2.contourArea(shape) * step**2) > smallest:
                box = outline_box(shape).scaled(step)
                if area > 0.93 * box.area:
                    yield box.grown(-stroke_width(pixels)), colour


def border(pixels: Array) -> Array:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def ground_around(pixels: Array) -> Array:
    return commonest(border(pixels))


def ruled_blocks(pixels: Array, paper: Array, noise: int) -> list[Box]:
    """The boxes that long straight lines and panels span, without tick marks."""
    marked, gap = ~close_to(pixels, paper, 3 + noise), stroke_width(pixels)
    reach = SMALLEST_PLOT // 2 + 4 * gap
    # Closing joins dashes, and a panel that a white grid cuts into tiles.
    level = opened(eroded(dilated(marked, gap, 0), gap, 0), reach, 0)
    upright = opened(eroded(dilated(marked, 0, gap), 0, gap), 0, reach)
    boxes = [box.grown(-1) for box in components(dilated(level | upright, 1))[1]]
    blocks: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.area):
        is_level = 0 <= box.height <= 2 * gap
        for index, block in enumerate(blocks):
            is_next_rule = (
                is_level and max(abs(box.left - block.left), abs(box.right - block.right)) <= 3 * gap
            )
            if is_next_rule or box.clipped(block).area > box.area / 2:
                blocks[index] = Box.around([box, block])
                break
        else:
            blocks.append(box)
    large = [box for box in blocks if min(box.size) >= SMALLEST_PLOT]
    return [
        _without_ticks(pixels[box.slices], marked[box.slices], paper, gap, noise).moved(*box[:2])
        for box in large
    ]


def _without_ticks(crop: Array, marked: Array, paper: Array, stroke: int, noise: int) -> Box:
    """Moves each side in to an axis line or to the edge of a panel, past ticks and labels that touch it."""
    insets = []
    for view, flags in ((crop.swapaxes(0, 1), marked.T), (crop, marked)):
        for rows, filling in ((view, flags.mean(axis=1)), (view[::-1], flags.mean(axis=1)[::-1])):
            inset = int((filling[: round(_TICKS * len(rows))] > 0.7).argmax())
            if not inset:
                insets.append(0)
                continue
            line = np.array([median_colour(row[::3]) for row in rows[inset : inset + 3 * stroke]], np.uint8)
            contrast = distance(line, paper)
            is_axis = contrast[:stroke].max() > FAINT or contrast[-2:].min() > 3
            is_data = off_grey(line[None], paper)[0, :stroke].min() > 2 * VIVID
            stubs = (distance(rows[max(0, inset - 4) : inset], paper) > 3 + noise).all(axis=0)
            is_long = _is_crossed(rows[max(0, inset - 8 * stroke) : inset], paper, noise)  # or they are ticks
            has_stubs = is_long and stubs.sum() > 2 * stroke
            # Past a tick's length, a line that runs on across the gap shows that the plot does too.
            runs_on = inset > 6 * stroke and _is_crossed(rows[:inset], paper, noise)
            insets.append(inset if not runs_on and ((is_axis and not is_data) or not has_stubs) else 0)
    return Box(insets[0], insets[2], crop.shape[1] - insets[1], len(crop) - insets[3])


def _is_crossed(rows: Array, paper: Array, noise: int) -> bool:
    """Whether a line or a mark spans all the rows, as a tick and the label that it touches do not."""
    away = distance(rows, paper)
    spanning = (away > 3 + noise).mean(axis=0) > 0.97
    if not spanning.any():
        return False
    is_even = np.ptp(np.percentile(away[:, spanning], [25, 90], axis=0), axis=0) < 20
    return bool(is_even.any() or (off_grey(rows, paper)[:, spanning] > VIVID).all(axis=0).any())


def _is_number(line: Line) -> bool:
    return all(_NUMBER.fullmatch(word) for word in line.text.split())


def _stands_on(pixels: Array, box: Box, ground: Array, noise: int) -> bool:
    around = border(pixels[box.grown(2).clipped(bounds(pixels)).slices])
    return bool((distance(around, ground) <= 3 + 2 * noise).mean() > 0.3)


def _has_numbers(box: Box, numbers: Sequence[Line]) -> bool:
    """Whether they stand along its left side or its foot."""
    left = below = 0
    for line in numbers:
        own, reach = line.box, 3 * min(line.box.size) + 6
        left += -2 <= box.left - own.right < reach and box.top < own.bottom and own.top < box.bottom
        if -2 <= own.top - box.bottom < reach and box.left < own.right and own.left < box.right:
            below += len(line.text.split())
    return max(left, below) >= 2


def _has_ticks(pixels: Array, box: Box, ground: Array) -> bool:
    """Whether small marks stand at even steps up its left side. Reading often misses a lone digit."""
    stroke = stroke_width(pixels)
    strip = Box(box.left - 8 * stroke, box.top - 4 * stroke, box.left - 1, box.bottom + 4 * stroke)
    if not (strip := strip.clipped(bounds(pixels))).area:
        return False
    is_inked = (distance(pixels[strip.slices], ground) > 60).max(axis=1, keepdims=True)
    marks = stretches(eroded(dilated(is_inked, 0, 1), 0, 1)[:, 0])  # a faint stroke must not part a digit
    steps = np.diff([(start + end) / 2 for start, end in marks])
    is_even = len(steps) > 1 and np.ptp(steps) <= stroke + 1 and steps.sum() > 0.55 * box.height
    return bool(is_even and max(end - start for start, end in marks) < 7 * stroke)
