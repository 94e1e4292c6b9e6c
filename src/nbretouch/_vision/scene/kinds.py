"""What a noun of the query language means on its own, as in "the header" or "all buttons"."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import extent
from nbretouch._imaging.pixels import Pixels
from nbretouch._imaging.shades import distance, median_colour, saturation

from ..query.nouns import BADGES, FIELDS, HEROES, SETS, SHAPES, TABS
from ..query.targets import Query
from .cards import cards_in, cards_of_a_set, heads_of, titles_of
from .columns import table_at
from .fields import is_field, label_of
from .headings import headings_among, wording
from .holders import button_of, control_of, is_drawing, is_noun, is_placeholder, whole_lines
from .items import entries, rows_in
from .landmarks import TIME, bars, status_bar
from .marks import Icon
from .matching import Match, Rank, Words
from .nodes import Node, Surface, Text, group, in_order
from .scene import Scene
from .sections import hero_of, rows_of_cards
from .stacks import bands_of, gap, middle, siblings
from .values import is_name, name_beside

Allows = Callable[[Box], bool]

_PATTERNS = {
    "time": TIME,
    "price": r"[$€£¥] ?\d(?:[\d.,]*\d)?[kKM]?|\d[\d.,]* ?€|\b[A-Z][A-Za-z]{1,2} ?\d[\d,]*\.\d\d\b",
    "date": r"\d{4}-\d\d-\d\d|\d{1,2}[/.]\d{1,2}[/.]\d{2,4}|"
    r"(?:\d{1,2} )?[A-Z][a-z]{2,8}\.? (?:\d{1,2}, )?\d{4}",
}
_PATTERNS["clock"] = _PATTERNS["time"]
_PATTERNS |= dict.fromkeys(("number", "figure"), r"(?<!\S)[-+$€£¥#]?\d(?:\S*[\w%])?")
_PATTERNS["year"] = r"\b(?:19|20)\d\d\b"
_PATTERNS["percentage"] = r"[-+]?\d[\d.,]* ?%"
_CREDENTIALS = ("credential", "key", "token", "password")
_TALLEST_BADGE, _BADGE_PADDING = 1.85, 4  # font sizes
_LARGEST_LINK = 1.2  # times the usual font size
_MOST_WORDS = 5  # on a button; more make a notice
_VIVID = 60
_SHORTEST_PROSE = 25  # letters in a line
_SMALLEST_TITLE, _TALLEST_HEADER = 1.1, 7  # units
_SMALLEST_HERO = 9  # units
_SAME_SIZE = 0.9
_ROUND = 0.92  # the share of its box that a rounded shape fills at most
_LARGEST_DOT = 1.5  # units
_SHORTEST_TOGGLE, _LONGEST_TOGGLE = 1.5, 2.4  # of its height
_SMALLEST_TOGGLE = 0.8  # units
_SMALLEST_FLOATING = 2.2  # units
_TALLEST_SQUARE, _WIDEST_SQUARE = 0.85, 1.18
_SMALLEST_AVATAR, _LARGEST_AVATAR = 1.4, 12  # units
_LOWEST_LOGO = 0.15  # of the picture
_RIGHTMOST_LOGO = 0.6
_SMALLEST_LOGO = 1.2  # units
_TWO_TONE = 0.55  # the share of a symbol that its two main colours make up


def of_kind(scene: Scene, query: Query, allows: Allows | None) -> Sequence[Node]:
    """What a noun means with no text. `allows` tells what is in the region, if there is one."""
    kind, noun = query.kind, query.noun
    if kind == "data":
        return [scene.text_at(match) for match in _sensitive_matches(scene, noun)]
    if kind == "post":
        return []
    if noun.startswith("row of"):
        return rows_of_cards(cards_in(scene))
    if noun.startswith("card "):
        cards = cards_in(scene)
        return (heads_of(scene, cards) if noun == "card header" else []) or titles_of(scene, cards)
    if noun == "item title":
        cards = cards_of_a_set(scene)
        return titles_of(scene, cards if len(cards) > 1 else rows_in(scene, "list row", everywhere=False))
    if is_noun(SETS, noun):
        return cards_of_a_set(scene)
    if is_noun(HEROES, noun) or (noun == "banner" and query.pick is None and not bars(scene, noun)):
        return _hero(scene)
    if kind == "row":
        return rows_in(scene, noun, everywhere=bool(query.is_placed or allows))
    if kind in ("text", "title"):
        return _texts(scene, query, allows)
    if kind == "bar" or noun == "header":
        return bars(scene, noun)
    nodes = in_order(
        scene.root.walk(
            with_marks=kind in ("icon", "image", "rule") or is_noun(BADGES, noun) or query.is_placed
        )
    )
    if kind == "control":
        return _controls(scene, nodes, query)
    if kind == "panel":
        return cards_in(scene, is_counted=query.every or query.pick is not None)
    if kind == "rule":
        return [node for node in nodes if node.kind == "rule"]
    if kind == "image":
        pictures = [node for node in nodes if node.parent and is_drawing(scene, node)]
        pictures = [node for node in pictures if not (node.parent in pictures and node.kind == "icon")]
        if "placeholder" in noun:
            return list(filter(is_placeholder, pictures))
        if noun == "thumbnail":
            widest = max((node.rough_box.width for node in pictures), default=0)
            small = [it for it in pictures if it.kind != "icon" and it.rough_box.width < widest / 2]
            pictures = small if len(small) > 1 else pictures
        heroes = _hero(scene) if noun.startswith(("hero", "background", "banner", "header")) else []
        if any(isinstance(hero, Surface) and not hero.is_flat for hero in heroes):
            return heroes
        if noun.startswith(("hero", "background", "banner", "header", "cover", "main", "product")):
            pictures = [node for node in pictures if node.rough_box.width > _SMALLEST_HERO * scene.unit]
        if noun.startswith(("photo", "picture")) and query.anchor:  # "the photo of Ada"
            portraits = _icons(scene, nodes, replace(query, noun="avatar"))
            return [it for it in pictures if it.kind != "icon" or it in portraits]
        least = min((min(it.rough_box.size) for it in pictures if it.kind != "icon"), default=math.inf)
        return [
            it
            for it in pictures
            if min(it.rough_box.size) > _SAME_SIZE * max(least, 3 * scene.unit) or it.kind != "icon"
        ] or [node for node in pictures if min(node.rough_box.size) > 2 * scene.unit]
    if kind == "icon":
        return _icons(scene, nodes, query)
    if query.at and noun in ("element", "control"):
        return [node for node in nodes if node.kind != "page"]
    return list(texts_inside(scene, allows)) if allows and noun != "logo" else []


def _hero(scene: Scene) -> list[Node]:
    return list(filter(None, (hero_of(scene, title) for title in _title(scene, texts_inside(scene, None)))))


def texts_inside(scene: Scene, allows: Allows | None) -> list[Text]:
    """The text that a region holds, which may be some words of a label."""
    texts = []
    for text in scene.root.texts:
        words = [word for word in text.match.parts[0].split() if allows is None or allows(word.box)]
        if allows is None or allows(text.rough_box):
            texts.append(text)
        elif words:
            texts.append(scene.text_at(_spanning(words)))
    return in_order(texts)


def _spanning(words: Sequence[Words]) -> Match:
    return Match((replace(words[0], end=words[-1].end),), Rank(is_among_words=True))


def _texts(scene: Scene, query: Query, allows: Allows | None) -> Sequence[Node]:
    texts, noun = texts_inside(scene, allows), query.noun
    if noun in _PATTERNS and (
        noun not in ("number", "figure") or query.every or query.is_placed or query.pick
    ):
        found = (word for line in scene.lines for word in Words.of(line).split(_PATTERNS[noun]))
        figures: list[Node] = [scene.text_at(Match((word,))) for word in found]
        return [each for each in figures if noun != "price" and each.parent in status_bar(scene)] or figures
    if noun == "user name":
        avatars = _icons(scene, in_order(scene.root.walk()), Query("icon", noun="avatar"))
        names = list(filter(None, (name_beside(scene, avatar) for avatar in avatars)))
        return names if query.every else [name for name in names if _is_in_frame(scene, name)] or names
    worded = [text for text in texts if sum(map(str.isalpha, text.text)) > 2]
    level = [text for text in worded if not text.is_turned]
    if noun.endswith("axis label"):
        foot = max((text.rough_box.top for text in level), default=0)
        lowest = [text for text in level if text.rough_box.bottom > foot]
        turned = [
            text for text in worded if text.is_turned and text.rough_box.height > text.rough_box.width * 2
        ]
        return list({"x": lowest, "y": turned}.get(noun[0], lowest + turned))
    if noun in ("subtitle", "subheading"):
        titles = [whole_lines(scene, title, "paragraph") for title in _title(scene, level)]
        below = [
            text
            for text in level
            for title in titles
            if 0 <= text.rough_box.top - title.rough_box.bottom < 2 * title.rough_box.height
        ]
        below = [text for text in below if gap(text.rough_box, titles[0].rough_box, 0) < 0]
        return [_with_its_lines(scene, text) for text in below[:1]]
    if query.kind == "title" and not query.is_placed:
        if not query.every:
            return [_with_its_lines(scene, title) for title in _title(scene, level)]
        return [text for text in headings_among(wording(scene, level)) if not _is_in_frame(scene, text)]
    if noun == "paragraph":
        paragraphs: list[Text] = []
        for text in (text for text in level if len(text.text) > _SHORTEST_PROSE):
            if not any(each.rough_box.clipped(text.rough_box).area for each in paragraphs):
                paragraphs.append(whole_lines(scene, text, noun))
        return [each for each in paragraphs if len(each.match.parts) > 1]
    if noun == "link" and not allows:
        return _links(scene, level, query)
    if noun == "name" and (query.is_placed or isinstance(query.pick, str)):
        return [text for text in level if is_name(text) and not text.ink.underline]
    is_clear = (
        allows
        or query.is_placed
        or (noun in ("text", "word") and (query.every or query.colour or query.pick))
    )
    return list(texts) if is_clear else []


def _with_its_lines(scene: Scene, text: Text) -> Text:
    whole = whole_lines(scene, text, "paragraph")
    return whole if len(whole.match.parts) > 1 else text


def _links(scene: Scene, texts: Sequence[Text], query: Query) -> list[Text]:
    """Words that are underlined, or else blue, and no heading. In a named place, any short ones."""
    short = [text for text in texts if len(text.text.split()) <= _MOST_WORDS + 1 and not control_of(text)]
    if query.is_placed:
        return short
    plain = [it for it in short if it.font_size < _LARGEST_LINK * median(each.font_size for each in texts)]
    blue = [text for text in plain if text.colour[2] - text.colour[0] > _VIVID]
    return in_order({*blue, *(text for text in plain if text.ink.underline)})


def _title(scene: Scene, texts: Sequence[Text]) -> list[Text]:
    """On a wide page, what stands in the header or the sidebar names the site, and not the page."""
    own = wording(scene, texts)
    is_wide = scene.frame.width > scene.frame.height
    inner = tallest([text for text in own if not (is_wide and _is_in_frame(scene, text))])
    headers = [] if is_wide or len(inner) < 2 else bars(scene, "header")
    if named := [text for text in own if any(bar.label is text for bar in headers) and not control_of(text)]:
        return named  # on a phone, several headings of one size head sections, and the bar has the title
    is_large = inner and inner[0].rough_box.height > _SMALLEST_TITLE * scene.unit
    return (inner if is_large else tallest(own))[:1]


def _is_in_frame(scene: Scene, text: Node) -> bool:
    frames = scene.measured(_frames)
    return any(each.rough_box.clipped(text.rough_box).area for each in frames)


def _frames(scene: Scene) -> list[Node]:
    """A header that is tall enough for a page's own title is none."""
    headers = [bar for bar in bars(scene, "header") if isinstance(bar, Surface)]
    return [
        *bars(scene, "sidebar"),
        *(bar for bar in headers if bar.rough_box.height < _TALLEST_HEADER * scene.unit),
    ]


