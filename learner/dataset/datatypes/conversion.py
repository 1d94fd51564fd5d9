"""Converts a slot's text to its datatype, by conventions that are decided once and kept in the rule."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from learner.dataset.datatypes import affixes, booleans, dates, locales, numbers, urls
from learner.dataset.datatypes.readings import NotConvertible, Readings
from learner.dataset.datatypes.typesetting import neighbours, typeset
from learner.dataset.ontology import Datatype
from learner.dataset.page.document import Page
from learner.dataset.record import Value

MAX_LENGTH = 200
"""The most characters in the text of a number, price, date or boolean."""

_EVERY_PAGE = "*"
_NUMBERS = ("integer", "decimal", "price")
_DATES = ("date", "datetime")


class Conversion(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A slot's datatype, with the conventions by which its text is read."""

    datatype: Datatype = "text"
    conventions: dict[str, str | None] = {}
    """The decimal mark ("." or ",") or the date order ("DMY" or "MDY"), or None where nothing settled it.

    The key is the locale that pages declare: "" for those that declare none, "*" for all once the user gave one.
    """
    languages: tuple[str, ...] = ()
    """The languages of month names and of words like "million", besides English and the page's own."""
    wording: str | None = None
    """The words that a number may stand in: "# review" for "12 reviews". Others could mean another unit."""
    raised_cents: bool = False
    """Whether two raised digits after a number are its cents, and not a footnote or a power."""
    left_out: tuple[str, ...] | None = None
    """The signs that stood beside every sample on its page, such as "()", so that the labels meant to leave them out.

    Any other sign there was cut off by mistake. With None, the samples' surroundings were not known and are ignored.
    """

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
        if len(value.text) > MAX_LENGTH:
            raise NotConvertible(f"it is longer than {MAX_LENGTH} characters")
        locale = locales.declared(page)
        readings = self._readings(typeset(value, page), locale)
        typed = next(iter(readings.values())) if len(readings) == 1 else self._chosen(readings, locale)
        if not isinstance(typed, numbers.Amount):
            return typed
        if self.left_out is not None and (cut := _signs_beside(value, page).difference(self.left_out)):
            raise NotConvertible(f"the page has {min(cut)!r} beside it, which may change its value")
        return numbers.as_json(typed, self.datatype)

    def _chosen(self, readings: Readings, locale: str) -> object:
        """The intended one of a text's two readings."""
        convention = self._convention(locale)
        if self.datatype in _DATES:
            if convention not in readings:
                raise NotConvertible(_AMBIGUOUS_DATE)
            return readings[convention]
        amounts = {mark: one for mark, one in readings.items() if isinstance(one, numbers.Amount)}
        likely = {mark: one for mark, one in amounts.items() if numbers.has_likely_decimals(one, self.datatype)}
        if convention is None and self.datatype == "integer" and len(likely) == 1:
            return likely.popitem()[1]
        # Many a page declares its template's language, so only the user can say that "Rp 150.000" is 150.
        if convention in likely or (convention in readings and _EVERY_PAGE in self.conventions):
            return readings[convention]
        raise NotConvertible(_AMBIGUOUS_NUMBER)

    def _readings(self, text: str, locale: str) -> Readings:
        if self.datatype == "boolean":
            return {None: booleans.read(text)}
        languages = locales.languages(locale, self.languages)
        if self.datatype in _DATES:
            return dates.read(text, self.datatype == "datetime", languages)
        return numbers.read(text, self.datatype, self.wording, (locale, *languages), self.raised_cents)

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
    datatype: Datatype, samples: Sequence[tuple[Value | str, Page]], locale: str | None = None
) -> tuple[Conversion, list[str]]:
    """A slot's conversion, and warnings for the user, from its values and their pages.

    Values that can be read in only one way say most. Where they are silent or disagree, `locale` decides; where they
    are silent and there is no `locale`, the one that the pages declare. A sample that is only a text shows no markup.
    """
    values = [(Value(one) if isinstance(one, str) else one, page) for one, page in samples]
    given = locales.checked(locale) if locale else None
    conversion = Conversion(datatype)
    warnings: list[str] = []
    if datatype in _NUMBERS + _DATES:
        texts = _typeset_texts(values)
        conversion = _with_language(conversion, texts, given)
        if datatype in _NUMBERS:
            conversion = _with_surroundings(conversion, [text for text, _ in texts], values)
        conversion, warnings = _with_conventions(conversion, list(dict.fromkeys(texts)), given)
    if conversion.wording == numbers.BRACKETED:
        warnings.append("every value is in brackets, so they are read as counts and not as negative numbers")
    problems: dict[str, list[str]] = defaultdict(list)
    for value, page in values:
        if problem := conversion.apply(value, page).problem:
            problems[problem].append(value.text)
    for problem, failed in problems.items():
        warnings.append(f"{len(failed)} of {len(samples)} values kept as text, such as {failed[0][:80]!r}: {problem}")
    return conversion, warnings


