"""The whole flow in real JupyterLab: worked in the browser, asserted in Python."""

import base64
import io
import json
import random
import re
import threading

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from support.lab import PATIENCE_SECONDS, until
from support.panel_drivers import PanelPage, busy_kernel, photo

CHANGED = """
changed = (np.asarray(p.result.image) != np.asarray(Image.open("photo.png"))).any(-1)
rows, columns = np.nonzero(changed)
"""
BOUNDS = "[int(edge) for edge in (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)]"
ALLOWED = "(consent := nr._pipeline.consent).is_allowed(consent.get_provider('openai'))"


def as_png(picture, **options):
    encoded = io.BytesIO()
    picture.save(encoded, "PNG", **options)
    return encoded.getvalue()


def test_nothing_is_sent_before_consent_and_unticking_stops_the_next_edit(show_panel, notebook, hosted):
    panel = show_panel()
    panel.pick("photo.png")
    panel.prompt.fill("make it snow")
    expect(panel.uploads).not_to_be_checked()
    expect(panel.uploads).to_contain_text(hosted.url)
    panel.shows("Would send")
    panel.button("Allow uploads to run").click(force=True)
    panel.prompt.press("Control+Enter")
    assert (notebook.value("p.result"), hosted.requests) == (None, [])

    panel.uploads.click()
    panel.select("Variants", "2")
    panel.run("make it snow", step=1)
    assert notebook.value("(p.result.prompt, len(p.result.outputs))") == ["make it snow", 2]

    panel.uploads.click()
    panel.prompt.fill("make it rain")
    panel.prompt.press("Control+Enter")
    expect(panel.button("Allow uploads to run")).to_be_disabled()
    panel.button("Reuse request").click()
    panel.button("Again").click()
    expect(panel.root.get_by_role("alert").filter(has_text="have not allowed")).to_be_visible()
    assert len(hosted.requests) == 1


def test_the_toggles_show_the_kernels_state_whatever_the_kernel_is_doing(show_panel, notebook):
    panel = show_panel('"photo.png"')
    notebook.run_cell(1, "%load_ext nbretouch\n%image_tools allow openai\n%image_tools off\n%image_edit")
    for each in (panel, PanelPage(notebook.page, notebook.cell(1))):
        expect(each.uploads).to_be_checked()
        expect(each.tools).not_to_be_checked()

    panel.uploads.click()
    expect(panel.uploads).not_to_be_checked()
    with busy_kernel(notebook, "blocking"):
        panel.uploads.click()
        expect(panel.uploads).to_have_attribute("aria-busy", "true")
        expect(panel.uploads).not_to_be_checked()
    expect(panel.uploads).to_be_checked()

    with busy_kernel(notebook, "awaiting", "await asyncio.sleep"):
        panel.uploads.click()
    expect(panel.uploads).not_to_be_checked()
    panel.uploads.click()
    expect(panel.uploads).to_be_checked()
    panel.uploads.click()
    expect(panel.uploads).not_to_be_checked()
    assert notebook.value(ALLOWED) is False


def test_a_changed_request_is_not_called_a_replay_while_the_kernel_is_busy(show_panel, notebook):
    panel = show_panel('"photo.png"')
    panel.select("Model", "local:editor")
    panel.run("flip horizontally", step=1)
    expect(panel.button("Replay")).to_be_enabled()
    with busy_kernel(notebook, "typing"):
        panel.prompt.press("End")
        panel.prompt.press_sequentially(" and vertically")
        expect(panel.button("Run")).to_be_enabled()


def test_a_painted_stroke_changes_only_those_pixels_and_its_code_replays(show_panel, notebook, hosted):
    panel = show_panel('"photo.png"')
    panel.drag((20, 20), (90, 90))
    panel.button("Undo").click()
    panel.button("Brush").click()
    panel.button("Zoom in").click()
    panel.drag((220, 200), (420, 200))
    panel.button("Eraser").click()
    panel.drag((320, 150), (320, 250))
    radius = 14 * 640 / panel.sheet.bounding_box()["width"]
    panel.uploads.click()
    panel.run("a red line", step=1)
    notebook.execute(CHANGED)
    assert notebook.value(BOUNDS) == pytest.approx(
        [220 - radius, 200 - radius, 420 + radius, 200 + radius], abs=2
    )
    assert notebook.value("changed[200, [250, 320, 390]].tolist()") == [True, False, True]

    panel.button("Copy as code").click()
    panel.shows("Copied.")
    notebook.run_cell(1, notebook.page.evaluate("navigator.clipboard.readText()"))
    assert notebook.value("[_.replayed, _.run_id == p.result.run_id]") == [True, True]
    assert len(hosted.requests) == 1


