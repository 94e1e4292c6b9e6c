"""What only the page can settle about a step: what its bare words mean, and which action carries it out."""

import re
from dataclasses import replace
from typing import Any

from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import Colour, as_hex, rgb_of
from nbretouch._vision.charts import may_be_figure
from nbretouch._vision.objects.patches import is_photograph
from nbretouch._vision.query.nouns import FIELDS, FIGURE_NOUNS, METERS
from nbretouch._vision.query.targets import Query, Target
from nbretouch._vision.scene.cards import heads_of
from nbretouch._vision.scene.holders import is_card, is_drawing, is_noun, named_by, stands_out
from nbretouch._vision.scene.items import is_entry, peers_of
from nbretouch._vision.scene.landmarks import is_in_frame
from nbretouch._vision.scene.matching import find_matches
from nbretouch._vision.scene.meters import meters_in
from nbretouch._vision.scene.nodes import Node, Surface, Text, in_order
from nbretouch._vision.scene.selecting import Selected
from nbretouch._vision.scene.stacks import gap, is_same, list_of, lists_in, row_of, siblings, stack_of

from .language.clauses import Step
from .operations import HANDLERS, OPERATIONS, Operation
from .page import Page
from .refusal import refusal

_ONE_BY_ONE = ("remove", "hide", "recolour", "fade", "brightness")
_OF_A_CARD = ("remove", "hide", "blur", "move", "duplicate", "highlight", "fade", "box", "arrow", "crop")
_OF_VALUES = ("hide", "blur", "restyle", "capitalise", "underline")
_WITH_LABEL = ("remove", "hide", "move", "swap places", "duplicate")
_OF_AN_ITEM = ("remove", "duplicate")
_LISTS = r"(?i)\b(?:list|table|menu|nav\w*|side ?bar|tabs|tab bar|header|footer|links)$"
_ENDS = ("top", "bottom", "first", "last", "start", "front", "end")


def aimed(page: Page, step: Step) -> list[Step]:
    """One step, or one for each thing of a mixed list such as "the grid and the legend"."""
    for aim in (
        _aimed_at_series,
        _aimed_at_neighbour,
        _aimed_at_each,
        _aimed_at_holders,
        _aimed_at_figure,
        _aimed_at_photo,
        _placed_on_photo,
        _aimed_at_chart,
        _aimed_at_subject,
        _aimed_at_meter,
        _with_a_fill,
        _refusing_a_band,
        _aimed_at_part,
        _with_its_gap,
    ):
        step = aim(page, step)
    parts = [replace(step, target=member) for member in step.target.members]
    if step.operation.name == "remove" and (entries := _in_several_lists(page, step)):
        return entries
    if parts and step.operation.name == "move" and step.slots.get("corner", "").lower() in ("left", "right"):
        is_stacked = all(isinstance(each.node, Text) for each in page.search().select(step.target))
        return parts[::-1] if is_stacked else [step]  # each line is aligned by itself
    if parts and step.operation.name == "crop" and "off" in step.slots:
        return parts
    if not parts or step.operation.name not in _ONE_BY_ONE:
        return [step]
    parts = [_aimed_at_series(page, part) for part in parts]
    is_mixed = len({action_for(page, part) for part in parts}) > 1
    return parts if is_mixed and not page.search().candidates(step.target) else [step]


def _in_several_lists(page: Page, step: Step) -> list[Step]:
    """Each list closes up by itself. The last goes first, so that the others stay where they were found."""
    query = step.target.readings[0] if len(step.target.readings) == 1 else Query()
    found = page.search().candidates(step.target) if query.noun == "item" and query.every else []
    if len({each.node.parent for each in found}) < max(2, len(found)):
        return []
    alone = replace(query, every=False, anchor=None, count=None)
    return [replace(step, target=_with(step.target, alone, at=each.node.rough_box)) for each in found[::-1]]


def _aimed_at_series(page: Page, step: Step) -> Step:
    """On a chart, "make validation purple" means the series. In quotes it means the words."""
    if step.operation.name == step.option == "hide" and _as_series(page, step.target):
        raise refusal(
            "That names both a series of the chart and its label.",
            'Write "hide the … series" to take out its data, or put the words in quotes to cover them.',
        )
    if (step.operation.name, "series") not in HANDLERS:
        return step
    target = step.target
    if series := _as_series(page, target):
        return replace(step, target=series)
    members = tuple(filter(None, (_as_series(page, member) for member in target.members)))
    is_list = members and len(members) == len(target.members)
    return replace(step, target=Target(target.phrase, (), members)) if is_list else step


