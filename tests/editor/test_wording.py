"""The many ways to ask for one thing."""

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from nbretouch import InvalidRequestError
from nbretouch._editor.language.grammar import parse
from nbretouch._vision.query.nouns import KNOWN_WORDS
from nbretouch._vision.query.spelling import respelt

WAYS = {
    "recolour": [
        "Could you please make the Save button green for my slides?",
        "would you mind making the Save button green",
        "what if the Save button were green?",
        "How would the Save button look in green?",
        "make the Save button green so it stands out",
        "I think the Save button should be green",
        "why don't we make Save green",
        "make Save green without changing anything else",
        "In the header, make Save green",
        "make Save the same colour as Cancel",
    ],
    "remove": [
        "the Save button should be removed",
        "I want the Save button gone",
        "get rid of the Save link, thanks!",
        "delete the Save row and close the gap",
        "remove Save because it doesn't belong here",
        "is it possible to drop the Save tab?",
    ],
    "move": [
        "move the Save button down 40px",
        "nudge Save 8 pixels to the left",
        'move the "Save" button 40 px right and 12 px down',
        "move Save up a bit",
        "put Save to the right of Cancel",
        "move the Save row to the top",
        "move Save to the bottom right corner",
        "the Save button should go below Cancel",
        "center the Save button",
        "shift Save left by 10",
        "reorder the tabs so that Save comes first",
    ],
    "swap places": [
        "swap Save and Cancel",
        "switch the order of the Save and Cancel buttons",
        "swap Save with Cancel",
    ],
    "resize": [
        "make the Save button 50% bigger",
        "The Save button is too small, make it bigger",
        "can the Save button be wider?",
        "make Save twice as big",
        "make the Save button full width",
        "increase the font size of Save",
        "make Save as wide as Cancel",
        "shrink the Save button by 10%",
        "make the Save card 40 px taller",
    ],
    "corners": [
        "make the Save button pill shaped",
        "round the corners of the Save button",
        "give Save rounded corners",
        "make the Save button's corners square",
        "set the corner radius of Save to 12px",
        "turn the Save button into a pill",
    ],
    "duplicate": ["duplicate the Save button", "add a copy of the Save card below it"],
    "add": [
        'add a "Help" button next to Save',
        'add another row below Save called "+Drinks"',
        'put a red "NEW" badge on the Save card',
        "add a Help tab after Save",
        'add a line of text under Save saying "No charge"',
        'I need a "Help" button to the left of Save',
        'insert a button labelled "Help" before Save',
    ],
    "paste": ["replace the Save icon with this logo", "put the reference in place of the Save picture"],
    "replace": [
        'fix the typo in the y axis label: "Save" should be "Safe"',
        'fix the typo "Save" to "Safe"',
        'can the Save button say "Keep"?',
    ],
    "arrow": ['add a red arrow pointing at Save with the note "too close to the edge"'],
}


@pytest.mark.parametrize(("name", "prompt"), [(name, way) for name, ways in WAYS.items() for way in ways])
def test_a_wording_is_understood(name, prompt):
    (step,) = parse([prompt])
    named = [target for target in (step.target, step.other, *step.target.members) if target]
    assert step.operation.name == name
    assert "Save" in {query.text for target in named for query in target.readings}


def test_a_purpose_is_not_cut_from_new_text():
    assert parse(["change Draft to Ready for print"])[0].text == "Ready for print"
    assert parse(["change Draft to Final for my slides"])[0].text == "Final"


@pytest.mark.parametrize(
    "prompt",
    [
        "the Save button should not be removed",
        "make Save green but not Cancel",
        "move Save to Mars for my slides",
        "remove Save so it is tidy, and add a dragon",
        "add a button with a picture of a cat",
        "make the buttons green without the Cancel button",
        "I don't want the Save button to be removed",
        "the Save button is fine, don't change it",
        "the title is not too small",
        "Save is lovely, remove Cancel",
        "no, thanks",
        "the Save button",
        "Sign up",
        "a red car",
        "why is the title bold",
        "stop making the title bold",
        "the Save button is too big to remove",
    ],
)
def test_a_negation_or_an_unknown_clause_is_still_refused(prompt):
    with pytest.raises(InvalidRequestError):
        parse([prompt])


@pytest.mark.parametrize(("prompt", "hint"), [("give the cat sunglasses", ""), ('make "Total" bolt', "bold")])
def test_a_hint_is_near_or_absent(prompt, hint):
    with pytest.raises(InvalidRequestError) as caught:
        parse([prompt])
    assert hint in caught.value.advice if hint else not caught.value.advice


def meaning(prompt):
    """The steps, without how their targets were worded."""
    return [
        (step.operation.name, step.colour and step.colour.rgb, step.text, step.is_less, nouns(step.target))
        for step in parse([prompt])
    ]


def nouns(target):
    named = [
        (query.noun, query.text or "") for query in target.readings if query.noun and query.kind != "object"
    ]
    return min(named, key=lambda pair: len(pair[1]), default=None)


