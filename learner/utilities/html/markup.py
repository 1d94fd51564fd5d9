"""The markup that decides how a page is shown: its doctype, and its links to style sheets and images."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from learner.utilities.html.stylesheets import CssReference, css_references
from learner.utilities.logins import without_logins

NO_ADDRESS = "https://saved-page.invalid/"
"""Stands in for the address of a page that has none, so that its resources too have absolute keys."""

COPY = "cid:"
"""Starts the address of a file that was saved with a page: a part of an MHTML file, or a file in the page's folder."""

LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src")
"""Where lazy-loading scripts keep an image's real address."""

_DOCTYPE = re.compile(r"(?>[ \t\r\n\f]++|<!--.*?-->|<\?[^>]*+>)*+(<!doctype[^>]*+>)", re.IGNORECASE | re.DOTALL)
_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+(?:\s|$)|([^,]*))")
_KEPT = "%/:?&=@!$()*+,;~"


def doctype_of(html: str) -> str:
    """The doctype as written, if it stands where it decides between quirks and standards mode."""
    return found[1] if (found := _DOCTYPE.match(html)) else ""


def resource_address(base: str, link: str) -> str | None:
    """The key in `Snapshot.resources` for a link: the same however the link is escaped. None if it is not fetched."""
    link = link.strip()
    if not link or link.startswith(("#", "data:")):
        return None
    if link.startswith(COPY):
        return link
    if base.startswith(COPY) and not re.match(r"[a-zA-Z][\w+.-]*:|/", link):
        return COPY + posixpath.normpath(posixpath.join(posixpath.dirname(base.removeprefix(COPY)), link))
    try:
        parts = urlsplit(urljoin(base, link.replace("\\", "/")))
        host = parts.netloc.rpartition("@")[2].lower().removesuffix(":443" if parts.scheme == "https" else ":80")
        host = host if host.isascii() else host.encode("idna").decode()
        path = quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), _KEPT)
    except ValueError:
        return None
    return f"{parts.scheme}://{host}{without_logins(path)}" if parts.scheme in ("http", "https") else None


def resource_base(tree: LexborHTMLParser, url: str | None) -> str:
    base = tree.css_first("base[href]")
    address = url or NO_ADDRESS
    return (base and resource_address(address, base.attributes["href"] or "")) or address


def srcset_candidates(srcset: str) -> list[tuple[str, str]]:
    """Each candidate's link and its descriptor, such as "2x"."""
    return [(link, descriptor.strip()) for link, descriptor in _CANDIDATE.findall(srcset)]


def is_stylesheet(attributes: Mapping[str, str | None]) -> bool:
    return "stylesheet" in (attributes.get("rel") or "").lower().split()


def image_attributes(tag: str | None) -> tuple[str, ...]:
    """The attributes in which an element names one image."""
    if tag in ("image", "use", "feImage"):
        return ("href", "xlink:href")
    return ("src",) if tag in ("img", "input") else ("poster",) if tag == "video" else ("background",)


def page_references(tree: LexborHTMLParser) -> Iterator[CssReference]:
    for element in tree.css("link, style, img, input, video, source, image, use, [background], [style]"):
        attributes = element.attributes
        if element.tag == "link" and is_stylesheet(attributes):
            yield CssReference(attributes.get("href") or "", is_sheet=True)
        elif element.tag == "style":
            yield from css_references(element.text())
        names = image_attributes(element.tag) + (LAZY_SOURCES if element.tag == "img" else ())
        yield from (CssReference(link) for name in names if (link := attributes.get(name)))
        yield from (CssReference(link) for link, _ in srcset_candidates(attributes.get("srcset") or ""))
        yield from css_references(attributes.get("style") or "")
