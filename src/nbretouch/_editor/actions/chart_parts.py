"""Taking a series, the grid or the legend out of a chart, and moving the legend."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from nbretouch._core.errors import InvalidRequestError
from nbretouch._core.geometry import Box
from nbretouch._core.trace import Move
from nbretouch._imaging.masks import dilated, extent, inset, stretches, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import close_to, distance, peak, rounded
from nbretouch._vision.charts import Chart, Entry, Legend
from nbretouch._vision.charts.colours import commonest
from nbretouch._vision.charts.nodes import GroupNode, LegendNode, SeriesNode
from nbretouch._vision.scene.ground import fill_in
from nbretouch._vision.scene.nodes import Node

from ..language.clauses import Step
from ..page import Page
from ..painting.charts.grids import without_grid
from ..painting.charts.legends import VEIL, under_legend, with_outline
from ..painting.charts.series import without_series
from ..refusal import refusal
from .charts import charts_on, series_of

_CORNERS = ("upper right", "upper left", "lower left", "lower right")


def _draw(page: Page, chart: Chart, box: Box, new: Array) -> None:
    """On a see-through chart, what is redrawn starts out as see-through as the ground is."""
    new = chart.over_source(new, box)
    if page.alpha is not None:
        is_ground = close_to(chart.pixels, chart.ground, 1)
        alpha = page.alpha[box.slices]
        changed = peak(new != page.pixels[box.slices])
        alpha[changed] = np.median(page.alpha[chart.box.slices][is_ground]) if is_ground.any() else 255
    page.pixels[box.slices] = new


def refuse_rearranging(page: Page, step: Step) -> str:
    if page.find(step.target)[0].kind == "legend":
        raise refusal("A legend can only be moved, to a corner or a side of its plot, or outside it.")
    raise refusal("That would change the data that the chart shows.", "Draw the chart again.")


def remove_grid(page: Page, step: Step) -> str:
    level, upright = not step.option.startswith(("v", "x")), not step.option.startswith(("h", "y"))
    ruled = [
        (chart, plot)
        for chart in charts_on(page)
        for plot in chart.plots
        if plot.grid and ((level and plot.grid.rows.any()) or (upright and plot.grid.columns.any()))
    ]
    if not ruled:
        raise refusal(f"No chart with {'such ' * bool(step.option)}grid lines could be found.")
    for chart, plot in ruled:
        _draw(page, chart, plot.box, without_grid(chart, plot, level, upright))
    return "removed the grid"


def remove_spines(page: Page, step: Step) -> str:
    option = "top right" if step.option == "despine" else step.option
    sides = [side for side in Box._fields if side in option or not option]
    lined = [(chart, plot) for chart in charts_on(page) for plot in chart.plots if plot.inner != plot.box]
    if not lined:
        raise refusal("No plot with lines around it could be found.")
    for chart, plot in lined:
        # A line's soft edge and square end reach a little past it.
        kept = plot.box._replace(**{side: getattr(plot.inner.grown(-1), side) for side in sides})
        around = plot.box.grown(1)._replace(
            **{side: getattr(kept, side) for side in Box._fields if side not in sides}
        )
        for strip in around.clipped(chart.box).without(kept):
            bare = np.full((*strip.size[::-1], 3), rounded(chart.paper))
            bare[within(plot.inner, strip)] = chart.backdrop(strip)[within(plot.inner, strip)]
            _draw(page, chart, strip, bare)
    return "removed lines around the plot"


def keep_series(page: Page, step: Step) -> str:
    kept = [node for node in series_of(page, step.target) if isinstance(node, SeriesNode) and not node.band]
    others = [
        SeriesNode(chart, series, chart.panels)
        for chart in dict.fromkeys(node.chart for node in kept)
        for series in chart.series
        if all(series is not node.series for node in kept)
    ]
    if not others:
        raise refusal("There is no other whole series to remove.")
    return _remove_all(page, [*others])


def remove_series(page: Page, step: Step) -> str:
    return _remove_all(page, series_of(page, step.target))


def _remove_all(page: Page, nodes: list[Node]) -> str:
    whole = [node for node in nodes if isinstance(node, SeriesNode)]
    if any(node.band for node in whole):
        raise refusal("One bar cannot be removed, as it would read as a value of zero.")
    for chart in dict.fromkeys(node.chart for node in whole):
        _remove_series(page, chart, [node for node in whole if node.chart is chart])
    for node in (node for node in nodes if isinstance(node, GroupNode)):
        band = node.parts[0].band
        assert band
        inside = band.clipped(next(plot.inner for plot in node.chart.plots if plot.box.touches(band)))
        _refuse_if_covering(node.chart, inside, "Other marks cross those bars.", node.parts)
        _draw(page, node.chart, inside, node.chart.backdrop(inside))
    return "removed the series" if len(nodes) == 1 else f"removed {len(nodes)} series"


def _remove_series(page: Page, chart: Chart, nodes: list[SeriesNode]) -> None:
    """A legend is lifted first if it can be, since a series may run under it, and is put back shorter."""
    legends = [*dict.fromkeys(legend for node in nodes for legend in node.legends)] * (page.region is None)
    lifted = {}
    for legend in legends:
        middles = [entry.swatch.top + entry.swatch.bottom for entry in legend.entries]
        if min(np.diff(middles), default=math.inf) > 2 * chart.stroke:  # it is one column
            with suppress(InvalidRequestError):
                lifted[legend] = _lift(page, chart, legend)
    is_stale = any(
        distance(page.pixels[legend.box.slices], chart.backdrop(legend.box)).max() > 2 * chart.noise
        for legend in lifted
    )
    for node in sorted(nodes, key=lambda node: -node.series.index):  # the last is drawn on top
        now = chart.redrawn(page.pixels[chart.box.slices].copy(), list(lifted)) if is_stale else chart
        for panel in node.panels:
            new = without_series(now, now.series[node.series.index], panel)
            changed = peak(new != now.pixels[within(panel, chart.box)])[..., None]
            _draw(page, chart, panel, np.where(changed, new, page.pixels[panel.slices]))
        is_stale = True
    for legend in legends:
        gone = [entry for entry in legend.entries if any(entry in node.entries for node in nodes)]
        if legend not in lifted:
            _blank(page, nodes, legend, gone)
        elif len(gone) < len(legend.entries):
            _put_back_without(page, chart, legend, *lifted[legend], gone)
        else:
            page.report(cleared=[legend.box])


def _blank(page: Page, nodes: list[SeriesNode], legend: Legend, gone: list[Entry]) -> None:
    """Takes the series and their entries out of a legend that stays as it is."""
    chart, mixtures = nodes[0].chart, nodes[0].chart.layers.mixtures
    own, pixels = within(legend.box, chart.box), page.pixels[legend.box.slices].copy()
    if legend.is_framed:
        colours = mixtures.colours.copy()
        colours[[node.series.index for node in nodes]] = chart.ground
        pixels = mixtures.repainted(colours, own)
    letters = dilated(mixtures.amount(chart.layers.pen)[own] > 0.05, 1 + chart.noise // 3)
    for entry in gone:
        hole = (letters & chart.mask([entry.label.grown(2)])[own]) | chart.mask([with_outline(chart, entry)])[
            own
        ]
        pixels = fill_in(pixels, hole, chart.noise)
        page.report(cleared=[entry.box])
    _draw(page, chart, legend.box, pixels)


def _put_back_without(
    page: Page, chart: Chart, legend: Legend, drawing: Array, matte: Array, gone: list[Entry]
) -> None:
    """The entries close up towards the nearer edge of the plot."""
    box, is_kept = legend.box, np.ones(legend.box.height, bool)
    middles = [(entry.swatch.top + entry.swatch.bottom) // 2 for entry in legend.entries]
    pitch = round(np.median(np.diff(middles))) if gone else 0
    end = box.height - 3 * chart.stroke * legend.is_framed
    for entry in reversed(gone):
        # The cut starts just above the entry, where the row is as bare as it is above the next.
        top = min(middles[legend.entries.index(entry)] - box.top - pitch // 2, end - pitch)
        end = max(top, chart.stroke * legend.is_framed)
        matte[within(entry.box.grown(1).clipped(box), box)] = 0
        is_kept[end : end + pitch] = False
    panel, height = chart.panel_of(legend), int(is_kept.sum())
    drop = (box.height - height) * (panel.bottom - box.bottom < box.top - panel.top)
    shifts = [
        (box._replace(top=box.top + first, bottom=box.top + last), 0, drop - int((~is_kept[:first]).sum()))
        for first, last in stretches(is_kept)
    ]
    _report(page, box, shifts)
    _lay(
        page,
        chart,
        legend,
        drawing[is_kept],
        matte[is_kept],
        box._replace(bottom=box.top + height).moved(0, drop),
    )


def unframe_legend(page: Page, step: Step) -> str:
    for node in page.find(step.target):
        if not isinstance(node, LegendNode) or not node.legend.is_framed:
            raise refusal("No legend with a frame could be found.")
        chart, legend = node.chart, node.legend
        drawing, matte = _lift(page, chart, legend)
        matte *= chart.mask([legend.box.grown(-2 - chart.stroke // 2)])[within(legend.box, chart.box)]
        _lay(page, chart, replace(legend, is_framed=False), drawing, matte, legend.box)
    return "removed the legend's frame"


def remove_legend(page: Page, step: Step) -> str:
    for node in page.find(step.target):
        assert isinstance(node, LegendNode)
        _lift(page, node.chart, node.legend)
        page.report(cleared=[node.box])
    return "removed the legend"


def place_legend(page: Page, step: Step) -> str:
    node = page.find(step.target)[0]
    if not isinstance(node, LegendNode):
        raise refusal("No legend could be found.")
    chart, legend, old = node.chart, node.legend, node.box
    if step.option in ("outside", "out", "beside", "right of", "below", "under", "beneath"):
        new = _outside(page, chart, legend, is_below=step.option.startswith(("bel", "un", "ben")))
    else:
        free = [
            name
            for name in _CORNERS
            if _is_free(chart, box := _inside(chart, legend, name), old) and not box.touches(old)
        ]
        is_any = step.option.startswith(("out", "off", "some"))
        new = _inside(chart, legend, (free or _CORNERS)[0] if is_any else step.option)
        if max(abs(new.left - old.left), abs(new.top - old.top)) <= chart.stroke and not is_any:
            raise refusal("The legend is there already.")
        if not _is_free(chart, new, old) or (is_any and not free):
            raise refusal(
                "The legend would cover data there.",
                f"Move it {f'to the {free[0]}, or ' if free else ''}outside the plot.",
            )
    drawing, matte = _lift(page, chart, legend)
    _lay(page, chart, legend, drawing, matte, new)
    _report(page, old, [(old, new.left - old.left, new.top - old.top)])
    return "moved the legend"


def _inside(chart: Chart, legend: Legend, place: str) -> Box:
    """The legend's box at that place of its plot, as far from the axes as it now is from the nearest."""
    first, panel = legend.entries[0], chart.panel_of(legend)
    # A marker stands in the middle of the room that a line's swatch would take.
    middle = (first.swatch.left + first.swatch.right) / 2
    lead = (
        0 if legend.is_framed else max(0, round(first.swatch.left - middle + (first.label.left - middle) / 2))
    )
    box = legend.box._replace(left=legend.box.left - lead)
    gaps = [box.left - panel.left, panel.right - box.right, box.top - panel.top, panel.bottom - box.bottom]
    height = round(np.median([entry.label.height for entry in legend.entries]))
    across, down = (min(pair) if 0 <= min(pair) <= 3 * height else None for pair in (gaps[:2], gaps[2:]))
    usual = across or down or round(0.6 * height) + chart.stroke
    across, down = (usual if gap is None else gap for gap in (across, down))
    left = panel.left + (
        across
        if "left" in place
        else panel.width - box.width - across
        if "right" in place
        else (panel.width - box.width) // 2
    )
    is_top, is_bottom = place.startswith(("top", "upper")), place.startswith(("bottom", "lower"))
    top = panel.top + (
        down
        if is_top
        else panel.height - box.height - down
        if is_bottom
        else (panel.height - box.height) // 2
    )
    return legend.box.moved(left - box.left, top - box.top)


