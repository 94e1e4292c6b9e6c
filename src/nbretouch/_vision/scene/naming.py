"""From some text to what a phrase names by it, such as the button, field, row or card that it is on."""

from dataclasses import replace

from nbretouch._core.geometry import Box
from nbretouch._imaging.shades import distance

from ..query.nouns import BADGES, FIELDS, FIGURE_NOUNS, ITEMS, METERS, TABS
from ..query.targets import Query
from .columns import columns_named, table_at, tables_in
from .fields import field_of, is_field, is_underlined_field
from .figures import with_its_card
from .holders import button_of, control_of, is_noun, named_by, stands_out, whole_lines
from .items import item_of
from .meters import meters_in
from .nodes import Node, Text, group
from .places import distance_along, is_in_reach
from .scene import Scene
from .sections import feature_of, post_of, section_of
from .stacks import bands_of, gap, list_of, row_of, siblings
from .stats import Stat, stats_in
from .symbols import button_around
from .values import PATTERNED, paragraph_under, patterned_by, value_of

_FEATURES = ("column", "card", "section", "block", "box", "tile")
_CHOICES = "checkbox|radio button"
_PASSAGES = "message|link|subtitle|subheading|caption"
_METER_GAP, _SNUG_METER_GAP = 7, 1.5  # heights of its label
_LARGE = 0.25  # of the picture; such a card may hold several parts, each with a heading
_MOST_ON_STAT = 5  # texts
_SAME_INK = 60
_LONGEST_TITLE = 14  # words
_TITLE_GAP = 9  # units between a table and its title


def thing_named(scene: Scene, text: Text, query: Query) -> Node | None:
    """What has a place in a table, a form or a menu. `named_by` knows what merely holds the text."""
    noun = query.noun
    if noun in _FEATURES and not query.is_values and not query.part and (feature := feature_of(scene, text)):
        return feature
    if query.kind == "column":
        columns = columns_named(scene, [text])
        is_whole = columns and len(columns[0].text.split()) == len(text.text.split())
        return columns[0] if columns and (is_whole or not query.is_values) else None
    if query.kind == "panel" and (button := button_of(text)) and noun in button.text.lower():
        return button  # "the Choose plan" is no plan
    if noun == "value" and (field := field_of(text)):
        return field.label
    if noun == "stat" or (noun in FIGURE_NOUNS and not query.every):
        stat = next((it for it in stats_in(scene) if it.label.rough_box.touches(text.rough_box)), None)
        if noun == "stat":
            return stat and _card_or_stat(scene, text, stat)
        if stat and not any(map(str.isdigit, text.text)):
            return scene.text_at(replace(stat.figure.match, rank=text.match.rank))
    if query.kind == "text" and is_noun(PATTERNED, noun) and not query.part:
        return patterned_by(scene, text, noun)
    if is_noun(METERS, noun):
        return _meter_by(scene, text, _METER_GAP)
    meter = _meter_by(scene, text, _SNUG_METER_GAP) if noun == query.kind == "bar" else None
    if meter and text.parent and text.parent.rough_box.touches(meter.rough_box.grown(0, -1)):
        return meter
    if noun == "button" and not text.match.is_whole and (box_of_words := control_of(text)):
        is_plain = not (stands_out(box_of_words) or any(map(button_of, box_of_words.texts)))
        if is_plain:
            return _button_of_field(scene, box_of_words)
    if is_noun(BADGES, noun) and not text.match.is_whole and is_field(control_of(text) or text):
        return None
    if query.kind == "post":
        return post_of(scene, text)
    if noun in ("section", "area", "block") and not query.part and (section := section_of(scene, text)):
        return section
    if query.part in ("whole", "texts"):
        return thing_named(scene, text, replace(query, part=""))
    if query.part == "value" or (is_noun(f"{FIELDS}|box", noun) and query.part != "label"):
        if field := field_of(text):
            return field.label if query.part == "value" else field
        if noun == "box" and (control := control_of(text)) and is_field(control):
            return control
        if query.part != "value" and is_underlined_field(text):
            return row_of(scene, text)
        if query.part == "value":
            return text if is_noun(FIELDS, noun) else value_of(scene, text, is_surely_label=noun == "name")
    if not query.part and is_noun(f"{ITEMS}|{TABS}|menu", noun) and noun != "tab":
        return item_of(scene, text)
    if noun == "line" and query.kind == "text" and not query.part and _is_in_a_row(scene, text):
        return row_of(scene, text)
    if is_noun(_CHOICES, noun) and (mark := named_by(scene, text, replace(query, kind="icon"))):
        return group("control", [mark, text])
    if (
        not query.part
        and not text.match.is_whole
        and not control_of(text)
        and (query.kind == "title" or is_noun(_PASSAGES, noun))
    ):
        passage = _whole_passage(scene, text, noun)
        return None if query.kind == "title" and len(passage.text.split()) > _LONGEST_TITLE else passage
    if noun == "paragraph" and (paragraph := paragraph_under(scene, text)):
        return paragraph
    if noun == "table":
        box = text.rough_box
        near = [
            table.box
            for table in tables_in(scene)
            if gap(table.box, box, 0) < 0 and table.box.bottom > box.top
        ]
        if near and gap(near[0], box, 1) < _TITLE_GAP * scene.unit:
            return with_its_card(scene, Box.around([near[0], box]))
    named = named_by(scene, text, query)
    if query.kind == "panel" and named and named.rough_box.area > _LARGE * scene.frame.area:
        is_its_title = text.rough_box.top - named.texts[0].rough_box.top < text.rough_box.height
        is_on_it = text.parent is named or noun not in ("card", "plan", "tier", "product", "tile", "box")
        return named if is_its_title else section_of(scene, text) or (named if is_on_it else None)
    return named