SAME = {
    "make the Save button green": [
        "Save button: green",
        "green Save button",
        "let's go with a green Save button",
        "I'd love to see how the Save button looks in green",
        "have the Save button be green",
        "show me the Save button in green",
        "The Save button looks dull. Could it be green?",
        "mkae the Save buton gren",
    ],
    "remove the Save button": [
        "ditch the Save button",
        "we don't need the Save button",
        "I don't like the Save button, remove it",
        "the Save button can go",
        "no Save button",
        "the Save button is no longer needed",
        "remove the Save button, it's in the way",
        "remvoe the Save button",
    ],
    "remove the gridlines": ["no gridlines", "gridlines off", "same chart but without the grid"],
    "make the title bigger": ["bigger title", "the title is too small", "grow the title"],
    "make it darker": ["too bright", "it's overexposed", "it's too bright, tone it down"],
    'replace the x axis label with "Step"': ['label the x axis "Step"', 'set xlabel to "Step"'],
    "replace teh with them": ["fix the typo teh to them", "the title has a typo: teh should be them"],
    "show only the red line": ["hide all lines but the red line", "remove everything except the red line"],
    "highlight the red line and fade the rest": ["dim everything but the red line"],
    "make the Save button a pill": ["round the Save button into a pill"],
}


@pytest.mark.parametrize(("plain", "other"), [(plain, way) for plain, ways in SAME.items() for way in ways])
def test_other_words_mean_the_same(plain, other):
    assert meaning(other) == meaning(plain)


def test_a_quality_after_and_is_of_the_same_thing():
    assert parse(["make the title italic and blue"])[1].target.phrase == "it"


def test_a_name_may_end_in_color():
    assert parse(["remove versicolor"])[0].target.phrase == "versicolor"


def test_a_label_called_other_is_not_the_rest():
    assert [step.operation.name for step in parse(["remove the Other button"])] == ["remove"]


def test_a_place_after_new_text_is_not_written():
    assert parse(["replace Learn with Discover in the header"])[0].text == "Discover"


def test_the_rest_of_a_list_is_no_new_request():
    assert [step.operation.name for step in parse(["delete the logo and red line"])] == ["remove"]


def test_a_place_does_not_take_the_place_of_what_is_moved():
    assert parse(["move Save to the bottom of the screen"])[0].target.phrase == "Save"


@given(st.sampled_from(sorted(KNOWN_WORDS)), st.data())
def test_two_swapped_letters_are_forgiven_and_a_changed_one_is_not(word, data):
    at = data.draw(st.integers(0, len(word) - 2))
    swapped, changed = word[:at] + word[at + 1] + word[at] + word[at + 2 :], f"{word[:at]}z{word[at + 1 :]}"
    assert respelt(swapped, {word}) == word
    assert respelt(changed, {word}) == changed


OPENINGS = ["", "please ", "could you ", "Can you please ", "I'd like you to ", "ok, now ", "let's "]
CLOSINGS = [
    "",
    " please",
    ", thanks",
    " for my slides",
    " because it is confusing",
    " and keep everything else",
]
REQUESTS = ["remove {}", "make {} green", "move {} 20px down", "highlight {}", "make {} a pill", "blur {}"]
NAMES = ["the Save button", "the second card", '"Not now"', "the avatar", "Ada's post", "the footer links"]
requests = st.builds(str.format, st.sampled_from(REQUESTS), st.sampled_from(NAMES))


@seed(19)
@given(st.sampled_from(OPENINGS), requests, st.sampled_from(CLOSINGS), st.sampled_from(["", ".", "?", "!"]))
def test_courtesies_and_purposes_change_nothing(opening, request, closing, mark):
    assert parse([f"{opening}{request}{closing}{mark}"]) == parse([request])


@seed(19)
@given(st.lists(requests, min_size=2, max_size=4), st.sampled_from([" and ", ", then ", "; ", "\n", ". "]))
def test_joined_clauses_mean_what_each_means_alone(clauses, joint):
    assert parse([joint.join(clauses)]) == [step for clause in clauses for step in parse([clause])]


@seed(19)
@given(st.sampled_from(OPENINGS), st.sampled_from(["don't ", "do not ", "never "]), requests)
def test_no_negated_request_is_carried_out(opening, negation, request):
    with pytest.raises(InvalidRequestError):
        parse([f"{opening}{negation}{request}"])


@seed(19)
@given(st.lists(st.sampled_from(" ".join(REQUESTS + CLOSINGS + ["not but keep it"]).split()), min_size=1))
def test_quoted_words_are_only_ever_text(words):
    (step,) = parse([f'replace "Old" with "{" ".join(words)}"'])
    assert (step.operation.name, step.text) == ("replace", " ".join(words))


@pytest.mark.parametrize(
    ("prompt", "plain"),
    [
        ("our brand colour is teal, not blue. please update it", "change the brand colour to teal"),
        ("change the pink accent to blue throughout", "change the accent colour from pink to blue"),
        ("make Save green with rounded ends", "make Save green and give it fully rounded corners"),
        ("make Save green but keep the text white", "make Save green and make its text white"),
        ("dark mode, but leave the photos as they are", "dark mode and keep the photos unchanged"),
        ("change 18 to 25 and 50% to 80%", "replace 18 with 25; replace 50% with 80%"),
        ("add a drop shadow and a thin border", "add a thin border; add a drop shadow"),
        ("change the email to help@acme.io", 'change the email to "help@acme.io"'),
        ('point at Save and say "Click"', 'point an arrow at Save saying "Click"'),
        ("make the profile photo round", "make the profile photo circular"),
    ],
)
def test_a_roundabout_request_is_a_plain_one(prompt, plain):
    assert meaning(prompt) == meaning(plain)
