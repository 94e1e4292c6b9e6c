"""Text that changes the size of what holds it, and things that are joined to their neighbours."""

import numpy as np
import pytest

import nbretouch as nr
from nbretouch._core.geometry import Box

from support.mockup_pages import as_jpeg, changed_box, error_left
from support.on_images import edit_picture, find_element

BUTTON = "display:inline-block; padding:8px 16px; border-radius:6px; background:#2563eb; color:#fff"
SEGMENT = "float:left; padding:8px 16px; border:1px solid #bbb; margin-left:-1px; background:#f6f6f6"
SMALL = "display:inline-block; font:12px Arimo; padding:3px 5px; border:1px solid #ccc; border-radius:3px"
OLD = "Orders placed before noon leave our warehouse on the same day."
LONG = "Orders placed before noon on a working day leave our warehouse in Leeds on the same day, by van."


def card(text):
    return f"""<div style="width:260px; border:1px solid #bbb; border-radius:8px; padding:0 14px 14px">
    <p>{text}</p><span style="{BUTTON}">Track</span></div><p>Prices include tax</p>"""


def row(words, style=BUTTON, side="left", **css):
    each = (f'<span style="{style}; {css.get(word, "")}">{word}</span>' for word in words.split())
    return f'<div style="text-align:{side}">{" ".join(each)}</div>'


def search_bar(width, padding=16):
    field = f'<div style="{width}; padding:8px; border:1px solid #999; color:#777">Search</div>'
    button = f'<div style="{BUTTON}; padding:8px {padding}px">Find</div>'
    return f'<div style="display:flex; gap:10px; justify-content:end">{field}{button}</div>'