def tallest(texts: Sequence[Text]) -> list[Text]:
    largest = max((text.font_size for text in texts), default=0)
    return sorted(
        (text for text in texts if text.font_size > _SAME_SIZE * largest), key=lambda text: text.rough_box.top
    )


def is_badge(node: Node) -> bool:
    if not isinstance(node, Surface) or node.parent in status_bar(node.scene):
        return False
    if node.label:
        box, size = node.rough_box, node.label.font_size
        is_snug = box.width < Box.around(text.rough_box for text in node.texts).width + _BADGE_PADDING * size
        return node.kind == "control" and box.height < _TALLEST_BADGE * size and is_snug
    is_disc = (
        node.kind == "icon"
        and node.block.solid.mean() < _ROUND
        and node.rough_box.width < 2 * node.rough_box.height
    )
    ground = next((each.colour for each in node.ancestors() if each.kind != "icon"), None)
    if not is_disc or ground is None or distance(node.colour, ground) < _VIVID:
        return False
    return bool(saturation(node.colour) > _VIVID) and not _is_varied(node.scene, node.rough_box)


def _controls(scene: Scene, nodes: list[Node], query: Query) -> Sequence[Node]:
    noun = query.noun
    controls = [node for node in nodes if node.kind == "control"]
    buttons = [node for node in controls if node.label and button_of(node.label)]
    if is_noun(FIELDS, noun):
        fields = [
            node
            for node in nodes
            if is_field(node) and not is_badge(node) and not table_at(scene, node.rough_box)
        ]
        labels = {field: label_of(field) or field for field in fields} if "search" in noun else {}
        searching = [
            field for field, label in labels.items() if "search" in f"{field.text} {label.text}".lower()
        ]
        return searching or [field for field in fields if field.kind == "control"] or fields
    if is_noun(BADGES, noun):
        badges = [
            node
            for node in nodes
            if is_badge(node) and (node.label or node.rough_box.height < _LARGEST_DOT * scene.unit)
        ]
        badges += _dots_on_icons(scene, nodes)
        if not noun.startswith(("notification", "count", "unread")):
            return [badge for badge in badges if badge.label or not _is_bullet(badge)] or badges
        return [
            each for each in badges if not any(map(str.isalpha, each.text)) and not _is_bullet(each)
        ] or badges
    if is_noun(TABS, noun):
        return entries(scene, noun, everywhere=query.is_placed)
    if noun in ("toggle", "switch"):
        return [
            node
            for node in scene.root.walk()
            if node.kind == "icon"
            and _SHORTEST_TOGGLE < node.rough_box.width / node.rough_box.height < _LONGEST_TOGGLE
            and node.rough_box.height > _SMALLEST_TOGGLE * scene.unit
        ]
    buttons = [button for button in buttons if not is_badge(button)] or buttons
    buttons = [button for button in buttons if len(button.text.split()) <= _MOST_WORDS] or buttons
    if noun.startswith(("primary", "main", "cta", "call")):
        return sorted(buttons, key=lambda node: -(node.rough_box.area**0.5) * _prominence(node))[:1]
    round_ones = [node for node in nodes if node.kind == "icon" and (isinstance(node, Surface) or query.at)]
    return (
        in_order(buttons + round_ones)
        if query.is_placed
        else buttons or _floating(scene, list(scene.root.walk()))
    )


