"""Rewriting a label that is slanted or upright, as on a chart's axes."""

import math
from collections.abc import Callable
from itertools import pairwise

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._core.trace import Move
from nbretouch._imaging.masks import dilated, eroded, extent, positions, stretches
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance, median_colour, mix, rounded
from nbretouch._vision.scene.ground import fill_in
from nbretouch._vision.scene.ink import measure_ink
from nbretouch._vision.scene.matching import Words
from nbretouch._vision.text import Line

from ..page import Page
from ..refusal import refusal
from ..typesetting.font_match import match_font
from ..typesetting.lettering import Style
from ..typesetting.writing import able_to_write

_USUAL_STEP, _SNAP = 15, 3.5  # degrees: a slant this near a multiple of the step is that multiple
_SHRINKINGS = (1, 0.92, 0.85, 0.78, 0.7)
_WORD_GAP = 0.9  # of the height of its letters
_INKED = 100  # levels from the ground


def rewrite_turned(
    page: Page, line: Line, text: str, change: Callable[[Style], Style] = lambda style: style
) -> Style:
    """Writes `text` in place of the whole line, at its slant and anchored as its neighbours are."""
    angle = _angle(page.pixels, line)
    zoom = 1 if angle % 90 == 0 else 2  # turning blurs, and less so at twice the size
    straight, to_page, level = _straightened(page.pixels, line, angle, zoom)
    ink = measure_ink(straight, Words.of(level))
    setting = match_font(ink, line.text.strip())
    style = able_to_write(page, text, change(setting.style))

    anchor = _anchor(page, line, angle)
    area = line.box.grown(6).clipped(page.frame)
    old = _on_page(dilated(ink.coverage > 0.15, zoom).astype(np.float32), ink.area, to_page, area) > 0.02
    page.erase(area, old, fill_in(page.pixels[area.slices], dilated(old, int(ink.is_lossy)), ink.noise))
    if not text:
        return style.scaled(1 / zoom)

    # The words of an axis label are sometimes read apart, or not at all, and must make room.
    others = _words_in_line(page, line, ink.ground_colour) if angle % 90 == 0 and anchor[1] == 0.5 else []
    lifted = [(word, page.pixels[word.slices].copy()) for word in others]
    for word in others:
        page.pixels[word.slices] = rounded(ink.ground_colour)
    for factor in _SHRINKINGS:
        own = style if factor == 1 else style.scaled(factor)
        reach = round(own.size)
        room = Box(
            round(setting.x) - reach,
            ink.area.top - reach,
            round(setting.x + own.width(text)) + reach,
            ink.area.bottom + reach,
        )
        drawn = own.draw(text, room, setting.x, setting.baseline)
        slack = (setting.style.width(line.text.strip()) - own.width(text)) / zoom
        shift = _shift(angle, anchor, slack)
        moved = [word.moved(0, round(slack / 2) * (1 if word.top < line.box.top else -1)) for word in others]
        matrix = to_page + np.array([[0, 0, shift[0]], [0, 0, shift[1]]])
        corners = cv2.transform(
            np.array([[room[:2], room[2:], room[::3], room[2:0:-1]]], np.float32), matrix
        )[0]
        box = Box(*map(int, (*corners.min(axis=0), *corners.max(axis=0) + 2)))
        coverage = _on_page(drawn, room, matrix, box)
        inked = extent(coverage > 0.2).moved(box.left, box.top)
        inked = Box.around([inked, *moved])
        if inked.clipped(page.frame) == inked and _is_clear(page, coverage, box, ink.ground_colour):
            break
    else:
        raise refusal("The new label would run off the picture or into its neighbours.", "Shorten it.")
    if factor < 1:
        page.warn("text_fit", "The new text was set smaller to fit.")
    for place, (_, word_pixels) in zip(moved, lifted, strict=True):
        page.pixels[place.slices] = word_pixels
    page.report([Move.onto(word, place) for word, place in zip(others, moved, strict=True)])
    shown = box.clipped(page.frame)
    part = coverage[shown.moved(-box.left, -box.top).slices]
    page.pixels[shown.slices] = rounded(mix(page.pixels[shown.slices], setting.colour, part))
    return own.scaled(1 / zoom)


