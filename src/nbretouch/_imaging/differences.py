"""Where two aligned pictures differ by more than redrawing alone explains.

A model's redrawing is never exact, and is least exact along edges. So each difference is divided by a
tolerance that grows with the contrast around it, and that is measured on this very pair of pictures. The
score is 1 at the tolerance. It is taken at four scales, for strokes, faint rules, hues and shadows.
"""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from nbretouch._core import threads
from nbretouch._core.geometry import Box, Size

from .masks import dilated
from .pixels import Array, Mask, Pixels, bounds, size_of, warped
from .shades import LUMA, peak, strongest_channel

CELL = 2
"""Scores are given for cells of this many pixels each way."""
CLEAR = 2.0
"""A score that redrawing does not reach."""
EDGE = 24
"""Levels of contrast from which a place counts as detail."""


class _Tolerance(NamedTuple):
    """Levels on flat ground, and the share of the local contrast that is added: the least and the most."""

    levels: tuple[float, float]
    share: tuple[float, float]


class _Scale(NamedTuple):
    """The score of each cell, the tolerance for each contrast, and the roughness of the quiet cells."""

    scores: Array
    tolerance: Array
    roughness: float


_STROKES = _Tolerance((4, 10), (0.1, 0.3))
_RULES = _Tolerance((1.6, 8), (0.12, 0.3))
_HUES = _Tolerance((5, 12), (0.3, 0.5))
_SHADOWS = _Tolerance((2.5, 9), (0.1, 0.3))
_OVER_MEDIAN = 5
"""The tolerance as a multiple of the median difference. Noise has a long tail."""
_TOO_ROUGH = 1.5
"""Noise that asks for this many times the largest tolerance is a new drawing."""
_PLAINLY = (28, 0.7)
"""Levels, and the share of the contrast, by which no redrawing is off."""
_VIVID = 0.06
"""Strong colours come back less exactly than greys, by this share of their distance from grey."""
_WITHOUT_GREY = np.column_stack([np.eye(3) - LUMA, np.full(3, 128)]).astype(np.float32)
_OFF_TONE = 3
"""Levels by which a flat colour may come back wrong once the cast is undone."""
_RULE_LENGTH = 25
_SAME_INK = 0.1
"""Of the spread of a word's levels. Its mean colour moves less than this when it is only redrawn."""
_DISPLACED = 3
"""Pixels by which redrawn text may stray."""


@dataclass(frozen=True)
class Differences:
    """How two pictures differ. The scores and `detail` have a value for each cell."""

    before: Pixels
    after: Pixels
    sharp: Array
    """The score of strokes, rules and hues."""
    soft: Array
    """The score of shadows and light."""
    detail: Mask
    """Where either picture has an edge."""
    roughness: float
    """How inexact the unchanged parts are. Past 1 they are too inexact to be called unchanged."""
    softening: float
    """How much softer the second picture is all over. 1 is a blur of 1.5 px, and below 0 it is sharper."""
    greys: tuple[Array, Array]
    """Both pictures as their strokes were compared, pixel by pixel."""
    stroke_tolerance: Array
    """For each level of contrast."""

    def score_in_place(self, box: Box) -> float:
        """The score of the strokes in these pixels, once each stretch of them is moved back by a hair.

        Models set a line of text anew, and its letters land a pixel or two from where they were. It is
        infinite if their colour changed.
        """
        (colour, spread), (new_colour, _) = (cv2.meanStdDev(p[box.slices]) for p in (self.before, self.after))
        old, new = self.greys
        box = box.clipped(bounds(old).grown(-_DISPLACED - 1))
        if min(box.size) < 4 or np.abs(colour - new_colour).max() > 2 + _SAME_INK * spread.max():
            return math.inf
        count = max(1, round(box.width / box.height))
        ends = np.linspace(box.left, box.right, count + 1).astype(int).tolist()
        parts = (box._replace(left=left, right=right) for left, right in itertools.pairwise(ends))
        wanted = old[box.slices]
        found = np.hstack([_best_match(old[p.slices], new[p.grown(_DISPLACED + 1).slices]) for p in parts])
        contrast: Array = cv2.min(local_range(wanted, 7), local_range(found, 7))
        return float((cv2.absdiff(wanted, found) / self.stroke_tolerance[contrast]).max())


