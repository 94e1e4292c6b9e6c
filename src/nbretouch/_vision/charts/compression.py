"""A drawing as it was before JPEG compressed it.

JPEG keeps colour at half size and rounds each block's frequencies, so thin lines lose their hue and edges
ripple. Of all the pictures that would have been compressed alike, this looks for one whose flats are level
and whose colour changes only with its brightness, as at the soft edge of a mark.
"""

from functools import partial

import cv2
import numpy as np

from nbretouch._imaging.masks import dilated, eroded
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import LUMA, peak, rounded

from ..text.remembered import Remembered

# The tables of annex K of the JPEG standard, which nearly every encoder scales by its quality.
_BRIGHTNESS_STEPS = np.array(
    [
        [16, 11, 10, 16, 24, 40, 51, 61],
        [12, 12, 14, 19, 26, 58, 60, 55],
        [14, 13, 16, 24, 40, 57, 69, 56],
        [14, 17, 22, 29, 51, 87, 80, 62],
        [18, 22, 37, 56, 68, 109, 103, 77],
        [24, 35, 55, 64, 81, 104, 113, 92],
        [49, 64, 78, 87, 103, 121, 120, 101],
        [72, 92, 95, 98, 112, 100, 103, 99],
    ],
    np.float32,
)
_COLOUR_STEPS = np.full((8, 8), 99, np.float32)
_COLOUR_STEPS[:4, :4] = [[17, 18, 24, 47], [18, 21, 26, 66], [24, 26, 56, 99], [47, 66, 99, 99]]
_TO_PLANES = np.array([LUMA, (np.eye(3)[2] - LUMA) / 1.772, (np.eye(3)[0] - LUMA) / 1.402], np.float32)
_WAVES = cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS).T
_UNBLURRING = (2**0.5 * (8**0.5 - 3) ** np.abs(np.arange(-4, 5))).astype(np.float32)
"""Undoes the blur that a decoder's enlarging leaves in colour that is halved again."""

_USUAL_QUALITY = 85  # of a picture that was cropped or resized since, and no longer shows its steps
_LEAST_FIT, _WHOLE_COLOUR_FIT = 0.24, 0.35
_CLEAN, _RIPPLED = 0.12, 0.5  # shares of the steps beside edges; a page with photographs lies between
_CLIPPING_ROUNDS, _BRIGHTNESS_ROUNDS, _COLOUR_ROUNDS = 4, 2, 8
_BRIGHTNESS_SLACK, _COLOUR_SLACK = 0.4, 0.25  # of a step; rounding errs by half at most, and mostly by less
_WINDOW = 5, 5
_SMEAR = 8  # pixels over which a mark is spread
_RIPPLE, _SLIGHT = 12, 30  # levels; a slight change is added to the picture's own pixel


def jpeg_noise(pixels: Array) -> int:
    """0 for a clean picture. Compression leaves ripples beside edges, where a drawing is level."""
    if min(pixels.shape[:2]) < 8:
        return 0
    grey = cv2.cvtColor(pixels[:1600, :1600], cv2.COLOR_RGB2GRAY)
    steps = cv2.absdiff(grey[::3, 1:], grey[::3, :-1])
    near, next_to = (cv2.dilate(steps, np.ones((1, width), np.uint8)) for width in (7, 3))
    beside = steps[(near > 30) & (next_to < 12)]
    rippled = np.count_nonzero(beside) / (len(beside) + 50)
    return 6 * bool(rippled > _RIPPLED or (rippled > _CLEAN and _quality(grey)))


def _restored(pixels: Array) -> tuple[Array, int]:
    """The picture, and how much of `jpeg_noise` is left in it."""
    height, width = pixels.shape[:2]
    padded = cv2.copyMakeBorder(pixels, 0, -height % 16, 0, -width % 16, cv2.BORDER_REPLICATE)
    brightness, *colours = cv2.split(cv2.transform(_unclipped(padded), _TO_PLANES))
    quality = _quality(brightness) or _USUAL_QUALITY
    brightness = _levelled(brightness, quality)
    planes = cv2.merge([brightness, *_sharpened(colours, brightness, quality)])
    noise = 3 if quality >= _USUAL_QUALITY else 5
    return rounded(cv2.transform(planes, np.linalg.inv(_TO_PLANES))[:height, :width]), noise


restored = Remembered(_restored, 4)


def with_change(source: Array, before: Array, after: Array) -> Array:
    """`source`, changed as its restored pixels were, and without the ripples of what has changed."""
    change = peak(cv2.absdiff(after, before))
    nearby = cv2.dilate(change, np.ones((2 * _SMEAR + 1,) * 2, np.uint8))
    is_level = peak(cv2.morphologyEx(after, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))) < _RIPPLE
    is_ripple = (nearby > 1) & (peak(cv2.absdiff(after, source)) < nearby + _RIPPLE / 2)
    is_ripple &= np.where(nearby > _SLIGHT, is_level, eroded(is_level, 3))
    shifted = cv2.add(source, cv2.subtract(after, before, dtype=cv2.CV_16S), dtype=cv2.CV_8U)
    return np.where((dilated(change > _SLIGHT, 1) | is_ripple)[..., None], after, shifted)