def _words_in_line(page: Page, line: Line, ground: Array) -> list[Box]:
    """The writing that goes on above and below an upright label, with bare ground on both its sides."""
    box = line.box
    strip = box.grown(box.width // 3 + 1, page.frame.height).clipped(page.frame)
    away = distance(page.pixels[strip.slices], ground)
    is_inked = away.max(axis=1) > _INKED / 2
    is_inked[box.top - 1 : box.bottom + 1] = False
    gap, found = round(_WORD_GAP * box.width), []
    for top, bottom in stretches(eroded(dilated(is_inked[None], gap // 2, 0), gap // 2, 0)[0]):
        is_next = 1 < max(top - box.bottom, box.top - bottom) <= gap
        if is_next and bottom - top > box.width / 2 and away[top:bottom, [0, -1]].max() < _INKED / 2:
            found.append(strip._replace(top=top - 1, bottom=bottom + 1).clipped(page.frame))
    return found


def _middles(line: Line) -> Array:
    return np.array([((box.left + box.right) / 2, (box.top + box.bottom) / 2) for box in line.turned])


def _rough_angle(line: Line) -> float:
    """Clockwise from level, in degrees."""
    across, down = np.diff(_middles(line)[[0, -1]], axis=0)[0]
    return math.degrees(math.atan2(down, across)) if across or down else -90


def _angle(pixels: Array, line: Line) -> float:
    """The slant at which the ink falls into the fewest rows."""
    rough = _rough_angle(line)
    if abs(abs(rough) - 90) < 2 * _SNAP:
        return math.copysign(90, rough)
    crop = pixels[line.box.slices]
    own = np.zeros(crop.shape[:2], bool)
    for box in line.turned:
        own[box.clipped(line.box).moved(-line.box.left, -line.box.top).slices] = True
    strength = distance(crop, median_colour(crop)) * own
    rows, columns = where = positions(strength > 20)

    def sharpness(angle: float) -> float:
        heights = rows * math.cos(math.radians(angle)) - columns * math.sin(math.radians(angle))
        counts = np.histogram(
            heights,
            np.arange(heights.min(initial=0) - 2, heights.max(initial=0) + 2, 0.25),
            weights=strength[where],
        )[0]
        return float(np.square(np.convolve(counts, [1, 2, 3, 4, 3, 2, 1])).sum())

    best = max(np.arange(round(rough) - 8, round(rough) + 8.5, 0.5).tolist(), key=sharpness)
    usual = round(best / _USUAL_STEP) * _USUAL_STEP
    return float(usual if abs(best - usual) <= _SNAP else best)


def _straightened(pixels: Array, line: Line, angle: float, zoom: int) -> tuple[Array, Array, Line]:
    """The label turned level, the matrix that takes that picture back to the page, and the label in it."""
    cos, sin = (round(turn(math.radians(angle)), 9) for turn in (math.cos, math.sin))
    middles = _middles(line)
    offsets = (middles - middles.mean(axis=0)) @ (cos, sin) * zoom
    pitch = max(float(np.ptp(offsets)) / max(len(offsets) - 1, 1), 4 * zoom)
    height = zoom * line.box.width if not cos else round(1.8 * pitch)
    size = round(np.ptp(offsets) + 6 * height), 5 * height
    turn = np.array([[cos, -sin], [sin, cos]]) / zoom
    centre = middles.mean(axis=0) if cos else (np.add(line.box[:2], line.box[2:]) / 2)
    to_page = np.column_stack([turn, np.rint(centre - turn @ np.divide(size, 2))])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC
    straight = cv2.warpAffine(pixels, to_page, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    places = size[0] / 2 + (middles - centre) @ (cos, sin) * zoom
    stops = (
        np.rint([places[0] - 0.7 * pitch, *(places[1:] + places[:-1]) / 2, places[-1] + 0.7 * pitch])
        .astype(int)
        .tolist()
    )
    box = Box(stops[0], 2 * height, stops[-1], 3 * height)
    return straight, to_page, Line(line.text, box, tuple(pairwise(stops)))


def _on_page(coverage: Array, room: Box, to_page: Array, area: Box) -> Array:
    """`coverage`, which fills `room` of the level picture, as it falls on `area` of the page."""
    matrix = to_page.copy()
    matrix[:, 2] += to_page[:, :2] @ room[:2] - area[:2]
    if abs(np.linalg.det(matrix[:, :2])) < 0.5:
        coverage = cv2.GaussianBlur(coverage.astype(np.float32), (3, 3), 0.45)
    return np.asarray(cv2.warpAffine(coverage.astype(np.float32), matrix, area.size).clip(0, 1))


def _anchor(page: Page, line: Line, angle: float) -> tuple[float, float]:
    """The point of its box that a label keeps as it grows: from 0 to 1 across, and down."""
    # An error bar can be read as a letter or two, and a label can be read twice.
    others = [it for it in page.lines if len(it.turned) > 2 and it.text != line.text]
    peers = [it.box for it in others if abs(_rough_angle(it) - angle) < 12]
    box, slack = line.box, 3 + max(line.turned[0].size) / 2  # a tick may be read with its label
    row = [other for other in peers if other.top < box.bottom and box.top < other.bottom]
    tops, bottoms = (sum(abs(other[side] - box[side]) <= slack for other in row) for side in (1, 3))
    if angle % 90 == 0:
        # An axis label stands alone at the side, and tick labels hang from their axis.
        return 0.5, 0.5 if max(tops, bottoms) < 1 + (len(row) == 1 and box.left < row[0].left) else float(
            bottoms > tops
        )
    boxes = sorted([box, *(other for other in row if abs(other.top - box.top) <= 2 * slack)])
    upper_end = float(angle < 0)
    if len(boxes) < 3:
        return upper_end, 0

    def unevenness(side: float) -> float:
        steps = np.diff(sorted(other.left + side * other.width for other in boxes))
        return float(np.abs(steps - np.rint(steps / max(np.median(steps), 1)) * np.median(steps)).mean())

    return (0.5 if unevenness(0.5) + 1 < unevenness(upper_end) else upper_end), 0


def _shift(angle: float, anchor: tuple[float, float], slack: float) -> tuple[float, float]:
    """How far the start of a label moves when it becomes `slack` shorter."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    shift = slack * cos * anchor[0], slack * sin * (anchor[1] if sin > 0 else 1 - anchor[1])
    return (0, round(shift[1])) if angle % 90 == 0 else shift


def _is_clear(page: Page, coverage: Array, box: Box, ground: Array) -> bool:
    shown = box.clipped(page.frame)
    own = coverage[shown.moved(-box.left, -box.top).slices] > 0.3
    return bool((distance(page.pixels[shown.slices][own], ground) > _INKED).sum() <= 0.01 * own.sum())
