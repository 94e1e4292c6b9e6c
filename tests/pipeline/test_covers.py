"""What was covered stays covered. Secrets are drawn in pure blue, so one blue pixel anywhere is a leak."""

import io
import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

import nbretouch as nr
from nbretouch._core.geometry import Box
from nbretouch._core.trace import EVERYWHERE, Move, Rearrangement, back, forward
from nbretouch._imaging.covering import painted_over
from nbretouch._store.copies import covers_by_digest
from nbretouch._vision.text import read_text

from support.small_edits import folder_of, html_of, pictures_in, rewrite

KEY, PASSWORD, CARD = "sk-proj-Zx81Qw7Lm3Np9Rt5Vb2Ky6Hd", "maple-Otter42", "4111 1111 1111 1111"
ADDRESS, CLIENT = "mira@example.org", "ACME-4417"
BLUE = (0, 0, 255)
LOCAL = {"model": "local"}


def page(*rows, name="page.png", top=20):
    """Each row is a label, and a value that is drawn in blue."""
    picture, font = Image.new("RGB", (640, 280), "white"), ImageFont.load_default(20)
    pen = ImageDraw.Draw(picture)
    for number, (label, value) in enumerate([*rows, ("Save changes", "")]):
        pen.text((20, top + 48 * number), label, "black", font)
        pen.text((150, top + 48 * number), value, BLUE, font)
    picture.save(name)
    return name


def secret_page(**options):
    return page(("Password:", PASSWORD), ("API key", KEY), ("Card", CARD), **options)


def blue(pixels):
    red, green, blue = np.moveaxis(np.asarray(pixels)[..., :3].astype(int), -1, 0)
    return int(((blue > 170) & (blue - np.maximum(red, green) > 70)).sum())


def assert_clean(*shown, texts=(KEY, PASSWORD, CARD)):
    for each in shown:
        words = each if isinstance(each, str) else f"{each!r} {json.dumps(each._repr_mimebundle_())}"
        assert [text for text in texts if text in re.sub('base64,[^"]*', "", words)] == []
        assert [blue(pixels) for pixels in pictures_in(words.replace('\\"', '"')) if blue(pixels)] == []


def still(result):
    return result.compare()._still()["text/html"]


def exported(result):
    return result.export("review.html", include_sources=True, overwrite=True).read_text(encoding="utf-8")


def records():
    return "".join(path.read_text(encoding="utf-8") for path in Path().rglob("*.json"))


@pytest.fixture
def model(openai):
    """It adds a green dot. `leaks()` counts the blue pixels of each picture that it was sent."""

    def dotted(request, size):
        picture = Image.open(io.BytesIO(request.images[0])).convert("RGB").resize(size)
        ImageDraw.Draw(picture).circle((size[0] * 0.9, size[1] * 0.85), size[1] / 14, "green")
        return picture

    openai.painter = dotted
    openai.leaks = lambda: [
        blue(Image.open(io.BytesIO(data)).convert("RGB")) for sent in openai.requests for data in sent.images
    ]
    return openai


@pytest.mark.parametrize("move", ["cut off the left 130 px", "flip horizontally", "rotate 180"])
def test_what_the_scan_finds_in_a_parent_stays_covered(model, move):
    moved = nr.edit(secret_page(), move, **LOCAL)
    assert blue(moved.image)
    for source in (moved, nr.load(moved.run_id), moved.outputs[0].path, moved.save("copy.webp"), moved.image):
        assert not blue(nr.preview(source, "tidy it", model="openai").images[0])
    hosted = moved.edit("tidy it", model="openai", references=[moved])
    assert model.leaks() == [0, 0]
    assert_clean(moved, hosted, nr.history())


def test_a_card_covers_what_its_file_shows_and_says_so(model):
    result = nr.edit(secret_page(), "tidy it", model="openai", region=(20, 160, 160, 195))
    assert blue(Image.open(result.save("out.png"))) == blue(Image.open("page.png"))
    html = html_of(result)
    assert_clean(result)
    assert "The file still shows: 1 password, 1 API key, 1 card number" in html
    (card,) = pictures_in(html)
    left, top, right, bottom = result.outputs[0].covered[1]
    assert np.ptp(card[top + 3 : bottom - 3, left + 3 : right - 3, 0]) > 80  # striped
    for_good = eval(re.search(r"<code>(r\.edit.*?)</code>", html)[1].replace("&#34;", '"'), {"r": result})
    assert not blue(for_good.image)
    assert "still shows" not in html_of(for_good)


