"""Which face some letters are most like, judged by their shapes whatever their spacing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from nbretouch._imaging.masks import extent
from nbretouch._imaging.pixels import Array

from .fonts import Typeface, covers, face_for, families, nearest_face, plain_face
from .lettering import specimen

_SPECIMEN_SIZE = 40
CONDENSED = 0.82  # of a face's width; narrower letters are drawn by squeezing it
_HINTING = 0.4  # pixels of spread that a row of pixels adds
_SHOWS_PITCH = 4  # letters; fewer can fit a fixed width by chance
_SLACK = 4  # how far a letter may be from its expected place, at the size of comparison


@dataclass(frozen=True)
class Spread:
    """The centre of some ink and its standard deviation: its place and size, finer than a pixel."""

    x: float
    y: float
    width: float
    height: float
    mass: float

    @classmethod
    def of(cls, coverage: Array) -> "Spread":
        moments = cv2.moments(coverage)
        mass = moments["m00"] + 1e-6
        width, height = ((moments[name] / mass + 0.01) ** 0.5 for name in ("mu20", "mu02"))
        return cls(moments["m10"] / mass + 0.5, moments["m01"] / mass + 0.5, width, height, mass)


def ranked_faces(seen: Array, text: str) -> list[tuple[Typeface, float]]:
    """Faces and their errors, best first: one weight of each family, then more of the best few."""
    judge = Judge(seen, text)
    is_italic = len(text) > 2 and _is_slanted(seen)
    usable = [faces for faces in families().values() if covers(nearest_face(faces, 400, False), text)]
    usable = usable or [[face_for(text, plain_face(400)) or plain_face(400)]]
    weight = min((400, 700), key=lambda weight: judge.error(plain_face(weight)))
    usable.sort(key=lambda faces: judge.error(nearest_face(faces, weight, is_italic)))
    for faces in usable[:5]:
        start = nearest_face(faces, weight, is_italic)
        weights = sorted(
            (face for face in faces if face.is_italic == start.is_italic), key=lambda face: face.weight
        )
        for way in (weights[weights.index(start) :], weights[weights.index(start) :: -1]):
            for nearer, further in pairwise(way):
                if judge.error(further) > judge.error(nearer):
                    break
    for face in sorted(judge.errors, key=judge.error)[:6]:
        judge.try_hinted(face)
    return sorted(judge.errors.items(), key=lambda pair: pair[1])


class Judge:
    """Compares specimens with the seen text, letter by letter, at one small size."""

    def __init__(self, seen: Array, text: str) -> None:
        self.text = text
        self.zoom = float(np.clip(7 / Spread.of(seen).height, 0.05, 2.5))
        self.seen = np.pad(self._zoomed(seen), ((4, 4), (24, 24)))
        self.spread = Spread.of(self.seen)
        self.errors: dict[Typeface, float] = {}
        self._sizes: dict[Typeface, float] = {}

    def error(self, face: Typeface) -> float:
        if face not in self.errors:
            drawn: Array = specimen(face, _SPECIMEN_SIZE, self.text).coverage.astype(np.float32) / 255
            own = Spread.of(drawn)
            scale = self.spread.height / own.height
            softness = 0.36 + max(self.zoom, 1) ** 2 * (0.22 if self.zoom > 1 else 0.08)
            drawn = cv2.GaussianBlur(drawn, (0, 0), max(0.1, softness / scale**2 - 0.2) ** 0.5)
            self.errors[face] = self._mismatch(drawn, own) * _rarity(face, self.text)
            self._sizes[face] = _SPECIMEN_SIZE * self.spread.width / own.width / self.zoom
        return self.errors[face]

    def try_hinted(self, face: Typeface) -> None:
        """Hinting, as in matplotlib, reshapes small letters. Drawing them at their own size does too."""
        if 6 < (size := round(self._sizes[face] * 4) / 4) < 30:
            drawn = self._zoomed(specimen(face, size, self.text).coverage.astype(np.float32) / 255)
            self.errors[face] = min(
                self.errors[face], 1.1 * self._mismatch(drawn, Spread.of(drawn)) * _rarity(face, self.text)
            )

    def _zoomed(self, coverage: Array) -> Array:
        how = cv2.INTER_AREA if self.zoom < 1 else cv2.INTER_LINEAR
        size = tuple(max(1, round(side * self.zoom)) for side in coverage.shape[::-1])
        return cv2.GaussianBlur(cv2.resize(coverage, size, interpolation=how), (0, 0), 0.6)

    def _mismatch(self, drawn: Array, own: Spread) -> float:
        seen = self.spread
        scale = seen.height / own.height
        stretch = seen.width / own.width / scale
        least = 1 / hinted_tallness(seen.height / self.zoom)
        across = scale * (float(np.clip(stretch, least, 1.04)) if stretch < 1.08 else 1)
        across = scale * stretch if stretch < CONDENSED else across
        matrix = np.array([[across, 0, 0], [0, scale, seen.y - 0.5 - (own.y - 0.5) * scale]])
        drawn = cv2.warpAffine(drawn, matrix, (round(drawn.shape[1] * across) + 1, len(self.seen)))
        error = 0.0
        for left, right in _pieces(drawn):
            middle = seen.x + ((left + right) / 2 - own.x * across) * stretch * scale / across
            room = right - left + 2 * _SLACK + 1
            start = int(np.clip(middle - room / 2 + 0.5, 0, max(0, self.seen.shape[1] - room)))
            window = self.seen[:, start : start + room]
            piece = drawn[1:-1, left:right][:, : window.shape[1]]
            error += float(cv2.matchTemplate(window, piece, cv2.TM_SQDIFF).min())
        energy = float(np.square(drawn).sum()) + 1e-6
        unexplained = abs(np.log((drawn.sum() + 1e-6) / seen.mass))
        distortion = max(np.log(stretch), np.log(least / stretch), 0.3 * abs(np.log(stretch)))
        mismatch = error / energy + 0.15 * distortion + 0.15 * unexplained
        return float(mismatch)


def hinted_tallness(height: float) -> float:
    """How much taller letters can be for reaching up to a whole pixel. `height` is that of their `Spread`."""
    return 1 + min(0.17, _HINTING / height)


def _rarity(face: Typeface, text: str) -> float:
    is_rare = face.weight > 700 or face.weight < 400 or face.family.endswith(("Condensed", "Display"))
    if "Mono" in face.family and len(text) < _SHOWS_PITCH and text.isalpha():
        return 1.4
    return 1.15 if is_rare else 1


def _pieces(drawn: Array) -> Iterator[tuple[int, int]]:
    """Cuts text into about one letter at a time, at its palest columns."""
    columns, inked = drawn.sum(axis=0), extent(drawn > 0.1)
    left = max(0, inked.left - 1)
    while left < inked.right:
        right = (
            left + 12 + int(columns[left + 12 : left + 30].argmin())
            if left + 24 < inked.right
            else inked.right + 1
        )
        yield left, min(right, len(columns))
        left = right


def _is_slanted(seen: Array) -> bool:
    """Upright stems pile up in columns; italic ones do so only once they are sheared back."""

    def piling(shear: float) -> float:
        matrix = np.array([[1, shear, 0.25], [0, 1, 0]])
        columns = cv2.warpAffine(seen, matrix, (seen.shape[1] + len(seen), len(seen))).sum(axis=0)
        return float(np.square(columns).sum())

    return piling(0.2) > 1.02 * piling(0)