def test_a_finger_draws_a_box_and_the_mouse_covers_another(show_panel, notebook, hosted):
    panel = show_panel('"photo.png"')
    panel.sheet.hover()
    touch = notebook.page.context.new_cdp_session(notebook.page)
    for kind, point in [("touchStart", (100, 80)), ("touchMove", (200, 150)), ("touchMove", (300, 240))]:
        x, y = panel.at(*point, 640)
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    panel.shows("Only the pink region can change")
    panel.button("Cover").click()
    panel.drag((40, 40), (90, 70))
    panel.shows("1 marked area")
    panel.uploads.click()
    panel.run("a moon", step=1)
    assert notebook.value("p.result.region[0]") == pytest.approx([100, 80, 300, 240], abs=1)
    assert notebook.value("p.result.covered[0]") == pytest.approx([40, 40, 90, 70], abs=1)

    panel.button("Continue from this").click()
    panel.shows("Editing Step 1")
    panel.root.get_by_role("button", name="Original").click()
    panel.shows("One box is covered")


def test_it_works_from_the_keyboard_and_keys_do_not_reach_the_notebook(show_panel, notebook):
    panel, keys = show_panel(), notebook.page.keyboard
    panel.select("Model", "local:editor")
    panel.button("photo.png").press("Enter")
    expect(panel.tab("Mark")).to_be_focused()
    panel.root.get_by_role("application").focus()
    for key in ["d", "d", "Space", "Shift+ArrowRight", "Shift+ArrowDown", "Space"]:
        keys.press(key)
    panel.shows("Only the pink")
    panel.prompt.press_sequentially("black out this")
    keys.press("Control+Enter")
    slider = panel.root.get_by_role("slider", name="before the edit")
    expect(slider).to_have_attribute("aria-valuenow", "47")  # just left of the change
    slider.press("ArrowLeft")
    expect(slider).to_have_attribute("aria-valuenow", "42")
    assert notebook.value("p.result.region[0][:2]") == pytest.approx([320, 200], abs=1)
    assert notebook.page.locator(".jp-Cell").count() == 2


def test_select_makes_an_element_the_region_and_a_drag_writes_its_move(show_panel, notebook):
    panel, sign_up = show_panel('"dashboard.png"'), (2680, 60)
    panel.select("Model", "local:editor")
    panel.button("Select").click()
    panel.drag(sign_up, sign_up, 2880)
    panel.run("make this green", step=1)
    panel.button("Copy as code").click()
    expect(panel.root.get_by_label("The code")).to_have_value(re.compile("""region='the "Sign up" button'"""))
    panel.tab("Mark").click()
    panel.sheet.hover()
    notebook.page.mouse.move(*panel.at(*sign_up, 2880))
    expect(panel.root.locator(".hovered")).to_have_attribute("width", "300")
    panel.drag(sign_up, (2680, 200), 2880)
    expect(panel.prompt).to_have_value(re.compile(r'move the "Sign up" button 1[34]\d px down'))
    expect(panel.button("Clear region")).to_be_hidden()


def test_the_lock_is_outlined_and_can_be_switched_off(show_panel, notebook, hosted):
    panel = show_panel('"photo.png"')
    panel.uploads.click()
    panel.run("add an oval", step=1)
    expect(panel.root.locator("rect.kept")).to_have_count(1)
    panel.root.get_by_role("switch", name="Keep only what changed", checked=True).click()
    panel.shows("Step 2 ·")
    expect(panel.root.locator("rect.kept")).to_have_count(0)
    assert (notebook.value("p.result.lock"), len(hosted.requests)) == (False, 1)


def test_a_30_mib_upload_arrives_and_a_larger_one_gets_a_message(show_panel, notebook, lab, tmp_path):
    noise = Image.frombytes("RGB", (3300, 3200), random.Random(0).randbytes(3300 * 3200 * 3))
    (tmp_path / "large.png").write_bytes(data := as_png(noise, compress_level=0))
    (tmp_path / "huge.png").write_bytes(bytes(36 * 2**20))
    assert len(data) > 30 * 2**20
    panel = show_panel()
    for name, outcome in [("huge.png", "larger than the limit of 35 MiB"), ("large.png", "3300×3200")]:
        with notebook.page.expect_file_chooser() as chooser:
            panel.button("Upload").click()
        chooser.value.set_files(tmp_path / name)
        panel.shows(outcome)
    assert (lab.folder / "nbretouch-inputs/large.png").read_bytes() == data


