"""From some text to what a phrase names by it, such as the button, row or card that holds it."""

import re

from nbretouch._core.geometry import Box
from nbretouch._imaging.shades import distance, saturation

from ..query.nouns import BADGES, FIELDS, FIGURE_NOUNS, TABS
from ..query.targets import Query
from ..text import Line
from .columns import table_at
from .matching import Match, Words
from .nodes import Node, Surface, Text, group
from .scene import Scene
from .stacks import bands_of, gap, list_of, middle, row_of, siblings, with_icon

_FIGURE = r"\S*?\d(?:(?!/[a-z])\S| (?=\d))*"  # without the "/mo" of a price
_MOST_BESIDE = 4  # words on the line of a figure
_MOST_IN_BOX = 8  # texts, in a box that goes by any of them
_OTHER_FILL = 10
_MOSTLY_PLAIN = 0.5  # a shape that was missed counts against the fill that it is on
_FRAME = 6  # pixels by which a group or a field is taller than a button that is part of it
_BORDERS = 8  # pixels by which the head or body of a card may be narrower than the card
_OFF_CENTRE = 1.5  # heights of a label
_ICON_GAP, _SPLIT_GAP = 1.5, 2.2  # the icon of a split button has padding of its own
_ROOMY = 3  # font sizes
_SNUG_PADDING = 4
_WIDEST_PADDING = 12
_TILE_PADDING = 14
_TALLEST_TILE = 10
_MOST_OF_BUTTON = 0.6
_WIDEST_CONTROL = 0.6  # of the picture
_STANDS_OUT, _TINTED = 40, 30
_LARGEST_ROW = 0.4  # of the picture
_PALE = 235
_UNBROKEN = 0.9  # the share of a label that an edge runs along
_RUNS_ON = 0.95
_DASH_SHAPE = 2.5
_WIDEST_LEADING = 2.1  # heights of a line, from one of a paragraph to the next
_SMALLER_FONT, _LARGER_FONT = 0.8, 1.25
_SAME_INK = 40
_PICTURE_GAP = 2.5  # heights of its label
_LARGEST_THUMBNAIL, _TALLEST_SQUARE, _WIDEST_SQUARE = 6, 0.8, 1.25


def is_noun(pattern: str, noun: str) -> bool:
    return bool(re.fullmatch(pattern, noun))


def control_of(text: Text) -> Surface | None:
    """The button, badge or field that is there for this text."""
    holder = text.parent
    return holder if isinstance(holder, Surface) and holder.kind == "control" else None


def button_of(text: Text) -> Surface | None:
    """The control, if this text sits in its middle, with any icon beside it."""
    control = control_of(text)
    if control is None:
        return None
    box, height = control.rough_box, text.rough_box.height
    label = Box.around([each.rough_box for each in control.texts])
    for _ in range(2):  # a menu's arrow, far off to the right, does not count
        if abs(label.left - box.left - (box.right - label.right)) <= _OFF_CENTRE * height:
            return control
        near = [
            each.rough_box for each in control.children if gap(each.rough_box, label, 0) < _SPLIT_GAP * height
        ]
        label = Box.around([label, *near])
    return control if box.width < label.width + _SNUG_PADDING * height else None


def is_inset(node: Node) -> bool:
    """As a segment of a group, or the button at the end of a field, which has no room around it."""
    parent = node.parent
    return bool(parent and parent.kind != "page" and parent.box.height - node.box.height < _FRAME)


def is_segment(node: Node) -> bool:
    """Whether it is one of a group of joined buttons, which is as wide as they are."""
    group = node.parent
    return bool(
        group
        and group.kind != "bar"
        and node.kind == "control"
        and is_inset(node)
        and all(map(button_of, group.texts))
    )


