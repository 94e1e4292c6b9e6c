"""A picture's nodes as plain values, for `find`, `region` and the panel."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array, Pixels

from ..query.phrases import parse_phrase
from ..query.targets import Target
from .drawings import is_badge
from .holders import button_of
from .kinds import sensitive_boxes
from .matching import find_matches
from .nodes import Node, Text, in_order
from .scene import Scene, contributor
from .selecting import Search, narrowed
from .stacks import is_same, lists_in

_LONGEST_QUOTE = 40  # letters


@dataclass(frozen=True, eq=False)
class Element:
    """Something that a picture shows. Pass it as `region` to edit only that.

    kind: "text", "control", "icon", "picture", "row", "column", "card", "bar", "legend", "series", "grid" or
        "object".
    text: What it says, or what a series or an object is called.
    box: Its left, top, right and bottom, in pixels.
    """

    kind: str
    text: str = field(repr=False)  # it may be a secret, and a repr is saved with the notebook
    box: Box
    _node: Node = field(repr=False)
    _scene: Scene = field(repr=False)
    _private: Sequence[Box] = field(default=(), repr=False)

    @property
    def mask(self) -> Array:
        """True where it is, in an array of the picture's size."""
        return self._node.mask_in(self._scene.frame)

    @property
    def region(self) -> str:
        """A phrase that names it by its place, and so holds none of the picture's text."""
        plain = self.kind in ("text", "row", "column", "series", "legend", "grid", "icon")
        noun = self.text if self.kind == "object" else self.kind if plain else "element"
        return f"the {noun} at {tuple(self.box)}"

    def quotes(self, boxes: Sequence[Box]) -> bool:
        """Whether `text` was read in any of these boxes."""
        read = (self._node.label or self._node).rough_box
        return any(
            box.touches(read) and box.clipped(read).height > min(box.height, read.height) / 3 for box in boxes
        )

    @cached_property
    def phrase(self) -> str:
        """Names exactly this element in a prompt: by its text, if that is unique and not private."""
        label, scene = self._node.label, self._scene
        if not label or len(label.text) > _LONGEST_QUOTE or not label.text.replace(" ", "").isalpha():
            return self.region
        noun = {"text": "text", "row": "row", "card": "card"}.get(self.kind)
        if self.kind == "control" and button_of(label):
            noun = "badge" if is_badge(self._node) else "button"
        is_private = self.quotes([*self._private, *scene.measured(_private_boxes)])
        if not noun or is_private or len(find_matches(scene.lines, label.text)) != 1:
            return self.region
        phrase = f'the "{label.text}" {noun}'
        found = Search(scene).candidates(parse_phrase(phrase))
        return phrase if len(found) == 1 and is_same(found[0].node, self._node) else self.region


def _private_boxes(scene: Scene) -> list[Box]:
    return sensitive_boxes(scene.source, "personal")


def find_elements(pixels: Pixels, what: str | None = None, private: Sequence[Box] = ()) -> list[Element]:
    """What the phrase `what` fits, best first; or every element, in reading order.

    No element's `phrase` quotes what lies in a `private` box, or what the scan finds.
    """
    scene = Scene(pixels)
    nodes = _everything(scene) if what is None else _fitting(scene, parse_phrase(what))
    return [Element(node.kind, node.text, node.box, node, scene, private) for node in nodes if node.box.area]


def _fitting(scene: Scene, target: Target) -> list[Node]:
    found = narrowed(Search(scene).candidates(target), scene.frame)
    listed = [] if found else [node for member in target.members for node in _fitting(scene, member)]
    return [each.node for each in sorted(found, key=lambda each: each.rank)] + listed


def _everything(scene: Scene) -> list[Node]:
    drawn: list[Node] = contributor("series").everything(scene)
    plotted = [node.box for node in drawn if node.kind == "series"]
    nodes = [
        node
        for node in scene.root.walk()
        if node.parent
        and node.kind not in ("page", "rule")
        and node.parent.kind != "icon"
        and not (isinstance(node, Text) and node.parent.kind == "control" and len(node.parent.texts) == 1)
        and (node.label or not any(box.grown(3).clipped(node.rough_box) == node.rough_box for box in plotted))
    ]
    rows = [row for rows in lists_in(scene) for row in rows.members if row not in nodes and len(row.held) > 1]
    return in_order(nodes + rows) + drawn