def _as_series(page: Page, target: Target) -> Target | None:
    series = _as_kind(target, "series")
    is_likely = _is_bare(target) and not _is_on_a_control(page, series)
    return series if is_likely and page.search().candidates(series) else None


def _is_on_a_control(page: Page, target: Target) -> bool:
    """Such words are no legend's, and looking for charts takes time."""
    if may_be_figure(page.scene.pixels):
        return False
    matches = (it for query in target.readings for it in find_matches(page.scene.lines, query.text or ""))
    holders = [page.scene.holder(match.box) for match in matches]
    plain = [it for it in holders if not (it.kind == "control" and stands_out(it))]
    return bool(holders) and all(is_in_frame(page.scene, it) for it in plain)


def _is_bare(target: Target) -> bool:
    return target.kind == "any" and not target.readings[0].noun and '"' not in target.phrase


def _as_kind(target: Target, kind: str, noun: str = "") -> Target:
    named = [query for query in target.readings if query.kind == "any" and query.text and not query.noun]
    return Target(target.phrase, tuple(replace(query, kind=kind, noun=noun) for query in named))


def _found(page: Page, target: Target) -> Selected | None:
    """The likeliest thing that it means."""
    found = (
        page.search().candidates(target.drawn) if target.kind not in ("this", "picture", "background") else []
    )
    return min(found, key=lambda each: each.rank, default=None)


def _with(target: Target, query: Query, **changes: Any) -> Target:
    return Target(target.phrase, (replace(query, **changes),))


def _aimed_at_each(page: Page, step: Step) -> Step:
    """Settles what each thing of a list means, as if it were named alone."""
    target = step.target
    if target.members and not _found(page, target):
        members = (_aimed_at_each(page, replace(step, target=each)).target for each in target.members)
        return replace(step, target=replace(target, members=tuple(members)))
    if step.other and step.slots.get("noun", "").endswith("field"):  # it goes by a field, not by its words
        labelled = _as_kind(step.other, "control", "field")
        step = replace(step, other=labelled) if _found(page, labelled) else step
    if step.other and step.operation.name in ("move", "swap places"):
        step = replace(step, other=_aimed_at_field(page, replace(step, target=step.other)).target)
    for aim in (_aimed_at_column, _aimed_at_field, _aimed_at_item, _aimed_at_section):
        step = aim(page, step)
    return step


def _aimed_at_neighbour(page: Page, step: Step) -> Step:
    """In "move Starred above Inbox", the Inbox that is meant is the one in the same list."""
    if step.operation.name not in ("move", "swap places") or not step.other:
        return step
    own = _found(page, step.target)
    others = page.search().candidates(step.other.drawn) if own and own.text else []
    if not (own and own.text) or len(others) < 2 or others[0].query.pick is not None or others[0].query.every:
        return step
    peers = [each.rough_box for each in peers_of(page.scene, own.text)]
    listed = [each for each in others if any(box.touches(each.node.rough_box) for box in peers)]
    if len(listed) != 1:
        return step
    return replace(step, other=_with(step.other, listed[0].query, at=listed[0].node.rough_box))


def _aimed_at_section(page: Page, step: Step) -> Step:
    """What follows a post or a section moves up when it goes."""
    may_be = any(
        query.kind == "post" or query.noun in ("section", "paragraph") for query in step.target.readings
    )
    found = _found(page, step.target) if may_be and step.operation.name == "remove" else None
    is_loose = (
        found
        and not isinstance(found.node, Surface)
        and (found.node.kind == "row" or found.query.noun == "paragraph")
    )
    if not found or not is_loose or not found.node.parent:
        return step
    if found.query.kind == "post" and (rows := list_of(page.scene, found.node)) and rows.holds(found.node):
        return step
    foot = found.node.parent.rough_box.bottom
    is_cut_off = any(foot - it.rough_box.bottom < page.scene.unit / 2 for it in siblings(found.node))
    if is_cut_off and not step.option:  # it would come into view with its end missing
        return replace(step, option="leaving")
    return replace(step, target=_with(step.target, found.query, part="whole"))


def _aimed_at_meter(page: Page, step: Step) -> Step:
    may_be = step.operation.name == "recolour" and any(
        is_noun(f"{METERS}|bar", it.noun) for it in step.target.readings
    )
    found = _found(page, step.target) if may_be else None
    if not found or found.node.kind != "bar" or found.node not in meters_in(page.scene):
        return step
    return replace(step, operation=replace(step.operation, action="meters:recolour"))


