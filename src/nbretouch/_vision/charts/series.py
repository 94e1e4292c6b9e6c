"""The colours that a chart's data is drawn in, and where each of them is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product

import cv2
import numpy as np

from nbretouch._imaging.masks import as_bytes, components, dilated, opened, positions
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import chroma, distance, luma, peak

from .colours import VIVID, along, commonest, is_grey, off_grey
from .legends import Entry

MOST_SERIES = 20
SAME_COLOUR = 10
"""Two swatches this close are of one colour."""
TRANSLUCENT = 0.9
"""A series of less opacity than this shows what lies under it."""
_MOST_LAYERS = 7
_SAME_STRETCH = 0.1
_SAME_SWATCH = 0.12  # of a swatch's strength
_LEAST_BAND = 0.15  # of the sampled pixels
_SHIFTED_HUE, _SHIFTED_BRIGHTNESS = 40, 7  # levels
_GRID_SHOWING = 30  # levels
_FEWEST_PIXELS = 14  # of an unnamed series


@dataclass(frozen=True, eq=False)
class Samples:
    """The pixels that are no blend of their neighbours: the insides of marks, and the ridges of lines."""

    where: tuple[Array, ...]
    rows: Array
    """Each pixel's row in the arrays below."""
    colours: Array
    counts: Array
    level_counts: Array
    """How many of them have neighbours of the same colour."""


def sample(pixels: Array, allowed: Array, noise: int) -> Samples:
    where = positions(allowed)
    padded = cv2.copyMakeBorder(pixels, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    is_level = peak(cv2.morphologyEx(padded, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))) <= 1 + noise
    width, flat = padded.shape[1], padded.reshape(-1, 3)
    index = (where[0] + 1) * width + where[1] + 1
    level = is_level.ravel()[index]
    is_pure = level.copy()
    uneven = index[~level]
    own = flat[uneven].astype(np.float32)
    is_slope = np.zeros(len(uneven), bool)
    for step in (1, width):
        before, after = own - flat[uneven - step], flat[uneven + step] - own
        is_steep = np.minimum(peak(np.abs(before)), peak(np.abs(after))) > 8 + noise
        is_slope |= is_steep & (np.einsum("nc,nc->n", before, after) > 0)
    is_pure[~level] = ~is_slope
    found = flat[index[is_pure]]
    keys = found.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    kinds, inverse = np.unique(keys[starts], return_inverse=True)
    rows = np.repeat(inverse, np.diff(starts, append=len(keys)))
    colours = np.column_stack([kinds >> 16, kinds >> 8 & 255, kinds & 255]).astype(np.float32)
    counts, level_counts = (np.bincount(each, minlength=len(kinds)) for each in (rows, rows[level[is_pure]]))
    return Samples((where[0][is_pure], where[1][is_pure]), rows, colours, counts, level_counts)


def series_colours(
    samples: Samples, entries: Sequence[Entry], ground: Array, noise: int
) -> tuple[list[Array], list[float]]:
    """The true colour and the opacity of each entry's series, and then of any series without an entry."""
    seen = [_on_ground(samples, entry, ground) for entry in entries]
    if noise:
        seen = [_as_drawn(samples, colour, seen) for colour in seen]
    colours, opacities = _undiluted(samples, seen, ground, noise)
    others = _unnamed(samples, colours, opacities, ground, noise)
    more = _undiluted(samples, others, ground, noise)
    return colours + more[0], opacities + more[1]


def _on_ground(samples: Samples, entry: Entry, ground: Array) -> Array:
    """A translucent swatch looks different on the legend's face than its series does in the plot."""
    if distance(entry.face, ground) < 2:
        return entry.colour
    options = entry.colour + np.linspace(0, 0.9, 19, dtype=np.float32)[:, None] * (ground - entry.face)
    level = samples.level_counts > 0
    fits = np.maximum(3 - distance(samples.colours[level], options[:, None]), 0) @ samples.level_counts[level]
    return np.asarray(options[fits.argmax()] if fits.max() > 3 * fits[0] + 100 else entry.colour)


def _as_drawn(samples: Samples, swatch: Array, swatches: list[Array]) -> Array:
    """JPEG shifts the hue of a small swatch, though not its brightness. The data has more pixels to go by."""
    away = distance(samples.colours, np.array(swatches)[:, None])
    own = distance(samples.colours, swatch)
    is_near = (own <= away.min(axis=0)) & (own < _SHIFTED_HUE)
    is_near &= np.abs(luma(samples.colours - swatch)) < _SHIFTED_BRIGHTNESS
    colours, counts = samples.colours[is_near], (samples.counts + samples.level_counts)[is_near]
    if counts.sum() < _FEWEST_PIXELS:
        return swatch
    colour = swatch
    for spread in (20, 12, 8, 5, 3):
        weights = counts / (1 + (distance(colours, colour) / spread) ** 4)
        colour = weights @ colours / weights.sum()
    return colour.astype(np.float32)


