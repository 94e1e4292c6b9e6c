"""Icons, tick boxes and meters, against the browser's picture of each change."""

import pytest

from nbretouch import InvalidRequestError, find

from support.drawn_pages import ROW, edit, unlike

# Drawn with a pen, so that they are not the fonts' own glyphs.
STROKES = {
    "moon": "M10 3A9.3 9.3 0 1 0 21 14A8 8 0 0 1 10 3Z",
    "envelope": "M2 5H22V19H2ZM2 6L12 13L22 6",
    "folder": "M2 4H9L11 7H22V20H2Z",
    "bookmark": "M5 2H19V22L12 17L5 22Z",
}


def toolbar(hidden=""):
    icons = (
        f"<svg width=22 viewBox='0 0 24 24' fill=none stroke={'none' if name == hidden else '#334'}"
        f" stroke-width=2 stroke-linejoin=round><path d='{path}'/></svg>"
        for name, path in STROKES.items()
    )
    return f"<div style='{ROW % 40}'>Harbour books{''.join(icons)}</div>"


@pytest.mark.parametrize("name", STROKES)
def test_an_icon_is_named_by_what_it_depicts(draw, name):
    edited = edit(draw(toolbar(), 440, 70), f"remove the {name} icon and leave the gap")
    assert unlike(edited, draw(toolbar(hidden=name), 440, 70)) == 0


@pytest.mark.parametrize("name", ["printer", "globe", "wombat"])
def test_no_other_icon_stands_in_for_one_that_is_absent(draw, name):
    assert not find(draw(toolbar(), 440, 70), f"the {name} icon")


def choices(*ticked):
    box = "<input type=checkbox style='width:18px; height:18px; margin:0' %s>"
    return "".join(
        f"<div style='{ROW % 10}; margin:12px 0'>{box % ('checked' * (name in ticked))}{name}</div>"
        for name in ("Weekly digest", "Product news", "Reminders")
    )


@pytest.mark.parametrize(
    ("prompt", "ticked"),
    [
        ('tick the "Reminders" checkbox', ["Weekly digest", "Reminders"]),
        ("check Product news", ["Weekly digest", "Product news"]),
        ("untick the Weekly digest tick box", []),
    ],
)
def test_a_box_is_ticked_or_cleared_like_the_others(draw, prompt, ticked):
    edited = edit(draw(choices("Weekly digest"), 260, 140), prompt)
    assert unlike(edited, draw(choices(*ticked), 260, 140)) < 0.0003


def test_the_first_tick_is_drawn(draw):
    edited = edit(draw(choices(), 260, 140), "tick Reminders")
    assert unlike(edited, draw(choices("Reminders"), 260, 140)) < 0.002


def test_a_box_that_is_ticked_already_is_not_reported_as_changed(draw):
    with pytest.raises(InvalidRequestError, match="just as it does now"):
        edit(draw(choices("Reminders"), 260, 140), "tick Reminders")


def meters(**colours):
    return "".join(
        f"<p style='margin:18px 0 6px'>{name}</p><div style='width:300px; background:#e2e5ea'>"
        f"<div style='height:8px; width:{share}%; background:{colours.get(name, '#2563eb')}'></div></div>"
        for name, share in (("Storage", 60), ("Memory", 35), ("Backups", 100))
    )


@pytest.mark.parametrize("name", ["Memory", "Backups"])
def test_a_bar_under_a_label_is_its_meter(draw, name):
    edited = edit(draw(meters(), 360, 220), f"make the {name} bar red")
    assert unlike(edited, draw(meters(**{name: "red"}), 360, 220)) < 0.0002


def test_a_label_is_centred_when_its_icon_goes(draw):
    def button(icon):
        style = f"{ROW % 8}; justify-content:center; width:170px; height:44px; background:#2563eb; color:#fff"
        return f"<div style='{style}'>{icon}Download</div>"

    ring = "<div style='width:12px; height:12px; border:3px solid #fff; border-radius:3px'></div>"
    edited = edit(draw(button(ring), 240, 90), "remove the icon from the Download button")
    assert unlike(edited, draw(button(""), 240, 90)) < 0.004


def test_labels_with_small_words_can_be_swapped(draw):
    def buttons(*labels):
        style = "padding:10px 18px; background:#2563eb; color:#fff; border-radius:4px"
        return f"<div style='{ROW % 12}'>" + "".join(f"<div style='{style}'>{it}</div>" for it in labels)

    edited = edit(draw(buttons("Add to Cart", "Buy"), 300, 90), "swap the Add to Cart and Buy buttons")
    assert unlike(edited, draw(buttons("Buy", "Add to Cart"), 300, 90)) < 0.004
