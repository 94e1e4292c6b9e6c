"""Stats, avatars, fields and lists of people, named as a designer names them."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from nbretouch import InvalidRequestError, find

from support.drawn_pages import CARD, edit, rows_of, unlike
from support.pictures import difference

TINTED = "<body style='background:#eef'>"
FIELD = "display:block; width:300px; margin:6px 0 14px; padding:9px; font:inherit; border:1px solid %s"


def stats(colour="#111", figures=("$ 1,345", "23", "150GB")):
    cards = (
        f"<div style='{CARD}; width:130px'><div style='color:#777'>{label}</div>"
        f"<div style='font-size:30px; color:{colour}'>{figure}</div></div>"
        for label, figure in zip(("Revenue", "Errors", "Storage"), figures, strict=True)
    )
    return f"{TINTED}<p>Report 12 of 40<div style='display:flex; gap:20px'>{''.join(cards)}"


def test_the_stat_numbers_are_the_large_ones_by_a_label(draw):
    source = draw(stats())
    assert unlike(edit(source, "make the KPI numbers #15803d"), draw(stats("#15803d"))) < 0.0005
    assert [each.text for each in find(source, "the stat labels")] == ["Revenue", "Errors", "Storage"]


def test_a_figure_is_replaced_with_its_currency_sign(draw):
    edited = edit(draw(stats()), "change the Revenue number to $ 9,000")
    assert rows_of(edited)[-1].replace(" ", "") == "$9,00023150GB"


def test_a_stat_is_removed_with_its_figure(draw):
    assert rows_of(edit(draw(stats()), "remove the Errors stat"))[1] == "Revenue Storage"


def form(border="#bbb", fill="#fff"):
    return (
        f"<div style='{CARD}; width:340px'>City<input style='{FIELD % border}' value='Lyon'>"
        f"Notes<textarea style='{FIELD % border}; height:80px; resize:none; background:{fill}'>"
        "Ring twice</textarea><input type=checkbox style='width:16px; height:16px'> Send a copy</div>"
    )


def test_a_text_area_is_a_field_and_goes_by_its_label(draw):
    source = draw(form(), 440, 340)
    assert len(find(source, "the fields")) == 2
    edited = edit(source, "make the Notes box #fde68a")
    assert (difference(edited, draw(form(fill="#fde68a"), 440, 340)) > 40).mean() < 0.002


def test_the_field_borders_are_those_of_every_field(draw):
    edited = edit(draw(form(), 440, 340), "make the field borders #dc2626")
    assert unlike(edited, draw(form("#dc2626"), 440, 340)) < 0.002


def test_the_checkbox_is_the_small_square_before_some_words(draw):
    source = draw(
        f"<div style='width:34px; height:34px; border-radius:50%; background:#222'></div>{form()}", 440, 380
    )
    (found,) = find(source, "the checkbox")
    assert found.box[2] - found.box[0] == pytest.approx(32, abs=3)


def test_only_toggles_that_are_on_take_a_new_colour(draw):
    def toggles(colour):
        return "".join(
            f"<div style='display:flex; gap:40px; margin:18px'><span style='width:90px'>{name}</span>"
            f"<div style='width:44px; padding:2px; border-radius:12px; background:{track}'>"
            f"<div style='width:20px; height:20px; border-radius:50%; background:#fff; margin-left:{left}px'>"
            "</div></div></div>"
            for name, track, left in (("Alerts", colour, 24), ("Sounds", "#ccc", 0), ("Backups", colour, 24))
        )

    edited = edit(draw(toggles("#2563eb"), 320, 200), "make the toggles #16a34a")
    assert unlike(edited, draw(toggles("#16a34a"), 320, 200)) < 0.0005


def members(names):
    rows = (
        "<div style='display:flex; gap:20px; margin:14px 0'>"
        "<div style='width:36px; height:36px; border-radius:50%; background:#88a'></div>"
        f"<div style='width:150px'>{name}<div style='font-size:12px; color:#777'>Available</div></div>"
        "<div style='width:28px; height:28px; margin-top:10px; border:2px solid #3b8; border-radius:50%'>"
        "</div></div>"
        for name in names
    )
    return f"{TINTED}<div style='{CARD}; width:280px; height:240px'><h3>Team</h3>{''.join(rows)}"


@pytest.mark.parametrize("prompt", ["remove the Ben Okafor row", "remove Ben Okafor from the team"])
def test_a_member_is_removed_with_the_icon_at_the_far_end_of_the_row(draw, prompt):
    source = draw(members(["Ada Lind", "Ben Okafor", "Cyd Moreau"]), 380, 340)
    truth = draw(members(["Ada Lind", "Cyd Moreau"]), 380, 340)
    assert unlike(edit(source, prompt).crop((0, 0, 760, 540)), truth.crop((0, 0, 760, 540))) < 0.0005


@pytest.fixture(scope="module")
def profile(draw):
    """A round portrait that lies half on a cover photograph, above a name."""
    page = draw(
        "<h2 style='margin-top:240px; text-align:center'>Ada Lind</h2><p>Writes about looms<p>Lives in Lyon",
        400,
        400,
        1,
    )
    chance = np.random.default_rng(1)

    def photograph(size, low, high):
        return Image.fromarray(chance.integers(low, high, (14, 14, 3), np.uint8)).resize(size, Image.BICUBIC)

    page.paste(photograph((360, 140), 150, 250), (20, 20))
    ImageDraw.Draw(disc := Image.new("L", (480, 480))).ellipse((0, 0, 479, 479), 255)
    page.paste(photograph((120, 120), 0, 120), (140, 100), disc.resize((120, 120), Image.LANCZOS))
    return page


def test_a_portrait_on_a_cover_photograph_is_the_avatar(profile):
    (avatar,) = find(profile, "the avatar")
    assert tuple(avatar.box) == pytest.approx((140, 100, 260, 220), abs=3)


def test_the_name_is_the_one_by_the_avatar_but_names_are_not_guessed(profile):
    assert rows_of(edit(profile, 'change the name to "Cyd Moreau"'))[-3] == "Cyd Moreau"
    with pytest.raises(InvalidRequestError, match="could not be found"):
        edit(profile, "blur the names")


def test_the_sidebar_icons_are_not_the_sidebar_that_says_icons(draw):
    def sidebar(colour):
        mark = f"<i style='width:14px; height:14px; border:2px solid {colour}; border-radius:4px'></i>"
        entries = (
            f"<div style='display:flex; gap:14px; margin:22px'>{mark}{name}</div>"
            for name in ("Home", "Icons", "Maps", "Tables")
        )
        return (
            "<style>body{margin:0!important; background:#eef}</style>"
            "<h1 style='position:fixed; left:240px'>Overview</h1>"
            f"<div style='position:fixed; width:170px; height:100%; background:#fff'>{''.join(entries)}</div>"
        )

    edited = edit(draw(sidebar("#666"), 800, 400), "make the sidebar icons #dc2626")
    assert unlike(edited, draw(sidebar("#dc2626"), 800, 400)) < 0.0002