def _is_free(chart: Chart, box: Box, old: Box) -> bool:
    if box.clipped(chart.box) != box:
        return False
    inner = box.grown(-chart.stroke)
    marked = distance(chart.pixels[within(inner, chart.box)], chart.backdrop(inner)) > 12 + 3 * chart.noise
    marked[within(old, inner)] = False
    for plot in (plot for plot in chart.plots if plot.grid and plot.box.clipped(inner) == inner):
        assert plot.grid
        is_ruled = (plot.grid.rows[:, None] | plot.grid.columns)[within(inner, plot.box)]
        marked &= ~is_ruled
    return bool(marked.sum() < chart.stroke**2)


def _outside(page: Page, chart: Chart, legend: Legend, is_below: bool) -> Box:
    """Past everything else on that side. The picture grows if the margin is too narrow."""
    box, panel, gap = legend.box, chart.panel_of(legend), 4 * chart.stroke
    drawn = ~close_to(chart.pixels, chart.paper, 6 + chart.noise)
    drawn[within(box, chart.box)] = False
    content = extent(drawn).moved(*chart.box[:2])
    left, top = (
        (max(0, (panel.left + panel.right - box.width) // 2), content.bottom + gap)
        if is_below
        else (content.right + gap, max(panel.top, content.top))
    )
    if (box.top >= panel.bottom if is_below else box.left >= panel.right) and chart.plots:
        raise refusal("The legend is there already.")
    new = box.moved(left - box.left, top - box.top)
    needed = Box.around([chart.box, new._replace(right=new.right + gap, bottom=new.bottom + gap)])
    if needed != chart.box:
        if (
            chart.box != page.frame
            or page.region is not None
            or (page.alpha is not None and page.alpha.min() < 255)
        ):
            raise refusal("There is no room for the legend outside the plot.")
        canvas = np.empty((needed.height, needed.width, page.source.shape[2]), np.uint8)
        canvas[:] = (*rounded(chart.paper), 255)[: canvas.shape[2]]
        canvas[page.frame.slices] = page.result()
        page.start_from(canvas, None)
    return new


def _refuse_if_covering(chart: Chart, box: Box, problem: str, own: list[SeriesNode]) -> None:
    others = [one for one in chart.series if all(one is not node.series for node in own)]
    is_crossed = any(chart.marks(one)[within(box, chart.box)].sum() > chart.stroke**2 for one in others)
    if is_crossed or any(legend.box.touches(box) for legend in chart.legends):
        raise refusal(problem)


def _lift(page: Page, chart: Chart, legend: Legend) -> tuple[Array, Array]:
    """Takes the legend off the page. Returns how it differs from its face, and how opaque it is."""
    seen = chart.pixels[within(legend.box, chart.box)].astype(np.float32)
    under, veiled, is_own = under_legend(chart, legend)
    matte = np.clip(distance(seen, veiled) / 100, 0, 1) * is_own
    _draw(page, chart, legend.box, under)
    return (seen + (1 - matte)[..., None] * (legend.face - veiled) - legend.face) * is_own[
        ..., None
    ], np.where(is_own, np.maximum(matte, 1e-3), 0)


def _lay(page: Page, chart: Chart, legend: Legend, drawing: Array, matte: Array, box: Box) -> None:
    under = page.pixels[box.slices].astype(np.float32)
    ground = commonest(chart.backdrop(box).reshape(-1, 3))
    veiled = legend.face + VEIL * (under - ground) if legend.is_framed else under
    drawn = veiled + (drawing + matte[..., None] * (legend.face - veiled)) * (matte > 0)[..., None]
    if legend.is_framed:  # its rounded corners are not part of it
        is_outside = ~inset(np.ones(matte.shape, bool), 1) & (peak(np.abs(drawing)) < 3)
        drawn[is_outside] = under[is_outside]
    _draw(page, chart, box, rounded(drawn))


def _report(page: Page, cleared: Box, shifts: list[tuple[Box, int, int]]) -> None:
    """Tells the trace that these boxes moved by so much, and that nothing else of `cleared` is left."""
    page.report([Move.onto(box, box.moved(x, y)) for box, x, y in shifts if box.area], cleared=[cleared])
