"""Chooses the columns that are worth proposing, and gives each a name and a datatype."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from learner.dataset.ontology import Datatype
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import BLOCKS, reader_text
from learner.learners.proposing.captions import Caption, Captions, words_of
from learner.learners.proposing.cells import Column, spread
from learner.learners.proposing.tables import Table
from learner.learners.proposing.text_kinds import DATE, TIME, YEAR, kind_of, usual_kind

_MOST_OF_A_LIST = 40
_MOST_OF_A_PAGE = 20
_LONGEST_NAME = 30
_TAG_NAMES = {"time": "date", "address": "address", "blockquote": "quote"} | {f"h{n}": "title" for n in range(1, 7)}
_PLAIN_NAMES = {"number": "number", "code": "code", "address": "url", "date": "date", "price": "price"}
_SOURCES = {
    "property": "the page's markup calls it",
    "header": "its header is",
    "label": "its label is",
    "unit": "it is followed by",
    "class": "its class is",
}


class Named(NamedTuple):
    """A proposed column."""

    column: Column
    name: str
    datatype: Datatype
    reason: str
    confidence: float


def named_columns(table: Table) -> list[Named]:
    """The columns that hold data, in the page's order, each value once. Names are not yet distinct."""
    captions = Captions()
    found = {one: captions.of(one.cells) for one in _natural(table) if _holds_data(one, table)}
    worth = {one: _worth(one, found[one], table) for one in found}
    kept: list[Column] = []
    for column in sorted((one for one in found if worth[one] > 0), key=lambda one: -worth[one]):
        is_copy = any(column.variety and column.repeats(other) and _covers(other, column) for other in kept)
        if not is_copy and len(kept) < (_MOST_OF_A_LIST if table.is_list else _MOST_OF_A_PAGE):
            kept.append(column)
    if len(table.rows) == 1:  # nothing varies, so only the page's own captions can show what is data
        said = [one for one in kept if any(caption.source in ("label", "property") for caption in found[one])]
        kept = [one for one in kept if len(said) > 1 and (one in said or (one.kind == "text" and usual_captions(one)))]
    return [_named(column, found[column], table) for column in found if column in kept]


def _covers(column: Column, other: Column) -> bool:
    return len(other.by_row.keys() - column.by_row.keys()) <= 0.2 * len(other.by_row) and len(
        column.cells
    ) >= 0.8 * len(other.cells)


def _natural(table: Table) -> Iterator[Column]:
    """The columns as a reader would divide the text: a line stays whole where its pieces come and go."""
    columns = [column for column in table.columns if not column.alternative]
    plain = [column for column in columns if column.form == "plain" and column.kind == "text"]
    owners = {(cell.page, cell.first): column for column in plain for cell in column.cells}
    left_out = set()
    for line in (column for column in columns if column.form == "joined"):
        sample = spread(line.cells, 20)
        pieces = [[owners[c.page, n] for n in range(c.first, c.last + 1) if (c.page, n) in owners] for c in sample]
        if _is_one_text(pieces):
            left_out |= {
                one for some in pieces for one in some if len(one.by_row) <= len(line.by_row) and one.overlaps(line)
            }
        else:
            left_out.add(line)
    for column in columns:
        if column not in left_out:
            parts = [part for part in column.parts if not part.alternative]
            captioned = len(parts) == 1 and parts[0].cells[0].before.rstrip().endswith((":", "：", ".", "#"))
            if not captioned or len(parts[0].cells) < len(column.cells):
                yield column
            yield from parts


def _is_one_text(pieces: list[list[Column]]) -> bool:
    """Whether lines with these pieces are prose: emphasis and links come and go, and none has a class."""
    if Counter(map(tuple, pieces)).most_common(1)[0][1] >= 0.8 * len(pieces):
        return False
    firsts = {one.cells[0] for some in pieces for one in some}
    holders = [outline.nodes[outline.parents[cell.first]] for cell in firsts for outline in [outline_of(cell.page)]]
    plain = all(one.tag in BLOCKS or not one.attrs.get("class") for one in holders)
    return plain and any(one.tag != "a" for one in holders)


def _holds_data(column: Column, table: Table) -> bool:
    """Labels, buttons and icons never vary. A constant value has a block to itself, or a label."""
    if column.form == "heading":
        return len(set(column.texts)) > 1 or usual_kind(column.texts)[0] == "date"
    if len(set(column.texts)) > 1 and column.variety:
        return True
    if column.kind != "text" or column.form in ("unseen", "part"):
        return len(table.rows) == 1
    if not table.is_list:
        return True
    cell = column.cells[0]
    outline, node = outline_of(cell.page), cell.first
    while outline.tags[node] not in BLOCKS:
        if outline.tags[node] in ("a", "button", "label"):
            return False
        node = outline.parents[node]
    return reader_text(outline.nodes[node]).endswith(cell.text)


