"""How far an element's shadow reaches."""

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance, luma
from nbretouch._vision.scene.ink import LOSSY_NOISE


def halo(pixels: Array, box: Box, unit: int, noise: float) -> Box:
    """`box` with its shadow or glow: outwards for as long as the ground keeps changing gently."""
    limit = 3 * unit
    frame = bounds(pixels)
    rows, columns = box.grown(0, -(box.height // 3)).slices[0], box.grown(-(box.width // 3), 0).slices[1]
    strips = (
        pixels[rows, max(0, box.left - limit) : max(0, box.left)][:, ::-1].swapaxes(0, 1),
        pixels[max(0, box.top - limit) : max(0, box.top), columns][::-1],
        pixels[rows, box.right : box.right + limit].swapaxes(0, 1),
        pixels[box.bottom : box.bottom + limit, columns],
    )
    left, top, right, bottom = (_fading_reach(strip, unit, noise) for strip in strips)
    return Box(box.left - left, box.top - top, box.right + right, box.bottom + bottom).clipped(frame)


def _fading_reach(strip: Array, unit: int, noise: float) -> int:
    if len(strip) < 3:
        return len(strip)
    profile = np.median(strip[:, :: 1 + strip.shape[1] // 24], axis=1)
    is_lossy = noise > LOSSY_NOISE
    if is_lossy:  # colour smears much further than brightness does, and would pass for a shadow
        profile = np.repeat(luma(profile)[:, None], 3, axis=1)
    steps = distance(profile[1:], profile[:-1])
    edges = [i for i in range(2, len(steps)) if steps[i] > 2 + 2 * is_lossy + 2 * steps[i - 2 : i].max()]
    profile = profile[: edges[0] + 1] if edges else profile
    stride = min(max(3, unit // 2), len(profile) - 1)
    change = distance(profile[stride:], profile[:-stride])
    # A gradient never quite settles.
    settled = int((change <= change.min() + (2 if is_lossy else 0)).argmax())
    return min(max(round(1.3 * settled) + 1, 7 * is_lossy), len(profile) - 1)
