"""Example pages, and scopes: the parts of those pages in which one record's values may stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args
from weakref import WeakKeyDictionary

from learner.dataset.annotation import Annotation
from learner.dataset.occurrences import occurrence_at
from learner.dataset.page.document import Page
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import TEXT
from learner.dataset.pinning import PinnedRecord
from learner.dataset.record import SlotPath
from learner.features.catalogue import FEATURES
from learner.features.markup import STATE
from learner.features.nearby_text import label_key
from learner.features.reading import Reading
from learner.features.tables import table_cell
from learner.learners.roller.tiers import TIE
from learner.rules.slots.assembly import Placement

PAGE = -1
"""The node of a scope that is a whole page."""
_NUMBER = re.compile(r"\d+")


_MEMOS: WeakKeyDictionary[Page, dict[str, dict[Any, Any]]] = WeakKeyDictionary()
"""What has been computed about a page whatever its labels. The studio learns from the same pages after every click."""


def _by_tag(outline: Outline) -> dict[str, list[int]]:
    nodes = defaultdict(list)
    for node, tag in enumerate(outline.tags):
        nodes[tag].append(node)
    return nodes


class ExamplePage:
    """An example page with its labels. The features of its nodes are computed on demand."""

    def __init__(self, page: Page, annotation: Annotation | None = None, records: Sequence[PinnedRecord] = ()) -> None:
        self.document, self.annotation, self.outline, self.reading = page, annotation, outline_of(page), Reading(page)
        memos = self.reading.memos = _MEMOS.setdefault(page, defaultdict(dict))
        self.marked: dict[tuple[str, str], list[int]] = memos["marked"]
        """The elements with each (feature, value) that has been searched for."""
        self._keys: dict[str, dict[int, Collection[str]]] = memos.setdefault("keys", defaultdict(dict))
        self.by_tag: dict[str, list[int]] = memos["by tag"] or _by_tag(self.outline)
        memos["by tag"] = self.by_tag
        labels = [label for record in records for _, label in record.walk()]
        self._data = {label_key(label.value.text) for label in labels}
        self.chosen = {label.chosen[:2] for label in labels}
        """Where the labelled values begin. Two slots with an equal value seldom mean the same occurrence."""
        self._values_in: dict[int, list[str]] = defaultdict(list)
        self.whole_values: set[int] = set()
        """The text nodes that hold nothing but a labelled value."""
        self.value_holders: dict[int, float] = {}
        """Nodes with labelled values in them, each with the risk that another record lacks it."""
        for record in records:
            self._weigh_holders(record)
        for label in labels:
            for occurrence in (label.chosen, *label.occurrences[:8]):
                if not occurrence.attribute:
                    self._values_in[occurrence.first].append(label.value.text)
                    self.whole_values.update(range(occurrence.first, occurrence.last + 1) if occurrence.whole else ())

    def _weigh_holders(self, record: PinnedRecord) -> None:
        """Rates a record's nodes: one is surer if it holds more slots, or an early one, which is mostly essential."""
        nodes = {slot: label.chosen.first for slot, label in record.walk()}
        ranks: dict[int, list[int]] = defaultdict(list)
        for rank, node in enumerate(nodes.values()):
            while node >= 0:
                ranks[node].append(rank)
                node = self.outline.parents[node]
        for node, held in ranks.items():
            risk = TIE * (1 - len(held) / len(nodes) + (min(held[0], 3) if len(held) == 1 else 0))
            self.value_holders[node] = min(risk, self.value_holders.get(node, risk))

    def keys(self, feature: str, node: int) -> Collection[str]:
        """The node's values for the feature, in the form in which they are compared."""
        known = self._keys[feature] if feature != "record" else {}
        if node not in known:
            values, key = FEATURES[feature].values(self.outline.nodes[node], self.reading), FEATURES[feature].key
            known[node] = tuple(map(key, values)) if key else values
        return known[node]

    def names(self, node: int) -> frozenset[str]:
        """A node's classes and like attributes, less those for a state such as "odd", and with any number as 0."""
        known = self.reading.memos["names"]
        if node not in known:
            found = self.outline.nodes[node].attributes if self.outline.tags[node] != TEXT else {}
            names = [*(found.get("class") or "").split(), *filter(None, map(found.get, ("itemprop", "data-testid")))]
            known[node] = frozenset(_NUMBER.sub("0", name) for name in names if not STATE.search(name))
        names_of_node: frozenset[str] = known[node]
        return names_of_node

    def header(self, cell: int) -> str:
        """The title of a cell's column, if its table has a row that is marked as a header."""
        titles = tuple(self.keys("column", cell))
        return titles[-1] if titles and table_cell(self.outline.nodes[cell], self.reading).marked else ""

    def columns(self, cell: int) -> range:
        return table_cell(self.outline.nodes[cell], self.reading).columns

    def same_tag_count(self, node: int) -> int:
        """How many of the parent's children have the node's tag."""
        return self.outline.ranks[node] - int(tuple(self.keys("position", node))[1])

    def texts_in(self, node: int) -> list[int]:
        """The text nodes that a reader sees in the node."""
        tags, veils = self.outline.tags, self.outline.veils
        return [one for one in range(node, self.outline.ends[node]) if tags[one] == TEXT and veils[one] == veils[node]]

    def first_text(self, node: int) -> int:
        """The first text node that a reader sees in the node, or else the node itself."""
        tags, veils, inside = self.outline.tags, self.outline.veils, range(node, self.outline.ends[node])
        return next((one for one in inside if tags[one] == TEXT and veils[one] == veils[node]), node)

    @cached_property
    def texts_by_path(self) -> dict[int, Counter[str]]:
        """How often each text stands on the page, for each path of tags."""
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for node in self.by_tag[TEXT]:
            counts[self.outline.paths[node]][self.text_of(node)] += 1
        return counts

    def text_of(self, text_node: int) -> str:
        return (self.outline.nodes[text_node].text_content or "").strip()

    def is_data(self, text: str, node: int = -1) -> bool:
        """Whether the text is a labelled value or, as it stands in the text node, overlaps one."""
        key = label_key(text)
        values = map(label_key, self._values_in.get(node, ()))
        return key in self._data or any(key in value or (value in key and len(value) > 2) for value in values)

    def values_below(self, node: int) -> tuple[str, ...]:
        return tuple(text for one in range(node, self.outline.ends[node]) for text in self._values_in.get(one, ()))

    def take_as_records(self, nodes: Collection[int]) -> None:
        self.reading.records = {self.outline.nodes[node].mem_id for node in nodes}

    def rejected(self, slot: SlotPath) -> list[tuple[int, str | None]]:
        """The (node, attribute) of each occurrence that the user has rejected for the slot."""
        rejections = self.annotation.rejected if self.annotation else ()
        occurrences = (occurrence_at(self.document, one.locator) for one in rejections if one.slot == slot)
        return [(one.first, one.attribute) for one in occurrences if one]

    def path_down(self, top: int, node: int) -> list[int]:
        """The nodes from just below `top` down to `node`."""
        depths = self.outline.depths
        return [self.outline.above(node, depth + 1) for depth in range(depths[top], depths[node])]

    def has_text(self, node: int) -> bool:
        return self.outline.tags[self.first_text(node)] == TEXT


