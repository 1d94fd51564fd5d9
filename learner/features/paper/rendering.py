"""Rendering features: a node's box and its computed style."""

from learner.dataset.page.document import Page, once_per_page
from learner.features.paper.protocol import Attributive
from learner.features.paper.view import PageView
from learner.utilities.html.snapshot import RENDERING_PROPERTIES, Rendering

_BOX = dict(zip(RENDERING_PROPERTIES[:4], ("x-pos", "y-pos", "width", "height"), strict=True))


@once_per_page
def rendering_of(page: Page) -> Rendering:
    """The page's own rendering, or else Chromium's of its HTML. Raises RollerError if there is no Chromium."""
    if page.rendering:
        return page.rendering
    from learner.utilities.browser.layout import measure

    return measure(page.html, url=page.url)


def _property(name: str) -> Attributive:
    def values(view: PageView) -> list[str | float | None]:
        if view.rendering is None or name not in view.rendering.properties:
            return [None] * view.size
        column = view.rendering.properties.index(name)
        return [box[column] if box else None for box in view.boxes]

    return Attributive(values, numeric=name in _BOX, needs_browser=True)


def body_style(view: PageView) -> str:
    """The body's margin and font, which nearly every site's style sheets change."""
    body = view.outline.tags.index("body") if "body" in view.outline.tags else 0
    x, size, family = (RENDERING[name].values(view)[body] for name in ("x-pos", "font-size", "font-family"))
    return f"{size} {family} at {float(x or 0):g}"


RENDERING = {_BOX.get(name, name): _property(name) for name in RENDERING_PROPERTIES}
