"""What lies around an element must not be taken for a part of it, nor the other way round."""

import cv2
import numpy as np
import pytest
from PIL import Image

import nbretouch as nr
from nbretouch._core.geometry import Box
from nbretouch._editor.typesetting.font_match import match_font
from nbretouch._vision.scene.ground import inpaint
from nbretouch._vision.scene.scene import Scene

from support.mockup_pages import as_jpeg, changed_box, error_left
from support.on_images import edit_picture, find_element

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
    "the field that it is joined to": (
        f"""<div style="display:flex; width:340px"><div style="flex:1; border:1px solid #bbb; padding:7px">
        Your address</div><div style="{BUTTON}; border-radius:0; %s">Subscribe</div></div>""",
        LARGER,
        "make the Subscribe button 20% larger",
    ),
    "a sidebar beside a footer": (
        """<div style="position:fixed; inset:0; background:#eef0f6; padding:30px 130px">Nothing is due</div>
        <div style="position:fixed; inset:0 340px 0 0; background:#35c; color:#fff; padding:20px">Menu</div>
        <div style="position:fixed; inset:205px 0 0 100px; background:#fff; padding:7px; text-align:center;
        %s">Copyright Harbour Books</div>""",
        GONE,
        "remove the footer",
    ),
    "a speck beside a headline": (
        """<div style="position:fixed; left:50px; top:50px; width:4px; height:8px; background:#ddd"></div>
        <div style="font:bold 56px Arimo; text-align:center">%s</div>""",
        ("Clean Blog", "News"),
        'replace "Clean Blog" with "News"',
    ),
    "the feet of two figures": (
        f'<p>Inbox <span style="{BUTTON}; padding:3px 5px; font:bold 12px Arimo; %s">12</span></p>'
        "<p>Sent mail</p><p>Drafts</p>",
        ("", "color:#0000"),
        'remove the text "12"',
    ),
    "a thin shadow above large letters": (
        """<div style="padding:20px; background:linear-gradient(150deg,#79f,#55b)">
        <div style="font-size:40px; color:#fff; text-shadow:-1px -1px #0005; %s">A warm welcome</div>
        </div>""",
        GONE,
        'remove the text "A warm welcome"',
    ),
    "a stripe and a tile over its edge": (
        """<style>html{background:#eef0f6}</style><div style="margin:24px; width:260px; padding:0 20px 10px;
        display:flow-root; background:#fff; border-radius:6px; border-left:4px solid #e90; %s">
        <div style="margin-top:-12px; width:64px; height:64px; background:#2a6; border-radius:8px"></div>
        <p>New clients</p><p>Up this week</p></div>""",
        ("", "transform:translateX(40px)"),
        'move the "New clients" card 80 px right',
    ),
    "a faint badge in a line": (
        """<style>html{background:#f7f8f9}</style><b style="color:#55d">HARBOUR <span style="font-size:12px;
        padding:2px 4px; background:#f1f1fc; %s">DOCS</span></b><p>Getting started</p><p>Elements</p>""",
        GONE,
        'remove the "DOCS" badge',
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


def test_a_photograph_stays_as_it_was_beside_the_edges_that_stay(draw):
    source = np.array(draw(f'<span style="{BUTTON}; border-radius:0">Watch the video</span>', 300, 90))
    is_ground = np.ones(source.shape[:2], bool)
    is_ground[changed_box(source, np.full_like(source, 255)).slices] = False
    grain = np.random.default_rng(0).integers(0, 140, (18, 60, 3), np.uint8)
    source[is_ground] = cv2.resize(grain, (600, 180), interpolation=cv2.INTER_CUBIC)[is_ground]
    edited = edit_picture(Image.fromarray(source), ['replace "Watch the video" with "Watch it"']).pixels
    assert np.array_equal(edited[:, :150][is_ground[:, :150]], source[:, :150][is_ground[:, :150]])


def test_text_is_measured_to_a_fraction_of_a_pixel(draw):
    scene = Scene(np.asarray(draw('<u style="font:14px Arimo">Return to login page</u>', 300, 60)))
    setting = match_font(scene.root.texts[0].ink, "Return to login page")
    assert (setting.x, setting.style.size) == (pytest.approx(40, abs=0.3), pytest.approx(28, abs=0.06))


def test_a_chart_keeps_its_colours_on_a_recoloured_card(draw):
    card = """<style>html{background:#888}</style><div style="padding:16px; width:300px; background:%s">
    Monthly earnings<svg width="300" height="150"><path d="M0 150 V130 L100 70 200 90 300 10 V150"
    fill="#00000008"/><path d="M0 130 L100 70 200 90 300 10" fill="none" stroke="#4e73df" stroke-width="3"/>
    </svg></div>"""
    source, expected = (draw(card % fill, 440, 240) for fill in ("#fff", "#d3d3d3"))
    edited = edit_picture(source, ['make the "Monthly earnings" card #d3d3d3']).pixels
    assert (np.abs(edited - np.asarray(expected, int)).max(axis=2) > 25).mean() < 0.001


def test_the_lines_of_a_headline_are_not_left_in_different_sizes(draw):
    source = draw('<div style="font:bold 30px Inter">A plain<br>template for all of us<br>here</div>', 360)
    with pytest.raises(nr.InvalidRequestError, match="no room"):
        edit_picture(source, ['make "A plain template for all of us here" 30% larger'])


def test_a_field_keeps_its_own_border_where_a_button_lay_over_it(draw):
    page = f"""<div style="display:flex; width:340px"><div style="flex:1; border:1px solid #bbb; padding:7px">
    Your address</div><div style="{BUTTON}; margin-left:-1px; border-radius:%s">Subscribe</div></div>"""
    source, expected = (draw(page.replace("%s", radius), 440, 90) for radius in ("0", "99px"))
    assert not changed_box(
        edit_picture(source, ["make the Subscribe button a pill"]).image, expected, 70
    ).area


@pytest.mark.parametrize("prompt", ["move {} 40 px up", "make {} a pill"])
def test_a_button_that_the_picture_cuts_off_is_not_shown_as_whole(draw, prompt):
    source = draw(f'<p>Your plan</p><span style="{BUTTON}; padding:18px">Upgrade</span>', 300, 102)
    with pytest.raises(nr.InvalidRequestError, match="cuts it off"):
        edit_picture(source, [prompt.format("the Upgrade button")])


def test_the_page_beside_a_sidebar_does_not_go_on_under_its_foot(draw):
    page = """<style>html{background:#212529; color:#fff}</style><p style="color:#fff">Harbour</p>
    <div style="position:fixed; inset:56px 0 0 225px; background:#fff; padding:20px">Nothing is due</div>
    <div style="position:fixed; inset:530px 675px 0 0; background:#454c54; color:#fff; padding:12px; %s">
    Signed in as<br>Maria Keller</div>"""
    source, expected = (draw(page % css, 900, 600, 1) for css in GONE)
    assert not changed_box(edit_picture(source, ['remove the "Signed in as" box']).image, expected, 12).area


def test_the_letters_of_a_pale_badge_are_not_its_edge(draw):
    page = """<style>html{background:#f7f8f9}</style><b style="color:#55d">HARBOUR
    <span style="font-size:11px;
    padding:2px 4px; background:#f1f1fc; %s">DOCS</span></b><p>Getting started</p><p>Elements</p>"""
    source, bare = (draw(page % css, 440, 240, 1) for css in GONE)
    found, drawn = find_element(source, 'the "DOCS" badge'), changed_box(source, bare)
    assert tuple(found) == pytest.approx(tuple(drawn), abs=1)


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
