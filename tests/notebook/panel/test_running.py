"""Consent, Run, Again and Cancel, by the panel's messages."""

import io
import shutil
import threading

import pytest
from PIL import Image

import nbretouch as nr
from nbretouch._notebook.panel.recipe import Recipe
from nbretouch._providers import built_in

from support.lab import until
from support.panel_drivers import Refused

COVER = {"tool": "cover", "points": [[20, 30], [120, 90]]}


def test_the_plain_controls_show_a_failure_as_a_callout(photo):
    panel = nr.panel(photo)
    plain = panel.children[1]
    plain.prompt.value = 'remove "<Sale>"'
    until(lambda: not plain.run.disabled)
    plain.run.click()
    until(lambda: "border-left" in plain.status.value)
    assert "&lt;div" not in plain.status.value
    assert "<Sale>" not in plain.status.value
    panel.close()


def test_the_button_says_each_thing_that_is_still_to_do(stand_in, open_panel, monkeypatch):
    panel = open_panel()
    nr.settings.enabled = False
    assert panel.check()["label"] == "Turn on image tools to run"
    panel.ask("enable", on=True)
    assert panel.check()["label"] == "Choose a picture to run"
    panel.pick("photo.png")
    assert panel.check(" ")["label"] == "Write a prompt to run"
    assert panel.check()["label"] == "Allow uploads to run"
    panel.allow()
    assert panel.check()["ready"]
    assert "Estimated cost: $" in panel.check()["note"]
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "OPENAI_API_KEY" in panel.check()["note"]
    assert "no provider called" in panel.check(model="opnai")["note"]
    assert not stand_in.requests


def test_a_run_without_consent_sends_nothing_even_if_the_browser_asks(stand_in, open_panel):
    assert open_panel("photo.png").run() is None
    assert not stand_in.requests


def test_a_stored_result_replays_with_no_consent_and_no_key(stand_in, open_panel, monkeypatch):
    first = open_panel("photo.png")
    first.allow()
    made = first.run()
    first.allow(on=False)
    monkeypatch.delenv("OPENAI_API_KEY")
    second = open_panel("photo.png")
    assert second.check()["label"] == "Replay"
    assert second.run().run_id == made.run_id
    assert len(stand_in.requests) == 1


def test_consent_follows_the_library_the_settings_and_other_panels(stand_in, open_panel):
    one, other = open_panel(), open_panel()

    def shown():
        return [panel.state["providers"]["openai"]["allowed"] for panel in (one, other)]

    assert shown() == [False, False]
    nr.settings.upload_destinations = [stand_in.url]
    assert shown() == [True, True]
    one.allow(on=False)
    assert shown() == [False, False]
    nr.allow_uploads("openai")
    assert shown() == [True, True]


def test_consent_counts_only_for_the_address_that_was_shown(stand_in, open_panel, monkeypatch):
    panel = open_panel()
    monkeypatch.setenv("OPENAI_BASE_URL", stand_in.url.replace("127.0.0.1", "localhost"))
    with pytest.raises(Refused, match="has just changed"):
        panel.allow()
    assert not panel.state["providers"]["openai"]["allowed"]
    assert "localhost" in panel.state["providers"]["openai"]["destination"]


def test_a_double_click_is_one_request_and_cancel_hangs_up(stand_in, open_panel):
    panel, hold = open_panel("photo.png"), stand_in.hold_next()
    panel.allow()
    panel.fill()
    panel.press()
    panel.fill("something else")
    panel.press()
    until(hold.arrived.is_set)
    panel.ask("cancel", name="of an earlier run")
    panel.ask("cancel", name=panel.state["running"]["name"])
    until(hold.hung_up.is_set)
    until(lambda: "may be billed" in panel.state["message"]["next_step"])
    assert (len(stand_in.requests), panel.panel.result) == (1, None)


def test_again_takes_the_next_unused_take_and_needs_consent(stand_in, open_panel):
    panel = open_panel("photo.png")
    panel.allow()
    panel.run()
    nr.edit("photo.png", "make it snow", model=panel.form["model"], take=2)
    assert panel.again().take == 3
    panel.allow(on=False)
    assert panel.again().take == 3
    assert "have not allowed" in panel.state["message"]["problem"]
    assert len(stand_in.requests) == 3


def test_a_providers_failure_and_refusal_show_inline_without_the_key(stand_in, open_panel):
    panel = open_panel("photo.png")
    panel.allow()
    stand_in.fail_next("bad_request")
    panel.run()
    assert "400" in panel.state["message"]["problem"]
    assert stand_in.keys["OPENAI_API_KEY"][-6:] not in str(panel.state)
    stand_in.fail_next("moderation")
    assert not panel.run().outputs
    assert "moderation" in panel.state["steps"][0]["words"]


