"""From a phrase such as `the second "Edit" button` to the ways in which it can be read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import parse_colour

from .nouns import (
    ALIASES,
    COUNTED,
    DATA,
    FIELDS,
    IDLE_WORDS,
    ITEM_TITLES,
    KNOWN_WORDS,
    LANDMARKS,
    NOUNS,
    PARTS,
    PICTURE,
    POSTS,
    RELATIONS,
    SETS,
    SYMBOLS,
    WHOLE,
)
from .patterns import fullmatch, may_match
from .quoting import QUOTE, Quotations, has_quote
from .spelling import all_respelt
from .targets import THIS, Query, Target

_MANY = r".*(?:[^su]s|people|children|men|everyone|everybody)"
_THIS = "(?:(?:the|this|that) )?(?:(?:selected|marked|masked|painted) )?(?:region|selection|area|part|mask)"
_THIS += "|it|this|that|them|these|those|here|what(?: is|'s) (?:here|selected)"
LONGEST_PHRASE = 40  # words
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_COUNTS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SIDE = "(?:top|upper|bottom|lower)(?:[ -](?:left|right))?|left|right|middle"
_CHOOSING = "|".join(["both|every|each|last", _SIDE, *_ORDINALS, *_COUNTS])
_PICKS = "|".join(["last", _SIDE, *_ORDINALS])
_ITS_OWN = r"its (?:\w+ )?(?:badge|dot|count|icon|arrow)$"
_OF_A_GRID = f"the (?:{'|'.join(_ORDINALS)}) .*(?:card|tile|photo|picture)"
_BACKGROUND = f"(?:(.+) (?=page ))?(?:(?:{PICTURE})(?:'s)? )?(?:background|bg)(?: colou?r)?"
_LABEL = r"[A-Z]\w*(?: [A-Z]\w*)*"
_SORTED = f"(?-i:(?:{SETS})e?s|card (?:title|heading|header)s?|{ITEM_TITLES}|stat (?:number|label)s)"
_OF_A_BAR = "(?-i:(?:link|icon|button|badge|logo|search).*)"
_OF_ANYTHING = (*PARTS, "color", "colour")
_SAYS = "(?:labell?ed|called|named|titled|saying|reading|with(?: the (?:text|label|title))?"
_SAYS += "|about|mentioning|containing|(?:start|beginn)ing with|that (?:mentions|starts with)"
_SAYS += "|(?:that|which) (?:says|reads|shows|is|has)|that['’]s|(?:(?<=row )|(?<=card ))for)"


def parse_target(words: str, quotations: Quotations) -> Target | None:
    phrase = quotations.restore(words)
    if fullmatch(_THIS, words):
        return replace(THIS, phrase=phrase)
    if found := fullmatch(f"(?:its|their) ({'|'.join(PARTS)}|colou?r)(?: colou?r)?", words):
        return Target("it", (Query("this", part=PARTS.get(found[1].lower(), "")),))
    if re.fullmatch(
        "the|an?|all|all the|.* (?:and|or|with)|a (?:little bit|bit|little|lot)|much|slightly", words
    ):
        return None
    if fullmatch(WHOLE, words) and not words.istitle():
        return Target(phrase, (Query("picture"),))
    readings = tuple(dict.fromkeys(_readings(words, quotations)))
    pieces = _pieces(words, readings)
    members = [parse_target(piece, quotations) for piece in pieces if piece] if len(pieces) > 1 else []
    listed = tuple(member for member in members if member) if all(members) else ()
    return Target(phrase, readings, _sharing_noun(listed)) if readings or listed else None


def _pieces(words: str, readings: Sequence[Query]) -> list[str]:
    """The things of a list, each with the words that it leaves to the others."""
    first, *rest = pieces = re.split(r",? and |, | & ", words)
    is_placed_by_list = any(it.every and it.anchor and it.anchor.members for it in readings if it.noun)
    # As in "the arrows next to Blog and Shop".
    if not rest or (is_placed_by_list and re.match("(?!the |all |its )[A-Za-z]", rest[-1])):
        return [words]
    if owner := re.match("(.+['’]s) ", first):  # "Ada's name and photo"
        return [f"{owner[1]} {it}" if re.fullmatch("(?!the )[a-z -]+", it) else it for it in pieces]
    if first.endswith(("'s", "’s")) and (owned := fullmatch(".+(['’]s .+)s", rest[-1])):
        return [re.sub("['’]s(?: .+)?$", "", it) + owned[1] for it in pieces]  # "Ada's and Ben's rows"
    if re.fullmatch(_LABEL, first) and (placed := re.fullmatch(f"{_LABEL}( in the [a-z ]+)", rest[-1])):
        return [*(it + placed[1] for it in pieces[:-1]), rest[-1]]  # "About and Help in the sidebar"
    picks = [fullmatch(f"(?:the )?({_PICKS})", it) for it in pieces[:-1]]
    last = fullmatch(f"(?:the )?({_PICKS}) (.+?)s( (?:in|on|of) .+)?", rest[-1])
    if last and all(picks):  # "the first and second cards"
        return [f"the {it[1]} {last[2]}{last[3] or ''}" for it in (*picks, last) if it]
    return [first, *(f"the {it[4:]} next to {first}" if re.match(_ITS_OWN, it) else it for it in rest)]


def parse_phrase(phrase: str) -> Target:
    """What `region` or `find` was given. It is first of all text as it stands, whatever else it may mean."""
    words, quotations = Quotations.take_from(" ".join(phrase.split()))
    target = parse_target(words, quotations) if len(words.split()) <= LONGEST_PHRASE else None
    if target is None or target.kind in ("this", "picture"):
        named = [query for query in _readings(words, quotations) if not query.text] if target else []
        return Target(phrase, (Query(text=phrase.strip()), *named))
    is_covered = any(query.text == phrase.strip() for query in target.readings) or quotations.only(words)
    return target if is_covered else replace(target, readings=(Query(text=phrase.strip()), *target.readings))


def _sharing_noun(members: tuple[Target, ...]) -> tuple[Target, ...]:
    """In `the "Save" and "Cancel" buttons`, the noun belongs to both, and neither is plural."""
    last = next(
        (
            query
            for query in (members[-1].readings if members else ())
            if query.every and query.noun and query.text and not query.is_values
            if not members[-1].phrase.lower().startswith(query.noun)  # "Forms and Tables in the menu"
        ),
        None,
    )
    if last is None:
        return members

    place: dict[str, Any] = {"anchor": last.anchor, "relation": last.relation}
    kinds = dict.fromkeys(query.kind for query in members[-1].readings if query.noun == last.noun)
    return tuple(
        replace(
            member,
            readings=tuple(
                replace(query, kind=kind, noun=last.noun, every=False, **({} if query.anchor else place))
                for kind in kinds
                for query in member.readings
                if (query.text or query.colour) and (query.noun in ("", last.noun) or query.colour)
            )
            + tuple(
                glyph
                for query in member.readings
                if last.noun == "icon" and query.text and query.noun in ("", "icon")
                for glyph in _as_glyph(f"{query.text} icon", replace(query, text=None, every=False))
            )
            or member.readings,
        )
        for member in members
    )


def _readings(words: str, quotations: Quotations) -> list[Query]:
    """Each qualifier peeled off gives one more reading, as unquoted words may be part of the text."""
    stages = [(words, Query())]
    for peel in (
        _peel_owner,
        _peel_sender,
        _peel_place,
        _peel_second_place,
        _peel_part,
        _peel_count,
        _peel_number,
        _peel_pick,
        _peel_idle,
        _peel_apposition,
        _peel_landmark,
    ):
        stages += [peeled for rest, reading in stages if (peeled := peel(rest, reading, quotations))]
    stages.sort(key=lambda stage: stage[1].anchor is not None)  # "the Sign in button" is not in a button
    literal, named = [], []
    for rest, reading in stages:
        text = quotations.text_of(rest)
        literal += [replace(reading, text=text)] if text else []
        for spelling in dict.fromkeys((rest, all_respelt(rest, KNOWN_WORDS))):
            own, aliased = _with_noun(spelling, reading, quotations), _aliased(spelling, reading)
            named += aliased + own if spelling.islower() and " " in spelling else own + aliased
    named.sort(key=lambda reading: reading.kind != "data")
    # "the Revenue card" is first of all a card, while "Credit card" is first of all those words.
    found = named + literal if fullmatch("(?:the|all|every|each|both|any) .*", words) else literal + named
    found.sort(key=lambda query: (query.anchor is not None, query.kind != "background" or words.istitle()))
    if re.search("['’]s ", words):
        found.sort(key=lambda query: query.kind != "data")
    plain = [(rest, query) for rest, query in stages if not query.part and not has_quote(rest)]
    barest = sorted(plain, key=lambda stage: (stage[1].anchor is not None, len(stage[0])))[:1]
    found += [query for rest, reading in plain for query in _as_values(rest, reading)]
    return found + [
        replace(query, kind="object", noun=noun.lower(), every=query.every or bool(fullmatch(_MANY, noun)))
        for noun, query in barest
    ]


_Peeled = tuple[str, Query] | None


def _peel_owner(words: str, reading: Query, quotations: Quotations) -> _Peeled:
    if (found := fullmatch("(.+?)(?<! that)['’]s (.+)", words)) and found[2].split()[
        0
    ].lower() not in _OF_ANYTHING:
        owner, owned = (
            parse_target(found[1], quotations),
            re.sub("^(?:pic|picture|photo)$", "avatar", found[2]),
        )
        if owned == "name" and fullmatch("the (?:user|person)", found[1]):
            return "the user name", reading
        if not _is_data(owned) and fullmatch(
            f"{POSTS}|entry|item|(?:{POSTS}|entry|item|row|card) (?:from|in|on) .+", owned
        ):
            return f"{found[1]} {owned}", reading
        if owned == "name" or fullmatch("the (?:user|person|page|app|site)", found[1]):
            return found[1] if owned == "name" else f"the {owned}", reading
        return (owned, replace(reading, anchor=owner, relation="in")) if owner else None
    return None


def _peel_sender(words: str, reading: Query, _: Quotations) -> _Peeled:
    """Ada's e-mail is her address if the page shows it, and otherwise her message."""
    found = fullmatch("(.+?)['’]s (e-?mail)", words)
    return (f"the {found[2]} from {found[1]}", reading) if found else None


