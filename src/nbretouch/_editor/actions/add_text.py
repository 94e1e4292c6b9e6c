"""Adding a line of text, set like the text around it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nbretouch._imaging.colours import Colour, contrast_ratio, legible_on, rgb_of, shaded
from nbretouch._imaging.shades import distance
from nbretouch._vision.query.targets import Query
from nbretouch._vision.scene.fields import label_of
from nbretouch._vision.scene.holders import control_of, remoteness
from nbretouch._vision.scene.matching import Match, Words
from nbretouch._vision.scene.nodes import Node, Surface, Text
from nbretouch._vision.scene.stacks import Stack

from ..language.clauses import Step
from ..layout import cross_alignment, opened_up
from ..page import Page
from ..painting.layers import render
from ..refusal import refusal
from ..typesetting.fonts import families, nearest_face
from ..typesetting.writing import able_to_write, setting_of, write
from .arrange import one, place_beside

_TALLEST_LINE = 3.6  # font sizes; a taller field has several lines
_FAINTEST_VALUE = 3.2  # the contrast below which the words in a field are a hint
_HEADING = 1.15  # times the usual font size


def add_text(
    page: Page, text: str, anchor: Node, relation: str, colour: Colour | None, is_quiet: bool
) -> None:
    """Set like the line that it follows, unless that is a heading."""
    label = anchor.label if not isinstance(anchor, Surface) else None
    is_heading = label and label.rough_box.height > 1.3 * page.scene.unit
    model = label if label and not is_heading and not is_quiet else nearest_plain_text(page, anchor)
    setting = setting_of(page, model.match.parts[0], model.ink)
    style = able_to_write(page, text, setting.style)
    stack, index = place_beside(page, anchor, relation)
    if anchor.kind == "text" and (len(stack.members) == 1 or model is not label):
        stack, index = Stack([anchor], stack.axis, stack.container), index - stack.index(anchor)
    outer = stack.container.box
    things = [anchor.box, *(each.rough_box for each in stack.container.held)]
    margin = min(min(each.left - outer.left, outer.right - each.right) for each in things)
    is_centred = stack.axis and cross_alignment(stack) == 0.5
    margin = max(margin, page.scene.unit) if is_centred else anchor.box.left - outer.left
    room = outer.width - 2 * min(margin, outer.right - anchor.box.right) if stack.axis else outer.width
    lines = _broken(text, style.width, max(room, anchor.box.width))
    pitch = round(style.size * 1.35)
    size = round(max(map(style.width, lines))), round(0.92 * style.size) + pitch * (len(lines) - 1)
    changes, place = opened_up(page, stack, index, size)
    render(page, changes)
    side = cross_alignment(stack) if stack.axis else 0
    ground = stack.container.colour if model.parent is not anchor.parent else None
    ink = (
        np.array(colour.rgb)
        if colour
        else setting.colour
        if ground is None or distance(ground, model.ink.ground_colour) < 60
        else np.array(legible_on(rgb_of(ground)))
    )
    baseline = (
        setting.baseline
        if label and not stack.axis and model is label
        else place.top + round(0.73 * style.size)
    )
    written = [
        write(
            page,
            line,
            replace(
                setting,
                style=style,
                colour=ink,
                x=place.left + side * (size[0] - style.width(line)),
                baseline=baseline + number * pitch,
            ),
        )
        for number, line in enumerate(lines)
    ]
    page.subjects = (
        [(Match(parts), Query("text"))]
        if (parts := tuple(Words.of(line) for line in written if line))
        else []
    )


def fill_in_field(page: Page, step: Step) -> str:
    """What is typed has the colour of ordinary text, and not that of the hint that it replaces."""
    field = one(page, step.target)
    if not (isinstance(field, Surface) and field.kind in ("control", "row", "card")):
        raise refusal(f"No field could be made out for “{step.target.phrase}”.")
    box, old = field.box, field.label
    model = old or label_of(field) or nearest_plain_text(page, field)
    setting = setting_of(page, model.match.parts[0], model.ink)
    style = able_to_write(page, step.text, setting.style)
    if old is None:
        faces = families().get(style.face.family, [style.face])
        style = able_to_write(page, step.text, replace(style, face=nearest_face(faces, 400, False)))
        line = min(box.height, _TALLEST_LINE * style.size)
        setting = replace(
            setting, x=box.left + 0.8 * style.size, baseline=round(box.top + line / 2 + 0.36 * style.size)
        )
    if setting.x + style.width(step.text) > box.right - style.size / 2:
        raise refusal("That text is too long for the field.")
    for ink in old.inks if old else ():
        page.erase(ink.area, ink.mask, ink.ground)
    ground = rgb_of(field.colour)
    is_hint = contrast_ratio(rgb_of(setting.colour), ground) < _FAINTEST_VALUE
    colour = np.array(shaded(legible_on(ground), 0.2)) if is_hint else setting.colour
    write(page, step.text, replace(setting, style=style, colour=colour))
    return "wrote in the field"


def nearest_plain_text(page: Page, anchor: Node) -> Text:
    texts = [text for text in page.scene.root.texts if not text.is_turned and len(text.text) > 2]
    if not texts:
        raise refusal("There is no text whose style the new text could take.")
    usual = float(np.median([text.font_size for text in texts]))
    plain = [text for text in texts if not control_of(text) and text.font_size < _HEADING * usual]
    return min(
        plain or texts,
        key=lambda text: (
            remoteness(text.rough_box, anchor.rough_box, 2)
            + 1e4 * (text.parent not in (anchor.parent, anchor))
        ),
    )


def _broken(text: str, width_of: Callable[[str], float], room: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and width_of(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