ROOMY = f"{BUTTON}; padding:17px 32px; font-size:12px; text-transform:uppercase"
CASES = {
    "flexible field": ("make the Find button 48 px wider", search_bar("flex:1"), search_bar("flex:1", 28)),
    "fixed field": (
        "make the Find button 48 px wider",
        search_bar("width:200px"),
        search_bar("width:200px", 28),
    ),
    "roomy capitals": (
        'replace "SEND" with "PUBLISH"',
        row("Send Cancel", ROOMY),
        row("Publish Cancel", ROOMY),
    ),
    "more lines": (f'replace "{OLD}" with "{LONG}"', card(OLD), card(LONG)),
    "fewer lines": (f'replace "{OLD}" with "Ships today."', card(OLD), card("Ships today.")),
    "flush right": (
        'replace "Send" with "Publish"',
        row("Draft Send", side="right"),
        row("Draft Publish", side="right"),
    ),
    "one width": (
        'replace "Settings" with "Go"',
        row("Back Settings", f"{BUTTON}; width:64px; text-align:center"),
        row("Back Go", f"{BUTTON}; width:64px; text-align:center"),
    ),
    "gap left": (
        'remove "Draft" and leave the gap',
        row("Draft annual report", ""),
        row("Draft annual report", "", Draft="opacity:0"),
    ),
    "breadcrumb": (
        'remove the text "Home"',
        row("Home / Orders / Returns", ""),
        row("Home / Orders / Returns", "", Home="opacity:0"),
    ),
    "segment gone": (
        "remove the Weekly button",
        row("Daily Weekly Monthly Yearly", SEGMENT),
        row("Daily Monthly Yearly", SEGMENT),
    ),
    "segment wider": (
        "make the Weekly button 48 px wider",
        row("Daily Weekly Monthly Yearly", SEGMENT),
        row("Daily Weekly Monthly Yearly", SEGMENT, Weekly="padding:8px 28px"),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_it_looks_as_the_browser_would_draw_it(draw, name):
    prompt, *pages = CASES[name]
    source, expected = (draw(page, 420, 260) for page in pages)
    edited = edit_picture(source, [prompt]).image
    assert changed_box(source, edited, 30) == pytest.approx(changed_box(source, expected, 30), abs=6)
    assert error_left(source, edited, expected, Box.of_size(source.size), 3) < 0.4


def test_a_letter_is_not_the_edge_of_a_small_button(draw):
    source, bare = (
        draw(row("Small Medium Large", SMALL, Small=css), 260, 60, 1) for css in ("", "opacity:0")
    )
    assert find_element(source, "the Small button") == changed_box(source, bare)


def touching(draw, css=""):
    joined = f'<div style="{BUTTON}; {css}">Send it now</div><br>'
    joined += f'<div style="{BUTTON}">Keep as a draft for later</div>'
    return draw(f'<div style="border:1px solid #bbb; padding:20px; width:300px">{joined}</div>', 420, 170)


@pytest.mark.parametrize(
    ("prompt", "css"), [("make {} red", "background:red"), ("remove {} and leave the gap", "opacity:0")]
)
def test_buttons_of_one_colour_that_touch_are_told_apart(draw, prompt, css):
    source = touching(draw)
    edited = edit_picture(source, [prompt.format('the "Send it now" button')]).image
    assert error_left(source, edited, touching(draw, css), Box.of_size(source.size), 2) < 0.1


def test_a_button_that_cannot_be_made_out_is_not_taken_for_its_label(draw):
    with pytest.raises(nr.InvalidRequestError, match="could be made out"):
        edit_picture(touching(draw, "padding:20px 16px"), ['make the "Send it now" button red'])


def test_a_word_whose_ground_darkens_goes_whole(draw):
    page = '<div style="padding:20px; font-size:20px; color:#555; '
    page += 'background:linear-gradient(90deg, #ade 58px, #59b 90px)">%s</div>'
    source, bare = (as_jpeg(draw(page % text, 300, 110), 90) for text in ("Totals", "&nbsp;"))
    assert not changed_box(edit_picture(source, ["remove Totals"]).image, bare, 40).area


def test_the_letters_that_stay_keep_their_pixels(draw):
    source = draw("<b>Monthly reports</b>", 300, 60)
    edited = edit_picture(source, ['replace "Monthly reports" with "Monthly totals"']).image
    assert changed_box(source, edited).left >= find_element(source, "Monthly").right


def test_text_in_two_colours_is_not_set_again_in_one(draw):
    source = draw('Read our <span style="color:#2563eb">privacy policy</span> first', 300, 60)
    with pytest.raises(nr.InvalidRequestError, match="several colours"):
        edit_picture(source, ['make "Read our privacy policy first" italic'])


def test_a_new_background_leaves_a_pale_badge_its_fill(draw):
    source = draw(f'<span style="{BUTTON}; background:#dcfce7; color:#166534">Verified</span>', 300, 90)
    assert edit_picture(source, ["make the background #ddd"]).image.getpixel((54, 70)) == (220, 252, 231)


def test_each_box_of_a_region_is_recoloured(draw):
    source = draw(
        '<div style="width:40px; height:40px; background:#2563eb"></div><p>Quarterly sales</p>', 300, 130
    )
    boxes = Box(40, 40, 120, 120), find_element(source, "Quarterly sales").grown(2)
    region = np.zeros(source.size[::-1], bool)
    for box in boxes:
        region[box.slices] = True
    edited = edit_picture(source, ["make them purple"], region).pixels
    assert all((np.abs(edited[box.slices] - np.array([128, 0, 128])).max(axis=2) < 9).any() for box in boxes)


def test_the_end_of_a_bar_grows_inwards_and_takes_its_icons_along(draw):
    dot = (
        '<span style="width:16px; height:16px; border-radius:8px; background:#333; margin-right:28px"></span>'
    )
    bar = '<div style="display:flex; align-items:center; padding-right:50px">'
    bar += '<span style="flex:1">Northwind</span>'
    bar += f'{dot}<span style="{BUTTON}; padding:8px %dpx">Upgrade</span></div>'
    source, expected = (draw(bar % padding, 800, 90, 1) for padding in (16, 28))
    edited = edit_picture(source, ["make the Upgrade button 24 px wider"]).image
    assert error_left(source, edited, expected, Box.of_size(source.size), 1) < 0.3


def test_buttons_centred_in_the_last_column_stay_centred(draw):
    page = '<div style="display:flex; gap:40px"><div style="width:300px">Recent activity<br>'
    page += "Nothing today<br><br>"
    page += '<br>Older posts</div><div style="flex:1"><p>Project files</p>%s</div></div>'
    source, expected = (
        draw(page % row("Add Report", side="center", Add=css), 740, 160, 1)
        for css in ("", "padding:8px 28px")
    )
    edited = edit_picture(source, ["make the Add button 24 px wider"]).image
    assert error_left(source, edited, expected, Box.of_size(source.size), 1) < 0.3


def test_a_bar_goes_with_what_sticks_out_of_it(draw):
    page = (
        '<div style="position:fixed; inset:0; background:#444; color:#fff; padding:20px">Night sounds</div>'
    )
    banner = """<div style="position:fixed; inset:auto 0 0; height:50px; background:#111; color:#fff">
    <p>Buy dog food today</p>
    <div style="position:absolute; top:-2px; right:9px; padding:9px; background:#ddd">"""
    source, bare = (draw(page + each, 400, 300, 1) for each in (banner, ""))
    assert not changed_box(edit_picture(source, ["remove the banner"]).image, bare, 40).area


def test_a_bold_line_over_plain_text_is_a_heading(draw):
    page = f"<h2>Your orders</h2><b>Delivery</b><p>{OLD}</p><b>Returns</b><p>Send it back within a month.</p>"
    source = draw(
        f'{page}<p>Prices include tax</p><span style="{BUTTON}; font-size:22px">Track</span>', 600, 340
    )
    assert [each.text for each in nr.find(source, "all headings")] == ["Your orders", "Delivery", "Returns"]


@pytest.mark.parametrize("is_one_box", [False, True])
def test_a_region_of_a_button_and_some_text_recolours_both(draw, is_one_box):
    source = draw(f'<span style="{BUTTON}">Track</span><p>Quarterly sales</p><p>Other words</p>', 300, 160)
    found = [nr.find(source, phrase)[0] for phrase in ("the Track button", "Quarterly sales")]
    region = tuple(Box.around(Box(*each.box) for each in found).grown(4)) if is_one_box else found
    edited = np.asarray(nr.edit(source, "make them green", region=region, model="local").image.convert("RGB"))
    for each in found:
        assert (np.abs(edited[Box(*each.box).slices] - np.array([0, 128, 0])).max(axis=2) < 9).mean() > 0.1


def test_small_print_is_a_word_of_its_own_without_a_space(draw):
    source = draw('Badges<span style="font-size:12px">links</span><p>Backlinks</p>', 300, 100)
    edited = edit_picture(source, ['make the text "links" red']).image
    red = draw('Badges<span style="font-size:12px; color:red">links</span><p>Backlinks</p>', 300, 100)
    assert changed_box(source, edited, 30) == pytest.approx(changed_box(source, red, 30), abs=2)
