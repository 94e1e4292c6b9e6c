import gc
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from nbretouch._core.geometry import Box
from nbretouch._vision.text import reader
from nbretouch._vision.text.detect import _completed
from nbretouch._vision.text.marks import LineMarks
from nbretouch._vision.text.networks import DETECTOR, RECOGNISER, SCENE_DETECTOR, Network
from nbretouch._vision.text.patch import LinePatch
from nbretouch._vision.text.recognise import Recognised

from support.on_images import find_sensitive, read_text
from support.secret_pages import DARK, Page, decoy, render, table
from support.secret_photos import covered, with_secrets


def written(*items, size=(500, 160), ground="white", mode="RGB"):
    """A picture with each (text, position, font size, colour) in Pillow's own font."""
    image = Image.new(mode, size, ground)
    for text, position, points, colour in items:
        ImageDraw.Draw(image).text(position, text, colour, ImageFont.load_default(points))
    return image


def texts(image):
    return [line.text for line in read_text(image)]


@pytest.fixture
def readings(monkeypatch):
    """The shape of each picture that was really read."""
    shapes, survey = [], reader.survey
    reader.forget()
    monkeypatch.setattr(reader, "survey", lambda rgb: shapes.append(rgb.shape) or survey(rgb))
    return shapes


ITEMS = ["Home", "Projects", "Billing", "Send the little report now", "Cancel", "Save", "Name", "Unit price"]


def interface(_):
    home, projects, billing, sentence, cancel, save, *cells = (
        " ".join(map(decoy, item.split())) for item in ITEMS
    )
    return f"""<nav><a>{home}</a><a>{projects}</a><a>{billing}</a></nav><p>{sentence}</p>
    <p><span class="button">{cancel}</span> <span class="button">{save}</span></p>
    <style>td{{padding:4px}}</style>{table([cells])}"""


@pytest.mark.parametrize(
    "page",
    [
        Page(interface, "13px sans-serif"),
        Page(interface, "15px serif", scale=2, jpeg=75),
        Page(interface, "14px monospace", DARK, scale=3),
    ],
    ids=lambda page: page.font,
)
def test_items_are_lines_in_reading_order_and_spans_fit_their_words(browser, page):
    image, marks = render(browser, page)
    lines = read_text(image)
    assert [line.text for line in lines] == ITEMS

    words = iter(marks)
    for line in lines:
        for word in line.text.split():
            start, [truth] = line.text.index(word), next(words).boxes
            span = line.span(start, start + len(word))
            assert span.clipped(truth.grown(2)) == span
            assert span.width > truth.width - truth.height / 2


def test_dark_and_light_text_on_a_transparent_ground():
    items = [("Dark words", (20, 10), 24, "black"), ("Light words", (20, 60), 24, "white")]
    items.append(("Grey words", (20, 110), 24, "gray"))
    assert texts(written(*items, ground=(0, 0, 0, 0), mode="RGBA")) == [item[0] for item in items]


def test_colour_under_transparent_pixels_is_not_read():
    image = written(("Hidden words", (20, 20), 24, "black"))
    image.putalpha(0)
    assert texts(image) == []


@pytest.mark.parametrize(("ground", "colour"), [("white", "#d8d8d8"), ("#c03030", "#307f30")])
def test_faint_text_and_text_that_differs_only_in_hue(ground, colour):
    assert texts(written(("Hard to see", (20, 20), 20, colour), ground=ground)) == ["Hard to see"]


def test_tiny_and_huge_text_in_one_picture():
    image = written(
        ("Summer", (20, 0), 320, "black"), ("terms may change", (30, 380), 11, "black"), size=(1400, 440)
    )
    assert texts(image) == ["Summer", "terms may change"]


