"""Phrases that name a colour, or the shapes that are drawn in one."""

import re

from nbretouch._imaging.colours import parse_colour

from .nouns import WHOLE
from .quoting import Quotations
from .targets import Query, Target

_SHAPES = "bars?|columns?|lines?|curves?|dots?|points?|markers?|slices?|wedges?|series"
_MARKS = f"{_SHAPES}|areas?|parts?|bits?|ones?|shapes?|pixels|elements|things|accents?|colou?rs?"


def parse_marks(words: str, quotations: Quotations) -> Target | None:
    """A colour, or shapes known by their colour: "blue", "the blue bars", "the bars in the Sales card"."""
    phrase = quotations.restore(words)
    words = re.sub(f"(?i) (?:in|on|of) (?:{WHOLE})$| everywhere$", "", words)
    words = re.sub("(?i) (?:in|on|of) the (?:do(?:ugh)?nut|pie|ring)(?: chart)?$", "", words)
    near = None
    if found := re.fullmatch(
        "(?i)(.+?) (?:in|on|of|under) (?:the )?(.+?)(?: (?:chart|card|panel|section|graph))?", words
    ):
        words, near = found[1], quotations.text_of(found[2])
    start = "(?:all |every |each )?(?:of )?(?:the )?(?:(?:bar )?(?:chart|plot|graph)(?:['’]s)?(?: |$))?"
    found = re.fullmatch(
        f"(?i){start}(?:(?:everything|anything)(?: that is)? )?(.*?) ?\\b({_MARKS})?(?: ?colou?rs?)?", words
    )
    if not found:
        return None
    colour, noun = parse_colour(found[1]), (found[2] or "").lower()
    names_chart = re.search(r"(?i)\b(?:chart|plot|graph)", phrase)
    if names_chart and not re.match(_SHAPES, noun):
        noun = "series"
    if colour or (not found[1] and re.match(f"{_SHAPES}|accent", noun)):
        return Target(phrase, (Query("marks", noun=noun, colour=colour, near=near),))
    return None
