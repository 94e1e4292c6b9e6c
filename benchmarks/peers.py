"""nbretouch beside the openai SDK, litellm and pydantic-ai: from the call to a file and a cell's output.

pip install --editable . --group benchmark
python benchmarks/peers.py [--photo PHOTO.jpg] [--phone-photo OTHER.jpg] [--screenshot SHOT.png] [--rounds 9]
"""

import argparse
import base64
import contextlib
import functools
import io
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from statistics import median

import numpy as np
from IPython.core.formatters import DisplayFormatter
from IPython.display import Image as DisplayImage
from modelled_link import photo_like, provider
from PIL import Image, ImageOps

import nbretouch as nr
from nbretouch._imaging.pixels import to_png
from nbretouch._vision.text.reader import forget

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

PUBLIC_PHOTO = ROOT.parent / "shared/samples/public/camera/HMD_Nokia_8.3_5G.jpg"
PUBLIC_PHONE_PHOTO = PUBLIC_PHOTO.with_name("iphone_hdr_NO.jpg")
MODEL, PROMPT = "gpt-image-2.6-flare", "add a ball"
FORMATTER = DisplayFormatter()
numbers = itertools.count(1)


def peers():
    """Each as its own docs would have it, with one client kept for all calls."""
    os.environ |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "OPENAI_API_BASE": os.environ["OPENAI_BASE_URL"]}
    import litellm
    import openai
    from pydantic_ai import BinaryImage, ImageGenerator

    client, generator = openai.OpenAI(), ImageGenerator(f"openai:{MODEL}")

    def saved(data):
        Path("edited.png").write_bytes(data)
        return DisplayImage(data)

    def with_sdk(path, **options):
        return saved(
            base64.b64decode(
                client.images.edit(model=MODEL, image=path, prompt=PROMPT, **options).data[0].b64_json
            )
        )

    def with_litellm(path, **options):
        with path.open("rb") as file:
            reply = litellm.image_edit(model=f"openai/{MODEL}", image=file, prompt=PROMPT, **options)
        return saved(base64.b64decode(reply.data[0].b64_json))

    def with_pydantic_ai(path, **options):
        settings = {f"openai_{name}": value for name, value in options.items()}
        reply = generator.generate_sync(PROMPT, images=[BinaryImage.from_path(path)], settings=settings)
        return saved(reply.image.data)

    return {"openai SDK": with_sdk, "litellm": with_litellm, "pydantic-ai": with_pydantic_ai}


