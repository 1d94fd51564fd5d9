"""Finds the lists on a page: runs of like records, wherever on the page they go on."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page, once_per_page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import TEXT, attribute_text, reader_text
from learner.learners.proposing.cells import Row, shown_nodes, spread
from learner.learners.proposing.joined_lines import joined_lines
from learner.learners.proposing.row_items import NO_DATA, items_of
from learner.utilities.regions import Region, find_regions
from learner.utilities.tree_alignment import Tree, TreeAligner

_CANDIDATES = 12
_SAMPLE = 20
"""Records on which a list is judged."""
_BROAD = 2.5
"""The number of columns from which more make no better list."""
_KIN = 0.45
"""The likeness from which an element at the place of a list's records is one of them."""
_WORTHS = {"text": 1.0, "src": 0.7, "href": 0.4}
_COUNT = re.compile(r"\(\d+\)")
_MARGIN_TAGS = frozenset({"nav", "aside", "footer", "header"})
_MARGIN_WORDS = re.compile(r"(?<![a-z])(nav|navbar|navigation|menu|footer|sidebar|breadcrumbs?|pagination)(?![a-z])")


class FoundList(NamedTuple):
    """A list on a page. Scores can be compared only between the lists of one site."""

    rows: list[Row]
    score: float
    breadth: float
    """About how many columns of varying data it has."""

    @property
    def place(self) -> int:
        """The same for this list on the site's other pages."""
        return outline_of(self.rows[0].page).paths[self.rows[0].tops[0]]


@dataclass
class _Scored:
    records: list[tuple[int, ...]]
    score: float
    breadth: float
    weight: float


def find_lists(page: Page) -> list[FoundList]:
    """The page's lists, the likeliest main list first. One may lie within another's records."""
    return [FoundList([Row(page, tops) for tops in one.records], one.score, one.breadth) for one in _lists(page)]


def is_menu(rows: Sequence[Row]) -> bool:
    """Whether each row is one short text without figures, but for a count in brackets."""
    sample, plain = spread(rows, _SAMPLE), 0
    for row in sample:
        outline = outline_of(row.page)
        texts = [reader_text(outline.nodes[node]) for node in islice(row.nodes(), 30) if outline.tags[node] == TEXT]
        texts = [text for text in texts if not _COUNT.fullmatch(text)]
        plain += len(texts) == 1 and len(texts[0]) < 30 and not re.search(r"\d", _COUNT.sub("", texts[0]))
    return plain >= 0.8 * len(sample)


def find_menus(page: Page) -> list[list[LexborNode]]:
    """The links of each run of like entries, the longest first. Those of a footer are left out."""
    outline, footers = outline_of(page), {node.mem_id for node in page.tree.css("footer a")}
    menus: dict[tuple[int, int], list[LexborNode]] = {}
    for node, tag in enumerate(outline.tags):
        if tag == "a" and outline.veils[node] < 0 and outline.nodes[node].mem_id not in footers:
            entry = node
            while entry > 0 and _only_link(outline, entry):
                entry = outline.parents[entry]
            menus.setdefault((outline.parents[entry], outline.paths[node]), []).append(outline.nodes[node])
    return sorted((menu for menu in menus.values() if len(menu) > 1), key=lambda menu: -len(menu))


def _only_link(outline: Outline, node: int) -> bool:
    parent = outline.parents[node]
    return outline.ends[parent] - parent < 12 and outline.tags[parent : outline.ends[parent]].count("a") == 1


@once_per_page
def _lists(page: Page) -> list[_Scored]:
    outline, aligner = outline_of(page), TreeAligner()
    before = list(accumulate(_weights(page), initial=0.0))
    trees = _trees(page)
    regions = find_regions(trees[0], lambda tree: before[outline.ends[tree.node]] - before[tree.node], aligner)
    regions.sort(key=lambda region: -region.weight * centrality(outline, region.parent.node))
    found: list[_Scored] = []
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
            records = joined_lines(outline, records)
            # In a run of paragraphs or lines, those with a link may be the records, and the rest their headings.
            linked = [one for one in records if "a" in outline.tags[one[0] : outline.ends[one[-1]]]]
            for some in (records, *[linked] * (2 < len(linked) < 0.7 * len(records))):
                if len(some) > 1:
                    amount, breadth = _amount_and_breadth([Row(page, tops) for tops in some])
                    hidden = 0.5 if outline.veils[region.parent.node] >= 0 else 1
                    score = amount * min(breadth, _BROAD) * centrality(outline, region.parent.node) * hidden
                    weight = sum(before[outline.ends[top]] - before[top] for tops in some for top in tops)
                    found.append(_Scored(some, score, breadth, weight))
    for outer in found:
        inner = [one.score for one in found if one.breadth > 1.3 and _are_sections(outline, outer, one)]
        outer.score = min([outer.score, *(0.9 * score for score in inner)])
    return sorted((one for one in found if one.score > 0), key=lambda one: -one.score)