def test_a_cover_that_is_in_the_file_is_plain_and_counted_once(model):
    first = nr.edit(secret_page(), "tidy it", model="openai")
    second = first.edit("tidy it more")
    assert not blue(second.image)
    assert "still shows" not in html_of(second)
    for result in (first, second):
        (notice,) = (warning.message for warning in result.warnings if warning.code == "covered")
        assert notice == "Covered before upload: 1 password, 1 API key, 1 card number."


def test_what_a_pattern_matched_is_covered_after_load(model):
    source = page(("Contact", ADDRESS), ("Client", CLIENT))
    result = nr.edit(source, "flip vertically", redact=["personal", re.compile(r"ACME-\d+")], **LOCAL)
    hosted = nr.load(result.run_id).edit("tidy it", model="openai")
    assert model.leaks() == [0]
    assert_clean(result, hosted, still(result), records(), texts=(ADDRESS, "ACME"))


@pytest.mark.parametrize(
    "use",
    [
        lambda copy: nr.edit(copy.save("copy.png"), "flip vertically", **LOCAL),
        lambda copy: nr.edit(copy.image, "add a dot", model="openai", region=(560, 200, 600, 240)),
        lambda copy: nr.edit(
            Image.new("RGB", (700, 400), "white"),
            "add image 2 in the top right corner at 90% width",
            references=[copy],
            **LOCAL,
        ),
    ],
)
def test_a_box_that_is_added_later_reaches_what_replays_from_a_copy(model, use):
    def run_all(**options):
        first = nr.edit(page(("Owner", "Mira Solberg")), 'highlight "Save changes"', **options, **LOCAL)
        return use(first).edit("flip horizontally", **LOCAL)

    before, after = run_all(), run_all(redact=[(140, 14, 300, 50)])
    assert (after.run_id, after.replayed) == (before.run_id, True)
    assert blue(after.image)
    assert_clean(after, *nr.load(after.run_id).chain())
    assert not blue(nr.preview(after, "tidy it", model="openai").images[0])


def test_a_reference_keeps_its_covers_in_a_chain_that_began_unscanned(model):
    reference = nr.edit(secret_page(), "flip horizontally", **LOCAL)
    start = nr.edit(page(name="blank.png"), "flip vertically", redact=False, **LOCAL)
    start.edit("like this", model="openai", references=[reference])
    assert model.leaks() == [0, 0]


def test_a_providers_error_does_not_repeat_what_the_prompt_hides(model):
    model.answer_next({"error": {"message": "Cannot hide Mira Solberg."}}, 400)
    with pytest.raises(nr.ProviderError, match="Cannot hide •••"):
        nr.edit(page(), 'hide "Mira Solberg"', model="openai")


def test_a_saved_copy_keeps_its_covers_in_another_kernel():
    flipped = nr.edit(secret_page(), "flip horizontally", **LOCAL)
    flipped.image.save("by-pillow.bmp")
    copies = [flipped.save("saved.jpg"), shutil.copy(flipped.outputs[0].path, "copied.png"), "by-pillow.bmp"]
    nr.clean(all=True)
    covers_by_digest.clear()
    assert [blue(nr.preview(copy, "tidy it", model="openai").images[0]) for copy in copies] == [0, 0, 0]


def test_a_batch_saves_the_covers_of_runs_that_noted_none():
    batch = nr.edit_many(page(("Client", CLIENT)), "flip vertically", redact=[(145, 15, 330, 50)], **LOCAL)
    shutil.rmtree("nbretouch-runtime/covers")  # the first release had no such folder
    (copy,) = batch.save("out").glob("*.png")
    covers_by_digest.clear()
    assert blue(Image.open(copy)) > 0
    assert blue(nr.preview(copy, "tidy it", model="openai").images[0]) == 0


@pytest.mark.parametrize(
    ("prompt", "shown"),
    [
        (f'replace "{PASSWORD}" with "secret"', 'replace "•••" with "secret"'),
        (f"highlight {PASSWORD.lower()}, then flip vertically", "highlight •••, then flip vertically"),
        ('highlight "Password" and "Save changes"', 'highlight "Password" and "Save changes"'),
    ],
)
def test_covered_text_that_a_prompt_repeats_is_masked(prompt, shown):
    batch = nr.edit_many(secret_page(), prompt, **LOCAL)
    assert batch[0].prompt == batch.records()[0]["prompt"] == shown
    assert_clean(batch, batch[0], records(), texts=["maple"])


@pytest.mark.parametrize("prompt", [f'make "{PASSWORD}" fly', f'make the "{PASSWORD}" row a pill'])
def test_a_refusal_masks_covered_text_that_its_prompt_repeats(prompt):
    with pytest.raises(nr.InvalidRequestError, match="•••") as refusal:
        nr.edit(secret_page(), prompt, **LOCAL)
    batch = nr.edit_many(secret_page(), [prompt, "flip vertically"], **LOCAL)
    assert batch[0].prompt == prompt.replace(PASSWORD, "•••")
    assert_clean(str(refusal.value), batch, repr(batch[0]), str(batch.records()), texts=["maple"])


