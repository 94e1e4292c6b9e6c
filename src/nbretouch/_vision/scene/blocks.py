"""Finding the buttons, cards, bars and thumbnails of a picture by their edges, whatever they are filled with.

A shape shows itself in two ways: as a smooth stretch of fill, and as a hole in the fill around it. The
second keeps a glossy or split button whole. Either counts only if it has a clear edge on all four sides.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import as_bytes, dilated, filled, outline_box, rims, stretches, within
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance, luma, strongest_channel

from ..text import Line
from .matching import Words
from .ranks import median, percentile
from .touching import touching_buttons

_SMALLEST = 9  # pixels; below this a badge has no room for a letter
_STEPS, _LOSSY_STEPS = (2, 14), (18, 7, 3)  # the most that neighbours in one fill may differ, tried in turn
_CALM_STEP = 3
_WHITISH = 244
_LEAST_ROUNDNESS = 0.72  # the share of its box that a shape fills; a circle fills 0.79
_LEAST_WHOLE_FILL, _LEAST_WHOLE_HOLE = 0.45, 0.88  # of the convex hull; a fill is notched by what is on it
_RECTANGULAR = 0.9  # a hole that fills less of its box may be only a word and its ripples
_BORDER = 4  # pixels
_RINGING = 8  # pixels: JPEG spreads an edge over its block
_LEAST_EDGE, _LEAST_LOSSY_EDGE = 3, 5
_INNER_EDGE_SHARE = 0.3  # of the strongest step nearby; a weaker one further in is noise
_OUTER_EDGE_SHARE = 0.6
_ABOVE_GRAIN = 2.5  # in a photograph there are steps everywhere, and an edge must stand out from them
_CLEAR_EDGE = 40  # a step this large is ink or an outline, and never ripple
_FAINTEST_BADGE, _FAINT_BORDER = 9, 20
_TALLEST_BUTTON = 4  # units
_GUTTER = 0.3  # of the contrast between buttons and their ground
_SHORTEST_SHADING = 3  # pixels; an edge is over sooner
_SAMPLES = 24  # along a side
_RIPPLE_PERCENTILE = 65
_ENOUGH_GROUND, _SPOTLESS = 200, 0.95  # pixels beside a line's letters, and the share with no ripple
_LOWEST_BLOCK = 0.8  # units
_THICKEST_BORDER = 0.6  # units
_WITHIN_LINE = 0.75  # the share of a block in a line's box, if it may be only letters
_MOST_OF_WORD = 0.6
_WIDEST_LETTER = 1.6  # of its height
_NARROWEST_BADGE, _LEAST_INK = 0.75, 0.15  # of its height, and of its middle


@dataclass(frozen=True, eq=False)
class Block:
    """`box` holds the fill, without any border. `hull` is its convex outline, as first seen."""

    box: Box
    hull: Array
    is_hole: bool

    @classmethod
    def of(cls, box: Box) -> "Block":
        right, bottom = box.right - 1, box.bottom - 1
        corners = [box[:2], (right, box.top), (right, bottom), (box.left, bottom)]
        return cls(box, np.array(corners, np.int32)[:, None], is_hole=True)

    @cached_property
    def solid(self) -> Array:
        """A mask of `box`."""
        mask = as_bytes(_with_its_corners(filled([self.hull], outline_box(self.hull))))
        return np.asarray(cv2.resize(mask, self.box.size, interpolation=cv2.INTER_NEAREST) > 0)


def _with_its_corners(mask: Array) -> Array:
    """What is drawn near one corner can cut that off a fill. The corner beside it shows how it was."""
    views = mask, mask[:, ::-1], mask[::-1], mask[::-1, ::-1]
    *_, usual, deepest = sorted(int(view.diagonal().argmax()) for view in views)
    return mask | mask[:, ::-1] if deepest > 2 * usual + _SMALLEST else mask


def steps_in(pixels: Array) -> Array:
    """How much each pixel differs from those above and to the left of it."""
    steps = cv2.morphologyEx(np.ascontiguousarray(pixels), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    return strongest_channel(steps)


def measure_noise(steps: Array, lines: Sequence[Line]) -> float:
    """The ripple that compression leaves around letters: 0 in a PNG."""
    levels, on_plain = [], []
    for box in [line.box.grown(2 * _RINGING) for line in lines[:: 1 + len(lines) // 16]] or [bounds(steps)]:
        crop = steps[box.clipped(bounds(steps)).slices]
        strong = crop > _CLEAR_EDGE
        near = np.zeros_like(strong)
        near[within(box.grown(5 - 2 * _RINGING), box.clipped(bounds(steps)))] = True
        beside = crop[dilated(strong, 4) & ~dilated(strong, 2) & near]
        far = crop[~dilated(strong, _RINGING)]
        if len(beside) > _ENOUGH_GROUND and (beside == 0).mean() > _SPOTLESS:
            return 0.0  # compression would have spared no line, so any grain is a photograph's own
        if len(beside):
            levels.append(float(percentile(beside, _RIPPLE_PERCENTILE)))
            # Ripples die away, and the grain of a photograph behind the letters does not.
            if not len(far) or percentile(far, _RIPPLE_PERCENTILE) <= levels[-1] / 2:
                on_plain.append(levels[-1])
    return float(np.median(on_plain or levels)) if levels else 0.0


def find_blocks(pixels: Array, steps: Array, lines: Sequence[Line], unit: int, is_lossy: bool) -> list[Block]:
    """`unit` is the height of ordinary text."""
    smooth = [steps <= most for most in (_LOSSY_STEPS if is_lossy else _STEPS)]
    if is_lossy:  # the edge of a pale button is soft, and no stronger than the noise
        calm = cv2.medianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), 5)
        smooth.append(cv2.morphologyEx(calm, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) <= _CALM_STEP)
    least = max(_SMALLEST, _LOWEST_BLOCK * unit)  # most are letters and specks
    shapes = [rims(mask, least) for mask in smooth]
    if not is_lossy:  # only the faintest of shadows lies over a white button on white
        shapes.append((rims((steps == 0) & (pixels[..., 1] > _WHITISH), least)[0], []))
    candidates = [each for fills, holes in shapes for each in _candidates(fills, holes, least, unit)]
    slack = max(3 + is_lossy, unit // 4)
    blocks = [] if is_lossy else [Block.of(box) for box in touching_buttons(shapes[0][0], lines, unit)]
    known = np.array([block.box for block in blocks], int).reshape(-1, 4)
    for rough in sorted(candidates, key=lambda block: block.is_hole):
        if (np.abs(known - rough.box).max(axis=1) <= slack).any():
            continue
        box = _snapped(pixels, rough, unit, is_lossy)
        for block in _parted(pixels, Block(box, rough.hull, rough.is_hole), unit) if box else ():
            if not _is_known(block.box, known, slack, unit):
                blocks.append(block)
                known = np.vstack([known, block.box])
    return [block for block in blocks if not _is_lettering(pixels, steps, block.box, lines, is_lossy)]


def _is_known(box: Box, known: Array, slack: int, unit: int) -> bool:
    """Where a glow fills the gap between two buttons, a hole takes in that gap, up to the next button."""
    errors = np.abs(known - box)
    level = known[errors[:, 1::2].max(axis=1) <= slack]
    left, right = (
        max(slack, unit // 2 * bool((np.abs(level[:, 2 - side] - box[side]) <= 1).any())) for side in (0, 2)
    )
    return bool((errors <= (left, slack, right, slack)).all(axis=1).any())


def _candidates(fills: list[Array], holes: list[Array], least: float, unit: int) -> Iterator[Block]:
    # A thick border is a smooth stretch too, but it is nearly all hole.
    frames = [box for hole in holes if _is_round(cv2.contourArea(hole), box := outline_box(hole))]
    inner = np.array(frames).reshape(-1, 4)
    for shape, is_hole in [*((fill, False) for fill in fills), *((hole, True) for hole in holes)]:
        left, top, right, bottom = box = outline_box(shape)
        if min(box.size) < least + 3 * is_hole or (not is_hole and _is_border(box, inner, unit)):
            continue
        hull = cv2.convexHull(shape)
        area = cv2.contourArea(hull)
        is_whole = cv2.contourArea(shape) > (_LEAST_WHOLE_HOLE if is_hole else _LEAST_WHOLE_FILL) * area
        if is_whole and _is_round(area, box):
            # A step is marked on the pixel after it, and a hole is traced on the pixels around it.
            hole = Box(left + 1, top + 1, right - 2, bottom - 2)
            yield Block(
                hole if is_hole else Box(max(0, left - 1), max(0, top - 1), right, bottom), hull, is_hole
            )


def _is_round(area: float, box: Box) -> bool:
    """Whether an outline of this area fills its box as a circle or a rectangle does, and no figure."""
    return area > _LEAST_ROUNDNESS * (box.width - 1) * (box.height - 1)


def _is_border(box: Box, holes: Array, unit: int) -> bool:
    margins = (holes - box) * (1, 1, -1, -1)
    is_thin = (margins[:, :2] + margins[:, 2:]).max(axis=1) < _THICKEST_BORDER * unit
    return bool((is_thin & (margins.min(axis=1) >= 0)).any())


def _snapped(pixels: Array, rough: Block, unit: int, is_lossy: bool) -> Box | None:
    """The box of the fill, if there is an edge near each side of `rough`."""
    box, frame = rough.box, bounds(pixels)
    blur = _RINGING if is_lossy else 3
    inwards = min(max(blur + 2, unit), min(box.size) // 3) if rough.is_hole else 1
    is_doubtful = rough.is_hole and cv2.contourArea(rough.hull) < _RECTANGULAR * outline_box(rough.hull).area
    edges = []
    for side, sign in enumerate((-1, -1, 1, 1)):
        if abs(box[side] - frame[side]) <= 1:
            edges.append(frame[side])
            continue
        strip = side_strip(pixels, box, side, -inwards - 1, 3 if rough.is_hole else blur + 2)
        if is_lossy:  # colour smears, so it counts for less than brightness
            steps = np.maximum(np.abs(np.diff(luma(strip), axis=0)), distance(strip[1:], strip[:-1]) / 2)
        else:
            steps = distance(strip[1:], strip[:-1])
        # The weakest stretch of a side decides, so that a word which merely touches a shape adds nothing to
        # it.
        weakest = steps.shape[1] // (10 if rough.is_hole else 4)
        sharp, soft = (np.sort(each, axis=1)[:, weakest] for each in (steps, steps[1:] + steps[:-1]))
        faintest = _LEAST_LOSSY_EDGE * (1 + is_doubtful) if is_lossy else _LEAST_EDGE
        if soft.max() < max(faintest, _ABOVE_GRAIN * float(percentile(median(steps, axis=1), 30))):
            return None
        if not is_lossy:
            usual, sharp = median(sharp), np.where(_is_shading(sharp), 0, sharp)
            if rough.is_hole and sharp.max() <= max(1, 2 * usual):  # it is only where a glow fades out
                return None
        least = (
            _INNER_EDGE_SHARE * sharp.max() if rough.is_hole or is_lossy else min(_LEAST_EDGE, sharp.max())
        )
        is_step = sharp >= least
        if rough.is_hole:  # further in than a border is thick, a step is ripple or lettering
            is_line = (sharp >= _FAINT_BORDER) & (not is_lossy)  # however much stronger the letters are
            is_strong = is_line | (sharp >= _OUTER_EDGE_SHARE * sharp.max())
            thickest = _BORDER if is_lossy else max(_BORDER, unit // 3)
            is_step = is_strong if is_lossy else is_step | is_line
            is_step[: max(0, int(np.flatnonzero(is_strong)[-1]) - thickest)] = False
            if not (is_lossy or side % 2) and box.height < 2 * unit and (faint := _faint_edge(sharp)):
                is_step = np.arange(len(sharp)) == faint
        edges.append(box[side] + sign * (int(is_step.argmax()) - inwards))
    snapped = Box(*edges).clipped(frame)
    if min(snapped.size) < _SMALLEST:
        return None
    return _without_gaps(pixels, snapped, unit) if is_lossy and not rough.is_hole else snapped


def _faint_edge(steps: Array) -> int:
    """The index of a pale badge's edge, which plain padding parts from its far stronger letters; or 0."""
    last = int(np.flatnonzero(steps >= _LEAST_EDGE).max(initial=0))
    is_faint = last > 2 and steps[last] < _FAINT_BORDER and not steps[last - 2 : last].any()
    return last if is_faint and steps[:last].max() > 2 * steps[last] else 0


