import gc
import io
import re
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import nbretouch as nr
from nbretouch._api.batch import jobs
from nbretouch._imaging.sources import Source

from support.small_edits import HOSTED, html_of, photos, picture, pictures_in, saved

FLIP = "flip horizontally"


def names(batch):
    return [Path(row["source"]).as_posix() for row in batch.records()]


def test_results_come_in_source_prompt_model_order(provider):
    paths = photos(2)
    hold = provider.hold_next()
    threading.Timer(0.5, hold.release).start()
    batch = nr.edit_many(paths, [FLIP, "make it greyscale"], models=["openai", "local"], redact=False)
    assert [(r.source.requested_path, r.prompt, r.provider) for r in batch] == [
        (path, prompt, model)
        for path in paths
        for prompt in (FLIP, "make it greyscale")
        for model in ("openai", "local")
    ]
    assert batch.cost_usd == pytest.approx(nr.spent())
    assert nr.edit(paths[1], FLIP, **HOSTED).run_id == batch[4].run_id
    assert provider.billed == 4


def test_a_folder_gives_its_pictures_in_natural_order():
    for seed, name in enumerate(["p10.png", "p2.JPG", "P1.png", ".hidden.png", "sub.png/p3.png"]):
        saved(f"shoot [2026]/{name}", seed)
    Path("shoot [2026]/notes.txt").write_text("not a picture")
    expected = ["shoot [2026]/P1.png", "shoot [2026]/p2.JPG", "shoot [2026]/p10.png"]
    assert names(nr.edit_many(Path("shoot [2026]"), FLIP)) == expected
    assert names(nr.edit_many("shoot [2026]/p1?.png", FLIP)) == expected[2:]
    assert names(nr.edit_many("**/*", FLIP)) == [*expected, "shoot [2026]/sub.png/p3.png"]
    assert names(nr.edit_many(set(expected), FLIP)) == expected


@pytest.mark.parametrize("sources", ["empty", "empty/*.jpg", "missing/*.png", []])
def test_no_pictures_is_an_error(sources):
    Path("empty").mkdir()
    with pytest.raises(nr.InvalidRequestError, match=r"No pictures|no sources"):
        nr.edit_many(sources, FLIP)


def test_one_source_of_any_kind_is_one_job():
    data = Path(saved("a [1].png")).read_bytes()
    result = nr.edit("a [1].png", "make it greyscale")
    for source in ("a [1].png", data, io.BytesIO(data), picture(), np.asarray(picture()), result):
        (outcome,) = nr.edit_many(source, FLIP)
        assert outcome.image.size == (96, 64)
    assert len(nr.edit_many(np.stack([picture(1), picture(2)]), FLIP).results) == 2
    assert len(nr.edit_many(np.array(photos(3)), FLIP).results) == 3


def test_a_generator_may_reuse_its_buffer():
    def frames():
        buffer = np.zeros((64, 96, 3), np.uint8)
        for seed in range(3):
            buffer[:] = picture(seed)
            yield buffer

    assert [r.image for r in nr.edit_many(frames(), FLIP)] == [ImageOps.mirror(picture(s)) for s in range(3)]


def test_figures_are_drawn_in_the_calling_thread():
    figure = pytest.importorskip("matplotlib.figure").Figure(figsize=(3, 2), dpi=50)
    panels, threads = figure.subplots(1, 2), set()
    figure.canvas.mpl_connect("draw_event", lambda _: threads.add(threading.current_thread()))
    assert len(nr.edit_many(panels, FLIP).results) == 2
    assert threads == {threading.current_thread()}


def test_a_batch_can_be_the_sources_of_the_next(provider):
    first = nr.edit_many([*photos(1), "missing.png"], "add snow", **HOSTED)
    second = nr.edit_many(first, "add rain")
    assert (second[0].parent_id, second[0].provider) == (first[0].run_id, "openai")
    assert first[0].edit("add rain").replayed
    assert names(second) == ["photos/p0.png", "missing.png"]
    assert isinstance(second[1].error, nr.InvalidImageError)


