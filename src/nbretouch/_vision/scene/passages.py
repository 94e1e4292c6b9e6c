"""Text that a noun means by itself, such as the title, the price or the links."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import median

from nbretouch._core.geometry import Box

from ..query.targets import Query
from .drawings import icons_of_kind
from .fields import is_field, label_of
from .headings import headings_among, wording
from .holders import control_of, whole_lines
from .landmarks import bars, is_in_frame, status_bar
from .matching import Match, Rank, Words
from .nodes import Node, Text, in_order
from .scene import Scene
from .stacks import gap
from .stats import stats_in
from .values import PATTERNS, SHORTEST_PROSE, is_name, name_beside

Allows = Callable[[Box], bool]

_LARGEST_PROSE = 1.6  # times the usual font size
_LARGEST_LINK = 1.2  # times the usual font size
_MOST_WORDS = 5  # on a button; more make a notice
_VIVID = 60
_SMALLEST_TITLE = 1.1  # units
_SAME_SIZE = 0.9


def texts_inside(scene: Scene, allows: Allows | None) -> list[Text]:
    """The text that a region holds, which may be some words of a label."""
    texts = []
    for text in scene.root.texts:
        words = [word for word in text.match.parts[0].split() if allows is None or allows(word.box)]
        if allows is None or allows(text.rough_box):
            texts.append(text)
        elif words:
            texts.append(scene.text_at(spanning(words)))
    return in_order(texts)


def spanning(words: Sequence[Words]) -> Match:
    return Match((replace(words[0], end=words[-1].end),), Rank(is_among_words=True))


def texts_of_kind(scene: Scene, query: Query, allows: Allows | None) -> Sequence[Node]:
    texts, noun = texts_inside(scene, allows), query.noun
    is_large = noun in ("number", "figure") and query.every and query.pick == "largest"
    if (noun.startswith("stat") or is_large) and (stats := stats_in(scene)):
        return [it.label if noun == "stat label" else it.figure for it in stats]
    if noun in PATTERNS and (
        noun not in ("number", "figure") or query.every or query.is_placed or query.pick
    ):
        found = (word for line in scene.lines for word in Words.of(line).split(PATTERNS[noun]))
        figures: list[Node] = [scene.text_at(Match((word,))) for word in found]
        return [each for each in figures if noun != "price" and each.parent in status_bar(scene)] or figures
    # Not "the names": one that stands by no avatar would be missed, and so left unhidden.
    if noun == "user name" or (
        noun == "name" and not (query.every or query.is_placed or query.pick or allows)
    ):
        avatars = icons_of_kind(scene, in_order(scene.root.walk()), Query("icon", noun="avatar"))
        names = list(filter(None, (name_beside(scene, avatar) for avatar in avatars)))
        return (
            names
            if query.every or noun == "name"
            else [name for name in names if is_in_frame(scene, name)] or names
        )
    worded = [text for text in texts if sum(map(str.isalpha, text.text)) > 2]
    level = [text for text in worded if not text.is_turned]
    if noun.endswith("axis label"):
        foot = max((text.rough_box.top for text in level), default=0)
        lowest = [text for text in level if text.rough_box.bottom > foot]
        turned = [
            text for text in worded if text.is_turned and text.rough_box.height > text.rough_box.width * 2
        ]
        return list({"x": lowest, "y": turned}.get(noun[0], lowest + turned))
    if noun in ("subtitle", "subheading"):
        titles = [whole_lines(scene, title, "paragraph") for title in title_among(scene, level)]
        below = [
            text
            for text in level
            for title in titles
            if 0 <= text.rough_box.top - title.rough_box.bottom < 3 * title.rough_box.height
        ]
        below = [text for text in below if gap(text.rough_box, titles[0].rough_box, 0) < 0]
        return [_with_its_lines(scene, text) for text in below[:1]]
    if query.kind == "title" and not query.is_placed:
        if not query.every:
            return [_with_its_lines(scene, title) for title in title_among(scene, level)]
        return [text for text in headings_among(wording(scene, level)) if not is_in_frame(scene, text)]
    if noun == "paragraph":
        paragraphs: list[Text] = []
        for text in (text for text in level if len(text.text) > SHORTEST_PROSE):
            if not any(each.rough_box.touches(text.rough_box) for each in paragraphs):
                paragraphs.append(whole_lines(scene, text, noun))
        size = _LARGEST_PROSE * median([each.font_size for each in level] or [0])
        return [each for each in paragraphs if len(each.match.parts) > 1 and each.font_size < size]
    if noun in ("role", "job title") and query.anchor:
        people = [text.rough_box for text in level if is_name(text)]
        return [text for text in level if any(_is_right_under(text.rough_box, name) for name in people)]
    if noun == "field label":
        fields = (node for node in scene.root.walk(with_marks=False) if is_field(node))
        return in_order(filter(None, map(label_of, fields)))
    if noun == "link" and not allows:
        return _links(scene, level, query)
    if noun == "name" and (query.is_placed or isinstance(query.pick, str)):
        return [text for text in level if is_name(text) and not text.ink.underline]
    is_clear = (
        allows
        or query.is_placed
        or (noun in ("text", "word") and (query.every or query.colour or query.pick))
    )
    if noun == "text" and query.relation in ("above", "below") and not allows:
        return list({it.rough_box: it for it in (_with_its_lines(scene, text) for text in texts)}.values())
    return list(worded if query.kind == "title" else texts) if is_clear else []


def _is_right_under(box: Box, above: Box) -> bool:
    return 0 <= box.top - above.bottom < 1.5 * above.height and gap(box, above, 0) < 0


def _with_its_lines(scene: Scene, text: Text) -> Text:
    whole = whole_lines(scene, text, "paragraph")
    return whole if len(whole.match.parts) > 1 else text


def _links(scene: Scene, texts: Sequence[Text], query: Query) -> list[Text]:
    """Words that are underlined, or else blue, and no heading. In a named place, any short ones."""
    short = [text for text in texts if len(text.text.split()) <= _MOST_WORDS + 1 and not control_of(text)]
    if query.is_placed:
        logos = icons_of_kind(scene, in_order(scene.root.walk()), Query("icon", noun="logo"))
        return [text for text in short if not any(text in logo.texts for logo in logos)]
    plain = [it for it in short if it.font_size < _LARGEST_LINK * median(each.font_size for each in texts)]
    blue = [text for text in plain if text.colour[2] - text.colour[0] > _VIVID]
    return in_order({*blue, *(text for text in plain if text.ink.underline)})


def title_among(scene: Scene, texts: Sequence[Text]) -> list[Text]:
    """On a wide page, what stands in the header or the sidebar names the site, and not the page."""
    own = wording(scene, texts)
    is_wide = scene.frame.width > scene.frame.height
    inner = tallest([text for text in own if not (is_wide and is_in_frame(scene, text))])
    headers = [] if is_wide or len(inner) < 2 else bars(scene, "header")
    if named := [text for text in own if any(bar.label is text for bar in headers) and not control_of(text)]:
        return named  # on a phone, several headings of one size head sections, and the bar has the title
    is_large = inner and inner[0].rough_box.height > _SMALLEST_TITLE * scene.unit
    return (inner if is_large else tallest(own))[:1]


def tallest(texts: Sequence[Text]) -> list[Text]:
    largest = max((text.font_size for text in texts), default=0)
    return sorted(
        (text for text in texts if text.font_size > _SAME_SIZE * largest), key=lambda text: text.rough_box.top
    )
