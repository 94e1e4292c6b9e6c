"""Putting a model's answer together with the source: in a region, by the lock, or not at all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from nbretouch._core.geometry import Box, Frame
from nbretouch._core.reports import Notice
from nbretouch._core.trace import EVERYWHERE, Move, Rearrangement, Trace
from nbretouch._imaging.blending import lock
from nbretouch._imaging.covering import painted_over
from nbretouch._imaging.framing import off_canvas
from nbretouch._imaging.pixels import Mask, Pixels, bounds, size_of
from nbretouch._store.records import Plan

from .parts import Original
from .request import Request

_NOTICEABLY_SMALLER = 0.9


@dataclass(frozen=True)
class Composite:
    """An output's pixels, and where they came from."""

    pixels: Pixels
    trace: Trace | None = None
    redrawn: Mask | None = None
    """Which pixels are the model's, if the others are the source's."""
    kept: tuple[Box, ...] = ()
    lock_note: str | None = None


class Composer:
    """For one output. `original` is called only if the source's pixels are needed."""

    def __init__(self, request: Request, plan: Plan, original: Callable[[], Original]) -> None:
        self._request, self._plan, self._original = request, plan, original
        self.notices: list[Notice] = []
        self.lock: bool | None = None
        """The value of `lock` that the output depends on, if it does."""

    def composed(self, parts: Mapping[int, Pixels]) -> Composite:
        """From the answer for each of the plan's frames."""
        return self._blended(parts) if self._plan.region else self._locked(parts[0], self._plan.frames[0])

    def _warn(self, code: str, message: str) -> None:
        self.notices.append(Notice(code, message))

    def _as_sent(self, crop: Box) -> Pixels:
        boxes = (box.moved(-crop.left, -crop.top) for box in self._plan.covered)
        return painted_over(self._original().pixels[crop.slices], boxes)

    def _blended(self, parts: Mapping[int, Pixels]) -> Composite:
        pixels, redrawn = self._original().pixels, None
        for index, whole in parts.items():
            placed = self._plan.frames[index]
            answer = off_canvas(whole, placed)
            inside = self._original().mask_in(
                self._plan.region_parts[index] if self._plan.region_parts else ()
            )
            pixels, notices = lock(pixels, placed.crop, self._as_sent(placed.crop), answer, inside)
            self.notices += notices
            # A part that failed is still the source.
            redrawn = inside if redrawn is None else redrawn | inside
        return Composite(pixels, (), redrawn)

    def _locked(self, answer: Pixels, placed: Frame) -> Composite:
        """The source with only what the model changed, or else the model's picture whole."""
        request, options = self._request, self._request.options
        is_comparable = placed.fits(size_of(answer)) or not placed.is_padded
        if options.size or options.background == "transparent" or not is_comparable:
            return self._whole(answer, placed)
        if not request.lock:
            self.lock = False
            return self._whole(answer, placed)
        from nbretouch._vision.lock import lock_changes

        # The covers stay in the file, as they do in the model's own picture.
        shown, content = (
            self._as_sent(placed.crop),
            off_canvas(answer, placed) if placed.is_padded else answer,
        )
        try:
            outcome = lock_changes(shown, content, request.prompt, self._plan.covered)
        except Exception as error:  # the answer is paid for
            self._warn("lock_failed", f"The lock failed ({type(error).__name__}), so all of it is kept.")
            return self._whole(answer, placed)
        if isinstance(outcome, Notice):
            return replace(self._whole(answer, placed), lock_note=outcome.message)
        self.lock = True
        share = f"the {outcome.share:.0%}" if outcome.share >= 0.005 else "the part, under 1%,"
        exactly = "" if options.output_format == "jpeg" else ", pixel for pixel"
        note = f"Only {share} that the model changed was kept. The rest is your picture{exactly}."
        return Composite(outcome.pixels, (), outcome.mask, tuple(outcome.boxes), note)

    def _whole(self, pixels: Pixels, placed: Frame) -> Composite:
        """The model's picture without its padding."""
        source = f"{placed.crop.width}×{placed.crop.height}"
        if not placed.fits(size_of(pixels)):
            # Nothing says where the source lies in it, and cutting blind could lose part of the edit.
            width, height = size_of(pixels)
            self._warn(
                "shape_changed", f"The model chose its own shape: {width}×{height}, from a {source} source."
            )
            return Composite(pixels)
        if placed.is_padded:
            pixels = off_canvas(pixels, placed)
        width, height = size_of(pixels)
        if width < _NOTICEABLY_SMALLER * placed.crop.width:
            self._warn(
                "smaller_output",
                f"The result is {width}×{height}, smaller than the {source} source. "
                "An edit with a `region` keeps the full size.",
            )
        return Composite(pixels, (Rearrangement((Move.onto(placed.crop, bounds(pixels)),), (EVERYWHERE,)),))
