"""The likeness of a text to some others, such as the labelled values of a slot."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache

from learner.rules.slots.value_form import ValueForm, digit_share, pattern_of

_SAMPLE = 30
_FIRST_TOKEN = re.compile(r"\d+|[^\W\d]+|.?")
_LENGTH_FACTOR = 2.5
"""By how much a text may be shorter than the shortest example, or longer than the longest, and still be like them."""


class Likeness:
    """Scores a text from 0 to 1 by the traits that it shares with the examples. A steadier trait counts more.

    >>> dockets = Likeness(["24-1123", "23-877"])
    >>> dockets("22-90") > dockets("No. 7") > dockets("Viewer")
    True
    """

    def __init__(self, examples: Sequence[str]) -> None:
        examples = examples[:_SAMPLE]
        self.form = ValueForm.of(examples)
        self._patterns = set(map(pattern_of, examples))
        self._counts = [Counter(column) for column in zip(*map(_traits, examples), strict=True)]
        self._best = sum(max(counts.values()) for counts in self._counts)
        self._shortest, self._longest = min(map(len, examples)), max(map(len, examples))

    def __call__(self, text: str) -> float:
        shared = sum(counts[trait] for counts, trait in zip(self._counts, _traits(text), strict=True)) / self._best
        fits = self._shortest / _LENGTH_FACTOR <= len(text) + 1 and len(text) - 1 <= self._longest * _LENGTH_FACTOR
        return shared if fits else shared / 2

    def is_distinctive(self, text: str) -> bool:
        """Whether the text has exactly an example's pattern, and one that is unlikely by chance, such as "99-999"."""
        pattern = pattern_of(text)
        return pattern in self._patterns and "9" in pattern and len(pattern) > 2


@lru_cache(maxsize=4096)
def _traits(text: str) -> tuple[Hashable, ...]:
    text = text if len(text) <= 200 else text[:100] + text[-100:]
    pattern, share = pattern_of(text), digit_share(text)
    return (
        pattern,
        pattern.count("9"),
        (share > 0) + (share > 0.3) + (share == 1),
        " " in text,
        _character_class(text[:1]),
        _character_class(text[-1:]),
        _edge_token(text),
        _edge_token(text[::-1]),
    )


def _character_class(character: str) -> str:
    return "9" if character.isdigit() else "A" if character.isupper() else "a" if character.isalpha() else character


def _edge_token(text: str) -> str:
    token = _FIRST_TOKEN.match(text)
    return "9" if text[:1].isdigit() or token is None else token[0]
