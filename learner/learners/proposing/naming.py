"""Gives a column a name and a datatype, from what its page calls it and from its values."""

import re
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from learner.dataset.ontology import Datatype
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import reader_text
from learner.learners.proposing.captions import Caption, block_name, words_of
from learner.learners.proposing.cells import Column, spread
from learner.learners.proposing.nesting import Blocks
from learner.learners.proposing.tables import Table
from learner.learners.proposing.text_kinds import DATE, TIME, YEAR, kind_of, usual_kind

_AS_IT_IS = re.compile(r"\d+|\d{4}-\d\d-\d\d|\d+\.\d?[1-9]")
"""Numbers and dates that are written out just as the page has them."""
_LONGEST_NAME = 30
_TAG_NAMES = {"time": "date", "address": "address", "blockquote": "quote"} | {f"h{n}": "title" for n in range(1, 7)}
_PLAIN_NAMES = {"number": "number", "code": "code", "address": "url", "date": "date", "price": "price"}
_SOURCES = {
    "property": "the page's markup calls it",
    "header": "its header is",
    "label": "its label is",
    "unit": "it is followed by",
    "lead": "it follows",
    "class": "its class is",
}


class Named(NamedTuple):
    """A proposed column."""

    column: Column
    name: str
    datatype: Datatype
    reason: str
    confidence: float
    blocks: Blocks | None = None
    """The nested records that it is a slot of."""


def named(column: Column, captions: list[Caption], table: Table) -> Named:
    block = "" if table.is_list else slug(block_name(column))
    given = [one for one in captions if (one.source != "class" if column.kind == "text" else one.source == "header")]
    if block and column.block:  # the heading above some reviews names them all, and not their authors
        given = [one for one in given if one.source != "lead" or one.text in reader_text(column.block)]
    usual, classes = (
        usual_captions(column),
        [one for one in captions if one.source == "class" and column.kind == "text"],
    )
    if usual and usual[0].text == "price" and any("price" in one.text for one in classes):
        given = [one for one in given if one.source != "lead"]  # such as "In stock"
    ordered = (
        [*given, *usual, *classes]
        if usual and usual[0].text in ("price", "title", "heading")
        else [*given, *classes, *usual]
    )
    caption = next((one for one in ordered if 0 < len(slug(one.text)) <= _LONGEST_NAME), None)
    name = slug(caption.text) if caption else _PLAIN_NAMES.get(usual_kind(column.texts)[0], "text")
    if column.kind != "text" and name != column.kind:
        name = f"{name}_{column.kind}"
    if block and block not in name and not given:
        name = f"{block}_{name}"
    where = f"{len(column.by_row)} of {len(table.rows)} {'records' if table.is_list else 'pages'} have it"
    reason = f"{where}, and {_SOURCES[caption.source]} “{caption.text}”" if caption and caption not in usual else where
    confidence = (0.5 + 0.5 * len(column.by_row) / len(table.rows)) * (0.95 if given else 0.8)
    return Named(
        column, f"old_{name}" if column.is_struck and "old" not in name else name, _datatype(column), reason, confidence
    )


def within(one: Named, blocks: Blocks) -> Named:
    """The column as a slot of nested records, whose name it need not repeat."""
    name = "text" if one.name == blocks.name else one.name.removeprefix(f"{blocks.name}_")
    return one._replace(name=name, blocks=blocks)


def with_link_names(columns: list[Named]) -> list[Named]:
    """The columns, with each nameless link named after the column that is its text: `author_link` beside `author`."""

    def name_of(link: Named) -> str:
        text = next((one.name for one in columns if link.column.is_link_of(one.column)), "title")
        return link.name if text in ("title", "name", *_PLAIN_NAMES.values(), "text") else f"{text}_link"

    return [one._replace(name=name_of(one)) if one.name == "link" else one for one in columns]


def slug(text: str) -> str:
    return "_".join(words_of(text))


def usual_captions(column: Column) -> list[Caption]:
    """The names that a column has by its markup or its values alone, such as "title" for a heading."""
    if column.kind != "text":
        return [Caption("property", column.kind)]
    kind, share = usual_kind(column.texts[:30])
    if kind in ("price", "date") and share >= 0.8:
        return [Caption("property", kind)]
    if column.form == "heading":
        return [Caption("property", "heading")]
    cell = column.cells[0]
    outline = outline_of(cell.page)
    tags = [outline.tags[outline.up(cell.first, steps)] for steps in range(1, 4)] if kind == "words" else []
    names_its_row = "a" in tags and column.variety > 0.8 and len(column.cells) == len(column.by_row)
    name = next((_TAG_NAMES[tag] for tag in tags if tag in _TAG_NAMES), "title" if names_its_row else "")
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


def is_rewritten(datatype: Datatype, texts: Iterable[str]) -> bool:
    """Whether values of the datatype come out otherwise than the page writes them. A link only becomes absolute."""
    return datatype not in ("text", "url") and not all(map(_AS_IT_IS.fullmatch, texts))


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
