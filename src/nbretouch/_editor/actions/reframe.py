"""Changing the frame: cropping, padding, resizing, rotating and flipping."""

import math
import re
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from nbretouch._core.geometry import Box, Size
from nbretouch._core.trace import EVERYWHERE, Matrix, Move, Rearrangement
from nbretouch._imaging.formats import MAX_PIXELS
from nbretouch._imaging.masks import as_bytes, extent
from nbretouch._imaging.pixels import Array, bounds, resized, warped, with_alpha
from nbretouch._imaging.shades import close_to

from ..language.clauses import Step
from ..page import Page
from ..painting.mattes import FlatGround
from ..painting.pen import RED, paint, pen_width
from ..refusal import refusal
from .annotate import surround

_ROOM_AROUND = 0.04
"""Of a thing's size, left around it by a crop."""
_BORDER, _PADDING = 0.012, 0.05
"""Shares of the picture's side."""
_THICKNESSES = {"thin": 0.4, "small": 0.5, "narrow": 0.5, "thick": 2.5, "wide": 2.5, "large": 2.5, "big": 2.5}
_FACTORS = {"double": 2, "twice": 2, "triple": 3, "half": 0.5, "halve": 0.5, "quarter": 0.25}
_BORDERS = ("border", "frame", "outline")
_SHAPES = {"square": (1, 1), "portrait": (4, 5), "landscape": (3, 2), "widescreen": (16, 9)}
_PARTS = {"half": 2, "third": 3, "quarter": 4}
_MOST_LOST = 1.5
"""How much may be cut off with an element, in times its own area."""
TRANSPARENT = (255, 255, 255, 0)


def crop(page: Page, step: Step) -> str:
    box = _crop_box(page, step)
    cropped = page.result()[box.slices]
    region = None if page.region is None else page.region[box.slices]
    if region is not None and not region.any():
        raise refusal("The crop would leave nothing of the region.")
    page.trace.append(Rearrangement((Move.onto(box, Box.of_size(box.size)),), (EVERYWHERE,)))
    page.start_from(cropped, region)
    return f"cropped to {tuple(box)}"


def rotate(page: Page, step: Step) -> str:
    angle = float(step.slots.get("degrees", 180 if step.option.startswith("upside") else 90))
    angle = -angle if re.search("counter|anti|ccw|left", step.option) else angle
    if angle % 90:
        _turn(page, angle)
        return f"rotated {abs(angle):g}° {'anti' * (angle < 0)}clockwise"
    turns = int(angle) // 90 % 4
    if turns % 2 and page.region is not None and page.workspace.width != page.workspace.height:
        raise refusal(
            "A quarter turn would not fit back into the region.", "Make the region square, or crop first."
        )

    if turns:
        way = (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_COUNTERCLOCKWISE)[turns - 1]
        width, height = page.workspace.size
        matrices = (0, -1, height, 1, 0, 0), (-1, 0, width, 0, -1, height), (0, 1, 0, -1, 0, width)
        _transpose(page, partial(cv2.rotate, rotateCode=way), matrices[turns - 1])
    return "rotated 90° anticlockwise" if turns == 3 else f"rotated {90 * turns}° clockwise"


