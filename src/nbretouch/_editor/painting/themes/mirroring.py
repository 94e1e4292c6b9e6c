"""Trading light for dark in every pixel, and the curves that say how far."""

from collections.abc import Sequence
from functools import reduce

import cv2
import numpy as np

from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import rounded

_SURFACE, _BELOW_SURFACE, TEXT = 34, 20, 236
_NEED = rounded(140.0 - np.arange(256))
"""By brightness: how much lighter a colour must become to be read on a dark ground."""
_FREEDOM = rounded(np.interp(np.arange(256), (0, 50, 130), (255, 130, 0)))
"""By vividness: how much lighter than that it may become."""


def lightness_of(channels: Sequence[Array]) -> Array:
    return cv2.addWeighted(reduce(cv2.min, channels), 0.5, reduce(cv2.max, channels), 0.5, 0)


def mirrored(pixels: Array, curve: Array) -> Array:
    """Mirroring lightness leaves hue and vividness alone, and keeps the soft edges of letters soft."""
    channels = cv2.split(pixels)
    brightness = cv2.cvtColor(np.ascontiguousarray(pixels), cv2.COLOR_RGB2GRAY)
    # Blue is darker than its lightness says, and yellow is lighter. Neither may end up dim.
    by_lightness, by_brightness = (
        cv2.subtract(cv2.LUT(each, curve), each, dtype=cv2.CV_16S)
        for each in (lightness_of(channels), brightness)
    )
    change = cv2.max(by_lightness, by_brightness)
    # A vivid colour that shows well on dark stays as it is, so its strokes match its solid areas.
    greyness = cv2.LUT(cv2.subtract(reduce(cv2.max, channels), reduce(cv2.min, channels)), _FREEDOM)
    change = cv2.min(change, cv2.add(cv2.LUT(brightness, _NEED), greyness, dtype=cv2.CV_16S))
    return cv2.merge([cv2.add(channel, change, dtype=cv2.CV_8U) for channel in channels])


def dark_curve(lightness: Array) -> Array:
    """White cards on an off-white page stay the lighter of the two, as they do in a real dark theme."""
    counts = np.bincount(lightness, minlength=256) / max(1, len(lightness))
    page = 225 + int(counts[225:252].argmax())
    if counts[page - 1 : page + 2].sum() > 0.08 and counts[253:].sum() > 0.04:
        stops = [
            (0, TEXT + 10),
            (30, TEXT),
            (128, 168),
            (page - 16, 62),
            (page - 3, _BELOW_SURFACE),
            (min(page + 2, 252), _BELOW_SURFACE),
            (253, _SURFACE),
            (255, _SURFACE),
        ]
    else:
        stops = [(0, TEXT + 10), (30, TEXT), (128, 168), (215, 72), (255, 24)]
    return rounded(np.interp(np.arange(256), np.array(stops)[:, 0], np.array(stops)[:, 1]))


def light_curve(lightness: Array) -> Array:
    """In the negative. The darkest surface becomes off-white, and cards that were lighter become white."""
    counts = np.convolve(np.bincount(lightness, minlength=256) / max(1, len(lightness)), np.ones(3), "same")
    levels = 170 + np.flatnonzero(counts[170:] > 0.06)
    page, card = (int(levels[-1]), int(levels[0])) if len(levels) else (235, 235)
    stops = [(0, TEXT + 4), (40, TEXT - 12), (128, 130), (card - 22, 32), (card, 0)]
    stops += [(card + 2, 0), (page - 2, 10), (256, 10)] if page - card > 6 else [(256, 0)]
    return rounded(np.interp(np.arange(256), np.array(stops)[:, 0], np.array(stops)[:, 1]))
