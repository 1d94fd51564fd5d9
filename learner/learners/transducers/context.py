"""The tokens beside a value's edge, and the regular expressions that several of them have in common."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from learner.learners.transducers.skeleton import Stretch
from learner.utilities.tokeniser import Token, Tokeniser

TEXT = "text"
"""The kind of a token that stands for all the text between two tags."""
ANY_TEXT = "[^<]*"
LONGEST = 120
"""The most tokens of context."""
_CHARACTERS = 4000
_AHEAD = 600
_RUNS = re.compile(r"<[^>]*>|[^<]+")
_ATTRIBUTE = re.compile(r' ([a-z-]+)="([^"]*)"')
_CLASS_NAME = re.compile(r"\w(?:.*\w)?", re.ASCII)
_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")


@dataclass(eq=False)
class Crossing:
    """A point of an example at which a transition is taken."""

    passed: Stretch
    """The text from the last transition to this one."""
    separator: Stretch
    """The text on the side of the point that is not the value. On entering a value it is `passed`."""
    tokeniser: Tokeniser
    certain: bool = True

    @property
    def entering(self) -> bool:
        return self.separator is self.passed

    @cached_property
    def sample(self) -> tuple[bytes, int]:
        """The text on which a condition is tried, and the point in it."""
        text, start, end = self.passed
        before = text[start if self.certain else max(start, end - _CHARACTERS) : end].encode(errors="replace")
        return before + text[end : end + _AHEAD].encode(errors="replace"), len(before)

    @cached_property
    def outer(self) -> list[Token]:
        """The separator's tokens, nearest first. Beyond the first tag, the text between two tags is one token."""
        text, start, end = self.separator
        if self.entering:
            cut = max(start, end - _CHARACTERS)
            runs = _RUNS.findall(text, cut if cut == start else max(text.find("<", cut, end), cut), end)[::-1]
        elif start == end:
            return self.tokeniser.tokenise(text[start : start + 50])[:1]
        else:
            cut = min(end, start + _AHEAD)
            runs = _RUNS.findall(text, start, cut if cut == end else max(text.rfind(">", start, cut) + 1, start + 50))
        near = self.tokeniser.tokenise(runs.pop(0)) if runs and runs[0][0] != "<" else []
        far = [Token(run, 0, len(run), "tag" if run[0] == "<" else TEXT) for run in runs[:LONGEST]]
        return [*(near[::-1] if self.entering else near), *far][:LONGEST]

    @cached_property
    def whole(self) -> bool:
        """Whether `outer` reaches back to the last transition."""
        return self.entering and sum(len(token.text) for token in self.outer) == self.passed.end - self.passed.start

    @cached_property
    def inner(self) -> list[Token]:
        """The value's token at the point, if there is one."""
        text, start, end = self.passed
        if self.entering:
            return self.tokeniser.tokenise(text[end : end + 50])[:1]
        return self.tokeniser.tokenise(text[max(start, end - 50) : end].rpartition(">")[2])[-1:]


def literal(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def common_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return first[: next((at for at, character in enumerate(first) if character != last[at]), len(first))]


def is_tag(token: Token) -> bool:
    return token.text.startswith("<")


def symbol(token: Token) -> str:
    """The key that tokens must share to be generalised together: a tag's name, a sign itself, or the kind of a text."""
    if is_tag(token):
        return token.text[:-1].partition(" ")[0]
    if token.kind == TEXT:
        return TEXT
    return "number" if token.text[0].isdigit() else "word" if token.text[0].isalpha() else token.text


def common_class(tokens: Sequence[Token], tokeniser: Tokeniser) -> str | None:
    """The lowest class that all the tokens belong to."""
    first, *others = (tokeniser.lineage(token.kind) if token.kind in tokeniser.parents else [] for token in tokens)
    return next((kind for kind in first if all(kind in lineage for lineage in others)), None)


def generalised(tokens: Sequence[Token], tokeniser: Tokeniser) -> str:
    """The narrowest expression for tokens that have one symbol. A number is taken to vary even if it did not."""
    texts = list(dict.fromkeys(token.text for token in tokens))
    if is_tag(tokens[0]):
        return literal(texts[0]) if len(texts) == 1 else _shared_tag(symbol(tokens[0]), texts)
    if tokens[0].kind == TEXT:
        fixed = len(texts) == 1 and (len(tokens) > 1 or not any(map(str.isdigit, texts[0])))
        return literal(texts[0]) if fixed and len(texts[0]) <= 60 else _shared_text(texts)
    if len(texts) == 1 and not texts[0][0].isdigit():
        return literal(texts[0])
    kind = common_class(tokens, tokeniser)
    return f"(?:{tokeniser.patterns[tokeniser.lineage(kind)[-1]].pattern})" if kind else "[^ <]+"


def generalised_context(crossings: Sequence[Crossing], length: int) -> list[str]:
    """An expression for each of the nearest tokens of crossings that have the same symbols there."""
    columns = zip(*(crossing.outer[:length] for crossing in crossings), strict=True)
    return [generalised(column, crossings[0].tokeniser) for column in columns]


def _shared_tag(opening: str, tags: list[str]) -> str:
    first, *others = (dict(_ATTRIBUTE.findall(tag)) for tag in tags)
    traits = []
    for name, value in first.items():
        if all(other.get(name) == value for other in others):
            traits.append(literal(f' {name}="{value}"'))
        elif name == "class":
            words = [word for word in value.split() if all(word in other.get(name, "").split() for other in others)]
            traits += [rf"\b{literal(word)}\b" for word in words if _CLASS_NAME.fullmatch(word)]
    return "[^>]*".join([literal(opening) + r"\b", *traits, ">"])


def _shared_text(texts: list[str]) -> str:
    """Any text, but for a label that all begin with."""
    label = re.match(r"[^\W\d]{3}[^\d:]{0,30}(?::|(?= ))", common_start(texts)) if len(texts) > 2 else None
    return (literal(label[0]) if label else "") + ANY_TEXT
