"""The things that a picture shows: any node, some text, and a surface such as a button or a card."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, inset, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance, median_colour

from .blocks import Block
from .box_shadow import BoxShadow, measure_box_shadow
from .ink import Ink, measure_ink
from .matching import Match, Words, in_reading_order
from .outline import Outline, fit_outline

if TYPE_CHECKING:
    from .scene import Scene

AnyNode = TypeVar("AnyNode", bound="Node")

_ASCENT, _X_HEIGHT, _DESCENT = 0.73, 0.54, 0.21  # font sizes, in the usual interface fonts
_MARK_STEP = 20  # a sharper change is something drawn on a fill
_FLAT_SHARE = 0.9  # of a fill that must be one colour
_MOST_SAMPLED = 20_000  # pixels of a fill
_SAME_SIZE = 0.85
_LEAST_BARE = 0.1
_SMALL_PART = 0.2  # of the width of what it is on
_BAND = 128  # rows


class Node:
    """Subclasses add what their kind knows, and may measure `box`, `mask` and `colour` when first asked.

    kind: text, control, icon, picture, row, card, bar, legend, series, grid or object. The tree also has
        pages, which only hold things, and rules.
    text: What it says, or for a series or an object what it is called.
    """

    def __init__(
        self,
        kind: str,
        box: Box,
        mask: Array | None = None,
        *,
        text: str = "",
        colour: Array | None = None,
        children: Sequence["Node"] = (),
    ) -> None:
        self.kind, self.text = kind, text
        self.held = list(children)
        """The children that are known without measuring more: all but the icons and rules."""
        self.parent: Node | None = None
        self._box, self._mask, self._colour = box, mask, colour

    @property
    def box(self) -> Box:
        return self._box

    @property
    def rough_box(self) -> Box:
        """Within a few pixels of `box`, and known without measuring."""
        return self._box

    @property
    def mask(self) -> Array:
        """Which pixels of `box` are its own."""
        return np.ones(self.box.size[::-1], bool) if self._mask is None else self._mask

    @property
    def colour(self) -> Array | None:
        """The colour by which someone would name it."""
        return self._colour

    @property
    def children(self) -> list["Node"]:
        return self.held

    def mask_in(self, area: Box) -> Array:
        """`mask`, in an array that covers `area`."""
        mask = np.zeros(area.size[::-1], bool)
        mask[within(self.box, area)] = self.mask[within(area, self.box)]
        return mask

    def walk(self, *, with_marks: bool = True) -> Iterator["Node"]:
        """This node and all that it holds."""
        yield self
        for child in self.children if with_marks else self.held:
            yield from child.walk(with_marks=with_marks)

    @property
    def texts(self) -> list["Text"]:
        return [node for node in self.walk(with_marks=False) if isinstance(node, Text)]

    def ancestors(self) -> Iterator["Node"]:
        """From its parent outwards."""
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()

    @property
    def label(self) -> "Text | None":
        """The text that it is known by: the first of its largest, outside any picture or small control."""

        def is_aside(holder: Node | None) -> bool:
            if holder is None or holder.kind != "control":
                return bool(holder and holder.kind == "picture")
            return holder.rough_box.width < _SMALL_PART * self.rough_box.width

        texts = self.texts
        texts = [text for text in texts if not is_aside(text.parent)] or texts
        texts = [text for text in texts if sum(map(str.isalpha, text.text)) > 1] or texts
        largest = max((text.font_size for text in texts), default=0)
        return next((text for text in texts if text.font_size > _SAME_SIZE * largest), None)

    def __repr__(self) -> str:
        return f"<{self.kind} at {tuple(self.box)}>"  # its text may be a secret


class Text(Node):
    """Some words, on one line or wrapped over several."""

    def __init__(self, scene: "Scene", match: Match) -> None:
        super().__init__("text", match.box, text=" ".join(part.text for part in match.parts))
        self.scene, self.match = scene, match

    @classmethod
    def of(cls, scene: "Scene", *parts: Words) -> "Text":
        return cls(scene, Match(parts))

    @cached_property
    def inks(self) -> list[Ink]:
        return [measure_ink(self.scene.pixels, part) for part in self.match.parts]

    @property
    def ink(self) -> Ink:
        return self.inks[0]

    @property
    def box(self) -> Box:
        return Box.around(ink.box for ink in self.inks)

    @property
    def colour(self) -> Array:
        return self.ink.colour

    @property
    def is_turned(self) -> bool:
        return bool(self.match.parts[0].line.turned)

    @property
    def font_size(self) -> float:
        """Roughly, from the height of its first line and whether any letter there descends."""
        line = self.match.parts[0].line
        rises, descends = self._reach
        height = min(line.box.size) if line.turned else line.box.height
        return height / (_ASCENT * rises + _X_HEIGHT * (not rises) + _DESCENT * descends)

    @property
    def line_box(self) -> Box:
        """As high as any other words in its font would be, whichever letters it has."""
        (rises, descends), size, box = self._reach, self.font_size, self.rough_box
        top = box.top - round((_ASCENT - _X_HEIGHT) * size) * (not rises)
        return box._replace(top=top, bottom=box.bottom + round(_DESCENT * size) * (not descends))

    @property
    def _reach(self) -> tuple[bool, bool]:
        """Whether any letter of its line rises above the small letters, and whether any descends."""
        letters = set(self.match.parts[0].line.text)
        return bool(letters - set("acegmnopqrsuvwxyz .,-+=")), bool(letters & set("gjpqy(),$/@"))


def _bands(box: Box) -> range:
    return range(box.top // _BAND, box.bottom // _BAND + 1)


class Surface(Node):
    """Something with an edge and a fill of its own, whether flat, shaded, see-through or a photograph."""

    def __init__(self, scene: "Scene", block: Block) -> None:
        super().__init__("card", block.box)
        self.scene, self.block = scene, block
        self.stripe: Box | None = None
        """A band of colour along one side, known once its siblings have been measured."""
        self.small_blocks: list[Block] = []
        """Those on it that hold no text and are no larger than an icon."""
        self._by_band: dict[int, list[Node]] = defaultdict(list)

    def adopt(self, child: Node) -> None:
        child.parent = self
        self.held.append(child)
        for band in _bands(child.rough_box):
            self._by_band[band].append(child)

    def drop(self, child: Node) -> None:
        self.held.remove(child)
        for band in _bands(child.rough_box):
            self._by_band[band].remove(child)

    def held_near(self, box: Box) -> Iterable[Node]:
        """Those that may touch `box`. Asking all of them would be quadratic on a long page."""
        return dict.fromkeys(child for band in _bands(box) for child in self._by_band.get(band, ()))

    @cached_property
    def children(self) -> list[Node]:
        return self.held if self.kind in ("picture", "icon") else self.scene.with_marks(self)

    @cached_property
    def unit(self) -> int:
        """The height of the text on it."""
        return min(self.label.rough_box.height, self.rough_box.height) if self.label else self.scene.unit

    @cached_property
    def outline(self) -> Outline | None:
        """None if it is no rounded rectangle."""
        scene = self.scene
        outline = fit_outline(scene.pixels, self.rough_box, self.block.solid, self.unit, scene.noise)
        is_docked = sum(edge == limit for edge, limit in zip(self.rough_box, scene.frame, strict=True)) >= 2
        return replace(outline, radii=(0.0,) * 4) if outline and is_docked else outline

    @cached_property
    def shadow(self) -> BoxShadow | None:
        """Or its glow."""
        scene = self.scene
        unit = max(self.unit, scene.unit)
        return measure_box_shadow(scene.pixels, self.box, unit, scene.noise) if self.outline else None

    @property
    def box(self) -> Box:
        return self.outline.box.clipped(self.scene.frame) if self.outline else self.rough_box

    @property
    def mask(self) -> Array:
        return np.asarray(self.outline.depth(self.box) > -0.5) if self.outline else self.block.solid

    def bare_in(self, area: Box) -> Array:
        """Which pixels of `area` show its fill, clear of its edge and of what is drawn on it."""
        bare = np.zeros(area.size[::-1], bool)
        inside = inset(self.block.solid, 2)
        bare[within(self.rough_box, area)] = inside[within(area, self.rough_box)]
        for box in [part.rough_box for part in self.held] + [block.box for block in self.small_blocks]:
            bare[within(box.grown(2), area)] = False
        return bare & ~dilated(self.scene.steps[area.slices] > _MARK_STEP + 4 * self.scene.noise, 1)

    @cached_property
    def _fill(self) -> Array:
        """A sample of the colours of its fill."""
        box = self.rough_box
        crop, bare = self.scene.pixels[box.slices], self.bare_in(box)
        if bare.mean() < _LEAST_BARE:  # a snug badge shows its fill only between its letters
            bare = self.block.solid & ~dilated(
                self.scene.steps[box.slices] > _MARK_STEP + 4 * self.scene.noise, 1
            )
        step = 1 + int((box.area / _MOST_SAMPLED) ** 0.5)
        fill = crop[::step, ::step][bare[::step, ::step]]
        return fill if len(fill) else crop.reshape(-1, 3)

    @cached_property
    def _usual(self) -> Array:
        return median_colour(self._fill)

    @property
    def colour(self) -> Array:
        return self._usual

    @property
    def plain_share(self) -> float:
        """How much of its fill is of one colour."""
        return float((distance(self._fill, self.colour) <= 1 + 1.5 * self.scene.noise).mean())

    @property
    def is_flat(self) -> bool:
        return self.plain_share > _FLAT_SHARE


def in_order(nodes: Iterable[AnyNode]) -> list[AnyNode]:
    return in_reading_order(list(nodes), lambda node: node.rough_box)


def group(kind: str, members: Sequence[Node], box: Box | None = None) -> Node:
    """Nodes that belong together though nothing is drawn around them. They keep their own parent."""
    node = Node(kind, box or Box.around(member.box for member in members), children=members)
    node.parent = members[0].parent
    node.text = node.label.text if node.label else ""
    return node
