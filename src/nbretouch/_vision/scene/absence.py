"""Why a phrase fits nothing, and what comes nearest."""

from dataclasses import replace
from typing import TYPE_CHECKING

from nbretouch._core.errors import InvalidRequestError
from nbretouch._imaging.masks import extent

from ..query.targets import Query, Target
from ..text import Line, require_readable
from .kinds import sensitive_boxes
from .matching import nearest_text
from .scene import CONTRIBUTORS, Scene, contributor

if TYPE_CHECKING:
    from .selecting import Search


def not_found(search: "Search", target: Target) -> InvalidRequestError:
    place = "picture" if search.region is None else "region"
    visible = [query for query in target.readings if query.kind not in CONTRIBUTORS and not query.is_values]
    for query in visible:
        is_there = query.text and search.matches(query.text, is_misread=False)
        if query.anchor and (is_there or not query.text) and not search.candidates(query.anchor):
            return not_found(replace(search, region=None), query.anchor)
        if is_there and query.colour:
            return InvalidRequestError(
                f"“{target.phrase}” is there, but not in that colour.", "Name it by its text alone."
            )
        if is_there and query.noun:
            return InvalidRequestError(
                f"The text is there, but no {query.noun} could be made out for “{target.phrase}”.",
                "Give it as a region.",
            )
    texts = [query.text for query in visible if query.text and not query.anchor]
    is_drawn = any(query.kind in ("icon", "image") for query in visible)
    if not texts or is_drawn or any(not query.text for query in visible):
        return InvalidRequestError(
            f"“{target.phrase}” could not be found in the {place}.",
            'Name it by its text or its place, as in "the icon at the top right", or give a region.',
        )
    text = min(texts, key=len)
    require_readable(text)
    area = search.scene.frame if search.region is None else extent(search.region)
    lines = [line for line in search.scene.lines if line.box.touches(area)]
    hint = _nearest(search.scene, lines, text)
    thing = target.readings[-1] if target.readings else Query()
    if thing.kind == "object" and text.islower() and not hint:
        objects = contributor("object")
        return InvalidRequestError(
            f"“{target.phrase}” was not found in the {place}, as text or as a thing.",
            "" if objects.is_installed() else objects.MISSING,
        )
    unread = "" if lines else " No text could be read there."
    return InvalidRequestError(f'The text "{text}" was not found in the {place}.{hint}{unread}', private=hint)


def _nearest(scene: Scene, lines: list[Line], text: str) -> str:
    """A sentence that quotes the picture, but never a secret in it."""
    secrets = sensitive_boxes(scene.source, "secret") if nearest_text(lines, text) else []
    harmless = [
        line
        for line in lines
        if not any(
            line.box.touches(box) and line.box.clipped(box).height > line.box.height / 3 for box in secrets
        )
    ]
    nearest = nearest_text(harmless, text)
    return f' The nearest match is "{nearest.text}" at {tuple(nearest.box)}.' if nearest else ""
