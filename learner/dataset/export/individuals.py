"""Records as OWL individuals of the user's classes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import sha256
from typing import Any, BinaryIO

from msgspec.json import encode
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from learner.dataset.export import filled_slots
from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.owl.literals import literal_of
from learner.dataset.owl.syntax import COMMENT, LABEL, TYPE, literal, owl, serialise, valid_iri
from learner.dataset.owl.terms import CURRENCY, DERIVED_FROM, PAGE, Terms
from learner.dataset.record import Extraction, Record, SlotPath, Value

_INDIVIDUAL = owl("NamedIndividual")


def _write(syntax: str, extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
    terms = Terms(ontology)
    serialise(_triples(extractions, ontology, terms), syntax, terms.namespace, terms.properties.values(), stream)


write_turtle = partial(_write, "turtle")
write_rdf_xml = partial(_write, "rdfxml")
write_json_ld = partial(_write, "jsonld")


def _triples(extractions: Iterable[Extraction], ontology: Ontology, terms: Terms) -> Iterator[Triple]:
    yield Triple(NamedNode(terms.namespace + "records"), TYPE, owl("Ontology"))
    yield from terms.declarations()
    yield from terms.export_declarations()
    for extraction in extractions:
        if not extraction.records:
            continue
        identity = _digest(["url", extraction.url] if extraction.url else ["name", extraction.page])
        page = valid_iri(extraction.url or "") or NamedNode(f"{terms.namespace}page-{identity}")
        yield Triple(page, TYPE, _INDIVIDUAL)
        yield Triple(page, TYPE, PAGE)
        yield Triple(page, LABEL, literal(extraction.page))
        for individual, record in _named(extraction.records, identity, terms):
            yield from _described(individual, record, ontology.root, (), page, terms)


def _named(records: list[Record], owner: str, terms: Terms) -> Iterator[tuple[NamedNode, Record]]:
    """The records with IRIs made from their owner and their text. A position would change when a list is reordered."""
    seen: Counter[str] = Counter()
    for record in records:
        content = _digest(_texts(record))
        seen[content] += 1
        yield NamedNode(f"{terms.namespace}record-{_digest([owner, content, seen[content]])}"), record


def _texts(record: Record) -> list[dict[str, Any]]:
    return [
        {slot: [ascii(value.text) for value in values] for slot, values in record.values.items() if values},
        {slot: [_texts(one) for one in records] for slot, records in record.nested.items() if records},
    ]


def _digest(content: object) -> str:
    return sha256(encode(content, order="sorted")).hexdigest()[:32]


def _described(
    individual: NamedNode, record: Record, record_class: RecordClass, prefix: SlotPath, page: NamedNode, terms: Terms
) -> Iterator[Triple]:
    yield Triple(individual, TYPE, _INDIVIDUAL)
    yield Triple(individual, TYPE, terms.classes[prefix])
    yield Triple(individual, DERIVED_FROM, page)
    for slot, values in filled_slots.attributes(record, record_class):
        yield from _values(individual, values, slot, (*prefix, slot.name), terms)
    below: list[Triple] = []
    for slot, nested_class, records in filled_slots.nested(record, record_class):
        path = (*prefix, slot.name)
        for child, one in _named(records, f"{individual.value} {slot.name}", terms):
            yield Triple(individual, terms.properties[path], child)
            below += _described(child, one, nested_class, path, page, terms)
    yield from below


def _values(individual: NamedNode, values: list[Value], slot: Slot, path: SlotPath, terms: Terms) -> Iterator[Triple]:
    priced: list[tuple[Triple, str]] = []
    for value in values:
        if (written := literal_of(value, slot)) is None:
            # On the slot's own property, text would contradict its range.
            yield Triple(individual, terms.unconverted[path], literal(value.text))
        else:
            triple = Triple(individual, terms.properties[path], written)
            yield triple
            if value.problem:
                yield from _annotated(triple, COMMENT, literal(value.problem))
            if slot.datatype == "price" and value.typed and value.typed["currency"]:
                priced.append((triple, value.typed["currency"]))
    currencies = dict.fromkeys(currency for _, currency in priced)
    for currency in currencies:
        yield Triple(individual, terms.currencies[path], literal(currency))
    if len(currencies) > 1:
        for triple, currency in priced:
            yield from _annotated(triple, CURRENCY, literal(currency))


def _annotated(triple: Triple, annotation: NamedNode, note: Literal) -> Iterator[Triple]:
    """An annotation on an assertion: the currency of an amount, or why a value is flagged."""
    axiom = BlankNode("note" + _digest([str(triple), note.value]))
    yield Triple(axiom, TYPE, owl("Axiom"))
    yield Triple(axiom, owl("annotatedSource"), triple.subject)
    yield Triple(axiom, owl("annotatedProperty"), triple.predicate)
    yield Triple(axiom, owl("annotatedTarget"), triple.object)
    yield Triple(axiom, annotation, note)
