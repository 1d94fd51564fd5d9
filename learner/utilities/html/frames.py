"""Flattens a saved page into one document, with its shadow trees and frames in place so that they can be labelled.

The tree is the one that Chromium's capture of the live page has, so a rule learnt on the one runs on the other.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.cleaner import VOID
from learner.utilities.decoding import decode_page
from learner.utilities.html import saved_links
from learner.utilities.html.markup import doctype_of, is_stylesheet, resource_address
from learner.utilities.html.resources import Fetch, with_absolute_links
from learner.utilities.html.save_marks import noted_address
from learner.utilities.html.scoped_css import part_mark, scoped
from learner.utilities.html.size_guard import check_size, check_structure
from learner.utilities.html.snapshot import Snapshot

_COPIED_VERBATIM = frozenset(("script", "style", "template", "xmp", "noembed", "noframes", "plaintext"))
_SHADOW_MODES = ("shadowrootmode", "shadowmode", "shadowroot")  # the standard's, Blink's in MHTML, and an earlier one


@dataclass(frozen=True)
class _Scope:
    """The document or shadow tree that a node is in."""

    origin: saved_links.LinkBase
    part: int | None = None
    is_frame: bool = False
    frames: tuple[str, ...] = ()
    """The frames around it, by address."""
    assigned: dict[str, list["_Item"]] = field(default_factory=dict)
    """In a shadow tree: the host's children, by the name of their slot."""


_Item = tuple[LexborNode, _Scope] | str


def flattened(snapshot: Snapshot, name: str, parts: Fetch | None) -> Snapshot:
    """The page as one document, with its links restored. `parts` fetches the files that were saved with it."""
    html = saved_links.with_own_base(snapshot.html) if snapshot.rendered else snapshot.html
    tree = LexborHTMLParser(html)
    assert tree.root is not None
    writer = _Writer(name, parts or (lambda _: None), saved=snapshot.rendered)
    body = writer.written(tree.root, _Scope(saved_links.link_base(tree, snapshot.url)))
    lacks_files = writer.links.files and not (parts and any(map(parts, writer.links.files[:20])))
    faults = {saved_links.COPIES_WARNING: writer.links.has_copies, saved_links.FOLDER_WARNING: lacks_files}
    warnings = tuple(warning for warning, found in faults.items() if found)
    if writer.sheets or writer.links.changed:
        html = doctype_of(html) + body
    return Snapshot(html, snapshot.url, snapshot.rendered, writer.links.resources, warnings=warnings)


