"""Integers, decimals and prices.

price-parser names the currency but does not read the amount: it drops a minus sign, takes the first of several
numbers, and reads 1.234 as thousands whatever the locale.
"""

import re
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct

from learner.dataset.datatypes import locales
from learner.dataset.datatypes.readings import NotConvertible, Readings
from learner.dataset.ontology import Datatype

_PLAIN = str.maketrans("−–’٫٬，．", "--'.,,.", "\u200e\u200f\u061c")
_NUMBER = re.compile(r"(?:(?<![^\W\d])[.,])?\d+(?:[.,' ]\d+)*")
_CENTS_AFTER_EURO = re.compile(r"(?<=\d) ?€ ?(\d\d)$")
_NO_CENTS = re.compile(r"(?<=\d)([.,])--?")
_WRITTEN_WITH = {
    mark: re.compile(
        rf"(?P<whole>\d*|(?!0)\d{{1,3}}(?P<group>[{group}' ])(?:(?:\d{{3}}(?P=group))*|(?:\d\d(?P=group))*)\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d+))?"
    )
    for mark, group in (".,", ",.")
}
_SIGN = re.compile(r"(?:^|(?<=[\s:(]))[-+]$")
_INEXACT = re.compile(r"[<>≤≥~≈±+½¼¾⅓⅔⅛²³]|- ?#|# ?-|\bminus?\b|negative")
_MAGNITUDES = frozenset({
    "hundred", "dozen", "mn", "mm", "mln", "mil", "bn", "tn", "lakh", "lac", "crore", "cr",
    "tsd", "mio", "mrd", "mld", "тыс", "млн", "млрд", "千", "万", "萬", "億", "亿",
})  # fmt: skip
"""Known in whatever language the page declares; its own come from the CLDR."""
_DOLLAR_COUNTRY = re.compile(r"\b([A-Z]{1,3}) \$")


class Amount(Struct, frozen=True):
    number: Decimal
    currency: str | None


class _Parts(Struct, frozen=True):
    digits: str
    negative: bool
    currency: str | None
    wording: str


@lru_cache(4096)
def read(text: str, datatype: Datatype, wording: str | None, languages: tuple[str, ...]) -> Readings:
    parts = _parts(text, datatype)
    if parts.wording != "#":
        _check_wording(parts.wording, datatype, wording, languages)
        if datatype == "price" and not parts.currency and not parts.wording.endswith(": #"):
            raise NotConvertible("what stands beside the number is not a known currency")
    readings: dict[str | None, Amount] = {}
    for mark, pattern in _WRITTEN_WITH.items():
        if match := pattern.fullmatch(parts.digits):
            whole = match["whole"].replace(match["group"] or " ", "")
            number = Decimal(f"{'-' * parts.negative}{whole or 0}.{match['fraction'] or ''}")
            readings[mark] = Amount(number, parts.currency)
    if not readings:
        raise NotConvertible("its digits are not grouped as one number's are")
    return {None: readings["."]} if readings.get(".") == readings.get(",") else readings


def as_json(amount: Amount, datatype: Datatype) -> object:
    """A JSON number where a float holds every digit, else the digits as a string."""
    number = amount.number
    if datatype == "integer":
        if number != number.to_integral_value():
            raise NotConvertible("it is not a whole number")
        return int(number)
    nearest = float(number)
    typed = nearest if Decimal(repr(nearest)) == number else format(number, "f")
    return {"amount": typed, "currency": amount.currency} if datatype == "price" else typed


def shared_wording(texts: list[str], datatype: Datatype) -> str | None:
    """The words around the number, if all the values that have any have the same."""
    wordings = set()
    for text in texts:
        try:
            wordings.add(_parts(text, datatype).wording)
        except NotConvertible:
            continue
    wordings.discard("#")
    return wordings.pop() if len(wordings) == 1 else None


def _parts(text: str, datatype: Datatype) -> _Parts:
    text = " ".join(text.translate(_PLAIN).split())
    if datatype == "price":
        text = _CENTS_AFTER_EURO.sub(r",\1 €", _NO_CENTS.sub(r"\g<1>00", _DOLLAR_COUNTRY.sub(r"\1$", text)))
    found = list(_NUMBER.finditer(text))
    if len(found) != 1:
        raise NotConvertible("it has more than one number" if found else "it has no number")
    before, after = text[: found[0].start()], text[found[0].end() :]
    sign, currency = "", None
    if datatype == "price":
        if before.endswith("-"):  # $-5
            sign, before = "-", before[:-1]
        before, after, currency = _without_currency(before, after)
        before, sign = (before + sign, "") if not currency else (before, sign)
    if not sign and (match := _SIGN.search(before)):
        sign, before = match[0], before[:-1]
    # "1 review" and "2 reviews" are one wording, and "5 ms" and "5 m" are two.
    wording = re.sub(r"(?<=\w{3})s\b", "", f"{before.strip()} # {after.strip()}".strip().casefold())
    return _Parts(found[0][0], sign == "-", currency, wording)


def _without_currency(before: str, after: str) -> tuple[str, str, str | None]:
    """Take the currency off either side of the number, or both: "$5 CAD"."""
    found = []
    if (match := re.search(r"([^\s\d:(+-]+) ?$", before)) and _is_currency(match[1]):
        found.append(match[1])
        before = before[: match.start()]
    if (match := re.match(r" ?([^\s\d/*),+-]+)", after)) and _is_currency(match[1]):
        found.append(match[1])
        after = after[match.end() :]
    return before, after, max(found, key=len, default=None)


@lru_cache(1024)
def _is_currency(word: str) -> bool:
    """price-parser finds a currency anywhere in a word, "Sale" and "M€" too, so the whole word has to be it."""
    from price_parser import Price

    found = Price.fromstring(word).currency
    if found is None:
        return False
    spellings = (word, word.rstrip("."), word.removesuffix("s"))
    return found in spellings or bool(re.fullmatch(r"[A-Z]{2,3}[$£¥]|\$[A-Z]{2,3}", word))


def _check_wording(found: str, datatype: Datatype, expected: str | None, languages: tuple[str, ...]) -> None:
    before, _, after = found.rpartition("#")
    following = re.match(r" ?([^\s.,/()$€£¥]*)", after)
    word = following[1] if following else ""
    scales = _MAGNITUDES.union(*map(locales.magnitudes, languages))
    # Chinese and Japanese put no space between the magnitude and the unit.
    if word in scales or word + "s" in scales or (word[:1] in scales and word[:1] > "\u2e80"):
        raise NotConvertible("a word after the number may multiply it")
    if _INEXACT.search(found) or (datatype != "integer" and before.endswith("( ") and after.startswith(" )")):
        raise NotConvertible("a sign beside the number may change its value")
    if found != expected:
        raise NotConvertible("the words around the number differ between values, so they may be other units")
