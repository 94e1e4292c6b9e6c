"""The two PP-OCR networks that the rapidocr package ships, run directly on onnxruntime.

RapidOCR itself is never imported: that is slow, and it may log and download.
"""

import importlib.metadata
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from nbretouch._core import threads
from nbretouch._imaging.pixels import Array, with_alpha

from . import shortcuts
from .onnx_files import OnnxFile


class Network:
    """Loads on first use. Each run takes one core, so that pieces of a picture can be read side by side."""

    def __init__(
        self, name: str, feed: Callable[[Array], Array], *changes: Callable[[OnnxFile], None]
    ) -> None:
        self._name, self._feed, self._changes = name, feed, changes
        self._session: Any = None
        self.alphabet: list[str] = []
        self._new_lock()
        if hasattr(os, "register_at_fork"):  # the thread that holds it does not exist in a child
            os.register_at_fork(after_in_child=self._new_lock)

    def _new_lock(self) -> None:
        self._loading = threading.Lock()

    def load(self) -> None:
        with self._loading:
            if self._session is not None:
                return
            os.environ["ORT_DISABLE_TELEMETRY"] = "1"
            import onnxruntime

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.enable_mem_pattern = False  # it plans per input shape, and no two inputs are alike
            options.log_severity_level = 3  # errors only
            path = importlib.metadata.distribution("rapidocr").locate_file(
                f"rapidocr/models/{self._name}.onnx"
            )
            model = OnnxFile(Path(str(path)).read_bytes())
            for change in (*self._changes, shortcuts.multiply_in_bytes):
                change(model)
            session = onnxruntime.InferenceSession(bytes(model), options, providers=["CPUExecutionProvider"])
            characters = session.get_modelmeta().custom_metadata_map.get("character", "").splitlines()
            self.alphabet = ["", *characters, " "]  # "" is the blank between two characters
            self._session = session

    def __call__(self, rgb: Array) -> list[Array]:
        self.load()
        outputs: list[Array] = self._session.run(None, {"x": self._feed(rgb)[None]})
        return outputs


def _planes(rgb: Array) -> Array:
    planes = rgb.transpose(2, 0, 1)[::-1].astype(np.float32, order="C")  # trained on BGR
    planes /= 127.5
    planes -= 1
    return planes


def resized(pixels: Array, size: tuple[int, int]) -> Array:
    """Halving first keeps thin strokes, and is much quicker than averaging by an uneven factor."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)


DETECTOR = Network("PP-OCRv6_det_small", _planes)
SCENE_DETECTOR = Network("PP-OCRv6_det_small", with_alpha, shortcuts.convolve_in_bytes)
RECOGNISER = Network("PP-OCRv6_rec_small", _planes, shortcuts.allow_lower_strips, shortcuts.rank_likely_first)


def load_early() -> None:
    """Start loading what a page needs, and return at once. A failure is raised by the next reading."""
    threads.start(threads.each, Network.load, [RECOGNISER, DETECTOR], 1)
