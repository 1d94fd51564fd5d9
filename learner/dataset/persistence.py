"""Saves datasets and result sets as OWL in Turtle, and loads them back without loss.

Records are individuals of the user's classes, as in an export. Beside that the file says what an export leaves out: the
pages, the order of records and values, and each value's tree and text locators.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from pyoxigraph import NamedNode, Triple
from w3lib.encoding import html_to_unicode

from learner.dataset.annotation import Annotation, Dataset, Example, Rejection
from learner.dataset.ontology import Ontology
from learner.dataset.owl.object_graph import described, exact, member, rebuilt
from learner.dataset.owl.syntax import TYPE, owl, serialise
from learner.dataset.owl.terms import Terms
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator
from learner.dataset.record import Extraction, Record, SlotPath, Value, path_name
from learner.dataset.text_view import TextLocators
from learner.errors import RollerError
from learner.utilities.atomic_file import replacing
from learner.utilities.html.size_guard import check_structure
from learner.utilities.html.snapshot import Rendering

MAX_BYTES = 1_000_000_000
T = TypeVar("T")


class _Stored(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, rename="camel", tag=lambda n: n[1:]):
    """The base of the stored individuals. A slot's path, a typed value and the like are stored as JSON text."""


class _TreeLocator(_Stored, frozen=True):
    node: int
    xpath: str
    quote: str
    attribute: str | None = None
    start: int | None = None
    end: int = 0


class _TextLocator(_Stored, frozen=True):
    offset: int
    length: int


class _Annotation(_Stored, frozen=True):
    text: str
    confidence: float | None = None
    rule: str | None = None
    typed: str = "null"
    problem: str | None = None
    tree_locator: _TreeLocator | None = None
    text_locator: _TextLocator | None = None


class _Slot(_Stored, frozen=True):
    name: str
    nests: bool = False
    annotations: tuple[_Annotation, ...] = ()
    records: tuple["_Record", ...] = ()


class _Record(_Stored, frozen=True):
    slots: tuple[_Slot, ...] = ()


class _Rejection(_Stored, frozen=True):
    path: str
    tree_locator: _TreeLocator


class _WebPage(_Stored, frozen=True):
    name: str
    url: str | None = None
    html: str = ""
    rendered: bool = False
    rendering: str = "null"
    labelled: bool = True
    records: tuple[_Record, ...] = ()
    complete: bool = True
    rejections: tuple[_Rejection, ...] = ()
    absent: str = "[]"
    fits: bool = True
    template: str | None = None
    error: str | None = None


class _Dataset(_Stored, frozen=True):
    ontology: str
    pages: tuple[_WebPage, ...] = ()


class _Resultsets(_Dataset, frozen=True):
    pass


def save_dataset(dataset: Dataset, path: str | PathLike[str]) -> None:
    """Saves pages and labels. A value with a tree locator gets a text locator too; `pinning.pinned` adds the former."""
    _save(_Dataset(_json(dataset.ontology), tuple(map(_stored_example, dataset.examples))), dataset.ontology, path)


def _stored_example(example: Example) -> _WebPage:
    page, annotation = example.page, example.annotation or Annotation()
    return _WebPage(
        page.name,
        page.url,
        page.html,
        page.rendered,
        _json(page.rendering),
        labelled=example.annotation is not None,
        records=_stored(annotation.records, TextLocators(page)),
        complete=annotation.complete,
        rejections=tuple(_Rejection(_json(one.slot), _tree(one.locator)) for one in annotation.rejected),
        absent=_json(annotation.absent),
    )


def load_dataset(path: str | PathLike[str]) -> Dataset:
    with _reading(path, "dataset") as text:
        stored = msgspec.convert(rebuilt(text, "Dataset"), _Dataset)
        return Dataset(tuple(map(_example, stored.pages)), _parsed(stored.ontology, Ontology))


def save_results(results: Iterable[tuple[Page, Extraction]], ontology: Ontology, path: str | PathLike[str]) -> None:
    """Saves extractions. The pages only serve to locate the values, and are not saved."""
    pages = []
    for page, one in results:
        stored = _stored(one.located(page).records, TextLocators(page))
        pages.append(_WebPage(one.page, one.url, records=stored, fits=one.fits, template=one.template, error=one.error))
    _save(_Resultsets(_json(ontology), tuple(pages)), ontology, path)


def load_results(path: str | PathLike[str]) -> tuple[list[Extraction], Ontology]:
    with _reading(path, "result set") as text:
        stored = msgspec.convert(rebuilt(text, "Resultsets"), _Resultsets)
        extractions = [
            Extraction(page.name, page.url, _records(page.records), page.fits, page.template, page.error)
            for page in stored.pages
        ]
        return extractions, _parsed(stored.ontology, Ontology)


