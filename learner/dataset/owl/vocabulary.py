"""An OWL file's classes with their properties, from which the user picks the record on a page."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice
from typing import TypeVar

from msgspec import Struct

from learner.dataset.ontology import Datatype, Ontology, RecordClass, Slot
from learner.dataset.owl.namespaces import OWL, RDFS
from learner.dataset.record import SlotPath
from learner.errors import RollerError
from learner.utilities.tables.name_keys import key_of

THING = OWL + "Thing"
MAX_DEPTH = 4
MAX_SLOTS = 500
"""The size at which nested records stop growing. The chosen class itself always gets all its properties."""


class Property(Struct, frozen=True, omit_defaults=True):
    """An OWL property, as one class has it. `labels` are its other names, in any language."""

    iri: str
    name: str
    labels: tuple[str, ...] = ()
    datatype: Datatype = "text"
    many: bool | None = None
    range: str | None = None
    """The class of an object property's values. None for a data property."""
    general: bool = False
    """True if the file ties it to no class, so that it goes with all of them."""
    data_range: str | None = None
    """The built-in datatype of a data property's values, if the file names one."""


class VocabularyClass(Struct, frozen=True, omit_defaults=True):
    """An OWL class with its properties: its own, then the inherited, then the general ones."""

    iri: str
    name: str
    properties: tuple[Property, ...] = ()
    labels: tuple[str, ...] = ()
    ancestors: tuple[str, ...] = ()
    key: tuple[str, ...] = ()
    """The IRIs of the data properties that together identify one of its individuals."""


class Vocabulary(Struct, frozen=True, omit_defaults=True):
    """The classes of an OWL file, and the warnings from reading it."""

    classes: tuple[VocabularyClass, ...]
    warnings: tuple[str, ...] = ()
    layout: Ontology | None = None
    """For a file that Roller wrote and nobody changed since: the ontology just as it was."""
    layout_root: str | None = None

    def candidates(self) -> list[VocabularyClass]:
        """The classes that have properties, first those that add most to what they inherit."""
        sizes = {one.iri: sum(not p.general for p in one.properties) for one in self.classes}
        described = [one for one in self.classes if sizes[one.iri]] or self.classes
        return sorted(described, key=lambda one: max(map(sizes.__getitem__, one.ancestors), default=0) - sizes[one.iri])

    def suggested_root(self) -> str | None:
        """The class of which every other class with properties is a part or a superclass, if there is just one."""
        if self.layout_root:
            return self.layout_root
        classes = {one.iri: one for one in self.classes}
        described = {one.iri for one in self.candidates()}
        parts = {p.range for one in self.classes for p in one.properties if p.range != one.iri and not p.general}
        abstract = {above for one in self.classes if one.iri in described for above in one.ancestors}
        tops = described - parts - abstract
        if len(tops) != 1:
            return None
        (root,) = tops
        if any(set(classes[above].properties) == set(classes[root].properties) for above in classes[root].ancestors):
            return None
        reached = reachable([root], lambda iri: (p.range for p in classes[iri].properties if p.range in classes))
        covered = {iri for part in reached for iri in (part, *classes[part].ancestors)}
        return root if described <= covered else None

    def ontology(self, class_iri: str, slot_names: Iterable[str] = ()) -> Ontology:
        """The slots of a class. A property that goes by one of `slot_names` is given that spelling, and comes first."""
        if self.layout and class_iri == self.layout_root:
            return self.layout
        classes = {one.iri: one for one in self.classes}
        if class_iri not in classes:
            raise RollerError(f"the ontology has no class {class_iri}")
        return Ontology(_Unfolding(classes, slot_names).record_class(classes[class_iri]))


def choose_root(vocabulary: Vocabulary, slot_names: Iterable[str]) -> str | None:
    """The class that has most of these slots, the most general of equals. None if none has any, or on a tie."""
    wanted = {key_of(name) for name in slot_names}
    if vocabulary.layout and wanted <= {key_of(slot.name) for slot in vocabulary.layout.root.slots}:
        return vocabulary.layout_root
    matches = {p: _keys(p) & wanted for p in {p for one in vocabulary.classes for p in one.properties}}
    scores = {
        one.iri: (
            len({key for p in one.properties for key in matches[p]}),
            len({key for p in one.properties if not p.general for key in matches[p]}),
        )
        for one in vocabulary.classes
    }
    best = max(scores.values(), default=(0, 0))
    tied = {iri for iri, score in scores.items() if score == best and score[0]}
    if (suggested := vocabulary.suggested_root()) in tied:
        return suggested
    general = [one.iri for one in vocabulary.classes if one.iri in tied and tied.isdisjoint(one.ancestors)]
    return general[0] if len(general) == 1 else None


