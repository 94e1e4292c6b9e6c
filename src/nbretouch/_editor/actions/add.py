"""Adding things: what goes where, and which neighbour it is modelled on."""

import re
from functools import partial

import numpy as np

from nbretouch._imaging.shades import distance
from nbretouch._vision.query.targets import Query, Target
from nbretouch._vision.scene.holders import button_of
from nbretouch._vision.scene.kinds import is_badge
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.stacks import row_of, stack_of

from ..language.clauses import Step
from ..page import Page
from ..refusal import refusal
from .add_controls import add_badge, add_first_button
from .add_text import add_text
from .arrange import one, side_of
from .copies import how_far, insert_copy, place_for, size_for
from .recolour import paint_node


def duplicate(page: Page, step: Step) -> str:
    anchor = one(page, step.other) if step.other else None
    node = one(page, step.target)
    stack, index = place_for(page, anchor or node, step.slots.get("relation", "").lower(), node.box.size)
    insert_copy(page, stack, index, node, [step.text] if step.text else [], node.box.size)
    return f"duplicated {page.name([node])}"


def add(page: Page, step: Step) -> str:
    noun, relation = step.slots.get("noun", "text").lower(), step.slots.get("relation", "").lower()
    name = step.text or step.slots.get("name")
    texts = [name] if name else re.findall('"([^"]*)"', step.slots.get("cells", ""))
    if not texts and noun not in ("row", "card", "item"):
        raise refusal(f"The new {noun} needs its text.", f'Give it in quotes: add a "New" {noun} next to …')
    if re.fullmatch("badge|tag|pill|chip", noun):
        beside = one(page, step.other) if step.other else None
        if not (beside and beside.label and is_badge(beside) and side_of(relation) not in ("in", "")):
            add_badge(page, texts[0], beside, relation, step.colour)
            return "added a badge"
    anchor = _anchor(page, step.other, noun, relation)
    relation = "" if side_of(relation) == "in" or relation == "to" else relation
    is_lone_link = (
        noun == "link" and isinstance(anchor, Surface) and len(stack_of(page.scene, anchor).members) < 3
    )
    if is_lone_link or re.search("text|line|title|heading|sentence|paragraph", noun):
        add_text(page, texts[0], anchor, relation or "below", step.colour, is_quiet="sub" in noun)
        return "added a line of text"
    model = _model(page, anchor, noun)
    if model is None:
        add_first_button(page, texts[0], anchor, relation, step.colour)
        return "added a button"
    size = size_for(page, model, texts)
    stack, index = place_for(page, anchor, relation, size)
    if stack.axis and isinstance(model, Surface) and stack.holds(model):
        size = max(size[0], model.box.width), size[1]
    place = insert_copy(page, stack, index, model, texts, size)
    if step.colour:
        page.look_at(page.result().copy())
        paint_node(page, page.search().node_at(place) or page.search().all_at(place), step.colour, "")
    return f"added the {noun}"


def _anchor(page: Page, target: Target | None, noun: str, relation: str) -> Node:
    """What the new thing goes beside: what was named, or the last of its kind in what was named."""
    kind = "row" if noun in ("row", "item") else "panel" if noun == "card" else "control"
    query = Query(kind, noun={"link": "tab"}.get(noun, noun))
    if target and side_of(relation) not in ("in", ""):
        node = one(page, target)
        is_listed = side_of(relation) in ("above", "below") or stack_of(page.scene, node).axis
        if noun == "row" or (noun.endswith("item") and is_listed):
            return row_of(page.scene, node) if noun == "row" or not isinstance(node, Surface) else node
        return (
            next((each for each in node.ancestors() if each.kind == "card"), node)
            if noun == "card" and node.kind != "card"
            else node
        )
    holder = one(page, target) if target and not re.search("table|list|menu|tabs", target.phrase) else None
    if isinstance(holder, Text):
        holder = holder.parent
    if noun.endswith("item"):
        query = Query("row", anchor=target if holder else None)
    found = [each.node for each in page.search().candidates(Target(noun, (query,)))]
    if holder:
        found = [node for node in found if holder.box.clipped(node.box).area > node.box.area / 2]
        found = found or [node for node in holder.children if node.kind != "rule"]
    if not found or not (holder or kind == "row" or query.noun == "tab"):
        raise refusal(f"It is not clear where the new {noun} goes.", 'Say where: "next to …", "below …".')
    whole = [node for node in found if node.box.height > 0.8 * found[0].box.height]
    return (whole or found)[-1]


def _model(page: Page, anchor: Node, noun: str) -> Node | None:
    """What the new thing is a copy of."""
    if noun in ("button", "field"):

        def fits(node: Node) -> bool:
            is_control = isinstance(node, Surface) and node.kind == "control" and not is_badge(node)
            return bool(is_control and node.label and bool(button_of(node.label)) == (noun == "button"))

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
        unlike = float(np.median([distance(node.label.colour, each) for each in colours])) // 20
        return float(
            unlike
            + np.median([isinstance(node, Surface) != isinstance(each, Surface) for each in members])
            + (node is not anchor) / 2
        )

    return min(members, key=oddness)