def _are_sections(outline: Outline, outer: _Scored, inner: _Scored) -> bool:
    """Whether the outer records are little more than groups of the inner ones, of different sizes."""
    if inner.weight < 0.7 * outer.weight or len(inner.records) < 1.3 * len(outer.records):
        return False
    starts = [record[0] for record in inner.records]
    sizes = [bisect_left(starts, outline.ends[one[-1]]) - bisect_left(starts, one[0]) for one in outer.records]
    return sum(sizes) >= 0.8 * len(starts) and Counter(sizes).most_common(1)[0][1] < 0.7 * len(sizes)


def _weights(page: Page) -> Iterator[float]:
    """A long text counts for more than a short one, but for less than several."""
    outline = outline_of(page)
    for node, tag, shown in zip(outline.nodes, outline.tags, shown_nodes(page), strict=True):
        yield shown * (sqrt(len((node.text_content or "").strip())) if tag == TEXT else float(tag == "img"))


def _trees(page: Page) -> dict[int, Tree]:
    """The tree below each node that a reader sees."""
    outline, shown = outline_of(page), shown_nodes(page)
    trees: dict[int, Tree] = {}
    children: dict[int, list[Tree]] = {}
    for number in reversed(range(len(outline.nodes))):
        tag, below = outline.tags[number], children.pop(number, [])
        if shown[number] and tag not in NO_DATA:
            classes = "" if tag == TEXT else outline.nodes[number].attrs.get("class") or ""
            trees[number] = Tree(tag, below[::-1], frozenset(re.sub(r"\d+", "", classes).split()), number)
            children.setdefault(outline.parents[number], []).append(trees[number])
    return trees


def centrality(outline: Outline, node: int) -> float:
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

    def is_kin(tree: Tree) -> bool:
        pairs = zip(ancestry(tree.node), ancestry(model.node), strict=True)
        if outline.depths[tree.node] != outline.depths[model.node] or not all(a & b or a == b for a, b in pairs):
            return False
        if tree.label == "tr" and (len(tree.children) != len(model.children) or len(model.children) > 2):
            return len(tree.children) == len(model.children)
        return bool(tree.marks and tree.marks == model.marks) or any(
            aligner.likeness(tree, one) >= _KIN for one in models
        )

    cousins = (node for node, path in enumerate(outline.paths) if path == outline.paths[model.node])
    return sorted(
        records + [(node,) for node in cousins if node in trees and node not in taken and is_kin(trees[node])]
    )


def _without_headers(outline: Outline, records: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """The records less the rows that head a table or a section of it. A wide row after each record joins it."""
    if not records or outline.tags[records[0][0]] != "tr":
        tops = {record: outline.nodes[record[0]] for record in records if outline.tags[record[0]] != TEXT}
        named = [one for one in tops if "head" in attribute_text(tops[one], "class")]
        marked = [one for one in tops if tops[one].css_first("[role=columnheader]")]
        return [one for one in records if one not in marked and (one not in named[:1] or len(named) > 1)]
    cells = {record: outline.children(record[0]) for record in records}
    usual = Counter(map(len, cells.values())).most_common(1)[0][0]
    figures = {one for one in records if any(c.isdigit() for top in one for c in reader_text(outline.nodes[top]))}

    def is_header(record: tuple[int, ...]) -> bool:
        if all(outline.tags[cell] == "th" for cell in cells[record]) or 2 * len(cells[record]) <= usual:
            return True
        return outline.ranks[record[0]] < 2 and record not in figures and len(figures) >= 0.6 * len(records)

    kept = [record for record in records if not is_header(record)]
    # A wide row after each record, the last too, is no header of the next but the record's second line.
    seconds = {outline.ends[one[-1]] for one in kept} & {one[0] for one in set(records) - set(kept)}
    return [(*one, outline.ends[one[-1]]) for one in kept] if len(seconds) == len(kept) else kept


def _amount_and_breadth(rows: Sequence[Row]) -> tuple[float, float]:
    """How much varying text lines up in well-filled columns, and in how many. A menu has one, a list several."""
    sample = spread(rows, _SAMPLE)
    columns: dict[tuple[str, object, int], dict[int, str]] = {}
    ranks: Counter[object] = Counter()
    for key, cell in items_of(sample):
        if key.what in _WORTHS:
            place = (key.cell, key.tags if not isinstance(key.cell, tuple) else 0, key.label)
            ranks[key.what, place, cell.row] += 1
            if (rank := ranks[key.what, place, cell.row]) <= (5 if key.what == "text" else 1):
                columns.setdefault((key.what, place, rank), {})[cell.row] = cell.text
    amount = breadth = 0.0
    for (what, *_), texts in columns.items():
        filled, variety = len(texts) / len(sample), (len(set(texts.values())) - 1) / (len(texts) - 1 or 1)
        lengths = (min(len(text), 80) if what == "text" else 9 for text in texts.values())
        amount += sum(map(sqrt, lengths)) * filled**2 * sqrt(variety)
        figures = fmean(any(map(str.isdigit, text)) for text in texts.values())
        breadth += filled**2 * sqrt(variety) * _WORTHS[what] * (0.7 + 0.5 * figures)
    amount *= 0.3 if is_menu(rows) else 1
    return amount * len(rows) / len(sample) * (1 - 1 / len(rows)) ** 2, breadth
