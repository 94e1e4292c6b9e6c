"""Icons that are known by their shape, drawn here in a font that the models owe nothing to."""

from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from nbretouch._imaging.masks import extent
from nbretouch._vision.query.nouns import SYMBOLS
from nbretouch._vision.query.phrases import parse_phrase
from nbretouch._vision.scene.symbols import scores_of, shapes_in

FONT = ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf", 48)
SHAPES = {"+": "plus", "✕": "cross", "☰": "menu", "⋮": "dots", "★": "star", "♥": "heart", "▶": "play"}
SHAPES |= {"✉": "envelope", "←": "left", "→": "right"} | dict.fromkeys("●■✈☂AO8", "")


def symbol_in(pixels):
    shapes = shapes_in(pixels)
    return " ".join(
        name for name in [*SYMBOLS, "envelope"] if name != "arrow" and scores_of([shapes], name) < [np.inf]
    )


@pytest.mark.parametrize("in_a_disc", [False, True])
@pytest.mark.parametrize(("glyph", "name"), SHAPES.items(), ids=[f"{ord(glyph):x}" for glyph in SHAPES])
def test_a_shape_has_its_name_or_none(glyph, name, in_a_disc):
    image = Image.new("RGB", (120, 120), "white")
    pen = ImageDraw.Draw(image)
    if in_a_disc:
        pen.ellipse((15, 15, 105, 105), "teal")
    pen.text((60, 60), glyph, "white" if in_a_disc else "#333", FONT, "mm")
    pixels = np.asarray(image)
    assert symbol_in(pixels[extent(pixels.min(axis=2) < 250).grown(3).slices]) == name


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("the hamburger menu icon", "menu"),
        ("the three dots", "dots"),
        ("the close button", "cross"),
        ("close", ""),
    ],
)
def test_an_icon_is_named_as_people_name_it(phrase, name):
    assert max(query.symbol for query in parse_phrase(phrase).readings) == name


def drawn(name):
    """Four times as large as it is shown, so that its edges are smooth."""
    image = Image.new("RGB", (160, 160), "white")
    pen = ImageDraw.Draw(image)
    if name == "house":
        pen.polygon([(80, 25), (140, 80), (122, 80), (122, 132), (38, 132), (38, 80), (20, 80)], "#333")
        pen.rectangle((68, 98, 92, 132), "white")
    elif name == "bin":
        pen.rectangle((66, 22, 94, 34), "#333")
        pen.rectangle((36, 32, 124, 44), "#333")
        pen.rounded_rectangle((44, 50, 116, 138), 8, "#333")
    elif name == "bell":
        pen.pieslice((44, 26, 116, 98), 180, 360, "#333")
        pen.polygon([(44, 62), (116, 62), (118, 96), (132, 116), (28, 116), (42, 96)], "#333")
        pen.pieslice((66, 108, 94, 138), 0, 180, "#333")
    elif name == "gear":
        turns = np.radians(np.arange(0, 360, 3))
        reach = np.where(np.cos(8 * turns) > 0, 58, 43)
        pen.polygon(list(zip(80 + reach * np.cos(turns), 80 + reach * np.sin(turns), strict=True)), "#333")
        pen.ellipse((60, 60, 100, 100), "white")
    return image


@pytest.mark.parametrize("side", [32, 64])
@pytest.mark.parametrize("name", ["house", "bin", "bell", "gear"])
def test_a_silhouette_has_its_name(name, side):
    pixels = np.asarray(drawn(name).resize((side, side), Image.Resampling.LANCZOS))
    assert symbol_in(pixels[extent(pixels.min(axis=2) < 200).grown(3).slices]) == name
