"""What a noun of the query language means on its own, as in "the header" or "all buttons"."""

import math
from collections.abc import Sequence
from dataclasses import replace

from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Pixels
from nbretouch._imaging.shades import distance

from ..objects.patches import photographs
from ..query.nouns import ALERTS, BADGES, FIELDS, HEROES, SETS, TABS
from ..query.targets import Query
from .cards import cards_in, cards_of_a_set, heads_of, titles_of
from .columns import table_at
from .drawings import floating_button, icons_of_kind, is_badge, with_notifications
from .fields import is_field, label_of
from .ground import is_photographic
from .holders import button_of, is_drawing, is_noun, is_placeholder, stands_out
from .items import entries, rows_in
from .landmarks import bars
from .matching import Match, Words
from .neighbours import is_on_photograph
from .nodes import Node, Surface, Text, in_order
from .passages import Allows, spanning, texts_inside, texts_of_kind, title_among
from .places import holds_most
from .portraits import with_discs
from .scene import Scene
from .sections import hero_of, rows_of_cards
from .stacks import gap, middle, siblings
from .stats import stats_in

_CREDENTIALS = ("credential", "key", "token", "password")
_WIDE_PICTURES = ("hero", "background", "banner", "header", "cover", "main", "product")
_MOST_WORDS = 5  # on a button; more make a notice
_TINTED = 15
_SMALLEST_HERO = 9  # units
_SAME_SIZE = 0.9
_LARGEST_DOT = 1.5  # units
_SHORTEST_TOGGLE, _LONGEST_TOGGLE = 1.5, 2.4  # of its height
_SMALLEST_TOGGLE = 0.8  # units


def of_kind(scene: Scene, query: Query, allows: Allows | None) -> Sequence[Node]:
    """What a noun means with no text. `allows` tells what is in the region, if there is one."""
    kind, noun = query.kind, query.noun
    if kind == "data":
        return [scene.text_at(match) for match in _sensitive_matches(scene, noun)]
    if kind == "post":
        return []
    if noun == "stat":
        return [stat.whole for stat in stats_in(scene)]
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
        return texts_of_kind(scene, query, allows)
    if kind == "bar" or noun == "header":
        return bars(scene, noun)
    nodes = in_order(
        scene.root.walk(
            with_marks=kind in ("icon", "image", "rule") or is_noun(BADGES, noun) or query.is_placed
        )
    )
    if kind == "control":
        return _controls(scene, nodes, query)
    if is_noun(ALERTS, noun):
        alerts = [node for node in nodes if _is_alert(node)]
        return [node for node in nodes if any(_is_stacked_with(node, alert) for alert in alerts)]
    if noun.endswith("bubble"):
        filled = (it for it in nodes if isinstance(it, Surface) and it.kind in ("card", "row") and it.texts)
        return [it for it in filled if it.parent and it.rough_box.width < 0.9 * it.parent.rough_box.width]
    if kind == "panel":
        return cards_in(scene, is_counted=query.every or query.pick is not None)
    if kind == "rule":
        rules = (node for node in nodes if node.kind == "rule")
        return [it for it in rules if it.parent and not is_on_photograph(scene, it.box.grown(8), it.parent)]
    if kind == "image":
        pictures = [node for node in nodes if node.parent and is_drawing(scene, node)]
        pictures = [node for node in pictures if not (node.parent in pictures and node.kind == "icon")]
        pictures = [node for node in pictures if not _is_a_fragment(scene, node)]
        if any(node.kind == "picture" and not isinstance(node, Surface) for node in pictures):
            whole = with_discs(scene, pictures)
            pictures = [it for it in whole if it in pictures or not noun.startswith(_WIDE_PICTURES)]
        pictures += (
            _unframed_photographs(scene, pictures) if noun.startswith(("photo", "image", "picture")) else []
        )
        if "placeholder" in noun:
            return list(filter(is_placeholder, pictures))
        if noun == "thumbnail":
            widest = max((node.rough_box.width for node in pictures), default=0)
            small = [it for it in pictures if 3 * scene.unit < it.rough_box.width < widest / 2]
            if len(small) > 1:
                return small
        heroes = _hero(scene) if noun.startswith(("hero", "background", "banner", "header")) else []
        if any(isinstance(hero, Surface) and not hero.is_flat for hero in heroes):
            return heroes
        if noun.startswith(_WIDE_PICTURES):
            pictures = [node for node in pictures if node.rough_box.width > _SMALLEST_HERO * scene.unit]
        if noun.startswith(("photo", "picture")) and query.anchor:  # "the photo of Ada"
            portraits = icons_of_kind(scene, nodes, replace(query, noun="avatar"))
            return [it for it in pictures if it.kind != "icon" or it in portraits]
        least = min((min(it.rough_box.size) for it in pictures if it.kind != "icon"), default=math.inf)
        return [
            it
            for it in pictures
            if min(it.rough_box.size) > _SAME_SIZE * max(least, 3 * scene.unit) or it.kind != "icon"
        ] or [node for node in pictures if min(node.rough_box.size) > 2 * scene.unit]
    if kind == "icon":
        return icons_of_kind(scene, nodes, query)
    if query.at and noun in ("element", "control"):
        return [node for node in nodes if node.kind != "page"]
    return list(texts_inside(scene, allows)) if allows and noun != "logo" else []


