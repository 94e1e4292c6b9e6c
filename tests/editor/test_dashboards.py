"""Menus, lists, badges and cards as dashboards draw them, against the browser's picture of each change."""

import numpy as np
import pytest

from nbretouch import find
from nbretouch._core.geometry import Box
from nbretouch._vision.scene.scene import Scene

from support.drawn_pages import CARD, DISC, ROW, TINTED, edit, misread, portrait, rows_of, unlike
from support.on_images import read_text
from support.pictures import difference


def test_an_icon_that_was_read_as_a_letter_is_no_part_of_its_label(draw):
    ring = "<div style='width:16px; height:16px; border:2px solid #111; border-radius:50%'></div>"
    source = draw(f"<div style='{ROW % 8}'>{ring}Overview</div>", 200, 60)
    right = max(line.box.right for line in read_text(source))
    scene = misread(source, ("O Overview", Box(40, 40, right, 80)))
    assert [line.text for line in scene.lines] == ["Overview"]
    assert [node.kind for node in scene.root.children] == ["icon", "text"]


def test_a_letter_or_a_figure_before_a_word_stays(draw):
    source = draw("<p>A plan<p>O Canada<p>60 orders<p><b style='font-size:30px'>80</b> sales", 240, 220)
    scene = Scene(np.asarray(source))
    assert list(scene.lines) == list(scene.lines_as_read)


def test_a_face_that_was_read_as_a_character_is_still_an_avatar(draw):
    source = draw(f"<div style='{ROW % 14}'>{portrait(1, 60)}Ada Byron</div>", 260, 100)
    scene = misread(source, ("回", Box(40, 40, 160, 160)), ("Ada Byron", Box(188, 88, 340, 118)))
    assert [text.text for text in scene.root.texts] == ["Ada Byron"]


def tabs(*names):
    count = f"<span style='{DISC}; background:#4f46e5; color:#fff; font-size:12px; margin-left:8px'>7</span>"
    return f"<div style='{ROW % 36}'>{''.join(f'<div>{name}{count}</div>' for name in names)}</div>"


def test_a_tab_goes_with_its_count(draw):
    edited = edit(draw(tabs("Drafts", "Pending", "Trash"), 480, 70), "remove the Trash tab")
    assert unlike(edited, draw(tabs("Drafts", "Pending"), 480, 70)) < 0.0002


def test_an_entry_of_a_second_bar_is_not_that_bar(draw):
    def page(*names):
        bar = f"{ROW % 30}; height:50px; padding:0 20px; background:#fff; border-bottom:1px solid #ccd"
        links = "".join(f"<div>{name}</div>" for name in names)
        return f"{TINTED}<div style='margin:-20px'><div style='{bar}'>Harbour</div><div style='{bar}'>{links}"

    source = draw(page("Home", "Plugins", "Addons", "Help"), 640, 500)
    edited = edit(source, "delete the Plugins menu item and close the gap")
    assert unlike(edited, draw(page("Home", "Addons", "Help"), 640, 500)) < 0.001


def test_a_count_comes_off_an_icon_and_leaves_it_whole(draw):
    def header(badge):
        icon = "width:26px; height:18px; border:2px solid #555; border-radius:3px; position:relative"
        return f"<div style='{ROW % 200}'>Harbour books<div style='{icon}'>{badge}</div></div>"

    style = f"{DISC}; position:absolute; left:19px; top:-14px; background:#e11d48; color:#fff; font-size:12px"
    edited = edit(draw(header(f"<b style='{style}'>3</b>"), 420, 70), "remove the notification badge")
    assert (difference(edited, draw(header(""), 420, 70)) > 90).sum() < 30


def contacts(*names):
    rows = (
        f"<div style='{ROW % 14}; margin:0 0 26px; align-items:start'>{portrait(len(name))}"
        f"<div style='line-height:26px'>{name}<br>Lunch on Friday?<br>Sent from a phone</div></div>"
        for name in names
    )
    return f"{TINTED}<div style='{CARD}; width:260px; height:420px'>{''.join(rows)}"


@pytest.mark.parametrize(
    "prompt", ["delete the message from Ben Okafor", "remove Ben Okafor from the contact list"]
)
def test_a_row_of_several_lines_begins_at_its_avatar(draw, prompt):
    edited = edit(draw(contacts("Ada Byron", "Ben Okafor", "Chen Li", "Dana Whitlock"), 360, 500), prompt)
    assert unlike(edited, draw(contacts("Ada Byron", "Chen Li", "Dana Whitlock"), 360, 500)) < 0.002


