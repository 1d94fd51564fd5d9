"""A labelled record as the model for others, and a record that matches such a model."""

from dataclasses import dataclass

from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.learners.roller.guessing.counterparts import GUESS_LIMIT, LabelledNode, Match
from learner.learners.roller.scopes import Apart, ExamplePage

_STARTS = 3


def slots_of(record: PinnedRecord) -> set[SlotPath]:
    return {slot for slot, _ in record.walk()}


class ModelRecord:
    """A labelled record as the pattern for others: one node for each of its slots, in the page's order."""

    def __init__(self, page: ExamplePage, record: PinnedRecord, apart: Apart) -> None:
        labels = dict(reversed(list(record.walk())))
        nodes = [LabelledNode(page, slot, label) for slot, label in labels.items() if apart.get(slot[0]) != "column"]
        self.nodes = {one.slot: one for one in sorted(nodes, key=lambda one: one.node)}
        self.own = [slot for slot in self.nodes if slot[0] not in apart and len(slot) == 1]
        """The slots whose values are neither shared with other records nor those of nested ones."""
        self.markup = frozenset((one.slot, page.outline.paths[one.node], page.names(one.node)) for one in nodes)

    def starts(self) -> list[LabelledNode]:
        """The nodes to search from. Headings come first and optional slots last, so the middle one is the surest."""
        own = [self.nodes[slot] for slot in self.own]
        return list({one.node: one for one in (own[(len(own) - 1) // 2], *own)}.values())[:_STARTS]


@dataclass(eq=False)
class SimilarRecord:
    """The counterparts of a model's nodes in another record. The search for them started at the node `key`."""

    model: ModelRecord
    key: int
    matches: dict[SlotPath, Match]

    @property
    def cost(self) -> float:
        missing = len(self.model.nodes) - len(self.matches)
        return sum(match.cost for match in self.matches.values()) + GUESS_LIMIT * missing
