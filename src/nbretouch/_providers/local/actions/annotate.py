"""Marks that a reviewer would add: highlights, boxes, arrows and captions."""

import textwrap
from collections.abc import Iterator

import cv2
import numpy as np

from ...._imaging.elements.outline import Outline, cover
from ...._imaging.geometry import Box
from ...._imaging.pixels import Array
from ...._imaging.shades import luma, median_colour, mix, peak, rounded
from ..colours import Rgb, legible_on
from ..language.clauses import Step
from ..locate import locate
from ..page import Page
from ..painting.repaint import repaint_ground
from ..refusal import refusal
from ..spots import Spot, name_spots
from ..typesetting.fonts import face_for, plain_face
from ..typesetting.lettering import Style

_RED, _YELLOW, _INK = (229, 41, 56), (255, 224, 64), (31, 35, 45)


def highlight(page: Page, step: Step) -> str:
    colour = np.array(step.colour.rgb if step.colour else _YELLOW, np.float32)
    if page.region is not None and page.means_workspace(step.target):
        crop = page.pixels[page.workspace.slices]
        is_light = luma(median_colour(crop)) > 128
        crop[:] = rounded(crop * (0.4 + 0.6 * colour / 255) if is_light else crop * 0.65 + 0.35 * colour)
        return "highlighted the region"
    spots = locate(page, step.target, every=True)
    for spot in spots:
        if spot.surface:
            _ring(page, spot.box, _radius(spot), colour, 2 * _pen(page), gap=0)
            continue
        if step.colour and luma(colour) < 170:  # a highlighter is pale, whatever its colour
            colour = mix(colour, np.full(3, 255), np.array(0.55))
        for ink in spot.inks:
            area = ink.box.grown(max(2, ink.box.height // 6), max(2, ink.box.height // 4)).clipped(page.frame)
            crop = page.pixels[area.slices]
            inside = np.ones(crop.shape[:2], bool)
            painted = repaint_ground(crop, inside, ink.ground_colour, colour, 2 * ink.box.height, ink.noise)
            crop[:] = rounded(mix(crop, painted, cover(_rounded_box(area, area.height / 7).depth(area))))
    return f"highlighted {name_spots(spots)}"


def surround(page: Page, step: Step) -> str:
    colour, pen = np.array(step.colour.rgb if step.colour else _RED), _pen(page)
    is_round = step.option in ("circle", "ring", "oval", "ellipse")
    if page.region is not None and page.means_workspace(step.target):
        inner = page.workspace.grown(-pen)
        _ring(page, inner, min(inner.size) if is_round else pen, colour, pen, gap=0)
        return "outlined the region"
    spots, pen = locate(page, step.target), _pen(page)
    for spot in spots:
        box = spot.box.grown(spot.box.height // 5, 0) if is_round else spot.box
        gap = 2 * pen if is_round or not spot.surface else pen + 1
        _ring(page, box, min(box.size) if is_round else _radius(spot), colour, pen, gap)
    return f"drew a {'ring' if is_round else 'box'} around {name_spots(spots)}"


def point(page: Page, step: Step) -> str:
    colour, pen = np.array(step.colour.rgb if step.colour else _RED), _pen(page)
    if page.region is not None and page.means_workspace(step.target):
        x, y = (
            (page.workspace.left + page.workspace.right) // 2,
            (page.workspace.top + page.workspace.bottom) // 2,
        )
        _arrow(page, Box(x, y, x + 1, y + 1), colour, pen)
        return "pointed an arrow at the middle of the region"
    spots = locate(page, step.target)
    for spot in spots:
        _arrow(page, spot.box, colour, _pen(page))
    return f"pointed an arrow at {name_spots(spots)}"


def caption(page: Page, step: Step) -> str:
    if not step.text:
        raise refusal("The caption is empty.")
    face = face_for(step.text, plain_face(600))
    if face is None:
        raise refusal(
            "No font on this machine has every character of the caption.", "Install one, such as Noto Sans."
        )
    colour = step.colour.rgb if step.colour else None
    if page.means_workspace(step.target):
        _note(page, step.text, Style(face, 6 * _pen(page)), None, "", colour)
        return "added a caption"
    spots = locate(page, step.target)
    for spot in spots:
        _note(page, step.text, Style(face, 5 * _pen(page)), spot.box, step.option, colour)
    return f"captioned {name_spots(spots)}"


def _pen(page: Page) -> int:
    """A line width that suits the page's text, or its size if it has not been read."""
    heights = [min(line.box.size) for line in page.known_lines or ()]
    return max(
        2, round(min(float(np.median(heights)) / 4.5, page.side / 120) if heights else page.side / 350)
    )


def _radius(spot: Spot) -> float:
    return max(spot.surface.outline.radii) if spot.surface and spot.surface.outline else 0


def _rounded_box(box: Box, radius: float) -> Outline:
    return Outline(tuple(box), (min(radius, min(box.size) / 2),) * 4, None, 0, np.zeros(3))


def _paint(page: Page, area: Box, coverage: Array, colour: Array) -> None:
    where = np.nonzero(coverage)
    crop = page.pixels[area.slices]
    crop[where] = rounded(mix(crop[where], colour, coverage[where]))
    if page.alpha is not None:
        page.alpha[area.slices] = np.maximum(page.alpha[area.slices], rounded(255 * coverage))


def _ring(page: Page, box: Box, radius: float, colour: Array, pen: int, gap: int) -> None:
    area = box.grown(gap + pen).clipped(page.workspace)
    depth = _rounded_box(area, radius + gap + pen).depth(area)
    _paint(page, area, cover(depth) - cover(depth - pen), colour)


def _clutter(page: Page, box: Box) -> float:
    """How much would be covered up by drawing there."""
    crop = np.ascontiguousarray(page.pixels[box.slices])
    return (
        float(peak(cv2.morphologyEx(crop, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))).mean())
        if box.area
        else 0
    )


def _arrow(page: Page, target: Box, colour: Array, pen: int) -> None:
    options = list(_arrow_paths(page, target, pen))
    if not options:
        raise refusal(
            "There is no room for an arrow.", "Give a larger region, or none." * (page.region is not None)
        )
    _, tip, tail, area = min(options, key=lambda option: option[0])
    along = (tail - tip) / np.linalg.norm(tail - tip)
    across = np.array([-along[1], along[0]]) * pen
    neck = tip + along * min(6.5 * pen, np.linalg.norm(tail - tip) / 2)
    corners = [
        tip,
        neck + 3 * across,
        neck + 0.8 * across,
        tail + 0.6 * across,
        tail - 0.6 * across,
        neck - 0.8 * across,
        neck - 3 * across,
    ]
    large = np.zeros((4 * area.height, 4 * area.width), np.uint8)
    cv2.fillPoly(large, [np.rint((np.array(corners) - area[:2]) * 4).astype(np.int32)], 255)
    _paint(page, area, cv2.resize(large, area.size, interpolation=cv2.INTER_AREA) / 255, colour)


def _arrow_paths(page: Page, target: Box, pen: int) -> Iterator[tuple[float, Array, Array, Box]]:
    centre = np.array([target.left + target.right, target.top + target.bottom]) / 2
    directions = [(-1, 1), (1, 1), (-1, -1), (1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)]
    for shortness, length in enumerate((26 * pen, 16 * pen, 9 * pen)):
        for order, direction in enumerate(map(np.array, directions)):
            anchor = direction * np.array(target.size) / 2 * ((0.6, 1) if direction.all() else 1)
            heading = direction * (1, 0.8) / np.linalg.norm(direction * (1, 0.8))
            tip = centre + anchor + 2 * pen * heading
            tail = tip + length * heading
            area = Box(
                *np.minimum(tip, tail).astype(int).tolist(), *np.maximum(tip, tail).astype(int).tolist()
            ).grown(3 * pen + 1)
            if area.clipped(page.workspace) == area:
                stops = (tip + (tail - tip) * part for part in np.linspace(0.15, 1, 8))
                clutter = sum(
                    _clutter(page, Box(int(x), int(y), int(x), int(y)).grown(2 * pen)) for x, y in stops
                )
                yield clutter + 0.1 * order + 6 * shortness, tip, tail, area


def _note(page: Page, text: str, style: Style, target: Box | None, side: str, colour: Rgb | None) -> None:
    room = page.workspace
    lines, style = _laid_out(page, text, style, room)
    size = (
        round(max(map(style.width, lines)) + 1.4 * style.size),
        round((1.3 * len(lines) + 0.7) * style.size),
    )
    box = min(
        _note_places(room, size, target, side, round(0.6 * style.size)),
        key=lambda place: place[0] + _clutter(page, place[1]),
    )[1]
    is_dark = luma(median_colour(page.pixels[box.slices])) < 90
    fill = colour or ((244, 244, 245) if is_dark else _INK)
    if target is not None:
        _leader(page, box, target, np.array(fill))
    _paint(page, box, cover(_rounded_box(box, 0.45 * style.size).depth(box)), np.array(fill))
    for index, line in enumerate(lines):
        x, baseline = (
            (box.left + box.right - style.width(line)) / 2,
            round(box.top + (1.36 + 1.3 * index) * style.size),
        )
        _paint(page, box, style.draw(line, box, x, baseline), np.array(legible_on(fill)))


def _laid_out(page: Page, text: str, style: Style, room: Box) -> tuple[list[str], Style]:
    while style.size >= 7:
        width = min(room.width - 2 * style.size, 28 * style.size)
        lines = textwrap.wrap(text, max(1, int(len(text) * width / style.width(text))))
        if (
            max(map(style.width, lines)) <= room.width - 1.4 * style.size
            and (1.3 * len(lines) + 0.8) * style.size <= room.height
        ):
            return lines, style
        style = style.scaled(0.85)
    raise refusal("There is no room for that caption.", "Shorten it, or give a larger region.")


def _note_places(
    room: Box, size: tuple[int, int], target: Box | None, side: str, gap: int
) -> Iterator[tuple[float, Box]]:
    """Each place with its cost. A place that had to be pushed back over the target costs most."""
    width, height = size
    if target is None:
        corners = {"": ((room.left + room.right - width) // 2, room.bottom - height - 2 * gap)}
    else:
        x, y = (target.left + target.right - width) // 2, (target.top + target.bottom - height) // 2
        corners = {
            "under underneath below beneath": (x, target.bottom + gap),
            "above over": (x, target.top - gap - height),
            "next beside": (target.right + gap, y),
            "beside next": (target.left - gap - width, y),
        }
    for order, (names, (x, y)) in enumerate(corners.items()):
        x, y = max(room.left, min(x, room.right - width)), max(room.top, min(y, room.bottom - height))
        box = Box(x, y, x + width, y + height).clipped(room)
        is_asked = bool(side) and side.split()[0] in names.split()
        yield 0.3 * order - 300 * is_asked + 1000 * bool(target and box.clipped(target).area), box


def _leader(page: Page, note: Box, target: Box, colour: Array) -> None:
    """The small point that joins a note to its element."""
    x, y = (target.left + target.right) / 2, (target.top + target.bottom) / 2
    reach = min(note.size) / 5 if min(note.size) < 12 * _pen(page) else 2 * _pen(page)
    x = (
        float(np.clip(x, note.left, note.right))
        if note.clipped(target.grown(0, page.frame.height)).area == 0
        else float(np.clip(x, note.left + 2 * reach, note.right - 2 * reach))
    )
    y = float(np.clip(y, note.top, note.bottom))
    area = Box(int(x), int(y), int(x), int(y)).grown(int(reach) + 2).clipped(page.workspace)
    rows, columns = np.ogrid[area.top : area.bottom, area.left : area.right]
    _paint(page, area, cover((reach - np.abs(columns + 0.5 - x) - np.abs(rows + 0.5 - y)) / 1.4), colour)
