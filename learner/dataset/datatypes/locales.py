"""A locale's conventions for numbers and dates, from Babel's copy of the CLDR."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from learner.dataset.page.document import Page
from learner.errors import RollerError

if TYPE_CHECKING:
    from babel import Locale

_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z\d])", re.IGNORECASE)


def declared(page: Page) -> str:
    """The page's locale, as "en_GB" or "en", or "" if it declares none."""
    attributes = page.root.attributes
    return _normal(attributes.get("lang") or attributes.get("xml:lang") or "")


def checked(locale: str) -> str:
    if _known(normal := _normal(locale)) is None:
        raise RollerError(f"there is no locale {locale!r}; give a language and a country, such as en_GB or de_DE")
    return normal


def language(locale: str) -> str:
    return locale.partition("_")[0]


@lru_cache(256)
def languages(locale: str, others: tuple[str, ...]) -> tuple[str, ...]:
    """The languages to read a value in, the page's own first."""
    return tuple(filter(None, dict.fromkeys((language(locale), *others, "en"))))


@lru_cache(256)
def decimal_mark(locale: str) -> str | None:
    # Spain writes 1,5 and Mexico 1.5.
    if locale == "es" or (known := _known(locale)) is None:
        return None
    from babel.numbers import get_decimal_symbol

    return get_decimal_symbol(known)


@lru_cache(256)
def date_order(locale: str) -> str | None:
    """The order "DMY" or "MDY". None if the locale is unknown, or puts the year first."""
    if locale == "en" or (known := _known(locale)) is None:
        return None
    order = "".join(dict.fromkeys(re.findall("[dMy]", known.date_formats["short"].pattern))).upper()
    return order if order in ("DMY", "MDY") else None


@lru_cache(256)
def magnitudes(locale: str) -> frozenset[str]:
    """A language's or locale's words for thousand, million and so on, long and short."""
    known = _known(locale)
    return frozenset(
        word
        for width in (known.compact_decimal_formats.values() if known else ())
        for plural in width.values()
        for form in plural.values()
        for word in re.findall(r"[^\s\d.']+", form.pattern.casefold())
    )


@lru_cache(256)
def _normal(tag: str) -> str:
    match = _TAG.match(tag)
    return "_".join(filter(None, (match[1].lower(), (match[2] or "").upper()))) if match else ""


def _known(locale: str) -> "Locale | None":
    if not locale:
        return None
    from babel import Locale, UnknownLocaleError

    try:
        known = Locale.parse(locale)
    except (UnknownLocaleError, ValueError):
        return None
    # For a country that it has no data on, Babel answers with the language's likeliest.
    return known if locale.partition("_")[2] in ("", known.territory) else None
