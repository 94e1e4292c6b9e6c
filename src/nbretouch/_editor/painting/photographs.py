"""Finding the photographs on a page, which a change of theme must leave as they are."""

from collections.abc import Iterator

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import (
    components,
    dilated,
    eroded,
    extent,
    filled,
    is_convex,
    labelled,
    opened,
    outline_box,
    outlines,
    stretches,
)
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import (
    chroma,
    close_to,
    colour_shares,
    distance,
    median_colour,
    peak,
    saturation,
)
from nbretouch._vision.charts.colours import along
from nbretouch._vision.charts.sheets import ground_around
from nbretouch._vision.scene.ground import fit_gradient

_MOST_SURFACES = 8
_SMALLEST = 2.5  # units a side
_LARGE_FRAME, _LARGEST_PORTRAIT = 16, 36  # units a side
_TALLEST_WORD = 12  # units
_MOST_GROUND = 0.22  # of a small photograph may have the colour that is around it
_EDGE_PERCENTILE = 30  # a frame shows along all but this much of its side
_FLAT_SHARE = 0.72  # a drawing's four commonest colours cover more of it than this
_TINTED = 30  # levels from grey
_ROUNDNESS, _CRISP = 0.75, 0.9  # shares of an outline
_OFF_GRADIENT = 5  # levels by which a photograph differs from any smooth field of colour


def unit_of(pixels: Array) -> int:
    """About a letter's width. A page that scrolls has no larger letters for being long."""
    height, width = pixels.shape[:2]
    return max(5, round(min((width * height) ** 0.5, 1.4 * width) / 130))


