"""Reads rows into items: each text, line, link and piece of embedded data, with a key that says where it stands."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from learner.dataset.page import embedded_json
from learner.dataset.page.asides import aside_of
from learner.dataset.page.document import Page, once_per_page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import BLOCKS, TEXT, attribute_text, text_pieces
from learner.features.reading import Reading
from learner.features.tables import table_cell
from learner.learners.proposing.cells import Cell, Row, shown_nodes
from learner.learners.proposing.split_values import split_values

NO_DATA = frozenset({"select", "svg", "datalist", "textarea"})
_LONGEST_LABEL = 45
_INLINE_LABEL = re.compile(r"([^\W\d][^:：]{1,35})(?:: |：) ?(?=\S)")
_LABEL_TAGS = frozenset({"th", "dt", "label"})
_DIGITS = re.compile(r"\d+")
_NAMING = ("class", "id", "itemprop", "data-testid", "col-id", "data-label")
LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")
_ATTRIBUTES = {
    "a": ("href", "title"),
    "img": ("src", *LAZY_SOURCES),
    "time": ("datetime",),
    "meta": ("content",),
    "source": ("src",),
    "audio": ("src",),
}


class Key(NamedTuple):
    """Where an item stands in its row. Items with one key make a column."""

    what: str
    """"text", "line", "cell", "labelled" for a text with its label, "json", or the name of an attribute."""
    label: str
    cell: Hashable
    """The position of its cell in a table's row."""
    tags: Hashable
    """The tags from the row down to it."""
    marks: Hashable
    """The classes and other names on that way."""
    near: Hashable
    """The tags and names of just the nearest elements."""
    block: Hashable = None
    """For a text, the tags from the row down to the block that it stands in."""


class _Place(NamedTuple):
    cell: Hashable
    tags: Hashable
    marks: Hashable
    near: tuple[Hashable, Hashable]


class _Text(NamedTuple):
    node: int
    text: str
    line: int
    """The same for texts with no line break or edge of a block between them."""
    block: int
    holder: int
    """The element around all of it."""
    last: int
    """Its last node, which is its first unless it is a value in pieces."""


def items_of(rows: Sequence[Row], *, hidden: bool = False) -> Iterator[tuple[Key, Cell]]:
    """The items that a reader sees or, with `hidden`, the others."""
    readers = [_RowReader(number, row, hidden) for number, row in enumerate(rows)]
    texts = Counter(text for one in readers for text in {text.text for text in one.texts})
    matches = ([_INLINE_LABEL.match(text.text) for text in one.texts] for one in readers)
    prefixes = Counter(prefix for some in matches for prefix in {match[1] for match in some if match})
    names = Counter(name for one in readers for name in {name for names in one.names.values() for name in names})
    steady = {name for name, count in names.items() if count >= 0.8 * len(rows)}
    for reader in readers:
        reader.find_places(steady)
        reader.find_labels(texts, len(rows))
        yield from reader.text_items({prefix for prefix, count in prefixes.items() if count >= 0.5 * len(rows)})
        yield from reader.attribute_items()


@once_per_page
def _columns_beside_row_spans(page: Page) -> dict[int, int]:
    """By `mem_id`, the column of each cell in the tables where a cell reaches down into later rows."""
    cells, reading = page.tree.css("table:has([rowspan]) :is(td, th)"), Reading(page)
    return {cell.mem_id: table_cell(cell, reading).columns.start for cell in cells}


def label_key(text: str) -> str:
    """The same for "Author:", "Authors" and "Author(s)"."""
    return re.sub(r"\(s\)|s\b|[\W_]", "", text.casefold())