def named_by(scene: Scene, text: Text, query: Query) -> Node | None:
    """What a phrase with this text means, such as the card that the text is on."""
    kind, noun = query.kind, query.noun
    surfaces = [each for each in text.ancestors() if each.kind != "page"]
    if kind == "text" and noun in ("line", "sentence", "paragraph"):
        if noun == "sentence":
            return _sentence(scene, text)
        return None if _is_in_legend(text) else whole_lines(scene, text, noun)
    if noun in FIGURE_NOUNS and not any(map(str.isdigit, query.text or "")):
        return _figure_of(scene, text)
    if query.part == "label" or (kind in ("text", "title") and not query.part):
        return text
    if kind == "row":
        row = row_of(scene, text)
        return row if row.rough_box.area < _LARGEST_ROW * scene.frame.area or list_of(scene, text) else None
    if kind == "panel":
        card = _card(surfaces, noun)
        # "The About Me box" is a field that could not be made out, and not the whole form.
        is_unrelated = card and noun == "box" and len(card.texts) > _MOST_IN_BOX and not _heads(text, card)
        return None if is_unrelated else card
    if kind == "bar":
        wide = [
            each
            for each in surfaces
            if each.kind == "bar" or each.rough_box.width > 4 * each.rough_box.height
        ]
        return wide[0] if wide and not is_noun(FIELDS, noun) else None
    if kind in ("icon", "image") or (noun == "logo" and not query.part):
        return _picture_by(scene, text, query)
    if kind == "rule":
        return None
    if kind == "control":
        return _control(text, noun)
    if query.part:
        return surfaces[0] if surfaces else text
    control = control_of(text)
    is_snug = (
        control and control.rough_box.width < text.rough_box.width + _WIDEST_PADDING * text.rough_box.height
    )
    is_snug = is_snug and control and control.rough_box.width < _WIDEST_CONTROL * scene.frame.width
    is_all = (
        control
        and len(control.texts) == 1
        and control.texts[0].rough_box.width < text.rough_box.width + 2 * text.rough_box.height
    )
    if control and (text.match.is_whole or is_all) and (button_of(text) or (is_snug and stands_out(control))):
        return control
    return text


def _heads(text: Text, card: Node) -> bool:
    titles = (card.label, *card.texts[:1])
    return any(title and title.rough_box.touches(text.rough_box) for title in titles)


def stands_out(control: Surface) -> bool:
    """Such as the chosen item of a menu, whose label is not centred. A field is too plain to count."""
    outline = control.outline
    return bool(
        outline
        and distance(outline.outside, control.colour) > _STANDS_OUT
        and saturation(control.colour) > _TINTED
    )


def _card(surfaces: list[Node], noun: str) -> Node | None:
    """The innermost, unless that is only a button on it or its head."""
    is_button = bool(surfaces and surfaces[0].label and button_of(surfaces[0].label))
    is_button = is_button and not is_card(surfaces[0])
    is_on_card = len(surfaces) > 1 and surfaces[1].kind == "card"
    is_its_body = is_on_card and surfaces[1].rough_box.width - surfaces[0].rough_box.width < _BORDERS
    if (is_on_card and (is_its_body if noun == "tile" else is_button)) or noun not in (
        "tile",
        "cell",
        "banner",
        "alert",
        "notice",
        "toast",
    ):
        for outer in (each for each in surfaces[1:3] if each.kind == "card"):
            own, around = surfaces[0].rough_box, outer.rough_box
            is_small = own.width < 0.5 * around.width and not _is_a_tile(surfaces[0])
            is_part = surfaces[0].kind in ("control", "row") and (is_button or is_small)
            if is_part and outer is surfaces[1]:
                return _card(surfaces[1:], "card")
            is_beside_tile = abs(own.height - around.height) < 3 and outer.texts == surfaces[0].texts
            if abs(own.width - around.width) < _BORDERS or is_beside_tile:
                return outer
        if is_button or (surfaces and surfaces[0].kind == "control" and not _is_roomy(surfaces[0])):
            return None
    is_bar = surfaces and surfaces[0].kind == "bar" and is_noun("card|box|tile|widget|form|.*bubble", noun)
    return surfaces[0] if surfaces and not is_bar else None


def _is_a_tile(node: Node) -> bool:
    """A low card on another card. A field has one text, and less room."""
    return node.kind == "row" and len(node.texts) > 1 and _is_roomy(node)


def is_card(node: Node) -> bool:
    """A low one, with a figure under a label, is measured as a row or a control."""
    is_low = node.kind in ("control", "row") and node.parent and node.parent.kind == "page"
    is_low = is_low and isinstance(node, Surface) and node.rough_box.width < node.scene.frame.width / 2
    return node.kind == "card" or bool(is_low and len(bands_of(node.texts, 1)) > 1 and _is_roomy(node))


def _is_roomy(control: Node) -> bool:
    """A card with a single line on it is measured as a control."""
    return bool(control.label and control.rough_box.height > _ROOMY * control.label.font_size)


