"""Adding things: what goes where, and which neighbour it is modelled on."""

import re
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.shades import distance
from nbretouch._vision.query.targets import THIS, Query, Target
from nbretouch._vision.scene.drawings import is_badge
from nbretouch._vision.scene.fields import field_of, is_field, with_label
from nbretouch._vision.scene.holders import button_of, control_of, is_inset, stands_out
from nbretouch._vision.scene.items import item_of
from nbretouch._vision.scene.nodes import Node, Surface, Text, group
from nbretouch._vision.scene.stacks import bands_of, row_of, stack_of

from ..language.clauses import Step
from ..page import Page
from ..refusal import refusal
from .add_controls import add_badge, add_first_button
from .add_text import add_text
from .arrange import movable, one, side_of
from .copies import how_far, insert_copy, place_for, size_for
from .emphasis import make_outlined
from .recolour import paint_node

_NOUNS = {
    "badge": ".+ badge|tag|pill|chip|sticker|ribbon|label|flag",
    "field": ".*field|input",
    "item": ".*(?:item|entry|option)|.+ link|folder|filter|category|size|choice|step|question|task"
    "|page|(?:bullet|feature).*",
    "subtitle": "subheading|tagline",
    "text": "line.*|text.*|sentence|paragraph",
}


def duplicate(page: Page, step: Step) -> str:
    anchor = one(page, step.other) if step.other else None
    node = one(page, step.target)
    stack, index = place_for(page, anchor or node, step.slots.get("relation", "").lower(), node.box.size)
    insert_copy(page, stack, index, node, [step.text] if step.text else [], node.box.size)
    return f"duplicated {page.name([node])}"


def add(page: Page, step: Step) -> str:
    relation = step.slots.get("relation", "").lower()
    relation = relation if side_of(relation) not in ("in", "") else ""
    noun = _noun(page, step, relation)
    name = step.text or step.slots.get("name")
    texts = [name] if name else re.findall('"([^"]*)"', step.slots.get("cells", ""))
    if noun == "badge":
        beside = one(page, step.other) if step.other else None
        is_alike = beside and beside.label and (is_badge(beside) or step.slots.get("noun") in ("chip", "tag"))
        if not (relation and is_alike and isinstance(beside, Surface) and beside.kind == "control"):
            add_badge(page, texts[0], beside, relation, step.colour, step.slots.get("corner", "").lower())
            return "added a badge"
    is_first = step.slots.get("corner", "").lower() in ("top", "start", "beginning")
    anchor = _named_anchor(page, step.other, noun, relation) if step.other and relation else None
    if anchor is None:
        anchor, relation = _in_holder(page, step.other, noun)[0 if is_first else -1], "before" * is_first
        if step.slots.get("corner", "").lower() in ("top", "bottom") and noun in ("item", "link"):
            relation = "above" if is_first else "below"
    is_lone_link = (
        noun == "link" and isinstance(anchor, Surface) and len(stack_of(page.scene, anchor).members) < 3
    )
    if is_lone_link or noun in ("text", "subtitle"):
        is_quiet = noun == "subtitle" or step.is_less
        add_text(page, texts[0], anchor, relation or "below", step.colour, is_quiet)
        return "added a line of text"
    model = _model(page, anchor, noun)
    if model is None:
        add_first_button(page, texts[0], anchor, relation, step.colour)
        return "added a button"
    if noun == "field":
        anchor, model = with_label(anchor), with_label(model)
    if (
        noun in ("item", "link")
        and len(bands_of(model.texts, 1)) == 1
        and not any(map(control_of, model.texts))
    ):
        texts += [""] * (len(model.texts) - len(texts)) * bool(texts)  # a list may have two columns
    size = model.box.size if noun == "field" else size_for(page, model, texts)
    stack, index = place_for(page, anchor, relation, size)
    if stack.axis and isinstance(model, Surface) and stack.holds(model):
        size = max(size[0], model.box.width), size[1]
    place = insert_copy(
        page, stack, index, model, texts * len(model.texts) if noun == "field" else texts, size
    )
    _restyle(page, step, place, model)
    return f"added the {noun}"


def _noun(page: Page, step: Step, relation: str) -> str:
    """With none given, words that are put in a menu or beside one of its entries are another entry."""
    noun, is_placed = step.slots.get("noun", "").lower(), relation and step.other
    if noun and not (noun == "line" and is_placed):
        return next((plain for plain, nouns in _NOUNS.items() if re.fullmatch(nouns, noun)), noun)
    if not relation or not step.other:
        return "item"
    node = page.find(step.other)[0]
    item = item_of(page.scene, node) if isinstance(node, Text) and node.match.is_whole else None
    members = stack_of(page.scene, item).members if item else []
    if noun and not all(any(part.kind == "icon" for part in each.held) for each in members):
        return "text"  # but in a ticked list, a line is an entry
    return "item" if len(members) > 2 and all(len(each.texts) <= 2 for each in members) else "text"


