"""Layout edits beside what Chromium draws for the changed page, and the trace that they leave."""

import random

import numpy as np
import pytest
from PIL import Image

import nbretouch as nr
from nbretouch._core.geometry import Box
from nbretouch._core.trace import forward

from support.mockup_pages import changed_box, error_left
from support.on_images import edit_picture, find_element

BUTTON = "padding:8px 16px; border-radius:6px; background:#2563eb; color:#fff; box-shadow:0 2px 4px #0004"
GLOSS = "linear-gradient(#6d9, #2a6 50%, #084 51%, #0a5)"


def page(tabs="Overview Billing Members", buttons="Save Share Print", rows="Apples Bananas Cherries", **css):
    def each(words, style):
        return "".join(f'<div style="{style}; {css.get(word, "")}">{word}</div>' for word in words.split())

    return f"""
    <div style="display:flex; gap:28px">{each(tabs, "")}</div>
    <div style="display:flex; gap:14px; margin:30px 0">{each(buttons, BUTTON)}</div>
    <div style="width:220px; border:1px solid #bbb; border-radius:8px; padding:0 14px">
    {each(rows, "padding:10px 0")}</div><p>Prices include tax</p>"""


@pytest.fixture(scope="module")
def source(draw):
    return draw(page(), 480, 380)


@pytest.mark.parametrize(
    ("prompt", "change"),
    [
        ("move the Print button 30 px right and 8 px down", {"Print": "transform:translate(15px, 4px)"}),
        ("make the Print button 20% larger", {"Print": "transform:scale(1.2)"}),
        ("make the Print button 50% larger", {"Print": "transform:scale(1.5); margin:0 17px"}),
        ("make the Print button 40 px wider", {"Print": "padding:8px 26px"}),
        ("make the Save button 40 px wider", {"Save": "padding:8px 26px"}),
        ('replace "Share" with "Go"', {"buttons": "Save Go Print"}),
        ("make the Share button a pill", {"Share": "border-radius:99px"}),
        ("give the Share button square corners", {"Share": "border-radius:0"}),
        ("swap the Save and Print buttons", {"buttons": "Print Share Save"}),
        ("remove the Share button", {"buttons": "Save Print"}),
        ("remove the Share button and leave the gap", {"Share": "visibility:hidden"}),
        ("duplicate the Share button", {"buttons": "Save Share Share Print"}),
        ('add an "Export" button after Save', {"buttons": "Save Export Share Print"}),
        ("remove the Billing tab", {"tabs": "Overview Members"}),
        ('add a "Reports" tab before Members', {"tabs": "Overview Billing Reports Members"}),
        ("remove the Bananas row", {"rows": "Apples Cherries"}),
        ("move the Cherries row to the top", {"rows": "Cherries Apples Bananas"}),
        ('add a row below Apples called "Dates"', {"rows": "Apples Dates Bananas Cherries"}),
    ],
)
def test_it_looks_as_the_browser_would_draw_it(draw, source, prompt, change):
    expected, edited = draw(page(**change), 480, 380), edit_picture(source, [prompt])
    near = changed_box(source, expected, 2).grown(12).clipped(Box.of_size(source.size))
    changed = changed_box(source, edited.image, 8)
    assert changed.clipped(near) == changed
    assert error_left(source, edited.image, expected, near, 3) < 0.4
    assert not edited.warnings


@pytest.mark.parametrize(
    "prompt",
    [
        "move the Save button 500 px left",
        "make the Save button 120 px narrower",
        "make the Save button 600 px wider",
        "make the Save button #2563eb",
        "round the corners of Overview",
        "remove the Overview card",
        "replace the Save button with the reference",
    ],
)
def test_what_cannot_be_done_is_refused(source, prompt):
    with pytest.raises(nr.InvalidRequestError, match="Nothing was changed"):
        edit_picture(source, [prompt])


def test_of_several_references_the_named_one_is_pasted(source):
    given = [np.full((30, 60, 3), colour, np.uint8) for colour in ((255, 0, 0), (0, 255, 0))]
    box = find_element(source, "Save")
    middle = (box.left + box.right) // 2, (box.top + box.bottom) // 2
    for words, number in [("the first reference", 0), ("the second reference", 1), ("image 2", 0)]:
        edited = edit_picture(source, [f"replace the Save button with {words}"], references=given)
        assert edited.image.getpixel(middle) == tuple(given[number][0, 0])
    with pytest.raises(nr.InvalidRequestError, match="Image 2 to Image 3"):
        edit_picture(source, ["replace the Save button with the reference"], references=given)


