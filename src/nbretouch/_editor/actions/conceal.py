"""Covering and blurring. A blur keeps one rounded average for each cell of about a letter and a half."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from nbretouch._core.geometry import Box, Size
from nbretouch._core.wording import counted
from nbretouch._imaging.masks import components, dilated, stretches
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance, luma, median_colour, rounded
from nbretouch._vision.query.targets import Query, Target
from nbretouch._vision.scene.kinds import sensitive_boxes
from nbretouch._vision.scene.matching import Words
from nbretouch._vision.scene.nodes import Text
from nbretouch._vision.scene.selecting import Selected
from nbretouch._vision.scene.stacks import around, bands_of

from ..language.clauses import Step
from ..page import Page
from ..painting.pen import rounded_box
from ..refusal import refusal

_BLACK_BAR, _GREY_BAR = (24, 24, 27), (148, 155, 168)
_DARK_GROUND = 70
_INK_STEP, _SAME_GROUND = 40, 16
_SPACE = 0.22  # of the text's height: a narrower gap is within a word
_CARD = re.compile(r"(?:\d{4} ?){4}")
_SHAPED = {"e-mail": r"[\w.+-]+@[\w-]+(?:\.[\w-]*)+", "phone": r"\(\d{2,4}\) ?\d{3}(?:[ .-]?\d{2,4}){1,3}\b"}
_MOSTLY = 0.7
_MOST_REREADINGS = 3
_SMALLEST_AVATAR = 20  # pixels
_PARTS_OF_A_PAGE = ("control", "panel", "post", "row", "bar", "icon", "image", "rule")
_DATA_NAMES = {"secret": "secrets", "personal": "personal data or secrets", "e-mail": "e-mail addresses"}
_DATA_NAMES |= {"IP address": "IP addresses"}
_DATA_NAMES |= dict.fromkeys(("credential", "key", "token", "password"), "keys, tokens or passwords")


def hide(page: Page, step: Step) -> str:
    target = step.target
    if step.option == "hide" and not step.colour and _kind_meant(page, target) in _PARTS_OF_A_PAGE:
        from .remove import remove  # to a designer, a hidden button is a missing one

        return remove(page, replace(step, option="leaving"))

    shown = page.scene.pixels

    def cover(box: Box) -> None:
        is_on_dark = luma(median_colour(shown[box.slices])) < _DARK_GROUND
        bar = _GREY_BAR if is_on_dark and not step.option.startswith("black") else _BLACK_BAR
        page.pixels[box.slices] = step.colour.rgb if step.colour else bar

    if step.option.startswith("anonymi") and target.kind in ("this", "picture") and page.region is None:
        target = Target(target.phrase, (Query("data", noun="personal"),))
    return f"covered {counted(_conceal(page, target, cover), 'area')}"


def _kind_meant(page: Page, target: Target) -> str:
    may_be_part = not target.data and any(query.kind in _PARTS_OF_A_PAGE for query in target.readings)
    found = page.search().candidates(target.drawn) if may_be_part else []
    return found[0].query.kind if found else target.members[0].kind if target.members else target.kind


def blur(page: Page, step: Step) -> str:
    is_blocky = step.option.startswith("pixel")

    def smear(box: Box) -> None:
        crop = page.pixels[box.slices]
        smeared = _smeared(crop, min(page.frame.size), is_blocky)
        np.copyto(crop, smeared, where=~_bare_corners(page.pixels, box)[..., None])

    verb = "pixelated" if is_blocky else "blurred"
    if page.means_workspace(step.target) and page.region is None:
        _paint_over(page, [page.frame], smear)
        return f"{verb} the picture"
    return f"{verb} {counted(_conceal(page, step.target, smear), 'area')}"


def _conceal(page: Page, target: Target, paint: Callable[[Box], None]) -> int:
    """Paints over every place, and reads the result until the text is gone. Returns the count."""
    boxes = _boxes(page, target)
    worded = [each for each in (target, *target.members) if _is_any_text(page, each)]
    _paint_over(page, boxes, paint)
    for _ in range(_MOST_REREADINGS if worded else 0):
        page.read_afresh()
        search = page.search(is_generous=True)
        found = [each for one in worded for each in search.candidates(one) if isinstance(each.node, Text)]
        left = [
            box
            for box in _boxes_of(page, found)
            if not any(box.clipped(done).area > 0.8 * box.area for done in boxes)
        ]
        if not left:
            break
        _paint_over(page, left, paint)
        boxes += left
    return len(boxes)


def _is_any_text(page: Page, target: Target) -> bool:
    """Whether the phrase means some text wherever it appears."""
    is_chosen = any(query.pick is not None or query.is_placed for query in target.readings)
    if is_chosen or target.data or target.kind == "column" or not any(it.text for it in target.readings):
        return False
    found = page.search(is_generous=True).candidates(target.drawn)
    return not found or any(it.query.text and it.text and it.node.box.touches(it.text.box) for it in found)


def _paint_over(page: Page, boxes: Sequence[Box], paint: Callable[[Box], None]) -> None:
    for box in boxes:
        paint(box)
        page.report(cleared=[box], hidden=[box])
        if page.alpha is not None:  # on a see-through picture, the letters are in the alpha channel too
            page.alpha[box.slices] = page.alpha[box.slices].max()


def _bare_corners(pixels: Array, box: Box) -> Array:
    """The ground around a round avatar, which runs on beyond its box. Of anything else, no pixel."""
    outside = rounded_box(box, box.width).depth(box) < -0.5
    beyond = box.grown(2).clipped(bounds(pixels))
    if not _is_portrait(box.size):
        return np.zeros_like(outside)
    inner, outer = (pixels[each.slices][[0, 0, -1, -1], [0, -1, 0, -1]] for each in (box.grown(-2), beyond))
    corners = pixels[box.slices][outside]
    is_plain = (distance(corners, median_colour(corners)) < _SAME_GROUND).mean() > _MOSTLY
    return np.asarray(outside & (distance(inner, outer) < _SAME_GROUND).all() & is_plain)


def _is_portrait(size: Size) -> bool:
    return _SMALLEST_AVATAR < max(size) < 1.15 * min(size)


def _smeared(area: Array, page_side: int, is_blocky: bool) -> Array:
    """Averages over cells wider than a letter, and rounds them: a plain blur could be undone."""
    height, width = area.shape[:2]
    is_line = min(height, width) < max(70, page_side / 14)
    cell = max(8, 0.9 * min(height, width) if is_line else max(20, page_side / 35))
    if is_line and _is_portrait((width, height)):
        is_line, cell = False, width / 3
    grid = max(1, round(width / cell)), max(1, round(height / cell))
    cells = cv2.resize(area, grid, interpolation=cv2.INTER_AREA).astype(np.float32)
    ground = median_colour(area)
    cells = ground + np.rint((cells - ground) / 6) * 6
    if is_blocky:
        smeared = cv2.resize(cells, (width, height), interpolation=cv2.INTER_NEAREST)
    elif is_line:  # fade to the ground at the edges, as blurred text does
        from_edge = (np.minimum(np.arange(n) + 0.5, n - 0.5 - np.arange(n)) for n in (height, width))
        fade = [np.sin(np.pi * np.minimum(depth / cell, 0.5)) ** 2 for depth in from_edge]
        smooth = cv2.resize(cells, (width, height), interpolation=cv2.INTER_CUBIC)
        smeared = ground + (smooth - ground) * 1.7 * np.outer(*fade)[..., None]
    else:
        return np.asarray(cv2.resize(rounded(cells), (width, height), interpolation=cv2.INTER_CUBIC))
    return rounded(smeared)


def _boxes(page: Page, target: Target) -> list[Box]:
    """Every place where the target appears: hiding only the first would hide nothing."""
    if page.region is not None and page.means_workspace(target):
        return components(page.region)[1]
    if target.data or any(member.data for member in target.members):
        return data_boxes(page, [target] if target.data else target.members)
    return _boxes_of(page, page.select(target, every=True, is_generous=True))


def _boxes_of(page: Page, found: Sequence[Selected]) -> list[Box]:
    boxes = []
    for each in found:
        if (
            each.text
            and each.query.kind not in _PARTS_OF_A_PAGE
            and (each.query.text or each.node is each.text)
        ):
            text = each.node if isinstance(each.node, Text) else each.text
            for words, ink in zip(text.match.parts, text.inks, strict=True):
                boxes.append(_over_all_ink(page, words, ink.box).grown(max(2, ink.box.height // 5)))
        else:
            boxes.append(each.node.box.grown(2 * (each.query.kind == "any")))
    return [box.clipped(page.frame) for box in boxes]


def _over_all_ink(page: Page, words: Words, box: Box) -> Box:
    """Reading can be a letter out, so the box grows sideways to the next space or the end of the line."""
    line = words.line.box
    if words.line.turned:
        return Box.around([box, words.box])
    box = Box.around([box, words.box._replace(top=box.top, bottom=box.bottom)])
    band = box.grown(box.height, -box.height // 6).clipped(page.frame)
    inked = (page.scene.steps[band.slices] > _INK_STEP).max(axis=0, keepdims=True, initial=False)
    space = max(1, round(_SPACE * box.height / 2))
    runs = [
        (band.left + start + space, band.left + end - space)
        for start, end in stretches(dilated(inked, space, 0)[0])
    ]
    edges = [edge for start, end in runs if start < box.right and end > box.left for edge in (start, end)]
    is_free = [
        not part.strip() or part[index].isspace()
        for part, index in ((words.line.text[: words.start], -1), (words.line.text[words.end :], 0))
    ]
    left = min([box.left, *edges, *[line.left] * words.opens_line]) if is_free[0] else box.left
    right = max([box.right, *edges, *[line.right] * words.closes_line]) if is_free[1] else box.right
    return box._replace(left=left, right=right)


def data_boxes(page: Page, targets: Sequence[Target]) -> list[Box]:
    """In "e-mails and phone numbers", one kind may be absent, so long as something is there to hide."""
    boxes, absent = [], []
    for target in targets:
        name = target.data
        found = _where_is(page, name) if name else _boxes(page, target)
        boxes += found
        absent += [] if found else [f"No {_DATA_NAMES.get(name, f'{name} numbers')} were recognised."]
    if not boxes:
        raise refusal(absent[0], "Name the text to hide, or give a region.")
    for problem in absent:
        page.warn("none_found", problem)
    return list(dict.fromkeys(boxes))


def _card_shaped(page: Page) -> list[Box]:
    digits = [text for text in page.scene.root.texts if re.fullmatch(r"(?:\d{4} ?)+", text.text)]
    runs = (run for line in bands_of(digits, 1) for run in bands_of(line, 0, 3 * page.scene.unit))
    return [
        around(run).grown(3).clipped(page.frame)
        for run in runs
        if _CARD.fullmatch("".join(it.text for it in run))
    ]


def _where_is(page: Page, name: str) -> list[Box]:
    """The source is scanned, since an earlier clause may have removed the label that marks a secret."""
    boxes = page.followed(sensitive_boxes(page.source, name))
    if any(move.image > 1 or move.turns for step in page.trace for move in step.moves):
        boxes += sensitive_boxes(page.scene.source, name)
    if name == "card" and not boxes:  # a mock-up's number fails the check that a real one passes
        boxes = _card_shaped(page)
    # An address that its field cuts short, or a mock-up's number, is not one that the scan accepts.
    shapes = [shape for kind, shape in _SHAPED.items() if name in (kind, "personal")]
    shaped = [word.box for it in shapes for line in page.lines for word in Words.of(line).split(it)]
    boxes += [it.grown(3).clipped(page.frame) for it in shaped if not any(map(it.grown(-2).touches, boxes))]
    return [box for box in dict.fromkeys(boxes) if box.touches(page.workspace)]