def find_photographs(pixels: Array, unit: int) -> Array:
    """A mask of them: whatever is thick, in none of the page's flat colours, and varied."""
    step = max(1, unit // 4)
    small = np.ascontiguousarray(pixels[::step, ::step])
    surfaces = _surface_colours(small)
    reach = max(2, round(0.5 * unit / step))
    unexplained = ~_is_surface(small, surfaces, 5)
    found = np.zeros(pixels.shape[:2], bool)
    frames: list[Box] = []
    uneven = []
    # A photograph that touches a gradient or casts a shadow is only seen once those are left out.
    for seeds in (unexplained, unexplained & ~_is_smooth(small, 2 * reach)):
        labels, boxes = components(opened(seeds, reach))
        for label, rough in enumerate(boxes, 1):
            own, area = labels[rough.slices] == label, rough.grown(1).scaled(step).clipped(bounds(pixels))
            if min(rough.size) * step < _SMALLEST * unit or found[area.slices].mean() > 0.5:
                continue
            if any(frame.clipped(area).area > area.area / 2 for frame in frames):
                continue
            if not _is_varied(small[rough.slices], own):
                continue
            ground = ground_around(small[rough.grown(1).clipped(bounds(small)).slices])
            is_small = min(rough.size) * step < _TALLEST_WORD * unit
            if is_small and _is_drawn(small[rough.slices][own], ground, rough):
                continue
            if (disc := _disc(pixels[area.slices], ground)) is not None:
                found[area.slices] |= disc
                continue
            uneven.append(area.grown(unit).clipped(bounds(pixels)))
            box = _bulk(own).moved(rough.left, rough.top).scaled(step).clipped(bounds(pixels))
            frame = _framed(pixels, box.grown(-min(unit, min(box.size) // 4)), surfaces, is_small)
            if not frame or min(frame.size) < _SMALLEST * unit:
                found[area.slices] |= _rounded_shape(pixels[area.slices], ground)
                continue
            crop = small[frame.scaled(1 / step).slices]
            is_word = is_small and _is_drawn(crop.reshape(-1, 3), ground, frame)
            if not is_word and _is_varied(crop, np.ones(crop.shape[:2], bool)):
                halves = [other for other in frames if _are_halves(pixels, other, frame, surfaces, unit)]
                frames = [*(other for other in frames if other not in halves), Box.around([frame, *halves])]
    frames = [part for frame in frames for part in _parted(pixels, frame, surfaces, unit)]
    for frame in (_trimmed(pixels, frame, surfaces, unit) for frame in frames):
        crop = pixels[frame.slices]
        around = _cards(crop, surfaces, unit) | _around_cut_out(pixels, frame, unit)
        found[frame.slices] |= _without_corners(crop, surfaces, unit) & ~around
    for box in _backdrops(small, surfaces, unit // step):
        frame = box.scaled(step).clipped(bounds(pixels))
        found[frame.slices] |= _without_corners(pixels[frame.slices], surfaces[:2], unit)
    for area in uneven:
        if min(area.size) < _LARGEST_PORTRAIT * unit and found[area.slices].mean() < 0.9:
            found[area.slices] |= _portraits(pixels[area.slices], found[area.slices], unit)
    return found


def _is_smooth(small: Array, reach: int) -> Array:
    """Where colour changes as evenly as in a gradient or a shadow."""
    bend = peak(cv2.absdiff(small, cv2.blur(small, (3, 3))))
    return opened(bend <= 1, reach // 2)


def _backdrops(small: Array, surfaces: list[Array], unit: int) -> Iterator[Box]:
    """The rectangles of one colour on which a photographed thing stands, and nothing is written."""
    for colour in (colour for colour in surfaces if saturation(colour) > _TINTED):
        plain = close_to(small, colour, 10)
        for shape in outlines(plain):
            box = outline_box(shape)
            is_framed = cv2.contourArea(cv2.convexHull(shape)) > 0.93 * box.area
            if is_framed and min(box.size) > _TALLEST_WORD * unit and box.width < 0.7 * small.shape[1]:
                crop, marks = small[box.slices], ~plain[box.slices]
                thing = opened(marks, unit // 2)
                is_alone = thing.sum() > max(0.75 * marks.sum(), 0.03 * box.area)
                if is_alone and _is_varied(crop, thing):
                    yield box


def _portraits(crop: Array, known: Array, unit: int) -> Array:
    """Round pictures that cast a shadow or lie on something else, and are known by their rim alone."""
    grey, mask = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), np.zeros(crop.shape[:2], bool)
    sizes = {"minRadius": 2 * unit, "maxRadius": min(min(mask.shape) // 2, _TALLEST_WORD * unit)}
    circles = cv2.HoughCircles(grey, cv2.HOUGH_GRADIENT_ALT, 1.5, 2 * unit, None, 100, _ROUNDNESS, **sizes)
    rows, columns = np.ogrid[: len(crop), : crop.shape[1]]
    for x, y, radius in circles[0] if circles is not None else ():
        beyond = np.hypot(columns - x, rows - y) - radius
        disc, ring = beyond < -1.2, (beyond > 1) & (beyond < 3)
        if ring.any() and known[disc].mean() < 0.8 and _is_varied(crop, disc):
            mask |= disc & (not _is_drawn(crop[disc], median_colour(crop[ring]), extent(disc)))
    return mask


def _around_cut_out(pixels: Array, frame: Box, unit: int) -> Array:
    """The page, where it runs into three corners of the frame and up to a crisp edge, as no sky does."""
    crop = np.ascontiguousarray(pixels[frame.slices])
    page = close_to(crop, colour := ground_around(pixels[frame.grown(2).clipped(bounds(pixels)).slices]), 2)
    labels = labelled(page)[0]
    inset = min(unit, min(frame.size) // 4)
    corners = labels[np.ix_([inset, -1 - inset], [inset, -1 - inset])]
    if np.count_nonzero(corners) < 3:
        return np.zeros_like(page)
    page = np.isin(labels, corners[corners > 0])
    rim = dilated(page, 1) & ~page
    is_crisp = rim.any() and dilated(~close_to(crop, colour, 40), 2)[rim].mean() > _CRISP
    return dilated(page, 1) & is_crisp


def _are_halves(pixels: Array, first: Box, second: Box, surfaces: list[Array], unit: int) -> bool:
    """Whether something pale that runs across one photograph has cut it in two."""
    top, bottom = min(first.bottom, second.bottom), max(first.top, second.top)
    if max(abs(first.left - second.left), abs(first.right - second.right)) > unit or bottom - top > 8 * unit:
        return False
    between = pixels[top:bottom, first.left : first.right]
    return not between.size or (_is_surface(between, surfaces, 3).mean(axis=1) > 0.97).mean() < 0.3


def _parted(pixels: Array, frame: Box, surfaces: list[Array], unit: int) -> list[Box]:
    """A shadow can tie a photograph to what is under it, with a band of bare page between them."""
    sample = np.ascontiguousarray(pixels[frame.slices][:, :: 1 + frame.width // 100])
    is_bare = _is_surface(sample, _pale(surfaces), 0.5).mean(axis=1, keepdims=True) > 0.9
    if not (is_band := opened(np.tile(is_bare, 3), 0, unit)[:, 1]).any():
        return [frame]
    parts = [frame._replace(top=frame.top + top, bottom=frame.top + end) for top, end in stretches(~is_band)]
    return [
        part
        for part in parts
        if part.height > _SMALLEST * unit and _is_varied(pixels[part.slices], np.ones(part.size[::-1], bool))
    ]


def _pale(surfaces: list[Array]) -> list[Array]:
    return [colour for colour in surfaces if colour.min() > 230]


def _is_drawn(colours: Array, ground: Array, box: Box) -> bool:
    """Whether it is a word or an icon in one ink, or a glossy button in one hue."""
    hues = chroma(colours.astype(np.float32))
    main = hues[np.argsort(peak(np.abs(hues)))[int(0.9 * len(hues))]]
    if max(box.size) > 1.6 * min(box.size) and (along(hues, 0 * main, main)[1] < 12).mean() > 0.92:
        return True
    away = distance(colours, ground)
    amounts, beside = along(colours, ground, median_colour(colours[away >= np.percentile(away, 80)]))
    has_half_tones = ((amounts > 0.2) & (amounts < 0.8)).mean() > 0.5
    return bool((away < 30).mean() > _MOST_GROUND or ((beside < 24).mean() > 0.85 and not has_half_tones))


def _surface_colours(small: Array) -> list[Array]:
    """The few colours that cover flat stretches of the page."""
    is_flat = peak(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))[::2, ::2]) <= 1
    flat = small[::2, ::2][is_flat]
    flat = flat[:: (stride := 1 + len(flat) // 40_000)]
    _, first, counts = np.unique(flat @ np.array([1 << 16, 1 << 8, 1]), return_index=True, return_counts=True)
    colours: list[Array] = []
    for index in np.argsort(-counts)[: 4 * _MOST_SURFACES]:
        is_new = all(distance(flat[first[index]], colour) > 3 for colour in colours)
        if is_new and counts[index] * stride > 0.008 * is_flat.size:
            colours.append(flat[first[index]].astype(np.float32))
    return colours[:_MOST_SURFACES]


def _is_surface(pixels: Array, colours: list[Array], tolerance: float) -> Array:
    mask = np.zeros(pixels.shape[:2], bool)
    for colour in colours:
        mask |= close_to(pixels, colour, tolerance)
    return mask


def _is_varied(pixels: Array, own: Array) -> bool:
    """A button, a banner or a chart is a few colours or a gradient, whatever is written on it."""
    colours = pixels[own][:: 1 + int(own.sum()) // 8000]
    if colour_shares(colours, 12)[:4].sum() > _FLAT_SHARE:
        return False
    for view, flags in ((pixels, own), (pixels.swapaxes(0, 1), own.T)):  # a gradient is level one way
        rows = np.s_[:: 1 + len(view) // 60]
        is_level = (distance(view[rows, 3:], view[rows, :-3]) <= 1)[flags[rows, 3:]]
        if is_level.size and is_level.mean() > _FLAT_SHARE:
            return False
    step = 1 + max(own.shape) // 100
    pixels, own = pixels[::step, ::step], own[::step, ::step]
    typical = own & (distance(pixels, median_colour(pixels[own])) < 90)  # without any writing
    if typical.sum() < 0.6 * own.sum():
        return True
    return bool(np.median(distance(pixels, fit_gradient(pixels, typical, degree=2))[own]) > _OFF_GRADIENT)


def _disc(crop: Array, ground: Array) -> Array | None:
    """The mask of a round picture, if that is what stands on this ground."""
    if not 0.85 < crop.shape[1] / len(crop) < 1.18:
        return None
    shapes = outlines(opened(~close_to(crop, ground, 14), 1))
    if not shapes:
        return None
    hull = cv2.convexHull(np.concatenate(shapes))
    (x, y), radius = cv2.minEnclosingCircle(hull)
    if cv2.contourArea(hull) < 0.9 * np.pi * radius**2:
        return None
    rows, columns = np.ogrid[: len(crop), : crop.shape[1]]
    return np.asarray(np.hypot(columns - x, rows - y) < (cv2.contourArea(hull) / np.pi) ** 0.5 - 1.2)


def _rounded_shape(crop: Array, ground: Array) -> Array:
    """The mask of a picture with a curved edge and no bays, such as a disc that the screen cuts off."""
    shapes = outlines(opened(~close_to(crop, ground, 14), 1))
    shape = max(shapes, key=cv2.contourArea, default=None)
    if shape is None or not is_convex(shape) or cv2.contourArea(shape) > 0.85 * outline_box(shape).area:
        return np.zeros(crop.shape[:2], bool)
    return eroded(filled([cv2.convexHull(shape)], bounds(crop)), 1)


def buttons_on(pixels: Array, photographs: Array, unit: int) -> Array:
    """The level patches of strong colour on photographs that have the shape of a button, and a label."""
    step = max(1, unit // 4)
    small = np.ascontiguousarray(pixels[::step, ::step])
    is_level = peak(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))) <= 2
    is_vivid = cv2.extractChannel(cv2.cvtColor(small, cv2.COLOR_RGB2HSV), 1) > 100
    mask = np.zeros_like(photographs)
    for shape in outlines(is_level & is_vivid & photographs[::step, ::step]):
        box = outline_box(shape)
        is_sized = 2 * unit < box.height * step < _TALLEST_WORD * unit and box.width > 1.8 * box.height
        if is_sized and cv2.contourArea(shape) > 0.8 * box.area and 0.4 < is_level[box.slices].mean() < 0.95:
            area = box.grown(2).scaled(step).clipped(bounds(pixels))
            crop = pixels[area.slices]
            body = outlines(close_to(crop, median_colour(small[box.slices][is_level[box.slices]]), 30))
            mask[area.slices] |= dilated(filled(body, bounds(crop)), 1)
    return mask


def _bulk(mask: Array) -> Box:
    """The main rectangle of a shape with its bays filled, without whatever else touches it."""
    spans = [
        np.logical_or.accumulate(mask, axis)
        & np.flip(np.logical_or.accumulate(np.flip(mask, axis), axis), axis)
        for axis in (0, 1)
    ]
    mask = spans[0] | spans[1]
    heights = mask.sum(axis=0)
    left, right = max(stretches(heights >= 0.5 * heights.max()), key=lambda run: run[1] - run[0])
    widths = mask[:, left:right].sum(axis=1)
    top, bottom = max(stretches(widths >= 0.75 * widths.max()), key=lambda run: run[1] - run[0])
    return Box(left, top, right, bottom)


def _framed(pixels: Array, box: Box, surfaces: list[Array], is_small: bool) -> Box | None:
    """Moves each side out to a straight edge, or to the page. Something with no such edges is not framed."""
    is_hard = [False] * 4
    for side in (0, 2, 1, 3, 0, 2):
        view = pixels.swapaxes(0, 1) if side % 2 == 0 else pixels
        start, end = (box.top, box.bottom) if side % 2 == 0 else (box.left, box.right)
        view = view[:, start : end : 1 + (end - start) // 60]
        strip = np.ascontiguousarray(view[box[side] - 1 :] if side >= 2 else view[: box[side] + 1][::-1])
        if len(strip) < 2 or is_hard[side]:
            is_hard[side] = True
            continue
        steps = _ranked(cv2.absdiff(strip[1:], strip[:-1]), _EDGE_PERCENTILE)
        shares = _is_surface(strip, surfaces, 4).mean(axis=1)
        is_page = _is_surface(strip[1:], surfaces, 2).mean(axis=1) > 0.8
        # An edge within the photograph has more of it beyond, and the frame has something calm.
        calm = _ranked(cv2.absdiff(strip[1:, 1:], strip[1:, :-1]), 45) <= 3 if strip.shape[1] > 1 else is_page
        is_edge = (steps > 5 + 2 * np.median(steps[:12])) & np.append(calm[3:], [True] * min(3, len(calm)))
        is_edge |= np.diff(shares) > (0.6 if is_small else 0.25)  # a button may cover much of the frame
        stops = np.flatnonzero(is_edge | is_page)
        moved = int(stops[0]) if len(stops) else len(steps)
        is_hard[side] = not len(stops) or bool(is_edge[moved : moved + 2].any())
        box = Box(
            *(edge + (index == side) * moved * (1 if side >= 2 else -1) for index, edge in enumerate(box))
        )
    return box if sum(is_hard) >= 2 + is_small else None


def _ranked(differences: Array, percentile: int) -> Array:
    """Of each row; several times quicker than `np.percentile`."""
    rows = np.sort(peak(differences).astype(np.float32), axis=1)
    return rows[:, round((rows.shape[1] - 1) * percentile / 100)]


def _trimmed(pixels: Array, box: Box, surfaces: list[Array], unit: int) -> Box:
    """Without the page or a shadow, where the frame has taken some in."""

    def excess(rows: Array) -> int:
        rows = np.ascontiguousarray(rows[: len(rows) * 2 // 3, :: 1 + rows.shape[1] // 100])
        page = _is_surface(rows, surfaces, 1).mean(axis=1)
        if (end := int((page > 0.4).argmin())) > unit and page[end : end + 3].min() < 0.1:
            return end  # something that lies across its edge drew the frame out over the page
        rows = rows[: 4 * unit]
        usual = np.median(rows, axis=1, keepdims=True)
        is_shade = ((distance(rows, usual) <= 3).mean(axis=1) > 0.85) & (saturation(usual[:, 0]) < 15)
        shade = int(is_shade.argmin())
        if shade and _ranked(cv2.absdiff(rows[shade - 1 : shade], rows[shade : shade + 1]), 30)[0] > 10:
            return shade
        return int(np.diff(_is_surface(rows[:2], surfaces, 40).mean(axis=1))[0] < -0.15)

    crop = pixels[box.slices]
    left, top, right, bottom = map(excess, (crop.swapaxes(0, 1), crop, crop.swapaxes(0, 1)[::-1], crop[::-1]))
    return Box(box.left + left, box.top + top, box.right - right, box.bottom - bottom)


def _without_corners(pixels: Array, surfaces: list[Array], unit: int) -> Array:
    height, width = pixels.shape[:2]
    mask = np.ones((height, width), bool)
    half = min(height, width) // 2
    rows, columns = np.ogrid[:half, :half]
    turns = [np.s_[::down, ::across] for down in (1, -1) for across in (1, -1)]
    diagonals = np.stack([pixels[turn][:half, :half].diagonal().T for turn in turns])
    gaps = _is_surface(diagonals, surfaces, 20).argmin(axis=1).tolist()
    for turn, gap in zip(turns, gaps, strict=True):
        # A corner is rounded only if another is rounded alike, and all are if it is barely or very round.
        alike = sum(abs(gap - other) <= 1 + gap // 8 for other in gaps if other)
        if 0 < gap < 0.32 * half and alike >= (2 if 1 < gap <= unit else 4):
            radius = min(half, (gap + 0.3) / (1 - 0.5**0.5))
            beyond = (
                np.hypot(np.maximum(radius - rows - 0.5, 0), np.maximum(radius - columns - 0.5, 0)) > radius
            )
            mask[turn][:half, :half] &= ~beyond
    return mask


def _cards(crop: Array, surfaces: list[Array], unit: int) -> Array:
    """The cards and fields that lie on a photograph, which have level and upright edges."""
    cards = []
    for colour in surfaces:
        for shape in outlines(opened(close_to(crop, colour, 4), 1)):
            box = outline_box(shape)
            if box.height > 2.5 * unit and box.width > 6 * unit and cv2.contourArea(shape) > 0.93 * box.area:
                is_blank = close_to(crop[box.grown(-unit).slices], colour, 40).all()
                cards += [shape] if box.width < crop.shape[1] and not is_blank else []
    return dilated(filled(cards, bounds(crop)), 1) | _page_within(crop, surfaces, unit)


def _is_square_cut(shape: Array) -> bool:
    """Whether most of an outline is long level or upright edges."""
    steps = np.abs(np.diff(shape[:, 0], axis=0, append=shape[:1, 0]))
    lengths = steps.max(axis=1)
    return bool(lengths[(steps.min(axis=1) == 0) & (lengths > 20)].sum() > 0.65 * lengths.sum())


def _page_within(crop: Array, surfaces: list[Array], unit: int) -> Array:
    """Where the frame has run on over the page: much of it is quite flat, as no sky is, and is written on."""
    mask = np.zeros(crop.shape[:2], bool)
    pale = _pale(surfaces)
    if min(mask.shape) < _LARGE_FRAME * unit or _is_surface(crop[::4, ::4], pale, 0.5).mean() < 0.1:
        return mask
    flat = _is_surface(crop, pale, 0.5)
    page = _is_surface(crop, pale, 24)
    for shape in outlines(opened(page, 1)):
        box = outline_box(shape)
        if box.area > (_LARGE_FRAME * unit / 2) ** 2 and _is_square_cut(shape):
            body = filled([shape], box)
            marks = body & ~page[box.slices]
            is_written = marks.any() and opened(marks, unit // 2).sum() < 0.8 * marks.sum()
            if is_written and flat[box.slices][body].mean() > 0.6:
                mask[box.slices] |= body & ~dilated(opened(marks, unit), 1)
    return mask
