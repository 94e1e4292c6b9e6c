"""How much of each of a few known colours every pixel is made of.

A drawn pixel is a weighted mean of the colours that meet in it. With the weights known, a colour is changed
by arithmetic alone, so edges stay soft, translucent marks stay translucent, and nothing can move.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import LUMA, distance, peak, rounded

_MOST_IN_A_PIXEL = 4  # three channels can tell no more apart
_COST_OF_A_COLOUR = 1.2  # levels of error that one more colour must explain
_FEWEST_IN_AN_OVERLAP, _SAME_OVERLAP = 6, 3.5  # pixels, and levels
_MOST_VEILED = 0.3  # of a pixel
UNEXPLAINED = 14
"""A pixel that is further than this from every mixture is of some other colour, and is left alone."""


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Pixels that are alike share a row of `seen`, `weights` and `misfit`; `rows` holds each pixel's."""

    colours: Array
    rows: Array
    seen: Array
    weights: Array
    misfit: Array
    nearby: Array
    noise: int

    def amount(self, *indices: int) -> Array:
        """A picture of how much of these colours each pixel holds."""
        return np.asarray(self.weights[:, list(indices)].sum(axis=1).take(self.rows))

    def settle(self, options: Sequence[tuple[Array, Array]], ground: int) -> None:
        """Overlaps of many translucent colours fit several mixtures, but only one way of layering them.

        Each option lists colours, and the weights that make them. The one that explains most pixels is taken.
        """
        if not options:
            return
        counts = np.bincount(self.rows.ravel(), minlength=len(self.seen))
        common = np.flatnonzero(counts >= (1 if self.noise else _FEWEST_IN_AN_OVERLAP))
        same = _SAME_OVERLAP + self.noise
        gaps = [distance(self.seen[common], colours[:, None]) for colours, _ in options]
        best = int(np.argmax([counts[common] @ (each.min(axis=0) < same) for each in gaps]))
        fits = (gaps[best].min(axis=0) < same) & ((self.weights[common] > 0.02).sum(axis=1) != 1)
        rows, weights = common[fits], options[best][1][gaps[best].argmin(axis=0)[fits]]
        self.weights[rows] = 0
        self.weights[rows, : weights.shape[1]] = weights
        self.weights[rows, ground] = 1 - weights.sum(axis=1)

    def settle_edge(self, edge: Array, inside: Array, ground: int) -> None:
        """The soft edge of an overlap holds the same layers as its inside. Both are lists of rows."""
        axes, offsets = (self.seen[rows] - self.colours[ground] for rows in (inside, edge))
        amounts = ((axes * offsets).sum(axis=1) / (np.square(axes).sum(axis=1) + 1e-3))[:, None]
        fits = (distance(offsets, amounts * axes) < 2) & (amounts[:, 0] > 0.2) & (amounts[:, 0] < 1)
        fits &= (self.weights[inside] > 0.02).sum(axis=1) > 2
        self.weights[edge[fits]] = (amounts * self.weights[inside])[fits]
        self.weights[edge[fits], ground] += 1 - amounts[fits, 0]

    def repainted(self, colours: Array, part: tuple[slice, slice]) -> Array:
        """That part of the picture, with new colours in place of `self.colours`."""
        table = self.seen + self.weights @ (colours - self.colours)
        if self.noise:  # compression smears colour past a mark's edge, where it would be left behind
            is_near = self.nearby[:, (colours != self.colours).any(axis=1)].any(axis=1)
            is_near &= self.weights.any(axis=1)
            table[is_near] = (self.weights @ colours)[is_near]
        return np.asarray(rounded(table).take(self.rows[part], axis=0))


@dataclass(frozen=True, eq=False)
class Veil:
    """Where a legend's face lets little show of the first `count` colours, which are the data's."""

    mask: Array
    count: int


