"""A page's text laid end to end, so that each node is a stretch of it and a count is the difference of two sums."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learner.dataset.page.outline import Outline
from learner.dataset.page.text import TEXT
from learner.utilities.tokeniser import Token, text_tokeniser

Numbers = NDArray[np.intp]
Flags = NDArray[np.bool_]
TokenTest = Callable[[Token], bool]


class TextStream:
    """All of a page's text, with a space between text nodes, and each node's span in it. Hidden text lies apart."""

    def __init__(self, outline: Outline) -> None:
        size = len(outline.nodes)
        veils = np.array(outline.veils) * size
        keys = np.sort((veils + np.arange(size))[np.array(outline.tags) == TEXT])
        pieces = [" ".join((outline.nodes[node].text_content or "").split()) for node in (keys % size).tolist()]
        offsets = np.cumsum([0, *(len(piece) + 1 for piece in pieces)])
        self.text = " ".join(pieces) + " "
        self.starts: Numbers = offsets[np.searchsorted(keys, veils + np.arange(size))]
        self.stops: Numbers = np.maximum(offsets[np.searchsorted(keys, veils + outline.ends)] - 1, self.starts)
        self._flags: dict[TokenTest, Flags] = {}

    @cached_property
    def tokens(self) -> list[Token]:
        return text_tokeniser().tokenise(self.text)

    @cached_property
    def token_spans(self) -> tuple[Numbers, Numbers]:
        starts = [token.start for token in self.tokens]
        return np.searchsorted(starts, self.starts), np.searchsorted(starts, self.stops)

    @cached_property
    def texts(self) -> list[str]:
        """The first 500 characters of each node's text, which keeps the work linear in the page."""
        stops = np.minimum(self.stops, self.starts + 500)
        return [self.text[start:stop] for start, stop in zip(self.starts.tolist(), stops.tolist(), strict=True)]

    def _tested(self, test: TokenTest) -> Flags:
        if test not in self._flags:
            self._flags[test] = np.fromiter(map(test, self.tokens), bool, len(self.tokens))
        return self._flags[test]

    def count_characters(self, test: Callable[[Any], Flags]) -> Numbers:
        sums = np.append(0, np.cumsum(test(np.array([self.text]).view("U1"))))
        return np.asarray(sums[self.stops] - sums[self.starts])

    def count_runs(self, test: TokenTest, length: int = 1) -> Numbers:
        """How often `length` tokens in a row pass the test."""
        passed = np.append(0, np.cumsum(self._tested(test)))
        sums = np.append(0, np.cumsum(np.append(passed[length:] - passed[:-length] == length, [False] * length)))
        first, stop = self.token_spans
        return np.asarray(sums[np.maximum(stop - length + 1, first)] - sums[first])

    def at_edge(self, test: TokenTest, *, last: bool) -> Flags:
        first, stop = self.token_spans
        return np.asarray(np.append(self._tested(test), False)[stop - 1 if last else first] & (stop > first))

    def edge(self, length: int, *, last: bool) -> list[str | None]:
        """The first or last tokens; None where a node has fewer."""
        words = [token.text for token in self.tokens]
        first, stop = self.token_spans
        starts = zip((stop - length if last else first).tolist(), (stop - first >= length).tolist(), strict=True)
        return [" ".join(words[start : start + length]) if enough else None for start, enough in starts]

    def holds(self, pattern: re.Pattern[str]) -> Flags:
        spans = np.array([match.span() for match in pattern.finditer(self.text)], np.intp).reshape(-1, 2)
        return np.asarray(np.searchsorted(spans[:, 1], self.stops, "right") > np.searchsorted(spans[:, 0], self.starts))

    def each(self, test: Callable[[str], object]) -> list[bool]:
        passed = {text: bool(test(text)) for text in set(self.texts)}
        return [passed[text] for text in self.texts]