def test_small_text_all_down_a_tall_page():
    tops = [5, 1017, 2040, 9000, 19980]  # some lie across the seams between bands
    lines = read_text(
        written(*((f"Row at {top}", (40, top), 13, "black") for top in tops), size=(1200, 20000))
    )
    assert [line.text for line in lines] == [f"Row at {top}" for top in tops]
    assert all(0 <= line.box.top - top < 8 for line, top in zip(lines, tops, strict=True))


def test_a_very_long_line_is_read_whole():
    text = " ".join(f"number {number}" for number in range(100, 160))
    assert texts(written((text, (10, 20), 16, "black"), size=(5600, 60))) == [text]


@pytest.mark.parametrize("angle", [12, 90, 180, 270])
def test_turned_text(angle):
    image = written(("Turn this around", (140, 230), 28, "black"), size=(500, 500))
    image = image.rotate(angle, Image.Resampling.BICUBIC, fillcolor="white")
    [line] = read_text(image)
    ink = Box(*image.convert("L").point(lambda grey: grey < 128).getbbox())
    assert line.text == "Turn this around"
    assert ink.clipped(line.box.grown(1)) == ink
    assert line.span(0, 4).clipped(line.span(10, 16)).area == 0


def test_text_on_a_busy_ground():
    blobs = np.random.default_rng(0).integers(0, 140, (120, 180, 3), np.uint8)
    image = Image.fromarray(blobs).resize((900, 600), Image.Resampling.BICUBIC)
    ImageDraw.Draw(image).text((300, 280), "Open until midnight", "white", ImageFont.load_default(30))
    assert "Open until midnight" in texts(image)


@pytest.mark.parametrize(
    "size", [(1, 1), (1, 900), (900, 1), (3, 3), (33, 7), (5000, 9), (9, 5000), (201, 203)]
)
@pytest.mark.parametrize("channels", [3, 4])
def test_any_shape_of_noise_gives_boxes_inside_the_picture(size, channels):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (*size[::-1], channels), np.uint8))
    assert all(line.box.clipped(Box.of_size(size)) == line.box for line in read_text(image))


def test_equal_pixels_are_read_once_even_at_the_same_time(readings):
    image = written(("Only once", (20, 20), 24, "black"))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(texts, [image.copy() for _ in range(4)])) == [["Only once"]] * 4
    assert len(readings) == 1
    image.putpixel((499, 159), (254, 255, 255))
    read_text(image)
    assert len(readings) == 2


def test_the_cache_is_bounded_and_holds_no_picture(readings):
    first = np.zeros((8, 8, 3), np.uint8)
    read_text(first)
    gone = weakref.ref(first)
    del first
    gc.collect()
    assert gone() is None
    for width in (*range(9, 60), 8):
        read_text(Image.new("RGB", (width, 8)))
    assert readings.count((8, 8, 3)) == 2