class _RowReader:
    def __init__(self, number: int, row: Row, hidden: bool) -> None:
        self._number, self._row, self._is_page = number, row, row.tops == (0,)
        self._outline = outline = outline_of(row.page)
        self.texts: list[_Text] = []
        self.names: dict[int, list[str]] = {}
        """The classes and the like of each element that is read."""
        self._places: dict[int, _Place] = {}
        self._labels: dict[int, str] = {}
        """The label that governs each text node, or "" for a node that is a label itself."""
        line, skip_to, shown = 0, 0, shown_nodes(row.page)
        blocks: dict[int, int] = {}
        for node in row.nodes():
            tag, parent = outline.tags[node], outline.parents[node]
            if hidden:  # shown elements are still read, for the places of what is hidden in them
                is_read = not shown[node] or (tag != TEXT and tag not in _ATTRIBUTES)
            else:
                is_read = shown[node] or tag in ("head", "meta")
            if node < skip_to or not is_read:
                continue
            if tag in NO_DATA:
                skip_to = outline.ends[node]
            elif tag != TEXT:
                attributes = outline.nodes[node].attributes
                found = " ".join(filter(None, map(attributes.get, _NAMING))) if attributes else ""
                self.names[node] = _DIGITS.sub("", found).split()
                blocks[node] = node if tag in BLOCKS else blocks.get(parent, parent)
                line += tag in BLOCKS
            elif text := " ".join((outline.nodes[node].text_content or "").split()):
                block = blocks.get(parent, parent)
                line += bool(self.texts) and self.texts[-1].block != block
                self.texts.append(_Text(node, text, line, block, parent, node))
        for run, holder in reversed(list(split_values(outline, {one.node: one.text for one in self.texts}))):
            first, last = self.texts[run[0]], self.texts[run[-1]].node
            whole = _text_between(outline, first.node, last)
            self.texts[run.start : run.stop] = [first._replace(text=whole, holder=holder, last=last)]

    def find_places(self, steady: set[str]) -> None:
        outline, cells = self._outline, Counter[int]()
        for node, names in self.names.items():
            tag, parent = outline.tags[node], outline.parents[node]
            cell, tags, marks, near = self._place_of(parent)
            if node in self._row.tops:
                tag = f"{tag} {sum(outline.tags[top] == tag for top in self._row.tops if top < node)}"
            if node in self._row.tops or tag == "body":
                names = []
            if tag in ("td", "th"):
                if parent in self._row.tops:
                    columns = _columns_beside_row_spans(self._row.page)
                    cells[parent] = columns.get(outline.nodes[node].mem_id, cells[parent])
                cell = cells[parent] if self._is_page else (cell, tags, cells[parent])
                span = attribute_text(outline.nodes[node], "colspan")[:3]
                cells[parent] += int(span) if span.isdecimal() else 1
            own = (tag, tuple(names), aside_of(outline.nodes[node]) == "struck")
            marks = hash((marks, *(name for name in names if name in steady)))
            self._places[node] = _Place(cell, hash((tags, tag)), marks, (own, near[0]))

    def _place_of(self, element: int) -> _Place:
        return self._places.get(element) or _Place(None, 0, 0, (None, None))

    def _key(self, what: str, label: str, element: int) -> Key:
        cell, tags, marks, near = self._place_of(element)
        return Key(what, label, cell, tags, (marks, near[0]), near)

    def find_labels(self, counts: Counter[str], rows: int) -> None:
        outline = self._outline
        texts = [one for one in self.texts if any(map(str.isalnum, one.text))]
        colons = {one.node for one, after in zip(self.texts, self.texts[1:], strict=False) if after.text[0] in ":："}
        label, scope, first = "", 0, None
        for at, one in enumerate(texts):
            following = texts[at + 1] if at + 1 < len(texts) else None
            marked = one.text.endswith((":", "：")) or one.node in colons
            could_be = len(one.text) <= _LONGEST_LABEL and any(map(str.isalpha, one.text))
            if could_be and (rows == 1 or counts[one.text] > 1 or (marked and self._is_page)):
                around = self._scope(one.node, following.node, texts[at - 1].node if at else -1) if following else None
                common = rows > 1 and counts[one.text] >= 0.7 * rows and not (label and first is None)
                introduces = common and following is not None and counts[following.text] < counts[one.text]
                introduces &= outline.tags[outline.parents[one.node]] != "a"
                introduces &= not (at and following and self._joins(texts[at - 1], following))
                introduces = introduces and not (following and self._heads_records(one.node, following.node))
                if marked or (around is not None and (introduces or self._is_set_as_label(one.node))):
                    label, scope, first = label_key(one.text) if around is not None else "", around or 0, None
                    self._labels[one.node] = ""
                    continue
            first = first or one
            alike = outline.paths[first.node] == outline.paths[one.node] and not self._is_new_cell(first, one)
            if label and outline.holds(scope, one.node) and (one.line == first.line or alike):
                self._labels[one.node] = label
            else:
                label = ""

    def _joins(self, before: _Text, after: _Text) -> bool:
        """Whether what stands between the two texts only joins like links, as "and" does."""
        outline = self._outline
        are_links = outline.tags[outline.parents[before.node]] == "a"
        return are_links and before.line == after.line and outline.paths[before.node] == outline.paths[after.node]

    def _heads_records(self, text: int, following: int) -> bool:
        """Whether like blocks with several parts follow the text, which then is no label of their first part."""
        outline = self._outline
        block = outline.above(following, outline.depths[outline.meeting(text, following)] + 1)
        after = outline.ends[block]
        is_repeated = bool(self.names.get(block)) and self.names.get(after) == self.names[block]
        return is_repeated and outline.tags[block:after].count(TEXT) > 1

    def _is_new_cell(self, first: _Text, later: _Text) -> bool:
        return self._place_of(first.block).cell != self._place_of(later.block).cell

    def _scope(self, label: int, following: int, previous: int) -> int | None:
        """The element in which a label governs the following text, if the label has a branch of it to itself."""
        outline = self._outline
        around = outline.meeting(label, following)
        branch = outline.above(label, outline.depths[around] + 1)
        is_near = not outline.holds(branch, previous) and outline.depths[following] - outline.depths[around] < 7
        in_other_cell = outline.tags[around] == "tr" and around in self._row.tops and not self._is_pair(around)
        return around if is_near and not in_other_cell else None

    def _is_pair(self, table_row: int) -> bool:
        """Whether it is one of a record's several rows, and has two cells as a label and its value have."""
        return len(self._row.tops) > 1 and len(self._outline.children(table_row)) == 2

    def _is_set_as_label(self, text: int) -> bool:
        outline = self._outline
        for element in (outline.up(text, 1), outline.up(text, 2)):
            if outline.tags[element] in _LABEL_TAGS:
                return True
            if outline.tags[element] == "td" and self._is_page and outline.ranks[element] == 0:
                return len(outline.children(outline.parents[element])) == 2
        return False

    def text_items(self, prefixes: set[str]) -> Iterator[tuple[Key, Cell]]:
        outline = self._outline
        lines: dict[int, list[_Text]] = {}
        cells: dict[int, list[_Text]] = {}
        for one in self.texts:
            label, parent = self._labels.get(one.node), one.holder
            if label == "":
                continue
            lines.setdefault(one.line, []).append(one)
            if (around := cell_of_row(outline, one.block, self._row)) is not None:
                cells.setdefault(around, []).append(one)
            cell = self._cell(one, one)
            if (found := _INLINE_LABEL.match(one.text)) and found[1] in prefixes:
                yield self._key("labelled", label or "", parent), cell
                label, cell = label_key(found[1]), cell.part(found.end())
            elif one.text[0] in ":：":
                cell = cell.part(1)
            if any(map(str.isalnum, cell.text)):
                yield self._key("text", label or "", parent)._replace(block=self._place_of(one.block).tags), cell
        for texts in lines.values():
            texts = texts[texts[0].text in ":：" :]
            if any(character.isalnum() for one in texts for character in one.text):
                key = self._key("line", self._labels.get(texts[0].node, ""), texts[0].block)
                yield key, self._cell(texts[0], texts[-1])
        for around, texts in cells.items():
            label = self._labels.get(texts[0].node, "") if self._is_pair(outline.parents[around]) else ""
            yield self._key("cell", label, around)._replace(marks=None), self._cell(texts[0], texts[-1])

    def _cell(self, first: _Text, last: _Text) -> Cell:
        text = first.text if first is last else _text_between(self._outline, first.node, last.last)
        return Cell(self._number, self._row.page, first.node, last.last, text)

    def attribute_items(self) -> Iterator[tuple[Key, Cell]]:
        outline, page = self._outline, self._row.page
        for node in self.names:
            element = outline.nodes[node]
            for name in _ATTRIBUTES.get(outline.tags[node], ()):
                text = attribute_text(element, name)
                if text and not text.startswith(("javascript:", "data:", "#")):
                    label = self._labels.get(node + 1, "")
                    if outline.tags[node] == "meta":
                        label = attribute_text(element, "property") or attribute_text(element, "name")
                    yield self._key(name, label, node), Cell(self._number, page, node, node, text, name)
        for script in page.tree.css('script[type="application/ld+json"]') if self._is_page else ():
            data, at = embedded_json.document(script), outline.index.get(script.mem_id)
            for pointer, leaf in embedded_json.descendants(data):
                if at is not None and "@" not in pointer.rpartition("/")[2] and (text := embedded_json.leaf_text(leaf)):
                    owner = embedded_json.trail(data, pointer)[-1][0] if pointer else None
                    kind = str(owner.get("@type")) if isinstance(owner, dict) else ""
                    path = re.sub(r"/\d+(?=/|$)", "", pointer)
                    yield Key("json", path, kind, 0, 0, 0), Cell(self._number, page, at, at, text, pointer)


def cell_of_row(outline: Outline, block: int, row: Row) -> int | None:
    """The cell of a list's row that the block lies in."""
    if row.tops == (0,):
        return None
    cell = outline.above(block, outline.depths[row.tops[0]] + 1)
    return cell if outline.tags[cell] in ("td", "th") else None


def _text_between(outline: Outline, first: int, last: int) -> str:
    """The text from one text node to another, as `reader_text` spells it."""
    around = outline.meeting(first, last)
    # One of many lines in one element is not worth reading them all.
    if (
        outline.ends[around] - around > 400
        or outline.veils[first] != outline.veils[around]
        or outline.veils[last] != outline.veils[around]
    ):
        texts = (node for node in range(first, last + 1) if outline.tags[node] == TEXT)
        shown = (node for node in texts if outline.veils[node] == outline.veils[first])
        return " ".join(" ".join(outline.nodes[node].text_content or "" for node in shown).split())
    pieces = text_pieces(outline.nodes[around].iter(include_text=True))
    places = {node.mem_id: at for at, (node, _) in enumerate(pieces) if node is not None}
    start, end = (places[outline.nodes[node].mem_id] for node in (first, last))
    return " ".join("".join(text for _, text in pieces[start : end + 1]).split())
