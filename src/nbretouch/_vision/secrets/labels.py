"""Secrets that are known by their label: before them on the line, to their left, or above them."""

import re
from collections.abc import Iterator, Sequence

from nbretouch._core.geometry import Box

from ..text import share_row
from .layout import Hit, Passage, TextLayout
from .values import NUMBERS, fits, is_stand_in, value_end
from .words import is_generated, is_plain, looks_like_password, loose

_KEY_OWNERS = loose(
    "api|access|secret|private|signing|encryption|license|licence|master|account|auth|app|application|client"
    "|subscription|admin|role|stream|recovery|product|server|consumer|write|activation"
)
_PASSWORDS = loose(
    "password|passwd|pass phrase|passcode|recovery code|backup code|recovery phrase|seed phrase|mnemonic"
    "|wifi key|network key|security key|shared key"
    "|passwort|kennwort|mot de passe|contrasena|wachtwoord|пароль|密码|パスワード"
)
_BANK_NUMBERS = loose(
    "iban|account|account number|account no|acct|acct no|routing|routing number|routing no|aba|sort code|bsb"
)
_WORD = r"(?<![A-Za-z])"  # short names count only at the start of a word

# What a label may end in, by the kind of value it announces. The earliest match in a label wins.
_NAMES = {
    "password": rf"{_PASSWORDS}|(?:{_WORD}|(?<=[a-z])(?=P)){loose('pass|pwd|pw|psk|senha')}",
    "API key": rf"{_KEY_OWNERS}{loose('_key')}|{loose('secret|credential|密钥')}",
    "token": rf"{loose('token|authorization|session id|sessid|cookie')}|{_WORD}(?i:auth|jwt|pat)",
    "PIN": _WORD + loose("pin|pin code|otp|one time code|verification code"),
    "security code": loose("cvv|cvc|security code"),
    "card number": rf"{loose('card|card number|card no|card on file|cc number')}|{_WORD}(?i:pan|visa|amex)",
    "bank number": _BANK_NUMBERS,
    "key": rf"{loose('key|signature|salt|session')}|{_WORD}(?i:sig|sid|appid)",  # needs a generated value
}
_REPORTED_AS = {"PIN": "password", "security code": "card number", "key": "API key"}
_LABEL = re.compile(
    f"(?:{'|'.join(f'({pattern})' for pattern in _NAMES.values())})(?i:s)?(?![a-z])"
    r"(?P<suffix>(?:[_\-][A-Za-z0-9]{1,12}|[A-Z][a-z]+){0,2}?| ?\d| (?i:value))"  # TOKEN_STAGING, CVV2
    r"(?: ?\([\w .\-]{1,24}\)| ?[*#.])?"  # Password (admin), Account no.
    r"(?: for(?: [\w@.'\-]+){1,4}?(?=:| is |$))?"  # Password for the staging database
    r"""(?=["'\]>\s:=]|(?<=[.#])\d|$)"""
)
_ABOUT_THE_SECRET = re.compile(
    r"(?i)url|uri|type|name|[i1l]d$|file|path|dir|expir|length|count|ttl|endpoint|hint|policy|ref|arn|header"
    r"|limit|time|method|mode|provider|domain|host|user|email|reset|changed|at$|hash|version|prefix|algo"
)
_NOT_SECRET_BEFORE = re.compile(
    r"(?i)(?:public|publishable|idempotency|cache|partition|sort|foreign|site|object|max|total|forgot|page)"
    r"[ _\-]?$"
)
# What stands between a label and its value.
_JOINT = re.compile(
    r"""(?:["'\]]{0,2} ?(?:: ?(?:str|string) ?)?(?P<sign>:=|=>|[:=]|>(?=\S+</))"""  # "key": x, key: str = x
    r"""|["'],(?= ?["'])"""  # set("key", "x")
    r"""|(?P<verb> (?:is|was|to)\b:?| [\-→|](?= ))|(?= )|(?<=[.#]))"""
    r"""[ _]*(?:(?:Bearer|Basic|[Tt]oken) )?(?:[brf]?(?P<quote>["'])["' ]?)?"""
)
_BARE_VALUE = re.compile(r"""(?:(?![;&] ?[\w ]{1,24}=|,? ?["'](?:\W|$)|</)\S)+""")
_NOTHING_MORE = re.compile(r"(?: \w)?\W*")  # "Key 1", or an icon that was read as a letter
_LONGEST_LABEL = 7  # words
_ADJECTIVE = re.compile(r"(?:ed|ing|ive|ble|ent|ant|ect|ory|ary|al|ly|ort|ong|afe)\W*$")
_NUMBER = re.compile(r"[A-Z]*\d[\dA-Zol]*(?:[ \-][A-Z]*\d[\dA-Zol]*)*")


