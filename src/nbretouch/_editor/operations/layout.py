"""Operations that move, reshape and add elements."""

from nbretouch._vision.query.nouns import RELATIONS
from nbretouch._vision.query.quoting import QUOTE

from .forms import Handlers, Operation

_MOVE = "(?:move|shift|nudge|push|slide|drag|bring|pull|put|place|position|relocate)"
_PIXELS = r"\d{1,5} ?(?:px|pixels?|pt)"
_HOW_FAR = (
    r"(?:(?:by |about )*\d{1,5}(?: ?(?:px|pixels?))?|a (?:little )?(?:bit|little|touch)|slightly|further)"
)
_WAY = "(?:(?:over )?(?:to the )?(?:left|right)|up|down|higher|lower)(?:wards?)?"
_ONE_SHIFT = f"(?:(?:{_HOW_FAR} )?{_WAY}|{_WAY} {_HOW_FAR})"
_SHIFT = f"(?P<shift>{_ONE_SHIFT}(?:(?:,| and|, and)? {_ONE_SHIFT})?)"
_SIDES = "|".join(pattern for name, pattern in RELATIONS.items() if name != "in").replace("|by|for", "")
_BESIDE = f"(?:(?:just|right|directly) (?!of))?(?P<relation>{_SIDES})"
_PLACED = f"(?:(?:just|right|directly) (?!of))?(?P<relation>{_SIDES}|to|on|in|inside) {{other}}"
_CORNER = (
    "(?P<corner>(?:top|upper|bottom|lower)(?:[ -](?:left|right|cent(?:er|re)|middle))?|left|right"
    "|cent(?:er|re)|middle|start|beginning|front|end)"
)
_MAKE = "(?:make|turn|change|set)"
_TIMES = r"(?P<times>twice|double|half|[\d.]+ ?(?:x|×|times))"
_BY = f"(?:{{amount}}|(?P<length>(?:by )?{_PIXELS})|{_TIMES})"
_MORE = "(?P<option>bigger|larger|smaller|wider|narrower|taller|shorter|longer)"
_MEASURE = "(?P<measure>(?:font |text )?size|width|height)"
_CORNERS = "(?:corners|edges)"
_ROUND = (
    "(?P<option>(?:(?:more|less|fully|completely|slightly) )?(?:round(?:ed|er)?|squared?|sharp)|rectangular"
    "|(?:pill|capsule)(?:[ -]shaped?)?|pills|circle|circular)"
)
_NEW = (
    "(?:add|insert|put|place|create|append) (?:an? |another |one more |the )?(?:new "
    "|second |third |extra |small )?"
)
_NOUN = (
    "(?P<noun>button|badge|tag|pill|chip|row|tab|card|field|link|(?:menu |list |nav )?item"
    "|line(?: of text)?|text(?: line)?|subtitle|subheading|sentence|paragraph)"
)
_CALLED = (
    "(?:,? (?:called|named|labell?ed|titled|saying|reading|that (?:says|reads)|with"
    "(?: the (?:text|label))?|for)|:)?"
)
_CELLS = f"(?:{{quote}}|(?P<cells>{QUOTE}(?:(?:,| and|, and) {QUOTE})+))"
_AT_THE_END = "(?: (?:at|to) the (?:end|bottom))?"
_PICTURE = "(?:image|picture|photo|logo|icon|avatar|one|file)"
_REFERENCE = (
    f"(?P<reference>(?:this|that|my|our|the (?:new|attached|uploaded|provided|other)) {_PICTURE}|this|mine"
    rf"|(?:the |my )?(?:first |second |third )?reference(?: {_PICTURE})?(?: \d)?|image \d)"
)

