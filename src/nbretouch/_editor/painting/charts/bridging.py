"""Completing marks across a gap, where something that lay over them has been taken away."""

import cv2
import numpy as np

from nbretouch._imaging.masks import as_bytes, components, dilated, opened, positions, stretches
from nbretouch._imaging.pixels import Array, bounds

from ...refusal import refusal

_HIDDEN_STRETCH = "It hides a stretch of a line, which would have to be invented."
_MOST_IN_A_CLUSTER = 8
_MOST_PIECES = 2  # of a line that is not dashed
_MOST_CUT = 6  # with more markers partly hidden than this, some are likely to be hidden altogether
_LONGEST_BRIDGE, _LONGEST_CUT = 16, 6  # stroke widths
_WIDEST_CROSSING = 12  # pixels
_SOLID = 0.5  # of a line's strength, which its band does not reach


def completed(amount: Array, hole: Array, shape: str, stroke: int) -> Array:
    """How much of a series of that shape `hole` holds, as far as what shows around it settles that."""
    if not (dilated(hole, 1) & ~hole & (amount > 0.1)).any():
        return np.zeros_like(amount)
    if shape == "bars":  # a hidden corner is where two bridged sides meet
        sides = _bridged(amount, hole, 2 * _LONGEST_BRIDGE * stroke, 2)
        return np.maximum(sides, _corners(sides, hole, 3 * stroke))
    if shape == "strokes":
        return _bridged(amount, hole, _LONGEST_BRIDGE * stroke, 2)
    if shape == "areas":
        return _bridged(amount, hole, 2 * _LONGEST_BRIDGE * stroke, 8)
    shown = (amount > 0.25 * amount.max()) & ~hole
    if shape == "points":
        result, count = _stamped(amount, hole, amount > 0.25 * amount.max(), 0.06)
    else:
        result, count = _bridged(amount, hole, _LONGEST_BRIDGE * stroke, 32, 2 * stroke), 0
        result = np.maximum(result, _bridged(amount, hole, stroke + 1, 8))
        _refuse_if_broken(shown, hole, result > 0.2, stroke)
        thickness = shown.sum() / max((dilated(shown, 1) ^ shown).sum(), 1)
        _refuse_if_narrowed((result > 0.4 * amount.max()) | shown, hole, thickness, stroke)
        markers = opened(shown | (hole & (result > 0.5)), round(thickness * 1.3) + 1)
        if markers.any():
            result = np.maximum(result, _stamped(amount, hole, dilated(markers, 1) & (shown | hole), 0.3)[0])
    if count > _MOST_CUT:
        raise refusal("It lies over so many points that some may be hidden, and they would be missing.")
    return result


