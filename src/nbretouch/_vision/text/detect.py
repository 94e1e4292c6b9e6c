"""Running the detector over the areas that the survey picked, and reading lines off its heat maps."""

import functools
import math
from collections.abc import Iterable, Iterator
from itertools import compress, pairwise, product

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from nbretouch._core import threads
from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import extent
from nbretouch._imaging.pixels import Array, Pixels, bounds, size_of

from .networks import DETECTOR, SCENE_DETECTOR, resized
from .patch import LinePatch, joined, merged
from .survey import Area

# On a tile that fits the processor's cache the detector is about three times as fast per pixel.
_TILE, _SCENE_TILE = (576, 16), (480, 12)  # a side, and the margin around it
_STRIDE = 32  # the detector takes sides that are multiples of this
_TEXT, _SURE = 0.3 * 255, 0.5 * 255  # levels of heat: part of a line, and a line's average
_HINT = 12  # the heat that text too small for the coarse look still gives
_COARSE, _LARGE_SCENE = 0.65, 400 * 400  # a share of the scale, and the pixels from which it pays
_SMALLEST_SCENE, _CAPTION_HEIGHT = 100, 18
_REACH = 10  # how far a line may run on beyond a piece of it, in line heights
_EASY_HEIGHT = 20  # of a line, for the detector
_ALL = np.ones((1, 1), bool)  # the cells of an area that is wanted whole


def detect(rgb: Pixels, areas: list[Area]) -> list[LinePatch]:
    # The edges of tiles and areas cut the lines that are slanted or lie on a photo.
    scenery = sum(area.cells.mean() * area.box.area for area in areas if area.is_scene)
    areas, in_scenes = _narrowed(rgb, areas)
    written: list[LinePatch] = []
    for area, found in zip(areas, _patches_in(rgb, areas), strict=True):
        (in_scenes if area.is_scene else written).extend(found)
    patches = merged(written, in_scenes)
    trusted = set() if scenery > bounds(rgb).area / 3 else {patch for patch in written if not patch.angle}
    pieces = [patch for patch in patches if patch not in trusted]
    patches = merged(patches, _completed(rgb, pieces))
    level = joined([patch.box.clipped(bounds(rgb)) for patch in patches if not patch.angle])
    return [LinePatch(box) for box in level if box.area] + [patch for patch in patches if patch.angle]


