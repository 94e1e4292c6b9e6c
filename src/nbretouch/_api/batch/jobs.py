"""A batch's jobs, and everything that can be checked or priced before the first one starts."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nbretouch._core.errors import (
    BudgetError,
    ConsentError,
    CredentialsError,
    ImageToolsError,
    InvalidRequestError,
)
from nbretouch._core.settings import settings
from nbretouch._imaging.sources import Source
from nbretouch._pipeline import budget
from nbretouch._pipeline.check import Verdict, check, route, safe_to_raise, safe_to_show
from nbretouch._pipeline.request import EditRequest, edit_request, snapshot, with_snapshots
from nbretouch._providers.registry import choose

from ..results import Result
from .inputs import Input, gather
from .outcomes import Estimate, Failure
from .saving import Label

_ANY_PICTURE = Source("", b"", "", (10**9, 10**9))
"""Takes the place of every source while the options are checked."""


@dataclass(frozen=True)
class Job:
    input: Input
    prompt: str
    options: dict[str, Any]
    template: EditRequest
    """The request with no real source."""
    shown_prompt: str

    @property
    def model(self) -> str | None:
        return self.template.model

    @property
    def label(self) -> Label:
        return Label(self.input.name, self.shown_prompt, self.model or "")

    def label_after(self, request: EditRequest) -> Label:
        """For a job that was tried and has no result, which would have masked the covered text."""
        from nbretouch._pipeline.covers import repeated_in_prompt

        return self.label._replace(prompt=request.masked(None, repeated_in_prompt(request)))

    def request(self, picture: object) -> EditRequest:
        return edit_request(picture, self.prompt, self.options)


def plan(sources: object, prompts: object, models: object, options: dict[str, Any]) -> list[Job]:
    """Every source × prompt × model. A bad prompt or option raises here."""
    prompt_list = _listed("prompt", options.get("prompt"), prompts)
    model_list = _listed("model", options.get("model"), models)
    # The mask and the references are read once, for all jobs.
    options = options | with_snapshots(options)
    variants: dict[tuple[int, int, str | None], tuple[dict[str, Any], EditRequest, str]] = {}
    jobs = []
    for item, (p, prompt), (m, model) in itertools.product(
        gather(sources), enumerate(prompt_list), enumerate(model_list)
    ):
        parent = item.picture
        inherited = parent.full_model if isinstance(parent, Result) else None
        if (p, m, inherited) not in variants:
            own = options | {"model": model or inherited}
            template = edit_request(_ANY_PICTURE, prompt, own)
            variants[p, m, inherited] = own, template, template.masked()
        jobs.append(Job(item, prompt, *variants[p, m, inherited]))
    return jobs


def _listed(name: str, singular: object, plural: object) -> list[Any]:
    """Either spelling of an argument takes one value or several."""
    if singular is not None and plural is not None:
        raise InvalidRequestError(f"`{name}` and `{name}s` are the same argument.", "Give one.")
    given = plural if singular is None else singular
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    if not listed:
        raise InvalidRequestError(f"`{name}s` is empty.", "Give at least one.")
    return listed


def requests(jobs: Iterable[Job]) -> Iterator[EditRequest | Exception]:
    """Each job's request, or why it has none. A file is read once, when its first job is reached."""
    for _, group in itertools.groupby(jobs, key=lambda job: id(job.input)):
        picture = None
        for job in group:
            try:
                if picture is None:
                    given = job.input.picture
                    picture = given if isinstance(given, Exception) else snapshot(given)
                yield picture if isinstance(picture, Exception) else job.request(picture)
            except Exception as error:
                yield error


def require_ready(jobs: Sequence[Job]) -> None:
    """Raise what every job of a model would raise, unless they all replay and so need nothing.

    A prompt that is beyond a model is one failure in a comparison. If all are, it is a mistake.
    """
    if settings.replay_only:
        return
    for model in dict.fromkeys(job.model for job in jobs):
        _require_model_ready([job for job in jobs if job.model == model])


def _require_model_ready(jobs: Sequence[Job]) -> None:
    refusal = None
    for request in requests(jobs):
        if isinstance(request, Exception):
            continue
        verdict = check(request)
        if verdict.action == "run":
            return
        if not verdict.error or picture_error(request):
            continue
        may_be_too_dear_alone = isinstance(verdict.error, BudgetError) and verdict.cost_usd
        if _lacks_means(verdict) and not may_be_too_dear_alone:
            raise verdict.error
        refusal = refusal or safe_to_raise(verdict.error, request)
    templates = {id(job.template): job.template for job in jobs}
    if refusal and not any(map(_can_be_routed, templates.values())):
        raise refusal


def estimate(jobs: Sequence[Job]) -> Estimate:
    """It reads each source to see whether its jobs replay, and needs no key or consent."""
    replays, prices, failures, lacking = 0, list[float | None](), [], dict[str, None]()
    seen: set[str] = set()
    for job, request in zip(jobs, requests(jobs), strict=True):
        try:
            if isinstance(request, Exception):
                raise request
            verdict = check(request)
            if verdict.error and not _lacks_means(verdict):
                raise safe_to_raise(verdict.error, request)
            if verdict.is_free or verdict.lookup.key in seen:
                replays += 1
                continue
            prices.append(verdict.cost_usd)
        except Exception as error:
            failures.append(Failure.of(job.label, error))
            continue
        seen.add(verdict.lookup.key)
        if isinstance(verdict.error, ConsentError | CredentialsError) and verdict.route:
            need = "consent to uploads" if isinstance(verdict.error, ConsentError) else "setting up"
            lacking[f"{verdict.route.provider.name} needs {need} first."] = None
    left = None if settings.budget_usd is None else max(settings.budget_usd - budget.spent(), 0)
    total = round(sum(filter(None, prices)), 9)
    return Estimate(len(jobs), replays, total, prices.count(None), tuple(failures), left, tuple(lacking))


def uploads(model: str | None) -> bool:
    try:
        return choose(model)[0].base_url() is not None
    except ImageToolsError:  # its jobs can still replay
        return False


def _lacks_means(verdict: Verdict) -> bool:
    return isinstance(verdict.error, ConsentError | CredentialsError | BudgetError)


def picture_error(request: EditRequest) -> ImageToolsError | None:
    """A job whose picture is damaged, or lacks its region, was never stored, and no key would help it."""
    from nbretouch._pipeline.parts import Original

    try:
        Original.of(request, is_generative=False)
    except ImageToolsError as error:
        return safe_to_show(error, request)
    return None


def _can_be_routed(request: EditRequest) -> bool:
    try:
        route(request)
    except ImageToolsError:
        return False
    return True
