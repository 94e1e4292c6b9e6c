"""Arithmetic on colours, one at a time or a picture's worth."""

from functools import reduce

import cv2
import numpy as np

from .pixels import Array, Pixels, fitted, resized, size_of

LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def rounded(values: Array) -> Array:
    return np.asarray(np.clip(values + 0.5, 0, 255), np.uint8)


def peak(values: Array) -> Array:
    """The largest of three channels; several times quicker than `max(axis=-1)`."""
    return np.asarray(np.maximum(np.maximum(values[..., 0], values[..., 1]), values[..., 2]))


def strongest_channel(pixels: Pixels) -> Array:
    """`peak` for a whole picture of bytes, where this is quicker still."""
    return reduce(cv2.max, cv2.split(np.ascontiguousarray(pixels)))


def vividness(pixels: Pixels) -> Array:
    """`saturation` for a whole picture of bytes."""
    channels = cv2.split(np.ascontiguousarray(pixels))
    return cv2.subtract(reduce(cv2.max, channels), reduce(cv2.min, channels))


def distance(first: Array, second: Array) -> Array:
    """The largest difference in any channel."""
    return peak(np.abs(np.subtract(first, second, dtype=np.float32)))


def luma(colours: Array) -> Array:
    return np.asarray(colours @ LUMA, np.float32)


def chroma(colours: Array) -> Array:
    """What is left of a colour without its grey. Mixing with white, grey or black only scales it."""
    return np.asarray(colours - luma(colours)[..., None])


def saturation(colours: Array) -> Array:
    return np.asarray(peak(colours) + peak(-colours.astype(np.float32)))


def share(mixed: Array, first: Array, second: Array) -> Array:
    """How much of `second` there is in a mix of two colours, from 0 to 1."""
    axis = np.subtract(second, first, dtype=np.float32)
    along = np.einsum("...c,...c", np.subtract(mixed, first, dtype=np.float32), axis)
    return np.asarray(np.clip(along / (np.einsum("...c,...c", axis, axis) + 1e-3), 0, 1))


def mix(first: Array, second: Array, amount: Array) -> Array:
    return np.asarray(first + np.subtract(second, first, dtype=np.float32) * amount[..., None])


def median_colour(colours: Array) -> Array:
    colours = colours.reshape(-1, colours.shape[-1])
    return np.asarray(np.median(colours[:: 1 + len(colours) // 3000], axis=0), np.float32)


def colour_shares(colours: Array, step: int) -> Array:
    """What share each colour has, commonest first, with this many levels taken as one."""
    counts = np.unique(colours // step @ np.array([1 << 16, 1 << 8, 1]), return_counts=True)[1]
    return np.sort(counts)[::-1] / max(1, len(colours))


def close_to(pixels: Array, colour: Array, tolerance: float) -> Array:
    low, high = (tuple(float(level) for level in colour + sign * tolerance) for sign in (-1, 1))
    return np.asarray(cv2.inRange(np.ascontiguousarray(pixels), low, high) > 0)


def backdrop(rgba: Pixels) -> int:
    """The grey that a see-through picture is meant for: white, unless what it draws is itself pale."""
    sample = resized(rgba, fitted(size_of(rgba), (400, 400))).astype(np.float32)
    opacity = sample[..., 3] / 255
    is_pale = opacity.mean() < 0.5 and (luma(sample[..., :3]) * opacity).sum() > 200 * opacity.sum()
    return 0 if is_pale else 255
