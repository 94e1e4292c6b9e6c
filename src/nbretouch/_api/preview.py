"""What `preview` gives back."""

from dataclasses import replace
from typing import Any

from nbretouch._pipeline.preview import Outgoing, outgoing, shown_prompt_of
from nbretouch._pipeline.request import EditRequest
from nbretouch._views import preview_card


class Preview(Outgoing):
    """Everything that would leave the machine. With no `destination`, nothing would."""

    def __repr__(self) -> str:
        return preview_card.as_text(self)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        return preview_card.as_bundle(self)


def preview_of(request: EditRequest) -> Preview:
    sent = outgoing(request)
    return Preview(**vars(replace(sent, shown_prompt=shown_prompt_of(sent, request))))
