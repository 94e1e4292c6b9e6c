"""A table's row is edited whole, so that no value lands beside another's name."""

import pytest

from nbretouch._vision.text import in_rows

from support.mockup_pages import changed_box
from support.on_images import edit_picture, read_text

ROWS = [
    ("Name", "Office", "Salary"),
    ("Alder", "Lisbon", "52,100"),
    ("Birch", "Oslo", "61,400"),
    ("Cedar", "Quito", "48,900"),
    ("Maple", "Dakar", "73,250"),
    ("Rowan", "Hanoi", "39,800"),
]
GRID, STRIPES = "td{border:1px solid #d5d9e0}", "tr:nth-child(even){background:#f1f2f4}"
STYLES = {
    "grid": GRID,
    "dark grid": "td{border:1px solid #444}",
    "striped grid": GRID + STRIPES,
    "stripes": STRIPES,
    "rules": "td{border-bottom:1px solid #d5d9e0}",
    "spreadsheet": GRID + "td{padding:3px 6px!important}",
    "bare": "",
}


def table(style, rows):
    cells = "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
    rules = f"table{{border-collapse:collapse;width:640px;font-size:15px}}td{{padding:11px}}{STYLES[style]}"
    return f"<style>{rules}</style><table>{cells}</table>"


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("prompt", "order"),
    [("delete the row for Birch", [0, 1, 3, 4, 5]), ("move the Dakar row above Birch", [0, 1, 4, 2, 3, 5])],
)
def test_a_row_keeps_its_cells(draw, style, prompt, order):
    edited = edit_picture(draw(table(style, ROWS), 720, 340, 1), [prompt], None).image
    read = [" ".join(line.text for line in row) for row in in_rows(read_text(edited))]
    assert read == [" ".join(ROWS[index]) for index in order]


def test_an_item_below_a_ruled_row_is_a_row_of_its_own(draw):
    rows = "".join(f"<div style='padding:12px;border-bottom:1px solid #ddd'>{row[0]}</div>" for row in ROWS)
    card = "width:300px;background:#fff;box-shadow:0 1px 3px #888"
    page = f"<body style='background:#eef'><div style='{card}'>{rows}</div>"
    edited = edit_picture(draw(page, 400, 400, 1), ['put a "Beech" item under Alder'], None).image
    tops = {line.text: line.box.top for line in read_text(edited)}
    assert tops["Beech"] - tops["Alder"] == pytest.approx(tops["Cedar"] - tops["Birch"], abs=2)


def words_of(image):
    return [" ".join(line.text for line in row).split() for row in in_rows(read_text(image))]


@pytest.mark.parametrize("style", ["grid", "stripes", "rules", "bare"])
@pytest.mark.parametrize(
    ("prompt", "order"),
    [
        ("remove the Office column", [0, 2]),
        ("swap the Office and Salary columns", [0, 2, 1]),
        ("move the Salary column to the start", [2, 0, 1]),
    ],
)
def test_a_column_keeps_its_cells(draw, style, prompt, order):
    edited = edit_picture(draw(table(style, ROWS), 720, 340, 1), [prompt], None).image
    assert words_of(edited) == [[row[index] for index in order] for row in ROWS]


def test_a_cell_is_named_by_its_row_and_column(draw):
    edited = edit_picture(
        draw(table("rules", ROWS), 720, 340, 1), ["change Cedar's office to Lima"], None
    ).image
    assert words_of(edited) == [["Lima" if cell == "Quito" else cell for cell in row] for row in ROWS]


def test_hidden_values_keep_their_heading(draw):
    edited = edit_picture(draw(table("rules", ROWS), 720, 340, 1), ["redact the salaries"], None).image
    assert words_of(edited) == [list(ROWS[0]), *(list(row[:2]) for row in ROWS[1:])]


def test_a_wrapped_cell_does_not_end_the_table(draw):
    rows = [
        ROWS[0],
        *((f"{name}<br><small style='line-height:2'>staff</small>", *rest) for name, *rest in ROWS[1:]),
    ]
    edited = edit_picture(draw(table("rules", rows), 720, 480, 1), ["remove the Office column"], None).image
    assert not {word for row in words_of(edited) for word in row} & {row[1] for row in ROWS}


def test_a_row_does_not_reach_into_another_column_of_the_page(draw):
    notes = "".join(f"<p style='margin:0 0 13px'>Note {word}" for word in range(1, 7))
    people = "".join(f"<p style='margin:9px 0 32px'>{name} &emsp; {office}" for name, office, _ in ROWS[1:5])
    source = draw(
        f"<div style='display:flex; gap:120px'><div>{notes}</div><div>{people}</div></div>", 520, 260, 1
    )
    edited = edit_picture(source, ["remove the Birch row"], None).image
    assert changed_box(source, edited).left > 180
    assert "Birch" not in {word for row in words_of(edited) for word in row}


def test_a_column_goes_before_another_that_is_named_by_its_heading(draw):
    source = draw(table("rules", ROWS), 720, 340, 1)
    edited = edit_picture(source, ["move the Salary column before Office"], None).image
    assert words_of(edited) == [[name, salary, office] for name, office, salary in ROWS]