def _is_data(words: str) -> bool:
    return any(fullmatch(pattern, words) for pattern in DATA.values())


def _peel_place(words: str, reading: Query, quotations: Quotations) -> _Peeled:
    if found := fullmatch("(.+?) (?:everywhere|throughout|(?:everywhere|wherever) it appears)", words):
        return found[1], replace(reading, every=True)
    if found := fullmatch(f"(.+?) (?:from|in|on) (?:{WHOLE}|{_THIS})", words):
        return found[1], reading
    if found := fullmatch(f"({_OF_A_GRID}) (?:in|of|on|from) the (?:top|first) row", words):
        return found[1], reading
    if found := fullmatch("(.+ )(?:row|item|entry)(s?) (?:of|from|in|on) the (table|list)", words):
        return found.expand(r"\1\3 row\2"), reading
    if found := fullmatch("(?:everything|all the (?:values|data)) (?:in|on|inside) (.+ column)", words):
        return found[1], replace(reading, part="label")
    if found := fullmatch(r"(.+?) at \((\d+), ?(\d+)(?:, ?(\d+), ?(\d+))?\)", words):
        left, top = int(found[2]), int(found[3])
        return found[1], replace(
            reading, at=Box(left, top, int(found[4] or left + 1), int(found[5] or top + 1))
        )
    corner = f"(?:at|in|on|from) the (?:very |far )?({_SIDE})(?:[ -]hand)?(?: corner| side| edge)?"
    corner += f"(?: of (?:{WHOLE}))?"
    found = fullmatch(f"(.+?) (?:at|in|on|from) the ({_SIDE})(?: corner| side)? of (the .+)", words)
    if found and not fullmatch(WHOLE, found[3]) and (holder := parse_target(found[3], quotations)):
        return found[1], replace(reading, pick=found[2].lower(), anchor=holder, relation="in")
    if found := fullmatch("(.+?) (?:at|in|from) the corner", words):
        return found[1], replace(reading, pick="corner")
    bare_corner = "((?:top|upper|bottom|lower)[ -](?:left|right))"
    if found := fullmatch(f"(.+?) {corner}", words) or fullmatch(
        f"(the .+?),?(?: at| in)? {bare_corner}", words
    ):
        return found[1], replace(reading, pick=found[2].lower())
    relations = "|".join(f"(?P<{name}>{pattern})" for name, pattern in RELATIONS.items())
    if found := fullmatch(f"(?:the )?({POSTS})(s?) (?:by|from) (.+)", words):
        return found.expand(r"\3 \1\2"), reading
    cuts = f"(?i) (?:(?:just|right|directly) (?!of))?(?:{relations}) "
    *_, cut = None, *(list(re.finditer(cuts, words)) if " " in words else [])
    # In "the border of Cancel" and "all of them", nothing is placed by anything else.
    if cut is None or fullmatch(
        "(?:the )?(?:borders?|outlines?|backgrounds?|fill|colou?r|all|both)", words[: cut.start()]
    ):
        return None
    anchor = parse_target(re.sub("(?<=[xy][ -]axis)$", " label", words[cut.end() :]), quotations)
    placed = replace(reading, anchor=anchor, relation=cut.lastgroup or "")
    return (words[: cut.start()], placed) if anchor else None


