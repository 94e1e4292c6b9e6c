"""Requests as people first type them, on headlines over photographs, cards, forms and lists."""

import numpy as np
import pytest

from nbretouch import InvalidRequestError, find
from nbretouch._core.geometry import Box

from support.drawn_pages import CARD, ROW, TINTED, edit, misread, portrait, rows_of, unlike
from support.on_images import read_text
from support.pictures import difference

STRIPES = "repeating-linear-gradient(80deg, #0000, #0007 40px)"


def hero(*lines):
    words = "".join(f"<div>{line}</div>" for line in lines)
    return (
        f"<div style='position:absolute; inset:0; overflow:hidden; filter:brightness(.6)'>"
        f"{portrait(5, 700)}</div><div style='position:absolute; inset:0; background:{STRIPES}'></div>"
        f"<div style='position:relative; color:#fff; font:700 34px/44px Inter; margin:30px'>{words}</div>"
    )


def test_a_headline_on_a_photograph_is_replaced_whole(draw):
    source = draw(hero("Find your next", "favourite place", "to stay"), 700, 300, 1)
    assert rows_of(edit(source, 'change the headline to "Travel light"')) == ["Travel light"]


def test_a_line_on_a_photograph_is_fitted_to_its_letters_and_joined(draw):
    source = draw(hero("Find your place"), 700, 200, 1)
    rows, columns = np.nonzero(np.asarray(source).min(axis=2) > 220)
    ink = Box(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
    cut = ink.left + round(0.28 * ink.width)  # between the first two words
    loose = ink.grown(0, 8)
    scene = misread(source, ("Find", loose._replace(right=cut)), ("your place", loose._replace(left=cut + 6)))
    (line,) = scene.lines
    assert line.text == "Find your place"
    assert np.abs(np.subtract(line.box, ink)).max() <= 2


def test_the_sides_of_a_button_are_no_brackets(draw):
    style = "display:inline-block; padding:8px; border:1px solid #26e; color:#26e"
    source = draw(f"<div style='{style}'>Follow</div>", 140, 80, 1)
    right = np.flatnonzero((np.asarray(source).min(axis=2) < 200).any(axis=0))[-1]
    assert misread(source, ("[ Follow ]", Box(18, 33, right + 2, 45))).lines[0].text == "Follow"


def test_real_brackets_stay(draw):
    source = draw("[ Follow ]", 140, 80, 1)
    assert misread(source, ("[ Follow ]", Box(20, 23, 94, 38))).lines[0].text == "[ Follow ]"


def stats(*cards):
    return f"{TINTED}<div style='{ROW % 24}'>" + "".join(
        f"<div style='width:200px; background:{colour}; color:#fff'><div style='padding:12px'>"
        f"<b style='font-size:38px'>{figure}</b><br>{label}</div>"
        "<div style='background:#0002; padding:4px; text-align:center'>More</div></div>"
        for figure, label, colour in cards
    )


ORDERS, VISITORS = (150, "New Orders", "#00a65a"), (65, "Visitors", "#dd4b39")


def test_a_tile_goes_with_its_foot(draw):
    edited = edit(draw(stats(ORDERS, VISITORS), 760, 500), "swap the New Orders and Visitors tiles")
    assert unlike(edited, draw(stats(VISITORS, ORDERS), 760, 500)) < 0.001


def test_the_darker_foot_of_a_card_takes_its_new_colour(draw):
    edited = edit(draw(stats(ORDERS, VISITORS), 760, 500), "make the New Orders card #6633cc")
    assert unlike(edited, draw(stats((150, "New Orders", "#6633cc"), VISITORS), 760, 500)) < 0.001


def posts(*seeds):
    return f"<style>html{{background:#eef1f6}}</style><div style='{ROW % 24}'>" + "".join(
        f"<div style='width:180px; background:#fff; line-height:0; outline:1px solid #ccd'>"
        f"{portrait(seed, 180)}"
        f"<div style='padding:14px; line-height:24px'><b>Story {seed}</b><br>Read it now</div></div>"
        for seed in seeds
    )


def test_a_card_under_a_photograph_is_one_card(draw):
    source = draw(posts(1, 2, 3), 800, 420, 1)
    assert [photo.box[3] for photo in find(source, "the photos")] == pytest.approx([200] * 3, abs=2)
    edited = edit(source, "swap the first and second cards in the top row")
    assert unlike(edited, draw(posts(2, 1, 3), 800, 420, 1)) < 0.002


def form(*hints):
    line = "border-bottom:1px solid #aaa; padding:8px 0; margin:26px 0; color:#777"
    fields = "".join(f"<div style='{line}'>{hint}</div>" for hint in hints)
    return f"{TINTED}<div style='{CARD}; width:260px; height:300px'>{fields}"


@pytest.mark.parametrize(
    ("prompt", "hints"),
    [
        ("remove the Company field", ["Town", "Phone", "Website"]),
        ("put the Website field above Town", ["Company", "Website", "Town", "Phone"]),
    ],
)
def test_a_field_may_have_only_a_line_under_it(draw, prompt, hints):
    assert rows_of(edit(draw(form("Company", "Town", "Phone", "Website"), 360, 400), prompt)) == hints


def test_closing_the_gap_of_a_lone_banner_brings_up_what_is_below(draw):
    def page(banner):
        return f"{TINTED}{banner}<div style='{CARD}; width:400px'><h3>Sales</h3>Up by a tenth</div>"

    banner = "<div style='background:#cde; padding:12px; width:410px; margin-bottom:20px'>Need help? Ask us"
    edited = edit(draw(page(f"{banner}</div>"), 520, 400), "remove the blue banner and bring Sales up")
    assert unlike(edited, draw(page(""), 520, 400)) < 0.001


def test_a_card_that_runs_off_the_foot_still_does_when_it_moves_up(draw):
    def card(title, lines):
        style = f"{CARD}; width:300px; margin-bottom:20px"
        return f"<div style='{style}'><h3>{title}</h3>{'<p>A line' * lines}</div>"

    source = draw(f"{TINTED}{card('Profile', 1)}{card('History', 9)}", 800, 388, 1)
    edited = edit(source, "remove the Profile card and close the gap")
    assert rows_of(edited)[0] == "History"
    assert np.array_equal(np.asarray(edited)[-4:, 24:350], np.asarray(source)[-4:, 24:350])


CONTACT = (
    "<h3>Ada Byron</h3><p>Email Address: ada@example.org<p>VAT Number: FRB1235476"
    "<h3>About me</h3><p style='margin:0'>I write about engines and about the<br>numbers that they work on."
    "<p>Copyright Harbour 2023"
)


@pytest.mark.parametrize(
    ("prompt", "gone", "kept"),
    [
        ("hide Ada Byron's name, email and VAT number", ["Byron", "ada@", "FRB"], ["Email", "VAT"]),
        ("update the copyright year to 2031", ["2023"], ["Copyright Harbour 2031"]),
        ("remove the About me paragraph", ["engines", "numbers"], ["About me"]),
        ("can the About me heading be 20% bigger?", ["20%"], ["About me"]),
    ],
)
def test_a_label_names_what_it_stands_by(draw, prompt, gone, kept):
    shown = "\n".join(rows_of(edit(draw(CONTACT, 420, 340), prompt)))
    assert [words for words in gone + kept if words in shown] == kept


def menu(*entries):
    links = "".join(f"<div style='padding:10px'>{entry}</div>" for entry in entries)
    bar = "position:absolute; inset:0 auto 0 0; width:170px; padding:14px; background:#234; color:#fff"
    return f"<div style='{bar}'>{links}</div>"


@pytest.mark.parametrize(
    ("prompt", "entries"),
    [
        ("swap Forms and Tables in the sidebar", ["Home", "Tables", "Charts", "Forms"]),
        ("add a folder called Archive under Charts", ["Home", "Forms", "Charts", "Archive", "Tables"]),
        ("remove Charts from the menu, no gap left behind", ["Home", "Forms", "Tables"]),
    ],
)
def test_a_menu_is_changed_in_everyday_words(draw, prompt, entries):
    assert rows_of(edit(draw(menu("Home", "Forms", "Charts", "Tables"), 700, 360), prompt)) == entries


def test_things_beside_several_others_do_not_take_those_along(draw):
    with pytest.raises(InvalidRequestError):
        edit(draw(menu("Home", "Forms", "Charts"), 700, 300), "remove the arrows next to Home and Forms")


def test_a_badge_goes_into_the_corner_that_was_named(draw):
    source = draw(posts(1), 500, 320, 1)
    edited = edit(source, 'add a "SALE" tag at the bottom left of the photo')
    rows, columns = np.nonzero((np.asarray(edited) != np.asarray(source)).any(axis=2))
    assert 20 < columns.min() < 32
    assert 188 < rows.max() < 200


def labelled(**values):
    field = "display:block; width:300px; margin:6px 0 14px; padding:9px; font:inherit; border:1px solid #bbb"
    return "".join(f"{label}<input style='{field}' value='{value}'>" for label, value in values.items())


@pytest.mark.parametrize(
    ("prompt", "rows"),
    [
        ("change the username to Sam", ["Username", "Sam", "Address", "12 Quay Street"]),
        ("black out what's typed in the Address field", ["Username", "michael23", "Address"]),
        ("hide the text in the Address field", ["Username", "michael23", "Address"]),
        ("change the Address value to Leeds", ["Username", "michael23", "Address", "Leeds"]),
    ],
)
def test_what_is_in_a_field_is_not_its_label(draw, prompt, rows):
    source = draw(labelled(Username="michael23", Address="12 Quay Street"), 400, 200)
    assert rows_of(edit(source, prompt)) == rows


def features(*names):
    disc = "width:70px; height:70px; border-radius:50%; margin:auto; background:"
    colours = {"Shop": "#f59e0b", "Design": "#2563eb", "Safety": "#16a34a"}
    return "<div style='display:flex; text-align:center'>" + "".join(
        f"<div style='width:240px'><div style='{disc}{colours[name]}'></div><h3>{name}</h3>"
        f"All about {name.lower()},<br>in two short lines.</div>"
        for name in names
    )


def test_a_column_with_no_frame_goes_with_its_icon(draw):
    edited = edit(draw(features("Shop", "Design", "Safety"), 760, 240), "swap the Shop and Safety columns")
    assert unlike(edited, draw(features("Safety", "Design", "Shop"), 760, 240)) < 0.004


def test_a_headline_does_not_take_in_the_line_under_it(draw):
    source = draw("<div style='font-size:60px'>Showcase</div>Launch your landing page today", 400, 150, 1)
    headline, small = (line.box for line in read_text(source))
    texts = ("Showcase", headline._replace(bottom=small.bottom)), ("Launch your landing page today", small)
    scene = misread(source, *texts, ("More", small.moved(0, 25)))
    assert scene.lines[0].box.bottom == pytest.approx(headline.bottom, abs=2)


def test_rows_that_start_at_the_edge_of_the_picture_can_be_measured(draw):
    rows = "".join(
        f"<div style='margin-left:15px; padding:12px 0; border-bottom:1px solid #ccc'>{name}</div>"
        for name in ("About", "Services", "History")
    )
    sheet = "<div style='margin:40px 0 0 -20px; width:320px; background:#fff'>"
    source = draw(f"<style>html{{background:#eee}}</style>{sheet}{rows}", 700, 400, 1)
    assert all(element.box[0] >= 0 for element in find(source))
    assert rows_of(edit(source, "change Services to Prices")) == ["About", "Prices", "History"]


def test_several_buttons_that_grow_keep_their_gap(draw):
    def buttons(zoom):
        style = f"zoom:{zoom}; padding:10px 20px; background:#2563eb; color:#fff"
        return f"<div style='{ROW % 4}; height:80px'><div style='{style}'>Save</div><div style='{style}'>Undo"

    edited = edit(draw(buttons(1), 400, 120), "make the Save and Undo buttons 50% bigger")
    first, second = (find(edited, f"the {label} button")[0].box for label in ("Save", "Undo"))
    assert second[0] - first[2] == pytest.approx(8, abs=1)


def test_a_new_background_leaves_a_card_with_a_grey_field_alone(draw):
    def page(colour):
        field = "<div style='background:#e3e3e3; padding:20px'>Harbour books</div>"
        card = f"<div style='background:#fff; padding:20px; width:260px'><p>Company</p>{field}</div>"
        return f"<style>html{{background:{colour}}}</style>{card}"

    edited = edit(draw(page("#f4f3ef"), 700, 500, 1), "make the beige page background #bbccff")
    assert (difference(edited, draw(page("#bbccff"), 700, 500, 1)) > 20).mean() < 0.0002


def test_a_slightly_darker_background_leaves_the_colour_of_text(draw):
    source = draw("<h2 style='color:#d01a7a'>Grow fast</h2>", 400, 200)
    edited = edit(source, "make the background #e6e6e6")
    assert (np.asarray(edited) == (0xD0, 0x1A, 0x7A)).all(axis=2).sum() > 100


def test_a_part_of_a_thing_that_is_absent_does_not_stand_for_the_thing(draw):
    source = draw(f"{TINTED}<div style='{CARD}; width:300px'><h3>Sales</h3>Up by a tenth</div>", 500, 400)
    assert not find(source, "the chart legend")


def test_a_name_under_its_label_is_hidden_and_the_label_stays(draw):
    source = draw("<b>Skype</b><br>ada.byron<p><b>Town</b><br>Leeds", 300, 160)
    assert rows_of(edit(source, "redact the Skype name")) == ["Skype", "Town", "Leeds"]


def test_a_title_before_a_name_ends_no_sentence(draw):
    assert rows_of(edit(draw("Author Name", 400, 80), "Replace Author Name with Dr. Chen")) == ["Dr. Chen"]


def test_a_row_takes_its_bars_along(draw):
    def products(*names):
        rows = (
            f"<div style='padding:14px 0; border-bottom:1px solid #ddd'>{name}"
            f"<hr style='width:{20 * len(name)}px; margin:12px 0 0; border:2px solid #26e'></div>"
            for name in names
        )
        return f"{TINTED}<div style='{CARD}; width:300px'>{''.join(rows)}"

    edited = edit(draw(products("Phone", "Notebook", "Lamp"), 400, 300), "swap the Phone and Notebook rows")
    assert unlike(edited, draw(products("Notebook", "Phone", "Lamp"), 400, 300)) < 0.001


def test_a_large_letter_is_no_portrait_in_another_theme(draw):
    def page(ground, ink):
        return f"<style>html{{background:{ground}}}</style><p style='font-size:64px; color:{ink}'>Good room"

    edited = edit(draw(page("#1b1c1d", "#fff"), 1280, 800, 1), "light mode")
    assert unlike(edited, draw(page("#fff", "#111"), 1280, 800, 1)) < 0.0001
