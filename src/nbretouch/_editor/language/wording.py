"""Saying a whole line plainly, where the words of one request reach across what would part two."""

import re

from nbretouch._vision.query.patterns import sub

from .asides import without_asides
from .remarks import without_remark
from .vocabulary import spelt_out

_SPELLINGS = {
    " w/ ": " with ",
    " [-–—] (?=[a-z])|—": ", ",
    " [&+] (?=<verb> )": " and ",
    r"(?<=\S) \d[.)] (?=<verb> )": "; ",
    r"(?<=\d) per ?cent\b": "%",
    r"\b(?:just )?a (?:tad|smidge|tiny bit|wee bit|hair|notch)\b|\bjust a (?:bit|little)\b": "a bit",
    r"(?-i: (?:full|pure|plain))(?= <colour>\b)": "",
    r"\bblack[ -](?:and|&)[ -]white\b": "greyscale",
}
_QUESTIONS = {
    r"\bwhy (?:not|don['’]?t (?:you|we)) ": "",
    r"^.*?\b(?:how|what) (?:would |does |will )?<a>(?: would|['’]d)? looks?(?: like)? (?:in|as) ": (
        r"make \1 "
    ),
    r"^.*?\b(?:how|what) (?:would |does |will )?<whole>(?: would|['’]d)? looks?(?: like)? with ": "use ",
    r"^(?:what (?:would it look like )?|how would it look )if (?:we |you |i )?": "what about ",
    r"^(?:can|could) (?!you|we|i )<a> (be|say|read|have|go) ": r"\1 should \2 ",
}
_THROUGHOUT = r"(?:throughout|everywhere|all over|(?:across|throughout|all over) (?:the|this)(?: \w+){1,2})"
_GIVEN = "^(?:(?:use|make it|give it) )?(?:an? )?"
# A result and the means to it, or a request and how to carry it out, are one clause.
_MEANS = {
    r"\bmake <a> (?:stand out|pop)(?: more)? by making (?:it|them) ": r"make \1 ",
    r"\b(?:change|update|edit|modify|adjust) ((?:(?! to | with ).)+?) so (?:that )?"
    r"(?:it(?:['’]s| is| looks)|they(?:['’]re| are)) ": r"make \1 ",
    r",? (?:and|then|but) (?:then )?(clos|leav|keep)e? (?:up )?(?:the|an?|its) (?:empty )?(?:gap|space)": (
        r" \1ing the gap"
    ),
    r",? and (?:(?:move|shift|pull|slide|bring|let) (?:the rest|the other\w*|everything|the remaining)"
    r"(?: \w+){0,3}? (?:up|over|along|left)|fill (?:in )?the (?:gap|space)|close up|reflow(?: the \w+)?)": (
        " closing the gap"
    ),
    rf"{_GIVEN}(?:dark|black) background(?:,| with| and) (?:light|white) text": "dark mode",
    rf"{_GIVEN}(?:light|white) background(?:,| with| and) (?:dark|black) text": "light mode",
    r"\bmake <a> (?:an? )?(?:solid|filled),? (<colour>)(?: button| one)?<end>": r"fill \1 with \2",
    r"\b(?:show|display) (the .+?) with (an? (?:\w+ ){0,2}(?:border|outline|shadow))": r"give \1 \2",
    r"(\bmake (?:(?!corners|edges).)*(?:photo|picture|pic|image|avatar|thumbnail)s?)"
    r" round<end>": r"\1 circular",
    r"\bthe dark (?=background\b)": "the black ",
    r"\bmake <a> (?:the |a )?primary(?: button| action)?,? (?:in |and )?(<colour>)<end>": r"fill \1 with \2",
    r"\bmake (?!both)<a> and <b> the same (width|height|size)<end>": r"make \2 the same \3 as \1",
    r"\b(?:put|move|place) <a> (?:on|to) the left and <b> (?:on|to) the"
    r" right<end>": r"move \1 to the left of \2",
    r"(\b(?:remove|delete) [^,;]+?),? and (?:move|pull|shift) the(?:"
    r" \w+){1,3} up<end>": r"\1 closing the gap",
    r"(button|badge|card) (<colour>),? (?:just )?like the (?:others|rest|other \w+)<end>": (
        r"\1 the same colour as the first \2 \1"
    ),
    r"\bmake <a> (?:stand out|pop)(?: more)? with (an? )": r"give \1 \2",
    r"\b(?:find|search) and replace ": "replace all ",
    r"(\b(?:remove|delete)) (?:the )?<a>,? (?:and|(?:along |together )?with) its icon<end>": (
        r"\1 the \2 item"
    ),
    r"\bevery(?:one|body)['’]s (?!faces?\b)": "all the ",
    r"\bthe (?:[a-z]+s['’]|people['’]s) (?:profile )?(?:photo|picture|pic|avatar)s\b": "the avatars",
    # And these are two.
    r",? with (?:an? )?(<colour>) (text|label|border)<end>": r" and make its \2 \1",
    r"\b(?:fully )?round(?:ed)? ends\b": "fully rounded corners",
    r"(?<=[a-z0-9\ue001]),? with ((?:(?:fully|more|slightly) )?(?:round(?:ed|er)?|square|sharp) "
    r"(?:corners|edges)"
    r"|an? (?:\w+ ){0,2}shadow)<end>": r" and give it \1",
    r",? with (bold|italic|uppercase|bigger|larger|smaller) (?:text|letters)<end>": r" and make its text \1",
    rf"((?:<colour>|brand|accent|theme)\b.* <colour>),? {_THROUGHOUT}<end>": r"\1",
    r"\bthe (<colour>) (?:accent|highlight)s?(?: colou?rs?)? (?=to |into "
    r"|<colour>)": r"the accent colour from \1 ",
}
_ALL = r"(?:everything|all(?: (?:of )?the)?(?: \w+)?|every \w+)(?: else)?"
_BUT = "(?:except(?: for)?|but|apart from|other than)"
_A_THING = r"(?:(?:[\w$]+|<quote>) ){0,3}?<noun>"
# To want none of a thing is to want it removed, and "all but" names the rest.
_SEEMING_NEGATIONS = {
    r"(<colour>),? (?:and )?not (<colour>)\b": r"\1 instead of \2",
    r"(\b(?:says?|reads?|be) (?:<quote>|[\w$.%]+)),? (?:and )?not (<quote>|(?-i:[A-Z0-9$])[\w.%]*)<end>": (
        r"\1 instead of \2"
    ),
    r"^(?:(?:turn|switch) off|disable|undo|remove|no) dark mode|^(?:turn )?dark mode off": "light mode",
    r"^(?!.* (?:if|so|because) )<a> (?:is|are)(?: no longer| not|n['’]t) needed\W*$": r"remove \1",
    r"(?:(?:^|(?<=, )|(?<= and ))no(?: more| need for)?"
    r"|^(?:i|we) (?:do not|don['’]?t|no longer) (?:need|want)"
    r"|^(?:.*\b(?:see|show(?: me)?|try|look(?: like)?|version)(?: <whole>)? "
    r"|(?:(?:the )?same(?: \w+)?|<whole>),? (?:but )?)?without)"
    rf"(?: the| any)? ({_A_THING})(?: any ?more| please| pls)?<end>": r"remove the \1",
    rf"\b(?:remove|delete|drop|hide|get rid of) {_ALL} {_BUT} ": "remove the rest besides ",
    rf"\b((?:fade|dim|mute|gr[ae]y|darken)(?: out)?) {_ALL} {_BUT} ": r"\1 the rest besides ",
    rf"\bmake {_ALL} gr[ae]y {_BUT} ": "grey out the rest besides ",
    r"(\bmove the legend),? so (?:that )?it (?:does ?n[o'’]?t|is ?n[o'’]?t|no longer|won['’]t) "
    r"(?:cover|overlap|hid|block|obscur)[^,.;]*": r"\1 out of the way",
}
_AXIS = "(?:the )?([xy])[ -]axis"
_CHART_TALK = {
    r"(?<=legend) (?:down|up|over) (?=to )": " ",
    r" from the (?:plot|chart|graph) and (?:from )?(?:the )?legend": "",
    r"\b(?:only keep|keep only|only show|show only) (?:the )?horizontal grid": "remove the vertical grid",
    r"\b(?:only keep|keep only|only show|show only) (?:the )?vertical grid": "remove the horizontal grid",
    r"\b(?:remove|drop|lose|get rid of) (the gr[ae]y (?:plot |chart )?background)": r"make \1 white",
    # An axis is not its label, unless it is to say something.
    rf"\b(?:(?:re-?)?label|(?:re)?name|call|title|(?:change|set)(?=.* <quote>)) {_AXIS}"
    r"(?! label| title)(?: to| as| with|:)? ": r"change the \1 axis label to ",
    rf"{_AXIS}(?= (?:should )?(?:say|read))": r"the \1 axis label",
}
_PLAINER = [
    (f"(?i){spelt_out(shape)}", plainer)
    for table in (_SPELLINGS, _QUESTIONS, _MEANS, _SEEMING_NEGATIONS, _CHART_TALK)
    for shape, plainer in table.items()
]


def plainly(line: str) -> str:
    """A whole line, before it is cut into clauses."""
    line = without_remark(re.sub("[\u200b\ufeff\ue002-\ue004]", "", line))
    for pattern, plainer in _PLAINER:
        line = sub(pattern, plainer, line)
    return without_asides(line)