def _aimed_at_part(page: Page, step: Step) -> Step:
    """To remove a border is to give it the colour of the fill, and a fill that of the ground."""
    may_be = step.operation.name == "remove" and any(
        it.part in ("border", "fill") for it in step.target.readings
    )
    found = _found(page, step.target) if may_be else None
    if not found or found.query.part not in ("border", "fill"):
        return step
    node = found.node
    if not (isinstance(node, Surface) and node.outline):
        raise refusal(f"“{step.target.phrase}” could not be made out.")
    rgb = rgb_of(node.colour if found.query.part == "border" else node.outline.outside)
    return replace(
        step, operation=_named("recolour"), colour=Colour(rgb, as_hex(rgb), is_exact=True), option=""
    )


def _named(name: str) -> Operation:
    return next(each for each in OPERATIONS if each.name == name)


def _refusing_a_band(page: Page, step: Step) -> Step:
    found = _found(page, step.target) if step.operation.name == "resize" else None
    if found and found.node.kind == "page":
        raise refusal("A band of the page cannot be resized.")
    return step


def _with_a_fill(page: Page, step: Step) -> Step:
    """To take the colour of a filled button is to be filled too."""
    model = _found(page, step.other) if step.operation.name == "recolour" and step.other else None
    own = (
        _found(page, step.target)
        if model and isinstance(model.node, Surface) and stands_out(model.node)
        else None
    )
    return replace(step, option="fill") if own and own.node.kind == "control" and not own.query.part else step


def _with_its_gap(page: Page, step: Step) -> Step:
    """A thumbnail or a button in each row of a list must not slide up into another row."""
    found = _found(page, step.target) if step.operation.name == "remove" and not step.option else None
    if found and found.query.noun.endswith("bubble"):  # the avatars beside the others would not follow
        return replace(step, option="leaving")
    if not found or not isinstance(found.node, Surface) or found.node.kind == "row":
        return step
    if found.node.kind == "card" and not is_drawing(page.scene, found.node):
        return step
    stack = stack_of(page.scene, found.node)
    is_in_rows = stack.axis == 1 and all(
        any(isinstance(it, Text) and gap(it.rough_box, member.rough_box, 1) < 0 for it in siblings(member))
        for member in stack.members
    )
    return replace(step, option="leaving") if is_in_rows and len(stack.members) > 2 else step


def _aimed_at_column(page: Page, step: Step) -> Step:
    """A column is moved or removed whole, but its heading stays when its values are hidden or restyled."""
    name, target = step.operation.name, step.target
    may_be_column = any(query.kind == "column" for query in target.readings) and not target.data
    found = _found(page, target) if may_be_column else None
    if name == "replace" and may_be_column and not found:  # on a board, a column is only a heading
        headings = (
            replace(it, kind="title", noun="heading") for it in target.readings if it.noun == "column"
        )
        return replace(step, target=replace(target, readings=(*target.readings, *headings)))
    if not found or found.node.kind != "column":
        return step
    is_dropped = step.option == "hide" and not found.query.is_values
    if name in _OF_VALUES and not is_dropped:
        return replace(
            step, target=_with(target, found.query, part="label"), option=step.option.replace("hide", "cover")
        )
    if name == "replace" and found.query.is_values:
        raise refusal(f"“{target.phrase}” is several values.", "Name one, or rename the column.")
    return replace(step, target=_with(target, found.query, part="")) if name in _OF_A_CARD else step


def _aimed_at_field(page: Page, step: Step) -> Step:
    """A field goes with its label, and to change the e-mail is to change what is in that field."""
    name, target = step.operation.name, step.target
    is_field = any(is_noun(FIELDS, query.noun) for query in target.readings)
    if name == "type" and not is_field and _found(page, labelled := _as_kind(target, "control", "field")):
        return replace(step, target=labelled)
    is_set = "sets" in step.slots and '"' not in target.phrase
    if name == "replace" and "renames" not in step.slots and (is_field or is_set or _is_described(target)):
        worded = (query for query in target.readings if query.text and query.kind in ("any", "control"))
        value = Target(target.phrase, tuple(replace(query, part="value") for query in worded))
        found = _found(page, value)
        is_typed = found and found.node.parent and found.node.parent.kind == "control"
        if found and (is_field or is_typed or _has_digits(found.node.text) == _has_digits(step.text)):
            return replace(step, target=value)
        field = _found(page, target) if is_field else None
        return replace(step, operation=_named("type")) if field and not field.node.texts else step
    is_covered = name in ("hide", "blur") and _is_described(replace(target, phrase=f"the {target.phrase}"))
    if name in (*_OF_VALUES, "recolour") and (is_covered or _is_described(target)) and not target.data:
        labels = (query for query in target.readings if query.text and query.kind == "any" and not query.noun)
        value = Target(target.phrase, tuple(replace(query, part="value") for query in labels))
        found = None if is_field else _found(page, value)
        if found and (name in ("hide", "blur") or _has_digits(found.node.text)):
            return replace(step, target=value)
    found = _found(page, target) if is_field and name in _WITH_LABEL else None
    if found and not found.query.part and is_noun(FIELDS, found.query.noun):
        return replace(step, target=_with(target, found.query, part="whole"))
    return step


