"""Finds a rendered page's records again in the JSON that it fetched, so that others can be read without a browser."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from os.path import commonprefix
from typing import Any, NamedTuple

from learner.dataset.record import Record, Value
from learner.errors import RollerError
from learner.utilities.urls import origin_as_written
from learner.utilities.web.client import Request
from learner.utilities.web.responses import DataRequest, Response

Texts = dict[str, tuple[str, ...]]
"""A record's values by slot, or a JSON object's by the keys that lead to them."""
Download = Callable[[str, Request], Response]

_MARKUP = re.compile(r"<[a-zA-Z/]|&#?\w+;")
_AFFIX = 80
_DEPTH = 6
_SAMPLES = 3
_RETRIAL = 25
_GAP = "\0"
_PLAIN_NAME = re.compile(r"[\w%~-][\w.%~-]*")


class _Fraction(str):
    """A number with decimals, as JSON writes it. A page may show more or fewer of them."""


def parsed(body: bytes) -> Any:
    """None if it is no JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(body, parse_int=str, parse_float=_Fraction)
    return None


def fetch(request: DataRequest, download: Download) -> Any:
    return parsed(download(request.url, Request(request.headers, request.body, "application/json")).body)


def texts_of(record: Record) -> Texts:
    return {slot: tuple(value.text for value in values) for slot, values in record.values.items()}


def record_of(texts: Texts) -> Record:
    return Record({slot: list(map(Value, some)) for slot, some in texts.items()})


def flat(data: Any, key: str = "") -> Texts:
    """An object's texts. An array of plain values is one key's; in one that is a row, each has its place as its key."""
    if isinstance(data, dict) or (isinstance(data, list) and not key):
        items = data.items() if isinstance(data, dict) else enumerate(data)
        return {inner: texts for name, one in items for inner, texts in flat(one, f"{key}/{name}").items()}
    plain = (json.dumps(one) if isinstance(one, bool) else one for one in (data if isinstance(data, list) else [data]))
    texts = (one if isinstance(one, _Fraction) else " ".join(one.split()) for one in plain if isinstance(one, str))
    return {key: kept} if (kept := tuple(filter(None, texts))) else {}