def local_name(iri: str) -> str:
    return re.split(r"[/#:]", iri.rstrip("/#:"))[-1]


def _keys(term: Property | VocabularyClass) -> set[str]:
    """The keys of the names that a user may give a term: "has price", "hasPrice" and "price" have the same."""
    names = (term.name, local_name(term.iri), *term.labels)
    return {key_of(spelling) for name in names for spelling in (name, re.sub(r"^has(?=[A-Z _-])", "", name))}


class _Unfolding:
    """Turns the graph of classes into a tree, breadth first, so that the size limit cuts what is farthest away."""

    def __init__(self, classes: dict[str, VocabularyClass], slot_names: Iterable[str]) -> None:
        self._classes = {THING: VocabularyClass(THING, "Thing")} | classes
        self._spellings = {key_of(name): name for name in slot_names}
        self._slots: dict[SlotPath, dict[str, Property]] = {}

    def record_class(self, root: VocabularyClass) -> RecordClass:
        queue: deque[tuple[SlotPath, VocabularyClass, tuple[str, ...]]] = deque([((), root, ())])
        size = 0
        while queue:
            path, owner, above = queue.popleft()
            named = self._named(owner)
            if path:
                ends = owner.iri in above or len(path) >= MAX_DEPTH
                named = {name: p for name, p in named.items() if not (p.range and (ends or p.general))}
                named = {name: p for name, p in named.items() if p.range not in above}
                if size + len(named) > MAX_SLOTS:
                    asked = self._spellings.values() if path[-1] in self._spellings.values() else ()
                    named = {name: p for name, p in named.items() if name in asked or (name == "name" and not p.range)}
            size += len(named)
            self._slots[path] = named
            queue += [((*path, n), self._classes[p.range], (*above, owner.iri)) for n, p in named.items() if p.range]
        return self._built(root, ())

    def _named(self, owner: VocabularyClass) -> dict[str, Property]:
        named: dict[str, Property] = {}
        # A property's own name beats another's alias.
        for exact in (True, False):
            for p in owner.properties if self._spellings else ():
                keys = ({key_of(p.name)} if exact else _keys(p)) & self._spellings.keys()
                free = [self._spellings[key] for key in sorted(keys) if self._spellings[key] not in named]
                if free and p not in named.values():
                    named[free[0]] = p
        taken = set(named.values())
        for p in owner.properties:
            if p not in taken:
                named[next(name for name in _numbered(p.name) if name not in named)] = p
        return named

    def _built(self, owner: VocabularyClass, path: SlotPath) -> RecordClass:
        named = self._slots[path]
        key = owner.key if set(owner.key) <= {p.iri for p in named.values()} else ()  # a part of a key is none
        slots = [
            Slot(name, p.iri, many=p.many, record=self._built(self._classes[p.range], (*path, name)))
            if p.range
            else Slot(name, p.iri, p.datatype, p.many, range=p.data_range, key=p.iri in key)
            for name, p in named.items()
        ]
        if all(p.range for p in named.values()) and (path or not named or "name" in self._spellings):
            # Without a data property there would be nothing to click.
            slots.insert(0, Slot(next(name for name in _numbered("name") if name not in named), RDFS + "label"))
        return RecordClass(owner.name, tuple(slots), None if owner.iri == THING else owner.iri)


def _numbered(name: str) -> Iterator[str]:
    return (f"{name} {number}" if number > 1 else name for number in count(1))


Node = TypeVar("Node")


def reachable(
    starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]], most: int | None = None
) -> list[Node]:
    """The nodes that can be reached, breadth first and each once: real hierarchies and lists have cycles."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for node in islice(order, most):
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                order.append(neighbour)
    return order
