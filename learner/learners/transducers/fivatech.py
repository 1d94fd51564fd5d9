"""FiVaTech: templates by merging trees (Kayed and Chang, IEEE TKDE 22, 2010).

The paper merges whole pages into a pattern tree without labels: it recognises peer nodes, aligns them, mines repeats
and marks optional parts. As in the reference architecture, the slots come from the annotations here, and what is merged
is the markup that separates them. Each separator becomes a forest, and the pattern of the forests, read from the value
outwards, is the condition. Text that is the same in all is template; a subtree without any is data of unknown shape.
`learner.utilities.tree_alignment` says where the merging departs from the paper.
"""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from learner.learners.transducers.context import ANY_TEXT, TEXT, Crossing, generalised, literal, symbol
from learner.learners.transducers.evidence import Evidence, spread
from learner.learners.transducers.learner import TransducerLearner
from learner.rules.transducer.condition import Condition
from learner.utilities.tokeniser import Token
from learner.utilities.tree_alignment import Pattern, Tree, TreeAligner

_FORESTS = 40
_ELEMENT = "element "
"""Starts the label of a subtree, as against a tag whose partner lies outside the separator."""


class FiVaTechLearner(TransducerLearner):
    """A transducer learner whose conditions are templates of merged trees."""

    def learn_conditions(self, evidence: Evidence) -> list[Condition]:
        return evidence.cover(_templates(evidence))


def _templates(evidence: Evidence) -> Iterator[Condition]:
    """One template for all the separators if that will do, or else one for each group of peers."""
    groups = [evidence.crossings]
    for length, encode in ((1, symbol), (3, symbol), (8, symbol), (5, attrgetter("text"))):
        groups += [group for group in evidence.groups_by_context(length, encode) if group not in groups]
    for group in groups:
        evidence.tick()
        template = _Template(spread(group, _FORESTS), evidence)
        parts, whole = list(template.parts(template.patterns)), all(crossing.whole for crossing in group)
        needed = [at for at, (_, required) in enumerate(parts, 1) if required]
        if not evidence.entering and needed[:1] != [1]:
            continue  # a value would run on through any text that the optional part does not foresee
        for inner in ("", "[^<>]"):
            for length in evidence.lengths():
                if needed or whole:
                    # An optional part at the far end would say nothing.
                    cut = needed[length - 1] if length <= len(needed) else len(parts) if whole else needed[-1]
                    outer = [part for part, _ in parts[:cut]]
                    yield from evidence.conditions(outer, inner, whole=whole and cut == len(parts))


class _Template:
    """The merged separators. Everything runs from the value outwards, so before a value the trees are mirrored."""

    def __init__(self, crossings: list[Crossing], evidence: Evidence) -> None:
        self._entering, self._tokeniser = evidence.entering, evidence.tokeniser
        self._tokens: list[Token] = []
        self.patterns = TreeAligner().merge([self._forest(crossing.outer) for crossing in crossings])

    def _forest(self, tokens: list[Token]) -> list[Tree]:
        trees: list[Tree] = []
        waiting: list[tuple[str, int]] = []
        for token in tokens:
            label, number = symbol(token), len(self._tokens)
            self._tokens.append(token)
            name = label.removeprefix("<").removeprefix("/")
            leaf = Tree(label, (), frozenset(token.text.rstrip(">").replace('"', " ").split()[:20]), number)
            if label.startswith("<") and label.startswith("</") == self._entering:
                waiting.append((name, len(trees)))
                trees.append(leaf)
            elif label.startswith("<") and (at := _partner(waiting, name)) is not None:
                start = leaf if self._entering else trees[at]
                trees[at:] = [Tree(_ELEMENT + name, trees[at + 1 :], start.marks, start.node)]
            else:
                trees.append(leaf)
        return trees

    def parts(self, patterns: Sequence[Pattern]) -> Iterator[tuple[str, bool]]:
        """Expressions in outward order, each with whether it must match something."""
        for pattern in patterns:
            parts = list(self.parts(pattern.children) if pattern.repeated else self._node(pattern))
            if pattern.repeated or pattern.optional:
                body = "".join(part for part, _ in (reversed(parts) if self._entering else parts))
                times = "?" if not pattern.repeated else "*" if pattern.optional else "+"
                yield f"(?:{body}){times}", not pattern.optional
            else:
                yield from parts

    def _node(self, pattern: Pattern) -> Iterator[tuple[str, bool]]:
        label = pattern.members[0][1].label
        if not label.startswith(_ELEMENT):
            yield self._spelt(pattern), True
            return
        name = label.removeprefix(_ELEMENT)
        start, end = self._spelt(pattern), literal(f"</{name}>")
        yield end if self._entering else start, True
        if self._is_data(pattern):
            yield _all_but_end_of(name), False
        else:
            yield from self.parts(pattern.children)
        yield start if self._entering else end, True

    def _spelt(self, pattern: Pattern) -> str:
        return generalised([self._tokens[tree.node] for _, tree in pattern.members], self._tokeniser)

    def _is_data(self, element: Pattern) -> bool:
        """Whether an element holds only varying text, and no element like itself, whose end would pass for its own."""
        inner = [pattern for pattern in element.walk() if pattern is not element and not pattern.repeated]
        if any(pattern.members[0][1].label == element.members[0][1].label for pattern in inner):
            return False
        texts = [pattern for pattern in inner if pattern.members[0][1].label == TEXT]
        fixed = [text for text in texts if self._spelt(text) != ANY_TEXT and len(text.members) >= len(element.members)]
        return bool(texts) and not fixed


def _partner(waiting: list[tuple[str, int]], name: str) -> int | None:
    """The start of the innermost unfinished element of that name. Unfinished ones within it are void."""
    for depth in reversed(range(len(waiting))):
        if waiting[depth][0] == name:
            at = waiting[depth][1]
            del waiting[depth:]
            return at
    return None


def _all_but_end_of(name: str) -> str:
    """An expression for anything but the element's end tag. RE2 has no negative look-ahead, so it is spelt out."""
    others = "|".join(f"{literal(name[:at])}[^{_in_class(letter)}]" for at, letter in enumerate(name + ">"))
    return f"(?:[^<]|<[^/]|</(?:{others}))*"


def _in_class(character: str) -> str:
    return character if character.isalnum() or character == ">" else f"\\x{{{ord(character):x}}}"