def _control(text: Text, noun: str) -> Node | None:
    holder, height = text.parent, text.rough_box.height
    if control := control_of(text):
        return control
    if (
        holder
        and holder.kind in ("row", "card")
        and holder.rough_box.width < text.rough_box.width + _TILE_PADDING * height
    ):
        is_tile = len(holder.texts) <= 2 and holder.rough_box.height < _TALLEST_TILE * height
        if is_tile and not is_noun(TABS, noun):
            return holder
    is_filled = holder and text.rough_box.width > _MOST_OF_BUTTON * holder.rough_box.width
    if holder and holder.kind == "row" and (len(holder.texts) == 1 or is_filled or is_noun(FIELDS, noun)):
        return holder
    is_shaped = is_noun(f"{BADGES}|{FIELDS}", noun) and not noun.startswith("drop")
    is_shaped = is_shaped or _is_boxed_in(text)
    return None if is_shaped else with_icon(text)


def _is_boxed_in(text: Text) -> bool:
    """Whether a shape that could not be made out lies around a label. Without one, it is a plain link."""
    scene, box = text.scene, text.box
    around = text.parent
    if (
        isinstance(around, Surface)
        and around.plain_share > _MOSTLY_PLAIN
        and distance(around.colour, text.ink.ground_colour) > _OTHER_FILL
    ):
        return True
    holder = text.parent.rough_box.grown(-4) if text.parent else scene.frame
    area = box.grown(8 * box.height, round(1.6 * box.height)).clipped(holder)
    marked = scene.steps[area.slices] > 4 + scene.noise
    inner = box.moved(-area.left, -area.top)
    is_edge = marked[:, max(0, inner.left) : inner.right].mean(axis=1) > _UNBROKEN
    is_edge &= marked.mean(axis=1) < _RUNS_ON  # a rule runs on
    return bool(is_edge[: max(0, inner.top - 1)].any() and is_edge[inner.bottom + 2 :].any())


def _is_in_legend(text: Text) -> bool:
    """Whether a dash or a swatch stands before it, so that "the … line" means a series, not these words."""
    box = text.match.parts[0].line.box
    return text.match.parts[0].line.text.startswith(("■", "●")) or any(
        (mark.width > _DASH_SHAPE * mark.height or (mark.height <= box.height and _is_a_swatch(text, mark)))
        for mark in (each.rough_box for each in siblings(text) if each.kind in ("icon", "rule"))
        if 0 <= box.left - mark.right < _ICON_GAP * box.height and gap(mark, box, 1) < 0
    )


def _is_a_swatch(label: Text, mark: Box) -> bool:
    return bool((saturation(label.scene.pixels[mark.slices]) > 2 * _TINTED).mean() > _UNBROKEN)


def whole_lines(scene: Scene, text: Text, noun: str) -> Text:
    lines = [part.line for part in text.match.parts]
    holder = _sheet_of(scene, lines[0])
    for way in (1, -1) if noun == "paragraph" else ():
        for line in scene.lines[::way]:
            end = lines[-1 if way > 0 else 0].box
            is_next = 0 < way * (middle(line.box, 1) - middle(end, 1)) < _WIDEST_LEADING * end.height
            is_flush = (
                min(abs(line.box.left - end.left), abs(middle(line.box, 0) - middle(end, 0))) < end.height / 2
            )
            is_own = is_next and is_flush and line not in lines and _sheet_of(scene, line) is holder
            if is_own and _is_set_alike(scene, lines[0], line):
                lines.insert(len(lines) * (way > 0), line)
    return scene.text_at(Match(tuple(map(Words.of, lines)), text.match.rank))


def _sheet_of(scene: Scene, line: Line) -> Node | None:
    """What it is written on, unless that is only a band of the page, whose edge may be a horizon."""
    holder = scene.holder(line.box)
    return None if holder.kind == "page" else holder


def _sentence(scene: Scene, text: Text) -> Text:
    first = text.match.parts[0]
    sentences: list[list[Words]] = [[]]
    for line in whole_lines(scene, text, "paragraph").match.parts:
        for part in line.split(r"\S.*?(?:[.!?](?= +[A-Z]|$)|$)"):
            sentences[-1].append(part)
            sentences += [[]] if part.text[-1] in ".!?" else []
    own = (it for it in sentences for part in it if part.line is first.line and part.end > first.start)
    return scene.text_at(Match(tuple(next(own, text.match.parts)), text.match.rank))


