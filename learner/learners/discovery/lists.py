"""Proposes a page's repeating records and their columns, before anything is labelled."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from math import sqrt

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, locate, source_text
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import BLOCKS, TEXT, text_pieces
from learner.learners.discovery.column_names import Kind, column_name, distinct_names
from learner.utilities.regions import Region, find_regions
from learner.utilities.tree_alignment import Pattern, Tree, TreeAligner

_CANDIDATES = 10
_SAMPLE = 30
"""Records on which a region is judged."""
_MOST_COLUMNS = 60
_NO_DATA = frozenset({"select", "svg", "datalist"})
_EMPHASIS = frozenset({TEXT, "b", "i", "u", "mark", "sup", "sub", "wbr"})
_MARGIN_TAGS = frozenset({"nav", "aside", "footer", "header"})
_MARGIN_WORDS = re.compile(r"(?<![a-z])(nav|navbar|navigation|menu|footer|sidebar|breadcrumbs?|pagination)(?![a-z])")
_ADDRESSES: dict[str, tuple[Kind, tuple[str, ...]]] = {"a": ("link", ("href",)), "img": ("image", ("data-src", "src"))}


class ProposedColumn(Struct, frozen=True):
    """A column of a proposed list: a suggested slot name, and each record's values, of which it has any number."""

    name: str
    kind: Kind
    cells: tuple[tuple[Locator, ...], ...]


class Proposal(Struct, frozen=True):
    """A list that was found on a page. Scores can be compared only between the proposals for one page."""

    records: tuple[tuple[int, ...], ...]
    """For each record, the numbers of the sibling elements that it consists of."""
    columns: tuple[ProposedColumn, ...]
    score: float


@dataclass
class _Draft:
    """A column whose values are still nodes of the outline."""

    kind: Kind
    attribute: str | None
    cells: list[tuple[int, int, str]]
    """(record, node, text)"""


def propose_records(page: Page, limit: int = 3) -> list[Proposal]:
    """The page's lists, the likeliest main list first. Empty if nothing repeats."""
    outline, aligner = outline_of(page), TreeAligner()
    before = list(accumulate(_weights(outline), initial=0.0))
    regions = find_regions(_tree(outline), lambda tree: before[outline.ends[tree.node]] - before[tree.node], aligner)
    regions.sort(key=lambda region: -region.weight * _centrality(outline, region))
    scored = [(_score(outline, region, aligner), region) for region in regions[:_CANDIDATES]]
    proposals: list[Proposal] = []
    taken: set[int] = set()
    for score, region in sorted(scored, key=lambda one: -one[0]):
        tops = (tree.node for record in region.records for tree in record)
        nodes = {node for top in tops for node in range(top, outline.ends[top])}
        if score > 0 and len(proposals) < limit and taken.isdisjoint(nodes):
            taken |= nodes
            proposals.append(_proposal(page, region, _drafts(outline, region.records, aligner), score))
    return proposals


def _weights(outline: Outline) -> Iterator[float]:
    """A long text counts for more than a short one, but for less than several."""
    for node, tag, veil in zip(outline.nodes, outline.tags, outline.veils, strict=True):
        yield sqrt(len((node.text_content or "").strip())) if tag == TEXT and veil < 0 else float(tag == "img")


def _tree(outline: Outline) -> Tree:
    children: dict[int, list[Tree]] = {}
    for number in reversed(range(len(outline.nodes))):
        tag, below = outline.tags[number], children.pop(number, [])
        if outline.veils[number] < 0 and tag not in _NO_DATA:
            classes = "" if tag == TEXT else outline.nodes[number].attrs.get("class") or ""
            marks = frozenset(re.sub(r"\d+", "", classes).split())
            children.setdefault(outline.parents[number], []).append(Tree(tag, below[::-1], marks, number))
    return children[-1][0]


def _centrality(outline: Outline, region: Region) -> float:
    """A factor for a region's score: less than 1 in a menu, a header, a footer or a side bar."""
    node = region.parent.node
    while outline.depths[node] > 1:
        attributes = outline.nodes[node].attributes
        names = " ".join(attributes.get(name) or "" for name in ("class", "id", "role")).lower()
        if outline.tags[node] in _MARGIN_TAGS:
            return 0.1
        # A wrapper of the whole page may well be called "with-sidebar".
        if _MARGIN_WORDS.search(names) and outline.ends[node] - node < 0.6 * len(outline.nodes):
            return 0.25
        if outline.tags[node] == "main":
            break
        node = outline.parents[node]
    return 1.0


def _score(outline: Outline, region: Region, aligner: TreeAligner) -> float:
    """How much varying text lines up in well-filled columns. A menu has one such column, a list of records several."""
    sample = region.records[:_SAMPLE]
    amount = breadth = 0.0
    for draft in _drafts(outline, sample, aligner):
        texts = {record: text for record, _, text in draft.cells}
        filled, variety = len(texts) / len(sample), (len(set(texts.values())) - 1) / (len(texts) - 1 or 1)
        if draft.kind != "link":
            size = sum(sqrt(len(text)) if draft.kind == "text" else 3 for text in texts.values())
            amount += size * filled**2 * sqrt(variety)
            breadth += filled**2 * sqrt(variety)
    count = len(region.records)
    return amount * count / len(sample) * (1 - 1 / count) ** 2 * min(breadth, 2) * _centrality(outline, region)


