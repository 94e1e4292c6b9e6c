"""From some text to what a phrase names by it, such as the button, field, row or card that it is on."""

from dataclasses import replace

from nbretouch._core.geometry import Box

from ..query.nouns import FIELDS, ITEMS, TABS
from ..query.targets import Query
from .columns import columns_named, tables_in
from .fields import field_of
from .figures import with_its_card
from .holders import button_of, is_noun, named_by
from .items import item_of
from .nodes import Node, Text
from .scene import Scene
from .stacks import gap

_TITLE_GAP = 9  # units between a table and its title


def thing_named(scene: Scene, text: Text, query: Query) -> Node | None:
    """What has a place in a table, a form or a menu. `named_by` knows what merely holds the text."""
    noun = query.noun
    if query.kind == "column":
        columns = columns_named(scene, [text])
        is_whole = columns and len(columns[0].text.split()) == len(text.text.split())
        return columns[0] if columns and (is_whole or not query.is_values) else None
    if query.kind == "panel" and (button := button_of(text)) and noun in button.text.lower():
        return button  # "the Choose plan" is no plan
    if query.part == "whole":
        return thing_named(scene, text, replace(query, part=""))
    if query.part == "value" or (is_noun(FIELDS, noun) and query.part != "label"):
        if field := field_of(text):
            return field.label if query.part == "value" else field
        if query.part == "value":
            return text if is_noun(FIELDS, noun) else None
    if not query.part and is_noun(f"{ITEMS}|{TABS}|menu", noun) and noun != "tab":
        return item_of(scene, text)
    if noun == "table":
        box = text.rough_box
        near = [
            table.box
            for table in tables_in(scene)
            if gap(table.box, box, 0) < 0 and table.box.bottom > box.top
        ]
        if near and gap(near[0], box, 1) < _TITLE_GAP * scene.unit:
            return with_its_card(scene, Box.around([near[0], box]))
    return named_by(scene, text, query)
