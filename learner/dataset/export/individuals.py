"""Records as OWL individuals of the user's classes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import partial
from hashlib import sha256
from typing import Any, BinaryIO
from unicodedata import normalize

from msgspec.json import encode
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from learner.dataset.export import filled_slots
from learner.dataset.ontology import Ontology, Slot
from learner.dataset.owl.literals import literal_of
from learner.dataset.owl.namespaces import XSD
from learner.dataset.owl.syntax import COMMENT, LABEL, TYPE, literal, owl, serialise, valid_iri
from learner.dataset.owl.terms import CURRENCY, DERIVED_FROM, ON_PAGE, PAGE, RETRIEVED, Terms
from learner.dataset.record import Extraction, PageVisit, Record, SlotPath, Value, walk

_INDIVIDUAL = owl("NamedIndividual")


def _write(syntax: str, extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
    terms = Terms(ontology)
    serialise(_Graph(terms, details).triples(extractions), syntax, terms.namespace, terms.properties.values(), stream)


write_turtle = partial(_write, "turtle")
write_rdf_xml = partial(_write, "rdfxml")
write_json_ld = partial(_write, "jsonld")


class _Graph:
    """The triples of an export. Of what it has written, it keeps only a hash for each single value under a key."""

    def __init__(self, terms: Terms, details: bool) -> None:
        self._terms, self._details = terms, details
        self._declared: set[NamedNode] = set()
        self._said: dict[int, int] = {}
        self._page = NamedNode(terms.namespace)
        self._origins: dict[PageVisit, NamedNode] = {}
        """With `_page`, the pages of the extraction at hand."""

    def triples(self, extractions: Iterable[Extraction]) -> Iterator[Triple]:
        yield Triple(NamedNode(self._terms.namespace + "records"), TYPE, owl("Ontology"))
        yield from self._terms.declarations()
        yield from self._terms.export_declarations()
        for extraction in extractions:
            if not extraction.records:
                continue
            identity = _digest(["url", extraction.url] if extraction.url else ["name", extraction.page])
            self._page = self._page_iri(extraction.url, identity)
            yield from self._page_described(self._page, extraction.page, extraction.fetched)
            origins = dict.fromkeys(value.origin for _, value in walk(extraction.records))
            self._origins = {one: self._page_iri(one.url, _digest(["url", one.url])) for one in origins if one}
            for origin, page in self._origins.items():
                yield from self._page_described(page, origin.url, origin.fetched)
            for individual, record in self._named(extraction.records, (), identity):
                yield from self._described(individual, record, ())

    def _page_iri(self, url: str | None, identity: str) -> NamedNode:
        return valid_iri(url or "") or NamedNode(f"{self._terms.namespace}page-{identity}")

    def _page_described(self, page: NamedNode, name: str, fetched: datetime | None) -> Iterator[Triple]:
        yield Triple(page, TYPE, _INDIVIDUAL)
        yield Triple(page, TYPE, PAGE)
        yield Triple(page, LABEL, literal(name))
        if fetched:
            yield from self._declaration(RETRIEVED, "DatatypeProperty")
            yield Triple(page, RETRIEVED, literal(fetched.isoformat(), NamedNode(XSD + "dateTime")))

    def _declaration(self, term: NamedNode, kind: str) -> Iterator[Triple]:
        if term not in self._declared:
            self._declared.add(term)
            yield Triple(term, TYPE, owl(kind))

    def _named(self, records: list[Record], path: SlotPath, owner: str) -> Iterator[tuple[NamedNode, Record]]:
        """The records with IRIs made from their key, or else their owner and text. Reordering changes neither."""
        seen: Counter[str] = Counter()
        for record in records:
            if key := self._key(record, path):
                name = _digest(["key", self._terms.classes[path].value, key])
            else:
                content = _digest(_texts(record))
                seen[content] += 1
                name = _digest([owner, content, seen[content]])
            yield NamedNode(f"{self._terms.namespace}record-{name}"), record

    def _key(self, record: Record, path: SlotPath) -> list[list[str]] | None:
        """None unless every slot of the key has values, and they converted: "n/a" identifies nothing."""
        key = []
        for slot_path in self._terms.keys[path]:
            slot, values = self._terms.slots[slot_path], record.values.get(slot_path[-1])
            if not values or any(value.problem or literal_of(value, slot) is None for value in values):
                return None
            key.append(sorted({_meaning(value, slot) for value in values}))
        return key or None

    def _source(self, value: Value) -> NamedNode:
        return self._origins[value.origin] if value.origin else self._page

    def _sources(self, record: Record, path: SlotPath) -> list[NamedNode]:
        """The pages of a record's values. A top record also comes from the page that listed it."""
        own = [value for values in record.values.values() for value in values] or [one for _, one in record.walk()]
        return list(dict.fromkeys([self._page] * (not (path and own)) + [self._source(value) for value in own]))

    def _described(self, individual: NamedNode, record: Record, prefix: SlotPath) -> Iterator[Triple]:
        terms, is_shared = self._terms, self._key(record, prefix) is not None
        yield Triple(individual, TYPE, _INDIVIDUAL)
        yield Triple(individual, TYPE, terms.classes[prefix])
        yield from (Triple(individual, DERIVED_FROM, page) for page in self._sources(record, prefix))
        for slot, values in filled_slots.attributes(record, terms.record_classes[prefix]):
            yield from self._values(individual, values, (*prefix, slot.name), is_shared)
        below: list[Triple] = []
        for slot, _, records in filled_slots.nested(record, terms.record_classes[prefix]):
            path = (*prefix, slot.name)
            for child, one in self._named(records, path, f"{individual.value} {slot.name}"):
                disagrees = is_shared and self._disagrees(individual, path, child.value)
                yield Triple(individual, (terms.alternatives if disagrees else terms.properties)[path], child)
                below += self._described(child, one, path)
        yield from below

    def _disagrees(self, individual: NamedNode, path: SlotPath, meaning: str) -> bool:
        """Whether the slot holds one value, and the individual has been given another."""
        if path not in self._terms.alternatives:
            return False
        place = hash((individual.value, self._terms.properties[path].value))
        return self._said.setdefault(place, hash(meaning)) != hash(meaning)

    def _values(self, individual: NamedNode, values: list[Value], path: SlotPath, is_shared: bool) -> Iterator[Triple]:
        terms, slot = self._terms, self._terms.slots[path]
        priced: list[tuple[Triple, str]] = []
        for value in values:
            written, currency = literal_of(value, slot), _currency(value, slot)
            disagrees = False
            if written is None:  # on the slot's own property, text would contradict its range
                triple = Triple(individual, terms.unconverted[path], literal(value.text))
            else:
                disagrees = is_shared and self._disagrees(individual, path, f"{_exact(value, slot)} {currency}")
                triple = Triple(individual, (terms.alternatives if disagrees else terms.properties)[path], written)
            yield triple
            if value.problem and written is not None:
                yield from _annotated(triple, COMMENT, literal(value.problem))
            if disagrees or self._details:
                yield from self._declaration(ON_PAGE, "AnnotationProperty")
                yield from _annotated(triple, ON_PAGE, self._source(value))
            if currency and disagrees:
                yield from _annotated(triple, CURRENCY, literal(currency))
            elif currency and written is not None:
                priced.append((triple, currency))
        currencies = dict.fromkeys(currency for _, currency in priced)
        for currency in currencies:
            yield Triple(individual, terms.currencies[path], literal(currency))
        if len(currencies) > 1 or (is_shared and path not in terms.alternatives):  # another page may add a currency
            for triple, currency in priced:
                yield from _annotated(triple, CURRENCY, literal(currency))