def _turn(page: Page, degrees: float) -> None:
    """The whole picture gets a canvas that holds its corners."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([[cos, -sin], [sin, cos]])
    if page.region is not None:
        _warp_region(page, turn)
        return
    pixels, ground = page.result(), ground_beyond(page) or TRANSPARENT
    size = _checked(*np.ceil(np.abs(turn) @ page.frame.size - 1e-6).astype(int).tolist())
    matrix = _about(turn, page.frame, Box.of_size(size))
    page.trace.append(Rearrangement((Move(page.frame, matrix),), (EVERYWHERE,)))
    # A rim of ground makes the slanted edges smooth.
    page.start_from(_warped(_padded(pixels, (2,) * 4, ground), matrix, size, rim=2), None)


def _about(linear: Array, area: Box, target: Box) -> Matrix:
    """The map that turns or scales by `linear` and takes the middle of `area` to that of `target`."""
    middle, wanted = (np.add(box[:2], box[2:]) / 2 for box in (area, target))
    a, b, c, d, e, f = np.column_stack([linear, wanted - linear @ middle]).ravel().tolist()
    return a, b, c, d, e, f


def _warped(pixels: Array, matrix: Matrix, size: Size, rim: int = 0) -> Array:
    """OpenCV measures from the middle of a pixel, and a trace from its corner."""
    back = cv2.invertAffineTransform(np.reshape(matrix, (2, 3)))
    back[:, 2] += back[:, :2] @ (0.5, 0.5) - 0.5 + rim
    return warped(pixels, back, size)


def _warp_region(page: Page, linear: Array) -> None:
    """Turns or scales the picture about the middle of the region, and shows that through the region."""
    assert page.region is not None
    pixels, area = page.result(), page.workspace
    a, b, c, d, e, f = matrix = _about(linear, area, area)
    shown = _warped(pixels, (a, b, c - area.left, d, e, f - area.top), area.size)
    page.report([Move(Move(page.frame, matrix).back(area)[0], matrix)], cleared=[area])
    np.copyto(pixels[area.slices], shown, where=page.region[area.slices][..., None])
    page.start_from(pixels, page.region)


def resize(page: Page, step: Step) -> str:
    if page.refers_back(step.target):
        raise refusal("It is not clear what “it” means.", 'Name the element, or say "the picture".')
    return resize_to(page, _new_size(page.workspace.size, step))


def resize_to(page: Page, size: Size) -> str:
    """In a region it magnifies or shrinks what is seen there."""
    area = page.workspace
    if size[0] > area.width or size[1] > area.height:
        page.warn("enlarged", "Enlarging invents no detail: the picture has more pixels, but is no sharper.")
    if page.region is not None:
        _warp_region(page, np.diag(np.divide(size, area.size)))
        return f"resized what is in the region to {size[0] / area.width:.0%}"
    move, pixels = Move.onto(area, Box.of_size(size)), page.result()
    page.trace.append(Rearrangement((move,), (EVERYWHERE,)))
    # `resized` would enlarge a see-through picture in blocks.
    is_cut_out_growing = page.alpha is not None and min(np.subtract(size, area.size)) > 0
    page.start_from(_warped(pixels, move.matrix, size) if is_cut_out_growing else resized(pixels, size), None)
    return f"resized to {size[0]}×{size[1]}"


def _new_size(old: Size, step: Step) -> Size:
    slots = {name: words.lower() for name, words in step.slots.items()}
    is_shrinking = bool(re.match("shrink|down|reduce", slots.get("verb", ""))) or "down" in slots
    if "height" in slots:
        size = int(slots["width"]), int(slots["height"])
        if "fit" not in slots:
            return _checked(*size)
        factor = min(size[0] / old[0], size[1] / old[1])
    elif "pixels" in slots:
        side = slots.get("side", "longest")
        factor = int(slots["pixels"]) / (
            old[0] if side[0] in "wa" else max(old) if side[0] == "l" else old[1]
        )
    elif "percent" in slots:
        factor = float(slots["percent"]) / 100
        factor = factor if "by" not in slots else 1 - factor if is_shrinking else 1 + factor
    else:
        times = slots.get("times", "2")
        factor = _FACTORS.get(times) or float(times)
        factor = 1 / factor if is_shrinking and factor > 1 else factor
    return _checked(*(max(round(side * factor), int(factor > 0)) for side in old))


def _checked(width: int, height: int) -> Size:
    if min(width, height) < 1:
        raise refusal("That size would leave nothing of the picture.")
    if width * height > MAX_PIXELS:
        raise refusal(
            f"{width}×{height} is more than the {MAX_PIXELS // 10**6} megapixels that a picture may have."
        )
    return width, height


def pad(page: Page, step: Step) -> str:
    """A border or padding around the picture. A region gets it along its inside."""
    if page.refers_back(step.target) and step.option in _BORDERS:
        with page.as_seen():
            return surround(page, step)
    slots, (width, height) = {name: words.lower() for name, words in step.slots.items()}, page.frame.size
    is_border = step.option in _BORDERS
    usual = (_BORDER if is_border else _PADDING) * page.side * _THICKNESSES.get(slots.get("size", ""), 1)
    if page.region is not None and is_border and "size" not in slots:
        usual = pen_width(page)
    length = slots.get("length") or slots.get("later_length") or f"{max(1, round(usual))}"
    thickness = round(int(re.findall(r"\d+", length)[0]) * (page.side / 100 if "%" in length else 1))
    named = TRANSPARENT if "clear" in slots else step.colour and step.colour.rgb
    if page.region is not None:
        if "shape" in slots or "clear" in slots:
            raise refusal("A region cannot be padded to a shape or with transparency.", "Crop to it first.")
        inside = np.pad(page.region[page.workspace.slices], 1)
        depth = cv2.distanceTransform(as_bytes(inside), cv2.DIST_L2, 5)[1:-1, 1:-1]
        colour = named or (RED if is_border else (255, 255, 255))
        paint(page, page.workspace, np.clip(thickness + 1 - depth, 0, 1), np.array(colour))
        return "outlined the region"
    if shape := slots.get("shape"):
        across, down = map(int, re.findall(r"\d+", shape) or "11")
        if not across or not down:
            raise refusal(f"{across}:{down} is not a shape.")
        x, y = max(0, round(height * across / down) - width), max(0, round(width * down / across) - height)
        sides = x // 2, y // 2, x - x // 2, y - y // 2
    else:
        left, top, right, bottom = (thickness * (name in slots.get("sides", name)) for name in Box._fields)
        sides = left, top, right, bottom
    extend(page, sides, named or ((0, 0, 0) if is_border else ground_beyond(page) or (255, 255, 255)))
    return f"added {'a border' if is_border else 'padding'}, making it {page.frame.width}×{page.frame.height}"


def extend(page: Page, sides: tuple[int, ...], fill: tuple[int, ...]) -> None:
    """Adds so many pixels at the left, top, right and bottom."""
    _checked(page.frame.width + sides[0] + sides[2], page.frame.height + sides[1] + sides[3])
    pixels = _padded(page.result(), sides, fill)
    page.trace.append(Rearrangement((Move.onto(page.frame, page.frame.moved(*sides[:2])),), (EVERYWHERE,)))
    page.start_from(pixels, None)


def ground_beyond(page: Page) -> tuple[int, ...] | None:
    """What continues the picture beyond its edge, if any one colour does."""
    if page.alpha is not None and min(page.alpha[0, 0], page.alpha[-1, -1]) == 0:
        return TRANSPARENT
    flat = FlatGround.of(page.pixels)
    return tuple(map(int, flat.colour)) if flat else None


def _padded(pixels: Array, sides: tuple[int, ...], colour: tuple[int, ...]) -> Array:
    pixels = with_alpha(pixels) if len(colour) == 4 else pixels
    value = (*colour, 255)[: pixels.shape[2]]
    left, top, right, bottom = sides
    return cv2.copyMakeBorder(pixels, top, bottom, left, right, cv2.BORDER_CONSTANT, value=value)


def flip(page: Page, step: Step) -> str:
    width, height = page.workspace.size
    if step.option.startswith(("vertical", "top", "upside")):
        _transpose(page, partial(cv2.flip, flipCode=0), (1, 0, 0, 0, -1, height))
        return "flipped top to bottom"
    _transpose(page, partial(cv2.flip, flipCode=1), (-1, 0, width, 0, 1, 0))
    return "flipped left to right"


def _transpose(page: Page, way: Callable[[Array], Array], matrix: Matrix) -> None:
    """`matrix` says what `way` does, measured from the workspace's corner."""
    pixels, area = page.result(), page.workspace
    (a, b, c, d, e, f), (x, y) = matrix, area[:2]
    cleared = EVERYWHERE if page.region is None else area
    page.report([Move(area, (a, b, c + x - a * x - b * y, d, e, f + y - d * x - e * y))], cleared=[cleared])
    if page.region is None:
        page.start_from(way(pixels), None)
        return
    np.copyto(pixels[area.slices], way(pixels[area.slices]), where=page.region[area.slices][..., None])
    page.start_from(pixels, page.region)


