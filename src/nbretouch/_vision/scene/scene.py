"""What a picture shows, measured when first asked."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from types import ModuleType
from typing import TypeVar, cast

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array, Pixels, bounds, flattened, has_alpha
from nbretouch._imaging.shades import backdrop

from ..text import Line, read_text
from .blocks import measure_noise, steps_in
from .ink import LOSSY_NOISE
from .lines_on_pictures import fitted_to_ink
from .marks import with_marks
from .matching import Match
from .misreadings import without_drawings
from .nodes import Node, Surface, Text
from .tree import holder_of, measure_tree

Measure = TypeVar("Measure")

CONTRIBUTORS = {"series": "charts", "legend": "charts", "grid": "charts", "object": "objects"}
"""The package of `_vision` whose `nodes` module measures each of these kinds."""

_UNITS_ACROSS = 70  # lines of text that would fit across a picture that has none


class Scene:
    """`source` must not change. `read` gives its text, if that is known some quicker way."""

    def __init__(self, source: Pixels, read: Callable[[], Sequence[Line]] | None = None) -> None:
        self.source, self._read = source, read
        self.pixels = flattened(source, backdrop(source)) if has_alpha(source) else source
        self.frame = bounds(source)
        self._measured: dict[object, object] = {}

    @cached_property
    def lines_as_read(self) -> Sequence[Line]:
        return self._read() if self._read else read_text(self.source)

    @cached_property
    def lines(self) -> Sequence[Line]:
        return fitted_to_ink(without_drawings(self.lines_as_read, self.steps), self.pixels)

    @cached_property
    def steps(self) -> Array:
        """How sharply the colour changes at each pixel."""
        return steps_in(self.pixels)

    @cached_property
    def noise(self) -> float:
        """The ripple that compression left: 0 for a clean picture, and otherwise over `LOSSY_NOISE`."""
        noise = measure_noise(self.steps, self.lines)
        return max(noise, LOSSY_NOISE + 0.5) if noise > 1 else 0.0

    @cached_property
    def unit(self) -> int:
        """The height of ordinary text, by which other sizes are judged."""
        heights = [min(line.box.size) for line in self.lines]
        return max(8, round(float(np.median(heights)) if heights else self.frame.area**0.5 / _UNITS_ACROSS))

    @cached_property
    def root(self) -> Surface:
        return measure_tree(self)

    def holder(self, box: Box) -> Surface:
        """The innermost surface that `box` lies on."""
        return holder_of(self.root, box)

    def with_marks(self, surface: Surface) -> list[Node]:
        return with_marks(self, surface)

    def text_at(self, match: Match) -> Text:
        """A node for any words, which the tree itself has only as whole labels."""
        holder = self.holder(match.box)
        labels = (each for each in holder.held_near(match.box) if isinstance(each, Text))
        # Such as one link of a menu that was read as a single line.
        if match.parts[0].typed and any(each.match.parts == match.parts for each in labels):
            match = replace(match, rank=match.rank._replace(is_among_words=False, has_stray_letter=False))
        text = Text(self, match)
        text.parent = holder
        return text

    def measured(self, measure: Callable[["Scene"], Measure]) -> Measure:
        """`measure(self)`, worked out once."""
        if measure not in self._measured:
            self._measured[measure] = measure(self)
        return cast(Measure, self._measured[measure])


def contributor(kind: str) -> ModuleType:
    """Imported when first needed: it builds on the scene, and may be slow to load."""
    return importlib.import_module(f"nbretouch._vision.{CONTRIBUTORS[kind]}.nodes")
