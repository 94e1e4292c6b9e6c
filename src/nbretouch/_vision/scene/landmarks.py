"""The parts that most pages have, known by their place: header, footer, sidebar, breadcrumbs and the like."""

import re
from itertools import pairwise

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, eroded, filled, outline_box, outlines, within
from nbretouch._imaging.shades import close_to, distance, luma, median_colour

from ..query.nouns import BANNERS, BOTTOM_BARS, METERS, PAGERS, SIDEBARS, TOP_BARS
from .columns import table_at
from .holders import control_of, is_noun
from .matching import Match, Words
from .meters import meters_in
from .nodes import Node, Surface, group, in_order
from .portraits import is_a_face
from .scene import Scene
from .stacks import around, bands_of, gap
from .values import PATTERNS

_BLACK = 20
_TALLEST_STATUS_BAR = 0.085  # of the picture's width
_FOOT = 0.75  # of the picture's height
_SHORTEST_SIDEBAR = 0.6
_WIDEST_SIDEBAR = 0.3  # of the picture
_FEWEST_ENTRIES = 5  # in a sidebar that has no fill of its own
_TALLEST_HEADER = 7  # units
_TINT = 15  # levels from its ground
_EDGE = 0.15  # the share of the picture's height in which a header or a footer lies
_DEEPEST_BAND = 0.22  # of the picture's height
_CRUMBS = r"(?:/ ?)?[A-Z][\w ]{2,25}(?: ?[/>›»] ?[A-Z][\w -]{1,30})+"
_PAGE_LINKS = r"(?:[\d\W]|prev(?:ious)?|next|first|last)+"


def status_bar(scene: Scene) -> list[Node]:
    """A phone's own, which shows the time and little else."""
    return [
        bar
        for part in scene.root.held
        for bar in (part, *part.held[:1])
        if bar.kind == "bar"
        and bar.rough_box.top == 0
        and bar.rough_box.height < _TALLEST_STATUS_BAR * scene.frame.width
        and any(re.search(PATTERNS["time"], text.text) for text in bar.texts)
    ]


def _is_phones_own(bar: Node, frame: Box) -> bool:
    """The black strip with its back and home buttons, which is no part of the app."""
    is_black = bar.colour is not None and luma(bar.colour) < _BLACK
    return bool(is_black and not bar.label and bar.rough_box.bottom == frame.bottom > frame.right)


def bars(scene: Scene, noun: str) -> list[Node]:
    frame, status = scene.frame, status_bar(scene)
    if noun.startswith("status"):
        return status
    if noun.startswith("breadcrumb"):
        return _breadcrumbs(scene)
    if is_noun(PAGERS, noun):
        return _pagers(scene)
    if is_noun(METERS, noun):
        return meters_in(scene)
    nodes = [node for node in in_order(scene.root.walk(with_marks=False)) if node not in status]
    drawn = [node for node in nodes if node.kind == "bar"]
    level = [bar for bar in drawn if bar.rough_box.width > frame.width / 2]
    below_status = status[0].rough_box.bottom if status else 0
    tops = [bar for bar in level if bar.rough_box.top <= below_status + 2 * scene.unit][:1]
    bottoms = [bar for bar in level if bar.rough_box.top > _FOOT * frame.height and bar not in tops]
    bottoms = [bar for bar in bottoms if not _is_phones_own(bar, frame)]
    bottoms = ([bar for bar in bottoms if bar.label] or bottoms)[-1:]
    sides = [
        bar for bar in drawn if bar.rough_box.height > _SHORTEST_SIDEBAR * frame.height and bar not in level
    ]
    if is_noun(TOP_BARS, noun):
        return tops or _top_band(scene) or _floating_header(scene, nodes) or _edge_line(scene, 0)
    if is_noun(BOTTOM_BARS, noun):
        tabs = [bar for bar in level if len(bar.texts) > 2][:1]
        return bottoms or (tabs if noun.startswith("tab") else _edge_line(scene, -1))
    sides = (
        [bar for bar in sides if bar.parent not in sides] or _floating_sidebar(scene) or _plain_sidebar(scene)
    )
    if is_noun(SIDEBARS, noun) and (noun.startswith("right") or not sides):
        return [bar for bar in sides if bar.rough_box.left > frame.width / 2] or _side_column(scene)
    if is_noun(SIDEBARS, noun):
        return [bar for bar in sides if bar.rough_box.left == 0] or sides
    if noun.startswith(("nav", "menu")):
        worded = [bar for bar in tops + bottoms if len(bar.texts) > 2][:1]
        if noun == "menu" or not noun.endswith("bar"):
            worded = sides or worded
        return worded or tops or _floating_header(scene, nodes) or sides or _edge_line(scene, 0)
    if is_noun(BANNERS, noun):
        wide = [
            node
            for node in nodes
            if node.kind not in ("page", "text")
            and node.label
            and node.rough_box.width > max(frame.width / 3, 3 * node.rough_box.height)
            and (node.rough_box.width > frame.width / 2 or _is_tinted(node))
        ]
        wide = [node for node in wide if node not in tops]
        return [node for node in wide if _is_tinted(node) and not table_at(scene, node.rough_box)] or wide
    return drawn


