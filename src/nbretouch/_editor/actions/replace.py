"""Writing new text where old text was."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from nbretouch._core.geometry import Box
from nbretouch._core.trace import Move, forward
from nbretouch._imaging.shades import chroma, distance
from nbretouch._vision.query.targets import Query, Target
from nbretouch._vision.scene.holders import button_of
from nbretouch._vision.scene.ink import Ink
from nbretouch._vision.scene.matching import Match, Words
from nbretouch._vision.scene.nodes import Surface, Text
from nbretouch._vision.scene.passages import texts_inside
from nbretouch._vision.scene.selecting import Selected
from nbretouch._vision.scene.stacks import gap
from nbretouch._vision.text import Line

from ..language.clauses import Step
from ..page import Page
from ..painting.layers import render
from ..refusal import refusal
from ..typesetting.alignment import alignment
from ..typesetting.fitting import Slot, fit
from ..typesetting.font_match import Setting
from ..typesetting.fonts import families, nearest_face
from ..typesetting.lettering import Style
from ..typesetting.paragraphs import refit_paragraph, wrapped, write_more
from ..typesetting.reflow import slide
from ..typesetting.row import read_row
from ..typesetting.writing import able_to_write, keep_shared_letters, right_bearing, setting_of, write
from .remove import erase_letters, remove_texts
from .turned_text import rewrite_turned

Restyling = Callable[[Style], Style]

_OTHER_HUE = 60
_INK_ERROR = 1.2  # pixels


def replace_text(page: Page, step: Step) -> str:
    on_page = (other for other in reversed(step.alternatives) if _is_on_page(page, other.target))
    step = next(on_page, step)
    passages = _passages(page, step)
    if not step.text:
        remove_texts(page, [text for text, _ in passages])
        return "removed the text"
    page.subjects = []
    styles = [
        _rewrite(page, text, query, _in_same_case(step.text, text, query), lambda style: style, passages)
        for text, query in passages
    ]
    places = "the text" if len(passages) == 1 else f"the text in {len(passages)} places"
    return f"replaced {places}, set in {styles[0].face} at {styles[0].size:.0f} px"


def restyle(page: Page, step: Step) -> str:
    def change(style: Style) -> Style:
        face = style.face
        weight = 400 if step.option in ("regular", "normal", "unbold") else face.weight
        weight = max(700, face.weight + 200) if step.option.startswith("bold") else weight
        is_italic = step.option.startswith("italic") or (
            face.is_italic and step.option not in ("regular", "normal")
        )
        return replace(style, face=nearest_face(families().get(face.family, [face]), weight, is_italic))

    cased = (
        str.upper
        if "upper" in step.option or "cap" in step.option
        else str.lower
        if "lower" in step.option
        else str
    )
    return set_again(page, _passages(page, step), change, cased)


def set_again(
    page: Page, passages: Sequence[tuple[Text, Query]], change: Restyling, cased: Callable[[str], str] = str
) -> str:
    page.subjects = []
    styles = []
    for text, query in passages:
        count, steps = len(page.written), len(page.trace)
        if _has_several_colours(text):
            raise refusal("That text is in several colours.", "Name each part of it by its words.")
        styles.append(_rewrite(page, text, query, cased(_as_typed(text, query)), change, passages))
        # The same words now stand in another box. Where turned text went is known only roughly.
        places = page.written[count:] or [text.rough_box.grown(max(text.rough_box.size) // 4)]
        pairs, written = [(text.box, Box.around(places))], page.subjects[-1][0] if page.subjects else None
        if len(text.match.parts) > 1 and isinstance(written, Match):  # a word may be on another line now
            before, after = (
                [word.box for part in each.parts for word in part.split()] for each in (text.match, written)
            )
            after = after if len(after) == len(before) else [Box.around(places)] * len(before)
            pairs = list(zip(before, after, strict=True))
        pairs += [(moved, new) for old, new in pairs for moved in forward(page.trace[steps:], [old])]
        page.report([Move.onto(old.grown(2), new.grown(3)) for old, new in dict.fromkeys(pairs)])
    return f"set the text in {styles[0].face} at {styles[0].size:.0f} px"


def _has_several_colours(text: Text) -> bool:
    words = [word for part in text.match.parts for word in part.split() if len(word.text) > 2]
    hues = [chroma(Text.of(text.scene, word).colour) for word in words] if len(words) > 1 else []
    return any(distance(hue, hues[0]) > _OTHER_HUE for hue in hues)


def _is_on_page(page: Page, target: Target) -> bool:
    worded = tuple(query for query in target.readings if query.text)
    return bool(page.search().candidates(replace(target, readings=worded)))


def _passages(page: Page, step: Step) -> list[tuple[Text, Query]]:
    """From right to left, because writing moves what follows it. A region's lines are one passage."""
    target = step.target
    is_region = page.region is not None and page.means_workspace(target) and step.text
    if is_region and (texts := texts_inside(page.scene, page.allows)):
        return [(page.scene.text_at(Match(tuple(text.match.parts[0] for text in texts))), Query())]
    # In 'change Delete account button to …', the longest run of words that is on the page is the text.
    worded = [query for query in target.readings if query.kind not in ("series", "legend", "grid", "object")]
    worded.sort(key=lambda query: -len(query.text or ""))
    found = page.select(replace(target, readings=tuple(worded)))
    return sorted(
        ((_text_of(each, target), each.query) for each in found), key=lambda pair: -pair[0].rough_box.left
    )


