"""Suggests a slot's name for a column of nodes, from what the page itself calls them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from learner.dataset.page.outline import Outline
from learner.dataset.page.text import TEXT, reader_text

Kind = Literal["text", "link", "image"]

_SAMPLE = 8
_LONGEST = 30
_STYLING = frozenset({
    "active", "align", "block", "body", "bold", "border", "box", "btn", "cell", "center", "clearfix", "col", "color",
    "container", "content", "css", "even", "first", "flex", "font", "gap", "gray", "grid", "hidden", "inline", "inner",
    "item", "items", "justify", "large", "last", "leading", "left", "link", "list", "medium", "muted", "nowrap", "odd",
    "primary", "pull", "relative", "right", "rounded", "row", "secondary", "semibold", "small", "text", "truncate",
    "txt", "value", "wrap", "wrapper",
})  # fmt: skip
_TAG_NAMES = {"time": "date", "address": "address", "blockquote": "quote"} | {f"h{n}": "title" for n in range(1, 7)}
_PRICE = re.compile(r"[$£€¥]\s?[\d.,]+|[\d.,]+\s?[$£€¥]")


def column_name(outline: Outline, nodes: list[int], kind: Kind) -> str:
    """The best kind of name on which most of the nodes agree."""
    sample = nodes[:_SAMPLE]
    votes = Counter(found for node in sample for found in dict.fromkeys(_names(outline, node, kind)) if found[1])
    agreed = [found for found, count in votes.items() if 2 * count > len(sample)]
    name = min(agreed, key=lambda found: found[0])[1] if agreed else kind
    return name if kind == "text" or name == kind else f"{name}_{kind}"


def distinct_names(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        spellings = (name, *(f"{name}_{number}" for number in range(2, len(names) + 2)))
        taken[next(spelling for spelling in spellings if spelling not in taken)] = None
    return list(taken)


def _names(outline: Outline, node: int, kind: Kind) -> Iterator[tuple[int, str]]:
    """The possible names of a node, each with its rank. The best rank is 0."""
    element = outline.parents[node] if outline.tags[node] == TEXT else node
    if kind == "text":
        yield 2, _label(outline, node)
        yield 4, "price" if _PRICE.fullmatch(reader_text(outline.nodes[node])) else ""
    for climb in range(4):
        attributes, tag = outline.nodes[element].attributes, outline.tags[element]
        if tag in ("td", "th"):
            yield 1, _header(outline, element)
        if kind == "text" and climb < 3:
            yield 0 if climb == 0 else 3, _slug(attributes.get("itemprop") or "")
            yield 5 + 2 * climb, _class_name(attributes.get("class") or "")
            yield 6 + 2 * climb, _TAG_NAMES.get(tag, "")
        if tag in ("td", "th", "li", "html"):
            break
        element = outline.parents[element]


def _label(outline: Outline, node: int) -> str:
    """The text just before, if it is set as a label."""
    for earlier in range(node - 1, max(node - 5, 0), -1):
        if outline.tags[earlier] == TEXT:
            text = reader_text(outline.nodes[earlier])
            labels = text.endswith((":", "：")) or outline.tags[outline.parents[earlier]] in ("dt", "label")
            return _slug(text) if labels else ""
    return ""


def _header(outline: Outline, cell: int) -> str:
    row = table = outline.parents[cell]
    while table > 0 and outline.tags[table] != "table":
        table = outline.parents[table]
    rows = [one for section in outline.children(table) for one in outline.children(section)[:4] if one < row]
    position = _grid(outline, row).index(cell)
    name = ""
    for above in rows:
        cells = _grid(outline, above)
        heads = outline.tags[outline.parents[above]] == "thead" or all(outline.tags[one] == "th" for one in cells)
        if heads and position < len(cells) and len(set(cells)) > 1:
            name = _slug(reader_text(outline.nodes[cells[position]])) or name
    return name


def _grid(outline: Outline, row: int) -> list[int]:
    """The row's cells, each as often as it spans columns."""
    cells = []
    for cell in outline.children(row):
        if outline.tags[cell] in ("td", "th"):
            span = outline.nodes[cell].attributes.get("colspan") or ""
            cells += [cell] * (int(span) if re.fullmatch(r"[1-9][0-9]?", span) else 1)
    return cells


def _class_name(classes: str) -> str:
    for name in classes.split():
        if re.fullmatch(r"[A-Za-z_-]+", name):
            words = re.findall(r"[A-Z]?[a-z]+", name.rpartition("__")[2].partition("--")[0])
            if meaningful := [word.lower() for word in words if len(word) > 2 and word.lower() not in _STYLING]:
                return "_".join(meaningful[-2:])
    return ""


def _slug(text: str) -> str:
    slug = "_".join(re.findall(r"\w+", text.replace("%", " percent").lower()))
    return slug if len(slug) <= _LONGEST else ""