@contextmanager
def _reading(path: str | PathLike[str], noun: str) -> Iterator[str]:
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise RollerError(f"{path}: the file may have at most {MAX_BYTES // 1_000_000} MB")
        yield html_to_unicode("charset=utf-8", Path(path).read_bytes())[1]
    except OSError as error:
        raise RollerError(f"{path}: {error.strerror}") from error
    except (ValueError, SyntaxError, RecursionError, msgspec.ValidationError) as error:
        raise RollerError(f"{path}: this is no saved {noun} in Turtle, or it is damaged: {error}") from error


def _json(content: object) -> str:
    return json.dumps(msgspec.to_builtins(content))


def _parsed(text: str, kind: type[T] | Any) -> T:
    parsed: T = msgspec.convert(json.loads(text), kind)
    return parsed


def _tree(locator: Locator) -> _TreeLocator:
    start, end = locator.span or (None, 0)
    return _TreeLocator(locator.node, locator.xpath, locator.quote, locator.attribute, start, end)


def _locator(stored: _TreeLocator) -> Locator:
    span = None if stored.start is None else (stored.start, stored.end)
    return Locator(stored.node, stored.xpath, stored.quote, stored.attribute, span)


def _stored(records: Iterable[Record], locators: TextLocators) -> tuple[_Record, ...]:
    def annotation(value: Value) -> _Annotation:
        tree = _tree(value.locator) if value.locator else None
        found = locators.of(value.locator) if value.locator else None
        text = _TextLocator(found.offset, found.length) if found else None
        return _Annotation(value.text, value.confidence, value.rule, _json(value.typed), value.problem, tree, text)

    def slots(record: Record) -> Iterator[_Slot]:
        for name, values in record.values.items():
            yield _Slot(name, annotations=tuple(map(annotation, values)))
        for name, nested in record.nested.items():
            yield _Slot(name, nests=True, records=_stored(nested, locators))

    return tuple(_Record(tuple(slots(record))) for record in records)


def _records(stored: Iterable[_Record]) -> list[Record]:
    def value(one: _Annotation) -> Value:
        locator = _locator(one.tree_locator) if one.tree_locator else None
        return Value(one.text, one.confidence, one.rule, None, locator, json.loads(one.typed), one.problem)

    return [
        Record(
            {slot.name: list(map(value, slot.annotations)) for slot in record.slots if not slot.nests},
            {slot.name: _records(slot.records) for slot in record.slots if slot.nests},
        )
        for record in stored
    ]


def _example(stored: _WebPage) -> Example:
    check_structure(stored.html, stored.name)
    page = Page(stored.html, stored.url, stored.name, stored.rendered, _parsed(stored.rendering, Rendering | None))
    rejected = tuple(Rejection(_parsed(one.path, SlotPath), _locator(one.tree_locator)) for one in stored.rejections)
    absent: tuple[SlotPath, ...] = _parsed(stored.absent, tuple[SlotPath, ...])
    annotation = Annotation(tuple(_records(stored.records)), stored.complete, rejected, absent)
    return Example(page, annotation if stored.labelled else None)


def _save(stored: _Dataset, ontology: Ontology, path: str | PathLike[str]) -> None:
    terms = Terms(ontology)
    root = NamedNode(terms.namespace + "saved-set")

    def triples() -> Iterator[Triple]:
        yield Triple(NamedNode(terms.namespace + "records"), TYPE, owl("Ontology"))
        yield from terms.declarations()
        yield from terms.export_declarations()
        for number, page in enumerate(stored.pages):
            yield from _individuals(member(root, "pages", number), page.records, (), terms)
        yield from described(root, msgspec.to_builtins(stored))

    with replacing(Path(path)) as file:
        serialise(triples(), "turtle", terms.namespace, (), file)


def _individuals(owner: NamedNode, records: Sequence[_Record], prefix: SlotPath, terms: Terms) -> Iterator[Triple]:
    """The records in the user's own terms."""
    for number, record in enumerate(records):
        individual = member(owner, "records", number)
        yield Triple(individual, TYPE, terms.classes[prefix])
        for position, slot in enumerate(record.slots):
            path, holder = (*prefix, slot.name), member(individual, "slots", position)
            if path not in terms.slots or slot.nests != (path in terms.classes):
                raise RollerError(f"the ontology has no slot {path_name(path)!r} of the kind that the records have")
            for one in slot.annotations:
                # On a typed slot's own property, text would contradict its range.
                yield Triple(individual, terms.unconverted.get(path) or terms.properties[path], exact(one.text))
            for at in range(len(slot.records)):
                yield Triple(individual, terms.properties[path], member(holder, "records", at))
            yield from _individuals(holder, slot.records, path, terms)
