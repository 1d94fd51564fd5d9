"""Integers, decimals and prices.

A text is one number, with its sign and currency, and a wording around them. Every character belongs to one of these.
price-parser does not read the amount: it drops a minus sign, takes the first of several numbers, and reads 1.234 as
thousands whatever the locale.
"""

import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache

from msgspec import Struct

from learner.dataset.datatypes import affixes, currencies
from learner.dataset.datatypes.readings import NotConvertible, Readings
from learner.dataset.datatypes.typesetting import APART, LOWER, RAISED, without_footnotes
from learner.dataset.ontology import Datatype

BRACKETED = "( # )"
"""The wording of a count such as "(12)". Among bare numbers, it is how accounts write a loss."""

_PLAIN = str.maketrans(
    affixes.MINUS_SIGNS + "’٫٬，．（）＋％",
    "-" * len(affixes.MINUS_SIGNS) + "'.,,.()+%",
    "\u200b\u200e\u200f\u061c\u202a\u202b\u202c\u2060\u2066\u2067\u2068\u2069\ufeff\ufe0f",
)
_NUMBER = re.compile(r"(?:(?<![^\W\d])(?<![.,])[.,])?\d+(?:[.,' ]\d+)*")
_AREA_OR_VOLUME = re.compile(r"(?<![^\W\d])([ckmd]?m|ft|in|yd|mi|[кс]?м)([23²³])(?![\d.,]?\d)")
_RAISED_CENTS = re.compile(
    rf"(?<=\d) ?(?P<mark>[.,]?) ?(?P<currency>[€$£]?) ?(?P<cents>[{RAISED}]{{2}})(?![{RAISED}]| ?[.,']?\d)"
)
_RAISED_DIGIT = re.compile(rf"(?!(?<=[mtndisм])[²³])[{RAISED}₀-₉]")  # but for units, such as m²
_CENTS_AFTER_EURO = re.compile(r"(?<=\d) ?€ ?(\d\d)$")
_NO_CENTS = re.compile(r"(?<=\d)([.,])(?:--?|—)(?!\d)")
_END_OF_AMOUNT = re.compile(r"(?<=\d) ?[/:]-(?!\d)")
_ORDINAL = re.compile(r"^(?:st|nd|rd|th)\b")
_WRITTEN_WITH = {
    mark: re.compile(
        rf"(?P<whole>\d*|(?!0)\d{{1,3}}(?P<group>[{group}' ])(?:(?:\d{{3}}(?P=group))*|(?:\d\d(?P=group))*)\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d+))?"
    )
    for mark, group in (".,", ",.")
}
_SIGN = re.compile(r"(?:^|(?<=[\s:(]))[-+]$")
_DOLLAR_COUNTRY = re.compile(r"\b([A-Z]{1,3}) \$")


class Amount(Struct, frozen=True):
    """A number, with its currency as the page writes it."""

    number: Decimal
    currency: str | None

    @property
    def decimals(self) -> int:
        return -int(self.number.as_tuple().exponent)


class _Parts(Struct, frozen=True):
    digits: str
    cents: str
    """Raised cents, which `digits` lacks."""
    negative: bool
    currency: str | None
    wording: str


@lru_cache(4096)
def read(
    text: str, datatype: Datatype, usual_wording: str | None, languages: tuple[str, ...], raised_cents: bool = False
) -> Readings:
    """The readings of a text as `typeset` gives it. With `raised_cents`, two raised digits are cents even unmarked."""
    parts = _parts(text, datatype, languages, raised_cents)
    if parts.wording not in (affixes.BARE, affixes.trimmed(usual_wording or "")):
        if parts.wording.endswith(BRACKETED):
            raise NotConvertible(_BRACKETS)
        raise NotConvertible("the words around the number are not those of most values, so they may be other units")
    readings: dict[str | None, Amount] = {}
    for mark, pattern in _WRITTEN_WITH.items():
        if (match := pattern.fullmatch(parts.digits)) and not (parts.cents and match["fraction"]):
            whole = match["whole"].replace(match["group"] or " ", "")
            number = Decimal(f"{'-' * parts.negative}{whole or 0}.{match['fraction'] or parts.cents}")
            readings[mark] = Amount(number, parts.currency)
    if not readings:
        raise NotConvertible(_RAISED if parts.cents else "its digits are not grouped as one number's are")
    return {None: readings["."]} if readings.get(".") == readings.get(",") else readings


_BRACKETS = "brackets may make the number negative"
_RAISED = "its raised digits could be cents, a power or a footnote"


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


