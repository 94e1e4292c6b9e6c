"""Edits of charts, judged against matplotlib's drawing of the same change."""

import io
from functools import cache

import cv2
import numpy as np
import pytest
from matplotlib import style
from matplotlib.figure import Figure
from PIL import Image

import nbretouch as nr
from nbretouch._core.geometry import Box
from nbretouch._core.trace import forward
from nbretouch._editor.editor import edit_picture
from nbretouch._imaging.colours import as_hex
from nbretouch._imaging.masks import dilated, eroded, extent, opened
from nbretouch._imaging.shades import close_to, distance
from nbretouch._vision.charts.compression import jpeg_noise, restored
from nbretouch._vision.charts.legends import find_legends
from nbretouch._vision.text import Line, read_text

NAMES = ("train", "validation", "test")
GROUPS = ("North America", "Europe", "Latin Amrica")
BLUE, ORANGE, GREEN = (31, 119, 180), (255, 127, 14), (44, 160, 44)


@cache
def chart(kind="lines", colours=("C0", "C1", "C2"), legend="upper right", look="default", **changes):
    """A colour of None leaves that series out."""
    rng = np.random.default_rng(5)
    with style.context(["default", look, dict(changes.get("settings", ()))]):
        figure = Figure((5.6, 4), 100)
        figure.subplots_adjust(0.14, 0.27, 0.95, 0.92)
        axes = figure.subplots()
        for index, (name, colour) in enumerate(zip(NAMES, colours, strict=True)):
            own = {"color": colour or "none", "label": name if colour else None}
            values, points = rng.uniform(2, 4, 3), rng.normal(2 + index, 0.7, (2, 25))
            if kind == "lines":
                axes.plot([0, 3, 4, 5, 9], [2 + index, 1.5 + index, 3.3, 5 - index, 3.5 - index], **own)
            elif kind == "dashes":
                axes.plot([0, 9], [index, 5], linestyle=["-", "--", "-"][index], **own)
            elif kind == "bars":
                axes.bar(np.arange(3) + (index - 1) / 4, values, 0.25, **own)
            elif kind == "stack":
                axes.bar(range(3), 2, 0.5, 2 * index, **own)
            else:
                axes.scatter(*points, 60, alpha=0.6, **own)
        if kind in ("bars", "stack"):
            axes.set_xticks(range(3), changes.get("groups", GROUPS), rotation=35, ha="right")
        axes.set(ylim=(0, 9), ylabel=changes.get("label", "Cross entrpy"))
        axes.axhline(0.7, color="black", linewidth=0.8)
        axes.grid(False)
        if grid := changes.get("grid", "both"):
            axes.grid(True, axis=grid)
        if legend:
            axes.legend(loc=legend)
        figure.savefig(buffer := io.BytesIO())
    return np.asarray(Image.open(buffer).convert("RGB"))


def edit(pixels, prompt):
    return edit_picture(pixels, [prompt])


def error_left(source, edited, expected, blur=1.0):
    """The share of the true change that the edit missed or added."""
    source, edited, expected = (
        cv2.GaussianBlur(it.astype(np.float32), (0, 0), blur) for it in (source, edited, expected)
    )
    return np.abs(edited - expected).sum() / np.abs(source - expected).sum()


def faded(rgb):
    return tuple(1 - (1 - level / 255) / 4 for level in rgb)


SAFE = ("#0072b2", "#e69f00", "#009e73")
NO_SPINES = (("axes.spines.top", False), ("axes.spines.right", False))
IVORY = (("axes.facecolor", "ivory"), ("figure.facecolor", "ivory"))


