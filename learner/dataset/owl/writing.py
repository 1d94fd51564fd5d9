"""An ontology as OWL 2 DL axioms."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from io import BytesIO

from msgspec import to_builtins
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from learner.dataset.ontology import Ontology
from learner.dataset.owl.literals import range_of
from learner.dataset.owl.namespaces import DATATYPE_HINT, LAYOUT, RDF, RDFS, XSD
from learner.dataset.owl.syntax import TYPE, literal, owl, serialise
from learner.dataset.owl.terms import ANNOTATIONS, Terms
from learner.dataset.record import SlotPath

_ONE = literal("1", NamedNode(XSD + "nonNegativeInteger"))
_WITHIN_OWL = {
    NamedNode(RDF + "langString"): NamedNode(RDF + "PlainLiteral"),
    NamedNode(RDF + "HTML"): NamedNode(RDFS + "Literal"),
}
"""Datatypes that OWL 2 lacks and does not let a file declare, each with the nearest one that has its values."""


def written(ontology: Ontology, syntax: str) -> bytes:
    terms, stream = Terms(ontology), BytesIO()
    serialise(_triples(ontology, terms), syntax, terms.namespace, terms.properties.values(), stream)
    return stream.getvalue()


def _triples(ontology: Ontology, terms: Terms) -> Iterator[Triple]:
    document = NamedNode(terms.namespace + "ontology")
    yield Triple(document, TYPE, owl("Ontology"))
    yield Triple(document, NamedNode(LAYOUT), literal(json.dumps(to_builtins(ontology))))
    for annotation in (LAYOUT, DATATYPE_HINT):
        yield Triple(NamedNode(annotation), TYPE, owl("AnnotationProperty"))
    yield from terms.declarations()
    uses: dict[tuple[NamedNode, NamedNode], list[SlotPath]] = defaultdict(list)
    for path, property in terms.properties.items():
        if property.value not in ANNOTATIONS:
            uses[terms.classes[path[:-1]], property].append(path)
    for number, ((owner, property), paths) in enumerate(uses.items()):
        yield from _axioms(owner, property, paths, terms, number)
    keys = ((terms.classes[path], tuple(terms.properties[one] for one in key)) for path, key in terms.keys.items())
    for number, (owner, key) in enumerate(dict.fromkeys(keys)):
        if key and not any(one.value in ANNOTATIONS for one in key):  # which OWL 2 DL allows in no key
            yield from _has_key(owner, key, number)


def _has_key(owner: NamedNode, key: tuple[NamedNode, ...], number: int) -> Iterator[Triple]:
    cells = [BlankNode(f"key{number}x{at}") for at in range(len(key))]
    yield Triple(owner, owl("hasKey"), cells[0])
    for cell, property, rest in zip(cells, key, [*cells[1:], None], strict=True):
        yield Triple(cell, NamedNode(RDF + "first"), property)
        yield Triple(cell, NamedNode(RDF + "rest"), rest or NamedNode(RDF + "nil"))


def _axioms(
    owner: NamedNode, property: NamedNode, paths: list[SlotPath], terms: Terms, number: int
) -> Iterator[Triple]:
    """The axioms of a property in one class, which hold for all the slots that use it there."""
    slots = [terms.slots[path] for path in paths]
    ranges = {terms.classes.get(path) or range_of(slot) for path, slot in zip(paths, slots, strict=True)}
    anything = owl("Thing") if slots[0].record else NamedNode(RDFS + "Literal")
    values = ranges.pop() if len(ranges) == 1 else anything
    values = _WITHIN_OWL.get(values, values)
    single = all(slot.many is False for slot in slots) and max(Counter(path[:-1] for path in paths).values()) == 1
    if slots[0].datatype in ("price", "date") and not slots[0].record:
        yield Triple(property, NamedNode(DATATYPE_HINT), literal(slots[0].datatype))
    if property in terms.minted:
        yield Triple(property, NamedNode(RDFS + "domain"), owner)
        yield Triple(property, NamedNode(RDFS + "range"), values)
        if single:
            yield Triple(property, TYPE, owl("FunctionalProperty"))
        return
    # A domain or range would redefine someone else's property wherever it is used.
    limits: dict[str, NamedNode | Literal] = {"allValuesFrom": values}
    if single:
        limits["maxCardinality"] = _ONE
    for kind, value in limits.items():
        restriction = BlankNode(f"{kind}{number}")
        yield Triple(owner, NamedNode(RDFS + "subClassOf"), restriction)
        yield Triple(restriction, TYPE, owl("Restriction"))
        yield Triple(restriction, owl("onProperty"), property)
        yield Triple(restriction, owl(kind), value)
