"""Run a diffusers pipeline on the user's own CPU or GPU."""

import asyncio
import contextlib
import functools
import gc
import inspect
import io
import os
import random
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from nbretouch._core import threads
from nbretouch._core.api_keys import quotable
from nbretouch._core.errors import Fix, ImageToolsError, InvalidRequestError, ProviderError
from nbretouch._core.files import expand_home
from nbretouch._core.geometry import pixel_size
from nbretouch._core.reports import Notice, Progress, Usage

from .base import Attempt, Call, Reply, ReplyImage
from .diffusion_arguments import arguments_for

_ROOM_FOR_WEIGHTS = 0.75

Report = Callable[[Progress], None]

_one_at_a_time = threading.Lock()
_loaded: dict[str, Any] = {}

if hasattr(os, "register_at_fork"):  # the thread that holds the lock is not in a forked child
    os.register_at_fork(after_in_child=lambda: globals().update(_one_at_a_time=threading.Lock()))


async def send(call: Call, attempt: Attempt) -> Reply:
    """No timeout applies: nothing is billed, and a first download or a CPU can honestly take an hour."""
    call = replace(call, model=replace(call.model, name=_locate(call.model.name)))
    if attempt.executor is not None:
        return await asyncio.wrap_future(attempt.executor.submit(paint, call))
    abandoned = threading.Event()

    def report(progress: Progress) -> None:
        if abandoned.is_set():
            raise CancelledError
        attempt.report(progress)

    try:
        return await asyncio.wrap_future(threads.start(paint, call, report, attempt.wants_partial_images))
    finally:
        abandoned.set()


def _locate(name: str) -> str:
    """A folder's absolute path, because a worker has another working directory; else the hub id."""
    folder = expand_home(name)
    if os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        return str(Path(folder).resolve())
    if name.count("/") != 1 or name.startswith((".", "/", "~")) or "\\" in name or ":" in name:
        raise InvalidRequestError(
            f"{name!r} is neither a folder here nor a hub id.",
            'Name a folder that `save_pretrained` wrote, or an id in the form "publisher/model".',
        )
    return name


def paint(call: Call, report: Report = lambda progress: None, wants_previews: bool = False) -> Reply:
    """Make the images one by one, so that memory does not grow with `n` and a failure keeps earlier ones."""
    images: list[ReplyImage] = []
    warnings: list[Notice] = []
    refusal = None
    first_seed = random.randrange(2**32) if call.seed is None else call.seed
    with _one_at_a_time:
        kind, is_distilled = _described(call.model.name)
        arguments = arguments_for(kind, call, is_distilled=is_distilled)
        pipeline = _load(call.model.name, report)
        for number in range(call.n):
            which = f"Image {number + 1} of {call.n}, step" if call.n > 1 else "Step"
            try:
                picture = _run(pipeline, arguments, first_seed + number, report, which, wants_previews)
            except ImageToolsError as error:
                if not images:
                    raise
                warnings.append(Notice("incomplete_reply", f"{error.problem} The earlier images were kept."))
                break
            if picture is None:
                refusal = "Blocked by the pipeline's safety checker."
            else:
                images.append(ReplyImage(_encode(picture, call, arguments)))
    return Reply(tuple(images), Usage(cost_usd=0.0), prompt_feedback=refusal, warnings=tuple(warnings))


@contextlib.contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ProviderError(
            f"diffusers could not load {name}: {_brief(error)}",
            "Check the name, and that its weights are safetensors. A gated model needs `hf auth login`.",
            fix=Fix.SET_UP,
        ) from error


@functools.cache
def _described(name: str) -> tuple[type, bool]:
    """The pipeline's class and whether it is distilled, from its index alone."""
    with _loading(name):
        import diffusers

        index = diffusers.DiffusionPipeline.load_config(name)
        return getattr(diffusers, index["_class_name"]), bool(index.get("is_distilled"))


def _load(name: str, report: Report) -> Any:
    """One pipeline stays in memory, since two large ones rarely fit."""
    if name not in _loaded:
        report(Progress(f"Loading {Path(name).name}"))
        _loaded.clear()
        gc.collect()
        with _loading(name):
            _loaded[name] = _from_pretrained(name)
    return _loaded[name]


def _from_pretrained(name: str) -> Any:
    import torch
    from diffusers import DiffusionPipeline

    device, dtype = "cpu", torch.float32
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        device, dtype = "cuda", torch.bfloat16 if has_bfloat16 else torch.float16
    elif torch.backends.mps.is_available():
        device, dtype = "mps", torch.bfloat16
    # Weights in other formats are pickles, which can run code.
    pipeline = DiffusionPipeline.from_pretrained(name, dtype=dtype, use_safetensors=True)
    pipeline.set_progress_bar_config(disable=True)
    modules = [part for part in pipeline.components.values() if isinstance(part, torch.nn.Module)]
    weight_bytes = sum(weights.nbytes for module in modules for weights in module.parameters())
    if device == "cuda" and weight_bytes > torch.cuda.mem_get_info()[0] * _ROOM_FOR_WEIGHTS:
        pipeline.enable_model_cpu_offload()
    else:
        pipeline.to(device)
    return pipeline


def _run(
    pipeline: Any, arguments: dict[str, Any], seed: int, report: Report, which: str, wants_previews: bool
) -> Image.Image | None:
    """One picture, or None if a safety checker blanked it."""
    import torch

    from .diffusion_previews import Previews

    # A preview would show what a safety checker is there to hold back.
    is_checked = getattr(pipeline, "safety_checker", None) is not None
    previews = Previews(pipeline, arguments) if wants_previews and not is_checked else None

    def on_step(running: Any, step: int, timestep: Any, tensors: dict[str, Any]) -> dict[str, Any]:
        total = getattr(running, "num_timesteps", None)
        shown = previews.after_step(tensors["latents"]) if previews and step + 1 != total else None
        report(Progress(f"{which} {step + 1} of {total}" if total else f"{which} {step + 1}", shown))
        return tensors

    # Noise made on the CPU is the same whichever device does the rest.
    extras = {"generator": torch.Generator("cpu").manual_seed(seed % 2**64), "callback_on_step_end": on_step}
    takes = inspect.signature(pipeline.__call__).parameters
    report(Progress(f"{which} 0"))
    try:
        output = pipeline(**arguments, **{name: value for name, value in extras.items() if name in takes})
        picture: Image.Image = output.images[0]
    except CancelledError:
        pipeline.maybe_free_model_hooks()
        raise
    except (torch.OutOfMemoryError, MemoryError):
        problem = ProviderError(
            "The model ran out of memory.", "Ask for a smaller `size`, or fewer references."
        )
    except Exception as error:
        raise ProviderError(
            f"The diffusers pipeline failed: {_brief(error)}", "Try another `size`, or another model."
        ) from error
    else:
        return None if any(getattr(output, "nsfw_content_detected", None) or []) else picture
    raise problem  # out here, so that no traceback keeps the tensors alive


def _encode(picture: Image.Image, call: Call, arguments: dict[str, Any]) -> bytes:
    if picture.size == (arguments.get("width"), arguments.get("height")):  # perhaps rounded up for the model
        picture = picture.resize(pixel_size(call.size or "") or picture.size, Image.Resampling.LANCZOS)
    encoded = io.BytesIO()
    picture.save(encoded, call.output_format or "png", quality=95, compress_level=3)
    return encoded.getvalue()


def _brief(error: Exception) -> str:
    return " ".join(quotable(str(error), 300).split()) or type(error).__name__
