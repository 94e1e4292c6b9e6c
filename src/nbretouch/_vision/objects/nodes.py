"""The scene's objects."""

import re
from functools import cached_property

from nbretouch._core.errors import InvalidRequestError
from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import Array, bounds

from ..query.targets import Query
from ..scene.nodes import Node
from ..scene.scene import Scene
from .faces import Face, find_faces
from .outlines import Group
from .patches import is_photograph, photographs
from .things import find_subject, find_things
from .vocabulary import OWNED, is_plural
from .weights import MISSING, is_installed, require

__all__ = ["MISSING", "answer", "is_installed"]

_SUBJECT = re.compile(r"(?:main )?(?:subject|object|product)s?|foreground")
_FACES = re.compile(
    r"(?:(?:human|people['’]s|everyone['’]s|their|his|her) )?faces?(?: of (?:all )?(?:the )?people)?"
)
_OF_AN_INTERFACE = re.compile(
    r"\b(?:button|badge|icon|tab|link|label|field|menu|header|heading|title|footer|row|column|legend|axis"
    r"|text)s?$"
)


_RIVAL = 0.72
"""Beside the surest thing of a name, another must be this sure to make "the cup" unclear."""
_LEAST_OF_PICTURE = 0.01
"""Looking for a thing takes seconds, which a page's avatars are not worth."""


class _Background(Node):
    def __init__(self, rgb: Array) -> None:
        super().__init__("background", bounds(rgb), text="background")
        self._rgb = rgb

    @cached_property
    def mask(self) -> Array:
        if not (things := find_subject(self._rgb)):
            raise InvalidRequestError(
                "No subject stands out from the background.", "Name a thing, or give a box."
            )
        return ~Group(things, "").mask_in(self.box)


def answer(scene: Scene, query: Query) -> list[Node]:
    """But for faces, no model is fetched or run for a picture that holds no photograph.

    Without the extra a photograph raises, since an empty answer would say that the thing is not there.
    """
    name, rgb = query.noun, scene.pixels
    if _OF_AN_INTERFACE.search(name):
        return []
    if _FACES.fullmatch(name):
        return [Face(box) for box in find_faces(rgb)]
    if name == "background":
        return [_Background(rgb.copy())] if is_photograph(rgb) else []
    areas = photographs(rgb)
    has_one = any(box.area > _LEAST_OF_PICTURE * scene.frame.area for box in areas)
    if not has_one or not (is_installed() or is_photograph(rgb)):
        return []
    require(f"No text there reads “{name}”, and finding it as a thing")
    if (owned := OWNED.fullmatch(name)) and _FACES.fullmatch(owned[2]):
        owners, faces = find_things(rgb, owned[1]), map(Face, find_faces(rgb))
        return [face for face in faces if any(owner.mask_in(face.box).mean() > 0.4 for owner in owners)]
    if _SUBJECT.fullmatch(name):
        things = find_subject(rgb)
        return [Group(things, "subject")] if things else []
    # The detector was taught on photographs, and sees books and boxes in any card.
    things = [thing for thing in find_things(rgb, name) if _is_among(thing.rough_box, areas)]
    if query.every or query.pick is not None or is_plural(name):
        return [*things]
    return [thing for thing in things if thing.sighting.score >= _RIVAL * things[0].sighting.score]


def _is_among(box: Box, areas: list[Box]) -> bool:
    return 4 * sum(box.clipped(area).area for area in areas) > box.area