@pytest.mark.parametrize("name", ["openai", "local"])
def test_a_preview_masks_covered_text_that_its_prompt_repeats(name):
    preview = nr.preview(secret_page(), f'highlight "{PASSWORD}"', model=name)
    assert 'prompt: highlight "•••"' in repr(preview)
    assert_clean(preview, texts=["maple"])
    assert PASSWORD in preview.prompt  # it is what would be sent


def test_the_gallery_covers_what_an_edit_of_a_stored_path_hid():
    first = nr.edit(page(("Owner", "Mira Solberg")), 'highlight "Save changes"', **LOCAL)
    nr.edit(first.outputs[0].path, 'hide "Mira Solberg"', **LOCAL)
    assert_clean(nr.history(), texts=["Solberg"])


def test_a_cover_follows_its_word_to_another_line():
    lines = [
        "We spoke with the people at the firm",
        "about the plan and they ring ACME-4417",
        "before the month is over.",
    ]
    picture = Image.new("RGB", (460, 200), "white")
    ImageDraw.Draw(picture).multiline_text(
        (20, 20), "\n".join(lines), "black", ImageFont.load_default(20), spacing=8
    )
    result = nr.edit(
        picture, f'make "{" ".join(lines)}" uppercase', redact=[re.compile(r"ACME-\d+")], **LOCAL
    )
    shown = painted_over(np.asarray(result.image), result.outputs[0].covered)
    words = " ".join(line.text for line in read_text(shown))
    assert "SPOKE" in words
    assert not re.search(r"CME|\d", words)


def test_removed_secrets_are_covered_before_and_gone_after():
    result = nr.edit(secret_page(), "remove the secrets", **LOCAL)
    assert_clean(still(result))
    assert result.outputs[0].covered == ()


def test_what_a_later_step_hides_is_covered_in_every_step():
    source = page(("Contact", ADDRESS), ("Copy to", "noor@example.com"))
    last = (
        nr.edit(source, f'highlight "Save changes"; draw a box around "{ADDRESS}"', **LOCAL)
        .edit("flip vertically")
        .edit("flip vertically; cut off the top 56 px")
        .edit("hide the e-mail addresses")
    )
    html = exported(last)
    assert len(pictures_in(html)) == 5
    assert_clean(html.replace(ADDRESS, ""), still(last), texts=["noor@"])


def test_a_name_that_a_later_step_hides_is_masked_in_earlier_prompts_and_covered_in_history():
    first = nr.edit(page(("Owner", "Mira Solberg")), 'point an arrow at "Mira Solberg"', **LOCAL)
    last = first.edit("flip vertically").edit('flip vertically; hide "Mira Solberg"')
    assert_clean(exported(last), texts=["Solberg"])
    assert_clean(html_of(nr.history()), texts=[])


def test_hidden_text_is_masked_wherever_the_prompt_goes_and_still_replays():
    source, prompt = page(("Card", CARD), ("Owner", "Mira Solberg")), f'hide "{CARD}"; redact "Mira Solberg"'
    result, batch = nr.edit(source, prompt, **LOCAL), nr.edit_many(source, prompt, **LOCAL)
    saved = batch.save("out")
    listing = " ".join([*map(str, saved.iterdir()), (saved / "manifest.csv").read_text(encoding="utf-8")])
    row = nr.transcript([{"name": "image_edit", "arguments": {"prompt": prompt}}])
    shown = [result, batch, row, nr.history(), nr.preview(source, prompt, model="openai")]
    assert_clean(
        *map(repr, shown), still(result), exported(result), records(), listing, texts=["4111", "olberg"]
    )
    assert (result.prompt, batch[0].replayed) == ('hide "•••"; redact "•••"', True)


@pytest.mark.parametrize("call", [nr.edit, nr.preview])
@pytest.mark.parametrize(
    ("redact", "typed"), [("personal", "mira@exampel.com"), ([re.compile(r"ACME-\d+")], "ACNE-4411")]
)
def test_an_error_does_not_quote_covered_text(model, call, redact, typed):
    source = page(("Contact", ADDRESS), ("Client", CLIENT))
    with pytest.raises(nr.InvalidRequestError) as caught:
        call(source, "tidy it", model="openai", region=f"{typed} office", redact=redact)
    assert (ADDRESS if redact == "personal" else CLIENT) not in f"{caught.value} {caught.value!r}"


