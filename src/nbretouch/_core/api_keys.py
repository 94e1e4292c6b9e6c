"""What provider and cloud keys look like, and how to keep them out of text."""

import re
from itertools import pairwise
from typing import NamedTuple

from .wording import plain

REMOVED = "[key removed]"
PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
"""A word or a number within a name such as "getHTTP2Stream"."""


class KeyShape(NamedTuple):
    """A key is one of `prefixes` (separated by spaces), then at least `length` characters of `alphabet`."""

    kind: str
    prefixes: str
    length: int
    alphabet: str = r"A-Za-z0-9_\-"


_DOTTED = r"A-Za-z0-9_\-."
_BASE64 = r"A-Za-z0-9_\-+/="

KEY_SHAPES = (
    KeyShape("API key", "sk-", 20),  # OpenAI, Anthropic, OpenRouter, DeepSeek and their imitators
    KeyShape("API key", "xai- gsk_ pplx- nvapi- csk- tvly- pcsk_ r8_ fw_ lsv2_ tgp_v1_", 20),  # other models
    KeyShape("API key", "jina_ rpa_ e2b_ wandb_v1_ KGAT_ api_org_ apify_api_ pnu_", 28),  # data and GPU hosts
    KeyShape("API key", "AIza AQVN AKCp cmVmd EZAK EZTK", 30),  # Google, Yandex, Artifactory, EasyPost
    KeyShape("API key", "GOCSPX-", 20),
    KeyShape("API key", "AKIA ASIA ABIA ACCA", 16, "A-Z0-9"),  # AWS
    KeyShape("API key", "ABSK bedrock-api-key-", 40, _BASE64),
    KeyShape("API key", "LTAI", 16, "A-Za-z0-9"),  # Alibaba Cloud
    KeyShape(
        "API key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", 16, _BASE64
    ),  # Stripe
    KeyShape("API key", "FLWSECK_TEST- FLWSECK- sm_aat_ sm_pat_ sm_sat_", 12),  # Flutterwave, SettleMint
    KeyShape("API key", "SG. AQ.", 40, _DOTTED),  # SendGrid, Google Cloud
    KeyShape("API key", "sk_ key- xkeysib- re_ lin_api_ PMAK- sb_secret_ sq0csp- AGE-SECRET-KEY-", 28),
    KeyShape("API key", "NRAK- NRII- NRIQ- HRKU- p8e- aio_ rnd_ phx_ napi_ s-s4t2ud- s-s4t2af-", 27),
    KeyShape("token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 30),  # GitHub
    KeyShape(  # GitLab
        "token",
        "glpat- glrt- glrtr- gldt- glptt- gloas- glcbt- glffct- glft- glimt- glagent- glsoat- "
        "glwt- GR1348941",
        20,
        _DOTTED,
    ),
    KeyShape("token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxo- xoxc- xoxd- xapp-", 20),  # Slack
    KeyShape("token", "hf_ npm_ pypi- rubygems_ CLOJARS_ dckr_pat_ dckr_oat_", 26),  # package registries
    KeyShape("token", "dop_v1_ doo_v1_ dor_v1_ dapi sbp_ nfp_ cfut_ cfat_ vcp_ vck_ fo1_ tk-us- sha256~", 26),
    KeyShape(
        "token", "bkua_ CCIPAT_ sgp_ squ_ sqp_ sqa_ ico- dnkey- figd_ ntn_ secret_ rdme_ fio-u- CFPAT-", 26
    ),
    KeyShape("token", "duffel_live_ duffel_test_ shippo_live_ shippo_test_ pat-na1- pat-eu1-", 30),
    KeyShape("token", "access-production- access-development- access-sandbox-", 36),  # Plaid
    KeyShape(
        "token", "shpat_ shpss_ shpca_ shppa_ sq0atp- glsa_ glc_ sntrys_ sntryu_ pul- tskey-", 22, _BASE64
    ),
    KeyShape("token", "ATATT ATCTT ATBB EAAA EAAC EAAM ops_eyJ fm1a_ fm1r_ fm2_", 28, _BASE64),
    KeyShape(
        "token", "ya29. 1//0 hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct.", 24, _DOTTED
    ),  # OAuth and vaults
    KeyShape("token", "pscale_tkn_ pscale_oauth_ pscale_pw_ dt0c01. tfp_", 32, _DOTTED),
    KeyShape("token", "eyJ ZXlK", 30, _DOTTED),  # JSON Web Tokens, also when encoded once more
    KeyShape("private key", "xprv yprv zprv nsec1", 58, "A-Za-z0-9"),  # wallets
)

_KEYS = [
    re.compile(
        rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}}))"  # also after an escaped separator
        rf"(?:{'|'.join(map(re.escape, shape.prefixes.split()))})([{shape.alphabet}]{{{shape.length},}})"
    )
    for shape in KEY_SHAPES
]
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s*[^-]{32,}(?:-----END [A-Z ]+-----)?")
_MASKED = re.compile(r"(?<![\w-])([\w-]*)(?:(?:\*{3,}|•{3,})|(\.{3,}|…))([\w-]*)")
_PREFIXES = tuple(prefix for shape in KEY_SHAPES for prefix in shape.prefixes.split())
_FRAGMENT = 8  # a shared run this long is no accident


