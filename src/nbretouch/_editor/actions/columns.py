"""Removing and reordering the columns of a table.

Rules and stripes run right across a table, so its columns can be cut apart and set side by side again.
"""

from collections.abc import Sequence

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._core.trace import Move
from nbretouch._imaging.shades import median_colour
from nbretouch._vision.query.targets import Target
from nbretouch._vision.scene.columns import Column, Table, columns_named
from nbretouch._vision.scene.nodes import Text

from ..language.clauses import Step
from ..page import Page
from ..painting.repaint import repaint_ground
from ..refusal import refusal
from .arrange import side_of
from .recolour import recolour as recolour_element


def remove(page: Page, step: Step) -> str:
    gone = _columns(page, step.target)
    if step.operation.name == "hide":
        page.report(hidden=[column.box for column in gone])
    for table in dict.fromkeys(column.table for column in gone):
        kept = [column for column in table.columns if column not in gone]
        if not kept:
            raise refusal("That would leave the table with no column.", "Remove the table instead.")
        _lay_out(page, table, kept)
    page.subjects = []
    return f"removed {page.name(gone)}"


def swap(page: Page, step: Step) -> str:
    named = _columns(page, step.target) + (_columns(page, step.other) if step.other else [])
    if len(named) != 2 or named[0].table is not named[1].table:
        raise refusal("Two columns of one table are needed for a swap.")
    table, others = named[0].table, dict(zip(named, named[::-1], strict=True))
    _lay_out(page, table, [others.get(column, column) for column in table.columns])
    return "swapped 2 columns"


def move(page: Page, step: Step) -> str:
    others = page.find(step.other) if step.other else []
    anchors = [node for node in others if isinstance(node, Column)]
    anchors += columns_named(page.scene, [node for node in others if isinstance(node, Text)])
    moved = _columns(page, step.target)
    table = moved[0].table
    rest = [column for column in table.columns if column not in moved]
    way = step.slots.get("corner") or side_of(step.slots.get("relation", ""))
    if anchors and anchors[0] in rest and way in ("left", "right", "near"):
        index = rest.index(anchors[0]) + (way != "left")
    elif not others and way in ("left", "first", "start", "front", "beginning", "right", "last", "end"):
        index = len(rest) if way in ("right", "last", "end") else 0
    else:
        raise refusal("A column can go before or after another, or to the start or the end.")
    _lay_out(page, table, [*rest[:index], *moved, *rest[index:]])
    return f"moved {page.name(moved)}"


def recolour(page: Page, step: Step) -> str:
    """Its ground takes the colour, row by row, since stripes differ. Its values are recoloured as text."""
    assert step.colour
    if page.find(step.target)[0].kind != "column":
        return recolour_element(page, step)
    columns, scene = _columns(page, step.target), page.scene
    for column in columns:
        for band in column.table.bands:
            crop = page.pixels[band.clipped(column.box).slices]
            new, inside = np.array(step.colour.rgb, np.float32), np.ones(crop.shape[:2], bool)
            crop[:] = repaint_ground(crop, inside, median_colour(crop), new, scene.unit, scene.noise)
    return f"made {page.name(columns)} {step.colour.name}"


def refuse(page: Page, step: Step) -> str:
    raise refusal(
        "A column can be removed, hidden, moved, recoloured or renamed, but not reshaped or copied."
    )


def _columns(page: Page, target: Target) -> list[Column]:
    nodes = page.find(target)
    columns = [node for node in nodes if isinstance(node, Column)]
    if len(columns) < len(nodes):
        raise refusal(f"“{target.phrase}” is not all columns.", "Give each a clause of its own.")
    return columns


def _lay_out(page: Page, table: Table, columns: Sequence[Column]) -> None:
    """They share what room is left over, as a browser would share it."""
    whole = Box.around(column.box for column in table.columns)
    widths = np.cumsum([0, *(column.box.width for column in columns)])
    starts = whole.left + np.rint(widths * whole.width / widths[-1]).astype(int)
    sources: list[int] = []
    moves = []
    for column, width in zip(columns, np.diff(starts).tolist(), strict=True):
        box, slack = column.box, column.slack
        moves.append(Move.onto(box, box.moved(whole.left + len(sources) - box.left, 0)))
        sources += [*range(box.left, slack), *[slack] * (width - box.width), *range(slack, box.right)]
    rows = slice(whole.top, whole.bottom)
    for layer in (page.pixels, page.alpha):
        if layer is not None:
            layer[whole.slices] = layer[rows][:, sources]
    page.report(moves, [whole])
    page.subjects = []
