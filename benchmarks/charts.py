"""How often an edit of a chart looks like the same chart drawn again with that change.

    python benchmarks/charts.py unseen             # charts that the editor was not tuned on
    python benchmarks/charts.py tuning --jpeg --save failures/

It needs seaborn. Each chart's kind, style, palette, size, resolution, legend and grid come from its seed.
"""

import argparse
import io
import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from nbretouch import InvalidRequestError
from nbretouch._editor.actions.charts import FADED, SAFE_COLOURS
from nbretouch._editor.editor import edit_picture
from nbretouch._vision.text import read_text

KINDS = ["steps", "errorbars", "log", "doughnut", "boxplot", "kdeplot", "histplot", "stripplot", "lines"]
KINDS += ["markers", "dashes", "bars", "stack", "barh", "scatter", "bubbles", "histograms", "areas", "pie"]
KINDS += ["panels", "lineplot", "barplot", "scatterplot", "bands", "ecdfplot", "pointplot", "violinplot"]
STYLES = ["default", "default", "ggplot", "darkgrid", "whitegrid", "dark_background", "fivethirtyeight"]
STYLES += ["bmh", "Solarize_Light2", "ticks", "petroff10", "seaborn-v0_8", "seaborn-v0_8-paper"]
STYLES += ["seaborn-v0_8-white"]
PALETTES = [None, None, None, "Set2", "Dark2", "muted", "Set1", "viridis", "husl", "bright"]
NAMES = [
    ["train", "validation", "test", "baseline", "oracle"],
    ["2021", "2022", "2023", "2024", "2025"],
    ["Model A", "Model B", "Model C", "Model D", "Model E"],
    ["Solar", "Wind", "Natural gas", "Coal", "Hydro"],
    ["control", "low dose", "high dose", "placebo", "washout"],
]
CORNERS = ["upper left", "upper right", "lower left", "lower right"]
NEW_COLOURS = ["purple", "black", "teal", "crimson", "gold", "navy", "hotpink"]
FIRST_SEEDS = {"tuning": 1000, "development": 9000, "unseen": 95000}
MOST_ERROR = 0.2
"""The share of the true change that a right edit may miss, or add."""
LARGEST_BLEMISH = 12
"""In square points: the largest patch that may be plainly of the wrong colour. A marker has 28."""


@dataclass(frozen=True)
class Chart:
    seed: int
    kind: str
    style: str
    palette: str | None
    names: tuple
    dpi: int
    size: tuple
    legend: str
    framed: bool
    grid: dict | None
    slant: int
    colours: tuple = ()
    hidden: int | None = None
    ground: str | None = None
    has_no_grid: bool = False
    has_no_legend: bool = False
    y_label: str = "Mean respnse"
    groups: tuple = ("North America", "Europe", "Asia Pacific", "Latin Amrica")


def charts(which, count):
    for index in range(count):
        pick = random.Random(seed := index + FIRST_SEEDS[which]).choice
        yield Chart(
            seed,
            KINDS[index % len(KINDS)],
            pick(STYLES),
            pick(PALETTES),
            tuple(pick(NAMES)[: pick([2, 3, 3, 4, 5])]),
            pick([72, 100, 100, 100, 120, 150, 200]),
            pick([(6.4, 4.8), (8, 5), (7, 4.5)]),
            pick(["best", "best", "best", "upper right", "outside", "below"]),
            pick([True, True, True, False]),
            pick([None, {}, {}, {"axis": "y"}, {"alpha": 0.3}, {"linestyle": "--", "alpha": 0.7}]),
            pick([0, 30, 45, 90]),
        )


