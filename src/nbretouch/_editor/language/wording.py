"""Saying a whole line plainly, where the words of one request reach across what would part two."""

import re

from nbretouch._vision.query.patterns import sub

from .asides import without_asides
from .remarks import without_remark
from .vocabulary import spelt_out

_SPELLINGS = {
    " w/ ": " with ",
    r"(?<=\w), (?=(?:just |right )?(?:before|after|above|below|under|next to) (?-i:[A-Z\ue000]))": " ",
    r"(?-i:\b(?:tick|check)[ -]box|\btickbox)": "checkbox",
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
_SLIDE, _INTO_GAP = "(?:move|shift|pull|slide|bring|let)", "(?:up|over|along|left)"
_GIVEN = "^(?:(?:use|make it|give it) )?(?:an? )?"
# A result and the means to it, or a request and how to carry it out, are one clause.
_MEANS = {
    r"\bmake <a> (?:stand out|pop)(?: more)? by making (?:it|them) ": r"make \1 ",
    r"\b(?:change|update|edit|modify|adjust) ((?:(?! to | with ).)+?) so (?:that )?"
    r"(?:it(?:['’]s| is| looks)|they(?:['’]re| are)) ": r"make \1 ",
    r",? (?:and|then|but) (?:then )?(clos|leav|keep)e? (?:up )?(?:the|an?|its) (?:empty )?(?:gap|space)": (
        r" \1ing the gap"
    ),
    rf",? and {_SLIDE} [^,;]+ to (?:fill|close) the (?:gap|space)": " closing the gap",
    r",? (?:and |with |leaving )?no (?:gap|hole|empty space)(?: left)?(?: behind)?<end>": " closing the gap",
    rf",? and (?:{_SLIDE} (?:the (?:rest|other\w*|remaining|ones)|everything)(?: \w+){{0,3}}? {_INTO_GAP}"
    r"|fill (?:in )?the (?:gap|space)|(?:close up|reflow)(?: the \w+)?)": " closing the gap",
    rf"{_GIVEN}(?:dark|black) background(?:,| with| and) (?:light|white) text": "dark mode",
    rf"{_GIVEN}(?:light|white) background(?:,| with| and) (?:dark|black) text": "light mode",
    r"\b(make the (?:title|head(?:ing|line)|text)) solid ": r"\1 ",
    r"\bmake <a> (?:an? )?(?:solid|filled),? (<colour>)(?: button| one)?(?=,? with |<end>)": (
        r"fill \1 with \2"
    ),
    r"\b(?:show|display) (the .+?) with (an? (?:\w+ ){0,2}(?:border|outline|shadow))": r"give \1 \2",
    r"(\bmake (?:(?!corners|edges).)*(?:photo|picture|pic|image|avatar|thumbnail)s?)"
    r" round<end>": r"\1 circular",
    r"\bthe dark (?=background\b)": "the black ",
    r"\bmake <a> (?:the |a )?primary(?: button| action)?,? (?:in |and )?(<colour>)<end>": r"fill \1 with \2",
    r"\bmake (?!both)<a> and <b> the same (width|height|size)<end>": r"make \2 the same \3 as \1",
    r"\b(?:put|move|place) <a> (?:on|to) the left and <b> (?:on|to) the"
    r" right<end>": r"move \1 to the left of \2",
    rf"(\b(?:remove|delete|drop|get rid of) [^,;]+?),? and {_SLIDE}(?: \w+){{1,4}} {_INTO_GAP}<end>": (
        r"\1 closing the gap"
    ),
    r"(button|badge|card) (<colour>),? (?:just )?like the (?:others|rest|other \w+)<end>": (
        r"\1 the same colour as the first \2 \1"
    ),
    r"\bmake <a> (?:stand out|pop)(?: more)? with (an? )": r"give \1 \2",
    r"\bmove <a>(?: (?:to the )?(?:left|right))? so (?:that )?it(?: lines up| aligns|(?:['’]s| is) aligned)"
    r" with (?:the left (?:edge|side) of )?": r"align \1 with ",
    r"\b(?:put|move) <a> where <b> is,? and vice versa": r"swap \1 and \2",
    r"\b(round(?:ed|er)?(?: corners)?), (?:about|say|around) (?=\d)": r"\1 to ",
    r"\b((?:duplicate|copy) [^,;]+?),? and (?:call|label|name) (?:it|the copy) ": r"\1 with the label ",
    r"\bmove the (?:\w+ ){0,2}(?:underline|indicator)(?: from <a>)? (?:to|under) <b><end>": (
        r"make \2 the active tab"
    ),
    r"\b(?:keep|show) (?:only|just) <a>,? (?:and )?(?:crop|cut)(?: off| away| out)? the rest": r"crop to \1",
    r"\b(rebrand)(?: it| this)? from (?!<colour> to )[a-z-]+ (?=to <colour>)": r"\1 ",
    r"\b(?:trim|crop|cut) (the .*(?:strip|bar|band|banner)) off the (top|bottom)<end>": (
        r"crop off \1 at the \2"
    ),
    r"(\b(?:box|circle|ring|rectangle) a?round .+?),? with (?=the (?:note|label|caption) )": r"\1 and add ",
    r"\bput <a> first and <b> second<end>": r"move \1 before \2",
    r"\bthe same <colour> as ": "the same colour as ",
    r"\b(?:stretch|widen|extend) <a> to (?:match )?the (?:same )?width (?:of|as) ": r"make \1 as wide as ",
    r"\b(?:what(?:['’]s| is) (?:typed|written|entered)|the contents?) (?:in|of) (the .+? field)": (
        r"the text in \1"
    ),
    r"(?<=field),? and its label<end>": "",
    r"\bicon,? (?:and|with) its (?:circle|disc|tile)<end>": "button",
    r"\bthe (?:circle|disc|tile|square) (?:behind|a?round) (the .+?) icon\b": r"\1 button",
    r"^(?:give|show) me <whole> in ((?:dark|light) (?:mode|theme))": r"\1",
    r"^<a> should cost ": r"change the \1 price to ",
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
