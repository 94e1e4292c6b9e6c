"""Progress bars and sliders: a thin track that has a strong, flat colour from its left end on."""

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import components, stretches
from nbretouch._imaging.shades import distance, median_colour, saturation

from .nodes import Node, in_order
from .scene import Scene

_THICKEST, _SHORTEST = 2, 4  # units
_LARGEST_KNOB = 3.5  # units
_VIVID, _OFF_GROUND, _FLAT = 50, 5, 30  # levels
_FULL = 10  # times as long as thick, from which it needs no empty part to be known


def meters_in(scene: Scene) -> list[Node]:
    return scene.measured(_meters)


def _meters(scene: Scene) -> list[Node]:
    fills = components(saturation(scene.pixels) > _VIVID)[1]
    thin = (box for box in fills if 2 < box.height < min(_LARGEST_KNOB * scene.unit, box.width / 1.5))
    meters = list(filter(None, (_meter(scene, box) for box in thin)))
    for box in fills:  # in a column of them, one may be all but full, or all but empty
        alike = (
            it for it in meters if abs(it.box.height - box.height) <= 1 and _is_in_column(scene, it, box)
        )
        if (model := next(alike, None)) and not any(it.box.touches(box) for it in meters):
            meters.append(Node("bar", box._replace(right=box.left + model.box.width), colour=model.colour))
            meters[-1].parent = scene.holder(box)
    return in_order(meters)


def _is_in_column(scene: Scene, meter: Node, fill: Box) -> bool:
    if abs(meter.box.left - fill.left) > scene.unit or fill.width > meter.box.width + 1:
        return False
    return meter.colour is not None and bool(
        distance(median_colour(scene.pixels[fill.slices]), meter.colour) < _FLAT
    )


def _meter(scene: Scene, fill: Box) -> Node | None:
    pixels, y = scene.pixels, (fill.top + fill.bottom) // 2
    along = pixels[y, fill.left + 1 : fill.right - 1]
    colour, holder = median_colour(along), scene.holder(fill)
    is_worded = any(line.box.clipped(fill).area > fill.area / 8 for line in scene.lines)
    is_edge = (
        holder.parent and abs(fill.width - holder.rough_box.width) < 6 < holder.rough_box.height - fill.height
    )
    if is_worded or is_edge or fill.top < 4 or (distance(along, colour) < _FLAT).mean() < 0.8:
        return None
    if distance(median_colour(pixels[fill.top - 3, fill.left : fill.right]), colour) < _VIVID:
        return None  # a streak in a photograph
    thickness = int((saturation(pixels[fill.top : fill.bottom, fill.left + fill.width // 4]) > _VIVID).sum())
    band, ground = pixels[fill.top : fill.bottom, fill.right :], pixels[fill.top - 4, fill.right :]
    is_track = (distance(band, ground) > _OFF_GROUND).max(axis=0, initial=False)
    empty = next((end for start, end in stretches(is_track) if start < 3), 0)
    box = fill._replace(right=fill.right + empty)
    is_long = box.width > _SHORTEST * scene.unit and (empty > thickness or box.width > _FULL * thickness)
    if not is_long or not 2 < thickness < _THICKEST * scene.unit:
        return None
    meter = Node("bar", box, colour=np.asarray(colour))
    meter.parent = holder
    return meter
