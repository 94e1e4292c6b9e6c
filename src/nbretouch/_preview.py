"""What an edit would send, made by the upload's own code."""

from dataclasses import dataclass
from typing import Any

from PIL import Image

from . import _consent as consent
from ._imaging.covering import Cover
from ._imaging.decoding import decode
from ._imaging.metadata import list_hidden
from ._prepare import prepare
from ._providers.base import Upload
from ._reports import Notice
from ._request import EditRequest
from ._routing import route


@dataclass(frozen=True, repr=False)
class Preview:
    """Everything that would leave the machine. With no `destination`, nothing would."""

    destination: str | None
    provider: str
    model: str
    prompt: str
    images: tuple[Image.Image, ...] = ()
    """Image 1 onward, decoded from the bytes that would be sent."""
    mask: Image.Image | None = None
    size_bytes: int = 0
    removed: tuple[str, ...] = ()
    covered: tuple[Cover, ...] = ()
    warnings: tuple[Notice, ...] = ()

    def __repr__(self) -> str:
        from ._notebook.preview_card import as_text

        return as_text(self)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        from ._notebook.preview_card import as_bundle

        return as_bundle(self)


def make_preview(request: EditRequest) -> Preview:
    provider, model = route(request)
    destination = consent.destination(provider)
    if destination is None:
        return Preview(None, provider.name, model.name, request.prompt)
    prepared = prepare(request, model, uploads=True)
    call = prepared.calls[0]
    cleaned = request.pictures[1:] if request.options.upload_as_is else request.pictures
    return Preview(
        destination,
        provider.name,
        model.name,
        call.prompt,
        images=tuple(map(_as_sent, call.images)),
        mask=_as_sent(call.mask) if call.mask else None,
        size_bytes=sum(len(upload.data) for upload in (*call.images, call.mask) if upload),
        removed=tuple(dict.fromkeys(name for picture in cleaned for name in list_hidden(picture))),
        covered=prepared.covers,
        warnings=tuple(notice for notice in prepared.plan.notices if notice.code != "covered"),
    )


def _as_sent(upload: Upload) -> Image.Image:
    return Image.fromarray(decode(upload.data, "The upload").pixels)
