"""Tells dates, prices, numbers, codes and words apart by their look alone, in any language."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from learner.learners.proposing.cells import Kind

TextKind = Literal["date", "price", "number", "address", "code", "measure", "words", "signs"]
"""A code is like "24-CV-1123", and a measure like "320 pages"."""

_MONTH = r"[^\W\d_]{3,12}\.?"
_ENGLISH_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR = r"(?:1[5-9]|20)\d\d"
_DAY = r"(?:[0-2]?\d|3[01])"
DATE = re.compile(
    rf"(?<![\w/-])(?:{_YEAR}(?P<a>[-/.])[01]?\d(?P=a){_DAY}|{_DAY}(?P<b>[-/.]){_DAY}(?P=b)(?:{_YEAR}|\d\d)"
    rf"|{_MONTH} {_DAY}(?:st|nd|rd|th)?(?:, ?| ){_YEAR}"
    rf"|{_DAY}(?:\.|st|nd|rd|th|er)?[ -](?:de )?{_MONTH},?[ -](?:de )?{_YEAR}"
    rf"|{_DAY}[ -]?{_ENGLISH_MONTH}[ -]?\d\d)(?![\d/]|-\d)"
    rf"|{_YEAR} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일]"
)
YEAR = re.compile(rf"(?<!\d){_YEAR}(?!\d)")
_MONTH_AND_YEAR = re.compile(rf"{_ENGLISH_MONTH},? {_YEAR}")
TIME = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[AaPp]\.?[Mm]\b\.?)?(?: [A-Z]{3}\b)?")
_AMOUNT = r"\d+(?:[.,'’]\d+| \d{3}(?!\d))*"
_CURRENCY = r"(?:(?:[A-Z]{1,2})?[$£€¥₹₽₩₺₴₪฿₫￥円元]|\b(?:USD|EUR|GBP|CHF|JPY|PLN|SEK|zł|Kč|kr|руб)\b\.?)"
PRICE = re.compile(rf"{_CURRENCY} ?{_AMOUNT}|{_AMOUNT}(?:,-)? ?{_CURRENCY}")
NUMBER = re.compile(rf"[-−+]?(?:{_AMOUNT}|\.\d+)")
FIGURE = re.compile(rf"(?<!\S)(?:{PRICE.pattern}|{_AMOUNT})(?!\S)")
"""A number or a price that stands apart in a text."""
_MEASURE = re.compile(rf"{_AMOUNT} (?:[^\W\d_A-Z]+\.?|[kKMGT][A-Z][a-z]?)")
_LONG_WORD = re.compile(r"[a-z]{6}")
_LINK = re.compile(r"(?:https?:|\.{0,2})/.+|\S*[a-z]\S*/\S+|.+\.[A-Za-z]\w{2,3}(?:\?\S*)?")
_IMAGE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)\b", re.IGNORECASE)
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[\w.+-]+@[\w-]+\.[\w.]+")


@lru_cache(maxsize=16384)
def kind_of(text: str) -> TextKind:
    if len(text) > 60:
        return "address" if _ADDRESS.fullmatch(text) else "words"
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    if _ADDRESS.fullmatch(text):
        return "address"
    if not digits:
        return "words" if letters else "signs"
    date = DATE.search(text) or _MONTH_AND_YEAR.fullmatch(text)
    if date and len(TIME.sub("", text.replace(date[0], "")).strip(" ,T")) <= 10:
        return "date"
    if PRICE.fullmatch(text):
        return "price"
    if NUMBER.fullmatch(text):
        return "number"
    if _MEASURE.fullmatch(text):
        return "measure"
    if " " not in text or (digits >= 0.6 * letters and not _LONG_WORD.search(text)):
        return "code"
    return "measure" if text[0].isdigit() and text.count(" ") < 3 else "words"


def usual_kind(texts: Sequence[str]) -> tuple[TextKind, float]:
    """The commonest kind among the texts, and its share."""
    ((kind, count),) = Counter(map(kind_of, texts)).most_common(1)
    return kind, count / len(texts)


def address_kind(texts: Sequence[str]) -> Kind:
    """Whether the texts are links, the addresses of images, or neither."""
    links = [text for text in texts if _LINK.fullmatch(text) and kind_of(text) != "date"]
    if 2 * len(links) <= len(texts):
        return "text"
    return "image" if 2 * sum(bool(_IMAGE.search(text)) for text in links) > len(links) else "link"