def area_of(rgb: Pixels, patch: LinePatch) -> Area:
    """For a closer look at what seemed to be a plain line, and may be several smaller ones."""
    box = patch.box.grown(patch.box.height // 2, 2).clipped(bounds(rgb))
    return Area(box, _ALL, min(2 * _EASY_HEIGHT / box.height, 1.25))


def _narrowed(rgb: Pixels, areas: list[Area]) -> tuple[list[Area], list[LinePatch]]:
    """Large scenes get a coarser look. It gives their large lines, and the parts that hint at small ones."""
    is_large = [area.is_scene and area.box.area * area.scale**2 > _LARGE_SCENE for area in areas]
    coarse = [area._replace(scale=_COARSE * area.scale) for area in compress(areas, is_large)]
    closer = [area for area, large in zip(areas, is_large, strict=True) if not large]
    lines: list[LinePatch] = []
    for heat in _heat_maps(rgb, coarse):
        closer += _pooled(heat.take_hints(bounds(rgb)))
        lines += heat.patches()
    return closer, lines


def _pooled(areas: Iterable[Area]) -> list[Area]:
    """Areas of one scale are joined where one look at both is less work than a look at each."""
    pooled: list[Area] = []
    for area in areas:
        for index, other in enumerate(pooled):
            both = Box.around([area.box, other.box])
            if area.scale == other.scale and both.area < area.box.area + other.box.area:
                pooled[index] = other._replace(box=both)
                break
        else:
            pooled.append(area)
    return pooled


def _heat_maps(rgb: Pixels, areas: list[Area]) -> list["_HeatMap"]:
    maps = threads.each(lambda area: _HeatMap(rgb, area), areas)
    tiles = [(heat, tile) for heat in maps for tile in heat.tiles()]
    tiles.sort(key=lambda job: -job[1].area)
    threads.each(lambda job: job[0].scan(job[1]), tiles)
    return maps


def _patches_in(rgb: Pixels, areas: list[Area]) -> list[list[LinePatch]]:
    return [list(heat.patches()) for heat in _heat_maps(rgb, areas)]


def _completed(rgb: Pixels, pieces: list[LinePatch]) -> list[LinePatch]:
    """The longer lines that a second look along each piece shows."""
    pieces = [piece for piece in pieces if piece.box.width > 1.5 * piece.box.height]
    windows = [_window(rgb, piece) for piece in pieces]
    found = zip(pieces, _patches_in(rgb, windows), strict=True)
    return [line for piece, lines in found for line in lines if _extends(line, piece)]


def _window(rgb: Pixels, piece: LinePatch) -> Area:
    height = piece.box.height
    along = piece._replace(box=piece.box.grown(_REACH * height, height))
    box = along.outline.clipped(bounds(rgb))
    return Area(box, _ALL, min(_EASY_HEIGHT / height, 1.5), is_scene=True)


def _extends(line: LinePatch, piece: LinePatch) -> bool:
    return piece.is_piece_of(line) and line.box.width > piece.box.width + 0.4 * piece.box.height


class _HeatMap:
    """One area at its own scale, and the detector's heat map of it."""

    def __init__(self, rgb: Array, area: Area) -> None:
        self.area = area
        size = max(round(area.box.width * area.scale), 1), max(round(area.box.height * area.scale), 1)
        self.pixels = resized(rgb[area.box.slices], size)
        self.wanted: Array = cv2.resize(area.cells.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
        self.heat: Array = np.zeros_like(self.wanted)
        self.longest, self.margin = _SCENE_TILE if area.is_scene else _TILE

    def tiles(self) -> Iterator[Box]:
        """Tiles, each cut down to the part that is wanted."""
        height, width = self.heat.shape
        # A slim part of a scene is one line, which a cut would only harm.
        longest = self.longest**2 / min(self.longest, width, height) if self.area.is_scene else self.longest
        cuts = (
            _cuts(height, longest, self.margin, _CAPTION_HEIGHT * self.area.is_scene),
            _cuts(width, longest, self.margin),
        )
        for (top, bottom), (left, right) in product(*map(pairwise, cuts)):
            if (part := extent(self.wanted[top:bottom, left:right])).area:
                yield part.moved(left, top)

    def scan(self, tile: Box) -> None:
        seen = tile.grown(self.margin).clipped(bounds(self.heat))
        is_scenery = self.area.is_scene and min(seen.size) > _SMALLEST_SCENE
        heat = (_heat_of_scenery if is_scenery else _heat_of_writing)(self.pixels[seen.slices])
        self.heat[tile.slices] = 255 * heat[tile.moved(-seen.left, -seen.top).slices]

    def take_hints(self, whole: Box) -> Iterator[Area]:
        """Each warm place that is too slim to judge at this scale, with room around it. It is cleared."""
        warm = cv2.dilate((self.heat > _HINT).view(np.uint8), np.ones((1, 41), np.uint8))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(warm)
        for label, (x, y, w, h, area) in enumerate(stats[1:].tolist(), 1):
            if (thickness := area / w) < _EASY_HEIGHT:
                box, scale = Box(x, y, x + w, y + h), self.area.scale
                self.heat[box.slices][labels[box.slices] == label] = 0
                box = box.grown(round(2 * thickness), round(8 + thickness)).scaled(1 / scale)
                scale *= min(_EASY_HEIGHT / thickness, 1 / _COARSE)
                yield Area(box.moved(*self.area.box[:2]).clipped(whole), _ALL, scale, is_scene=True)

    def patches(self) -> Iterator[LinePatch]:
        zoom = np.divide(self.area.box.size, self.heat.shape[::-1])
        cores: Array = (self.heat > _TEXT).view(np.uint8)
        if not self.area.is_scene:  # in a scene, a line may run on beyond the cells that show it
            cores &= self.wanted
        for outline in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, w, h = cv2.boundingRect(outline)
            heat, core, wanted = (each[y : y + h, x : x + w] for each in (self.heat, cores, self.wanted))
            if min(w, h) < 2 or heat[core > 0].mean() < _SURE or not (core & wanted).any():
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
            middle = (np.array(centre) + 0.5) * zoom + self.area.box[:2]
            box = Box(*np.round([*(middle - reach), *(middle + reach)]).astype(int).tolist())
            if box.height > self.area.least_height:
                yield LinePatch(box, angle)


def _cuts(side: int, longest: float, margin: int, added: int = 0) -> list[int]:
    """Into about equal parts which, with their margins and `added` pixels, need no padding."""
    count = math.ceil(side / longest)
    if count == 1:
        return [0, side]
    extra = 2 * margin + added
    step = _STRIDE * round(((side - 2 * margin) / count + extra) / _STRIDE) - extra
    return [0, *(margin + step * index for index in range(1, count)), side]


def _heat_of_writing(pixels: Array) -> Array:
    x, y = (max(-side % _STRIDE, 2 * _STRIDE - side) for side in size_of(pixels))
    ground = np.median(pixels[::3, ::3], axis=(0, 1)).tolist()
    padded = cv2.copyMakeBorder(
        pixels, y // 2, y - y // 2, x // 2, x - x // 2, cv2.BORDER_CONSTANT, value=ground
    )
    return DETECTOR(padded)[0][0, 0, y // 2 :, x // 2 :]


def _heat_of_scenery(pixels: Array) -> Array:
    """The detector expects some text. Given none, it finds it in leaves and grain, so a caption is added."""
    width, height = size_of(pixels)
    below = _CAPTION_HEIGHT + -(height + _CAPTION_HEIGHT) % _STRIDE
    padded = cv2.copyMakeBorder(pixels, 0, below, 0, -width % _STRIDE, cv2.BORDER_REPLICATE)
    caption = _caption()[:, : padded.shape[1]]
    padded[-_CAPTION_HEIGHT:, : caption.shape[1]] = caption
    return np.asarray(SCENE_DETECTOR(padded)[0][0, 0])


@functools.cache
def _caption() -> Array:
    image = Image.new("RGB", (128, _CAPTION_HEIGHT), "white")
    ImageDraw.Draw(image).text((6, 1), "Sample text 1234", "black", ImageFont.load_default(13))
    return np.asarray(image)
