"""The series, legends and grids of a picture's charts, as nodes of its scene."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import Colour, resembles, rgb_of, unlikeness
from nbretouch._imaging.masks import components, dilated, eroded, extent, opened, stretches, within
from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import distance, mix

from ..query.targets import Query
from ..scene.matching import closest, find_matches
from ..scene.nodes import Node
from ..scene.scene import Scene
from ..text import Line
from .chart import Chart, Series
from .legends import Entry, Legend
from .reading import read_charts
from .series import SAME_COLOUR

_SHAPES = {
    "line": ("line",),
    "curve": ("line", "areas"),
    "bar": ("bars",),
    "column": ("bars",),
    "dot": ("points", "line"),
    "point": ("points", "line"),
    "marker": ("points", "line"),
    "slice": ("areas", "bars"),
    "wedge": ("areas", "bars"),
    "area": ("areas", "bars", "line"),
}
_AS_CLOSE = 0.08  # a second colour must be this much further from the named one to be passed over


class SeriesNode(Node):
    """One series in some of a chart's panels. With `band`, only its bars that stand in that box."""

    def __init__(
        self, chart: Chart, series: Series, panels: Sequence[Box], name: str = "", band: Box | None = None
    ) -> None:
        seen = mix(chart.ground, series.colour, np.array(series.opacity))
        name = name or next((entry.name for entry in series.entries), "")
        super().__init__("series", chart.box, text=name, colour=seen)
        self.chart, self.series, self.panels, self.band = chart, series, list(panels), band

    @cached_property
    def _marks(self) -> Array:
        return np.asarray(
            self.chart.marks(self.series) & self.chart.mask([self.band] if self.band else self.panels)
        )

    @property
    def box(self) -> Box:
        return extent(self._marks).moved(*self.chart.box[:2])

    @property
    def rough_box(self) -> Box:
        return self.box

    @property
    def mask(self) -> Array:
        return self._marks[extent(self._marks).slices]

    @property
    def legends(self) -> list[Legend]:
        """Those that explain it."""
        return [legend for legend in self.chart.legends if self.chart.panel_of(legend) in self.panels]

    @property
    def places(self) -> list[Box]:
        """Where it may change: its panels, and the legends that explain them."""
        if self.band:
            return [self.band]
        if len(self.panels) == len(self.chart.panels):
            return [self.chart.box]
        return [*self.panels, *(legend.box for legend in self.legends)]

    @property
    def entries(self) -> list[Entry]:
        return [entry for legend in self.legends for entry in legend.entries if entry in self.series.entries]


class GroupNode(Node):
    """The bars above one label of the axis, which may be of several series."""

    def __init__(self, name: str, parts: list[SeriesNode]) -> None:
        box = Box.around(part.box for part in parts)
        mask = np.any([part.mask_in(box) for part in parts], axis=0)
        super().__init__("series", box, mask, text=name, colour=parts[0].colour, children=parts)
        self.chart, self.parts = parts[0].chart, parts


class LegendNode(Node):
    def __init__(self, chart: Chart, legend: Legend) -> None:
        super().__init__("legend", legend.box, text=legend.title.text if legend.title else "")
        self.chart, self.legend = chart, legend


class GridNode(Node):
    def __init__(self, chart: Chart) -> None:
        ruled = [(plot.box, plot.grid) for plot in chart.plots if plot.grid]
        box = Box.around(box for box, _ in ruled)
        mask = np.zeros(box.size[::-1], bool)
        for own, grid in ruled:
            mask[within(own, box)] = grid.coverage > 0
        super().__init__("grid", box, mask, colour=ruled[0][1].colour)
        self.chart = chart


def charts_of(scene: Scene) -> list[Chart]:
    return scene.measured(_read)


def _read(scene: Scene) -> list[Chart]:
    return read_charts(scene.pixels, scene.lines_as_read)


def everything(scene: Scene) -> list[Node]:
    return [node for kind in ("series", "legend", "grid") for node in answer(scene, Query(kind))]


