"""Currencies beside a number. price-parser knows their names."""

import re
from functools import lru_cache

_IN_THOUSANDTHS = frozenset({"BHD", "BD", "JOD", "JD", "KWD", "KD", "LYD", "OMR", "RO", "TND", "DT"})


def split_off(before: str, after: str) -> tuple[str, str, str | None]:
    """The texts on either side of a number without their currency, and the currency. It may be on both: "$5 CAD"."""
    found = []
    if (match := re.search(r"([^\s\d:(+-]+) ?$", before)) and is_currency(match[1]):
        found.append(match[1])
        before = before[: match.start()]
    match = re.match(r" ?([^\s\d/*(),+-]+)", after)
    # The single letters that are currencies are also magnitudes, as in "₹5 L".
    if match and is_currency(match[1]) and not (found and len(match[1]) == 1):
        found.append(match[1])
        after = after[match.end() :]
    return before, after, max(found, key=len, default=None)


@lru_cache(1024)
def is_currency(word: str) -> bool:
    """price-parser finds a currency anywhere in a word, "Sale" and "M€" too, so the whole word has to be it."""
    from price_parser import Price

    found = Price.fromstring(word).currency
    if found is None:
        return False
    spellings = (word, word.rstrip("."), word.removesuffix("s"))
    return found in spellings or bool(re.fullmatch(r"[A-Z]{2,3}[$£¥]|\$[A-Z]{2,3}", word))


def is_scaled(word: str) -> bool:
    """Whether the word is thousands or millions of a currency: "TEUR", "kUSD", "Mkr"."""
    return bool(re.fullmatch(r"[kKmMtT](?:[A-Z]{3}|kr)", word)) and is_currency(word[1:])


def has_three_decimals(currency: str | None) -> bool:
    return currency is not None and currency.rstrip(".") in _IN_THOUSANDTHS
