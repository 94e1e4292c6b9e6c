"""Prompts that fit a picture, for someone who is wondering what to try."""

from nbretouch._imaging.colours import parse_colour, resembles, rgb_of
from nbretouch._imaging.pixels import Pixels
from nbretouch._vision.scene.drawings import is_badge
from nbretouch._vision.scene.holders import button_of
from nbretouch._vision.scene.kinds import sensitive_boxes
from nbretouch._vision.scene.matching import closest, find_matches
from nbretouch._vision.scene.nodes import Surface, Text
from nbretouch._vision.scene.scene import Scene

_MOST = 6
_MOST_EXAMINED = 40
_ALWAYS = (
    "dark mode",
    "simulate colour blindness",
    "make it greyscale",
    "increase the contrast",
    "flip horizontally",
)


def suggest_prompts(pixels: Pixels) -> list[str]:
    """Four to six prompts that the built-in editor accepts for this picture. None quotes a secret."""
    scene = Scene(pixels)
    private = sensitive_boxes(pixels, "personal")
    labels = [
        text
        for text in scene.root.texts
        if _is_plain_label(scene, text) and not any(text.rough_box.touches(box) for box in private)
    ][:_MOST_EXAMINED]
    buttons = sorted(filter(None, map(button_of, labels)), key=lambda button: -button.rough_box.area)
    texts = sorted((text for text in labels if not button_of(text)), key=lambda text: -text.rough_box.height)
    prompts = [f'make the "{button.text}" button {_other_colour(button)}' for button in buttons[:1]]
    prompts += [f'replace "{text.text}" with "New title"' for text in texts[:1] if text.text != "New title"]
    prompts += [f'make the "{button.text}" button a pill' for button in buttons[:1] if _is_angular(button)]
    prompts += [f'remove "{button.text}"' for button in buttons[1:][-1:]]
    has_secrets = bool(sensitive_boxes(pixels, "secret"))
    prompts += ["hide the secrets"] if has_secrets else ["blur the personal data"] * bool(private)
    has_room = min(scene.frame.size) > 150
    prompts += [f'point an arrow at "{text.text}"' for text in texts[1:2] if has_room]
    is_light = scene.pixels[::8, ::8].mean() > 140
    general = [prompt for prompt in _ALWAYS if is_light or prompt != "dark mode"]
    return [*prompts, *general][: _MOST if prompts else 4]


def _is_plain_label(scene: Scene, text: Text) -> bool:
    """A few ordinary words that appear once, and so can be quoted safely."""
    words = text.text
    is_plain = 2 < len(words) <= 28 and words.replace(" ", "").isalpha() and words.isascii()
    return is_plain and not text.is_turned and len(closest(find_matches(scene.lines, words))) == 1


def _other_colour(button: Surface) -> str:
    green = parse_colour("green")
    return "purple" if green and resembles(rgb_of(button.colour), green) else "green"


def _is_angular(button: Surface) -> bool:
    return bool(button.outline and max(button.outline.radii) < button.box.height / 3 and not is_badge(button))