def _peel_second_place(words: str, reading: Query, quotations: Quotations) -> _Peeled:
    """As in "Help in the menu on the right"."""
    peeled = _peel_place(words, reading, quotations) if reading.pick and not reading.anchor else None
    return peeled if peeled and peeled[1].anchor else None


def _peel_part(words: str, reading: Query, _: Quotations) -> _Peeled:
    parts = "|".join(PARTS)
    if found := fullmatch(
        f"(?:the )?(?:({parts})(?:s| colou?r)?|colou?r) (?:of|on|in|for|behind|from|a?round) (.+)", words
    ):
        is_typed = found[1] == "text" and fullmatch(f".+ (?:{FIELDS})", found[2])
        part = "value" if is_typed else PARTS.get((found[1] or "").lower(), "")
        return found[2], replace(reading, part=part)
    if found := fullmatch("(.+? [a-z]*[a-rt-z]) (border|outline|background)s", words):
        return f"{found[1]}s", replace(reading, part=PARTS[found[2].lower()])
    found = fullmatch(f"(.+?)(?:['’]s)? (?:({parts})(?: colou?r)?|colou?r)", words)
    if found and found[1].lower() not in ("the", "all", "all the", "page", "the page"):
        return found[1], replace(reading, part=PARTS.get((found[2] or "").lower(), ""))
    return None


