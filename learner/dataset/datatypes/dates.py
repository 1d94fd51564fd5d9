"""Dates and times, as ISO 8601. Nothing comes from the clock: a text that leaves out its day or year stays text.

dateparser passes over what it does not understand, so its answer counts only if it accounts for every number and sign.
"""

import re
from collections import Counter
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from learner.dataset.datatypes import affixes, time_zones
from learner.dataset.datatypes.readings import NotConvertible, Readings
from learner.dataset.datatypes.typesetting import without_footnotes

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_YEAR_FIRST = re.compile(r"(?<![\d:])(\d{4})(?:[-/.年년] ?| )(\d\d?)(?:[-/.月월] ?| )(\d\d?)(?![\d:])[日일.]?")
_YEAR_LAST = re.compile(r"(?<![\d:])(\d\d?)(?:[-/.] ?| )(\d\d?)(?:[-/.] ?| )(\d{4})(?!\d)")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_LABEL = re.compile(r"^[^\d:]+: ")
_REMARK = re.compile(r" ?\([^\d()]*\)$")
_PLAIN = str.maketrans(
    affixes.MINUS_SIGNS + "—’：，（）",
    "-" * len(affixes.MINUS_SIGNS) + "-':,()",
    "\u200b\u200e\u200f",
)
_NOT_DAY_AND_MONTH = re.compile(r"\d-?W\d|[(\[]\d\d?[)\]]|\d\.\d\d?\. ?-|[^\W\d]{3}\.? \d\d? ?[-/,] ?\d\d?,? \d{4}")
"""A week's number, a count in brackets, or two days: in "Mar 5-6, 2020", dateparser can read a Spanish Tuesday."""
_CLOCK = r"\d\d?(?:[:.h]\d\d(?::\d\d)?(?: ?[ap]\.?m\b\.?)?| ?[ap]\.?m\b\.?)"
_TIME_RANGE = re.compile(rf"(?<![\d:./-])(?:{_CLOCK}|\d\d?(?=-\d\d? ?[ap]\.?m)) ?(?:-|to) ?{_CLOCK}(?![\d./-])", re.I)
_OTHER_CALENDARS = {"fa": range(1200, 1600), "ar": range(1200, 1600)}
_FAR_YEARS = range(2400, 6000)
"""Today's years in the Buddhist and Hebrew calendars, in whatever language."""
_DETECTABLE = (
    "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "fi", "pl", "cs", "hr", "ru", "uk", "tr", "ro", "el",
)  # fmt: skip
_DETECTION_SAMPLES = 10


@lru_cache(4096)
def read(text: str, with_time: bool, languages: tuple[str, ...]) -> Readings:
    """The date's readings, from its text as `typeset` gives it."""
    text = _LABEL.sub("", without_footnotes(" ".join(text.translate(_PLAIN).split())))
    text, offset = time_zones.split_off(text)
    affixes.check_date(text)
    if not with_time:
        text = _TIME_RANGE.sub("", _REMARK.sub("", text)).strip(" ,")
    elif _TIME_RANGE.search(text):
        raise NotConvertible("it has a range of times")
    years = [int(year) for year in _YEAR.findall(text)]
    for other in (_FAR_YEARS, *(_OTHER_CALENDARS.get(language, ()) for language in languages)):
        if any(year in other for year in years):
            raise NotConvertible("its year may not be in the Gregorian calendar")
    readings = _local_readings(text, with_time, languages)
    return {order: moment + offset if "T" in moment else moment for order, moment in readings.items()}


def _local_readings(text: str, with_time: bool, languages: tuple[str, ...]) -> dict[str | None, str]:
    if match := _ISO.fullmatch(text):
        try:
            return {None: _iso(datetime.fromisoformat(text), with_time and bool(match["time"]))}
        except ValueError:
            raise NotConvertible("there is no such date") from None
    if _NOT_DAY_AND_MONTH.search(text):
        raise NotConvertible("its numbers may not be one day, month and year")
    if not _YEAR.search(text):
        raise NotConvertible("it has no year of four digits")
    if match := _YEAR_FIRST.search(text) or _YEAR_LAST.search(text):
        days = _numeric_days(match)
        if match[0] == text:
            return {order: day.isoformat() for order, day in days.items()}
        # dateparser swaps day and month when it likes, so it gets the date in the one form that it cannot misread.
        rewritten = {order: f"{text[: match.start()]} {day} {text[match.end() :]}" for order, day in days.items()}
        return {order: _parsed(rewritten[order], with_time, languages, "YMD", day) for order, day in days.items()}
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
        with suppress(ValueError):
            days[order] = date(*fields)
    if not days:
        raise NotConvertible("there is no such date")
    return days


def _parsed(text: str, with_time: bool, languages: tuple[str, ...], order: str, day: date | None = None) -> str:
    try:
        data = _parser(languages, order).get_date_data(text)
    except (ValueError, OverflowError):
        raise NotConvertible("there is no such date") from None
    moment = data.date_obj
    has_time = data.period == "time"
    if moment is None or day not in (None, moment.date()) or not _accounts_for(moment, has_time, text):
        raise NotConvertible("it is not one whole date in the page's language; --locale can name another")
    if with_time and has_time and moment.tzinfo:
        raise NotConvertible("its time zone may stand for more than one offset, or be the end of a range")
    return _iso(moment, with_time and has_time)


def _accounts_for(moment: datetime, has_time: bool, text: str) -> bool:
    """Whether the moment's year and day stand in the text, and every number of the text is a part of the moment."""
    written = Counter(_numbers(re.sub(r"(?<=:\d\d:\d\d)[.,]\d+", "", text) if moment.microsecond else text))
    needed = Counter((moment.year, moment.day))
    if not has_time:
        return needed <= written <= needed + Counter([moment.month])
    return needed <= written and any(
        written <= needed + Counter((moment.month, hour, moment.minute, moment.second))
        for hour in (moment.hour, moment.hour % 12 or 12)
    )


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
