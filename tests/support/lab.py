"""A real Jupyter server on loopback, and a notebook open in a Playwright page.

with serve("lab", folder, {"OPENAI_API_KEY": key}) as server:
    with server.open(browser, server.write("demo.ipynb", ["x = 6 * 7"])) as notebook:
        notebook.run_all()
        assert notebook.value("x") == 42
        saved = notebook.save()
"""

import contextlib
import json
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import nbformat

PATIENCE_SECONDS = 60
"""Only ever used up by a failure, so it can suit the slowest machine."""

_COMMANDS = {"lab": "jupyterlab", "notebook": "notebook", "voila": "voila"}
_ROUTES = {"lab": "lab/workspaces/{workspace}/tree", "notebook": "notebooks", "voila": "voila/render"}
USERS_OWN = re.compile(
    r"(NBRETOUCH|OPENAI|AZURE_OPENAI|GEMINI|GOOGLE|XAI|OPENROUTER|ANTIGRAVITY|CODEX|JUPYTER|JPY)|\w+_PROXY$",
    re.IGNORECASE,
)
_QUIET_SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # By default, older versions let widgets' messages reach a busy kernel. One test turns that on.
    "@jupyterlab/apputils-extension/kernels-settings": {"commsOverSubshells": "disabled"},
    "@jupyterlab/extensionmanager-extension/plugin": {"enabled": False},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}
_PANEL = "window.jupyterapp.shell.currentWidget"
_KERNEL = f"{_PANEL}.sessionContext.session.kernel"


