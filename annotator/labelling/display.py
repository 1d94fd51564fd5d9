"""The copy of a page that is shown for labelling: it looks the same, but runs no script and makes no outside request.

The copy is written afresh from the page's tree with all text escaped, so no markup can come to life by being parsed
a second time. The frame's sandbox and the content security policy each hold the same line again.
"""

import re
from base64 import b64encode
from collections.abc import Callable
from html import escape
from urllib.parse import quote

from selectolax.lexbor import LexborNode
from w3lib.url import parse_data_uri

from learner.dataset.page.document import Page
from learner.utilities.cleaner import VOID
from learner.utilities.html import markup
from learner.utilities.html.stylesheets import CssReference, rewrite_css

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'self' 'unsafe-inline' data:; img-src 'self' data:; font-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'; sandbox allow-same-origin"
)

ResourceUrl = Callable[[str], str | None]
"""From a key of `Snapshot.resources` to where that resource is served, or None if it is not stored."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These become empty templates, which may stand anywhere and show nothing; selectors that count siblings still hold.
_INERT = _names("script base template noembed noframes param bgsound set animate animatemotion animatetransform")
_EMBEDDED = _names("iframe frame embed fencedframe portal")
_RENAMED = {"object": "span", "applet": "span", "frameset": "div", "xmp": "pre", "plaintext": "pre"}
_DROPPED = _names(
    "src srcset href xlink:href background poster srcdoc action formaction formmethod ping target download data "
    "codebase archive manifest imagesrcset attributionsrc integrity crossorigin nonce autofocus autoplay loading "
    "contenteditable xml:base lowsrc dynsrc"
)
_CSS_VALUED = _names("style fill stroke filter mask clip-path cursor marker-start marker-mid marker-end")
_NAME = re.compile(r"[^\W\d][\w:.-]*")
_MISSING_IMAGE_SIZE = 24


def display_html(page: Page, resource_url: ResourceUrl) -> str:
    """The copy's HTML, to be served as UTF-8. Each element has its number in `data-roller-node`."""
    copy = _Copy(page, resource_url)
    parts = [markup.doctype_of(page.html)]
    waiting: list[LexborNode | str] = [page.root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            parts.append(node)
        elif node.is_element_node:
            waiting += reversed(copy.element(node))
        elif node.is_text_node:
            parts.append(escape(node.text_content or "", quote=False).replace("\r", "&#13;"))
        else:
            parts.append("<!---->")  # keeps the texts on either side apart, as they are in the page
    return "".join(parts)


def display_css(css_text: str, address: str, resource_url: ResourceUrl) -> str:
    """A style sheet whose links, which count from `address`, lead to stored resources or nowhere."""
    css = rewrite_css(css_text, lambda reference: _stored(reference, address, resource_url))
    # No script defines custom elements here, and pages hide those that are not defined.
    return re.sub(r":defined\b", ":is(*)", css)


def _stored(reference: CssReference, base: str, resource_url: ResourceUrl) -> str | None:
    link = reference.link.strip()
    if link[:5].lower() == "data:":
        return _embedded_sheet(link, base, resource_url) if reference.is_sheet else link
    if link.startswith("#"):
        return None if reference.is_sheet else link
    address = markup.resource_address(base, link)
    served = resource_url(address) if address else None
    return served and served + "".join(link.partition("#")[1:])


def _embedded_sheet(link: str, base: str, resource_url: ResourceUrl) -> str | None:
    try:
        css = display_css(parse_data_uri(link).data.decode(errors="replace"), base, resource_url)
    except (ValueError, RecursionError):
        return None
    return "data:text/css;charset=utf-8;base64," + b64encode(css.encode()).decode()


class _Copy:
    def __init__(self, page: Page, resource_url: ResourceUrl) -> None:
        self._page = page
        self._resource_url = resource_url
        self._base = markup.resource_base(page.tree, page.url)
        unused = page.tree.css("noscript style, noscript link") if page.rendered else []
        self._unused_sheets = {element.mem_id for element in unused}
        self._in_drawings = {element.mem_id for element in page.tree.css("svg *, math *")}

    def element(self, node: LexborNode) -> list[LexborNode | str]:
        """The element's markup, with its children still as nodes."""
        tag = node.tag or ""
        written = {name: value or "" for name, value in node.attributes.items()}
        start = f'data-roller-node="{self._page.number(node)}"'
        if tag.lower() in _INERT or node.mem_id in self._unused_sheets:
            # In SVG even a script can have elements in it, and each element has its number in the copy.
            return [self._unseen(node), *node.iter()]

        attributes = self._attributes(tag, written)
        start += "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
        if not _NAME.fullmatch(tag) or (node.mem_id in self._in_drawings and (tag in _EMBEDDED or tag in _RENAMED)):
            tag = "roller-element"  # an HTML name would end the drawing
        if tag in _EMBEDDED:
            return [f"<img {start}>", *node.iter()]
        tag = _RENAMED.get(tag, tag)
        children = list(node.iter(include_text=True))
        if tag in VOID:
            return [f"<{tag} {start}/>", *children]
        if tag == "style":
            return [f"<style {start}>{_as_style_text(self._css(node.text(deep=False)))}</style>", *node.iter()]
        # The parser drops one line break at the start of these.
        padding = "\n" if tag in ("pre", "textarea", "listing") else ""
        if tag == "textarea" and node.mem_id not in self._in_drawings:
            # lexbor can reopen a formatting element in here, whose tags would show as text.
            text = escape(node.text())
            return [f"<textarea {start}>{padding}{text}</textarea>", *map(self._unseen, node.css("textarea *"))]
        return [f"<{tag} {start}>{padding}", *children, f"</{tag}>"]

    def _unseen(self, node: LexborNode) -> str:
        return f'<template data-roller-node="{self._page.number(node)}"></template>'

    def _attributes(self, tag: str, written: dict[str, str]) -> dict[str, str]:
        if tag == "meta":
            return {} if "http-equiv" in written or "charset" in written else _only(written, "name", "content")
        if tag == "link":
            link = markup.is_stylesheet(written) and self._link(written.get("href", ""), is_sheet=True)
            rel = "alternate stylesheet" if "alternate" in written.get("rel", "").lower() else "stylesheet"
            return {"rel": rel, "href": link, **_only(written, "media", "title", "disabled")} if link else {}

        attributes = {
            name: self._css(value) if name in _CSS_VALUED else value
            for name, value in written.items()
            if _NAME.fullmatch(name) and name not in _DROPPED and not name.startswith(("on", "data-roller-"))
        }
        for name in markup.image_attributes(tag):
            if link := self._link(written.get(name, "")):
                attributes[name] = link
        if tag in ("img", "source") and (srcset := self._srcset(written.get("srcset", ""))):
            attributes["srcset"] = srcset

        link = written.get("href", written.get("xlink:href"))
        if tag in ("a", "area") and link is not None:
            attributes["href"] = "#"  # without one it would not look like a link
        elif tag in ("linearGradient", "radialGradient", "pattern", "textPath") and link and link.startswith("#"):
            attributes["href"] = link
        elif tag == "form":
            attributes["method"] = "dialog"  # submits to nowhere
        elif tag == "noscript" and self._page.rendered:
            attributes["style"] = "display:none!important"
        elif tag in _EMBEDDED:
            attributes["src"] = _placeholder({"width": "300", "height": "150", **written})
            if tag == "iframe" and written.get("frameborder") not in ("0", "no"):
                attributes["border"] = "2"
        elif tag == "img" or (tag == "input" and written.get("type", "").lower() == "image"):
            lazy = (self._link(written.get(name, "")) for name in markup.LAZY_SOURCES)
            shown = attributes.get("src") if self._page.rendered else None
            attributes["src"] = shown or next(filter(None, lazy), attributes.get("src")) or _placeholder(written)
        return attributes

    def _link(self, link: str, *, is_sheet: bool = False) -> str | None:
        return _stored(CssReference(link, is_sheet), self._base, self._resource_url)

    def _css(self, css: str) -> str:
        return display_css(css, self._base, self._resource_url)

    def _srcset(self, srcset: str) -> str:
        candidates = ((self._link(link), descriptor) for link, descriptor in markup.srcset_candidates(srcset))
        return ", ".join(f"{link} {descriptor}".strip() for link, descriptor in candidates if link)


def _only(attributes: dict[str, str], *names: str) -> dict[str, str]:
    return {name: attributes[name] for name in names if name in attributes}


def _as_style_text(css: str) -> str:
    """CSS that is safe in a style element: entities mean nothing there, so `<` gets a CSS escape."""
    css = re.sub(r"<(?=(?:width|height)\b)", "< ", css.replace("<!--", " "))
    return re.sub(r"<(?=[a-zA-Z/!?])", r"\\3c ", css)


def _placeholder(attributes: dict[str, str]) -> str:
    """A faint box with the image's description, so that a missing image can still be seen and clicked."""
    description = " ".join(attributes.get("alt", "").split())[:24]

    def size(name: str, default: int) -> str:
        given = re.fullmatch(r"(\d+)(?:px)?", attributes.get(name, "").strip())
        return given[1] if given else str(default)

    width = size("width", max(_MISSING_IMAGE_SIZE, 6 * len(description) + 6))
    return "data:image/svg+xml," + quote(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{size("height", _MISSING_IMAGE_SIZE)}">'
        '<rect width="100%" height="100%" fill="#888" opacity=".2"/>'
        f'<text x="3" y="13" font-size="11" font-family="sans-serif" fill="#777">{escape(description)}</text></svg>'
    )
