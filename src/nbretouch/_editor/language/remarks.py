"""A remark that opens a request, such as "the title is too small", says what the request is about."""

import re

from nbretouch._vision.query.patterns import fullmatch

from .vocabulary import VERB, spelt_out

_REMEDIES = {
    "small|tiny": "make {} bigger",
    "big|large|huge": "make {} smaller",
    "wide": "make {} narrower",
    "narrow": "make {} wider",
    "tall": "make {} shorter",
    "thin": "make {} thicker",
    "thick|heavy": "make {} thinner",
    "dark|dim|underexposed": "make {} brighter",
    "bright|light|overexposed": "make {} darker",
    "warm": "make {} cooler",
    "cold|cool": "make {} warmer",
    "dull|drab": "make {} more vivid",
    "saturated|oversaturated|vivid": "make {} less saturated",
    "flat|washed out|hazy": "increase the contrast of {}",
    "blurry|soft": "sharpen {}",
    "noisy|grainy": "denoise {}",
    "upside down": "rotate {} 180 degrees",
    r".*colou?r[ -]?blind.*": "use a colour-blind-safe palette",
}
_FAULTS = r"too .+|\w+exposed|oversaturated|dull|drab|washed out|hazy|blurry|noisy|grainy|upside down|tiny"
_DEGREE = "(?:(?:way|far|much|a bit|a little|slightly|very|really|quite|pretty|rather|so|kind of|kinda) )*"
_QUALITY = rf"{_DEGREE}(?P<quality>(?:too |not )?[\w#-]+(?: out| down| enough| (?:to|for) [\w -]+?)?)"
_THEN = r"(?:(?:[,.;:!]| [-–—]|,? so) (?:so )?(?P<rest>.+)|[.!]*)"
_REMARKS = [
    remark + _THEN
    for remark in (
        rf"(?P<topic>.+?)(?: (?:is|are|looks?|feels?|seems?)(?:n['’]?t)?|(?<=it)['’]?s) {_QUALITY}",
        rf"(?=(?:\w+ ){{0,2}}too ){_QUALITY}",
        r"(?:i|we) (?:hate|(?:do not|don['’]?t|no longer) (?:like|need|want)) (?P<topic>[^,.;]+?)",
    )
]
_TYPO = "(?:typo|(?:spelling|grammar)(?: mistake| error)?|misspelling|mistake|error|wording)"
_CORRECTION = (
    rf"(?:(?:(?:fix|correct|there(?: is|['’]s)) (?:the |a |this )?|(?:\w+ ){{1,4}}has a )?{_TYPO}"
    r"(?: (?:in|on) [^:,\ue000]+| of)?[:,]? (?:change |replace |it says )?|(?:fix|correct|it says) (?=.* "
    r"should ))"
    r"(?P<old>.+?)(?:[,:;]| [-–—])? (?:(?:but |and )?(?:it )?should (?:be|say|read)|->|→|to|with) (?P<new>.+)"
)
_OBJECTION = (
    rf"(?P<old>.+?) is (?:an? {_TYPO}|wrong|incorrect|misspel\w+|out of date)(?:[,:;.]| [-–—]| and)"
    " (?:it )?should (?:be|say|read) (?P<new>.+)"
)
_BRAND = spelt_out(
    r"(?:(?:our|my|the) (?:new )?(?:brand|accent|primary|theme) colou?r is|we(?: are|['’]re|['’]ve)? "
    r"(?:rebrand|switch|mov)(?:ed|ing) (?:from <colour> )?to) (?:now )?(?P<new><colour>)(?: now)?"
    r"(?:,? (?:not|instead of) <colour>)?"
    r"(?:[.,;]? (?:(?:please|so|can you) )*(?:update|change|fix|use|apply|replace|swap)(?: [a-z]+){0,6})?\W*"
)
_PRONOUN = re.compile(r"\b(?:it|them|they)( all)?\b(?!['’]| possible| would)")
_MEND = r"(?:(?:please|can you|could you) )*fix (?:it|that|this|them|the colou?rs)[ ,a-z]{0,8}\W*"


def without_remark(line: str) -> str:
    """The request alone, with the remark's topic for its "it". A complaint alone asks for its remedy."""
    if found := fullmatch(_CORRECTION, line) or fullmatch(_OBJECTION, line):
        return f"replace {found['old']} with {found['new']}"
    if found := fullmatch(_BRAND, line):
        return f"change the brand colour to {found['new']}"
    for found in filter(None, (fullmatch(remark, line) for remark in _REMARKS)):
        parts = found.groupdict()
        topic, quality, rest = parts.get("topic", "it"), (parts.get("quality") or "").lower(), parts["rest"]
        topic = re.sub("(?i)^i think ", "", topic)
        if _is_command(topic):
            continue
        is_fault = re.fullmatch(_FAULTS, quality) and not re.search("n['’]?t ", line)
        if (fullmatch(_MEND, rest) if rest else is_fault) and (remedy := _remedy(quality)):
            return remedy.format(topic)
        if rest and (pronoun := _PRONOUN.search(rest)):
            return rest[: pronoun.start()] + "all " * bool(pronoun[1]) + topic + rest[pronoun.end() :]
        if rest and is_fault:
            return rest
    return line


def _remedy(quality: str) -> str:
    fault = re.sub("^too | to (?:read|see|tap|click)$", "", quality)
    return next((remedy for faults, remedy in _REMEDIES.items() if re.fullmatch(faults, fault)), "")


def _is_command(topic: str) -> bool:
    """A verb with a capital and no article after it may open a label, such as "Delete account"."""
    is_label = re.fullmatch(r"[A-Z][a-z]+ (?!the|all|it\b)[a-z]+(?: button| link)?", topic)
    is_joined = re.search(r"[,.;] |\b(?:which|if|so|when|because|since|unless|what|\w+ that)\b", topic)
    return bool(is_joined or (VERB.match(topic.lower()) and not is_label))
