"""Small things that a noun means by itself: icons, avatars, logos, badges and dots."""

from collections.abc import Sequence

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import outline_box, outlines, within
from nbretouch._imaging.shades import distance, median_colour, saturation

from ..query.nouns import SHAPES
from ..query.targets import Query
from .holders import control_of, is_drawing, is_noun
from .landmarks import frames_of, is_in_frame, status_bar
from .marks import Icon
from .nodes import Node, Surface, group, in_order
from .places import holds_most, overlap
from .portraits import avatars_among, is_varied
from .scene import Scene
from .stacks import bands_of, gap, middle
from .values import name_beside

_TALLEST_BADGE, _BADGE_PADDING = 1.85, 4  # font sizes
_MOST_WORDS = 5  # on a button; more make a notice
_VIVID = 60
_ROUND = 0.92  # the share of its box that a rounded shape fills at most
_LARGEST_DOT = 1.5  # units
_LARGEST_COUNT, _SAME_BADGE = 2.4, 0.7  # units, and the share of two boxes that is common
_SMALLEST_FLOATING = 2.2  # units
_LARGEST_CHOICE = 2.6  # units
_FAINT_STEP = 6
_STRAIGHT = 0.75  # the share of its top side that is level
_LOWEST_LOGO = 0.15  # of the picture
_RIGHTMOST_LOGO = 0.6
_SMALLEST_LOGO = 1.2  # units


def icons_of_kind(scene: Scene, nodes: list[Node], query: Query) -> Sequence[Node]:
    noun, unit = query.noun, scene.unit
    if noun.startswith(("floating", "fab")):
        return floating_button(scene, nodes)
    if noun.endswith("dot"):
        dots = with_notifications(scene, nodes, [it for it in nodes if is_badge(it) or _is_dot(it)])
        return [it for it in dots if not it.label and it.rough_box.height < _LARGEST_DOT * unit]
    if is_noun(SHAPES, noun):
        return [node for node in nodes if node.kind in ("icon", "card", "control", "bar") and not node.texts]
    status = status_bar(scene)
    drawings = [
        node for node in nodes if is_drawing(scene, node) and node.parent and node.parent.kind != "icon"
    ]
    drawings = [node for node in drawings if query.at or node.parent not in status]
    if noun.startswith("social"):  # such as the "f" of one, which is read as a letter
        drawings += [it for it in nodes if it.kind == "control" and len(it.text) == 1]
        return _lowest_run(
            [it for it in drawings if it.rough_box.height > unit and not is_in_frame(scene, it)], unit
        )
    if noun.startswith(("avatar", "profile")):
        return avatars_among(scene, drawings, [part for logo in _logo(scene, drawings) for part in logo.held])
    if noun in ("checkbox", "radio button") and not query.at and query.relation not in ("near", "left"):
        return [node for node in drawings if _is_choice(scene, node, is_round=noun != "checkbox")]
    if noun == "icon" and query.every and query.anchor:  # "the sidebar icons" leave its logo and faces alone
        brand = [part for logo in _logo(scene, drawings) for part in logo.held]
        solid = [it for it in drawings if isinstance(it, Surface)]
        others = [
            it for it in solid if it in brand or (name_beside(scene, it) and is_varied(scene, it.rough_box))
        ]
        drawings = [it for it in drawings if it not in others]
    if noun == "logo" and not query.at:
        logos = _logo(scene, drawings)
        if not query.is_placed and query.pick is None:
            return logos
        reach = [logo.rough_box for logo in logos]
        drawings = [
            *(part for logo in logos for part in (logo.held[:1] if query.relation == "near" else [logo])),
            *(it for it in drawings if not any(it.rough_box.touches(box) for box in reach)),
        ]
    return [
        node
        for node in drawings
        if node.kind == "icon" or noun == "logo" or max(node.rough_box.size) < 6 * unit
    ]


def is_badge(node: Node) -> bool:
    if not isinstance(node, Surface) or node.parent in status_bar(node.scene):
        return False
    if node.label:
        box, size = node.rough_box, node.label.font_size
        is_snug = box.width < Box.around(text.rough_box for text in node.texts).width + _BADGE_PADDING * size
        return node.kind == "control" and box.height < _TALLEST_BADGE * size and is_snug
    is_disc = (
        node.kind == "icon"
        and node.block.solid.mean() < _ROUND
        and node.rough_box.width < 2 * node.rough_box.height
    )
    ground = next((each.colour for each in node.ancestors() if each.kind != "icon"), None)
    if not is_disc or ground is None or distance(node.colour, ground) < _VIVID:
        return False
    return bool(saturation(node.colour) > _VIVID) and not is_varied(node.scene, node.rough_box)


def _is_dot(node: Node) -> bool:
    """One that is too small to be measured as a shape."""
    if not isinstance(node, Icon) or abs(node.box.width - node.box.height) > 1 or node.box.height < 4:
        return False
    return bool((saturation(node.scene.pixels[node.box.slices]) > _VIVID).mean() > 0.7)


def floating_button(scene: Scene, nodes: list[Node]) -> Sequence[Node]:
    """Large, round or square, plain and in the lower part of the picture. It stands on no card or row."""
    discs = [
        node
        for node in nodes
        if isinstance(node, Surface)
        and node.kind in ("icon", "control")
        and node.rough_box.height > _SMALLEST_FLOATING * scene.unit
        and abs(node.rough_box.width / node.rough_box.height - 1) < 0.1
        and node.is_flat
    ]
    discs = [node for node in discs if node.parent and node.parent.kind == "page"] or discs
    return sorted(discs, key=lambda node: -node.rough_box.right - node.rough_box.bottom)[:1]


