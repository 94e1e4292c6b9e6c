"""Taking a count or a dot off an icon, whose hidden corner is then drawn from the one opposite."""

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import dilated, extent, filled, outlines
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import close_to, distance, median_colour, saturation
from nbretouch._vision.scene.nodes import Node
from nbretouch._vision.scene.stacks import middle, siblings

from ..page import Page

_VIVID, _INK, _SAME_FILL = 90, 12, 90  # levels
_MOSTLY = 0.9


def _icon_under(badge: Node) -> Node | None:
    box = badge.rough_box
    if badge.colour is None or saturation(badge.colour) < _VIVID or len(badge.text) > 3:
        return None
    icons = [badge.parent] if badge.parent and badge.parent.kind == "icon" else siblings(badge)
    return next(
        (
            it
            for it in icons
            if it.kind == "icon"
            and it.rough_box.touches(box.grown(box.height // 3))
            and middle(it.rough_box, 0) < middle(box, 0) < it.rough_box.right + box.width
            and middle(it.rough_box, 1) > middle(box, 1)
            and it.rough_box.height < 4 * box.height
        ),
        None,
    )


def take_off_icon(page: Page, badge: Node) -> bool:
    """False, with nothing done, if it is on none."""
    if not (icon := _icon_under(badge)):
        return False
    area = Box.around([icon.rough_box, badge.box]).grown(2 + badge.box.height // 3).clipped(page.frame)
    crop = page.pixels[area.slices]
    assert badge.colour is not None
    is_fill = close_to(crop, badge.colour, _SAME_FILL) & (saturation(crop) > _VIVID / 2)
    own = [cv2.convexHull(shape) for shape in outlines(is_fill)]
    hole = dilated(filled(own, bounds(crop)), 1)
    ground = median_colour(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]]))
    bare = np.where(hole[..., None], ground, crop).astype(np.uint8)
    inked = distance(bare, ground) > _INK + page.scene.noise
    page.erase(area, hole, _mirrored(bare, inked, hole))
    page.report(cleared=[badge.box])
    return True


def _mirrored(bare: Array, inked: Array, hole: Array) -> Array:
    """Only where what shows of the icon is alike on both sides."""
    foot = inked[extent(hole).bottom :]
    if not foot.any():
        return bare
    own = extent(foot)
    opposite = (own.left + own.right - 1 - np.arange(hole.shape[1])).clip(0, hole.shape[1] - 1)
    is_alike = dilated(foot, 1)[:, opposite][foot].mean() > _MOSTLY
    return np.asarray(bare[:, opposite]) if is_alike else bare
