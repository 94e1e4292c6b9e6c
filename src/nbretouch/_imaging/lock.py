"""Region lock: putting a model's redrawing into the source so that only the region changes."""

import cv2
import numpy as np

from .._reports import Notice
from .alignment import find_drift
from .geometry import Box
from .pixels import Array, Mask, Pixels, fitted, flattened, has_alpha, resized, size_of, with_alpha

_MOST_FEATHER = 6.0
_MOST_CAST = 48
"""Levels. A larger difference all around is a different picture, and matching it would undo the edit."""
_MATCH_SIZE = (256, 256)
_UNALIGNED = Notice(
    "alignment_failed",
    "The model's picture did not line up with the source, so it was placed as it came and a seam may show.",
)


def lock(
    source: Pixels, crop: Box, sent: Pixels, redrawn: Pixels, region: Mask
) -> tuple[Pixels, list[Notice]]:
    """Blend `redrawn` into `source` inside `region`.

    `sent` is `crop` of the source as the model saw it, and `redrawn` is its answer at any size.
    """
    inside = region[crop.slices]
    redrawn = resized(redrawn, crop.size)
    seen = np.ascontiguousarray(flattened(sent))
    drift = find_drift(seen, np.ascontiguousarray(flattened(redrawn)), ~inside)
    if drift is not None:
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        redrawn = cv2.warpAffine(redrawn, drift, crop.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        redrawn = _colour_matched(redrawn, seen, inside)
    if has_alpha(source) != has_alpha(redrawn):
        source, redrawn = with_alpha(source), with_alpha(redrawn)
    result = np.array(source)
    share = _feathered(inside)
    result[crop.slices] = cv2.blendLinear(redrawn, result[crop.slices], share, 1 - share)
    np.copyto(result[crop.slices], source[crop.slices], where=~inside[..., None])  # exact, not rounded
    return result, [_UNALIGNED] if drift is None else []


def _colour_matched(redrawn: Pixels, original: Pixels, inside: Mask) -> Pixels:
    """Undo the model's colour cast, judged on what it was meant to keep."""
    size = fitted(size_of(original), _MATCH_SIZE)
    before, after = (resized(pixels, size).astype(np.float32) for pixels in (original, flattened(redrawn)))
    around = cv2.dilate(resized(inside * np.uint8(255), size), np.ones((3, 3), np.uint8)) == 0
    if around.sum() < 16 or np.abs(np.median((before - after)[around], axis=0)).max() > _MOST_CAST:
        return redrawn
    gain, offset = np.array(
        [_fit_line(after[around][:, c], before[around][:, c]) for c in range(3)], np.float32
    ).T
    # A line leaves a few levels on each flat ground. Carry what is left beside the region into it.
    left_over = before - (after * gain + offset)
    trust = (around & (np.abs(left_over).max(axis=2) < 14)).astype(np.float32)
    weight, total = 1e-6, np.zeros_like(left_over)
    for reach, share in ((3, 1.0), (12, 0.03), (48, 0.001)):
        weight = weight + share * cv2.GaussianBlur(trust, (0, 0), reach)[..., None]
        total += share * cv2.GaussianBlur(left_over * trust[..., None], (0, 0), reach)
    correction = cv2.resize(total / weight + offset, size_of(redrawn), interpolation=cv2.INTER_LINEAR)
    correction += redrawn[..., :3] * gain + np.float32(0.5)
    matched = np.array(redrawn)
    matched[..., :3] = correction.clip(0, 255, out=correction)
    return matched


def _fit_line(x: Array, y: Array) -> tuple[float, float]:
    """Gain and offset from x to y, ignoring outliers. The gain stays near 1 unless x varies enough."""
    gain, offset = 1.0, float(np.median(y - x))
    for _ in range(5):
        error = np.abs(y - gain * x - offset)
        weights = 1 / (1 + np.square(error / (4 + 2 * np.median(error))))
        mean_x, mean_y = np.average(x, weights=weights), np.average(y, weights=weights)
        spread, shared = (np.average((x - mean_x) * v, weights=weights) for v in (x - mean_x, y - mean_y))
        gain = float(np.clip((shared + 10) / (spread + 10), 0.75, 1.33))
        offset = float(mean_y - gain * mean_x)
    return gain, offset


def _feathered(inside: Mask) -> Array:
    """How much of each pixel is new: 0 outside, rising to 1 just inside. The picture's edge is no seam."""
    depth = cv2.distanceTransform(np.ascontiguousarray(inside).view(np.uint8), cv2.DIST_L2, 3)
    width = np.clip(depth.max() / 8, 0.5, _MOST_FEATHER)
    return np.asarray(np.minimum(depth, width) / width, np.float32)
