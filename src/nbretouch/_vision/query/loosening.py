"""What is left of a reading without the words that only someone who knows the page could check."""

import re
from dataclasses import replace

from .nouns import NOUNS
from .targets import Query, Target

_VAGUE = r"\b(?:menu|nav\w*(?: bar)?|list|form|section|area|toolbar)\b"
_PARTS = [NOUNS[kind] for kind in ("control", "legend", "grid", "icon", "title", "rule")]
_NAME_AND_SORT = re.compile(r"((?:[A-Z]\S* (?:[a-z]{1,3} )?)*[A-Z]\S*) [a-z]{4,}")
_DESCRIBED = (
    "card|form|panel|dialog|modal|popup|banner|paragraph|illustration|chart|table|photo|image|picture"
    "|bar|strip|logo|avatar"
)


def is_vague(place: Target) -> bool:
    """Whether several parts of a page could go by that name."""
    return bool(re.search(_VAGUE, place.phrase))


def loosened(query: Query) -> Query | None:
    """Takes "the red dot on the bell" as "the red dot", and "the login card" as "the card"."""
    if query.kind in ("series", "legend", "grid") or isinstance(query.pick, int):
        return None
    if (query.noun or query.anchor) and (named := _NAME_AND_SORT.fullmatch(query.text or "")):
        # "the Upgrade to Pro promo box", and "the MSI laptop in the list"
        is_listed = query.anchor and re.search("list|table", query.anchor.phrase)
        if query.noun and query.kind != "text":
            return replace(query, text=named[1])
        return replace(query, kind="row", noun="row", text=named[1], anchor=None) if is_listed else None
    if query.anchor:
        is_described = query.anchor.phrase.islower() and '"' not in query.anchor.phrase
        is_plain = is_described and query.relation == "in" and not (query.kind == "title" and not query.text)
        return replace(query, anchor=None, relation="") if is_plain else None
    if query.noun == "row" and query.every and (query.text or "").islower():
        return replace(query, text=None)
    is_described = bool(re.fullmatch("[a-z]+(?: [a-z]+)?" if query.pick else "[a-z]+", query.text or ""))
    is_described = is_described and not any(re.fullmatch(it, query.text or "") for it in _PARTS)
    is_one = not query.every and (query.kind == "bar" or not query.pick)
    is_one = is_one and bool(re.fullmatch(_DESCRIBED, query.noun))
    return replace(query, text=None) if is_described and is_one else None
