"""Sorting a picture's blocks, lines and marks into one tree, and telling what kind each is.

Sizes are in units, the height of ordinary text, so that they hold at any scale.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise, permutations
from typing import TYPE_CHECKING

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import within
from nbretouch._imaging.shades import distance, median_colour, saturation

from ..text import Line
from ..text.remembered import Remembered
from .blocks import Block, find_blocks
from .ground import fit_gradient
from .marks import LARGEST_ICON
from .matching import Words
from .misreadings import is_a_menus_icon, is_echo
from .nodes import Node, Surface, Text, in_order
from .tables import ruled_rows

if TYPE_CHECKING:
    from .scene import Scene

_INSIDE = 0.85  # the share of a box that must lie in another for that to hold it
_TALLEST_CONTROL, _ROOMIEST_CONTROL = 4.6, 6.5  # heights of its label
_THICKEST_BAR = 0.22  # of the picture; or `_STRIP_BAR`, in a picture that is itself a strip
_WIDEST_SIDEBAR = 0.35
_BUSY = 0.22  # the share of a photograph's pixels that are edges
_WIDE_GAP = 1.6  # heights of a line; beyond it, words are separate labels
_MENU_GAP, _WIDEST_SPACE = 0.9, 1.6  # heights again, and widths of a letter
_SMALLEST_PIECE = 0.4
_SAME_FILL = 12
_VIVID = 70
_OBLONG, _MOSTLY_WORD = 1.6, 0.8  # a block this wide for its height is a badge if a word nearly fills it
_SAME_BLOCK = 0.97
_THICKEST_SHADOW = 0.7
_OVERHANG = 0.3  # the share of a neighbour that a labelled block may lie over
_NARROWEST_CARD = 12
_NARROWEST_SIDEBAR = 6
_FULL_HEIGHT = 0.95
_SMALLEST_LABEL = 0.8
_NARROWEST_CONTROL = 0.8  # of its height
_STRIP_BAR, _MOST_OF_SIDE = 6, 0.6
_FULL_WIDTH = 0.98
_SMALLEST_PAGE = 0.3  # of the picture
_THICKEST_TRACK = 1.5  # a bar with no text, such as one that shows progress
_SQUARISH, _SMALLEST_TILE = 1.3, 3.5
_ROW_SHAPE, _TALLEST_ROW = 4, 7
_CLOSE_SET = 0.7  # the share of a label that its two pieces take up
_HEADING = 1.5  # times the size of a caption
_SAMPLES = 6000
_LARGE_CHILD = 0.2
_LEAST_BARE = 0.3  # the share of a surface that must show, to judge its fill
_TEXTURE_STEP = 6

_known_blocks: Remembered[dict[tuple[Line, ...], list[Block]]] = Remembered(lambda _: {}, 2)


def measure_tree(scene: "Scene") -> Surface:
    blocks = _blocks_of(scene)
    words = [word.box for line in scene.lines for word in Words.of(line).split() if _is_wording(word.text)]
    root = Surface(scene, Block.of(scene.frame))
    for block in sorted(blocks + list(_joined(scene, blocks)), key=lambda block: -block.box.area):
        box = block.box
        parent = holder_of(root, box)
        level = (word for word in words if word.top < box.bottom and box.top < word.bottom)
        is_worded = any(
            _holds(box, word) or (box.width > _OBLONG * box.height and _share(box, word) > _MOSTLY_WORD)
            for word in level
        )
        if max(box.size) < LARGEST_ICON * scene.unit and not is_worded:
            parent.small_blocks.append(block)
        elif _stands_alone(scene, box, parent, is_worded):
            parent.adopt(Surface(scene, block))
    for text in list(_texts(scene, root)):
        holder_of(root, text.rough_box).adopt(text)
    root.kind = "page"
    for node in reversed(list(root.walk(with_marks=False))):
        if isinstance(node, Surface):
            _keep_only(node, lambda child: not _is_chance_group(scene, child))
        node.held = in_order(node.held)
        if isinstance(node, Surface) and node is not root:
            _classify(scene, node)
            node.text = node.label.text if node.label and node.kind != "page" else ""
    return root


def _blocks_of(scene: "Scene") -> list[Block]:
    """They take most of the time, and people try one edit after another on the same picture."""
    known, lines = _known_blocks(scene.pixels), tuple(scene.lines)
    if lines not in known:
        known[lines] = find_blocks(scene.pixels, scene.steps, lines, scene.unit, scene.noise > 0)
    return known[lines]


def holder_of(surface: Surface, box: Box) -> Surface:
    """The innermost surface, at or below this one, that holds `box`."""
    near = surface.held_near(box)
    holders = [part for part in near if isinstance(part, Surface) and _holds(part.rough_box, box)]
    return holder_of(min(holders, key=lambda part: part.rough_box.area), box) if holders else surface


def _holds(outer: Box, inner: Box) -> bool:
    """A word's box can be taller than its snug badge and stick out of it, so its middle decides."""
    if (
        inner.right <= outer.left
        or inner.left >= outer.right
        or inner.bottom <= outer.top
        or inner.top >= outer.bottom
    ):
        return False
    middle = inner.grown(-min(inner.size) // 4) if inner.height < 2 * outer.height else inner
    return (
        _share(
            middle if inner.height > outer.height / 3 and inner.width > inner.height / 2 else inner,
            outer.grown(2),
        )
        > _INSIDE
    )


def _share(box: Box, other: Box) -> float:
    return box.clipped(other).area / max(box.area, 1)


def _is_wording(text: str) -> bool:
    """A lone sign or letter is more often an icon that was read as one."""
    return sum(map(str.isalnum, text)) > 1 or any(letter in "123456789" for letter in text)


def _stands_alone(scene: "Scene", box: Box, parent: Surface, is_worded: bool) -> bool:
    """Whether a block is a thing of its own, and not a second sight of another or a band of its shadow."""
    if _share(parent.rough_box, box) > _SAME_BLOCK or (
        min(box.size) < _THICKEST_SHADOW * scene.unit and box.width > scene.frame.width / 2
    ):
        return False
    crossed = [each.rough_box for each in parent.held_near(box) if _share(box, each.rough_box) > 1 - _INSIDE]
    return not crossed or (is_worded and all(_share(other, box) < _OVERHANG for other in crossed))


def _joined(scene: "Scene", blocks: list[Block]) -> Iterator[Block]:
    """A table's row, and a card or a sidebar whose head, body and foot are ruled off from each other."""
    slack, frame = max(3, scene.unit // 4), scene.frame
    boxes = [block.box for block in blocks]
    # A table's cells belong to their rows. Joined downwards, one column would slide against the rest.
    rows = ruled_rows(boxes, slack, scene.unit)
    yield from (Block.of(Box.around(row)) for row in rows)
    cells = {cell for row in rows for cell in row}
    boxes = [box for box in boxes if box not in cells]
    cards = [
        box
        for box in boxes
        if box.width > _NARROWEST_CARD * scene.unit and box.left > 0 and box.right < frame.right
    ]
    sidebars = [
        box
        for box in boxes
        if box.left == 0 and _NARROWEST_SIDEBAR * scene.unit < box.width < _WIDEST_SIDEBAR * frame.width
    ]
    yield from _side_by_side([box for box in boxes if box.left > 0 and box.right < frame.right], scene.unit)
    wide = sorted(cards + sidebars, key=lambda box: box.top)
    while wide:
        parts = [wide.pop(0)]
        for box in list(wide):
            last = parts[-1]
            stripe = scene.unit if box.left == 0 else slack  # as marks the chosen entry of a sidebar
            is_flush = abs(box.left - last.left) <= slack and abs(box.right - last.right) <= stripe
            if is_flush and abs(box.top - last.bottom) <= slack:
                parts.append(box)
                wide.remove(box)
        whole = Box.around(parts)
        if len(parts) > 1 and all(np.abs(np.subtract(whole, box)).max() > 2 * slack for box in boxes):
            yield Block.of(whole)


def _side_by_side(boxes: list[Box], unit: int) -> Iterator[Block]:
    """A card that is a tile or a picture with a wider body right against it."""
    tall = [box for box in boxes if box.height > _TALLEST_ROW * unit and box.width > _SMALLEST_TILE * unit]
    for tile, body in permutations(tall, 2):
        is_level = abs(tile.top - body.top) + abs(tile.bottom - body.bottom) + abs(tile.right - body.left) < 4
        if is_level and 1.5 * tile.width < body.width:
            yield Block.of(Box.around([tile, body]))


def _texts(scene: "Scene", root: Surface) -> Iterator[Text]:
    """Each line, cut at wide gaps and where it runs on to another surface, such as a badge."""
    for line in scene.lines:
        if is_echo(line, scene.lines) or is_a_menus_icon(line, scene.lines):
            continue
        runs: list[tuple[Surface, list[Words]]] = []
        widest = _MENU_GAP if _is_menu(line) else _WIDE_GAP
        for word in [Words.of(line)] if line.turned else _words(root, line):
            holder = holder_of(root, word.box)
            last = runs[-1][1][-1] if runs and runs[-1][0] is holder else None
            gap = widest if last and _is_wording(last.text) and _is_wording(word.text) else _WIDE_GAP / 2
            if last and word.box.left - last.box.right < gap * line.box.height:
                runs[-1][1].append(word)
            else:
                runs.append((holder, [word]))
        for holder, words in runs:
            part = Words(words[0].line, words[0].start, words[-1].end)
            outer = holder.rough_box
            # The curved end of a button is sometimes read as a figure.
            is_end = (
                len(part.text) < 3
                and part.box.height > _FULL_HEIGHT * outer.height
                and outer.width > 2 * part.box.width
            )
            if not is_end and (_is_wording(part.text) or outer.width < 2 * line.box.height):
                yield Text.of(scene, part)


def _is_menu(line: Line) -> bool:
    """Whether its wide gaps part links. Those of fixed-width or spaced-out letters are only spaces."""
    words = Words.of(line).split()
    gaps = [after.box.left - before.box.right for before, after in pairwise(words)]
    pitch = sum(word.box.width for word in words) / max(1, sum(len(word.text) for word in words))
    wide = [gap for gap in gaps if gap > _MENU_GAP * line.box.height]
    return bool(wide) and min(wide) > _WIDEST_SPACE * pitch


def _words(root: Surface, line: Line) -> Iterator[Words]:
    """Two buttons side by side can be read as one word. Each piece then becomes a line of its own."""
    for word in Words.of(line).split():
        crossed = [
            part.rough_box
            for part in holder_of(root, word.box).held_near(word.box)
            if _share(part.rough_box, word.box) > _SMALLEST_PIECE
            and part.rough_box.width > part.rough_box.height
        ]
        pieces = (
            [piece for box in sorted(crossed) if (piece := _piece(word, box))] if len(crossed) > 1 else []
        )
        yield from pieces or [word]


def _piece(word: Words, box: Box) -> Words | None:
    line = word.line
    own = [
        index for index in range(word.start, word.end) if box.left < sum(line.columns[index]) / 2 < box.right
    ]
    if not own:
        return None
    part = slice(own[0], own[-1] + 1)
    inside = line.span(part.start, part.stop).clipped(box.grown(-box.height // 5))
    return Words.of(Line(line.text[part], inside, line.columns[part]))


def _classify(scene: "Scene", node: Surface) -> None:
    """Its children are classified already."""
    box, frame, unit = node.rough_box, scene.frame, scene.unit
    texts = node.texts
    sides = sum(edge == limit for edge, limit in zip(box, frame, strict=True))
    height = max((text.line_box.height for text in texts), default=unit)
    is_low = (
        box.height <= _TALLEST_CONTROL * max(height, _SMALLEST_LABEL * unit)
        and box.width > _NARROWEST_CONTROL * box.height
    ) or _is_roomy_button(node)
    is_level_bar = box.height < max(
        _THICKEST_BAR * frame.height, min(_STRIP_BAR * unit, _MOST_OF_SIDE * frame.height)
    )
    is_sidebar = box.width < _WIDEST_SIDEBAR * frame.width and box.height > _MOST_OF_SIDE * frame.height
    is_pictured = not (is_low and texts and box.width > 2 * box.height) and _is_photograph(scene, node)
    if is_pictured and not sides and (beside := _beside_its_body(node)):
        _keep_only(node, lambda child: not child.rough_box.touches(beside) or bool(child.label))
        node.small_blocks = [block for block in node.small_blocks if not block.box.touches(beside)]
        node.adopt(picture := Surface(scene, Block.of(beside)))
        picture.kind, node.held = "picture", in_order(node.held)
    elif is_pictured:
        node.kind = "picture"
        _keep_only(
            node,
            lambda child: (
                isinstance(child, Text) or (child.kind in ("control", "card") and bool(child.label))
            ),
        )
    elif box.width > _FULL_WIDTH * frame.width or (sides >= 2 and box.width > _MOST_OF_SIDE * frame.width):
        node.kind, node.block = "bar" if is_level_bar else "page", Block.of(box)
    elif sides and is_sidebar:
        node.kind = "bar"
        _keep_only(node, lambda child: not _is_section(child, node))
    elif sides >= 2 and box.area > _SMALLEST_PAGE * frame.area:
        node.kind = "page"
    elif not texts:
        is_bar = box.height < _THICKEST_TRACK * unit or (not is_low and saturation(node.colour) > _VIVID)
        node.kind = "bar" if is_bar else "control" if is_low else "card"
    elif (
        is_low
        and not (box.width < _SQUARISH * box.height and box.height > _SMALLEST_TILE * unit)
        and (len(texts) == 1 or _is_one_label(texts, box))
        and not _has_own_controls(node)
    ):
        node.kind = "row" if _is_cell(node) else "control"
        _keep_only(node, lambda child: not isinstance(child, Surface) or not _is_part(child.rough_box, box))
        node.small_blocks = [block for block in node.small_blocks if not _is_part(block.box, box)]
    elif box.width > _ROW_SHAPE * box.height and box.height < _TALLEST_ROW * unit:
        node.kind = "row"


def _beside_its_body(node: Surface) -> Box | None:
    """The photograph of a card whose words are under or over it, on plain parts as wide as itself."""
    box = rest = node.rough_box
    for part in (each for each in node.held if isinstance(each, Surface) and each.texts and each.is_flat):
        left, top, right, bottom = np.abs(np.subtract(part.rough_box, box))
        if max(left, right, bottom) <= 3:
            rest = rest._replace(bottom=part.rough_box.top)
        elif max(left, right, top) <= 3:
            rest = rest._replace(top=part.rough_box.bottom)
    return rest if rest != box and rest.height > _SMALLEST_TILE * node.scene.unit else None


def _is_roomy_button(node: Surface) -> bool:
    """One with small capitals and much padding, as on a landing page."""
    if len(node.held) != 1 or node.small_blocks or not isinstance(text := node.held[0], Text):
        return False
    box, label = node.rough_box, text.line_box
    left, top, right, bottom = np.abs(np.subtract(label, box)) / label.height
    is_centred = abs(left - right) < 1 and abs(top - bottom) < 1
    return bool(is_centred and box.height < _ROOMIEST_CONTROL * label.height and top < left < 2 * top + 1)


def _is_chance_group(scene: "Scene", node: Node) -> bool:
    """Cards with narrow gaps between them can make one hole in their ground."""
    if not (isinstance(node, Surface) and node.block.is_hole and len(node.held) > 1):
        return False
    boxes = [each.rough_box for each in node.held if isinstance(each, Surface)]
    gaps = [max(b.top - a.bottom, b.left - a.right) for a, b in pairwise(boxes)]
    is_full = sum(box.area for box in boxes) > _INSIDE * node.rough_box.area
    return is_full and len(boxes) == len(node.held) and min(gaps) > max(4, scene.unit // 4)


def _is_section(child: Node, bar: Surface) -> bool:
    """A stretch of a sidebar that only a rule sets apart."""
    if not isinstance(child, Surface) or child.rough_box.width < bar.rough_box.width - 3:
        return False
    largest = max(bar.held, key=lambda each: each.rough_box.area)
    usual = largest.colour if largest.rough_box.area > bar.rough_box.area / 2 else bar.colour
    return usual is not None and bool(distance(child.colour, usual) < 3)


def _keep_only(node: Surface, is_kept: Callable[[Node], bool]) -> None:
    """What a dropped child held moves up."""
    while dropped := [child for child in node.held if not is_kept(child)]:
        for child in dropped:
            node.drop(child)
            if isinstance(child, Surface):
                node.small_blocks += child.small_blocks
            for inner in child.held:
                node.adopt(inner)


def _is_one_label(texts: list[Text], box: Box) -> bool:
    """A label with its count, or one in two pieces."""
    whole = Box.around(text.rough_box for text in texts)
    filled = sum(text.rough_box.width for text in texts)
    sizes = [text.font_size for text in texts]
    is_captioned = max(sizes) > _HEADING * min(sizes) and whole.height > _HEADING * max(sizes)
    return (
        len(texts) == 2
        and not is_captioned
        and box.width > 1.5 * box.height
        and filled > _CLOSE_SET * whole.width
        and box.width < whole.width + 3 * box.height
    )


def _has_own_controls(node: Surface) -> bool:
    """As a table's cell or a group of buttons has."""
    labelled = [child for child in node.held if child.kind == "control" and child.label]
    free = [
        child
        for child in labelled
        if isinstance(child, Surface) and not _is_part(child.rough_box, node.rough_box)
    ]
    has_own_text = any(isinstance(child, Text) for child in node.held)
    return (
        len(labelled) > 1
        or bool(labelled and len(node.held) > 1 and not free and has_own_text)
        or bool(free and not has_own_text)
    )


def _is_part(part: Box, whole: Box) -> bool:
    """Such as the darker end of a split button, or the lit half of a glossy one."""
    margins = np.abs(np.subtract(part, whole))
    # The foot of a card is little taller than its one button, but has padding all round it.
    is_padded = margins.min() > max(2, whole.height // 14) and margins.max() > whole.height
    return int((margins <= max(3, whole.height // 7)).sum()) >= 2 and not is_padded


def _is_cell(node: Surface) -> bool:
    """A cell, or an item of a list, has only a rule between itself and the like above or below it."""
    box, slack = node.rough_box, max(3, node.scene.unit // 5)
    for other in node.parent.held if node.parent else ():
        near = other.rough_box
        gap = max(near.top - box.bottom, box.top - near.bottom)
        is_touching = (
            -1 <= gap <= slack and max(abs(near.left - box.left), abs(near.right - box.right)) <= slack
        )
        if is_touching and isinstance(other, Surface) and saturation(node.colour) < _VIVID:
            return True
    return False


def _is_photograph(scene: "Scene", node: Surface) -> bool:
    """Whether its fill is neither a few flat colours nor a gradient."""
    box = node.rough_box
    if min(box.size) < 2 * scene.unit:
        return False
    step = 1 + int((box.area / _SAMPLES) ** 0.5)
    own = np.ones(box.size[::-1], bool)
    for child in node.held:
        if child.label or child.rough_box.area > _LARGE_CHILD * box.area:
            own[within(child.rough_box.grown(scene.unit // 3), box)] = False
    own, crop = own[::step, ::step], scene.pixels[box.slices][::step, ::step]
    if own.mean() < _LEAST_BARE or (distance(crop[own], median_colour(crop[own])) < _SAME_FILL).mean() > 0.5:
        return False
    if (scene.steps[box.slices][::step, ::step][own] > _TEXTURE_STEP + scene.noise).mean() > _BUSY:
        return True
    is_ground = box.area > 0.5 * scene.frame.area or box.width > _FULL_WIDTH * scene.frame.width
    return not is_ground and bool(np.median(distance(crop, fit_gradient(crop, own, 2))[own]) > _SAME_FILL)
