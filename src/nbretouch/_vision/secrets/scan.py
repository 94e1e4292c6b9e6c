"""The scan of a picture: its text and its codes are read, and the rules judge both."""

import functools
import re
from collections.abc import Sequence

import cv2
import numpy as np

from nbretouch._core import threads
from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array, Pixels, bounds

from ..text import require_readable
from ..text.reader import Reader
from .codes import secret_codes
from .context import read_around
from .layout import TextLayout
from .rules import Finding, Wanted, find_in_layout

_GREYEST_COVER, _LIGHTEST_COVER = 24, 175  # the spread between channels, and the lightest one
_STANDS_OUT = 10  # grey levels between a cover and the ground


def find_sensitive(
    pixels: Pixels,
    *,
    personal: bool = False,
    patterns: Sequence[re.Pattern[str]] = (),
    within: Box | None = None,
) -> list[Finding]:
    """The secrets that a picture shows, its personal details if asked, and whatever `patterns` match.

    With `within`, only those that touch that box, for which less of the picture has to be read.
    """
    for pattern in patterns:
        require_readable(pattern)
    wanted, whole = Wanted(personal, patterns), bounds(pixels)
    reader = Reader(pixels)
    rgb = reader.rgb
    codes = threads.start(secret_codes, rgb, within or whole, wanted)
    if within is None or within.clipped(whole) == whole:
        reader.read([whole])
    else:
        read_around(reader, within, wanted)
    layout = TextLayout(reader.lines, functools.partial(_holds_cover, rgb))
    findings = [
        Finding(finding.kind, tuple(box.clipped(whole) for box in finding.boxes))
        for finding in find_in_layout(layout, wanted, reader.unread) + codes.result()
        if any(box.touches(within or whole) for box in finding.boxes)
    ]
    return sorted(findings, key=lambda finding: (finding.boxes[0].top, finding.boxes[0].left))


def _holds_cover(rgb: Array, box: Box, beside: Sequence[Box]) -> bool:
    """Whether `box` holds a grey or black bar that is unlike the ground of the lines `beside` it."""
    height = beside[0].height
    around = box.grown(0, 3 * height).clipped(bounds(rgb))
    if not box.touches(around):
        return False
    lightest, darkest = rgb[around.slices].max(2), rgb[around.slices].min(2)
    bar = (lightest - darkest <= _GREYEST_COVER) & (lightest <= _LIGHTEST_COVER)
    for line in beside:
        ground = np.median(rgb[line.grown(0, height // 4).clipped(bounds(rgb)).slices].max(2))
        bar &= np.abs(lightest - ground) >= _STANDS_OUT
    bar[:, bar.all(0)] = False  # a panel, or the page behind a card
    inside = np.ascontiguousarray(bar[box.moved(-around.left, -around.top).slices]).view(np.uint8)
    least = np.ones((max(round(0.7 * height), 1), 2 * height), np.uint8)
    return bool(cv2.erode(inside, least, borderValue=(0,)).any())
