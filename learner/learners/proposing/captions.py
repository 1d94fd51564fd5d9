"""What a page calls a column: its header, its label, and the names in its markup."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page
from learner.dataset.page.embedded_json import is_pointer
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import TEXT, attribute_text, reader_text
from learner.features.captions import CellAround
from learner.features.reading import Reading
from learner.features.tables import table_cell
from learner.learners.proposing.cells import Cell, Column, spread
from learner.learners.proposing.text_kinds import kind_of

Source = Literal["property", "header", "label", "unit", "lead", "class"]
"""A property is schema.org markup or a key of JSON. A unit stands after the value, as in "320 pages". A lead is a text
before the value that is not set as a label, such as a heading."""

_SAMPLE = 8
_LONGEST = 45
_CLIMB = 3
_STYLING = frozenset({
    "active", "align", "block", "body", "bold", "border", "box", "btn", "cell", "center", "clearfix", "col", "color",
    "container", "content", "css", "even", "field", "first", "flex", "font", "gap", "gray", "grid", "hidden", "inline",
    "inner", "item", "items", "justify", "large", "last", "leading", "left", "link", "list", "medium", "muted",
    "nowrap", "odd", "primary", "pull", "relative", "right", "rounded", "row", "secondary", "semibold", "small", "text",
    "truncate", "txt", "value", "views", "wrap", "wrapper", "card", "lbl", "ctl", "span", "div", "data", "label",
    "auto", "ellipsis", "hide", "show", "for", "italic", "tiny", "smaller", "smallest", "subdued", "formatted",
})  # fmt: skip
_STATEMENT = re.compile(r"\(\d.*\)$|!$")
_GENERAL_PROPERTIES = ("name", "value", "url")


class Caption(NamedTuple):
    """A name that a page gives a column, and where it does."""

    source: Source
    text: str


class Captions:
    """Finds the captions of columns, and remembers what it has worked out about their pages."""

    def __init__(self) -> None:
        self._readings: dict[Page, Reading] = {}

    def of(self, cells: Sequence[Cell]) -> list[Caption]:
        """The captions on which most of the cells agree, in the order of `Source`."""
        firsts = list({cell.row: cell for cell in reversed(cells)}.values())[::-1]
        sample = spread(list({(cell.page, cell.first): cell for cell in firsts}.values()), _SAMPLE)
        votes: Counter[Caption] = Counter()
        for cell in sample:
            reading = self._readings.setdefault(cell.page, Reading(cell.page))
            votes.update(list(dict.fromkeys(_captions(cell, reading, alone=len(sample) < 2))))
        own = {cell.text.casefold() for cell in cells}
        agreed = [
            one
            for one, count in votes.items()
            if 2 * count > len(sample) and len(one.text) <= _LONGEST and one.text.casefold() not in own
            if any(map(str.isalpha, one.text)) or (one.source == "header" and one.text)
        ]
        return sorted(agreed, key=lambda one: get_args(Source).index(one.source))


def words_of(name: str) -> list[str]:
    """The words of a caption or an identifier, in lower case: "datePublished" has two."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("%", " percent ").replace("#", " no "))
    return re.findall(r"[^\W\d_]+|\d+", parted.casefold())


def _captions(cell: Cell, reading: Reading, *, alone: bool) -> Iterator[Caption]:
    outline = outline_of(cell.page)
    if cell.attribute and is_pointer(cell.attribute):
        keys = [key for key in cell.attribute.split("/") if key and not key.isdecimal() and key[0] != "@"]
        if keys:
            yield Caption("property", keys[-2] if keys[-1] in _GENERAL_PROPERTIES and keys[1:] else keys[-1])
        return
    element = outline.meeting(cell.first if cell.attribute else outline.parents[cell.first], cell.last)
    if outline.tags[element] == "meta":
        names = (attribute_text(outline.nodes[element], name) for name in ("itemprop", "property", "name"))
        yield Caption("property", next(filter(None, names), "").rpartition(":")[2])
        return
    yield Caption("header", _header(reading, element))
    source, label = _label(outline, cell, alone=alone)
    yield Caption(source, label.strip(" :："))
    if cell.attribute == "href":
        yield Caption("label", reader_text(outline.nodes[element]))
    if not cell.attribute and not alone:
        yield Caption("unit", _unit(outline, cell))
    for climb in range(_CLIMB):
        node = outline.nodes[above := outline.up(element, climb)]
        if climb and outline.ends[above] - above > 12 + 3 * (cell.last - cell.first):
            break
        # A property may have a prefix, and one of a JSON document has the keys above it.
        name = re.split(r"[:.]", attribute_text(node, "itemprop") or attribute_text(node, "property"))[-1]
        if name in _GENERAL_PROPERTIES:
            owners = (outline.nodes[outline.up(above, steps)] for steps in range(1, _CLIMB))
            names = (attribute_text(owner, "itemprop") for owner in owners)
            name = next((one for one in names if one.isidentifier() and one != "itemListElement"), name)
        yield Caption("property", name)
        for attribute in ("data-testid", "data-field", "col-id", "class", "id"):
            yield from (Caption("class", name) for name in _class_names(attribute_text(node, attribute)))


