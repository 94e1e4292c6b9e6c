"""What lies around an element must not be taken for a part of it, nor the other way round."""

import numpy as np
import pytest

from nbretouch._core.geometry import Box
from nbretouch._vision.scene.ground import inpaint
from nbretouch._vision.scene.scene import Scene

from support.mockup_pages import as_jpeg, changed_box, error_left
from support.on_images import edit_picture

BUTTON = "display:inline-block; padding:8px 16px; border-radius:6px; background:#2563eb; color:#fff"
ARROW = '<span style="display:inline-block; margin-left:4px; vertical-align:3px; border:4px solid #0000; '
ARROW += 'border-top-color:#111; border-bottom:0"></span>'
GONE, LARGER = ("", "opacity:0"), ("", "transform:scale(1.2)")

# Each is a page with a blank, what fills it before and after, and the prompt.
CASES = {
    "the foot of a card": (
        f"""<div style="width:300px; border:1px solid #ccc"><p style="margin:16px">Twelve new orders</p>
        <div style="background:#eee; padding:6px 16px">
        <span style="{BUTTON}; %s">Review</span></div></div>""",
        ("", "background:#7c3aed"),
        "make the Review button #7c3aed",
    ),
    "the foot of a banner": (
        f"""<div style="height:110px; margin:-20px -20px -18px; background:linear-gradient(90deg,#123,#534)">
        </div><center><span style="{BUTTON}; %s">Follow</span></center>""",
        GONE,
        "remove the Follow button",
    ),
    "a sidebar's shadow": (
        f"""<div style="position:fixed; inset:0; background:#f4f6f9"></div>
        <div style="position:fixed; inset:0 340px 0 0; background:#333; box-shadow:0 14px 28px #0008"></div>
        <div style="position:fixed; left:96px; top:80px; width:260px; text-align:center">
        <div style="{BUTTON}; display:block; %s">Back to Inbox</div>
        <div style="margin-top:16px; height:90px; background:#fff; border:1px solid #ddd"></div></div>""",
        GONE,
        'remove the "Back to Inbox" button',
    ),
    "its own shadow": (
        f"""<div style="text-align:right; margin:20px 4px"><span style="{BUTTON};
        box-shadow:0 2px 4px #3a3b4544; %s">Make a report</span></div>""",
        LARGER,
        'make the "Make a report" button 20% larger',
    ),
    "much padding": (
        f"""<center><span style="{BUTTON}; padding:24px 36px; font-size:12px">%s</span></center>""",
        ("GET STARTED", "JOIN"),
        'replace "GET STARTED" with "JOIN"',
    ),
    "a margin on one side": (
        f'<center><span style="{BUTTON}; margin-right:16px">%s</span></center>',
        ("Follow", "Send a message"),
        'replace "Follow" with "Send a message"',
    ),
    "a menu's arrow": (f"<p>%s{ARROW}</p>", ("Shop", "Customers"), 'replace "Shop" with "Customers"'),
    "an arrow that stays": (
        f'<p style="font-family:Arimo"><span style="%s">Blog</span>{ARROW}</p>',
        GONE,
        'remove the text "Blog"',
    ),
    "the padding of a card": (
        """<div style="border:1px solid #bbb; padding:48px; display:flex; justify-content:space-between">
        <b>Orders</b><span>%s</span></div>""",
        ("See all", "Open report"),
        'replace "See all" with "Open report"',
    ),
    "the dots of the next line": (
        """<div style="font:bold 70px/1 Arimo; %s">One wonder</div>
        <div style="font:bold 44px/40px Arimo; margin-top:-2px">mini is in</div>""",
        GONE,
        'remove "One wonder"',
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_edited_as_in_a_browser(draw, name):
    page, blanks, prompt = CASES[name]
    source, expected = (draw(page.replace("%s", blank), 440, 240) for blank in blanks)
    edited = edit_picture(source, [prompt]).image
    assert changed_box(source, edited, 12) == pytest.approx(changed_box(source, expected, 12), abs=5)
    assert error_left(source, edited, expected, Box.of_size(source.size), 3) < 0.3


def test_the_last_letters_keep_their_pixels_in_text_set_to_the_right(draw):
    page = '<div style="text-align:right; font-weight:700">%s</div>'
    source, expected = (draw(page % text, 300, 60) for text in ("Monthly totals", "Annual totals"))
    edited = edit_picture(source, ['replace "Monthly totals" with "Annual totals"']).image
    assert changed_box(source, edited).right <= changed_box(source, expected, 40).right + 4


@pytest.mark.parametrize(
    ("style", "texts"),
    [
        ("word-spacing:12px", ["Home", "About", "Shop"]),
        ("font-family:'JetBrains Mono'", ["Home About Shop"]),
        ("letter-spacing:3px", ["Home About Shop"]),
    ],
)
def test_the_links_of_a_menu_are_apart_and_spaced_words_are_not(draw, style, texts):
    scene = Scene(np.asarray(draw(f'<div style="{style}">Home About Shop</div>', 300, 60)))
    assert [text.text for text in scene.root.texts] == texts


def test_the_grain_of_a_photograph_is_not_compression(draw):
    words = "<p>Made for the open road</p>" * 3 + f'<span style="{BUTTON}">Find out more</span>'
    pixels = np.array(draw(f'<div style="color:#fff">{words}</div><style>html{{background:#654}}</style>'))
    is_ground = (pixels == pixels[0, 0]).all(axis=2)
    pixels[is_ground] += np.random.default_rng(0).integers(0, 4, (is_ground.sum(), 1), np.uint8)
    assert Scene(pixels).noise == 0 < Scene(np.asarray(as_jpeg(draw(words)))).noise


def test_a_large_hole_is_filled_smoothly_and_nothing_else_changes():
    ramp = np.tile(np.linspace(60, 180, 600).astype(np.uint8)[:, None], (300, 1, 3))
    hole = np.zeros(ramp.shape[:2], bool)
    hole[100:200, 100:500] = True
    filled = inpaint(np.where(hole[..., None], np.uint8(255), ramp), hole)
    assert np.array_equal(filled[~hole], ramp[~hole])
    assert np.abs(filled.astype(int) - ramp).max() < 12
