"""Operations on the text and elements of a page."""

from nbretouch._vision.query.nouns import NOUNS

from ..language.hiding import HIDE
from .forms import ADD, RECOLOUR, Operation

_REWRITE = (
    "(?:replace|change|(?P<renames>rename|re-?label|re-?title)|reword|rewrite|update|(?P<sets>set)|edit"
)
_REWRITE += "|swap(?: out)?|switch|correct|fix)"
_HOLDERS = f"{NOUNS['bar']}|{NOUNS['panel']}|{NOUNS['title']}|legend|subtitle|paragraph"
_SAY = "(?-i:says?|reads?|shows?|displays?)"
_PART = "(?P<option>background|fill|border|outline|text|label)"
_IN = "(?:in|with|using) {colour}"
_SHAPES = "box|rectangle|border|outline|frame|circle|ring|oval|ellipse"
_BOX = f"(?P<option>{_SHAPES})"
_WEIGHT = "(?:(?:(?P<heavy>thick|bold|big|large)|(?P<less>thin|small|little)),? )?"
_CAPTION = "(?:(?:small|short|little|text) )?(?:caption|text"
_CAPTION += "|(?P<note>label|note|callout|annotation|tooltip|comment))"
_MARKERS = "marker|circle|callout|bubble"
_SAYING = "(?: (?:saying|reading|that says|that reads|with the text)|:)?"
_PLACE = "(?P<option>under|underneath|below|beneath|above|over|next to|beside|near|(?:pointing )?"
_PLACE += "(?:to|at)|on|for|by)"

