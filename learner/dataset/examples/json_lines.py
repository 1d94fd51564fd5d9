"""The examples file: JSON Lines, one page a line. docs/formats.md describes it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from learner.dataset.annotation import Annotation, Example, LinkLabels, Rejection
from learner.dataset.browsing.steps import StepList
from learner.dataset.page.locator import Locator
from learner.dataset.record import Record, SlotPath, Value
from learner.errors import RollerError
from learner.utilities.characters import HALF_A_CHARACTER
from learner.utilities.tables.read import is_workbook

MAX_NESTING = 20
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_NOT_SPACE = re.compile(r"\S")
_JSON_START = re.compile(rb'\s*(?:\[\s*)?\{\s*"')


class ExampleLine(msgspec.Struct, frozen=True, omit_defaults=True):
    """One line of an examples file, as it is written."""

    page: str
    url: str | None = None
    rendered: bool = False
    records: list[dict[str, Any]] | None = None
    complete: bool = True
    locators: list[dict[str, Any]] = []
    rejected: tuple[Rejection, ...] = ()
    absent: tuple[SlotPath, ...] = ()
    links: LinkLabels | None = None
    site: str | None = None
    steps: StepList = ()


# What `extract` adds to a line is let through, so that its output, corrected, serves as examples.
_KNOWN_KEYS = {*ExampleLine.__struct_fields__, "fits", "template", "error", "problems", "details"}


class NumberedLine(NamedTuple):
    """A line of an examples file, with its number and the annotation that it gives."""

    number: int
    line: ExampleLine
    annotation: Annotation | None


def is_table(body: bytes, name: str) -> bool:
    """Whether a file of examples is a spreadsheet and not JSON, judged by its content before its name."""
    start = body[:400].translate(None, b"\0\xef\xbb\xbf\xfe\xff")
    return not _JSON_START.match(start) and (is_workbook(body) or not name.lower().endswith(JSON_SUFFIXES))


def decode_lines(body: bytes, path: str) -> list[NumberedLine]:
    try:
        text = body.decode(json.detect_encoding(body))
    except UnicodeDecodeError as error:
        raise RollerError(f"{path}: this is not UTF-8 text; save it as UTF-8") from error
    lines = []
    for number, data in _objects(text, path):
        try:
            if HALF_A_CHARACTER.search(json.dumps(data, ensure_ascii=False)):
                raise ValueError("a \\u escape gives half a character")
            line = msgspec.convert(data, ExampleLine, strict=False)
            if unknown := sorted(data.keys() - _KNOWN_KEYS):
                raise ValueError(f"unknown key {unknown[0]!r}; a line has {', '.join(ExampleLine.__struct_fields__)}")
            lines.append(NumberedLine(number, line, _annotation(line)))
        except (ValueError, msgspec.ValidationError) as error:
            raise RollerError(f"{path}, line {number}: {error}") from error
    if not lines:
        raise RollerError(f"{path}: the file has no examples")
    return lines


def _objects(text: str, path: str) -> Iterator[tuple[int, Any]]:
    """The objects with their line numbers. An editor may have spread them over lines, or put them in an array."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)  # 9.90 has to be looked for as "9.90"
    at, start, number = 0, 0, 1
    while following := _NOT_SPACE.search(text, at):
        number += text.count("\n", start, following.start())
        start = following.start()
        try:
            data, at = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise RollerError(f"{path}, line {error.lineno}: this is not JSON ({error.msg})") from error
        except RecursionError as error:
            raise RollerError(f"{path}, line {number}: the JSON is nested too deeply") from error
        yield from ((number, one) for one in (data if isinstance(data, list) else [data]))


def _annotation(line: ExampleLine) -> Annotation | None:
    if line.records is None:
        return Annotation(complete=False, links=line.links) if line.links else None
    records = tuple(record_from(plain, pins) for plain, pins in _paired(line.records, line.locators))
    return Annotation(records, line.complete, line.rejected, line.absent, line.links)


def _paired(items: Any, pins: Any) -> Iterator[tuple[Any, Any]]:
    items, pins = (one if isinstance(one, list) else [one] for one in (items, pins))
    return ((item, pins[at] if at < len(pins) else None) for at, item in enumerate(items))


def record_from(plain: dict[str, Any], pins: Any = None, depth: int = 0) -> Record:
    """A record from its shape in the file, with the locators in `pins`, which has the same shape."""
    if depth > MAX_NESTING:
        raise ValueError(f"records are nested more than {MAX_NESTING} deep")
    record = Record({}, {})
    for slot, items in plain.items():
        for item, pin in _paired(items, pins.get(slot) if isinstance(pins, dict) else None):
            if isinstance(item, dict):
                record.nested.setdefault(slot, []).append(record_from(item, pin, depth + 1))
            elif item is not None and not isinstance(item, str):
                raise ValueError(f"slot {slot!r} holds {json.dumps(item)[:40]}; give the text as it stands on the page")
            elif item and not item.isspace():
                locator = msgspec.convert(pin, Locator | None, strict=False)
                record.values.setdefault(slot, []).append(Value(" ".join(item.split()), locator=locator))
    return record


def encode_examples(examples: Iterable[Example]) -> bytes:
    """An examples file whose `page` paths are the pages' names."""
    lines = []
    for example in examples:
        page, annotation = example.page, example.annotation
        line = ExampleLine(page.name, page.url, page.rendered, site=example.site)
        if annotation is not None:
            line = msgspec.structs.replace(
                line,
                records=[_shaped(record, lambda value: value.text) for record in annotation.records],
                locators=[_shaped(record, lambda value: value.locator) for record in annotation.records],
                complete=annotation.complete,
                rejected=annotation.rejected,
                absent=annotation.absent,
                links=annotation.links,
            )
        lines.append(line)
    return msgspec.json.Encoder().encode_lines(lines)


def _shaped(record: Record, part: Callable[[Value], Any]) -> dict[str, Any]:
    return {slot: [part(value) for value in values] for slot, values in record.values.items()} | {
        slot: [_shaped(one, part) for one in records] for slot, records in record.nested.items()
    }
