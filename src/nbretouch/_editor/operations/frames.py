"""Operations on the size, shape and edge of the picture."""

from .forms import (
    CLEAR,
    EXTENT,
    OF_IT,
    PICTURE,
    Operation,
)

_EDGE, _LENGTH = "top|bottom|left|right", r"\d+ ?(?:%|px|pixels)"
_EDGES = f"(?:{_EDGE})(?: and (?:the )?(?:{_EDGE}))?"
_ALL_SIDES = "(?:each|every|all(?: four| the)?) (?:side|edge)s?"
_CUT = "(?:crop|trim|cut|chop)"
_CUT_OFF = f"{_CUT} (?:off|away|out)"
_FRACTION = "(?P<option>(?:top|upper|bottom|lower|left|right) (?:half|third|quarter))"
_PROPORTIONS = r"(?:an? )?(?P<option>\d+:\d+|square|portrait|landscape|widescreen)"
_PROPORTIONS += "(?: (?:aspect )?ratio| format| shape)?"
_TURNING = "(?P<option>(?:counter|anti)?[ -]?clockwise|c?cw|(?:to the )?(?:left|right))"
_NUMBER, _PX = r"\d{1,6}(?:\.\d+)?", " ?(?:px|pixels?)"
_DEGREES = r"(?P<degrees>-?\d{1,3}(?:\.\d+)?) ?(?:°|deg(?:rees?)?)?"

_SCALE = "(?P<verb>resi[sz]e|rescale|scale|(?:up|down)(?:scale|size|sample)|enlarge|shrink|reduce)"
_SCALE += "(?: {whole})?(?: up| (?P<down>down))?"
_TIMES = f"(?:a factor of )?[x×]?(?P<times>{_NUMBER}|double|twice|half)(?: ?[x×]| times)?"
_EXACTLY = rf"(?P<width>\d{{1,6}})(?:{_PX})? ?(?:[x×]|by) ?(?P<height>\d{{1,6}})(?:{_PX})?"
_PIXELS = r"(?P<pixels>\d{1,6})"
_SIDE = "(?P<side>wide|across|width|high|tall|height|long(?:est)?)(?: side| edge)?"

_THICK = f"(?:(?P<size>thin|thick|narrow|wide|small|large|big),? |(?P<length>{EXTENT})(?: wide| of)? )?"
_PAINT = f"(?:{{colour}} |(?P<clear>{CLEAR}) )?"
_AROUND = (
    f"(?: of (?P<later_length>{EXTENT}))?(?: (?:a?round|to) "
    f"(?:{PICTURE}|everything|the edges|the whole thing)"
    "| a?round (?P<target>it)| all a?round"
)
_AROUND += f"| on (?:all|every|each) sides?| (?:to|on|at) the (?P<sides>{_EDGE}))?"
_RIM = "(?P<option>border|frame|padding|margin)"
_SHAPE = r"(?P<shape>\d{1,4}:\d{1,4}|(?:an? )?square)"


