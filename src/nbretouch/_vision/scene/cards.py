"""The cards of a page as someone would count them, and their heads and titles."""

from collections.abc import Sequence

from .holders import is_card, is_drawing
from .landmarks import bars
from .nodes import Node, Surface, in_order
from .scene import Scene

_BORDERS = 8  # pixels by which the head or body of a card may be narrower than the card
_TALLEST_HEAD = 6  # units


def cards_in(scene: Scene, *, is_counted: bool = True) -> list[Node]:
    """Without their own heads and bodies. What holds several cards is not counted among them."""
    nodes = in_order(scene.root.walk(with_marks=False))
    cards = [node for node in nodes if is_card(node) and node.parent and not is_drawing(scene, node)]
    cards = [card for card in cards if not (card.parent in cards and _spans_its_holder(card))]
    if not is_counted:
        return cards
    sides = [bar.rough_box for bar in bars(scene, "sidebar") if bar.rough_box.left < scene.frame.width / 2]
    own = [card for card in cards if card.texts and not any(card.rough_box.touches(it) for it in sides)]
    cards = own or cards
    return [card for card in cards if sum(card in each.ancestors() for each in cards) < 2]


def cards_of_a_set(scene: Scene) -> list[Node]:
    """Products, plans or figures: the most cards of one width that have the like beside them."""
    cards = cards_in(scene)
    sets = [[it for it in cards if _are_alike(scene, it, card)] for card in cards]
    side_by_side = [alike for alike in sets if len({card.rough_box.left // _BORDERS for card in alike}) > 1]
    return max(side_by_side or sets, key=len, default=[])


def heads_of(scene: Scene, cards: Sequence[Node]) -> list[Node]:
    """The strips along their tops that have a fill or a rule of their own."""
    return [
        head
        for card in cards
        for head in card.held[:1]
        if isinstance(head, Surface)
        and head.texts
        and head.rough_box.width > 0.9 * card.rough_box.width
        and head.rough_box.height < min(_TALLEST_HEAD * scene.unit, card.rough_box.height / 2)
    ]


def titles_of(scene: Scene, cards: Sequence[Node]) -> list[Node]:
    """The words of a card's head, or else the first of its largest."""
    titles: list[Node] = []
    for card in cards:
        texts = (heads_of(scene, [card]) or [card])[0].texts
        own = [text for text in texts if not any(is_drawing(scene, it) for it in text.ancestors())]
        titles += filter(None, [Node("row", card.rough_box, children=own).label])
    return titles


def _spans_its_holder(card: Node) -> bool:
    return bool(card.parent and card.parent.rough_box.width - card.rough_box.width < _BORDERS)


def _are_alike(scene: Scene, one: Node, other: Node) -> bool:
    if len(heads_of(scene, [one, other])) == 1:
        return False
    (width, height), (other_width, other_height) = one.rough_box.size, other.rough_box.size
    is_cut_off = any(it.parent and it.rough_box.bottom == it.parent.rough_box.bottom for it in (one, other))
    return abs(width - other_width) < _BORDERS and (is_cut_off or 0.7 < height / other_height < 1.43)