def labelled_secrets(layout: TextLayout) -> Iterator[Hit]:
    for passage in layout.either_way:
        for kind, label in _labels(passage.text):
            if span := _value_after(passage, label, kind):
                yield passage.hit(_REPORTED_AS.get(kind, kind), *span)
    for number, text in enumerate(layout.texts):
        for kind in _announced(text):
            yield from _values_near(layout, number, kind)
        yield from _csv_columns(layout, number)


def values_by_unread_labels(layout: TextLayout, unread: Sequence[Box]) -> Iterator[Hit]:
    """What looks like a password, where the writing beside or over it could not be read."""
    for number, text in enumerate(layout.texts if unread else ()):
        for word in re.finditer(r"[^\s:]\S*", text):
            value = word[0].rpartition(":")[2].strip("\"'«»,;")
            if not looks_like_password(value) or is_stand_in(value):
                continue
            box = layout.lines[number].span(*word.span())
            if any(_could_label(label, box, is_alone=word[0] == text) for label in unread):
                passage = layout.passage(number)
                yield passage.hit(
                    "password", word.start() + word[0].rfind(value), value_end(passage, word.end())
                )


def _could_label(label: Box, value: Box, *, is_alone: bool) -> bool:
    """Some scripts run from right to left, so a label may stand on either side."""
    if share_row(label, value):
        gap = max(label.left, value.left) - min(label.right, value.right)
        return 0 <= gap < 25 * value.height
    is_over = label.left - 5 * value.height < value.right and value.left < label.right + 5 * value.height
    return is_alone and is_over and 0 < value.top - label.bottom < 4.5 * value.height


def ends_in_label(text: str) -> bool:
    """Whether a line is a label with no value, or the heading of a CSV file with such a column."""
    return bool(_announced(text) or _csv_kinds(text))


def _announced(text: str) -> list[str]:
    """The kinds of value that a line announces by ending in their label. A long one is a sentence."""
    labels = _labels(text) if len(text.split()) <= _LONGEST_LABEL else ()
    return [kind for kind, label in labels if _NOTHING_MORE.fullmatch(text, label.end())]


def _csv_kinds(heading: str) -> dict[int, str]:
    """The kind of value in each column that holds secrets."""
    names = heading.split(",")
    if len(names) < 2 or not all(re.fullmatch(r' ?"?[\w ]{1,30}"?', name) for name in names):
        return {}
    return {column: kind for column, name in enumerate(names) for kind in _announced(name)}


