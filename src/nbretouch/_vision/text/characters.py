"""Running the recogniser over a strip, and turning its guesses into characters."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nbretouch._imaging.pixels import Array

from .networks import RECOGNISER, resized
from .remembered import Remembered

_STEP = 8  # the columns that each of the recogniser's guesses stands for
_FIXED_PITCH = 17  # columns for a character of fixed-width type, which has no slim letters
_LIKELY_SPACE = 0.15  # the recogniser tends to drop spaces, so the ink decides on those this likely
_LONGEST, _OVERLAP = 2400, 160  # columns in one run, which bounds memory


class Scale(NamedTuple):
    """What a square as high as the strip becomes. The recogniser's time goes with its area.

    It is widened, or slim letters run together and "billing" becomes "biling".
    """

    width: int
    height: int


QUICK, CAREFUL = Scale(45, 32), Scale(54, 48)


class Characters(NamedTuple):
    """`centres` are in pixels of the strip, and `scores` are the recogniser's confidence in each."""

    text: str
    centres: list[float]
    scores: list[float]

    @property
    def confidence(self) -> float:
        return sum(scores := self._letter_scores) / max(len(scores), 1)

    @property
    def least_confidence(self) -> float:
        return min(self._letter_scores, default=0)

    @property
    def _letter_scores(self) -> list[float]:
        return [score for letter, score in zip(self.text, self.scores, strict=True) if letter != " "]

    @property
    def worth(self) -> float:
        return len(self.text) * self.confidence**4

    def moved(self, x: int) -> "Characters":
        return self._replace(centres=[centre + x for centre in self.centres])

    def without_unsure_spaces(self, is_gap: Callable[[float], bool]) -> "Characters":
        kept = [
            each for each in zip(*self, strict=True) if each[0] != " " or each[2] > 0.5 or is_gap(each[1])
        ]
        return Characters(
            "".join(each[0] for each in kept), [each[1] for each in kept], [each[2] for each in kept]
        )

    def between(self, left: int, right: int) -> "Characters":
        part = self._part(left, right)
        return Characters(self.text[part], self.centres[part], self.scores[part])

    def with_part(self, left: int, right: int, new: "Characters") -> "Characters":
        part = self._part(left, right)
        before, after = slice(part.start), slice(part.stop, None)
        return Characters(
            self.text[before] + new.text + self.text[after],
            self.centres[before] + new.centres + self.centres[after],
            self.scores[before] + new.scores + self.scores[after],
        )

    def _part(self, left: int, right: int) -> slice:
        """Those between two columns, without the spaces at either end."""
        start, end = bisect_left(self.centres, left), bisect_left(self.centres, right)
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        return slice(start, start + len(text.strip()))


def characters_in(strip: Array, scale: Scale, fixed_pitch: float | None) -> Characters:
    height, width = strip.shape[:2]
    stretch = _FIXED_PITCH / fixed_pitch if fixed_pitch else scale.width / height
    steps = max(round(width * stretch / _STEP), 3)
    best, scores = guesses(resized(strip, (steps * _STEP, scale.height)))

    # A character is a run of equal guesses.
    starts = np.flatnonzero(np.diff(best, prepend=-2))
    ends = np.append(starts[1:], len(best))
    written = best[starts] != 0
    text = "".join(RECOGNISER.alphabet[index] for index in best[starts])
    if not text.strip().strip("一丨"):  # the edge of a box looks like these single strokes
        return Characters("", [], [])
    centres = (starts + ends)[written] / 2 / steps * width
    return Characters(text, centres.tolist(), np.maximum.reduceat(scores, starts)[written].tolist())


def _guessed(strip: Array) -> tuple[Array, Array]:
    """The likeliest character at each step, and how likely it is."""
    best, scores = np.empty(0, int), np.empty(0)
    for left in range(0, max(strip.shape[1] - _OVERLAP, 1), _LONGEST - _OVERLAP):
        (likely,), in_doubt, (full,) = RECOGNISER(strip[:, left : left + _LONGEST])
        (new, new_scores), start = _likeliest(likely), left // _STEP
        new[in_doubt], new_scores[in_doubt] = _likeliest(full)
        # Two runs meet near the middle of their overlap, at a step on which they agree.
        shared = len(best) - start
        seam = min(range(shared), key=lambda i: (best[start + i] != new[i], abs(i - shared / 2)), default=0)
        best = np.append(best[: start + seam], new[seam:])
        scores = np.append(scores[: start + seam], new_scores[seam:])
    return best, scores


def _likeliest(odds: Array) -> tuple[Array, Array]:
    """A place in the alphabet for each step, with -1 for the space, and its odds."""
    best = odds.argmax(1)
    best[(best == odds.shape[1] - 1) | ((best == 0) & (odds[:, -1] > _LIKELY_SPACE))] = -1
    return best, odds[np.arange(len(best)), best]


guesses = Remembered(_guessed, 4096)
"""An edit leaves most lines as they were, and reading them is most of the time that a page takes."""
