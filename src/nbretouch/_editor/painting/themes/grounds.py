"""Bright grounds, which would be kept for their colour, made pale so that they darken."""

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import (
    as_bytes,
    dilated,
    extent,
    outline_box,
    outlines,
)
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import close_to, distance, luma, median_colour, mix, rounded, saturation
from nbretouch._vision.charts.compression import jpeg_noise

from ..palette import hue_gap, hue_of, rehued
from .kept import PALE

_BRIGHT_GROUND = 0.12  # the share of the page from which a bright colour is a ground, and not a banner
_LEAST_COLOUR = 40  # levels from grey
_WASH = (0, 120, 145, 255), (0, 120, 222, 255)  # a wallpaper's brightness, before and after
_GRADIENT = 24  # levels by which a bright ground may vary


def without_bright_ground(pixels: Array, photographs: Array, unit: int) -> tuple[Array, Array]:
    """The page with such a ground as a pale tint of it, and the photographs that are no wallpaper."""
    sample = np.ascontiguousarray(pixels[::8, ::8])
    is_bright = (luma(sample) > PALE) & (saturation(sample) > _LEAST_COLOUR)
    if is_bright.mean() < _BRIGHT_GROUND or not _spans_page(is_bright):
        return pixels, photographs
    colour = median_colour(sample[is_bright])
    if _is_wallpaper(sample, photographs[::8, ::8], colour):
        return _washed_out(pixels, extent(photographs)), np.zeros_like(photographs)
    if saturation(colour) <= 255 - PALE:  # too dull to be exchanged by its hue
        washed = _washed_out(pixels, extent(is_bright).grown(1).scaled(8).clipped(bounds(pixels)))
        is_own = dilated(_has_hue(pixels, colour), 2) & ~photographs
        return np.where(is_own[..., None], washed, pixels), photographs
    pale = mix(np.full(3, 246), colour, np.array(0.07))
    result, own = rehued(pixels, [colour], pale, ~photographs, jpeg_noise(pixels))
    if own.mean() <= _BRIGHT_GROUND:
        return pixels, photographs
    # What is left of a gradient would show as bands, since the dark theme stretches the palest greys.
    is_tint = close_to(pixels, np.full(3, 255), 0.6 * float(saturation(colour)))
    result[own & close_to(result, pale, _GRADIENT) & ~is_tint] = rounded(pale)
    return result, photographs


def _spans_page(mask: Array) -> bool:
    """As a ground does, and the bars of a chart do not."""
    return any(
        outline_box(shape).area > 2 * _BRIGHT_GROUND * mask.size for shape in outlines(dilated(mask, 1))
    )


def _is_wallpaper(sample: Array, photographs: Array, colour: Array) -> bool:
    """Whether a picture as wide as the page is soft and in that one hue, with nothing to be seen in it."""
    if photographs.mean() < 2 * _BRIGHT_GROUND or photographs.mean(axis=1).max() < 0.95:
        return False
    coloured = photographs & (saturation(sample) > _LEAST_COLOUR / 2)
    detail = distance(sample, cv2.blur(sample, (3, 3)))[coloured]
    return bool(coloured.any() and _has_hue(sample, colour)[coloured].mean() > 0.9 and np.median(detail) < 4)


def _has_hue(pixels: Array, colour: Array) -> Array:
    hues, strengths, _ = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV))
    is_own = as_bytes(hue_gap(2 * np.arange(256), hue_of(colour)) < 15)
    return np.asarray(cv2.LUT(hues, is_own).view(bool) & (strengths > 15))


def _washed_out(pixels: Array, box: Box) -> Array:
    """In that box, all that is light becomes a faint pattern. Writing and dark bars stay as they are."""
    crop, result = np.ascontiguousarray(pixels[box.slices]), pixels.copy()
    grey = cv2.cvtColor(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    vividness = cv2.cvtColor(cv2.cvtColor(cv2.absdiff(crop, grey), cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    lifted = cv2.LUT(cv2.add(grey, vividness), rounded(np.interp(np.arange(256), *_WASH)))
    result[box.slices] = cv2.add(
        lifted, cv2.addWeighted(crop, 0.3, grey, -0.3, 0, dtype=cv2.CV_16S), dtype=cv2.CV_8U
    )
    return result
