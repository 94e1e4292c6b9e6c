"""Where one box is from another, in the terms that a phrase uses."""

from nbretouch._core.geometry import Box

from .holders import remoteness
from .stacks import gap, middle

_OVER_HALF = 0.04
_CLOSE = 3  # units, the height of ordinary text


def holds_most(outer: Box, inner: Box) -> bool:
    return outer.clipped(inner).area > inner.area / 2


def overlap(first: Box, second: Box) -> float:
    return first.clipped(second).area / max(1, Box.around([first, second]).area)


def lies(box: Box, anchor: Box, relation: str) -> bool:
    if holds_most(box, anchor) or holds_most(anchor, box):
        return relation in ("near", "in") and overlap(box, anchor) < 0.5 and box.area < anchor.area
    axis, sign = {"left": (0, -1), "right": (0, 1), "above": (1, -1), "below": (1, 1)}.get(relation, (0, 0))
    return not sign or (sign * (middle(box, axis) - middle(anchor, axis)) > 0 and gap(box, anchor, axis) > -4)


def is_in_reach(box: Box, anchor: Box, unit: int) -> bool:
    """In its row or its column, or else close by."""
    across, down = gap(box, anchor, 0), gap(box, anchor, 1)
    return min(across, down) < 0 or max(across, down) < _CLOSE * unit


def is_towards(box: Box, pick: str, frame: Box) -> bool:
    """Whether it is in the quarter of the picture that has that corner. Other picks only compare."""
    if len(pick.replace("-", " ").split()) < 2:
        return True
    across, down = (middle(box, axis) / frame.size[axis] - 0.5 for axis in (0, 1))
    is_high = pick.startswith(("top", "upper"))
    return (down if is_high else -down) < _OVER_HALF and (across if "left" in pick else -across) < _OVER_HALF


def distance_along(box: Box, anchor: Box, relation: str) -> float:
    """Being out of line counts for more than being far along it."""
    along = int(relation in ("above", "below"))
    astray = abs(middle(box, 1 - along) - middle(anchor, 1 - along))
    return (
        max(0, gap(box, anchor, along))
        + 8 * max(0, gap(box, anchor, 1 - along))
        + (0.1 if along else 4) * astray
    )


def rank_by(box: Box, pick: str, frame: Box) -> float:
    scores = {"top": box.top, "upper": box.top, "bottom": -box.bottom, "lower": -box.bottom}
    scores |= {"left": box.left, "right": -box.right, "middle": round(remoteness(box, frame, 1))}
    scores |= {"largest": -round(2 * box.area**0.5), "smallest": round(2 * box.area**0.5)}
    return sum(score for name, score in scores.items() if name in pick)