@pytest.mark.parametrize(
    ("drawn", "prompt", "change"),
    [
        ({}, "make the validation line black", {"colours": ("C0", "black", "C2")}),
        ({}, "make the green line purple", {"colours": ("C0", "C1", "purple")}),
        ({}, "remove the train line", {"colours": (None, "C1", "C2")}),
        ({}, "highlight the test line", {"colours": (faded(BLUE), faded(ORANGE), "C2")}),
        (
            {},
            "make the train line tab:orange and the validation line tab:blue",
            {"colours": ("C1", "C0", "C2")},
        ),
        ({}, "remove the legend", {"legend": None}),
        ({}, "remove the grid and the legend", {"legend": None, "grid": None}),
        ({}, "show only train", {"colours": ("C0", None, None)}),
        ({}, "swap the colours of train and test", {"colours": ("C2", "C1", "C0")}),
        ({}, "fade everything except test", {"colours": (faded(BLUE), faded(ORANGE), "C2")}),
        ({"grid": None}, "remove the top and right spines", {"settings": NO_SPINES}),
        ({}, "remove the legend's frame", {"settings": (("legend.frameon", False),)}),
        ({}, "double the line width", {"settings": (("lines.linewidth", 3),)}),
        ({}, "move the legend to the top left", {"legend": "upper left"}),
        ({}, "remove the gridlines", {"grid": None}),
        ({}, "remove the vertical gridlines", {"grid": "y"}),
        ({}, "make the background ivory", {"settings": IVORY}),
        ({"legend": "center right", "colours": ("C0", None, "C2")}, "remove the legend", {"legend": None}),
        ({"kind": "bars"}, "remove the grid", {"grid": None}),
        ({"kind": "bars"}, "remove the blue bars", {"colours": (None, "C1", "C2")}),
        ({"kind": "bars"}, "use a colour-blind-safe palette", {"colours": SAFE}),
        ({"kind": "stack"}, "remove the test bars", {"colours": ("C0", "C1", None)}),
        ({"kind": "points"}, "make the validation points navy", {"colours": ("C0", "navy", "C2")}),
        ({"kind": "points"}, "remove the test points", {"colours": ("C0", "C1", None)}),
        ({"look": "Solarize_Light2"}, "use a colour-blind-safe palette", {"colours": SAFE}),
        ({"look": "ggplot"}, "make the plot area ivory", {"settings": IVORY[:1]}),
    ],
)
def test_an_edit_looks_like_the_chart_drawn_again(drawn, prompt, change):
    source = chart(**drawn)
    assert error_left(source, edit(source, prompt).pixels, chart(**drawn | change)) < 0.2


@pytest.mark.parametrize(
    ("prompt", "change"),
    [
        ('replace "entrpy" with "entropy loss"', {"label": "Cross entropy loss"}),
        ('replace "Latin Amrica" with "South America"', {"groups": (*GROUPS[:2], "South America")}),
    ],
)
def test_upright_and_slanted_labels_keep_their_anchor(prompt, change):
    source = chart("bars")
    assert error_left(source, edit(source, prompt).pixels, chart("bars", **change), blur=3) < 0.5


@pytest.mark.parametrize(
    ("drawn", "prompt", "reason"),
    [
        ({}, "make the train line tab:orange", "same as another series"),
        ({}, "make the train line white", "same as the background"),
        ({}, "move the test line up 20 px", "change the data"),
        ({}, "make the lines red", "look alike"),
        ({}, "move the legend to the bottom left", "would cover data"),
        ({}, "move the legend to the top right", "there already"),
        ({"kind": "stack"}, "remove the train bars", "stacked"),
        (
            {"kind": "dashes", "colours": ("C0", "C0", "C1")},
            "make the train line red",
            "cannot be told apart",
        ),
        ({"grid": None}, "remove the gridlines", "No chart with grid lines"),
        (
            {"legend": "center", "grid": None, "settings": (("legend.framealpha", 1),)},
            "remove the legend",
            "invented",
        ),
    ],
)
def test_data_is_never_merged_covered_or_invented(drawn, prompt, reason):
    with pytest.raises(nr.InvalidRequestError, match=reason):
        edit(chart(**drawn), prompt)


def test_a_threshold_line_outlasts_the_grid_and_the_bars_that_it_crosses():
    source = chart("bars")
    row = 250 + source[250:285, 85, 0].argmin()
    edited = edit(source, "remove the validation bars and remove the grid").pixels
    assert edited[row, 80:530].max() < 90


