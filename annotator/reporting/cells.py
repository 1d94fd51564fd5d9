"""The cells of the table of records: their doubts, their search text and their sort keys."""

import re
import unicodedata

from learner.dataset.record import Record, SlotPath, Value
from learner.rules.slots.slot_rule import SPARE, UNLIKE

NUMERIC = ("integer", "decimal", "price")
LOW_CONFIDENCE = 0.5
LOCALE_HINT = "--locale"
"""In the problem of every value that a locale could settle."""

_KEY_LENGTH = 120
_IGNORED = re.compile(r"[\0\u0300-\u036f]")
_AS_TYPED = str.maketrans("\u2010\u2012\u2013\u2014\u2212\u2018\u2019\u201c\u201d\u201e", "-----''" + '"' * 3)
_NUMBER = re.compile(
    r"(?=[-+0-9])"  # which spares trying the rest at every letter
    r"(?:(?<![\w.,)%-])(?:(?P<minus>-)|\+)(?P<currency>[$€£¥]?))?"
    r"(?P<whole>[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?P<fraction>(?:[.,][0-9]+)?)"
)
_PLAIN = re.compile(
    r"(?:(?P<minus>[-\u2212])|\+)?(?:[$€£¥] ?(?P<late_minus>[-\u2212])?)?"
    r"(?P<digits>(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4}|[0-9]{1,15})(?:\.[0-9]+)?)(?: ?[$€£¥%])?"
)
_DIGITS = 15
_REVERSED = str.maketrans("0123456789", "9876543210")


def aligned(record: Record) -> dict[SlotPath, list[Value | None]]:
    """Each slot's values a line apiece, with gaps such that those of one nested record stand side by side."""
    lines: dict[SlotPath, list[Value | None]] = {(slot,): list(values) for slot, values in record.values.items()}
    for slot, records in record.nested.items():
        top = 0
        for inner in map(aligned, records):
            for path, values in inner.items():
                own = lines.setdefault((slot, *path), [])
                own += [None] * (top - len(own)) + values
            top += max(map(len, inner.values()), default=0)
    return lines


def doubt(value: Value) -> str | None:
    """Why someone should check the value."""
    if value.problem == UNLIKE:
        return "Unlike this slot's other values."
    if value.problem:
        return f"Did not convert: {for_the_screen(value.problem)}."
    if value.rule == SPARE:
        return "Found by the spare rule, where the usual one found nothing."
    if value.confidence is not None and value.confidence < LOW_CONFIDENCE:
        return f"Low confidence ({value.confidence:.2f})."
    return None


def for_the_screen(message: str) -> str:
    """The library's message without its mention of an option of the command line."""
    return re.sub(rf" \({LOCALE_HINT} [^()]*\)", "", message).replace(LOCALE_HINT, "a locale")


def folded(text: str) -> str:
    """The text as people type it: without case, accents, typographic dashes and quotes, or unusual white space."""
    if text.isascii():  # a quarter of the time
        return " ".join(text.lower().replace("\0", "").split())
    return " ".join(_IGNORED.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_AS_TYPED).split())


def number_of(value: Value) -> float | None:
    """The number or amount that the value was converted to."""
    typed = value.typed["amount"] if isinstance(value.typed, dict) else value.typed
    if isinstance(typed, int | float) or (isinstance(typed, str) and re.fullmatch(r"-?[0-9]{1,200}(\.[0-9]+)?", typed)):
        return float(typed)
    return None


def sort_key(value: Value) -> float | str:
    """The key that sorts numbers by their size, also inside a text, and dates by time."""
    if (number := number_of(value)) is not None:
        return number
    return text_key(folded(value.typed if isinstance(value.typed, str) else value.text))


def text_key(folded_text: str) -> str:
    return _NUMBER.sub(_sortable, folded_text[:_KEY_LENGTH])


def _sortable(number: re.Match[str]) -> str:
    """Digits that sort as the number does. A negative one gets a lower first digit, and its others are reversed."""
    whole = number["whole"].replace(",", "").zfill(_DIGITS)
    if not number["minus"]:
        return f"{number['currency'] or ''}1{whole}{number['fraction']}"
    return f"{number['currency']}0" + (whole + number["fraction"][1:].ljust(_DIGITS, "0")).translate(_REVERSED)


def plain_number(text: str) -> float | None:
    """The number that the whole text is, written as in English, with at most a currency's sign or a per cent sign."""
    if not (match := _PLAIN.fullmatch(text)):
        return None
    return float(match["digits"].replace(",", "")) * (-1 if match["minus"] or match["late_minus"] else 1)


def reading(value: Value) -> str | None:
    """The typed value, where it says more than the text does."""
    if value.typed is None or (typed := as_text(value.typed)) == value.text:
        return None
    currency = value.typed["currency"] or "" if isinstance(value.typed, dict) else ""
    number = None if "," in value.text else plain_number(value.text)
    return None if number is not None and number == number_of(value) and currency in value.text else typed


def as_text(typed: object) -> str:
    if isinstance(typed, dict):
        amount = typed["amount"]
        has_cents = isinstance(amount, float) and round(amount, 2) == amount
        return f"{amount:{'.2f' if has_cents else ''}} {typed['currency'] or ''}".strip()
    return str(typed).lower() if isinstance(typed, bool) else str(typed)
