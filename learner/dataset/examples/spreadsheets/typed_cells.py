"""Finds a page's spellings of a number, a date or a boolean, of which a spreadsheet has kept only the value."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, cached_property
from typing import NamedTuple

from learner.dataset.datatypes import booleans, locales, numbers
from learner.dataset.datatypes.readings import NotConvertible
from learner.dataset.occurrences import texts_on
from learner.dataset.page.document import Page
from learner.utilities.tables.sheet import Cell

_LONGEST = 40
_DIGITS = re.compile(r"(?:(?<![\w.])\.)?[0-9]+(?:[.,'’ ][0-9]+)*")
_MINUS = re.compile(r"(?<![\w-])[-−–](?:[^\w\s]|[A-Z]{1,3}\$)?$")
_AMOUNT = re.compile(r"([-−+]?)([^\w\s.,-]?) ?(\.?[0-9][0-9.,' ]*?) ?([^\w\s.,]?)")
_EXPONENT = re.compile(r"-?[1-9](?:[.,][0-9]+)?[Ee][+-][0-9][0-9]?")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_WORD_BEFORE, _WORD_AFTER = re.compile(r"[^\s\d:(\[]{1,4} ?$"), re.compile(r" ?[^\s\d/,;)\]*]{1,4}")
_SIZES = frozenset({
    "width", "height", "colspan", "rowspan", "tabindex", "size", "border", "cellpadding", "cellspacing", "maxlength",
    "style", "x", "y", "viewBox", "points",
})  # fmt: skip

_WORD, _DAY, _YEAR = r"[^\W\d_]{3,}", r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<year>\d{4}|\d\d)(?![\d:])"
_DATES = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)(?!\d)[日일]?",
        rf"(?<![\d./-])(?P<day>\d\d?)(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?{_YEAR}",
        rf"(?<![\d./-])(?P<month>\d\d?)(?P<mark>[-/.]) ?(?P<day>\d\d?)(?P=mark) ?{_YEAR}",
        rf"(?<!\d){_DAY}\.?[ /-]?(?:of |de )?(?P<month>{_WORD})\.?,?[ /-]?(?:de )?{_YEAR}",
        rf"\b(?P<month>{_WORD})\.? ?{_DAY}(?:, ?| ){_YEAR}",
        rf"(?<!\d )(?<!\d\. )(?<!of )(?<!de )(?<!-)\b(?P<month>{_WORD})\.?,?(?: (?=\d{{4}})|-){_YEAR}",
    )
)
_CLOCK = r"(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?: ?(?P<half>[ap])\.?m\b\.?)?"
_TIME = re.compile(_CLOCK, re.IGNORECASE)
_TIME_AFTER = re.compile(rf"(?:T|,? (?:at |um |à |- )?){_CLOCK}(?:Z|[+-]\d\d:?\d\d)?", re.IGNORECASE)
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl")


class Spelling(NamedTuple):
    """A number, date or boolean as a page writes it, with its node and a little of the text on either side."""

    node: int
    attribute: str | None
    text: str
    before: str
    after: str

    def with_currency(self, *, in_words: bool) -> str:
        before, after = _WORD_BEFORE.search(self.before), _WORD_AFTER.match(self.after)
        for left, right in ((before[0] if before else "", ""), ("", after[0].rstrip(".") if after else "")):
            with suppress(NotConvertible):
                if (left or right) and (in_words or any(map(_is_currency_sign, left + right))):
                    numbers.read(left + self.text + right, "price", None, ())
                    return left + self.text + right
        return self.text


def meanings(cell: Cell) -> list[Hashable]:
    """The values that a cell may stand for. None, if it is text that no spreadsheet program would have changed."""
    text = " ".join(cell.text.translate(_NARROW).split())
    if isinstance(cell.typed, bool) or text.lower() in ("true", "false"):
        return [("truth", text.lower() == "true")]
    if cell.typed is not None:
        return [cell.typed, *_serial_date(text)]
    if len(text) > _LONGEST:
        return []
    if _EXPONENT.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        return [number, ("rounded", number)]
    amount = _AMOUNT.fullmatch(text)
    if amount and all(map(_is_currency_sign, amount[2] + amount[4])) and (values := _values(amount[3])):
        return [*(-value if amount[1] in ("-", "−") else value for value in values), *_serial_date(text)]
    return [moment for moment, start, end in _moments(text, ("en",)) if end - start == len(text)]


def _serial_date(text: str) -> list[date]:
    """The date that a five-digit number may be, as a date that has lost its format is a count of days."""
    return [date(1899, 12, 30) + timedelta(int(text))] if re.fullmatch(r"[2-5][0-9]{4}", text) else []


def has_currency(text: str) -> bool:
    return any(map(_is_currency_sign, text))


class Spellings:
    """An index of a page's numbers, dates and booleans by value. Each kind is read when it is first asked for."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def of(self, meaning: Hashable) -> list[Spelling]:
        if isinstance(meaning, date | time):
            return self._moments.get(meaning, [])
        is_truth = isinstance(meaning, tuple) and meaning[0] == "truth"
        return (self._truths if is_truth else self._numbers).get(meaning, [])

    @cached_property
    def _texts(self) -> list[tuple[int, str | None, str]]:
        found = texts_on(self._page)
        return [(node, name, " ".join(text.split())) for node, name, text, _ in found if name not in _SIZES]

    @cached_property
    def _numbers(self) -> dict[Hashable, list[Spelling]]:
        found: dict[Hashable, list[Spelling]] = defaultdict(list)
        for node, attribute, text in self._texts:
            for value, start, end in _numbers(text):
                # Class names and links are full of small numbers that mean nothing to a reader.
                if not attribute or end - start >= min(len(text), 4):
                    found[value].append(spelling := _spelling(node, attribute, text, start, end))
                    if value >= 10**11:
                        found["rounded", Decimal(f"{value:.5E}")].append(spelling)
        return found

    @cached_property
    def _moments(self) -> dict[Hashable, list[Spelling]]:
        found: dict[Hashable, list[Spelling]] = defaultdict(list)
        languages = locales.languages(locales.declared(self._page), _LANGUAGES)
        for node, attribute, text in self._texts:
            for moment, start, end in dict.fromkeys(_moments(text, languages) if re.search(r"\d\d", text) else ()):
                found[moment].append(_spelling(node, attribute, text, start, end))
        return found

    @cached_property
    def _truths(self) -> dict[Hashable, list[Spelling]]:
        found: dict[Hashable, list[Spelling]] = defaultdict(list)
        for node, attribute, text in self._texts:
            with suppress(NotConvertible):
                if not attribute and not text.isdigit() and text != "×":
                    found["truth", booleans.read(text)].append(Spelling(node, None, text, "", ""))
        return found