@pytest.mark.parametrize("alpha", [1, 3, 7])
def test_colour_that_nobody_can_see_does_not_leave(alpha):
    pixels = np.array(Image.open(page(("Owner", "Mira Solberg"))).convert("RGBA"))
    pixels[:, 140:, 3] = alpha
    (sent,) = nr.preview(pixels, "tidy it", model="openai", redact=False).images
    assert not np.asarray(sent)[:, sent.width // 3 :].any()


def test_a_card_from_the_first_release_is_scanned_when_it_is_shown():
    result = nr.edit(secret_page(), f'hide "{CARD}"', redact=False, **LOCAL)

    def as_released(stored, _):
        del stored["is_generative"]
        stored.update(redaction="secrets", prompt=f'hide "{CARD}"')

    rewrite(result, as_released)
    assert blue(Image.open(folder_of(result) / "thumbnail-1.jpg"))
    loaded = nr.load(result.run_id)
    assert_clean(loaded, nr.history(), still(loaded), exported(loaded))


@pytest.mark.parametrize("move", ["cut off the left 130 px", "flip horizontally; rotate left"])
def test_a_secret_that_the_first_release_moved_is_covered_in_a_later_upload(model, move):
    result = nr.edit(secret_page(), move, redact=False, **LOCAL)
    rewrite(result, lambda stored, _: (stored.pop("is_generative"), stored.update(redaction="secrets")))
    loaded = nr.load(result.run_id)
    assert_clean(loaded, loaded.edit("tidy it", model="openai", references=[loaded]))
    assert model.leaks() == [0, 0]


MOVES = [
    "flip horizontally",
    "flip vertically",
    "rotate 90 degrees",
    "cut off the left 130 px",
    "cut off the top 30 px",
    "crop 15% from the right",
    "increase the contrast",
    "hide the secrets",
    'remove "Pasword maple"',
]


@pytest.mark.parametrize("seed", range(6))
def test_no_chain_of_edits_shows_a_secret(model, seed):
    dice, shown = random.Random(seed), []
    result = nr.edit(secret_page(top=dice.randrange(10, 60)), dice.choice(MOVES[:6]), **LOCAL)
    reference = nr.edit(secret_page(name="other.png"), "flip horizontally", **LOCAL)
    nr.settings.model = "openai"
    tool = nr.tools()[0]
    steps = [
        lambda: result.edit(dice.choice(MOVES), **LOCAL),
        lambda: nr.load(result.run_id).edit(dice.choice(MOVES), **LOCAL),
        lambda: result.edit("add a dot", model="openai", references=[reference], lock=dice.random() < 0.5),
        lambda: result.edit("add a dot", model="openai", region=(0, 0, 60, dice.randrange(20, 90))),
        lambda: result.edit("add a dot", model="openai", region="Pasword maple"),
        lambda: nr.edit(result.outputs[0].path, dice.choice(MOVES[:6]), **LOCAL),
    ]
    for _ in range(5):
        try:
            result = dice.choice(steps)()
        except nr.InvalidRequestError as error:
            shown.append(str(error))
        shown += [result, still(result)]
    answer = tool.call({"source_path": str(result.outputs[0].path), "prompt": "add a dot"})
    assert answer["success"]
    assert not any(model.leaks())
    assert_clean(*shown, json.dumps(answer), exported(result), nr.history(), records())


boxes = st.builds(
    lambda x, y, width, height: Box(x, y, x + width, y + height),
    *[st.integers(0, 15)] * 2,
    *[st.integers(1, 8)] * 2,
)


@settings(max_examples=150)
@given(boxes, st.lists(st.tuples(boxes, boxes, st.booleans()), max_size=4))
def test_a_trace_loses_no_pixel_either_way(secret, moves):
    """Each pixel holds the number of the source's pixel that it came from."""
    numbers = np.arange(48 * 48).reshape(48, 48)
    picture, trace = numbers.copy(), []
    for area, target, is_copy in moves:
        target, lifted = Box.of_size(area.size).moved(*target[:2]), picture[area.slices].copy()
        picture[area.slices] = lifted if is_copy else -1
        picture[target.slices] = lifted
        trace.append(Rearrangement((Move.onto(area, target),), () if is_copy else (area,)))
    for source, ends in ((numbers, forward(trace, [secret])), (picture, back(trace, [secret]))):
        other = (picture if source is numbers else numbers).copy()
        for box in ends:
            other[box.slices] = -1
        assert not (set(source[secret.slices].ravel()) - {-1}) & set(other.ravel())
    assert back([Rearrangement(cleared=(EVERYWHERE,))], [secret]) == []
