import contextlib
import errno
import itertools
import os
import shutil
import tempfile
from pathlib import Path

import pytest

import nbretouch as nr

from support.small_edits import HOSTED, picture, saved

REQUEST = HOSTED | {"region": (10, 10, 60, 50)}


@contextlib.contextmanager
def disk_that_fills_after(writes):
    """Later writes get half-way. It yields the ones that failed."""
    count, write, failed = itertools.count(), Path.write_bytes, []

    def filling(path, data):
        if next(count) < writes:
            return write(path, data)
        write(path, data[: len(data) // 2])
        failed.append(path)
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "write_bytes", filling)
        yield failed


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_disk_that_fills_at_any_write_never_costs_twice(provider):
    saved()
    for writes in itertools.count():
        nr.settings.runtime_dir, before = f"runs-{writes}", provider.billed
        held = None
        with disk_that_fills_after(writes) as failed, contextlib.suppress(nr.StoreError):
            held = nr.edit("a.png", "add snow", **REQUEST)
        if not failed:
            break
        assert provider.billed - before == bool(held)
        assert not nr.history()
        assert not list(Path().rglob("*.partial"))
        stored = nr.edit("a.png", "add snow", **REQUEST)
        assert provider.billed - before == len(nr.history()) == 1
        if held:
            assert "not_stored" in [warning.code for warning in held.warnings]
            assert held.image == stored.image
    assert writes >= 6


def test_deleting_the_folder_during_a_run_loses_nothing(provider):
    provider.fail_next(lambda connection: (shutil.rmtree("nbretouch-runtime"), connection.succeed()))
    result = nr.edit(saved(), "add snow", **HOSTED)
    assert nr.load(result.run_id).image == result.image
    assert nr.edit("a.png", "add snow", **HOSTED).replayed
    assert Path("nbretouch-runtime/.gitignore").read_bytes() == b"*\n"


@pytest.fixture
def public_folder(monkeypatch):
    """pytest's own temporary folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        monkeypatch.chdir(folder)
        yield Path(folder)


@contextlib.contextmanager
def read_only(folder):
    """Permissions do not bind root, so root becomes nobody for a while."""
    folders, user = [folder, *(path for path in folder.rglob("*") if path.is_dir())], os.geteuid()
    for path in folders:
        path.chmod(0o555)
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)
        for path in folders:
            path.chmod(0o755)


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX permissions")
def test_a_read_only_folder_replays_and_refuses_new_work_before_paying(provider, public_folder):
    made = nr.edit(picture(), "add snow", **HOSTED)
    shown = nr.history()._repr_mimebundle_()
    with read_only(public_folder):
        assert nr.edit(picture(), "add snow", **HOSTED).image == made.image
        assert nr.history()._repr_mimebundle_() == shown
        with pytest.raises(nr.StoreError, match=r"Permission denied\. Nothing was sent"):
            nr.edit(picture(), "add rain", **HOSTED)
        report = nr.clean(all=True)
    assert (report.undeletable, report.freed_bytes) == ((made.run_id,), 0)
    assert provider.billed == len(nr.history()) == 1
