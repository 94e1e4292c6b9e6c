"""The page that a chain of edits exports as. It has no script, loads nothing and names no folder."""

from collections.abc import Sequence

from markupsafe import Markup

from nbretouch._core.covers import HIDDEN, Cover
from nbretouch._core.files import file_name
from nbretouch._core.wording import counted, dollars, price
from nbretouch._imaging.thumbnails import thumbnail
from nbretouch._pipeline.earlier import Shown, chain_as_shown
from nbretouch._store.masking import MASK
from nbretouch._store.results import StoredEdit, StoredResult

from . import markup, summary

_BOUNDS = (2400, 3200)
_PICTURE_BYTES = 600_000
_PAGE_BYTES = 12_000_000
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { max-width: 1200px; margin: 0 auto; padding: 32px 20px; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.7em; }
h2 { margin: 0; font-size: 1.15em; white-space: pre-wrap; }
h2 span { margin-right: .6em; opacity: .6; }
section { margin-top: 28px; padding-top: 20px; border-top: 1px solid #8885; break-inside: avoid; }
figure { margin: 12px 0 0; }
</style>
"""
_WITHHELD = "This picture is left out. A later step covered an area that cannot be traced back to it."


def review_page(chain: Sequence[StoredResult], include_source: bool) -> str:
    first, last = chain[0], chain[-1]
    max_bytes = min(_PICTURE_BYTES, _PAGE_BYTES // (len(chain) + len(last.outputs)))
    numbers = {result.run_id: number for number, result in enumerate(chain, 1)}
    pictures, hidden_texts = chain_as_shown(chain, include_source)

    def masked(prompt: str) -> str:
        for pattern in hidden_texts:
            prompt = pattern.sub(MASK, prompt)
        return prompt

    name = isinstance(first, StoredEdit) and first.source.requested_path
    title = markup.escape(f"Edits of {file_name(name)}" if name else masked(first.prompt), 120)
    costs = [result.usage.cost_usd for result in chain]
    total = sum(filter(None, costs))
    facts = [
        counted(len(chain), "step"),
        f"at least {dollars(total)}" if total and None in costs else "",
        "" if None in costs else price(total),
        f"{last.created_at:%Y-%m-%d}",
    ]
    is_cut = isinstance(first, StoredEdit) and first.parent_id
    sections = (
        markup.tag(
            "section",
            "",
            _heading(shown, numbers[shown.result.run_id], masked(shown.result.prompt)),
            _figure(shown, max_bytes),
        )
        for shown in pictures
    )
    return "\n".join(
        [
            f"{_HEAD}<title>{title}</title>\n<h1>{title}</h1>",
            markup.quiet(" · ".join(filter(None, facts))),
            markup.callout(summary.MOCKUP_NOTE, colour=markup.GREY) if isinstance(last, StoredEdit) else "",
            markup.callout("Earlier steps are no longer stored.") if is_cut else "",
            *sections,
            "</html>\n",
        ]
    )


def _heading(shown: Shown, number: int, prompt: str) -> Markup:
    return markup.tag("h2", "", *([markup.tag("span", "", number), prompt] if shown.output else ["Source"]))


def _figure(shown: Shown, max_bytes: int) -> Markup:
    result, output, facts = shown.result, shown.output, []
    if output:
        facts = [
            summary.facts(result)["model"],
            f"{output.width}×{output.height}",
            f"image {output.number}" if output.number > 1 or len(result.outputs) > 1 else "",
            f"run {result.run_id}",
        ]
    picture = markup.callout(_WITHHELD)
    if not shown.is_withheld:
        # Here the page is the file, so its covers are solid.
        covers = [Cover(HIDDEN, (box,), is_painted=True) for box in shown.covered]
        jpeg = thumbnail(shown.pixels(), covers=covers, bounds=_BOUNDS, max_bytes=max_bytes)
        picture = markup.picture(jpeg, "The result of this step" if output else "The source", 900)
        facts += ["grey boxes cover secrets"] * bool(covers)
    return markup.quiet(" · ".join(filter(None, facts))) + markup.tag("figure", "", picture)
