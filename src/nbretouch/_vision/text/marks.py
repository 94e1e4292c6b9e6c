"""Fitting recognised characters to the ink. The recogniser only knows roughly where each one is."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import stretches
from nbretouch._imaging.pixels import Array

_FAINTEST_RULE, _EVEN = 12, 16  # grey levels
_SPACE = 0.17  # the narrowest, in heights of the strip
_ITEM_GAP = 1.75  # in average character widths; even a fixed-width space after a full stop is narrower


class LineMarks:
    """The marks in a strip that holds one level line of text."""

    def __init__(self, strip: Array) -> None:
        self.height, self.width = strip.shape[:2]
        self.marks, self.walls = _marks(strip)
        self.columns = np.asarray(self.marks.any(0))
        runs = stretches(self.columns)
        self.starts, self.ends = [start for start, _ in runs], [end for _, end in runs]
        self.fixed_pitch = self._fixed_pitch()

    def _fixed_pitch(self) -> float | None:
        """The width of a character, if the line is long enough to show that all are equally wide."""
        if self.width < 7 * self.height or not self.starts:
            return None
        profile = self.columns - self.columns.mean()
        size = cv2.getOptimalDFTSize(4 * self.width)
        waves = np.abs(np.fft.rfft(profile, size))
        slowest, fastest = round(size / (0.7 * self.height)), round(size / (0.3 * self.height))
        if not (likely := waves[slowest:fastest]).size:
            return None
        regular = likely.max() > 0.3 * self.width * profile.std()
        return size / (slowest + int(likely.argmax())) if regular else None

    @property
    def inked_length(self) -> float:
        """In heights of the strip, without the spaces."""
        return float(sum(right - left for left, right in self.words()) / self.height)

    def words(self) -> list[tuple[int, int]]:
        """The left and right edge of each stretch of ink that has a space on both sides."""
        breaks = [
            n for n in range(1, len(self.starts)) if self.starts[n] - self.ends[n - 1] > _SPACE * self.height
        ]
        spans = pairwise([0, *breaks, len(self.starts)]) if self.starts else ()
        return [(self.starts[first], self.ends[after - 1]) for first, after in spans]

    def is_gap(self, x: float) -> bool:
        """Whether there is room for a space near a column."""
        left, right = self._gap(x - self.height / 5, x + self.height / 5)
        return right - left >= 0.8 * _SPACE * self.height and not self.fixed_pitch

    def items(self, text: str, centres: list[float]) -> Iterator[tuple[str, list[Box]]]:
        """The text and a box for each character, parted at rules and at gaps too wide for a space."""
        # A table's border is often read as a character.
        text = "".join(
            " "
            if character == "|" and any(abs(x - centre) < self.height / 3 for x in self.walls)
            else character
            for character, centre in zip(text, centres, strict=True)
        )
        if not (words := list(re.finditer(r"\S+", text))):
            return
        steps = [b - a for word in words for a, b in pairwise(centres[word.start() : word.end()])]
        pitch = self.fixed_pitch or (sum(steps) / len(steps) if len(steps) > 2 else 0.5 * self.height)
        fitted = self._fitted(words, centres, pitch)
        edges = (edge for letters in fitted for edge in letters)
        middles = (centre for word in words for centre in centres[word.start() : word.end()])
        if any(not left - pitch < x < right + pitch for (left, right), x in zip(edges, middles, strict=True)):
            # The marks are of an uneven ground and not of the letters, so only the recogniser knows.
            self.marks, self.walls, self.starts, self.ends = np.ones_like(self.marks), [], [], []
            fitted = self._fitted(words, centres, pitch)

        item, columns = "", list[tuple[int, int]]()
        for word, letters in zip(words, fitted, strict=True):
            for index, (character, (left, right)) in enumerate(zip(word[0], letters, strict=True)):
                gap = (left - columns[-1][1]) / pitch if columns else 0
                if index:  # letters too faint to count as ink leave a gap that is none
                    at = word.start() + index
                    gap = min(gap, (centres[at] - centres[at - 1]) / pitch - 0.5)
                has_room_for_rule = gap > (1 if index else 0.5)
                if gap > _ITEM_GAP or (
                    has_room_for_rule and any(columns[-1][1] + 2 < x < left - 2 for x in self.walls)
                ):
                    yield item, self._boxes(columns)
                    item, columns = "", []
                elif columns and self._is_space(gap, item[-1] + character, read=index == 0):
                    item += " "
                    columns.append((min(columns[-1][1], left), left))
                item += character
                columns.append((left, right))
        yield item, self._boxes(columns)

    def _fitted(
        self, words: list[re.Match[str]], centres: list[float], pitch: float
    ) -> list[list[tuple[int, int]]]:
        """The edges of each character of each word."""
        edges = [self._first_edge(centres[words[0].start()], pitch)]
        for before, after in pairwise(words):
            a, b = centres[before.end() - 1], centres[after.start()]
            left, right = self._gap(max(a - pitch / 2, edges[-1] + 1), b + pitch / 2)
            # On an uneven ground the space may not show, and the gap after a letter would pass for it.
            middle = round((a + b) / 2)
            is_astray = right - left < pitch / 2 and max(left - middle, middle - right) > pitch / 2
            edges += (middle, middle) if is_astray else (left, right)
        edges.append(self._last_edge(centres[words[-1].end() - 1], pitch))
        return [
            self._letters(centres[word.start() : word.end()], start, end)
            for word, start, end in zip(words, edges[::2], edges[1::2], strict=True)
        ]

    def _is_space(self, gap: float, neighbours: str, *, read: bool) -> bool:
        """The recogniser drops some spaces, and takes the room around fixed-width punctuation for one."""
        if read:
            return not self.fixed_pitch or gap > 0.9 or neighbours.isalnum() or gap < 0.2
        return gap > 1.2

    def _letters(self, centres: list[float], start: int, end: int) -> list[tuple[int, int]]:
        """The edges of each character of a word that runs from `start` to `end`."""
        end = max(end, start + 1)
        centres = [self._on_ink(min(max(centre, start + 0.5), end - 0.5)) for centre in centres]
        edges = [start, *(edge for a, b in pairwise(centres) for edge in self._gap(a, b)), end]
        return [(left, max(right, left + 1)) for left, right in zip(edges[::2], edges[1::2], strict=True)]

    def _on_ink(self, x: float) -> float:
        run = bisect_right(self.starts, x)
        if run in (0, len(self.starts)) or x < self.ends[run - 1]:
            return x
        return min(self.ends[run - 1] - 0.5, self.starts[run] + 0.5, key=lambda edge: abs(edge - x))

    def _gap(self, a: float, b: float) -> tuple[int, int]:
        """The blank columns that part the characters centred near `a` and `b`."""
        middle = (a + b) / 2
        runs = range(
            max(bisect_right(self.starts, a), 1), min(bisect_left(self.ends, b) + 1, len(self.starts))
        )
        gaps = [(self.ends[run - 1], self.starts[run]) for run in runs]
        if not gaps:
            return round(middle), round(middle)
        return max(gaps, key=lambda gap: gap[1] - gap[0] - abs(sum(gap) / 2 - middle) / 2)

    def _first_edge(self, centre: float, pitch: float) -> int:
        near = [start for start in self.starts[:8] if centre - 1.3 * pitch <= start <= centre + pitch / 2]
        return min(near, default=max(round(centre - pitch), 0))

    def _last_edge(self, centre: float, pitch: float) -> int:
        near = [end for end in self.ends[-8:] if centre - pitch / 2 <= end <= centre + 1.5 * pitch]
        return max(near, default=min(round(centre + pitch), self.width))

    def _boxes(self, columns: list[tuple[int, int]]) -> list[Box]:
        rows = np.flatnonzero(self.marks[:, columns[0][0] : columns[-1][1]].any(1))
        top, bottom = (int(rows[0]), int(rows[-1]) + 1) if rows.size else (0, self.height)
        return [Box(left, top, right, bottom) for left, right in columns]


def _marks(strip: Array) -> tuple[Array, list[float]]:
    """The line's own ink, without rules or scraps of its neighbours, and where upright rules cross it."""
    height, width = strip.shape[:2]
    # The ground may change along a line, so it is the median of a neighbourhood, taken on a small copy.
    small = cv2.resize(strip, (max(12 * width // height, 1), 12), interpolation=cv2.INTER_NEAREST)
    ground = cv2.medianBlur(cv2.copyMakeBorder(small, 7, 7, 12, 12, cv2.BORDER_REFLECT), 25)[12:13, 12:-12]
    ground = cv2.resize(ground, (width, height), interpolation=cv2.INTER_NEAREST)
    contrast = cv2.cvtColor(cv2.absdiff(strip, ground), cv2.COLOR_RGB2GRAY)
    middle = slice(height // 4, height - height // 4)
    strongest = cv2.dilate(contrast[middle].max(0, keepdims=True), np.ones((1, height | 1), np.uint8))
    marks = (contrast > np.maximum(0.3 * strongest, 0.15 * contrast.max())).view(np.uint8)

    # A cover is wide and all of one shade, which no letter is.
    even = cv2.morphologyEx(contrast[middle], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(0) < _EVEN
    solid = (even & (contrast[middle].min(0) > _FAINTEST_RULE)).view(np.uint8)[None]
    covers = cv2.morphologyEx(solid, cv2.MORPH_OPEN, np.ones((1, 3 * height // 2 | 1), np.uint8))
    if (marks.any(0) & (covers[0] == 0)).any():
        marks[:, cv2.dilate(covers, np.ones((1, 5), np.uint8))[0] > 0] = 0

    # Rules are taken out only near the top and bottom: through the middle, small letters blur into one.
    may_be_rule = np.count_nonzero(marks, axis=1) >= min(height, width)
    may_be_rule[round(0.25 * height) : round(0.68 * height)] = False
    rules = np.zeros_like(marks)
    if may_be_rule.any():
        length = np.ones((1, 2 * height + 1), np.uint8)
        rules[may_be_rule] = cv2.morphologyEx(marks[may_be_rule], cv2.MORPH_OPEN, length)
    faint = (contrast[middle] > _FAINTEST_RULE).all(0) & ~marks[middle].any(0)
    through = (faint | (marks.mean(0) > 0.85)).view(np.uint8)[None]
    walls = np.flatnonzero(cv2.morphologyEx(through, cv2.MORPH_TOPHAT, np.ones((1, 3 + height // 16 * 2))))
    marks[:, walls] = 0
    marks[rules > 0] = 0

    _, labels, stats, _ = cv2.connectedComponentsWithStats(marks)
    top, bottom = stats[:, 1], stats[:, 1] + stats[:, 3]
    scrap = ((top == 0) & (bottom < 0.3 * height)) | ((bottom == height) & (top > 0.8 * height))
    frame = (top == 0) & (bottom == height)
    if stats[1:, 4][frame[1:]].sum() < 0.4 * marks.sum():
        scrap |= frame
    return marks.view(bool) & ~scrap[labels], (walls + 0.5).tolist()
