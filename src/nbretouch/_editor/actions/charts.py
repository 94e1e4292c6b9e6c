"""Changing a chart's colours. Only the colours in each pixel's mixture change, so no data can move."""

from dataclasses import dataclass, field, replace
from itertools import combinations

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import (
    Colour,
    Rgb,
    as_hex,
    contrast_ratio,
    legible_on,
    parse_colour,
    resembles,
    rgb_of,
    shaded,
)
from nbretouch._imaging.masks import extent, opened, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import close_to, distance, luma, mix
from nbretouch._vision.charts import Chart, Legend, may_be_figure
from nbretouch._vision.charts.colours import VIVID, off_grey
from nbretouch._vision.charts.nodes import GroupNode, SeriesNode, charts_of
from nbretouch._vision.charts.series import is_overlap
from nbretouch._vision.query.targets import Query, Target
from nbretouch._vision.scene.nodes import Node
from nbretouch._vision.scene.scene import Scene

from ..language.clauses import Step
from ..page import Page
from ..refusal import refusal

FADED = 0.25
"""How much is left of the other series when one is highlighted."""
SAFE_COLOURS = (
    (0, 114, 178),
    (230, 159, 0),
    (0, 158, 115),
    (204, 121, 167),
    (86, 180, 233),
    (213, 94, 0),
    (240, 228, 66),
)
"""Okabe and Ito's, with those that differ most first."""
_TABLEAU = "blue", "orange", "green", "red", "purple", "brown", "pink", "gray", "olive", "cyan"
_GREY = (165, 165, 165)
_ALIKE = 30  # levels; two series this close cannot be told apart at a glance
_FAINT_VEIL = 0.35  # an opacity under which an error in an overlap cannot be seen
_FILLING = 0.4  # a picture whose plots take this share of it is no page
_LOST = 14  # levels; a line this close to its ground cannot be seen


@dataclass
class _Repainting:
    """Recolourings in a row all look at the charts as they were, so that two series can trade colours."""

    scene: Scene
    result: Array
    changes: list[tuple[Chart, Box, int, Array]] = field(default_factory=list)
    """A chart, a part of it, one of its colours, and what that becomes there."""

    def colours(self, chart: Chart, part: Box) -> Array:
        colours = chart.layers.mixtures.colours.copy()
        for own, box, index, colour in self.changes:
            if own is chart and box.clipped(part) == part:
                colours[index] = colour
        return colours

    def paint(self, page: Page, chart: Chart) -> None:
        parts = {box for own, box, _, _ in self.changes if own is chart}
        for part in sorted(parts, key=lambda box: -box.area):
            new = chart.layers.mixtures.repainted(self.colours(chart, part), within(part, chart.box))
            page.pixels[part.clipped(chart.box).slices] = chart.over_source(new, part)
        self.result = page.pixels.copy()

    def refuse_merging(self) -> None:
        for chart, part in {(chart, box) for chart, box, _, _ in self.changes}:
            old, new = chart.layers.mixtures.colours, self.colours(chart, part)
            ground = min(chart.layers.grounds, key=lambda index: float(distance(old[index], chart.ground)))
            indices = [series.index for series in chart.series]
            for first, second in combinations([*indices, ground], 2):
                before, after = (float(distance(each[first], each[second])) for each in (old, new))
                if after < min(_LOST if second == ground else _ALIKE, before / 2):
                    other = "the background" if second == ground else "another series"
                    raise refusal(
                        f"A series would look the same as {other}, at {as_hex(rgb_of(new[second]))}.",
                        "Choose another colour, or change both in one prompt.",
                    )


def _repainting(page: Page) -> _Repainting:
    last = page.state.get("repainting")
    if last and np.array_equal(last.result, page.pixels):
        page.known_scene = last.scene
    else:
        last = page.state["repainting"] = _Repainting(page.scene, page.pixels)
    assert isinstance(last, _Repainting)
    return last


def _change(
    page: Page, chart: Chart, parts: list[Box], colours: dict[int, Array], *, may_merge: bool = False
) -> None:
    repainting = page.state["repainting"]
    repainting.changes += [(chart, part, *change) for part in parts for change in colours.items()]
    repainting.paint(page, chart)
    if not may_merge and repainting.refuse_merging not in page.checks:
        page.checks.append(repainting.refuse_merging)


def charts_on(page: Page) -> list[Chart]:
    """The charts that the region, if there is one, touches."""
    return [chart for chart in charts_of(page.scene) if chart.box.touches(page.workspace)]