@dataclass(eq=False)
class Scope:
    """The part of a page in which one record's values may stand, with the range of nodes for each placement."""

    page: ExamplePage
    node: int
    spans: dict[Placement, range]
    record: PinnedRecord | None
    """Its labels. With None a rule should still find something in the scope, but nothing is known to be wrong."""
    children: list[PinnedRecord] = field(default_factory=list)
    """The records of the nested level that is being learnt."""
    unsure: list[int] | None = None
    """Once children have been guessed: the sorted nodes that may hold values of further ones."""

    @classmethod
    def of_page(cls, page: ExamplePage, record: PinnedRecord | None) -> "Scope":
        everything = range(len(page.outline.nodes))
        return cls(page, PAGE, dict.fromkeys(get_args(Placement), everything), record)

    @classmethod
    def of_labels(cls, page: Page, annotation: Annotation, records: list[PinnedRecord]) -> "Scope":
        """A labelled page, with its records as children."""
        return replace(cls.of_page(ExamplePage(page, annotation, records), PinnedRecord({}, {})), children=records)

    def is_complete(self, slot: SlotPath) -> bool:
        """Whether the slot's labels here are all its values, so that every other node is a negative example."""
        annotation = self.page.annotation
        if annotation is None or slot in annotation.absent:
            return annotation is not None
        record = self.record
        is_labelled = record is not None and not record.guessed and record.lost.isdisjoint(slot[-1:])
        return is_labelled and annotation.has_all(slot)


def scopes_at(page: ExamplePage, records: dict[int, PinnedRecord | None]) -> list[Scope]:
    """A scope for each record node of a page. It reaches as far as `Owners` does when the rule runs."""
    outline, nodes, scopes = page.outline, sorted(records), []
    for at, node in enumerate(nodes):
        parent, end = outline.parents[node], outline.ends[node]
        following = nodes[at + 1] if at + 1 < len(nodes) else len(outline.nodes)
        previous = outline.ends[nodes[at - 1]] if at else 0
        spans: dict[Placement, range] = {
            "inside": range(node, end),
            "after": range(node, max(end, min(following, outline.ends[parent]))),
            "before": range(min(node, max(previous, parent + 1)), end),
        }
        scopes.append(Scope(page, node, spans, records[node]))
    return scopes


Apart = dict[str, Placement]
"""The slots whose values stand outside their record's node, each with its placement: "shared" or "column"."""
