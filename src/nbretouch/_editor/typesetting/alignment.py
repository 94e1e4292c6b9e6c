"""Whether some text is set to the left, in the centre or to the right."""

from nbretouch._core.geometry import Box
from nbretouch._vision.scene.neighbours import is_on_photograph
from nbretouch._vision.scene.nodes import Node
from nbretouch._vision.scene.stacks import gap

from ..page import Page
from .row import Row

_REACH = 7  # font sizes, up and down, within which things line up with each other
_NEXT_LINE = 0.8  # font sizes between the lines of one paragraph
_HEADER = 4  # font sizes from the top of the picture
_ACROSS = 6  # font sizes between the two ends of a bar
_MARGIN = 2.5  # font sizes
_FAR_END = 6  # times as much of its holder before it as after it


def alignment(page: Page, row: Row, size: float) -> float:
    """0 for left, 0.5 for centre, 1 for right: whichever the things around it line up with."""
    run = row.run
    is_plain = not is_on_photograph(page.scene, run, row.holder)  # or any edge in it would pass for a thing
    others = row.holder.children if is_plain else row.holder.held
    things, rules = _above_and_below(row.holder, others, run, size)
    before, after = run.left - row.left_wall, row.right_wall - run.right
    if before < size and after > 3 * size:  # it follows something, and is in the middle only by chance
        rules = [rule for rule in rules if abs(_at(rule, 0.5) - _at(run, 0.5)) > size]
    votes = {0.0: 0.15, 0.5: 0.0, 1.0: 0.0}
    for boxes, slack in ((things, 2 + 0.1 * size), (rules, 2 + 0.2 * size)):
        for box in boxes:
            errors = {side: abs(_at(box, side) - _at(run, side)) for side in votes}
            side = min(errors, key=lambda side: errors[side])
            # Something as wide as the text, or a frame that hugs it, lines up however it is set.
            margin = 2 * size if side == 0.5 and boxes is rules else 2 * slack + 2 * errors[side]
            if errors[side] <= slack and abs(box.width - run.width) > margin and box.area > size:
                apart = max(gap(box, run, 1), 0) / size
                votes[side] += (1 + (boxes is things and apart < _NEXT_LINE)) / (1 + apart / 3)
    flush = [box for box in things if abs(box.left - row.text.left) <= 1.5 + 0.07 * size]
    if len({box.top for box in flush if abs(box.width - row.text.width) > size / 2}) > 1:
        votes[0.0] += 1.5  # a list, in the middle of its holder only by chance
    if row.head.width:  # as in a legend, or a menu with icons
        votes[0.0] += 4 * bool(flush)
    outer, slack = row.holder.rough_box, 1.5 + 0.1 * size
    is_alone = row.left_wall < outer.left + size and row.right_wall > outer.right - size
    padding = min((node.rough_box.left for node in others), default=outer.left) - outer.left
    if abs(outer.right - run.right - padding) <= slack and run.left - outer.left - padding > size:
        votes[1.0] += 0.9  # it ends as far from the edge as other things begin
    is_midway = abs(before - after) / 2 <= slack
    if abs(_at(run, 0.5) - page.frame.right / 2) <= slack or (is_midway and is_alone):
        votes[0.5] += 1.2 if before > 1.5 * size else 0.7
    elif is_midway:  # as any of some evenly spaced things is
        votes[0.5] += 0.5
    elif after < 2.5 * size and before > 3 * after:
        votes[1.0] += 0.8
    elif before < 2.5 * size and after > 3 * before:
        votes[0.0] += 1.5
    # These only settle what nothing else does.
    if is_alone and abs(before - after) < _MARGIN * size < min(before, after) / 4:
        votes[0.5] += 0.3  # but for a margin on one side
    is_last = row.right_wall > outer.right - size
    is_across = row.left_wall > outer.left + size and before > max(
        _ACROSS * size, after * (1 if is_last else 3)
    )
    if (is_across and is_in_header(row.holder, run, size)) or run.left - outer.left > _FAR_END * (
        outer.right - run.right
    ):
        votes[1.0] += 0.25  # as at the far end of a navigation bar
    if _is_centred_in_last_column(row, things, size, padding):
        votes[0.5] += 0.35
    return max(votes, key=lambda side: votes[side])


def is_in_header(holder: Node, box: Box, size: float) -> bool:
    """On a bar near the top, or where one would be: it may have no fill of its own."""
    return box.top < _HEADER * size * (1 + (holder.kind == "bar"))


def _is_centred_in_last_column(row: Row, things: list[Box], size: float, padding: int) -> bool:
    """Such a column starts where its text does, and ends at the padding of its holder."""
    outer, run = row.holder.rough_box, row.run
    after = outer.right - padding - run.right
    return after > 2 * size and any(
        box.left > row.left_wall and abs(run.left - box.left - after) <= 2 + 0.1 * size for box in things
    )


def _above_and_below(holder: Node, others: list[Node], run: Box, size: float) -> tuple[list[Box], list[Box]]:
    """The boxes of the text and icons near `run`, and of the rules and surfaces around it."""
    table = holder.parent if holder.kind == "row" else None  # a cell lines up with those in its column
    cells = (
        [text for text in table.texts if text.parent is not holder and gap(text.rough_box, run, 0) < 0]
        if table
        else []
    )
    near = [
        node
        for node in (*others, *cells)
        if 0 <= gap(node.rough_box, run.grown(0, -run.height // 3), 1) < _REACH * size
    ]
    frames = [node.rough_box for node in near if node.kind == "rule"] + [holder.rough_box] * (
        holder.kind != "page"
    )
    return [node.rough_box for node in near if node.kind != "rule"], frames


def _at(box: Box, side: float) -> float:
    return box.left + side * box.width