def _is_tinted(node: Node) -> bool:
    ground = node.parent.colour if node.parent else None
    return node.colour is not None and ground is not None and bool(distance(node.colour, ground) > _TINT)


def _top_band(scene: Scene) -> list[Node]:
    """A header that upright rules cut into cells, or that cards lie over, is known by its colour."""
    frame = scene.frame
    strip = scene.pixels[: round(_DEEPEST_BAND * frame.height)]
    colour = median_colour(strip[1])
    own = close_to(strip, colour, 2 + scene.noise)
    shapes = outlines(eroded(dilated(own, scene.unit // 4, 0), scene.unit // 4, 0))
    shape = max(shapes, key=lambda each: outline_box(each).width, default=None)
    if shape is None:
        return []
    box = outline_box(shape)
    if box.top > 1 or box.width < frame.width / 2 or not 2 * scene.unit < box.height < len(strip):
        return []
    things = [each for each in scene.root.children if each.rough_box.clipped(box.grown(2)) == each.rough_box]
    mask = filled([shape], box)
    for each in things:
        mask[within(each.rough_box, box)] &= bool(each.texts) or not is_a_face(scene, each)
    band = Node("row", box, mask, colour=colour, children=things)
    band.parent = scene.root
    return [band]


def _floating_header(scene: Scene, nodes: list[Node]) -> list[Node]:
    """One that has a margin around it."""
    return [
        node
        for node in nodes
        if node.kind == "row"
        and node.rough_box.top < 2 * scene.unit < scene.frame.width / 2 < node.rough_box.width
    ][:1]


def _edge_line(scene: Scene, end: int) -> list[Node]:
    """What stands first or last on a page whose header or footer has no fill of its own."""
    frame, status = scene.frame, status_bar(scene)
    texts = [text for text in scene.root.texts if text.parent not in status and len(text.text) > 2]
    if not texts:
        return []
    holder = sorted(texts, key=lambda text: text.rough_box.top)[end].parent or scene.root
    holder = next(each for each in (holder, *holder.ancestors()) if each.kind != "control")
    side = _floating_sidebar(scene) or _plain_sidebar(scene)
    left = max([holder.rough_box.left, *(each.box.right for each in side)])
    things = [each for each in holder.children if each.kind != "rule" and each.rough_box.left >= left]
    lines = [line for line in bands_of(things, 1) if any(each.label for each in line)]
    if holder.kind != "page" or not lines:
        return []
    box = around(lines[end])
    is_at_edge = box.top > (1 - 1.5 * _EDGE) * frame.height if end else box.bottom < _EDGE * frame.height
    box = box.grown(0, scene.unit // 2)._replace(left=left, right=holder.rough_box.right)
    return [group("row", lines[end], box.clipped(frame))] if is_at_edge else []


def _floating_sidebar(scene: Scene) -> list[Node]:
    """One that has a margin around it."""
    frame = scene.frame
    return [
        card
        for card in scene.root.held
        if card.kind == "card"
        and card.rough_box.left < 3 * scene.unit
        and card.rough_box.width < _WIDEST_SIDEBAR * frame.width
        and card.rough_box.height > _SHORTEST_SIDEBAR * frame.height
        and len(card.texts) >= _FEWEST_ENTRIES
    ][:1]


def _side_column(scene: Scene) -> list[Node]:
    """Narrow cards one above another, to the right of an article."""
    for page in (each for each in scene.root.walk(with_marks=False) if each.kind == "page"):
        *rest, last = bands_of([each for each in page.held if each.kind not in ("bar", "page")], 0) or [[]]
        is_cards = len(last) > 1 and all(each.kind == "card" for each in last)
        if rest and is_cards and 1.5 * around(last).width < around(rest[-1]).width:
            return [group("row", last, around(last).grown(3))]
    return []


def _plain_sidebar(scene: Scene) -> list[Node]:
    """Labels down the left edge, with a clear lane between them and the rest of the page."""
    frame = scene.frame
    columns = bands_of(scene.root.texts, 0, scene.unit)
    if frame.width < frame.height or len(columns) < 2 or len(columns[0]) < _FEWEST_ENTRIES:
        return []
    box = around(columns[0])
    if box.right > _WIDEST_SIDEBAR * frame.width or box.left > 6 * scene.unit:
        return []
    holders = [each.rough_box for each in scene.root.held if each.rough_box.left > box.right]
    right = min(each.left for each in (around(columns[1]), *holders)) - scene.unit
    things = [each for each in scene.root.children if each.rough_box.right <= right + scene.unit // 2]
    is_plain = things and box.height > _SHORTEST_SIDEBAR * frame.height
    return [group("row", things, frame._replace(right=right))] if is_plain else []


def _breadcrumbs(scene: Scene) -> list[Node]:
    high = [text for text in scene.root.texts if text.rough_box.top < scene.frame.height / 3]
    for line in bands_of(high, 1):
        for run in bands_of(line, 0, 3 * scene.unit):
            box = around(run).grown(scene.unit, 0)
            read = [each for each in scene.lines if each.box.clipped(box).height > each.box.height / 2]
            read = sorted((each for each in read if each.box.touches(box)), key=lambda each: each.box.left)
            if not re.fullmatch(_CRUMBS, " ".join(each.text for each in read).strip()):
                continue
            holder = run[0].parent
            if isinstance(holder, Surface) and holder.kind != "page" and set(holder.texts) <= set(run):
                return [holder]
            if len(read) == 1:
                return [scene.text_at(Match((Words.of(read[0]),)))]
            marks = [each for each in (holder.children if holder else ()) if each.rough_box.touches(box)]
            return [group("row", marks, Box.around(each.box for each in read).grown(3))]
    return []


def _pagers(scene: Scene) -> list[Node]:
    """Numbers that count up, side by side, and the arrows or words at their ends."""
    links = [text for text in scene.root.texts if re.fullmatch(_PAGE_LINKS, text.text.lower())]
    found: list[Node] = []
    for run in (run for line in bands_of(links, 1) for run in bands_of(line, 0, 8 * scene.unit)):
        numbers = [int(each) for text in run for each in re.findall(r"\d", text.text)]
        steps = [second - first for first, second in pairwise(numbers[:5])]
        if (
            len(steps) < 2
            or not all(0 < step < 3 for step in steps)
            or numbers[0] > 2
            or table_at(scene, around(run))
        ):
            continue
        holder = scene.holder(around(run))
        if holder.rough_box.height < 4 * around(run).height and set(holder.texts) <= set(run):
            found.append(holder)
            continue
        reach = around([control_of(text) or text for text in links if text in run]).grown(3 * scene.unit, 0)
        level = [
            each for each in holder.children if each.kind != "rule" and gap(each.rough_box, reach, 1) < 0
        ]
        parts = [each for each in level if gap(each.rough_box, reach, 0) < 0]
        found += [group("row", parts, around(parts).grown(3))] if parts else []
    return found


def is_in_frame(scene: Scene, text: Node) -> bool:
    frames = scene.measured(frames_of)
    return any(each.rough_box.touches(text.rough_box) for each in frames)


def frames_of(scene: Scene) -> list[Node]:
    """A header that is tall enough for a page's own title is none."""
    headers = [bar for bar in bars(scene, "header") if isinstance(bar, Surface)]
    return [
        *bars(scene, "sidebar"),
        *(bar for bar in headers if bar.rough_box.height < _TALLEST_HEADER * scene.unit),
    ]