OPERATIONS = (
    Operation(
        "move",
        "Moves an element by pixels, beside another, or to a side. In a row or list it changes the order.",
        (
            'move the "Sign up" button 40 px left',
            'move the "Lunch" row above "Breakfast"',
            "centre the title",
        ),
        "arrange:move",
        (
            f"{_MOVE} {{target}} (?:to|in|into|at|on) the (?:far |very )?{_CORNER}"
            "(?:[ -]hand)?(?: corner| side| edge)?"
            "(?<!the left)(?<!the right)(?: of (?:{whole}|the (?:list|table|row|menu)|its \\w+))?",
            f"{_MOVE} {{target}} (?:to|in|into|at) the {_CORNER} (?:corner|side|edge) of {{other}}",
            f"{_MOVE} {{target}} (?:to|in|into|at) the {_CORNER}(?<!the left)(?<!the right) of {{other}}",
            f"{_MOVE} {{target}} (?={_HOW_FAR}){_SHIFT}",
            f"{_MOVE} {{target}} (?:to|on) the {_CORNER}",
            f"{_MOVE} {{target}} {_SHIFT}",
            f"{_MOVE} {{target}} (?:(?:up|down|over|to|so (?:that )?it (?:is|sits"
            f"|comes)) )?{_BESIDE} {{other}}",
            f"(?:move|shift|nudge) (?P<shift>{_WAY}) {{target}}(?: (?P<length>{_HOW_FAR}))?",
            "cent(?:er|re) {target}(?: (?P<corner>horizontally|vertically))?"
            "(?: (?:in|on|within) (?:{whole}|its \\w+|(?=the |\ue000){other}))?",
            f"align {{target}} (?:to |on )?(?:the )?{_CORNER}",
            f"(?:{_CORNER}[ -]align|align) {{target}}(?: (?P<flush>with|to) {{other}})?",
            "(?:make|put|move) {target} (?:come |be )?(?:the )?(?P<corner>first|last)",
            "re-?(?:order|arrange)(?: the \\w+)? so(?: that)? {target} (?:comes|is) (?P<corner>first|last)",
        ),
    ),
    Operation(
        "swap places",
        "Makes two elements change places.",
        ('swap the "Save" and "Cancel" buttons',),
        "arrange:swap_places",
        (
            "(?:swap|switch|exchange|reverse|flip)(?: the (?:positions?|places?|order) of)? "
            "{target}(?: a?round| over)?",
            "(?:swap|exchange)(?: the (?:positions?|places?) of)? {target} with {other}",
        ),
    ),
    Operation(
        "resize",
        "Makes an element or some text larger or smaller, or a button or card wider or taller.",
        ('make "Active users" 20% larger', 'make the "Sign up" button 60 px wider'),
        "reshape:resize",
        (
            f"{_MAKE} {{target}}(?: {_BY})? {_MORE}",
            f"{_MAKE} {{target}} {_MORE} {_BY}",
            r"make {target} (?P<size>\d+ ?(?:x|×|by) ?\d+)(?: ?px| pixels)?",
            f"{_MAKE} {{target}} {_TIMES} (?:as|the|its) (?P<option>big|large|wide|tall|size|width|height)",
            f"{_MAKE} {{target}} (?P<length>{_PIXELS}) (?P<option>wide|tall|high)",
            f"(?:{_MAKE}|stretch|extend) {{target}}(?: to| span| fill)?(?: the)? (?P<option>full[ -]width)",
            f"{_MAKE} {{target}} (?:as (?P<option>big|large|wide|tall)|the same {_MEASURE}) as {{other}}",
            "(?P<option>enlarge|shrink|widen|scale up|scale down|double|halve)"
            f"(?: the {_MEASURE} of)? {{target}}(?: {_BY})?",
            f"(?P<option>increase|decrease|reduce) the {_MEASURE} of {{target}}(?: (?P<to>to))?(?: {_BY})?",
            f"(?P<option>increase|decrease|reduce) {{target}}(?:['’]s)? {_MEASURE}"
            f"(?: (?P<to>to))?(?: {_BY})?",
            f"(?:set|change) the {_MEASURE} of {{target}} (?P<to>to) {_BY}",
            r"(?:resize|scale) {target} (?P<to>to) (?P<size>\d+ ?(?:x|×|by) ?\d+)(?: ?px| pixels)?",
            f"(?:resize|scale) {{target}}(?: (?P<option>up|down|to))?(?: by)? {_BY}",
        ),
    ),
    Operation(
        "corners",
        "Rounds or squares the corners of a button, card or picture.",
        ('make the "Sign up" button a pill', "give the cards square corners"),
        "reshape:round_corners",
        (
            f"(?:{_MAKE} the {_CORNERS} (?:of|on) {{target}}) {_ROUND}",
            f"{_MAKE} {{target}}(?:['’]s?)?(?: {_CORNERS})?(?: (?:into|to|have))?"
            f"(?: an?)? {_ROUND}(?: {_CORNERS})?",
            f"give {{target}}(?: an?)?(?: (?P<length>{_PIXELS}))? {_ROUND}(?: {_CORNERS})?",
            f"(?:round|shape|reshape) {{target}} (?:in)?to an? {_ROUND}",
            "(?:crop|cut)(?: {whole})? (?:to|into) an? (?P<option>circle)",
            f"(?P<option>round)(?: off)? the {_CORNERS}(?: (?:by|to) (?P<length>{_PIXELS}))?",
            f"(?P<option>round|square)(?: off)? (?:the {_CORNERS} (?:of|on) )?{{target}}"
            f"(?:['’]s?)?(?: {_CORNERS})?"
            f"(?P<more> off| more| a bit| slightly| fully)?(?: (?:by|to|with) (?P<length>{_PIXELS}))?",
            f"(?:add|use) {_ROUND} {_CORNERS}(?: (?:to|on|for) {{target}})?",
            f"(?P<option>remove) the round(?:ed|ing)(?: {_CORNERS})? (?:from|of|on) {{target}}",
            "(?:set|change|increase|reduce) the (?:corner|border)[ -]radius (?:of"
            "|on) {target} to (?P<length>\\d+(?: ?px)?)",
            f"give {{target}} an? (?P<length>{_PIXELS}) (?:(?:corner|border)[ -])?radius",
        ),
    ),
    Operation(
        "duplicate",
        "Puts a copy of an element beside it, and makes room.",
        ('duplicate the "Lunch" row',),
        "add:duplicate",
        (
            "(?:duplicate|copy|clone|repeat|(?:add|make) a (?:copy|duplicate) of) {target}"
            f"(?: (?:and (?:put|place) (?:it|the copy) )?{_BESIDE}(?: it| itself| {{other}})?)?"
            "(?: (?:as|and (?:call|label|name) (?:it|the copy)|with the (?:text|label)) {quote})?",
        ),
    ),
    Operation(
        "add",
        "Adds a button, badge, row, tab or line of text in the style of its neighbours, and makes room.",
        (
            'add a "Log in" button next to "Sign up"',
            'add a row below "Lunch" called "Tea"',
            'add a "NEW" badge to the "Revenue" card',
        ),
        "add:add",
        (
            f"{_NEW}{{quote}} {_NOUN}(?: {_PLACED})?,? in {{colour}}",
            f"{_NEW}(?:{{colour}} )?{{quote}} {_NOUN}{_AT_THE_END}(?: (?:{_PLACED}|of {{whole}}))?",
            f"{_NEW}(?:{{colour}} )?{_NOUN}{_CALLED} {_CELLS}{_AT_THE_END} {_PLACED}",
            f"{_NEW}(?:{{colour}} )?{_NOUN} {_PLACED}{_CALLED} {_CELLS}",
            f"{_NEW}(?:{{colour}} )?(?!text){_NOUN}{_AT_THE_END}{_CALLED} {_CELLS}{_AT_THE_END}",
            f"{_NEW}(?:{{colour}} )?{_NOUN} (?:called|named|labell?ed|saying) {{text}} {_PLACED}",
            f"{_NEW}(?:{{colour}} )?{_NOUN} {_PLACED} (?:called|named|labell?ed|saying) {{text}}",
            f"{_NEW}(?=row|card|item){_NOUN}(?: {_PLACED})?",
            f"{_NEW}(?:{{colour}} )?(?P<name>(?-i:[A-Z0-9$€£+][\\w$+]*(?: [\\w]+)??)) {_NOUN}(?: {_PLACED})?",
            f"(?:add|write|insert|put) {{quote}} {_BESIDE} {{other}}",
            "give {other} (?:an? )?(?:{colour} )?{quote} (?P<noun>badge|tag)",
        ),
    ),
    Operation(
        "paste",
        "Puts a picture from `references` in an element's place.",
        ("replace the logo with the reference",),
        "paste:paste",
        (
            f"(?:replace|swap(?: out)?|change|update) {{target}} (?:with|for|to|by) {_REFERENCE}",
            f"(?:put|place|paste|insert|use) {_REFERENCE} (?:in place of|instead of|into|in"
            f"|as|for|over|on) {{target}}",
            f"(?:put|place|paste|insert) {_REFERENCE} (?:here|there|where {{target}} is)",
        ),
    ),
)

HANDLERS: Handlers = {
    ("remove", "column"): "columns:remove",
    ("recolour", "column"): "columns:recolour",
    ("move", "column"): "columns:move",
    ("swap places", "column"): "columns:swap",
    **{(name, "column"): "columns:refuse" for name in ("resize", "corners", "duplicate", "paste")},
}
