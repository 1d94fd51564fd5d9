"""Cuts values out of a text: a transducer that skips to one edge, copies to another, and splits the copy."""

import re
from functools import cached_property
from itertools import islice
from typing import Annotated

from msgspec import Meta, Struct

from learner.utilities.tokeniser import text_tokeniser

SPACE = " "
_CASED = "[A-Za-zÀ-ÖØ-öø-ӿ]"
Tokens = Annotated[tuple[str, ...], Meta(max_length=12)]


def token_class(kind: str) -> str:
    return f"<{kind}>"


def class_of(token: str) -> str | None:
    """The class that a token such as "<number>" stands for. No single token of a text looks like that."""
    return token[1:-1] if len(token) > 2 and token[0] == "<" and token[-1] == ">" else None


class Edge(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, dict=True):
    """A point in a text: the `nth` with `left` before it and `right` after it. With neither, the text's own edge."""

    left: Tokens = ()
    right: Tokens = ()
    nth: Annotated[int, Meta(ge=-20, le=20)] = 1
    """Counted from the end if negative."""

    def __post_init__(self) -> None:
        for kind in filter(None, map(class_of, self.left + self.right)):
            if kind not in text_tokeniser().patterns:
                raise ValueError(f"there is no token class {kind!r}")
        if not self.nth:
            raise ValueError("an edge's nth is never 0")

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """The edge as a regular expression. It never backtracks, and tries a token only where a token begins."""
        if not self.left and self.nth == 1:  # a search is many times faster for a pattern that begins with a literal
            return re.compile(_sequence(self.right))
        gap = " ?+" if self.left and self.right and SPACE not in (self.left[-1], self.right[0]) else ""
        return re.compile(f"{_sequence(self.left)}(?={gap}{_sequence(self.right)})")

    def find(self, text: str, after: int, own_edge: int) -> int | None:
        if not self.left and not self.right:
            return own_edge
        if self.nth == 1:
            match = self._pattern.search(text, after)
            return None if match is None else match.end() if self.left else match.start()
        matches = self._pattern.finditer(text, after)
        chosen = list(islice(matches, self.nth - 1, self.nth)) if self.nth > 0 else list(matches)[self.nth :]
        return chosen[0].end() if len(chosen) >= max(1, -self.nth) else None


def _sequence(tokens: tuple[str, ...]) -> str:
    pattern = ""
    for at, token in enumerate(tokens):
        if at and SPACE not in (token, tokens[at - 1]):
            pattern += " ?+"
        if kind := class_of(token):
            pattern += f"(?:{text_tokeniser().patterns[kind].pattern})"
        elif token.isalpha() and token.lower() != token.upper():
            plural = "s?+" if len(token) > 3 else ""  # "1 vote" and "2 votes" have one template
            stem = token.removesuffix("s") if plural else token
            pattern += f"{re.escape(stem)}(?<!{_CASED}{re.escape(stem)}){plural}(?!{_CASED})"
        else:
            pattern += re.escape(token)
    return pattern


class Cut(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, dict=True):
    """The part of a text between a start and an end, split at separators. The first edge that is found counts."""

    starts: tuple[Edge, ...] = (Edge(),)
    ends: tuple[Edge, ...] = (Edge(),)
    separators: tuple[Annotated[str, Meta(min_length=1)], ...] = ()

    @cached_property
    def _separator(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self.separators, key=len, reverse=True))))

    def apply(self, text: str) -> list[tuple[int, str]]:
        """The values, each with its offset."""
        start = first_edge(self.starts, text, 0, 0)
        if start is None:
            return []
        start += text.startswith(SPACE, start)
        end = first_edge(self.ends, text, start, len(text))
        if end is None:
            return []
        parts = []
        for match in self._separator.finditer(text, start, end) if self.separators else ():
            if part := text[start : match.start()].strip():
                parts.append((start, part))
            start = match.end()
        if part := text[start:end].strip():
            parts.append((start, part))
        return parts


def first_edge(edges: tuple[Edge, ...], text: str, after: int, own_edge: int) -> int | None:
    for edge in edges:
        if (at := edge.find(text, after, own_edge)) is not None:
            return at
    return None
