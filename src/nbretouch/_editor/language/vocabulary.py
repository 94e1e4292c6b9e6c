"""The classes of words from which requests are put together."""

import re

from nbretouch._imaging.colours import COLOUR_NAMES
from nbretouch._vision.query.nouns import KNOWN_WORDS, NOUNS, WHOLE
from nbretouch._vision.query.quoting import QUOTE

_VERBS = (
    "make turn change replace rename remove delete hide blur highlight draw put move rotate flip add "
    "swap crop resize round duplicate give use switch set enlarge shrink redact pixelate fade dim "
    "underline increase decrease reduce convert brighten darken sharpen"
)
VERBS = _VERBS.split()
VERB = re.compile(f"(?:{'|'.join(VERBS)}) ")

# What else is said for a verb that the operations know.
SYNONYMS = {
    "remove": "ditch|kill|nix|nuke|zap|scrap|axe|bin|trash|dump|eliminate|strip(?: out)?|discard|omit|exclude"
    "|dismiss|do away with|rub out|leave out|(?:turn|switch) off|get rid(?: off)?|get out|pull out|cut",
    "add": "include|attach|stick|slap|pop(?: in)?|throw(?: in)?|give me|put in|add in",
    "put": "stick|slap|pop|throw|send|bump|scoot|get|pin|float|reposition",
    "increase": "(?:bump|pump|turn|crank|scale) up|bump|boost|up|raise",
    "decrease": "(?:turn|bring|tone|scale|cut) down|lower|drop",
    "change": "alter|modify|adjust|amend|revise|tweak|bump(?: up)?|convert|redo|increase|decrease|reduce"
    "|raise|lower|translate|shorten|rephrase|simplify|reset|drop",
    "rename": "call|name|title",
    "make": "have|get|let|render|show|display|style|restyle|do|set|turn|colou?r|paint|format|convert|redraw"
    "|change|shade|see|try|put",
    "use": "do|go (?:with|for)|give me|generate|produce|pick|choose|switch to|change to|apply|try|with",
    "highlight": "focus on|spotlight|call (?:out|attention to)|point out|accentuate|stress|bring out"
    "|mark|flag|show where to (?:click|find|tap)",
    "enlarge": "grow|expand|blow up|magnify|bump up|increase",
    "shrink": "reduce|decrease",
    "crop to": "zoom(?: in)? (?:on|to|into)|(?:crop|cut)(?: it)? down to",
    "resize": "export|save|output|make",
    "duplicate": "replicate|(?:make|add|create) (?:another|one more|a second) copy of",
    "swap": "interchange|transpose|trade|reorder",
}
# And for a quality.
QUALITIES = {
    "shorter": "less tall|slimmer|more compact",
    "narrower": "less wide",
    "smaller": "small|less big|less large",
    "bigger": "big|large|more readable|easier to read",
    "wider": "wide|broader",
    "much bigger": "huge|massive",
    "much smaller": "tiny",
    "regular": "un-?bold(?:ed)?|non-bold|normal weight|less bold",
    "bold": "bolded|boldface|heavier",
    "all caps": "all[ -]capitals|all-caps|caps|capital letters|upper-case",
    "fainter": "stand out less|inactive|gr[ae]yed[ -]out|less noticeable|semi-transparent",
    "#212529": "dark",
    "#f1f3f5": "light",
    "rounded": "curved|curvy|roundish|less square|less boxy",
}


def _stem(verb: str) -> str:
    is_doubled = verb in ("put", "set", "swap", "crop", "flip", "blur", "dim")
    return verb + verb[-1] if is_doubled else verb.removesuffix("e")


_INFLECTED = [*VERBS, "centre", "center", "circle", "align", "erase", "drop"]
GERUNDS = {f"{_stem(verb)}ing": verb for verb in _INFLECTED} | {"getting rid of": "remove"}
PARTICIPLES = {f"{_stem(verb)}ed": verb for verb in _INFLECTED if verb != "round"}  # "rounded" is a quality
PARTICIPLES |= {"made": "make", "hidden": "hide", "gone": "remove", "taken out": "remove"}

# What is to be hidden is also looked for in the prompt as typed, so those verbs must be spelt right.
OPENING_WORDS = set(VERBS) - {"hide", "blur", "redact", "pixelate"}
_OTHER_WORDS = "bigger larger smaller wider narrower brighter darker rounded corners contrast brightness "
_OTHER_WORDS += "saturation transparent greyscale grayscale horizontally vertically degrees green yellow "
_OTHER_WORDS += "orange purple black white blue mode theme"
SPELLINGS = KNOWN_WORDS | set(_OTHER_WORDS.split())

_COLOUR = rf"(?:(?:light|dark|pale|bright)(?:er)? )?(?:{'|'.join(COLOUR_NAMES)}|#\w+)"
_QUALITY = (
    "(?:(?:much|slightly|more|less|a bit|a little) )?(?:bigger|larger|smaller|wider|narrower|taller|shorter"
    "|thicker|thinner|bold(?:er)?|italic|darker|lighter|brighter|fainter|round(?:er|ed)?"
    "|(?:upper|lower) ?case|square|pill[ -]shaped|outlined|full[ -]width)"
)
_CLASSES = {
    "verb": "|".join(VERBS),
    "must": "should|must|needs? to|ha(?:s|ve) to|ought to|could|can|to",
    "colour": _COLOUR,
    "quality": f"{_QUALITY}|{_COLOUR}",
    "quote": QUOTE,
    "value": f"{QUOTE}|(?-i:[A-Z0-9$€£]).*",
    "measure": "(?:font |text )?size|width|height|(?:corner |border[ -])?radius",
    "shape": "box|rectangle|border|outline|frame|circle|ring",
    "little": r"by .+|\d.+|slightly|a (?:little )?(?:bit|little)",
    "filler": "(?-i:just|really|simply|maybe|perhaps|nice|completely|entirely|fully|kind of|quite|some)",
    "particle": "off|out|up|down|away|through",
    "noun": f"(?:{'|'.join(NOUNS.values())}|background|spine)s?",
    "whole": WHOLE,
    "given": "(?:this|my|our|the new|the attached) (?:logo|avatar|photo|icon)",
    "end": r"(?= and | then |[,;.!?] |[.!?]*$)",
}


def spelt_out(shape: str) -> str:
    """A regular expression. In `shape`, <must> is any word of that class, and a single letter any words."""
    return re.sub(
        r"(?<!\?P)<([a-z]+)>",
        lambda slot: f"(?:{_CLASSES[slot[1]]})" if slot[1] in _CLASSES else f"(?P<{slot[1]}>.+?)",
        shape,
    )
