"""Buttons with shadows and glows, which must follow them as they do in a browser."""

import numpy as np
import pytest

from nbretouch._core.geometry import Box

from support.mockup_pages import changed_box, error_left
from support.on_images import edit_picture

BUTTON = "padding:10px 22px; border-radius:5px; background:#e11d48; color:#fff"
GLOW, CLOSE = "box-shadow:0 1px 20px 1px #e11d48", "box-shadow:0 3px 6px #e11d4877"
LAYERS = "box-shadow:0 2px 5px #0003, 0 6px 14px #0003"
STRIPES = "repeating-linear-gradient(#dde 0 9px, #eef 9px 18px)"
EDITS = {
    "make {} a pill": "border-radius:99px",
    "remove {} and leave the gap": "visibility:hidden",
    "move {} 30 px down": "transform:translateY(15px)",
    "make {} 20% larger": "transform:scale(1.2)",
}


def page(style, css="", ground="#f4f4f8", gap=50):
    return f"""<div style="display:flex; gap:{gap}px; padding:50px; background:{ground}">
    <div style="{BUTTON}; {style}; {css}">Upgrade</div>
    <div style="{BUTTON}; background:#334; {LAYERS}">Later</div></div>"""


def worst(first, second):
    return np.abs(np.asarray(first, int) - np.asarray(second, int)).max(axis=2)


@pytest.mark.parametrize("prompt", EDITS)
@pytest.mark.parametrize(("style", "gap"), [(GLOW, 50), (LAYERS, 16)])
def test_a_shadow_follows_its_button_and_leaves_the_next_one_its_own(draw, style, gap, prompt):
    source, expected = (draw(page(style, css, gap=gap), 400, 180) for css in ("", EDITS[prompt]))
    edited = edit_picture(source, [prompt.format("the Upgrade button")]).image
    assert error_left(source, edited, expected, Box.of_size(source.size), 2) < 0.2
    is_ground = np.asarray(expected)[..., 1] > 190
    assert (worst(edited, expected)[is_ground] > 14).mean() < 0.01


def test_what_lay_under_a_glow_is_still_there(draw):
    source, bare = (draw(page(GLOW, css, STRIPES), 400, 180) for css in ("", "visibility:hidden"))
    edited = edit_picture(source, ["remove the Upgrade button and leave the gap"]).image
    assert (worst(edited, bare) > 12).mean() < 0.005


@pytest.mark.parametrize(("style", "css"), [(CLOSE, "box-shadow:0 3px 6px #2563eb77"), (GLOW, "")])
def test_a_close_tinted_shadow_takes_the_new_hue_and_a_wide_glow_keeps_its_own(draw, style, css):
    source, expected = (draw(page(style, each), 400, 180) for each in ("", f"background:#2563eb; {css}"))
    edited = edit_picture(source, ["make the Upgrade button #2563eb"]).image
    assert (worst(edited, expected) > 14).mean() < 0.001


def test_a_white_button_on_white_is_known_by_its_shadow(draw):
    style = "background:#fff; color:#46d; box-shadow:0 4px 6px #32325d1c, 0 1px 3px #00000014"
    source, bare = (draw(page(style, css, "#fff"), 400, 180) for css in ("", "visibility:hidden"))
    edited = edit_picture(source, ["remove the Upgrade button and leave the gap"]).image
    assert not changed_box(edited, bare, 6).area
