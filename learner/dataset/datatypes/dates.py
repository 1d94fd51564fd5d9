"""Dates and times, as ISO 8601. Nothing comes from the clock: a text that leaves out its day or year stays text."""

import re
from datetime import date, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from learner.dataset.datatypes.readings import NotConvertible, Readings

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?)?")
_YEAR_FIRST = re.compile(r"(?<![\d:])(\d{4})(?:[-/.年년] ?| )(\d\d?)(?:[-/.月월] ?| )(\d\d?)(?![\d:])[日일.]?")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)(?:[-/.] ?| )(\d\d?)(?:[-/.] ?| )(\d{4})(?!\d)")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_LABEL = re.compile(r"^[^\d:]+: ")
_REMARK = re.compile(r" ?\([^\d()]*\)$")
_SEVERAL_ZONES = re.compile(r"\b(IST|CST|CDT|BST|AST|GST|SST|AMT|ECT|ET|CT|MT|PT)\b", re.IGNORECASE)
_DETECTION_SAMPLES = 20


@lru_cache(4096)
def read(text: str, with_time: bool, languages: tuple[str, ...]) -> Readings:
    text = _LABEL.sub("", " ".join(text.split()))
    if not with_time:
        text = _REMARK.sub("", text)
    if match := _ISO.fullmatch(text):
        try:
            return {None: _iso(datetime.fromisoformat(text), with_time and bool(match["time"]))}
        except ValueError:
            raise NotConvertible("there is no such date") from None
    if not _YEAR.search(text):
        raise NotConvertible("it has no year of four digits")
    if match := _YEAR_FIRST.search(text) or _YEAR_LAST.search(text):
        days = _numeric_days(match)
        if match[0] == text:
            return {order: day.isoformat() for order, day in days.items()}
        # dateparser swaps day and month when it likes, so it gets the date in the one form that it cannot misread.
        before, after = text[: match.start()], text[match.end() :]
        return {order: _parsed(f"{before} {day} {after}", with_time, languages, day) for order, day in days.items()}
    return {None: _parsed(text, with_time, languages)}


def detected_languages(texts: list[str], known: tuple[str, ...]) -> set[str]:
    """The language of dates that the known ones cannot read, if it is the same for them all."""
    unread = []
    for text in [text for text in texts if _YEAR.search(text)][:_DETECTION_SAMPLES]:
        try:
            read(text, False, known)
        except NotConvertible:
            unread.append(text)
    found = {_parser(None, "DMY").get_date_data(text).locale for text in unread}
    languages = {locale.partition("-")[0] for locale in found if locale}
    return languages if len(languages) == 1 else set()


def _numeric_days(match: re.Match[str]) -> dict[str | None, date]:
    first, second, third = map(int, match.groups())
    orders: dict[str | None, tuple[int, int, int]] = {"DMY": (third, second, first), "MDY": (third, first, second)}
    if match.re is _YEAR_FIRST:
        orders = {None: (first, second, third)}
    elif first == second:
        orders = {None: orders["DMY"]}
    days = {}
    for order, fields in orders.items():
        try:
            days[order] = date(*fields)
        except ValueError:
            continue
    if not days:
        raise NotConvertible("there is no such date")
    return days


def _parsed(text: str, with_time: bool, languages: tuple[str, ...], day: date | None = None) -> str:
    try:
        data = _parser(languages, "YMD" if day else "DMY").get_date_data(text)
    except (ValueError, OverflowError):
        raise NotConvertible("there is no such date") from None
    moment = data.date_obj
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    # Whatever dateparser returns has to stand in the text.
    if moment is None or moment.year not in numbers or moment.day not in numbers or day not in (None, moment.date()):
        raise NotConvertible("it is not one whole date with day, month and year")
    with_time = with_time and data.period == "time"
    if with_time and _SEVERAL_ZONES.search(text) and moment.tzinfo:
        raise NotConvertible("its time zone's abbreviation stands for more than one offset")
    return _iso(moment, with_time)


def _iso(moment: datetime, with_time: bool) -> str:
    return (moment if with_time else moment.date()).isoformat()


@lru_cache(64)
def _parser(languages: tuple[str, ...] | None, order: str) -> "DateDataParser":
    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser

    settings: Any = {
        "PARSERS": ["absolute-time"],
        "STRICT_PARSING": True,
        "DATE_ORDER": order,
        "RETURN_TIME_AS_PERIOD": True,
    }
    spelt = [{"no": "nb"}.get(language, language) for language in languages or ()]
    supported = [language for language in spelt if language in language_order] or None
    return DateDataParser(supported, try_previous_locales=False, use_given_order=bool(supported), settings=settings)
