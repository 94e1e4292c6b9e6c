"""Operations that lay words or another picture over the picture."""

from .forms import (
    ADD,
    EXTENT,
    GIVEN,
    NUMBERED,
    OF_IT,
    PICTURE,
    Operation,
)

_SIDEWAYS = "left|right|cent(?:er|re)|middle"
_PLACE = f"(?:top|upper|bottom|lower)(?:[ -](?:{_SIDEWAYS}))?|{_SIDEWAYS}|corner"
_AT = r"(?:(?:in|at|on|to|into) (?:the |a )?|(?=\w+[ -](?:left|right)))"
_AT += f"(?P<place>{_PLACE})(?:[ -]hand)?(?: corner| side| edge)?{OF_IT}"
_ACROSS = f"(?P<across>(?:diagonally )?across(?: it| {PICTURE})?|diagonally)"
_ONTO = f"(?: (?:to|on|onto|over) (?:it|{PICTURE}))?"
_SIZE = "(?:(?P<size>tiny|small|large|big|huge) )?"
_HOW = (
    f"(?:at |in |with )?(?P<length>{EXTENT})(?: wide| width| high| tall| of the width)?(?! opacity)",
    r"(?:at |with )?(?P<opacity>\d{1,3}) ?% opacity",
)
_SAYING = "(?: (?:saying|reading|that says|that reads|with the text|of)|:)?"
_WORDS = "(?:text|label|words?|letter|caption|note|credit|title|(?:my )?name|date|signature)"
_BENEATH = f"(?:under(?:neath)?|below|beneath)(?: {PICTURE}| the (?:plot|graph))?"
_INK = "(?:{colour} )?"
_FAINT = "(?:(?:faint|subtle|(?P<diagonal>diagonal)|(?:semi-?)?transparent) )*"
_WATERMARK = f"{ADD}{_FAINT}{_SIZE}{_INK}"
_WATERMARK += "(?P<watermark>watermark|copyright(?: notice)?)"
_ANY_REFERENCE = f"(?P<reference>{NUMBERED}|(?:this|my|our|the) {GIVEN})"


_SOMEWHERE = f"(?: {_AT}| {_ACROSS})"

OPERATIONS = (
    Operation(
        "overlay",
        "Lays a picture from `references` over it at a named place, or into the region.",
        ("add image 2 in the top right corner", "use this logo as a watermark"),
        "overlay:paste",
        (
            f"(?:add|insert|paste|overlay|stamp|put|place) {_ANY_REFERENCE}{_ONTO}(?: {_AT}| here)?",
            f"(?:add|use|put) {_ANY_REFERENCE} as an? {_SIZE}(?P<watermark>watermark)(?: {_AT})?",
            f"(?P<watermark>watermark)(?: {{whole}})? with {_ANY_REFERENCE}(?: {_AT})?",
        ),
        _HOW,
        on_backdrop=False,
    ),
    Operation(
        "title",
        "Writes a title above the picture or a caption below it, on a strip that is added for it.",
        ('add the title "Results"', 'add the caption "Figure 1" underneath'),
        "overlay:write_outside",
        (
            f"(?:add|put|insert|give {{whole}}) (?:an? |the )?(?P<option>title|heading"
            f"|headline){_SAYING} {{quote}}"
            f"(?: above(?: it| {PICTURE})?| (?:to|for) (?:it|{PICTURE}))?",
            "(?P<option>title) {whole} {quote}",
            f"{ADD}(?:caption|note|footnote|text|source line){_SAYING} {{quote}} {_BENEATH}",
            f"{ADD}(?:caption|note|footnote|text) {_BENEATH}{_SAYING} {{quote}}",
            f"(?:write|put|add) {{quote}} {_BENEATH}",
            f"{ADD}(?:footnote|source line){_SAYING} {{quote}}",
        ),
        on_backdrop=False,
    ),
    Operation(
        "write",
        "Writes a label or a watermark at a named place, or a watermark right across.",
        ('add a watermark "© 2027" in the bottom right', 'add the label "(a)" in the top left corner'),
        "overlay:write",
        (
            f"{_WATERMARK}{_SAYING} {{stamp}}{_ONTO}{_SOMEWHERE}?",
            f"{_WATERMARK}{_ONTO}{_SOMEWHERE}?{_SAYING} {{quote}}",
            f"{_WATERMARK} (?:saying|reading|that says) {{text}}{_SOMEWHERE}?",
            f"(?P<watermark>watermark)(?: {{whole}})?(?: with| as)? {{stamp}}{_SOMEWHERE}?",
            f"(?:stamp an? |{ADD}){_FAINT}{_SIZE}{_INK}{{stamp}} "
            f"(?:as an? )?(?P<watermark>watermark|stamp)"
            f"{_ONTO}{_SOMEWHERE}?",
            # A caption "at the bottom" is the caption operation's, and covers nothing.
            f"(?!.*(?:caption|note).* at the bottom$){ADD}{_SIZE}{_INK}{_WORDS}{_SAYING} "
            f"{{stamp}}{_SOMEWHERE}",
            f"{ADD}{_SIZE}{_INK}{{stamp}} (?:label|text){_SOMEWHERE}",
            f"(?:write|stamp|add|label {{whole}}(?: as| with)?) {{stamp}}{_SOMEWHERE}",
            f"(?P<unless_there>put|place) {{stamp}}{_SOMEWHERE}",
        ),
        (f"in {_SIZE}{{colour}}(?: letters| text)?", *_HOW),
        on_backdrop=False,
    ),
)
