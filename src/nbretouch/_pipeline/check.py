"""What a request would do: replay, run at about this price, or fail for this reason.

The pipeline, the panel's button, a batch and its dry run all ask `check`, so they cannot disagree.
"""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from nbretouch._core.errors import ImageToolsError, InvalidRequestError, ProviderError
from nbretouch._core.settings import require_enabled, settings
from nbretouch._providers.base import Provider
from nbretouch._providers.capabilities import Model
from nbretouch._providers.options import check_options
from nbretouch._providers.registry import choose
from nbretouch._store.dependents import is_needed_by_paid_run
from nbretouch._store.lookup import Lookup
from nbretouch._store.replies import Answers
from nbretouch._store.results import StoredResult

from . import budget, consent
from .request import EditRequest, Request

RequestT = TypeVar("RequestT", bound=Request)


@dataclass(frozen=True)
class Route:
    provider: Provider
    model: Model


@dataclass(frozen=True)
class Verdict:
    request: Request
    lookup: Lookup
    action: Literal["replay", "finish", "run", "fail"]
    """To "finish" is to make the result from replies that were already paid for."""
    stored: StoredResult | None = None
    """What replays. With another action, what to give if nothing better can be made."""
    answers: Answers | None = None
    route: Route | None = None
    """With "fail", it is set if the request itself is sound, and lacks only consent, a key or budget."""
    error: ImageToolsError | None = None

    @property
    def is_free(self) -> bool:
        """Whether no model would be asked."""
        return self.action in ("replay", "finish")

    @property
    def cost_usd(self) -> float | None:
        """What running it would set aside, or None for an unpriced model."""
        return budget.total(self.estimates)

    @functools.cached_property
    def estimates(self) -> list[float | None]:
        """For each call that would be made."""
        if self.is_free or not self.route:
            return []
        from .prepare import sketch_calls

        try:
            calls = enumerate(sketch_calls(self.request, self.route.model), 1)
        except ImageToolsError as error:
            raise safe_to_show(error, self.request) from None
        answered = self.answers.replies if self.answers else {}
        return [self.route.provider.estimate_usd(call) for number, call in calls if number not in answered]


def check(request: Request, lookup: Lookup | None = None) -> Verdict:
    """It sends nothing. The store comes before keys and consent, so that a copy of it replays anywhere."""
    lookup = lookup or request.lookup()
    verdict = Verdict(request, lookup, "run")
    try:
        require_enabled()
        stored = lookup.result(request.lock)
        verdict = replace(verdict, stored=stored)
        if stored and (settings.replay_only or (stored.is_complete and not _is_outdated(stored, verdict))):
            return replace(verdict, action="replay")
        answers = lookup.answers()
        verdict = replace(verdict, answers=answers)
        if answers and answers.is_whole:
            return replace(verdict, action="finish")
        has_enough = answers and answers.plan is None and answers.image_count >= request.options.n
        if settings.replay_only and not has_enough:
            raise lookup.explain_miss()
        chosen = route(request)
        verdict = replace(verdict, route=chosen, answers=answers if chosen.model.is_generative else None)
        if has_enough and verdict.answers:
            return replace(verdict, action="finish")
        if settings.replay_only:
            raise lookup.explain_miss()
        _require_means(verdict, chosen)
    except ImageToolsError as error:
        if verdict.stored:
            return replace(verdict, action="replay")
        if verdict.answers and verdict.answers.plan and lookup.results():  # it is stored for the other `lock`
            return replace(verdict, action="finish")
        return replace(verdict, action="fail", error=safe_to_show(error, request))
    return verdict


def route(request: Request) -> Route:
    """The provider and model that a request goes to. It raises if they cannot do what is asked."""
    provider, model = choose(request.model)
    options = request.options
    provider.check_request(options)
    check_options(
        model,
        inputs=len(request.pictures) if isinstance(request, EditRequest) else 0,
        aspect_ratio=options.aspect_ratio,
        size=options.size,
        seed=options.seed,
        **options.for_the_model,
    )
    if isinstance(request, EditRequest):
        _require_scannable(request)
    return Route(provider, model)


def safe_to_show(error: ImageToolsError, request: Request) -> ImageToolsError:
    """An error is saved in the notebook too, so it may not quote what is covered or hidden."""
    if isinstance(request, EditRequest) and isinstance(error, InvalidRequestError | ProviderError):
        if quoted := error.private:
            from .covers import quotes_covered_text

            if quotes_covered_text(request, quoted):
                error.reword(lambda text: text.replace(quoted, ""))
        error.reword(request.masked, in_advice=False)
    return error


def safe_to_raise(error: ImageToolsError, request: Request) -> ImageToolsError:
    """Also without covered text that it quotes from the prompt. That takes a scan, which `check` spares."""
    is_quoting = '"' in error.problem or "“" in error.problem
    if is_quoting and isinstance(request, EditRequest) and isinstance(error, InvalidRequestError):
        from .covers import repeated_in_prompt

        words = repeated_in_prompt(request)
        error.reword(lambda text: request.masked(text, words), in_advice=False)
    return error


def next_take(request: RequestT, is_unused: Callable[[RequestT], bool]) -> RequestT:
    """The request as its lowest take that passes `is_unused`."""
    return next(filter(is_unused, map(request.as_take, itertools.count(1))))


def _require_scannable(request: EditRequest) -> None:
    from nbretouch._vision.text import require_readable

    for pattern in request.patterns if request.redaction != "off" else ():
        require_readable(pattern)
    if request.covers_faces:
        from nbretouch._vision.objects.weights import require

        require("Covering faces")


def _require_means(verdict: Verdict, chosen: Route) -> None:
    if isinstance(verdict.request, EditRequest):
        consent.require(chosen.provider)
    chosen.provider.check_credentials()
    if settings.budget_usd is not None:
        budget.require(chosen.model.full_name, verdict.estimates)


def _is_outdated(stored: StoredResult, verdict: Verdict) -> bool:
    """Whether a newer editor should make it again. That is free, unless a paid run rests on the picture."""
    if stored.is_generative:
        return False
    provider, _ = choose(verdict.request.model)
    is_newer = provider.name == stored.provider and provider.revision > stored.revision
    return is_newer and not is_needed_by_paid_run(stored, verdict.lookup.store)
