"""Working out how some text was set, by drawing it again in each likely font and comparing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from nbretouch._core.geometry import Box
from nbretouch._imaging.masks import within
from nbretouch._imaging.pixels import Array, bounds
from nbretouch._imaging.shades import mix
from nbretouch._vision.scene.ink import Ink

from .font_ranking import CONDENSED, Judge, Spread, hinted_tallness, ranked_faces
from .fonts import Typeface, families, nearest_face
from .lettering import Style, specimen

_NUDGE, _STRETCH = 2, 0.02  # the most that one refinement changes: pixels, and a share of the width
_OTHER_FONT = 0.15  # the error above which the font is only a likeness


@dataclass(frozen=True, eq=False)
class Setting:
    """A style, and where in the picture the old text started."""

    style: Style
    x: float
    baseline: float
    colour: Array
    error: float


def match_font(ink: Ink, text: str, samples: Iterable[tuple[Ink, str]] = ()) -> Setting:
    """`samples` of other text on the page are looked at only if this text leaves the family in doubt."""
    area, seen = _seen(ink)
    ranked = ranked_faces(seen, text)
    shortlist = [(face, error) for face, error in ranked[:8] if error < 1.8 * ranked[0][1]]
    if len({face.family for face, _ in shortlist}) > 1:
        for other, other_text in samples:
            judge = Judge(_seen(other)[1], other_text)
            errors = {
                face.family: min(
                    judge.error(nearest_face(families().get(face.family, [face]), weight, False))
                    for weight in (400, 700)
                )
                for face, _ in shortlist
            }
            shortlist = [
                (face, error * min(1.5, errors[face.family] / (min(errors.values()) + 1e-6)) ** 0.7)
                for face, error in shortlist
            ]
    shortlist = sorted(shortlist or ranked[:1], key=lambda pair: pair[1])
    close = [(face, error) for face, error in shortlist[:3] if error <= 1.35 * shortlist[0][1] + 0.003]
    fits = [(_fit(style, seen, text), error) for face, error in close for style in _styles(face, seen, text)]
    best = min(fits, key=lambda pair: pair[0].error + 3 * pair[1])[0]
    best = _refined(_refined(best, seen, text), seen, text)
    shift = 0.0
    if best.error > _OTHER_FONT:  # its letters drift from the old ones, so only their start can be shared
        room = bounds(seen).grown(len(seen), 0)
        drawn = best.style.draw(text, room, best.x, best.baseline)
        shift = _start(seen) - _start(drawn) - room.left
    style, gain = _matched_tone(best, seen, text)
    colour = np.clip(mix(ink.ground_colour, ink.colour, np.array(gain)), 0, 255)
    return Setting(style, best.x + shift + area.left, best.baseline + area.top, colour, best.error)


def _seen(ink: Ink) -> tuple[Box, Array]:
    """The letters alone, without their underline or the noise around them."""
    area = ink.box.grown(3 + ink.box.height // 8).clipped(ink.area)
    seen = ink.coverage[within(area, ink.area)].astype(np.float32)
    if ink.underline:
        rows, columns = within(ink.underline.grown(0, 1), area)
        line = seen[rows, columns]
        is_ruled = line.sum(axis=1) > 0.3 * line.shape[1]  # its soft edge too
        line[is_ruled] = np.minimum(line[:1], line[-1:])  # tails that cross it are kept
    return area, np.clip((seen - 0.05) / 0.95, 0, 1) if ink.is_lossy else seen


def _start(coverage: Array) -> float:
    """Where the first letter begins, finer than a pixel."""
    columns = coverage.max(axis=0)
    inked = np.clip(2 * columns / max(float(columns.max()), 1e-3), 0, 1)
    first = int((inked > 0.6).argmax())
    return first + 1 - float(inked[max(0, first - 1) : first + 1].sum())


def _styles(face: Typeface, seen: Array, text: str) -> Iterator[Style]:
    """The ways in which this face could have come out as wide as the seen text is."""
    strip, spread = specimen(face, 96, text), Spread.of(seen)
    own = Spread.of(strip.coverage)
    by_width = 96 * spread.width / own.width
    by_height = 96 * max(spread.height**2 - 0.08, 0.1) ** 0.5 / own.height
    tallness = by_height / by_width

    def spaced(size: float) -> Style:
        tracking = strip.advance * (by_width - size) / 96 / size / len(text)
        return Style(face, size, round(float(np.clip(tracking, -0.07, 0.6)), 4), by_height / size)

    options = [Style(face, by_height)] if len(text) < 3 else []
    least, most = 0.88 if by_height < 20 else 0.94, max(hinted_tallness(spread.height), 1.06)
    if least < tallness < most or tallness * CONDENSED > 1:
        options.append(Style(face, by_width, tallness=tallness))
    if len(text) >= 3 and abs(tallness - 1) > 0.015:
        options.append(spaced(by_height))
    if len(text) >= 3 and tallness < 0.97 and by_height < 24:  # hinting makes small letters taller
        options.append(spaced(by_height / 1.06))
    for style in options:
        yield style
        yield replace(style, snaps_heights=True)
    if by_height < 20:
        for whole in {round(by_width), round(by_height)}:
            if whole and least < by_height / whole < most:
                snapped = Style(face, whole, 0, by_height / whole, snaps_heights=True, snaps_letters=True)
                yield from (snapped, replace(snapped, snaps_advances=True))


def _fit(style: Style, seen: Array, text: str) -> Setting:
    spread = Spread.of(seen)
    room = Box(
        -round(style.size), -round(1.5 * style.size), round(style.width(text) + style.size), round(style.size)
    )
    own = Spread.of(style.draw(text, room, 0, 0))
    x, baseline = spread.x - own.x - room.left, spread.y - own.y - room.top
    if style.snaps_heights or abs(baseline - round(baseline)) < 0.15:
        baseline = round(baseline)
    return _placed(style, x, baseline, seen, text)


def _refined(fit: Setting, seen: Array, text: str) -> Setting:
    """Moved and widened until its stems fall on the seen ones, since a lost tail skews `Spread`."""
    style = fit.style
    if style.snaps_letters or len(text) < 3:
        return fit
    drawn = style.draw(text, bounds(seen), fit.x, fit.baseline)
    drawn, wanted = (cv2.GaussianBlur(each, (0, 0), max(0.8, style.size / 24)) for each in (drawn, seen))
    slope, along = -np.gradient(drawn, axis=1), np.arange(seen.shape[1]) - fit.x
    terms = np.stack([slope, slope * along, drawn]).reshape(3, -1)
    moments = np.einsum("kn,ln->kl", terms, terms), np.einsum("kn,n->k", terms, wanted.ravel())
    shift, growth, _ = np.linalg.lstsq(*moments, rcond=None)[0].clip(-_NUDGE, _NUDGE).tolist()
    growth = float(np.clip(growth, -_STRETCH, _STRETCH))
    if style.tracking:
        more = growth * style.width(text) / style.size / len(text)
        style = replace(style, tracking=round(style.tracking + more, 4))
    else:
        style = replace(style, size=style.size * (1 + growth), tallness=style.tallness / (1 + growth))
    return min(fit, _placed(style, fit.x + shift, fit.baseline, seen, text), key=lambda each: each.error)


def _placed(style: Style, x: float, baseline: float, seen: Array, text: str) -> Setting:
    drawn = style.draw(text, bounds(seen), x, baseline)
    gain = float((drawn * seen).sum() / (np.square(drawn).sum() + 1e-6))
    error = float(np.square(drawn * np.clip(gain, 0.9, 1.25) - seen).sum() / (np.square(seen).sum() + 1e-6))
    return Setting(style, x, baseline, np.zeros(3), error * (1.15 if style.tracking else 1))


def _matched_tone(fit: Setting, seen: Array, text: str) -> tuple[Style, float]:
    """Renderers thicken or thin their edges, and thin strokes never reach their colour. Copy both effects."""
    drawn = fit.style.draw(text, bounds(seen), fit.x, fit.baseline)
    ours, theirs = (np.sort(each.ravel())[::-1] for each in (drawn, seen))
    core = max(1, int(0.15 * np.count_nonzero(ours > 0.3)))

    def gain(gamma: float) -> float:
        return float(np.clip(theirs[:core].mean() / ((ours[:core] ** gamma).mean() + 1e-6), 1, 1.3))

    gammas = np.geomspace(0.6, 1.6, 15).tolist()
    gamma = min(gammas, key=lambda gamma: abs(gain(gamma) * (ours[ours > 0] ** gamma).sum() - theirs.sum()))
    return replace(fit.style, gamma=gamma), gain(gamma)
