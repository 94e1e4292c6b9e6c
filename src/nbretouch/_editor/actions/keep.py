"""Holding the other clauses to "but keep the logo as it is"."""

from nbretouch._imaging.shades import distance

from ..language.clauses import Step
from ..page import Page
from ..refusal import refusal

_SEEN = 12  # levels
_MOST_CHANGED = 0.3  # of its middle, since its box has some of the ground too


def keep(page: Page, step: Step) -> None:
    """Called before any other clause, on the picture as it was given."""
    middles = [node.box.grown(-min(node.box.size) // 6) for node in page.find(step.target, every=True)]
    before, page.subjects = page.pixels.copy(), []

    def check() -> None:
        if page.pixels.shape != before.shape or any(
            (distance(page.pixels[box.slices], before[box.slices]) > _SEEN).mean() > _MOST_CHANGED
            for box in middles
        ):
            raise refusal(f"That would change “{step.target.phrase}” too.", "Name only what should change.")

    page.checks.append(check)
