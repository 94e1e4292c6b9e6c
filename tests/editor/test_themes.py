"""Brand colours, light mode and dark mode, judged against a browser's drawing of the other theme."""

import base64
import io
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

import nbretouch as nr
from nbretouch._core.geometry import Box

from support.mockup_pages import as_jpeg, error_left
from support.on_images import edit_picture, find_element

PHOTO, AVATAR = Box(440, 100, 590, 200).scaled(2), Box(340, 130, 400, 190).scaled(2)


def photograph():
    """Mostly in the brand's own hue, with a corner as white as the page."""
    shades = np.random.default_rng(1).integers((10, 50, 120), (150, 190, 256), (20, 30, 3), np.uint8)
    shades[:5, :7] = 255
    Image.fromarray(shades).resize((300, 200), Image.BICUBIC).save(buffer := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def page(brand="#2563eb", label="#fff", ground="#fff", ink="#111"):
    place = "position:absolute; line-height:40px; text-align:center"
    return f"""
        <div style="{place}; inset:0; background:{ground}"></div>
        <div style="{place}; left:0; top:0; width:640px; background:{brand}; color:{label}">Northwind</div>
        <div style="{place}; left:20px; top:60px; color:{brand}">Read the release notes</div>
        <div style="{place}; left:20px; top:110px; color:{ink}">Plain words stay plain</div>
        <div style="{place}; left:20px; top:170px; width:120px; color:{brand};
            background:color-mix(in srgb, {brand} 14%, {ground})">Selected</div>
        <div style="{place}; left:160px; top:170px; width:120px; background:#16a34a; color:#fff">Save</div>
        <img style="{place}; left:340px; top:130px; width:60px; height:60px; border-radius:50%;
            object-fit:none; object-position:right" src="{photograph()}">
        <img style="{place}; left:440px; top:100px; width:150px" src="{photograph()}">"""


def assert_pictures_whole(source, edited):
    for box in (PHOTO.grown(-1), AVATAR.grown(-20)):
        assert edited.crop(box).tobytes() == source.crop(box).tobytes()


@pytest.mark.parametrize("saved_as", [lambda image: image, as_jpeg], ids=["png", "jpeg"])
@pytest.mark.parametrize(
    ("prompt", "change"),
    [
        ("change the brand colour to crimson", {"brand": "crimson"}),
        ("swap the brand blue for crimson", {"brand": "crimson"}),
        ("change the accent colour from blue to gold", {"brand": "gold", "label": "#111"}),
    ],
)
def test_a_brand_colour_changes_with_its_tints(draw, prompt, change, saved_as):
    source = saved_as(draw(page()))
    edited = edit_picture(source, [prompt]).image
    assert error_left(source, edited, draw(page(**change)), Box.of_size(source.size), 2) < 0.08
    assert_pictures_whole(source, edited)


@pytest.mark.parametrize(
    ("prompt", "before", "after"),
    [
        ("dark mode", {}, {"ground": "#181818", "ink": "#f0f0f0"}),
        ("dark mode", {"ground": "#fde047"}, {"ground": "#201e10", "ink": "#f0f0f0"}),
        ("switch to light mode", {"ground": "#181818", "ink": "#f0f0f0"}, {}),
    ],
)
def test_a_theme_leaves_pictures_whole_and_no_halo(draw, prompt, before, after):
    source, expected = draw(page(**before)), draw(page(**after))
    edited = edit_picture(source, [prompt]).image
    assert error_left(source, edited, expected, Box.of_size(source.size), 2) < 0.15
    assert_pictures_whole(source, edited)
    around = np.abs(np.asarray(edited, int) - np.asarray(expected))[Box(660, 180, 1200, 420).slices]
    assert (around.max(axis=2) > 100).mean() < 0.004


def test_a_page_with_no_strong_colour_has_no_brand_colour():
    with pytest.raises(nr.InvalidRequestError, match="no strong colour"):
        edit_picture(Image.new("RGB", (200, 200), "#eee"), ["change the brand colour to teal"])


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (300, 2), (60, 60)])
@pytest.mark.parametrize("prompt", ["light mode", "change the brand colour to teal", "change blue to red"])
def test_tiny_pictures_are_edited_or_refused(size, prompt):
    source = Image.new("RGB", size, "#1f77b4")
    with suppress(nr.InvalidRequestError):
        assert edit_picture(source, [prompt]).image.size == size


