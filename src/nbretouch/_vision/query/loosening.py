"""What is left of a reading without the words that only someone who knows the page could check."""

import re
from dataclasses import replace

from .targets import Query, Target

_VAGUE = r"\b(?:menu|nav\w*(?: bar)?|list|form|section|area|toolbar)\b"
_DESCRIBED = (
    "card|form|panel|dialog|modal|popup|banner|paragraph|illustration|chart|table|photo|image|picture"
)


def is_vague(place: Target) -> bool:
    """Whether several parts of a page could go by that name."""
    return bool(re.search(_VAGUE, place.phrase))


def loosened(query: Query) -> Query | None:
    """Takes "the red dot on the bell" as "the red dot", and "the login card" as "the card"."""
    if query.kind in ("series", "legend", "grid") or isinstance(query.pick, int):
        return None
    if query.anchor:
        is_described = query.anchor.phrase.islower() and '"' not in query.anchor.phrase
        return replace(query, anchor=None, relation="") if is_described and query.relation == "in" else None
    if query.noun == "row" and query.every and (query.text or "").islower():
        return replace(query, text=None)
    is_described = bool(
        query.text and query.text.islower() and query.text.isalpha() and not (query.every or query.pick)
    )
    return replace(query, text=None) if is_described and re.fullmatch(_DESCRIBED, query.noun) else None