def _is_shading(steps: Array) -> Array:
    """Which steps belong to a run of gentle ones, as in a glow or where a neighbour's shadow falls."""
    runs = np.lib.stride_tricks.sliding_window_view(steps, _SHORTEST_SHADING)
    low, high = runs.min(axis=1), runs.max(axis=1)
    is_run = (low > 1) & (high <= 2 + 2.5 * low) & (high < _FAINT_BORDER)
    return np.asarray(np.convolve(is_run, np.ones(_SHORTEST_SHADING)) > 0)


def _without_gaps(pixels: Array, box: Box, unit: int) -> Box:
    """The soft edge of a pale button can be passed over for the hard one of its neighbour."""
    if box.height > _TALLEST_BUTTON * unit or box.width < 2 * unit + 2 * _SMALLEST:
        return box
    fill, ground = luma(median(side_strip(pixels, box, 1, -3, 4), axis=1))[[0, -1]]
    if abs(fill - ground) < _FAINT_BORDER:
        return box
    ends = (luma(median(side_strip(pixels, box, side, -unit, -1), axis=1))[::-1] for side in (0, 2))
    left, right = (int((np.abs(end - ground) > abs(fill - ground) / 3).argmax()) for end in ends)
    return box._replace(left=box.left + (left + 1) * (left > 1), right=box.right - (right + 1) * (right > 1))


