import ipaddress
import os
import shutil
import signal
import socket
from array import array
from pathlib import Path

import pytest
from hypothesis import settings as property_settings
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import nbretouch as nr
from nbretouch._core import ledger
from nbretouch._pipeline import consent as _consent
from nbretouch._providers.registry import get_provider
from nbretouch._store import lookup as _lookup
from nbretouch._store.copies import covers_by_digest

from support.browser import chromium
from support.lab import USERS_OWN
from support.pictures import scene
from support.stand_in import StandIn

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# A shell's background job ignores SIGINT, and the tests that interrupt would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
property_settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
property_settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def fresh_kernel(request, tmp_path, tmp_path_factory, monkeypatch):
    """An empty folder, default settings, no consent, no keys and no way off this machine."""
    monkeypatch.chdir(tmp_path)
    with ledger.amounts() as amounts:
        amounts[:] = array("d", [0] * len(amounts))
    _consent._granted.clear()
    _consent._revoked.clear()
    _lookup.in_memory.clear()
    covers_by_digest.clear()
    for name in nr.settings.trait_names(config=True):
        setattr(nr.settings, name, nr.settings.trait_defaults(name))
    if request.node.get_closest_marker("live"):
        return
    for name in filter(USERS_OWN.match, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("CODEX_HOME", str(tmp_path_factory.getbasetemp() / "no-codex"))
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        name = host.decode() if isinstance(host, bytes) else host
        if name not in (None, "", "localhost") and not is_local_address(name):
            raise socket.gaierror(f"tests may not look up {name}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


def is_local_address(name):
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


@pytest.fixture
def stand_in(fresh_kernel, monkeypatch):
    """Every hosted provider on loopback, with keys set. Consent is still off."""
    with StandIn() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def shot(fresh_kernel):
    """A realistic screenshot, as `shot.png` in the working directory."""
    return Path(shutil.copy(ROOT / "notebooks/images/dashboard.png", "shot.png"))


@pytest.fixture(scope="session")
def public_samples():
    folder = ROOT.parent / "shared/samples/public"
    if not folder.is_dir():
        pytest.skip("the public samples are not here")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Per module, because Playwright keeps an event loop running in this thread while it is open."""
    with chromium() as opened:
        yield opened


@pytest.fixture
def openai(stand_in):
    """The stand-in, with consent for the default provider."""
    _consent.grant(get_provider("openai"))
    return stand_in


@pytest.fixture
def photo(fresh_kernel):
    """A small picture with no text, as `photo.png` in the working directory."""
    scene().save("photo.png")
    return Path("photo.png")


@pytest.fixture
def shell(fresh_kernel, tmp_path_factory, monkeypatch):
    """A real IPython shell with the extension loaded."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.run_line_magic("load_ext", "nbretouch")
    yield shell
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()