def _peel_count(words: str, reading: Query, _: Quotations) -> _Peeled:
    found = fullmatch(
        "(?:all|every|each|both|any)(?: (?:instances?|occurrences?|mentions?))?(?: of)?(?: the)? (.+)", words
    )
    if found:
        return found[1], replace(reading, every=True, count=2 if words.lower().startswith("both") else None)
    found = fullmatch("(?:the|this|that|these|those|my|our|(?-i:his|her)) (.+)", words)
    return (found[1], reading) if found else None


def _peel_number(words: str, reading: Query, _: Quotations) -> _Peeled:
    """As in "the two buttons" and "the last three rows"."""
    found = fullmatch(f"((?:first|last|{_SIDE}) )?(?:({'|'.join(_COUNTS)})|([2-9])) (.+s)", words)
    if not found:
        return None
    count = int(found[3] or 2 + _COUNTS.index(found[2].lower()))
    return (found[1] or "") + found[4], replace(reading, count=count)


def _peel_pick(words: str, reading: Query, _: Quotations) -> _Peeled:
    large, small = "big|large|biggest|largest|tallest|highest|longest", "small|little|tiny|smallest|shortest"
    if found := fullmatch(f"(?:({large})|{small}) (.+)", words):
        least = None if words.endswith("icons") else "smallest"  # they all are small
        return found[2], replace(reading, pick=reading.pick or ("largest" if found[1] else least))
    if found := fullmatch("(?:currently )?(?:active|selected|highlighted) (.+)", words):
        return found[1], replace(reading, pick="active")
    if found := fullmatch(r"(row|column|item|tab|card) (?:number |#)?([1-9]\d?)", words):
        return found[1], replace(reading, pick=int(found[2]) - 1)
    found = fullmatch(
        f"(?:({'|'.join(_ORDINALS)})|([1-9]\\d?)(?:st|nd|rd|th)|(last)|({_SIDE})(?:-?most)?) (.+)", words
    )
    if not found:
        return None
    index = _ORDINALS.index(found[1].lower()) if found[1] else int(found[2]) - 1 if found[2] else -1
    return found[5], replace(reading, pick=found[4].lower() if found[4] else index)


