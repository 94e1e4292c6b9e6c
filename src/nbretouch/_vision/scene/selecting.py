"""From a phrase to the nodes that it means, or to the reason why it means none or too many."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

from nbretouch._core.errors import InvalidRequestError
from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import Colour, borders_on, resembles, rgb_of
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import luma, saturation

from ..objects.patches import is_photograph
from ..query.loosening import is_vague, loosened
from ..query.nouns import FIGURE_NOUNS, ITEMS, TABS
from ..query.targets import Query, Target
from .absence import not_found
from .columns import Column, cell_at, columns_named, tables_in
from .fields import with_label
from .figures import FIGURES, cards_of
from .glued import glued_matches
from .holders import button_of, control_of, is_noun, named_by, whole_lines
from .items import chosen_among
from .kinds import of_kind
from .landmarks import is_in_frame
from .matching import Match, Rank, Words, described_matches, find_matches, in_reading_order, near_matches
from .naming import thing_named
from .nodes import Node, Surface, Text
from .passages import tallest
from .places import distance_along, holds_most, is_in_reach, is_towards, lies, overlap, rank_by
from .scene import CONTRIBUTORS, Scene, contributor
from .stacks import bands_of, gap, is_same, row_of, stack_of
from .symbols import button_around, shaped_like

# On a page, no thing in a photograph goes by the nouns of these kinds, or by these.
_DRAWN = ("control", "panel", "post", "bar", "row", "image", "icon", "title", "data")
_WRITTEN = f"{ITEMS}|paragraph"
_NO_VALUES = "card|button|row|icon|tab|badge"  # even where a column has that heading
_SORTED = ("row", "panel", "title")  # "the meal rows" are several, and not the one that says "Meals"
_MOST_LISTED = 6
_LOOSE_BOX = 10  # pixels of margin that a box drawn around something may have
_NEUTRAL, _PALE = 16, 60  # levels of colour, and below a white ground
_SAME_THING = 0.6  # the share of two boxes that they must have in common
_OUTSTANDING = 1.45  # times as high as the next
_HIGHEST_HEADING = 4  # units below the first words of its card
_LED = "price|number|avatar|profile .*"
_SAME_PLACE = 8  # pixels within which two things are equally far up or left


@dataclass(frozen=True)
class Selected:
    """A node, the reading of the phrase that led to it, and the words by which it was found."""

    node: Node
    query: Query
    text: Text | None = None

    @property
    def rank(self) -> Rank:
        return self.text.match.rank if self.text else Rank()


@dataclass(frozen=True)
class Search:
    """Looks things up in a scene, inside `region` if there is one.

    written: Where earlier clauses wrote. Other text of the same words is preferred to it.
    is_generous: Whether text that is only nearly the same counts beside text that is the same.
    """

    scene: Scene
    region: Array | None = None
    written: Sequence[Box] = ()
    is_generous: bool = False

    def allows(self, box: Box) -> bool:
        """Whether the region, if any, holds this. A box from reading is loose, so its middle decides."""
        if self.region is None:
            return True
        inner = self.region[box.grown(-(min(box.size) // 3)).clipped(self.scene.frame).slices]
        return bool(inner.size and inner.mean() > 0.8)

    def select(self, target: Target, *, every: bool = False) -> list[Selected]:
        """What `target` means. With `every`, something that appears several times is not ambiguous."""
        if found := self.candidates(target):
            return [part for each in self._chosen(found, target, every) for part in _parts(each)]
        if target.members:
            return [each for member in target.members for each in self.select(member, every=every)]
        raise not_found(self, target)

    def candidates(self, target: Target) -> list[Selected]:
        """All that fit the first reading of `target` that anything fits."""
        visible = [query for query in target.readings if query.kind != "object"]
        visible = [query for query in visible if not self._is_a_label(query, target)]
        if not any(is_noun(_NO_VALUES, query.noun) and not query.text for query in visible):
            visible.sort(key=lambda query: not query.is_values)  # "the salaries" are not the heading "Salary"
        tries = [(query, False) for query in visible] + [
            (query, True) for query in visible if query.text and not query.is_values
        ]
        if target.members and all(self.candidates(member) for member in target.members):
            tries = tries[: len(visible)]
        elif (
            not any(query.kind in _DRAWN or is_noun(_WRITTEN, query.noun) for query in visible)
            or self._is_a_photograph
        ):
            tries += [(query, False) for query in target.readings if query.kind == "object"]
        nouns = [query for query in visible if query.kind != "post"]
        has_bare_noun = any(not (query.text or query.colour) or query.kind == "title" for query in nouns)
        for query, is_misread in tries:
            found = self._fitting(query, is_misread)
            if has_bare_noun and query.text and not query.noun and not query.anchor:
                # "the title" is the heading, even if a sentence somewhere holds the word.
                found = [each for each in found if each.text and each.text.match.is_whole]
            if (
                len(found) == 1
                and isinstance(query.pick, int)
                and query.noun
                and (query.text or "").islower()
            ):
                continue  # "the last pricing card" is one of several, and not the one that says "Pricing"
            if len(found) == 1 and query.every and query.kind in _SORTED and (query.text or "").islower():
                found = [each for each in found if not (is_misread or each.rank.is_among_words)]
            if found := self._placed(found, query):
                return found
        return self._the_only_one(visible)

    @property
    def _is_a_photograph(self) -> bool:
        """And no page with a large one on it, which would have a bar with words, or several buttons."""
        root = self.scene.root
        buttons = [text for text in root.texts if button_of(text)]
        is_page = len(buttons) > 2 or any(bar.texts and bar.kind == "bar" for bar in root.held)
        return not is_page and self.scene.measured(_is_photographed)

    def _is_a_label(self, query: Query, target: Target) -> bool:
        """Whether a noun was written with a capital, as "Avatars", and the page has just that word."""
        found = re.search(rf"\b{re.escape(query.noun.title())}s?\b", target.phrase) if query.noun else None
        if not found or query.text or query.kind == "data" or isinstance(query.pick, int):
            return False
        return any(not any(match.rank) for match in find_matches(self.scene.lines, found[0]))

    def _the_only_one(self, readings: Sequence[Query]) -> list[Selected]:
        """A place or a description that cannot be made out does no harm, if the rest fits just one thing."""
        for query in readings:
            loose = loosened(query)
            place = query.anchor if loose and not loose.anchor else None
            if place and not is_vague(place) and self.candidates(place.drawn):
                continue
            found = self._placed(self._fitting(loose, is_misread=False), loose) if loose else []
            found = _outstanding([each for each in found if each.rank == min(one.rank for one in found)])
            if query.anchor and _is_everywhere(query):
                found = [each for each in found if not is_in_frame(self.scene, each.node)]
            sure = [it for it in found if it.query.text != query.text or not it.rank.is_among_words]
            if len(found) == len(sure) == 1 or (found and query.every and _is_everywhere(query)):
                return found
            if found and query.symbol:
                break
        return []

    def named(self, text: Text, query: Query) -> Selected:
        return Selected(named_by(self.scene, text, query) or text, query, text)

    def node_at(self, box: Box) -> Node | None:
        """The thing, other than text, that `box` was drawn around."""
        slack = box.grown(-min(_LOOSE_BOX, min(box.size) // 4))
        holder = self.scene.holder(slack)
        nodes = [holder, *holder.ancestors(), *holder.children]
        nodes = [
            node
            for node in nodes
            if node.kind not in ("text", "page") and holds_most(box.grown(3), node.rough_box)
        ]
        node = max(nodes, key=lambda node: overlap(node.rough_box, box), default=None)
        return (
            node
            if node and max(overlap(node.rough_box, each) for each in (box, slack)) > _SAME_THING
            else None
        )

    def all_at(self, box: Box) -> Node:
        """Whatever lies in `box`, as one thing."""
        holder = self.scene.holder(box)
        node = Node(
            "row", box, children=[each for each in holder.children if holds_most(box, each.rough_box)]
        )
        node.parent = holder
        return node

    def _fitting(self, query: Query, is_misread: bool) -> list[Selected]:
        """Settling what a clause means asks the same several times."""
        known = self.scene.measured(_answers) if self.region is None else {}
        if (key := (query, is_misread, self.is_generous, tuple(self.written))) not in known:
            known[key] = self._looked_up(query, is_misread)
        return list(known[key])

    def _looked_up(self, query: Query, is_misread: bool) -> list[Selected]:
        scene = self.scene
        if query.kind in CONTRIBUTORS:
            nodes = [] if is_misread else contributor(query.kind).answer(scene, query)
            return [Selected(node, query) for node in nodes if self._touches(node)]
        if query.kind == "background":
            nodes = contributor("object").answer(scene, Query("object", noun="background"))
            return [Selected(node, query) for node in nodes]
        if query.noun == "legend title":
            legends = [node.legend for node in contributor("legend").answer(scene, Query("legend"))]
            titles = [scene.text_at(Match((Words.of(each.title),))) for each in legends if each.title]
            return [Selected(title, query, title) for title in titles if self.allows(title.rough_box)]
        if query.symbol:
            icons = shaped_like(scene, query)
            found = [
                Selected(button_around(scene, it) if query.noun == "button" else it, query) for it in icons
            ]
            found = [each for each in found if self.allows(each.node.rough_box)]
        elif query.is_values and not tables_in(scene):
            return []
        elif query.text and query.every and query.noun in FIGURE_NOUNS and query.text.isalpha():
            return self._figures_under(query, is_misread)
        elif query.text:
            matches = self.matches(query.text, is_misread)
            if is_misread and not matches and query.is_described:
                matches = [it for it in described_matches(scene.lines, query.text) if self.allows(it.box)]
            texts = [scene.text_at(match) for match in matches]
            found = [
                Selected(node, query, text) for text in texts if (node := thing_named(scene, text, query))
            ]
            is_missed = any(
                text.match.is_whole and all(it.text is not text for it in found) for text in texts
            )
            if is_missed and query.kind in (
                "control",
                "post",
            ):  # the badge "Docs" is not the field "Search docs"
                found = [each for each in found if not each.rank.is_among_words]
            found = [_with_its_marks(scene, each) for each in self._likeliest(found, query)]
        elif query.kind == "column":
            found = [Selected(node, query, node.heading) for node in columns_named(scene, None)]
        elif query.noun in FIGURES:
            found = [
                Selected(node, query) for node in cards_of(scene, query.noun) if self.allows(node.rough_box)
            ]
        else:
            nodes = of_kind(scene, query, None if self.region is None else self.allows)
            found = [Selected(node, query, node.label) for node in nodes]
            found = [each for each in found if self.allows((each.text or each.node).rough_box)]
        return self._in_colour(found, query, query.colour) if query.colour else found

    def _figures_under(self, query: Query, is_misread: bool) -> list[Selected]:
        """For "the invoice amounts": one beside each such word, or else all on the card that it heads."""
        labelled = self._looked_up(replace(query, every=False), is_misread)
        if len(labelled) != 1:
            return [replace(each, query=query) for each in labelled]
        noun = query.noun if query.noun in ("number", "figure", "percentage") else "price"
        figures = self._looked_up(replace(query, text=None, noun=noun), is_misread=False)
        area = self._area_of(labelled[0].text or labelled[0].node)
        return [each for each in figures if holds_most(area, each.node.rough_box)]

    def _in_colour(self, found: list[Selected], query: Query, named: Colour) -> list[Selected]:
        """A blue fill comes before a blue border. "The pink header" may be the head of a card."""
        if filled := [it for it in found if _has_colour(it.node, named, "fill")]:
            sign = {"light": 1, "pale": 1, "dark": -1}.get(named.name.split()[0], 0)
            shades = ((it, it.node.colour) for it in filled)
            return [it for it, own in shades if own is not None and sign * (luma(own) - 128) > 0] or filled
        if query.kind in ("bar", "panel") and not query.text:
            nodes = (
                it for it in self.scene.root.walk(with_marks=False) if it.kind in ("card", "row", "page")
            )
            nodes = (
                it
                for it in nodes
                if it.parent and self.allows(it.rough_box) and _has_colour(it, named, "fill")
            )
            if outermost := _outermost(list(nodes)):
                return [Selected(node, query, node.label) for node in outermost]
        only = found[0].node.colour if len(found) == 1 else None
        if only is not None and borders_on(rgb_of(only), named):
            return found
        return [it for it in found if _has_colour(it.node, named, "border")]

    def _touches(self, node: Node) -> bool:
        return self.region is None or bool(self.region[node.box.slices][node.mask].any())

    def matches(self, text: str, is_misread: bool) -> list[Match]:
        lines = self.scene.lines
        matches = [] if is_misread else find_matches(lines, text)
        if is_misread or self.is_generous or not matches:
            pieces = [part.line for each in self.scene.root.texts for part in each.match.parts]
            known = set(map(id, lines))
            others = [line for line in (*pieces, *self.scene.lines_as_read) if id(line) not in known]
            near = find_matches(others, text)
            near += [] if is_misread else list(glued_matches(self.scene, text))
            near += (
                near_matches(lines, text, generous=self.is_generous) if is_misread or self.is_generous else []
            )
            for match in sorted(near, key=lambda match: -match.box.area):
                if not any(
                    holds_most(match.box, each.box) or holds_most(each.box, match.box) for each in matches
                ):
                    matches.append(match)
            matches = in_reading_order(matches, lambda match: match.box)
        matches = [match for match in matches if self.allows(match.box)]
        # In 'replace "A" with "B" and "B" with "C"', the second clause means the B that was there before.
        older = [each for each in matches if not any(holds_most(box, each.box) for box in self.written)]
        return matches if self.is_generous else older or matches

    def _likeliest(self, found: list[Selected], query: Query) -> list[Selected]:
        """A heading or a sentence may have the words of a button too."""
        if query.kind == "control":
            found = [each for each in found if not each.rank.is_among_words or _is_short_label(each)]
        if query.kind == "panel" and not query.every:  # a card is called by its title, if any has those words
            titled = [it for it in found if it.text and it.node.texts and is_same(it.node.texts[0], it.text)]
            found = titled or found
        if query.noun in FIGURE_NOUNS:  # "Invoice #12" says more surely than a title over some figure
            adjoining = [each for each in found if each.text and _adjoins(each.node, each.text)]
            found = adjoining or found
        if len(found) > 1 and is_noun(TABS, query.noun):
            lined_up = [each for each in found if len(stack_of(self.scene, each.node).members) > 2]
            found = lined_up or [each for each in found if not isinstance(each.node, Text)] or found
        elif len(found) > 1 and query.noun == "label":
            found = [each for each in found if each.text and not control_of(each.text)] or found
        elif query.kind == "control" and len(found) > 1:
            found = [each for each in found if isinstance(each.node, Surface)] or found
            if query.noun == "button":  # and not the field with that hint
                found = [each for each in found if each.text and button_of(each.text)] or found
            found = [
                each for each in found if each.node.kind == "control" or each.rank.is_among_words
            ] or found
        if query.kind == "title" and not query.every:
            headings = tallest([each.text for each in found if each.text])
            found = [each for each in found if each.text in headings]
        unique = {
            each.node.rough_box: each for each in sorted(found, key=lambda each: each.rank, reverse=True)
        }
        return [each for each in found if unique[each.node.rough_box] is each]

    def _placed(self, found: list[Selected], query: Query) -> list[Selected]:
        if (at := query.at) and found:
            under = [each for each in found if each.node.rough_box.grown(4).touches(at)]
            return sorted(under, key=lambda each: -overlap(each.node.box, at))[:1]
        if not (query.anchor and found):
            return found
        everywhere = replace(self, region=None, is_generous=False)
        anchors = everywhere.candidates(query.anchor if query.kind == "object" else query.anchor.drawn)
        if not anchors and query.every and query.anchor.members:  # "the arrows next to Blog and Shop"
            alone = replace(query, every=False, count=None)
            placed = [self._placed(found, replace(alone, anchor=it)) for it in query.anchor.members]
            beside = {it.node.rough_box: it for own in placed for it in own}
            return list(beside.values()) if len(beside) == len(placed) else []
        if anchors and (anchors[0].query.pick is not None or anchors[0].query.count):
            anchors = self._chosen(anchors, query.anchor, every=True)
        best = min((anchor.rank for anchor in anchors), default=None)
        nodes = [anchor.node for anchor in anchors if anchor.rank == best]
        if query.relation in ("in", "near") and query.kind != "column":  # "the status of Order 12"
            headings = [each.text for each in found if each.text and each.query.text]
            cells = [cell for text in headings for node in nodes if (cell := cell_at(self.scene, text, node))]
            if cells:
                return [Selected(cell, replace(query, text=None), cell.label) for cell in cells]
        if query.relation == "in":
            areas = [self._area_of(node) for node in nodes]
            inside = [each for each in found if any(holds_most(area, each.node.rough_box) for area in areas)]
            words = [node.rough_box for node in nodes if isinstance(node, Text)]
            if query.kind in ("row", "panel"):  # "Ada's row" is the one that she is in
                inside = [
                    it for it in found if any(holds_most(it.node.rough_box, box) for box in words)
                ] or inside
            if query.every and len(inside) < len(words):
                inside = []
            if inside or not all(isinstance(node, Text) for node in nodes):
                if query.kind == "title" and not query.every:
                    return [
                        each
                        for each in inside
                        if each.text in tallest([one.text for one in inside if one.text])
                    ][:1]
                is_in_each = anchors and anchors[0].query.every and anchors[0].query.pick is None
                is_in_each = is_in_each and query.pick is None and anchors[0].query.kind in ("panel", "row")
                return (
                    [replace(it, query=replace(query, every=True)) for it in inside] if is_in_each else inside
                )
        if query.every and len(nodes) > 1:  # "both photos of Ada", "the icons next to the menu items"
            each_one = replace(query, every=False, count=None)
            return list(dict.fromkeys(it for node in nodes for it in self._by(found, [node], each_one)))
        return self._by(found, nodes, query)

    def _by(self, found: list[Selected], nodes: Sequence[Node], query: Query) -> list[Selected]:
        """What is nearest to any of `nodes`, on the side that `query` names."""
        pairs = [
            (distance_along(each.node.rough_box, node.rough_box, query.relation), index)
            for index, each in enumerate(found)
            for node in nodes
            if lies(each.node.rough_box, node.rough_box, query.relation)
            and is_in_reach(each.node.rough_box, node.rough_box, self.scene.unit)
        ]
        if pairs and query.every and query.relation == "near":  # "the arrows next to Today"
            reach = 1.5 * min(pairs)[0] + self.scene.unit
            return [found[index] for index in sorted({index for far, index in pairs if far <= reach})]
        if pairs and query.every and query.relation in ("above", "below"):  # "the thumbnails under the photo"
            nearest = found[min(pairs)[1]].node.rough_box
            return [
                found[i]
                for i in sorted({i for _, i in pairs})
                if gap(found[i].node.rough_box, nearest, 1) < 0
            ]
        return [found[min(pairs)[1]]] if pairs else []

    def _area_of(self, node: Node) -> Box:
        """To be "in Revenue" is to be on the card or in the row of that name."""
        if not isinstance(node, Text):
            return node.rough_box
        holder = node.parent
        is_heading = (
            holder
            and holder.kind != "page"
            and holder.label
            and holds_most(holder.label.rough_box, node.rough_box)
            and node.rough_box.top < holder.texts[0].rough_box.bottom + _HIGHEST_HEADING * self.scene.unit
        )
        card = named_by(self.scene, node, Query("panel", noun="card")) if is_heading else None
        return (card or (holder if holder and is_heading else row_of(self.scene, node))).rough_box

    def _chosen(self, found: list[Selected], target: Target, every: bool) -> list[Selected]:
        pick, count = found[0].query.pick, found[0].query.count
        if count and len(found := narrowed(found, self.scene.frame)) != count:
            raise InvalidRequestError(f"“{target.phrase}” asks for {count}, but {len(found)} were found.")
        if count:
            return found
        if (found[0].query.every or every) and pick is None:
            return (
                found if self.is_generous else [each for each in found if not each.rank.is_lookalike] or found
            )
        best = [each for each in found if each.rank == min(one.rank for one in found)]
        if pick is None or len(best) > 1:
            found = best
        if pick is None:  # words in a thumbnail are seldom what is meant
            found = _outstanding([each for each in found if not _is_in_picture(each)] or found)
        is_alone = len(found) == 1
        found = narrowed(found, self.scene.frame)
        if isinstance(pick, str) and not (
            found[0].query.anchor or is_towards(found[0].node.box, pick, self.scene.frame, is_alone)
        ):
            raise InvalidRequestError(f"“{target.phrase}” could not be found there.")
        if isinstance(pick, int) and not found:
            raise InvalidRequestError(f"“{target.phrase}” asks for number {pick + 1}, but there are fewer.")
        if len(found) > 1 and not found[0].query.every:
            raise InvalidRequestError(
                f"“{target.phrase}” fits {len(found)} places: {_listed([each.node.box for each in found])}.",
                'Say which ("the first …", "the last …", "all …", "… next to …"), or give a region.',
            )
        return found


def _answers(_: Scene) -> dict[object, list[Selected]]:
    return {}


def _is_photographed(scene: Scene) -> bool:
    return is_photograph(scene.pixels)


def narrowed(found: list[Selected], frame: Box) -> list[Selected]:
    """Those that "the second", "the top left" or "the largest" leaves."""
    pick, count = (found[0].query.pick, found[0].query.count) if found else (None, None)
    if isinstance(pick, int):
        return found[-(count or 1) :] if pick < 0 else found[pick:][: count or 1]
    if not pick:
        return found
    if (
        pick == "largest"
        and found[0].query.every
        and not count
        and all(each.node is each.text for each in found)
    ):
        large = tallest([each.text for each in found if each.text])  # words are not larger for being longer
        return [each for each in found if each.text in large]
    if pick == "active":
        chosen = chosen_among([each.node for each in found])
        return [each for each in found if each.node in chosen] or found
    scores = [rank_by(each.node.rough_box, pick, frame) for each in found]
    if count:
        return [
            each for each, score in zip(found, scores, strict=True) if score <= sorted(scores)[:count][-1]
        ]
    is_plural, best = found[0].query.every, found[scores.index(min(scores))].node
    if is_plural and re.search("[ -]", pick):  # all that huddle in that corner
        level = [it.node for it in found if gap(it.node.rough_box, best.rough_box, 1) < _SAME_PLACE]
        huddles = bands_of(level, 0, 3 * median(it.rough_box.height for it in level))
        return [each for huddle in huddles if best in huddle for each in found if each.node in huddle]
    slack = max(_SAME_PLACE, is_plural * best.rough_box.height)
    slack = 1 if found[0].node.kind == "series" else slack  # in a chart, a few pixels are a different value
    return [each for each, score in zip(found, scores, strict=True) if score < min(scores) + slack]


def _outstanding(found: list[Selected]) -> list[Selected]:
    """A photograph among its thumbnails, a price among its small print, or a card among its own parts."""
    query = found[0].query if found else Query()
    if (
        query.noun in ("name", "paragraph") and not query.text and not query.every
    ):  # a name or a lead is set larger than the rest
        return [each for each in found if each.text in tallest([it.text for it in found if it.text])]
    is_led = query.symbol == "menu" or is_noun(_LED, query.noun)
    if query.text or query.every or not (query.kind in ("image", "panel") or is_led):
        return found
    largest = max(found, key=lambda each: each.node.rough_box.area)
    box, others = largest.node.rough_box, [each.node.rough_box for each in found if each is not largest]
    if query.kind == "panel":
        rivals = (it.node for it in found if len(it.node.texts) > 1 or it.node.rough_box.area > box.area / 2)
        others = [node.rough_box for node in rivals if node is not largest.node]
        return [largest] if all(holds_most(box, each) for each in others) else found
    return [largest] if all(box.height > _OUTSTANDING * each.height for each in others) else found


def _parts(found: Selected) -> list[Selected]:
    """The values of a column, the texts of a row, or a field with its label, where the phrase means that."""
    node, query = found.node, found.query
    if isinstance(node, Column) and query.is_values:
        plain = replace(query, kind="any", text=None, part="")
        return [
            Selected(cell, replace(plain, part="label"))
            if cell.kind == "row"
            else Selected(cell, plain, cell.label)
            for cell in node.cells
        ]
    if query.part == "texts":
        return [Selected(text, Query(), text) for text in node.texts]
    return [replace(found, node=with_label(node)) if query.part == "whole" else found]


def _is_short_label(found: Selected) -> bool:
    """Some of its words may stand for a button, but not for a bubble with a sentence in it."""
    node = found.node
    return isinstance(node, Surface) and not re.search(r"\w[.?]$", node.text)


def _adjoins(figure: Node, label: Text) -> bool:
    box, own = label.rough_box, figure.rough_box
    return gap(own, box, 1) < 0 and 0 <= own.left - box.right + 3 < 2 * box.height


def _with_its_marks(scene: Scene, found: Selected) -> Selected:
    """The ">" after a link is a part of it."""
    text = found.node
    if found.query.noun != "link" or not isinstance(text, Text) or text.match.rank.has_stray_letter:
        return found
    return replace(found, node=whole_lines(scene, text, "line"))


def _is_in_picture(found: Selected) -> bool:
    return bool(found.text and any(each.kind == "picture" for each in found.text.ancestors()))


def _has_colour(node: Node, named: Colour, part: str) -> bool:
    own = node.colour if node.colour is not None or not node.label else node.label.colour
    if part == "border":
        own = node.outline.border if isinstance(node, Surface) and node.outline else None
    ground = node.parent.colour if node.parent and part == "fill" and isinstance(node, Surface) else None
    if own is None:
        return False
    is_pale_grey = ground is not None and saturation(own) < _NEUTRAL and 3 < luma(ground) - luma(own) < _PALE
    return resembles(rgb_of(own), named) or bool(is_pale_grey and named.name.endswith(("grey", "gray")))


def _outermost(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if node.parent not in nodes]


def _listed(boxes: Sequence[Box]) -> str:
    listed = ", ".join(str(tuple(box)) for box in boxes[:_MOST_LISTED])
    return listed + (f" and {len(boxes) - _MOST_LISTED} more" if len(boxes) > _MOST_LISTED else "")


def _is_everywhere(query: Query) -> bool:
    """Whether leaving out what was said of these things adds none, as with "the icons on the posts"."""
    if query.anchor is None:
        return query.kind == "row"
    return query.kind in ("icon", "image") and any(place.every for place in query.anchor.readings)
