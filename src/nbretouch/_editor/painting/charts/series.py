"""A plot's pixels without one of its series."""

import re

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import components, dilated, eroded, opened, positions, stretches, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance, rounded
from nbretouch._vision.charts import Chart, Series
from nbretouch._vision.charts.series import TRANSLUCENT

from ...refusal import refusal
from .bridging import completed, is_unbroken, refuse_if_cut, refuse_if_parted

_SHARED_OUTLINES = "The outlines of that series cannot be told from those of the others."
_SMEARED = "Compression has mixed its colour with that of the series it touches."
_MOST_UNMIXED = 4  # translucent series whose overlaps can be told apart on a JPEG
_FAINT_FILL = 0.4  # an opacity under which so much ground shows that it passes for an outline
_LONGEST_MEETING, _MOST_MEETINGS = 14, 4  # the first is in stroke widths
_HIDING = 0.7  # an opacity from which too little of what is under a marker shows
_TRACE = 0.015  # of a pixel: less than this of a series is rounding


def without_series(chart: Chart, series: Series, panel: Box) -> Array:
    """The pixels of `panel`, without the series. Refuses if it hides or holds up others."""
    layers, crop = chart.layers, within(panel, chart.box)
    mixtures, stroke = layers.mixtures, chart.stroke
    rows = mixtures.rows[crop]
    allowed = ~chart.mask(chart.legend_parts)[crop]

    def amount(*indices: int) -> Array:
        return np.asarray(mixtures.weights[:, list(indices)].sum(axis=1).take(rows))

    own = amount(series.index) * allowed
    touched = dilated(own > _TRACE + chart.noise / 60, chart.noise // 3) & allowed
    others = {one: amount(one.index) for one in chart.series if one is not series}
    rest = sum(others.values(), np.zeros_like(own))
    shape = chart.shape(series, panel)
    is_solid = shape in ("bars", "areas")
    if chart.is_pie or (shape == "areas" and not chart.plots):
        raise refusal(
            "The other slices would have to be resized, which would change the data.",
            "Highlight one instead.",
        )
    known = [*chart.panels, *(legend.box for legend in chart.legends), *(line.box for line in chart.lines)]
    outside = (mixtures.amount(series.index) > 0.5) & ~chart.mask([box.grown(2 * stroke) for box in known])
    if opened(outside, 1).any():
        raise refusal("Some of that series lies outside the plot, and would be left behind.")
    if is_solid and series.opacity > TRANSLUCENT:
        _refuse_if_stacked(chart, own > 0.9, (rest > 0.9) & allowed)
    is_odd = (mixtures.weights.sum(axis=1) == 0)[rows] & dilated(touched, 1) & allowed
    if opened(is_odd, 1).sum() > 4 * stroke**2 or chart.has_muddy_overlaps:
        raise refusal("The series overlaps too many others to be taken out of them.")

    shared = eroded(eroded(dilated((own > 0.1) & (rest > 0.1), stroke), stroke), stroke + 1)
    is_edge = (amount(layers.edging, *layers.grounds) > 0.6) | (amount(layers.pen) > 0.4)
    if (
        is_solid
        and series.opacity > _FAINT_FILL
        and (shared & is_edge & allowed).sum() > max(10 * stroke**2, 0.02 * shared.sum())
    ):
        raise refusal(_SHARED_OUTLINES)

    inside = chart.data_area[crop]
    ruled = (
        sum(
            (it.grid.rows[:, None] | it.grid.columns for it in chart.plots if it.grid and it.box == panel),
            False,
        )
        > 0
    )
    outline = (
        _outline(
            chart,
            amount(layers.pen) * (inside > (ruled & (amount(layers.pen) < 0.6))),
            amount(layers.edging) * inside,
            own,
            rest,
            is_solid,
        )
        & allowed
    )
    if is_solid:  # grid lines and labels that are drawn over it go with it
        touched |= eroded(dilated(touched, stroke), stroke) & allowed & (rest < 0.05)
    if shape == "bars":
        outline |= _values(chart, panel, own > 0.3, rest > 0.3) & inside
    if shape == "points":  # a marker's edge may be in the ground's colour
        outline |= dilated(own > 0.3, stroke // 2 + 1) & inside
    gone = touched | outline
    where = positions(gone)
    weights = mixtures.weights[rows[where]]
    weights[:, [series.index, *layers.grounds, *layers.grids]] = 0
    is_alone = ~dilated(rest > 0.3, 1)[where]
    weights[is_alone, layers.edging] = 0
    weights[is_alone & (inside & (outline | is_solid))[where], layers.pen] = 0
    # What lies over a translucent series weakens it, though it hides as much of what is under it.
    upper = sum((theirs for theirs in others.values() if not _is_under(theirs, own)), np.zeros_like(own))
    cover = np.minimum(own / np.maximum(1 - upper, 0.05), 1) if series.opacity < TRANSLUCENT else own
    for other, theirs in others.items():
        if (dilated(theirs > 0.1, 2) & gone).any():
            if chart.noise and series.opacity > TRANSLUCENT and not is_solid:
                _refuse_if_smeared(own, theirs, chart.shape(other, panel), stroke)
            weights[:, other.index] = _uncovered(chart, panel, series, own, cover, other, theirs, gone)[where]
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    result = chart.pixels[crop].copy()
    bare = chart.backdrop(panel)[where]
    result[where] = rounded(weights @ mixtures.colours + (1 - weights.sum(axis=1, keepdims=True)) * bare)
    if chart.noise:  # the ripples around it go too
        backdrop = chart.backdrop(panel)
        is_ripple = dilated(gone, 5) & inside & (distance(result, backdrop) < 8 * chart.noise)
        is_ripple &= ~dilated(opened(rest > 0.05, 1), 1)
        result[is_ripple] = backdrop[is_ripple]
    smear = dilated(gone, 2 * chart.noise) & ~inside & allowed  # on an axis, too dark to show its colour
    hole = (gone | smear) & (rest < 0.05)
    _mend_rules(chart, panel, result, hole, amount(layers.pen) > 0.04, (own + rest > 0.05) | smear)
    return result


def _refuse_if_stacked(chart: Chart, own: Array, rest: Array) -> None:
    """Other data that starts where this ends is stacked on it, or is behind it and partly hidden."""
    gap = 2 * chart.stroke + 2  # a grid line or an outline may lie between them
    own, rest = (eroded(dilated(mask, gap // 2 + 1), gap // 2 + 1) for mask in (own, rest))  # over grid lines
    every = eroded(dilated(own | rest, chart.stroke), chart.stroke)
    is_upright = len(stretches(every.max(axis=0))) >= len(stretches(every.max(axis=1)))
    if not is_upright:
        own, rest = own.T[::-1], rest.T[::-1]
    own, rest = opened(own, 1), opened(rest, 1)
    base = int(np.flatnonzero((filling := (own | rest).sum(axis=1)) >= 0.97 * filling.max())[-1])
    above, below = rest[:-gap] & own[gap:], own[:-gap] & rest[gap:]
    if above[: max(0, base - gap)].any(axis=0).sum() + below[base + 1 :].any(axis=0).sum() > gap:
        raise refusal(
            "Other data is stacked on that series or hidden behind it, and would be moved or invented.",
            "Highlight another series instead, or draw the chart again.",
        )


def _refuse_if_smeared(own: Array, theirs: Array, shape: str, stroke: int) -> None:
    """Where thin marks meet, JPEG has mixed their colours. Only a short crossing can be made out."""
    meetings = components(dilated(dilated(own > 0.5, 2) & (theirs > 0.3), stroke))[1]
    markers = [opened(amount > 0.3, stroke) for amount in (own, theirs)]
    if shape == "line":
        is_long = any(max(box.size) > _LONGEST_MEETING * stroke for box in meetings)
        is_mixed = is_long or bool((dilated(markers[0], 2) & markers[1]).any())
    else:
        is_mixed = shape == "points" and len(meetings) > _MOST_MEETINGS
    if is_mixed:
        raise refusal(_SMEARED, "Use a PNG.")


def _refuse_if_marker_is_hidden(own: Array, theirs: Array, stroke: int) -> None:
    """Where markers of two lines overlap, the lower one's shape cannot be told from that of its line."""
    markers = [opened(amount > 0.5, stroke) for amount in (own, theirs)]
    if any(
        marker.sum() > 0.9 * (amount > 0.5).sum()
        for marker, amount in zip(markers, (own, theirs), strict=True)
    ):
        return  # thick lines, or points alone
    if (dilated(markers[0], 1) & dilated(markers[1], 1)).sum() > 3 * stroke:
        raise refusal("It hides a part of another line's marker, which would have to be invented.")


def _outline(chart: Chart, pen: Array, edging: Array, own: Array, rest: Array, is_solid: bool) -> Array:
    """The edges, error bars and labels that belong to the series, though they are not in its colour."""
    body, theirs = own > 0.15, rest > 0.15
    beside = dilated(body, chart.stroke // 2 + 1)
    outline = beside & (edging > 0.05)
    if is_solid or (beside & ~body & (pen > 0.3)).sum() > 0.15 * (beside & ~body).sum():
        labels, _ = components(pen > 0.1)
        mine, shared = (np.unique(labels[dilated(mask, 1)]) for mask in (body, theirs))
        outline |= dilated(np.isin(labels, np.setdiff1d(mine, [0, *shared])), 1)
        left = (pen > 0.3) & ~outline & beside & ~dilated(theirs, chart.stroke)
        outline |= dilated(left, 1) & ~theirs
        if ((pen > 0.3) & eroded(dilated(body, 1), 3) & dilated(theirs, 1)).sum() > 20 * chart.stroke**2:
            raise refusal(_SHARED_OUTLINES)
    return np.asarray(outline)


def _values(chart: Chart, panel: Box, own: Array, rest: Array) -> Array:
    """The numbers that are written at the ends of its bars."""
    mask = np.zeros_like(own)
    for line in chart.lines:
        if panel.clipped(line.box).area > line.box.area / 2 and any(map(str.isdigit, line.text)):
            for word in re.finditer(r"\S+", line.text) if not line.turned else ():
                box = line.span(*word.span())
                strips = [within(box.grown(*way), panel) for way in ((0, box.height), (box.height, 0))]
                if any(own[strip].sum() > 3 * rest[strip].sum() for strip in strips):
                    mask[within(box.grown(2), panel)] = True
    return mask & ~rest


def _uncovered(
    chart: Chart,
    panel: Box,
    series: Series,
    own: Array,
    cover: Array,
    other: Series,
    theirs: Array,
    gone: Array,
) -> Array:
    """How much of another series there is once this one no longer lies over it."""
    most = np.minimum(theirs / np.maximum(1 - cover, 0.05), 1)
    veil = opened((own > 0.05) & (own < 0.93), 1) & gone
    is_above = _is_under(theirs, own)
    result = np.where(veil & is_above, most, theirs)
    shape = chart.shape(other, panel)
    if series.opacity < TRANSLUCENT:
        if chart.noise and len(chart.series) > _MOST_UNMIXED and shape != "bars":
            raise refusal(_SMEARED, "Use a PNG.")
        result = np.where(gone & is_above, most, theirs)
        if chart.shape(series, panel) == "areas" == shape:  # its outline is stronger, and hides more
            thin = cv2.morphologyEx(own, cv2.MORPH_TOPHAT, np.ones((2 * chart.stroke + 1,) * 2, np.uint8))
            edge = dilated(thin > 0.08, 1)
            return np.where(edge, completed(result, edge, shape, chart.stroke), result)
        meetings = components(dilated(own > _HIDING - 0.1, 1) & (theirs > 0.5))[1]
        is_piled = chart.noise and (opened(own > 0.85, chart.stroke) & dilated(theirs > 0.4, 2)).any()
        is_crowded = series.opacity > _HIDING and len(meetings) > 2 * _MOST_MEETINGS
        if shape != "bars" and (is_crowded or (is_piled and shape == "points")):
            raise refusal("It lies over so many other marks that some of them would be missing.")
        return result
    if shape in ("bars", "areas") and chart.shape(series, panel) in ("bars", "areas"):
        return theirs
    hole = gone & ~eroded(dilated(veil, 1) & (own < 0.5), 1)
    rest = chart.layers.mixtures.amount(*(one.index for one in chart.series if one not in (series, other)))
    crossing = ((rest > 0.5) | ~chart.data_area)[within(panel, chart.box)]
    if shape == "line" and _is_listed_before(series, other) and is_unbroken(theirs, hole, crossing):
        return result  # it was drawn over this one, so none of it is hidden
    guess = completed(result, hole, shape, chart.stroke)
    if shape == "line":
        _refuse_if_marker_is_hidden(own, theirs, chart.stroke)
        refuse_if_cut(theirs, own, guess, chart.stroke)
        refuse_if_parted(np.maximum(theirs, guess), own > 0.5, crossing, chart.stroke)
    room = 1 if chart.shape(series, panel) == "points" else theirs + own + (own < _TRACE)
    return np.where(hole, np.clip(guess, theirs, room), result)


def _is_under(first: Array, second: Array) -> bool:
    """Of two equally translucent layers, less is seen of the lower."""
    both = opened((second > 0.05) & (second < 0.93), 1) & opened(first > 0.03, 1)
    return bool(both.any() and np.median(second[both] - first[both]) > 0)


def _is_listed_before(first: Series, second: Series) -> bool:
    """Legends mostly list series in the order in which they were drawn."""
    return bool(first.entries and second.entries) and first.index < second.index


def _mend_rules(chart: Chart, panel: Box, result: Array, gone: Array, inked: Array, data: Array) -> None:
    """An axis or a threshold line that a mark lay over or against continues as it does elsewhere."""
    source = chart.pixels[within(panel, chart.box)]
    views = result, source, gone, inked & ~data, data
    for drawn, seen, hole, bare, hidden in (views, [each.swapaxes(0, 1) for each in views]):
        is_rule = ((bare | hidden).mean(axis=1) > 0.95) & (bare.mean(axis=1) > 0.05)
        for row in np.flatnonzero(is_rule & hole.max(axis=1)):
            drawn[row][hole[row]] = np.median(seen[row][bare[row]], axis=0)
