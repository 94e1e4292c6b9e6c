"""Naming and changing the parts of a page, with the browser's own drawing of each change as the truth."""

import numpy as np
import pytest

from nbretouch import InvalidRequestError, find
from nbretouch._core.trace import Move, Rearrangement
from nbretouch._editor.bystanders import check_bystanders
from nbretouch._vision.scene.scene import Scene

from support.drawn_pages import CARD, edit, rows_of
from support.mockup_pages import changed_box
from support.pictures import difference


def meter(colour, percent):
    fill = f"<div style='height:10px; width:{percent}%; background:{colour}'></div>"
    return f"<div style='width:240px; background:#e5e7eb; margin:6px 0 24px'>{fill}</div>"


def tabs(chosen):
    looks = "background:#0d6efd; color:#fff; border-radius:5px", "color:#555"
    return "".join(
        f"<span style='display:inline-block; padding:9px 16px; {looks[name != chosen]}'>{name}</span>"
        for name in ("Feed", "Timeline", "Settings")
    )


def test_a_progress_bar_keeps_its_empty_track(draw):
    page = "Storage used%s Monthly quota%s"
    source = draw(page % (meter("#10b981", 40), meter("#10b981", 75)), 320, 160, 1)
    truth = draw(page % (meter("#10b981", 40), meter("#7c3aed", 75)), 320, 160, 1)
    assert difference(edit(source, "make the quota progress bar #7c3aed"), truth).max() < 12
    assert [each.box[2] - each.box[0] for each in find(source, "the progress bars")] == [240, 240]


def test_another_tab_becomes_the_chosen_one(draw):
    source, truth = (draw(tabs(name), 380, 80) for name in ("Feed", "Settings"))
    assert (difference(edit(source, "make Settings the active tab"), truth) > 90).mean() < 0.004
    with pytest.raises(InvalidRequestError, match="already"):
        edit(source, "select the Feed tab")


def test_numbers_are_put_in_the_order_named(draw):
    source = draw(f"<div style='margin:30px'>{tabs('Feed')}</div>", 440, 140)
    first, both = (edit(source, f"number {names}") for names in ("Settings", "Settings and Timeline"))
    assert changed_box(first, both).right < changed_box(source, first).left
    assert difference(edit(first, "add the number 2 next to Timeline"), both).max() < 2


@pytest.mark.parametrize(
    "page",
    ["<p>Card holder: <b>%s</b>", "<div style='color:#777; font-size:13px'>Card holder</div><b>%s</b>"],
    ids=["after", "under"],
)
def test_to_change_what_a_label_names_is_to_change_its_value(draw, page):
    source = draw(page % "Jack Peterson", 320, 100)
    assert " ".join(rows_of(edit(source, 'change the card holder to "Jane Doe"'))).replace(":", "") == (
        "Card holder Jane Doe"
    )
    assert "Card holder" in rows_of(edit(source, "blur the card holder"))[0]
    assert "Peterson" in " ".join(rows_of(edit(source, 'rename the card holder to "Owner"')))


def test_a_card_is_found_by_its_words_in_any_order(draw):
    cards = (
        f"<div style='{CARD}; width:190px'>Earnings ({it})<h2>$400</h2></div>" for it in ("monthly", "annual")
    )
    source = draw(
        f"<body style='background:#eef'><div style='display:flex; gap:20px'>{''.join(cards)}", 520, 170, 1
    )
    assert [each.box[0] for each in find(source, "the annual earnings card")] == [264]
    assert not find(source, "the weekly earnings card")


def test_a_section_is_its_heading_and_what_follows(draw):
    parts = {"Education": "Two degrees in physics", "Location": "Near the harbour", "Skills": "Welding"}
    source = draw("".join(f"<h3>{head}</h3><p>{body}</p>" for head, body in parts.items()), 400, 360, 1)
    assert rows_of(edit(source, "remove the Location section")) == [
        "Education",
        "Two degrees in physics",
        "Skills",
        "Welding",
    ]


def test_a_post_is_all_between_its_rules(draw):
    posts = "<hr>".join(
        f"<b>{who}</b><p>Wrote about {what}</p>"
        for who, what in (("Ada", "looms"), ("Ben", "kites"), ("Cyd", "bees"))
    )
    edited = edit(draw(f"<div style='{CARD}'>{posts}</div>", 400, 340, 1), "delete Ben's post")
    assert rows_of(edited) == ["Ada", "Wrote about looms", "Cyd", "Wrote about bees"]


def test_the_hero_is_what_the_title_is_on(draw):
    page = "<div style='background:%s; color:#fff; padding:60px'><h1>Shop in style</h1></div>"
    page += "<style>body{margin:0!important}</style><p>Our products<p>Our story<p>Jobs"
    source, truth = (draw(page % colour, 640, 420, 1) for colour in ("#222", "#14532d"))
    assert difference(edit(source, "make the hero banner #14532d"), truth).mean() < 1


def test_what_is_to_be_kept_refuses_a_prompt_that_would_change_it(draw):
    button = "<span style='padding:10px 24px; margin:8px; background:#2563eb; color:#fff'>%s</span>"
    source = draw(button % "Save" + button % "Cancel", 320, 80)
    kept = edit(source, "make the Save button green but don't change the Cancel button")
    assert difference(kept, edit(source, "make the Save button green")).max() == 0
    with pytest.raises(InvalidRequestError, match="would change"):
        edit(source, "make all buttons green, but keep the Cancel button as it is")


