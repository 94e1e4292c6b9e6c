"""From plain English to steps. All or nothing: one unknown clause refuses the whole prompt."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nbretouch._vision.query.phrases import parse_target
from nbretouch._vision.query.quoting import Quotations
from nbretouch._vision.query.targets import THIS

from ..operations import OPERATIONS
from ..refusal import refusal
from .asides import without_courtesies
from .clauses import NO_TITLE, SWAPPED_PAIR, Step, parse_clause
from .commands import as_commands, with_a_verb
from .vocabulary import VERB
from .wording import plainly

LONGEST_PROMPT = 2000
_LONGEST_CLAUSE = 40  # words
_LONGEST_LIST = 10

# No sentence ends in "the Need help? box".
_STOP = rf"(?-i:{NO_TITLE})[.!?;]+ (?!(?<=[!?] )(?-i:box|button|card|link|heading|title|text)\b)"
_SEPARATOR = re.compile(rf"(?i)((?:{_STOP}|,? (?:and|then|also|plus) |, )(?:(?:and|then|also) )*)(?![^(]*\))")
_IDLE = re.compile(
    r"(?i)please|thanks(?: a lot| so much)?|thank you|cheers|first|next|then|finally|also|hi"
    r"(?: there)?|hey|hello|ok|okay"
    r"|(?:this|it) is for .+|for (?:my|our) \w+|if (?:you can|possible)|(?:in|on) th(?:is|e) "
    r"(?:image|picture|screen\w*|page|chart)"
)
_NEGATION = re.compile(
    r"\b(?:not|never|dont|cannot|except|without|unless|but|nor|avoid|apart from|other than)\b|n['’]t\b"
)
_OPENING_NEGATION = re.compile(r"(?i)(?:do not|don['’]?t|never|no|not)\b")
_FRONTED = re.compile(f"(?i)(?:in|on|for|from|under) (the [^,:]+?)(?:[,:] | (?={VERB.pattern}))(.+)")
_DICTATED = re.compile(
    f'(?im)^((?:add|put|write) [^:"“\n]*(?:caption|note|title|text|watermark)[^:"“\n]*): '
    f"((?:(?! (?:and|then) {VERB.pattern})[^\"“'\n])+)$"
)
_LEVELS = ("brightness", "contrast", "saturation", "warmth", "sharpen")
_GO_ON = (
    "restyle",
    "resize",
    "corners",
    "line width",
    "underline",
    "border",
    *_LEVELS,
)  # "make it bold and red"
_NEAR_HINT = 0.68  # how like an example a clause must be for that to help


def parse(instructions: Sequence[str]) -> list[Step]:
    if sum(map(len, instructions)) > LONGEST_PROMPT:
        raise refusal(
            f"The prompt is longer than the {LONGEST_PROMPT} characters that the built-in editor reads."
        )
    steps = [step for instruction in instructions for step in _parse_instruction(instruction)]
    if not steps:
        raise refusal("The prompt asks for no change.")
    return _merged(steps)


def _merged(steps: list[Step]) -> list[Step]:
    """In "highlight A and fade the rest" or "point at A and label it B", the second clause only says how."""
    merged = steps[:1]
    for step in steps[1:]:
        last = merged[-1]
        is_how = step.operation.name == "fade the rest" and step.target is THIS
        is_its_note = (
            step.operation.name == "caption"
            and "note" in step.slots
            and last.operation.name in ("box", "highlight")
        )
        if is_how and last.operation.name == "highlight" and not last.colour:
            merged[-1] = replace(step, target=last.target)
        elif (
            (last.operation.name, step.operation.name) == ("arrow", "caption")
            and not last.text
            and (last.target is THIS or step.target.phrase == "it")
        ):
            merged[-1] = replace(
                last, text=step.text, target=step.target if last.target is THIS else last.target
            )
        elif (last.operation.name, step.operation.name) == ("arrow", "replace") and step.target is THIS:
            merged[-1] = replace(last, text=step.text)  # 'point at Save and say "Click"'
        elif (last.operation.name, step.operation.name) == ("shadow", "border") and last.target is THIS:
            merged.insert(-1, step)  # the border is the picture's, and not that of the shadow's margin
        elif step.target is THIS and (step.operation.name in ("fade the rest", "show only") or is_its_note):
            merged.append(replace(step, target=replace(THIS, phrase="it")))
        else:
            merged.append(step)
    return merged


def _parse_instruction(instruction: str) -> Iterator[Step]:
    instruction = _DICTATED.sub(r'\1: "\2"', unicodedata.normalize("NFC", instruction))
    words, quotations = Quotations.take_from(instruction)
    if (inner := quotations.only(words.strip())) is not None:
        yield from _parse_instruction(inner)
        return
    for line in words.splitlines():
        line = re.sub(r"^(?:[-*•]|\d+[.)]) ", "", " ".join(line.split()))
        line = plainly(line)
        if line := line.strip().rstrip(".!?;, "):
            yield from _steps_of(line, quotations)


def _steps_of(line: str, quotations: Quotations) -> list[Step]:
    """In "In the header, remove Beta", the place holds for whatever the clauses name."""
    fronted = _FRONTED.fullmatch(line)
    place = parse_target(fronted[1], quotations) if fronted else None
    if not fronted or not place or place.kind in ("this", "picture"):
        return _Sentence(line, quotations).steps()
    steps = _Sentence(fronted[2], quotations).steps()
    if any(step.target is THIS and step.operation.name != "add" for step in steps):
        raise refusal(f"“{quotations.restore(line)[:120]}” was not understood.", "Name the place last.")
    return [step.inside(place) for step in steps]


class _Sentence:
    """Tries each way of cutting a line into clauses, since "and" also joins lists and occurs in labels."""

    def __init__(self, line: str, quotations: Quotations) -> None:
        self.pieces = _SEPARATOR.split(line)  # clauses at even places, separators at odd ones
        self.quotations = quotations
        self.stuck_at = 0
        self.dead_ends: set[tuple[int, str]] = set()

    def steps(self) -> list[Step]:
        for piece in self.pieces[::2]:
            if _NEGATION.search(piece) or _OPENING_NEGATION.match(without_courtesies(piece)):
                raise refusal(
                    f"“{self._shown(piece)}” holds a negation or an exception, which is not understood.",
                    "Say only what should change, and put text from the picture in quotes.",
                )
        steps = self._from(0, "")
        if steps is None:
            clause = self._shown(self.pieces[self.stuck_at])
            raise refusal(f"“{clause}” was not understood.", _hint(clause))
        return steps

    def _shown(self, piece: str) -> str:
        clause = self.quotations.restore(piece)
        return clause if len(clause) <= 120 else f"{clause[:119]}…"

    def _from(self, start: int, verb: str) -> list[Step] | None:
        if start >= len(self.pieces):
            return []
        if (start, verb) in self.dead_ends:
            return None
        self.stuck_at = max(self.stuck_at, start)
        for end in range(start + 1, len(self.pieces) + 1, 2):
            clause = without_courtesies("".join(self.pieces[start:end]))
            if (
                clause.count(" ") > _LONGEST_CLAUSE
                or end - start > 2 * _LONGEST_LIST
                or (end > start + 1 and self._must_open(end - 1))
            ):
                break
            if (
                SWAPPED_PAIR.fullmatch(without_courtesies("".join(self.pieces[start : start + 3])))
                and end == start + 1
            ):
                continue
            found, next_verb = self._clause(clause, start, verb)
            if found is not None and (rest := self._from(end + 1, next_verb)) is not None:
                return found + rest
        self.dead_ends.add((start, verb))
        return None

    def _must_open(self, index: int) -> bool:
        """Whether this piece can only be the start of a clause."""
        return bool(VERB.match(self.pieces[index])) or self.pieces[index - 1].startswith(";")

    def _clause(self, clause: str, start: int, verb: str) -> tuple[list[Step] | None, str]:
        """The clause's step, if it has one, and the verb that the next clause may leave out."""
        if _IDLE.fullmatch(clause):
            return [], verb
        # In "remove Beta and Delete account", the capital marks a label, not a new verb.
        is_label = start > 0 and self.pieces[start - 1][0] in ", " and re.match("[A-Z][a-z]", clause)
        if (
            verb
            and re.match(r"the |all |\ue000|[\d$€£]", clause)
            and (step := parse_clause(f"{verb} {clause}", self.quotations))
        ):
            return [step], verb
        if not is_label and (found := self._first_of(as_commands(clause), verb)):
            return found
        # 'make "A" green and "B" red', 'make "A" bold and red', 'increase the brightness and contrast'
        for subject in ("", "it ") if verb else ():
            step = parse_clause(f"{verb} {subject}{clause}", self.quotations)
            if step and (subject or step.target is not THIS or step.operation.name in _LEVELS):
                return [step], verb
        # In "remove the grid and red line", the last words are more of the list, and no fragment.
        may_lack_verb = start == 0 or verb == "make" or self.pieces[start - 1][0] in ".!?;"
        return (self._first_of(with_a_verb(clause), verb) if may_lack_verb else None) or (None, "")

    def _first_of(self, commands: Iterable[str], verb: str) -> tuple[list[Step], str] | None:
        for command in commands:
            if step := parse_clause(command, self.quotations):
                own = command.split()[0].lower()
                takes_more = step.colour or step.text or step.operation.name in _GO_ON
                return [step], (own if own.isalpha() else verb) if takes_more else ""
        return None


def _hint(clause: str) -> str:
    examples = [example for operation in OPERATIONS for example in operation.examples]
    shape = re.sub('"[^"]*"', '""', clause.lower())
    shapes = {re.sub('"[^"]*"', '""', example): example for example in examples}
    similar = difflib.get_close_matches(shape, shapes, n=1, cutoff=_NEAR_HINT)
    return f"The nearest that it knows is: {shapes[similar[0]]}." if similar else ""
