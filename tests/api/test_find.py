"""`find`, and the one language that it shares with prompts and `region`."""

import io
import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import nbretouch as nr
from nbretouch._api.find import find

from support.on_images import read_text


def test_a_phrase_gives_elements_with_a_box_and_a_mask(shot):
    (button,) = find(shot, "the Sign up button")
    assert (button.kind, button.text, button.box) == ("control", "Sign up", (2532, 24, 2832, 98))
    assert button.mask.shape == (1800, 2880)
    assert button.mask[60, 2600]
    assert not button.mask[24, 2532]  # its rounded corner
    assert [card.text for card in find(shot, "the card right of Revenue")] == ["Active users"]
    assert [each.text for each in find(shot, "cards")][:3] == ["Revenue", "Active users", "Orders by month"]
    assert not find(shot, 'the "Refund" button')


@pytest.mark.parametrize("what", ["", 3, "x" * 600])
def test_what_is_no_phrase_is_refused(shot, what):
    with pytest.raises(nr.InvalidRequestError, match="must be a phrase"):
        find(shot, what)


def test_an_element_and_its_phrase_are_the_same_region(shot):
    card = find(shot, "the Revenue card")[0]
    first, second = (
        nr.edit(shot, "make it gold", model="local", region=each) for each in (card, "the Revenue card")
    )
    assert first.image.getpixel((900, 400))[:3] == (255, 215, 0)
    assert first.image.tobytes() == second.image.tobytes()


def test_each_elements_phrase_names_it_alone(shot):
    everything = find(shot)
    assert {"text", "control", "card", "bar", "row"} <= {element.kind for element in everything}
    for element in {element.kind: element for element in everything}.values():
        assert [each.box for each in find(shot, element.phrase)] == [element.box], element.phrase


def test_what_is_shown_keeps_secrets_covered(shot):
    found = find(shot, "all text in the Billing and API card")
    assert any("sk-proj" in element.text for element in found)
    bundle = found._repr_mimebundle_()
    shown = bundle["text/html"] + bundle["text/plain"] + repr(list(found)) + " ".join(e.phrase for e in found)
    assert "sk-proj" not in shown
    assert "Last login" in bundle["text/plain"]
    drawn = np.asarray(Image.open(io.BytesIO(found.outlined())))
    assert not any("proj" in line.text for line in read_text(drawn))


def test_a_long_list_says_that_it_is_cut_short(shot, monkeypatch):
    monkeypatch.setattr("nbretouch._api.find._MOST_LISTED", 3)
    heading, _, *rows = repr(find(shot)).splitlines()
    assert heading.endswith("elements, the first 3 listed")
    assert len(rows) == 3


def test_a_series_is_not_listed_by_a_covered_name():
    axes = Figure((7, 4), dpi=130).subplots()
    for start, name in enumerate(["training", "ACME-4417"]):
        axes.plot([0, 1, 2], [start, start + 1, start + 0.5], label=name)
    axes.legend(loc="upper left")
    axes.set_ylim(0, 5)
    result = nr.edit(axes, "add a 2 px white border", model="local", redact=[re.compile(r"ACME-\d+")])
    assert [row["text"] for row in find(result).rows() if row["kind"] == "series"] == [
        "training",
        "(covered)",
    ]