def _dots_on_icons(scene: Scene, nodes: list[Node]) -> list[Node]:
    """A small vivid disc at the top right of a plain icon, which was measured as one with it."""
    dots = []
    for icon in (node for node in nodes if isinstance(node, Icon) and not node.held):
        box, crop = icon.box, scene.pixels[icon.box.slices]
        vivid = saturation(crop) > 2 * _VIVID
        dot = extent(vivid) if vivid.any() else box
        is_disc = abs(dot.width - dot.height) <= 2 and vivid.sum() > 0.65 * dot.area and dot.width > 3
        if is_disc and dot.width < 0.6 * box.width and dot.top < 3 and dot.right > box.width - 3:
            dots.append(
                Node("icon", dot.moved(box.left, box.top).grown(1), colour=median_colour(crop[vivid]))
            )
            dots[-1].parent = icon
    return dots


def _is_bullet(dot: Node) -> bool:
    """A dot before some words, as in a legend, notifies of nothing."""
    box = dot.rough_box
    words = (each.rough_box for each in siblings(dot) if isinstance(each, Text))
    return not dot.label and any(
        0 <= each.left - box.right < box.width and gap(each, box, 1) < 0 for each in words
    )


def _prominence(node: Node) -> float:
    ground = node.parent.colour if node.parent else None
    return float(distance(node.colour, ground)) if node.colour is not None and ground is not None else 0


