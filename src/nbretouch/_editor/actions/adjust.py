"""Light, colour and sharpness, of the whole picture or of a part of it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from nbretouch._imaging.pixels import Array

from ..language.clauses import Step
from ..page import Page
from ..painting import tones
from ..painting.mattes import blended
from ..refusal import refusal
from .backgrounds import foreground
from .charts import spread_in_brightness
from .paste import put_back
from .recolour import shade
from .things import matte_of, name_things

_VISION_WORDS = {"prot": "protanopia", "trit": "tritanopia", "blue": "tritanopia"}
_VISION_WORDS |= {"achr": "achromatopsia", "tota": "achromatopsia"}
_USUAL_CHANGE = 0.2
_SHARPENING, _SATURATING = 5, 1.5
"""The eye needs more of these than of brightness before it sees "a bit" or "a lot"."""
_ENHANCED_COLOUR = 0.12

Change = Callable[[Array], Array]


def greyscale(page: Page, step: Step) -> str:
    if page.means_workspace(step.target) and page.region is None and page.alpha is None:
        spread_in_brightness(page)
    return f"made {apply(page, step, tones.greyed)} greyscale"


def sepia(page: Page, step: Step) -> str:
    return f"made {apply(page, step, tones.sepia)} sepia"


def brightness(page: Page, step: Step) -> str:
    change = _change(step)
    verb = "darkened" if change < 0 else "brightened"
    if step.target.kind in ("any", "control", "text", "title") or page.refers_back(step.target):
        with page.as_seen():
            nodes = page.find(step.target)
            if nodes[0].kind not in ("object", "picture", "page"):
                shade(page, nodes, min(change, 1))
                return f"{verb} {page.name(nodes)} by {abs(change):.0%}"
    return f"{verb} {apply(page, step, partial(tones.brightened, change=change))} by {abs(change):.0%}"


def contrast(page: Page, step: Step) -> str:
    change = _change(step)
    return _summary("contrast", apply(page, step, partial(tones.contrasted, change=change)), change)


def saturation(page: Page, step: Step) -> str:
    change = _change(step)
    if step.amount is None:
        change *= _SATURATING
    return _summary("saturation", apply(page, step, partial(tones.saturated, change=change)), change)


def warmth(page: Page, step: Step) -> str:
    change = _change(step)
    return _summary("warmth", apply(page, step, partial(tones.warmed, change=change)), change)


def sharpen(page: Page, step: Step) -> str:
    strength = _SHARPENING * _change(step)
    return f"sharpened {apply(page, step, partial(tones.sharpened, strength=strength, side=page.side))}"


def enhance(page: Page, step: Step) -> str:
    counted = page.region if page.alpha is None else page.alpha > 127
    if page.region is not None and counted is not None:
        counted = counted & page.region
    if counted is not None and not counted.any():
        raise refusal("There are no opaque pixels to measure.")
    sample = tones.sample_of(page.pixels, counted, 200_000)

    def enhanced(pixels: Array) -> Array:
        levelled = tones.levelled(pixels, sample)
        return levelled if step.option else tones.saturated(levelled, _ENHANCED_COLOUR)

    return f"set the levels of {apply(page, step, enhanced)}{'' if step.option else ' and raised its colour'}"


def simulate_vision(page: Page, step: Step) -> str:
    name = _VISION_WORDS.get(step.option[:4], "deuteranopia")
    return f"simulated {name} on {apply(page, step, partial(tones.as_seen_with, vision=name))}"


def apply(page: Page, step: Step, change: Change) -> str:
    """Changes what the step is about, and returns its name."""
    if page.means_workspace(step.target):
        area = page.pixels[page.workspace.slices]
        area[:] = change(np.ascontiguousarray(area))
        return "the picture" if page.region is None else "the region"
    if step.target.kind == "background":
        kept = foreground(page).alpha_in(page.frame)
        page.pixels[:] = blended(change(page.pixels.copy()), page.pixels, kept)
        return "the background"
    with page.as_seen():
        nodes = page.find(step.target)
        matte = matte_of(page, nodes) if nodes[0].kind == "object" else None
    if matte:
        area = page.pixels[matte.box.slices]
        area[:] = blended(area, change(area.copy()), matte.alpha)
        return name_things(nodes)
    for node in nodes:
        area = page.pixels[node.box.grown(node.kind == "text").clipped(page.frame).slices]
        area[:] = change(np.ascontiguousarray(area))
        if node.kind in ("picture", "page"):
            put_back(page, node)
    return page.name(nodes)


def _summary(quality: str, what: str, change: float) -> str:
    return f"{'lowered' if change < 0 else 'raised'} the {quality} of {what} by {abs(change):.0%}"


def _change(step: Step) -> float:
    amount = _USUAL_CHANGE if step.amount is None else step.amount
    change = amount - 1 if step.option == "to" else -amount if step.is_less else amount
    if not -1 <= change <= 5:
        raise refusal(f"A change of {change:+.0%} is out of range.", "Stay between -100% and +500%.")
    return change
