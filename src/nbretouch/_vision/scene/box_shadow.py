"""The shadow or glow around a button, recovered as the few blurred copies of it that a browser drew."""

import itertools
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance, peak, rounded

from .blocks import side_strip
from .outline import Outline, cover

_REACH = 4  # units, the height of its label
_BLURS = (0.04, 0.08, 0.13, 0.2, 0.28, 0.4, 0.55, 0.75, 1, 1.4)  # units
_DROPS, _SPREADS = (0, 0.35, 0.7, 1, 1.4, 2, 3), (-1.5, -0.75, 0, 0.2, 0.5)  # times the blur
_MOST_LAYERS = 3
_GAIN = 0.7  # one more layer must leave less than this of the error
_UNEXPLAINED = 0.2  # the most that all of them may leave
_FAINTEST = 2  # levels
_SHARP_STEP, _OTHER_GROUND = 3, 60  # levels too
_LEAST_ROOM = 60  # levels; a ground that is nearly white says nothing of the opacity of something lighter
_SHORTEST = 4  # pixels of free ground beside it
_SAMPLED = np.unique(np.geomspace(4, 400, 48).astype(int)) - 4


@dataclass(frozen=True, eq=False)
class BoxShadow:
    """Each shape is a blur, a shift right, a shift down and a spread, in pixels.

    Its paint is its colour weighed by its opacity, and then that opacity, out of 255.
    """

    shapes: Array
    paints: Array

    def layer(self, outline: Outline, area: Box) -> Array:
        """Its paint over `area`, if this outline cast it. It goes on under the outline."""
        layer = np.zeros((area.height, area.width, 4), np.float32)
        for (blur, x, y, spread), paint in zip(self.shapes.tolist(), self.paints, strict=True):
            step, margin = max(1, int(blur / 2)), int(3 * blur) + 1
            moved = replace(outline, edges=tuple(np.add(outline.edges, (x, y, x, y))))
            shape = cover(moved.depth(area.grown(margin)) + spread).astype(np.float32)
            small = cv2.resize(shape, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
            soft = cv2.resize(cv2.GaussianBlur(small, (0, 0), blur / step), shape.shape[::-1])
            layer += soft[margin:-margin, margin:-margin, None] * paint
        return layer

    def extent(self, box: Box, level: float = 0.5) -> Box:
        """As far out from `box` as its opacity is above `level`."""
        steps = np.arange(int((4 * self.shapes[:, 0] + self.shapes[:, 2]).max()) + 2)
        left, top, right, bottom = (
            int((self.paints[:, 3] @ _profiles(self.shapes, box, side, steps) > level).sum())
            for side in range(4)
        )
        return Box(box.left - left, box.top - top, box.right + right, box.bottom + bottom)


def unshadowed(pixels: Array, layer: Array) -> Array:
    """The ground, before a shadow's `layer` fell on it."""
    return rounded((pixels - layer[..., :3]) / np.maximum(1 - layer[..., 3:] / 255, 0.2))


def measure_box_shadow(pixels: Array, box: Box, unit: int, noise: float) -> BoxShadow | None:
    """From how the ground changes on the way out from each side. None if no shadow explains that."""
    seen = [_up_to_neighbour(pixels, box, side, _REACH * unit, noise) for side in range(4)]
    ends = np.array([each[-1] for each in seen if len(each) >= _SHORTEST])
    if not len(ends) or max(np.ptp(each, axis=0).max() for each in seen if len(each)) < _FAINTEST:
        return None
    ground = ends[distance(ends[:, None], ends).sum(axis=1).argmin()]
    # On another ground the same shadow makes another change. Far out, a few samples are enough.
    seen = [
        each[:0] if len(each) >= _SHORTEST and distance(each[-1], ground) > _OTHER_GROUND else each
        for each in seen
    ]
    # Where it settles, the ground has no slope, and nothing may be put down to one.
    is_level = [any(_settles(each, unit) for each in seen[axis::2]) for axis in (0, 1)]
    steps, shapes = [_SAMPLED[len(each) > _SAMPLED] for each in seen], _shapes() * unit
    seen = [each[own] for each, own in zip(seen, steps, strict=True)]
    profiles = np.hstack([_profiles(shapes, box, side, steps[side]) for side in range(4)])
    sloping = _ground_terms(steps, is_level)
    wanted, options = (each - each @ sloping @ sloping.T for each in (np.vstack(seen).T, profiles))
    whole = error = float(np.square(wanted).sum())
    lasts = np.cumsum([len(each) for each in seen if len(each)]) - 1
    most_unlike = 1.2 * _unlikeness(np.vstack(seen)[lasts]) + _SHARP_STEP + noise
    found = None
    chosen: list[int] = []
    for _ in range(_MOST_LAYERS):
        chosen = _with_one_more(options, wanted, chosen)
        for _ in range(2 * len(chosen) * (len(chosen) > 1)):  # each is chosen again, given the others
            chosen = _with_one_more(options, wanted, chosen[1:])
        changes = np.linalg.lstsq(options[chosen].T, wanted.T, rcond=None)[0]
        left = float(np.square(wanted - changes.T @ options[chosen]).sum())
        # Each is as see-through as it can be and still change the ground so much.
        room = np.maximum(np.where(changes > 0, 255 - ground, ground), _LEAST_ROOM)
        opacity = peak(np.abs(changes) / room)[:, None]
        # Without a true shadow, the ground is no less alike from side to side.
        bare = np.vstack(seen)[lasts] - profiles[chosen][:, lasts].T @ changes
        is_likely = _unlikeness(bare) < most_unlike and opacity.max() < 1.5
        if left < _GAIN * error and is_likely and (changes @ changes.T).min() >= 0:
            paints = np.hstack([changes + ground * opacity, 255 * opacity]).astype(np.float32)
            found, error = BoxShadow(shapes[chosen], paints), left
    return found if error < _UNEXPLAINED * whole else None


def _settles(colours: Array, unit: int) -> bool:
    return len(colours) > 2 * unit and not np.ptp(colours[-2 * unit :], axis=0).any()


def _unlikeness(colours: Array) -> float:
    return float(distance(colours, np.median(colours, axis=0)).sum())


@cache
def _shapes() -> Array:
    shapes = itertools.product(_BLURS, (0, 1), _DROPS, _SPREADS)
    return np.array(
        [
            (blur, blur * drop * is_slanted, blur * drop, blur * spread)
            for blur, is_slanted, drop, spread in shapes
            if (drop and not spread) or not is_slanted
        ]
    )


def _up_to_neighbour(pixels: Array, box: Box, side: int, reach: int, noise: float) -> Array:
    """The colours out from one side. Halfway to the next sharp edge, that thing's own shadow takes over."""
    reach = min(reach, abs(bounds(pixels)[side] - box[side]))
    colours = np.median(side_strip(pixels, box, side, 0, max(1, reach)), axis=1)[:reach]
    steps = distance(colours[1:], colours[:-1])
    before = np.maximum(steps[:-1], np.append(steps[:1], steps[:-2])[: len(steps[:-1])])
    edges = np.flatnonzero(steps[1:] > _SHARP_STEP + noise / 2 + 2 * before)
    return np.asarray(colours[: edges[0] // 2 + 1] if len(edges) else colours)


def _profiles(shapes: Array, box: Box, side: int, steps: Array) -> Array:
    """How much each shape covers the pixels that lie `steps` out from the middle of one side."""
    blur, x, y, spread = shapes.T[..., None]

    def within(margin: Array) -> Array:
        """The normal distribution, to three decimals."""
        depth = margin / blur
        return np.asarray(0.5 + 0.5 * np.tanh(depth * (0.798 + 0.0357 * depth * depth)))

    shift = (y if side % 2 else x) * (1 if side > 1 else -1)
    across = within(spread + shift - steps - 0.5) - within(-spread + shift - steps - 0.5 - box.size[side % 2])
    half, aside = box.size[1 - side % 2] / 2 + spread, x if side % 2 else y
    return np.asarray(across.clip(0) * (within(half - aside) - within(-half - aside)).clip(0))


def _ground_terms(steps: list[Array], is_level: list[bool]) -> Array:
    """What the ground may do without a shadow, as columns: differ on each side, and slope each way."""
    sides, places = np.repeat(range(4), list(map(len, steps))), np.hstack(steps)
    terms = [sides == side for side in range(4)]
    terms += [places * (1.0 * (sides == axis + 2) - (sides == axis)) for axis in (0, 1) if not is_level[axis]]
    columns, sizes, _ = np.linalg.svd(np.array(terms, float).T, full_matrices=False)
    return np.asarray(columns[:, sizes > 1e-6])


def _with_one_more(options: Array, wanted: Array, chosen: list[int]) -> list[int]:
    """Adds the option that explains most of what the chosen ones leave."""
    if chosen:
        taken = np.linalg.qr(options[chosen].T)[0]
        options = options - options @ taken @ taken.T
    gains = np.square(options @ wanted.T).sum(axis=1) / (np.square(options).sum(axis=1) + 1e-2)
    return [*chosen, int(gains.argmax())]