def arrays_in(data: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    if isinstance(data, list):
        yield path, data
    elif isinstance(data, dict) and len(path) < _DEPTH:
        for name, inner in data.items():
            yield from arrays_in(inner, (*path, name))


class _Source(NamedTuple):
    """A key of the JSON, and what the page writes around its value."""

    key: str
    before: str
    after: str

    def texts(self, row: Texts) -> tuple[str, ...]:
        return tuple(self.before + text + self.after for text in row.get(self.key, ()))


class Translation:
    """For each slot, the keys of the JSON that gave just the values which the page showed."""

    def __init__(self, sources: dict[str, list[_Source]]) -> None:
        self._sources, self.slots = sources, set(sources)

    @classmethod
    def between(cls, shown: Sequence[Texts], rows: Sequence[Texts]) -> "Translation | None":
        """None unless each record that was shown is one of the rows, in whatever order."""
        slots = dict.fromkeys(slot for record in shown for slot in record)
        found = cls({slot: list(_sources([one.get(slot, ()) for one in shown], rows)) for slot in slots})
        if not slots or not all(found._sources.values()):
            return None
        given = Counter(_key(one) for one in map(found.of, rows) if one is not None)
        return found if Counter(map(_key, shown)) <= given else None

    def of(self, row: Texts) -> Texts | None:
        """None if the keys that could be a slot's disagree, or one holds markup, which only a browser can show."""
        record: Texts = {}
        for slot, sources in self._sources.items():
            texts, *others = {source.texts(row) for source in sources}
            if others or any(map(_MARKUP.search, texts)):
                return None
            record |= {slot: texts} if texts else {}
        return record


def _key(record: Texts) -> tuple[object, ...]:
    return tuple(sorted(record.items()))


def _sources(column: list[tuple[str, ...]], rows: Sequence[Texts]) -> Iterator[_Source]:
    texts = list({text for some in column for text in some})
    both_ways = (texts, [text[::-1] for text in texts]) if texts[1:] else ([], [])
    start, end = (commonprefix(some)[:_AFFIX] for some in both_ways)  # noqa: RUF071
    for key in dict.fromkeys(key for row in rows for key in row):
        there = {text for row in rows for text in row.get(key, ())}
        is_exact = any(isinstance(text, _Fraction) for text in there)
        cuts = ((a, b) for a in range(len(start) + 1) for b in range(len(end) + 1) if not (is_exact and a + b))
        for a, b in cuts:
            if all(text[a : len(text) - b] in there for text in texts):
                source = _Source(key, start[:a], end[:b][::-1])
                if not re.search(r"\d$", source.before) and not source.after[:1].isdigit():
                    yield from [source] * (Counter(column) <= Counter(map(source.texts, rows)))
                    break


class DetailData:
    """Learns from a few records' details which request gives them, and how. Any thread may use it."""

    def __init__(self) -> None:
        self._samples: list[tuple[Mapping[str, str], Texts, list[tuple[DataRequest, Texts]]]] = []
        self._way: tuple[str, DataRequest, Translation] | None = None
        """The name of what tells the records apart, the request with a gap for that, and its translation."""
        self._has_failed = False
        self._asked: dict[str, int] = {}
        """The records that were asked for, numbered."""

    @property
    def is_learning(self) -> bool:
        return not self._has_failed

    @property
    def is_ready(self) -> bool:
        return not self._has_failed and self._way is not None

    def learn(self, names: Mapping[str, str], record: Record, answers: Sequence[tuple[DataRequest, bytes]]) -> None:
        """`names` are the texts of the link or button that may name the record, such as the parts of an address."""
        self._has_failed |= bool(record.nested) or not answers
        self._samples.append((names, texts_of(record), [(asked, flat(parsed(body))) for asked, body in answers]))
        if len(samples := self._samples[:_SAMPLES] + self._samples[_SAMPLES:][-_SAMPLES:]) < _SAMPLES:
            return
        way = None
        for name in names:
            gapped = [dict(_with_gaps(one.get(name, ""), got)) for one, _, got in samples]
            for gap in set.intersection(*map(set, gapped)) if len({one.get(name) for one, *_ in samples}) > 1 else ():
                shown, rows = [texts for _, texts, _ in samples], [one[gap][1] for one in gapped]
                if (found := Translation.between(shown, rows)) and list(map(found.of, rows)) == shown:
                    way = name, gapped[-1][gap][0], found
        self._way, self._has_failed = way, self._has_failed or way is None

    def record(self, names: Mapping[str, str], usual: set[str], download: Download) -> Record | None:
        """None where the browser has to show it: until the way is known, now and then, and whenever in doubt."""
        if self._has_failed or not (way := self._way) or not names.get(way[0]):
            return None
        if self._asked.setdefault(names[way[0]], len(self._asked) + 1) % _RETRIAL == 0:
            return None
        name, gapped, translation = way
        if not set.intersection(*(set(one.items()) for one, *_ in self._samples)) <= names.items():
            return None  # it is unlike them in what they all share, and may be no record's
        if not _PLAIN_NAME.fullmatch(text := names[name]) or not usual <= translation.slots:
            return None
        body = gapped.body and gapped.body.replace(_GAP.encode(), text.encode())
        try:
            texts = translation.of(
                flat(fetch(gapped._replace(url=gapped.url.replace(_GAP, text), body=body), download))
            )
        except RollerError:
            return None
        always = set.intersection(*(set(shown) for _, shown, _ in self._samples))
        return record_of(texts) if texts and texts.keys() >= always else None


def _with_gaps(
    name: str, answers: list[tuple[DataRequest, Texts]]
) -> Iterator[tuple[tuple[str, bytes | None], tuple[DataRequest, Texts]]]:
    """The requests that hold a name, with a gap in its place."""
    whole = rf"(?<![\w.:-]){re.escape(name)}(?![\w-])|(?<=\":){re.escape(name)}(?![\w.])"
    for asked, row in answers if _PLAIN_NAME.fullmatch(name) else ():
        origin = origin_as_written(asked.url)
        path = re.sub(r"[?&]_=\d+$", "", asked.url.removeprefix(origin))
        url, body = origin + re.sub(whole, _GAP, path), asked.body and re.sub(whole.encode(), _GAP.encode(), asked.body)
        if _GAP in url or (body and _GAP.encode() in body):
            yield (url, body), (asked._replace(url=url, body=body), row)
