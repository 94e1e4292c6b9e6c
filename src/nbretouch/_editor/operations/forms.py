"""What an operation is, and the words that several families of them share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Operation:
    """`forms` are regular expressions for one clause; `clauses.SLOTS` defines the names in braces."""

    name: str
    does: str
    examples: tuple[str, ...]
    action: str
    """The module of `actions` and the function in it that carry it out, as in "remove:remove"."""
    forms: tuple[str, ...]
    extras: tuple[str, ...] = ()
    """Phrases that may be put in anywhere in any of the forms, once each, such as "in red"."""
    on_backdrop: bool = True
    """Whether the action sees a see-through picture as it is shown, and not its own colours."""


Handlers = dict[tuple[str, str], str]
"""The action that takes over when an operation, by name, is aimed at a kind of node."""

RECOLOUR = "(?:make|turn|change|set|switch|update|paint|(?:re-?)?colou?r|tint)"
ADD = "(?:(?:add|draw|put|place|insert) )?(?:an? |the )?"
USE = "(?:(?:apply|use|enable|activate|add|turn on|try|create|make|give it|show(?: me)?"
USE += "|(?:switch|convert|change|go)(?: to)?) )?(?:an? |the )?"
TURN = "(?:make|turn|convert|switch|change|set|put|render|show|give) {target}(?: (?:to|into|in))?(?: an?)?"
PICTURE = "(?:the |this |my )?(?:whole |entire )?(?:image|picture|photo(?:graph)?|screenshot|figure|chart)"
OF_IT = f"(?: (?:of|from|in|on) (?:it|this|{PICTURE}))?"
CLEAR = "(?:transparent|transparency|see-through|clear)"
EXTENT = r"\d{1,5}[ -]?(?:%|px|pixels?)"
NUMBERED = r"(?:image|picture|reference) \d{1,2}|(?:the )?reference(?: image| picture| photo)?"
NUMBERED += "|the (?:second|other) (?:image|picture|photo)"
GIVEN = "(?:logo|image|picture|photo|sticker|icon|signature|stamp)"
REFERENCE = f"(?P<reference>{NUMBERED}|(?:this|my|our) {GIVEN})"
