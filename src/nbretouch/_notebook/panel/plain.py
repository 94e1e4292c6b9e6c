"""Picking, consent and Run from stock widgets alone, for when the panel's own front end cannot load.

The switches are buttons whose words come from the kernel, because a checkbox can show one thing while the
kernel holds another. Pictures stay out of it, as its state may be saved; results show in the card below.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import ipywidgets as widgets

from nbretouch._core import loop
from nbretouch._core.settings import settings
from nbretouch._core.wording import plain
from nbretouch._views import markup
from nbretouch._views.bridge import explained

from . import readiness
from .form import Form, default_model
from .picker import Item, page_of
from .session import Session

_MOST_LISTED = 100
_INTRO = (
    "<b>nbretouch</b>, with plain controls. For the full panel, run <code>pip install anywidget</code> "
    "where the Jupyter server is installed, restart the server and reload this page."
)


class PlainView(widgets.VBox):  # type: ignore[misc]
    def __init__(self, session: Session, is_replaced: Callable[[], bool]) -> None:
        self.is_replaced = is_replaced
        """It says whether the full panel shows instead. Nothing here is then kept up to date."""
        self._session = session
        self._folder = "."
        self._consent: dict[str, Any] = {}
        self._is_enabled = settings.enabled
        self._problem = ""
        self._shown: tuple[Form, str] | None = None
        """The form that the status spells out, and what Run says about it."""
        self._checking, self._listing = asyncio.Lock(), asyncio.Lock()
        wide = widgets.Layout(width="auto")
        default = default_model()
        models = [model for each in readiness.describe_providers().values() for model in each["models"]]
        self.search = widgets.Text(description="Find", placeholder="Part of a name", layout=wide)
        self.pictures = widgets.Select(description="Picture", rows=6, layout=wide)
        self.prompt = widgets.Textarea(description="Prompt", layout=wide)
        self.model = widgets.Dropdown(
            description="Model", options=list(dict.fromkeys([default, *models])), layout=wide
        )
        self.enable, self.allow = widgets.Button(layout=wide), widgets.Button(layout=wide)
        self.run = widgets.Button(description="Run", button_style="primary", disabled=True, layout=wide)
        self.cancel = widgets.Button(description="Cancel", disabled=True, layout=wide)
        self.meaning, self.status = widgets.HTML(layout=wide), widgets.HTML(layout=wide)
        intro = widgets.HTML(_paragraph(_INTRO), layout=wide)
        fields = [intro, self.search, self.pictures, self.prompt, self.model]
        super().__init__(
            [*fields, self.enable, self.allow, self.meaning, self.run, self.cancel, self.status],
            layout=widgets.Layout(max_width="700px"),
        )
        self.search.observe(lambda _: self.list_pictures(), "value")
        self.pictures.observe(self._reported(self._pick), "value")
        self.prompt.observe(lambda change: session.change(None, prompt=change["new"]), "value")
        self.model.observe(lambda change: session.change(None, model=change["new"]), "value")
        self.enable.on_click(self._reported(self._toggle_tools))
        self.allow.on_click(self._reported(self._toggle_uploads))
        self.run.on_click(self._reported(self._run))
        self.cancel.on_click(self._reported(session.cancel))
        session.listeners.append(self._draw)
        self.list_pictures()

    def list_pictures(self) -> None:
        loop.submit(self._finish(self._list()))

    def close(self) -> None:
        for child in self.children:
            child.close()
        super().close()

    def _reported(self, action: Callable[[], Awaitable[None] | None]) -> Callable[[object], None]:
        """An exception in a widget's callback would show only in the log."""

        def callback(_: object) -> None:
            self._problem = ""
            try:
                if rest := action():
                    loop.submit(self._finish(rest))
            except Exception as error:
                self._fail(error)

        return callback

    async def _finish(self, rest: Awaitable[None]) -> None:
        try:
            await rest
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        with self._session.changing():
            self._problem = " ".join(explained(error).values())

    async def _list(self) -> None:
        picker = self._session.picker
        async with self._listing:
            folder, search = self._folder, self.search.value
            files, _ = await asyncio.to_thread(
                lambda: page_of(picker.items("files", folder, search), 0, _MOST_LISTED)
            )
            above = [Item("folder", item.place, "..") for item in picker.trail(folder)[-2:-1]]
            endings = {"folder": "/", "variable": " (variable)"}
            listed = [*above, *picker.items("variables", search=search), *files]
            options = [(plain(item.label) + endings.get(item.kind, ""), item) for item in listed]
            if (wanted := (("Choose one…", None), *options)) != self.pictures.options:
                self.pictures.options, self.pictures.index = wanted, 0

    def _pick(self) -> Awaitable[None] | None:
        if (item := self.pictures.value) is None:
            return None
        if item.kind != "folder":
            return self._session.pick(item)
        self._folder = item.place
        return self._list()

    def _toggle_tools(self) -> None:
        settings.enabled = not self._is_enabled

    def _toggle_uploads(self) -> None:
        readiness.set_consent(self._provider, self._consent["destination"], not self._consent["allowed"])

    def _run(self) -> None:
        if self._shown:
            form, label = self._shown
            self._session.run(form.name, form.shared.prompt, is_replay=label == "Replay")

    @property
    def _provider(self) -> str:
        model = self._session.form().model
        return model.provider if model else ""

    def _draw(self) -> None:
        if self.is_replaced():
            return
        self._is_enabled = settings.enabled
        self.enable.description = (
            "Image tools are on. Turn off" if self._is_enabled else "Image tools are off. Turn on"
        )
        self._consent = readiness.describe_providers().get(self._provider, {})
        destination, allowed = self._consent.get("destination"), self._consent.get("allowed")
        state = "on. Turn off" if allowed else "off. Allow"
        self.allow.description = f"Uploads to {destination} are {state}" if destination else "No uploads"
        self.allow.disabled = destination is None
        self.allow.button_style = "warning" if allowed else ""
        self.meaning.value = _paragraph(markup.quiet(self._consent.get("meaning")))
        loop.submit(self._draw_run())

    async def _draw_run(self) -> None:
        async with self._checking:
            session, form = self._session, self._session.form()
            if running := session.running:
                check = {"ready": False, "label": "Run", "note": f"{running.activity}…"}
            else:
                check = await asyncio.to_thread(session.check, form)
            self.run.description, self.run.disabled = check["label"], not check["ready"]
            self.cancel.disabled, self._shown = not running, (form, str(check["label"]))
            failure = session.message and f"{session.message['problem']} {session.message['next_step']}"
            # What the kernel holds is spelt out, in case a field has stopped following the browser.
            rows = [
                ("Picture", ", ".join(each.label for each in form.pictures)),
                ("Model", form.shared.model),
            ]
            self.status.value = _paragraph(
                markup.facts([*rows, ("Prompt", plain(form.shared.prompt, 200))])
                + markup.quiet(check["note"])
                + markup.joined(markup.callout(text) for text in (self._problem, failure) if text)
            )


def _paragraph(html: str) -> str:
    """A widget's lines are otherwise as tall as a button."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.45;margin:4px 0">{html}</div>'