class _Writer:
    def __init__(self, name: str, parts: Fetch, *, saved: bool) -> None:
        self._name, self._parts, self._saved = name, parts, saved
        self.sheets: dict[int, list[str]] = {}
        self._frames: list[LexborHTMLParser] = []
        self._size = 0
        self.links = saved_links.LinkRestorer(saved=saved)

    def written(self, root: LexborNode, scope: _Scope) -> str:
        pieces: list[str] = []
        waiting: list[_Item] = [(root, scope)]
        while waiting:
            if isinstance(item := waiting.pop(), str):
                pieces.append(item)
            elif item[0].is_element_node:
                waiting += reversed(list(self._element(*item)))
            elif item[0].is_text_node:
                pieces.append(escape(item[0].text_content or "", quote=False).replace("\r", "&#13;"))
            else:
                pieces.append(item[0].html or "")
        if css := "".join(sheet for sheets in self.sheets.values() for sheet in sheets):
            pieces.insert(pieces.index("</head>"), "<style>" + re.sub(r"(?i)</(?=style)", r"<\\/", css) + "</style>")
        return "".join(pieces)

    def _element(self, node: LexborNode, scope: _Scope) -> Iterator[_Item]:
        tag = node.tag or ""
        if scope.part is not None and tag in ("style", "link", "head", "base"):
            self._keep_sheets(node, scope)
            return
        if tag in _COPIED_VERBATIM:
            yield node.html or ""
            return
        written = {name: value or "" for name, value in node.attributes.items()}
        attributes = self.links.restored(tag, written, scope.origin)
        children: list[_Item] = [(child, scope) for child in node.iter(include_text=True)]
        part = None
        if tag in ("iframe", "frame"):
            children = []
            if (frame := self._frame(attributes, scope)) is not None:
                tag, children, part = "div", [frame], frame[1].part
                attributes.pop("srcdoc", None)
                attributes["style"] = _frame_box(attributes) + attributes.get("style", "")
        elif tag == "slot":
            children = scope.assigned.pop(attributes.get("name", ""), children)
        elif (tag == "frameset" and node.css_first("frame") and self._saved) or (
            scope.frames and tag in ("html", "body")
        ):
            tag = "div"
        elif (shadow := self._shadow_tree(node, scope)) is not None:
            children, part = shadow, len(self.sheets) - 1
        if part is not None:
            attributes["style"] = part_mark(part) + attributes.get("style", "")
        start = tag + "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
        if tag in VOID and not children:
            yield f"<{start}/>"
            return
        yield f"<{start}>" + "\n" * (tag in ("pre", "textarea", "listing"))  # the parser drops one line break there
        yield from children
        yield f"</{tag}>"

    def _new_part(self) -> int:
        self.sheets[number := len(self.sheets)] = []
        return number

    def _shadow_tree(self, host: LexborNode, scope: _Scope) -> list[_Item] | None:
        templates = (child for child in host.iter() if child.tag == "template")
        template = next((one for one in templates if any(mode in one.attributes for mode in _SHADOW_MODES)), None)
        if template is None or not (fragments := template.template_fragments()):
            return None
        inner = replace(scope, part=self._new_part(), is_frame=False, assigned={})
        for child in host.iter(include_text=True):
            if child.mem_id != template.mem_id and (child.is_element_node or child.is_text_node):
                slot = child.attributes.get("slot") if child.is_element_node else None
                inner.assigned.setdefault(slot or "", []).append((child, scope))
        return [(child, inner) for child in fragments[0].iter(include_text=True)]

    def _frame(self, attributes: dict[str, str], scope: _Scope) -> tuple[LexborNode, _Scope] | None:
        """None for a frame that was not saved, or is of another site: those are mostly advertisements."""
        address, url, html = attributes.get("src", ""), None, attributes.get("srcdoc")
        address = resource_address(scope.origin.base or "", address) or ""
        if not self._saved or (html is None and (not address or address in scope.frames)):
            return None
        if html is None:
            if (file := self._parts(address)) is None:
                return None
            html, url = decode_page(file.body, file.content_type), file.redirected_to
        url = url or noted_address(html) or (address if address.startswith("http") else None)
        if url and scope.origin.url and _site(url) != _site(scope.origin.url):
            return None
        if len(self._frames) >= limits.MAX_FRAMES:
            raise RollerError(f"{self._name} has too many frames: a page may have up to {limits.MAX_FRAMES}.")
        self._count(len(html))
        check_structure(html, self._name)
        self._frames.append(tree := LexborHTMLParser(saved_links.with_own_base(html)))
        assert tree.root is not None
        origin = saved_links.link_base(tree, url or scope.origin.base, framed=address)
        return tree.root, _Scope(origin, self._new_part(), True, (*scope.frames, address))

    def _keep_sheets(self, node: LexborNode, scope: _Scope) -> None:
        assert scope.part is not None
        for element in node.css("style, link"):
            css, base = element.text(), scope.origin.base or ""
            if element.tag == "link":
                link = self.links.restored("a", {"href": element.attrs.get("href") or ""}, scope.origin)["href"]
                key = resource_address(base, link)
                if not is_stylesheet(element.attributes) or not key or (file := self._parts(key)) is None:
                    continue
                css, base = decode_page(file.body, file.content_type), key
            self._count(len(css))
            css = with_absolute_links(css, base)
            if media := element.attrs.get("media"):
                css = f"@media {media} {{{css}}}"
            self.sheets[scope.part].append(scoped(css, scope.part, frame=scope.is_frame))

    def _count(self, size: int) -> None:
        self._size += size
        check_size(self._size, self._name)


def _site(url: str) -> str | None:
    try:
        return urlsplit(url).netloc.rpartition("@")[2].lower()
    except ValueError:
        return None


def _frame_box(attributes: dict[str, str]) -> str:
    def length(name: str) -> str:
        given = re.fullmatch(r"(\d+)(%?)(?:px)?", attributes.get(name, "").strip())
        return given[1] + (given[2] or "px") if given else "auto"

    size = f"width:{length('width')};height:{length('height')};"
    return f"display:inline-block;overflow:auto;contain:paint;{size}"
