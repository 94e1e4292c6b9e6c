"""Edits compared with what Chromium draws when the page itself is changed."""

import json
from pathlib import Path

import pytest
from PIL import Image

from nbretouch._core.geometry import Box
from nbretouch._editor.typesetting import fonts

from support.mockup_pages import CHANGES, as_jpeg, changed_box, compare, error_left, render
from support.on_images import edit_picture

SCREENS = Path(__file__).parents[3] / "shared/samples/screens"
MOST_ERROR = {"recolour": 0.2, "remove": 0.3, "replace": 0.45, "reflow": 0.45}


def failures(source, rendering, changes, scale):
    for change in changes:
        edited = edit_picture(source, [change.prompt], None)
        error, strays = compare(source, edited.image, rendering, change, scale)
        if error > MOST_ERROR[change.kind] or strays or edited.warnings:
            yield change.name, round(error, 2), strays, edited.warnings


@pytest.mark.parametrize(
    ("font", "theme", "scale", "also_as_jpeg"),
    [
        ("Inter", "light", 2, False),
        ("Source Serif 4", "dark", 2, True),
        ("Roboto", "warm", 1.5, True),
        ("Open Sans", "light", 1, False),
    ],
)
def test_every_change_on_the_mockup_page(browser, font, theme, scale, also_as_jpeg):
    rendering = render(browser, font, theme, scale)
    assert not list(failures(rendering.before, rendering, CHANGES, scale))
    if also_as_jpeg:
        assert not list(failures(as_jpeg(rendering.before), rendering, CHANGES, scale))


@pytest.fixture
def no_system_fonts(monkeypatch):
    monkeypatch.setattr(fonts, "_installed_files", list)
    fonts.families.cache_clear()
    yield
    fonts.families.cache_clear()


def test_packaged_fonts_are_enough(browser, no_system_fonts):
    changes = [
        change for change in CHANGES if change.name in ("replace bold", "replace italic", "replace cell")
    ]
    rendering = render(browser, "Arimo", "dark", 2, changes)
    assert not list(failures(rendering.before, rendering, changes, 2))


def test_only_likely_fonts_are_opened(tmp_path, monkeypatch, no_system_fonts):
    files = [tmp_path / f"Ornament{number}-Regular.ttf" for number in range(5000)] + [
        tmp_path / "arialbd.ttf"
    ]
    opened = []
    monkeypatch.setattr(fonts, "_installed_files", lambda: files)
    monkeypatch.setattr(fonts, "_faces", lambda path: opened.append(path) or [])
    fonts.families()
    assert [path.name for path in opened if path.parent == tmp_path] == ["arialbd.ttf"]


@pytest.mark.skipif(not SCREENS.is_dir(), reason="the sample screens are not here")
@pytest.mark.parametrize("name", ["dashboard.png", "terminal.png", "mobile.png"])
def test_the_sample_screens(name):
    source = Image.open(SCREENS / name).convert("RGB")
    for edit in json.loads((SCREENS / "truth.json").read_text(encoding="utf-8"))[name]["edits"]:
        box, expected = Box(*edit["box"]), source.copy()
        expected.paste(Image.open(SCREENS / edit["expected"]), box)
        edited = edit_picture(source, [edit["prompt"]], None).image
        changed = changed_box(source, edited)
        assert changed.clipped(box) == changed, edit["prompt"]
        # The samples were drawn with another release of their font, so new letters drift by a few pixels.
        softness, most = (6, 0.3) if edit["new_text"] else (1, 0.02)
        assert error_left(source, edited, expected, box, softness) < most, edit["prompt"]
