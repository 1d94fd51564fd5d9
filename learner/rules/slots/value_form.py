"""The form of a slot's values, by which a rule can tell that it has found something else, or too much."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct

from learner.dataset.page.asides import Aside

_WORDS = re.compile(r"[^\W\d_](?:\D*[^\W\d_])?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_LETTER = re.compile(r"[^\W\d_]")
_DIGIT = re.compile(r"\d")
_ADDRESS = re.compile(r"\S*/\S*[^\W\d_]{3}\S*|\S+\.[a-zA-Z]\w{1,3}")
_MOSTLY_DIGITS = 0.3
_MOST_PATTERNS = 3


def pattern_of(text: str) -> str:
    """The text with "9" for each number and "a" for each run of words: "a 9, 9" for "May 7, 2025"."""
    return _NUMBER.sub("9", _WORDS.sub("a", text))


def digit_share(text: str) -> float:
    """The share of digits among the letters and digits."""
    digits = sum(map(str.isdigit, text))
    return digits / (digits + sum(map(str.isalpha, text))) if digits else 0.0


class ValueForm(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, dict=True):
    """The form that all known values of a slot share. It is coarse, as it may come from very few."""

    kind: Literal["figures", "words", "any"] = "any"
    """Figures are prices, dates, codes and the like."""
    longest: Annotated[int, Meta(ge=0)] = 0
    patterns: tuple[str, ...] = ()
    """The patterns of figures, as `pattern_of` writes them, if there are only a few."""
    asides: tuple[Aside, ...] = ()
    """The kinds of aside that labelled values had in them. Others are left out of a value."""
    decimal_mark: Literal["", ".", ","] = ""
    """The mark that labelled values have before cents that the page shows raised, with no mark."""

    @classmethod
    def of(cls, texts: Collection[str]) -> "ValueForm":
        shares = [digit_share(text) for text in texts]
        if any(_ADDRESS.fullmatch(text[:300]) for text in texts):
            return cls()  # digits come and go in addresses
        if all(shares) and sum(shares) >= _MOSTLY_DIGITS * len(shares):
            patterns = sorted(set(map(pattern_of, texts)))
            return cls("figures", max(map(len, texts)), tuple(patterns) if len(patterns) <= _MOST_PATTERNS else ())
        wordy = all(map(_LETTER.search, texts)) and sum(shares) < _MOSTLY_DIGITS * len(shares)
        return cls("words" if wordy else "any")

    @cached_property
    def _is_compound(self) -> bool:
        return bool(self.patterns) and all(pattern.count("9") > 1 for pattern in self.patterns)

    def admits(self, text: str) -> bool:
        """False for words among figures, figures among words, and a lone number among dates or codes of several."""
        if self.kind != "figures":
            return self.kind == "any" or text[:1].isalpha() or _LETTER.search(text) is not None
        if text.isdigit():
            return not self._is_compound
        return _DIGIT.search(text) is not None and len(text) <= 3 * self.longest + 10

    def is_overrun(self, text: str) -> bool:
        """Whether a figure has more parts than any known one, as when a cut has missed its delimiter."""
        return bool(self.patterns) and " " in text and pattern_of(text).count(" ") > self._most_spaces

    @cached_property
    def _most_spaces(self) -> int:
        return max(pattern.count(" ") for pattern in self.patterns)

    def has_pattern(self, text: str) -> bool:
        return bool(self.patterns) and pattern_of(text) in self.patterns