def test_several_batches_and_histories_can_be_the_sources():
    first, second = (nr.edit_many(path, FLIP) for path in photos(2))
    batch = nr.edit_many([first, nr.history()[:1], "photos/p0.png"], "make it greyscale")
    assert [result.parent_id for result in batch.results] == [first[0].run_id, second[0].run_id, None]


def test_one_failure_costs_no_other_job(provider):
    paths = photos(6)
    Path(paths[4]).write_bytes(Path(paths[4]).read_bytes()[:150])
    for fault in ("server_error", "moderation", "bad_request"):
        provider.fail_next(fault)
    batch = nr.edit_many([*paths, 42], "add snow", concurrency=1, **HOSTED)
    statuses = [row["status"] for row in batch.records()]
    assert sorted(statuses[:4]) == ["failed", "failed", "no image", "ok"]
    assert statuses[4:] == ["failed", "ok", "failed"]
    assert "damaged" in str(batch[4].error)
    assert len(provider.requests) == 5


def test_the_same_picture_twice_is_paid_for_once(provider):
    batch = nr.edit_many([saved("a.png"), saved("copy.png")], "add snow", **HOSTED)
    assert [result.source.requested_path for result in batch] == ["a.png", "copy.png"]
    assert provider.billed == 1
    assert batch.cost_usd == pytest.approx(nr.spent())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"qualty": "low"}, "Did you mean `quality`"),
        ({"quality": "superb"}, "quality"),
        ({"n": 99}, "n=99"),
        ({"prompts": ["add snow", ""]}, "empty"),
        ({"prompts": []}, "empty"),
        ({"model": "opnai"}, "no provider"),
        ({"models": ["gemini"]}, "Give one"),
        ({"model": "local"}, "built-in editor"),
        ({"concurrency": 0}, "concurrency"),
        ({"executor": "dask"}, "executor"),
    ],
)
def test_a_bad_option_raises_once_before_anything_is_sent(provider, change, message):
    with pytest.raises(nr.InvalidRequestError, match=message):
        nr.edit_many(photos(3), **{"prompts": "add snow"} | HOSTED | change)
    assert not provider.requests


def test_what_every_job_needs_is_checked_first(provider, monkeypatch):
    def run(**options):
        nr.edit_many(photos(2), "add snow", redact=False, **options)

    nr.settings.budget_usd = 5
    with pytest.raises(nr.BudgetError, match="unknown"):
        run(models=["gemini", "openai:next-years-model"])
    monkeypatch.delenv("GEMINI_API_KEY")
    with pytest.raises(nr.CredentialsError):
        run(models=["openai", "gemini"])
    nr.revoke_uploads()
    with pytest.raises(nr.ConsentError):
        run(model="openai")
    nr.settings.enabled = False
    with pytest.raises(nr.ToolsDisabledError):
        run(model="openai")
    assert not provider.requests


def test_a_stored_batch_replays_with_no_key_or_consent(provider, monkeypatch):
    paths = [*photos(3), "missing.png"]
    first = nr.edit_many(paths, "add snow", redact=False)
    monkeypatch.delenv("OPENAI_API_KEY")
    nr.revoke_uploads()
    again = nr.edit_many(paths, "add snow", redact=False)
    assert [r.image for r in again.results] == [r.image for r in first.results]
    assert (again.cost_usd, provider.billed) == (0, 3)
    nr.settings.replay_only = True
    strict = nr.edit_many(paths[:3], ["add rain", "add snow"], redact=False, concurrency=1)
    assert [row["status"] for row in strict.records()] == ["failed", "ok"] * 3
    assert "differs in: prompt" in strict[4].message