def answer(scene: Scene, query: Query) -> list[Node]:
    charts = charts_of(scene)
    if query.kind == "legend":
        legends = [LegendNode(chart, legend) for chart in charts for legend in chart.legends]
        return [node for node in legends if not query.text or _says(node.text, query.text)]
    if query.kind == "grid":
        return [
            GridNode(chart) for chart in charts if not query.text and any(plot.grid for plot in chart.plots)
        ]
    if query.text:
        for naming in (_by_entry, _by_axis_label, _by_own_label):
            if nodes := [node for chart in charts for node in naming(chart, query.text)]:
                return [node for node in nodes if not query.colour or _is_coloured(node, query.colour)]
        return [node for chart in charts for node in _by_title(scene, chart, query)]
    drawn = [node for chart in charts for node in _by_shape(chart, query.noun)]
    drawn = _by_colour(drawn, query.colour) if query.colour else drawn
    if query.noun in ("bar", "column") and query.pick is not None and (query.count or not query.every):
        return [*sorted((bar for node in drawn for bar in _single_bars(node)), key=lambda bar: bar.box.left)]
    return [*drawn] if query.pick is None or query.noun not in ("dot", "point", "marker") else []


def _single_bars(node: SeriesNode) -> list[SeriesNode]:
    """None, unless each stands apart: "the tallest bar" is not the whole series."""
    chart = node.chart
    whole = eroded(dilated(np.pad(node.mask, 2 * chart.stroke), chart.stroke), chart.stroke)
    labels, boxes = components(opened(whole, 1))
    if any((labels[box.slices] > 0).mean() < 0.95 for box in boxes):
        return []
    bands = (box.moved(*node.box.grown(2 * chart.stroke)[:2]).grown(1) for box in boxes)
    return [SeriesNode(chart, node.series, node.panels, band=band) for band in bands]


def _as_line(text: str, place: int = 0) -> Line:
    """Names are matched as any text is. Each stands far from the next, so that no match spans two."""
    top = 1000 * place
    return Line(
        text, Box(0, top, 10 * len(text), top + 10), tuple((10 * i, 10 * i + 10) for i in range(len(text)))
    )


def _says(name: str, text: str) -> bool:
    return bool(name and find_matches([_as_line(name)], text))


