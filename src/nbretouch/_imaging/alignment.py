"""Finding how far a model shifted and zoomed the picture that it redrew.

This is Lucas-Kanade on a pyramid, with two changes for screenshots. It is damped, because a lone
horizontal rule says nothing about sideways shift, and it discounts outliers, because models also change
things that they were asked to keep.
"""

import cv2
import numpy as np

from .pixels import Array, Mask, Pixels, fitted, resized, size_of

_LEVELS = (96, 192, 384, 768, 1536)
"""The long edge of each pyramid level."""
_SAMPLES = 12_000
_EDGE_STRENGTH = 0.6
_MOST_MOVEMENT = 0.12
"""Of the picture's size. More is a different composition, not drift."""
_LEAST_LIKENESS = 0.5


def find_drift(original: Pixels, redrawn: Pixels, unchanged: Mask) -> Array | None:
    """The affine map from a pixel of `original` to its place in `redrawn`, or None if they do not match.

    Both are RGB and of one size. Only `unchanged` pixels are compared.
    """
    size = size_of(original)
    greys = [cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) for pixels in (original, redrawn)]
    drift = np.zeros((2, 2))  # zoom then shift, for x and y, as fractions of the size
    likeness = 1.0  # a featureless surround cannot show drift, and no drift would show against it
    for level in dict.fromkeys(fitted(size, (edge, edge)) for edge in _LEVELS):
        if min(level) < 12:
            continue
        before, after = (
            cv2.GaussianBlur(resized(grey, level).astype(np.float32), (0, 0), 1.2) for grey in greys
        )
        usable = cv2.erode(resized(unchanged * np.uint8(255), level), np.ones((5, 5), np.uint8)) == 255
        if refined := _refine(before, after, usable, drift):
            drift, likeness = refined
    if not likeness >= _LEAST_LIKENESS or np.abs(drift).max() > _MOST_MOVEMENT:
        return None
    zoom, shift = drift
    centre = (np.array(size) - 1) / 2
    return np.column_stack([np.diag(1 + zoom), shift * size - zoom * centre])


def _refine(before: Array, after: Array, usable: Mask, drift: Array) -> tuple[Array, float] | None:
    """A better drift and the correlation under it, or None if there are too few edges to tell."""
    size = np.array(size_of(before))
    slopes = np.dstack([cv2.Sobel(before, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0)])
    rows, columns = np.nonzero(usable & (np.abs(slopes).max(axis=2) > _EDGE_STRENGTH))
    if len(rows) < 40:
        return None
    chosen = np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLES)).astype(int)
    rows, columns = rows[chosen], columns[chosen]
    points = np.column_stack([columns, rows])
    from_centre = points - (size - 1) / 2
    wanted, slope = before[rows, columns], slopes[rows, columns]
    # Zoom, shift, then contrast and brightness, which absorb the model's colour cast.
    jacobian = np.column_stack(
        [slope * from_centre, slope * size, wanted - wanted.mean(), np.ones(len(rows))]
    )
    damping = np.diag([*[1e-4 * np.square(jacobian[:, 2:4]).sum()] * 4, 1e-3, 1e-3])
    tone = np.zeros(2)
    for _ in range(25):
        places = (points + drift[0] * from_centre + drift[1] * size).astype(np.float32)
        seen = cv2.remap(after, places[None], None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
        error = wanted - seen - jacobian[:, 4:] @ tone
        weights = 1 / (1 + np.square(error / (2 + 2 * np.median(np.abs(error)))))
        weights *= ((places >= 0) & (places <= size - 1)).all(axis=1)
        weighted = jacobian.T * weights
        step = np.linalg.solve(weighted @ jacobian + damping, weighted @ error)
        drift, tone = drift + step[:4].reshape(2, 2), tone + step[4:]
        if np.abs(step[:4]).max() * size.max() < 0.01:
            break
    (spread, shared), (_, other_spread) = np.cov(wanted, seen, aweights=weights + 1e-9)
    return drift, float(shared / np.sqrt(spread * other_spread + 1e-6))
