"""What a change of theme keeps, fitted to the edges that the page itself has drawn."""

from collections.abc import Sequence

import numpy as np

from nbretouch._imaging.masks import dilated, eroded, extent, labelled, within
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import colour_shares, distance, saturation
from nbretouch._vision.objects.patches import photographs as busy_patches
from nbretouch._vision.scene.blocks import Block, find_blocks, steps_in

_SMALLEST, _LARGEST_PORTRAIT, _WIDEST_SHADOW = 2.5, 16, 8  # units
_LEAST_OF_PORTRAIT, _TWO_TONE = 0.2, 0.8
_SHADE, _GREYISH, _VIVID, _SOFT_EDGE = 170, 30, 110, 8  # levels


def frames_in(pixels: Array, unit: int, is_lossy: bool) -> list[Block]:
    blocks = find_blocks(pixels, steps_in(pixels), [], round(1.4 * unit), is_lossy)
    most = bounds(pixels).area / 4
    return [it for it in blocks if min(it.box.size) > _SMALLEST * unit and it.box.area < most]


def framed_photographs(pixels: Array, photographs: Array, frames: Sequence[Block], unit: int) -> Array:
    """Without the shadow that one casts, and with a portrait whose backdrop is as pale as the page."""
    mask = photographs.copy()
    for frame in frames:
        box = frame.box
        if photographs[box.slices][frame.solid].mean() > 0.9:
            _trim(pixels, mask, frame, unit)
        elif abs(box.width - box.height) < unit and box.width < _LARGEST_PORTRAIT * unit:
            patches = busy_patches(np.ascontiguousarray(pixels[box.slices]))
            is_letter = colour_shares(pixels[box.slices][frame.solid], 24)[:2].sum() > _TWO_TONE
            if not is_letter and any(patch.area > _LEAST_OF_PORTRAIT * box.area for patch in patches):
                mask[box.slices] |= frame.solid
    return mask


def _trim(pixels: Array, mask: Array, frame: Block, unit: int) -> None:
    area = frame.box.grown(_WIDEST_SHADOW * unit).clipped(bounds(pixels))
    labels, own = labelled(mask[area.slices])[0], np.zeros(area.size[::-1], bool)
    own[within(frame.box, area)] = frame.solid
    whole = labels == np.bincount(labels[own]).argmax()
    beyond = pixels[area.slices][whole & ~dilated(own, 2)]
    if len(beyond) and extent(whole).size != area.size:
        is_shade = (beyond.min(axis=1) > _SHADE) & (saturation(beyond) < _GREYISH)
        mask[area.slices] &= ~(whole & ~own) | (is_shade.mean() < 0.95)


def with_whole_frames(pixels: Array, kept: Array, frames: Sequence[Block]) -> Array:
    """With an icon's coloured tile, and the rest of a card that shades from a strong colour to a pale one."""
    mask = kept.copy()
    for frame in frames:
        crop, own = pixels[frame.box.slices], kept[frame.box.slices]
        share = own[frame.solid].mean()
        if share <= 0.2 and (saturation(crop[::2, ::2]) > _VIVID).mean() > 0.7:
            mask[frame.box.slices] |= frame.solid
        elif 0.2 < share < 0.97:
            tear = (own[:, 2:] != own[:, :-2]) & eroded(np.pad(frame.solid, 4), 4)[4:-4, 5:-5]
            if tear.any() and np.median(distance(crop[:, 2:], crop[:, :-2])[tear]) < _SOFT_EDGE:
                mask[frame.box.slices] |= frame.solid
    return mask