def _undiluted(
    samples: Samples, seen: list[Array], ground: Array, noise: int
) -> tuple[list[Array], list[float]]:
    """Outlines and thick lines show more of a colour than fills and thin swatches do."""
    shared = _shared_opacity(
        samples, [colour for colour in seen if not is_grey(colour, ground)], ground, noise
    )
    colours, opacities = [], []
    for colour in seen:
        amounts, beside = along(samples.colours, ground, colour)
        is_own = (beside < (2 + noise) * amounts) & (amounts > 0.9)
        shares_hue = any(
            it is not colour and along(it, ground, colour)[1] < alike_within(it, ground, noise) for it in seen
        )
        stretch = 1 / shared
        if is_own.any() and not _is_dull(colour, ground, noise) and not shares_hue:
            ranked = np.sort(np.repeat(amounts[is_own], np.minimum(samples.counts[is_own], 9)))
            stretch = max(stretch, float(ranked[-min(len(ranked), 6 + len(ranked) * noise // 40)]))
        stretch = min(stretch, _room(colour, ground)) if stretch > 1.02 + noise / 50 else 1
        fills = samples.level_counts[is_own & (amounts < 1.1)].sum() > 0.08 * samples.counts[is_own].sum()
        colours.append((ground + stretch * (colour - ground)).clip(0, 255).astype(np.float32))
        opacities.append(1 / stretch if fills or shared < 1 else 1.0)
    # Text and axes hide how strong a grey gets, but its swatch is as thin or as pale as the others.
    vivid = [index for index, colour in enumerate(seen) if not _is_dull(colour, ground, noise)]
    stretches = [distance(colours[index], ground) / distance(seen[index], ground) for index in vivid]
    if vivid and shared == 1 and np.ptp(stretches) < _SAME_STRETCH * max(stretches):
        for index in set(range(len(seen))) - set(vivid):
            stretch = min(float(np.median(stretches)), _room(seen[index], ground))
            colour = (ground + stretch * (seen[index] - ground)).clip(0, 255).astype(np.float32)
            if samples.counts[distance(samples.colours, colour) < 4 + noise].sum() >= _FEWEST_PIXELS:
                colours[index], opacities[index] = colour, opacities[vivid[0]]
    return colours, opacities


def alike_within(colour: Array, ground: Array, noise: int) -> float:
    """How near another colour must be to be the same. Pale ones of different series are close."""
    return min(SAME_COLOUR, noise + _SAME_SWATCH * float(distance(colour, ground)))


def _is_dull(colour: Array, ground: Array, noise: int) -> bool:
    """Whether outlines could pass for a stronger form of it."""
    return is_grey(colour, ground) or bool(
        np.ptp(colour) < min(VIVID + 5 * noise, 0.2 * distance(colour, ground))
    )


def _room(colour: Array, ground: Array) -> float:
    """How many times further from the ground a colour can be, and still be a colour."""
    axis = colour - ground
    return float(((np.where(axis > 0, 255 - ground, ground) + 4) / np.maximum(np.abs(axis), 1e-3)).min())


def _shared_opacity(samples: Samples, seen: list[Array], ground: Array, noise: int) -> float:
    """A translucent colour gives itself away where it lies over itself or over another."""
    level = samples.level_counts >= (1 if noise else 3)
    flats, counts = samples.colours[level], samples.level_counts[level]
    is_other = np.all([distance(flats, colour) > 6 + noise for colour in seen], axis=0)
    votes, sums = np.zeros((2, 21))
    for upper, lower in product(seen, seen):
        through, beside = along(flats, upper, upper + lower - ground)
        fits = is_other & (beside < 2.5 + noise / 2) & (through > 0.08) & (through < 0.92)
        fits &= distance(lower, ground) > 25
        steps = np.rint(20 * (1 - through[fits])).astype(int)
        np.add.at(votes, steps, counts[fits])
        np.add.at(sums, steps, counts[fits] * (1 - through[fits]))
    total = votes.sum()
    if noise:  # it spreads the votes over neighbouring steps
        votes, sums = (np.convolve(each, np.ones(3), "same") for each in (votes, sums))
    best = int(votes.argmax())
    opacity = float(sums[best] / votes[best]) if noise and best else best / 20
    is_sure = votes.max() >= max(6 + 4 * noise, (0.5 if noise else 0.4) * total, 0.004 * counts.sum())
    return opacity if is_sure and all(opacity * _room(colour, ground) > 0.95 for colour in seen) else 1


def layerings(
    colours: Sequence[Array], opacities: Sequence[float], ground: Array
) -> list[tuple[Array, Array]]:
    """For each order of drawing: the colour of every overlap of translucent series, and each one's share."""
    layers = [index for index, opacity in enumerate(opacities) if opacity < TRANSLUCENT][:_MOST_LAYERS]
    found = []
    for order in (layers, layers[::-1]) if len(layers) > 1 else ():
        weights = np.zeros((1, len(colours)), np.float32)
        for index in order:
            over = weights * (1 - opacities[index])
            over[:, index] = opacities[index]
            weights = np.concatenate([weights, over])
        weights = weights[(weights > 0).sum(axis=1) > 1]
        found.append((ground + weights @ (np.array(colours) - ground), weights))
    return found


def _unnamed(
    samples: Samples, named: list[Array], opacities: list[float], ground: Array, noise: int
) -> list[Array]:
    """The vivid colours that neither the named series nor their blends account for, commonest first."""
    if not len(samples.colours):
        return []
    is_left = off_grey(samples.colours.astype(np.uint8)[None], ground)[0] > VIVID + 3 * noise
    for overlaps, _ in layerings(named, opacities, ground):
        is_left[is_left] = distance(samples.colours[is_left], overlaps[:, None]).min(axis=0) > 5 + noise
    # JPEG invents colours along every edge.
    fewest = _FEWEST_PIXELS * (1 + noise) + noise / 100 * samples.counts[is_left].sum()
    found: list[Array] = []
    known: list[Array] = []
    for step in range(MOST_SERIES + 1):
        if step < len(named):
            colour = named[step]
        else:
            if not is_left.any():
                break
            colours, counts = samples.colours[is_left], (samples.counts + 3 * samples.level_counts)[is_left]
            colour = commonest(
                np.repeat(colours, 1 + counts * 300 // (300 + counts.max()), axis=0).astype(np.uint8)
            )
            amounts, beside = along(colours, ground, colour)
            if samples.counts[is_left][(beside < 6 + noise) & (amounts > 0.7)].sum() < fewest:
                break
            found.append(colour)
        known.append(colour)
        is_left[is_left] = ~_is_blend(samples.colours[is_left], colour, known, ground, noise)
        # Where three translucent series or bands overlap, no two of them explain the colour.
        if step == len(named) - 1 and (min(opacities) < TRANSLUCENT or _has_bands(samples, named, ground)):
            is_left[is_left] = ~_is_among(samples.colours[is_left], [ground, *named], noise)
            fewest += 0.01 * samples.counts.sum()
    return [one for one in found if not is_overlap(one, [it for it in found if it is not one], ground, noise)]


def is_overlap(colour: Array, others: list[Array], ground: Array, noise: int) -> bool:
    """Whether two of the others would make it, if they were translucent and one lay over the other."""
    return any(
        beside < 3 + noise and 0.08 < through < 0.92
        for upper, lower in permutations(others, 2)
        for through, beside in [along(colour, upper, upper + lower - ground)]
    )


def _has_bands(samples: Samples, named: list[Array], ground: Array) -> bool:
    """Whether much is filled with tints of these colours, as the error bands of lines are."""
    is_tint = np.zeros(len(samples.colours), bool)
    for colour in named:
        amounts, beside = along(samples.colours, ground, colour)
        is_tint |= (beside < 3) & (amounts > 0.08) & (amounts < 0.6) & (not is_grey(colour, ground))
    return bool(samples.level_counts[is_tint].sum() > _LEAST_BAND * samples.counts.sum())


def _is_blend(colours: Array, colour: Array, known: list[Array], ground: Array, noise: int) -> Array:
    """Whether each is `colour` with some of the ground, and of black, white or one known colour."""
    amounts, beside = along(colours, ground, colour)
    result = (beside < (5 + 3 * noise) * np.maximum(amounts, 1)) & (amounts > 0)
    # A grid line that shows through a translucent colour darkens it a little, and leaves its hue alone.
    result |= (distance(chroma(colours), chroma(colour)) < 2) & (distance(colours, colour) < _GRID_SHOWING)
    if noise:  # thin marks lose much of their colour, and keep only their hue
        result |= along(chroma(colours), 0 * colour, chroma(colour))[1] < 4 * noise
        result &= chroma(colours) @ chroma(colour) > 0
        result |= (distance(colours, colour) < _SHIFTED_HUE) & (
            np.abs(luma(colours - colour)) < _SHIFTED_BRIGHTNESS
        )
    greys = [np.full(3, level, np.float32) for level in (0, 255) if np.abs(ground - level).max() > 12]
    for other in [*known[:-1], *greys]:
        result |= _is_among(colours, [ground, colour, other], noise)
    return np.asarray(result)


def _is_among(colours: Array, corners: list[Array], noise: int) -> Array:
    """Whether each is a mixture of the ground, which comes first, and up to three other corners."""
    result = np.zeros(len(colours), bool)
    offsets = colours - corners[0]
    for chosen in combinations(corners[1:9], min(3, len(corners) - 1)):
        axes = np.array(chosen) - corners[0]
        weights = np.maximum(offsets @ np.linalg.pinv(axes, 1e-2), 0)
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
        result |= distance(offsets, weights @ axes) < 4 + 2 * noise
    return result


def places(
    samples: Samples,
    colours: list[Array],
    opacities: list[float],
    ground: Array,
    shape: tuple[int, ...],
    noise: int,
) -> list[Array]:
    """For each series, a mask of its purest pixels."""
    costs = []
    for colour, opacity in zip(colours, opacities, strict=True):
        amounts, beside = along(samples.colours, ground, colour)
        is_plain = is_grey(colour, ground)
        least = (
            0.85 * opacity
            if is_plain
            else np.where(samples.level_counts > 0, 0.03 + noise / 100, 0.3 * opacity)
        )
        fits = (
            (amounts > least)
            & (amounts < 1.1)
            & (beside < 4 + 2 * noise + (8 + 3 * noise) * amounts * (not is_plain))
        )
        costs.append(np.where(fits, beside + 6 * np.abs(amounts - opacity), np.inf))
    best = (
        np.where(np.isfinite(np.min(costs, axis=0)), np.argmin(costs, axis=0) + 1, 0)
        if costs
        else samples.counts * 0
    )
    # A level colour that is no one series is where translucent ones overlap.
    is_vivid = (
        off_grey(samples.colours.astype(np.uint8)[None], ground)[0] > 3 + noise if len(best) else best > 0
    )
    best[
        (best == 0) & ((samples.level_counts > 0) | (min(opacities, default=1) < TRANSLUCENT)) & is_vivid
    ] = 255
    labels = np.zeros(shape, np.uint8)
    labels[samples.where] = best[samples.rows]
    return [labels == index for index in (*range(1, len(colours) + 1), 255)]


def _are_thin_bars(solid: Array) -> bool:
    """Upright strips of one width that stand on one line, with square or round ends."""
    _, _, stats, _ = cv2.connectedComponentsWithStats(as_bytes(solid))
    _, top, width, height, area = stats[1:].T
    if len(area) < 3 or max(np.ptp(width), np.ptp(top + height)) > 2:
        return False
    return bool(area.sum() > 0.9 * (width @ height) and height.max() > 2 * width.max())


def shape_of(amount: Array, opacity: float, stroke: int) -> str:
    """One of "bars", "areas", "points" and "line"."""
    solid = amount > 0.6 * min(opacity, float(amount.max()))
    bodies = opened(solid, stroke // 2 + 1)
    if _are_thin_bars(solid):
        return "bars"
    if bodies.sum() < 0.55 * solid.sum() or not solid.any():
        _, _, stats, _ = cv2.connectedComponentsWithStats(as_bytes(solid))
        width, height, area = stats[1:, 2:].T
        is_dot = (np.abs(width - height) <= 1) & (width > 1.5 * stroke) & (width < 8 * stroke)
        is_dot &= area > 0.55 * width * height
        return "points" if area[is_dot].sum() > 0.4 * area.sum() else "line"
    _, _, stats, _ = cv2.connectedComponentsWithStats(as_bytes(bodies), connectivity=4)
    width, height, area = stats[1:, 2:].T
    is_square = area[area > 0.93 * width * height].sum() > 0.7 * area.sum()  # as a small dot is, once opened
    if is_square and np.ptp([*width, *height]) > 2 and np.median(np.maximum(width, height)) > 4 * stroke:
        return "bars"
    if len(area) > 4 and np.median(np.maximum(width, height)) < 10 * stroke:
        longest = max(
            components(solid)[1], key=lambda box: box.width
        )  # markers may be strung on a thick line
        is_strung = longest.width > solid.shape[1] / 3 and solid[longest.slices].mean() < 0.25
        return "line" if is_strung else "points"
    # A histogram's bars touch each other, but its outline is all level or upright.
    edge = bodies ^ dilated(bodies, 1)
    if opened(solid, 2 * stroke).sum() < 0.3 * solid.sum():
        return "line"  # a thick one
    return "bars" if (opened(edge, 2, 0) | opened(edge, 0, 2)).sum() > 0.93 * edge.sum() else "areas"