def plot(chart, axes, colours):
    """Draws the data. A hidden series is drawn in no colour, so that all else stays where it was."""
    import seaborn as sns

    rng, kind, count = np.random.default_rng(chart.seed), chart.kind, len(chart.names)
    x, places = np.arange(1, 25), np.arange(4)
    walks = rng.normal(0, 0.6, (count, 24)).cumsum(axis=1) + 1.5 * np.arange(count)[:, None]
    heights = rng.uniform(2, 9, (count, 4))
    clouds = rng.normal(0, 1, (count, 2, 40)) + rng.uniform(0, 6, (count, 2, 1))
    samples = rng.normal(0, 1, (count, 240)) + 1.8 * np.arange(count)[:, None]
    hue = {"hue_order": chart.names, "palette": list(colours), "ax": axes}
    for i, (name, colour) in enumerate(zip(chart.names, colours, strict=True)):
        own, offsets = {"color": colour, "label": name}, places + 0.8 * (i + 0.5) / count - 0.4
        match kind:
            case "lines" | "panels":
                axes.plot(x, walks[i], **own)
            case "markers":
                axes.plot(x[::2], walks[i, ::2], marker="os^Dv"[i], **own)
            case "dashes":
                axes.plot(x, walks[i], linestyle=["-", "--", "-.", ":", "--"][i], **own)
            case "bands":
                axes.plot(x, walks[i], **own)
                axes.fill_between(x, walks[i] - 0.4, walks[i] + 0.4, color=colour, alpha=0.25, linewidth=0)
            case "steps":
                axes.step(x, walks[i], **own)
            case "log":
                axes.semilogy(x, np.exp(walks[i] / 2), linewidth=1, **own)
            case "errorbars":
                axes.errorbar(x[::3] + i / 4, walks[i, ::3], 0.5, fmt="o-", capsize=3, **own)
            case "bars":
                axes.bar(offsets, heights[i], 0.8 / count, **own)
            case "barh":
                axes.barh(offsets, heights[i], 0.8 / count, **own)
            case "stack":
                axes.bar(places, heights[i], 0.6, heights[:i].sum(axis=0), **own)
            case "scatter":
                axes.scatter(*clouds[i], s=22, **own)
            case "bubbles":
                axes.scatter(*clouds[i], s=50, alpha=0.6, **own)
            case "histograms":
                axes.hist(samples[i], 18, alpha=0.5, **own)
    each = {"x": samples.ravel(), "hue": np.repeat(chart.names, 240)}
    grouped = {"x": np.tile(places, 60 * count), "hue": each["hue"]}
    grouped["y"] = (np.tile(heights, 60) + rng.normal(0, 1, (count, 240))).ravel()
    match kind:
        case "areas":
            axes.stackplot(x, np.abs(walks) / 3 + 1, colors=colours, labels=chart.names)
        case "pie" | "doughnut":
            wedges = axes.pie(heights[:, 0], colors=colours, autopct="%.0f%%", pctdistance=0.78)[0]
            for wedge, name in zip(wedges, chart.names, strict=True):
                wedge.set(label=name, width=0.45 if kind == "doughnut" else None)
        case "lineplot":
            noisy = np.tile(walks, 10) + rng.normal(0, 0.8, (count, 240))
            sns.lineplot(x=np.tile(x, 10 * count), y=noisy.ravel(), hue=each["hue"], errorbar="se", **hue)
        case "scatterplot":
            points = dict(zip("xy", clouds.swapaxes(0, 1).reshape(2, -1), strict=True))
            sns.scatterplot(**points, hue=np.repeat(chart.names, 40), **hue)
        case "barplot":
            sns.barplot(**grouped, errorbar="sd", saturation=1, **hue)
        case "boxplot":
            sns.boxplot(**grouped, saturation=1, linecolor=".25", **hue)
        case "stripplot":
            few = {name: values[np.arange(len(values)) % 240 < 32] for name, values in grouped.items()}
            sns.stripplot(**few, dodge=True, jitter=False, **hue)
        case "ecdfplot":
            sns.ecdfplot(**each, **hue)
        case "pointplot":
            sns.pointplot(**grouped, errorbar="se", dodge=0.3, **hue)
        case "violinplot":
            sns.violinplot(**grouped, saturation=1, linecolor=".25", **hue)
        case "kdeplot":
            sns.kdeplot(**each, fill=True, **hue)
        case "histplot":
            sns.histplot(**each, **hue)
    if kind in ("bars", "stack", "barplot", "boxplot", "stripplot"):
        axes.set_xticks(places, chart.groups, rotation=chart.slant)
        for label in axes.get_xticklabels():
            label.set_ha("right" if 0 < chart.slant < 90 else "center")


def hide(artists, colour):
    from matplotlib.colors import to_rgba_array

    for artist in artists:
        own = to_rgba_array(
            artist.get_facecolor() if hasattr(artist, "get_facecolor") else artist.get_color()
        )
        own = own if len(own) else to_rgba_array(artist.get_edgecolor())
        is_hidden = np.abs(own[:, :3] - colour).max(axis=1) < 0.003
        if len(own) and is_hidden.all():
            artist.set_visible(False)
        elif is_hidden.any():
            artist.set_offsets(artist.get_offsets()[~is_hidden])
            artist.set_facecolor(own[~is_hidden])