def _peel_idle(words: str, reading: Query, _: Quotations) -> _Peeled:
    plain = re.sub(rf"\b(?:{IDLE_WORDS}) (?=\w)|(?<= )only$", "", words).strip()
    return (plain, reading) if plain != words else None


def _peel_apposition(words: str, reading: Query, _: Quotations) -> _Peeled:
    """In `the salary "$90"` and `the axis label 500`, the first words only say what sort of text it is."""
    found = re.fullmatch(rf"([a-z]+(?: [a-z]+)?) ({QUOTE}|[$€£]?\d[\d.,:]*%?)", words)
    if not found or fullmatch(f"(?:the|all|{_CHOOSING}|{'|'.join(RELATIONS.values())})(?: .+)?", found[1]):
        return None
    is_a_thing = any(
        fullmatch(f"(?:.+ )?(?:{nouns})s?", found[1]) for kind, nouns in NOUNS.items() if kind != "text"
    )
    return None if is_a_thing and not found[1].endswith("label") else (found[2], reading)


def _peel_landmark(words: str, reading: Query, quotations: Quotations) -> _Peeled:
    """The footer links are the links in the footer."""
    found = None if reading.anchor else fullmatch(f"(?-i:({LANDMARKS})) ({_OF_A_BAR})", words)
    anchor = parse_target(f"the {found[1]}", quotations) if found else None
    return (found[2], replace(reading, anchor=anchor, relation="in")) if found else None


def _as_values(words: str, reading: Query) -> list[Query]:
    """The salaries, or the client names, are what stands under the headings Salary and Client."""
    found = fullmatch(
        r"([\w -]+?)(?: (?:names|values|numbers|figures|data|cells|avatars|photos)|(ies|e?s))", words
    )
    if not found or not words.split()[-1].islower() or fullmatch("(?:the|all|every) .*", words):
        return []
    stems = (
        words[:-1],
        found[1] + "y" * (found[2] == "ies"),
        *[f"{found[1]}s"] * (not found[2]),
        *[words] * (not reading.anchor),
    )
    return [
        replace(reading, kind="column", noun="column", text=stem, part="label", every=True)
        for stem in dict.fromkeys(stems)
    ]


def _aliased(words: str, reading: Query) -> list[Query]:
    """The readings of what the words stand for, with the place and number that were peeled off them."""
    peeled = {name: value for name, value in vars(reading).items() if value != getattr(Query(), name)}
    return [
        replace(query, **peeled)
        for pattern, phrases in (ALIASES if reading.pick is None else ALIASES | COUNTED).items()
        if (found := fullmatch(pattern, words))
        for phrase in map(found.expand, phrases)
        if phrase.removeprefix("the ") != words.lower()
        for query in _readings(*Quotations.take_from(phrase))
        if query.noun and query.kind != "object" and not (query.text or "").islower()
    ]


def _as_symbol(words: str, reading: Query) -> list[Query]:
    noun = " (?:icon|button|symbol|sign)"
    first, _, rest = words.partition(" ")
    if rest and parse_colour(first):  # the shape says more than the colour, of which a thin stroke has little
        words = rest
    return [
        replace(
            reading,
            kind="icon",
            noun="button" if "button" in words else "icon",
            symbol=symbol,
            every=reading.every or bool(found[1]),
        )
        for symbol, (plain, vague) in SYMBOLS.items()
        if (found := fullmatch(f"(?:(?:{plain})(?:{noun})?|(?:{vague}){noun})(e?s)?", words))
    ]


def _as_glyph(words: str, reading: Query) -> list[Query]:
    """As in "the moon icon", or "the green chat buttons"."""
    found = fullmatch(r"([a-z]+\+?(?:[ -][a-z]+){0,2}?) (?:icon )?(icon|button|symbol|logo)(s?)", words)
    if not found:
        return []
    first, _, rest = found[1].lower().partition(" ")
    name = rest if parse_colour(first) else found[1].lower()
    if not name or fullmatch(f"(?:the|all|{_CHOOSING}|{LANDMARKS}|social)(?: .+)?", name):
        return []
    noun = "button" if found[2] == "button" else "icon"
    return [replace(reading, kind="icon", noun=noun, symbol=name, every=reading.every or bool(found[3]))]


