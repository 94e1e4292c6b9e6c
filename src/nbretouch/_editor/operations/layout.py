"""Operations that move, reshape and add elements."""

from nbretouch._vision.query.nouns import RELATIONS, WHOLE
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
_PLACED = f"(?:(?:just|right|directly) (?!of))?(?P<relation>{_SIDES}|to|on|onto|in|into|inside|of) {{other}}"
_CORNER = (
    "(?P<corner>(?:top|upper|bottom|lower)(?:[ -](?:left|right|cent(?:er|re)|middle))?|left|right"
    "|cent(?:er|re)|middle|start|beginning|front|end)"
)
_MAKE = "(?:make|turn|change|set)"
_TIMES = r"(?P<times>twice|double|half|[\d.]+ ?(?:x|×|times))"
_BY = f"(?:{{amount}}|(?P<length>(?:by )?{_PIXELS})|(?:by |to )?{_TIMES})"
_MORE = "(?P<option>bigger|larger|smaller|wider|narrower|taller|shorter|longer)"
_MEASURE = "(?P<measure>(?:font |text )?size|width|height)"
_CORNERS = "(?:corners|edges|ends)"
_ROUND = (
    "(?P<option>(?:(?:more|less|fully|completely|slightly|much|very) )?(?:round(?:ed|er)?|squared?|sharp)"
    "|rectangular|(?:pill|capsule)(?:[ -]shaped?)?|pills|circle|circular)"
)
_RADIUS = f"(?:,? (?:about|say|to|at|by) (?P<length>{_PIXELS}))?"
_KINDS = "(?P<style>primary|secondary|outlined?|ghost)|(?P<less>small|tiny|little|short|subtle)"
_NAME = r"(?P<name>(?!an? |the )(?-i:[A-Z0-9$€£+][\w$+&'-]*(?: (?!(?:in|to) the )[\w&]+){0,3}?))"
_NEW = (
    "(?:add|insert|put|place|create|append)(?: (?:an?|another|one more|the|some|new|second|third|fourth|fifth"
    f"|extra|matching|similar|{_KINDS}|{{colour}}|{{quote}}))*"
)
_NOUN = (
    "(?P<noun>button|(?:notification |count |status )?badge|tag|pill|chip|sticker|ribbon|row|tab"
    "|card|(?:input |text )?field|input"
    "|(?:(?:menu|list|nav|navigation|sidebar) )?(?:item|entry|option|link)|folder|filter|category"
    "|size|choice|step|question|task|page"
    "|line(?: of text)?|text(?: line)?|subtitle|subheading|tagline|sentence|paragraph|(?:bullet|feature)"
    "(?: point)?)"
)
_CALLED = "(?:called|named|labell?ed|titled|saying|reading|(?:that|which) (?:says|reads)|with"
_CALLED += "(?: the (?:text|label))?)"
_CELLS = f"(?P<cells>{QUOTE}(?:(?:,| and|, and) {QUOTE})*)"
_END = "(?:at|to|on) the (?:very )?(?P<corner>end|bottom|top|start|beginning)"
_BY_A_SIDE = "(?:(?:just|right|directly) )?(?:before|after|above|below|under|next to|beside)"
_WHERE = f"(?: {_END}(?: of {{whole}})?)?(?:(?: (?:to|in|on) {{within}},?(?= {_BY_A_SIDE} ))? {_PLACED})?"
_LISTS = r"(?=the (?:[\w'’]+ ){0,3}(?:side ?bar|menu|list|nav\w*(?: bar)?|tabs|tab bar)\b)"
_LIKE_OTHERS = (
    r"(?:(?:styled |just )?like|matching|(?:to|that) match(?:es)?|(?:in |with |using )?(?:the )?same \w+ as"
    r"|in the style of) (?:it|the (?:others?|rest|existing)(?: \w+s)?"
    r"|the one (?:on|by|next to) [^,]+$)|(?:in |with )?(?:the )?same style"
)
_PICTURE = "(?:image|picture|photo|logo|icon|avatar|one|file)"
_REFERENCE = (
    f"(?P<reference>(?:this|that|my|our|the (?:new|attached|uploaded|provided|other)) {_PICTURE}|this|mine"
    rf"|(?:the |my )?(?:first |second |third )?reference(?: {_PICTURE})?(?: \d)?|image \d)"
)

_GAP = "(?:(?:vertical|horizontal|white) ?)?(?:space|spacing|gap|(?:breathing )?room|padding|margin)"
_AROUND = "(?:between|(?P<option>above|below|under)) {target}"
_CHOSEN = "(?:active|selected|current)"
_ENTRY = "(?:tab|page|one|link|(?:menu |nav |sidebar )?(?:item|entry))"

