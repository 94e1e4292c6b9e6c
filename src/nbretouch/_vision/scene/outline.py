"""The rounded rectangle that a browser drew, recovered to a fraction of a pixel."""

from dataclasses import dataclass, replace

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import eroded
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance, luma, median_colour, mix, share

from .ranks import median


@dataclass(frozen=True, eq=False)
class Outline:
    """`edges` are left, top, right and bottom, border included. `radii` go clockwise from the top left."""

    edges: tuple[float, ...]
    radii: tuple[float, ...]
    border: Array | None
    border_width: float
    outside: Array

    @property
    def box(self) -> Box:
        left, top, right, bottom = self.edges
        return Box(int(left + 0.2), int(top + 0.2), int(right + 0.8), int(bottom + 0.8))

    def depth(self, area: Box) -> Array:
        """How far inside the outline each pixel of `area` is; negative outside."""
        left, top, right, bottom = self.edges
        x = np.arange(area.left, area.right, dtype=np.float32) + 0.5
        y = np.arange(area.top, area.bottom, dtype=np.float32)[:, None] + 0.5
        across, down = np.minimum(x - left, right - x), np.minimum(y - top, bottom - y)
        depth = np.minimum(across, down)
        is_left, is_top = x < (left + right) / 2, y[:, 0] < (top + bottom) / 2
        corners = (is_top, is_left), (is_top, ~is_left), (~is_top, ~is_left), (~is_top, is_left)
        for radius, (rows, columns) in zip(self.radii, corners, strict=True):
            rows, columns = rows & (down[:, 0] < radius), columns & (across < radius)
            depth[np.ix_(rows, columns)] = radius - np.hypot(radius - across[columns], radius - down[rows])
        return np.asarray(depth)


def cover(depth: Array) -> Array:
    """How much of a pixel a shape covers, from how deep inside it the pixel lies."""
    return np.asarray(np.clip(depth + 0.5, 0, 1))


def fit_outline(pixels: Array, box: Box, solid: Array, unit: int, noise: float) -> Outline | None:
    """The outline of the fill that `solid` marks in `box`, or None if it is no rounded rectangle."""
    if min(box.size) < 8:
        return None
    profiles = [side_profile(pixels, box, side, unit) for side in range(4)]
    ground = median_colour(np.array([profile[-2:] for profile in profiles]))
    sides = [_read_side(_up_to_ground(profile, ground, noise), noise) for profile in profiles]
    borders = [(colour, outer - inner) for inner, outer, colour, _ in sides if colour is not None]
    has_border = len(borders) >= 3
    width = float(np.median([width for _, width in borders])) if has_border else 0.0
    fill = median_colour(pixels[box.slices][::2, ::2])
    # A line along one or two sides is the element's own only if it is a shade of its fill.
    reach = [
        outer
        if colour is None
        or has_border
        or 2 * distance(colour, fill) < distance(colour, np.stack([beyond, ground])).min()
        else inner
        for inner, outer, colour, beyond in sides
    ]
    if has_border:  # only the bottom is ever thicker; elsewhere that would be a close neighbour
        reach[:3] = [
            min(outer, min(side[0], 1 + 6 * (noise > 2)) + width + 0.5)
            for outer, side in zip(reach[:3], sides, strict=False)
        ]
    border = np.median([colour for colour, _ in borders], axis=0).astype(np.float32) if has_border else None
    if border is not None:  # a faint border is passed over for a strong one that belongs to a neighbour
        is_foreign = [
            side[0] > 2 and side[2] is not None and distance(side[2], border) > 60 for side in sides
        ]
        reach = [min(own, reach[side - 2]) if is_foreign[side] else own for side, own in enumerate(reach)]
    edges = box.left - reach[0], box.top - reach[1], box.right + reach[2], box.bottom + reach[3]
    outside = np.median([side[3] for side in sides], axis=0).astype(np.float32)
    outline = Outline(edges, (0.0,) * 4, border, width, outside)
    radii = [_corner_radius(pixels, outline, solid, fill, corner, noise > 2) for corner in range(4)]
    ordered, usual = sorted(radii), float(np.median(radii))
    is_uneven = ordered[2] - ordered[1] > 2 + usual / 4 or (
        noise <= 2 and ordered[3] - ordered[0] > 4 + usual / 3
    )
    # Tabs and grouped buttons have uneven corners.
    outline = replace(outline, radii=tuple(radii) if is_uneven else (usual,) * 4)
    depth = outline.depth(box) - width
    # Compression blotches colour near an edge, so there the fill may stop well short of it.
    misfits = ((depth > (2 if noise <= 2 else 7)) & ~solid).sum() + ((depth < -2.5) & eroded(solid, 1)).sum()
    return outline if misfits <= (0.1 if noise <= 2 else 0.4) * (box.width + box.height) else None


