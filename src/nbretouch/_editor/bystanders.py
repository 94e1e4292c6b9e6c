"""A last look after a change of layout: words that were not moved or removed must still be there."""

from collections.abc import Sequence

from nbretouch._core.trace import Rearrangement
from nbretouch._imaging.pixels import Pixels
from nbretouch._imaging.shades import distance
from nbretouch._vision.scene.scene import Scene

from .refusal import refusal

_CHANGED, _MOST_LOST = 60, 0.12  # levels, and a share of the words' box
_SHORTEST = 3  # letters; fewer are often an icon


def check_bystanders(before: Scene, after: Pixels, trace: Sequence[Rearrangement]) -> None:
    """A list or a card that was made out wrongly shows itself by running over its neighbours."""
    moved = [move.area for step in trace for move in step.moves]
    if not moved or before.source.shape != after.shape:
        return
    meant = moved + [box for step in trace for box in step.cleared]
    for text in before.root.texts:
        box = text.rough_box.clipped(before.frame)
        if len(text.text) < _SHORTEST or any(box.touches(area) for area in meant):
            continue
        change = distance(after[box.slices][..., :3], before.source[box.slices][..., :3])
        if (change > _CHANGED).mean() > _MOST_LOST:
            raise refusal("That would cover other text.", "Move or remove that first.")