def _best(names: Sequence[str], text: str) -> list[int]:
    """The places of the names that fit `text` best."""
    lines = [_as_line(name, place) for place, name in enumerate(names)]
    places = [match.box.top // 1000 for match in closest(find_matches(lines, text))]
    # A misread letter is forgiven, but not where it may be all that tells two names apart.
    telling = set(re.findall(r"\b\w\b|\d+", text.casefold()))
    return [place for place in places if telling <= set(re.findall(r"\b\w\b|\d+", names[place].casefold()))]


def _by_entry(chart: Chart, text: str) -> Iterator[Node]:
    listed = [(legend, entry) for legend in chart.legends for entry in legend.entries]
    names = [entry.name for _, entry in listed]
    # The end of a swatch can be read as a capital, before the label's first letter.
    places = _best(names, text) or _best(
        [re.sub(r"^[IJLTY](?=[^\W\d]{3})", "", name) for name in names], text
    )
    named = [listed[place] for place in places]
    for series in chart.series if named else ():
        if own := [(chart.panel_of(legend), entry) for legend, entry in named if entry in series.entries]:
            homes = [panel for panel, _ in own]
            explained = [chart.panel_of(legend) for legend in chart.legends]
            # One legend often serves several panels, but blue bars are not the blue line beside them.
            shapes = {chart.shape(series, home) for home in homes} if len(chart.panels) > 1 else {""}
            shared = [
                panel
                for panel in chart.panels
                if panel not in explained and (shapes == {""} or chart.shape(series, panel) in shapes)
            ]
            yield SeriesNode(chart, series, [*dict.fromkeys(homes), *shared], own[0][1].name)


def _labels(chart: Chart, text: str) -> list[tuple[Line, Box]]:
    lines = [line for line in chart.lines if not any(it.box.touches(line.box) for it in chart.legends)]
    return [(match.parts[0].line, match.box) for match in closest(find_matches(lines, text))]


def _by_axis_label(chart: Chart, text: str) -> Iterator[Node]:
    for line, label in _labels(chart, text):
        for plot in chart.plots:
            box, reach = plot.box, 10 * chart.stroke
            is_below = (
                0 <= line.box.top - box.bottom < reach and box.left < label.right and label.left < box.right
            )
            is_beside = 0 <= box.left - line.box.right < reach and box.top < label.top < box.bottom
            barred = [
                one for one in chart.series if (is_below or is_beside) and chart.shape(one, box) == "bars"
            ]
            if not barred:
                continue
            marks = np.any([chart.marks(one)[within(box, chart.box)] for one in barred], axis=0)
            spot = label if not line.turned else min(line.turned, key=lambda letter: letter.top)
            middle = (
                (spot.left + spot.right) / 2 - box.left
                if is_below
                else (spot.top + spot.bottom) / 2 - box.top
            )
            runs = stretches(dilated(marks.any(axis=0 if is_below else 1)[None], chart.stroke // 2 + 1, 0)[0])
            start, end = min(runs, key=lambda run: max(run[0] - middle, middle - run[1]))
            if len(runs) < 2 or not start - reach / 2 < middle < end + reach / 2:
                continue
            band = (
                box._replace(left=box.left + start, right=box.left + end)
                if is_below
                else box._replace(top=box.top + start, bottom=box.top + end)
            )
            parts = [SeriesNode(chart, one, [box], line.text, band) for one in barred]
            if parts := [part for part in parts if opened(part.mask, 1).any()] if marks.any() else []:
                yield GroupNode(line.text, parts)


def _by_own_label(chart: Chart, text: str) -> Iterator[Node]:
    """A label written in the series' colour, or one that stands by a slice of a pie."""
    for line, label in _labels(chart, text):
        crop = chart.pixels[within(label, chart.box)]
        if not crop.size:
            continue
        inked = [one for one in chart.series if _is_written_in(crop, one.colour)]
        if not inked and not chart.plots:
            around = chart.mask([label.grown(round(2.2 * label.height))])
            counts = [int((chart.marks(one) & around).sum()) for one in chart.series]
            inked = [
                one for one, count in zip(chart.series, counts, strict=True) if count > 0.75 * sum(counts)
            ]
        if len(inked) == 1:
            yield SeriesNode(chart, inked[0], chart.panels, line.text)


def _by_title(scene: Scene, chart: Chart, query: Query) -> list[Node]:
    """On a dashboard, the only series of a chart goes by the title of its card."""
    drawn = list(_by_shape(chart, query.noun)) if chart.box != scene.frame and query.noun in _SHAPES else []
    if len(drawn) != 1 or not query.text:
        return []
    holder = scene.holder(drawn[0].box)
    titles = [it.texts[0].text for it in (holder, *holder.ancestors()) if it.kind == "card" and it.texts]
    return [*drawn] if any(_says(title, query.text) for title in titles[:2]) else []


def _is_written_in(crop: Array, colour: Array) -> bool:
    """The soft edges of white or black letters come near a pale colour, but have no hue."""
    is_own = (distance(crop, colour) < 3 * SAME_COLOUR) & (np.ptp(crop, axis=2) >= np.ptp(colour) // 2)
    return bool(is_own.mean() > 0.03)


def _by_shape(chart: Chart, noun: str) -> Iterator[SeriesNode]:
    wanted = _SHAPES.get(noun.removesuffix("s"), ("line", "bars", "points", "areas"))
    for series in chart.series:
        if panels := [panel for panel in chart.panels if chart.shape(series, panel) in wanted]:
            yield SeriesNode(chart, series, panels)


def _is_coloured(node: Node, named: Colour) -> bool:
    own = [node.colour, *([node.series.colour] if isinstance(node, SeriesNode) else [])]
    return any(resembles(rgb_of(colour), named) for colour in own if colour is not None)


def _by_colour(nodes: list[SeriesNode], named: Colour) -> list[SeriesNode]:
    """Those nearest the named colour: "blue" is not the cyan line where there is a blue one."""
    gaps = {
        node: unlikeness(rgb_of(node.series.colour), named) for node in nodes if _is_coloured(node, named)
    }
    return [
        node for node in sorted(gaps, key=gaps.__getitem__) if gaps[node] < min(gaps.values()) + _AS_CLOSE
    ]
