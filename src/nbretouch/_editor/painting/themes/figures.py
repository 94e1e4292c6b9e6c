"""A chart in the other theme, with each series still one colour."""

from itertools import combinations

import numpy as np

from nbretouch._imaging.colours import contrast_ratio, rgb_of, shaded
from nbretouch._imaging.masks import (
    filled,
    opened,
    outlines,
)
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import close_to, distance, luma, mix, rounded, saturation
from nbretouch._vision.charts import Chart

from .mirroring import TEXT, mirrored

_LEAST_CONTRAST = 2.6  # of a series with its ground


def switched_figure(chart: Chart, to_dark: bool) -> Array:
    """Every grey is mirrored. A series keeps its colour, unless that would be lost on the new ground."""

    def turned(pixels: Array) -> Array:
        stops = ((0, 255), (TEXT + 6, 24)) if to_dark else ((0, 30, 255), (255, 250, 20))
        curve = rounded(np.interp(np.arange(256), *stops))
        return mirrored(pixels, curve)

    if chart.has_colour_scale:  # any colour may be a value, so plots and colour bars stay as they are
        kept = opened(
            filled(outlines(~close_to(chart.pixels, chart.paper, 6)), bounds(chart.pixels)), 2 * chart.stroke
        )
        return np.where(kept[..., None], chart.pixels, turned(chart.pixels))
    layers = chart.layers
    old = layers.mixtures.colours
    new = turned(rounded(old)[None])[0].astype(np.float32)
    ground = turned(rounded(chart.ground)[None, None])[0, 0]
    for index in (*layers.grids, layers.edging):  # what was lighter than the panel is so still
        if luma(old[index]) > luma(chart.ground) + 2 and to_dark:
            new[index] = ground + (1.3 * (old[index] - chart.ground).max() if index in layers.grids else 0)
    for share_of_lift in (1, 0.5, 0):
        for series in chart.series:
            if saturation(series.colour) > 25:
                visible = _visible(series.colour, ground, to_dark)
                new[series.index] = mix(series.colour, visible, np.array(share_of_lift))
        pairs = combinations([series.index for series in chart.series], 2)
        if all(distance(new[a], new[b]) > min(30, distance(old[a], old[b]) / 2) for a, b in pairs):
            break
    return layers.mixtures.repainted(new, bounds(chart.pixels).slices)


def _visible(colour: Array, ground: Array, to_dark: bool) -> Array:
    least = _LEAST_CONTRAST if to_dark else _LEAST_CONTRAST**0.85
    shades = (shaded(rgb_of(colour), amount / 20 * (1 if to_dark else -1)) for amount in range(21))
    return np.array(next(rgb for rgb in shades if contrast_ratio(rgb, rgb_of(ground)) >= least))