@contextlib.contextmanager
def serve(kind, folder, environment=None, *, settings=None):
    """Start "lab", "notebook" or "voila" in `folder`. Its kernels get `environment`, and no key of yours.

    `settings` adds front-end settings, as {"@scope/extension/plugin": {name: value}}.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        server = Server(kind, Path(folder), f"http://127.0.0.1:{port}", secrets.token_hex(16), home / "log")
        _configure(home, server, port, _QUIET_SETTINGS | (settings or {}))
        with server.log_path.open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", _COMMANDS[kind], "--no-browser"],
                cwd=folder,
                env=_isolated_environment(home) | (environment or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        try:
            until(lambda: process.poll() is not None or _is_listening(port), f"{kind} to start")
            assert process.poll() is None, server.log_path.read_text(encoding="utf-8")
            yield server
        finally:
            process.terminate()  # the server stops its kernels on the way out
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def until(condition, what="a condition", seconds=PATIENCE_SECONDS):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return value


@dataclass(frozen=True)
class Server:
    kind: str
    folder: Path
    url: str
    token: str
    log_path: Path

    def write(self, name, sources):
        """Write a notebook of code cells, and return its name."""
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, self.folder / name)
        return name

    @contextlib.contextmanager
    def open(self, browser, name, *, blocked=None, **page_options):
        """The notebook in a new page, with its kernel ready. The kernel is stopped afterwards.

        Addresses that match the glob `blocked` fail to load. `page_options` go to Playwright's
        `new_context`. Voila runs every cell by itself.
        """
        with browser.new_context(**{"viewport": {"width": 1280, "height": 1000}, **page_options}) as context:
            context.set_default_timeout(PATIENCE_SECONDS * 1000)
            if blocked:
                context.route(blocked, lambda route: route.abort())
            notebook = OpenNotebook(self, context.new_page(), name)
            try:
                notebook.load()
                yield notebook
            finally:
                self.stop_kernel(name)

    def stop_kernel(self, name):
        for session in self._api("GET", "sessions") if self.kind != "voila" else ():
            if session["path"] == name:
                self._api("DELETE", f"sessions/{session['id']}")

    def _api(self, method, path):
        request = urllib.request.Request(
            f"{self.url}/api/{path}", method=method, headers={"Authorization": f"token {self.token}"}
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=PATIENCE_SECONDS) as reply:
            return json.loads(reply.read() or "null")


class OpenNotebook:
    """Under Voila, only `page` and `errors` are of use."""

    def __init__(self, server, page, name):
        self.server, self.page, self.name = server, page, name
        self.errors = []
        """Uncaught JavaScript errors, with their stacks."""
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))

    def load(self):
        """Open or reopen the page."""
        route = _ROUTES[self.server.kind].format(workspace=secrets.token_hex(4))
        self.page.goto(f"{self.server.url}/{route}/{self.name}?token={self.server.token}")
        if self.server.kind != "voila":
            self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.connectionStatus"
            " === 'connected'"
        )
        self.page.evaluate(f"Promise.all([window.jupyterapp.restored, {_KERNEL}.info]).then(() => null)")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def command(self, name, **arguments):
        """Run a JupyterLab command to its end."""
        self.page.evaluate(
            "([name, args]) => window.jupyterapp.commands.execute(name, args).then(() => null)",
            [name, arguments],
        )

    def run_all(self):
        self.command("notebook:run-all-cells")

    def run_cell(self, index, source=None, *, wait=True):
        """Run one cell, counted from 0, after replacing its source if one is given."""
        self.page.evaluate(
            f"""([index, source, wait]) => {{
                const notebook = {_PANEL}.content;
                notebook.deselectAll();
                notebook.activeCellIndex = index;
                if (source !== null) notebook.activeCell.model.sharedModel.setSource(source);
                const done = window.jupyterapp.commands.execute("notebook:run-cell").then(() => null);
                return wait ? done : null;
            }}""",
            [index, source, wait],
        )

    def cell(self, index):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def outputs(self, index):
        """A cell's outputs as they would be saved."""
        return self.page.evaluate(f"i => {_PANEL}.content.model.cells.get(i).outputs.toJSON()", index)

    def execute(self, code):
        """Run code in the kernel, outside any cell, and return what it printed. An exception fails."""
        reply = self.page.evaluate(
            f"""async code => {{
                const future = {_KERNEL}.requestExecute({{code, store_history: false, stop_on_error: false}});
                let printed = "";
                future.onIOPub = ({{content}}) => {{
                    if (content.name === "stdout") printed += content.text;
                }};
                return {{...(await future.done).content, printed}};
            }}""",
            code,
        )
        assert reply["status"] == "ok", "\n".join(reply.get("traceback", [reply["status"]]))
        return reply["printed"]

    def value(self, expression):
        """A Python expression's value in the kernel, by way of JSON."""
        return json.loads(self.execute(f"print(__import__('json').dumps(({expression}), default=str))"))

    def interrupt(self):
        self.page.evaluate(f"{_KERNEL}.interrupt()")

    def restart_kernel(self):
        self.page.evaluate(f"{_PANEL}.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def set_theme(self, theme):
        """Switch to "Light" or "Dark". The choice lasts for every later page of this server."""
        self.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        self.page.wait_for_selector(f'body[data-jp-theme-name="JupyterLab {theme}"]', state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def hide_sidebar(self):
        self.page.evaluate("window.jupyterapp.shell.collapseLeft?.()")

    def save(self):
        """Save, and return the notebook as it is on disk."""
        self.page.evaluate(f"{_PANEL}.context.save()")
        return nbformat.read(self.server.folder / self.name, as_version=4)


def _isolated_environment(home):
    inherited = {name: value for name, value in os.environ.items() if not USERS_OWN.match(name)}
    folders = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
        "CODEX_HOME": "no-codex",
    }
    return {
        **inherited,
        **{variable: str(home / name) for variable, name in folders.items()},
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), inherited.get("PATH", "")]),
        "ORT_DISABLE_TELEMETRY": "1",
    }


def _configure(home, server, port, settings):
    address = {"ip": "127.0.0.1", "port": port, "port_retries": 0}
    front_end = {"expose_app_in_browser": True, "extension_manager": "readonly"}
    config = {
        "ServerApp": {
            **address,
            "allow_root": True,
            "terminals_enabled": False,
            "jpserver_extensions": {"jupyter_lsp": False},  # it runs npm to look for language servers
        },
        "IdentityProvider": {"token": server.token},
        "LabApp": {
            **front_end,
            "news_url": None,
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        },
        "JupyterNotebookApp": {"expose_app_in_browser": True},
    }
    files = {
        home / "config/jupyter_server_config.json": config,
        home / "config/voila.json": {"Voila": {**address, "token": server.token}},
        **{home / f"settings/{plugin}.jupyterlab-settings": values for plugin, values in settings.items()},
    }
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content), encoding="utf-8")


def _is_listening(port):
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False