def test_a_streamed_preview_can_be_looked_at_while_the_run_goes_on(stand_in, open_panel):
    panel, previews = open_panel("photo.png"), []
    session = panel.panel._session
    session.listeners.append(lambda: previews.append(session.running and session.running.unfinished))
    panel.allow()
    panel.run()
    preview = next(filter(None, previews))
    assert Image.open(io.BytesIO(panel.ask("picture", key=preview.key, width=200)["data"])).width <= 200


def test_boxes_to_cover_are_never_dropped_quietly(stand_in, open_panel):
    panel = open_panel("photo.png")
    panel.allow()
    panel.run(redaction="off")
    panel.proceed()
    assert "covering is set to nothing" in panel.check(marks=[COVER])["note"]
    assert panel.run(marks=[COVER], redaction="secrets").covered == ((20, 30, 120, 90),)


def test_options_are_limited_to_the_model_and_hidden_ones_are_not_sent(stand_in, open_panel):
    panel = open_panel("photo.png")

    def names(**fields):
        panel.fill(**fields)
        return {option["name"] for option in panel.state["options"]}

    assert {"quality", "aspect_ratio", "style"} <= names()
    assert "quality" not in names(model="gemini")
    assert "aspect_ratio" not in names(marks=[COVER | {"tool": "box"}])
    assert names(model="local") == {"output_format"}
    left_over = {"quality": "low", "style": "woodcut"}
    assert panel.run("flip horizontally", "local", n=3, options=left_over).provider == "local"


def test_generating_needs_no_picture_and_no_consent(stand_in, open_panel):
    result = open_panel().run("a fox", mode="generate", n=2, options={"style": "woodcut"})
    assert isinstance(result, nr.GenerateResult)
    assert (len(result.outputs), result.prompt) == (2, "a fox\nStyle: woodcut")


def test_any_step_can_be_branched_from_and_an_earlier_result_brings_its_chain(open_panel):
    panel = open_panel("photo.png")
    first = panel.run("flip horizontally", "local")
    panel.proceed()
    panel.run("make it greyscale", "local")
    panel.proceed(0)
    assert panel.run("increase the contrast", "local").parent_id == first.run_id
    later = open_panel()
    later.pick("increase the contrast", "results")
    steps = later.state["steps"]
    assert [step["prompt"] for step in steps] == ["flip horizontally", "increase the contrast"]
    assert later.key == steps[1]["outputs"][0]["key"]
    assert later.ask("picture", key=steps[0]["outputs"][0]["pair"]["before"]["key"], width=64)["data"]


def test_save_asks_before_replacing_and_never_replaces_the_source(open_panel, tmp_path):
    panel = open_panel("photo.png")
    panel.run("flip horizontally", "local")
    key = panel.state["steps"][0]["outputs"][0]["key"]
    (tmp_path / "mine.png").write_bytes(b"mine")
    assert panel.ask("save", key=key, name="mine.png", overwrite=False) == {"exists": "mine.png"}
    assert (tmp_path / "mine.png").read_bytes() == b"mine"
    assert panel.ask("save", key=key, name="mine.png", overwrite=True) == {"saved": "mine.png"}
    for name, reason in [
        ("photo.png", "is a source"),
        ("../out.png", "or below it"),
        ("a.heic", "extension"),
    ]:
        with pytest.raises(Refused, match=reason):
            panel.ask("save", key=key, name=name, overwrite=True)


@pytest.mark.parametrize(
    "typed, name, kind", [("final.jpg", "final.jpg", "JPEG"), ("a/login v1.2", "login v1.2.png", "PNG")]
)
def test_a_download_is_what_its_name_says(open_panel, typed, name, kind):
    panel = open_panel("photo.png")
    panel.run("flip horizontally", "local")
    answer = panel.ask("download", key=panel.state["steps"][0]["shown"], name=typed)
    assert (answer["name"], Image.open(io.BytesIO(answer["data"])).format) == (name, kind)


def test_the_variant_that_was_continued_stays_the_one_on_show(stand_in, open_panel):
    panel = open_panel("photo.png")
    panel.allow()
    panel.run(n=3)
    panel.proceed(variant=3)
    assert panel.state["steps"][0]["shown"] == panel.key