def test_a_very_long_page_is_sharp_when_zoomed(show_panel):
    panel = show_panel('Image.open("photo.png").resize((600, 20_000))')
    panel.button("Show at full size").click()
    expect(panel.root.locator(".patch:visible")).to_have_js_property("naturalWidth", 600)


def test_a_long_page_fills_the_width_and_its_result_opens_at_the_change(show_panel, notebook):
    panel = show_panel('Image.open("photo.png").resize((1440, 12_000))')
    frame = panel.root.locator(".frame:visible")
    panel.sees(".patch")
    assert panel.sheet.bounding_box()["width"] == pytest.approx(frame.evaluate("f => f.clientWidth"), abs=2)
    frame.evaluate("frame => frame.scrollTo(0, frame.scrollHeight * 0.75)")
    panel.drag((200, 9100), (900, 9300), 1440)
    panel.select("Model", "local:editor")
    panel.run("black out this", step=1)
    assert notebook.value("p.result.region") == [pytest.approx([200, 9100, 900, 9300], abs=3)]
    area = frame.bounding_box()
    until(lambda: area["y"] < panel.at(0, 9100, 1440)[1] < area["y"] + area["height"] / 2, "the scroll")
    for _ in range(8):
        panel.button("Zoom out").click()
    assert panel.sheet.bounding_box()["height"] <= area["height"] + 1
    expect(panel.root.locator(".tag.before:visible, .tag.after:visible")).to_have_count(0)
    panel.tab("Mark").click()
    until(lambda: frame.evaluate("frame => frame.scrollTop / frame.scrollHeight") > 0.7, "the same place")


def test_a_picture_can_be_dropped_or_pasted(show_panel, notebook):
    panel, page = show_panel(), notebook.page
    as_file = (
        "text => new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], 'a.png', {type: 'image/png'})"
    )
    file = page.evaluate_handle(as_file, base64.b64encode(as_png(photo((300, 200)))).decode())
    transfer = page.evaluate_handle(
        "file => { const t = new DataTransfer(); t.items.add(file); return t }", file
    )
    panel.root.dispatch_event("drop", {"dataTransfer": transfer})
    panel.shows("Editing a.png")
    page.evaluate("file => navigator.clipboard.write([new ClipboardItem({'image/png': file})])", file)
    panel.root.get_by_text("Mark a region").click()
    page.keyboard.press("ControlOrMeta+v")
    panel.shows("Editing pasted.png")
    assert page.locator(".jp-Cell").count() == 2


def test_folders_variables_and_more_pages(show_panel, notebook):
    panel = show_panel()
    panel.button("Folder album").click()
    panel.button("frame-23.png").scroll_into_view_if_needed()
    expect(panel.button("frame-24.png")).to_be_attached()
    panel.root.get_by_role("searchbox").fill("59")
    expect(panel.button("frame-59.png").locator("img")).to_have_js_property("naturalWidth", 60)
    panel.button("Variables").click()
    notebook.run_cell(1, "ramp = np.linspace(0, 1, 9000).reshape(90, 100)")
    panel.pick("ramp")
    panel.shows("100×90")


def test_the_kernel_is_free_during_a_run_and_cancel_hangs_up(show_panel, notebook, hosted):
    panel, hold = show_panel('"photo.png"'), hosted.hold_next()
    panel.uploads.click()
    panel.prompt.fill("make it snow")
    panel.button("Run").dblclick()
    until(hold.arrived.is_set)
    assert notebook.value("6 * 7") == 42
    expect(panel.root.locator(".clock")).to_have_text(re.compile(r"[1-9]\d* s"))
    panel.button("Cancel").click()
    until(hold.hung_up.is_set)
    panel.shows("Cancelled.")
    hosted.fail_next("server_error")
    panel.button("Run").click()
    panel.shows("HTTP 500")
    assert (notebook.value("p.result"), len(hosted.requests)) == (None, 2)


