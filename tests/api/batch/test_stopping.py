import _thread
import errno
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

import nbretouch as nr
from nbretouch._api.batch.runner import Runner
from nbretouch._store import runs as _store

from support.small_edits import HOSTED, photos
from support.stand_in.faults import rate_limit, server_error


def run(count, **options):
    return nr.edit_many(photos(count), "add snow", **HOSTED | options)


def statuses(batch):
    return Counter(row["status"] for row in batch.records())


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_concurrency_is_reached_and_never_passed(provider):
    together, open_now, peaks = threading.Barrier(3, timeout=60), [], []

    def counted(connection):
        open_now.append(1)
        together.wait()
        time.sleep(0.1)
        peaks.append(len(open_now))
        open_now.pop()
        connection.succeed()

    provider.fail_next(counted, 9)
    assert statuses(run(9, concurrency=3)) == {"ok": 9}
    assert max(peaks) == 3


def test_a_rate_limit_makes_every_job_wait(provider):
    together, limited, arrivals = threading.Barrier(2, timeout=60), [], []
    provider.retry_after = 0.8

    def limit(connection):
        together.wait()
        limited.append(time.monotonic())
        rate_limit(connection)

    provider.fail_next(limit)
    provider.fail_next(lambda connection: (together.wait(), time.sleep(0.4), connection.succeed()))
    provider.fail_next(lambda connection: (arrivals.append(time.monotonic()), connection.succeed()), 3)
    assert statuses(run(4, concurrency=2)) == {"ok": 4}
    assert min(arrivals) - limited[0] >= 0.8


def test_a_provider_that_takes_one_at_a_time_gets_fewer_at_once(provider):
    busy = threading.Lock()

    def one_at_a_time(connection):
        if not busy.acquire(blocking=False):
            return rate_limit(connection)
        time.sleep(0.25)
        answer = connection.answer(connection.paint())
        busy.release()
        return connection.send(answer)

    provider.fail_next(one_at_a_time, 500)
    assert statuses(run(6, concurrency=4)) == {"ok": 6}
    assert provider.billed == 6


@pytest.mark.parametrize("fault", ["bad_key", "quota", "rate_limit"])
def test_an_error_that_would_repeat_stops_the_batch_but_not_its_replays(provider, fault):
    nr.edit(photos(12)[-1], "add snow", **HOSTED)
    provider.retry_after = 86_400
    provider.fail_next(fault, 100)
    batch = run(12, concurrency=2)
    assert len(provider.requests) <= 1 + 4
    assert statuses(batch)["skipped"] >= 9
    assert batch[-1].replayed
    assert "Stopped early" in repr(batch)
    provider.plans.clear()
    assert statuses(run(12)) == {"ok": 12}
    assert provider.billed == 12


def test_one_providers_bad_key_does_not_stop_another(provider, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "wrong")
    batch = nr.edit_many(photos(5), "add snow", models=["gemini", "openai"], redact=False, concurrency=2)
    assert [result.provider for result in batch.results] == ["openai"] * 5
    assert {type(failure.error) for failure in batch.failures} == {nr.CredentialsError}


def test_the_budget_is_never_passed_and_is_used_up(provider):
    estimate = run(1, dry_run=True).cost_usd
    cost = run(1).cost_usd
    assert cost < estimate
    nr.settings.budget_usd = 4.5 * cost + estimate
    provider.delay = 0.1
    batch = run(12, concurrency=4)
    assert statuses(batch)["ok"] == provider.billed == 5
    assert nr.spent() <= nr.settings.budget_usd
    assert {type(failure.error) for failure in batch.failures} == {nr.BudgetError}


def test_revoking_consent_stops_what_is_queued(provider):
    provider.fail_next(lambda connection: (nr.revoke_uploads(), connection.succeed()))
    batch = run(6, concurrency=1)
    assert [type(failure.error) for failure in batch.failures] == [nr.ConsentError] * 5
    assert statuses(batch)["skipped"] >= 3  # two jobs are open at a time, and both may meet the refusal
    assert len(provider.requests) == 1


def test_a_full_disk_stops_the_batch_and_loses_no_image(provider, monkeypatch):
    write = _store.write_whole

    def no_room_for_images(path, data):
        if path.name.startswith(("reply", "image")):
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(_store, "write_whole", no_room_for_images)
        batch = run(12, concurrency=2)
    assert len(batch.results) == provider.billed <= 5
    assert len(list(batch.save("rescued").glob("*.png"))) == provider.billed
    assert statuses(run(12)) == {"ok": 12}
    assert provider.billed == len(nr.history()) == 12


def test_an_unusable_runtime_directory_sends_nothing(provider):
    Path("file").touch()
    nr.settings.runtime_dir = "file/runs"
    batch = run(5)
    assert {type(failure.error) for failure in batch} == {nr.StoreError}
    assert not provider.requests


@pytest.mark.parametrize(("twice", "stored", "billed"), [(False, 4, 8), (True, 2, 10)])
def test_an_interrupt_waits_for_what_was_sent_unless_it_comes_twice(
    provider, monkeypatch, twice, stored, billed
):
    provider.fail_next(lambda connection: connection.succeed(), 2)
    holds = [provider.hold_next(), provider.hold_next()]
    draining, drain = threading.Event(), Runner.drain
    monkeypatch.setattr(Runner, "drain", lambda runner: draining.set() or drain(runner))

    def user():
        until(lambda: all(hold.arrived.is_set() for hold in holds) and len(nr.history()) == 2)
        _thread.interrupt_main()
        draining.wait(60)
        time.sleep(0.2)
        if twice:
            _thread.interrupt_main()
            until(lambda: all(hold.hung_up.is_set() for hold in holds))
        for hold in holds:
            hold.release()

    thread = threading.Thread(target=user)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        run(8, concurrency=2)
    thread.join()
    assert (len(nr.history()), len(provider.requests)) == (stored, 4)
    assert statuses(run(8)) == {"ok": 8}
    assert provider.billed == billed


def test_a_job_is_not_sent_again_if_one_of_its_calls_may_be_billed(provider):
    provider.retry_after = 86_400
    provider.fail_next(lambda each: (server_error if each.call.fields["seed"] else rate_limit)(each), 2)
    (outcome,) = run(1, model="openrouter:black-forest-labs/flux.2-pro", n=2, seed=0)
    assert (len(provider.requests), provider.billed) == (2, 1)
    assert outcome.error.may_be_billed


def test_concurrency_comes_back_after_a_passing_rate_limit(provider):
    provider.retry_after, together = 86_400, threading.Barrier(2, timeout=20)
    provider.fail_next("rate_limit")
    provider.fail_next(lambda connection: connection.succeed(), 12)
    provider.fail_next(lambda connection: (together.wait(), connection.succeed()), 2)
    assert statuses(run(14, concurrency=2)) == {"ok": 14}


def test_an_outage_is_not_billed_for_every_job(provider):
    provider.fail_next("server_error", 5)
    provider.fail_next(lambda connection: connection.succeed())
    provider.fail_next("server_error", 100)
    assert statuses(run(30, concurrency=1)) == {"ok": 1, "failed": 25, "skipped": 4}
