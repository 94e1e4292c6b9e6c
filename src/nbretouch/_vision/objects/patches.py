"""The photographs in a screenshot, down to small avatars, found with no network."""

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import components
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import colour_shares

_SMALLEST = 14
"""Pixels. In a smaller avatar no face can be made out."""
_PARTLY_DRAWN, _HALF_DRAWN, _MOSTLY_DRAWN = 0.12, 0.4, 0.55
"""Shares of a picture that are perfectly even. A camera's noise leaves few, but for a white sky."""
_BUSY_SHARE = 0.6
"""Of a pixel's surroundings. Rules and borders are too thin to reach it."""
_ONE_COLOUR_SHARE = {False: 0.45, True: 0.55}
"""Text and icons have a ground or an ink that covers more than this, judged strictly or leniently."""
_FEWEST_SHADES = 9
_TINTED, _EXTREME_SHARE = 5, 0.4
"""Small text has many shades, but they lie within these levels of one line, and this many are at its ends."""


def photographs(rgb: Array, *, avatars: bool = False) -> list[Box]:
    """They may lie within one another. The whole picture comes first, unless it is mostly drawn.

    With `avatars`, any squarish patch counts, since a stark grey portrait has the colours of a letter.
    """
    change, even = _evenness(rgb)
    whole = [bounds(rgb)] if even < _MOSTLY_DRAWN else []
    if even < _PARTLY_DRAWN:
        return whole
    busy = cv2.blur(cv2.threshold(change, 2, 255, cv2.THRESH_BINARY)[1], (7, 7)) > 255 * _BUSY_SHARE
    _, boxes = components(busy)
    found = [
        box
        for box in boxes
        if min(box.size) >= _SMALLEST
        and _is_photographic(rgb, box, leniently=avatars and max(box.size) < 1.4 * min(box.size))
    ]
    return list(dict.fromkeys([*whole, *found]))


def is_photograph(rgb: Array) -> bool:
    return _evenness(rgb)[1] < _HALF_DRAWN


def _evenness(rgb: Array) -> tuple[Array, float]:
    """How much each pixel differs from its neighbours, and the share that do not at all."""
    change = cv2.morphologyEx(
        cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)
    )
    return change, 1 - np.count_nonzero(change) / change.size


def _is_photographic(rgb: Array, box: Box, *, leniently: bool) -> bool:
    """Judged in the middle, which even a round picture fills."""
    middle = rgb[box.grown(-(box.width // 6), -(box.height // 6)).slices]
    step = 1 + int((middle.size / 30_000) ** 0.5)
    colours = middle[::step, ::step].reshape(-1, 3)
    shares = colour_shares(colours, 8)
    if len(shares) < _FEWEST_SHADES or shares[0] > _ONE_COLOUR_SHARE[leniently]:
        return False
    if leniently:
        return True
    spreads, axes = np.linalg.eigh(np.cov(colours.T))
    along = colours @ axes[:, 2]
    from_middle = np.abs(along - (along.max() + along.min()) / 2)
    return bool(spreads[1] > _TINTED**2 or np.mean(from_middle > 0.75 * from_middle.max()) < _EXTREME_SHARE)