def _labels(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    position = 0
    while label := _LABEL.search(text, position):
        position = label.start("suffix")  # in JWT_SECRET the suffix is a label too
        kind = next(kind for kind, found in zip(_NAMES, label.groups(), strict=False) if found)
        if _ABOUT_THE_SECRET.search(label["suffix"]) or _NOT_SECRET_BEFORE.search(
            text[: label.start()][-16:]
        ):
            continue
        if _LABEL.match(label["suffix"].lstrip("_-")):
            continue
        if label["suffix"].strip(" _-0123456789") and kind in ("API key", "token"):
            kind = "key"  # TOKEN_STAGING is a secret, but TOKEN_STYLE is not
        yield kind, label


def _value_after(passage: Passage, label: re.Match[str], kind: str) -> tuple[int, int] | None:
    text = passage.text
    if not (joint := _JOINT.match(text, label.end())) or not (word := _BARE_VALUE.match(text, joint.end())):
        return None
    start = joint.end()
    if kind in NUMBERS:
        number = _NUMBER.match(text, start)
        return number.span() if number and fits(kind, number[0]) else None

    flag = re.search(r"(?<!\S)--?[\w\-]*$", text[: label.start()][-32:]) is not None and word[0][0] != "-"
    stated = bool(joint["sign"]) or flag
    if label[0].lower() == "pass" and not stated and (joint["quote"] or re.match(r"\w+[=(]", word[0])):
        return None  # the verb, as in "pass `mask=array`"
    if quote := joint["quote"]:
        closing = re.compile(rf"(?<!\\){quote}|[\"'](?=[,;)}}]|$)").search(text, start)
        end = closing.start() if closing else len(text)
        return (start, end) if fits(kind, text[start:end], stated=stated, quoted=True) else None

    end = value_end(passage, word.end())
    value, rest = text[start:end].rstrip(",;"), text[start:]
    if flag or (joint[0] == "=" and not value.endswith(")")):  # as in a shell or a .env file
        found = fits(kind, text[start:end], stated=True)
    elif is_plain(word[0]) and not (stated and _is_strong(value)):
        found, end = _are_words_secret(kind, rest, joint), len(text)
    else:
        announced = stated or joint["verb"] or is_generated(value) or _is_strong(value)
        found = bool(announced) and fits(
            kind, value, stated=stated and (kind == "password" or len(value) > 7)
        )
    return (start, end) if found else None


def _are_words_secret(kind: str, words: str, joint: re.Match[str]) -> bool:
    """Whether the ordinary words that end a line are a weak password, and not prose or a variable."""
    if joint["verb"] == " to" and not re.search("(?i)set|change|update", joint.string[: joint.start()]):
        return False  # "move the password to bottom"
    if joint["verb"]:
        return kind == "password" and " " not in words and not _ADJECTIVE.search(words) and fits(kind, words)
    variable = words.endswith(")") or (joint["sign"] != ":" and ("_" in words or _LABEL.match(words)))
    if not joint["sign"] or variable:
        return False
    if kind == "password":
        return fits(kind, words, stated=" " not in words or not is_plain(words))
    return words.islower() and " " not in words and fits(kind, words, stated=True)


def _is_strong(value: str) -> bool:
    """Whether a word is too odd to be part of a sentence, as "OAuth2" or "sha256" could be."""
    mixed = all(re.search(characters, value) for characters in ("[a-z]", r"[A-Z!#$%*]", r"\d"))
    return (
        "/" not in value
        and len(value) >= 8
        and (mixed or re.search(r"[a-z]\d+[a-z]|[a-z]{5}\d\d", value) is not None)
    )


def _values_near(layout: TextLayout, label: int, kind: str) -> Iterator[Hit]:
    """The value to the right of a label that stands alone, or else the field or the table column under it."""
    row = layout.row(label)
    beside = layout.beside(label)
    if beside is not None and layout.texts[beside][0] in ":=":
        return  # an assignment, which is read as one passage
    # Once the value is under a cover, what follows is another matter, unless it looks secret by itself.
    is_covered = layout.is_covered_after(label)
    is_open = beside is not None and (not is_covered or _looks_secret(layout.texts[beside]))
    if beside is not None and is_open and (hit := _whole_value(layout, beside, kind)):
        yield hit
        return
    if layout.texts[label].endswith("=") and not _is_continued(layout, label):
        return  # its value is empty, or was covered or removed
    heads_table = len(row) > 2 and all(is_plain(layout.texts[cell]) for cell in row)
    misses = 0
    for index, cell in enumerate(layout.column(label, 7 if heads_table else 4.5)):
        if index == 0 and not layout.is_clear_between(label, cell):
            return  # it has a nearer label
        text = layout.texts[cell]
        next_field = (
            index
            and not heads_table
            and " " in text
            and text.split()[0].istitle()
            and is_plain(text.split()[0])
        )
        is_covered = is_covered or (not heads_table and index == 0 and layout.is_covered_between(label, cell))
        if is_covered and not heads_table and not _looks_secret(text):
            return
        hit = _whole_value(layout, cell, kind)
        if hit and not next_field and _lined_up(layout.boxes[label], layout.boxes[cell]):
            misses = 0
            yield hit
            continue
        if heads_table and (hit := _word_under(layout, label, cell, kind)):
            yield hit
        misses += 1
        in_table = heads_table and len(layout.row(cell)) > 1
        explains = len(text.split()) > 3 and index == 0
        if misses > 3 or not (in_table or explains) or (not in_table and is_stand_in(text)):
            return


def _is_continued(layout: TextLayout, assignment: int) -> bool:
    """Whether the value of an assignment was moved to the next line, which is then indented or one token."""
    if (below := layout.under(assignment, 1.7)) is None or layout.is_covered_after(assignment):
        return False
    box, text = layout.boxes[assignment], layout.texts[below]
    return layout.boxes[below].left > box.left + box.height or _looks_secret(text)


def _looks_secret(text: str) -> bool:
    return looks_like_password(text) or (" " not in text and is_generated(text))


def _word_under(layout: TextLayout, label: int, row: int, kind: str) -> Hit | None:
    """The cells of a close-set table may have been read as one line."""
    heading = layout.boxes[label]
    for word in list(re.finditer(r"\S+", layout.texts[row]))[1:]:
        if abs(layout.lines[row].span(*word.span()).left - heading.left) < heading.height and fits(
            kind, word[0]
        ):
            return Hit(_REPORTED_AS.get(kind, kind), layout.places(row)[word.start() : word.end()])
    return None


def _csv_columns(layout: TextLayout, header: int) -> Iterator[Hit]:
    kinds = _csv_kinds(layout.texts[header])
    for row in layout.column(header, 2) if kinds else ():
        fields = list(re.finditer(r'(?:^|,) ?(?:"([^"]*)"|([^,]*))', layout.texts[row]))
        if len(fields) != layout.texts[header].count(",") + 1:
            return
        for column, kind in kinds.items():
            start, end = max(fields[column].span(1), fields[column].span(2))
            if fits(kind, layout.texts[row][start:end]):
                yield Hit(_REPORTED_AS.get(kind, kind), layout.places(row)[start:end])


def _lined_up(label: Box, value: Box) -> bool:
    left, right = value.left - label.left, value.right - label.right
    # A field indents its text, and may begin with an icon.
    return -2 < left / label.height < 5 or min(abs(right), abs(left + right) / 2) < 2 * label.height


def _whole_value(layout: TextLayout, number: int, kind: str) -> Hit | None:
    passage = layout.passage(number)
    if paired := re.match(r"""["']?[Vv]alue["']?(?= ?[:=])""", passage.text):  # under "name: DB_PASSWORD"
        span = _value_after(passage, paired, kind)
        return passage.hit(_REPORTED_AS.get(kind, kind), *span) if span else None
    text = passage.text
    if re.match(r"""["']?[A-Za-z_][\w\- ]*["']?(?::(?: |$)| ?=[^=])""", text) and is_plain(
        re.split("[:=]", text)[0]
    ):
        return None  # a statement of its own
    in_groups = re.fullmatch(r"(?:\w{4} )+\w{4}", text)
    first = len(text) if in_groups else value_end(passage, len(text.split()[0]))
    # What follows the value may be the caption of a button, or an icon read as a letter.
    for end in (
        (first, len(text)) if not is_plain(text[:first]) and len(text[first:].split()) < 3 else (len(text),)
    ):
        if fits(kind, text[:end]):
            return passage.hit(_REPORTED_AS.get(kind, kind), 0, end)
    return None
