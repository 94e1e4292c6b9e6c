"""Legends: labels that stand in line, each after a swatch."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, eroded, extent, inset, stretches
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import distance

from ..text import Line
from ..text.line import share_row
from .colours import VIVID, along, commonest, off_grey

# In heights of the label.
_WIDEST_GAP, _WIDEST_SWATCH, _TALLEST_SWATCH = 2.8, 4.6, 2.2
_LINE_PITCH, _COLUMN_GAP, _PADDING = 2.6, 9.0, 2.2
_WORD_GAP = 0.7
_SAME_FACE = 12  # levels
_MOST_MISREAD = 2  # characters that a swatch can be read as
_PLAIN_SWATCH = 45  # how far a grey swatch is from the ground, which a grid behind a frame is not


@dataclass(frozen=True, eq=False)
class Entry:
    """`colour` is what the middle of the swatch shows, on a ground of the colour `face`."""

    name: str = field(repr=False)
    label: Box
    swatch: Box
    colour: Array
    face: Array

    @property
    def box(self) -> Box:
        return Box.around([self.label, self.swatch])


@dataclass(frozen=True, eq=False)
class Legend:
    box: Box
    entries: tuple[Entry, ...]
    title: Line | None
    face: Array
    is_framed: bool

    @property
    def lies_on_data(self) -> bool:
        """Whether bars or areas are right behind its labels, where they can pass for swatches."""
        return not self.is_framed and any(np.ptp(entry.face) > 2 * VIVID for entry in self.entries)

    @property
    def has_shared_swatch(self) -> bool:
        """Whether a label was given its neighbour's swatch, so that its own is unknown."""
        pairs = combinations((entry.swatch for entry in self.entries), 2)
        return any(2 * first.clipped(second).area > first.area for first, second in pairs)


def find_legends(pixels: Array, lines: Sequence[Line], noise: int) -> list[Legend]:
    labels = [part for line in lines if not line.turned for part in _labels(pixels, line)]
    # Text that shows through the frame can make a label be read a second time, in a taller box.
    labels = _joined([one for one in labels if not any(_repeats(one, other) for other in labels)])
    entries = [entry for label in labels if (entry := _entry(pixels, label))]
    entries = [one for at, one in enumerate(entries) if not any(_is_reread(it, one) for it in entries[:at])]
    legends = []
    for group in _groups(entries):
        group = _completed(pixels, group, labels)
        # Data beside a frame can pass for one more entry.
        parts = [group, *(part for part in (group[1:], group[:-1], group[1:-1]) if len(part) > 1)]
        options = (_legend(pixels, part, lines, noise) for part in parts)
        whole = next(options)
        legend = whole if whole.is_framed else next((one for one in options if one.is_framed), whole)
        if legend.is_framed or (len(group) > 1 and _is_orderly(group) and not _is_scribble(pixels, group)):
            legends.append(legend)
    # A framed legend whose columns stand far apart is found once for each.
    legends = list({legend.box: legend for legend in legends}.values())
    return [one for one in legends if not any(_holds(other, one) for other in legends)]


def _legend(pixels: Array, entries: list[Entry], lines: Sequence[Line], noise: int) -> Legend:
    content = Box.around(entry.box for entry in entries)
    height = int(np.median([entry.label.height for entry in entries]))
    above = Box(content.left, content.top - round(1.5 * height), content.right, content.top)
    titles = [line for line in lines if not line.turned and _is_title(line.box, above, height)]
    face = _face(pixels, Box.around(entry.label for entry in entries))
    # The plot's own title stands outside its panel.
    title = next((line for line in titles[::-1] if _is_on(pixels, line.box, face)), None)
    # A JPEG's ripples run on past a strong frame, and are as large as a faint one.
    edges = (3 + noise, 2, 8 * noise) if noise else (3,)
    frames = (_frame(pixels, content, height, title.box if title else content, least) for least in edges)
    frame = next((frame.grown(bool(noise)) for frame in frames if frame), None)
    if frame and title and not frame.touches(title.box):
        title = None
    box = frame or Box.around([content, title.box if title else content]).grown(3)
    return Legend(box.clipped(bounds(pixels)), tuple(entries), title, face, bool(frame))