def test_the_bars_of_a_group_stay_distinct_and_the_rest_stay():
    source = chart("bars")
    edited = edit(source, "make the Europe bars purple").pixels
    changed = extent((edited != source).any(axis=2))
    assert 230 < changed.left < changed.right < 380
    assert (
        len({tuple(edited[changed.bottom - 8, changed.left + changed.width * n // 7]) for n in (1, 4, 6)})
        == 3
    )


def test_a_moved_legend_is_traced_and_the_picture_grows_for_it():
    source = chart()
    edited = edit(source, "move the legend outside the plot")
    assert edited.pixels.shape[1] > source.shape[1]
    swatch = extent(close_to(source[:110], np.array(GREEN), 10))
    (moved,) = forward(edited.trace, [swatch])
    assert moved.left > 532
    assert (edited.pixels[moved.slices] == source[swatch.slices]).all()
    assert np.abs(edited.pixels[:, :533].astype(int) - chart(legend=None)[:, :533]).max() < 12


def test_dark_mode_keeps_each_series_one_colour():
    dark = edit(chart("points"), "dark mode").pixels
    night = [(f"{part}.facecolor", "#181818") for part in ("axes", "figure")]
    expected = chart("points", settings=tuple(night))
    is_data = np.ptp(chart("points"), axis=2) > 60
    assert np.percentile(np.abs(dark.astype(int) - expected).max(axis=2)[is_data], 85) < 20
    assert dark[Box(90, 240, 500, 260).slices].mean() < 60


@pytest.fixture(scope="module")
def heat_map():
    figure = Figure((5, 4), 100)
    axes = figure.subplots()
    figure.colorbar(axes.imshow(np.random.default_rng(0).normal(size=(9, 9)), cmap="RdBu", aspect="auto"))
    figure.savefig(buffer := io.BytesIO())
    return np.asarray(Image.open(buffer).convert("RGB"))


def test_a_colour_scale_is_left_as_it_is(heat_map):
    dark = edit(heat_map, "dark mode").pixels
    assert dark[5, 5].max() < 40
    assert (dark[55:350, 70:365] == heat_map[55:350, 70:365]).all()
    for prompt in ("use a colour-blind-safe palette", "make the white background black"):
        with pytest.raises(nr.InvalidRequestError, match="colour scale"):
            edit(heat_map, prompt)


def test_the_tallest_bar_is_one_bar_and_cannot_be_removed():
    source = chart("bars")
    purple = extent(close_to(edit(source, "make the tallest bar purple").pixels, np.array((128, 0, 128)), 5))
    bars = extent(np.any([close_to(source[120:], np.array(it), 5) for it in (BLUE, ORANGE, GREEN)], axis=0))
    assert purple.top == pytest.approx(bars.top + 120, abs=1)
    assert purple.width < bars.width / 9
    with pytest.raises(nr.InvalidRequestError, match="zero"):
        edit(source, "remove the tallest bar")


def test_it_is_the_series_that_was_named_by_its_old_colour():
    by_name = edit(chart(), "make the test line purple, then make the test line thicker").pixels
    assert np.array_equal(edit(chart(), "make the green line purple and thicker").pixels, by_name)


def test_greyscale_keeps_equally_bright_series_apart():
    colours = (196, 60, 60), (56, 130, 56), (80, 90, 200)
    source = chart("bars", tuple(as_hex(colour) for colour in colours))
    grey = edit(source, "make it greyscale").pixels
    levels = sorted(np.median(grey[close_to(source, np.array(colour), 1)]) for colour in colours)
    assert min(np.diff(levels)) > 50
    assert np.ptp(grey, axis=2).max() == 0


def test_hiding_a_bare_name_asks_whether_the_series_or_its_label_is_meant():
    source = chart()
    with pytest.raises(nr.InvalidRequestError, match="both a series"):
        edit(source, "hide validation")
    assert not close_to(edit(source, "hide the validation series").pixels, np.array(ORANGE), 20).any()
    covered = edit(source, 'hide "validation"').pixels
    assert extent((covered != source).any(axis=2)).height < 30


def drawn_by(plot, look="default"):
    with style.context(["default", look]):
        figure = Figure((5.6, 4), 120)
        plot(axes := figure.subplots())
        axes.legend(loc="upper left")
        figure.savefig(buffer := io.BytesIO())
    return np.asarray(Image.open(buffer).convert("RGB"))


def test_a_line_that_runs_along_the_axis_is_recoloured_to_its_end():
    def plot(axes):
        axes.plot([0, 3, 9], [0.012, 0.012, 3], label="train")
        axes.plot([0, 9], [1, 4], label="validation")
        axes.set_ylim(0, 6)

    edited = edit(drawn_by(plot), "make the train line red").pixels.astype(int)
    assert (edited[..., 2] - edited[..., 0]).max() < 30


def test_overlapping_bands_get_no_colour_of_their_own_from_a_palette():
    def plot(axes, colours=("#d95f02", "#7570b3", "#e7298a")):
        for slope, name, colour in zip((-1, 0, 1), NAMES, colours, strict=True):
            line = slope * np.array([-1, 1])
            axes.plot(line, color=colour, label=name)
            axes.fill_between([0, 1], line - 0.4, line + 0.4, color=colour, alpha=0.25, linewidth=0)
        axes.set_ylim(-2, 4)

    edited = edit(drawn_by(plot), "use a colour-blind-safe palette").pixels
    expected = drawn_by(lambda axes: plot(axes, SAFE))
    assert (np.abs(edited.astype(int) - expected).max(axis=2) > 50).sum() < 100


def test_removing_a_marker_from_under_another_invents_none():
    def plot(axes, colour="C0"):
        axes.plot([0, 1, 1.97], [1, 4.1, 4], "o-", color=colour, label="train")
        axes.plot([0, 1, 2], [0, 2, 4], "o-", color="C1", label="validation")
        axes.set_ylim(-1, 7)

    edited = edit(drawn_by(plot), "remove the train line").pixels
    expected = drawn_by(lambda axes: plot(axes, "none"))
    assert (np.abs(edited.astype(int) - expected)[140:].max(axis=2) > 80).sum() < 10


def compressed(pixels, quality=75):
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(buffer))


@pytest.mark.parametrize("quality", [60, 75, 92])
def test_restoring_a_jpeg_gives_thin_lines_their_colour_back(quality):
    drawn = chart()
    damaged = compressed(drawn, quality)
    assert jpeg_noise(damaged)
    assert not jpeg_noise(drawn)
    before, after = ((distance(each, drawn) > 25).sum() for each in (damaged, restored(damaged)[0]))
    assert after < before / 2


@pytest.mark.parametrize(
    ("drawn", "prompt", "change"),
    [
        ({}, "make the validation line black", {"colours": ("C0", "black", "C2")}),
        ({}, "remove the legend", {"legend": None}),
        ({"kind": "bars"}, "remove the blue bars", {"colours": (None, "C1", "C2")}),
        ({"look": "Solarize_Light2"}, "use a colour-blind-safe palette", {"colours": SAFE}),
    ],
)
def test_a_jpeg_is_edited_as_a_png_is_and_the_rest_keeps_its_pixels(drawn, prompt, change):
    before, expected = chart(**drawn), chart(**drawn | change)
    source = compressed(before)
    edited = edit(source, prompt).pixels
    is_changed = distance(before, expected) > 60
    assert np.mean(distance(edited, expected)[is_changed] > 60) < 0.15
    assert np.array_equal(edited[-40:], source[-40:])


def test_restoring_a_jpeg_keeps_a_white_line_over_a_strong_colour_white():
    drawn = np.full((64, 64, 3), (2, 62, 255), np.uint8)
    drawn[5::13] = 255
    assert distance(restored(compressed(drawn, 90))[0], drawn).max() < 30


def test_translucent_markers_of_a_jpeg_stay_as_translucent():
    def plot(axes, first="C0"):
        for index, colour in enumerate([first, "C1"]):
            points = np.random.default_rng(index).normal(3 * index, 1, (2, 40))
            axes.scatter(*points, 50, colour, alpha=0.6, label=NAMES[index])

    source, expected = compressed(drawn_by(plot), 90), drawn_by(lambda axes: plot(axes, "purple"))
    inside = close_to(expected, np.array([179, 102, 179]), 2)
    assert np.median(distance(edit(source, "make the train series purple").pixels, expected)[inside]) < 12


def test_a_slice_is_not_removed_from_a_ring_that_its_legend_lies_on():
    figure = Figure((7, 4.5), 100)
    axes = figure.subplots()
    axes.legend(axes.pie([3, 4, 2], wedgeprops={"width": 0.45})[0], NAMES, loc=(0.72, 0.2))
    figure.savefig(buffer := io.BytesIO())
    with pytest.raises(nr.InvalidRequestError, match="slices would have to be resized"):
        edit(np.asarray(Image.open(buffer).convert("RGB")), "remove the train series")


def test_overlaps_of_fills_that_are_nearly_alike_are_not_guessed_at():
    def plot(axes):
        x = np.linspace(-3, 6, 80)
        for index, colour in enumerate(["#31688e", "#21918c", "#35b779"]):
            height = np.exp(-((x - 1.5 * index) ** 2) / 2)
            axes.fill_between(x, height, facecolor=(colour, 0.25), edgecolor=colour, label=NAMES[index])

    with pytest.raises(nr.InvalidRequestError, match="too alike"):
        edit(drawn_by(plot), "use a colour-blind-safe palette")


def outlined_bars(axes):
    axes.bar([-0.2, 0.8], [2, 5], 0.2, edgecolor="black", label="train")
    axes.bar([0, 1], [3.98, 5.98], 0.2, edgecolor="black", label="test")
    axes.set(xticks=[0, 1], xlim=(-2, 2), ylim=(0, 9), yticks=range(0, 9, 2))


def filled_to_the_top(axes):
    axes.stackplot([0, 1, 2, 3, 4], [2.5] * 5, [0, 0, 40, 0, 0], labels=NAMES[:2])
    axes.set(xticks=range(5), ylim=(0, 9))


def decades(axes):
    axes.loglog([1, 1e3], [1, 1e6], label="train")
    axes.loglog([1, 1e3], [1, 1e3], label="test")


def pale_bars(axes):
    axes.bar([0, 2], [3.3, 5.3], 0.8, alpha=0.5, label="train")
    axes.bar([1, 3], [4.5, 6.5], 0.8, alpha=0.5, label="test")
    axes.set(axisbelow=True, ylim=(0, 9))


@pytest.mark.parametrize(
    ("plot", "grid"),
    [
        (outlined_bars, {}),
        (filled_to_the_top, {}),
        (decades, {"which": "both", "alpha": 0.5}),
        (decades, {"linestyle": ":"}),
        (pale_bars, {"color": "0.85"}),
    ],
)
def test_a_grid_goes_whole_and_takes_nothing_with_it(plot, grid):
    edited = edit(drawn_by(lambda axes: (plot(axes), axes.grid(**grid))), "remove the grid").pixels
    wrong = distance(edited, drawn_by(plot))[130:] > {outlined_bars: 150, filled_to_the_top: 40}.get(plot, 12)
    assert not opened(dilated(wrong, 1), 3, 0).any()


def test_bars_take_their_values_and_error_bars_with_them():
    def plot(axes, is_whole=True):
        axes.bar_label(axes.bar([0, 2], [31, 52], 0.8, label="train"))
        if is_whole:
            axes.bar_label(axes.bar([1, 3], [44, 47], 0.8, yerr=3, label="test"))
        axes.set(xlim=(-1, 4), ylim=(0, 90))

    edited = edit(drawn_by(plot), "remove the test bars").pixels
    assert (distance(edited, drawn_by(lambda axes: plot(axes, False)))[130:] > 60).sum() < 10


def test_labels_that_touch_pale_ticks_do_not_hide_the_plot():
    def plot(axes):
        axes.plot([0, 1, 2], [2, 9, 4], label="train")
        axes.plot([0, 1, 2], [8, 3, 6], label="test")
        axes.grid(color="0.9")
        axes.spines[:].set_color("0.85")
        axes.tick_params(color="0.9", length=5, pad=0)

    edited = edit(drawn_by(plot), "make the background ivory").pixels
    assert all(close_to(edited, np.array(colour), 4).sum() > 300 for colour in (BLUE, ORANGE))


def test_a_plot_with_no_axis_lines_keeps_its_points_on_a_new_background():
    def plot(axes):
        for index, name in enumerate(NAMES):
            axes.scatter(*np.random.default_rng(index).normal(3, 1, (2, 40)), 22, f"C{index}", label=name)
        axes.grid(linestyle="--")
        axes.set(xlim=(-0.4, 7), xticks=range(0, 8, 2))
        axes.tick_params(pad=18)

    source = drawn_by(plot, "fivethirtyeight")
    edited = edit(source, "make the background ivory").pixels
    points = opened(np.ptp(source, axis=2) > 100, 1)
    assert np.percentile(distance(edited, source)[points], 90) < 6


def test_a_grid_leaves_no_smear_on_the_bars_of_a_jpeg_and_takes_no_pale_line():
    def plot(axes):
        axes.bar([0, 1], [7, 5], color="#ffa90e", label="train")
        axes.plot([2, 4, 6], [3.7, 4.3, 7], color="#bfbbd9", label="test")
        axes.set(ylim=(0, 12), yticks=range(0, 12, 2))

    source = compressed(drawn_by(lambda axes: (plot(axes), axes.grid()), "dark_background"), 90)
    expected = drawn_by(plot, "dark_background")
    away = distance(edit(source, "remove the grid").pixels, expected)[130:]
    assert np.percentile(away[eroded(close_to(expected, np.array([255, 169, 14]), 1), 4)[130:]], 99) < 12
    assert np.mean(away[close_to(expected, np.array([191, 187, 217]), 10)[130:]] > 90) < 0.05


def test_an_entry_whose_swatch_was_read_as_a_letter_is_still_in_the_legend():
    pixels = chart(kind="bars")
    lines = list(read_text(pixels))
    index, label = next((index, line) for index, line in enumerate(lines) if line.text == "validation")
    left = label.box.left - 24
    columns = ((left, left + 4), (left + 4, label.box.left), *label.columns)
    lines[index] = Line("1 validation", label.box._replace(left=left), columns)
    pixels = pixels.copy()
    pixels[label.box.top : label.box.bottom, left : label.box.left - 10 : 3] = 0  # a hatched swatch
    (legend,) = find_legends(pixels, lines, 0)
    assert [entry.name for entry in legend.entries] == list(NAMES)


def test_the_title_above_a_legend_with_no_frame_is_not_a_part_of_it():
    def drawn(has_legend):
        with style.context(["default", "seaborn-v0_8"]):
            axes = (figure := Figure((6.4, 4.8), 100)).subplots()
            for index, name in enumerate(NAMES):
                axes.plot([0, 9], [index, 2 - index], label=name)
            axes.set(title="Results by group", ylim=(0, 5))
            axes.legend(loc="upper center").set_visible(has_legend)
            figure.savefig(buffer := io.BytesIO())
        return np.asarray(Image.open(buffer).convert("RGB"))

    assert (distance(edit(drawn(True), "remove the legend").pixels, drawn(False)) > 40).sum() < 10


def test_a_white_label_does_not_name_a_pale_series():
    def plot(axes):
        axes.plot([0, 9], [1, 2], color="#bfbbd9", label="train")
        axes.plot([0, 9], [2, 1], color="#fa8174", label="test")
        axes.set(title="Summary")

    with pytest.raises(nr.InvalidRequestError, match="could not be found"):
        edit(drawn_by(plot, "dark_background"), 'make the "Summary" series teal')


def worst_patch(edited, expected):
    """In pixels: the largest that is plainly of the wrong colour."""
    return max(
        cv2.connectedComponentsWithStats((distance(edited, expected) > 50).view(np.uint8))[2][1:, 4],
        default=0,
    )


def test_a_pale_fill_on_a_dark_ground_is_recoloured_with_its_outline():
    def plot(axes, last="#bfbbd9"):
        x = np.linspace(0, 9, 90)
        for index, colour in enumerate(["#8dd3c7", "#feffb3", last]):
            bell = np.exp(-((x - 3 - 2 * index) ** 2))
            axes.fill_between(x, bell, facecolor=(colour, 0.25), edgecolor=colour, label=NAMES[index])

    source = drawn_by(plot, "dark_background")
    expected = drawn_by(lambda axes: plot(axes, "red"), "dark_background")
    assert error_left(source, edit(source, "make the test series red").pixels, expected) < 0.2


def test_a_legend_s_frame_keeps_its_colour_over_a_pale_series():
    def plot(axes, first="#bfbbd9"):
        axes.bar([0, 1], [3.7, 3], color=first, label="train")
        axes.bar([0, 1], [1, 1], bottom=[3.7, 3], color="#feffb3", label="test")

    source = drawn_by(plot, "dark_background")
    expected = drawn_by(lambda axes: plot(axes, "purple"), "dark_background")
    assert worst_patch(edit(source, "make the train series purple").pixels, expected) < 20


def test_a_dim_error_bar_that_lies_on_a_grid_line_stays():
    def plot(axes, **grid):
        axes.bar(range(3), [3, 4, 2], color="#7570b3", label="train")
        axes.vlines(range(3), [2, 3, 1], [4.5, 5.5, 3.5], ".26", linewidth=2.7, zorder=3)
        axes.set(xticks=range(3), ylim=(0, 8))
        axes.grid(**grid)

    source = drawn_by(lambda axes: plot(axes, linestyle="--", alpha=0.7), "dark_background")
    expected = drawn_by(lambda axes: plot(axes, visible=False), "dark_background")
    bars = close_to(expected, np.full(3, 66), 2) & close_to(source, np.full(3, 66), 2)
    assert close_to(edit(source, "remove the gridlines").pixels, np.full(3, 66), 10)[bars].mean() > 0.9


def test_a_legend_with_no_frame_does_not_take_grey_outliers_with_it():
    axes = (figure := Figure((5.6, 4), 120)).subplots()
    for index, name in enumerate(NAMES):
        axes.bar(index, 3, label=name)
    axes.set(xlim=(-1, 3), ylim=(0, 9))
    legend = axes.legend(loc="upper left", frameon=False)
    figure.savefig(io.BytesIO())
    swatch = legend.legend_handles[1].get_window_extent().transformed(axes.transData.inverted())
    axes.plot([swatch.x1] * 3, swatch.y0 - np.array([0, 0.3, 0.6]), "o", color=".25", markerfacecolor="none")
    figure.savefig(buffer := io.BytesIO())
    with pytest.raises(nr.InvalidRequestError, match="hides some of the data"):
        edit(np.asarray(Image.open(buffer).convert("RGB")), "remove the legend")


def test_an_axis_label_whose_words_are_read_apart_keeps_its_space():
    def plot(axes, word="entrpy"):
        axes.plot([0, 9], label="train")
        axes.set_ylabel(f"Cross  {word}", fontsize=13)

    source, expected = drawn_by(plot), drawn_by(lambda axes: plot(axes, "entropy loss"))
    edited = edit(source, 'replace "entrpy" with "entropy loss"').pixels
    own, true = (extent(each[:, :50].min(axis=2) < 128) for each in (edited, expected))
    assert np.allclose(own, true, atol=4)


def test_a_chart_with_nothing_along_its_foot_keeps_its_marks_on_a_new_background():
    def plot(axes):
        axes.scatter(*np.random.default_rng(1).normal(0, 1, (2, 60)), 12, "gold", label="train")
        axes.set(xticks=[])

    source = drawn_by(plot)
    edited = edit(source, "make the background #e0f0ff").pixels
    is_mark = close_to(source, np.array([255, 215, 0]), 1)
    assert distance(edited, source)[is_mark].max() < 3
    assert edited[240, 600].tolist() == edited[2, 2].tolist() == [224, 240, 255]


def test_a_line_whose_marker_hides_most_of_another_is_not_removed():
    def plot(axes):
        axes.plot([0, 4, 9], [1, 3, 1], "s-", markersize=8, label="train")
        axes.plot([0, 4.08, 9], [5, 3.06, 6], "o-", markersize=8, label="test")
        axes.set_ylim(0, 9)

    with pytest.raises(nr.InvalidRequestError, match="another line's marker"):
        edit(drawn_by(plot), "remove the test line")


def test_a_legend_is_not_taken_off_a_line_that_runs_along_its_swatch():
    def plot(axes):
        axes.plot([0, 9], [1, 2], label="train")
        axes.plot([0, 1.2, 1.3, 9], [8.2, 8.55, 9.2, 9.2], label="test")
        axes.set(xlim=(0, 9), ylim=(0, 9))

    with pytest.raises(nr.InvalidRequestError, match="hides some of the data"):
        edit(drawn_by(plot), "remove the legend")


def test_a_jpeg_s_legend_does_not_take_the_end_of_a_whisker_with_it():
    def plot(axes):
        axes.bar([0, 5], [2, 3], label="train")
        axes.bar([7], [2], label="test")
        axes.plot([1.2, 1.2], [2, 7.8], color=".25", linewidth=0.8)
        axes.set(xlim=(0, 9), ylim=(0, 9))

    with pytest.raises(nr.InvalidRequestError, match="hides some of the data"):
        edit(compressed(drawn_by(plot), 90), "remove the legend")


def test_a_legend_is_removed_with_its_last_grey_column_or_not_at_all():
    def drawn(has_legend):
        with style.context(["default", "ggplot"]):
            (figure := Figure((8, 5), 100)).subplots_adjust(bottom=0.3)
            axes = figure.subplots()
            for index in range(4):
                axes.plot([index, 3 - index], "o-", linewidth=2.7, markersize=8, label=str(2021 + index))
            figure.legend(loc="lower center", ncols=3, borderaxespad=0).set_visible(has_legend)
            figure.savefig(buffer := io.BytesIO())
        return compressed(np.asarray(Image.open(buffer).convert("RGB")), 90)

    try:
        assert worst_patch(edit(drawn(True), "remove the legend").pixels, drawn(False)) < 10
    except nr.InvalidRequestError as refusal:
        assert "could not be read whole" in str(refusal)


def test_a_grey_line_under_the_legend_is_not_wiped_out_with_it():
    def plot(axes):
        axes.plot([0, 9], [1, 2], label="train")
        axes.plot([0, 1.5, 3, 9], [8.8, 7.6, 7, 6], color="#777777", label="baseline")
        axes.set(xlim=(0, 9), ylim=(0, 9))

    with pytest.raises(nr.InvalidRequestError, match="legend"):
        edit(drawn_by(plot, "ggplot"), "remove the legend")


def test_a_grid_line_where_two_bars_meet_leaves_no_gap():
    def plot(axes, has_grid=True):
        for index, side in enumerate((-0.2, 0.2)):
            axes.barh(np.arange(4) + side, [3, 4, 2, 5][:: 1 - 2 * index], 0.4, label=NAMES[index])
        axes.set(xlim=(0, 9), yticks=range(4))
        axes.grid(False)
        axes.yaxis.grid(has_grid)

    edited = edit(source := drawn_by(plot), "remove the grid").pixels
    is_bar = drawn_by(lambda axes: plot(axes, False)).min(axis=2) < 60
    assert (distance(source, edited) > 40).any()
    assert not (close_to(edited, np.full(3, 255), 20) & eroded(is_bar, 2)).any()


def test_the_overlap_of_three_bands_is_not_taken_for_a_fourth_series():
    def plot(axes, last="#fc8d62"):
        ends = {"#8da0cb": (4, 7), "#e78ac3": (7, 4), "#a6d854": (5.2, 5.9), last: (1, 2)}
        for (colour, line), name in zip(ends.items(), (*NAMES, "baseline"), strict=True):
            axes.plot([0, 9], line, color=colour, label=name)
            axes.fill_between([0, 9], np.subtract(line, 0.8), np.add(line, 0.8), color=(colour, 0.25), lw=0)
        axes.set(xlim=(-5, 9), ylim=(0, 9))

    edited = edit(drawn_by(plot), "make the baseline series black").pixels
    assert worst_patch(edited, drawn_by(lambda axes: plot(axes, "black"))) == 0
