"""SoftMealy: transducers with contextual rules (Hsu and Dung, Information Systems 23, 1998).

A contextual rule describes the tokens on the two sides of a separator. The examples' contexts are lined up at the
separator, and the tokens of each column are generalised by climbing the tokeniser's hierarchy to their lowest common
class. Contexts with no class in common give alternative rules. It departs from the paper in that
- a context is as long as it takes to tell the transition from the others, where the paper stops at the first word;
- the value's own token is described only if the other side does not suffice, since values vary most;
- tags with one name generalise to the attributes that they share, and text beyond the first tag is one token.
"""

from collections.abc import Iterator
from operator import attrgetter

from learner.learners.transducers.context import Crossing, common_class, generalised_context, symbol
from learner.learners.transducers.evidence import Evidence
from learner.learners.transducers.learner import TransducerLearner
from learner.rules.transducer.condition import Condition
from learner.utilities.tokeniser import Tokeniser


class SoftMealyLearner(TransducerLearner):
    """A transducer learner whose conditions are contextual rules over token classes."""

    def learn_conditions(self, evidence: Evidence) -> list[Condition]:
        return evidence.cover(_rules(evidence))


def _rules(evidence: Evidence) -> Iterator[Condition]:
    for encode, two_sided in ((symbol, False), (symbol, True), (attrgetter("text"), False)):
        for length in evidence.lengths():
            for group in evidence.groups_by_context(length, encode):
                outer = generalised_context(group, length)
                whole = all(crossing.whole and len(crossing.outer) <= length for crossing in group)
                for inner in _value_classes(group, evidence.tokeniser) if two_sided else [""]:
                    yield from evidence.conditions(outer, inner, whole=whole)


def _value_classes(group: list[Crossing], tokeniser: Tokeniser) -> list[str]:
    """Any text, and then the classes of the value's token from the widest down."""
    tokens = [token for crossing in group for token in crossing.inner]
    kind = common_class(tokens, tokeniser) if tokens else None
    classes = [f"(?:{tokeniser.patterns[name].pattern})" for name in reversed(tokeniser.lineage(kind))] if kind else []
    return ["[^<>]", *classes]
