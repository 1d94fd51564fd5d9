"""Finds the lists on a page: runs of like records, wherever on the page they go on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import sqrt
from typing import NamedTuple

from learner.dataset.page.document import Page, once_per_page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import TEXT, reader_text
from learner.learners.proposing.cells import Row, spread
from learner.learners.proposing.row_items import NO_DATA, items_of
from learner.utilities.regions import Region, find_regions
from learner.utilities.tree_alignment import Tree, TreeAligner

_CANDIDATES = 12
_SAMPLE = 20
"""Records on which a list is judged."""
_KIN = 0.45
"""The likeness from which an element at the place of a list's records is one of them."""
_MARGIN_TAGS = frozenset({"nav", "aside", "footer", "header"})
_MARGIN_WORDS = re.compile(r"(?<![a-z])(nav|navbar|navigation|menu|footer|sidebar|breadcrumbs?|pagination)(?![a-z])")


class FoundList(NamedTuple):
    """A list on a page. Scores can be compared only between the lists of one site."""

    rows: list[Row]
    score: float

    @property
    def place(self) -> int:
        """The same for this list on the site's other pages."""
        return outline_of(self.rows[0].page).paths[self.rows[0].tops[0]]


def find_lists(page: Page) -> list[FoundList]:
    """The page's lists, the likeliest main list first. One may lie within another's records."""
    return [FoundList([Row(page, tops) for tops in records], score) for records, score in _lists(page)]


@once_per_page
def _lists(page: Page) -> list[tuple[list[tuple[int, ...]], float]]:
    outline, aligner = outline_of(page), TreeAligner()
    before = list(accumulate(_weights(outline), initial=0.0))
    trees = _trees(outline)
    regions = find_regions(trees[0], lambda tree: before[outline.ends[tree.node]] - before[tree.node], aligner)
    regions.sort(key=lambda region: -region.weight * _centrality(outline, region.parent.node))
    found: list[tuple[list[tuple[int, ...]], float]] = []
    known: set[tuple[int, ...]] = set()
    for region in regions[: 10 * _CANDIDATES]:
        tops = [tuple(tree.node for tree in record) for record in region.records]
        if len(found) < _CANDIDATES and 2 * len(known.intersection(tops)) < len(tops):
            records = [
                one
                for one in _with_kin(outline, region, trees, aligner)
                if before[outline.ends[one[-1]]] > before[one[0]]
            ]
            records = _without_headers(outline, records)
            known.update(records)
            if len(records) > 1:
                score = _score([Row(page, tops) for tops in records]) * _centrality(outline, region.parent.node)
                found.append((records, score))
    return sorted((one for one in found if one[1] > 0), key=lambda one: -one[1])


def _weights(outline: Outline) -> Iterator[float]:
    """A long text counts for more than a short one, but for less than several."""
    for node, tag, veil in zip(outline.nodes, outline.tags, outline.veils, strict=True):
        yield sqrt(len((node.text_content or "").strip())) if tag == TEXT and veil < 0 else float(tag == "img")


def _trees(outline: Outline) -> dict[int, Tree]:
    """The tree below each node that a reader sees."""
    trees: dict[int, Tree] = {}
    children: dict[int, list[Tree]] = {}
    for number in reversed(range(len(outline.nodes))):
        tag, below = outline.tags[number], children.pop(number, [])
        if outline.veils[number] < 0 and tag not in NO_DATA:
            classes = "" if tag == TEXT else outline.nodes[number].attrs.get("class") or ""
            trees[number] = Tree(tag, below[::-1], frozenset(re.sub(r"\d+", "", classes).split()), number)
            children.setdefault(outline.parents[number], []).append(trees[number])
    return trees


def _centrality(outline: Outline, node: int) -> float:
    """A factor for a list's score: less than 1 in a menu, a header, a footer or a side bar."""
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


def _with_kin(outline: Outline, region: Region, trees: dict[int, Tree], aligner: TreeAligner) -> list[tuple[int, ...]]:
    """The region's records, with those like them in the list's other sections and those that it took for unlike."""
    records = [tuple(tree.node for tree in record) for record in region.records]
    if 2 * sum(len(record) == 1 for record in records) <= len(records):
        return sorted(records)
    models = list(dict.fromkeys(record[0] for record in spread(region.records, 8)))
    model, taken = models[len(models) // 2], {node for record in records for node in record}

    def ancestry(node: int) -> list[frozenset[str]]:
        return [trees[outline.up(node, steps)].marks for steps in (1, 2, 3)]

    for node, path in enumerate(outline.paths):
        if path == outline.paths[model.node] and node in trees and node not in taken:
            tree, pairs = trees[node], zip(ancestry(node), ancestry(model.node), strict=True)
            if outline.depths[node] == outline.depths[model.node] and all(a & b or a == b for a, b in pairs):
                as_wide = tree.label != "tr" or len(tree.children) == len(model.children)
                if as_wide and (
                    (len(model.children) > 2 and tree.label == "tr")
                    or max(aligner.likeness(tree, one) for one in models) >= _KIN
                ):
                    records.append((node,))
    return sorted(records)


def _without_headers(outline: Outline, records: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """The records less the rows that head a table, or a section of it."""
    if outline.tags[records[0][0]] != "tr":
        return records
    cells = {record: outline.children(record[0]) for record in records}
    usual = Counter(map(len, cells.values())).most_common(1)[0][0]
    figures = {one for one in records if any(c.isdigit() for top in one for c in reader_text(outline.nodes[top]))}

    def is_header(record: tuple[int, ...]) -> bool:
        if all(outline.tags[cell] == "th" for cell in cells[record]) or 2 * len(cells[record]) <= usual:
            return True
        return outline.ranks[record[0]] < 2 and record not in figures and len(figures) >= 0.6 * len(records)

    return [record for record in records if not is_header(record)]


def _score(rows: Sequence[Row]) -> float:
    """How much varying text lines up in well-filled columns. A menu has one such column, a list of records several."""
    sample = spread(rows, _SAMPLE)
    columns: dict[object, dict[int, str]] = {}
    ranks: Counter[object] = Counter()
    for key, cell in items_of(sample):
        if key.what in ("text", "src"):
            place = (key.what, key.cell, key.tags if not isinstance(key.cell, tuple) else 0, key.label)
            ranks[place, cell.row] += 1
            if (rank := ranks[place, cell.row]) <= 5:
                columns.setdefault((place, rank), {})[cell.row] = cell.text if key.what == "text" else cell.text[-9:]
    amount = breadth = 0.0
    for texts in columns.values():
        filled, variety = len(texts) / len(sample), (len(set(texts.values())) - 1) / (len(texts) - 1 or 1)
        amount += sum(sqrt(min(len(text), 150)) for text in texts.values()) * filled**2 * sqrt(variety)
        breadth += filled**2 * sqrt(variety)
    return amount * len(rows) / len(sample) * (1 - 1 / len(rows)) ** 2 * min(breadth, 2)