@pytest.fixture(scope="module")
def wholes(draw):
    def draw_with(style):
        return draw(
            f"""<style>.x {{ {style} }} p {{ display:flex; gap:60px; align-items:center }}</style>
            <p><span class=x style="{BUTTON}; background:{GLOSS}">Glossy</span>
            <span class=x style="display:flex; background:#47d; color:#fff">
            <i style="background:#0004; width:36px"></i><span style="padding:8px 12px">Split</span></span></p>
            <p style="background:#7ab; padding:12px; color:#fff; font-size:24px">
            <span class=x style="text-shadow:2px 2px 3px #000">Shadowed title</span></p>""",
            480,
            170,
        )

    return draw_with(""), draw_with("visibility:hidden")


def test_glossy_split_and_shadowed_things_go_whole(wholes):
    source, bare = wholes
    edited = edit_picture(source, ['remove "Glossy", "Split" and "Shadowed title"']).image
    assert np.abs(np.asarray(edited, int) - np.asarray(bare, int)).max() < 20


def test_a_glossy_or_split_button_is_recoloured_whole(wholes):
    source = wholes[0]
    edited = edit_picture(source, ['make "Glossy" and "Split" purple']).image
    for label in ("Glossy", "Split"):
        red, green, _ = np.asarray(edited.crop(find_element(source, label).grown(-5)), int).T
        assert (green > red + 10).mean() < 0.002


MARKER = (255, 0, 255)
THINGS = ["the Save button", "the Print button", "the Billing tab", "the Bananas row", "the Cherries row"]
CLAUSES = [
    "move {} 14 px right",
    "move {} down 9 px",
    "make {} 30% larger",
    "make {} 30 px wider",
    "make {} a pill",
    "duplicate {}",
    "remove {}",
    "swap {} and the Share button",
    "move {} after the Share button",
    'add a "More" button before {}',
    'add a row above {} called "Figs"',
    'make {} say "A considerably longer label"',
    "replace {} with the reference",
]


@pytest.fixture(scope="module")
def marked(draw):
    """A speck of a colour that is nowhere else stands for a secret on each thing."""
    speck = (
        "background-image:linear-gradient(#f0f, #f0f); background-size:3px 3px; background-repeat:no-repeat"
    )
    style = f"{speck}; background-position:5px 55%; padding-left:14px"
    return draw(
        page(**dict.fromkeys(["Save", "Share", "Print", "Apples", "Bananas", "Cherries"], style)), 520, 400
    )


def test_a_copy_of_a_button_has_all_its_corners(dashboard):
    edited = edit_picture(dashboard, ['add a "Log in" button next to "Sign up"']).image
    left, top, right, bottom = find_element(edited, "the Log in button")
    assert {edited.getpixel((x, y)) for x in (left, right - 1) for y in (top, bottom - 1)} == {
        (255, 255, 255)
    }


def test_text_that_is_set_again_is_followed(source):
    edited = edit_picture(source, ["make Prices include tax 50% larger"])
    (followed,) = forward(edited.trace[-1:], [find_element(source, "Prices include tax").grown(2)])[1:]
    changed = changed_box(source, edited.image, 40)
    assert changed.clipped(followed) == changed


@pytest.mark.parametrize("clause", CLAUSES)
def test_the_trace_follows_every_pixel_that_moves(marked, clause):
    def specks(image):
        red, green, blue = np.asarray(image, int)[..., :3].transpose(2, 0, 1)
        return (red > 200) & (green < 60) & (blue > 200)

    reference = Image.new("RGB", (60, 40), "white")
    reference.paste(MARKER, (20, 10, 40, 30))
    references = [np.asarray(reference)] * ("reference" in clause)
    secrets = [Box(x, y, x + 1, y + 1).grown(1) for y, x in np.argwhere(specks(marked)).tolist()]
    done = 0
    for thing in random.Random(clause).sample(THINGS, len(THINGS)):
        try:
            edited = edit_picture(marked, [clause.format(thing)], None, references)
        except nr.InvalidRequestError:
            continue
        shown = specks(edited.image)
        for box in forward(edited.trace, secrets) + forward(edited.trace, [Box(19, 9, 41, 31)], 2):
            shown[box.clipped(Box.of_size(marked.size)).slices] = False
        assert not shown.any(), thing
        if (done := done + 1) == 3:
            break
    assert done
