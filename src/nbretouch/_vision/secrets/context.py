"""Reading as little of a picture as it takes to judge one part of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from nbretouch._core.geometry import Box
from nbretouch._imaging.pixels import bounds

from ..text import Line
from ..text.line import in_rows
from ..text.reader import Reader
from .labels import ends_in_label
from .layout import TextLayout
from .phrases import could_be_in_phrase, room_for_labels
from .rules import Wanted
from .values import could_be_value, could_run_on

_NEXT_LINE, _NEXT_ROW = 2, 7  # line heights to a line that wraps, and to a label or a table's next row
_ROWS_PASSED = 4  # a column is followed past this many cells that could hold nothing secret


def read_around(reader: Reader, within: Box, wanted: Wanted) -> None:
    """Read the lines that touch `within`, and those that could label them or run on into them."""
    width = bounds(reader.rgb).width

    def row_of(box: Box) -> Box:
        return box._replace(left=0, right=width)

    def next_to(line: Line) -> Iterator[Box]:
        box = line.box
        yield box.grown(0, _NEXT_LINE * box.height)
        # A pattern may span a row, and Arabic labels stand to the right.
        reach = 5 if could_be_value(line.text) else 1
        yield row_of(box) if wanted.patterns else box.grown(reach * box.height, 0)

    def same_list(line: Line) -> Iterator[Box]:
        yield line.box.grown(24 * line.box.height, 6 * line.box.height)

    inside = reader.read([within])
    close = _followed(reader, inside, could_run_on, next_to)
    words = [line for line in close if could_be_in_phrase(line.text)]
    lines = {
        *close,
        *_followed(reader, words, could_be_in_phrase, same_list),
        *_to_the_left(reader, [line.box for line in close if line in inside or could_run_on(line.text)]),
        *_up_the_columns(reader, [line.box for line in inside if could_be_value(line.text)]),
    }
    # Where a label stands alone, the rows from it down to `within` show whether it heads a table.
    layout, lowest = TextLayout(list(lines)), max((line.box.bottom for line in inside), default=0)
    labels = (box for box, text in zip(layout.boxes, layout.texts, strict=True) if ends_in_label(text))
    rows = [Box.around([box, within]).grown(0, _NEXT_ROW * box.height) for box in labels if box.top < lowest]
    reader.read([row_of(box) for box in (*rows, *room_for_labels(layout))])


def _followed(
    reader: Reader,
    links: Sequence[Line],
    is_link: Callable[[str], bool],
    reach: Callable[[Line], Iterable[Box]],
) -> set[Line]:
    """These lines and those within reach, and so on from each that could be the middle of something."""
    found = set(links)
    while links:
        reached = set(reader.read([box for line in links for box in reach(line)])) - found
        found |= reached
        links = [line for line in reached if is_link(line.text)]
    return found


def _to_the_left(reader: Reader, boxes: list[Box]) -> list[Line]:
    """The nearest words before each box on its row. What seemed nearest may prove to be an icon or a sign."""
    lines, tried = list[Line](), set[Box]()
    while True:
        places = reader.places
        spaces = {space for box in boxes if (space := _back_to_nearest(box, places))}
        if spaces <= tried:
            return lines
        lines += reader.read(list(spaces - tried))
        tried |= spaces


def _back_to_nearest(box: Box, places: list[Box]) -> Box | None:
    before = box._replace(left=0, right=box.left - box.height)
    ends = [min(other.right, before.right) for other in places if other.touches(before)]
    return box._replace(left=max(ends) - 1) if ends else None


def _up_the_columns(reader: Reader, values: list[Box]) -> list[Line]:
    """The lines over each value, as far up as its column goes on having cells that could be values."""
    lines: list[Line] = []
    searches = [(box._replace(left=box.left - box.height), _ROWS_PASSED) for box in values]
    while searches:
        spaces = [box._replace(top=box.top - _NEXT_ROW * box.height, bottom=box.top) for box, _ in searches]
        lines += (found := reader.read(spaces))
        further = []
        for (box, rows_left), space in zip(searches, spaces, strict=True):
            rows = in_rows(line for line in found if line.box.touches(space) and line.box.top < box.top)
            for row in reversed(rows):
                has_value = any(could_be_value(line.text) for line in row)
                rows_left = _ROWS_PASSED if has_value else rows_left - 1
            if rows and rows_left > 0:
                further.append((box.moved(0, min(line.box.top for line in rows[0]) - box.top), rows_left))
        searches = further
    return lines
