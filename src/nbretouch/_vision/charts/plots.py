"""A rectangle that data is plotted in, with its ground and its grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import (
    dilated,
    opened,
    stretches,
    within,
)
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import close_to, distance, median_colour, mix, rounded, share

from .colours import VIVID, commonest, off_grey, stroke_width

_DOTTED = 0.27  # a dotted line inks a little more than this share of its length
_LONGEST_GAP = 4  # between dashes, in stroke widths
_FAINTEST_RIDGE = 15  # levels from both its sides
FAINT = 110  # two lines this close to the ground are a grid; two stronger ones may be thresholds


@dataclass(frozen=True, eq=False)
class Grid:
    """`coverage` is how much of each pixel of the plot the grid inks, also where data hides it."""

    colour: Array
    coverage: Array
    rows: Array
    columns: Array


@dataclass(frozen=True, eq=False)
class Plot:
    """`box` holds the axis lines, and `inner` is what lies between them."""

    box: Box
    inner: Box
    ground: Array
    grid: Grid | None


def measure_plot(pixels: Array, box: Box, paper: Array, covered: Sequence[Box], noise: int) -> Plot:
    """`paper` is the colour around it, and `covered` holds its legends."""
    crop, stroke = pixels[box.slices], stroke_width(pixels)
    ground = _ground(crop, paper, stroke)
    marked = ~close_to(crop, ground, 1 + 2 * noise // 3)
    hidden = dilated(off_grey(crop, ground) > 12 + noise, 1) | _fills(crop, ground, marked, stroke)
    for legend in covered:
        hidden[within(legend, box)] = True
    sides = crop, crop[::-1], crop.swapaxes(0, 1), crop.swapaxes(0, 1)[::-1]
    top, bottom, left, right = (_axis_line(side, ground, stroke, noise) for side in sides)
    if not bottom:  # then these are the grid's outermost lines
        top, left, right = (
            width * _is_strong(side, ground)
            for width, side in ((top, sides[0]), (left, sides[2]), (right, sides[3]))
        )
    if not right and len(level := _rules(crop, marked, hidden, ground, stroke)) > 2:
        # The outermost lines of a bare grid are not axes.
        top = top if level[0].start > 1 or _alike(level[0], level) < 3 else 0
        bottom = bottom if left or level[-1].end < box.height - 1 or _alike(level[-1], level) < 3 else 0
    inner = Box(box.left + left, box.top + top, box.right - right, box.bottom - bottom)
    for side in box.without(
        Box(*(edge + (edge != old) * way for edge, old, way in zip(inner, box, (1, 1, -1, -1), strict=True)))
    ):
        hidden[within(side, box)] = True
    if distance(ground, paper) > 1:  # a panel's edge is soft
        hidden[[0, -1]] = hidden[:, [0, -1]] = True
    level, upright = _grid_rules(crop, marked, hidden, ground, stroke)
    peaks = [float(distance(rule.colours, ground).max()) for rule in level + upright]
    if peaks and max(peaks) < FAINT:  # whatever is darker, such as an error bar, may hide one more line
        hidden |= dilated(~close_to(crop, ground, max(peaks) + 50), 1)
        level, upright = _grid_rules(crop, marked, hidden, ground, stroke)
    if not level + upright:
        return Plot(box, inner, ground, None)
    level, upright = _with_missed(crop, level, stroke), _with_missed(crop.swapaxes(0, 1), upright, stroke)
    colours = np.concatenate([rule.colours for rule in level + upright])
    colour = colours[distance(colours, ground).argmax()]
    across, rows = _coverage(crop, hidden, level, upright, ground, colour)
    down, columns = _coverage(crop.swapaxes(0, 1), hidden.T, upright, level, ground, colour)
    coverage = np.zeros(marked.shape, np.float32)
    coverage[within(inner, box)] = np.maximum(across, down.T)[within(inner, box)]
    return Plot(box, inner, ground, Grid(colour, coverage, rows, columns))


def backdrop(plots: Sequence[Plot], paper: Array, area: Box) -> Array:
    """What `area` would show with no data, legend, axes or text in it."""
    picture = np.empty((area.height, area.width, 3), np.uint8)
    picture[:] = rounded(paper)
    for plot in plots:
        if (part := plot.box.clipped(area)).area:
            own = picture[within(part, area)]
            own[:] = rounded(plot.ground)
            if plot.grid:
                coverage = plot.grid.coverage[within(part, plot.box)]
                own[coverage > 0] = rounded(mix(plot.ground, plot.grid.colour, coverage[coverage > 0]))
    return picture


def _ground(crop: Array, paper: Array, stroke: int) -> Array:
    """The colour that shows most along the plot's edges, where there is least data."""
    inset = max(4 * stroke, min(crop.shape[:2]) // 10)
    rim = np.concatenate(
        [
            crop[box.slices][::2, ::3].reshape(-1, 3)
            for box in bounds(crop).without(bounds(crop).grown(-inset))
        ]
    )
    greys = rim[off_grey(rim[None], paper)[0] < 40]
    return commonest(greys) if len(greys) else paper


def _fills(crop: Array, ground: Array, marked: Array, stroke: int) -> Array:
    """What is thick, but for the faint stripes where the lines of a logarithmic grid run together."""
    thick = opened(marked, stroke + 1)
    if not thick.any():
        return thick
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    is_striped = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 8
    stripes = opened(is_striped & marked & close_to(crop, ground, FAINT), stroke + 1)
    return np.asarray(thick & ~dilated(stripes, stroke))


@dataclass(frozen=True, eq=False)
class _Rule:
    """A thin line across the plot, with the colour of each of its rows."""

    start: int
    end: int
    colours: Array
    strength: float


def _grid_rules(crop: Array, marked: Array, hidden: Array, ground: Array, stroke: int) -> list[list[_Rule]]:
    """The level and the upright lines of which there are several alike. A lone one marks a value."""
    found = (
        _rules(crop, marked, hidden, ground, stroke),
        _rules(crop.swapaxes(0, 1), marked.T, hidden.T, ground, stroke),
    )
    rules, faint = found[0] + found[1], FAINT * stroke / 2
    usual = max(rules, key=lambda rule: (_alike(rule, rules), -rule.strength), default=None)
    strongest = max(faint, 1.4 * usual.strength if usual else 0)
    return [
        [
            rule
            for rule in each
            if rule.strength <= strongest and _alike(rule, rules) >= 2 + (rule.strength > faint)
        ]
        for each in found
    ]


def _with_missed(crop: Array, rules: list[_Rule], stroke: int) -> list[_Rule]:
    """A line that lies over data all the way is found at the step that the others keep."""
    if len(rules) < 2 or (step := min(np.diff([rule.start for rule in rules]))) < 8 * stroke:
        return rules
    found = list(rules)

    def ridge(start: int, end: int) -> float:
        rows, sides = crop[start:end], crop[[start - 2, end + 1]]
        return float(np.median(np.minimum(*(distance(rows, side) for side in sides)).sum(axis=0)))

    for rule in found:
        width = rule.end - rule.start
        for start in (rule.start - step, rule.start + step):
            is_inside = 3 * stroke < start < len(crop) - width - 3 * stroke
            if is_inside and all(abs(start - other.start) > step / 2 for other in found):
                start = max(range(start - 2, start + 3), key=lambda first: ridge(first, first + width))
                if ridge(start, start + width) > max(_FAINTEST_RIDGE, 0.2 * rule.strength):
                    found.append(replace(rule, start=start, end=start + width))
    return sorted(found, key=lambda rule: rule.start)


def _rules(crop: Array, marked: Array, hidden: Array, ground: Array, stroke: int) -> list[_Rule]:
    shown = (~hidden).sum(axis=1)
    inked = (marked & ~hidden).sum(axis=1) / np.maximum(shown, 1)
    # Lines that run the other way ink a part of every row.
    usual = float(np.median(inked[shown > 0])) if shown.any() else 0
    found = []
    runs = stretches((inked > usual + _DOTTED * (1 - usual)) & (shown > 0.015 * crop.shape[1]))
    for start, end in (part for run in runs for part in _apart(crop, hidden, ground, *run, stroke)):
        if end - start > stroke + 2:  # a broad error bar may stand on the line, and inks less of its rows
            core = np.flatnonzero(inked[start:end] > 0.75 * inked[start:end].max())
            start, end = start + int(core[0]), start + int(core[-1]) + 1
        free = ~hidden[start:end].max(axis=0)
        blanks = stretches(free & ~marked[start:end].max(axis=0))
        # An error bar or a whisker stops somewhere, and a grid line shows wherever nothing hides it.
        is_whole = all(
            last - first <= _LONGEST_GAP * stroke for first, last in blanks if first > 0 and last < len(free)
        )
        is_whole &= all(last - first <= 2 * _LONGEST_GAP * stroke for first, last in blanks)
        if end - start <= 2 * stroke + 1 and is_whole:
            colours = []
            for row in range(start, end):
                own = crop[row][marked[row] & ~hidden[row]]
                away = distance(own, ground)
                colours.append(median_colour(own[away >= np.median(away)][:: 1 + len(own) // 200]))
            found.append(
                _Rule(start, end, np.array(colours), float(distance(np.array(colours), ground).sum()))
            )
    return found


def _apart(
    crop: Array, hidden: Array, ground: Array, start: int, end: int, stroke: int
) -> list[tuple[int, int]]:
    """The rows of each line, where several stand so close that their soft edges meet."""
    if end - start <= stroke + 2:
        return [(start, end)]
    ink = np.array([np.median(distance(crop[row][~hidden[row]], ground)) for row in range(start, end)])
    dips = start + 1 + np.flatnonzero((ink[1:-1] < ink[:-2] - 4) & (ink[1:-1] <= ink[2:]) & (ink[1:-1] > 0))
    return list(pairwise([start, *dips.tolist(), end]))


def _is_strong(rows: Array, ground: Array) -> bool:
    return bool(np.median(distance(rows[:3], ground), axis=1).max() > FAINT)


def _axis_line(rows: Array, ground: Array, stroke: int, noise: int) -> int:
    """The thickness of the line along the first rows, if there is one."""
    rows = rows[: stroke + 2 + noise // 2]
    contrast = np.percentile(distance(rows, ground), 6, axis=1)  # data leaves a margin, and an axis does not
    is_line = (contrast > max(1 + noise, 0.15 * contrast.max())) & (
        np.median(off_grey(rows, ground), axis=1) < 2 * VIVID + 8 * noise
    )
    is_line[: is_line[: 2 + noise // 2].argmax()] = True  # the box takes in its soft edge
    if strong := stretches(contrast > 0.5 * contrast.max()):  # a grid line may stand right beside it
        is_line[strong[0][1] + 1 + noise :] = False
        if len(strong) > 1:
            is_line[max(strong[0][1], strong[1][0] - 1) :] = False
    return int(np.append(is_line, False).argmin())


def _alike(rule: _Rule, rules: list[_Rule]) -> int:
    """A broad, dim error bar can have as much ink as a fine grid line."""
    return sum(
        abs(rule.strength - other.strength) <= 0.3 * rule.strength
        and abs(len(rule.colours) - len(other.colours)) <= 2
        for other in rules
    )


def _coverage(
    crop: Array, hidden: Array, rules: list[_Rule], crossing: list[_Rule], ground: Array, colour: Array
) -> tuple[Array, Array]:
    """Parallel lines share their dashes, so each shows what the others would where they are hidden."""
    strengths = np.zeros(len(crop), np.float32)
    seen, count = np.zeros((2, crop.shape[1]), np.float32)
    for rule in rules:
        strengths[rule.start : rule.end] = share(rule.colours, ground, colour)
        row = rule.start + int(strengths[rule.start : rule.end].argmax())
        seen += share(crop[row], ground, rule.colours[row - rule.start]) * ~hidden[row]
        count += ~hidden[row]
    for rule in crossing:
        count[rule.start : rule.end] = 0
    known, dashes = count > 0, seen / np.maximum(count, 1)
    if not known.any() or (dashes[known] > 0.7).mean() > 0.9:
        dashes[:] = 1
    else:
        _continue_pattern(dashes, known)
    return np.outer(strengths, dashes), strengths > 0


def _continue_pattern(dashes: Array, known: Array) -> None:
    def mismatch(lag: int) -> float:
        both = known[lag:] & known[:-lag]
        return float(np.abs(dashes[lag:] - dashes[:-lag])[both].mean()) if both.sum() > 10 else 1

    lag = min(range(3, max(4, min(90, len(dashes) // 2))), key=mismatch)
    for order, step in ((range(lag, len(dashes)), -lag), (range(len(dashes) - lag - 1, -1, -1), lag)):
        for index in order:
            if not known[index] and known[index + step]:
                dashes[index], known[index] = dashes[index + step], True