def is_unbroken(amount: Array, hole: Array, crossing: Array) -> bool:
    """Whether no two pieces of a line end at the same part of `hole`. It goes on under what is `crossing`."""
    line = amount > _SOLID * amount.max()
    pieces = components(line | (crossing & dilated(line, _WIDEST_CROSSING // 2)))[0] * line
    gaps, _ = components(dilated(hole & dilated(pieces > 0, _WIDEST_CROSSING), 1))
    where = positions((pieces > 0) & (gaps > 0))
    met = np.unique(np.column_stack([gaps[where], pieces[where]]), axis=0)
    return len(met) == len(np.unique(met[:, 0]))


def refuse_if_cut(amount: Array, cover: Array, guess: Array, stroke: int) -> None:
    """Where a line meets its cover and was not carried on under it, its true edge is unknown."""
    line = amount > _SOLID * amount.max()
    face = dilated(line, 1) & ~line & (cover + amount > 0.9) & (guess < _SOLID * amount.max())
    labels, _ = components(dilated(face, stroke))
    if np.bincount(labels[face]).max(initial=0) > _LONGEST_CUT * stroke:
        raise refusal(_HIDDEN_STRETCH)


def refuse_if_parted(amount: Array, cover: Array, crossing: Array, stroke: int) -> None:
    """A line that has no gaps of its own must not end on both sides of its cover."""
    line = amount > 0.3 * amount.max()
    whole = dilated(line | (dilated(crossing, 1) & dilated(line, _LONGEST_BRIDGE * stroke)), 1)
    parts = components(whole)[0] * line
    joined = components(whole | (cover & dilated(line, _LONGEST_BRIDGE * stroke)))[0] * line
    apart, together = (int((np.bincount(each[line]) > 3 * stroke**2).sum()) for each in (parts, joined))
    if together < apart and together <= _MOST_PIECES:
        raise refusal(_HIDDEN_STRETCH)


def _refuse_if_broken(shown: Array, hole: Array, whole: Array, stroke: int) -> None:
    """A line that has no gaps of its own must have none left."""
    near = hole & dilated(shown, _LONGEST_BRIDGE * stroke // 2, _LONGEST_BRIDGE * stroke)
    gaps = stretches(~(whole | shown).max(axis=0))[1:-1]
    is_solid = all(near[:, start:end].any(axis=0).mean() > 0.7 for start, end in gaps)
    if is_solid and 0 < len(gaps) < 5 and max(end - start for start, end in gaps) > 2 * stroke:
        raise refusal(_HIDDEN_STRETCH)


def _refuse_if_narrowed(line: Array, hole: Array, half_width: float, stroke: int) -> None:
    """A line that is thinner for a stretch beside the hole ran on under it, in a way that is not known."""
    depth = cv2.distanceTransform(as_bytes(line), cv2.DIST_L2, 3)
    thin = line & ~dilated(depth >= 0.85 * half_width + 0.3, round(half_width) + 1) & dilated(hole, 1)
    if (
        any(max(box.size) > 3 * stroke for box in components(thin)[1])
        and (depth > 0.85 * half_width + 0.3).mean() > 0.2 * line.mean()
    ):
        raise refusal(_HIDDEN_STRETCH)


def _corners(amount: Array, hole: Array, reach: int) -> Array:
    """Where a bar stands close by both in the row and in the column."""
    across, down = (
        cv2.dilate(amount, np.ones(size, np.uint8)) for size in ((1, 2 * reach + 1), (2 * reach + 1, 1))
    )
    return np.asarray(np.minimum(across, down) * hole)


def _bridged(amount: Array, hole: Array, reach: int, directions: int, run_on: int = 0) -> Array:
    """How much of a mark `hole` holds: at each pixel, what one straight line through it meets at both ends.

    The mark must go on that way for `run_on` pixels, or the two arms of a bend would be joined.
    """
    known = np.where(hole, 0, amount).astype(np.float32)
    rows, columns = positions(hole & dilated(known > 0.1, reach))
    margin = reach + run_on + 1
    width = hole.shape[1] + 2 * margin
    flat, is_open = np.pad(known, margin).ravel(), np.pad(hole, margin).ravel()
    wide = np.pad(np.maximum(cv2.dilate(known, np.ones((2, 2), np.uint8)), hole), margin).ravel()
    starts, lengths = (rows + margin) * width + columns + margin, np.arange(reach + 1)
    best = np.zeros(len(starts), np.float32)
    for angle in np.linspace(0, np.pi, directions, endpoint=False):
        steps = (np.rint(lengths * np.sin(angle)) * width + np.rint(lengths * np.cos(angle))).astype(int)
        live, least = np.arange(len(starts)), np.ones(len(starts), np.float32)
        for way in (steps, -steps):
            ends = _first_outside(is_open, starts[live], way[1:])
            least = np.minimum(least, flat[ends] * (wide[ends + way[run_on]] > 0.4 * flat[ends]))
            live, least = live[least > best[live]], least[least > best[live]]
        best[live] = least
    known[rows, columns] = best
    return known


def _first_outside(is_open: Array, starts: Array, steps: Array) -> Array:
    """Where each walk leaves the hole. One that does not ends where it began, which holds 0."""
    ends, walking = starts.copy(), np.arange(len(starts))
    for step in steps:
        is_out = ~is_open[starts[walking] + step]
        ends[walking[is_out]] += step
        walking = walking[~is_out]
        if not len(walking):
            break
    return ends


def _stamped(amount: Array, hole: Array, markers: Array, least: float) -> tuple[Array, int]:
    """The markers of which at least that share shows beside the hole, drawn whole, and how many they are."""
    labels, boxes = components(markers)
    cut = set(np.unique(labels[dilated(hole, 1)]).tolist()) - {0}
    whole = sorted((box for label, box in enumerate(boxes, 1) if label not in cut), key=lambda box: box.area)
    if not whole or not cut:
        return np.zeros_like(amount), len(cut)
    model = whole[len(whole) // 2].grown(1).clipped(bounds(amount)).slices
    stamp = (amount[model] * dilated(markers[model], 1)).astype(np.float32)
    height, width = stamp.shape
    left, known = (
        np.pad(each.astype(np.float32), ((height, height), (width, width))) for each in (amount, ~hole)
    )
    bare, result = known * (left < 0.1), np.zeros_like(left)
    for label in cut:
        area = boxes[label - 1].moved(width, height).grown(width, height).slices
        spill = cv2.matchTemplate(bare[area], stamp, cv2.TM_CCORR)
        shown, spots = left[area].copy(), []
        for _ in range(_MOST_IN_A_CLUSTER):
            fit = cv2.matchTemplate(left[area], stamp, cv2.TM_CCORR) - 2 * spill
            y, x = np.unravel_index(fit.argmax(), fit.shape)
            if fit[y, x] < least * stamp.sum():
                break
            spots.append(np.s_[y : y + height, x : x + width])
            left[area][spots[-1]] *= ~dilated(
                stamp >= 0.1, 1
            )  # or its soft edge is taken for one more marker
        for spot in _needed(spots, shown, stamp, least):
            result[area][spot] = np.maximum(result[area][spot], stamp)
    return result[height:-height, width:-width], len(cut)


def _needed(
    spots: list[tuple[slice, slice]], shown: Array, stamp: Array, least: float
) -> list[tuple[slice, slice]]:
    """Without any marker that was fitted between two others, and shows nothing that they do not."""
    kept = list(spots)
    for spot in spots:
        rest = shown.copy()
        for other in (other for other in kept if other is not spot):
            rest[other] *= ~dilated(stamp >= 0.1, 1)
        if (rest[spot] * stamp).sum() < least / 2 * stamp.sum():
            kept.remove(spot)
    return kept
