"""Colours as people name them."""

import colorsys
import re
from collections.abc import Iterable
from dataclasses import dataclass

from PIL import ImageColor

Rgb = tuple[int, int, int]

_BEYOND_CSS = {
    "amber": "#f59e0b",
    "aubergine": "#472c4c",
    "babyblue": "#89cff0",
    "brickred": "#b5372d",
    "bronze": "#cd7f32",
    "burgundy": "#800020",
    "charcoal": "#36454f",
    "cobalt": "#0047ab",
    "copper": "#b87333",
    "cream": "#fffdd0",
    "dark gray": "#4d4d4d",  # CSS's darkgray is lighter than its gray, which nobody means by the two words
    "electricblue": "#0066ff",
    "emerald": "#10b981",
    "emeraldgreen": "#10b981",
    "graphite": "#383b40",
    "jade": "#00a86b",
    "lemon": "#fff44f",
    "lilac": "#c8a2c8",
    "mauve": "#b784a7",
    "mint": "#98e4c0",
    "mintgreen": "#98e4c0",
    "mustard": "#d4a017",
    "navyblue": "#000080",
    "ochre": "#cc7722",
    "offwhite": "#f8f8f6",
    "olivegreen": "#6b8e23",
    "peach": "#ffcba4",
    "periwinkle": "#8e9cf0",
    "rose": "#f43f5e",
    "rust": "#b7410e",
    "sage": "#9caf88",
    "sand": "#dcc9a0",
    "scarlet": "#ff2400",
    "slate": "#64748b",
    "tangerine": "#f28500",
    "terracotta": "#d2694b",
    "tab:blue": "#1f77b4",
    "tab:brown": "#8c564b",
    "tab:cyan": "#17becf",
    "tab:gray": "#7f7f7f",
    "tab:green": "#2ca02c",
    "tab:olive": "#bcbd22",
    "tab:orange": "#ff7f0e",
    "tab:pink": "#e377c2",
    "tab:purple": "#9467bd",
    "tab:red": "#d62728",
}
_SHADES = {"light": 0.55, "pale": 0.75, "pastel": 0.6, "soft": 0.4, "dark": -0.4, "deep": -0.3}
_SHADES |= {"lighter": 0.35, "darker": -0.25, "very light": 0.8, "very dark": -0.65, "muted": 0.25}
_SHADES |= dict.fromkeys(("bright", "vivid", "solid", "plain", "pure", "warm", "cool", "rich", "neon"), 0.0)
COLOUR_NAMES = sorted([*ImageColor.colormap, *_BEYOND_CSS], key=len, reverse=True)
_NAMES = frozenset(COLOUR_NAMES)
_CODE = r"#[0-9a-f]{6}\b|#[0-9a-f]{3}\b|(?:rgb|hsl) ?\([\d.,% ]+\)"
_WORD = "[a-z][a-z: -]*?"
_COLOURS = [
    re.compile(
        rf"(?:(?:an?|the|our|my) )?(?:nice |brand )?(?:colou?r )?{shade}"
        rf"(?:(?P<name>{_WORD})(?: \(?(?P<exact>{_CODE})\)?)?|(?P<code>{_CODE}))(?: (?:colou?r|one|shade))?",
        re.IGNORECASE,
    )
    for shade in ("(?P<shade>)", f"(?P<shade>{'|'.join(_SHADES)})[ -](?:shade of )?")
]


@dataclass(frozen=True)
class Colour:
    rgb: Rgb
    name: str
    is_exact: bool
    """True for a code; a name such as "blue" also stands for the colours near it."""


def parse_colour(words: str) -> Colour | None:
    # "dark blue" is a name of its own, and "dark teal" a shade of one.
    options = (pattern.fullmatch(words.strip()) for pattern in _COLOURS)
    found = next(
        (each for each in options if each and (each["code"] or _joined(each["name"]) in _NAMES)), None
    )
    if not found:
        return None
    code = found["exact"] or found["code"]
    plain = _joined(code or found["name"])
    spaced = (code or found["name"]).lower().replace("-", " ").replace("grey", "gray")
    try:
        red, green, blue = ImageColor.getrgb(_BEYOND_CSS.get(spaced) or _BEYOND_CSS.get(plain, plain))[:3]
    except ValueError:
        return None
    if max(red, green, blue) > 255:
        return None
    shade = (found["shade"] or "").lower()
    rgb = shaded((red, green, blue), _SHADES[shade]) if shade and not code else (red, green, blue)
    return Colour(rgb, (code or f"{shade} {found['name']}").strip().lower(), bool(code))