def _meter_by(scene: Scene, label: Text, reach: float) -> Node | None:
    """One above a label is most often that of the label before."""
    box = label.rough_box
    meters = [it for it in meters_in(scene) if is_in_reach(it.rough_box, box, scene.unit)]
    meters = [it for it in meters if gap(it.rough_box, box, 1) < reach * box.height]
    return min(
        meters,
        key=lambda it: distance_along(it.rough_box, box, "below") * (1 + (it.rough_box.bottom < box.top)),
        default=None,
    )


def _card_or_stat(scene: Scene, label: Text, stat: Stat) -> Node:
    """The card, if that shows nothing else."""
    card = named_by(scene, label, Query("panel", noun="card"))
    is_its_own = card and sum(it.label in card.texts for it in stats_in(scene)) == 1
    return card if card and is_its_own and len(card.texts) <= _MOST_ON_STAT else stat.whole


def _button_of_field(scene: Scene, field: Node) -> Node | None:
    """The search button is not the field that says "Search for…", but what is at its end."""
    inside = [button_around(scene, each) for each in field.children if each.kind == "icon"]
    box = field.rough_box
    joined = [it for it in siblings(field) if gap(it.rough_box, box, 1) < 0 and gap(it.rough_box, box, 0) < 4]
    return next((each for each in (*inside, *joined) if each.kind == "control"), None)


def _is_in_a_row(scene: Scene, text: Text) -> bool:
    """As "Shipping" is, with its amount."""
    rows = list_of(scene, text)
    paired = (
        [row for row in rows.members if len(row.texts) == 2 and len(bands_of(row.texts, 1)) == 1]
        if rows
        else []
    )
    is_paired = len(paired) > 1 and any(row.rough_box.touches(text.rough_box) for row in paired)
    return is_paired or table_at(scene, text.rough_box) is not None


def _whole_passage(scene: Scene, text: Text, noun: str) -> Text:
    """Some words stand for the heading or message that they are in. A link ends where its colour does."""
    whole = whole_lines(scene, text, "line" if noun == "link" else "paragraph")
    label = next((each for each in scene.root.texts if each.rough_box.touches(text.rough_box)), whole)
    if len(whole.match.parts) == 1:
        whole = scene.text_at(replace(label.match, rank=text.match.rank))
    words = (Text.of(scene, word) for word in whole.match.parts[0].split() if len(word.text) > 2)
    is_one_colour = all(distance(word.colour, text.colour) < _SAME_INK for word in words)
    return whole if is_one_colour else text