def _crop_box(page: Page, step: Step) -> Box:
    option, area = step.option, page.workspace
    numbers = [int(number) for number in re.findall(r"\d+", option)]
    if len(numbers) == 4:
        box = Box(*numbers)
        if not box.area or box.clipped(page.frame) != box:
            size = f"{page.frame.width}×{page.frame.height}"
            raise refusal(
                f"{tuple(box)} is not a box inside the {size} picture.", "Give left, top, right, bottom."
            )
        return box
    if "height" in step.slots:
        width, height = int(step.slots["width"]), int(step.slots["height"])
        if not (0 < width <= area.width and 0 < height <= area.height):
            raise refusal(f"{width}×{height} does not fit in the {area.width}×{area.height} pixels.")
        return area.centred((width, height))
    if re.search("%|px|pixels", option):
        return _trimmed(area, option, numbers[0])
    if numbers or option in _SHAPES:
        return _of_shape(area, *(numbers or _SHAPES[option]))
    if option.endswith(tuple(_PARTS)):
        return _fraction(area, *option.split(), is_cut_off="off" in step.slots)
    if option == "zoom":
        left = 1 - 1 / float(step.slots.get("times", 1 + 2.5 * (step.amount or 0.2)))
        return area.grown(*(-int(side * left / 2) for side in area.size))
    if option:
        content = _content(page.pixels[area.slices], page.alpha).moved(area.left, area.top)
        side = step.slots.get("sides", "").lower()
        return area._replace(**{side: getattr(content, side)}) if side else content
    if step.target.kind in ("this", "picture") and page.region is not None:
        return area
    with page.as_seen():
        box = Box.around(node.box for node in page.find(step.target))
    if "off" in step.slots:
        return _without(area, box, step.target.phrase)
    return box.grown(max(4, round(_ROOM_AROUND * box.area**0.5))).clipped(page.frame)


