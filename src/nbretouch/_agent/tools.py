"""`image_edit` and `image_generate`, for a model to call under the user's consent, cap, budget and store."""

import asyncio
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from nbretouch._core import loop
from nbretouch._core.errors import ImageToolsError, InvalidRequestError, StoreError
from nbretouch._core.settings import require_enabled, settings
from nbretouch._pipeline import consent
from nbretouch._pipeline import stages as pipeline
from nbretouch._pipeline.calling import Caller
from nbretouch._pipeline.request import Request, generate_request
from nbretouch._providers.registry import choose
from nbretouch._store.results import StoredResult
from nbretouch._views.waiting import Waiting

from . import answers, takes
from .answers import ToolAnswer
from .arguments import EDIT, GENERATE, read_arguments, schema
from .descriptions import describe_edit, describe_generate
from .pictures import Roots, hand_out
from .scope import Scope, read_redaction

_READ_ONLY_ROLES = ("plan", "explore")

Folder = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Tool:
    """A function for a model to call. It obeys the settings and the consent of the moment of each call."""

    name: str
    description: str = field(repr=False)
    parameters: dict[str, Any] = field(repr=False)
    """The JSON schema of its arguments."""
    _scope: Scope = field(repr=False)

    @property
    def definition(self) -> dict[str, Any]:
        """Its name, description and parameters, as function-calling APIs take them."""
        return {"name": self.name, "description": self.description, "parameters": self.parameters}

    def call(self, arguments: Mapping[str, Any] | str) -> dict[str, Any]:
        """Run it with a dict or JSON text. An expected failure is a result whose `success` is False."""
        with Waiting() as waiting:
            return loop.wait(answer(self.name, arguments, self._scope, waiting.caller), waiting.show)

    async def acall(self, arguments: Mapping[str, Any] | str) -> dict[str, Any]:
        """`call`, to await on any asyncio loop."""
        return await asyncio.wrap_future(loop.submit(answer(self.name, arguments, self._scope, Caller())))


def tools(
    role: str = "exec",
    *,
    roots: Folder | Iterable[Folder] | None = None,
    redact: Literal["secrets", "personal", "faces"] | Sequence[str | re.Pattern[str]] = "secrets",
    include_edit: bool | None = None,
) -> list[Tool]:
    """The tools that a model may use now. `image_edit` is left out until its uploads have consent.

    role: The roles "plan" and "explore" get no `image_edit`.
    roots: The folders that pictures may be read from, in place of the notebook's.
    redact: What to cover before upload: "secrets", "personal", "faces", or a list of those and patterns.
    include_edit: Overrides the role, but never the need for consent.
    """
    if not isinstance(role, str):
        raise InvalidRequestError("`role` is not a name.", 'Pass one such as "exec", "plan" or "explore".')
    if include_edit is None:
        include_edit = role.strip().lower() not in _READ_ONLY_ROLES
    scope = Scope(Roots.of(roots), read_redaction(redact), takes.start_counting())
    return [tool for tool in offered(scope) if include_edit or tool.name != EDIT]


def offered(scope: Scope) -> list[Tool]:
    if not settings.enabled:
        return []
    provider, model = choose(settings.model)
    uploads = consent.destination(provider) is not None
    generate = Tool(GENERATE, describe_generate(model, uploads=uploads), schema(GENERATE), scope)
    if not consent.is_allowed(provider):
        return [generate]
    return [Tool(EDIT, describe_edit(model, scope, uploads=uploads), schema(EDIT), scope), generate]


async def answer(name: str, arguments: object, scope: Scope, caller: Caller) -> ToolAnswer:
    """One call, on the private loop."""
    try:
        request = await asyncio.to_thread(_request, name, arguments, scope)
        result = await _next_take(request, scope, caller)
        result.first_output()
    except ImageToolsError as error:
        return answers.failure(error, is_server=scope.is_server)
    hand_out(result)
    return answers.success(result)


def _request(name: str, arguments: object, scope: Scope) -> Request:
    require_enabled()
    given = read_arguments(name, arguments)
    if name == GENERATE:
        return generate_request(given.pop("prompt"), given)
    # The pipeline asks only before an upload. A revoked tool may not even read or replay.
    provider, _ = choose(settings.model)
    consent.require(provider)
    return scope.edit_request(given)


async def _next_take(request: Request, scope: Scope, caller: Caller) -> StoredResult:
    # A server has no Run All, and its conversations outlive it, so there a stored take is an old one.
    skip_stored = scope.is_server and not settings.replay_only
    request = await asyncio.to_thread(takes.claim, request, scope.asker, skip_stored=skip_stored)
    try:
        result = await pipeline.run(request, caller)
        if not result.is_stored:
            raise StoreError(
                "The picture was made, but it could not be written to disk.",
                "Ask the user to free some space. The same call then stores it, at no new cost.",
            )
    except BaseException:
        takes.release(request)
        raise
    return result