def _is_described(target: Target) -> bool:
    """As "the order ID" is. Words that are capitalised or quoted as on the page mean themselves."""
    return bool(re.fullmatch('the (?:[a-z]|[A-Z]{2,4} [a-z])[^"]*', target.phrase))


def _has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))


def _aimed_at_item(page: Page, step: Step) -> Step:
    """To remove FAQ from a menu is to remove that entry, with its icon. Quotes alone mean the words."""
    name, target = step.operation.name, step.target
    if name not in _OF_AN_ITEM or target.data or page.region is not None:
        return step
    found = _found(page, target) if any(query.text for query in target.readings) else None
    if not found or not isinstance(found.node, Text) or found.query.noun not in ("", "link", "line"):
        return step
    if not found.query.text:
        return step
    place = found.query.anchor
    places = [query.anchor.phrase for query in target.readings if query.anchor]
    is_from_list = any(re.search(_LISTS, each) for each in places) or (
        (place or step.option.startswith("clos")) and _heads_a_row(page, found.node)
    )
    if not found.node.match.is_whole or ('"' in target.phrase and not is_from_list and not found.query.noun):
        return step
    place_of_it: dict[str, Any] = {}
    if (
        place
        and not found.query.every
        and found.query.pick is None
        and len(page.search().candidates(target)) == 1
    ):
        place_of_it = {"anchor": None, "at": found.node.rough_box}
    if is_from_list or is_entry(page.scene, found.node, may_be_plain=found.query.noun == "line"):
        return replace(step, target=_with(target, found.query, kind="any", noun="item", **place_of_it))
    return step


def _heads_a_row(page: Page, text: Text) -> bool:
    rows = list_of(page.scene, text)
    row = rows.members[rows.index(text)] if rows else None
    return bool(row and len(row.texts) > 1 and is_same(in_order(row.texts)[0], text))


def _aimed_at_holders(page: Page, step: Step) -> Step:
    """To swap Revenue and Orders is to swap the cards or rows that those words head, not the words alone."""
    name, target = step.operation.name, step.target
    if (
        name in ("restyle", "capitalise")
        and (row := _found(page, target))
        and row.query.kind in ("row", "bar")
    ):
        return replace(step, target=_with(target, row.query, part="texts"))
    if name == "move" and step.slots.get("corner", "").lower() in _ENDS:
        if step.other and not re.search(_LISTS, step.other.phrase):
            return step
        if step.other and _found(page, inside := target.inside(step.other)):
            step, target = replace(step, target=inside, other=None), inside
        held = _holder(page, target)
        is_upright = step.slots["corner"].lower() in ("top", "bottom")  # a heading may go to its card's top
        return replace(step, target=held[0]) if held and (held[1].kind == "row" or not is_upright) else step
    named = [target, step.other] if step.other else list(target.members)
    if len(named) != 2 or not (name == "swap places" or (name == "move" and "relation" in step.slots)):
        return step
    first, second = (_holder(page, each) for each in named)
    if not first or not second or first[0].kind != second[0].kind or is_same(first[1], second[1]):
        return step
    if step.other:
        return replace(step, target=first[0], other=second[0])
    return replace(step, target=Target(target.phrase, (), (first[0], second[0])))


def _holder(page: Page, target: Target) -> tuple[Target, Node] | None:
    """The card, or the row of a list, whose first words these are."""
    found = page.search().candidates(target) if target.kind == "any" and not target.readings[0].noun else []
    text = min(found, key=lambda each: (each.rank, -each.node.rough_box.area)).node if found else None
    if not isinstance(text, Text):
        return None
    card = named_by(page.scene, text, Query("panel", noun="card"))
    is_headed = card and (card is text.parent or text.parent in heads_of(page.scene, [card]))
    holders = [(_as_kind(target, "panel", "card"), card)] if card and is_headed and is_card(card) else []
    row = row_of(page.scene, text)
    if any(rows.holds(row) for rows in lists_in(page.scene)):
        holders.append((_as_kind(target, "row", "row"), row))
    for named, node in holders:
        own = [
            each
            for each in node.texts
            if (len(each.text) > 3 or is_same(each, text))
            and not any(is_drawing(page.scene, it) for it in each.ancestors())
        ]
        own = [each for each in own if each.parent is text.parent]
        if own and is_same(in_order(own)[0], text) and ('"' not in target.phrase or node.kind == "row"):
            return named, node
    return None


