"""From a clause that no operation knows as it stands to the commands that it may mean.

Each rewrite undoes one thing, such as a mood, a word order or a synonym. They combine, so "the logo needs to
be bumped up" needs no rule of its own.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from nbretouch._vision.query.patterns import fullmatch
from nbretouch._vision.query.spelling import all_respelt, respelt

from .vocabulary import GERUNDS, OPENING_WORDS, PARTICIPLES, QUALITIES, SPELLINGS, SYNONYMS, VERB, spelt_out

_MOST_REWRITES = 3  # of one clause, one after another
_MOST_COMMANDS = 40

Rewrites = dict[str, str]
"""From a shape, as `spelt_out` takes it, to what it may mean. Choices are parted by " | "."""

_MOODS: Rewrites = {
    "(?!<verb> )<a> (?:<must> be|were|was) (?P<b><value>)": "change {a} to {b}",
    r"(?!<verb> |(?-i:[a-z]+) the )<a> (?:<must>|were|was) <b>": "make {a} {b}",
    "(?:an?|another) <a>": "add {0} | use {0}",
    "(?:the |\ue000).*(?<!\ue001)": "make {0}",
    **{f"{gerund} <a>": f"{verb} {{a}}" for gerund, verb in GERUNDS.items()},
    **{
        f"(?:make |(?!<verb> ))<a>(?: be)? {participle}(?P<b> .+)?": f"{verb} {{a}}{{b}}"
        for participle, verb in PARTICIPLES.items()
    },
}
_CAUSATIVES: Rewrites = {
    "make <a> (?:be|look|appear|in|to be|to) (?!\ue000)<b>": "make {a} {b}",
    "make <a> (?:go|go away|disappear)": "remove {a}",
    "make <a> (?:be|go|sit|come|move) <b>": "move {a} {b}",
    "make <a> (?:have|use|get) <b>": "give {a} {b}",
    "(?:make )?<a> (?:trade|swap|switch|change) (?:places|positions|sides)": "swap {a}",
    "make <a> (?:stand out|pop|more (?:prominent|noticeable|obvious|visible))(?: more)?": "highlight {a}",
    "make <a> (?:match|(?:look )?like)(?: the colou?r of)? <b>(?:(?:['’]s| in) colou?r)?": (
        "make {a} the same colour as {b}"
    ),
    "make <a> an? (?P<b><quality>) (?:button|badge|one)": "make {a} {b}",
}
_PROPERTIES: Rewrites = {
    r"(?:set|change|make) <a>(?:['’]s)? (?P<b><measure>)(?: to)? (?P<c>\d.*)": "set the {b} of {a} to {c}",
    r"make <a> (?P<b>\d+ ?(?:px|pt))": "set the size of {a} to {b}",
    "give <a> (?:an? )?(?P<b><quality>) (?:size|font|look|style|shape|colou?r)": "make {a} {b}",
    "(?:use|add) (?:an? )?(?P<b><quality>)(?: font| size| text)? (?:for|on|in) <a>": "make {a} {b}",
    "use an? (?P<b><quality>) (?P<a>.*<noun>)": "make the {a} {b}",
    "add (?P<b>an? <colour> (?:background|fill)) (?:to|behind|on) <a>": "give {a} {b}",
    "(?P<b>(?:upper|lower) ?case|un-?bold|pill-shape) <a>": "make {a} {b}",
    "lower (?!.* to )<a>(?P<b> <little>)?": "move {a} down{b}",
    "(?:raise|lift) (?!.* to )<a>(?P<b> <little>)?": "move {a} up{b}",
}
_ORDERS: Rewrites = {
    r"(?P<v>\w+) <a> (?P<p><particle>)(?: of (?:there|here))?(?P<b> <little>)?": "{v} {p} {a}{b}",
    "(?:take|get|pull) <a> (?:off of|off|out of) <b>": "remove {a} from {b} | remove {a}",
    "(?P<a>(?:switch|change|convert|flip) .+) over (?P<b>to .+)": "{a} {b}",
    "(?:instead of|where it says) <a>,? (?:it should|make it|have it) (?:say|read) <b>": (
        "replace {a} with {b}"
    ),
    "(?:swap|switch) out <a> (?:for|with) <b>": "replace {a} with {b}",
    "use an? (?P<a><colour>) (?P<b>(?:brand|accent|primary|theme) colou?r)": "change the {b} to {a}",
    "(?:use )?(?P<b>all caps|capitals|(?:upper|lower) ?case|bold|italics) (?:for|on|in) <a>": "make {a} {b}",
    "(?:i |we )?only (?:want|need) <a>": "crop to {a}",
    "(?:make|draw|write) (?P<a>an? .+)": "add {a}",
    "re-?title <whole>(?: as| to)? <a>": "change the title to {a}",
    "(?P<a>(?:add|put|insert|move|place) .+) between <b> and .+": "{a} after {b}",
    "(?:put|place) (?P<a>an? .*<shape>) on <b>": "add {a} around {b}",
    "(?:tag|mark|flag|badge) <a> (?:as|with) (?P<b><quote>)": "add a {b} badge to {a}",
    "(?:add|put) (?P<a><quote>) as (?P<b>(?:an?|another|the) .+)": "add {b} {a}",
    r"(?:add|put) (?P<a><quote>) as (?:an?|another) (?:new )?(?P<b>\w+ .+)": "add a {a} {b}",
    r"(?:add )?(?:another|one more) (?P<a>\w+) (?:just )?like (?:the )?<b>(?: one| (?P=a))?": (
        "duplicate the {b} {a}"
    ),
    r"(?:swap in|use|put in) (?P<a>(?=<given>$).* (?P<b>\w+))": "replace the {b} with {a}",
    "(?P<a>(?:dark|light) mode) (?:it|this)": "{a}",
    "make (?:it|this) like (?:an? )?(?P<a>.+ (?:mode|theme))": "{a}",
    "(?P<a>(?:put|move|place) the legend) (?:on|to) the right(?: side)?,? outside.*": "{a} outside",
}
_WORDS: Rewrites = {
    **{f"(?:{others}) <a>": f"{verb} {{a}}" for verb, others in SYNONYMS.items()},
    **{f"(?P<a>make .+?) (?:{others})": f"{{a}} {quality}" for quality, others in QUALITIES.items()},
    "<a> <filler> <b>": "{a} {b}",
    "<a> (?-i:only|again|now|here|there|overall|a bit|a little|slightly|more)": "{a}",
}
# With no verb at all. After another clause these would take the rest of its list for a new request.
_FRAGMENTS: Rewrites = {
    "<a>(?::| =) (?P<b><quote>)": "change {a} to {b}",
    "<a>(?::| =) <b>": "make {a} {b}",
    "(?P<a>.*(?:text|label|title|heading))(?::| =) (?P<b>(?-i:[A-Z]).*)": "change {a} to {b}",
    "(?:an? (?=.*<noun>$))?(?P<b><quality>) (?:the )?(?!.* (?:in|to) )<a>(?<!corners)": "make the {a} {b}",
    "<a> off": "remove {a}",
    r"(?!an? |in |the \w+$).+ .+(?<!\ue001)": "make {0} | use {0}",
    "(?:the )?legend .+|.+ to the .+": "move {0}",
    ".*(?:corners|border|padding|margin|shadow).*": "add {0}",
}
_NO_FRAGMENT = r"(?i)^(?:why|what|which|how|is|are|does|stop|undo|keep|leave|disable)\b|(?-i: (?:is|are) )"


def _spelt(*tables: Rewrites) -> list[tuple[str, list[str]]]:
    return [(spelt_out(shape), meant.split(" | ")) for table in tables for shape, meant in table.items()]


_OF_CLAUSES, _OF_FRAGMENTS = _spelt(_MOODS, _CAUSATIVES, _PROPERTIES, _ORDERS, _WORDS), _spelt(_FRAGMENTS)


def as_commands(clause: str) -> Iterator[str]:
    """The clause, and then what else it may ask for, the fewest rewrites first."""
    return islice(_reached(dict.fromkeys((clause, _without_slips(clause)))), _MOST_COMMANDS)


def with_a_verb(clause: str) -> Iterator[str]:
    """What a fragment such as "bigger title" or "legend outside" may ask for."""
    if not VERB.match(_without_slips(clause).lower()) and not re.search(_NO_FRAGMENT, clause):
        yield from _rewritten(clause, _OF_FRAGMENTS)


def _reached(clauses: Iterable[str]) -> Iterator[str]:
    latest = list(clauses)
    seen = set(latest)
    yield from latest
    for _ in range(_MOST_REWRITES):
        earlier, latest = latest, []
        for command in (command for clause in earlier for command in _rewritten(clause, _OF_CLAUSES)):
            if command not in seen:
                seen.add(command)
                latest.append(command)
                yield command


def _rewritten(clause: str, rewrites: list[tuple[str, list[str]]]) -> Iterator[str]:
    for pattern, commands in rewrites:
        if found := fullmatch(pattern, clause):
            yield from (command.format(clause, **found.groupdict("")) for command in commands)


def _without_slips(clause: str) -> str:
    """What follows "to" or "with" may be new text, and is kept as typed."""
    verb, space, rest = clause.partition(" ")
    named, *new = re.split("( (?:to|with|into|say|read) )", rest, maxsplit=1)
    opening = all_respelt(respelt(verb, OPENING_WORDS), SPELLINGS)
    return "".join([opening, space, all_respelt(named, SPELLINGS), *new])