def _floating(scene: Scene, nodes: list[Node]) -> Sequence[Node]:
    """Large, round, plain and in the lower part of the picture."""
    discs = [
        node
        for node in nodes
        if isinstance(node, Surface)
        and node.kind in ("icon", "control")
        and node.rough_box.height > _SMALLEST_FLOATING * scene.unit
        and abs(node.rough_box.width / node.rough_box.height - 1) < 0.1
        and node.is_flat
    ]
    return sorted(discs, key=lambda node: -node.rough_box.right - node.rough_box.bottom)[:1]


def _icons(scene: Scene, nodes: list[Node], query: Query) -> Sequence[Node]:
    noun, unit = query.noun, scene.unit
    if noun.startswith(("floating", "fab")):
        return _floating(scene, nodes)
    if noun.endswith("dot"):
        return [
            node
            for node in nodes
            if is_badge(node) and not node.label and node.rough_box.height < _LARGEST_DOT * unit
        ] + _dots_on_icons(scene, nodes)
    if is_noun(SHAPES, noun):
        return [node for node in nodes if node.kind in ("icon", "card", "control", "bar") and not node.texts]
    status = status_bar(scene)
    drawings = [
        node for node in nodes if is_drawing(scene, node) and node.parent and node.parent.kind != "icon"
    ]
    drawings = [node for node in drawings if query.at or node.parent not in status]
    if noun.startswith("social"):
        return _lowest_run(
            [it for it in drawings if it.rough_box.height > unit and not _is_in_frame(scene, it)], unit
        )
    if noun.startswith(("avatar", "profile")):
        square = [
            node
            for node in drawings
            if _TALLEST_SQUARE < node.rough_box.width / node.rough_box.height < _WIDEST_SQUARE
            and _SMALLEST_AVATAR * unit < node.rough_box.height < _LARGEST_AVATAR * unit
        ]
        logos = [part for logo in _logo(scene, drawings) if logo.held for part in logo.held]
        square = [node for node in square if node.parent not in square]
        faces = [
            it
            for it in square
            if _is_varied(scene, it.rough_box) or (it not in logos and name_beside(scene, it))
        ]
        return faces or [node for node in square if node not in logos and isinstance(node, Surface)]
    if noun == "logo" and not query.at:
        logos = _logo(scene, drawings)
        if not query.is_placed and query.pick is None:
            return logos
        reach = [logo.rough_box for logo in logos]
        drawings = [
            *logos,
            *(it for it in drawings if not any(it.rough_box.clipped(box).area for box in reach)),
        ]
    return [
        node
        for node in drawings
        if node.kind == "icon" or noun == "logo" or max(node.rough_box.size) < 6 * unit
    ]


