"""A light page without its shadows, which would turn into glows."""

import cv2
import numpy as np

from nbretouch._imaging.masks import as_bytes, dilated, opened, positions
from nbretouch._imaging.pixels import Array, bounds


def without_shadows(pixels: Array, solid: Array, unit: int) -> Array:
    """A copy in which soft shade outside `solid` is as light as the ground that it fades into."""
    step = max(1, unit // 5)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    small, is_solid = cv2.medianBlur(np.ascontiguousarray(grey[::step, ::step]), 3), solid[::step, ::step]
    grounds = _shaded_grounds(small, is_solid)
    if not grounds.any():
        return pixels
    # The shade runs on up to the thing that casts it. Beside a light card, a hairline of it is left.
    reach = np.ones((7, 7), np.uint8)
    darkest = cv2.subtract(cv2.erode(small | as_bytes(grounds == 0) * 255, reach), np.full_like(small, 25))
    brightest = cv2.dilate(small, np.ones((3, 3), np.uint8)) * ~dilated(is_solid, 3)
    least = cv2.max(darkest, cv2.subtract(brightest, np.full_like(small, 12)))
    grounds = cv2.copyTo(grounds, grounds, cv2.dilate(grounds, reach))
    grounds, least = (
        cv2.resize(each, None, fx=step, fy=step, interpolation=cv2.INTER_NEAREST)[bounds(pixels).slices]
        for each in (grounds, least)
    )
    lift = cv2.subtract(grounds, grey) * ((grey > least) & ~solid)
    return cv2.add(pixels, cv2.merge([lift] * 3))


def _shaded_grounds(grey: Array, solid: Array) -> Array:
    """Wherever brightness slopes smoothly up to a level ground, that ground's brightness; elsewhere 0."""
    slope, bend = (
        cv2.max(
            *(cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, *way, ksize=1)) for way in ((n, 0), (0, n)))
        )
        for n in (1, 2)
    )
    is_smooth = (bend <= 2 + slope // 4) & (grey > 120) & ~solid
    gentle, steep = is_smooth & (slope > 0), is_smooth & (slope > 3)
    shade = opened(gentle, 2) | opened(steep, 5, 1) | opened(steep, 1, 5)
    # It runs on to where it has faded away, and through the gutters between cards, but over no edge.
    count, labels = cv2.connectedComponents(as_bytes(is_smooth), connectivity=4)
    is_shaded = np.bincount(labels[shade], minlength=count) > 0
    labels = (is_shaded.cumsum() * is_shaded).take(labels)
    counts, slopes = (
        np.bincount((labels * 256 + grey)[where], minlength=(is_shaded.sum() + 1) * 256).reshape(-1, 256)
        for where in (positions(labels > 0), positions(shade))
    )
    so_far = counts.cumsum(axis=1) / counts.sum(axis=1, keepdims=True).clip(1)
    usual = (counts * (so_far >= 0.7)).argmax(axis=1)
    darkest = (slopes.cumsum(axis=1) > 0.01 * slopes.sum(axis=1, keepdims=True)).argmax(axis=1)
    is_shadow = usual - darkest > 5  # or it is the soft edge of a white card
    # A shadow is all that shows a white card on a white page, so that one stays.
    is_shadow &= (usual < 252) | (np.bincount(labels[dilated(solid, 4)], minlength=len(usual)) > 0)
    grounds = (usual * is_shadow).astype(np.uint8).take(labels)
    return np.asarray(grounds * dilated(opened(grey < grounds, 1), 2))
