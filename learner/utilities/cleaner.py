"""The reference architecture's HTML cleaner: mended markup without code, comments or needless white space."""

import re
from collections.abc import Iterator
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

CODE = frozenset({"script", "style", "template", "noframes", "noembed", "iframe"})
"""Elements whose content is not the page's text."""
VOID = frozenset({
    "area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen", "link",
    "meta", "param", "source", "track", "wbr",
})  # fmt: skip

_XML_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_SPACE = re.compile(r"[\x00-\x20]+")


def content(root: LexborNode) -> Iterator[tuple[LexborNode, str, bool]]:
    """(node, tag, whether it ends here) in document order. An element comes twice, a text node once."""
    stack: list[tuple[LexborNode, str, Iterator[LexborNode]]] = [(root, "", iter((root,)))]
    while stack:
        for node in stack[-1][2]:
            tag = node.tag or "-"
            if tag == "-text":
                yield node, tag, False
            elif tag[0] != "-":
                yield node, tag, False
                stack.append((node, tag, iter(()) if tag in CODE else node.iter(include_text=True)))
                break
        else:
            node, tag, _ = stack.pop()
            if stack:
                yield node, tag, True


def clean_html(html: str) -> str:
    """The tree that a browser builds, written so that it is also well-formed XML. This is no sanitiser."""
    root = LexborHTMLParser(html).root
    assert root is not None  # an HTML parser always makes the html element
    parts = []
    for node, tag, ends in content(root):
        if tag == "-text":
            parts.append(escape(node.text_content or "", quote=False))
        elif tag in CODE or not _XML_NAME.fullmatch(tag):
            continue
        elif not ends:
            attributes = "".join(
                f' {name}="{escape(text or "")}"'
                for name, text in node.attributes.items()
                if _XML_NAME.fullmatch(name) and not name.startswith(("on", "xmlns"))
            )
            parts.append(f"<{tag}{attributes}{'/' if tag in VOID else ''}>")
        elif tag not in VOID:
            parts.append(f"</{tag}>")
    return _SPACE.sub(" ", "".join(parts))
