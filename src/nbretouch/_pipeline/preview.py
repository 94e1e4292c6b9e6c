"""What an edit would send, made by the upload's own code."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from PIL import Image

from nbretouch._core.covers import Cover
from nbretouch._core.errors import ImageToolsError
from nbretouch._core.reports import Notice
from nbretouch._imaging.decoding import decode
from nbretouch._imaging.metadata import list_hidden
from nbretouch._imaging.pixels import Pixels
from nbretouch._providers.base import Call, Upload

from . import budget, consent
from .check import route, safe_to_show
from .covers import repeated_in_prompt
from .prepare import prepare
from .request import EditRequest


@dataclass(frozen=True, repr=False)
class Outgoing:
    """Everything that would leave the machine. With no `destination`, nothing would."""

    destination: str | None
    provider: str
    model: str
    prompt: str
    removed: tuple[str, ...] = ()
    covered: tuple[Cover, ...] = ()
    warnings: tuple[Notice, ...] = ()
    shown_prompt: str = ""
    """With hidden and covered text masked, for a card. `shown_prompt_of` gives it."""
    uploads: Mapping[str, Upload] = field(default_factory=dict)
    """By name. The card and the panel decode one at a time, since sixteen take 300 MB."""
    calls: int = 0
    cost_usd: float | None = 0.0

    @functools.cached_property
    def images(self) -> tuple[Image.Image, ...]:
        """Image 1 onward, decoded from the bytes that would be sent."""
        return self._decoded("Image")

    @functools.cached_property
    def mask(self) -> Image.Image | None:
        return next(iter(self._decoded("Mask")), None)

    @property
    def size_bytes(self) -> int:
        return sum(len(upload.data) for upload in self.uploads.values())

    def _decoded(self, kind: str) -> tuple[Image.Image, ...]:
        return tuple(
            Image.fromarray(pixels_of(u)) for name, u in self.uploads.items() if name.startswith(kind)
        )


def outgoing(request: EditRequest) -> Outgoing:
    try:
        return _outgoing(request)
    except ImageToolsError as error:
        raise safe_to_show(error, request) from None


def shown_prompt_of(sent: Outgoing, request: EditRequest) -> str:
    """It reads what is under the covers, which the panel's preview need not wait for."""
    if sent.destination and not sent.covered:
        return request.masked(sent.prompt)
    return request.masked(sent.prompt, repeated_in_prompt(request))


def _outgoing(request: EditRequest) -> Outgoing:
    chosen = route(request)
    provider, model = chosen.provider, chosen.model
    destination = consent.destination(provider)
    if destination is None:
        return Outgoing(None, provider.name, model.name, request.prompt)
    prepared = prepare(request, model, provider.base_url())
    cleaned = request.pictures[1:] if request.options.upload_as_is else request.pictures
    prices = [provider.estimate_usd(call) for call in prepared.calls]
    return Outgoing(
        destination,
        provider.name,
        model.name,
        prepared.calls[0].prompt,
        removed=tuple(dict.fromkeys(name for picture in cleaned for name in list_hidden(picture))),
        covered=prepared.painted,
        warnings=tuple(notice for notice in prepared.plan.notices if notice.code != "covered"),
        uploads=_named(prepared.calls),
        calls=len(prices),
        cost_usd=budget.total(prices),
    )


def _named(calls: Sequence[Call]) -> dict[str, Upload]:
    parts = list({id(call.images[0]): call for call in calls}.values())
    labels = [f", part {number}" if len(parts) > 1 else "" for number in range(1, len(parts) + 1)]
    labelled = list(zip(labels, parts, strict=True))
    return (
        {f"Image 1{label}": call.images[0] for label, call in labelled}
        | {f"Image {number}": image for number, image in enumerate(calls[0].images[1:], 2)}
        | {f"Mask{label} (white = change)": call.mask for label, call in labelled if call.mask}
    )


def pixels_of(upload: Upload) -> Pixels:
    return decode(upload.data, "The upload").pixels