_LEAD = 3  # pixels of fill at the start of each profile


def side_profile(pixels: Array, box: Box, side: int, unit: int) -> Array:
    """The colours met on the way out through the middle of one side."""
    steps = np.arange(-_LEAD, 5 + max(3, unit // 4))
    start = (box.left - 1, box.top - 1, box.right, box.bottom)[side]
    path = start + (steps if side >= 2 else -steps)
    half = 1 + min(box.size) // 14
    if side % 2:
        centre = (box.left + box.right) // 2
        strip = pixels[path.clip(0, len(pixels) - 1), centre - half : centre + half]
        return median(strip, axis=1)
    centre = (box.top + box.bottom) // 2
    strip = pixels[centre - half : centre + half, path.clip(0, pixels.shape[1] - 1)]
    return median(strip, axis=0)


def _up_to_ground(profile: Array, ground: Array, noise: float) -> Array:
    """Whatever lies beyond a stretch of bare ground is a neighbour, however close, and is left out."""
    tolerance = 2 + noise / 2
    has_left = np.maximum.accumulate(distance(profile, profile[0])) > 2 * tolerance
    is_bare = has_left & (distance(profile, ground) <= tolerance)
    is_past = np.maximum.accumulate(np.append(False, is_bare[1:] & is_bare[:-1]))
    return np.where(is_past[:, None], ground, profile)


def _read_side(profile: Array, noise: float) -> tuple[float, float, Array | None, Array]:
    """How far out the fill and then the border end, the border's colour, and the colour outside."""
    is_lossy = noise > 2
    sharp = profile
    if is_lossy and np.ptp(luma(profile[:6])) > 0.3 * distance(profile[:6], profile[0]).max():
        sharp = np.repeat(luma(profile)[:, None], 3, axis=1)
    steps = distance(sharp[1:], sharp[:-1])
    jumps = np.flatnonzero(steps[:-1] >= max(3, (0.3 if is_lossy else 0.07) * steps[: _LEAD + 3].max()))
    if not len(jumps):
        return 0, 0, None, profile[-1]
    last = int(jumps[0])
    shadow = next(
        (i for i in range(last + 1, len(steps) - 2) if _starts_shadow(profile[i:], is_lossy)), len(steps)
    )
    jumps = jumps[jumps < shadow]
    for jump in jumps[1:]:  # a border is one band; anything after a second plateau is a neighbour
        if jump - last > 1 and last - jumps[0] > 1:
            break
        last = int(jump)
    end = min(last + 1 + is_lossy, len(profile) - 1)
    fill, outside, between = sharp[0], sharp[end], sharp[: last + 1]
    stray = distance(between, mix(fill, outside, share(between, fill, outside)))
    allowance = 7 + (noise / 2 + 0.15 * distance(fill, outside) if is_lossy else 0)
    is_band = last - jumps[0] >= 2 and steps[jumps[0] + 1 : last].min() < 2 + noise / 4
    beyond = profile[-1]
    if last > jumps[0] and (stray.max() > allowance or is_band):
        index = int(stray.argmax()) if stray.max() > allowance else int(jumps[0] + last + 1) // 2
        inner = index - float(share(sharp[:index], fill, sharp[index]).sum()) - _LEAD
        if distance(profile[index], beyond) < 3 < distance(fill, beyond):  # a gap, then a focus ring
            return _snapped(inner, is_lossy), _snapped(inner, is_lossy), None, beyond
        outer = index + float(share(sharp[index:end], outside, sharp[index]).sum()) - _LEAD
        return _snapped(inner, is_lossy), _snapped(outer, is_lossy), profile[index], beyond
    edge = _snapped(float(share(sharp[:end], outside, fill).sum()) - _LEAD, is_lossy)
    return edge, edge, None, beyond


def _starts_shadow(colours: Array, is_lossy: bool) -> bool:
    """A shadow fades over several pixels, where a border just ends. In a JPEG, so does any colour."""
    ground, steps = colours[3], np.diff(colours[:4], axis=0)
    is_grey = distance(colours[0], ground * luma(colours[0]) / max(float(luma(ground)), 1)) < 14
    channel = np.abs(steps[0]).argmax()
    first, second, third = luma(steps) if is_lossy else steps[:, channel] * np.sign(steps[0, channel])
    is_gradual = first > 0 and 0.22 * first < second and max(second, third) < 4 + 2 * first
    return bool((is_grey or not is_lossy) and is_gradual and third > (2.4 if is_lossy else 0.9))


def _snapped(position: float, is_lossy: bool) -> float:
    """Browsers put edges on whole pixels, so a near miss is noise."""
    return round(position) if abs(position - round(position)) < (0.35 if is_lossy else 0.12) else position


def _corner_radius(
    pixels: Array, outline: Outline, solid: Array, fill: Array, corner: int, is_lossy: bool
) -> float:
    """A guess from how much of the corner is missing, then the nearby radius that best redraws it."""
    turn = np.s_[:: 1 if corner < 2 else -1, :: 1 if corner in (0, 3) else -1]
    left, top, right, bottom = outline.edges
    limit = min(right - left, bottom - top) / 2
    guess = min(limit, int(solid[turn].diagonal().argmax()) / (1 - 0.5**0.5) + outline.border_width)
    outer = outline.box.clipped(bounds(pixels))
    size = int(min(guess + 6 + 6 * is_lossy, min(outer.size) / 2))
    patch = pixels[outer.slices][turn][:size, :size].astype(np.float32)
    x = np.arange(size) + 0.5 - (left - outer.left if corner in (0, 3) else outer.right - right)
    y = np.arange(size)[:, None] + 0.5 - (top - outer.top if corner < 2 else outer.bottom - bottom)
    inner = patch[np.hypot(size - x, size - y) < 0.8 * size]
    fill = median_colour(inner) if len(inner) and size > 8 else fill  # on a gradient, each corner has its own
    outside = patch[0, 0] if guess > 4 and not is_lossy else outline.outside

    if outline.border is None and distance(fill, outside) < 20:  # white on white: only the mask knows
        return max(0.0, guess - 1)

    def error(radius: float) -> float:
        depth = radius - np.hypot(np.maximum(radius - x, 0), np.maximum(radius - y, 0))
        depth = np.where((x < radius) & (y < radius), depth, np.minimum(x, y))
        drawn = mix(outside, fill if outline.border is None else outline.border, cover(depth))
        return float(np.square(mix(drawn, fill, cover(depth - outline.border_width)) - patch).sum())

    reach = np.arange(-24, 11, 2) if is_lossy else np.arange(-9, 4, 1.5)
    coarse = min(np.unique(np.clip(guess + reach, 0, limit)).tolist(), key=error)
    return float(min(np.clip(coarse + np.array([0, -1, -0.5, 0.5, 1]), 0, limit).tolist(), key=error))