def series_of(page: Page, target: Target) -> list[Node]:
    """The series that `target` means, provided that colour tells them from the others."""
    nodes = page.find(target)
    is_by_colour = any(query.colour and not query.text for query in target.readings)
    for node in nodes:
        if isinstance(node, SeriesNode):
            _refuse_if_muddled(node.chart)
        if isinstance(node, SeriesNode) and len({entry.name for entry in node.entries}) > 1:
            raise refusal(
                "Several entries of the legend have that colour, so their data cannot be told apart."
            )
        if isinstance(node, SeriesNode) and any(it.lies_on_data for it in node.legends) and not is_by_colour:
            raise refusal(
                "The legend lies on the data, and cannot be read for sure.", "Name the series by its colour."
            )
        if isinstance(node, SeriesNode) and not node.box.area:
            raise refusal("Nothing in the plot has the colour of that entry of the legend.")
    return nodes


def _refuse_if_muddled(chart: Chart) -> None:
    named = [one.colour for one in chart.series if one.entries]
    twins = [one for one in chart.series if any(distance(one.colour, it) < _LOST for it in named)]
    overlaps = [
        one for one in chart.series if not one.entries and is_overlap(one.colour, named, chart.ground, 0)
    ]
    if len(twins) > len(named) + 1 or overlaps:
        raise refusal("The colours of the data could not be matched with those of the legend.")
    if len(named) < len(chart.series) and any(_is_on_marks(chart, legend) for legend in chart.legends):
        raise refusal("The legend lies on the data, and cannot be read for sure.")
    if len(named) == len(chart.series) and any(map(chart.has_unread_entry, chart.legends)):
        raise refusal("The legend could not be read whole, so one series would be taken for another.")


def _is_on_marks(chart: Chart, legend: Legend) -> bool:
    """Whether a swatch has bars, areas or bands right behind it, which show through if it is translucent."""
    vivid = opened(off_grey(chart.pixels, chart.ground) > VIVID / 2 + chart.noise, chart.stroke)
    rings = (chart.mask([it.swatch.grown(4)]) & ~chart.mask([it.swatch.grown(2)]) for it in legend.entries)
    return not legend.is_framed and any(vivid[ring].mean() > 0.15 for ring in rings)


def _refuse_if_misread(chart: Chart) -> None:
    """With two entries for one series and none for another, data was taken for a swatch."""
    is_shared = any(len({entry.name for entry in one.entries}) > 1 for one in chart.series)
    if is_shared and not all(one.entries for one in chart.series):
        raise refusal("The legend lies on the data, and cannot be read for sure.")


def recolour_series(page: Page, step: Step) -> str:
    assert step.colour
    _repainting(page)
    return paint_series(page, series_of(page, step.target), step.colour)


def paint_series(page: Page, nodes: list[Node], colour: Colour) -> str:
    """The nodes must be from `scene_to_repaint`."""
    for node in nodes:
        assert isinstance(node, SeriesNode | GroupNode)
        # The bars of one group get shades of the colour, or they could no longer be told apart.
        parts = node.parts if isinstance(node, GroupNode) else [node]
        for part, shade in zip(parts, _shades(colour.rgb, len(parts)), strict=True):
            _change(page, node.chart, part.places, {part.series.index: shade})
    return f"made {'the series' if len(nodes) == 1 else f'{len(nodes)} series'} {colour.name}"


def _shades(colour: Rgb, count: int) -> list[Array]:
    way = 1 if luma(np.array(colour)) < 200 else -1
    return [np.array(shaded(colour, way * 0.7 * place / max(count - 1, 1.5))) for place in range(count)]


def _singly(nodes: list[Node]) -> list[SeriesNode]:
    """With each group of bars taken apart."""
    parts = [part for node in nodes for part in (node.parts if isinstance(node, GroupNode) else [node])]
    return [node for node in parts if isinstance(node, SeriesNode)]


def shade_series(page: Page, step: Step) -> str:
    repainting = _repainting(page)
    nodes = _singly(series_of(page, step.target))
    for node in nodes:
        old = repainting.colours(node.chart, node.chart.box)[node.series.index]
        _change(page, node.chart, node.places, {node.series.index: _shade(old, node.chart.ground, step)})
    return f"changed the shade of {'the series' if len(nodes) == 1 else f'{len(nodes)} series'}"


def shade_grid(page: Page, step: Step) -> str:
    _repainting(page)
    for chart in charts_on(page):
        old = chart.layers.mixtures.colours
        new = {index: _shade(old[index], chart.ground, step) for index in chart.layers.grids}
        _change(page, chart, [plot.inner for plot in chart.plots], new)
    return "changed the shade of the grid"