OPERATIONS = (
    Operation(
        "crop",
        "Crops to an element, a thing, the region, a box, a half or a shape, or trims an edge or margins.",
        ('crop to the "Revenue" card', "crop to 16:9", "cut off the bottom 400 px"),
        "reframe:crop",
        (
            r"crop(?: {whole})?(?: to)? (?P<option>\(?\d+(?:, ?\d+){3}\)?)",
            f"(?:crop(?: {{whole}})?(?: to| into| as)?|make (?:it|this|{PICTURE})(?! "
            f"square$)) {_PROPORTIONS}(?: (?:around|from|in) the (?:cent(?:er|re)|middle))?",
            f"{_PROPORTIONS} crop",
            f"{_CUT}(?: off| away| out)? the (?:white|black|empty|blank) (?P<option>border)s?",
            f"crop(?: {{whole}})?(?: to)?(?: the (?:cent(?:er|re)|middle))? {_EXACTLY}",
            f"(?:crop(?: {{whole}})? to|keep(?: only| just)?) (?:the )?{_FRACTION}",
            f"(?P<off>{_CUT_OFF}|remove) (?:the )?{_FRACTION}",
            f"(?:{_CUT}(?: off| out| away)?|remove|get rid of)(?: all)?(?: the)?(?: extra)? "
            f"(?P<option>margins?|(?:empty|blank|white|unused|extra) ?(?:space|area|part|margins?)|space)"
            f"(?: (?:at|on|from|off) the (?P<sides>{_EDGE})| a?round (?:it|the edges))?",
            "(?:crop|trim)(?: {whole})? (?:to (?:the |its )?)?(?P<option>contents?|text|tight(?:ly|er)?)",
            r"(?P<option>zoom)(?: in)?(?: by)?(?: (?P<times>[1-9](?:\.\d+)?) ?[x×]| {degree})?",
            f"(?:{_CUT}(?: off| away| out)?|remove) the (?P<option>(?:{_EDGE}) {_LENGTH})(?: off)?",
            f"(?:{_CUT}(?: off)?|remove|take) (?P<option>{_LENGTH} (?:from|off) "
            f"(?:the {_EDGES}|{_ALL_SIDES}))",
            f"(?P<off>{_CUT_OFF}) {{target}}",
            f"(?P<off>{_CUT}) {{target}} (?:off|away|out)",
            "(?P<option>trim|auto-?crop)(?: {whole})?",
            "(?!.* a circle$)crop(?: {whole})?(?:(?: down)? (?:to|around)(?: just| only)? {target})?",
        ),
        on_backdrop=False,
    ),
    Operation(
        "rotate",
        "Rotates by any angle, clockwise unless told otherwise.",
        ("rotate 90 degrees left", "rotate 15 degrees"),
        "reframe:rotate",
        (
            f"rotate(?: {{whole}})?(?: (?:by )?{_DEGREES})?(?: {_TURNING})?",
            f"(?:rotate|turn)(?: {{whole}})? {_TURNING}(?: (?:by )?{_DEGREES})?",
            f"(?:turn|tilt|straighten)(?: {{whole}})? (?:by )?{_DEGREES}(?: {_TURNING})?",
            "(?:rotate|turn)(?: {whole})? (?P<option>upside[ -]down)",
            f"(?:rotate|turn)(?: {{whole}})? (?:a quarter[ -]turn|sideways|on its side)(?: {_TURNING})?",
        ),
        on_backdrop=False,
    ),
    Operation(
        "flip",
        "Mirrors, left to right unless told otherwise.",
        ("flip vertically",),
        "reframe:flip",
        (
            "(?:flip|mirror)(?: {whole})?"
            "(?: (?P<option>(?:horizontal|vertical)(?:ly)?"
            "|left[ -](?:to[ -])?right|top[ -](?:to[ -])?bottom|upside[ -]down))?",
            "(?P<option>horizontal|vertical)(?:ly)? (?:flip|mirror)(?: {whole})?",
        ),
        on_backdrop=False,
    ),
    Operation(
        "resize picture",
        "Resizes the picture. Enlarging invents no detail.",
        ("resize to 1200 pixels wide", "upscale 2x", "resize to fit 800x600"),
        "reframe:resize",
        (
            f"{_SCALE}(?: to)?(?: (?P<fit>fit)(?: in(?:side|to)?| within)?)? {_EXACTLY}",
            f"{_SCALE} to {_PIXELS}{_PX}(?: (?:in |on the |on its )?{_SIDE})?",
            f"{_SCALE} to (?:an? )?{_SIDE}(?: of)? {_PIXELS}(?:{_PX})?",
            f"{_SCALE} to {_PIXELS} {_SIDE}",
            f"{_SCALE}(?: to)? (?P<percent>{_NUMBER}) ?%(?: of (?:its|the)(?: original)? size)?",
            f"(?=.*(?:{PICTURE}|scale)){_SCALE} (?P<by>by) (?P<percent>{_NUMBER}) ?%",
            f"(?=.*(?:by|[x×]|times|double|twice|half)){_SCALE}(?: to| by)? {_TIMES}(?: (?:its |the )?size)?",
            f"{_SCALE} so (?:that )?(?:the|its) {_SIDE} is {_PIXELS}(?:{_PX})?",
            f"{_SCALE}(?: so (?:that )?it(?: is|['’]s)| to be| at)? {_PIXELS}(?:{_PX})? {_SIDE}",
            f"{_SCALE} (?:to|at) (?:a max(?:imum)?(?: of)?|at most|max) {_PIXELS}(?:{_PX})?(?: {_SIDE})?",
            f"{_SCALE} (?:to|as) an? {_PIXELS}{_PX}[ -]{_SIDE} (?:image|picture|png|version)",
            f"{_SCALE} at {_TIMES}(?: (?:its |the )?(?:size|resolution))?",
            f"(?:set )?(?:the )?(?P<side>width|height)(?: to|:)? {_PIXELS}(?:{_PX})?",
            f"(?:make )?(?:an? )?(?P<fit>thumbnail)(?: of)? {_EXACTLY}",
            f"make (?:it )?an? {_EXACTLY} (?P<fit>thumbnail)",
            f"(?:set|change) the (?:image |picture |photo )(?P<side>width|height) to {_PIXELS}(?:{_PX})?",
            f"(?P<verb>reduce|increase) (?:the|its) (?:size|resolution){OF_IT} (?:by|to) {_TIMES}",
            "(?P<verb>upscale|downscale)(?: {whole})?",
            f"increase (?:the|its) resolution{OF_IT}",
            f"(?P<times>double|halve|triple) (?:the|its) (?:size|resolution){OF_IT}",
            f"make {PICTURE} {_PIXELS}{_PX} {_SIDE}",
            f"make {PICTURE} {_EXACTLY}",
            f"make {PICTURE} {_TIMES} (?:as (?:big|large)|bigger|larger|(?:the|its) size)",
            f"make {PICTURE} (?P<by>(?P<percent>{_NUMBER})) ?% (?:bigger|larger|(?P<down>smaller))",
        ),
        on_backdrop=False,
    ),
    Operation(
        "border",
        "Adds a border or padding around the picture, or pads it to a shape.",
        ("add a 20 px white border", "pad to a square"),
        "reframe:pad",
        (
            f"(?:add|put|give (?:{PICTURE}|it(?=.* (?:thin|thick|padding|margin)))|with)"
            f"(?: an?| some)? {_THICK}{_PAINT}{_RIM}s?{_AROUND}",
            f"add an? (?P<length>{EXTENT}) (?:{{colour}} )?(?P<option>outline)",
            f"(?:add|put)(?: an?)? {{colour}} {_THICK}{_RIM}{_AROUND}",
            f"make (?:it|{PICTURE}) {_SHAPE} (?:with|by adding) (?:{{colour}} )?(?:padding|borders|bars)",
            f"(?:pad|extend|letterbox)(?: {{whole}}| the canvas)? (?:to|into) {_SHAPE}"
            f"(?: (?:with|in) (?:{{colour}}|(?P<clear>{CLEAR})))?",
            f"pad(?: {{whole}})?(?: (?:by|with) (?P<length>{EXTENT}))?"
            f"(?: (?:with|in|of) {{colour}})?{_AROUND}",
        ),
        on_backdrop=False,
    ),
)