def test_a_failure_is_raised_and_not_remembered(monkeypatch):
    image = written(("Try again", (20, 20), 24, "black"))
    with monkeypatch.context() as patch:
        patch.setattr(reader, "read_patch", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            read_text(image)
    assert texts(image) == ["Try again"]


def test_loads_silently_with_telemetry_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")  # the hook stops the import unless the product has set it
    code = """if True:
        import os, sys
        def before_import(event, arguments):
            if event == "import" and arguments[0] == "onnxruntime":
                assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        sys.addaudithook(before_import)
        from nbretouch._vision.text.networks import DETECTOR
        DETECTOR.load()
        assert "onnxruntime" in sys.modules and "rapidocr" not in sys.modules
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def foliage(size=(1800, 1200)):
    """Coloured detail at every scale, with no text."""
    generator, total = np.random.default_rng(0), 0
    for cell, weight in (150, 0.45), (30, 0.3), (7, 0.25):
        coarse = generator.integers(0, 256, (size[1] // cell, size[0] // cell, 3), np.uint8)
        total += weight * np.asarray(Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC))
    return Image.fromarray(total.astype(np.uint8))


def test_a_scene_with_no_text_gives_the_recogniser_next_to_nothing(public_samples, monkeypatch):
    tried = []
    monkeypatch.setattr(
        reader, "read_patch", lambda rgb, patch: tried.append(patch) or Recognised([], [], True)
    )
    reader.forget()
    read_text(Image.open(public_samples / "camera/iphone_hdr_NO.jpg"))
    reader.forget()
    assert len(tried) < 10


def test_slanted_and_level_secrets_on_a_scene_are_covered_whole():
    image, inks = with_secrets(foliage())
    assert covered(image, inks, find_sensitive(image)) == [True] * len(inks)


def test_a_piece_of_a_line_is_followed_to_both_ends():
    image = written(("Password: maple-Comet24", (200, 300), 36, "white"), size=(900, 600), ground="#345")
    [line] = _completed(np.asarray(image), [LinePatch(Box(420, 298, 540, 346))])
    assert line.box.left < 205 < 600 < line.box.right


def test_letters_that_leave_no_ink_keep_the_place_where_they_were_read():
    strip = np.full((40, 300, 3), 255, np.uint8)
    strip[10:30, 4:6] = strip[10:30, 200:215] = strip[10:30, 220:235] = 0
    centres = [20, 40, 60, 80, 100, 207, 227]
    (_, faint), *_ = LineMarks(strip).items("4604 12", centres)
    assert all(box.left <= centre <= box.right for box, centre in zip(faint[:4], centres, strict=False))


def test_after_an_edit_only_the_changed_line_is_recognised_again(monkeypatch):
    def page(*lines):
        return written(*((line, (20, 15 + 50 * row), 20, "black") for row, line in enumerate(lines)))

    reader.forget()
    assert not find_sensitive(page("Orders today", "Card on file for this order", "North depot"))
    runs, run = [], Network.__call__
    monkeypatch.setattr(Network, "__call__", lambda self, rgb: runs.append(self) or run(self, rgb))
    edited = page("Orders today", "Card 4242 4242 4242 4242", "North depot")
    assert [finding.kind for finding in find_sensitive(edited)] == ["card number"]
    assert runs.count(RECOGNISER) == 1
    remembered = read_text(edited)
    reader.forget()
    assert (read_text(edited), runs.count(RECOGNISER)) == (remembered, 4)


def test_characters_beyond_the_likely_ones_are_still_read():
    font = ImageFont.truetype(findfont("DejaVu Sans"), 24)
    image = Image.new("RGB", (500, 60), "white")
    ImageDraw.Draw(image).text((10, 15), "Müller rated ★ 5 when x ≤ 3", "black", font)
    assert "".join(texts(image)[0].split()) == "Müllerrated★5whenx≤3"


def test_the_detector_in_bytes_sees_what_the_exact_one_does():
    pixels = np.asarray(with_secrets(foliage((640, 480)))[0])
    exact, quick = (network(pixels)[0] > 0.3 for network in (DETECTOR, SCENE_DETECTOR))
    assert (exact & quick).sum() > 0.9 * (exact | quick).sum() > 0


def test_a_large_line_across_a_scene_is_read_whole_and_placed():
    image, font = foliage((2400, 1500)), ImageFont.load_default(230)
    ImageDraw.Draw(image).text((150, 600), "Harbour Open 2031", "white", font)
    ink = Box(*ImageDraw.Draw(image).textbbox((150, 600), "Harbour Open 2031", font))
    line = max(read_text(image), key=lambda line: len(line.text))
    assert line.text == "Harbour Open 2031"
    assert line.box.clipped(ink).area > 0.95 * ink.area > 0.35 * line.box.area


def test_boxes_touch_where_they_share_a_pixel():
    edges = np.random.default_rng(0).integers(0, 6, (400, 2, 4)).tolist()
    for first, second in ((Box(*a), Box(*b)) for a, b in edges):
        inside = np.zeros((6, 6), int)
        inside[first.slices] += 1
        inside[second.slices] += 1
        assert first.touches(second) == (inside.max() == 2)
