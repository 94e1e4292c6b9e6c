"""Batches and history at scale, against the stand-in provider on loopback.

    python benchmarks/scale.py [batch] [memory] [history] [--quick] [--photo FILE]

batch    Wall time over the ideal (latency × jobs ÷ concurrency), with default options.
memory   Peak resident memory of a batch of 50 twelve-megapixel photos, and of one of 500.
history  A replay and the gallery's first page, with 10 stored runs and with 10,000.

Each measurement has a fresh process and folder. The provider runs in this one, and answers with a ready-made
picture so that it takes little of the CPU. The default photo is a texture from edge to edge, the slowest
kind to scan for secrets; --photo takes a real one. Linux and macOS only.
"""

import argparse
import functools
import io
import math
import multiprocessing
import os
import random
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageOps

import nbretouch as nr

ROOT = Path(__file__).parents[1]
SCREENSHOT = ROOT / "notebooks/images/dashboard.png"
PHOTO = (4000, 3000)


@functools.cache
def photo(size):
    """A JPEG with detail at every scale, as a landscape has."""
    generator, image = np.random.default_rng(0), None
    for cell in (400, 100, 25, 6, 2):
        cells = generator.integers(0, 256, (size[1] // cell + 2, size[0] // cell + 2, 3), np.uint8)
        layer = Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC)
        image = layer if image is None else Image.blend(image, layer, 0.08 + cell / 500)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


@functools.cache
def reply(size):
    buffer = io.BytesIO()
    Image.open(io.BytesIO(photo(size))).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def write_sources(original, count, folder):
    """Each has a mark and a faint tint of its own, so that no cache, of results or of text, can help."""
    is_photo = original != SCREENSHOT
    image = Image.open(original or io.BytesIO(photo(PHOTO))).convert("RGB")
    image = ImageOps.fit(image, PHOTO) if is_photo else image
    Path(folder, "sources").mkdir()
    for number in range(count):
        image.paste(tuple(random.Random(number).randbytes(3)), (0, 0, 32, 32))
        path = Path(folder, "sources", f"{number}.{'jpg' if is_photo else 'png'}")
        tint = Image.new("RGB", image.size, (number % 4, number // 4 % 4, number // 16 % 4))
        ImageChops.subtract(image, tint).save(path, quality=90, compress_level=1)


def enter(folder, environment):
    os.chdir(folder)
    os.environ.update(environment)


def in_new_process(folder, environment, function, *args):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), enter, (folder, environment)) as pool:
        return pool.submit(function, *args).result()


def run_batch(concurrency):
    """Seconds, CPU seconds and peak megabytes, counting imports and the first load of the text reader."""
    started, cpu = time.perf_counter(), time.process_time()
    batch = nr.edit_many("sources", "add snow", model="openai", concurrency=concurrency)
    seconds = time.perf_counter() - started
    assert not batch.failures, batch.failures[0]
    assert not any(result.replayed for result in batch)
    return seconds, time.process_time() - cpu, peak_megabytes()


def peak_megabytes():
    if sys.platform == "linux":  # there, getrusage carries over the peak of the parent process
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure_batch(original, count, concurrency, latency):
    sys.path.insert(0, str(ROOT / "tests"))
    from support.stand_in import StandIn

    with StandIn() as server, tempfile.TemporaryDirectory() as folder:

        def paint(request, size):
            server.requests.clear()  # it would keep every upload
            return reply(size)

        server.painter, server.delay = paint, latency
        write_sources(original, count, folder)
        environment = server.environment() | {"NBRETOUCH_UPLOAD_DESTINATIONS": server.url}
        return in_new_process(folder, environment, run_batch, concurrency)


def batch(quick, own_photo):
    count, concurrency, latency = (16, 4, 5) if quick else (40, 4, 15)
    ideal = latency * math.ceil(count / concurrency)
    print(f"Batch: {count} jobs, concurrency {concurrency}, {latency} s latency, so the ideal is {ideal} s")
    for kind, original in (("photos", own_photo), ("screenshots", SCREENSHOT)):
        seconds, cpu, _ = measure_batch(original, count, concurrency, latency)
        print(
            f"  {kind:12} {seconds:6.1f} s = {seconds / ideal:.3f}× ideal, {cpu / count:.2f} s of CPU a job"
        )


def memory(quick, own_photo):
    print("Memory: 12-megapixel photos, concurrency 4, no latency")
    for count in (12, 50) if quick else (50, 500):
        seconds, _, peak = measure_batch(own_photo, count, 4, 0)
        print(f"  {count:4} photos: peak {peak:5.0f} MB, in {seconds:.0f} s")


def fill_store(count):
    """One real run of a screenshot, copied under other ids and times. The pictures are hard links."""
    real = nr.edit(SCREENSHOT, "make it greyscale", model="local")
    original, generator = real.outputs[0].path.parent, random.Random(0)
    record = (original / "result.json").read_text(encoding="utf-8")
    for _ in range(count - 1):
        folder = original.with_name(generator.randbytes(8).hex())
        folder.mkdir()
        for path in (real.outputs[0].path, real.outputs[0].thumbnail_path):
            (folder / path.name).hardlink_to(path)
        text = record.replace(real.run_id, folder.name)
        text = text.replace(f"{real.created_at:%Y-%m-%d}", f"{generator.randrange(1990, 2020)}-01-01")
        (folder / "result.json").write_text(text, encoding="utf-8")


def run_history():
    def timed(function, repeats):
        times = []
        for _ in range(repeats):
            started = time.perf_counter()
            assert function()
            times.append(1000 * (time.perf_counter() - started))
        return times

    replays = timed(lambda: nr.edit(SCREENSHOT, "make it greyscale", model="local").replayed, 200)
    pages = timed(lambda: nr.history()._repr_mimebundle_()["text/html"].count("<img") >= 10, 9)
    searches = timed(lambda: nr.history("greyscale")._repr_mimebundle_(), 3)
    return statistics.median(replays), pages[0], statistics.median(pages), statistics.median(searches)


def history(quick, _):
    print("History, in ms: medians, with the files in the system's cache")
    for count in (10, 1000) if quick else (10, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            in_new_process(folder, {}, fill_store, count)
            replay, first, page, search = in_new_process(folder, {}, run_history)
        print(
            f"  {count:6,} runs: replay {replay:.1f}, first page {page:.0f} "
            f"({first:.0f} on the first call), a search of every record {search:.0f}"
        )


def main():
    parts = {part.__name__: part for part in (batch, memory, history)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="any of: " + ", ".join(parts))
    parser.add_argument("--quick", action="store_true", help="smaller sizes, to check the script")
    parser.add_argument("--photo", help="a photo to make the sources from")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    for name in arguments.parts or parts:
        parts[name](arguments.quick, arguments.photo)


if __name__ == "__main__":
    main()
