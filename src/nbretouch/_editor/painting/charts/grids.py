"""A plot's pixels without its grid."""

import cv2
import numpy as np

from nbretouch._imaging.masks import dilated, opened, positions, stretches, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import close_to, distance, mix, rounded, share
from nbretouch._vision.charts import Chart, Plot
from nbretouch._vision.charts.colours import VIVID, along, off_grey
from nbretouch._vision.charts.plots import FAINT

from .legends import VEIL, with_outline

_OUTLINED = 0.8  # the share of their edges that bars with an outline have it along
_OTHER_FILL = 25  # levels
_CLEAR_ROWS = 5
_ACROSS = 9  # pixels, which hold the whole width of an outline
_THINNED = 0.7  # of an outline's width
_VEILED = 0.25  # of an outline's strength
_OPAQUE = 0.85


def without_grid(chart: Chart, plot: Plot, level: bool, upright: bool) -> Array:
    """The pixels of the plot without its level grid lines, its upright ones, or both."""
    assert plot.grid
    layers, crop, grid = chart.layers, within(plot.box, chart.box), plot.grid
    source, inner = chart.pixels[crop], chart.mask([plot.inner])[crop]
    kept = (grid.rows[:, None] & (not level)) | (grid.columns & (not upright))
    kept = (
        kept
        | _edges_like_grid(chart, plot)
        | _letters_like_grid(chart, plot)
        | _marks_along_grid(chart, plot)
    )
    lines = (grid.rows[:, None] | grid.columns) & inner & ~kept
    where = positions(lines)
    mixtures = layers.mixtures
    rows = mixtures.rows[crop]
    data = mixtures.weights[:, [*range(len(chart.series)), layers.pen]].sum(axis=1).take(rows) > 0.15
    framed = chart.mask([legend.box for legend in chart.legends if legend.is_framed])[crop]
    most = np.maximum(
        grid.coverage.max(axis=1)[:, None] * grid.rows[:, None], grid.coverage.max(axis=0) * grid.columns
    )
    if (grid.coverage[lines] < 0.3 * most[lines]).mean() > 0.1:
        most = 1.6 * most  # a dot is darkest where it falls on one pixel
    most = (
        np.where(grid.rows[:, None] & grid.columns, 2 * most, most)[where] * np.where(framed[where], VEIL, 1)
        + 0.15
    )
    # Where the grid lies under the data, what shows of it becomes ground.
    shown = mixtures.weights[:, list(layers.grids)].sum(axis=1)[rows[where]]
    result = source.copy()
    result[where] = rounded(source[where] + (shown * (shown <= most))[:, None] * (plot.ground - grid.colour))
    amounts, beside = along(source[where], plot.ground, grid.colour)
    is_bare = (
        (beside < 3 + 2 * chart.noise)
        & (amounts > -0.1 - chart.noise / 20)
        & (amounts <= most + chart.noise / 20)
    )
    result[where[0][is_bare], where[1][is_bare]] = rounded(plot.ground)
    fringe = (
        dilated(lines, 1 + chart.noise // 3) & inner & ~kept & close_to(source, plot.ground, 1 + chart.noise)
    )
    result[fringe] = rounded(plot.ground)
    swatches = chart.mask([with_outline(chart, it) for legend in chart.legends for it in legend.entries])[
        crop
    ]
    views: list[tuple[Array, ...]] = [(result, source, lines & ~framed & ~swatches, data, grid.coverage)]
    views.append(tuple(each.swapaxes(0, 1) for each in views[0]))
    ruled = [
        _Stretch(view, start, end)
        for view, flags, is_wanted in zip(views, (grid.rows, grid.columns), (level, upright), strict=True)
        for start, end in stretches(dilated(flags[None], chart.noise // 6, 0)[0])
        if is_wanted and start > 0 and end < len(flags)
    ]
    for stretch in ruled * 2:
        stretch.close_under(float(distance(grid.colour, plot.ground)), chart.noise)
    if opacity := _opacity_over_data(ruled, plot, chart.noise):
        colour = plot.ground + (grid.colour - plot.ground) / opacity
        for stretch in ruled * 2:  # a crossing has clean neighbours only once the lines through it are gone
            stretch.close_over(colour, opacity, chart.noise)
        for stretch in ruled * 2:
            stretch.close_holes(plot.ground, 8 + 2 * chart.noise)
        for stretch in ruled * 2 if chart.noise else ():
            stretch.wipe_smear(colour, plot.ground, chart.noise, chart.stroke)
        if width := _outline_width(chart, plot):
            for stretch in ruled:
                stretch.close_outlines(mixtures.colours[layers.pen], width, chart.stroke)
    return result


def _letters_like_grid(chart: Chart, plot: Plot) -> Array:
    """Where a line runs through writing of nearly its own colour."""
    assert plot.grid
    layers, crop = chart.layers, within(plot.box, chart.box)
    is_ruled = plot.grid.rows[:, None] | plot.grid.columns
    if distance(layers.mixtures.colours[layers.pen], plot.grid.colour) > FAINT:
        return np.zeros_like(is_ruled)
    words = chart.mask([line.box for line in chart.lines if len(line.text) > 2 and not line.turned])[crop]
    ink = close_to(chart.pixels[crop], plot.grid.colour, FAINT) & words & ~is_ruled
    # Only across the line, or it would be kept between the letters and strike them out.
    return np.asarray(
        words & ((dilated(ink, 0, 2) & plot.grid.rows[:, None]) | (dilated(ink, 2, 0) & plot.grid.columns))
    )


def _marks_along_grid(chart: Chart, plot: Plot) -> Array:
    """Where an error bar lies on a stronger line, and would pass for its soft edge."""
    assert plot.grid
    found = np.zeros(plot.grid.coverage.shape, bool)
    if distance(plot.grid.colour, plot.ground) < FAINT:
        return found
    where = positions(dilated(plot.grid.rows[:, None] | plot.grid.columns, 2))
    amounts, beside = along(chart.pixels[within(plot.box, chart.box)][where], plot.ground, plot.grid.colour)
    found[where] = (beside < 3 + 4 * chart.noise) & (amounts > 0.2) & (amounts < 0.6)
    return np.asarray(opened(found, 1, 3 * chart.stroke) | opened(found, 3 * chart.stroke, 1))


def _edges_like_grid(chart: Chart, plot: Plot) -> Array:
    """Where marks have an outline in the grid's own colour, as seaborn's bars do."""
    assert plot.grid
    layers, crop = chart.layers, within(plot.box, chart.box)
    if distance(layers.mixtures.colours[layers.edging], plot.grid.colour) > 5:
        return np.zeros(plot.grid.coverage.shape, bool)
    body = opened(layers.mixtures.amount(*range(len(chart.series)))[crop] > 0.5, 1)
    ring = dilated(body, max(1, chart.stroke // 2)) & ~body
    own = layers.mixtures.amount(layers.edging)[crop][ring & (plot.grid.coverage == 0)]
    return np.asarray(ring & (own.size > 0 and own.mean() > 0.4))


def _outline_width(chart: Chart, plot: Plot) -> float:
    """In pixels. It is 0 unless the plot holds nothing but bars with an outline."""
    assert plot.grid
    layers, crop = chart.layers, within(plot.box, chart.box)
    body = opened(layers.mixtures.amount(*range(len(chart.series)))[crop] > 0.25, 1)
    pen = layers.mixtures.amount(layers.pen)[crop]
    ring = dilated(body, 1) & ~body & (plot.grid.coverage == 0)
    is_outlined = ring.any() and dilated(pen > 0.5, 1)[ring].mean() > _OUTLINED
    if not is_outlined or any(chart.shape(one, plot.box) not in ("bars", "") for one in chart.series):
        return 0
    across = [cv2.blur(pen, size) * _ACROSS for size in ((1, _ACROSS), (_ACROSS, 1))]
    return float(np.median(np.minimum(*across)[ring]))


class _Stretch:
    """The part of one grid line that has data beside it."""

    def __init__(self, view: tuple[Array, ...], start: int, end: int) -> None:
        result, source, lines, data, coverage = view
        self.own = np.flatnonzero((data[start - 1] | data[end]) & lines[(start + end) // 2])
        self.rows = result[start - 1 : end + 1]
        self.result, self.is_bare = result, lines[(start + end) // 2]
        self.strengths = np.median(coverage[start:end], axis=1)
        self.beside = np.r_[start - _CLEAR_ROWS : start, end : end + _CLEAR_ROWS].clip(0, len(source) - 1)
        self.seen, self.coverage = (
            source[start:end, self.own].astype(np.float32),
            coverage[start:end, self.own],
        )

    def guesses(self) -> Array:
        """What may lie under it: a blend of its two sides, or either of them."""
        before, after = self.rows[[0, -1]][:, self.own].astype(np.float32)
        blend = mix(before, after, np.linspace(0, 1, len(self.rows))[1:-1, None])
        return np.stack(np.broadcast_arrays(blend, before, after))

    def close_under(self, contrast: float, noise: int) -> None:
        """A line that shows through a translucent fill shifts it a little, and all its channels alike."""
        before, after = self.rows[[0, -1]][:, self.own].astype(np.float32)
        shifts = self.rows[1:-1, self.own] - before
        is_shown = (np.abs(shifts) < 0.8 * contrast).all(axis=(0, 2)) & (
            np.ptp(shifts, axis=2) <= 3 + noise
        ).all(axis=0)
        is_fill = opened(np.tile(is_shown & (distance(before, after) <= 1 + noise), (3, 1)), 1, 0)[1]
        self.rows[1:-1, self.own[is_fill]] = before[is_fill]

    def close_over(self, colour: Array, opacity: float, noise: int) -> None:
        """The data continues under the line. What the line does not explain is over it, and stays."""
        guesses, expected = self.guesses(), opacity * self.coverage
        amounts = np.minimum(share(self.seen, guesses, colour), 1 - (1 - opacity) ** 2 + 0.03)
        misfits = distance(self.seen, mix(guesses, colour, amounts))
        # Where the line is opaque, an edge that it hides is put in its middle, or else just before it.
        is_opaque = (expected >= _OPAQUE) & (distance(self.seen, colour) < _OTHER_FILL + 6 * noise)
        depth = np.linspace(0, 1, len(self.rows))[1:-1, None]
        best = (
            (misfits + 20 * np.abs(amounts - expected)) * ~is_opaque
            + np.stack([depth * 0 + 1, depth + 0.02, 1 - depth])
        ).argmin(axis=0)
        # A row that shows through the line settles those behind it.
        shows = (expected < 0.7) & (distance(guesses[1], guesses[2]) > 30)
        best[np.logical_or.accumulate(shows & (best == 2))] = 2
        best[np.logical_or.accumulate((shows & (best == 1))[::-1])[::-1]] = 1
        drawn = misfits.min(axis=0).max(axis=0) < 8 + 6 * noise
        self.rows[1:-1, self.own[drawn]] = rounded(
            np.take_along_axis(guesses, best[None, ..., None], 0)[0][:, drawn]
        )

    def close_holes(self, ground: Array, tolerance: int) -> None:
        """What was taken for bare grid between two stretches of data lay over more of it."""
        is_bare, is_data = (
            distance(self.rows, ground) < tolerance,
            off_grey(self.rows[[0, -1]], ground) > VIVID,
        )
        is_hole = is_bare[1:-1].any(axis=0) & is_data.all(axis=0)
        middle = len(self.rows) // 2
        self.rows[1:middle, is_hole], self.rows[middle:-1, is_hole] = (
            self.rows[0, is_hole],
            self.rows[-1, is_hole],
        )

    def wipe_smear(self, colour: Array, ground: Array, noise: int, stroke: int) -> None:
        """JPEG shifts the hue of a line that lies over a broad fill, and spreads it to both sides."""
        band = self.result[self.beside[0] : self.beside[-1] + 1]
        fill = band[0].astype(np.float32)
        misfits = [distance(band, mix(fill, each, share(band, fill, each))) for each in (colour, ground)]
        is_smear = (np.minimum(*misfits) < 15 * noise).all(axis=0) & self.is_bare
        is_smear &= (distance(band[[1, -2, -1]], fill) < 5 * noise).all(axis=0)
        is_smear &= off_grey(band[:1], ground)[0] > 2 * VIVID
        is_smear = opened(np.tile(is_smear, (3, 1)), 2 * stroke, 0)[1]
        band[1:-1, is_smear] = band[0, is_smear]

    def close_outlines(self, pen: Array, width: float, stroke: int) -> None:
        """Where the fill changes across the line, the line hid some or all of a bar's outline."""
        around = self.result[self.beside]
        to_pen = distance(around, pen)
        fills = np.minimum(to_pen[0], to_pen[-1])
        beside, under = (
            (1 - each / np.maximum(fills, 1)).clip(0) for each in (to_pen, distance(self.rows[1:-1], pen))
        )
        is_end = (fills > 2 * _OTHER_FILL) & (beside.sum(axis=0) + under.sum(axis=0) < _THINNED * width)
        core = int(self.strengths.argmax())  # an outline behind a translucent bar is weaker, and tinted
        is_end &= (under[core] < _VEILED) | (np.ptp(self.rows[1 + core], axis=1) < VIVID)
        is_end &= distance(around[0], around[-1]) > _OTHER_FILL
        for side in (around[: _CLEAR_ROWS - 1], around[:_CLEAR_ROWS:-1]):  # it changes nowhere else
            is_end &= (distance(side, side[0]) < _OTHER_FILL).all(axis=0)
        ends = opened(np.tile(is_end, (3, 1)), 2 * stroke, 0)
        is_side = (to_pen < 2 * _OTHER_FILL).mean(axis=0) > 0.3
        ends = (ends | (dilated(ends, stroke, 0) & is_side))[1] & self.is_bare
        self.rows[1:-1, ends] = rounded(mix(self.rows[1:-1, ends], pen, self.strengths[:, None]))


def _opacity_over_data(ruled: list[_Stretch], plot: Plot, noise: int) -> float:
    """0 if the grid lies under the data. A faint grid may be a stronger colour, drawn translucent."""
    assert plot.grid
    samples = [np.zeros((0, 7))]
    seams: list[float] = []
    for stretch in (each for each in ruled if len(each.own)):
        _, before, after = stretch.guesses()
        is_even = (distance(before, after) < 4 + noise) & (stretch.coverage > 0.6)
        samples.append(np.column_stack([each[is_even] for each in (stretch.seen, before, stretch.coverage)]))
        is_between = np.minimum(*(off_grey(rounded(it), plot.ground) for it in (before, after))) > VIVID
        seams.extend(distance(stretch.seen, plot.grid.colour)[is_between & (stretch.coverage > _OPAQUE)])
    seen, under, coverage = np.split(np.concatenate(samples), [3, 6], axis=1)
    shows = distance(seen, under) > 5 + noise
    if len(shows) < len(seams) / 4:  # it crosses the data only where two bars meet
        is_strong = distance(plot.grid.colour, plot.ground) > 2 * _OTHER_FILL  # no pale outline
        return float(is_strong and np.median(seams) < 8 + 2 * noise)
    if shows.sum() < 0.2 * len(shows) + 10:
        return 0

    def misfit(opacity: float) -> float:
        assert plot.grid
        colour = (plot.ground + (plot.grid.colour - plot.ground) / opacity).clip(0, 255)
        return float(
            np.median(distance(seen[shows], mix(under[shows], colour, opacity * coverage[shows, 0])))
        )

    return min((step / 25 for step in range(25, 2, -1)), key=misfit)