def _with_noun(words: str, reading: Query, quotations: Quotations) -> list[Query]:
    for name, pattern in DATA.items():
        if fullmatch(pattern, words):
            return [replace(reading, kind="data", noun=name, every=reading.pick is None)]
    ground = fullmatch(_BACKGROUND, words)
    if ground and (not ground[1] or parse_colour(ground[1])):
        return [replace(reading, kind="background")]
    if reading.part and fullmatch(WHOLE, words):
        is_this = fullmatch(_THIS, words)
        return (
            [replace(reading, kind="this" if is_this else "background")]
            if is_this or reading.part == "fill"
            else []
        )
    readings: list[Query] = []
    if account := re.fullmatch(r"([A-Z]\w+) (?:name|handle|id)", words):  # "the Skype name"
        readings.append(replace(reading, kind="text", noun="name", text=account[1], part="value"))
    if titled := re.fullmatch(r"([A-Z]\w+) (card|tile|box)", words):  # before any that is of that sort
        readings.append(replace(reading, kind="panel", noun=titled[2], text=titled[1]))
    for kind, nouns in NOUNS.items():
        if not may_match(nouns, words):
            continue
        before = fullmatch(f"(?P<noun>{nouns})(?P<plural>e?s)?(?: {_SAYS}|:)? (?P<text>.+)", words)
        after = fullmatch(f"(?:(?P<text>.+?) )??(?P<noun>{nouns})(?P<plural>e?s)?", words)
        for found in filter(None, (after, before)):
            is_plural = bool(found["plural"]) and not (found is before and kind == "text")
            named = replace(reading, kind=kind, noun=found["noun"].lower(), every=reading.every or is_plural)
            is_one_of_a_chart = isinstance(named.pick, int) or named.pick in ("largest", "smallest")
            if found is before and kind == "bar" and fullmatch(_OF_A_BAR, found["text"]):
                continue  # "the sidebar icons" are not the sidebar that says "Icons"
            if found["text"] and fullmatch(
                _SORTED, words if reading.pick is None else f"{words.rstrip('s')}s"
            ):  # "the card titles" do not say "card"
                continue
            if not (kind == named.noun == "bar" and is_one_of_a_chart):  # "the tallest bar" is no header
                readings += _described(found["text"], named, quotations)
    # A button that says "Search" comes before a magnifying glass, and that before just any icon.
    worded = [query for query in readings if query.text and query.kind != "icon"]
    symbols = _as_symbol(words, reading)
    if symbols and not reading.is_placed:  # "the arrows" are not all icons
        readings = [query for query in readings if query.text]
    if not symbols and (depicted := _as_glyph(words, reading)):
        labelled = [query for query in readings if query.text]
        readings = [*labelled, *depicted, *(query for query in readings if not query.text)]
    portraits = [
        it for it in readings if not it.text and re.match("(profile|user) (?!card|tile|box)", it.noun)
    ]
    return portraits + worded + symbols + readings


def _described(words: str | None, reading: Query, quotations: Quotations) -> list[Query]:
    """What stands beside the noun: nothing, the text, the colour, or the colour and then the text."""
    if words is None:
        return [reading]
    if words.lower() in ("the", "all", "all the"):
        return []
    text = quotations.text_of(words)
    readings = [replace(reading, text=text)] if text else []
    if (
        text and text.islower() and (reading.kind == "panel" or reading.noun == "count")
    ):  # "the notification card" says "Notifications"
        readings.append(replace(reading, text=f"{text}s"))
    if words in ("dark", "light"):  # too vague to choose by, and harmless if there is only one
        readings += [] if reading.every else [reading]
    elif colour := parse_colour(words):
        readings.append(replace(reading, colour=colour))
    for gap in re.finditer(" ", words):
        colour, text = parse_colour(words[: gap.start()]), quotations.text_of(words[gap.end() :])
        if colour and text:
            readings.append(replace(reading, colour=colour, text=text))
    # What a drawing depicts is not known, so in "the chat icon at the top right" the place decides.
    is_placed = reading.is_placed or isinstance(reading.pick, str)
    is_initials = reading.noun == "avatar" and re.fullmatch("[A-Z]{1,3}", words)
    is_depicted = re.fullmatch(f"(?!(?:{_CHOOSING})$)[a-z]+", words) and not parse_colour(words)
    if is_placed and (is_initials or is_depicted):
        if reading.kind in ("icon", "image"):
            readings.append(reading)
        elif reading.noun == "button" and not reading.anchor:
            readings.append(replace(reading, kind="icon", noun="floating button"))
    return readings