def _parted(pixels: Array, block: Block, unit: int) -> list[Block]:
    """Ripples or shadows can join close buttons into one hole, but the ground still shows between them."""
    box = block.box
    if not block.is_hole or box.height > _TALLEST_BUTTON * unit or box.width < 2 * box.height:
        return [block]
    ground = luma(median(side_strip(pixels, box, 1, 2, 3)[0], axis=0))
    away = np.abs(luma(pixels[box.grown(0, -1).slices]) - ground)
    runs = stretches(away.max(axis=0) > _GUTTER * median(away))
    parts = [box._replace(left=box.left + start, right=box.left + end) for start, end in runs]
    is_apart = (
        median(away) > _CLEAR_EDGE and len(parts) > 1 and all(part.width > box.height for part in parts)
    )
    return [Block.of(part) for part in parts] if is_apart else [block]


def side_strip(pixels: Array, box: Box, side: int, start: int, end: int) -> Array:
    """The straight part of one side of `box`, in rows from `start` to `end` pixels outside it."""
    view = pixels if side % 2 else pixels.swapaxes(0, 1)
    low, high = (box.left, box.right) if side % 2 else (box.top, box.bottom)
    half = (high - low - min(box.size)) // 2 + 1 + min(box.size) // 14
    offsets = np.arange(start, end)
    path = (box[side] + offsets if side >= 2 else box[side] - 1 - offsets).clip(0, len(view) - 1)
    middle = (low + high) // 2
    return np.asarray(view[:, middle - half : middle + half : 1 + 2 * half // _SAMPLES][path], np.float32)


def _is_lettering(pixels: Array, steps: Array, box: Box, lines: Sequence[Line], is_lossy: bool) -> bool:
    """Whether this is a letter or a run of them, and not a badge that was read with its line."""
    lines = [each for each in lines if len(each.text) > 1 or each.text.isascii()]  # or an icon was read
    level = (each for each in lines if each.box.top - 3 < (box.top + box.bottom) / 2 < each.box.bottom + 3)
    line = next(
        (each for each in level if each.box.grown(3).clipped(box).area > _WITHIN_LINE * box.area), None
    )
    if line is None:
        return False
    has_word = any(
        word.box.clipped(box).width > _MOST_OF_WORD * word.box.width for word in Words.of(line).split()
    )
    if not has_word and box.width < _WIDEST_LETTER * box.height:
        return True
    middle = steps[box.grown(-box.width // 4, -box.height // 4).slices]
    if box.width < _NARROWEST_BADGE * box.height or (middle > _CLEAR_EDGE).mean() < _LEAST_INK:
        return True
    for side in (1, 3):  # a badge has an even margin, and a rim that stands out all along it
        strip = side_strip(pixels, box, side, -3, 4)
        rim = distance(strip[1:5], median(strip[-1], axis=0)).max(axis=0)
        if (
            percentile(rim, 10) < (_FAINTEST_BADGE if is_lossy else _LEAST_EDGE)
            or percentile(luma(strip[1]), 95) - percentile(luma(strip[1]), 5) > _CLEAR_EDGE
        ):
            return True
    return False