def _named_anchor(page: Page, target: Target, noun: str, relation: str) -> Node:
    """What the new thing goes beside: what was named, or the row or card that it is in."""
    nodes = movable(page, target)
    if len(nodes) > 1 and len(bands_of(nodes, 1)) == 1 and nodes[0].parent is nodes[-1].parent:
        if side_of(relation) in ("above", "below"):  # "under the buttons"
            return group("row", nodes)
        return nodes[0 if side_of(relation) == "left" else -1]
    node = one(page, target)
    if noun == "row":
        return row_of(page.scene, node)
    if noun in ("item", "link", "tab") and node.label and not isinstance(node, Surface):
        item = item_of(page.scene, node.label)
        return item if noun == "item" or len(stack_of(page.scene, item).members) > 2 else node
    if noun == "field" and isinstance(node.label, Text) and not isinstance(node, Surface):
        return control_of(node.label) or field_of(node.label) or node
    if noun == "card" and node.kind != "card":
        return next((each for each in node.ancestors() if each.kind == "card"), node)
    return node


def _in_holder(page: Page, target: Target | None, noun: str) -> list[Node]:
    """The like things in what was named, or else whatever is in it."""
    kinds = {
        "row": [Query("row", noun="row")],
        "card": [Query("panel", noun="card")],
        "item": [Query("control", noun="menu item"), Query("row", noun="row")],
        "link": [Query("control", noun="menu item")],
    }.get(noun, [Query("control", noun=noun)])
    if target and re.search("list|table", target.phrase):
        kinds = kinds[-1:]
    alike = Target(noun, tuple(kinds))
    is_vague = target and re.fullmatch("the (?:table|list|tabs)", target.phrase)
    holder = one(page, target) if target and not is_vague else None
    found = [
        each.node for each in page.search().candidates(alike.inside(target) if target and holder else alike)
    ]
    if holder and (not found or noun in ("text", "subtitle")):
        holder = holder.parent if isinstance(holder, Text) and holder.parent else holder
        found = [node for node in holder.children if node.kind != "rule" and (node.label or not holder.label)]
    if not holder and noun == "button":  # one group of buttons leaves no doubt
        found = [node for node in found if not any(it.kind == "bar" for it in node.ancestors())] or found
        holder = found[0] if found and all(map(stack_of(page.scene, found[0]).holds, found)) else None
    if not found or not (holder or noun in ("row", "item", "tab", "link")):
        raise refusal(f"It is not clear where the new {noun} goes.", 'Say where: "next to …", "below …".')
    return [node for node in found if node.box.height > 0.8 * found[0].box.height or node is found[0]]


def _restyle(page: Page, step: Step, place: Box, model: Node) -> None:
    is_filled = isinstance(model, Surface) and model.is_flat and stands_out(model)
    is_outlined = is_filled and step.slots.get("style", "primary").lower() != "primary"
    if step.colour:
        page.look_at(page.result().copy())
        paint_node(page, page.search().node_at(place) or page.search().all_at(place), step.colour, "")
    if is_outlined:
        page.look_at(page.result().copy())
        make_outlined(page, replace(step, target=replace(THIS, phrase="it")))


def _model(page: Page, anchor: Node, noun: str) -> Node | None:
    """What the new thing is a copy of."""
    if noun in ("button", "field"):

        def fits(node: Node) -> bool:
            is_button = bool(node.kind == "control" and node.label and button_of(node.label))
            is_button = is_button and (
                node is anchor or not is_inset(node)
            )  # it has square corners on one side
            return (node is anchor or not is_badge(node)) and bool(
                is_button if noun == "button" else is_field(node) and with_label(node).texts
            )

        alike = [node for node in page.scene.root.walk(with_marks=False) if fits(node)]
        if not alike and noun == "field":
            raise refusal("There is no field whose style a new one could take.")
        return min(alike, key=partial(how_far, anchor), default=None)
    members = [each for each in stack_of(page.scene, anchor).members if each.label]
    if noun in ("row", "card") or len(members) < 3 or not anchor.label:
        return anchor

    def oddness(node: Node) -> float:  # the chosen tab looks unlike the others
        assert node.label
        colours = [each.label.colour for each in members if each.label]
        unlike = float(np.median([distance(node.label.colour, each) for each in colours])) // 40
        return float(
            unlike
            + np.median([isinstance(node, Surface) != isinstance(each, Surface) for each in members])
            + (node is not anchor) / 2
            + 3 * (len(node.children) > median(len(each.children) for each in members))  # a badge or a caret
        )

    return min(members, key=oddness)