def _fraction(area: Box, side: str, part: str, *, is_cut_off: bool) -> Box:
    axis, is_first = int(side not in ("left", "right")), side in ("left", "top", "upper")
    share = 1 / _PARTS[part] if is_first else 1 - 1 / _PARTS[part]
    edges = list(area)
    if is_first != is_cut_off:
        edges[axis + 2] = area[axis] + math.ceil(area.size[axis] * share)
    else:
        edges[axis] += min(math.ceil(area.size[axis] * share), area.size[axis] - 1)
    return Box(*edges)


def _without(area: Box, box: Box, phrase: str) -> Box:
    """What is left when a bar along one edge is cut off."""
    rest = max(area.without(box), key=lambda part: part.area, default=None)
    if rest is None or area.area - rest.area > _MOST_LOST * box.area:
        raise refusal(
            f"“{phrase}” does not run along an edge, so more would be cut off.", "Remove it instead."
        )
    return rest


def _trimmed(area: Box, option: str, length: int) -> Box:
    is_all_round = re.search("each|every|all", option)
    left, top, right, bottom = (
        round(length * (side / 100 if "%" in option else 1)) if name in option or is_all_round else 0
        for name, side in zip(Box._fields, 2 * area.size, strict=True)
    )
    box = Box(area.left + left, area.top + top, area.right - right, area.bottom - bottom)
    if not box.area:
        raise refusal(f"That crop would leave nothing of the {area.width}×{area.height} pixels.")
    return box


def _of_shape(area: Box, across: int, down: int) -> Box:
    if not across or not down:
        raise refusal(f"{across}:{down} is not a shape.")
    width = max(1, min(area.width, round(area.height * across / down)))
    height = max(1, min(area.height, round(area.width * down / across)))
    return area.centred((width, height))


def _content(pixels: Array, alpha: Array | None) -> Box:
    """Everything but the margins that are of one colour, with a little room left around it."""
    is_cut_out = alpha is not None and alpha.shape == pixels.shape[:2] and alpha[-1, -1] == 0
    drawn = (
        alpha > 0
        if is_cut_out and alpha is not None
        else ~close_to(pixels, pixels[-1, -1].astype(np.float32), 5)
    )
    frame = bounds(pixels)
    return extent(drawn).grown(min(frame.size) // 80).clipped(frame) if drawn.any() else frame