def _drafts(outline: Outline, records: list[list[Tree]], aligner: TreeAligner) -> list[_Draft]:
    drafts = []
    stack = aligner.merge(records)[::-1]
    while stack:
        pattern = stack.pop()
        tag = pattern.members[0][1].label if pattern.members else ""
        if tag in _ADDRESSES:
            kind, attributes = _ADDRESSES[tag]
            options = (_link_column(outline, pattern, kind, attribute) for attribute in attributes)
            drafts.append(max(options, key=lambda one: len({text for _, _, text in one.cells})))
        if tag == TEXT or _reads_as_one(pattern):
            drafts.append(_Draft("text", None, _cells(outline, pattern, None)))
        else:
            stack += reversed(pattern.children)
    return [draft for draft in drafts if _holds_data(outline, draft, len(records))]


def _reads_as_one(pattern: Pattern) -> bool:
    """Whether the element holds one text, in which emphasis comes and goes."""
    if pattern.repeated or not pattern.children:
        return False
    inner = [one for child in pattern.children for one in child.walk()][:50]
    if not all(one.repeated or one.members[0][1].label in _EMPHASIS for one in inner):
        return False
    return len(inner) == 1 or all(c.optional or c.repeated for c in pattern.children if c.children)


def _cells(outline: Outline, pattern: Pattern, attribute: str | None) -> list[tuple[int, int, str]]:
    cells = [(row, tree.node, source_text(outline.nodes[tree.node], attribute)) for row, tree in pattern.members]
    return [cell for cell in cells if cell[2]]


def _link_column(outline: Outline, pattern: Pattern, kind: Kind, attribute: str) -> _Draft:
    cells = _cells(outline, pattern, attribute)
    return _Draft(kind, attribute, [cell for cell in cells if not cell[2].startswith(("javascript:", "data:", "#"))])


def _holds_data(outline: Outline, draft: _Draft, records: int) -> bool:
    """Whether a column is data. Labels, separators and icons never vary; a constant value has a block to itself."""
    texts = Counter(text for _, _, text in draft.cells)
    if len({record for record, _, _ in draft.cells}) < max(2, records // 10):
        return False
    if draft.kind != "text":
        return len(texts) > 1
    if not any(character.isalnum() for text in texts for character in text):
        return False
    if len(texts) > 1:
        return True
    _, node, text = draft.cells[0]
    while outline.tags[node] not in BLOCKS:
        if outline.tags[node] in ("a", "button", "label"):
            return False
        node = outline.parents[node]
    return not text.endswith((":", "：")) and source_text(outline.nodes[node], None) == text


def _proposal(page: Page, region: Region, drafts: list[_Draft], score: float) -> Proposal:
    outline = outline_of(page)
    different: dict[tuple[tuple[int, str], ...], _Draft] = {}
    for draft in drafts:
        # An image and a title often link to one address.
        key = tuple((record, text if draft.attribute else str(node)) for record, node, text in draft.cells)
        different.setdefault(key, draft)
    drafts = list(different.values())[:_MOST_COLUMNS]
    names = distinct_names([column_name(outline, [node for _, node, _ in d.cells], d.kind) for d in drafts])
    columns = []
    texts: dict[int, Locator] = {}
    for name, draft in zip(names, drafts, strict=True):
        cells: list[list[Locator]] = [[] for _ in region.records]
        for record, node, _ in draft.cells:
            element = outline.nodes[node]
            if outline.tags[node] != TEXT:
                cells[record].append(locate(page, element, attribute=draft.attribute))
                continue
            if element.mem_id not in texts:
                texts |= _text_locators(page, outline.nodes[outline.parents[node]])
            cells[record].append(texts[element.mem_id])
        columns.append(ProposedColumn(name, draft.kind, tuple(map(tuple, cells))))
    elements = ([outline.nodes[tree.node] for tree in record if tree.label != TEXT] for record in region.records)
    records = tuple(tuple(map(page.number, some)) for some in elements)
    return Proposal(records, tuple(columns), round(score, 1))


def _text_locators(page: Page, parent: LexborNode) -> dict[int, Locator]:
    """The locators of all the element's own text nodes. To make them one by one would take quadratic time."""
    whole, locators, at = locate(page, parent), {}, 0
    for node, raw in text_pieces(parent.iter(include_text=True)):
        if node is not None and (text := " ".join(raw.split())):
            start = whole.quote.index(text, at)
            at = start + len(text)
            if node.parent is not None and node.parent.mem_id == parent.mem_id:
                locators[node.mem_id] = whole if text == whole.quote else replace(whole, quote=text, span=(start, at))
    return locators
