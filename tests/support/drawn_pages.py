"""Pieces of the pages that tests have a browser draw, and ways to judge an edit of one."""

import base64
import io
from itertools import pairwise

import numpy as np
from PIL import Image

from nbretouch._vision.scene.scene import Scene
from nbretouch._vision.text import Line, in_rows

from .on_images import edit_picture, read_text
from .pictures import difference

TINTED = "<body style='background:#eef1f6'>"
CARD = "background:#fff; border:1px solid #ccd; border-radius:6px; padding:16px"
ROW = "display:flex; gap:%dpx; align-items:center"
DISC = "display:inline-block; width:22px; line-height:22px; border-radius:50%; text-align:center"


def edit(image, prompt):
    return edit_picture(image, [prompt], None).image


def rows_of(image):
    return [" ".join(line.text for line in row) for row in in_rows(read_text(image))]


def unlike(image, truth):
    """The share of the picture that plainly differs."""
    return (difference(image, truth) > 90).mean()


def portrait(seed, size=40, backdrop=None):
    """Blotches of colour, filling the square or as a head on a plain backdrop."""
    noise = np.random.default_rng(seed).integers(20, 200, (7, 7, 3), np.uint8)
    picture = Image.fromarray(noise).resize((160, 160), Image.BICUBIC)
    if backdrop:
        head, picture = picture.crop((30, 20, 130, 160)), Image.new("RGB", (160, 160), backdrop)
        picture.paste(head, (30, 20))
    picture.save(encoded := io.BytesIO(), "PNG")
    return f"<img width={size} src='data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}'>"


def misread(image, *lines):
    """The scene of a picture that was read like this. Each line is its text and its box."""

    def line(text, box):
        edges = np.linspace(box.left, box.right, len(text) + 1).round().astype(int).tolist()
        return Line(text, box, tuple(pairwise(edges)))

    return Scene(np.asarray(image), lambda: [line(*each) for each in lines])
