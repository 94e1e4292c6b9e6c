"""What a request says besides what it asks for: courtesies, purposes, reasons and circumstances."""

import re

from nbretouch._vision.query.patterns import sub

from .vocabulary import spelt_out

_OPENERS = (
    r"please|pls|plz|kindly|now|also|just(?! show)|then|and|first|next|finally|hi|hey|hello|ok|okay|so|maybe"
    r"|quickly|actually|perhaps|simply|oh|hmm",
    r"go ahead and|try(?: to| and)?|help me(?: to)?|make sure(?: that)?",
    r"let['’]?s|(?:let|show) me(?: see)?(?= the | \ue000)|(?-i:need|want)(?: to)?",
    r"(?:can|could|would|will|shall) (?:you|u|we|i)(?: possibly| maybe)?"
    r"(?: mind| be able to| get(?! rid)| have| see)?",
    r"do you (?:mind|think (?:you|we) (?:can|could))|(?:is it|would it be) possible (?:for you )?to",
    r"(?:is there (?:an?|any) way|any chance)(?: to| (?:that )?(?:you|we|i) (?:can|could))",
    r"how (?:do|can) i|(?:how|what) about|(?:i )?(?:think|wonder if|(?:was )?wondering if)",
    r"(?:you|we) (?:could|can|should|need to)|it(?: would|['’]d) be (?:great|nice|good) (?:if you could|to)",
    r"(?:i|we)(?: would|['’]d)? (?:just |really )?(?:want|like|love|need|prefer)"
    r"(?: you)?(?: to(?: see| have)?)?",
)
_OPENING = f"(?i)^(?:(?:{'|'.join(_OPENERS)})[,! ]+)+"
_CLOSING = (
    r"(?i)(?:[, ]+(?:please|pls|plz|thanks|thank you|thx|for me|instead|too|as well|if (?:you can|possible)"
    r"|real quick|asap|(?-i:entirely|completely|altogether)))+$"
)
_USES = (
    r"(?:\w+ ){0,2}?(?:slides?|deck|presentation|talk|paper|thesis|report|blog|post|demo|docs|documentation"
    "|client|class|lecture|students|meeting|mockup|pitch|portfolio|review|article|newsletter|readme|boss"
    "|manager|team|poster|tutorial|manuscript|journal|website|homework|handout|wallpaper|worksheet|lesson"
    "|guide|quiz|exam|test|screenshot|stakeholders|launch|preview|campaign|sale|version|variant)"
    "|instagram|twitter|linkedin|facebook|slack|social media|print(?:ing)?|publication|sharing|web"
    r"|privacy|clarity|readability|accessibility|consistency|emphasis|now|a change|gdpr|better \w+"
)
_AIMS = (
    "make (?:it|them|room|space)|match (?:our|my|the brand)|save (?:space|ink)|draw attention|help|protect"
    "|(?:reduce|cut) (?:the )?clutter|keep (?:it|things)|show (?:where|how|that|students|people)|declutter"
    "|improve|signal|indicate|simplify|avoid|see (?:how|what|if)"
)
# What follows "so" is a purpose, unless it says what the result is to be.
_RESULT = (
    r"it(?:['’]s (?:\d|above|below|next|under)| (?:says|reads|shows|displays|sits|comes"
    r"|is (?:above|below|next|under|left|right|\d)))|the (?:width|height|long\w* side) is"
    r"|.* (?:is|comes) (?:first|last)\b|<verb> "
)
_PURPOSE = spelt_out(
    rf"(?i),? (?:for (?:(?:(?:my|our|the|an?) )?(?:{_USES})|(?-i:(?:my|our)(?: [a-z]+){{1,2}}?))<end>"
    rf"|(?:(?-i:so)(?: that)? (?!(?:that )?(?:{_RESULT}))|because\b|(?:since|as) (?:it|they|we|i)\b(?! is$)"
    r"|as an? (?:error|warning)(?: state)?<end>|before (?:(?:i|we) \w+|sharing|posting|sending)|(?:in"
    rf" order )?(?-i:to (?:{_AIMS}))\b(?![@.]\w))"
    r"(?:(?! and (?:then )?<verb> )[^,.;])*)"
)
_REST = "(?:everything else|anything else|the rest|the others?)"
_SPARING = (
    rf"(?i)[,.;]? (?:(?:and|but|while) )?(?:(?:keep|leave|leaving|keeping) {_REST}"
    r"(?: (?:the same|unchanged|alone|as (?:it )?is|intact))?"
    rf"|(?:without|do not|don['’]?t) (?:chang|touch)\w* {_REST}|(?:change |touch )?nothing else"
    r"|(?:keep|preserv|maintain|match)\w* (?:the |its )?(?:same |existing |original )?"
    r"(?:aspect ratio|proportions|font|style|styling)(?: the same)?"
    r"|keep\w* (?:the |its )?(?:(?:text|label|wording|layout|size|shape|position|spacing)(?:,? and |, )?)+"
    r"(?: (?:the same|unchanged|as (?:it )?is|as they are|readable|legible))(?! \w+ing)|(?:in |with"
    r" )?(?:the )?same font)"
)
_AS_IT_IS = "as (?:it is|they are|is)|the same|unchanged|alone|intact|untouched"
_KEPT = {
    f",? (?:(?:but|and|while) )?(?:keep|leav)(?:e|ing)? <a> (?:{_AS_IT_IS})<end>": r" and keep \1 unchanged",
    ",? (?:(?:but|and) (?:do not|don['’]?t)|without) (?:chang|touch|alter)(?:e|ing)? (the .+?)<end>": (
        r" and keep \1 unchanged"
    ),
    ",? (?:but|and|while) keep(?:ing)? (?:the|its) (text|label|border) (<colour>)<end>": (
        r" and make its \1 \2"
    ),
}
# A statement about the writer or the thing, which asks for nothing.
_STATEMENT = (
    r"(?:it|that|this|they|those|we|i|nobody|no one)(?:['’](?:s|re|m)| (?:is|are|am|looks?|feels?|uses?"
    r"|do(?:es)?n['’]?t (?:need|use|offer|have|support)|no longer))\b"
    r"(?:(?!\b(?:so|should|to be|but)\b)[^,.;:!?])*"
)
_OCCASION = (
    r"(?:i['’]?m|i am|we['’]re|we are) \w+ing\b[^,.;:]*?|(?:this|it)(?: is|['’]s) (?:for|going)\b[^,.;:]*?"
    rf"|for (?:(?:my|our|the|an?) )?(?:{_USES})"
)
_HEADING = r"(?:\w+ ){0,2}(?:things?|changes?|edits?|tweaks?|fix(?:es)?|one|question|request|favou?r)|to ?do"
_CIRCUMSTANCES = (
    rf"(?i)^ (?:(?:{_OCCASION})(?:[,.;:]|,? so| and(?= (?:i|we) ))|(?:{_HEADING}):)(?= \S)",
    rf"(?i)[,;.?!] {_STATEMENT}[.!]*$| \((?:{_STATEMENT})\)",
)


def without_asides(line: str) -> str:
    line = f" {line}"
    for aside in (*_CIRCUMSTANCES, _SPARING):
        line = sub(aside, "", line)
    for shape, plainer in _KEPT.items():
        line = sub(f"(?i)(?<=\\S){spelt_out(shape)}", plainer, line)
    return " ".join(sub(_PURPOSE, _unless_it_is_new_text, line).split())


def _unless_it_is_new_text(purpose: re.Match[str]) -> str:
    """In "change Draft to Ready for print", the last words are to be written."""
    before = purpose.string[: purpose.start()]
    is_unquoted_text = re.search(r"(?:\bto|with|say|says|read) (?:[A-Z][\w']*)(?: [\w']+)*$", before)
    is_surely_purpose = re.match(",| (?:for (?:my|our)|so (?:that|it|they|we|i)|because) ", purpose[0])
    return purpose[0] if is_unquoted_text and not is_surely_purpose else ""


def without_courtesies(clause: str) -> str:
    return sub(_CLOSING, "", sub(_OPENING, "", clause))