def test_fields_side_by_side_make_room_together(draw):
    def field(hint, width):
        return (
            f"<div style='{CARD}; padding:10px; color:#777; width:{width}px; margin-bottom:14px'>{hint}</div>"
        )

    pair = f"<div style='display:flex; gap:18px'>{field('Password', 160)}{field('Repeat it', 160)}</div>"
    edited = edit(draw(field("Email", 360) + pair, 440, 240, 1), 'add a "Phone" field under the Email field')
    assert rows_of(edited) == ["Email", "Phone", "Password Repeat it"]


def test_a_thumbnail_does_not_take_the_place_of_another(draw):
    rows = [
        "<div style='display:flex; gap:14px; margin-bottom:12px'><div style='width:60px;"
        f" height:60px; background:conic-gradient({colour}, #fc0, #111, {colour})'></div>{name}</div>"
        for colour, name in (("#c33", "Morning news"), ("#36c", "Evening talk"), ("#393", "Night music"))
    ]
    source = draw("".join(rows), 320, 260, 1)
    assert changed_box(source, edit(source, "remove the picture next to Morning news")).bottom < 90


def test_the_page_is_not_its_header_and_footer(draw):
    bar = "<div style='height:40px; background:#222'></div>"
    page = f"<style>body{{margin:0!important; background:%s}}</style>{bar}<p style='height:128px'>Plans{bar}"
    source, truth = (draw(page % colour, 640, 240, 1) for colour in ("#f1f3f5", "#fef9c3"))
    assert difference(edit(source, "make the page background #fef9c3"), truth).mean() < 1


def test_a_blurred_avatar_stays_round(draw):
    face = (
        "background:conic-gradient(#c96, #421, #eca, #258, #c96); border-radius:50%; width:48px; height:48px"
    )
    source = draw(
        f"<div style='display:flex; gap:10px; align-items:center'><div style='{face}'></div>Ada King</div>",
        300,
        100,
        1,
    )
    changed = difference(edit(source, "blur the avatar"), source) > 8
    assert changed[30:58, 30:58].mean() > 0.5
    assert not np.any(changed[20:23, 20:23])


def alerts(*names):
    fills = {"saved": "#16a34a", "paused": "#dde1e6", "failed": "#4b5563", "late": "#dc2626"}
    strip = "<div style='background:%s; color:%s; padding:12px; margin-bottom:10px'>"
    strip += "The job is %s, as of today</div>"
    return "".join(strip % (fills[name], "#111" if name == "paused" else "#fff", name) for name in names)


@pytest.mark.parametrize(
    ("phrase", "gone"), [("light grey", "paused"), ("dark grey", "failed"), ("last", "late")]
)
def test_an_alert_is_chosen_by_its_colour_or_place(draw, phrase, gone):
    names = ["saved", "paused", "failed", "late"]
    source, truth = (draw(alerts(*each), 520, 280, 1) for each in (names, [it for it in names if it != gone]))
    assert (difference(edit(source, f"remove the {phrase} alert"), truth) > 60).mean() < 0.001


def test_two_things_of_one_colour_are_ambiguous(draw):
    with pytest.raises(InvalidRequestError, match="fits 2 places"):
        edit(draw(alerts("saved", "paused", "failed"), 520, 280, 1), "remove the grey alert")


def test_a_bulleted_list_is_not_the_menu(draw):
    def page(*items):
        menu = "".join(f"<a style='margin-right:40px'>{name}</a>" for name in ("Home", "About", "Jobs"))
        return f"{menu}<ul style='margin-top:60px; line-height:26px'><li>{'<li>'.join(items)}</ul>"

    source, truth = (draw(page("Flour", "Water", "Salt", *more), 360, 260, 1) for more in (["Yeast"], []))
    assert difference(edit(source, "remove the last bullet point"), truth).max() < 30


def test_a_change_of_layout_may_not_run_over_other_words(draw):
    source = np.asarray(draw("<p>Moved along<p style='margin-top:40px'>Left behind", 300, 160, 1))
    scene, after = Scene(source), source.copy()
    moved, bystander = (text.rough_box for text in scene.root.texts)
    trace = [Rearrangement((Move.onto(moved, moved.moved(0, 5)),))]
    check_bystanders(scene, after, trace)
    after[bystander.slices] = 255
    with pytest.raises(InvalidRequestError, match="cover other text"):
        check_bystanders(scene, after, trace)


def test_a_new_field_does_not_keep_the_hint_of_its_model(draw):
    field = f"<p style='margin:14px 0 6px'>%s</p><div style='{CARD}; padding:10px; color:#777'>%s</div>"
    source = draw(field % ("City", "Where you live") + field % ("Street", "And its number"), 400, 320, 1)
    rows = rows_of(edit(source, 'add a "Country" field below the City field'))
    assert rows == ["City", "Where you live", "Country", "Country", "Street", "And its number"]


def test_a_badge_that_cannot_be_made_out_is_not_a_field_with_its_word(draw):
    source = draw(f"<p>DOCS</p><div style='{CARD}; padding:10px; width:260px'>Search Docs</div>", 360, 160, 1)
    with pytest.raises(InvalidRequestError, match="no badge could be made out"):
        edit(source, 'make the "DOCS" badge red')
