"""Read any provider's error, and decide what it means: a refusal, a reason to wait, or a message."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from nbretouch._core.api_keys import REMOVED, quotable
from nbretouch._core.errors import CredentialsError, Fix, ImageToolsError, ProviderError

from . import gateways
from .documents import amount, items, value_at
from .hosted import Access

MAY_BE_BILLED = "It may have been billed, so it was not retried."


class Cause(Enum):
    MODERATED = auto()
    BAD_KEY = auto()
    OVER_BUDGET = auto()
    """The limit that a gateway sets for this key."""
    NO_QUOTA = auto()
    RATE_LIMITED = auto()
    OVERLOADED = auto()
    OTHER = auto()


_CODES = {
    Cause.MODERATED: "moderation_blocked content_policy_violation image_content_policy_violation refusal "
    "contentfilter content_filter content_safety_violation imagine:content-moderated",
    Cause.BAD_KEY: "invalid_api_key api_key_invalid authentication unauthenticated token_expired",
    Cause.OVER_BUDGET: "budget_exceeded",
    Cause.NO_QUOTA: "insufficient_quota billing_hard_limit_reached credit_balance_exhausted payment_required "
    "organization_usage_limit_exceeded organization_spend_limit_exceeded project_spend_limit_exceeded "
    "api_key_spend_limit_exceeded usage_limit_reached usage_not_included quota_exhausted "
    "insufficient_g1_credits_balance",
    Cause.RATE_LIMITED: "rate_limit_exceeded slow_down",
    Cause.OVERLOADED: "server_is_overloaded provider_overloaded model_capacity_exhausted",
}
_CAUSES = {code: cause for cause, codes in _CODES.items() for code in codes.split()}
_STATUSES = {
    401: Cause.BAD_KEY,
    402: Cause.NO_QUOTA,
    429: Cause.RATE_LIMITED,
    503: Cause.OVERLOADED,
    529: Cause.OVERLOADED,
}
_SAYS_MODERATED = re.compile(
    r"content.moderat|safety system|input was flagged|content (management )?policy", re.I
)
_SAYS_BAD_KEY = re.compile(r"(incorrect|invalid) api key|api key (not valid|expired|was reported)", re.I)
_SAYS_NO_CREDIT = re.compile(r"credits|spending limit|key limit exceeded", re.I)
_SAYS_NO_QUOTA = re.compile(r"exceeded your current quota", re.I)
_SAYS_NO_ALLOWANCE = re.compile(r"limit:? 0\b(?!\.\d)", re.I)


@dataclass(frozen=True)
class ErrorReport:
    cause: Cause
    status: int | None
    message: str
    """The provider's own words, made safe to show. Empty if it sent none."""
    wait: float | None
    """Seconds until the provider says that another try can succeed."""

    @property
    def made_nothing(self) -> bool:
        """Whether a reply with this status proves that there is nothing to pay for."""
        if self.status is None or self.cause is Cause.MODERATED:
            return False
        return self.status in (503, 529) or (self.status < 500 and self.status not in (303, 408, 499))


def quote(text: str, access: Access, limit: int = 300) -> str:
    return quotable(text, limit, access.key)


def read_failure(
    document: Any, access: Access, status: int | None = None, headers: Mapping[str, str] | None = None
) -> ErrorReport:
    """`status` is None for an error inside a reply that began as a success."""
    document = value_at(document, dict, 0) or document
    error = value_at(document, dict, "error") or value_at(document, dict, "detail") or document
    error = gateways.unwrapped(error)
    details = items(error, "details")
    places: list[tuple[str | int, ...]] = [("message",), ("error",), ("detail",), ("detail", 0, "msg")]
    message = next(filter(None, (value_at(error, str, *place) for place in places)), "")
    # OpenRouter says only "Provider returned error", and keeps the reason here.
    if raw := value_at(error, str, "metadata", "raw"):
        message = f"{message}: {raw}"
    categories = [name for name in items(error, "moderation_details", "categories") if isinstance(name, str)]
    if categories:
        message = f"{message} Categories: {', '.join(categories)}."
    codes = [value_at(error, str, name) for name in ("code", "type")]
    codes += [value_at(error, str, "metadata", name) for name in ("reason", "error_type")]
    codes += [value_at(detail, str, "reason") for detail in details]
    cause = _cause(
        [code.lower() for code in codes if code],
        status or value_at(error, int, "code"),
        message,
        per_day=any(
            "PerDay" in (value_at(violation, str, "quotaId") or "")
            for detail in details
            for violation in items(detail, "violations")
        ),
    )
    wait = _wait(
        error, {name.removeprefix(gateways.UPSTREAM_HEADER): text for name, text in (headers or {}).items()}
    )
    # A gateway can drop OpenAI's code. Gemini says the same of a rate limit, but with details.
    if cause is Cause.RATE_LIMITED and _SAYS_NO_QUOTA.search(message) and wait is None and not details:
        cause = Cause.NO_QUOTA
    return ErrorReport(cause, status, " ".join(quote(message, access).split()), wait)


