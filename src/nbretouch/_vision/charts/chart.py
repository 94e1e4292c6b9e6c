"""A chart, read: its plots, its legends and its series."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import components, dilated, extent, opened, positions, stretches, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import chroma, close_to, distance, median_colour, peak

from ..text import Line
from .colours import VIVID, along, commonest, is_grey, off_grey
from .compression import with_change
from .legends import Entry, Legend
from .plots import Plot, backdrop
from .series import (
    MOST_SERIES,
    SAME_COLOUR,
    TRANSLUCENT,
    Samples,
    alike_within,
    layerings,
    places,
    sample,
    series_colours,
    shape_of,
)
from .unmixing import Mixtures, Veil, unmix

_MOST_UNNAMED = 10  # series without a legend entry
_MOST_TINT = 45  # levels from grey, of the colour of labels
_ALIKE_FILLS = 15  # levels
_ENTRY_PITCH, _COLUMN_GAP = 2.6, 6  # heights of a label
_POOR_FIT = 8  # levels between a pixel and its mixture
_MOST_UNEXPLAINED = 0.04  # of the data's pixels


@dataclass(frozen=True, eq=False)
class Series:
    """Everything of one colour. Several legend entries can share it, and an unnamed series has none."""

    index: int
    """Its place among the colours of the chart's mixtures."""
    colour: Array
    opacity: float
    entries: tuple[Entry, ...]


@dataclass(frozen=True, eq=False)
class Layers:
    """A chart's pixels as mixtures, and which of their colours is what."""

    mixtures: Mixtures
    series: tuple[Series, ...]
    grounds: tuple[int, ...]
    """The paper first, then the plots' and the legends' own."""
    grids: tuple[int, ...]
    pen: int
    """Text, axes and dark outlines."""
    edging: int
    """Outlines that are lighter than a light ground, or darker than a dark one."""


