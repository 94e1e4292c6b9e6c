"""Running a batch's jobs on the private loop.

A job holds a turn only while a model works on it. As many jobs again are read and prepared meanwhile, so
the provider never waits for this machine, and memory depends on the concurrency alone.
"""

import asyncio
import contextlib
import functools
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from typing import cast

from nbretouch._core.errors import (
    BudgetError,
    ConsentError,
    CredentialsError,
    Fix,
    ImageToolsError,
    InvalidRequestError,
    ProviderError,
    StoreError,
    ToolsDisabledError,
)
from nbretouch._core.reports import Progress, Spending
from nbretouch._core.settings import settings
from nbretouch._pipeline import stages as pipeline
from nbretouch._pipeline.calling import Caller
from nbretouch._pipeline.check import check
from nbretouch._pipeline.request import EditRequest

from ..results import EditResult, as_result
from .jobs import Job, picture_error, requests, uploads
from .outcomes import Failure, Outcome

ModelName = str | None

_RECOVERY = 0.125
"""A model that was slowed down gets a turn back for every eight jobs that succeed."""
_OUTAGE = 20
"""After this many server errors or timeouts in a row, the rest would only be billed for nothing."""


class _Stopped(ImageToolsError):
    """The batch stopped before a job's turn."""

    def __init__(self, cause: Exception) -> None:
        super().__init__(str(cause))
        self.cause = cause