def _shade(old: Array, ground: Array, step: Step) -> Array:
    """Greyed, faded towards the ground, or lighter or darker. A thin mark needs more than a surface does."""
    if step.operation.name == "greyscale":
        return mix(np.full(3, luma(old)), np.array(_GREY), np.array(0.7))
    if step.operation.name == "fade" or step.slots.get("less", "").lower().startswith("dim"):
        return mix(old, ground, np.array(min(0.85, max(0.3, step.amount or 0.65))))
    amount = min(0.8, 2 * (step.amount or 0.25))
    return np.array(shaded(rgb_of(old), -amount if step.is_less else amount))


def scene_to_repaint(page: Page) -> Scene:
    return _repainting(page).scene


def highlight_series(page: Page, step: Step) -> str:
    """Everything else fades, which draws the eye without drawing over any data."""
    repainting = _repainting(page)
    chosen = _singly(series_of(page, step.target))
    is_of_rest = step.operation.name == "fade the rest"
    own_colour = None if is_of_rest else step.colour
    for chart in dict.fromkeys(node.chart for node in chosen):
        _refuse_if_misread(chart)
        own = [node for node in chosen if node.chart is chart]
        colours = repainting.colours(chart, chart.box)
        if len(chart.series) == 1 and not own[0].band and not own_colour:
            raise refusal("That is the chart's only series, so there is nothing to set it off from.")
        faded = {one.index: mix(chart.ground, colours[one.index], np.array(FADED)) for one in chart.series}
        if is_of_rest and (step.colour or step.option):
            others = [one for one in chart.series if own[0].band or all(one is not it.series for it in own)]
            shades = _shades(step.colour.rgb if step.colour else _GREY, len(others))
            faded = {one.index: shade for one, shade in zip(others, shades, strict=True)}
        parts = [own[0].panels[0]] if own[0].band else [part for node in own for part in node.places]
        _change(page, chart, parts, faded, may_merge=True)
        for node in own:
            colour = np.array(own_colour.rgb) if own_colour else colours[node.series.index]
            _change(page, chart, node.places, {node.series.index: colour}, may_merge=True)
        for legend in chart.legends if own[0].band else ():
            _change(
                page,
                chart,
                [legend.box],
                {one.index: colours[one.index] for one in chart.series},
                may_merge=True,
            )
    return "highlighted the series by fading the others"


def use_palette(page: Page, step: Step) -> str:
    _repainting(page)
    charts = [chart for chart in charts_on(page) if chart.series]
    if not charts:
        raise refusal("No chart with coloured series could be found.")
    for chart in charts:
        _refuse_if_muddled(chart)
        palette = _palette(step.option, chart)
        if len(chart.series) > len(palette) or chart.has_colour_scale:
            raise refusal(
                f"The chart has a colour scale or more than {len(palette)} colours, which the palette "
                "cannot keep apart."
            )
        _refuse_if_misread(chart)
        if chart.has_muddy_overlaps:
            raise refusal(
                "The series are too alike to be told apart where they overlap.", "Draw the chart again."
            )
        # A black line is safe as it is, and cannot be told from the text for sure.
        pen = chart.layers.mixtures.colours[chart.layers.pen]
        order = [
            index for index in _in_legend_order(chart) if distance(chart.series[index].colour, pen) > _ALIKE
        ]
        _change(page, chart, [chart.box], dict(zip(order, map(np.array, palette), strict=False)))
    name = step.option or "Okabe and Ito's colour-blind-safe"
    return f"gave the series {name} colours"