def has_likely_decimals(amount: Amount, datatype: Datatype) -> bool:
    """Whether one reading of a text like "150.000" has as many decimals as such a value is written with."""
    if datatype == "integer":
        return amount.decimals == 0
    is_money = datatype == "price" or amount.currency is not None
    return not is_money or (amount.decimals == 3) == currencies.has_three_decimals(amount.currency)


def usual_wording(texts: list[str], datatype: Datatype, languages: tuple[str, ...], raised_cents: bool) -> str | None:
    """The words around the number in more than half of the values. Brackets count only if they are around all."""
    wordings: Counter[str] = Counter()
    for text in texts:
        with suppress(NotConvertible):
            wordings[_parts(text, datatype, languages, raised_cents).wording] += 1
    for found, count in wordings.most_common(1):
        is_usual = count == wordings.total() if found.endswith(BRACKETED) else 2 * count > wordings.total()
        if is_usual and found != affixes.BARE:
            return found
    return None


def have_raised_cents(texts: list[str]) -> bool:
    """Whether half of the values or more end in two raised digits, and none has others, as footnotes would.

    Powers of two and ten, such as 10¹² and 10¹⁵, are no cents.
    """
    numeric = [without_footnotes(text) for text in texts if _NUMBER.search(text)]
    rests = [_RAISED_CENTS.subn("", text, count=1) for text in numeric]
    wholes = [rest for rest, count in rests if count]
    if set(wholes) <= {"2", "10"} or any(_RAISED_DIGIT.search(rest) for rest, _ in rests):
        return False
    return 2 * len(wholes) >= len(numeric)


def _parts(text: str, datatype: Datatype, languages: tuple[str, ...], raised_cents: bool) -> _Parts:
    before, digits, cents, after = _split(text, datatype, raised_cents)
    sign = ""
    if before.endswith(("-", "+")) and currencies.split_off(before[:-1], "")[2]:  # $-5
        sign, before = before[-1], before[:-1]
    left, right, currency = currencies.split_off(before, after)
    if not sign and (match := _SIGN.search(left)):
        sign, before, left = match[0], left[:-1] + before[len(left) :], left[:-1]
    if before or after:
        affixes.check_number(before, after, languages)
        _check_brackets(left, right, may_be_count=datatype == "integer" and not currency and not sign)
    if currency and right == after and re.match(r"[A-Za-z]| [A-Z]\b", after):
        raise NotConvertible("a word beside the number may multiply it")
    # A number that is not a price has nowhere to keep its currency, which is then a unit like any other.
    words = affixes.trimmed(affixes.of(left, right) if datatype == "price" else affixes.of(before, after))
    is_bare = words == affixes.BARE or words.endswith(": #")
    if datatype == "price" and (right.lstrip().startswith("%") or not (currency or is_bare)):
        raise NotConvertible("what stands beside the number is not a known currency")
    return _Parts(digits, cents, sign == "-", currency, words)


def _split(text: str, datatype: Datatype, raised_cents: bool) -> tuple[str, str, str, str]:
    """The text before the number, its digits, its raised cents, and the text after it."""
    if APART in text:
        raise NotConvertible("the page sets its digits apart, so they may not be one number")
    text = without_footnotes(" ".join(text.translate(_PLAIN).split()))
    text = _AREA_OR_VOLUME.sub(lambda unit: unit[1] + ("²" if unit[2] in "2²" else "³"), text)
    cents = ""
    if (raised := _RAISED_CENTS.search(text)) and (raised_cents or raised["mark"]):
        cents = raised["cents"].translate(LOWER)
        text = text[: raised.start()] + raised["currency"] + text[raised.end() :]
    if _RAISED_DIGIT.search(text):
        raise NotConvertible(_RAISED)
    text = _NO_CENTS.sub(r"\g<1>00", _END_OF_AMOUNT.sub("", text))
    if datatype == "price":
        text = _CENTS_AFTER_EURO.sub(r",\1 €", _DOLLAR_COUNTRY.sub(r"\1$", text))
    found = list(_NUMBER.finditer(text))
    if len(found) != 1:
        raise NotConvertible("it has more than one number" if found else "it has no number")
    return text[: found[0].start()], found[0][0], cents, _ORDINAL.sub("", text[found[0].end() :])


def _check_brackets(before: str, after: str, *, may_be_count: bool) -> None:
    """Accounts write a loss as "(5)", "$(5)" or "(5%)", and may put one bracket in the next cell."""
    if (before + after).count("(") != (before + after).count(")"):
        raise NotConvertible(_BRACKETS)
    is_enclosed = before.rstrip().endswith("(") and re.match(r" ?%? ?\)", after)
    if is_enclosed and not (may_be_count and affixes.trimmed(affixes.of(before, after)).endswith(BRACKETED)):
        raise NotConvertible(_BRACKETS)
