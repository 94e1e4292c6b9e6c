"""Words and pictures laid over the picture, at a named place."""

import math
import re
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from nbretouch._core.geometry import Box, Size
from nbretouch._core.trace import Move
from nbretouch._imaging.colours import Rgb, legible_on, rgb_of
from nbretouch._imaging.pixels import Array, bounds, flattened, with_alpha
from nbretouch._imaging.shades import luma, median_colour
from nbretouch._vision.query.targets import Query, Target

from ..language.clauses import Step
from ..page import Page
from ..refusal import refusal
from ..typesetting.fonts import face_for, load, plain_face
from .arrange import move
from .reframe import extend, ground_beyond

_MARGIN, _TEXT_HEIGHT, _PICTURE_SIDE = 0.025, 0.042, 0.2
"""Shares of the picture's side."""
_SIZES = {"tiny": 0.45, "small": 0.7, "large": 1.7, "big": 1.7, "huge": 2.6}
_ORDINALS = {"first": 1, "second": 2, "third": 3}
_SMALLEST_TEXT = 7
_WATERMARK, _ACROSS = 0.65, 0.35
"""How opaque a watermark is at one place, and right across the picture."""
_BUSY = 12
"""Levels of spread in a ground on which words need a shadow."""


def write(page: Page, step: Step) -> str:
    words = Target(f'"{step.text}"', (Query(text=step.text),))
    if "unless_there" in step.slots and "place" in step.slots and page.search().candidates(words):
        with page.as_seen():  # to put words somewhere is to move them, if the picture has them
            return move(page, replace(step, target=words, slots={"corner": step.slots["place"]}))
    is_watermark, is_across = "watermark" in step.slots, bool(step.slots.keys() & {"across", "diagonal"})
    face = face_for(step.text, plain_face(600))
    if not step.text.strip() or face is None:
        raise refusal(
            "There are no words to write." if face else "No installed font has all of those letters."
        )
    room, place = _room(page), _place(step)
    angle = np.degrees(np.arctan2(room.height, room.width)) if is_across else 0
    widest = 0.75 * math.hypot(*room.size) if is_across else room.width
    size = _length(step, max(11, _TEXT_HEIGHT * page.side) * (5 if is_across else 1), room.height)
    size = min(size, room.height / 1.25, 100 * widest / max(1, load(face, 100).getlength(step.text)))
    if size < _SMALLEST_TEXT:
        raise refusal("There is no room for those words.", "Shorten them, or enlarge the picture first.")
    font = load(face, size)
    left, top, right, bottom = font.getbbox(step.text)
    pad = round(size / 4)
    letters = Image.new("L", (round(right - left) + 2 * pad, round(bottom - top) + 2 * pad))
    ImageDraw.Draw(letters).text((pad - left, pad - top), step.text, 255, font)
    letters = letters.rotate(float(angle), Image.Resampling.BICUBIC, expand=True)
    box = _placed(letters.size, room.grown(pad), "centre" if is_across else place)

    shown = box.clipped(page.frame).slices
    ground = (
        page.pixels[shown]
        if page.alpha is None
        else flattened(np.dstack([page.pixels[shown], page.alpha[shown]]))
    )
    colour = step.colour.rgb if step.colour else legible_on(rgb_of(median_colour(ground)))
    layer = _inked(letters, colour)
    if luma(ground).std() > _BUSY:
        shadow = letters.filter(ImageFilter.GaussianBlur(size / 12))
        layer = Image.alpha_composite(_inked(shadow, legible_on(colour)), layer)
    _lay(page, layer, box, _opacity(step, _ACROSS if is_across else _WATERMARK if is_watermark else 1))
    return (
        f"added {'a watermark' if is_watermark else 'text'} {'across it' if is_across else f'at the {place}'}"
    )


def write_outside(page: Page, step: Step) -> str:
    if page.region is not None:
        raise refusal("A strip cannot be added to a region.", "Say where in it the words should go.")
    is_title, side = bool(step.option), page.side
    height = round((2.2 if is_title else 1.7) * max(11, _TEXT_HEIGHT * side))
    extend(page, (0, height * is_title, 0, height * (not is_title)), ground_beyond(page) or (255, 255, 255))
    size = max(11, round(_TEXT_HEIGHT * side * (1 if is_title else _SIZES["small"])))
    write(page, replace(step, slots={"place": "top" if is_title else "bottom", "length": f"{size}px"}))
    return f"added a {'title above' if is_title else 'caption below'} it"


