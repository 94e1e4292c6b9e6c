"""The words that a prompt asks to hide, so that the prompt itself need not give them away."""

import re
from collections.abc import Iterator

from nbretouch._vision.query.patterns import may_match
from nbretouch._vision.query.phrases import parse_target
from nbretouch._vision.query.quoting import QUOTE, Quotations, has_quote

from .remarks import without_remark

HIDE = (
    "hide|redact|censor|conceal|obscure|anonymi[sz]e|scrub|obfuscate|mask(?: out)?|cover(?: up)?"
    "|(?:black|blank|block)[ -]?out"
)
BLUR = "blur|pixell?ate"

_HIDDEN = "hidden|redacted|censored|concealed|obscured|masked|covered|blacked out|blurr(?:ed|y)|pixell?ated"
_OTHER_VERBS = (
    "make|turn|change|replace|rename|remove|delete|highlight|draw|put|move|add|crop|rotate|flip|keep|leave"
    "|give|use|set|swap|resize|point|circle|switch|dark mode"
)
_NEXT_CLAUSE = rf"(?:,| and| then| but| also)+ (?=(?:please )?(?:{_OTHER_VERBS}|{HIDE}|{BLUR})\b)"
_CLAUSE_END = rf"(?i)[.!?;](?:\s+|$)|\n|{_NEXT_CLAUSE}"
_REQUESTS = [
    rf"(?i)(?<!\w)(?<!\ba )(?<!\bthe ){form}"
    for form in (
        rf"(?:{HIDE}|{BLUR}|(?:mind|about|try) (?:blurring|hiding|redacting))(?: out| over)?:? (.+)",
        "(?:black|blank|block) (.+) out",
        r"(?:bar|box|block|rectangle) over (.+)",
        "(?:make|want|like|need|have|get|show|render|display|set|turn) (.+?) (?:to be )?"
        rf"(?:{_HIDDEN}|unreadable)\b",
        rf"^(.+) (?:should|must|needs to|has to) be (?:{_HIDDEN})\b",
        rf"^(?!.*\b(?:{_OTHER_VERBS}|be|is|are|want|like|need|have|get) )(.+?):? (?:{_HIDDEN})$",
    )
]
_MANNER = (
    r"(?i)(?:,? (?:please|thanks|out|too|everywhere|for (?:me|my .+|the .+|privacy)|so (?:that |no).+"
    r"|(?:with|using) an? .+|in (?:black|white|gr[ae]y|red|blue|#\w+)"
    r"|(?:in|on|from) (?:the|this|my) .+))+$"
)
_INTRODUCTION = (
    r"(?i)^(?:(?:all|every|each|any|both)(?: \w+ of| of)? )?(?:(?:the|my|our|this) )?"
    r"(?:(?:(?:\w+ )?(?:text|words?|phrase|name|number|value|address|e-?mail|password|key|token|code)):? )?"
)
# Lower-case words after an article describe a thing, and so do these on their own.
_DESCRIPTION = (
    r"(?i:the|an?|all|any|every|each|his|her|its|their|my|our|some|this|that) [a-z' -]+"
    r"|(?:to|in|on|at|of|from|behind|under|with|around|effect)\b.*"
    r"|(?i:faces?|people|everyone|background|slightly|more|less|a (?:bit|little))"
)
_NO_TEXT = ("this", "picture", "background", "control", "bar", "icon", "image", "legend", "series", "column")


def hidden_texts(instruction: str) -> list[str]:
    """The literal texts, as typed, that `instruction` asks to hide or blur. The rest need not make sense."""
    words, quotations = Quotations.take_from(instruction)
    if (inner := quotations.only(words.strip())) is not None:
        return hidden_texts(inner)
    found = (
        text
        for clause in re.split(_CLAUSE_END, "\n".join([words, *map(without_remark, words.splitlines())]))
        for request in _REQUESTS
        if may_match(request, clause) and (asked := re.search(request, clause))
        for text in _literals(asked[1].strip(), quotations)
    )
    return list(dict.fromkeys(text for text in found if text))


def _literals(words: str, quotations: Quotations) -> Iterator[str]:
    for member in re.split(r",? and |, | & | or ", re.sub(_MANNER, "", words)):
        if has_quote(member):
            continue
        bare = re.sub(_INTRODUCTION, "", member)
        target = parse_target(member, quotations)
        is_introduced = len(member.split()) - len(bare.split()) > 1 and not member.lower().startswith("all")
        if target is None or target.data or target.kind in _NO_TEXT:
            continue
        if target.kind in ("panel", "post", "row"):
            yield min(
                (query.text or "" for query in target.readings if query.noun and query.kind != "object"),
                key=len,
            )
        elif is_introduced or not re.fullmatch(_DESCRIPTION, member):
            yield bare
    yield from ((quotations.only(quote) or "").strip() for quote in re.findall(QUOTE, words))