def test_a_bright_gradient_darkens_without_bands():
    ground = np.linspace((255, 232, 60), (255, 208, 48), 400)[:, None].repeat(300, axis=1).astype(np.uint8)
    ground[150:250, 20:280] = 255
    dark = np.asarray(edit_picture(Image.fromarray(ground), ["dark mode"]).image)
    assert dark.max() < 60
    assert np.ptp(np.concatenate([dark[:140], dark[260:]]), axis=(0, 1)).max() <= 1


def test_the_brand_is_the_colour_of_the_button_though_a_chart_covers_more(dashboard):
    button = find_element(dashboard, "the Sign up button")
    edited = edit_picture(dashboard, ["change the brand colour to purple"]).image
    assert edited.getpixel((button.left + 20, button.top + 20)) == pytest.approx((128, 0, 128), abs=2)


def darkened(image):
    return np.asarray(edit_picture(image, ["dark mode"]).image.convert("RGB"))


def test_a_soft_wallpaper_darkens_and_its_writing_turns_light():
    shades = np.random.default_rng(2).uniform(0, 1, (9, 6, 1))
    pattern = (np.array([110, 175, 215]) + shades * (100, 55, 30)).astype(np.uint8)
    paper = np.array(Image.fromarray(pattern).resize((600, 900), Image.BICUBIC))
    paper[:120], paper[500:504, 200:400] = 255, 30
    dark = darkened(Image.fromarray(paper))
    assert dark[130:490].max() < 100
    assert dark[501:503, 210:390].min() > 200


def test_a_glow_leaves_no_pale_ring_and_cut_letters_stay_light(draw):
    dark = darkened(
        draw("""
        <div style="position:absolute; inset:0; background:#fff"></div>
        <div style="position:absolute; left:60px; top:60px; width:110px; height:30px; background:#ff3e1d;
            border-radius:6px; box-shadow:0 1px 20px 1px #ff3e1d"></div>
        <div style="position:fixed; left:300px; bottom:-8px; width:300px; padding-top:60px; font-size:14px;
            line-height:16px; background:#234; color:#fff">HELLO HELLO</div>""")
    )
    assert dark[80:220, 80:380].min(axis=2).max() < 110
    assert dark[-4:, 610:760].min() >= 0x22


def test_a_pie_keeps_its_pale_slices_and_a_notched_card_darkens(draw):
    source = draw("""
        <div style="position:absolute; inset:0; background:#556"></div>
        <div style="position:absolute; left:40px; top:40px; width:300px; height:192px; background:#fff"></div>
        <div style="position:absolute; left:60px; top:20px; width:260px; height:80px; background:#e36"></div>
        <div style="position:absolute; left:140px; top:124px; width:100px; height:100px; border-radius:50%;
            background:conic-gradient(#1c3353 50%, #467fcf 0 75%, #c8d9f1 0)"></div>""")
    dark = darkened(source)
    assert dark[400, 120].max() < 60
    assert tuple(dark[310, 340]) == (0xC8, 0xD9, 0xF1)


def test_the_brand_is_the_logos_colour_and_a_cool_grey_page_is_no_tint_of_it(draw):
    source = draw("""
        <div style="position:absolute; inset:0; background:#f5f7fb"></div>
        <div style="position:absolute; left:10px; top:4px; width:22px; height:22px; background:#467fcf"></div>
        <div style="position:absolute; left:9px; top:90px; width:50px; height:20px; background:#467fcf"></div>
        <div style="position:absolute; left:500px; top:200px; width:90px; height:30px; background:#f31"></div>
        """)
    edited = edit_picture(source, ["change the brand colour to green"]).image.convert("RGB")
    assert edited.getpixel((40, 30)) == pytest.approx((0, 128, 0), abs=2)
    assert [edited.getpixel(spot) for spot in ((600, 300), (1050, 430))] == [(245, 247, 251), (255, 51, 17)]