def paste(page: Page, step: Step) -> str:
    number, reference = reference_for(page, step)
    room, whole = _room(page), bounds(reference)
    is_filling = page.region is not None and not {"place", "length", "size"} & set(step.slots)
    room = page.workspace if is_filling else room
    most = min(room.width / whole.width, room.height / whole.height)
    usual = whole.width * min(1, _PICTURE_SIDE * page.side / whole.area**0.5)
    scale = most if is_filling else min(most, _length(step, usual, page.workspace.width) / whole.width)
    size = max(1, round(whole.width * scale)), max(1, round(whole.height * scale))
    place = "centre" if is_filling else _place(step)
    box = _placed(size, room, place)
    layer = Image.fromarray(with_alpha(reference)).resize(size, Image.Resampling.LANCZOS)
    _lay(page, layer, box, _opacity(step, _WATERMARK if "watermark" in step.slots else 1))
    page.report([Move.onto(whole, box, number)])
    return f"put Image {number} at the {place}"


def reference_for(page: Page, step: Step) -> tuple[int, Array]:
    """The number of the image that the clause means, from 2, and its pixels."""
    count, words = len(page.references), step.slots["reference"].lower()
    if not count:
        raise refusal(
            "No picture was given to put there.",
            'Give it in `references`. To move what is already there, say "move".',
        )
    named = re.search(r"\d+|" + "|".join(_ORDINALS), words)
    # The source is the first image, but is not a reference.
    number = (_ORDINALS.get(named[0]) or int(named[0])) + ("reference" in words) if named else 2
    if not 2 <= number <= count + 1 or (count > 1 and not named):
        choices = "Image 2" if count == 1 else f"one of Image 2 to Image {count + 1}"
        raise refusal("It is not clear which reference is meant.", f"Call it {choices}.")
    return number, page.references[number - 2]


def _room(page: Page) -> Box:
    area = page.workspace
    return area.grown(-min(round(_MARGIN * page.side), min(area.size) // 8))


def _place(step: Step) -> str:
    words = step.slots.get("place", "corner").lower()
    down = "top" if re.search("top|upper", words) else "bottom" if re.search("bottom|lower", words) else ""
    across = "left" if "left" in words else "right" if "right" in words else ""
    return f"{down} {across}".strip() or ("bottom right" if "corner" in words else "centre")


def _placed(size: Size, room: Box, place: str) -> Box:
    x = 0 if "left" in place else 1 if "right" in place else 0.5
    y = 0 if "top" in place else 1 if "bottom" in place else 0.5
    left, top = round(x * (room.width - size[0])), round(y * (room.height - size[1]))
    return Box.of_size(size).moved(room.left + left, room.top + top)


def _length(step: Step, usual: float, whole: int) -> float:
    """What the clause gives in pixels or as a share of `whole`, or else `usual` for its size word."""
    if length := step.slots.get("length"):
        return float(re.findall(r"\d+", length)[0]) * (whole / 100 if "%" in length else 1)
    return usual * _SIZES.get(step.slots.get("size", "").lower(), 1)


def _opacity(step: Step, usual: float) -> float:
    return min(1, int(step.slots["opacity"]) / 100) if "opacity" in step.slots else usual


def _inked(coverage: Image.Image, colour: Rgb) -> Image.Image:
    layer = Image.new("RGBA", coverage.size, colour)
    layer.putalpha(coverage)
    return layer


def _lay(page: Page, layer: Image.Image, box: Box, opacity: float) -> None:
    area = box.clipped(page.frame)
    layer = layer.crop(area.moved(-box.left, -box.top))
    layer.putalpha(layer.getchannel("A").point(lambda level: round(level * opacity)))
    under = Image.fromarray(page.pixels[area.slices]).convert("RGBA")
    if page.alpha is not None:
        under.putalpha(Image.fromarray(page.alpha[area.slices]))
    result = np.asarray(Image.alpha_composite(under, layer))
    page.pixels[area.slices] = result[..., :3]
    if page.alpha is not None:
        page.alpha[area.slices] = result[..., 3]
