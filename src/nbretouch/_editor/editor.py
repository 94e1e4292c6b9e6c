"""Carries out a prompt on a picture."""

import importlib
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np

from nbretouch._core.reports import Notice
from nbretouch._core.trace import Trace
from nbretouch._imaging.pixels import Array, Pixels

from .actions.keep import keep
from .aiming import action_for, aimed
from .bystanders import check_bystanders
from .language.clauses import Step
from .language.grammar import parse
from .operations import ON_BACKDROP
from .page import Page
from .reading import recall, remember
from .refusal import refusal

_LAYING_OUT = ("add", "arrange", "columns", "remove", "spacing")  # modules of actions


@dataclass(frozen=True)
class Edited:
    pixels: Pixels
    warnings: tuple[Notice, ...]
    summary: str
    """What was done. It never quotes the picture or the prompt, as either may hold a secret."""
    trace: Trace


def edit_picture(
    pixels: Pixels,
    instructions: Sequence[str],
    region: Array | None = None,
    references: Sequence[Pixels] = (),
) -> Edited:
    """Apply every clause, or raise InvalidRequestError. Only a crop affects what lies outside `region`."""
    steps = parse(instructions)
    kept = [step for step in steps if step.operation.name == "keep"]
    if not (steps := [step for step in steps if step not in kept]):
        raise refusal("The prompt asks for no change.")
    if region is not None and not region.any():
        raise refusal("The region is empty.")
    page = Page(pixels, region, references)
    done = []
    for step in kept:
        keep(page, step)
    for step in steps:
        parts = aimed(page, step)
        done += [_carry_out(page, part, is_last=step is steps[-1] and part is parts[-1]) for part in parts]
    for check in page.checks:
        check()
    if references and not any(move.image > 1 for each in page.trace for move in each.moves):
        raise refusal(
            "No clause uses the references.", "To paste one, say: replace the logo with the reference."
        )
    result, summary = page.result(), "; ".join(done)
    if known := page.known or recall(page.source):
        remember(result, known)
    return Edited(result, tuple(page.warnings), f"{summary[0].upper()}{summary[1:]}.", tuple(page.trace))


def _carry_out(page: Page, step: Step, is_last: bool) -> str:
    scene, warnings, traced = page.scene, len(page.warnings), len(page.trace)
    if step.operation.name == "recolour" and step.other:
        from .actions.recolour import colour_of

        step = replace(step, colour=colour_of(page, step.other))
    module, name = action_for(page, step).split(":")
    action = getattr(importlib.import_module(f".actions.{module}", __package__), name)
    with page.as_seen() if ON_BACKDROP.get(module, step.operation.on_backdrop) else nullcontext():
        summary: str = action(page, step)
    after = page.result()
    is_put_there = step.operation.name == "move" and "relation" not in step.slots  # an overlap only warns
    if module in _LAYING_OUT and not is_put_there:
        check_bystanders(scene, after, page.trace[traced:])
    if np.array_equal(scene.source, after) and len(page.warnings) == warnings:
        if step.target.kind == "this" and step.target.readings[0].part and page.refers_back(step.target):
            return "left a part as it was"  # "blue with white text", where the text is white already
        if not page.means_workspace(step.target):
            raise refusal(f"“{step.target.phrase}” would look just as it does now.")
        page.warn("no_change", f"“{step.operation.name}” left the picture as it was.")
        summary = "changed nothing"
    if not is_last:
        page.look_at(after.copy())
    return summary