def box_at(left, top, width, height, more=""):
    return f"position:absolute; left:{left}px; top:{top}px; width:{width}px; height:{height}px; {more}"


def picture_at(*place):
    return f'<img style="{box_at(*place)}" src="{photograph()}">'


def test_a_photograph_under_a_portrait_and_a_banner_stays_whole_and_its_card_darkens(draw):
    source = draw(f"""
        <div style="{box_at(0, 0, 640, 60, "background:linear-gradient(90deg, #0c2646, #2a5788)")}"></div>
        {picture_at(200, 40, 200, 70, "object-fit:none; object-position:bottom")}
        {picture_at(260, 75, 80, 80, "border-radius:50%; border:2px solid #fff")}""")
    before, after = np.asarray(source.convert("RGB")), darkened(source)
    for part in (np.s_[84:146, 404:796], np.s_[200:290, 570:640]):
        assert np.array_equal(before[part], after[part])
    assert after[230:300, 410:500].max() < 60


def test_no_white_is_left_in_the_corners_around_a_cut_out_picture(draw):
    corners = [
        "15 0",
        "85 0",
        "85 20",
        "100 20",
        "100 80",
        "85 80",
        "85 100",
        "15 100",
        "15 80",
        "0 80",
        "0 20",
        "15 20",
    ]
    shape = ", ".join(f"{corner.replace(' ', '% ')}%" for corner in corners)
    look = f"object-fit:none; object-position:right; clip-path:polygon({shape})"
    source = draw(picture_at(200, 30, 160, 180, look))
    before, after = np.asarray(source.convert("RGB")), darkened(source)
    assert after[before.min(axis=2) == 255].max() < 60
    assert np.array_equal(before[140:340, 410:710], after[140:340, 410:710])


def test_a_thing_photographed_on_a_pale_backdrop_keeps_it(draw):
    look = "object-fit:none; object-position:right; border-radius:40% 10%"
    source = draw(f"""
        <div style="{box_at(200, 30, 180, 180, "background:#ffc2c7")}"></div>
        {picture_at(250, 100, 80, 50, look)}""")
    part = np.s_[64:416, 404:756]
    assert np.array_equal(darkened(source)[part], np.asarray(source.convert("RGB"))[part])


def test_a_button_on_a_photograph_has_the_brands_colour(draw):
    look = "background:#f4623a; color:#fff; text-align:center; line-height:30px"
    source = draw(f"""
        <img style="position:absolute; inset:0; width:100%; height:100%" src="{photograph()}">
        <div style="{box_at(260, 100, 120, 30, look)}">Find out</div>""")
    edited = edit_picture(source, ["change the brand colour to green"]).image
    assert edited.getpixel((530, 210))[:3] == pytest.approx((0, 128, 0), abs=4)
    assert edited.crop((0, 0, 1280, 190)).tobytes() == source.crop((0, 0, 1280, 190)).tobytes()


def test_a_gradient_of_two_hues_changes_whole_and_a_cards_button_is_no_background(draw):
    source = draw(f"""
        <div style="position:absolute; inset:0; background:linear-gradient(#ee0979, #ff6a00)"></div>
        <div style="{box_at(220, 60, 200, 120, "background:#fff")}"></div>
        <div style="{box_at(260, 100, 120, 30, "background:#ff6a00")}"></div>""")
    edited = np.asarray(edit_picture(source, ["make the orange background blue"]).image.convert("RGB"))
    assert (edited[:, 100, 2].astype(int) - edited[:, 100, 0]).min() > 100
    assert edited[230, 640].tolist() == [255, 106, 0]
