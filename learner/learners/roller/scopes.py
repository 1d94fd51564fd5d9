"""The stretches of the example pages in which a rule is learnt."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args
from weakref import WeakKeyDictionary

from learner.dataset.annotation import Annotation
from learner.dataset.occurrences import place_at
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


class _Known:
    """What is known of a page whatever its labels. The studio learns from the same pages after every click."""

    def __init__(self, outline: Outline) -> None:
        self.by_tag: dict[str, list[int]] = defaultdict(list)
        for node, tag in enumerate(outline.tags):
            self.by_tag[tag].append(node)
        self.marked: dict[tuple[str, str], list[int]] = {}
        """The elements with each (feature, value) that has been searched for."""
        self.keys: dict[str, dict[int, Collection[str]]] = defaultdict(dict)
        self.memos: dict[str, dict[int, Any]] = defaultdict(dict)


_KNOWN: WeakKeyDictionary[Page, _Known] = WeakKeyDictionary()


class ExamplePage:
    """An example page, with the features of its nodes as they are asked for."""

    def __init__(self, page: Page, annotation: Annotation | None = None, records: Sequence[PinnedRecord] = ()) -> None:
        self.document, self.annotation, self.outline, self.reading = page, annotation, outline_of(page), Reading(page)
        known = _KNOWN.get(page) or _KNOWN.setdefault(page, _Known(self.outline))
        self.by_tag, self.marked, self.reading.memos = known.by_tag, known.marked, known.memos
        self._keys = known.keys
        labels = [label for record in records for _, label in record.walk()]
        self._data = {label_key(label.value.text) for label in labels}
        self.chosen = {label.chosen[:2] for label in labels}
        """Where the labels begin. Two slots with one value seldom mean the same place."""
        self._values_in: dict[int, list[str]] = defaultdict(list)
        self.whole_values: set[int] = set()
        """Text nodes that are all value."""
        self.value_holders: dict[int, float] = {}
        """Nodes with labelled values in them, each with the risk that another record lacks it."""
        for record in records:
            self._weigh_holders(record)
        for label in labels:
            for place in (label.chosen, *label.places[:8]):
                if not place.attribute:
                    self._values_in[place.first].append(label.value.text)
                    self.whole_values.update(range(place.first, place.last + 1) if place.whole else ())

    def _weigh_holders(self, record: PinnedRecord) -> None:
        """The more slots a node holds, the surer it is. Of single slots, people name the essential ones first."""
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
        """The classes and attributes that say what a node is, less those for a state, and with any number as 0."""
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

    def count_of_kin(self, node: int) -> int:
        """How many of the parent's children have the node's tag."""
        return self.outline.ranks[node] - int(tuple(self.keys("position", node))[1])

    def texts_in(self, node: int) -> list[int]:
        """The text nodes that a reader sees in the node."""
        tags, veils = self.outline.tags, self.outline.veils
        return [one for one in range(node, self.outline.ends[node]) if tags[one] == TEXT and veils[one] == veils[node]]

    def first_text(self, node: int) -> int:
        """The first text node that a reader sees in the node, or else the node itself."""
        tags, veils = self.outline.tags, self.outline.veils
        inside = range(node, self.outline.ends[node])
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
        """(text node or element, attribute) for each place that the user has refused for the slot."""
        rejections = self.annotation.rejected if self.annotation else ()
        places = (place_at(self.document, one.locator) for one in rejections if one.slot == slot)
        return [(place.first, place.attribute) for place in places if place]

    def has_text(self, node: int) -> bool:
        return self.outline.tags[self.first_text(node)] == TEXT


@dataclass(eq=False)
class Scope:
    """Where one record's values may stand."""

    page: ExamplePage
    node: int
    spans: dict[Placement, range]
    record: PinnedRecord | None
    """None if nobody has labelled it: a rule should find something there, but nothing is known to be wrong."""
    children: list[PinnedRecord] = field(default_factory=list)
    """While the records nested in it are being learnt, those records."""
    unsure: list[int] | None = None
    """If further such records have been guessed, the nodes that may hold values of yet others, in order."""

    @classmethod
    def of_page(cls, page: ExamplePage, record: PinnedRecord | None) -> "Scope":
        everything = range(len(page.outline.nodes))
        return cls(page, PAGE, dict.fromkeys(get_args(Placement), everything), record)

    def is_complete(self, slot: SlotPath) -> bool:
        """Whether all that is not labelled here is known not to be a value of the slot."""
        annotation = self.page.annotation
        if annotation is None or slot in annotation.absent:
            return annotation is not None
        record = self.record
        return annotation.complete and record is not None and not record.guessed and record.lost.isdisjoint(slot[-1:])


def zones_at(page: ExamplePage, records: dict[int, PinnedRecord | None]) -> list[Scope]:
    """A scope for each record node of a page, as far as `Owners` would give nodes to that record."""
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
