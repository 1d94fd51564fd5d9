"""The snapshot: the stored form of a page, with its resources and its layout."""

from functools import cached_property

from msgspec import Struct

RENDERING_PROPERTIES = (
    *("x", "y", "width", "height"),
    *("display", "visibility", "position", "float", "color", "background-color"),
    *("font-family", "font-size", "font-style", "font-weight", "line-height"),
    *("text-align", "text-decoration-line", "text-transform", "vertical-align", "list-style-type"),
    *(f"border-{side}-width" for side in ("top", "right", "bottom", "left")),
)
"""The box as numbers, in pixels from the page's top left corner; then computed styles as CSS writes them."""


class Rendering(Struct, frozen=True):
    """Boxes and computed styles. `rows[n]` has the `properties` of element number n, or None if it has no box.

    Elements are numbered in document order, from 0, in the tree that lexbor builds from the snapshot's HTML.
    """

    properties: tuple[str, ...]
    rows: tuple[tuple[str | float, ...] | None, ...]


class Resource(Struct, frozen=True):
    """A style sheet, image or font of a page."""

    content_type: str
    body: bytes


class Snapshot(Struct, frozen=True, dict=True):
    """A page as it was when it was loaded, with all that is needed to show it again offline."""

    html: str
    url: str | None = None
    rendered: bool = False
    """Whether a browser ran the page's scripts before `html` was taken."""
    resources: dict[str, Resource] = {}
    """Style sheets, images and fonts, by the absolute address under which the page asks for them."""
    rendering: Rendering | None = None
    warnings: tuple[str, ...] = ()

    @cached_property
    def utf8(self) -> bytes:
        """The HTML as the parser takes it. It is not stored."""
        return self.html.encode(errors="ignore")