def _cause(codes: list[str], status: int | None, message: str, *, per_day: bool) -> Cause:
    if "in_flight_budget_exhausted" in codes:  # a 402 that clears when other calls finish
        return Cause.RATE_LIMITED
    if status == 429 and (per_day or _SAYS_NO_ALLOWANCE.search(message)):
        return Cause.NO_QUOTA
    if known := [_CAUSES[code] for code in codes if code in _CAUSES]:
        return min(known, key=lambda cause: cause.value)
    if status in (None, 400, 403, 422) and _SAYS_MODERATED.search(message):
        return Cause.MODERATED
    if status in (400, 403) and _SAYS_BAD_KEY.search(message):
        return Cause.BAD_KEY
    if status in (403, 429) and _SAYS_NO_CREDIT.search(message):
        return Cause.NO_QUOTA
    return _STATUSES.get(status or 0, Cause.OTHER)


def _wait(error: Any, headers: Mapping[str, str]) -> float | None:
    delays = (value_at(detail, str, "retryDelay") for detail in items(error, "details"))
    stated = [
        (headers.get("retry-after-ms", ""), 0.001),
        (headers.get("retry-after", ""), 1),
        (next(filter(None, delays), "").removesuffix("s"), 1),
    ]
    for text, unit in stated:
        if re.fullmatch(r"\d{1,12}(\.\d+)?", text):
            return float(text) * unit
    moment = amount(error, "resets_at")
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(headers.get("retry-after", "")).timestamp()
    return None if moment is None else max(moment - time.time(), 0)


def to_error(failure: ErrorReport, access: Access, *, may_be_billed: bool) -> ImageToolsError:
    who, status = access.label, failure.status
    code = f" (HTTP {status})" if status else ""
    said = f": {failure.message.rstrip('.')}." if failure.message else "."
    later = f"in {_duration(failure.wait)}" if failure.wait else "in a minute"
    if failure.cause is Cause.BAD_KEY:
        # Words that quoted part of the key are left out whole, in case they quote more of it.
        said = "." if REMOVED in said else said
        return CredentialsError(f"{who} rejected the key{code}{said}", access.if_rejected, fix=Fix.SET_UP)
    fix: Fix | None
    if failure.cause is Cause.OVER_BUDGET:
        problem = f"Your key's budget at {who} is spent{said}"
        advice = (
            "Ask whoever gave you the key to raise it. Stored results and the built-in editor still work."
        )
        fix = Fix.SET_UP
    elif failure.cause is Cause.NO_QUOTA:
        problem = f"{who} says that your quota or credit is spent{code}{said}"
        advice, fix = "Check the account's billing and limits, or use another model.", Fix.SET_UP
    elif failure.cause is Cause.RATE_LIMITED:
        problem, advice, fix = f"{who} is limiting your requests{code}{said}", f"Try again {later}.", None
    elif failure.cause is Cause.OVERLOADED:
        problem = f"{who} is overloaded{code}{said}"
        advice, fix = f"Try again {later}, or use another model.", None
    elif status is None or status >= 500 or status == 408:
        problem, advice, fix = f"{who} failed{code}{said}", "Such failures often pass.", Fix.RETRY
    elif status < 400:
        problem = f"{who} answered with a redirect{code}, and nbretouch never follows one."
        advice, fix = "Set the provider's base URL to its final address.", Fix.SET_UP
    else:
        problem = f"{who} refused the request{code}{said}"
        advice, fix = _after_refusal(failure)
    return ProviderError(
        problem,
        f"{MAY_BE_BILLED} {advice}" if may_be_billed else advice,
        status=status,
        out_of_quota=failure.cause in (Cause.OVER_BUDGET, Cause.NO_QUOTA),
        fix=fix,
        may_be_billed=may_be_billed,
    )


def _after_refusal(failure: ErrorReport) -> tuple[str, Fix | None]:
    if failure.status == 403 and "terms of service" in failure.message.lower():
        return "The account may be suspended. Stop using this provider, and contact its support.", Fix.SET_UP
    by_status: dict[int | None, tuple[str, Fix | None]] = {
        403: ("Check that your account, region and network may use this model.", Fix.SET_UP),
        404: ("Check the model's name, and the base URL if you set one.", Fix.CHOOSE_MODEL),
        405: (
            "This server has no such route. Check the base URL, and any API version that you set.",
            Fix.SET_UP,
        ),
        413: ("Use fewer references, or a smaller `size`.", None),
    }
    return by_status.get(failure.status, ("Change the prompt or the options, or use another model.", None))


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