class Runner:
    def __init__(self, jobs: Sequence[Job], concurrency: int, executor: Executor | None) -> None:
        self.outcomes: dict[int, Outcome] = {}
        self.costs = [Spending()] * len(jobs)
        self._jobs, self._concurrency = jobs, concurrency
        self._uploads = {model: uploads(model) for model in {job.model for job in jobs}}
        self._executor = executor
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._sent: set[int] = set()
        self._stops: dict[ModelName, Exception] = {}
        self._busy: Counter[ModelName] = Counter()
        self._limits = dict.fromkeys(self._uploads, float(concurrency))
        self._activities: dict[int, str] = {}
        self._faults_in_a_row: Counter[ModelName] = Counter()
        self._changed = asyncio.Event()
        self._is_interrupted = False

    @property
    def in_flight(self) -> int:
        """Jobs that a provider may be charging for."""
        return len(self._sent)

    @property
    def activity(self) -> str:
        """What the jobs that hold a turn are doing, such as waiting out a rate limit."""
        return " · ".join(dict.fromkeys(filter(None, list(self._activities.values()))))

    async def run(self) -> None:
        """If this is cancelled, the jobs that were already sent go on. `drain` waits for those."""
        upcoming = requests(self._jobs)
        try:
            for index in range(len(self._jobs)):
                while len(self._tasks) >= 2 * self._concurrency:
                    await asyncio.wait(self._tasks.values(), return_when=asyncio.FIRST_COMPLETED)
                request = await asyncio.to_thread(functools.partial(next, upcoming))
                task = self._tasks[index] = asyncio.create_task(self._settle(index, request))
                task.add_done_callback(functools.partial(self._forget, index))
            await self._all_ended()
        except BaseException:
            self._is_interrupted = True
            for index in self._tasks.keys() - self._sent:
                self._tasks[index].cancel()
            raise

    async def drain(self) -> None:
        try:
            await self._all_ended()
        finally:
            await self.drop()

    async def drop(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await self._all_ended()

    async def _all_ended(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks.values())

    def _forget(self, index: int, task: asyncio.Task[None]) -> None:
        del self._tasks[index]
        self._sent.discard(index)

    async def _settle(self, index: int, request: EditRequest | Exception) -> None:
        job = self._jobs[index]
        if isinstance(request, Exception):
            self.outcomes[index] = Failure.of(job.label, request)
            return
        try:
            result = self.outcomes[index] = await self._edit(index, request)
        except _Stopped as stopped:
            self.outcomes[index] = Failure.of(job.label, stopped.cause, skipped=True)
        except asyncio.CancelledError:
            if self._is_interrupted:
                raise
            lost = ImageToolsError("The executor cancelled this job.", "Check that it is still running.")
            self.outcomes[index] = Failure.of(job.label, lost)
        except Exception as error:
            if isinstance(error, ConsentError | CredentialsError):
                cause = await asyncio.to_thread(picture_error, request)
                error = cause or error
            self.outcomes[index] = Failure.of(job.label, error)
            self._consider_stopping(job.model, error)
            if isinstance(error, InvalidRequestError | ProviderError):
                self.outcomes[index] = Failure.of(await asyncio.to_thread(job.label_after, request), error)
        else:
            if not result.is_stored:
                full = StoreError(
                    "A result could not be stored, and lives only in this kernel.",
                    "Free some space. Nothing is paid for twice.",
                    fix=Fix.RETRY,
                )
                self._consider_stopping(job.model, full)

    async def _edit(self, index: int, request: EditRequest) -> EditResult:
        model = self._jobs[index].model
        caller = Caller(
            functools.partial(self._note, index),
            executor=self._executor,
            turn=functools.partial(self._turn, index),
            on_cost=functools.partial(self._count, index),
        )
        while not self._is_interrupted:
            if model in self._stops and not (await asyncio.to_thread(check, request)).is_free:
                raise _Stopped(self._stops[model])
            with contextlib.suppress(_TooManyAtOnce):
                return cast(EditResult, as_result(await pipeline.run(request, caller)))
        raise asyncio.CancelledError

    @contextlib.asynccontextmanager
    async def _turn(self, index: int) -> AsyncIterator[None]:
        model = self._jobs[index].model
        while model not in self._stops and (
            self._busy.total() >= self._concurrency or self._busy[model] >= int(self._limits[model])
        ):
            await self._changed.wait()
        if model in self._stops:
            raise _Stopped(self._stops[model])
        self._busy[model] += 1
        self._activities[index] = ""
        if self._uploads[model]:
            self._sent.add(index)
        try:
            yield
            self._limits[model] += _RECOVERY
            self._faults_in_a_row[model] = 0
        except Exception as error:
            self._sent.discard(index)  # it may go again
            self._faults_in_a_row[model] += isinstance(error, ProviderError) and (error.status or 500) >= 500
            if _is_too_many_at_once(error) and (self._busy[model] > 1 or self._limits[model] >= 2):
                self._limits[model] = max(min(self._busy[model] - 1, self._limits[model]), 1)
                raise _TooManyAtOnce(str(error)) from None
            self._consider_stopping(model, error)  # now, before the next job takes this turn
            raise
        finally:
            self._busy[model] -= 1
            del self._activities[index]
            self._wake()

    def _consider_stopping(self, model: ModelName, error: Exception) -> None:
        """Stop one model, or all, at an error that the jobs still to come would meet too."""
        is_store_broken = isinstance(error, StoreError) and not settings.replay_only
        if is_store_broken or isinstance(error, ToolsDisabledError | BrokenExecutor):
            self._stops = dict.fromkeys(self._uploads, error) | self._stops
        elif (
            isinstance(error, CredentialsError | ConsentError)
            or _is_too_many_at_once(error)
            or self._faults_in_a_row[model] >= _OUTAGE
            or (isinstance(error, ProviderError) and (error.out_of_quota or error.status == 404))
        ):
            self._stops.setdefault(model, error)
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()

    def _count(self, index: int, cost: Spending) -> None:
        self.costs[index] += cost

    def _note(self, index: int, progress: Progress) -> None:
        if index in self._activities:
            self._activities[index] = progress.activity


class _TooManyAtOnce(ImageToolsError):
    """A job was refused, unbilled, while others were out. It goes again with fewer beside it."""


def _is_too_many_at_once(error: Exception) -> bool:
    """Calls in flight hold their estimates, which are above their costs, and use up a rate limit."""
    if isinstance(error, ProviderError):
        return error.status == 429 and not (error.out_of_quota or error.may_be_billed)
    return isinstance(error, BudgetError)
