"""Where one box is from another, in the terms that a phrase uses."""

from nbretouch._core.geometry import Box

from .holders import remoteness
from .stacks import gap, middle

_OVER_HALF = 0.1
_SIDES = {
    "left": (0, -1),
    "right": (0, 1),
    "top": (1, -1),
    "upper": (1, -1),
    "bottom": (1, 1),
    "lower": (1, 1),
}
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


def is_towards(box: Box, pick: str, frame: Box, is_alone: bool) -> bool:
    """Whether it is in that corner's quarter of the picture. One side only compares, if there is a choice."""
    words = pick.replace("-", " ").split()
    sides = [_SIDES[word] for word in words if word in _SIDES and (is_alone or len(words) > 1)]
    return all(sign * (middle(box, axis) / frame.size[axis] - 0.5) > -_OVER_HALF for axis, sign in sides)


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
    scores["corner"] = min(box.left, frame.right - box.right) + min(box.top, frame.bottom - box.bottom)
    return sum(score for name, score in scores.items() if name in pick)
