"""Setting new text as some old text was set."""

from dataclasses import replace
from itertools import pairwise
from os.path import commonprefix

import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import extent, stretches, within
from nbretouch._imaging.shades import distance, mix, rounded
from nbretouch._vision.scene.ink import Ink, measure_ink
from nbretouch._vision.scene.matching import Words
from nbretouch._vision.text import Line

from ..page import Page
from ..refusal import refusal
from .font_match import Setting, match_font
from .fonts import Typeface, face_for
from .lettering import Style

_SAMPLE_LENGTH = 22  # characters are enough to know a font by
_SPACE = 0.35  # of the letters' height
_SAME_FONT, _GOOD_MATCH = 0.12, 0.3
_SAME_PLACE = 0.6  # pixels
_WORST_MATCH, _LOST = 0.6, 1  # the share of the old letters that their font may leave unexplained


def setting_of(page: Page, words: Words, ink: Ink) -> Setting:
    pixels, sample = page.scene.pixels, _sample(words)
    ink = ink if sample == words else measure_ink(pixels, sample)
    others = [line for line in page.lines if not line.turned and not line.box.touches(words.box)]
    worded = [_sample(Words.of(line)) for line in others if sum(map(str.isalpha, line.text)) > 4]
    worded = [other for other in worded if other.text.isascii() and len(other.text) <= _SAMPLE_LENGTH]
    nearest = sorted(
        worded, key=lambda other: abs(other.box.top - ink.box.top) + abs(other.box.left - ink.box.left) / 4
    )
    text = sample.spaced.replace("_", " ") if ink.underline else sample.spaced
    settings = []
    for spelling in _spellings(sample, text, ink):
        settings.append(
            match_font(ink, spelling, ((measure_ink(pixels, each), each.text) for each in nearest[:2]))
        )
        if settings[-1].error < _GOOD_MATCH and spelling == (sample.typed or spelling):
            break
    setting = min(settings, key=lambda each: each.error)
    if setting.error > _LOST and ink.is_on_picture:
        raise refusal("Those letters cannot be told from the picture behind them.")
    if setting.error > _WORST_MATCH:
        page.warn("poor_match", "No font matched the old text well, so the new text may look different.")
    return setting


def _spellings(words: Words, text: str, ink: Ink) -> list[str]:
    """Reading can add a space or drop one, and so can the prompt."""
    spellings = [text, words.typed] if words.typed.replace(" ", "") == text.replace(" ", "") else [text]
    blobs = stretches(ink.coverage[within(ink.box, ink.area)].max(axis=0, initial=0) > 0.3)
    gaps = [(after[0] - before[1], ink.box.left + after[0]) for before, after in pairwise(blobs)]
    width, end = max(gaps, default=(0, 0))
    if " " not in text and width > _SPACE * ink.box.height:
        count = sum(sum(columns) / 2 < end for columns in words.line.columns[words.start : words.end])
        spellings.append(f"{text[:count]} {text[count:]}".strip())
    return list(dict.fromkeys(spellings))


def keep_shared_letters(page: Page, ink: Ink, old: Setting, texts: tuple[str, str], x: float) -> None:
    """Puts back the letters that the new text, set at `x`, has in the same place, if in the same font."""
    end, new_end = old.x + old.style.width(texts[0]), x + old.style.width(texts[1])
    way = 1 if abs(x - old.x) < _SAME_PLACE else -1
    shared = commonprefix([text[::way] for text in texts])[::way]  # noqa: RUF071 - no paths
    if not shared or old.error >= _SAME_FONT or (way < 0 and abs(end - new_end) >= _SAME_PLACE):
        return
    width = old.style.width(shared)
    if way < 0:
        area = ink.area._replace(left=round(end - width)).clipped(ink.area)
    else:
        area = ink.area._replace(right=round(old.x + width)).clipped(ink.area)
    own = ink.mask[within(area, ink.area)]
    now, before = page.pixels[area.slices], page.scene.pixels[area.slices]
    if own.all() or np.median(distance(now, before)[~own]) <= 1:  # a stretched gradient has moved
        np.copyto(now, before, where=own[..., None])


def _sample(words: Words) -> Words:
    ends = [word.end for word in words.split() if 8 < word.end - words.start <= _SAMPLE_LENGTH]
    return replace(words, end=ends[-1]) if ends else words


def face_with(text: str, preferred: Typeface) -> Typeface:
    face = face_for(text, preferred)
    if face is None:
        raise refusal(
            "No font on this machine has every character of the new text.", "Install one, such as Noto Sans."
        )
    return face


def able_to_write(page: Page, text: str, style: Style) -> Style:
    face = face_with(text, style.face)
    if face != style.face:
        page.warn(
            "font_substituted", f"{style.face.family} lacks some characters, so {face.family} was used."
        )
    return replace(style, face=face)


def write(page: Page, text: str, setting: Setting, like: Ink | None = None) -> Line | None:
    """Draws one line, with the underline and shadow of `like`."""
    style, x, baseline = setting.style, setting.x, setting.baseline
    end = x + style.width(text)
    box = Box(int(x), round(baseline - style.size), round(end), round(baseline + 0.3 * style.size))
    area = box.grown(round(0.5 * style.size)).clipped(page.frame)
    if not text or not area.area:
        return None
    coverage = style.draw(text, area, x, baseline)
    if like and like.underline:
        line = like.coverage[within(like.underline.grown(0, 1), like.area)]
        strength = np.median(line, axis=1)
        strength[1:-1] = np.maximum(strength, line.mean(axis=1))[1:-1]  # dots become a paler line
        under = coverage[within(like.underline.grown(0, 1)._replace(left=round(x), right=round(end)), area)]
        under[: len(strength)] = np.maximum(under[: len(strength)], strength[: len(under), None])
    crop = page.pixels[area.slices]
    ground = like.shadow.cast(crop, coverage) if like and like.shadow else crop
    crop[:] = rounded(mix(ground, setting.colour, coverage))
    inked = extent(coverage > 0.3).moved(area.left, area.top)
    page.written.append(inked)
    return spaced_line(text, inked, [style.width(letter) for letter in text]) if inked.area else None


def spaced_line(text: str, box: Box, widths: list[float]) -> Line:
    stops = box.left + np.cumsum([0, *widths]) * box.width / max(sum(widths), 1e-3)
    return Line(text, box, tuple(pairwise(stops.round().astype(int).tolist())))


def right_bearing(style: Style, text: str) -> float:
    """The space that the last letter keeps after its ink."""
    last = text[-1]
    width = style.width(last)
    room = Box(0, -round(style.size), round(width + style.size), round(style.size))
    inked = np.flatnonzero(style.draw(last, room, 0, 0).max(axis=0) > 0.3)
    return width - int(inked[-1]) - 1 if len(inked) else 0
