"""The lock and far regions, through `nr.edit` and the stand-in provider."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import nbretouch as nr
from nbretouch._core.geometry import Box
from nbretouch._store import lookup

from support.pictures import difference, opened
from support.simulated_model import redrawn
from support.stand_in import faults

BUTTON = Box(1492, 850, 1792, 924)
"""The red one in shot.png."""
ENDS = [(100, 40, 400, 100), (100, 11_900, 400, 11_960)]
GREEN = (20, 160, 70)


@pytest.fixture
def model(openai):
    """It makes whatever is red green, and redraws the rest."""

    def paint(request, size):
        sent = np.array(opened(request.images[0]).convert("RGB"))
        sent[(sent[..., 0] > 200) & (sent[..., 1] < 60)] = GREEN
        small = (size[0] * 2 // 3, size[1] * 2 // 3)
        return Image.fromarray(redrawn(sent, len(openai.requests) + next(variants), size=small))

    variants = iter(range(100))
    openai.painter = paint
    return openai


@pytest.fixture
def page(shot):
    """The same screenshot at half the size."""
    Image.open(shot).reduce(2).save("page.png")
    return "page.png"


@pytest.fixture
def long_page():
    image = Image.new("RGB", (800, 12_000), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(13)
    for top in range(10, 12_000, 150):
        draw.text((450, top), "Shipping and returns", "black", font)
    for box in ENDS:
        draw.rectangle(Box(*box).grown(-12), (220, 30, 30))
    image.save("long.png", compress_level=1)
    return "long.png"


def is_green(result, x, y):
    return np.abs(np.subtract(result.image.getpixel((x, y))[:3], GREEN)).max() < 12


def test_with_no_region_only_the_edit_is_taken_at_full_size(model, shot):
    result = nr.edit(shot, "make the Delete button green", redact=False)
    output, changed = result.outputs[0], difference(result.image, Image.open(shot)) > 0
    assert is_green(result, 1520, 890)
    assert changed.mean() < 0.03
    assert any(BUTTON.clipped(box) == BUTTON for box in output.kept)
    for box in output.kept:
        changed[box.slices] = False
    assert not changed.any()
    assert (result.warnings, output.media_type) == ((), "image/png")
    assert Image.open(output.raw_path).width < 2000
    assert "pixel for pixel" in output.lock_note
    assert "pixel for pixel" in result._repr_mimebundle_()[0]["text/html"]


@pytest.mark.parametrize("first", [True, False])
def test_switching_the_lock_needs_no_call_and_no_key(model, page, monkeypatch, first):
    results = {first: nr.edit(page, "make the button green", lock=first, redact=False)}
    monkeypatch.delenv("OPENAI_API_KEY")
    for lock in (not first, first):
        lookup.in_memory.clear()
        results[lock] = nr.edit(page, "make the button green", lock=lock, redact=False)
    locked, whole = results[True].outputs[0], results[False].outputs[0]
    assert len(model.requests) == 1
    assert (locked.width, bool(locked.kept), whole.kept) == (1440, True, ())
    assert whole.width < 1200
    assert locked.raw_path.read_bytes() == (whole.raw_path or whole.path).read_bytes()


def test_each_variant_is_judged_by_itself(model, page):
    local, turns = model.painter, iter([False, True])
    model.painter = lambda *call: local(*call).point(lambda v: v // 2) if next(turns) else local(*call)
    locked, whole = nr.edit(page, "make the button green", n=2, redact=False).outputs
    assert locked.kept and not whole.kept
    assert "kept whole" in whole.lock_note


@pytest.mark.parametrize("options", [{"size": "1536x1024"}, {"aspect_ratio": "3:2"}])
def test_a_size_or_a_shape_keeps_the_picture_whole(model, page, options):
    output = nr.edit(page, "make the button green", redact=False, **options).outputs[0]
    assert (output.kept, output.width == 1440) == ((), False)


def test_what_was_covered_stays_covered_in_the_file(model, page):
    secret = Box(140, 160, 300, 200)
    result = nr.edit(page, "make the button green", redact=[secret])
    assert result.outputs[0].kept
    assert len(result.image.crop(secret).getcolors()) == 1


def test_a_fault_in_the_lock_does_not_lose_the_answer(model, page, monkeypatch):
    monkeypatch.setattr("nbretouch._vision.lock.lock_changes", lambda *_: 1 / 0)
    result = nr.edit(page, "make the button green", redact=False)
    assert "lock_failed" in [warning.code for warning in result.warnings]
    assert result.outputs[0].width < 1200


def test_far_regions_are_priced_and_sent_apart(model, long_page):
    one, both = (nr.preview(long_page, "green", region=region, redact=False) for region in (ENDS[0], ENDS))
    assert (one.calls, both.calls, len(both.images), model.requests) == (1, 2, 2, [])
    assert both.cost_usd == pytest.approx(2 * one.cost_usd, rel=0.3)
    result = nr.edit(long_page, "green", region=ENDS, redact=False)
    assert (len(model.requests), result.warnings) == (2, ())
    assert is_green(result, 120, 60) and is_green(result, 120, 11_920)
    assert result.image.getpixel((108, 48))[0] > 245  # a sharp corner
    assert result.image.crop((0, 100, 800, 11_900)) == Image.open(long_page).crop((0, 100, 800, 11_900))


def test_only_the_part_that_failed_is_paid_for_again(model, long_page):
    model.fail_next(faults.quota)
    partial = nr.edit(long_page, "green", region=ENDS, redact=False)
    assert partial.warnings
    assert sorted(is_green(partial, 120, y) for y in (60, 11_920)) == [False, True]
    result = nr.edit(long_page, "green", region=ENDS, redact=False)
    assert is_green(result, 120, 60) and is_green(result, 120, 11_920)
    assert model.billed == 2


def test_a_part_that_the_model_refused_is_reported(model, long_page):
    model.fail_next(faults.moderation)
    result = nr.edit(long_page, "green", region=ENDS, redact=False)
    assert sorted(is_green(result, 120, y) for y in (60, 11_920)) == [False, True]
    assert [(warning.code, warning.message) for warning in result.warnings] == [
        ("fewer_images", "In image 1, 1 of the region's 2 parts got no picture and stayed unchanged.")
    ]


def test_a_page_too_long_to_read_is_refused_before_paying(model, long_page):
    with pytest.raises(nr.InvalidRequestError, match=r"px wide.*region"):
        nr.edit(long_page, "add a footer", redact=False)
    assert not model.requests
