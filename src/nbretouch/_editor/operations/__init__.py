"""Everything that the built-in editor can do. The grammar, the help and the manual come from this table."""

from . import backgrounds, charts, effects, elements, emphasis, frames, layout, overlays, tones
from .forms import Operation

__all__ = ["HANDLERS", "ON_BACKDROP", "OPERATIONS", "Operation", "describe_operations"]

# The first form that fits a clause wins, and those for elements fit the most.
_FAMILIES = charts, emphasis, effects, backgrounds, tones, frames, overlays, layout, elements
OPERATIONS: tuple[Operation, ...] = tuple(each for family in _FAMILIES for each in family.OPERATIONS)
HANDLERS = charts.HANDLERS | emphasis.HANDLERS | effects.HANDLERS | backgrounds.HANDLERS | layout.HANDLERS
ON_BACKDROP = {"charts": True, "chart_parts": True, "effects": False}
"""Modules of actions for which `Operation.on_backdrop` is settled, whichever operation they stand in for."""


def describe_operations() -> str:
    """Plain-text help: one line for each operation, with an example."""
    return "\n".join(f"- {each.name}: {each.does} Example: {each.examples[0]}" for each in OPERATIONS)