def _lowest_run(icons: list[Node], unit: int) -> list[Node]:
    """Three or more of one size, close together in a line."""
    runs = [run for line in bands_of(icons, 1) for run in bands_of(line, 0, 3 * unit) if len(run) > 2]
    heights = ([each.rough_box.height for each in run] for run in runs)
    return [[], *(run for run, own in zip(runs, heights, strict=True) if max(own) < 1.4 * min(own))][-1]


def _logo(scene: Scene, drawings: list[Node]) -> list[Node]:
    """The mark near the top left with the name beside it, or either alone."""
    unit, frame = scene.unit, scene.frame
    lowest = _LOWEST_LOGO * (1 if scene.measured(_frames) else 2)  # a login page has it over its form

    def is_high(node: Node) -> bool:
        box = node.rough_box
        return box.top < lowest * frame.height + unit and box.left < _RIGHTMOST_LOGO * frame.width

    def remoteness(node: Node) -> int:
        return node.rough_box.left + 2 * node.rough_box.top - 2 * node.rough_box.height

    marks = [node for node in drawings if is_high(node) and node.rough_box.height > _SMALLEST_LOGO * unit]
    mark = min(marks, key=remoteness, default=None)
    names = [text for text in scene.root.texts if is_high(text) and text.parent not in status_bar(scene)]
    names = [text for text in names if len(text.text) > 2 and len(text.text.split()) < _MOST_WORDS]
    if mark:
        box = mark.rough_box
        for name in names:
            is_beside = (
                0 <= name.rough_box.left - box.right + 3 < 1.5 * unit and gap(name.rough_box, box, 1) < 0
            )
            if is_beside and name.parent is mark.parent:
                return [group("control", [mark, name])]
    first = min(names, key=remoteness, default=None)
    is_first = first and frame.width > frame.height and (not mark or remoteness(first) < remoteness(mark))
    is_over_mark = bool(first and mark and middle(first.rough_box, 1) < mark.rough_box.top)
    is_first = is_first or (is_over_mark and frame.width > frame.height)
    if first and is_first and (is_over_mark or _is_in_frame(scene, first)) and not control_of(first):
        return [first]
    return [mark] if mark else []