def test_an_amount_between_two_lines_is_in_their_row(draw):
    rows = "".join(
        f"<div style='{ROW % 90}; margin:26px 0'><div style='width:120px; line-height:23px'><b>{month}</b>"
        f"<div style='font-size:12px'>Paid by card</div></div>"
        f"<div style='margin-top:9px'>{amount}</div></div>"
        for month, amount in (("March", "$180"), ("April", "$250"), ("June", "$560"), ("October", "$120"))
    )
    edited = edit(
        draw(f"{TINTED}<div style='{CARD}; width:280px'>{rows}", 380, 440), "remove the April invoice"
    )
    assert [row for row in rows_of(edited) if "$" in row] == ["$180", "$560", "$120"]


def test_a_snug_pill_keeps_its_round_ends_when_it_widens(draw):
    def pill(padding):
        style = f"padding:17px {padding}px; border-radius:40px; background:#2563eb; color:#fff"
        return f"<div style='display:flex; justify-content:center'><div style='{style}'>Follow</div></div>"

    assert (
        unlike(edit(draw(pill(14), 300, 100), "make Follow 80 px wider"), draw(pill(34), 300, 100)) < 0.0005
    )


def test_a_header_that_cards_lie_over_is_found_by_its_colour(draw):
    def page(colour):
        card = f"<div style='{CARD}; width:220px; height:110px'>Balance<h2>1,250</h2></div>"
        return (
            f"<style>html{{height:100%; background:linear-gradient({colour} 100px, #f4f6f9 0)}}</style>"
            f"<div style='color:#fff; height:44px'>Harbour books</div><div style='{ROW % 30}'>{card * 2}"
        )

    edited = edit(draw(page("#6777ef"), 640, 560), "make the purple header #14532d")
    assert unlike(edited, draw(page("#14532d"), 640, 560)) < 0.002


def test_a_thick_rule_moves_in_one_piece(draw):
    def form(*labels):
        button = "padding:10px; margin:10px 0; text-align:center; background:#2563eb; color:#fff"
        buttons = "".join(f"<div style='{button}'>{label}</div>" for label in labels)
        rule = "<div style='border-top:1px solid #bbb; margin:10px 0'></div>"
        return f"{TINTED}<div style='{CARD}; width:240px; height:210px'>{buttons}{rule}<br>Forgot it?"

    edited = edit(draw(form("Use a code", "Use a link"), 340, 290), "remove the Use a link button")
    assert (difference(edited, draw(form("Use a code"), 340, 290)) > 30).mean() < 0.001


@pytest.mark.parametrize(
    ("prompt", "rows"),
    [
        ('set the Business Name to "Acme"', ["Orders: 12 open", "Business Name", "Acme", "12"]),
        ("change 12 to 3 in the title", ["Orders: 3 open", "Business Name", "Harbour", "12"]),
        ("put 555-0142 in the Business Name field", ["Orders: 12 open", "Business Name", "555-0142", "12"]),
        ('remove the supplier "Harbour"', ["Orders: 12 open", "Business Name", "12"]),
        ("Harbour is a typo, it should be Harbor", ["Orders: 12 open", "Business Name", "Harbor", "12"]),
    ],
)
def test_the_words_around_a_text_say_which_is_meant(draw, prompt, rows):
    field = "display:block; width:300px; margin:6px 0 14px; padding:9px; font:inherit; border:1px solid #bbb"
    source = draw(
        f"<h1>Orders: 12 open</h1>Business Name<input style='{field}' value=Harbour><p>12", 420, 240
    )
    assert rows_of(edit(source, prompt)) == rows


def test_an_address_that_its_field_cuts_short_is_hidden_too(draw):
    source = draw("<p>ada.byron@example.c<p>(123) 888 777 632<p>Order 1234 567", 300, 150)
    assert rows_of(edit(source, "hide the e-mails and phone numbers"))[-1:] == ["Order 1234 567"]
    assert not find(edit(source, "hide the e-mails"), '"ada.byron@example.c"')


def test_dark_mode_keeps_a_portrait_on_a_pale_backdrop(draw):
    source = draw(f"{portrait(3, 80, '#e3e6e8')}<h3>Ada Byron</h3><p>Writes about engines.", 1100, 700, 1)
    inside = np.s_[23:97, 23:97]
    assert np.array_equal(np.asarray(edit(source, "dark mode"))[inside], np.asarray(source)[inside])


def test_a_new_brand_colour_leaves_the_holes_of_large_figures(draw):
    def page(colour):
        button = f"display:inline-block; padding:10px 20px; background:{colour}"
        return f"<b style='font-size:44px; color:{colour}'>2,500</b><p><div style='{button}'>&nbsp;</div>"

    edited = edit(draw(page("#1abb9c"), 900, 600, 1), "change the brand colour to #ffa500")
    assert unlike(edited, draw(page("#ffa500"), 900, 600, 1)) == 0
