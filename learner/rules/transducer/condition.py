"""A transition's condition, and how to look for it in time linear in the page.

RE2 makes one search linear. A run makes many, so each reads a bounded window, and what it found is remembered until the
run has passed it. A rule can still make the cost of a byte absurd, so a run also has an allowance of processor time.
"""

from collections.abc import Callable
from functools import cached_property
from time import thread_time
from typing import Any

import re2
from msgspec import Struct

from learner.errors import RollerError

REACH = 8192
"""A match of up to this many bytes is always found. A longer one may not be."""
MAX_PATTERN = 8000
MAX_INSTRUCTIONS = 20_000
SPARE_SECONDS = 5.0
SECONDS_PER_BYTE = 50e-6


def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 2 << 20
    try:
        return re2.compile(pattern.encode(), options)
    except (re2.error, UnicodeError) as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise ValueError(f"{pattern[:80]!r} is not a regular expression that RE2 runs: {cause}") from error


class Condition(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, dict=True):
    """A pair of regular expressions. It holds where `left` matches up to a point of the text and `right` from it."""

    left: str = ""
    right: str = ""
    adjacent: bool = False
    """Whether `left` must begin just where the last transition was taken. It never begins earlier."""

    def check(self) -> None:
        """Raises ValueError. The transducer calls it, once it has seen that there are not too many to compile."""
        if self.too_large:
            raise ValueError(f"the condition {str(self)[:80]!r} is too large")
        if self.expression.groups != 1 or any(_compiled(side).groups for side in (self.left, self.right)):
            raise ValueError("a condition may have no capturing group; write (?:...)")

    @property
    def too_large(self) -> bool:
        return len(self.left) + len(self.right) > MAX_PATTERN or self.expression.programsize > MAX_INSTRUCTIONS

    @cached_property
    def expression(self) -> Any:
        return _compiled(f"(?:{self.left})()(?:{self.right})")

    def find(self, text: bytes, start: int = 0, watch: Callable[[], None] = lambda: None) -> tuple[int, int] | None:
        """Where the first match from `start` on begins, and the point at which the condition then holds."""
        watch()
        if self.adjacent:
            match = self.expression.match(text, start, start + REACH)
            return (start, match.start(1)) if match else None
        while True:
            end = start + 2 * REACH
            match = self.expression.search(text, start, end)
            if match and (match.start() < start + REACH or end >= len(text)):
                return match.start(), match.start(1)
            if end >= len(text):
                return None
            start += REACH
            watch()

    def __str__(self) -> str:
        sides = [
            f"{word} /{pattern}/" for word, pattern in (("after", self.left), ("before", self.right)) if pattern
        ] or ["anywhere"]
        return " and ".join(sides) + (", skipping nothing" if self.adjacent else "")


class Scanner:
    """A search for conditions in one text, from positions that never go back."""

    def __init__(self, text: bytes, name: str) -> None:
        self._text, self._name = text, name
        self._found: dict[Condition, tuple[int, int] | None] = {}
        self._deadline = thread_time() + SPARE_SECONDS + SECONDS_PER_BYTE * len(text)

    def point(self, condition: Condition, start: int) -> int | None:
        found = self._found.get(condition, (-1, -1))
        if condition.adjacent or (found and found[0] < start):
            found = self._found[condition] = condition.find(self._text, start, self._watch)
        return found[1] if found else None

    def _watch(self) -> None:
        if thread_time() > self._deadline:
            raise RollerError(f"{self._name}: the rule was stopped, as its conditions take too long to search for")
