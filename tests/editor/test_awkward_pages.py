"""Things that sit close together or touch, which is where an edit can leave pieces behind."""

import numpy as np
import pytest

from nbretouch._core.geometry import Box

from support.mockup_pages import as_jpeg, changed_box
from support.on_images import edit_picture

CHIP = "display:inline-block; font-size:12px; padding:3px 8px; border-radius:4px"
PILL = f"{CHIP}; border-radius:20px"
BUTTON = "display:inline-block; padding:12px 40px; border-radius:6px"
LINK = "font:15px Open Sans; color:#1d4ed8; text-decoration:underline"


def edit(image, *prompts):
    for prompt in prompts:
        image = edit_picture(image, [prompt], None).image
    return image


def difference(first, second):
    return np.abs(np.asarray(first, int) - np.asarray(second, int)).max(axis=2)


@pytest.mark.parametrize(
    ("style", "text", "scale"),
    [
        (LINK, "Save for later", 1),
        (LINK, "shipping policy", 1),
        (LINK, "shipping policy", 2),
        (LINK, "Privacy", 1.5),
        (LINK, "Log in", 2),
        (f"{LINK}; text-underline-offset:4px", "See more", 1.5),
        ("color:#999; text-decoration:line-through", "Last season", 1),
        ("font-family:'Source Serif 4'; border-bottom:1px dotted", "Modern times", 2),
    ],
)
def test_no_ink_is_left_of_text_with_a_line(draw, style, text, scale):
    page = f'<span style="{BUTTON}; background:#1f3a34; color:#fff; box-shadow:0 3px 8px #0004">Buy</span> '
    page += f'<span style="{style}">%s</span>'
    source, bare, short = (draw(page % words, 400, 90, scale) for words in (text, "", "Hi"))
    assert difference(edit(source, f'remove "{text}"'), bare).max() < 25  # the shadow is a guess there
    written = changed_box(bare, edit(source, f'replace "{text}" with "Hi"'), 40)
    assert written.width == pytest.approx(changed_box(bare, short, 40).width, abs=3 * scale)


@pytest.mark.parametrize(("scale", "quality"), [(1, None), (1.5, 75), (2, 75)])
def test_a_pale_badge_moves_and_goes_in_one_piece(draw, scale, quality):
    page = "<style>body { background:#faf7f2; font-family:Open Sans !important }</style>"
    page += '<b style="font-size:24px">€18.50</b> '
    page += f'<s>€22.00</s> <span style="{CHIP}; background:#fee2e2; color:#b91c1c">SALE</span>'
    source = draw(page, 400, 80, scale)
    source = as_jpeg(source, quality) if quality else source
    edited = np.asarray(edit(source, "replace €18.50 with €9", "remove the SALE badge"), int)
    assert (edited[..., 0] - edited[..., 1] > 16).sum() == 0


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize(
    ("style", "old", "new"),
    [
        ("background:#dc3545; color:#fff", "27", "8"),
        ("border:1px solid; color:#16803c", "Preview", "Live"),
        ("border:1px solid; color:#dc2626; padding:2px 10px", "bug", "fix"),
    ],
)
def test_a_badge_beside_a_heading_is_an_element_of_its_own(draw, style, old, new, scale):
    page = f'<span style="font-size:22px">Inbox</span> <span style="{PILL}; {style}%s">{old}</span>'
    source, bare = (draw(page % more, 300, 70, scale) for more in ("", "; visibility:hidden"))
    assert difference(edit(source, f'remove "{old}"'), bare).max() < 12
    expected = draw(page.replace(f">{old}<", f">{new}<") % "", 300, 70, scale)
    edited = edit(source, f'replace "{old}" with "{new}"')
    assert changed_box(bare, edited, 40) == pytest.approx(changed_box(bare, expected, 40), abs=2 + scale)


def test_small_words_after_a_large_figure_keep_their_first_letter(draw):
    page = '<div><b>Starter</b></div><b style="font-size:30px">%s</b> '
    page += '<span style="font-size:14px">per month</span>'
    source, expected = (draw(page % price, 300, 110) for price in ("$12", "$4,725"))
    edited = edit_picture(source, ["replace $12 with $4,725"], None)
    assert not edited.warnings
    assert changed_box(source, edited.image, 60).right == pytest.approx(
        changed_box(source, expected, 60).right, abs=4
    )


def test_text_across_two_grounds_is_removed_with_a_warning(draw):
    page = '<div style="width:300px; padding:12px; text-align:center; background:'
    page += 'linear-gradient(90deg, #1f9fe4 50%%, #eee 0)">%s</div>'
    source, bare = (draw(page % text, 400, 90) for text in ("Uploading files", "&nbsp;"))
    edited = edit_picture(source, ["remove Uploading files"], None)
    assert (difference(edited.image, bare) > 40).sum() < 0.1 * (difference(source, bare) > 40).sum()
    assert [notice.code for notice in edited.warnings] == ["patched"]


def test_lettering_that_no_font_explains_gets_a_warning(draw):
    page = '<span style="font-size:30px">W<span style="font-size:18px">elcome</span> <b>home</b></span>'
    edited = edit_picture(draw(page, 400, 90), ['replace "Welcome home" with "Hello"'], None)
    assert "poor_match" in [notice.code for notice in edited.warnings]


def test_an_outlined_button_on_a_jpeg_stays_outlined(draw):
    page = f'<span style="{BUTTON}; border:2px solid; color:%s">Apply</span>'
    source, expected = (draw(page % colour, 300, 90, 1.5) for colour in ("#1f3a34", "purple"))
    assert (difference(edit(as_jpeg(source, 80), "make Apply purple"), expected) > 90).sum() < 20


@pytest.mark.parametrize("scale", [1, 2])
def test_dark_mode_keeps_a_light_outline_on_a_dark_bar(draw, scale):
    ring = "display:inline-block; border:1.5px solid; border-radius:20px; padding:6px 18px"
    bar = (
        f'<div style="background:#1f3a34; color:#fff; padding:14px"><span style="{ring}">Log in</span></div>'
    )
    source, inside = draw(bar, 1000, 560, scale), Box(24, 24, 400, 76).scaled(scale)
    assert edit(source, "dark mode").crop(inside).tobytes() == source.crop(inside).tobytes()


@pytest.mark.parametrize("scale", [1, 2, 3])
@pytest.mark.parametrize("fill", ["#2563eb", "#fff"])
def test_dark_mode_turns_no_shadow_into_a_glow(draw, fill, scale):
    page = "<style>body { background:#f2f2f7 }</style>"
    page += (
        f'<p style="{BUTTON}; margin:20px; height:200px; width:300px; background:{fill}; box-shadow:%s"></p>'
    )
    shaded, plain = (edit(draw(page % s, 640, 400, scale), "dark mode") for s in ("0 4px 12px #0005", "none"))
    below = Box(50, 268, 400, 300).scaled(scale)
    assert difference(shaded.crop(below), plain.crop(below)).max() < 8


def test_dark_mode_lightens_bold_text_on_a_card_inside_a_dark_page(draw):
    page = '<style>body { background:#312e81 }</style><div style="background:#fff; padding:30px">'
    source = draw(page + '<b style="font-size:28px; color:#000">Sign in</b></div>')
    was_ink = np.asarray(source).max(axis=2) < 10
    assert np.asarray(edit(source, "dark mode"))[was_ink].min() > 200
