"""The fields of a form, and the labels that stand above or before them."""

from .holders import button_of, control_of, stands_out
from .nodes import Node, Surface, Text, group
from .stacks import gap, middle, siblings

_ABOVE, _BEFORE = 2.2, 14  # the widest gap between a label and its field, in heights of the label
_TALLEST = 12  # font sizes of its label
_HEADING = 1.2  # times the size of what it heads
_MOST_WORDS = 5
_MARGIN = 5  # pixels
_NARROWEST = 1.5  # of its height


def is_field(node: Node) -> bool:
    return _is_input(node) or (_is_text_area(node) and label_of(node) is not None)


def _is_text_area(node: Node) -> bool:
    """A tall box with nothing but a value in its upper half. Only its label tells it from a card."""
    if not isinstance(node, Surface) or node.kind != "card" or not _has_one_value(node):
        return False
    is_bare = not any(isinstance(each, Surface) for each in node.held)
    return is_bare and all(text.rough_box.bottom < middle(node.rough_box, 1) for text in node.texts)


def _is_input(node: Node) -> bool:
    """A plain box whose words, if it has any, are not in its middle."""
    if not isinstance(node, Surface) or node.kind not in ("control", "row") or not _has_one_value(node):
        return False
    box, outer = node.rough_box, (node.parent or node).rough_box
    is_button = node.label and button_of(node.label)
    if box.left == 0 and box.right < node.scene.frame.right:  # a cell of a header or a sidebar
        return False
    if node.kind == "row":  # one of a list spans what it is on, or touches the next
        others = (each.rough_box for each in siblings(node) if each.kind == "row")
        if box.width > outer.width - _MARGIN or any(
            max(gap(each, box, 0), gap(each, box, 1)) < _MARGIN for each in others
        ):
            return False
    return not is_button and not stands_out(node) and box.width > _NARROWEST * box.height


def _has_one_value(node: Node) -> bool:
    """A word with its unit, or the lines of a text area."""
    lefts = [text.rough_box.left for text in node.texts]
    return len(lefts) <= 2 or max(lefts) - min(lefts) < _MARGIN


def field_of(label: Text) -> Node | None:
    """None if these words are in a field themselves, or label none."""
    box = label.rough_box

    def is_its_own(field: Node) -> bool:
        own = field.rough_box
        is_below = (
            0 <= own.top - box.bottom + 3 < _ABOVE * box.height and abs(own.left - box.left) < 2 * box.height
        )
        is_after = 0 <= own.left - box.right < _BEFORE * box.height and gap(own, box, 1) < -box.height / 2
        if not (is_below or is_after) or own.height > _TALLEST * label.font_size:
            return False
        is_heading = any(label.font_size > _HEADING * text.font_size for text in field.texts)
        return _is_input(field) or (not is_heading and _is_text_area(field))

    is_label = (
        not control_of(label)
        and not label.text.endswith(".")
        and any(map(str.isalpha, label.text))
        and len(label.text.split()) <= _MOST_WORDS
    )
    fields = list(filter(is_its_own, siblings(label))) if is_label else []
    return min(
        fields, key=lambda field: max(gap(field.rough_box, box, axis) for axis in (0, 1)), default=None
    )


def is_underlined_field(hint: Text) -> bool:
    """One with only a line under its words."""
    box = hint.rough_box
    rules = (each.rough_box for each in siblings(hint) if each.kind == "rule")
    return not control_of(hint) and any(
        0 < rule.top - box.bottom < 1.5 * box.height and 0 <= box.left - rule.left + 2 < box.height
        for rule in rules
    )


def label_of(field: Node) -> Text | None:
    texts = (each for each in siblings(field) if isinstance(each, Text))
    near = (
        text for text in texts if gap(text.rough_box, field.rough_box, 1) < _ABOVE * text.rough_box.height
    )
    return next((text for text in near if field_of(text) is field), None)


def with_label(field: Node) -> Node:
    label = label_of(field) if is_field(field) else None
    return group("control", [label, field]) if label else field