def test_a_dry_run_counts_and_prices_without_a_key_or_consent(provider, monkeypatch):
    paths = photos(4)
    nr.edit(paths[0], "add snow", model="xai", redact=False)
    each, nr.settings.budget_usd = nr.spent(), nr.spent() * 2
    monkeypatch.delenv("XAI_API_KEY")
    nr.revoke_uploads()
    plan = nr.edit_many([*paths, paths[1], "gone.png"], "add snow", model="xai", redact=False, dry_run=True)
    assert (plan.count, plan.replays, len(plan.failures)) == (6, 2, 1)
    assert plan.cost_usd == pytest.approx(3 * each)
    assert "may stop early" in repr(plan)
    unpriced = nr.edit_many(paths, "add snow", model="openai:next-years-model", dry_run=True)
    assert (unpriced.unpriced, "cost unknown" in repr(unpriced)) == (4, True)
    assert len(provider.requests) == len(nr.history()) == 1


def test_sources_are_read_as_needed_and_not_kept(provider, monkeypatch):
    read, snapshot, ahead = [], jobs.snapshot, []
    monkeypatch.setattr(jobs, "snapshot", lambda path: read.append(path) or snapshot(path))
    painter = provider.painter
    provider.painter = lambda *call: ahead.append(len(read) - len(provider.requests)) or painter(*call)
    provider.fail_next("server_error", 3)
    batch = nr.edit_many(photos(12, "held"), "add snow", concurrency=2, **HOSTED)
    assert max(ahead) <= 4
    gc.collect()
    assert not [o for o in gc.get_objects() if type(o) is Source and o.name.startswith("held")]
    assert len(batch.failures) == 3


def test_the_contact_sheet_is_paged_and_bounded():
    for number in range(9):
        Image.effect_noise((400, 300), 90).save(f"noise-{number}.png")
    batch = nr.edit_many(".", [FLIP, "flip vertically", "add a dragon"])
    sheet = html_of(batch)
    assert len(sheet) < 160_000
    assert (len(pictures_in(sheet)), len(pictures_in(html_of(batch.page(2))))) == (16, 2)
    assert sheet.count("9 failed. ") == 1
    assert "27 jobs · 18 new · 9 failed" in repr(batch)
    assert "0 jobs" in html_of(batch[:0])


def test_a_failure_leaves_the_editors_guide_to_its_error():
    [failure] = nr.edit_many(photos(1), [FLIP, "add a fox"], models="local").failures
    assert "not generative" in str(failure.error)
    assert failure.message.endswith("Nothing was changed.")


def test_a_damaged_source_does_not_stop_a_stored_batch_from_replaying(provider, monkeypatch):
    damaged = Path(photos(3)[0])
    damaged.write_bytes(damaged.read_bytes()[:-150])
    nr.edit_many("photos", "add snow", **HOSTED)
    monkeypatch.delenv("OPENAI_API_KEY")
    nr.settings.upload_destinations = []
    batch = nr.edit_many("photos", "add snow", **HOSTED)
    assert [result.replayed for result in batch.results] == [True, True]
    assert isinstance(batch[0].error, nr.InvalidImageError)


def test_the_sheet_tells_jobs_apart_and_gives_its_warnings(provider):
    sources, start = [saved("cat/001.png"), saved("cup/001.png", 1)], "make the picture look like " * 4
    provider.fail_next("fewer")
    html = html_of(nr.edit_many(sources, [start + "winter", start + "summer"], n=2, **HOSTED))
    captions = re.findall(r"<figcaption>\[\d\] (.*?)</figcaption>", html)
    assert len({caption.split(" · ")[0] for caption in captions}) == 4
    assert "You asked for 2 and got 1" in html
    assert "`" not in html_of(nr.edit_many(sources, "add snow", region=(0, 0, 999, 999), **HOSTED))


def test_the_sheet_shows_what_may_be_billed_apart_from_what_was_charged(provider):
    provider.fail_next("server_error")
    batch = nr.edit_many(photos(2), "add snow", **HOSTED)
    uncertain = nr.spent() - batch.cost_usd
    assert f"${batch.cost_usd:.3f} charged, up to ${uncertain:.3f} may be billed" in repr(batch)
    assert min(batch.cost_usd, uncertain) > 0
