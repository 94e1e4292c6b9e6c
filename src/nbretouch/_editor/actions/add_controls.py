"""Adding a badge, or a button to a page that has none to copy."""

from dataclasses import replace
from functools import partial

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import Colour, Rgb, legible_on, rgb_of
from nbretouch._imaging.shades import distance, saturation
from nbretouch._vision.query.targets import Query
from nbretouch._vision.scene.drawings import is_badge
from nbretouch._vision.scene.holders import is_card
from nbretouch._vision.scene.nodes import Node, Surface
from nbretouch._vision.scene.outline import cover
from nbretouch._vision.scene.stacks import Stack, middle

from ..layout import opened_up, spans_for
from ..page import Page
from ..painting.layers import Change, render
from ..painting.pen import paint, rounded_box
from ..refusal import refusal
from ..typesetting.font_match import Setting
from ..typesetting.fonts import families, nearest_face
from ..typesetting.writing import able_to_write, setting_of, write
from .add_text import nearest_plain_text
from .arrange import place_beside, side_of
from .copies import how_far, place_for, room_at, setting_for, size_for

_RED, _BLUE = (220, 38, 38), (37, 99, 235)
_BADGE_TEXT = 0.72  # of the size of the text that it stands by
_TINTED, _VIVID = 20, 60


def add_first_button(page: Page, text: str, anchor: Node, relation: str, colour: Colour | None) -> None:
    """For a page that has no button to copy. It takes the page's most used strong colour."""
    setting = _plain_setting(page, anchor, text, 1)
    em = setting.style.size
    size = round(setting.style.width(text) + 2.2 * em), round(2.4 * em)
    stack, index = place_for(page, anchor, relation, size)
    changes, place = room_at(page, stack, index, size)
    render(page, changes)
    ground = page.scene.holder(place).colour
    fills = [
        node.colour
        for node in page.scene.root.walk(with_marks=False)
        if isinstance(node, Surface) and node.kind == "bar"
    ]
    vivid = [rgb_of(fill) for fill in fills if saturation(fill) > _VIVID and distance(fill, ground) > _VIVID]
    _draw_control(page, place, 0.4 * em, colour.rgb if colour else (*vivid, _BLUE)[0], text, setting)


def add_badge(
    page: Page, text: str, anchor: Node | None, relation: str, colour: Colour | None, corner: str
) -> None:
    """After some text, in the corner of a card, or over the corner of a button or an icon."""
    if anchor is None:
        raise refusal("It is not clear where the badge goes.", 'Say where: "to the … card", "next to …".')
    badges = [
        node
        for node in page.scene.root.walk(with_marks=False)
        if isinstance(node, Surface) and node.label and is_badge(node)
        if saturation(node.colour) > _TINTED or node.text.lower() == text.lower()
    ]
    badges.sort(key=partial(how_far, anchor))
    badges.sort(key=lambda badge: badge.text.lower() != text.lower())
    model = badges[0] if badges and not colour else None
    setting = _plain_setting(page, anchor, text, _BADGE_TEXT) if model is None else None
    if setting:
        height = round(1.65 * setting.style.size)
        size = max(height, round(setting.style.width(text) + 1.1 * setting.style.size)), height
    else:
        assert model
        size = size_for(page, model, [text])
    if (
        anchor.kind in ("row", "bar")
        and not is_card(anchor)
        and anchor.label
        and side_of(relation) in ("in", "")
    ):
        titles = (it for it in anchor.texts if it.parent is anchor.label.parent and len(it.text) > 2)
        anchor = next(titles, anchor.label)
    box, inset = anchor.box, page.scene.unit // 3
    changes: list[Change] = []
    if side_of(relation) == "above" and is_card(anchor):  # astride its edge, so that no card leaves its row
        place = Box.of_size(size).moved(round(middle(box, 0) - size[0] / 2), box.top - size[1] // 2)
    elif side_of(relation) not in ("in", "") or (not isinstance(anchor, Surface) and anchor.label):
        stack, index = place_beside(
            page, anchor, relation if side_of(relation) not in ("in", "") else "next to"
        )
        stack, index = Stack([anchor], stack.axis, stack.container), index - stack.index(anchor)
        changes, place = opened_up(page, stack, index, size)
    elif is_card(anchor) or anchor.kind == "picture":
        top = box.bottom - inset - size[1] if corner.startswith(("bottom", "lower")) else box.top + inset
        lefts = {"right": box.right - inset - size[0], "left": box.left + inset}
        named = [left for side, left in lefts.items() if side in corner]
        things = [
            it.rough_box for it in anchor.walk() if it is not anchor and it.kind not in ("card", "picture")
        ]
        place = min(
            (Box.of_size(size).moved(left, top) for left in named or lefts.values()),
            key=lambda place: sum(place.clipped(it).area for it in things),
        )
    else:
        left = min(box.right - 2 * size[0] // 3, page.frame.right - size[0])
        place = Box.of_size(size).moved(left, max(0, box.top - size[1] // 2))
    if setting:
        render(page, changes)
        _draw_control(page, place, size[1] / 2, colour.rgb if colour else _RED, text, setting)
        return
    assert model and model.label
    spans = spans_for(model, 0, size[0] - model.box.width, []) if size != model.box.size else []
    render(page, [*changes, Change(model, place, (spans, ()), is_copy=True, without=model.children)])
    text, own = setting_for(page, model.label, text)
    write(
        page,
        text,
        replace(
            own,
            x=middle(place, 0) - own.style.width(text) / 2,
            baseline=own.baseline + place.top - model.box.top,
        ),
    )
    page.subjects = [(place, Query())]


def _plain_setting(page: Page, anchor: Node, text: str, scale: float) -> Setting:
    """In the page's own font, a little heavier."""
    model = nearest_plain_text(page, anchor)
    setting = setting_of(page, model.match.parts[0], model.ink)
    face = nearest_face(families().get(setting.style.face.family, [setting.style.face]), 600, False)
    style = replace(setting.style.scaled(scale), face=face, tracking=0, gamma=1)
    return replace(setting, style=able_to_write(page, text, style))


def _draw_control(page: Page, box: Box, radius: float, fill: Rgb, text: str, setting: Setting) -> None:
    if box.clipped(page.workspace) != box:
        raise refusal("There is no room for it there.")
    style = setting.style
    paint(page, box, cover(rounded_box(box, radius).depth(box)), np.array(fill))
    x, baseline = middle(box, 0) - style.width(text) / 2, round(middle(box, 1) + 0.36 * style.size)
    write(page, text, replace(setting, x=x, baseline=baseline, colour=np.array(legible_on(fill))))
    page.subjects = [(box, Query())]