def test_options_references_and_saving(show_panel, notebook, lab):
    panel = show_panel('"photo.png"')
    panel.root.get_by_text("More options").click()
    panel.select("Quality", "low")
    panel.root.get_by_role("textbox", name="Style").fill("woodcut")
    panel.button("Add a reference picture").click()
    panel.button("Folder album").click()
    panel.pick("frame-1.png")
    panel.shows("Quality: low · Style: woodcut")
    panel.uploads.click()
    panel.run("like Image 2", step=1)
    assert notebook.value("[p.result.prompt, [path.name for path in p.result.input_paths]]") == [
        "like Image 2\nStyle: woodcut",
        ["photo.png", "frame-1.png"],
    ]
    panel.button("Save…").click()
    notebook.page.keyboard.type("kept/one")
    notebook.page.keyboard.press("Enter")
    panel.shows("Saved as kept")
    with notebook.page.expect_download() as download:
        panel.button("Download").click()
    assert download.value.path().read_bytes() == (lab.folder / "kept/one.png").read_bytes()


def test_a_streamed_preview_shows_until_the_result_comes(show_panel, hosted):
    go_on = threading.Event()

    def pause_after_previews(connection):
        answer = connection.answer(connection.paint())
        body = answer.encode()
        cut = body.rindex(b"data:", 0, body.index(b".completed"))

        def chunks():
            yield body[:cut]
            go_on.wait(PATIENCE_SECONDS)
            yield from (body[cut:], b"")

        connection.send_chunks(answer, chunks())

    panel = show_panel('"photo.png"')
    hosted.fail_next(pause_after_previews)
    panel.uploads.click()
    panel.prompt.fill("make it snow")
    panel.button("Run").click()
    expect(panel.root.get_by_alt_text("The unfinished picture")).to_be_visible()
    go_on.set()
    expect(panel.root.get_by_alt_text("After the edit")).to_be_visible()


def test_it_fits_a_narrow_cell_and_follows_the_theme(show_panel, notebook):
    panel = show_panel('"photo.png"')
    notebook.execute("p.layout.width = '700px'")
    panel.uploads.click()
    panel.run("<img src=x onerror=alert(1)> " + "long" * 60, step=1)
    expect(panel.root.locator("img[src=x]")).to_have_count(0)
    for tab in ("Choose", "Mark", "As sent", "Result"):
        panel.tab(tab).click()
        assert panel.root.evaluate("node => node.scrollWidth") <= 700
    expect(panel.root).to_have_css("background-color", "rgb(255, 255, 255)")
    notebook.set_theme("Dark")
    expect(panel.root).to_have_css("background-color", "rgb(17, 17, 17)")
    notebook.set_theme("Light")


def test_saving_reloading_and_reopening(show_panel, notebook, hosted):
    panel, page = show_panel('"photo.png"'), notebook.page
    panel.uploads.click()
    panel.drag((100, 100), (300, 200))
    panel.run("make it snow", step=1)
    expect(panel.root.get_by_text("no longer updates")).to_have_count(0)
    notebook.run_cell(1, "p.result.compare()")
    comparison = page.get_by_role("region", name="Before and after")
    comparison.get_by_role("button", name="Changes").click()
    expect(comparison.get_by_role("status")).to_contain_text("pixels changed")
    still = page.get_by_alt_text("Before the edit").and_(page.locator(".nbretouch-still img"))
    expect(still).to_be_hidden()

    saved = notebook.save()
    state = saved.metadata.widgets["application/vnd.jupyter.widget-state+json"]["state"]
    text = json.dumps(state)
    assert 0 < len(text) < 150_000
    assert not any(key in text for key in hosted.keys.values())
    assert "base64" not in text
    assert not any(model.get("buffers") for model in state.values())
    card = Image.open(io.BytesIO(base64.b64decode(saved.cells[0].outputs[1].data["image/jpeg"])))
    assert np.asarray(card).shape == (400, 640, 3)

    notebook.load()
    panel = PanelPage(page)
    panel.shows("Step 1 ·")
    panel.shows("no longer updates")
    expect(panel.prompt).to_have_value("make it snow")
    expect(panel.uploads).to_be_checked()
    expect(comparison).to_be_visible()

    notebook.restart_kernel()
    expect(page.locator(".app[inert]")).to_have_count(1)
    expect(still).to_be_visible()
    notebook.load()
    expect(page.get_by_alt_text("Edited image 1: make it snow")).to_be_visible()
    expect(still).to_be_visible()


def test_a_question_for_a_kernel_that_has_gone_is_no_error(show_panel, notebook):
    panel = show_panel('"photo.png"')
    panel.shows("Would send")
    prompt = panel.prompt.element_handle()
    notebook.restart_kernel()
    # The same happens when a delayed question comes due just after the restart.
    prompt.evaluate("node => node.dispatchEvent(new InputEvent('input', {bubbles: true}))")
    expect(notebook.page.locator(".app[inert]")).to_have_count(1)
    assert not [error for error in notebook.errors if "nbretouch/" in error]