def _header(reading: Reading, element: int) -> str:
    outline = outline_of(reading.page)
    for at in (outline.up(element, steps) for steps in range(6)):
        node = outline.nodes[at]
        if given := attribute_text(node, "data-label") or attribute_text(node, "data-th"):
            return given
        if outline.tags[at] in ("td", "th"):
            found = table_cell(node, reading)
            is_long = outline.ranks[outline.parents[at]] > 0 and len(outline.children(outline.parents[at])) > 2
            first_row = outline.nodes[outline.up(at, 2) + 1]
            is_headed = found.marked or (is_long and not any(map(str.isdigit, reader_text(first_row))))
            return "".join(found.titles[:1]) if is_headed else ""
        if attribute_text(node, "role") in ("gridcell", "cell"):
            return _grid_header(reading.page, at)
    around = CellAround.around(outline.nodes[element], reading)
    return around.header if not any(map(str.isdigit, around.header)) and _has_header_row(around) else ""


def _has_header_row(cell: CellAround) -> bool:
    """Whether a grid that is no table begins with a row that is marked as its head."""
    grid = cell.node.parent and cell.node.parent.parent
    holder = grid and (grid.parent or grid)
    return bool(holder and holder.css_first('[class*="head" i]:first-child'))


def _grid_header(page: Page, cell: int) -> str:
    """The header of a cell in an ARIA grid."""
    outline = outline_of(page)
    grid = cell
    while grid > 0 and attribute_text(outline.nodes[grid], "role") not in ("grid", "table", "treegrid"):
        grid = outline.parents[grid]
    headers = outline.nodes[grid].css('[role="columnheader"]')
    if index := attribute_text(outline.nodes[cell], "aria-colindex"):
        headers = [header for header in headers if attribute_text(header, "aria-colindex") == index][-1:]
    else:
        headers = headers[outline.ranks[cell] :]
    return reader_text(headers[0]) if headers else ""


def _label(outline: Outline, cell: Cell, *, alone: bool) -> Caption:
    """The words just before the value. A single cell cannot show them to be steady, so they must look like a label."""
    if not cell.attribute and any(map(str.isalpha, cell.before)):
        return Caption("label", re.split(r"[\d|•·;,()]| [-–—] ", cell.before.rstrip(" ("))[-1])
    colon = cell.before.strip() in (":", "：")
    for earlier in range(cell.first - 1, max(cell.first - 12, 0), -1):
        if outline.tags[earlier] == TEXT and outline.veils[earlier] == outline.veils[cell.first]:
            text = reader_text(outline.nodes[earlier])
            colon = colon or text.endswith((":", "："))
            if any(map(str.isalnum, text)):
                around = outline.meeting(earlier, cell.first)
                holders = (outline.up(earlier, steps) for steps in (1, 2, 3))
                tags = {outline.tags[one] for one in holders if one > around}
                in_wide_row = outline.tags[around] == "tr" and len(outline.children(around)) > 2
                if not colon and (
                    in_wide_row or _STATEMENT.search(text) or _in_like_blocks(outline, around, earlier, cell.first)
                ):
                    break
                is_near = outline.depths[earlier] - outline.depths[around] <= 3 and earlier - around < 60
                set_apart = outline.tags[around] == "tr" or not tags.isdisjoint(("th", "dt", "label", "b"))
                in_pair = len(outline.children(around)) == 2 and text.count(" ") < 3 and "a" not in tags
                in_pair &= not alone or _may_be_label(outline.nodes[outline.parents[earlier]])
                if colon or (is_near and (set_apart or in_pair)):
                    return Caption("label", text)
                return Caption("lead", text if is_near and not alone and tags.isdisjoint(("a", "button")) else "")
    return Caption("label", "")


def _in_like_blocks(outline: Outline, around: int, *nodes: int) -> bool:
    """Whether the nodes lie in like children of `around` with several texts each, such as two records."""
    blocks = [outline.above(node, outline.depths[around] + 1) for node in nodes]
    looks = {(outline.tags[one], attribute_text(outline.nodes[one], "class")) for one in blocks}
    return len(looks) == 1 and all(outline.tags[one : outline.ends[one]].count(TEXT) > 1 for one in blocks)


def _may_be_label(element: LexborNode) -> bool:
    """A heading is no label, and nor is an element whose class says what it holds, such as "author"."""
    names = (name.rpartition(" ")[2] for name in _class_names(attribute_text(element, "class")))
    return element.tag not in ("h1", "h2") and all(name in ("name", "key", "term", "title") for name in names)


def _unit(outline: Outline, cell: Cell) -> str:
    if kind_of(cell.text) != "number":
        return ""
    whole = reader_text(outline.nodes[outline.parents[cell.last]])[:200]
    found = re.match(r" ?([^\W\d_]+)", whole.partition(cell.text)[2])
    return found[1] if found else ""


def block_name(column: Column) -> str:
    """What the markup calls the like blocks, such as reviews, of which each has one of the column's values."""
    block = column.block
    is_record = block is not None and reader_text(block) not in column.texts
    return next(_class_names(attribute_text(block, "class")), "") if block and is_record else ""


def _class_names(classes: str) -> Iterator[str]:
    for name in classes.split()[:6]:
        if re.fullmatch(r"[A-Za-z_-]+|\w*_[A-Za-z]+(?:_\d+)?", name):
            words = words_of(re.split(r"__|(?<=\d)_(?=\D)", name)[-1].partition("--")[0])
            if meaningful := [word for word in words if len(word) > 2 and word.isalpha() and word not in _STYLING]:
                yield " ".join(meaningful[-2:])