def _lowest_run(icons: list[Node], unit: int) -> list[Node]:
    """Three or more of one size, close together in a line."""
    runs = [run for line in bands_of(icons, 1) for run in bands_of(line, 0, 3 * unit) if len(run) > 2]
    heights = ([each.rough_box.height for each in run] for run in runs)
    return [[], *(run for run, own in zip(runs, heights, strict=True) if max(own) < 1.4 * min(own))][-1]


def _logo(scene: Scene, drawings: list[Node]) -> list[Node]:
    """The mark near the top left with the name beside it, or either alone."""
    unit, frame = scene.unit, scene.frame
    lowest = _LOWEST_LOGO * (1 if scene.measured(frames_of) else 2)  # a login page has it over its form

    def is_high(node: Node) -> bool:
        box = node.rough_box
        return box.top < lowest * frame.height + unit and box.left < _RIGHTMOST_LOGO * frame.width

    def remoteness(node: Node) -> int:
        return node.rough_box.left + 2 * node.rough_box.top - 2 * node.rough_box.height

    marks = [node for node in drawings if is_high(node) and node.rough_box.height > _SMALLEST_LOGO * unit]
    mark = min(marks, key=remoteness, default=None)
    names = [text for text in scene.root.texts if is_high(text) and text.parent not in status_bar(scene)]
    names = [text for text in names if len(text.text) > 2 and len(text.text.split()) < _MOST_WORDS]
    if mark:
        box = mark.rough_box
        for name in names:
            is_beside = (
                0 <= name.rough_box.left - box.right + 3 < 1.5 * unit and gap(name.rough_box, box, 1) < 0
            )
            if is_beside and name.parent is mark.parent:
                return [group("control", [mark, name])]
    first = min(names, key=remoteness, default=None)
    is_first = first and frame.width > frame.height and (not mark or remoteness(first) < remoteness(mark))
    is_over_mark = bool(first and mark and middle(first.rough_box, 1) < mark.rough_box.top)
    is_first = is_first or (is_over_mark and frame.width > frame.height)
    if first and is_first and (is_over_mark or is_in_frame(scene, first)) and not control_of(first):
        return [first]
    return [mark] if mark else []


def _is_choice(scene: Scene, node: Node, *, is_round: bool) -> bool:
    """A small square or circle before some words. It is empty, or it is one in a column with an empty one."""

    def is_shaped(each: Node) -> bool:
        box = each.rough_box
        return (
            isinstance(each, Surface)
            and scene.steps[box.grown(4).clipped(scene.frame).slices][-1].max() < _VIVID  # nothing sticks out
            and abs(box.width - box.height) <= 2
            and 0.8 * scene.unit < box.height < _LARGEST_CHOICE * scene.unit
        )

    def is_empty(each: Node) -> bool:
        box = each.rough_box
        steps = scene.steps[box.grown(1).clipped(scene.frame).slices] > _FAINT_STEP + scene.noise
        corner, quarter = 2 + box.height // 7, 1 + box.height // 4
        is_square = steps[:corner, :corner].any() and steps[:4].any(axis=0).mean() > _STRAIGHT
        return bool(is_square != is_round and not steps[quarter + 1 : -quarter, quarter + 1 : -quarter].any())

    box = node.rough_box
    if not is_shaped(node) or not any(
        gap(it.rough_box, box, 1) < box.height / 2 and it.rough_box.left > box.right
        for it in (node.parent.texts if node.parent else ())
    ):
        return False
    holder = next((it for it in node.ancestors() if it.kind != "row"), scene.root)
    column = (it for it in holder.walk() if it.kind == "icon" and abs(it.rough_box.left - box.left) <= 2)
    return any(is_shaped(it) and is_empty(it) for it in column)


def with_notifications(scene: Scene, nodes: list[Node], badges: list[Node]) -> list[Node]:
    """A dot or a count on an icon is often measured as one with it, or cut short by its figure."""
    marks = [mark for icon in nodes if isinstance(icon, Icon) and (mark := _notification_on(scene, icon))]
    marks = [it for it in marks if not any(overlap(it.box, own.box.grown(1)) > _SAME_BADGE for own in badges)]
    marks = list({mark.box: mark for mark in marks}.values())
    return in_order(marks + [it for it in badges if not any(holds_most(each.box, it.box) for each in marks)])


def _notification_on(scene: Scene, icon: Icon) -> Node | None:
    """A small vivid blot at the top right of an icon that is not vivid."""
    box, most = icon.box, round(_LARGEST_COUNT * scene.unit)
    area = Box(box.left, box.top - most, box.right + most, box.bottom).clipped(scene.frame)
    crop = scene.pixels[area.slices]
    vivid = saturation(crop) > 2 * _VIVID
    if not vivid.any() or vivid[within(box, area)].mean() > 0.5:
        return None
    for shape in outlines(vivid):
        own = outline_box(shape)
        blot = own.moved(area.left, area.top)
        is_sized = 3 < blot.height < most and 0.8 < blot.width / blot.height < 2
        is_placed = middle(blot, 0) > middle(box, 0) + 1 and middle(blot, 1) < middle(box, 1) - 1
        is_solid = vivid[own.slices].mean() > 0.5 and own.top > 0 and own.right < area.width
        if is_sized and is_placed and is_solid and blot.touches(box.grown(scene.unit // 3)):
            mark = Node("icon", blot.grown(1), colour=median_colour(crop[own.slices][vivid[own.slices]]))
            mark.parent = icon
            return mark
    return None