def _in_legend_order(chart: Chart) -> list[int]:
    """The indices of the series. One whose entry was not read still has its swatch in the legend."""
    order = [one.index for one in chart.series]
    if len(chart.legends) != 1 or all(one.entries for one in chart.series):
        return order
    legend = chart.legends[0]
    crop = chart.pixels[within(legend.box, chart.box)]
    swatches = [extent(close_to(crop, one.colour, 4)) for one in chart.series]
    if not all(box.area > 0 and box.width < legend.box.width / 2 for box in swatches):
        return order
    return sorted(
        order, key=lambda index: (2 * swatches[index].left // legend.box.width, swatches[index].top)
    )


def _palette(name: str, chart: Chart) -> list[Rgb]:
    if not name:
        return [*SAFE_COLOURS, legible_on(rgb_of(chart.ground))]
    if name in ("tab10", "pastel"):
        named = filter(None, (parse_colour(f"tab:{each}") for each in _TABLEAU))
        return [shaded(colour.rgb, 0.5 * (name == "pastel")) for colour in named]
    levels = np.linspace(0, 255, min(len(chart.series), 8) + 2)[None, 1:-1].astype(np.uint8)
    return [
        rgb_of(bgr[::-1]) for bgr in cv2.applyColorMap(levels, getattr(cv2, f"COLORMAP_{name.upper()}"))[0]
    ]


def spread_in_brightness(page: Page) -> None:
    """Gives a figure's series greys of their own, if two would become the same grey."""
    charts = charts_on(page) if may_be_figure(page.pixels) else []
    for chart in (chart for chart in charts if chart.box == page.frame and not chart.has_colour_scale):
        colours = chart.layers.mixtures.colours.copy()
        order = sorted((one.index for one in chart.series), key=lambda index: float(luma(colours[index])))
        if min(np.diff(luma(colours[order])), default=255) < _ALIKE:
            darkest = 40 if luma(chart.ground) > 128 else 90
            colours[order] = np.linspace(darkest, darkest + 140, len(order))[:, None]
            page.pixels[:] = chart.layers.mixtures.repainted(colours, chart.box.slices)


def recolour_grid(page: Page, step: Step) -> str:
    assert step.colour
    _repainting(page)
    for chart in charts_on(page):
        inner = [plot.inner for plot in chart.plots]
        _change(page, chart, inner, dict.fromkeys(chart.layers.grids, np.array(step.colour.rgb)))
    return f"made the grid {step.colour.name}"


def recolour_background(page: Page, step: Step) -> str:
    from .swap import swap_background

    assert step.colour
    only_panel = step.operation.name == "background" and bool(step.option)
    # The background of a page is not that of a chart on one of its cards.
    _repainting(page)
    charts = [chart for chart in charts_on(page) if only_panel or _is_figure(page, chart)]
    if not charts and only_panel:
        raise refusal("No chart could be found.")
    if not charts or (page.region is not None and not only_panel and not step.old_colour):
        return swap_background(page, replace(step, target=Target("the background", (Query("background"),))))
    for chart in charts:
        _paint_ground(page, chart, np.array(step.colour.rgb, np.float32), step.old_colour, only_panel)
    return f"made the {'plot area' if only_panel else 'background'} {step.colour.name}"


def _is_figure(page: Page, chart: Chart) -> bool:
    """The quick look misses some, such as one with no labels along its foot."""
    is_filled = sum(plot.box.area for plot in chart.plots) > _FILLING * page.frame.area
    return chart.box == page.frame and (is_filled or may_be_figure(page.pixels))


def _paint_ground(page: Page, chart: Chart, new: Array, named: Colour | None, only_panel: bool) -> None:
    layers = chart.layers
    old = layers.mixtures.colours
    grounds = [index for index in layers.grounds if not named or _could_be(old[index], named)]
    if not grounds or (only_panel and not chart.plots):
        raise refusal(f"The chart has no {named.name + ' background' if named else 'plot area'}.")
    if chart.has_colour_scale:
        raise refusal("The chart has a colour scale, so its background cannot be told from its data.")
    colours = dict.fromkeys(grounds, new)
    if any(distance(old[index], chart.ground) <= 1 for index in grounds):
        for index in layers.grids:
            contrast = float(luma(old[index]) - luma(chart.ground))
            is_turned = (luma(new) > 128) != (luma(chart.ground) > 128)
            if distance(old[index], new) < _LOST or is_turned:  # it would vanish, or glare
                colours[index] = new + max(abs(contrast), 24) * (0.8 if is_turned else 1) * (
                    -1 if luma(new) > 128 else 1
                )
    pen = rgb_of(old[layers.pen])
    if contrast_ratio(pen, rgb_of(new)) < 3 and (only_panel or layers.grounds[0] in grounds):
        colours |= {layers.pen: np.array(legible_on(rgb_of(new))), layers.edging: new}
    parts = [plot.inner for plot in chart.plots] if only_panel else [chart.box]
    _change(page, chart, parts, colours)
    for part in parts if page.alpha is not None else ():
        assert page.alpha is not None
        page.alpha[part.slices] = 255


def _could_be(colour: Array, named: Colour) -> bool:
    """A panel that is only just grey is called grey, and is not white."""
    if named.name.endswith(("grey", "gray")):
        return bool(np.ptp(colour) < 20 and 12 < luma(colour) < 250)
    return (
        bool(distance(colour, np.array(named.rgb)) < 8)
        if named.name == "white"
        else resembles(rgb_of(colour), named)
    )
