"""What lies under a chart's legend."""

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import components, dilated, extent, opened, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance, luma, rounded
from nbretouch._vision.charts import Chart, Entry, Legend
from nbretouch._vision.charts.colours import VIVID, commonest, is_grey, off_grey, without_specks

from ...refusal import refusal
from .bridging import completed

_HIDDEN_DATA = "The legend hides some of the data, which would have to be invented."
_SOFT_EDGE = 0.55  # of a pixel: with less of a letter in it, what lies behind can be worked out
_OUTLINE = 60  # levels from the legend's face
_TALLEST_LETTER = 1.8  # usual heights of a label
_LONGEST_UNDER_SWATCH = 7  # stroke widths
_WHISKER = 130  # levels from the ground
_MOST_VEILED = 75  # levels from the face
VEIL = 0.2  # how much a legend's frame lets through, in matplotlib and all that is built on it


def under_legend(chart: Chart, legend: Legend) -> tuple[Array, Array, Array]:
    """What lies under the legend's box, the same as seen through its face, and where it draws anything."""
    box, stroke = legend.box, chart.stroke
    own = within(box, chart.box)
    seen, bare = chart.pixels[own].astype(np.float32), _with_axes(chart, box).astype(np.float32)
    ground = commonest(chart.backdrop(box).reshape(-1, 3))
    around = chart.pixels[chart.mask([box.grown(2 * stroke)]) & ~chart.mask([box.grown(stroke)])]
    if not chart.plots and len(around) and distance(commonest(around), ground) > 8 + chart.noise:
        raise refusal("What lies under the legend could not be made out.")
    if chart.has_unread_entry(legend) or legend.has_shared_swatch:
        raise refusal("The legend could not be read whole, so some of it would be left behind.")
    veil, face = (VEIL, legend.face) if legend.is_framed else (1, ground)
    words = [line.box for line in chart.lines if line.box.clipped(box).area > line.box.area / 2]
    writing = chart.mask([each.grown(2) for each in (*words, *(entry.label for entry in legend.entries))])[
        own
    ]
    swatches = chart.mask([with_outline(chart, entry) for entry in legend.entries])[own]
    rim = 2 + stroke // 2 + bool(chart.noise)
    frame = ~chart.mask([box.grown(-rim, -2 * rim), box.grown(-2 * rim, -rim)])[own] & legend.is_framed

    if legend.is_framed:  # a grid line beside the frame can be taken for its side, which then lies further in
        is_side = (distance(seen, face + veil * (bare - ground)) > 8 + chart.noise).mean(axis=0) > 0.85
        is_side[3 * rim : -3 * rim] = False
        frame |= is_side & (off_grey(rounded(seen), face) < VIVID / 4) & (not chart.noise)
        # What is stronger than the frame lets through is an entry that was not read
        swatches |= dilated((distance(seen, face) > _MOST_VEILED) & ~writing & ~swatches & ~frame, 2)

    under = (seen - face) / veil + ground
    is_vivid = off_grey(rounded(under), ground) > VIVID + 1.6 * chart.noise / veil
    is_dark = distance(under, bare) > 70 + 8 * chart.noise
    is_grey_mark = opened(is_dark, 0, stroke) & ~is_vivid & ~writing & ~dilated(swatches | frame, 1)
    shows = (is_vivid & ~swatches) | is_grey_mark
    if chart.noise:  # seen through the frame, what is left of compression looks five times as strong
        shows = without_specks(shows & ~dilated(swatches | frame, 2), 3 * stroke**2)
        shows |= without_specks(is_grey_mark & ~dilated(writing, 1), 3 * stroke)
    if not legend.is_framed and _is_tangled(chart, legend, is_dark & ~is_vivid & ~swatches, writing):
        raise refusal(_HIDDEN_DATA)
    # Other grey ink would be wiped out. A frame lets none through but that of a grey series.
    if not legend.is_framed or any(is_grey(one.colour, ground) for one in chart.series):
        known = dilated(writing | swatches | frame | is_vivid | is_grey_mark, 2 + bool(chart.noise))
        if without_specks(is_dark & ~known & chart.mask(chart.panels)[own], 3 * stroke).any():
            raise refusal("The legend cannot be told from other marks that lie within it.")
    if chart.plots:
        shows &= chart.mask(chart.panels)[own]
    if shows.sum() < stroke and is_grey(face, ground):
        _refuse_if_opaque(chart, legend, seen, bare)
        return rounded(bare), face + veil * (bare - ground), writing | swatches | frame
    # A line or a bar can be followed between thin letters. Whatever else the legend hides is unknown.
    hiding = (swatches | writing) & (not legend.is_framed)
    hiding = dilated(hiding, 3 if chart.noise else 1)  # past the ripples, in which nothing shows
    is_hidden = (hiding & shows).sum() + (dilated(writing, 1) & is_grey_mark).sum() >= stroke
    is_hidden |= _ends_under(swatches, is_vivid & ~swatches & ~frame, stroke)
    if legend.is_framed:
        is_hidden |= chart.is_pie and (dilated(swatches, 2 * stroke) & shows).any()
        # An error bar that runs along a side of the frame cannot be followed across it.
        is_hidden |= (dilated(frame.min(axis=0, keepdims=True), 2, 0) & is_grey_mark).sum() > 2 * stroke
    if is_hidden or not is_grey(face, ground) or (chart.noise and legend.is_framed):
        raise refusal(_HIDDEN_DATA)
    # Letters are told from data by being none of its colours, or stronger than the frame lets anything be.
    mixtures = chart.layers.mixtures
    weights = mixtures.weights[mixtures.rows[own]]
    pen = weights[..., chart.layers.pen] * writing
    letters, cover = pen > 0.03, swatches | frame
    under = np.where((letters | cover | ~dilated(shows & ~cover, 1))[..., None], bare, under)
    # The soft edges of letters let some of the data's colour through.
    is_soft = letters & ~cover & (pen < _SOFT_EDGE) & dilated(shows & ~letters, stroke + 1)
    amounts = weights[is_soft, : len(chart.series)] / (veil * (1 - pen[is_soft, None]))
    amounts /= np.maximum(amounts.sum(axis=1, keepdims=True), 1)
    under[is_soft] += (
        amounts @ mixtures.colours[: len(chart.series)] - amounts.sum(axis=1, keepdims=True) * bare[is_soft]
    )
    under = _with_hole_filled(
        chart, legend, rounded(under), (letters & (pen >= _SOFT_EDGE)) | cover, letters, swatches
    )
    return under, face + veil * (under - ground), writing | swatches | frame