def draw(chart):
    """The picture, and what is known about it: the series' colours, the ground, the grid and the legend."""
    import matplotlib as mpl
    import matplotlib.style
    import seaborn as sns
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    style = chart.style
    if style in ("darkgrid", "whitegrid", "ticks"):
        style = {**sns.axes_style(style), "axes.prop_cycle": mpl.cycler(color=sns.color_palette("deep"))}
    grounds = dict.fromkeys(["axes.facecolor", "figure.facecolor"], chart.ground) if chart.ground else {}
    with matplotlib.style.context(["default", style, grounds]):
        colours = chart.colours or sns.color_palette(chart.palette, len(chart.names))
        colours = [mpl.colors.to_rgb(colour) for colour in colours]
        figure = Figure(chart.size, chart.dpi)
        canvas = FigureCanvasAgg(figure)
        figure.subplots_adjust(0.14, 0.3, 0.74 if chart.legend == "outside" else 0.95, 0.9)
        panels = figure.subplots(1, 1 + (chart.kind == "panels"), squeeze=False)[0]
        for index, axes in enumerate(panels):
            plot(replace(chart, seed=chart.seed + 77 * index), axes, colours)
            if chart.grid is not None:
                axes.grid(True, **chart.grid)
            has_grid = axes.get_frame_on() and any(
                line.get_visible() for line in (*axes.get_xgridlines(), *axes.get_ygridlines())
            )
            if chart.has_no_grid:
                axes.grid(False, "both")
            if chart.hidden is not None:
                hide([*axes.lines, *axes.patches, *axes.collections], colours[chart.hidden])
        panels[0].set(title="Results by group", ylabel=chart.y_label)
        place = {
            "outside": {"loc": "upper left", "bbox_to_anchor": (1.02, 1)},
            "below": {"loc": "lower center", "bbox_to_anchor": (0.5, 0), "ncols": 3},
        }.get(chart.legend, {"loc": chart.legend})
        if chart.legend == "below":
            place["bbox_transform"] = figure.transFigure
        if axes.get_legend():
            sns.move_legend(axes, **place, frameon=chart.framed)
        else:
            axes.legend(**place, frameon=chart.framed)
        axes.get_legend().set_visible(not chart.has_no_legend)
        canvas.draw()
        pixels = np.array(canvas.buffer_rgba())[..., :3].copy()
        left, low, right, high = axes.get_legend().get_window_extent().padded(3).extents.round().astype(int)
        legend = np.s_[max(0, len(pixels) - high) : len(pixels) - low, max(0, left) : right]
        ground = (axes if axes.get_frame_on() else figure).get_facecolor()[:3]
    return pixels, {"colours": colours, "ground": np.array(ground), "has_grid": has_grid, "legend": legend}


def cases(chart):
    """The source, and each edit's name, prompt, true result (None for a refusal) and unjudged parts."""
    from matplotlib.colors import to_rgb

    source, facts = draw(chart)
    pick = random.Random(chart.seed).choice
    colours, ground = facts["colours"], facts["ground"]
    index = pick(range(len(colours)))
    name, found = chart.names[index], []

    def case(edit, prompt, unjudged=(), **change):
        found.append((edit, prompt, draw(replace(chart, **change))[0] if change else None, unjudged))

    new = pick(
        [new for new in NEW_COLOURS if np.abs([*colours, ground] - np.array(to_rgb(new))).max(1).min() > 0.25]
    )
    recoloured = tuple(new if i == index else colour for i, colour in enumerate(colours))
    case("recolour", f'make the "{name}" series {new}', colours=recoloured)
    faded = [colour if i == index else ground + FADED * (colour - ground) for i, colour in enumerate(colours)]
    case("highlight", f'highlight the "{name}" series', colours=tuple(map(tuple, faded)))
    safe = tuple(tuple(np.array(rgb) / 255) for rgb in SAFE_COLOURS[: len(colours)])
    case("palette", "use a colour-blind-safe palette", colours=safe)
    if chart.kind in ("pie", "doughnut") or (chart.kind in ("stack", "areas") and index < len(colours) - 1):
        case("must refuse", f'remove the "{name}" series')
    elif chart.kind not in (
        "barplot",
        "boxplot",
        "violinplot",
    ):  # their whiskers have no colour to be hidden by
        # A legend in the "best" place would move to where the series was.
        prompt = f'remove the "{name}" series'
        case("remove series", prompt, [facts["legend"]], hidden=index, has_no_legend=True)
    case("remove legend", "remove the legend", has_no_legend=True)
    if chart.legend in ("best", "upper right") and chart.kind not in ("pie", "doughnut"):
        bare = draw(replace(chart, has_no_legend=True, has_no_grid=True))[0].astype(int)
        corner = pick(CORNERS)
        moved, there = draw(replace(chart, legend=corner))
        under = bare[there["legend"]][6:-6, 6:-6]
        if np.abs(under - 255 * ground).max() < 3 and error(source, moved).sum() > 1000:
            found.append(("move legend", f"move the legend to the {corner}", moved, ()))
    if facts["has_grid"]:
        case("remove grid", "remove the gridlines", has_no_grid=True)
    new = "#fff0c8" if ground.mean() > 0.5 else "#203040"
    case("background", f"make the background {new}", ground=new)
    case("label", 'replace "respnse" with "response"', y_label="Mean response")
    if chart.slant and chart.kind in ("bars", "stack", "barplot", "boxplot", "stripplot"):
        case(
            "label",
            'replace "Latin Amrica" with "South America"',
            groups=(*chart.groups[:3], "South America"),
        )
    return source, found


