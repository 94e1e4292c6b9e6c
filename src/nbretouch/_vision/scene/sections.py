"""Parts of a page that may have nothing drawn around them: its hero, a post, and what a heading heads."""

from itertools import pairwise

from nbretouch._core.geometry import Box

from .headings import is_as_strong
from .holders import control_of, whole_lines
from .nodes import Node, Surface, Text, group
from .places import holds_most
from .scene import Scene
from .stacks import around, bands_of, gap, list_of, middle, siblings, stack_of

_LOWEST_HERO, _TALLEST_HERO = 6, 0.9  # units, and of the picture's height
_WIDEST_AVATAR = 8  # units from the start of a rule to the name under it
_HIGHEST_BYLINE = 8  # units from the top of a post to its name or title
_NARROWEST_FEATURE = 10  # units
_LARGER = 0.92  # of a heading's size, from which other text heads a section of its own
_PARTING = 2.2  # heights of the heading


def hero_of(scene: Scene, title: Text) -> Node | None:
    """The band or the photograph that the title is on, if the page goes on below it."""
    frame = scene.frame
    return next(
        (
            each
            for each in reversed(list(title.ancestors()))
            if each.parent
            and each.rough_box.width > frame.width / 2
            and not (each.kind == "page" and each.rough_box.bottom == frame.bottom)
            and _LOWEST_HERO * scene.unit < each.rough_box.height < _TALLEST_HERO * frame.height
        ),
        None,
    )


def post_of(scene: Scene, text: Text) -> Node | None:
    """A post, a comment or a message: a row of a list, all between two rules, or else a card."""
    holder, box = text.parent or scene.root, text.rough_box
    if holder.kind == "row":
        return holder
    rules = [
        rule.rough_box
        for rule in holder.children
        if rule.kind == "rule" and 0 <= box.left - rule.rough_box.left < _WIDEST_AVATAR * scene.unit
    ]
    if rules:
        lane = max(rules, key=lambda rule: rule.width)
        cuts = [rule.bottom for rule in rules if lane.width - rule.width < scene.unit]
        top = max((cut for cut in cuts if cut <= box.top), default=holder.rough_box.top + 2)
        bottom = min((cut for cut in cuts if cut > box.top), default=holder.rough_box.bottom)
        area = lane.grown(2)._replace(top=top + 1, bottom=bottom + 1).clipped(scene.frame)
        if box.top - top <= _HIGHEST_BYLINE * scene.unit:  # or else those rules are something else's
            return _all_in(holder, area)
    rows = list_of(scene, text)
    row = rows.members[rows.index(text)] if rows else None
    if row and len(row.texts) > 1 and (len(bands_of(row.texts, 1)) > 1 or not rules):
        return row
    is_its_own = holder.kind == "card" and not rules and len(stack_of(scene, holder).members) > 1
    return _reply(scene, text, holder) or (holder if is_its_own else None)


def _reply(scene: Scene, name: Text, holder: Node) -> Node | None:
    """An avatar and the paragraph beside it, far down in someone else's post."""
    box = name.rough_box
    if box.top - holder.rough_box.top < _HIGHEST_BYLINE * scene.unit:
        return None
    drawn = (it.rough_box for it in holder.children if it.kind in ("icon", "picture"))
    avatars = [it for it in drawn if 0 < box.left - it.right < it.width and gap(it, box, 1) < 0]
    if not avatars or not name.match.parts[0].opens_line:
        return None
    words = whole_lines(scene, name, "paragraph").rough_box
    return _all_in(holder, Box.around([avatars[0], words]).grown(scene.unit // 3))


def section_of(scene: Scene, heading: Text) -> Node | None:
    """A heading with all that follows it, as far as the next heading like it."""
    holder, box = heading.parent, heading.rough_box
    if holder is None or control_of(heading) or not heading.match.is_whole:
        return None
    peers = [each.rough_box for each in holder.held if isinstance(each, Text) and _is_peer(each, heading)]
    peers = [each for each in peers if not each.touches(box)]
    beside = [each.left for each in peers if gap(each, box, 1) < 0 and each.left > box.right]
    below = [each.top for each in peers if each.top > box.bottom and gap(each, box, 0) < 0]
    if holder.kind == "bar":  # in a sidebar, a rule ends it too
        below += [
            it.rough_box.bottom + 2
            for it in holder.children
            if it.kind == "rule" and it.rough_box.top > box.bottom + box.height
        ]
    if holder.kind != "page" and not peers:
        return None  # the card itself is the section
    outer = holder.rough_box
    is_inset = box.left - outer.left > outer.width / 4
    is_centred = abs(middle(box, 0) - middle(outer, 0)) < scene.unit
    area = Box(
        box.left - 2 * scene.unit if beside or (is_inset and not is_centred) else outer.left,
        box.top - box.height,
        min(beside, default=outer.right + 1) - 1,
        min(below, default=outer.bottom + 1) - 1,
    )
    things = [each for each in holder.children if holds_most(area, each.rough_box) and each.kind != "bar"]
    things = [each for each in things if each.rough_box.left >= area.left]
    bands = bands_of(things, 1, 2 * _PARTING * max(box.height, scene.unit))
    if not bands or len(bands[0]) < 2:
        return None
    return group("row", bands[0], around(bands[0]).grown(scene.unit // 3).clipped(outer))


def feature_of(scene: Scene, heading: Text) -> Node | None:
    """One of several columns with nothing drawn around them, each an icon over a heading and some words."""
    holder, box = heading.parent, heading.rough_box
    if holder is None or holder.kind != "page" or not heading.match.is_whole:
        return None
    level = [it for it in holder.held if isinstance(it, Text) and gap(it.rough_box, box, 1) < -box.height / 2]
    places = sorted(middle(it.rough_box, 0) for it in level)
    pitch = min((second - first for first, second in pairwise(places)), default=0)
    drawings = [_drawing_over(it) for it in level]
    if pitch < _NARROWEST_FEATURE * scene.unit or not all(drawings) or not (own := _drawing_over(heading)):
        return None
    is_centred = abs(middle(own.rough_box, 0) - middle(box, 0)) < scene.unit
    left = round(middle(box, 0) - pitch / 2) if is_centred else box.left - scene.unit
    lane = Box(left, box.top, left + round(pitch), holder.rough_box.bottom)
    words = bands_of([it for it in holder.children if holds_most(lane, it.rough_box)], 1, 3 * scene.unit)
    if not words or len(words[0]) < 2:
        return None
    return group("card", [own, *words[0]])


def _drawing_over(heading: Text) -> Node | None:
    box = heading.rough_box
    over = (it for it in siblings(heading) if 0 < box.top - it.rough_box.bottom < 3 * box.height)
    drawn = (it for it in over if not it.texts and it.kind != "rule")
    return next((it for it in drawn if gap(it.rough_box, box, 0) < 0), None)


def _is_peer(text: Text, heading: Text) -> bool:
    if heading.text.isupper() and heading.font_size < text.font_size and not text.text.isupper():
        return False  # small capitals head the larger entries of a menu
    return text.font_size > _LARGER * heading.font_size and is_as_strong(text, heading)


def _all_in(holder: Node, area: Box) -> Node | None:
    things = [each for each in holder.children if holds_most(area, each.rough_box)]
    return group("row", things, area) if things else None


def rows_of_cards(cards: list[Node]) -> list[Node]:
    """The lines of a grid."""
    lines = bands_of([card for card in cards if isinstance(card, Surface)], 1)
    return [group("row", line, around(line).grown(3)) for line in lines if len(line) > 1]
