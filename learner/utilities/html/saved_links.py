"""Restores the links that a browser rewrote when it saved a page, as far as that is possible.

"Web page, complete" points an image at its copy in the page's folder. Resolved against the site's address that would
be a wrong value, so it becomes a `cid:` address, which says that it is a copy. SingleFile embeds the image instead,
and keeps its address only if asked to.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser
from w3lib.url import parse_data_uri

from learner.utilities.html.markup import COPY, LAZY_SOURCES, is_stylesheet, resource_address, srcset_candidates
from learner.utilities.html.passwords import resource_without_logins
from learner.utilities.html.save_marks import COMPANION
from learner.utilities.html.snapshot import Resource
from learner.utilities.urls import absolute_url

COPIES_WARNING = (
    "The file has copies of the page's images in place of their addresses, so those cannot be extracted from it. "
    'Load the page from the web, or save it as "Web page, single file" (MHTML).'
)
FOLDER_WARNING = "The folder with the page's styles, images and frames is missing. Zip it together with the page."

_LINKS = ("href", "src", "poster", "action", "background", "data", "xlink:href")
_IN_FOLDER = re.compile(rf"(?:\./)?([^/:]+{COMPANION})(/.*)", re.IGNORECASE | re.DOTALL)
_CSS_LINK = re.compile(r"""(url\(\s*+["']?)([^"')]++)""")
_REPLACED_BASE = re.compile(r'<!--(<base\s[^<>]*+>)--><base href="\."[^<>]*+>')
_ORIGINAL = "data-sf-original-"


class LinkBase(NamedTuple):
    """The address of a document, and the base against which its links are resolved."""

    url: str | None
    base: str | None
    framed: str | None = None
    """For a frame, its `src`. A frame's links are made absolute, as it becomes a part of the page."""


def with_own_base(html: str) -> str:
    """Chromium turns a `base` element into a comment, and adds one that stands for the file's folder."""
    return _REPLACED_BASE.sub(r"\1", html, count=1)


def link_base(tree: LexborHTMLParser, url: str | None, *, framed: str | None = None) -> LinkBase:
    base = tree.css_first("base[href]")
    return LinkBase(url, absolute_url(url, base.attrs.get("href") or "") if base else url, framed)


class LinkRestorer:
    """Restores the links of one page, element by element, and notes what it met."""

    def __init__(self, *, saved: bool) -> None:
        self._saved = saved
        self.changed = False
        self.has_copies = False
        self.files: list[str] = []
        """The files that the page needs from its companion folder."""
        self.resources: dict[str, Resource] = {}
        """Embedded images that have their address again."""

    def restored(self, tag: str, written: dict[str, str], origin: LinkBase) -> dict[str, str]:
        if not self._saved:
            return written
        if tag == "link" and is_stylesheet(written):  # it keeps its place in the folder, for the sake of its own links
            path = _in_folder(written.get("href", ""))
            self.changed |= "%23" in (path or "")
            return written | {"href": f"./{path}"} if path else written
        attributes = dict(written)
        for name, value in written.items():
            if name in _LINKS:
                attributes[name] = self._link(value, origin, rewritten=True)
            elif name in LAZY_SOURCES and value and origin.framed is not None:
                attributes[name] = absolute_url(origin.base, value)
            elif name == "srcset" and (origin.framed is not None or "/" in value):
                candidates = srcset_candidates(value)
                restored = [(self._link(link, origin), size) for link, size in candidates]
                if restored != candidates:
                    attributes[name] = ", ".join(f"{link} {size}".strip() for link, size in restored)
            elif name == "style":
                attributes[name] = _CSS_LINK.sub(lambda url: url[1] + self._link(url[2], origin), value)
        if tag != "link":
            self._restore_embedded(attributes, origin)
        source = attributes.get("src", "")
        self.has_copies |= tag == "img" and source.startswith(COPY if "data-src" in attributes else (COPY, "data:"))
        self.changed |= attributes != written
        return attributes

    def _link(self, link: str, origin: LinkBase, *, rewritten: bool = False) -> str:
        """`rewritten` is for the attributes in which a browser leaves no relative link as it was."""
        link, frame = link.strip(), origin.framed or ""
        if path := _in_folder(link):
            address = COPY + path
        elif rewritten and frame.startswith(COPY) and "/" in frame and not re.match(r"[a-zA-Z][\w+.-]*:|[/#]|$", link):
            address = resource_address(frame, link) or link
        else:
            moved = origin.framed is not None and link and not link.startswith("#")
            return absolute_url(origin.base, link) if moved else link
        self.files.append(address)
        return address

    def _restore_embedded(self, attributes: dict[str, str], origin: LinkBase) -> None:
        for name in ("src", "poster"):
            original = attributes.pop(_ORIGINAL + name, "")
            if key := resource_address(origin.base or "", original):
                with suppress(ValueError):
                    image = parse_data_uri(attributes.get(name, ""))
                    if image.media_type.startswith("image/"):
                        self.resources[key] = resource_without_logins(Resource(image.media_type, image.data))
                attributes[name] = absolute_url(origin.base, original)
        if _ORIGINAL + "srcset" in attributes and origin.framed is None:
            attributes["srcset"] = attributes.pop(_ORIGINAL + "srcset")


def _in_folder(link: str) -> str | None:
    """Chromium names the folder by the page's title, and does not escape a "#" in it."""
    return found[1].replace("#", "%23") + found[2] if (found := _IN_FOLDER.fullmatch(link)) else None