@dataclass(frozen=True, eq=False)
class Chart:
    """Boxes are in the picture's pixels. `pixels`, masks and mixtures hold only `box`."""

    box: Box
    pixels: Array = field(repr=False)
    """Those of a JPEG are restored, and `source` holds them as they were given."""
    source: Array = field(repr=False)
    paper: Array
    plots: tuple[Plot, ...]
    legends: tuple[Legend, ...]
    lines: tuple[Line, ...]
    noise: int
    stroke: int
    is_pie: bool
    known_series: tuple[Series, ...] | None = None

    @property
    def ground(self) -> Array:
        return self.plots[0].ground if self.plots else self.paper

    @property
    def panels(self) -> list[Box]:
        """The plots' boxes. A chart with no axes is one panel."""
        return [plot.box for plot in self.plots] or [self.box]

    @property
    def series(self) -> tuple[Series, ...]:
        return self.layers.series

    def redrawn(self, pixels: Array, gone: Sequence[Legend]) -> "Chart":
        """The same chart and series, in new pixels that lack some of its legends."""
        legends = tuple(legend for legend in self.legends if legend not in gone)
        kept = {entry for legend in legends for entry in legend.entries}
        series = tuple(replace(one, entries=tuple(kept.intersection(one.entries))) for one in self.series)
        lines = tuple(line for line in self.lines if not any(it.box.touches(line.box) for it in gone))
        pixels = np.where(peak(pixels != self.source)[..., None], pixels, self.pixels)
        return replace(self, pixels=pixels, legends=legends, lines=lines, known_series=series)

    def over_source(self, new: Array, box: Box) -> Array:
        """`new` is `box` of the pixels, edited. A JPEG keeps its own but for the change and its ripples."""
        own = within(box, self.box)
        return with_change(self.source[own], self.pixels[own], new) if self.noise else new

    def mask(self, boxes: Sequence[Box]) -> Array:
        mask = np.zeros(self.pixels.shape[:2], bool)
        for box in boxes:
            mask[within(box, self.box)] = True
        return mask

    def backdrop(self, area: Box) -> Array:
        return backdrop(self.plots, self.paper, area)

    @cached_property
    def data_area(self) -> Array:
        """Where data can be: between the axes, and not in a legend's frame or swatches."""
        inner = [plot.inner for plot in self.plots] or [self.box]
        return np.asarray(self.mask(inner) & ~self.mask(self.legend_parts))

    @property
    def legend_parts(self) -> list[Box]:
        """The boxes in which legends lie over the data."""
        frames = [legend.box for legend in self.legends if legend.is_framed]
        return frames + [entry.swatch.grown(1) for legend in self.legends for entry in legend.entries]

    @property
    def has_colour_scale(self) -> bool:
        """Whether its data is in more colours than series would be, as in a heat map."""
        mixtures = self.layers.mixtures
        counts = np.bincount(mixtures.rows[self.data_area], minlength=len(mixtures.seen))
        is_odd = ~mixtures.weights.any(axis=1)
        is_data = is_odd | (mixtures.weights[:, : len(self.series)].sum(axis=1) > 0.1)
        unnamed = sum(not one.entries for one in self.series)
        return unnamed > _MOST_UNNAMED or bool(
            counts[is_odd].sum() > _MOST_UNEXPLAINED * counts[is_data].sum()
        )

    @property
    def has_muddy_overlaps(self) -> bool:
        """Whether translucent fills overlap that are too alike for the overlaps to be told apart."""
        fills = [one for one in self.series if one.opacity < TRANSLUCENT]
        amount = self.layers.mixtures.amount
        return len(fills) > 2 and any(
            first.opacity * distance(first.colour, second.colour) < _ALIKE_FILLS + self.noise
            and opened((amount(first.index) > 0.05) & (amount(second.index) > 0.05), 2 * self.stroke).any()
            for first, second in combinations(fills, 2)
        )

    def has_unread_entry(self, legend: Legend) -> bool:
        """Whether one more label stands in its column, just above or below a legend with no frame.

        Outside the plot, where no data passes for a swatch, it may also stand next in a row.
        """

        def is_entry(box: Box, like: Entry) -> bool:
            beside = like.swatch.moved(0, box.top - like.label.top).clipped(self.box)
            return bool(self.panel_of(legend).clipped(box).area) or bool(
                beside.area and np.median(distance(self.pixels[within(beside, self.box)], like.face)) > 12
            )

        def is_next_in_row(box: Box, like: Entry) -> bool:
            # Some of its swatch may have been read as a first letter.
            row = like.swatch._replace(left=legend.box.right, right=box.right).clipped(self.box)
            is_next = 0 < box.left - legend.box.right < _COLUMN_GAP * like.label.height + like.swatch.width
            is_level = abs(box.top - like.label.top) < like.label.height / 2
            if not (is_next and is_level and row.area) or self.panel_of(legend).touches(row):
                return False
            inked = distance(self.pixels[within(row, self.box)][row.height // 2], like.face) > 40
            wide = max(like.swatch.width, like.label.height)  # and so no letter
            return any(abs(end - start - wide) <= 2 for start, end in stretches(inked))

        def is_in_column(box: Box, like: Box) -> bool:
            return (
                abs(box.left - like.left) < like.height
                and abs(box.top - like.top) < _ENTRY_PITCH * like.height
            )

        tallest = 2 * min(entry.label.height for entry in legend.entries)  # markers are read as letters
        return not legend.is_framed and any(
            (is_in_column(line.box, entry.label) and is_entry(line.box, entry))
            or (not self._is_in_legend(line.box) and is_next_in_row(line.box, entry))
            for line in self.lines
            if line.box.height < tallest and legend.box.clipped(line.box).area < line.box.area / 2
            for entry in legend.entries
        )

    def marks(self, series: Series) -> Array:
        """Where the series is plainly drawn."""
        amount = self.layers.mixtures.amount(series.index)
        return np.asarray((amount > 0.3 * series.opacity) & self.data_area)

    def shape(self, series: Series, panel: Box) -> str:
        """How the series is drawn there: as "bars", "areas", "points" or a "line", or "" if it is not."""
        part = within(panel, self.box)
        amount = (self.layers.mixtures.amount(series.index) * self.data_area)[part]
        if (amount > 0.3 * series.opacity).sum() < 2 * self.stroke**2:
            return ""
        if self.is_pie:
            return "areas"
        return shape_of(np.pad(amount[extent(amount > 0.1).slices], 2), series.opacity, self.stroke)

    def panel_of(self, legend: Legend) -> Box:
        """The one that the legend is in or nearest to."""
        return min(self.panels, key=lambda panel: Box.around([panel, legend.box]).area - panel.area)

    @cached_property
    def layers(self) -> Layers:
        pixels, ground, noise = self.pixels, self.ground, self.noise
        marked = ~close_to(pixels, ground, 6 + noise)
        lettering = self._lettering()
        is_text = np.zeros_like(marked) if lettering is None else self._is_lettered(lettering)
        marked &= ~is_text
        samples = sample(pixels, marked & self.data_area, noise)
        series = self.known_series or self._series(samples, lettering)
        colours, opacities = [one.colour for one in series], [one.opacity for one in series]
        # Its colour may also be outside the axes, in a label or in a mark that is not clipped.
        is_free = ~self.mask(self.legend_parts)
        if (
            stray := marked & is_free & ~self.data_area & (off_grey(pixels, ground) > VIVID + 3 * noise)
        ).any():
            samples = sample(pixels, (marked & self.data_area) | stray, noise)
        cores = places(samples, colours, opacities, ground, marked.shape, noise)
        masks: list[Array | None] = [self._reach(one, cores[one.index], cores[-1]) for one in series]

        def add(colour: Array, mask: Array | None) -> int:
            for index in range(len(series), len(colours)):
                if mask is not None and distance(colours[index], colour) <= 1:
                    masks[index] = mask if (known := masks[index]) is None else known | mask
                    return index
            colours.append(colour)
            masks.append(mask)
            return len(colours) - 1

        grounds = [add(self.paper, ~self.mask([plot.inner.grown(-1) for plot in self.plots]))]
        grounds += [add(plot.ground, self.mask([plot.box.grown(1)])) for plot in self.plots[:6]]
        grounds += [
            add(legend.face, self.mask([legend.box]))
            for legend in self.legends[:4]
            if is_grey(legend.face, ground)
        ]
        ruled = [plot for plot in self.plots if plot.grid]
        if ruled and (grid := ruled[0].grid):
            mask = np.zeros_like(marked)
            for plot in ruled:
                assert plot.grid
                mask[within(plot.box, self.box)] = plot.grid.rows[:, None] | plot.grid.columns
                mask[within(plot.box, self.box)] |= ~self.mask([plot.inner])[within(plot.box, self.box)]
            colours.append(grid.colour)
            masks.append(mask)
        grids = (len(colours) - 1,) if ruled else ()
        if lettering is not None:
            add(lettering, dilated(is_text, 3 * self.stroke))
        pen = self._pen(marked)
        edging = np.full(3, 255 * (pen.mean() < ground.mean()), np.float32)
        spares = add(pen, None), add(edging, None)
        frames = [legend.box for legend in self.legends if legend.is_framed]
        swatches = [entry.swatch.grown(2) for legend in self.legends for entry in legend.entries]
        veil = Veil(self.mask(frames) & ~self.mask(swatches), len(series))
        mixtures = unmix(pixels, np.array(colours, np.float32), masks, noise, veil)
        if runs := self._runs_on(mixtures, series):
            masks = [runs.get(index, mask) for index, mask in enumerate(masks)]
            mixtures = unmix(pixels, mixtures.colours, masks, noise, veil)
        under = min(grounds, key=lambda index: float(distance(colours[index], ground)))
        mixtures.settle(layerings(colours[: len(series)], opacities, ground), under)
        for plot in self.plots if min(opacities, default=1) < TRANSLUCENT else ():
            foot = mixtures.rows[within(plot.inner, self.box)][-2:]
            mixtures.settle_edge(foot[1], foot[0], under)
        return Layers(mixtures, series, tuple(dict.fromkeys(grounds)), grids, *spares)

    def _runs_on(self, mixtures: Mixtures, series: Sequence[Series]) -> dict[int, Array]:
        """A wider reach for each series that runs into colour which nothing explains.

        A line that lies against a grid line, an axis or another line has no pure pixels to be found by.
        """
        is_odd = mixtures.misfit > _POOR_FIT + 2 * self.noise
        vividness = off_grey(mixtures.seen.astype(np.uint8)[None], self.ground)[0]
        is_odd |= (vividness > 3 * VIVID) & ~mixtures.weights[:, : len(series)].any(axis=1)
        is_odd &= vividness > VIVID + 3 * self.noise
        odd = is_odd.take(mixtures.rows) & self.mask(self.panels) & ~self.mask(self.legend_parts)
        if odd.sum() < 2 * self.stroke**2:
            return {}
        labels, _ = components(dilated(odd, 2))
        where = positions(labels > 0)
        rows, patches, wider = mixtures.rows[where], labels[where], {}
        for one in series:
            amounts, beside = along(mixtures.seen[rows], self.ground, one.colour)
            is_alike = odd[where] & (amounts > 0.5 * one.opacity) & (beside < 2 * VIVID)
            if self.noise:  # against an axis, a JPEG's line is darkened and keeps only its hue
                amounts, beside = along(chroma(mixtures.seen[rows]), 0 * one.colour, chroma(one.colour))
                is_alike |= odd[where] & (amounts > 0.3) & (beside < VIVID / 2)
            met = np.intersect1d(patches[mixtures.weights[rows, one.index] > 0.3], patches[is_alike])
            if len(met):
                wider[one.index] = mixtures.nearby[:, one.index].take(mixtures.rows) | np.isin(labels, met)
        return wider

    def _lettering(self) -> Array | None:
        """The colour of the axes' labels, if it is a tinted grey, which could pass for that of a series."""
        boxes = [line.box for line in self.lines if not self._is_in_legend(line.box)]
        around = self.mask(boxes) & ~self.mask([plot.inner for plot in self.plots])
        seen = self.pixels[around & (off_grey(self.pixels, self.ground) > VIVID / 2)]
        seen = seen[off_grey(seen[None], self.ground)[0] < _MOST_TINT] if len(seen) else seen
        away = distance(seen, self.paper)
        if (away > 60).sum() < 25 * self.stroke**2:
            return None
        colour = commonest(seen[away >= np.percentile(away[away > 60], 80)])
        swatches = (entry.colour for legend in self.legends for entry in legend.entries)
        is_of_series = any(along(colour, self.paper, each)[1] < SAME_COLOUR for each in swatches)
        return None if is_of_series or is_grey(colour, self.ground) else colour

    def _is_in_legend(self, box: Box) -> bool:
        return any(legend.box.touches(box) for legend in self.legends)

    def _is_lettered(self, lettering: Array) -> Array:
        """Where text and ticks are in that colour."""
        near = self.mask([line.box.grown(2) for line in self.lines])
        if self.plots:
            near = ~self.mask([plot.inner.grown(-self.stroke) for plot in self.plots])
        where = positions(near & ~close_to(self.pixels, self.paper, 3))
        near[:] = False
        near[where] = along(self.pixels[where], self.paper, lettering)[1] < 5 + 2 * self.noise
        return near

    def _series(self, samples: Samples, lettering: Array | None) -> tuple[Series, ...]:
        named: list[list[Entry]] = []
        for entry in (entry for legend in self.legends for entry in legend.entries):
            near = alike_within(entry.colour, entry.face, self.noise)
            if same := [group for group in named if distance(group[0].colour, entry.colour) <= near]:
                same[0].append(entry)
            elif len(named) < MOST_SERIES:
                named.append([entry])
        found = zip(
            *series_colours(samples, [group[0] for group in named], self.ground, self.noise), strict=True
        )
        drawn = [
            (colour, opacity)
            for index, (colour, opacity) in enumerate(found)
            if index < len(named) or lettering is None or distance(colour, lettering) > SAME_COLOUR
        ]
        return tuple(
            Series(index, colour, opacity, tuple(named[index]) if index < len(named) else ())
            for index, (colour, opacity) in enumerate(drawn)
        )

    def _reach(self, series: Series, core: Array, overlaps: Array) -> Array:
        """Where some of a series may be: near its purest pixels, in its swatches, and under legends."""
        swatches = self.mask([entry.swatch.grown(2) for entry in series.entries])
        if is_grey(series.colour, self.ground):
            text = self.mask([line.box.grown(1) for line in self.lines])
            # A row of markers can be read as a word, but is thicker than any letter.
            body = (
                dilated((core & ~text) | dilated(opened(core, self.stroke), self.stroke), 2) & self.data_area
            )
            return np.asarray(
                body | (dilated(body, 6 * self.stroke) & dilated(core, 2) & text & self.data_area) | swatches
            )
        spread = self.stroke + 1 + self.noise // 3
        if series.opacity > TRANSLUCENT:  # the bands of three other lines can mix to its colour
            patches, _ = components(dilated(overlaps, spread))
            overlaps = overlaps & (np.bincount(patches[core], minlength=patches.max() + 1) > 0).take(patches)
        reach = dilated(core | overlaps, spread if series.opacity > TRANSLUCENT else 2 * spread)
        for legend in (legend for legend in self.legends if legend.is_framed):  # data shows faintly through
            part = within(legend.box.grown(-self.stroke), self.box)  # the frame has only what is beside it
            face = legend.face if is_grey(legend.face, self.ground) else self.ground
            reach[part] = dilated(off_grey(self.pixels[part], face) > 3 + self.noise, 1)
            reach &= ~self.mask([it.swatch.grown(1, 1 - it.swatch.height // 6) for it in legend.entries])
        for legend in (legend for legend in self.legends if not legend.is_framed):  # and under swatches
            for part in (within(entry.swatch.grown(2), self.box) for entry in legend.entries):
                reach[part] |= reach[part].any()
        return np.asarray(reach | swatches)

    def _pen(self, marked: Array) -> Array:
        greys = self.pixels[
            marked & (off_grey(self.pixels, self.ground) < VIVID) & ~close_to(self.pixels, self.paper, 40)
        ]
        if not len(greys):
            return np.full(3, 255 * (self.ground.mean() < 128), np.float32)
        away = distance(greys[:: 1 + len(greys) // 20_000], self.ground)
        return median_colour(greys[:: 1 + len(greys) // 20_000][away >= np.percentile(away, 99)])