def _joined(name: str) -> str:
    return name.lower().replace(" ", "").replace("-", "")


def rgb_of(levels: Iterable[float]) -> Rgb:
    red, green, blue = (round(float(level)) for level in levels)
    return red, green, blue


def as_hex(rgb: Rgb) -> str:
    return "#{:02x}{:02x}{:02x}".format(*rgb)


def shaded(rgb: Rgb, amount: float) -> Rgb:
    """Towards white for a positive `amount`, towards black for a negative one."""
    return rgb_of(level + abs(amount) * (255 * (amount > 0) - level) for level in rgb)


def resembles(rgb: Rgb, named: Colour) -> bool:
    """Whether someone could mean `rgb` by that name: "blue" covers sky blue and navy, but not slate grey."""
    if named.is_exact:
        return max(abs(a - b) for a, b in zip(rgb, named.rgb, strict=True)) <= 12
    (hue, lightness, vividness), (wanted_hue, wanted_lightness, wanted_vividness) = (
        _tone(rgb),
        _tone(named.rgb),
    )
    if wanted_vividness < 0.12:
        is_middling = 0.1 < wanted_lightness < 0.9
        return vividness < 0.16 and (0.2 < lightness < 0.92 if is_middling else unlikeness(rgb, named) < 0.2)
    if vividness < (0.07 if lightness > 0.85 else 0.12 if lightness > 0.6 else 0.2):
        return False
    low, high = _HUES.get(named.name.split()[-1], (wanted_hue - 25, wanted_hue + 25))
    return (hue - low) % 360 <= high - low and abs(lightness - wanted_lightness) < 0.55


def borders_on(rgb: Rgb, named: Colour) -> bool:
    """Whether it is of the next hue, as indigo is to purple. That will do if nothing else fits."""
    (hue, _, vividness), (wanted_hue, _, wanted_vividness) = _tone(rgb), _tone(named.rgb)
    low, high = _HUES.get(named.name.split()[-1], (wanted_hue - 25, wanted_hue + 25))
    is_near = (hue - low + _NEXT_HUE) % 360 <= high - low + 2 * _NEXT_HUE
    return is_near and not named.is_exact and min(vividness, wanted_vividness) > 0.2


def unlikeness(rgb: Rgb, named: Colour) -> float:
    (hue, lightness, _), (wanted_hue, wanted_lightness, vividness) = _tone(rgb), _tone(named.rgb)
    turn = abs((hue - wanted_hue + 180) % 360 - 180) / 120 if vividness >= 0.12 else 0
    return turn + abs(lightness - wanted_lightness)


_NEXT_HUE = 22  # degrees
_HUES = {
    "red": (-20, 14),
    "orange": (14, 44),
    "brown": (0, 45),
    "yellow": (40, 68),
    "green": (68, 178),
    "teal": (160, 195),
    "blue": (186, 252),
    "purple": (250, 310),
    "violet": (245, 310),
    "pink": (300, 358),
}


def _tone(rgb: Rgb) -> tuple[float, float, float]:
    hue, lightness, _ = colorsys.rgb_to_hls(*(level / 255 for level in rgb))
    return 360 * hue, lightness, (max(rgb) - min(rgb)) / 255


def contrast_ratio(first: Rgb, second: Rgb) -> float:
    """As WCAG defines it: from 1 to 21."""
    darker, lighter = sorted((_luminance(first), _luminance(second)))
    return (lighter + 0.05) / (darker + 0.05)


def legible_on(ground: Rgb) -> Rgb:
    white = (255, 255, 255)
    return white if contrast_ratio(white, ground) >= 3 else (17, 17, 17)


def _luminance(rgb: Rgb) -> float:
    red, green, blue = (c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in rgb)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