def _is_tangled(chart: Chart, legend: Legend, ink: Array, writing: Array) -> bool:
    """Whether marks run into its swatches, or into its letters and make one shape taller than any label."""
    swatches = [with_outline(chart, entry) for entry in legend.entries]
    beside = chart.mask([box.grown(1) for box in swatches])[within(legend.box, chart.box)]
    past = chart.mask([box.grown(2) for box in swatches]) & ~chart.mask([legend.box])
    is_data = off_grey(chart.pixels[past][None], chart.ground) > 2 * VIVID if past.any() else past
    if (beside & ink).sum() > 2 * chart.stroke or is_data.sum() > 2 * chart.stroke:
        return True
    labels, boxes = components(ink)
    tallest = _TALLEST_LETTER * np.median([entry.label.height for entry in legend.entries])
    return any(
        box.height > tallest and (writing & (labels == label)).any() for label, box in enumerate(boxes, 1)
    )


def with_outline(chart: Chart, entry: Entry) -> Box:
    """A swatch is measured by its colour, and a violin's or a box's has a dark edge around that."""
    for reach in range(1, 3 * chart.stroke):
        ring = chart.mask([entry.swatch.grown(reach)]) & ~chart.mask([entry.swatch.grown(reach - 1)])
        if np.median(distance(chart.pixels[ring], entry.face)) < _OUTLINE:
            return entry.swatch.grown(reach + chart.stroke // 2)
    return entry.swatch.grown(1 + chart.stroke // 2)


def _with_axes(chart: Chart, box: Box) -> Array:
    """The backdrop, and the axis lines that run through it."""
    bare = chart.backdrop(box)
    for side in (side for plot in chart.plots for side in plot.box.without(plot.inner)):
        if side.touches(box):
            line = chart.pixels[within(side, chart.box)]
            usual = np.median(line, axis=int(side.width > side.height), keepdims=True)
            bare[within(side, box)] = np.broadcast_to(usual, line.shape)[within(box, side)]
    return bare


def _refuse_if_opaque(chart: Chart, legend: Legend, seen: Array, bare: Array) -> None:
    """Nothing shows through the frame. That is no proof that nothing is there, if data runs up to it."""
    is_unsure = bool(chart.noise) and not legend.is_framed  # on a JPEG a frame can be missed
    near, far = (chart.mask([legend.box.grown(reach)]) for reach in (1, 1 + 2 * chart.stroke))
    data = (chart.layers.mixtures.amount(*range(len(chart.series))) > 0.3) & chart.data_area
    touching = (data & (far if is_unsure else near)).sum()
    if chart.noise:  # a dashed line may stop short of the frame, and be wiped out behind it
        whole = without_specks(data, 12 * chart.stroke**2) | dilated(opened(data, chart.stroke), 2)
        touching += (data & ~whole & far).sum()
    if chart.noise and legend.is_framed and chart.plots:  # so may a whisker
        around = legend.box.grown(2).clipped(chart.box)
        ring = (chart.data_area & ~near)[within(around, chart.box)]
        away = distance(chart.pixels[within(around, chart.box)], chart.backdrop(around))
        touching += chart.stroke * (away[ring] > _WHISKER).any()
    ruled = (distance(bare, legend.face) > 15)[4:-4, 4:-4]
    grid_shows = ruled.any() and np.median(distance(seen[4:-4, 4:-4][ruled], legend.face)) >= 2
    is_clear = grid_shows and not chart.noise  # compression wipes out a thin line behind the frame
    if (legend.is_framed or is_unsure) and touching >= chart.stroke and not is_clear:
        raise refusal(_HIDDEN_DATA)


def _with_hole_filled(
    chart: Chart, legend: Legend, under: Array, hole: Array, letters: Array, swatches: Array
) -> Array:
    """Carries the data on through where the legend's letters, swatches and frame were."""
    own = within(legend.box, chart.box)
    pixels = chart.pixels.copy()
    pixels[own] = under
    uncovered, panel = chart.redrawn(pixels, [legend]), chart.panel_of(legend)
    layers = uncovered.layers
    total, drawn = np.zeros(hole.shape, np.float32), np.zeros(under.shape, np.float32)
    shapes = {layers.pen: "strokes"} | {one.index: chart.shape(one, panel) for one in chart.series}
    for index, shape in shapes.items():
        amount, gap = layers.mixtures.amount(index) * uncovered.data_area, np.zeros_like(chart.data_area)
        gap[own] = hole | (letters & (index == layers.pen))
        if index == layers.pen:  # only error bars and the like, not what is left of the letters
            amount *= opened(amount > 0.3, 0, chart.stroke) | opened(amount > 0.3, 2 * chart.stroke, 0)
        opacity = chart.series[index].opacity if shape == "areas" else 1
        is_thick = opened(amount[own] > 0.4 * opacity, chart.stroke // 2 + 1) & (shape != "bars")
        if (
            dilated(swatches | (letters & (shape == "areas")), 2) & is_thick
        ).any():  # a marker, or a curved edge
            raise refusal(_HIDDEN_DATA)
        # On a dark face, too little of a bar shows between letters.
        if shape == "bars" and luma(legend.face) < 128 and (dilated(letters, 2) & (amount[own] > 0.4)).any():
            raise refusal(_HIDDEN_DATA)
        guess = np.minimum(completed(amount, gap, shape, chart.stroke)[own] * gap[own], 1 - total)
        if shape == "bars" and _is_notched(np.maximum(amount[own], guess) > 0.5, swatches, chart.stroke):
            raise refusal(_HIDDEN_DATA)
        if shape == "line" and _runs_along(swatches, amount[own] > 0.3, chart.stroke):
            raise refusal(_HIDDEN_DATA)
        total += guess
        drawn += guess[..., None] * layers.mixtures.colours[index]
    return rounded(drawn + (1 - total)[..., None] * under)


def _runs_along(swatches: Array, line: Array, stroke: int) -> bool:
    """Whether a line meets a swatch at so low an angle that a long stretch of it is hidden."""
    labels, boxes = components(swatches)
    return any(
        extent(dilated(labels == label, 2) & line).width > _LONGEST_UNDER_SWATCH * stroke
        for label in range(1, len(boxes) + 1)
    )


def _is_notched(bars: Array, swatches: Array, stroke: int) -> bool:
    """Whether a bar that was completed under a swatch is no rectangle, and so has two values."""
    labels, boxes = components(opened(bars, 1))
    return any(
        opened(labels[box.slices] != label, 1, stroke).any()
        or opened(labels[box.slices] != label, stroke, 1).any()
        for label, box in enumerate(boxes, 1)
        if (swatches & (labels == label)).any()
    )


def _ends_under(swatches: Array, data: Array, stroke: int) -> bool:
    """Whether data meets a swatch, other than as one line that grazes a corner or goes right through."""
    labels, boxes = components(swatches)
    for label, swatch in enumerate(boxes, 1):
        touching = dilated(labels == label, 2) & data
        if touching.sum() < 2 * stroke:
            continue
        ends = components(touching)[1]
        span = Box.around(ends)
        is_across = span.height > swatch.height or span.width > swatch.width
        is_on_corner = (span.left < swatch.left or span.right > swatch.right) and span.height > 2
        is_grazing = len(ends) == 1 and is_on_corner and span.height < swatch.height
        if not is_grazing and (len(ends) != 2 or not is_across):
            return True
    return False
