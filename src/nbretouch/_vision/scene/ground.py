"""What lies behind something: a flat colour, a gradient, or whatever its surroundings suggest."""

import cv2
import numpy as np

from nbretouch._imaging.masks import as_bytes, dilated, positions
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import colour_shares, distance, median_colour, mix, rounded

from .ranks import median, percentile

_SURE, _BANDED = (
    3,
    10,
)  # levels between the ends of a row across a hole
_FEW_COLOURS = 0.6  # the share of a rim that four flat colours make up, if it is no photograph
_OFF_GRADIENT = 5
_MOST_INPAINTED, _LEAST_INPAINTED = 15_000, 4000  # pixels


def fit_gradient(pixels: Array, known: Array, degree: int = 1) -> Array:
    """The smooth field of colour that best follows the `known` pixels, over the whole array."""
    height, width = known.shape
    rows, columns = (index[:: 1 + known.sum() // 3000] for index in positions(known))
    across, down = (np.linspace(-1, 1, side, dtype=np.float32) for side in (width, height))
    powers = [(i, j) for i in range(degree + 1) for j in range(degree + 1 - i)]
    terms = np.stack([across[columns] ** i * down[rows] ** j for i, j in powers]).astype(float)
    # Through the normal equations, since a product of large matrices wakes BLAS's threads, which is slow.
    moments = (
        np.einsum("kn,ln->kl", terms, terms),
        np.einsum("kn,cn->kc", terms, pixels[rows, columns].T.astype(float)),
    )
    weights = np.linalg.lstsq(*moments, rcond=1e-8)[0].astype(np.float32)
    field = np.zeros((height, width, pixels.shape[2]), np.float32)
    for power in range(degree, -1, -1):
        field *= down[:, None, None]
        field += sum(across[:, None] ** i * weights[k] for k, (i, j) in enumerate(powers) if j == power)
    return field


def fill_in(pixels: Array, hole: Array, noise: float = 0) -> Array:
    """A copy of `pixels` in which `hole` continues its surroundings, rules and gradients included."""
    result, around = pixels.copy(), dilated(hole, 1) & ~hole
    rim = pixels[positions(around)]
    if not len(rim):
        return result
    usual = median_colour(rim)
    if percentile(distance(rim, usual), 90 if noise > 2 else 99.8) <= noise:
        return painted(result, hole, usual)
    across = _Bridges(pixels, hole)
    if not across.is_banded and is_photographic(pixels, around):
        return inpaint(pixels, hole)
    down = _Bridges(cv2.transpose(np.ascontiguousarray(pixels)), hole.T)
    (level, level_trust), (upright, upright_trust) = (
        across.drawn(usual),
        map(cv2.transpose, down.drawn(usual)),
    )
    trust = level_trust / (level_trust + upright_trust + 1e-20)
    blend = cv2.blendLinear(level, upright, trust, 1 - trust)
    return np.asarray(cv2.copyTo(cv2.convertScaleAbs(blend), as_bytes(hole), result))


def painted(pixels: Array, mask: Array, colour: Array) -> Array:
    """`pixels` itself, with `colour` wherever `mask` is set."""
    flat = np.tile(np.tile(rounded(colour), (1, pixels.shape[1], 1)), (len(pixels), 1, 1))
    return np.asarray(cv2.copyTo(flat, as_bytes(mask), pixels))


def is_photographic(pixels: Array, rim: Array) -> bool:
    """Whether the rim is neither a few flat colours nor a gradient."""
    colours = pixels[positions(rim)]
    if colour_shares(colours, 8)[:4].sum() > _FEW_COLOURS:
        return False
    return bool(
        np.median(distance(colours, fit_gradient(pixels, rim, degree=2)[positions(rim)])) > _OFF_GRADIENT
    )


class _Bridges:
    """Each row drawn straight across the hole. `doubts` say how much the two ends of each disagree."""

    def __init__(self, pixels: Array, hole: Array) -> None:
        self._shape, width = hole.shape, hole.shape[1]
        rows, columns = positions(np.diff(hole, axis=1, prepend=False, append=False))
        rows, first, after = rows[::2], columns[::2], columns[1::2]
        self._stops = np.stack([rows * width + first, rows * width + after], axis=1).ravel()
        open_ends = (first == 0).astype(np.float32) + (after == width)
        ends = np.where(first == 0, after, first - 1), np.where(after == width, first - 1, after)
        self._start, self._end = (pixels[rows, end.clip(0, width - 1)].astype(np.float32) for end in ends)
        self._first, self._lengths = first, after - first
        self.doubts = 0.5 + distance(self._start, self._end) + np.where(open_ends == 2, 1e4, 4 * open_ends)

    @property
    def is_banded(self) -> bool:
        """Whether they are short and their ends agree, as across the letters on a glossy button."""
        return bool(percentile(self.doubts, 80) < _BANDED and median(self._lengths) < self._shape[0] / 2)

    def drawn(self, usual: Array) -> tuple[Array, Array]:
        """Their colours, and how far each can be trusted, over the whole array."""
        slope = (self._end - self._start) / (self._lengths + 1)[:, None]
        colours = self._spread(slope)
        columns = np.arange(self._shape[1], dtype=np.float32).repeat(3).reshape(-1, 3)
        colours *= columns
        colours += self._spread(self._start - slope * (self._first - 1)[:, None])
        # Where both ways are sure, the one that stands out is a rule and the other is the ground under it.
        standing_out = (1 + distance(self._start, usual) / 20) ** 4 * (self.doubts < _SURE)
        return colours, self._spread((1 + standing_out) / self.doubts**2)

    def _spread(self, values: Array) -> Array:
        """Each value all along its bridge, and zero elsewhere."""
        padded = np.zeros((2 * len(values) + 1, *values.shape[1:]), np.float32)
        padded[1::2] = values
        counts = np.diff(self._stops, prepend=0, append=self._shape[0] * self._shape[1])
        return padded.repeat(counts, axis=0).reshape(*self._shape, *values.shape[1:])


def inpaint(pixels: Array, hole: Array) -> Array:
    """For photographs. A large hole is filled at a smaller size, since it comes out smooth anyway."""
    count = max(1, int(np.count_nonzero(hole)))
    scale = min(1.0, float(max(_MOST_INPAINTED / count, (_LEAST_INPAINTED / count) ** 0.5)))
    size = max(1, round(hole.shape[1] * scale)), max(1, round(hole.shape[0] * scale))
    known = cv2.resize((~hole).astype(np.float32), size, interpolation=cv2.INTER_AREA)
    pixels = np.ascontiguousarray(pixels)
    totals = cv2.resize(
        cv2.copyTo(pixels, as_bytes(~hole)).astype(np.float32), size, interpolation=cv2.INTER_AREA
    )
    means = rounded(totals / np.maximum(known, 1e-3)[..., None])
    small = cv2.inpaint(means, as_bytes(known < 0.05), 3, cv2.INPAINT_TELEA)
    if scale < 1:  # without the streaks that inpainting draws towards the middle
        depth = cv2.distanceTransform(as_bytes(known < 0.05), cv2.DIST_L2, 3)
        soft = cv2.GaussianBlur(small, (0, 0), max(1.0, min(float(depth.max()), 200) / 3))
        small = rounded(mix(small, soft, np.clip(depth / 6, 0, 1)))
    return np.asarray(
        cv2.copyTo(cv2.resize(small, hole.shape[::-1]).astype(pixels.dtype), as_bytes(hole), pixels.copy())
    )
