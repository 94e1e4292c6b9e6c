"""One clause, matched against the table of operations."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from typing import Any

from nbretouch._imaging.colours import COLOUR_NAMES, Colour, parse_colour
from nbretouch._vision.query.marks import parse_marks
from nbretouch._vision.query.nouns import WHOLE
from nbretouch._vision.query.patterns import may_match
from nbretouch._vision.query.phrases import parse_target
from nbretouch._vision.query.quoting import QUOTE, Quotations, has_quote
from nbretouch._vision.query.targets import THIS, Target

from ..operations import OPERATIONS, Operation
from .vocabulary import VERBS

_DEGREE = "a (?:little bit|little|bit|touch)|slightly|somewhat|much|a lot|far|way|significantly"
_AMOUNT = rf"(?:by )?(?:\d+(?:\.\d+)? ?(?:%|percent)|{_DEGREE})"
_COLOUR = "\ue002\\d+\ue003"  # stands in for a colour, as QUOTE does for a quotation
_GLUE = "\ue004"  # a space at which no form may cut
_PARTS_OF_A_PAGE = ("control", "panel", "post", "row", "bar", "icon", "image")
SLOTS = {
    "target": ".+?",
    "other": ".+?",
    "named": f"(?:the )?{QUOTE}(?: \\w+)?|the .+?",
    "marks": ".+?",
    "place": r"it|.*?\b(?:text|label|title|heading|headline|button|badge|link|value|number|price|name)",
    "whole": f"{WHOLE}|the (?:region|selection)",
    "colour": _COLOUR,
    "old_colour": _COLOUR,
    "text": ".+?",
    "quote": QUOTE,
    "stamp": rf"{QUOTE}|(?-i:[A-Z]{{3,}}(?: [A-Z]+)*)|\(\w\)",
    "within": "the .+?",
    "amount": _AMOUNT,
    "later_amount": _AMOUNT,
    "degree": _DEGREE,
    "angle": r"-?\d{1,3} ?(?:°|deg(?:rees?)?)?",
}

NO_TITLE = r"(?<![DM]r)(?<!Mrs)(?<!Ms)(?<!Prof)"
"""Before a full stop, so that no sentence ends in "Dr. Chen"."""
_DESCRIPTION = re.compile(
    r"^(?:an?|some\w*|any\w*|another|the|its|their|be|look|match|use|have|more|less)\b"
    r"|(?:,| and| then| so| while| if) [a-z]| font$| in [a-z]+$|[\"“”]"
    rf"|{NO_TITLE}[.!] "
    r"|^(?:upper ?case|lower ?case|all caps|bold|italics?|underlined|transparent|nothing|gr[ae]y ?scale"
    r"|(?:dark|light) (?:mode|theme)|(?:rgb|hsl)a? ?\(.*|\d+ ?(?:px|pt)"
    r"|[\d.]+ ?(?:%|px|pixels|x|×|times) (?:[a-z]+er|as [a-z]+)"
    r"|English|French|German|Spanish|Italian|Portuguese|Dutch|Russian|Chinese|Japanese|Korean)$"
)
_RUNS_ON = re.compile(
    rf"^it | (?:{_DEGREE}|into an? \w+|by|of|to|as|be|look|an?|the|a nice)$"
    rf"| (?:should|must|needs to|were|was|instead of|so that)\b"
    rf"|(?:^| )(?:{'|'.join(VERBS)}|match) (?:the|it|all)\b"
)
"""A name that has swallowed words which belong to the rest of the clause."""
SWAPPED_PAIR = re.compile(
    r"(?i:swap) (?!.* (?:with|for) )(?:the .+ and .+ (?:button|card|tab|row|link)s|[A-Z].* and [A-Z].*)"
)
"""Its labels may hold any word, as in "swap the Add to Cart and Buy buttons"."""
_LOOKS = re.compile(r"\b(?:colou?r|background|border|font|size|style|shape|weight|theme|scheme)(?:$| of )")


@dataclass(frozen=True)
class Step:
    """One clause, understood. `amount` is a fraction, or an angle in degrees."""

    operation: Operation
    target: Target = THIS
    colour: Colour | None = None
    old_colour: Colour | None = None
    text: str = ""
    amount: float | None = None
    is_less: bool = False
    option: str = ""
    other: Target | None = None
    """A second thing that the clause names, as in "move A beside B"."""
    slots: dict[str, str] = field(default_factory=dict)
    """Any other named group of the form, as typed."""
    alternatives: tuple["Step", ...] = ()
    """Other places to cut "change Add to cart to Buy"; only the page can say which is meant."""

    def inside(self, place: Target) -> "Step":
        """The same step, with what it names looked for in `place`."""
        other = self.other.inside(place) if self.other else place if self.operation.name == "add" else None
        return replace(self, target=self.target.inside(place), other=other)


def parse_clause(clause: str, quotations: Quotations) -> Step | None:
    steps = [_first_step(clause, quotations)]
    if steps[0] is None or steps[0].operation.name == "replace":
        for count in range(1, min(4, len(re.findall(" (?:to|with|into|by|for) ", clause)))):
            glued = re.sub(" (to|with|into|by|for) ", f"{_GLUE}\\1{_GLUE}", clause, count=count)
            steps.append(_first_step(glued, quotations))
    found = [step for step in steps if step]
    others = tuple(step for step in found[1:] if step.operation is found[0].operation and step != found[0])
    return replace(found[0], alternatives=others) if found else None


def _first_step(clause: str, quotations: Quotations) -> Step | None:
    markings = list(_colour_markings(clause, quotations))
    for operation in OPERATIONS:
        forms = [form for form in operation.forms if may_match(form, clause)]
        cuts = [
            (rest, extra, colours)
            for words, colours in (markings if forms else ())
            for rest, extra in _without_extras(words, operation.extras)
        ]
        for form, (rest, extra, colours) in product(forms, cuts):
            if _has_room(form, rest.count("\ue002")) and (found := _compiled(form).fullmatch(rest)):
                own = {name: text for name, text in found.groupdict().items() if text}
                slots = {name: text.replace(_GLUE, " ") for name, text in (own | extra).items()}
                step = None if own.keys() & extra else _step(operation, slots, colours, quotations)
                if step and not _is_misread(clause, slots, step):
                    return step
    return None


def _without_extras(words: str, extras: Sequence[str]) -> list[tuple[str, dict[str, str]]]:
    """The words with each choice of the extras cut out, and what those held. The most are cut first."""
    cuts: list[tuple[str, dict[str, str]]] = [(words, {})]
    for extra in (extra for extra in extras if may_match(extra, words)):
        cuts = [
            (rest[: found.start()] + rest[found.end() :], slots | held)
            for rest, slots in cuts
            for found in _compiled(f",? (?:{extra})(?![^ ,:])").finditer(rest)
            if not slots.keys() & (held := {name: text for name, text in found.groupdict().items() if text})
        ] + cuts
    return cuts


def _has_room(form: str, colour_count: int) -> bool:
    """Whether the form takes that many colours. One at its very end cannot be left out."""
    return colour_count <= form.count("colour}") and (colour_count > 0 or not form.endswith(" {colour}"))


def _is_misread(clause: str, slots: dict[str, str], step: Step) -> bool:
    """Whether a form fits the words but not their sense."""
    if step.operation.name == "swap places":
        is_plural = any(query.every and query.kind in _PARTS_OF_A_PAGE for query in step.target.readings)
        return not (step.other or len(step.target.members) == 2 or is_plural)
    if "marks" in slots:  # "replace Gold with Silver" names two plans
        return slots["marks"].istitle() and clause.lower().startswith("replace")
    if step.operation.name == "add":  # "add the text … at the top" writes on the picture
        is_text = re.match("text|line", slots.get("noun", "")) and not step.other
        is_blank = not (step.text or slots.keys() & {"name", "cells"})
        return bool(is_text or (is_blank and not re.search("row|card|item", slots["noun"])))
    if step.operation.name == "move":  # "put an arrow next to Save" adds one
        return bool(re.match("an? ", slots.get("target", "")))
    if step.operation.name != "replace":
        return False
    if " instead of " in slots.get("text", "") or SWAPPED_PAIR.fullmatch(clause):
        return True
    # "change the Save button to rounded" must not write that word on it.
    if _LOOKS.search(slots.get("target", "")):
        return True
    words = slots.get("text", "")
    if re.fullmatch(r"#\w+", words):  # a mistyped colour, unless it takes the place of a number
        return not re.search(r"(?i)[\d#]|number|\b(?:id|no)\b", step.target.phrase)
    is_plain_word = re.fullmatch("[a-z -]+", words)
    if not is_plain_word or not re.match("(?i)change|turn|set|switch|update", clause):
        return False
    if re.search(r"\b(?:says?|reads?|text|label)\b", clause.removesuffix(words)):
        return False
    is_misspelt_colour = difflib.get_close_matches(words.replace(" ", ""), COLOUR_NAMES, 1, 0.8)
    return bool(is_misspelt_colour) or step.target.kind in _PARTS_OF_A_PAGE


def _colour_markings(clause: str, quotations: Quotations) -> Iterator[tuple[str, list[Colour]]]:
    """The clause with two, one or none of its colour words marked: any of them may be a label instead."""
    words = clause.split(" ")
    spans = []
    for start in range(len(words)):
        for end in range(min(len(words), start + 7), start, -1):
            phrase = " ".join(words[start:end])
            quoted = quotations.only(phrase)
            colour = parse_colour(quoted or phrase)
            # 'change "Red" to "Blue"' is about text, but 'make it "blue"' is not.
            is_about_colour = (
                re.search("(?i)colou?r|paint|background|^make", clause) and (quoted or "").islower()
            )
            if colour and (quoted is None or colour.is_exact or is_about_colour):
                spans.append((start, end, colour))
    pairs = [[first, second] for first in spans for second in spans if first[1] < second[0]]
    for chosen in (*pairs[:12], *([span] for span in spans[:24]), []):
        marked = list(words)
        for index, (start, end, _) in reversed(list(enumerate(chosen))):
            marked[start:end] = [f"\ue002{index}\ue003"]
        yield " ".join(marked), [colour for _, _, colour in chosen]


@cache
def _compiled(form: str) -> re.Pattern[str]:
    pattern = re.sub(r"\{([a-z_]+)\}", lambda slot: f"(?P<{slot[1]}>{SLOTS[slot[1]]})", form)
    return re.compile(pattern, re.IGNORECASE)


def _step(
    operation: Operation, slots: dict[str, str], colours: list[Colour], quotations: Quotations
) -> Step | None:
    """The step that these slots spell, or None if one of them holds something that does not belong there."""
    fields: dict[str, Any] = {"is_less": "less" in slots, "option": slots.get("option", "").lower()}
    for name, words in slots.items():
        value: object
        if name.endswith("colour"):
            value = colours[int(words[1:-1])]
        elif "\ue002" in words:
            return None
        elif name == "whole" and "target" in slots:  # "move Save to the bottom of the screen"
            continue
        elif name in ("target", "named", "whole"):
            name, value = "target", None if _RUNS_ON.search(words) else parse_target(words, quotations)
        elif name in ("other", "within"):
            value = None if _RUNS_ON.search(words) else parse_target(words, quotations)
        elif name == "marks":
            name, value = "target", parse_marks(words, quotations)
        elif name in ("text", "quote", "stamp"):
            name, value = "text", _new_text(words, quotations)
        elif name in ("amount", "later_amount", "degree", "angle"):
            name, value = "amount", _amount(words, is_angle=name == "angle")
        else:
            name, value = "slots", fields.get("slots", {}) | {name: quotations.restore(words)}
        if value is None:
            return None
        fields[name] = value
    if "everywhere" in slots and "target" in fields:
        fields["target"] = parse_target(f"{slots.get('target') or slots['named']} everywhere", quotations)
    place = fields.pop("within", None)
    return Step(operation, **fields).inside(place) if place else Step(operation, **fields)


def _new_text(words: str, quotations: Quotations) -> str | None:
    """Unquoted words count only if they cannot be a description, such as "a photo of a cat"."""
    if has_quote(words):
        quoted = quotations.only(re.sub("^(?:the )?(?:text|words?|label) ", "", words))
        return None if quoted is None else " ".join(quoted.split())
    words = re.sub("^the (?:text|words?) ", "", words)
    is_colourish = words.islower() and parse_colour(words.split()[-1])
    return None if is_colourish or _DESCRIPTION.search(words) else words


def _amount(words: str, is_angle: bool) -> float:
    if number := re.search(r"-?\d+(?:\.\d+)?", words):
        return float(number[0]) / (1 if is_angle else 100)
    return 0.4 if re.search("much|lot|far|way|significantly", words, re.IGNORECASE) else 0.1