def _text_of(found: Selected, target: Target) -> Text:
    text = found.node if isinstance(found.node, Text) else found.text
    if text is None or (found.query.kind in ("icon", "image") and found.query.noun != "logo"):
        raise refusal(f"“{target.phrase}” has no text to change.")
    return text


def _as_typed(text: Text, query: Query) -> str:
    """Reading can mistake a letter, so the prompt's spelling is used where only that differs."""
    rank, typed = text.match.rank, text.match.parts[0].typed
    is_better = not rank.differs_in_case or (rank.is_lookalike and not text.text.isupper())
    return typed if typed and query.text and is_better else text.text


def _in_same_case(new: str, old: Text, query: Query) -> str:
    """Someone who writes "Sign up" for a label in capitals expects the new label in capitals too."""
    words = old.match.parts[0].text
    is_styled = not query.text.isupper() if query.text else new.upper() in (it.text for it in old.scene.lines)
    return new.upper() if words.isupper() and is_styled else new


def _rewrite(
    page: Page, old: Text, query: Query, new: str, change: Restyling, passages: Sequence[tuple[Text, Query]]
) -> Style:
    first = old.match.parts[0]
    if query.kind == "data":
        page.report(cleared=[old.box], hidden=[old.box.grown(2).clipped(page.frame)])
    if old.is_turned:
        line = first.line
        return rewrite_turned(page, line, line.text[: first.start] + new + line.text[first.end :], change)
    setting = setting_of(page, first, old.ink)
    style = able_to_write(page, new, change(setting.style))
    # Another passage in its row must stay where it was measured until its own turn.
    may_push = len(old.match.parts) == 1 and not any(
        other is not old and gap(other.rough_box, old.rough_box, 1) < 0 for other, _ in passages
    )
    button, written = button_of(old), []
    pieces = wrapped(new, style, old)
    more, pieces = pieces[len(old.inks) :], pieces[: len(old.inks)]
    below = refit_paragraph(page, old, len(more) or -pieces[1:].count("")) if len(passages) == 1 else None
    if below is None:
        pieces[-1], more = " ".join([pieces[-1], *more]), []
    for words, ink, piece in zip(old.match.parts, old.inks, pieces, strict=True):
        own = setting if words is first else setting_of(page, words, ink)
        erase_letters(page, ink)
        written.append(_write(page, words, ink, own, piece, style, button, may_push))
    if style.size > setting.style.size and len({each.size for each, _ in written}) > 1:
        raise refusal("Some of its lines have no room to grow so much.", "Ask for less.")
    if below:
        render(page, below)
    written += [(style, line) for line in write_more(page, old, more, replace(own, style=style))]
    if lines := tuple(Words.of(line) for _, line in written if line):
        page.subjects.append(
            (Match(lines, old.match.rank._replace(is_misread=False)), replace(query, text=None))
        )
    return written[0][0]


def _write(
    page: Page,
    words: Words,
    ink: Ink,
    old: Setting,
    text: str,
    style: Style,
    button: Surface | None,
    may_push: bool,
) -> tuple[Style, Line | None]:
    """Writes one line in place of `words`, which have been erased, and moves their companions to suit."""
    size = old.style.size
    band = Box(0, round(old.baseline - 0.88 * size), 0, round(old.baseline + 0.26 * size))
    row = read_row(page, words, ink, band, size)
    width = ink.box.right - old.x + right_bearing(old.style, words.text)
    if abs(old.style.width(words.text) - width) < _INK_ERROR:  # the font knows it finer than a pixel
        width = old.style.width(words.text)
    slot = Slot(row, old.x, width, 0.5 if button else alignment(page, row, size))
    if not words.opens_line and words.line.text.count(words.text) > 1:
        slot = replace(slot, side=0)  # what stands before it may be rewritten next, and must stay put
    slot, style, text = fit(page, slot, style, text, button, may_push)

    # Letters of another size keep their baseline among other words, and otherwise their middle.
    is_alone = button or row.run.width == row.text.width
    baseline = (
        round(old.baseline + 0.35 * (style.size - size)) if is_alone and style.size != size else old.baseline
    )
    spill = style.width(text) - slot.width
    slide(page, slot.row, (round(-slot.side * spill), round((1 - slot.side) * spill)), ink)
    new = replace(old, style=style, x=slot.x - slot.side * spill, baseline=baseline)
    line = write(page, text, new, ink)
    if new.style == old.style and words.text == words.typed:
        keep_shared_letters(page, ink, old, (words.text, text), new.x)
    return style, line