def looks_random(text: str) -> bool:
    """Whether `text` reads like generated characters, not like words, a date or a name in code."""
    pieces = PIECE.findall(text)
    letters = sum(len(piece) for piece in pieces if not piece.isdigit())
    if letters < 3:
        return False
    in_words = sum(len(piece) for piece in pieces if could_be_word(piece))
    runs = re.findall(r"[A-Za-z0-9]+", text)
    restless = len(pieces) - len(runs) >= sum(map(len, runs)) / 3.6  # keeps switching case, or to digits
    return (restless and in_words < 0.8 * letters) or (
        max(map(len, runs)) >= 12 and in_words < 0.55 * letters
    )


def could_be_word(piece: str) -> bool:
    """Whether vowels and consonants take turns often enough."""
    vowels = [letter in "aeiouy" for letter in piece.lower()]
    turns = sum(a != b for a, b in pairwise(vowels))
    return len(piece) >= 3 and piece.isalpha() and turns >= max(1, len(piece) / 3)


def _is_key(match: re.Match[str]) -> bool:
    body = match[1]
    if len(set(body.lower())) < 6:  # a placeholder such as "xxxx"
        return False
    # An unbroken run is no phrase if it holds a digit or many capitals, is very long, or is as long as an
    # AWS key ID.
    runs = re.findall(r"[A-Za-z0-9]{16,}", body)
    exact = len(body) == 16 and body.isupper()
    mixed = any(0.25 <= sum(map(str.isupper, run)) / len(run) < 1 for run in runs)
    return exact or mixed or looks_random(body) or any(not run.isalpha() or len(run) >= 32 for run in runs)


def holds_api_key(text: str) -> bool:
    """Whether typed text holds a recognisable provider or cloud key."""
    keys = (match for pattern in _KEYS for match in pattern.finditer(text))
    return any(map(_is_key, keys)) or _PRIVATE_KEY.search(text) is not None


def scrub(text: str, *known: str) -> str:
    """`text` without recognisable keys, the `known` secrets, or the parts of them that providers echo."""
    secrets = [secret.strip() for secret in known if secret.strip()]
    spans = [match.span() for pattern in _KEYS for match in pattern.finditer(text) if _is_key(match)]
    spans += [match.span() for match in _PRIVATE_KEY.finditer(text)]
    spans += [match.span() for match in _MASKED.finditer(text) if _is_masked_key(match, secrets)]
    for secret in secrets:
        spans += _echoes(text, secret)
    return replaced(text, spans, REMOVED)


def quotable(text: str, limit: int, *known: str) -> str:
    """Someone else's words without keys or terminal codes. Half a key is missed, so they are cut last."""
    longest_read = limit + 4096
    return plain(scrub(plain(text[:longest_read], longest_read), *known).strip(), limit)


def replaced(text: str, spans: list[tuple[int, int]], mask: str) -> str:
    """`text` with one `mask` for each run of spans that touch."""
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept += [text[position:start], mask]
        position = max(position, end)
    return "".join(kept) + text[position:]


def _is_masked_key(match: re.Match[str], secrets: list[str]) -> bool:
    head, ellipsis, tail = match.groups()
    if head.startswith(_PREFIXES) and (tail or not ellipsis or looks_random(head)):
        return True
    shown = len(head + tail)
    return any(
        (shown >= (4 if ellipsis else 2) and secret.startswith(head) and secret.endswith(tail))
        or (len(tail) >= 4 and secret.endswith(tail))
        for secret in secrets
    )


def _echoes(text: str, secret: str) -> list[tuple[int, int]]:
    """Where `text` repeats the secret, a long run of it, or one of its ends as a word of its own."""
    if len(secret) < _FRAGMENT:  # a stand-in such as "x" or "test" must not eat the words around it
        return [match.span() for match in re.finditer(rf"(?<!\w){re.escape(secret)}(?!\w)", text)]
    spans = [match.span() for match in re.finditer(re.escape(secret), text)]
    runs = {secret[start : start + _FRAGMENT] for start in range(len(secret) - _FRAGMENT + 1)}
    spans += [
        (start, start + _FRAGMENT)
        for start in range(len(text))
        if (run := text[start : start + _FRAGMENT]) in runs and not _could_be_plain_word(run)
    ]
    spans += [
        word.span()
        for word in re.finditer(r"[\w-]{4,}", text)
        if (secret.startswith(word[0]) or secret.endswith(word[0]))
        and not _could_be_plain_word(word[0], secret)
    ]
    return spans


def _could_be_plain_word(fragment: str, secret: str = "") -> bool:
    """A secret such as "my-invalid-key" must leave the word "invalid" in the provider's message."""
    return fragment.isalpha() and fragment.islower() and could_be_word(fragment) and not looks_random(secret)
