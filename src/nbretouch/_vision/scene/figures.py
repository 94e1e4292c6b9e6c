"""The parts of a page that hold a table, a list or a chart."""

from nbretouch._core.geometry import Box

from .columns import tables_in
from .items import rows_in
from .nodes import Node, Surface, group, in_order
from .scene import Scene, contributor

FIGURES = ("table", "list", "chart")
_LEAST_OF_CARD = 0.4
_FEWEST_BARS = 4


def cards_of(scene: Scene, noun: str) -> list[Node]:
    """`noun` is one of `FIGURES`."""
    if noun == "table":
        return in_order(with_its_card(scene, table.box) for table in tables_in(scene))
    if noun == "list":
        rows = rows_in(scene, noun, everywhere=False)
        return [group("row", rows)] if rows else []
    charts = contributor("series").charts_of(scene)
    cards: list[Node] = [scene.holder(chart.box.grown(-scene.unit)) for chart in charts]
    cards += [node for node in scene.root.walk(with_marks=False) if _holds_bars(node)]
    return in_order(card for card in dict.fromkeys(cards) if card.kind == "card")


def with_its_card(scene: Scene, box: Box) -> Node:
    """The card that has little else on it, or else all that lies in `box`."""
    holder = scene.holder(box.grown(-scene.unit // 2))
    if holder.kind == "card" and box.area > _LEAST_OF_CARD * holder.rough_box.area:
        return holder
    inside = [each for each in holder.children if each.rough_box.clipped(box).area > each.rough_box.area / 2]
    return group("row", inside, box) if inside else holder


def _holds_bars(card: Node) -> bool:
    """Blocks of one width and of several heights, with no words, that stand on one line."""
    if card.kind != "card":
        return False
    blocks = [each.rough_box for each in card.children if isinstance(each, Surface) and not each.texts]
    bars = [
        box
        for box in blocks
        if abs(box.bottom - blocks[-1].bottom) <= 3 and abs(box.width - blocks[-1].width) <= 3
    ]
    return len(bars) >= _FEWEST_BARS and len({box.height for box in bars}) > 2