OPERATIONS = (
    Operation(
        "recolour",
        "Recolours a button, badge, card, background or text, and keeps its label legible.",
        ('make the "Sign up" button green', 'change the colour of "Revenue" to #b91c1c'),
        "recolour:recolour",
        (
            "(?:make|give|colou?r) {target} the same colou?r as {other}",
            f"{RECOLOUR} {{target}} from {{old_colour}} (?:to|into) {{colour}}",
            f"{RECOLOUR} {{target}}(?: (?:to be|to|into|in|as|with|be))? {{colour}}",
            f"{RECOLOUR}(?: (?:to|in))? {{colour}}",
            "(?P<option>fill)(?: {target})??(?: (?:with|in))? {colour}",
            f"give {{target}} {{colour}}(?: {_PART})?",
            f"{RECOLOUR} {{target}} (?:to have|have|to) {{colour}} {_PART}",
            "(?:use|apply) {colour} (?:for|on|to) {target}",
            "{target} (?:should be|must be|needs to be|to be|->|→) {colour}",
            "{named}(?: (?:in|to))? {colour}",
        ),
        ("(?:instead of|rather than) {old_colour}",),
    ),
    Operation(
        "type",
        "Writes in a field, in place of what it shows.",
        ('type "Berlin" into the City field',),
        "add_text:fill_in_field",
        (
            "(?:type|enter|put|write|fill in) {text} "
            "(?:in|into) (?=.* (?:field|input|(?:e-?mail|name|password|text) box"
            "|search ?(?:box|bar))$){target}",
            "(?:type|enter) {text} (?:in|into) {target}",
            "fill(?: in| out)? {target} with {quote}",
        ),
    ),
    Operation(
        "replace",
        "Replaces text, matching its font, size, weight, colour and alignment.",
        ('replace "Revenue" with "Income"', 'make the "Sign up" button say "Join now"'),
        "replace:replace_text",
        (
            f"{_REWRITE} (?:{{place}} )?from {{target}} to {{text}}",
            f"(?:{_REWRITE} {{place}} to|.+? should (?:be|say|read)) {{text}} instead of {{target}}",
            f"{_REWRITE} {{target}} (?:to|so (?:that )?it) {_SAY} {{text}}",
            f"(?:make|have|let) {{target}} {_SAY} {{text}}",
            f"(?:{_REWRITE}|turn) {{target}} (?:with|to|into|by|for|as|->|→) {{quote}}",
            f"(?:{_REWRITE}|turn) {{target}} (?:with|to|into|->|→) {{text}}",
            "(?:rename|re-?label|re-?title|replace|swap) {target} (?:as|by|for) {text}",
            f"{{target}} (?:should|must|needs to|to) {_SAY} {{text}}",
            "(?:write|put|say|use) {text} (?:instead|in place) of {target}",
            "substitute {text} for {target}",
            "(?:instead of|in place of|where it says) {target},? (?:write|put|say|use) {text}",
            "{target} (?:->|→|=>) {text}",
            "(?:make|rename|re-?label|re-?title) {target} {quote}",
            "{named} (?:should be|becomes) {quote}",
            f"(?:{_REWRITE} (?:with|to)|write|say) {{quote}}",
        ),
        (
            "(?P<everywhere>everywhere|throughout)(?: it appears| (?:on )?the page)?$",
            r"(?P<everywhere>[io]n (?:all|each|every|both)(?: of)?(?: the)?(?: \w+)? [a-z]+)$",
            "(?<=\ue001 )(?:in|on) {within}$",
            f"(?-i:[io]n) (?=the (?:\\w+ )?(?:{_HOLDERS})$){{within}}$",
        ),
    ),
    Operation(
        "restyle",
        "Sets text in bold, regular, italic or capitals.",
        ('make "Revenue" bold',),
        "replace:restyle",
        (
            "(?:make|set|turn|change|put) {target}(?: (?:to|in))?(?: {degree})? "
            "(?P<option>bold(?:er)?|regular|normal|italics?|(?:upper|lower) ?case|all caps|capitals)",
            "(?P<option>bold|unbold|italici[sz]e) {target}",
        ),
    ),
    Operation(
        "remove",
        "Removes an element, some text or the region. A row or list closes up.",
        ('remove the "Beta" badge', "delete the Delete account button"),
        "remove:remove",
        (
            "(?:remove|delete|erase|drop|lose|clear|get rid of|take (?:out|away|off)|wipe(?: out)?)"
            "(?: {target})??(?<! colour)(?<! color)(?<! colours)(?<! colors)"
            "(?:,? (?P<option>closing|leaving|keeping) the gap)?",
            "take {target} (?:out|away|off)",
            "make {target} (?:disappear|go away|vanish)",
        ),
    ),
    Operation(
        "hide",
        "Covers text, e-mail addresses, personal data or secrets with a solid bar.",
        ("hide the secrets", 'redact "3,912"'),
        "conceal:hide",
        (
            f"(?P<option>{HIDE})(?: out)?(?: {{target}})??",
            "(?:put|draw|add) (?:an? )?(?P<option>black) (?:bar|box|block|rectangle)s? over {target}",
            "(?P<option>black|blank|block) {target} out",
        ),
        (f"{_IN}(?: (?:bar|block|box|rectangle)(?:e?s)?)?$",),
    ),
    Operation(
        "blur",
        "Blurs or pixelates the same things, too coarsely to be read.",
        ("blur the e-mail addresses", 'pixelate "$48,290"'),
        "conceal:blur",
        ("(?P<option>blur|pixell?ate)(?: out)?(?: {target})??(?: out)?", "make {target} blur(?:ry|red)"),
    ),
    Operation(
        "highlight",
        "Marks text as a highlighter would, or puts a glow around an element.",
        ('highlight "Active users"',),
        "annotate:highlight",
        (
            f"(?!.* (?:with|in) an? (?:\\S+ )?(?:{_SHAPES}|arrow)$)"
            "(?:highlight|emphasi[sz]e|draw attention to)"
            "(?: {target})??(?: (?:in |with |using )?{colour})?",
            f"{ADD}(?:{{colour}} )?highlight (?:to|on|over|around) {{target}}",
        ),
    ),
    Operation(
        "box",
        "Draws a box or a circle around an element.",
        ('draw a red box around "Sign up"', 'circle "Beta"'),
        "annotate:surround",
        (
            f"{ADD}{_WEIGHT}(?:{{colour}} )?(?:highlight |rounded )?{_BOX}(?:e?s)? a?round {{target}}",
            f"(?:add|draw) an? (?:{{colour}} )?{_BOX}(?: (?:to|on) {{target}})?",
            f"(?:surround|enclose|mark|highlight) {{target}} (?:with|in) an? (?:{{colour}} )?{_BOX}",
            "(?P<option>box|outline|frame|circle)(?: {target})??",
        ),
        (f"{_IN}$",),
    ),
    Operation(
        "number",
        "Puts a numbered disc on each element, in the order named.",
        ('number "Sign up", "Revenue" and "Beta"',),
        "annotate:number",
        (
            r"number {target}(?: (?:from |as )?1(?:(?:,? (?:and )?| to |-)\d)+| in order)?",
            f"{ADD}(?:{{colour}} )?(?:(?:step )?numbers|numbered (?:{_MARKERS})s) (?:to|on|next to"
            f"|for) {{target}}",
            f"{ADD}(?:{{colour}} )?(?:(?:{_MARKERS}) (?:with (?:the number |an? )?)?|(?:step )?number"
            " |circled )"
            rf"(?P<first>\d\d?)(?: (?:{_MARKERS}))? (?:on|next to|by|at|to) {{target}}",
        ),
        (f"{_IN}$",),
    ),
    Operation(
        "arrow",
        "Points an arrow at an element from its emptiest side, with a note if you like.",
        ('point an arrow at "Delete account"',),
        "arrow:point",
        (
            f"(?:point |{ADD})(?:an? )?{_WEIGHT}(?:{{colour}} )?arrow(?: (?:pointing|that points))?"
            "(?: (?:up|down))?(?: (?:at|to|towards?|on|next to|by) {target})??",
            "point (?:at|to) {target}(?: with an? (?:{colour} )?arrow)?",
            "(?:highlight|draw attention to|mark) {target} with an? (?:{colour} )?arrow",
        ),
        (
            f"(?:(?:with|and) (?:an? |the )?{_CAPTION}{_SAYING}|saying|labell?ed|that says) {{quote}}",
            f"{_IN}$",
        ),
    ),
    Operation(
        "caption",
        "Adds a short note beside an element, or at the foot of the picture.",
        ('caption "Sign up" with "Main action"', 'add the caption "Draft 2"'),
        "caption:caption",
        (
            f"{ADD}(?:{{colour}} )?{_CAPTION}{_SAYING} {{quote}}(?: {_PLACE} {{target}}| at the bottom)?",
            f"{ADD}(?:{{colour}} )?{_CAPTION} {_PLACE} {{target}}{_SAYING} {{quote}}",
            f"{ADD}(?:{{colour}} )?{_CAPTION} {_PLACE} {{target}} (?:saying|that says) {{text}}",
            f"{ADD}(?:{{colour}} )?{_CAPTION} (?:saying|that says) {{text}} {_PLACE} {{target}}",
            "(?:caption|label|annotate) {target}(?: (?:with|as)(?: the (?:text|caption|note))?|:) {text}",
            "(?:caption|label|annotate) {target} {quote}",
            f"{ADD}{_CAPTION}(?: at the bottom)?(?::| saying| that says) {{text}}",
        ),
        (f"{_IN}$",),
    ),
)
