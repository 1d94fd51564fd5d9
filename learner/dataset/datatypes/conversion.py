"""How a slot's text converts: decided once, from all its values, and kept in the rule."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from learner.dataset.datatypes import booleans, dates, locales, numbers, urls
from learner.dataset.datatypes.readings import NotConvertible, Readings
from learner.dataset.ontology import Datatype
from learner.dataset.page import Page
from learner.dataset.record import Value

MAX_LENGTH = 200
"""Of the text of a number, price, date or boolean."""

_EVERY_PAGE = "*"
_NUMBERS = ("integer", "decimal", "price")
_DATES = ("date", "datetime")


class Conversion(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    datatype: Datatype = "text"
    conventions: dict[str, str | None] = {}
    """The decimal mark ("." or ",") or the date order ("DMY" or "MDY"), or None where nothing settled it.

    The key is the locale that pages declare: "" for those that declare none, "*" for all once the user gave one.
    """
    languages: tuple[str, ...] = ()
    """The languages of month names and of words like "million", besides English and the page's own."""
    wording: str | None = None
    """The words that a number may stand in: "# review" for "12 reviews". Others could mean another unit."""

    def apply(self, value: Value, page: Page) -> Value:
        """The value with `typed` set or, if its text does not convert, with `problem`."""
        if self.datatype == "text":
            return value
        try:
            return replace(value, typed=self._converted(value, page), problem=None)
        except NotConvertible as problem:
            return replace(value, typed=None, problem=str(problem))

    def _converted(self, value: Value, page: Page) -> object:
        if self.datatype == "url":
            return urls.read(value, page)
        locale = locales.declared(page)
        readings = self._readings(value.text, locale)
        if None in readings:
            typed = readings[None]
        elif len(readings) == 1:
            (typed,) = readings.values()
        elif (convention := self._convention(locale)) in readings:
            typed = readings[convention]
        elif self.datatype == "integer" and len(whole := [one for one in readings.values() if _is_grouped(one)]) == 1:
            (typed,) = whole
        else:
            raise NotConvertible(_AMBIGUOUS_DATE if self.datatype in _DATES else _AMBIGUOUS_NUMBER)
        return numbers.as_json(typed, self.datatype) if isinstance(typed, numbers.Amount) else typed

    def _readings(self, text: str, locale: str) -> Readings:
        if len(text) > MAX_LENGTH:
            raise NotConvertible(f"it is longer than {MAX_LENGTH} characters")
        if self.datatype == "boolean":
            return {None: booleans.read(text)}
        languages = locales.languages(locale, self.languages)
        if self.datatype in _DATES:
            return dates.read(text, self.datatype == "datetime", languages)
        return numbers.read(text, self.datatype, self.wording, languages)

    def _convention(self, locale: str) -> str | None:
        for key in (_EVERY_PAGE, locale):
            if key in self.conventions:
                return self.conventions[key]
        # A page in a locale that the samples lacked is read only if nothing speaks for another convention.
        possible = set(self.conventions.values()) | ({_usual(self.datatype, locale)} - {None})
        return possible.pop() if len(possible) == 1 else None


_AMBIGUOUS_DATE = "day and month could be either way round; a locale settles it (--locale en_GB or --locale en_US)"
_AMBIGUOUS_NUMBER = (
    "the separator could mark decimals or thousands; a locale settles it (--locale en_GB or --locale de_DE)"
)


def decide(
    datatype: Datatype, samples: Sequence[tuple[str, Page]], locale: str | None = None
) -> tuple[Conversion, list[str]]:
    """A slot's conversion, and warnings for the user, from its values and their pages.

    Values that can be read in only one way say most. Where they are silent or disagree, `locale` decides; where they
    are silent and there is no `locale`, the one that the pages declare.
    """
    given = locales.checked(locale) if locale else None
    conversion = Conversion(datatype)
    warnings: list[str] = []
    if datatype in _NUMBERS + _DATES:
        texts = dict.fromkeys((text, locales.declared(page)) for text, page in samples if len(text) <= MAX_LENGTH)
        conversion = _with_language(conversion, list(texts), given)
        conversion, warnings = _with_conventions(conversion, list(texts), given)
    problems: dict[str, list[str]] = defaultdict(list)
    for text, page in samples:
        if problem := conversion.apply(Value(text), page).problem:
            problems[problem].append(text)
    for problem, failed in problems.items():
        warnings.append(f"{len(failed)} of {len(samples)} values kept as text, such as {failed[0][:80]!r}: {problem}")
    return conversion, warnings


def _with_language(conversion: Conversion, texts: list[tuple[str, str]], given: str | None) -> Conversion:
    languages = {locales.language(locale) for locale in (given, *(locale for _, locale in texts)) if locale} - {"en"}
    if conversion.datatype in _NUMBERS:
        wording = numbers.shared_wording([text for text, _ in texts], conversion.datatype)
        return replace(conversion, languages=tuple(sorted(languages)), wording=wording)
    if not given:
        languages |= dates.detected_languages([text for text, _ in texts], ("en", *sorted(languages)))
    return replace(conversion, languages=tuple(sorted(languages)))


def _with_conventions(
    conversion: Conversion, texts: list[tuple[str, str]], given: str | None
) -> tuple[Conversion, list[str]]:
    witnesses: dict[str, dict[str, str]] = {_EVERY_PAGE: {}} if given else {locale: {} for _, locale in texts}
    for text, locale in texts:
        try:
            (convention,) = conversion._readings(text, locale)
        except (NotConvertible, ValueError):  # no reading, or two
            continue
        if convention:
            witnesses[_EVERY_PAGE if given else locale].setdefault(convention, text)
    conventions: dict[str, str | None] = {}
    warnings = []
    for key, shown in witnesses.items():
        usual = _usual(conversion.datatype, given or key)
        if len(shown) == 1:
            ((conventions[key], witness),) = shown.items()
            if given and usual not in (None, conventions[key]):
                warnings.append(f"{witness!r} is not written as in {given}, so the other values are read as it is")
        else:
            conventions[key] = usual if given or not shown else None
            if shown:
                warnings.append(f"the values follow two conventions: {' and '.join(map(repr, shown.values()))}")
    return replace(conversion, conventions=conventions), warnings


def _usual(datatype: Datatype, locale: str) -> str | None:
    return locales.date_order(locale) if datatype in _DATES else locales.decimal_mark(locale)


def _is_grouped(reading: object) -> bool:
    """A whole number is not written with decimals, so of 1,234's two readings only one can be meant."""
    return isinstance(reading, numbers.Amount) and reading.number.as_tuple().exponent == 0