def test_cancelling_a_built_in_edit_speaks_of_no_bill(open_panel, monkeypatch):
    entered, release = threading.Event(), threading.Event()
    monkeypatch.setattr(built_in, "_edit", lambda call: entered.set() or release.wait(30))
    panel = open_panel("photo.png")
    panel.fill("flip horizontally", "local")
    panel.press()
    until(entered.is_set)
    panel.ask("cancel")
    assert until(lambda: panel.state["message"]["next_step"]) == "Nothing was charged."
    release.set()


@pytest.mark.parametrize("fault", ["bad_key", "server_error", "dropped"])
def test_a_failure_names_a_button_and_never_the_cell(stand_in, open_panel, fault):
    panel = open_panel("photo.png")
    panel.allow()
    stand_in.fail_next(fault)
    panel.run()
    assert "cell" not in panel.state["message"]["next_step"]


def test_a_failure_of_again_names_again(openai, open_panel):
    panel = open_panel("photo.png")
    panel.run()
    openai.fail_next("server_error")
    panel.again()
    assert "Press Again" in panel.state["message"]["next_step"]


def test_the_built_in_editor_pastes_a_reference_and_its_code_replays(open_panel):
    Image.new("RGB", (40, 40), "crimson").save("logo.png")
    panel = open_panel("photo.png")
    panel.fill(model="local")
    panel.pick("logo.png", as_reference=True)
    region = {"tool": "box", "points": [[100, 100], [180, 180]]}
    result = panel.run("replace this with the reference", "local", marks=[region])
    assert result.image.getpixel((140, 140))[:3] == (220, 20, 60)
    code = panel.ask("code", step=1, number=1)["code"].removeprefix("import nbretouch as nr")
    assert eval(code).run_id == result.run_id


def test_the_lock_switch_gives_the_other_picture_from_the_same_reply(openai, open_panel):
    panel = open_panel("photo.png")
    locked = panel.run("add an oval")
    (output,) = panel.state["steps"][0]["outputs"]
    assert output["pair"]["kept"]
    assert "was kept" in output["pair"]["lock_note"]
    panel.allow(on=False)
    panel.ask("lock", step=1, on=False)
    assert not panel.finish().outputs[0].kept
    assert panel.state["steps"][1]["summary"].startswith("replayed · ")
    assert "lock=False" in panel.ask("code", step=2, number=1)["code"]
    panel.ask("lock", step=2, on=True)
    assert (panel.finish().run_id, len(openai.requests)) == (locked.run_id, 1)


def test_the_lock_switch_never_pays_for_a_run_that_is_gone(openai, open_panel):
    panel = open_panel("photo.png")
    shutil.rmtree(panel.run("add an oval").outputs[0].path.parent)
    panel.ask("lock", step=1, on=False)
    panel.finish()
    assert ("nothing was sent" in panel.state["message"]["problem"], len(openai.requests)) == (True, 1)


def test_faces_steps_and_guidance_reach_the_request(open_panel):
    panel = open_panel("photo.png")
    panel.fill(model="diffusers", faces=True, options={"steps": "4", "guidance": "2.5"})
    options = Recipe.of(panel.panel._session.form()).request().options
    assert (options.redact.faces, options.steps, options.guidance) == (True, 4, 2.5)
    assert "`steps` is not valid" in panel.check(model="diffusers", options={"steps": "many"})["note"]


def test_a_cover_drawn_after_the_run_is_on_the_saved_card(open_panel):
    panel = open_panel("photo.png")
    panel.run("flip horizontally", "local")
    panel.mark(COVER)
    assert "Striped areas" in panel.panel._card_bundle()["text/html"]


def test_a_rejected_key_is_forgotten_once_a_cell_has_run(user_ns, stand_in, open_panel):
    panel = open_panel("photo.png")
    panel.allow()
    stand_in.fail_next("bad_key")
    panel.run()
    assert "rejected the key" in panel.state["message"]["problem"]
    user_ns["get_ipython"]().run_cell("pass")
    assert panel.state["message"] is None


def test_every_example_prompt_runs(open_panel):
    panel = open_panel("photo.png")
    prompts = panel.ask("suggest", key=panel.key)["prompts"]
    assert prompts
    assert [panel.run(prompt, "local").prompt for prompt in prompts] == prompts


def test_a_closed_panel_lets_go_of_its_run(stand_in, open_panel):
    panel, hold = open_panel("photo.png"), stand_in.hold_next()
    panel.allow()
    panel.fill()
    panel.press()
    until(hold.arrived.is_set)
    panel.panel.close()
    assert until(hold.hung_up.is_set)
