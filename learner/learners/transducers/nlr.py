"""NLR: nested left-right wrappers (Kushmerick, Artificial Intelligence 118, 2000).

A value is found by two literal strings. The candidates for the left delimiter are the suffixes of the text before the
values, those for the right one the prefixes of the text after them, and the slot whose delimiter comes first is read
next. It departs from the paper in that
- a left delimiter belongs to a transition of the skeleton, not to a slot;
- where no candidate is valid on every example, the paper gives up and this takes the one that does best;
- a delimiter may be required to touch text, so that an empty cell does not pass for a value;
- candidates end at a token, or where the examples stop agreeing.
"""

from collections.abc import Iterator

from learner.learners.transducers.context import Crossing, common_start, literal
from learner.learners.transducers.evidence import Evidence
from learner.learners.transducers.learner import TransducerLearner
from learner.rules.transducer.condition import Condition


class NlrLearner(TransducerLearner):
    """A transducer learner whose conditions are literal delimiters."""

    def learn_conditions(self, evidence: Evidence) -> list[Condition]:
        return evidence.best(_delimiters(evidence))


def _delimiters(evidence: Evidence) -> Iterator[Condition]:
    step = -1 if evidence.entering else 1

    def outwards(crossing: Crossing, length: int) -> str:
        return "".join(token.text[::step] for token in crossing.outer[:length])

    for inner in ("", "[^<>]"):
        for length in evidence.lengths():
            if shared := common_start([outwards(crossing, length) for crossing in evidence.crossings]):
                yield from evidence.conditions([literal(shared[::step])], inner)
    for length in evidence.lengths():
        for group in evidence.groups(lambda crossing: outwards(crossing, length), 2):  # noqa: B023
            yield from evidence.conditions([literal(outwards(group[0], length)[::step])])
