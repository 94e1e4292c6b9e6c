"""Which texts could be a title, and which are headings."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from nbretouch._imaging.masks import within

from .holders import button_of, control_of, is_drawing, stands_out
from .nodes import Text
from .scene import Scene
from .stacks import gap

_LARGER = 1.15  # times the usual font size
_BOLDER = 1.25  # times the usual thickness of a stroke
_LEAST_INKED = 0.6  # of the width that was read
_MOST_WORDS = 6
_MOST_SAMPLED = 9  # texts, to learn the usual stroke


def wording(scene: Scene, texts: Sequence[Text]) -> list[Text]:
    """The texts that are the page's own: not in a picture, nor large shapes that were read as letters."""
    own = [text for text in texts if not any(is_drawing(scene, each) for each in text.ancestors())] or texts
    return [text for text in own if text.rough_box.height < _LARGER * scene.unit or _is_lettered(text)]


def headings_among(texts: Sequence[Text]) -> list[Text]:
    """Text that is larger than usual, or that is bold and stands over text that is not."""
    texts = [text for text in texts if not _is_label(text)]
    if not texts:
        return []
    size = median(text.font_size for text in texts)
    longest = sorted(texts, key=lambda text: -len(text.text))[:_MOST_SAMPLED]
    stroke = min(median(map(_stroke, longest)), _stroke(longest[0]))

    def is_bold(text: Text) -> bool:
        return _stroke(text) > _BOLDER * stroke

    def is_heading(text: Text) -> bool:
        if text.font_size > _LARGER * size:
            return True
        below = _next_below(text, texts) if _could_head(text) else None
        return below is not None and is_bold(text) and not is_bold(below)

    return list(filter(is_heading, texts))


def is_as_strong(text: Text, other: Text) -> bool:
    """Whether its strokes are about as thick, or thicker."""
    return _BOLDER * _stroke(text) > _stroke(other)


def _is_lettered(text: Text) -> bool:
    """Lit windows and the like are read as letters too, but little of their box is of one ink."""
    return text.box.width > _LEAST_INKED * text.rough_box.width


def _is_label(text: Text) -> bool:
    """Of a button or a field. The coloured head of a card is neither."""
    control = control_of(text)
    return control is not None and (button_of(text) is not None or not stands_out(control))


def _could_head(text: Text) -> bool:
    """Whether it is short, and no other text on its surface is level with it, as in a table."""
    others = [each for each in text.parent.held if isinstance(each, Text)] if text.parent else []
    is_alone = not any(each is not text and gap(each.rough_box, text.rough_box, 1) < 0 for each in others)
    return is_alone and len(text.text.split()) <= _MOST_WORDS


def _next_below(text: Text, texts: Sequence[Text]) -> Text | None:
    box = text.rough_box
    below = (each for each in texts if each.rough_box.top >= box.bottom and gap(each.rough_box, box, 0) < 0)
    return min(below, key=lambda each: each.rough_box.top, default=None)


def _stroke(text: Text) -> float:
    """How thick its strokes are, in pixels: their area over half the length of their sides."""
    ink = text.ink
    coverage = np.pad(ink.coverage[within(ink.box, ink.area)], 1)
    sides = sum(float(np.abs(np.diff(coverage, axis=axis)).sum()) for axis in (0, 1))
    return 2 * float(coverage.sum()) / max(sides, 1)