def _worth(column: Column, captions: list[Caption], table: Table) -> float:
    """How likely a user is to want the column. It ranks columns, and is 0 or less for one to leave out."""
    filled = len(column.by_row) / len(table.rows)
    shown = {"plain": 1.0, "joined": 1.0, "part": 0.8, "heading": 0.9, "unseen": 0.5}[column.form]
    if table.is_list:
        return filled * shown * (0.5 + 0.5 * column.variety)
    sources = {caption.source for caption in captions}
    labelled = "label" in sources or "header" in sources
    cell = column.cells[0]
    outline = outline_of(cell.page)
    tags = {outline.tags[outline.up(cell.first, steps)] for steps in range(4)}
    if filled < 0.4 or not (column.variety or labelled):
        return 0
    headline = next((at for at, tag in enumerate(outline.tags) if tag == "h1"), 0)
    nearness = 1 / (1 + abs(cell.first - headline) / 300)
    marks = 3 * ("h1" in tags) + labelled + ("property" in sources) + (usual_kind(column.texts)[0] in ("price", "date"))
    short = 1 / sqrt(len(column.cells) / len(column.by_row))
    return (
        filled
        * shown
        * (0.1 + sqrt(column.variety))
        * (0.5 + marks)
        * (0.3 + nearness)
        * short
        * (1 if column.kind == "text" else 0.4)
    )


def _named(column: Column, captions: list[Caption], table: Table) -> Named:
    given = (
        [one for one in captions if one.source != "class"]
        if column.kind == "text"
        else [one for one in captions if one.source == "header"]
    )
    usual, classes = (
        usual_captions(column),
        [one for one in captions if one.source == "class" and column.kind == "text"],
    )
    ordered = [*given, *usual, *classes] if usual and usual[0].text == "price" else [*given, *classes, *usual]
    caption = next((one for one in ordered if 0 < len(slug(one.text)) <= _LONGEST_NAME), None)
    name = slug(caption.text) if caption else _PLAIN_NAMES.get(usual_kind(column.texts)[0], "text")
    if column.kind != "text" and name != column.kind:
        name = f"{name}_{column.kind}"
    where = f"{len(column.by_row)} of {len(table.rows)} {'records' if table.is_list else 'pages'} have it"
    reason = f"{where}, and {_SOURCES[caption.source]} “{caption.text}”" if caption and caption not in usual else where
    confidence = (0.5 + 0.5 * len(column.by_row) / len(table.rows)) * (0.95 if given else 0.8)
    return Named(
        column, f"old_{name}" if column.is_struck and "old" not in name else name, _datatype(column), reason, confidence
    )


def slug(text: str) -> str:
    return "_".join(words_of(text))


def usual_captions(column: Column) -> list[Caption]:
    """The names that a column has by its markup or its values alone, such as "title" for a heading."""
    if column.kind != "text":
        return [Caption("property", column.kind)]
    kind, share = usual_kind(column.texts[:30])
    if kind in ("price", "date") and share >= 0.8:
        return [Caption("property", kind)]
    cell = column.cells[0]
    outline = outline_of(cell.page)
    tags = [outline.tags[outline.up(cell.first, steps)] for steps in range(1, 4)] if column.form != "part" else []
    name = next(
        (_TAG_NAMES[tag] for tag in tags if tag in _TAG_NAMES),
        "title"
        if "a" in tags and kind == "words" and column.variety > 0.8 and len(column.cells) == len(column.by_row)
        else "",
    )
    return [Caption("property", name), *[Caption("property", "name")] * (name == "title")] if name else []


def _datatype(column: Column) -> Datatype:
    """A datatype that nearly all the values have. Long or padded numbers are identifiers, and stay text."""
    if column.kind != "text":
        return "url"
    texts = spread(column.texts, 200)
    kind, share = usual_kind(texts)
    if share < 0.9:
        return "text"
    if kind == "date" and fmean(bool(DATE.search(text) and YEAR.search(text)) for text in texts) >= 0.9:
        return "datetime" if all(map(TIME.search, texts)) else "date"
    if kind == "number" and not any(text.isdigit() and (len(text) > 7 or text[0] == "0" != text) for text in texts):
        return "integer" if all(text.lstrip("-").isdigit() for text in texts if kind_of(text) == kind) else "decimal"
    return "price" if kind == "price" else "text"


def datatype_fits(datatype: Datatype, column: Column) -> bool | None:
    """Whether the column's values could be of the datatype. None if that says nothing."""
    kind = usual_kind(column.texts[:30])[0]
    if datatype == "url":
        return column.kind != "text" or kind == "address"
    if datatype in ("text", "boolean"):
        return None
    if column.kind != "text" or kind in ("words", "signs", "address"):
        return False
    if datatype in ("date", "datetime"):
        return kind == "date"
    return True if kind == ("price" if datatype == "price" else "number") else None if kind != "date" else False
