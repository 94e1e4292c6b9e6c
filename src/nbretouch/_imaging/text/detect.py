"""Finding the lines of text in the areas that the survey picked."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import pairwise, product
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry import Box
from ..pixels import Array, bounds
from .line import share_row
from .models import DETECTOR
from .survey import Area

# On a tile that fits the processor's cache the detector is about three times as fast per pixel.
_TILE, _TILE_MARGIN = 576, 16
_STRIDE = 32  # the detector takes sides that are multiples of this
_TEXT, _SURE = 0.3 * 255, 0.5 * 255  # levels of heat: part of a line, and a line's average


class Patch(NamedTuple):
    """A line with some ground around it: `box`, turned clockwise about its centre by `angle` degrees."""

    box: Box
    angle: float = 0


def detect(rgb: Array, areas: list[Area], pool: Executor) -> list[Patch]:
    canvases = [_Canvas(rgb, area) for area in areas]
    tiles = [(canvas, tile) for canvas in canvases for tile in canvas.tiles()]
    tiles.sort(key=lambda job: -job[1].area)
    list(pool.map(lambda job: job[0].scan(job[1]), tiles))
    patches = [patch for canvas in canvases for patch in canvas.patches()]
    whole = bounds(rgb)
    level = _joined([patch.box.clipped(whole) for patch in patches if not patch.angle])
    return [Patch(box) for box in level if box.area] + [patch for patch in patches if patch.angle]


class _Canvas:
    """One area at its own scale, and the detector's heat map of it."""

    def __init__(self, rgb: Array, area: Area) -> None:
        self.box, self.least_height = area.box, area.least_height
        size = max(round(area.box.width * area.scale), 1), max(round(area.box.height * area.scale), 1)
        self.pixels = resized(rgb[area.box.slices], size)
        self.wanted = cv2.resize(area.cells.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
        self.heat = np.zeros_like(self.wanted)

    def tiles(self) -> Iterator[Box]:
        """Equal tiles, each cut down to the part that is wanted."""
        cuts = [
            np.linspace(0, side, math.ceil(side / _TILE) + 1, dtype=int).tolist() for side in self.heat.shape
        ]
        for (top, bottom), (left, right) in product(*map(pairwise, cuts)):
            x, y, w, h = cv2.boundingRect(self.wanted[top:bottom, left:right])
            if w:
                yield Box(x, y, x + w, y + h).moved(left, top)

    def scan(self, tile: Box) -> None:
        height, width = self.heat.shape
        seen = tile.grown(_TILE_MARGIN).clipped(Box(0, 0, width, height))
        pixels = self.pixels[seen.slices]
        x, y = (max(-side % _STRIDE, 2 * _STRIDE - side) for side in seen.size)
        ground = np.median(pixels[::3, ::3], axis=(0, 1)).tolist()
        padded = cv2.copyMakeBorder(
            pixels, y // 2, y - y // 2, x // 2, x - x // 2, cv2.BORDER_CONSTANT, value=ground
        )
        heat = DETECTOR(padded)[0][tile.moved(x // 2 - seen.left, y // 2 - seen.top).slices]
        self.heat[tile.slices] = 255 * heat * self.wanted[tile.slices]

    def patches(self) -> Iterator[Patch]:
        zoom = np.divide(self.box.size, self.heat.shape[::-1])
        cores = (self.heat > _TEXT).view(np.uint8)
        for outline in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, w, h = cv2.boundingRect(outline)
            heat = self.heat[y : y + h, x : x + w]
            if min(w, h) < 2 or heat[heat > _TEXT].mean() < _SURE:
                continue
            centre, (length, thickness), angle = cv2.minAreaRect(outline)
            if length < thickness:
                length, thickness, angle = thickness, length, angle + 90
            length, thickness, angle = length + 1, thickness + 1, (angle + 90) % 180 - 90
            if h < 1.25 * thickness + 1 or length < 2.5 * thickness:
                centre, length, thickness, angle = (x + (w - 1) / 2, y + (h - 1) / 2), w, h, 0
            # The detector marks only a line's core, so it is grown back.
            size = np.array([length, thickness]) + 1
            reach = (size / 2 + 0.8 * size.prod() / size.sum()) * zoom
            middle = (np.array(centre) + 0.5) * zoom + self.box[:2]
            box = Box(*np.round([*(middle - reach), *(middle + reach)]).astype(int).tolist())
            if box.height > self.least_height:
                yield Patch(box, angle)


def resized(pixels: Array, size: tuple[int, int]) -> Array:
    """Halving first keeps thin strokes, and is much quicker than averaging by an uneven factor."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)


def _joined(boxes: list[Box]) -> list[Box]:
    """Mend lines that were found in pieces. Items that only stand close are parted again later."""
    done: list[Box] = []
    within_reach: list[Box] = []
    for box in sorted(boxes, key=lambda box: box.top):
        done += [other for other in within_reach if other.bottom <= box.top]
        within_reach = [other for other in within_reach if other.bottom > box.top]
        pieces = [other for other in within_reach if _continues(other, box)]
        within_reach = [other for other in within_reach if other not in pieces] + [Box.around([box, *pieces])]
    return done + within_reach


def _continues(a: Box, b: Box) -> bool:
    low, high = sorted([a.height, b.height])
    gap = max(a.left, b.left) - min(a.right, b.right)
    return gap < 0.2 * low and share_row(a, b) and Box.around([a, b]).height < min(1.6 * low, 1.25 * high)
