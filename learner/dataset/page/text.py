"""The text of a node as a reader sees it."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborNode

TEXT = "-text"
"""The tag that lexbor gives a text node."""

UNSEEN = frozenset({"script", "style", "template", "noscript", "noframes", "iframe", "-comment"})

BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "dialog", "dir",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "head",
    "header", "hgroup", "hr", "html", "legend", "li", "main", "menu", "nav", "ol", "option", "p", "pre", "section",
    "summary", "table", "tbody", "td", "tfoot", "th", "thead", "title", "tr", "ul",
})  # fmt: skip

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def is_hidden(element: LexborNode) -> bool:
    """Whether the element's own markup hides it. Style sheets are not consulted."""
    attributes = element.attributes
    return "hidden" in attributes or ("style" in attributes and bool(_HIDING_STYLE.search(attributes["style"] or "")))


def only_text(node: LexborNode) -> str | None:
    """The reader text of a text node, or of an element with no markup in it. Otherwise None."""
    text: str | None
    if (child := node.first_child) is None:
        text = node.text_content or ""
    elif child.next is not None or (text := child.text_content) is None:
        return None
    text = text.strip()
    # All other white space counts as unprintable. To look for it takes half as long as to split the text.
    return text if "  " not in text and text.isprintable() else " ".join(text.split())


def reader_text(node: LexborNode) -> str:
    """The node's text with white space collapsed, a space between blocks, and no hidden descendant."""
    text = only_text(node)
    return joined_text(node.iter(include_text=True)) if text is None else text


def joined_text(siblings: Iterable[LexborNode]) -> str:
    return " ".join("".join([text for _, text in text_pieces(siblings)]).split())


def text_pieces(siblings: Iterable[LexborNode]) -> list[tuple[LexborNode | None, str]]:
    """The visible text nodes below `siblings` with their raw text, and (None, " ") at each edge of a block."""
    pieces: list[tuple[LexborNode | None, str]] = []
    stack = [(iter(siblings), False)]
    while stack:
        for node in stack[-1][0]:
            if (text := node.text_content) is not None:
                pieces.append((node, text))
            elif (tag := node.tag) not in UNSEEN and node.is_element_node and not is_hidden(node):
                if block := tag in BLOCKS:
                    pieces.append((None, " "))
                stack.append((node.iter(include_text=True), block))
                break
        else:
            if stack.pop()[1]:
                pieces.append((None, " "))
    return pieces


def attribute_text(element: LexborNode, name: str) -> str:
    return " ".join((element.attributes.get(name) or "").split())


def squeezed(text: str) -> str:
    return "".join(text.split())
