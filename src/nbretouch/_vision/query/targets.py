"""What a phrase may mean. The page later settles which reading holds."""

from dataclasses import dataclass, replace

from nbretouch._core.geometry import Box
from nbretouch._imaging.colours import Colour

from .nouns import FIGURE_NOUNS


@dataclass(frozen=True)
class Query:
    """One way to take a phrase. `kind` is a key of `NOUNS`, or data, marks, background, this or picture."""

    kind: str = "any"
    text: str | None = None
    noun: str = ""
    part: str = ""
    """fill, border or label; or of a field its value, or the whole of it with its label."""
    colour: Colour | None = None
    every: bool = False
    pick: int | str | None = None
    """An index in reading order, a side such as "top right", "largest" or "smallest"."""
    count: int | None = None
    """How many the phrase says there are, or with `pick` how many it takes."""
    symbol: str = ""
    """For an icon, a key of `SYMBOLS`, or else what it depicts."""
    near: str | None = None
    """For marks, the text of the card that they are in."""
    anchor: "Target | None" = None
    relation: str = ""
    """Where it is from `anchor`: a key of `RELATIONS`."""
    at: Box | None = None

    @property
    def is_values(self) -> bool:
        """Whether it means what stands under a table's heading, without the heading."""
        return self.kind == "column" and self.part == "label"

    @property
    def is_described(self) -> bool:
        """Whether its words only say what a thing is about, as in "the monthly sales card"."""
        is_holder = self.kind in ("panel", "row", "post", "control", "column") or self.noun in FIGURE_NOUNS
        return is_holder and bool(self.text and self.text[1:].islower())

    @property
    def is_placed(self) -> bool:
        return bool(self.anchor or self.at)


@dataclass(frozen=True)
class Target:
    """`readings` are tried in turn; failing those, the phrase is a list of `members`."""

    phrase: str
    readings: tuple[Query, ...]
    members: tuple["Target", ...] = ()

    @property
    def data(self) -> str:
        """The kind of private data, if the phrase means all of one kind."""
        everywhere = (reading for reading in self.readings if reading.pick is None and not reading.is_placed)
        return next((reading.noun for reading in everywhere if reading.kind == "data"), "")

    @property
    def drawn(self) -> "Target":
        """Without the readings as an object in a photograph, which are slow to look for."""
        return replace(self, readings=tuple(query for query in self.readings if query.kind != "object"))

    def inside(self, place: "Target") -> "Target":
        if self.kind in ("this", "picture"):
            return self
        readings = tuple(
            replace(query, anchor=query.anchor or place, relation=query.relation or "in")
            for query in self.readings
        )
        return Target(self.phrase, readings, tuple(member.inside(place) for member in self.members))

    @property
    def kind(self) -> str:
        return self.readings[0].kind if self.readings else "list"


THIS = Target("this", (Query("this"),))
