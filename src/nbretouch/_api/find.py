"""`find`: what a picture shows, as elements that can be given as `region`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

from nbretouch._core.covers import Cover, boxes_of
from nbretouch._core.errors import InvalidRequestError
from nbretouch._core.settings import require_enabled
from nbretouch._core.wording import counted, plain
from nbretouch._pipeline.covers import covered_words, covers_in, texts_under
from nbretouch._pipeline.request import edit_request
from nbretouch._views import markup
from nbretouch._views.outlines import outlined

if TYPE_CHECKING:
    from nbretouch._imaging.pixels import Pixels
    from nbretouch._vision.scene.elements import Element

_LONGEST_PHRASE = 500  # characters
_MOST_LISTED = 200


def find(source: object, what: str | None = None) -> "Elements":
    """Find the elements of a picture, on this machine. Nothing is sent.

    They come best first, and there are none if nothing fits. A notebook shows them outlined and numbered.

    source: Any picture that `edit` takes.
    what: A phrase as in a prompt or `region`, such as "the Sign up button". Without it, every element.
    """
    from nbretouch._vision.scene.elements import find_elements

    require_enabled()
    if what is not None and not (isinstance(what, str) and 0 < len(what.strip()) <= _LONGEST_PHRASE):
        raise InvalidRequestError(
            f"`what` must be a phrase of 1 to {_LONGEST_PHRASE} characters.",
            'Give one such as "the Sign up button", or leave it out to get every element.',
        )
    request = edit_request(source, "find", {})
    pixels = request.source.decode().pixels
    covers = covers_in(request, 1, pixels)
    return Elements(find_elements(pixels, what, boxes_of(covers)), pixels, covers)


class Elements(Sequence["Element"]):
    """What `find` gives back. Where it is shown, covered text stays covered."""

    def __init__(self, elements: Sequence["Element"], pixels: "Pixels", covers: Sequence[Cover]) -> None:
        self._elements, self._pixels, self._covers = list(elements), pixels, covers

    @overload
    def __getitem__(self, index: int) -> "Element": ...
    @overload
    def __getitem__(self, index: slice) -> "Elements": ...
    def __getitem__(self, index: int | slice) -> "Element | Elements":
        if isinstance(index, slice):
            return Elements(self._elements[index], self._pixels, self._covers)
        return self._elements[index]

    def __len__(self) -> int:
        return len(self._elements)

    def rows(self) -> list[dict[str, str]]:
        """One row for each element, with no text that is covered."""
        private = boxes_of(self._covers)
        texts = texts_under(self._pixels, private)

        def is_covered(element: "Element") -> bool:
            """A series has its name from the legend, which is elsewhere."""
            return element.quotes(private) or bool(covered_words(element.text, texts))

        return [
            {
                "#": str(number),
                "kind": element.kind,
                "text": "(covered)" if is_covered(element) else plain(element.text, 60),
                "box": str(tuple(element.box)),
            }
            for number, element in enumerate(self._elements[:_MOST_LISTED])
        ]

    @property
    def _heading(self) -> str:
        return counted(len(self), "element") + f", the first {_MOST_LISTED} listed" * (
            len(self) > _MOST_LISTED
        )

    def __repr__(self) -> str:
        return "\n".join([self._heading, *([markup.text_table(self.rows())] if self else [])])

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        if not self:
            return {"text/plain": repr(self)}
        jpeg, table = self.outlined(), markup.table(self.rows())
        html = markup.card(
            markup.heading(self._heading),
            markup.picture(jpeg, "The picture, with each element outlined and numbered"),
            table if len(self) < 9 else markup.folded("List", table),
        )
        return {"text/html": str(html), "text/plain": repr(self), "image/jpeg": markup.in_base64(jpeg)}

    def outlined(self) -> bytes:
        """A JPEG of the picture, drawn through its covers, with each element outlined and numbered."""
        return outlined(self._pixels, self._covers, self._elements)
