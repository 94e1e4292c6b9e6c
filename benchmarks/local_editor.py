"""The built-in editor: how long an edit takes once the page has been read, and how often it is right.

python benchmarks/local_editor.py speed
python benchmarks/local_editor.py pages FOLDER... [--jpeg] [--sheet FILE]

Speed is the median processor time of five edits of the 2880×1800 sample dashboard. Drawn text is forgotten
between edits.

A FOLDER holds screenshots and a cases.json. A case has a `source`, a `kind`, a `prompt`, the page's `scale`,
and the `patch` that the browser drew at `box` when the page itself was changed. An edit is right if it leaves
less than half of the browser's change unexplained, and nothing further than 12 CSS pixels from it changes.
"""

import argparse
import json
import statistics
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from nbretouch import InvalidRequestError
from nbretouch._core.geometry import Box
from nbretouch._editor.editor import edit_picture
from nbretouch._editor.typesetting import lettering
from nbretouch._vision.text import read_text

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.mockup_pages import as_jpeg, changed_box, error_left  # noqa: E402

PROMPTS = (
    'make the "Sign up" button green',
    'replace "Revenue" with "Income"',
    'remove "Beta"',
    'move the "Delete account" button 200 px right',
    'make the "Sign up" button a pill',
    "swap the Revenue and Active users cards",
    'add an "Export" button next to "Delete account"',
    'remove the "second+work@example.org" row',
    "hide the secrets",
)
MOST_ERROR, REACH, VISIBLE = 0.5, 12, 12
TILE = 330, 110


def speed(_):
    image = np.asarray(Image.open(ROOT / "notebooks/images/dashboard.png").convert("RGB"))
    read_text(image)
    print("| Prompt | ms |\n|---|---|")
    for prompt in PROMPTS:
        times = []
        for _ in range(6):
            lettering._strip.cache_clear()
            start = time.process_time()
            edit_picture(image, [prompt])
            times.append(time.process_time() - start)
        print(f"| `{prompt}` | {1000 * statistics.median(times[1:]):.0f} |")


def outcome_of(case, folder, is_jpeg):
    """The outcome, its reason, and the source, the edit and the browser's picture around the change."""
    clean = Image.open(folder / case["source"]).convert("RGB")
    source, truth = as_jpeg(clean) if is_jpeg else clean, clean.copy()
    truth.paste(Image.open(folder / case["patch"]), case["box"])
    near = Box(*case["box"]).grown(REACH * case["scale"]).clipped(Box.of_size(clean.size))
    # The browser was told to hide the element, which keeps its place.
    prompt = case["prompt"] + " and leave the gap" * (case["kind"] == "remove")
    try:
        edited = Image.fromarray(edit_picture(np.asarray(source), [prompt]).pixels)
    except InvalidRequestError as error:
        return "refused", error.problem, [image.crop(near) for image in (source, source, truth)]
    changed, error = (
        changed_box(source, edited, VISIBLE),
        error_left(source, edited, truth, near, case["scale"]),
    )
    is_right = error < MOST_ERROR and changed.clipped(near).area == changed.area
    shown = Box.around([near, changed]) if changed.area else near
    return (
        "right" if is_right else "wrong",
        f"{error:.2f}",
        [image.crop(shown) for image in (source, edited, truth)],
    )


def pages(options):
    counts, failures = defaultdict(Counter), []
    cases = [
        (folder, case)
        for folder in options.folders
        for case in json.loads((folder / "cases.json").read_text(encoding="utf-8"))
    ]
    for folder, case in cases:
        outcome, detail, pictures = outcome_of(case, folder, options.jpeg)
        counts[case["kind"]][outcome] += 1
        if outcome != "right":
            failures.append(pictures)
            print(f"{outcome}: {case['source']}: {case['prompt']}: {detail}", flush=True)
    print("\n| Edit | Cases | Right | Refused | Wrong |\n|---|---|---|---|---|")
    for kind, count in counts.items():
        print(f"| {kind} | {count.total()} | {count['right']} | {count['refused']} | {count['wrong']} |")
    if options.sheet and failures:
        sheet = Image.new("RGB", (6 * TILE[0], (len(failures) + 1) // 2 * TILE[1]), "grey")
        for number, picture in enumerate(picture for pictures in failures for picture in pictures):
            picture.thumbnail((TILE[0] - 6, TILE[1] - 6))
            sheet.paste(picture, (number % 6 * TILE[0], number // 6 * TILE[1]))
        sheet.save(options.sheet)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "pages"])
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--jpeg", action="store_true", help="save each source at quality 85 first")
    parser.add_argument("--sheet", type=Path, help="where to draw what was not right")
    arguments = parser.parse_args()
    {"speed": speed, "pages": pages}[arguments.part](arguments)