def _unclipped(pixels: Array) -> Array:
    """With the levels past 0 and 255 that the decoder cut off, judged by the smoothness of colour."""
    levels = pixels.astype(np.float32)
    is_coloured = peak(cv2.absdiff(pixels, np.roll(pixels, 1, axis=2))) > 3
    cut = np.flatnonzero(((pixels <= 1) | (pixels >= 254)) & is_coloured[..., None])
    seen = levels.take(cut)
    least, most = np.where(seen > 1, seen, -255), np.where(seen > 1, 510, seen)
    for _ in range(_CLIPPING_ROUNDS):
        colour = cv2.transform(levels, np.eye(3, dtype=np.float32) - LUMA)
        rough = colour.take(cut) - cv2.GaussianBlur(colour, (3, 3), 0).take(cut)
        levels.put(cut, (levels.take(cut) - 1.5 * rough).clip(least, most))
    return levels


def _spectrum(plane: Array, waves: Array = _WAVES) -> Array:
    """Each block of 8 by 8 as its frequencies. The transposed waves turn those back."""
    return np.asarray(waves @ (plane.reshape(-1, 8) @ waves.T).reshape(-1, 8, plane.shape[1])).reshape(
        plane.shape
    )


def _steps(table: Array, quality: int) -> Array:
    percent = 200 - 2 * quality if quality >= 50 else 5000 // quality
    return np.asarray(np.maximum((table * percent + 50) // 100, 1))


def _busy_blocks(plane: Array) -> Array:
    """The frequencies, but for the mean, of some different blocks that are not flat."""
    height, width = len(plane) // 8, plane.shape[1] // 8
    blocks = plane[: 8 * height, : 8 * width].reshape(height, 8, width, 8).swapaxes(1, 2).reshape(-1, 64)
    blocks = blocks[np.ptp(blocks[:, ::3], axis=1) > 6]
    blocks = blocks[:: 1 + len(blocks) // 1000].astype(np.float32)
    blocks = blocks[np.unique(blocks @ np.sqrt(np.arange(64)), return_index=True)[1]]
    return _spectrum(blocks[:: 1 + len(blocks) // 200].reshape(-1, 8)).reshape(-1, 64)[:, 1:]


def _fit(blocks: Array, table: Array, quality: int) -> float:
    """1 if the frequencies are whole multiples of that quality's steps, and about 0 if they are not."""
    multiples = blocks / _steps(table, quality).ravel()[1:]
    multiples = multiples[np.abs(multiples) > 0.75]
    return float(np.cos(2 * np.pi * multiples).sum() / (len(multiples) + 100))


def _quality(brightness: Array) -> int | None:
    blocks = _busy_blocks(brightness)
    fits = {quality: _fit(blocks, _BRIGHTNESS_STEPS, quality) for quality in range(30, 99)}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > _LEAST_FIT else None


def _excess(plane: Array, kept: Array, slack: Array) -> Array:
    """What must be taken from the plane for its frequencies to be within `slack` of those that were kept."""
    gaps = _spectrum(plane) - kept
    return _spectrum(gaps - cv2.max(cv2.min(gaps, slack), -slack), _WAVES.T)


def _tiled(steps: Array, plane: Array) -> Array:
    return np.tile(steps, (len(plane) // 8, plane.shape[1] // 8))


def _levelled(brightness: Array, quality: int) -> Array:
    steps = _steps(_BRIGHTNESS_STEPS, quality)
    kept, slack = _spectrum(brightness), _tiled(_BRIGHTNESS_SLACK * steps, brightness)
    for _ in range(_BRIGHTNESS_ROUNDS):
        brightness = cv2.bilateralFilter(brightness, 7, 0.35 * float(steps.mean()), 7)
        brightness = (brightness - _excess(brightness, kept, slack)).clip(0, 255)
    return brightness


def _halved(plane: Array) -> Array:
    return cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _doubled(plane: Array) -> Array:
    return cv2.resize(plane, None, fx=2, fy=2)


def _as_stored(colours: list[Array], quality: int) -> list[Array]:
    """The colour planes at half size. A few encoders keep them whole, and then nothing has blurred them."""
    halves = [_halved(plane) for plane in colours]
    if _fit(_busy_blocks(colours[0]), _COLOUR_STEPS, quality) > _WHOLE_COLOUR_FIT:
        return halves
    return [cv2.sepFilter2D(half, -1, _UNBLURRING, _UNBLURRING) for half in halves]


def _sharpened(colours: list[Array], brightness: Array, quality: int) -> list[Array]:
    """In each window, colour is fitted as a straight function of brightness. Windows that fit well decide."""
    mean = partial(cv2.blur, ksize=_WINDOW)
    kept = [_spectrum(plane) for plane in _as_stored(colours, quality)]
    slack = _tiled(_COLOUR_SLACK * _steps(_COLOUR_STEPS, quality), kept[0])
    middle = mean(brightness)
    variance = mean(brightness * brightness) - middle * middle + 10
    for _ in range(_COLOUR_ROUNDS):
        fits, misfit = [], 10 + 0.02 * variance
        for plane, frequencies in zip(colours, kept, strict=True):
            plane = plane - _doubled(1.5 * _excess(_halved(plane), frequencies, slack))  # doubling weakens it
            usual = mean(plane)
            covariance = mean(plane * brightness) - usual * middle
            slope = covariance / variance
            misfit += mean(plane * plane) - usual * usual - slope * covariance
            fits.append((slope, usual - slope * middle))
        weight = 1 / (misfit * misfit)
        total = mean(weight)
        colours = [(mean(slope * weight) * brightness + mean(base * weight)) / total for slope, base in fits]
    return colours
