"""Recolouring or filling a progress bar or a slider."""

import numpy as np

from nbretouch._imaging.shades import distance, luma, rounded

from ..language.clauses import Step
from ..page import Page
from ..refusal import refusal

_SAME_FILL = 70  # levels
_LEAST_SHARE = 0.15  # of its colour; a track is often faintly tinted


def recolour(page: Page, step: Step) -> str:
    assert step.colour
    meters = page.find(step.target)
    for meter in meters:
        old = meter.colour
        assert old is not None
        crop = page.pixels[meter.box.grown(2).clipped(page.frame).slices]
        tint, own = crop - luma(crop)[..., None], old - luma(old)
        share = np.clip(tint @ own / max(float(own @ own), 1), 0, 1)
        share = np.where(share < _LEAST_SHARE, 0, share)
        crop[:] = rounded(crop + share[..., None] * (np.array(step.colour.rgb) - old))
    return f"made {page.name(meters)} {step.colour.name}"


def fill(page: Page, step: Step) -> str:
    """The filled part and the track are stretched in their middles, so their ends keep their shape."""
    meters, percent = page.find(step.target), int(step.slots["percent"])
    for meter in meters:
        assert meter.colour is not None
        crop = page.pixels[meter.box.slices]
        width, end = meter.box.width, (meter.box.height + 1) // 2
        old = int((distance(crop[len(crop) // 2], meter.colour) < _SAME_FILL).sum())
        new = round(width * percent / 100)
        if percent > 100 or not 2 * end < min(old, new) or old > width - 2 * end:
            raise refusal("The bar is too full or too empty for that to be drawn.")
        new = min(new, width - end)
        filled = [*range(end), *[end] * (new - 2 * end), *range(old - end, old)]
        track = [*range(old, old + 1), *[old + 1] * (width - new - end), *range(width - end, width)]
        crop[:] = crop[:, filled + track[len(filled) + len(track) - width :]]
    return f"filled {page.name(meters)} to {percent}%"
