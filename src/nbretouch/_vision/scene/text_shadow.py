"""The shadow that some letters cast, so that it can go with them and be cast again by new ones."""

from dataclasses import dataclass

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, within
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance, luma, median_colour, share

from .ground import fill_in

_FAINTEST, _FAINTEST_LOSSY = 3, 10  # levels of brightness, on average, beside the letters
_EXPLAINED = 0.75  # the share of the shade that a moved and blurred copy of the letters must account for


@dataclass(frozen=True)
class Shadow:
    """The letters again in black: moved, blurred and this opaque."""

    x: float
    y: float
    blur: float
    opacity: float

    def shade(self, coverage: Array) -> Array:
        moved = cv2.warpAffine(
            coverage.astype(np.float32), np.array([[1.0, 0, self.x], [0, 1, self.y]]), coverage.shape[::-1]
        )
        return np.asarray(
            self.opacity * (cv2.GaussianBlur(moved, (0, 0), self.blur) if self.blur else moved)
        ).clip(0, 1)

    def cast(self, ground: Array, coverage: Array) -> Array:
        return np.asarray(ground * (1 - self.shade(coverage))[..., None])


def measure_shadow(
    crop: Array, strokes: Array, box: Box, colour: Array, is_lossy: bool
) -> tuple[Shadow, Array, Array, Array] | None:
    """The shadow, the pixels that it or the letters affect, the bare ground, and the letters' coverage."""
    reach = max(3, box.height // 3)
    hole = np.zeros_like(strokes)
    hole[within(box.grown(reach), bounds(crop))] = True
    if hole.all():
        return None
    outside = median_colour(crop[dilated(hole, 1) & ~hole])
    solid = strokes & (distance(crop, colour) < 0.35 * distance(colour, outside))
    beside = hole & ~dilated(solid, 1)
    close = beside & dilated(solid, 3)
    faintest = _FAINTEST_LOSSY if is_lossy else _FAINTEST
    if not close.any() or np.maximum(luma(outside) - luma(crop[close]), 0).mean() < faintest:
        return None
    ground = fill_in(crop, hole)
    shade = (1 - luma(crop) / np.maximum(luma(ground), 1)) * beside
    letters = (share(crop, ground, colour) * dilated(solid, 1)).astype(np.float32)
    step = max(1, box.height // 20)
    best, explained = Shadow(0, 0, 0, 1), 0.0

    def tried(x: float, y: float, blur: float) -> None:
        nonlocal best, explained
        model = Shadow(x, y, blur, 1).shade(letters) * beside
        agreement, energy = float((model * shade).sum()), float(np.square(model).sum()) + 1e-6
        if agreement > 0 and (score := agreement**2 / energy / float(np.square(shade).sum())) > explained:
            best, explained = Shadow(x, y, blur, min(2, agreement / energy)), score

    for y in sorted({-2, -1, 1, 2, *range(0, reach, step)}):  # even large letters may have a thin one
        for x in {0, y}:
            for blur in (0.5 * min(step, max(abs(y), 1) / 2), 2 * step):
                tried(x, y, blur)
    across, down = best.x, best.y
    for offset in (-step, 0, step):
        for steps in (0, 1, 1.5, 3):
            tried(across + offset, down, steps * step)
    if explained < _EXPLAINED or (not best.y and best.blur < 1.5):
        return None
    mask = hole & dilated(solid | (best.shade(letters) > 0.004), 2)
    coverage = share(crop, best.cast(ground, letters), colour) * dilated(solid, 1)
    return best, mask, np.where(mask[..., None], ground, crop), coverage