def _is_varied(scene: Scene, box: Box) -> bool:
    """Whether it has many colours, as a face has and a symbol has not."""
    colours = scene.pixels[box.grown(-box.height // 6).slices].reshape(-1, 3) // 24
    counts = np.sort(np.unique(colours @ np.array([121, 11, 1]), return_counts=True)[1])
    return bool(counts[-2:].sum() < _TWO_TONE * len(colours))


def sensitive_boxes(source: Pixels, name: str) -> list[Box]:
    """Where data of this kind is: "secret", "credential", "personal", or a word from one kind's name."""
    from ..secrets import find_sensitive

    findings = find_sensitive(source, personal=name in ("personal", "e-mail", "phone", "IP address"))
    wanted = [
        each for each in findings if name in ("secret", "personal") or name.lower() in each.kind.lower()
    ]
    if not wanted and name in _CREDENTIALS:  # what one person calls a key, another calls a token
        wanted = [each for each in findings if each.kind not in ("card number", "bank number")]
    return [box for finding in wanted for box in finding.boxes]


def _sensitive_matches(scene: Scene, name: str) -> list[Match]:
    matches = []
    for box in sensitive_boxes(scene.source, name):
        for line in (line for line in scene.lines if box.top < middle(line.box, 1) < box.bottom):
            words = Words.of(line).split(r"[^\s=]+")
            if inside := [word for word in words if word.box.clipped(box).width > word.box.width / 2]:
                matches.append(_spanning(inside))
    return sorted(dict.fromkeys(matches), key=lambda match: match.box.top)
