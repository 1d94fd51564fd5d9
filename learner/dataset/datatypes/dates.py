"""Dates and times, as ISO 8601. Nothing comes from the clock: a text that leaves out its day or year stays text."""

import re
from datetime import date, datetime
from functools import lru_cache
from itertools import islice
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
_OTHER_CALENDARS = {"th": range(2300, 2800), "fa": range(1200, 1600), "ar": range(1200, 1600)}
_DETECTABLE = (
    "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "fi", "pl", "cs", "hr", "ru", "uk", "tr", "ro", "el",
)  # fmt: skip
_DETECTION_SAMPLES = 10


@lru_cache(4096)
def read(text: str, with_time: bool, languages: tuple[str, ...]) -> Readings:
    text = _LABEL.sub("", " ".join(text.split()))
    if not with_time:
        text = _REMARK.sub("", text)
    for language, years in _OTHER_CALENDARS.items():
        if language in languages and any(int(year) in years for year in _YEAR.findall(text)):
            raise NotConvertible("its year may not be in the Gregorian calendar")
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
        return {
            order: _parsed(f"{before} {day} {after}", with_time, languages, "YMD", day) for order, day in days.items()
        }
    day_first = _parsed(text, with_time, languages, "DMY")
    day = date.fromisoformat(day_first[:10])
    if day.day <= 12 and day.month in _numbers(text):  # the month may be a number, between unusual separators
        month_first = _parsed(text, with_time, languages, "MDY")
        if month_first != day_first:
            return {"DMY": day_first, "MDY": month_first}
    return {None: day_first}


def detected_languages(texts: list[str], known: tuple[str, ...]) -> set[str]:
    """The languages that read most of the dates that the known ones cannot, provided that they agree.

    They need not: "listopada" is November in Polish and October in Croatian.
    """
    dated = (text for text in texts if _YEAR.search(text) and _reading(text, known) is None)
    unread = list(islice(dated, _DETECTION_SAMPLES))
    found = {language: [_reading(text, (language,)) for text in unread] for language in _DETECTABLE}
    fewest = min(readings.count(None) for readings in found.values())
    best = [language for language, readings in found.items() if readings.count(None) == fewest < len(unread)]
    return set(best) if all(found[language] == found[best[0]] for language in best) else set()


def _reading(text: str, languages: tuple[str, ...]) -> Readings | None:
    try:
        return read(text, False, languages)
    except NotConvertible:
        return None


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


def _parsed(text: str, with_time: bool, languages: tuple[str, ...], order: str, day: date | None = None) -> str:
    try:
        data = _parser(languages, order).get_date_data(text)
    except (ValueError, OverflowError):
        raise NotConvertible("there is no such date") from None
    moment = data.date_obj
    numbers = _numbers(text)
    # Whatever dateparser returns has to stand in the text.
    if moment is None or moment.year not in numbers or moment.day not in numbers or day not in (None, moment.date()):
        raise NotConvertible("it is not one whole date in the page's language; --locale can name another")
    with_time = with_time and data.period == "time"
    if with_time and _SEVERAL_ZONES.search(text) and moment.tzinfo:
        raise NotConvertible("its time zone's abbreviation stands for more than one offset")
    return _iso(moment, with_time)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]


def _iso(moment: datetime, with_time: bool) -> str:
    return (moment if with_time else moment.date()).isoformat()


@lru_cache(64)
def _parser(languages: tuple[str, ...], order: str) -> "DateDataParser":
    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser

    settings: Any = {
        "PARSERS": ["absolute-time"],
        "STRICT_PARSING": True,
        "DATE_ORDER": order,
        "RETURN_TIME_AS_PERIOD": True,
    }
    spelt = [{"no": "nb"}.get(language, language) for language in languages]
    supported = [language for language in spelt if language in language_order]
    return DateDataParser(supported, try_previous_locales=False, use_given_order=True, settings=settings)