def _typeset_texts(values: list[tuple[Value, Page]]) -> list[tuple[str, str]]:
    """Each value's typeset text, with its page's locale."""
    texts = []
    for value, page in values:
        with suppress(NotConvertible):
            if len(value.text) <= MAX_LENGTH:
                texts.append((typeset(value, page), locales.declared(page)))
    return texts


def _with_language(conversion: Conversion, texts: list[tuple[str, str]], given: str | None) -> Conversion:
    languages = {locales.language(locale) for locale in (given, *(locale for _, locale in texts)) if locale} - {"en"}
    if conversion.datatype in _DATES and not given:
        distinct = list(dict.fromkeys(text for text, _ in texts))
        languages |= dates.detected_languages(distinct, ("en", *sorted(languages)))
    return replace(conversion, languages=tuple(sorted(languages)))


def _with_surroundings(conversion: Conversion, texts: list[str], values: list[tuple[Value, Page]]) -> Conversion:
    """Notes what usually stands around the slot's numbers, in their text and beside it."""
    datatype, languages = conversion.datatype, locales.languages("", conversion.languages)
    raised_cents = datatype != "integer" and numbers.have_raised_cents(texts)
    signs = [_signs_beside(value, page) for value, page in values if value.source and re.search(r"\d", value.text)]
    return replace(
        conversion,
        wording=numbers.usual_wording(texts, datatype, languages, raised_cents),
        raised_cents=raised_cents,
        left_out=tuple(sorted(set.intersection(*signs))) if signs else None,
    )


def _signs_beside(value: Value, page: Page) -> set[str]:
    return affixes.signs_beside(*neighbours(value, page))


def _with_conventions(
    conversion: Conversion, texts: list[tuple[str, str]], given: str | None
) -> tuple[Conversion, list[str]]:
    witnesses: dict[str, dict[str, str]] = {_EVERY_PAGE: {}} if given else {locale: {} for _, locale in texts}
    ambiguous: dict[str, list[str]] = defaultdict(list)
    for text, locale in texts:
        try:
            convention, *others = conversion._readings(text, locale)
        except NotConvertible:
            continue
        if others:
            ambiguous[locale].append(text)
        elif convention:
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
            conventions[key] = usual if given or not (shown or _look_foreign(ambiguous[key], usual)) else None
            if shown:
                warnings.append(f"the values follow two conventions: {' and '.join(map(repr, shown.values()))}")
    return replace(conversion, conventions=conventions), warnings


def _usual(datatype: Datatype, locale: str) -> str | None:
    return locales.date_order(locale) if datatype in _DATES else locales.decimal_mark(locale)


def _look_foreign(ambiguous: list[str], convention: str | None) -> bool:
    """Whether texts that have two readings are unlikely under the convention of their page's language."""
    if convention == "MDY":  # those who put the month first seldom write dots
        return bool(ambiguous) and all(re.search(r"\d\. ?\d\d?\. ?\d{4}", text) for text in ambiguous)
    if convention not in (".", ","):
        return False
    # Thousands are often round. Decimals seldom all end in zeros.
    decimals = [found for text in ambiguous for found in re.findall(rf"\d[{convention}](\d{{3}})", text)]
    zeros = [len(one) - len(one.rstrip("0")) for one in decimals]
    return len(decimals) == len(ambiguous) and all(zeros) and sum(zeros) >= 3