def _aimed_at_figure(page: Page, step: Step) -> Step:
    """To change the balance to $20 is to change the figure beside that word."""
    target = step.target
    is_figure = step.operation.name == "replace" and re.fullmatch(
        r"[-+]?[$€£¥]? ?\d[\d.,: ]*(?:\S{0,2}|/ ?\w+\.?)", step.text
    )
    is_named = is_figure and "renames" not in step.slots and not re.search(r'[\d"]', target.phrase)
    label = _found(page, target) if is_named else None
    if label and label.query.noun in FIGURE_NOUNS:
        figure = _with(target, label.query)
    elif label and label.query.kind == "any" and not label.query.noun and not _has_digits(label.node.text):
        figure = _with(target, label.query, kind="text", noun="figure")
    else:
        return step
    found = page.search().candidates(figure)
    if len(found) != 1 or not isinstance(found[0].node, Text):
        return step
    words = found[0].node.match.parts[-1]
    text = step.text.removesuffix(words.line.text[words.end :].rstrip())
    if re.fullmatch(r"[\d.,]+", text) and (signs := re.fullmatch(r"([#$€£¥]?)[\d.,]+(%?)", words.text)):
        text = f"{signs[1]}{text}{signs[2]}"
    return replace(step, target=figure, text=text)


def _aimed_at_photo(page: Page, step: Step) -> Step:
    """On a page that holds one photograph, "the photo" is that and not the page."""
    is_of_an_element = step.operation.name in ("remove", "move", "duplicate", "paste")
    nouns = (
        ("photo", "image", "picture") if is_of_an_element or step.operation.name == "corners" else ("photo",)
    )
    phrase = step.target.phrase.lower()
    if step.target.kind != "picture" or phrase.removeprefix("the ") not in nouns or page.region is not None:
        return step
    if is_photograph(page.scene.pixels):
        return step
    photo = Target(step.target.phrase, (Query("image"),))
    count = len(page.search().candidates(photo))
    return replace(step, target=photo) if count == 1 or (count and is_of_an_element) else step


def _placed_on_photo(page: Page, step: Step) -> Step:
    """Something new goes on the page's photograph, and not on the page."""
    if step.operation.name != "add" or not step.other:
        return step
    on_it = _aimed_at_photo(page, replace(step, operation=_named("move"), target=step.other))
    return replace(step, other=on_it.target)


def _aimed_at_chart(page: Page, step: Step) -> Step:
    """On a page, "the chart" is the card that holds one."""
    is_named = step.target.kind == "picture" and re.fullmatch(
        "(?i)the (?:chart|graph|plot)", step.target.phrase
    )
    if not is_named or step.operation.name not in _OF_A_CARD or page.region is not None:
        return step
    card = Target(step.target.phrase, (Query("panel", noun="chart"),))
    return replace(step, target=card) if page.search().candidates(card) else step


def _aimed_at_subject(page: Page, step: Step) -> Step:
    """After a clause about one of several buttons, "the button" is that one."""
    target = step.target
    bare = [
        query for query in target.readings if query == Query(query.kind, noun=query.noun, part=query.part)
    ]
    if len(page.subjects) != 1 or not bare or bare[0].kind not in ("control", "panel") or " " in bare[0].noun:
        return step
    place = page.subjects[0][0]
    if isinstance(place, Target):
        return step
    same = Target(target.phrase, (replace(bare[0], at=place if isinstance(place, Box) else place.box),))
    is_unclear = len(page.search().candidates(target)) > 1
    return replace(step, target=same) if is_unclear and page.search().candidates(same) else step


def action_for(page: Page, step: Step) -> str:
    """A series of a chart, or an object in a photograph, has actions of its own."""
    operation, target = step.operation, step.target
    handlers = {kind: action for (name, kind), action in HANDLERS.items() if name == operation.name}
    if step.option == "hide":  # to hide a part of a chart is to take it out
        handlers = {kind: action for (name, kind), action in HANDLERS.items() if name == "remove"} | handlers
    if page.refers_back(target) and isinstance(earlier := page.subjects[0][0], Target):
        target = earlier
    first = target.members[0] if target.members else target
    if (
        target.kind in ("background", "this", "picture")
        or target.data
        or not any(query.kind in handlers for query in target.readings or first.readings)
    ):
        return handlers.get(target.kind, operation.action)
    found = page.search().candidates(target) or page.search().candidates(first)
    return handlers.get(found[0].node.kind, operation.action) if found else operation.action