def new_file(original, trailer=b""):
    """A copy of about the same length with pixels of its own."""
    number = next(numbers)
    path = Path(f"source-{number}{original.suffix}")
    with Image.open(original) as image:
        image.paste((number * 16 % 256, number // 16 * 16 % 256, 90), (0, 0, 16, 16))
        options = {"quality": "keep", "exif": image.getexif()} if image.format == "JPEG" else {}
        image.save(path, icc_profile=image.info.get("icc_profile"), **options)
    path.write_bytes(path.read_bytes() + trailer)
    return path


def answer_with_an_edit_of(original):
    """Everyone gets the same answer: the source redrawn with one part changed, which the lock takes."""
    from support.simulated_model import Habits, redrawn, with_badge

    pixels = np.asarray(ImageOps.exif_transpose(Image.open(original)).convert("RGB"))
    png = to_png(redrawn(with_badge(pixels), habits=Habits(pixels=(1536 * 1024,) * 2)))
    urllib.request.urlopen(urllib.request.Request(os.environ["OPENAI_BASE_URL"], png, method="PUT")).close()


def timed(edit, path):
    """Seconds, and the bytes that the output adds to a notebook."""
    started = time.perf_counter()
    output = json.dumps(FORMATTER.format(edit(path))[0])
    return time.perf_counter() - started, len(output)


def compare(contenders, original, rounds, *, again=False, trailer=b"", **options):
    """Medians, with the contenders taking turns. The first round warms each up and is dropped."""
    answer_with_an_edit_of(original)
    samples = {name: [] for name in contenders}
    for _, (name, edit) in itertools.product(range(rounds + 1), contenders.items()):
        path = new_file(original, trailer)
        edit = functools.partial(edit, **options)
        forget()  # or only the changed lines would be read
        if again:
            edit(path)
        samples[name].append(timed(edit, path))
    return {
        name: [median(column) for column in zip(*rows[1:], strict=True)] for name, rows in samples.items()
    }


def seconds_in_a_kernel(code, rounds):
    script = (
        "import time, ipykernel.kernelapp, IPython; shell = IPython.InteractiveShell.instance();"
        f"started = time.perf_counter(); shell.run_cell({code!r}).raise_error();"
        "print(time.perf_counter() - started)"
    )
    runs = (subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(rounds))
    return median(float(printed.split()[-1]) for printed in runs)


def row(what, ours, theirs, unit="s", scale=1):
    best = min(theirs, key=theirs.get)
    others = ", ".join(f"{name} {value / scale:.3g}" for name, value in theirs.items())
    print(f"| {what} | {ours / scale:.3g} {unit} | {others} | {ours / theirs[best]:.3f}× |", flush=True)


def run(photo, phone_photo, screenshot, rounds):
    others = peers()
    ours = {
        "`redact=False`": lambda path, **more: nr.edit(path, PROMPT, model="openai", redact=False, **more),
        "`lock=False` too": lambda path: nr.edit(path, PROMPT, model="openai", redact=False, lock=False),
        "with the scan": lambda path: nr.edit(path, PROMPT, model="openai"),
    }
    with contextlib.redirect_stdout(io.StringIO()):
        nr.allow_uploads("openai")
    print("| | nbretouch | Peers | Against the best |\n|---|---|---|---|")
    originals = {"photo": photo, "phone's photo": phone_photo, "screenshot": screenshot}
    for label, original in ((label, path) for label, path in originals.items() if path):
        found = compare(others | ours, original, rounds)
        times = {name: found[name][0] for name in others}
        for name in ours:
            row(f"First edit of the {label}, {name}", found[name][0], times)
        if label == "photo":
            [(seconds, size)] = compare({"": ours["with the scan"]}, original, rounds, again=True).values()
            row("The photo's cell again", seconds, times)
            row("Notebook bytes for a result", size, {name: found[name][1] for name in others}, "kB", 1000)
    found = compare(others | {"": ours["`redact=False`"]}, photo, rounds, size="1536x1024", trailer=b"more")
    times = {name: found[name][0] for name in others}
    row("First edit of the photo with `size` and bytes after its end, `redact=False`", found[""][0], times)
    sdk = {"`import openai`": seconds_in_a_kernel("import openai", rounds)}
    for code in ("import nbretouch as nr; nr.allow_uploads('openai')", "%load_ext nbretouch"):
        row(f"`{code}`", seconds_in_a_kernel(code, rounds), sdk)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--photo", type=Path, default=PUBLIC_PHOTO if PUBLIC_PHOTO.exists() else None)
    parser.add_argument(
        "--phone-photo", type=Path, default=PUBLIC_PHONE_PHOTO if PUBLIC_PHONE_PHOTO.exists() else None
    )
    parser.add_argument("--screenshot", type=Path, default=ROOT / "notebooks/images/dashboard.png")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    photo, screenshot = arguments.photo and arguments.photo.resolve(), arguments.screenshot.resolve()
    phone_photo = arguments.phone_photo and arguments.phone_photo.resolve()
    with provider() as environment, tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ |= environment
        if photo is None:
            print("No --photo was given, so a synthetic one stands in.")
            photo_like((3600, 2500)).save(photo := Path("photo.jpg"), quality=92)
        run(photo, phone_photo, screenshot, arguments.rounds)


if __name__ == "__main__":
    main()