def unmix(pixels: Array, colours: Array, places: Sequence[Array | None], noise: int, veil: Veil) -> Mixtures:
    """`places` has a mask for each colour, of where it may be. None means anywhere, if nothing else fits."""
    keys = np.zeros(pixels.shape[:2], np.int64)
    parts = keys.view(np.uint8).reshape(*keys.shape, 8)
    parts[..., :3] = pixels
    masks = [*places, veil.mask]
    for start in range(0, len(masks), 8):
        flags = np.zeros(keys.shape, np.uint8)
        for bit, place in enumerate(masks[start : start + 8]):
            if place is not None:
                flags |= place.view(np.uint8) * np.uint8(1 << bit)
        parts[..., 3 + start // 8] = flags
    flat = keys.ravel()
    starts = np.flatnonzero(np.concatenate([[True], flat[1:] != flat[:-1]]))  # most pixels repeat the last
    kinds, inverse = np.unique(flat[starts], return_inverse=True)
    rows = np.repeat(inverse.astype(np.int32), np.diff(starts, append=len(flat))).reshape(keys.shape)
    table = kinds.view(np.uint8).reshape(-1, 8)
    seen = table[:, :3].astype(np.float32)
    bits = np.unpackbits(table[:, 3:], axis=1, bitorder="little").view(bool)
    nearby, veil = bits[:, : len(colours)], Veil(bits[:, len(colours)], veil.count)
    is_spare = np.array([place is None for place in places])
    weights, misfit = _solve(seen, colours, nearby | is_spare, is_spare, noise, veil)
    weights[misfit > UNEXPLAINED + 2 * noise] = 0
    return Mixtures(colours, rows, seen, weights, misfit, nearby, noise)


def _solve(
    seen: Array, colours: Array, allowed: Array, is_spare: Array, noise: int, veil: Veil
) -> tuple[Array, Array]:
    """Tries ever larger sets of colours on the pixels that smaller sets have not explained."""
    if noise:  # brightness survives compression far better than hue
        metric = 0.3 * np.eye(3, dtype=np.float32) + 0.7 * LUMA[:, None]
        seen, colours = seen @ metric, colours @ metric
    weights = np.zeros((len(seen), len(colours)), np.float32)
    misfit, cost = np.full((2, len(seen)), 1e3, np.float32)
    unit = _COST_OF_A_COLOUR + noise / 2
    for count in range(1, _MOST_IN_A_PIXEL + 1 - bool(noise)):
        open_rows = np.flatnonzero(cost > count * unit)
        flags = np.ascontiguousarray(allowed[open_rows].T)
        patterns = np.unique(np.packbits(flags.T, axis=1), axis=0)
        sets = {
            chosen
            for pattern in np.unpackbits(patterns, axis=1)
            for chosen in combinations(np.flatnonzero(pattern).tolist(), count)
        }
        for chosen in map(list, sorted(sets)):
            first, axes = colours[chosen[0]], colours[chosen[1:]] - colours[chosen[0]]
            gram = axes @ axes.T
            if count > 2 and np.linalg.det(gram) < 1e-4 * np.prod(gram.diagonal()):
                continue  # one of them is a mixture of the others
            rows = open_rows[flags[chosen].all(axis=0)]
            offsets = seen[rows] - first
            rest = np.maximum(
                offsets @ (axes.T @ np.linalg.inv(gram + 1e-2 * np.eye(count - 1, dtype=np.float32))), 0
            )
            rest /= np.maximum(rest.sum(axis=1, keepdims=True), 1)
            error = peak(np.abs(offsets - rest @ axes))
            own = error + unit * (count + 0.7 * is_spare[chosen].sum())
            shares = np.column_stack([1 - rest.sum(axis=1), rest])
            if chosen[0] < veil.count:  # pale data would pass for the legend's letters and frame
                own += 3 * unit * (veil.mask[rows] & (shares @ np.less(chosen, veil.count) > _MOST_VEILED))
            better = own < cost[rows] - 0.2
            rows = rows[better]
            cost[rows], misfit[rows], weights[rows] = own[better], error[better], 0
            weights[rows[:, None], chosen] = shares[better]
    return weights, misfit