def _currency(value: Value, slot: Slot) -> str | None:
    return value.typed["currency"] if slot.datatype == "price" and value.typed else None


def _exact(value: Value, slot: Slot) -> str:
    """The same for values that a reasoner takes for equal, such as 9.5 and 9.50."""
    if value.typed is None:
        return value.text
    if slot.datatype in ("decimal", "price"):
        digits = format(Decimal(str(value.typed["amount"] if slot.datatype == "price" else value.typed)), "f")
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    return str(value.typed)


def _meaning(value: Value, slot: Slot) -> str:
    """A value as a key counts it: whatever its white space and the way that its accents are encoded."""
    return ascii(" ".join(normalize("NFC", f"{_exact(value, slot)} {_currency(value, slot) or ''}").split()))


def _texts(record: Record) -> list[dict[str, Any]]:
    return [
        {slot: [ascii(value.text) for value in values] for slot, values in record.values.items() if values},
        {slot: [_texts(one) for one in records] for slot, records in record.nested.items() if records},
    ]


def _digest(content: object) -> str:
    return sha256(encode(content, order="sorted")).hexdigest()[:32]


def _annotated(triple: Triple, annotation: NamedNode, note: Literal | NamedNode) -> Iterator[Triple]:
    """An annotation on an assertion: the currency of an amount, a value's page, or why it is flagged."""
    axiom = BlankNode("note" + _digest([str(triple), note.value]))
    yield Triple(axiom, TYPE, owl("Axiom"))
    yield Triple(axiom, owl("annotatedSource"), triple.subject)
    yield Triple(axiom, owl("annotatedProperty"), triple.predicate)
    yield Triple(axiom, owl("annotatedTarget"), triple.object)
    yield Triple(axiom, annotation, note)