def in_its_order(chart, edited):
    """The chart in the safe palette, dealt out in the order that is nearest to the edit's.

    Any order is right, as long as each series has a colour of its own, the same in the plot and the legend.
    """
    places = range(len(chart.names))
    black, *lit = (
        draw(replace(chart, colours=tuple("white" if i == own else "black" for i in places)))[0] / 255
        for own in (None, *places)
    )
    shares = np.stack([(each - black).mean(axis=2) for each in lit], axis=2)
    drawn = shares.any(axis=2)
    shares, rest = shares[drawn], edited[drawn] / 255 - black[drawn]
    orders = permutations(np.array(SAFE_COLOURS[: len(places)]) / 255)
    best = min(orders, key=lambda order: np.abs(shares @ np.array(order) - rest).sum())
    return draw(replace(chart, colours=tuple(map(tuple, best))))[0]


def error(first, second, blur=0.8):
    first, second = (cv2.GaussianBlur(each.astype(np.float32), (0, 0), blur) for each in (first, second))
    return np.abs(first - second).max(axis=2)


def is_right(edit, dpi, source, edited, truth, unjudged, is_jpeg):
    if edited.shape != truth.shape:
        return False
    # Letters are judged by where their ink is, since no two renderers place it alike.
    is_text = edit in ("label", "move legend")
    blur = dpi / 100 * (2.5 if is_text else 0.8)
    # In a JPEG, what was redrawn is as right crisp as it is compressed.
    truths, noise = ([truth, as_jpeg(truth)], 6) if is_jpeg else ([truth], 0)
    missed = np.maximum(np.min([error(edited, each, blur) for each in truths], axis=0) - noise, 0)
    asked = np.maximum(error(source, truths[-1], blur) - noise, 0)
    for part in unjudged:
        missed[part] = asked[part] = 0
    stats = cv2.connectedComponentsWithStats((missed > 50).view(np.uint8))[2]
    blemish = stats[1:, cv2.CC_STAT_AREA].max(initial=0) / (dpi / 72) ** 2
    most = 0.6 if edit == "label" else 0.35 if is_text else MOST_ERROR
    return missed.sum() <= most * asked.sum() and blemish <= LARGEST_BLEMISH


def as_jpeg(pixels):
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=90)
    return np.asarray(Image.open(buffer))


def main(arguments):
    tally, seconds = defaultdict(Counter), []
    for chart in charts(arguments.set, arguments.count):
        source, edits = cases(chart)
        source = as_jpeg(source) if arguments.jpeg else source
        read_text(source)
        for edit, prompt, truth, unjudged in edits:
            start, edited, why = time.process_time(), source, ""
            try:
                edited = edit_picture(source, [prompt]).pixels
                seconds.append(time.process_time() - start)
                if edit == "palette" and edited.shape == truth.shape:
                    truth = in_its_order(chart, edited)
                fits = truth is not None and is_right(
                    edit, chart.dpi, source, edited, truth, unjudged, arguments.jpeg
                )
                outcome = "right" if fits else "wrong"
            except InvalidRequestError as refusal:
                outcome, why = "right" if truth is None else "refused", str(refusal)[:70]
            tally[edit][outcome] += 1
            if outcome != "right":
                print(chart.seed, chart.kind, chart.style, chart.dpi, f"{edit}: {outcome}", why, flush=True)
            if outcome == "wrong" and arguments.save:
                shown = [each for each in (source, edited, truth) if each is not None]
                arguments.save.mkdir(exist_ok=True)
                Image.fromarray(np.hstack(shown)).save(arguments.save / f"{chart.seed}-{edit}.png")
    tally["all"] = sum(tally.values(), Counter())
    print("\n| Edit | Cases | Right | Refused | Wrong |\n|---|---|---|---|---|")
    for edit, counts in tally.items():
        shares = (f"{counts[outcome] / counts.total():.1%}" for outcome in ("right", "refused", "wrong"))
        print(f"| {edit} | {counts.total()} | {' | '.join(shares)} |")
    print(
        "CPU seconds an edit: median {:.2f}, 95th percentile {:.2f}".format(*np.percentile(seconds, [50, 95]))
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=list(FIRST_SEEDS))
    parser.add_argument("--count", type=int, default=54, help="how many charts")
    parser.add_argument("--jpeg", action="store_true", help="edit JPEGs of quality 90")
    parser.add_argument("--save", type=Path, help="a folder for source, result and truth of each wrong edit")
    main(parser.parse_args())