def _is_orderly(entries: list[Entry]) -> bool:
    """With no frame to go by, most swatches must be strong colours, at one distance from their labels."""
    offsets = np.array([2 * entry.label.left - entry.swatch.left - entry.swatch.right for entry in entries])
    is_placed = np.abs(offsets - np.sort(offsets)[len(offsets) // 2]) <= 1.2 * entries[0].label.height
    is_coloured = [np.ptp(entry.colour) > 1.2 * VIVID for entry in entries]
    sizes = np.array([entry.swatch.size for entry in entries])
    # Markers and whiskers are read as letters.
    if max(len(entry.name) for entry in entries) == 1 and np.ptp(sizes, axis=0).max() > 2:
        return False
    return bool(
        is_placed.mean() > 0.6 and np.mean(is_coloured) >= 0.5 and min(it.swatch.width for it in entries) > 3
    )


def _is_scribble(pixels: Array, entries: list[Entry]) -> bool:
    """Whether the labels are jagged lines, which are read as a few coloured letters."""
    crops = [(pixels[entry.label.slices], entry.face) for entry in entries if len(entry.name) <= 3]
    return len(crops) == len(entries) and all(
        (off_grey(crop, face) > 2 * VIVID).sum() > 0.5 * (distance(crop, face) > 90).sum()
        for crop, face in crops
    )


def _holds(outer: Legend, inner: Legend) -> bool:
    return outer.box.area > inner.box.area == inner.box.clipped(outer.box).area


def _repeats(outer: Line, inner: Line) -> bool:
    return (
        outer.text == inner.text and outer.box.area > inner.box.area < 2 * inner.box.clipped(outer.box).area
    )


def _is_reread(first: Entry, second: Entry) -> bool:
    """A label that data runs behind can be read twice, and differently."""
    is_inside = first.label.clipped(second.label).area > 0.8 * second.label.area
    return first.swatch == second.swatch and is_inside and abs(first.label.width - second.label.width) <= 1


def _face(pixels: Array, box: Box) -> Array:
    return commonest(pixels[box.grown(3).clipped(bounds(pixels)).slices].reshape(-1, 3))


def _labels(pixels: Array, line: Line) -> Iterator[Line]:
    """The line without any swatches that were read as dashes or letters."""
    box = line.box.clipped(bounds(pixels))
    if not box.area:
        return
    face, crop = _face(pixels, box), pixels[box.slices]
    vivid = (off_grey(crop, face) > 2 * VIVID).max(axis=0)
    vivid |= (off_grey(crop, face) > 1.2 * VIVID).mean(axis=0) > 0.6  # a pale swatch is solid at least
    plain = ((distance(crop, face) > 90) & (off_grey(crop, face) < 2 * VIVID)).max(axis=0)
    # A swatch with a dark edge, read as a first letter, is solid colour between two lines.
    for start, end in stretches(off_grey(crop, face)[box.height // 2] > 2 * VIVID)[:1]:
        if start <= 3 and end - start > box.height:
            plain[: end + 3] = False
    is_coloured_text = plain.sum() < box.height / 2 and sum(map(str.isalnum, line.text)) > 2
    # Data behind a label shows between its words, but a swatch needs a wider gap than they leave.
    gaps = [(start, end) for start, end in stretches(~plain) if end - start > box.height or not start]
    drawn = [gap for gap in gaps if vivid[slice(*gap)].sum() > 0.3 * box.height and not is_coloured_text]
    middles = np.array([(left + right) / 2 - box.left for left, right in line.columns])
    for start, end in zip(
        [0, *(end for _, end in drawn)], [*(start for start, _ in drawn), box.width], strict=True
    ):
        indices = np.flatnonzero((middles >= start) & (middles < end)).tolist()
        is_close = indices and indices[0] and start - middles[indices[0] - 1] < 2 * box.height
        if is_close and re.fullmatch(r"[^\WoO0]\w", line.text[indices[0] - 1 : indices[0] + 1]):
            indices.insert(0, indices[0] - 1)  # reading spreads a word's first letter over the gap before it
        if indices and re.fullmatch(r"[^\W\d][a-z]", line.text[indices[-1] : indices[-1] + 2]):
            indices.append(indices[-1] + 1)  # and its last over the gap after it
        while (
            indices
            and line.text[indices[0]] in " -—–_=·•●■□口日*.+"
            and not _is_sign(line.text[indices[0] :])
        ):
            indices.pop(0)
        if text := line.text[indices[0] : indices[-1] + 1].rstrip() if indices else "":
            own = line.span(indices[0], indices[0] + len(text))
            if drawn and plain[start:end].any():
                own = own._replace(
                    left=box.left + start + int(plain[start:end].argmax()),
                    right=min(own.right, box.left + end),
                )
            if own.area:
                yield Line(text, own, line.columns[indices[0] : indices[0] + len(text)])


def _joined(labels: list[Line]) -> list[Line]:
    """The words of one label are sometimes read apart."""
    whole: list[Line] = []
    for label in sorted(labels, key=lambda label: label.box.left):
        box = label.box
        for index, first in enumerate(whole):
            if share_row(first.box, box) and 0 <= box.left - first.box.right < _WORD_GAP * _size(first):
                columns = (*first.columns, (first.box.right, box.left), *label.columns)
                whole[index] = Line(f"{first.text} {label.text}", Box.around([first.box, box]), columns)
                break
        else:
            whole.append(label)
    return sorted(whole, key=lambda label: label.box.top)


def _is_sign(text: str) -> bool:
    return text[0] in "-+." and text[1:2].isdigit()


def _size(label: Line) -> int:
    """Its height if it had tall letters, as "raw" has not."""
    box = label.box
    return max(7, box.height, round(min(1.7 * box.width / len(label.text), 1.5 * box.height)))


def _entry(pixels: Array, label: Line) -> Entry | None:
    box, height = label.box, _size(label)
    middle = (box.top + box.bottom) // 2
    reach, half = round((_WIDEST_GAP + _WIDEST_SWATCH + 1) * height), round(0.35 * height)
    zone = Box(box.left - reach, middle - half, box.left - 1, middle + half + 1).clipped(bounds(pixels))
    if not zone.area:
        return None
    face = _face(pixels, box)
    strength = off_grey(pixels[zone.slices], face).max(axis=0)
    # Data that shows through the legend's frame is fainter than the swatch.
    near = strength[-round((_WIDEST_GAP + 1) * height) :]
    inked = strength > max(VIVID, 0.35 * near.max())
    runs = stretches(inked)
    if not runs or zone.width - runs[-1][1] > _WIDEST_GAP * height:
        return None
    start, end = runs.pop()
    while runs and start - runs[-1][1] < 0.75 * height and end - runs[-1][0] <= _WIDEST_SWATCH * height:
        start = runs.pop()[0]
    if not 3 <= end - start <= _WIDEST_SWATCH * height:
        return None
    return _with_swatch(pixels, label, zone.left + start, zone.left + end, face)


def _with_swatch(pixels: Array, label: Line, left: int, right: int, face: Array) -> Entry | None:
    middle, height = (label.box.top + label.box.bottom) // 2, _size(label)
    half = round(_TALLEST_SWATCH * height / 2) + 1
    zone = Box(left, middle - half, right, middle + half + 1).clipped(bounds(pixels))
    crop = pixels[zone.slices]
    away, vividness = distance(crop, face), off_grey(crop, face)
    core = np.zeros(away.shape, bool)
    core[max(0, middle - zone.top - height // 3) : middle - zone.top + height // 3 + 1] = True
    vivid = vividness > max(VIVID, 0.35 * vividness[core].max())
    inked = vivid if (vivid & core).sum() > 3 else away > _PLAIN_SWATCH
    if (inked & core).sum() <= 3:
        return None
    body = inset(inked | (away > 20), 1 + height // 12) & core
    is_marker = right - left < 1.2 * height  # its middle is small, and its edge may be of another colour
    is_thick = body.sum() >= max(3, (0.1 if is_marker else 0.25) * core.sum())
    if is_thick and inked is vivid and not _is_pale_fill(crop[body], face):
        body &= vividness > VIVID / 2
    if not is_thick or not body.any():
        body = inked & core & (away >= 0.9 * away[inked & core].max())
    colour = commonest(crop[body])
    amounts, beside = along(crop, face, colour)
    own = (beside < 12 + 6 * amounts) & (amounts > 0.3)
    rows = [run for run in stretches(own.any(axis=1)) if (own & core)[run[0] : run[1]].any()]
    if not rows or (rows[-1][1] - rows[0][0] == len(own) and own[[0, -1]].mean(axis=1).min() > 0.5):
        return None  # a bar or an area, which goes on above and below
    own[: rows[0][0]] = own[rows[-1][1] :] = False
    return Entry(label.text, label.box, extent(own).moved(zone.left, zone.top), colour, face)


def _is_pale_fill(colours: Array, face: Array) -> bool:
    """Whether most are one tint, too faint to count as a colour but for the outline around it."""
    usual = commonest(colours)
    is_tinted = np.ptp(usual - face) > VIVID / 4 and distance(usual, face) > VIVID
    return bool(is_tinted and (distance(colours, usual) < 6).mean() > 0.5)


def _groups(entries: list[Entry]) -> list[list[Entry]]:
    groups: list[list[Entry]] = []
    for entry in entries:
        near = [group for group in groups if any(_are_neighbours(entry, other) for other in group)]
        groups = [group for group in groups if group not in near]
        groups.append([*(other for group in near for other in group), entry])
    return groups


def _are_neighbours(first: Entry, second: Entry) -> bool:
    a, b = first.label, second.label
    height = max(a.height, b.height)
    if height > 2 * min(a.height, b.height):
        return False
    if share_row(a, b):
        return 0 < max(first.swatch.left - b.right, second.swatch.left - a.right) < _COLUMN_GAP * height
    # One entry between the two may have a grey swatch, or be misread.
    return abs(a.left - b.left) <= 0.5 * height and abs(a.top - b.top) < 1.6 * _LINE_PITCH * height


def _completed(pixels: Array, group: list[Entry], labels: list[Line]) -> list[Entry]:
    """With the entries whose swatch is grey or crossed by data, in the order of columns and then rows."""
    group = list(group)
    for _ in range(3):
        for label in labels:
            box = label.box
            if any(
                2 * it.label.clipped(box).area > it.label.area or it.label.clipped(box) == box for it in group
            ):
                continue
            for entry in group:
                height, own = max(entry.label.height, box.height), entry.label
                # Its swatch may have been read as a first letter, or data may hide that letter.
                is_under = entry.swatch.left - height < box.left < own.left + height < box.right + height / 2
                is_under &= abs(own.top - box.top) < _LINE_PITCH * height and not share_row(own, box)
                gap = max(box.left - own.right, entry.swatch.left - box.right)
                is_beside = (
                    share_row(own, box)
                    and 2 * height
                    < gap + (own.left - entry.swatch.left) * (box.left < own.left)
                    < _COLUMN_GAP * height
                )
                swatch = entry.swatch.moved(box.left - own.left if is_beside else 0, 0)
                if (is_under or is_beside) and swatch.left >= 0:
                    placed = _starting_at(label, own.left) if is_under else label
                    new = _with_swatch(pixels, placed, swatch.left, swatch.right, _face(pixels, own))
                    if len(label.text) - len(placed.text) > _MOST_MISREAD:
                        continue  # a title that starts further left
                    if new and (is_under or np.allclose(new.swatch.size, entry.swatch.size, atol=2)):
                        group.append(new)
                        break
    height = max(entry.label.height for entry in group)
    lefts = sorted(entry.label.left for entry in group)

    def place(entry: Entry) -> tuple[int, int]:
        return next(left for left in lefts if entry.label.left - left <= height), entry.label.top

    return [_in_column(pixels, entry, group) for entry in sorted(group, key=place)]


def _starting_at(label: Line, left: int) -> Line:
    """The label in a column whose labels start at `left`, without what was read before that."""
    if abs(label.box.left - left) <= 0.4 * label.box.height:
        return label
    first = sum(right < left - label.box.height / 2 for _, right in label.columns)
    text = label.text[first:].lstrip() or label.text
    return Line(text, label.box._replace(left=left), label.columns[-len(text) :])


def _in_column(pixels: Array, entry: Entry, group: list[Entry]) -> Entry:
    """Swatches in a column share their middle. One that does not is a piece of the data."""
    column = [
        other.swatch for other in group if abs(other.label.left - entry.label.left) < entry.label.height
    ]
    left, right = (
        int(np.median(edges)) for edges in zip(*((box.left, box.right) for box in column), strict=True)
    )
    if len(column) == 2:  # data can reach a swatch only from the far side of its label
        left, _, right, _ = max(column, key=lambda box: box.right)
    if abs(entry.swatch.left + entry.swatch.right - left - right) < entry.label.height / 2:
        return entry
    label = Line(entry.name, entry.label, ())
    return _with_swatch(pixels, label, left, right, _face(pixels, entry.label)) or entry


def _is_on(pixels: Array, box: Box, face: Array) -> bool:
    """Whether it stands on that face, or on data that shows through it."""
    own = _face(pixels, box)
    return bool(distance(own, face) < _SAME_FACE or np.ptp(own) > np.ptp(face) + _SAME_FACE)


def _is_title(box: Box, above: Box, height: int) -> bool:
    is_centred = abs(box.left + box.right - above.left - above.right) < 3 * height
    is_placed = above.top < box.bottom <= above.bottom + 1 and box.height < 1.7 * height
    return (
        is_placed
        and (is_centred or -2 * height < box.left - above.left < height)
        and box.width < 2 * above.width
    )


def _frame(pixels: Array, content: Box, height: int, title: Box, least: int) -> Box | None:
    """Its sides are the straight edges that span the entries and then end, as grid lines and axes do not."""
    padding = round(_PADDING * height)
    most = Box.around([content, title]).grown(padding)
    area = most.grown(height).clipped(bounds(pixels))
    crop = pixels[area.slices]
    content, most = (box.moved(-area.left, -area.top) for box in (content, most))
    level = _sides(crop, content, most, least)
    upright = _sides(crop.swapaxes(0, 1), _transposed(content), _transposed(most), least)
    edges = [
        _nearest([side.top for side in level if side.top <= content.top], -1, height),
        _nearest([side.top for side in upright if side.top <= content.left], -1, height),
        _nearest([side.bottom for side in level if side.top > content.top], 1, height),
        _nearest([side.bottom for side in upright if side.top > content.left], 1, height),
    ]
    if edges.count(None) > 1:
        return None
    # A side that a grid line or data hides is where its neighbours end, past the rounded corner.
    ends = [max(side.left for side in upright), max(side.left for side in level)]
    ends += [min(side.right for side in upright), min(side.right for side in level)]
    top, left, bottom, right = (
        end + sign * (height // 6) if edge is None else edge
        for edge, end, sign in zip(edges, ends, (-1, -1, 1, 1), strict=True)
    )
    return Box(left, top, right, bottom).moved(area.left, area.top)


def _nearest(edges: list[int], outwards: int, height: int) -> int | None:
    """The outer edge of the nearest line."""
    if not edges:
        return None
    first = min(outwards * edge for edge in edges)
    return outwards * max(outwards * edge for edge in edges if outwards * edge - first <= 2 + height // 5)


def _sides(crop: Array, content: Box, most: Box, least: int) -> list[Box]:
    edges = eroded(dilated(distance(crop[1:], crop[:-1]) > least, 1, 0), 1, 0)
    found = []
    for row in np.flatnonzero(edges[:, content.left : content.right].all(axis=1)).tolist():
        left, right = next(run for run in stretches(edges[row]) if run[0] <= content.left < run[1])
        is_above = row < content.top
        is_near = most.left <= left and right <= most.right and most.top <= row < most.bottom
        is_stem = abs(row - content.bottom) <= 1 and right - left <= content.width + 2  # of a last letter
        if is_near and not is_stem and (is_above or row >= content.bottom - 1):
            found.append(Box(left, row + is_above, right, row + is_above + 1))
    return found


def _transposed(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)