def _spelling(node: int, attribute: str | None, text: str, start: int, end: int) -> Spelling:
    return Spelling(node, attribute, text[start:end], text[max(start - 8, 0) : start], text[end : end + 8])


def _is_currency_sign(character: str) -> bool:
    return unicodedata.category(character) == "Sc"


def _values(digits: str) -> list[Decimal]:
    """A number's possible values: two, where the separator could mark decimals or thousands."""
    if len(digits) > _LONGEST:
        return []
    if digits.isdigit():
        return [Decimal(digits)]
    try:
        readings = numbers.read(digits, "decimal", None, ())
    except NotConvertible:
        return []
    return [one.number for one in readings.values() if isinstance(one, numbers.Amount)]


def _numbers(text: str) -> Iterator[tuple[Decimal, int, int]]:
    for run in _DIGITS.finditer(text):
        spans = [run.span()]
        if " " in run[0]:  # a space may group the digits of one number, or part two
            spans += [piece.span() for piece in re.compile(r"\S+").finditer(text, *run.span())]
        for start, end in spans:
            if not (values := _values(text[start:end])) and " " not in text[start:end]:
                pieces = re.compile(r"[0-9]+").finditer(text, start, end)
                yield from ((value, *piece.span()) for piece in pieces for value in _values(piece[0]))
            minus = _MINUS.search(text, max(start - 5, 0), start)
            yield from ((-value, minus.start(), end) if minus else (value, start, end) for value in values)


def _moments(text: str, languages: tuple[str, ...]) -> Iterator[tuple[date | time, int, int]]:
    for found in (found for pattern in _DATES for found in pattern.finditer(text)):
        month, year = found["month"], int(found["year"])
        year += 0 if len(found["year"]) == 4 else 2000 if year < 30 else 1900  # as Excel reads it
        with suppress(ValueError, KeyError):
            number = int(month) if month.isdigit() else _months(languages)[month.casefold()]
            day = date(year, number, int(found.groupdict().get("day", 1)))
            yield day, *found.span()
            if clock := _TIME_AFTER.match(text, found.end()):
                yield datetime.combine(day, _time(clock)), found.start(), clock.end()
    for found in _TIME.finditer(text):
        with suppress(ValueError):
            yield _time(found), *found.span()


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"]) % 12 + 12 * (clock["half"].lower() == "p") if clock["half"] else int(clock["hour"])
    return time(hour, int(clock["minute"]), int(clock["second"] or 0))


@cache
def _months(languages: tuple[str, ...]) -> dict[str, int]:
    """Month numbers by name. If languages use one word for different months, the first language wins."""
    from babel import Locale, localedata

    return {"sept": 9} | {
        name.casefold().rstrip("."): number
        for language in reversed(list(filter(localedata.exists, languages)))
        for context in Locale.parse(language).months.values()
        for width in ("wide", "abbreviated")
        for number, name in context[width].items()
    }
