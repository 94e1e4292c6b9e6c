"""Two ways to work the panel: by its messages with no browser, and by its controls in one."""

import itertools
import random
import threading

from PIL import Image

from .lab import PATIENCE_SECONDS, until

OPENAI = "openai:gpt-image-2"


def photo(size=(640, 400), seed=0):
    """Smooth colours with no text, so that the scan has nothing to read."""
    corners = random.Random(seed).randbytes(4 * 3 * 3)
    return Image.frombytes("RGB", (4, 3), corners).resize(size, Image.Resampling.BICUBIC)


class Refused(Exception):
    pass


class Messages:
    """Asks a widget what its front end would ask."""

    def __init__(self, widget):
        self.widget, self.state = widget, None
        self._replies, self._tickets, self._arrived = {}, itertools.count(), threading.Condition()
        widget.send = self._take

    def _take(self, content, buffers=None):
        with self._arrived:
            self.state = content.get("state", self.state)
            self._replies[content.get("ticket")] = content, buffers
            self._arrived.notify_all()

    def ask(self, question, data=None, **arguments):
        ticket = next(self._tickets)
        message = {"ticket": ticket, "question": question, "arguments": arguments}
        self.widget._handle_custom_msg(message, [] if data is None else [memoryview(data)])
        with self._arrived:
            assert self._arrived.wait_for(lambda: ticket in self._replies, PATIENCE_SECONDS)
        content, buffers = self._replies.pop(ticket)
        if "error" in content:
            raise Refused(" ".join(content["error"].values()))
        return content["answer"] | ({"data": buffers[0]} if buffers else {})


class PanelMessages(Messages):
    def __init__(self, panel):
        super().__init__(panel.children[0])
        self.panel = panel
        self.ask("hello")

    def listed(self, tab="files", folder=None, search="", start=0):
        return {item["label"]: item for item in self.page(tab, folder, search, start)["items"]}

    def page(self, tab="files", folder=None, search="", start=0):
        return self.ask("list", tab=tab, folder=folder, search=search, start=start)

    def pick(self, label, tab="files", *, as_reference=False):
        self.ask("pick", token=self.listed(tab)[label]["token"], as_reference=as_reference)

    def upload(self, data, name, piece=2**19):
        about = {"upload": "one", "name": name, "size": len(data), "as_reference": False}
        for offset in range(0, len(data) or 1, piece):
            self.ask("upload", data[offset : offset + piece], offset=offset, **about)

    def allow(self, provider="openai", on=True):
        destination = self.state["providers"][provider]["destination"]
        self.ask("allow", provider=provider, destination=destination, on=on)

    def form(self, prompt="make it snow", model=OPENAI, **fields):
        picture = self.state["picture"]
        return {"picture": picture and picture["key"], "prompt": prompt, "model": model, **fields}

    def check(self, *words, **fields):
        return self.ask("check", form=self.form(*words, **fields))

    def run(self, *words, **fields):
        self.ask("run", form=self.form(*words, **fields))
        return self.finish()

    def finish(self):
        until(lambda: not self.state["running"], "the run to end")
        return self.panel.result

    def proceed(self, step=-1, variant=1):
        self.ask("continue", key=self.state["steps"][step]["outputs"][variant - 1]["key"])


class PanelPage:
    """The panel in a browser, found by the roles and names that a screen reader would announce."""

    def __init__(self, page, within=None):
        self.page = page
        self.root = (within or page).get_by_role("region", name="nbretouch panel")
        self.prompt = self.root.get_by_role("textbox", name="Prompt")
        self.uploads = self.root.get_by_role("switch", name="Allow uploads to openai")
        self.tools = self.root.get_by_role("switch", name="Image tools")
        self.sheet = self.root.locator(".sheet:visible")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def tab(self, name):
        return self.root.get_by_role("tab", name=name)

    def select(self, name, value):
        self.root.get_by_role("combobox", name=name).select_option(value)

    def shows(self, text):
        self.root.get_by_text(text).locator("visible=true").first.wait_for()

    def sees(self, selector, text=""):
        """Wait for a visible element, to the frame. Playwright's own waits look only twice a second."""
        self.page.wait_for_function(
            """([root, selector, text]) => [...root.querySelectorAll(selector)].some(node =>
                node.checkVisibility() && node.naturalWidth !== 0 && node.textContent.includes(text))""",
            arg=[self.root.element_handle(), selector, text],
        )

    def pick(self, name):
        self.button(name).click()
        self.root.get_by_role("tab", name="Mark", selected=True).wait_for()

    def run(self, prompt, step):
        self.prompt.fill(prompt)
        self.button("Run").click()
        self.shows(f"Step {step} ·")

    def at(self, x, y, width):
        """Where on the screen a point of a picture that is `width` pixels wide lies."""
        box = self.sheet.bounding_box()
        return box["x"] + x * box["width"] / width, box["y"] + y * box["width"] / width

    def drag(self, start, end, width=640):
        self.root.locator(".frame:visible").hover()  # which also waits for it to hold still
        self.page.mouse.move(*self.at(*start, width))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(*end, width), steps=4)
        self.page.mouse.up()
