"""The one way through, for every front end and every model:

check > wait for other kernels > claim a folder > prepare > call, keeping each reply > finish > commit

The stages that need NumPy and OpenCV are imported where they run, so that a replay loads neither.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from functools import partial
from typing import TYPE_CHECKING

from nbretouch._core.errors import ImageToolsError, InvalidRequestError
from nbretouch._core.loop import compute, uninterrupted
from nbretouch._core.reports import Notice, Progress
from nbretouch._providers.base import Reply
from nbretouch._store.lookup import Lookup
from nbretouch._store.results import StoredEdit, StoredResult
from nbretouch._store.sharing import exclusive, share

from .calling import Caller, make_calls
from .check import Verdict, check, safe_to_raise, safe_to_show
from .commit import OpenRun
from .replaying import covers_it_lacks, for_request, with_covers
from .request import EditRequest, Request

if TYPE_CHECKING:
    from .parts import Original
    from .prepare import Prepared

_WAITING = Progress("Waiting for another kernel that is making the same request")
_HEAD_START = 0.05
"""Seconds for a request to leave, before the scan of the rest takes every core."""


async def run(request: Request, caller: Caller) -> StoredResult:
    lookup = request.lookup()
    start = partial(_replay_or_make, request, lookup, caller)
    try:
        (result, replayed), joined = await share((lookup.identity, request.lock), start)
    except InvalidRequestError as error:
        await asyncio.to_thread(safe_to_raise, error, request)
        raise
    if (
        isinstance(result, StoredEdit)
        and isinstance(request, EditRequest)
        and (lacking := covers_it_lacks(result, request))
    ):
        result = await compute(None, with_covers, result, lacking, lookup)
    return for_request(result, request, replayed=replayed or joined)


async def _replay_or_make(request: Request, lookup: Lookup, caller: Caller) -> tuple[StoredResult, bool]:
    verdict = await asyncio.to_thread(check, request, lookup)
    if verdict.action in ("run", "finish"):
        async with exclusive(lookup, partial(caller.report, _WAITING)):
            verdict = await asyncio.to_thread(check, request, lookup)  # another kernel may have made it
            try:
                if verdict.action in ("run", "finish"):
                    return await _make(verdict, caller), verdict.is_free
            except ImageToolsError as error:
                if not verdict.stored:
                    raise await asyncio.to_thread(safe_to_show, error, request) from None
    if verdict.error:
        raise verdict.error
    assert verdict.stored is not None
    return verdict.stored, True


async def _make(verdict: Verdict, caller: Caller) -> StoredResult:
    from .finish import finish

    request = verdict.request
    with OpenRun(verdict) as opened:
        await uninterrupted(opened.claim)
        prepared, failures = None, list[Notice]()
        if not (verdict.is_free and verdict.answers and verdict.answers.plan):
            prepared = await _prepare(verdict, caller)
            await uninterrupted(opened.follow, prepared.plan)
            async with _scanning_the_rest(request, prepared):
                failures = await _ask(verdict, prepared, opened, caller)
        caller.report(Progress("Finishing"))
        held = prepared.held if prepared else None
        draft = await compute(caller.executor, finish, request, opened.plan, opened.replies, failures, held)
        return await uninterrupted(opened.commit, draft)


async def _prepare(verdict: Verdict, caller: Caller) -> "Prepared":
    from .prepare import prepare

    assert verdict.route is not None
    provider, model = verdict.route.provider, verdict.route.model
    caller.report(Progress("Preparing"))
    prepared, _ = await asyncio.gather(
        compute(caller.executor, prepare, verdict.request, model, provider.base_url()),
        asyncio.to_thread(provider.warm_up),
    )
    return prepared


@contextlib.asynccontextmanager
async def _scanning_the_rest(request: Request, prepared: "Prepared") -> AsyncIterator[None]:
    """Read what did not leave while the model works. Finishing then finds that reading remembered."""
    from .covers import covers_in

    async def scan(request: EditRequest, original: "Original") -> None:
        await asyncio.sleep(_HEAD_START)
        await compute(None, covers_in, request, 1, original.pixels)

    original, scanning = prepared.held.value, None
    if isinstance(request, EditRequest) and original and not prepared.plan.is_scanned:
        scanning = asyncio.ensure_future(scan(request, original))
    try:
        yield
        if scanning:
            await asyncio.gather(scanning, return_exceptions=True)  # finishing meets any error again
    finally:
        if scanning:
            scanning.cancel()


async def _ask(verdict: Verdict, prepared: "Prepared", opened: OpenRun, caller: Caller) -> list[Notice]:
    """Make the calls that have no reply yet. A failure is a warning, unless there is nothing else to show."""
    calls = {number: call for number, call in enumerate(prepared.calls, 1) if number not in opened.replies}
    if not calls or verdict.is_free:
        return []
    assert verdict.route is not None
    provider = verdict.route.provider

    async def keep(number: int, reply: Reply) -> None:
        await uninterrupted(opened.keep, number, reply)

    async with caller.turn():
        is_hosted = prepared.plan.server is not None
        caller.report(Progress(f"Waiting for {provider.name}" if is_hosted else "Working on this machine"))
        failures = await make_calls(provider, calls, keep, caller)
        if failures and not opened.can_finish:
            raise max(failures, key=lambda error: error.may_be_billed)  # else a retry would seem free
    return [
        Notice("call_failed", f"One of the calls failed: {e.problem} {e.advice}".strip()) for e in failures
    ]
