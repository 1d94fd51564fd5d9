"""JSON, with an object for each page: one a line, or all in an array."""

from collections.abc import Iterable
from functools import partial
from typing import Any, BinaryIO

from msgspec.json import encode

from learner.dataset.ontology import Ontology
from learner.dataset.record import Extraction, Record, Value, path_name


def write(extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
    for page in encoded_pages(extractions, ontology, details):
        stream.write(page + b"\n")


def write_array(extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
    stream.write(b"[")
    for index, page in enumerate(encoded_pages(extractions, ontology, details)):
        stream.write((b",\n" if index else b"\n") + page)
    stream.write(b"\n]\n")


def encoded_pages(extractions: Iterable[Extraction], ontology: Ontology, details: bool) -> Iterable[bytes]:
    # Unlike a loop, `map` lets go of a page's tree before the next is built, which then reuses its memory.
    return map(partial(_encoded, details=details), extractions)


def _encoded(extraction: Extraction, details: bool) -> bytes:
    page: dict[str, Any] = {"page": extraction.page}
    if extraction.url:
        page["url"] = extraction.url
    page["records"] = [record.plain() for record in extraction.records]
    if not extraction.fits:
        page["fits"] = False
    if extraction.error is not None:
        page["error"] = extraction.error
    if problems := _problems(extraction):
        page["problems"] = problems
    if details and extraction.fetched:
        page["fetched"] = extraction.fetched
    if details:
        page["details"] = [_record_details(record) for record in extraction.records]
    return encode(page)


def _problems(extraction: Extraction) -> list[dict[str, Any]]:
    records = extraction.records
    flagged = [value for record in records for values in record.values.values() for value in values if value.problem]
    if not flagged and not any(record.nested for record in records):  # walking takes several times as long
        return []
    return [
        {"record": index, "slot": path_name(path), "text": value.text, "problem": value.problem}
        for index, record in enumerate(records)
        for path, value in record.walk()
        if value.problem
    ]


def _record_details(record: Record) -> dict[str, list[Any]]:
    details = {slot: [_value_details(value) for value in values] for slot, values in record.values.items()}
    return details | {slot: [_record_details(one) for one in records] for slot, records in record.nested.items()}


def _value_details(value: Value) -> dict[str, Any]:
    details: dict[str, Any] = {
        "text": value.text,
        "confidence": value.confidence,
        "rule": value.rule,
        "locator": value.locator,
    }
    details |= {"origin": value.origin} if value.origin else {}
    return details | {"problem": value.problem} if value.problem else details
