"""New corners for an element that has been lifted, with its border and shadow."""

from dataclasses import replace

import numpy as np

from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import mix, rounded
from nbretouch._vision.scene.box_shadow import BoxShadow
from nbretouch._vision.scene.ground import inpaint
from nbretouch._vision.scene.outline import Outline, cover

from .cutouts import Cutout


def with_corners(cutout: Cutout, old: Outline, shadow: BoxShadow | None, radius: float) -> Cutout:
    """Redraws the corners from the fill, and from the border and any ring along the straight sides."""
    layer, box, area = cutout.layer.copy(), cutout.box, bounds(cutout.layer)
    before, after = (
        replace(old, edges=tuple(box), radii=tuple(min(each, min(box.size) / 2) for each in radii))
        for radii in (old.radii, (radius,) * 4)
    )
    if shadow:  # it is taken off, and cast anew
        layer -= shadow.layer(before, area) * cover(-before.depth(area))[..., None]
    bare = layer.copy()
    reach = int(np.ceil(max(*before.radii, *after.radii)))
    middle_x, middle_y = (box.left + box.right) // 2, (box.top + box.bottom) // 2
    for turn in (np.s_[::1, ::1], np.s_[::1, ::-1], np.s_[::-1, ::-1], np.s_[::-1, ::1]):
        view = layer[turn]
        left = box.left if turn[1].step > 0 else area.right - box.right
        top = box.top if turn[0].step > 0 else area.bottom - box.bottom
        corner = np.s_[: top + min(reach, box.height // 2 + 1), : left + min(reach, box.width // 2 + 1)]
        wider = np.s_[: corner[0].stop + 4, : corner[1].stop + 4]
        depth = after.depth(area)[turn][corner]
        is_sound = before.depth(area)[turn][wider] > old.border_width + 2
        is_sound &= view[wider][..., 3] > 254
        fill = inpaint(rounded(view[wider][..., :3]), ~is_sound) if is_sound.any() else view[wider][..., :3]
        fill = np.where(is_sound[..., None], view[wider][..., :3], fill)[corner]
        profiles = bare[:, middle_x][turn[0]][:top], bare[middle_y][turn[1]][:left]
        above, beside = (_sampled(profile, depth) for profile in profiles)
        rows, columns = np.ogrid[corner]
        up, out = np.maximum(top + reach - rows, 0) ** 2, np.maximum(left + reach - columns, 0) ** 2
        drawn = mix(beside, above, up / (up + out + 1e-6))
        opaque = np.full(depth.shape, 255)
        if old.border is not None:
            drawn = mix(drawn, np.append(old.border, 255), cover(depth))
        drawn = mix(drawn, np.dstack([fill, opaque]), cover(depth - old.border_width))
        view[corner] = drawn
    if shadow:
        layer += shadow.layer(after, area) * cover(-after.depth(area))[..., None]
    return Cutout(layer, box)


def _sampled(ring: Array, depth: Array) -> Array:
    """`ring` runs inwards up to an edge. Returns it at each of these depths."""
    if not len(ring):
        return np.zeros((*depth.shape, 4), np.float32)
    places = np.arange(-len(ring), 0) + 0.5
    return np.dstack([np.interp(depth, places, channel, left=0) for channel in ring.T]).astype(np.float32)