OPERATIONS = (
    Operation(
        "choose",
        "Shows another tab, or entry of a menu, as the chosen one.",
        ('make "Settings" the active tab',),
        "tabs:choose",
        (
            f"(?:make|set|mark|show) {{target}}(?: as| look)?(?: the)? {_CHOSEN}(?: {_ENTRY})?(?: in"
            f" {{within}})?",
            f"(?:select|activate|switch to) (?=.* {_ENTRY}$){{target}}",
            f"(?:change|set|switch|move) the {_CHOSEN} (?:{_ENTRY}|state|highlight)(?: from .+)? to"
            f" {{target}}",
        ),
    ),
    Operation(
        "tick",
        "Ticks a tick box, or clears it.",
        ('tick the "Remember me" checkbox',),
        "ticks:tick",
        ("(?:tick|check|(?P<less>un-?tick|un-?check))(?: off)? (?!out |that |if |for ){target}",),
    ),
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
            f"{_MOVE} {{target}} (?:to|at) the far {_CORNER} of {{other}}",
            f"{_MOVE} {{target}} (?:to|in|into|at) the {_CORNER}(?<!the left)(?<!the right) of {{other}}",
            f"{_MOVE} {{target}} (?={_HOW_FAR}){_SHIFT}",
            f"{_MOVE} {{target}} (?:to|on) the {_CORNER}",
            f"{_MOVE} {{target}} {_SHIFT}",
            f"{_MOVE} {{target}} (?:(?:up|down|over|to|so (?:that )?it (?:is|sits"
            f"|comes)) )?{_BESIDE} {{other}}",
            f"(?:move|shift|nudge) (?P<shift>{_WAY}) {{target}}(?: (?P<length>{_HOW_FAR}))?",
            "cent(?:er|re) {target}(?: (?P<corner>horizontally|vertically))?"
            "(?: (?:in|on|within) (?:{whole}|its \\w+|(?=the |\ue000){other}))?",
            f"make {{target}} {_CORNER}(?:[ -]aligned|(?<=centre)d|(?<=center)ed)",
            f"align {{target}} (?:to |on )?(?:the )?{_CORNER}",
            f"(?:{_CORNER}[ -]align|align) {{target}}(?: (?P<flush>with|to) {{other}})?",
            "(?:make|put|move) {target} (?:come |be |to |in )?(?:the )?(?P<corner>first|last)"
            "(?: (?:position|place|spot|tab|item|row|card|column|one))?(?: in {other})?",
            "re-?(?:order|arrange)(?: the \\w+)? so(?: that)? {target} (?:comes|is) (?P<corner>first|last)",
        ),
    ),
    Operation(
        "space",
        "Widens or narrows the gap between two neighbours, or above or below one. What follows moves along.",
        ('add more space between "Lunch" and "Dinner"',),
        "spacing:space_out",
        (
            "(?:add|put|leave|use|give)?(?: ?(?:a (?:little|bit)(?: of)?|some|an?"
            f"|(?P<length>{_PIXELS})(?: of)?))?"
            f"(?: ?(?:more|extra|bigger|(?P<less>less|smaller)))? ?{_GAP} {_AROUND}",
            f"(?:increase|widen|(?P<less>decrease|reduce|tighten|narrow)|set|change) the {_GAP} {_AROUND}"
            f"(?: (?:by|(?P<to>to)) (?P<length>{_PIXELS}))?",
            "(?:move|bring|push) {target} (?:(?P<less>closer(?: together)?)|(?:further |farther )?apart)",
        ),
    ),
    Operation(
        "progress",
        "Fills a progress bar as far as you say.",
        ("set the progress bar to 80%",),
        "meters:fill",
        (
            r"(?:set|change|make|fill|update) (?=.*progress){target}(?<=bar)(?: to| show)?"
            r" (?P<percent>\d{1,3}) ?%(?: full)?",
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
            f"(?:{_MAKE} the {_CORNERS} (?:of|on) {{target}}) {_ROUND}{_RADIUS}",
            f"{_MAKE} {{target}}(?:['’]s?)?(?: {_CORNERS})?(?: (?:into|to|have))?"
            f"(?: an?)? {_ROUND}(?: {_CORNERS})?{_RADIUS}",
            f"give {{target}}(?: an?)?(?: (?P<length>{_PIXELS}))? {_ROUND}(?: {_CORNERS})?"
            r"(?: to (?P<radius>\d+) ?px)?",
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
            "(?: (?:as|with the (?:text|label)) {text})?",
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
            f"{_NEW} {_NOUN}(?: for|:)? {_CELLS}{_WHERE}",
            f"{_NEW} {_NOUN}{_WHERE}(?::| for) {_CELLS}",
            f"(?=.* {_BY_A_SIDE} ){_NEW} {_NOUN} (?:{_CALLED}|for) {_NAME} {_PLACED}",
            f"{_NEW} {_NOUN}{_WHERE},? {_CALLED} (?!\ue000){{text}}",
            f"{_NEW} (?P<noun>badge|tag|label|sticker|ribbon) (?:at|in|on|to) the {_CORNER}(?: corner)?"
            f" (?:of|on) (?!(?:{WHOLE})(?<!photo)$){{other}}",
            f"{_NEW} {_NOUN}{_WHERE}",
            f"{_NEW} {_NAME} {_NOUN}{_WHERE}",
            f"{_NEW} {_NOUN} (?:{_CALLED}|for) {_NAME}{_WHERE}",
            f"(?:add|write|insert|put) {{quote}}(?: (?:to|in) {{within}},?)? {_BESIDE} {{other}}",
            f"(?:add|insert) {_NAME}(?: (?:to|in) {{within}},?)? {_BESIDE} {{other}}",
            f"(?:add|insert) (?:{{quote}}|{_NAME})(?: {_END} of| to| in) {_LISTS}{{other}}",
            f"{_NEW} (?P<noun>label|flag) (?P<relation>on|to|above) "
            "(?=.* (?:card|tile|photo|image)$){other}",
            "give {other} (?:an? )?(?:{colour} )?{quote} (?P<noun>badge|tag)",
        ),
        (
            f"{_CALLED}:? {_CELLS}",
            "in (?:(?P<less>small) )?{colour}(?: text| letters)?",
            _LIKE_OTHERS,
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