def _is_set_alike(scene: Scene, *lines: Line) -> bool:
    first, second = (Text.of(scene, Words.of(line)) for line in lines)
    return _SMALLER_FONT < first.font_size / second.font_size < _LARGER_FONT and bool(
        distance(first.colour, second.colour) < _SAME_INK
    )


def _figure_of(scene: Scene, label: Text) -> Text | None:
    """The number that a label names: after it, or else just above or below it."""
    box = label.rough_box
    card = next((each for each in label.ancestors() if is_card(each)), scene.root)
    lines = (line for line in scene.lines if line.box.touches(card.rough_box))
    words = [word for line in lines for word in Words.of(line).split(_FIGURE)]
    reach, after = (
        box.grown(2 * box.height, 4 * box.height),
        Box(box.right, box.top, scene.frame.right, box.bottom),
    )
    near = [word for word in words if word.box.touches(after) or word.box.touches(reach)]
    # A figure in a sentence or an address is about something else.
    near = [
        it
        for it in near
        if it.line is label.match.parts[-1].line or len(it.line.text.split()) <= _MOST_BESIDE
    ]
    if not near and len(words) == 1 and card.parent and _heads(label, card):
        near = words
    near.sort(key=lambda word: remoteness(word.box, box, 8 if word.box.touches(after) else 4))
    return scene.text_at(Match((near[0],), label.match.rank)) if near else None


def remoteness(first: Box, second: Box, row_weight: float = 8) -> float:
    """Things in one row belong together, so height counts for more."""
    return abs(middle(first, 0) - middle(second, 0)) + row_weight * abs(middle(first, 1) - middle(second, 1))


def _picture_by(scene: Scene, text: Text, query: Query) -> Node | None:
    """The picture that the text is in, or else the icon or picture that it labels."""
    holder, box = text.parent, text.rough_box
    if holder and holder.kind == "picture":
        return holder
    if query.noun == "logo" and control_of(text):
        return control_of(text)
    near = [each for each in siblings(text) if is_drawing(scene, each)]
    gaps = [max(gap(each.rough_box, box, 0), gap(each.rough_box, box, 1)) for each in near]
    is_only_one = len(near) == 1 and holder and is_card(holder) and len(holder.texts) <= _MOST_BESIDE
    is_near = near and (min(gaps) < _PICTURE_GAP * max(box.height, scene.unit) or is_only_one)
    drawing = near[gaps.index(min(gaps))] if is_near else None
    if query.noun != "logo":
        return drawing
    if drawing and table_at(scene, box):  # there, the words are no part of it
        return drawing
    return group("control", [drawing, text]) if drawing and min(gaps) < box.height else with_icon(text)


def is_drawing(scene: Scene, node: Node) -> bool:
    """A small square card is a thumbnail with words in it, and a square of colour an icon's tile."""
    width, height = node.rough_box.size
    is_tile = width < _LARGEST_THUMBNAIL * scene.unit and _TALLEST_SQUARE < width / height < _WIDEST_SQUARE
    is_tile = is_tile and node.kind in ("card", "bar") and not _is_a_pale_tile(node)
    return node.kind in ("icon", "picture") or is_tile or is_placeholder(node) or is_on_a_backdrop(node)


def _is_a_pale_tile(node: Node) -> bool:
    """Words on plain white or grey, as one of a choice of sizes has."""
    is_worded = isinstance(node, Surface) and any(len(text.text) > 2 for text in node.texts)
    return bool(is_worded and node.colour is not None and node.colour.min() > _PALE)


def is_on_a_backdrop(node: Node) -> bool:
    """A portrait on a plain square or disc, which is measured as a card with only a picture on it."""
    width, height = node.rough_box.size
    if node.kind != "card" or node.texts or not _TALLEST_SQUARE < width / height < _WIDEST_SQUARE:
        return False
    return any(it.kind == "picture" and it.rough_box.height > height / 2 for it in node.children)


def is_placeholder(node: Node) -> bool:
    """The plain box, with its size written on it, that stands for a picture in a mock-up."""
    texts = node.texts if isinstance(node, Surface) and node.kind != "page" else []
    return bool(texts) and bool(re.fullmatch(r"\d+ ?[x×X] ?\d+", " ".join(text.text for text in texts)))