def _best_match(wanted: Array, area: Array) -> Array:
    """The part of `area` that is most like `wanted`, placed to a fraction of a pixel."""
    errors = cv2.matchTemplate(area, wanted, cv2.TM_SQDIFF)
    x, y = np.add(cv2.minMaxLoc(errors[1:-1, 1:-1])[2], 1)
    place = [
        at + np.clip((low - high) / (2 * (low - 2 * least + high) + 1e-3), -0.5, 0.5)
        for at, (low, least, high) in ((x, errors[y, x - 1 : x + 2]), (y, errors[y - 1 : y + 2, x]))
    ]
    return warped(area, np.column_stack([np.eye(2), place]), size_of(wanted))


def cells_in(size: Size) -> Size:
    return -(-size[0] // CELL), -(-size[1] // CELL)


def compare(before: Pixels, after: Pixels, usable: Mask) -> Differences:
    """Score two RGB pictures of one size and one cast. `usable` marks the cells to compare."""
    in_colour = threads.start(_in_colour, before, after, usable)
    old, new, softening = _equally_sharp(before, after)
    # The lesser contrast: what was added to plain ground, or taken off it, is no inexact edge.
    contrast = cv2.min(local_range(old, 7), local_range(new, 7))[::CELL, ::CELL]
    signed = cv2.subtract(new, old, dtype=cv2.CV_16S)
    along = cv2.max(*(_rules(signed, *shape) for shape in ((_RULE_LENGTH, 1), (1, _RULE_LENGTH))))
    beside_rules = cv2.max(cv2.blur(contrast, (_RULE_LENGTH // CELL, 1)), contrast)
    beside_rules = cv2.max(cv2.blur(contrast, (1, _RULE_LENGTH // CELL)), beside_rules)

    hues, shadows, leeway, quiet = in_colour.result()
    strokes = _scored(largest_in_cell(cv2.absdiff(new, old)), contrast, _STROKES, 0, quiet)
    rules = _scored(along, beside_rules, _RULES, leeway, quiet)
    return Differences(
        before,
        after,
        sharp=cv2.max(cv2.max(strokes.scores, rules.scores), hues.scores) * usable,
        soft=shadows.scores * usable,
        detail=cv2.max(local_range(old, 3), local_range(new, 3))[::CELL, ::CELL] >= EDGE // 2,
        roughness=max(scale.roughness for scale in (strokes, rules, hues, shadows)),
        softening=softening,
        greys=(old, new),
        stroke_tolerance=strokes.tolerance,
    )


def _in_colour(before: Pixels, after: Pixels, usable: Mask) -> tuple[_Scale, _Scale, Array, Array]:
    """The scales of hues and shadows, the leeway that strong colours get, and a sample of quiet cells."""
    small: list[Array] = [cv2.GaussianBlur(_shrunk(pixels), (5, 5), 1) for pixels in (before, after)]
    contrast = cv2.min(*(strongest_channel(local_range(pixels, 5)) for pixels in small))
    shadows = cv2.resize(_shadows(*(_shrunk(pixels) for pixels in small)), size_of(contrast))
    # Hues are judged without their grey, or the contrast of black text would excuse turning it blue.
    hues: list[Array] = [cv2.transform(pixels, _WITHOUT_GREY) for pixels in small]
    hue_contrast = cv2.min(*(strongest_channel(local_range(pixels, 5)) for pixels in hues))
    vividness = strongest_channel(cv2.absdiff(hues[0], np.full_like(hues[0], 128)))
    leeway = cv2.dilate(vividness, np.ones((5, 5), np.uint8)) * np.float32(_VIVID)
    # The edit itself must not count as noise, so whatever plainly changed is left out first.
    plainly = strongest_channel(cv2.absdiff(*small)) > _PLAINLY[0] + np.float32(_PLAINLY[1]) * contrast
    quiet = np.flatnonzero(usable & ~dilated(plainly, 6))[::7]
    return (
        _scored(strongest_channel(cv2.absdiff(*hues)), hue_contrast, _HUES, leeway, quiet),
        _scored(shadows, cv2.blur(contrast, (9, 9)), _SHADOWS, leeway, quiet),
        leeway,
        quiet,
    )


def _equally_sharp(before: Pixels, after: Pixels) -> tuple[Array, Array, float]:
    """Both in grey and slightly blurred, the first by as much more as the second was all over."""
    old, new = (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) for pixels in (before, after))
    blurred = cv2.GaussianBlur(old, (11, 11), 1.75)
    old, new = (cv2.GaussianBlur(grey, (5, 5), 0.9) for grey in (old, new))
    lost, seen = (grey.ravel()[::13].astype(np.float32) - old.ravel()[::13] for grey in (blurred, new))
    telling = np.abs(lost) >= 4
    softening = float(np.median(seen[telling] / lost[telling])) if telling.sum() >= 20 else 0.0
    return cv2.addWeighted(old, 1 - softening, blurred, softening, 0), new, softening


def _rules(signed: Array, width: int, height: int) -> Array:
    """For each cell, the difference averaged along a short rule, less that on both sides of it."""
    along = cv2.boxFilter(signed * 4, -1, (width, height))
    along = cv2.subtract(along, cv2.blur(along, (9, 1) if width == 1 else (1, 9)))
    return np.asarray(largest_in_cell(cv2.convertScaleAbs(along)) / np.float32(4))


def _shadows(before: Pixels, after: Pixels) -> Array:
    """The blurred difference, less the few levels by which each tone is off wherever it occurs."""
    signed: Array = cv2.subtract(after, before, dtype=cv2.CV_32F)
    tones = cv2.cvtColor(before, cv2.COLOR_RGB2GRAY)
    which, errors = tones.ravel()[::3] // 3, signed.reshape(-1, 3)[::3].clip(-_OFF_TONE, _OFF_TONE)
    count = np.bincount(which, minlength=86) + 0.002 * len(which)  # a rare tone may be the edit's alone
    usual = np.column_stack([np.bincount(which, channel, 86) / count for channel in errors.T])
    signed -= cv2.LUT(cv2.merge([tones] * 3), usual.repeat(3, axis=0)[None, :256].astype(np.float32))
    # Capped, or a strong change would spread a wide halo.
    return peak(np.abs(cv2.GaussianBlur(signed.clip(-EDGE, EDGE), (0, 0), 1.5)))


def _scored(
    difference: Array, contrast: Array, limits: _Tolerance, leeway: Array | int, quiet: Array
) -> _Scale:
    differences, contrasts = (values.ravel()[quiet].astype(np.float32) for values in (difference, contrast))
    is_edge = contrasts >= EDGE
    levels = _OVER_MEDIAN * _middle(differences[~is_edge])
    share = _OVER_MEDIAN * _middle((differences[is_edge] - levels / _OVER_MEDIAN) / contrasts[is_edge])
    tolerance = np.clip(levels, *limits.levels) + np.clip(share, *limits.share) * np.arange(256)
    allowed = cv2.LUT(np.ascontiguousarray(contrast), tolerance.astype(np.float32)) + leeway
    roughness = max(levels / limits.levels[1], share / limits.share[1]) / _TOO_ROUGH
    return _Scale(difference / allowed, tolerance, roughness)


def _middle(values: Array) -> float:
    """A median that is not held to whole levels: the mean of the middle half."""
    ordered = np.sort(values[:: 1 + len(values) // 10_000])
    return float(ordered[len(ordered) // 4 : 3 * len(ordered) // 4].mean()) if len(ordered) >= 20 else 0.0


def local_range(pixels: Array, width: int) -> Array:
    """The contrast in a square around each pixel."""
    return cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((width, width), np.uint8))


def largest_in_cell(values: Array) -> Array:
    return cv2.dilate(values, np.ones((CELL, CELL), np.uint8), anchor=(0, 0))[::CELL, ::CELL]


def _shrunk(pixels: Pixels) -> Pixels:
    """The mean of each cell. Shrinking by a whole factor is several times quicker."""
    below, right = (-length % CELL for length in pixels.shape[:2])
    even = cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REPLICATE) if below or right else pixels
    return cv2.resize(even, cells_in(size_of(pixels)), interpolation=cv2.INTER_AREA)