def _is_a_fragment(scene: Scene, node: Node) -> bool:
    """The busy part of a photograph whose own edge was not found. The rest of it lies all around."""
    if isinstance(node, Surface) or node.kind != "picture":
        return False
    area = node.box.grown(3).clipped(scene.frame)
    return is_photographic(scene.pixels[area.slices], ~Node("", node.box.grown(1)).mask_in(area))


def _unframed_photographs(scene: Scene, known: list[Node]) -> list[Node]:
    """One that fades into the page has no edge to be measured by. It must not lose to a smaller picture."""
    largest = max((node.rough_box.area for node in known), default=0)
    boxes = [box for box in photographs(scene.pixels) if 2 * largest < box.area < scene.frame.area / 4]
    missed = [Node("picture", box) for box in boxes if min(box.size) > _SMALLEST_HERO * scene.unit]
    for node in missed:
        node.parent = scene.holder(node.box)
    return [
        node
        for node in missed
        if not any(holds_most(node.box, it.rough_box) for it in scene.root.texts if len(it.text) > 3)
    ]


def _is_alert(node: Node) -> bool:
    """A sentence on a tinted strip."""
    is_strip = isinstance(node, Surface) and node.kind in ("control", "row") and node.parent
    is_sentence = sum(len(text.text.split()) for text in node.texts) > _MOST_WORDS and len(node.texts) < 4
    return bool(is_strip and is_sentence and _prominence(node) > _TINTED)


def _is_stacked_with(node: Node, alert: Node) -> bool:
    """However few or many its words are."""
    offsets = (abs(node.rough_box[side] - alert.rough_box[side]) for side in (0, 2))
    is_alike = isinstance(node, Surface) and node.parent is alert.parent and max(offsets) <= 2
    return is_alike and _prominence(node) > _TINTED


def _hero(scene: Scene) -> list[Node]:
    return list(
        filter(None, (hero_of(scene, title) for title in title_among(scene, texts_inside(scene, None))))
    )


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
        if "search" in noun:  # a narrow one has its hint in its middle
            searching = searching or [it for it in buttons if "search" in it.text.lower() and _is_plain(it)]
        return searching or [it for it in fields if it.kind == "control" or label_of(it)] or fields
    if is_noun(BADGES, noun):
        badges = [
            node
            for node in nodes
            if is_badge(node) and (node.label or node.rough_box.height < _LARGEST_DOT * scene.unit)
        ]
        badges = with_notifications(scene, nodes, badges)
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
        else buttons or floating_button(scene, list(scene.root.walk()))
    )


def _is_plain(control: Node) -> bool:
    return isinstance(control, Surface) and not stands_out(control)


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
                matches.append(spanning(inside))
    return sorted(dict.fromkeys(matches), key=lambda match: match.box.top)
