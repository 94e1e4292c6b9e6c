"""Operations that bring one thing forward, or send one back."""

from .forms import RECOLOUR, Handlers, Operation

_FADE = "(?:fade|mute|de-?emphasi[sz]e|tone down|wash out)"
_FADE_OR_DIM = f"(?:{_FADE}|dim|lighten|(?P<darker>darken)|(?P<option>gr[ae]y))(?: out)?"
_MARKS = "(?:lines?|curves?|series|bars|points|dots|slices|ones?|groups|classes)"
_REST = f"(?P<rest>(?-i:(?:all )?the (?:rest|others|(?:other|remaining) {_MARKS})|all other {_MARKS}"
_REST += "|everything else))"
_FAINTER = "(?:fainter|paler|subtler|more (?:subtle|transparent)|less (?:prominent|visible|obvious)|disabled)"
_WEIGHT = "(?:line[ -]?(?:width|weight|thickness)|thickness|stroke width)"
_BY = r"(?: {degree}| (?:by )?(?P<percent>\d{1,3}) ?%)?"
_FAMILY = r"(?P<option>(?:sans[ -])?serif|sans|mono(?:spaced?)?|(?-i:[A-Z]\w+(?: [A-Z0-9]\w*){0,2}))"
_FONT = f"(?:an? |the )?{_FAMILY} (?:font|typeface)"
_TIMES = r"(?P<times>twice|half|\d(?:\.\d+)? ?(?:x|×|times))"

OPERATIONS = (
    Operation(
        "keep",
        "Has the whole prompt refused if its other clauses would change or move this.",
        ("keep the logo unchanged",),
        "keep:keep",
        ("keep {target} unchanged",),
    ),
    Operation(
        "fade the rest",
        "Fades everything but one series or element, or turns the other series grey.",
        ('highlight the "2024" bars and fade the rest', "grey out everything except the red line"),
        "emphasis:fade_the_rest",
        (
            f"{_FADE_OR_DIM} {_REST}(?: out)?(?: besides {{target}})?",
            f"{RECOLOUR} {_REST}(?: to| in)? {{colour}}",
            f"make {_REST} (?:{_FAINTER}|lighter)",
        ),
    ),
    Operation(
        "fade",
        "Fades an element, a series or a grid towards its ground.",
        ('fade the "Delete account" button', "make the grid fainter"),
        "emphasis:fade",
        (
            f"(?:{{degree}} )?{_FADE}(?: out)? (?!.*colou?rs){{target}}(?: out)?(?: {{amount}})?",
            f"make {{target}}(?: look)?(?: {{amount}})? {_FAINTER}",
            "disable (?=.* (?:button|tab|field|link)s?$){target}",
        ),
    ),
    Operation(
        "show only",
        "Removes the other series of a chart, or else crops to what is named.",
        ("show only the validation line",),
        "emphasis:show_only",
        (
            "(?:(?:only|just) (?:show|display|plot|keep)|(?:show|display|plot) (?:only|just)|only) {target}",
            "(?:show|keep) {target} only",
            f"(?:remove|delete|drop|hide|get rid of) {_REST}(?: besides {{target}})?",
        ),
        on_backdrop=False,
    ),
    Operation(
        "line width",
        "Draws the lines of a chart thicker or thinner, along the same course.",
        ("make the lines thicker",),
        "emphasis:change_line_width",
        (
            f"make {{target}}{_BY} (?:thick(?:er)?|heavier|fatter|(?P<less>thin(?:ner)?|finer))",
            f"make {{target}} {_TIMES} (?:as thick|thicker)",
            f"thicken(?: up)? {{target}}{_BY}",
            f"(?:increase|(?P<less>decrease|reduce)|(?P<times>double|halve)) the {_WEIGHT}"
            f"(?: of {{target}})?{_BY}",
            "use (?:thicker|(?P<less>thinner)) lines",
        ),
    ),
    Operation(
        "capitalise",
        "Gives each word of some text a capital letter.",
        ('capitalise "Monthly overview"',),
        "emphasis:capitalise",
        ("(?:capitali[sz]e|title[ -]?case) {target}", "make {target} (?:title[ -]?case|capitali[sz]ed)"),
    ),
    Operation(
        "font",
        "Sets some text in another installed font, or in a serif, sans-serif or monospace one.",
        ('set "Revenue" in a serif font',),
        "emphasis:change_font",
        (
            f"(?:set|make|put|change|switch|write) {{target}}(?: (?:in|to|use))? {_FONT}",
            f"use {_FONT} (?:for|on|in) {{target}}",
            f"(?:change|set|switch) the (?:font|typeface) (?:of|for|on) {{target}} to (?:an?"
            f" )?{_FAMILY}(?: font| one)?",
            f"(?:change|set|switch) {{target}}(?:['’]s)? (?:font|typeface) to (?:an? )?{_FAMILY}(?:"
            " font| one)?",
            "make {target} (?P<option>(?:sans[ -])?serif|monospaced?)",
        ),
    ),
    Operation(
        "outline style",
        "Turns a filled button into an outlined one of the same colour.",
        ('make the "Sign up" button outlined',),
        "emphasis:make_outlined",
        (
            "(?:make|turn|change) {target}(?: (?:in)?to)?(?: an?)? (?:outlined?|ghost|hollow)"
            "(?: button| style| one| only)?(?<!its outline)",
        ),
    ),
    Operation(
        "underline",
        "Draws a line under or through some text, in its own colour unless you give one.",
        ('underline "Revenue"',),
        "annotate:underline",
        (
            "(?:underline|(?P<option>strike[ -]?(?:through|out)|cross out)) {target}(?: in {colour})?",
            "make {target} (?:underlined|(?P<option>str[iu]cke?[ -]?through|crossed out))",
        ),
    ),
)

HANDLERS: Handlers = {
    ("fade the rest", "series"): "charts:highlight_series",
    ("fade", "series"): "charts:shade_series",
    ("fade", "grid"): "charts:shade_grid",
    ("brightness", "series"): "charts:shade_series",
    ("brightness", "grid"): "charts:shade_grid",
    ("greyscale", "series"): "charts:shade_series",
    ("show only", "series"): "chart_parts:keep_series",
    ("show only", "object"): "backgrounds:cut_out",
    ("cut out", "series"): "chart_parts:keep_series",
    ("line width", "series"): "emphasis:change_line_width",
    ("restyle", "series"): "emphasis:change_line_width",
}
