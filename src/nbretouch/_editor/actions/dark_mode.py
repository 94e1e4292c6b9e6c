"""Dark and light mode: surfaces and their text trade places, while pictures and solid colours stay."""

from nbretouch._imaging.pixels import Array
from nbretouch._imaging.shades import luma
from nbretouch._vision.charts import may_be_figure
from nbretouch._vision.charts.nodes import charts_of

from ..language.clauses import Step
from ..page import Page
from ..painting.photographs import unit_of
from ..painting.themes.figures import switched_figure
from ..painting.themes.pages import switched_page
from .adjust import apply

_NEARLY_ALL = 0.97


def dark_mode(page: Page, step: Step) -> str:
    return f"gave {_switch(page, step, to_dark=True)} a dark theme"


def light_mode(page: Page, step: Step) -> str:
    return f"gave {_switch(page, step, to_dark=False)} a light theme"


def _switch(page: Page, step: Step, to_dark: bool) -> str:
    def change(pixels: Array) -> Array:
        is_whole = pixels.shape == page.pixels.shape and (page.alpha is None or page.alpha.min() == 255)
        charts = charts_of(page.scene) if is_whole and may_be_figure(pixels) else []
        figure = next((chart for chart in charts if chart.box == page.frame), None)
        if figure and (luma(figure.paper) > 128) == to_dark:
            return switched_figure(figure, to_dark)
        result, unchanged = switched_page(pixels, to_dark, unit_of(page.pixels))
        if unchanged > _NEARLY_ALL:
            theme = "dark" if to_dark else "light"
            page.warn(f"already_{theme}", f"Nearly all of this is {theme} already, or is a photograph.")
        return result

    if page.alpha is None or page.alpha.min() > 0:
        return apply(page, step, change)
    unseen = page.alpha == 0  # these pixels must not pass for a page that has the theme already
    own = page.pixels[unseen]
    page.pixels[unseen] = 255 * to_dark
    name = apply(page, step, change)
    page.pixels[unseen] = own
    return name
