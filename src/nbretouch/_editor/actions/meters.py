"""Recolouring a progress bar or a slider, whose empty track stays as it is."""

import numpy as np

from nbretouch._imaging.shades import luma, rounded

from ..language.clauses import Step
from ..page import Page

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
