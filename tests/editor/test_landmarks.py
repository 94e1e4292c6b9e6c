"""The parts that most pages have, found on one page that has them all."""

import numpy as np
import pytest
from PIL import Image

from nbretouch import InvalidRequestError, find
from nbretouch._core.geometry import Box

from support.mockup_pages import changed_box
from support.on_images import edit_picture, read_text
from support.pictures import difference, scene

STYLE = """<style>
body { margin:0 !important; background:#eef0f4; font-size:14px !important }
div, a, span { box-sizing:border-box }
.at { position:absolute } .card { background:#fff; border:1px solid #ccd; border-radius:6px; padding:12px }
.entry { padding:11px 16px; color:#ddd } .on { background:#2563eb; color:#fff; border-radius:5px }
</style>"""
ENTRIES = ("Overview", "Orders", "Customers", "Reports", "Billing", "Settings")
BOXES = {
    "sidebar": Box(12, 12, 172, 588),
    "Revenue": Box(190, 130, 400, 210),
    "Refunds": Box(420, 130, 630, 210),
    "Visits": Box(650, 130, 860, 210),
    "placeholder": Box(190, 230, 520, 430),
    "Notes": Box(540, 230, 860, 430),
}


def at(box, inner, more=""):
    place = f"left:{box.left}px; top:{box.top}px; width:{box.width}px; height:{box.height}px"
    return f"<div class=at style='{place}'><div style='height:100%; {more}' class=card>{inner}</div></div>"


def page(entries=ENTRIES, cards=("Revenue", "Refunds", "Visits")):
    menu = "".join(f"<div class='entry {'on' * (name == 'Orders')}'>{name}</div>" for name in entries)
    places = (BOXES[name] for name in ("Revenue", "Refunds", "Visits"))
    stats = (
        at(box, f"{name}<br><b style='font-size:22px'>{len(name)},400</b>")
        for name, box in zip(cards, places, strict=False)
    )
    head = "<div style='background:#dde3ee; margin:-12px -12px 12px; padding:12px'>Notes</div>"
    return "".join(
        [
            STYLE,
            at(BOXES["sidebar"], menu, "background:#222; border:0; padding:8px"),
            "<div class=at style='left:190px; top:16px'>Home / Shop / Orders today</div>",
            "<h1 class=at style='left:190px; top:28px; font-size:28px'>All that was sold<br>this"
            " quarter</h1>",
            *stats,
            at(
                BOXES["placeholder"],
                "330 x 200",
                "background:#c5cbd3; border:0; text-align:center; font-size:24px; line-height:176px",
            ),
            at(
                BOXES["Notes"],
                f"{head}<a style='color:#1d4ed8; text-decoration:underline'>Read the guide</a>",
            ),
            "<div class=at style='left:190px; top:560px'>Made in Lisbon</div>",
        ]
    )


@pytest.fixture(scope="module")
def shot(draw):
    return draw(page(), 880, 600, 1)


def edit(image, prompt, references=()):
    return edit_picture(image, [prompt], None, references).image


@pytest.mark.parametrize(
    ("phrase", "names"),
    [
        ("the sidebar", ["sidebar"]),
        ("the stat cards", ["Revenue", "Refunds", "Visits"]),
        ("the last stat card", ["Visits"]),
        ("the second card", ["Refunds"]),
        ("the placeholder image", ["placeholder"]),
        ("the Notes box", ["Notes"]),
    ],
)
def test_a_part_has_the_box_that_it_was_given(shot, phrase, names):
    boxes = [edge for each in find(shot, phrase) for edge in each.box]
    assert boxes == pytest.approx([edge for name in names for edge in BOXES[name]], abs=2)


@pytest.mark.parametrize(
    ("phrase", "texts"),
    [
        ("the title", ["All that was sold this quarter"]),
        ("the breadcrumb", ["Home / Shop / Orders today"]),
        ("the footer", ["Made in Lisbon"]),
        ("the active menu item", ["Orders"]),
        ("the menu items", list(ENTRIES)),
        ("the card headers", ["Notes"]),
        ("the links", ["Read the guide"]),
        ("the Refunds number", ["7,400"]),
    ],
)
def test_a_part_has_its_words(shot, phrase, texts):
    assert [each.text for each in find(shot, phrase)] == texts


def test_an_entry_leaves_its_menu_as_in_a_browser(draw, shot):
    truth = draw(page([name for name in ENTRIES if name != "Reports"]), 880, 600, 1)
    assert (difference(edit(shot, "remove Reports from the sidebar"), truth) > 60).mean() < 0.0005


def test_cards_trade_places_by_their_first_words(draw, shot):
    truth = draw(page(cards=("Visits", "Refunds", "Revenue")), 880, 600, 1)
    assert difference(edit(shot, "swap Revenue and Visits"), truth).max() < 30


def test_a_sidebar_does_not_follow_a_row_of_cards(shot):
    assert changed_box(shot, edit(shot, "remove the last stat card")).left > BOXES["sidebar"].right


def test_what_is_said_to_be_in_a_corner_must_be_there(shot):
    with pytest.raises(InvalidRequestError, match="could not be found there"):
        edit(shot, "remove the link in the bottom left")


def test_a_border_goes_and_its_card_stays(shot):
    edited = edit(shot, "remove the border from the Refunds card")
    assert edited.getpixel((500, 130)) == (255, 255, 255)
    assert "Refunds" in [line.text for line in read_text(edited)]


def test_a_gap_opens_by_what_is_asked(draw):
    lines = "<p>First things<p style='margin-top:%dpx'>Second thoughts<p>Third time"
    source, truth = (draw(lines % gap, 300, 200, 1) for gap in (16, 46))
    edited = edit(source, "add 30px of space between First things and Second thoughts")
    assert difference(edited, truth).max() < 30


def test_a_progress_bar_is_filled_as_in_a_browser(draw):
    bar = "Storage<div style='width:200px; background:#ddd'>"
    bar += "<div style='height:10px; width:%d%%; background:#e11'>"
    source, truth = (draw(bar % percent, 300, 90, 1) for percent in (30, 85))
    assert difference(edit(source, "set the progress bar to 85%"), truth).max() == 0


def test_a_font_is_changed_as_in_a_browser(draw):
    words = "<span style='font:24px %s'>Monthly overview</span>"
    source, truth = (draw(words % family, 320, 80) for family in ("Inter", '"JetBrains Mono"'))
    edited, blank = (
        edit(source, "set Monthly overview in a monospace font"),
        Image.new("RGB", source.size, "white"),
    )
    assert changed_box(blank, edited).width == pytest.approx(changed_box(blank, truth).width, rel=0.04)


def test_a_new_hero_picture_goes_under_its_words(draw):
    hero = "background:linear-gradient(100deg, #124, #357); color:#fff; padding:70px; font-size:34px"
    source = draw(
        f"{STYLE}<p>Acme<div style='{hero}'><b>Sail away</b></div><p>Our boats<p>Our crew", 640, 400, 1
    )
    dark = np.asarray(scene()) // 3
    edited = edit(source, "replace the hero image with this photo", [dark])
    assert (difference(edited, source)[60:100] > 10).mean() > 0.8
    assert [line.text for line in read_text(edited)] == ["Acme", "Sail away", "Our boats", "Our crew"]
