"""How much a drawing looks like the glyph of some name, such as "moon", in two common icon fonts."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from fonticon_fa6 import FA6B, FA6R, FA6S
from fonticon_mdi7 import MDI7
from PIL import ImageFont

from nbretouch._imaging.masks import extent, filled, outlines
from nbretouch._imaging.pixels import Array, bounds

from .glyph_names import ONE_WAY, USUAL, glyphs_of

_MOST_UNLIKE = 0.85
_SIDE, _MARGIN, _CELLS, _DIRECTIONS = 32, 4, 8, 8
_RIM, _BODY, _SLIMNESS = 0.55, 0.14, 0.9  # what each counts for beside the strokes
_SLIMMEST = 1.3  # as a logarithm; beyond it, a pixel more or less would count for too much
_LOPSIDED = 0.1  # the share of a glyph that its mirror image does not cover
_TURNS = 2 * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS
_WAYS = np.array([np.cos(_TURNS), np.sin(_TURNS)], np.float32)


def shape_of(ink: Array) -> Array:
    """The directions of its strokes and of its rim, place by place; its body; and its proportions."""
    box = extent(ink)
    square = cv2.resize(ink[box.slices].astype(np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    square = np.pad(square, _MARGIN)
    body = filled(outlines(square > 0.4), bounds(square)).astype(np.float32)
    coarse = cv2.resize(cv2.GaussianBlur(body, (0, 0), 1.5), (10, 10), interpolation=cv2.INTER_AREA)
    slimness = np.log([box.width / box.height]).clip(-_SLIMMEST, _SLIMMEST)
    parts = _directions(square), _RIM * _directions(body), _BODY * coarse.ravel(), _SLIMNESS * slimness
    return np.concatenate(parts, dtype=np.float32)


def unlikeness(shapes: Sequence[Array], name: str) -> Array:
    """For each shape, 0 if it is that very glyph. It is infinite if the shape depicts something else."""
    own = glyphs_of(name)
    nearest = _nearest(shapes, own)
    if (is_near := nearest < _MOST_UNLIKE).any():
        is_near &= nearest < _nearest(shapes, [each for each in USUAL if each not in own])
    return np.where(is_near, nearest, np.inf)


def _nearest(shapes: Sequence[Array], glyphs: Sequence[str]) -> Array:
    drawn, models = np.array(shapes), np.array([model for each in glyphs for model in _models(each)])
    if not (len(drawn) and len(models)):
        return np.full(len(drawn), np.inf)
    squares = np.square(drawn).sum(axis=1)[:, None] + np.square(models).sum(axis=1) - 2 * drawn @ models.T
    return np.asarray(squares.min(axis=1))


@cache
def _models(name: str) -> list[Array]:
    """Solid and outlined, and facing either way."""
    models: list[Array] = []
    for family, glyph in (*((it, name) for it in (FA6R, FA6S, FA6B, MDI7)), (MDI7, f"{name}_outline")):
        key = getattr(family, glyph, None)
        if isinstance(key, str) and not glyph.startswith("_"):
            mask = _font(family.__font_file__).getmask(key[-1])
            ink = np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1]) > 128
            if ink.any():
                ink = ink[extent(ink).slices]
                is_lopsided = (ink & ~ink[:, ::-1]).sum() > _LOPSIDED * ink.sum()
                models += map(shape_of, [ink, ink[:, ::-1]][: 1 + (is_lopsided and not ONE_WAY.search(name))])
    return models


@cache
def _font(path: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, 3 * _SIDE // 2)


def _directions(picture: Array) -> Array:
    smooth = cv2.GaussianBlur(picture, (0, 0), 1)
    slopes = cv2.Sobel(smooth, cv2.CV_32F, 1, 0), cv2.Sobel(smooth, cv2.CV_32F, 0, 1)
    strength, angle = cv2.cartToPolar(*slopes)
    # Twice the angle, as a stroke's two edges face opposite ways.
    agreement = (1 + np.dstack([np.cos(2 * angle), np.sin(2 * angle)]) @ _WAYS) / 2
    along = strength[..., None] * np.square(np.square(agreement))
    pool = _pooling(len(picture))
    values = np.sqrt((pool @ (pool @ along).reshape(len(picture), -1)).clip(0)).ravel()
    values -= values.mean()
    return np.asarray(values / max(float(np.linalg.norm(values)), 1e-6))


@cache
def _pooling(side: int) -> Array:
    """How much each row or column counts in each cell."""
    middles = (np.arange(_CELLS) + 0.5) * side / _CELLS - 0.5
    return np.asarray(np.exp(-np.square((np.arange(side) - middles[:, None]) / 2.9) / 2), np.float32)
