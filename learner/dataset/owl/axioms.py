"""Reads classes and their properties from an RDF graph's axioms, without a reasoner."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from unicodedata import normalize

from rdflib import OWL, RDF, RDFS, SKOS, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from learner.dataset.ontology import Datatype
from learner.dataset.owl.literals import INTEGERS
from learner.dataset.owl.namespaces import DATATYPE_HINT, RESERVED, XSD
from learner.dataset.owl.vocabulary import THING, Property, VocabularyClass, local_name, reachable

_SCHEMA = ("https://schema.org/", "http://schema.org/")
_DOMAINS = (RDFS.domain, *(URIRef(schema + "domainIncludes") for schema in _SCHEMA))
_RANGES = (RDFS.range, *(URIRef(schema + "rangeIncludes") for schema in _SCHEMA))
# Asked of every class, and a namespace makes its term anew each time.
_SUBCLASS, _EQUIVALENT, _INTERSECTION = RDFS.subClassOf, OWL.equivalentClass, OWL.intersectionOf
_ON_PROPERTY, _DEPRECATED, _LABELS = OWL.onProperty, OWL.deprecated, (RDFS.label, SKOS.prefLabel)
_FILLERS = (OWL.allValuesFrom, OWL.someValuesFrom, OWL.onClass, OWL.onDataRange)
_PROPERTY_TYPES = (OWL.DatatypeProperty, OWL.ObjectProperty, OWL.FunctionalProperty, RDF.Property)
_MAX_SUPERPROPERTIES = 50

_XSD: dict[Datatype, tuple[str, ...]] = {
    "integer": tuple(INTEGERS),
    "decimal": ("decimal", "float", "double"),
    "date": ("date",),
    "datetime": ("dateTime", "dateTimeStamp"),
    "boolean": ("boolean",),
    "url": ("anyURI",),
}
_SCHEMA_TYPES: dict[str, Datatype] = {
    "Text": "text", "Time": "text", "Integer": "integer", "Number": "decimal", "Float": "decimal", "Date": "date",
    "DateTime": "datetime", "Boolean": "boolean", "URL": "url",
}  # fmt: skip
_DATATYPES: dict[str, Datatype] = {
    **{XSD + name: datatype for datatype, names in _XSD.items() for name in names},
    **{schema + name: datatype for schema in _SCHEMA for name, datatype in _SCHEMA_TYPES.items()},
    **dict.fromkeys(map(str, (RDFS.Literal, RDF.langString, RDF.PlainLiteral, RDF.XMLLiteral, RDF.HTML)), "text"),
    **dict.fromkeys(map(str, (OWL.real, OWL.rational)), "decimal"),
}
_WIDER: dict[frozenset[Datatype], Datatype] = {
    frozenset({"integer", "decimal"}): "decimal",
    frozenset({"date", "datetime"}): "datetime",
}


class Axioms:
    """An index of a graph's axioms, from which `classes` lists each class with its own and inherited properties."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._table = cache(self._objects_by_subject)
        self._datatypes = set(graph.subjects(RDF.type, RDFS.Datatype))
        self._equivalents: dict[Node, list[Node]] = defaultdict(list)
        for one, other in graph.subject_objects(_EQUIVALENT):
            self._equivalents[other].append(one)
        self._superclasses = cache(self._direct_superclasses)
        self._property = cache(self._describe_property)
        self._ancestors = cache(lambda node: reachable([node], self._superclasses))
        self._unions: dict[Node, list[Node]] = defaultdict(list)
        for union in set(graph.subjects(OWL.unionOf)):
            for member in self._members(union, OWL.unionOf):
                self._unions[member].append(union)
        self._restricted: dict[Node, list[Node]] = defaultdict(list)
        for restriction, property in graph.subject_objects(OWL.onProperty):
            self._restricted[property].append(restriction)
        self._identifying = set(map(str, graph.subjects(RDF.type, OWL.InverseFunctionalProperty)))
        self._keys = {
            owner: sorted(tuple(sorted(map(str, self._items([one])))) for one in lists)
            for owner, lists in self._table(OWL.hasKey).items()
        }

        found = {one for kind in _PROPERTY_TYPES for one in graph.subjects(RDF.type, kind)}
        found |= {one for link in (*_DOMAINS, *_RANGES) for one in graph.subjects(link)} | set(self._restricted)
        annotations = set(graph.subjects(RDF.type, OWL.AnnotationProperty))
        self._properties = {one for one in found - annotations if self._is_own(one)}
        self._by_domain: dict[Node, list[Node]] = defaultdict(list)
        self._general: dict[Node, None] = {}
        for property in sorted(self._properties, key=str):
            domains = self._ends(property, _DOMAINS, _RANGES)
            for domain in domains:
                self._by_domain[domain].append(property)
            if not domains and property not in self._restricted:
                self._general[property] = None
        classes = {one for kind in (OWL.Class, RDFS.Class) for one in graph.subjects(RDF.type, kind)}
        classes |= {*self._by_domain, *graph.subjects(RDFS.subClassOf), *graph.objects(None, RDFS.subClassOf)}
        classes |= {one for pair in graph.subject_objects(OWL.equivalentClass) for one in pair}
        classes |= {one for property in self._properties for one in self._ends(property, _RANGES, _DOMAINS)}
        self._classes = {one for one in classes if self._is_own(one) and self._datatype(one) is None}

    def classes(self) -> Iterator[VocabularyClass]:
        for node in sorted(self._classes, key=str):
            lineage = self._ancestors(node)
            restrictions: dict[Node, list[Node]] = {}
            for ancestor in lineage:
                for property in self._by_domain.get(ancestor, ()):
                    restrictions.setdefault(property, [])
                for restricted in self._objects(ancestor, _ON_PROPERTY):
                    restrictions.setdefault(restricted, []).append(ancestor)
            for property in self._general:
                restrictions[property] = []
            known = (one for one in restrictions if one in self._properties)
            properties = [self._property(one, tuple(restrictions[one])) for one in known]
            name, labels = self._names(node)
            ancestors = tuple(sorted(str(one) for one in lineage[1:] if one in self._classes))
            allowed = tuple(filter(None, properties))
            yield VocabularyClass(str(node), name, allowed, labels, ancestors, self._key(lineage, allowed))

    def _key(self, lineage: list[Node], properties: tuple[Property, ...]) -> tuple[str, ...]:
        """The nearest `owl:hasKey` of data properties alone, or else an inverse functional data property."""
        keys = [key for one in lineage for key in self._keys.get(one, ())]
        keys += [(one.iri,) for one in properties if one.iri in self._identifying]
        data = {one.iri for one in properties if one.range is None} if keys else set()
        return next((key for key in keys if key and data.issuperset(key)), ())

    def _is_own(self, node: Node) -> bool:
        deprecated = any(str(flag) in ("true", "1") for flag in self._objects(node, _DEPRECATED))
        return isinstance(node, URIRef) and not str(node).startswith(RESERVED) and not deprecated

    def _objects(self, subject: Node, *links: Node) -> list[Node]:
        found = [one for link in links for one in self._table(link).get(subject, ())]
        return sorted(found, key=self._order) if len(found) > 1 else found

    def _objects_by_subject(self, link: Node) -> dict[Node, list[Node]]:
        """A predicate's objects by subject. One pass is far quicker than a query for each class."""
        table = defaultdict(list)
        for subject, one in self._graph.subject_objects(link):
            table[subject].append(one)
        return table

    def _order(self, node: Node) -> str:
        """A sort key. Blank nodes are named anew on each reading, so they are ordered by their statements."""
        if not isinstance(node, BNode):
            return str(node)
        statements = self._graph.predicate_objects(node)
        said = sorted(f"{link} {one}" for link, one in statements if not isinstance(one, BNode))
        return f" {self._graph.value(node, OWL.onProperty)} {said}"

    def _members(self, node: Node, link: Node) -> list[Node]:
        return self._items(lists) if (lists := self._objects(node, link)) else []

    def _items(self, lists: list[Node]) -> list[Node]:
        cells = reachable(lists, lambda cell: self._graph.objects(cell, RDF.rest))
        return [member for cell in cells for member in self._graph.objects(cell, RDF.first)]

    def _direct_superclasses(self, node: Node) -> list[Node]:
        """A class's superclasses and restrictions, with the unions that it is a member of."""
        unions = self._unions.get(node, ())
        return [
            *self._objects(node, _SUBCLASS, _EQUIVALENT),
            *sorted(self._members(node, _INTERSECTION), key=self._order),
            *sorted((*self._equivalents.get(node, ()), *unions), key=self._order),
        ]

    def _named(self, expressions: Iterable[Node]) -> list[Node]:
        """The classes and datatypes that the expressions are made of."""

        def parts(node: Node) -> list[Node]:
            if not isinstance(node, BNode):
                return []
            members = self._members(node, OWL.unionOf) + self._members(node, OWL.intersectionOf)
            return members + self._objects(node, OWL.onDatatype)

        return [one for one in reachable(expressions, parts) if isinstance(one, URIRef) and one not in _ANYTHING]

    def _superproperties(self, property: Node) -> list[Node]:
        return reachable([property], lambda one: self._objects(one, RDFS.subPropertyOf), _MAX_SUPERPROPERTIES)

    def _ends(self, property: Node, links: tuple[Node, ...], opposite: tuple[Node, ...]) -> list[Node]:
        """A property's domains or ranges: its own, its inverse's, or those of the nearest property above it."""
        for one in self._superproperties(property):
            inverses = (*self._graph.objects(one, OWL.inverseOf), *self._graph.subjects(OWL.inverseOf, one))
            of_inverses = (end for other in sorted(inverses, key=str) for end in self._objects(other, *opposite))
            if named := self._named(self._objects(one, *links) or of_inverses):
                return named
        return []

    def _datatype(self, node: Node) -> Datatype | None:
        """The datatype that a node names, or None if it is a class."""
        if str(node).startswith(XSD) or str(node) in _DATATYPES:
            return _DATATYPES.get(str(node), "text")
        if node in self._datatypes:
            return _widest({_DATATYPES.get(str(base), "text") for base in self._bases(node)})
        return None

    def _bases(self, datatype: Node) -> list[Node]:
        return self._named(self._objects(datatype, OWL.equivalentClass, OWL.onDatatype))

    def _describe_property(self, property: Node, restrictions: tuple[Node, ...]) -> Property | None:
        """The property under a class's restrictions on it, nearest first. None if they allow it no value."""
        graph = self._graph
        limits = {str(one) for r in restrictions for one in self._objects(r, OWL.maxCardinality, OWL.cardinality)}
        ranges = self._ends(property, _RANGES, _DOMAINS)
        for restriction in restrictions:
            # "At most one topping that is cheese" does not limit the toppings.
            qualifier = self._named(self._objects(restriction, OWL.onClass, OWL.onDataRange))
            if not qualifier or not ranges or qualifier == ranges or self._datatype(qualifier[0]):
                counts = self._objects(restriction, OWL.maxQualifiedCardinality, OWL.qualifiedCardinality)
                limits.update(map(str, counts))
        if "0" in limits:
            return None
        functional = any((one, RDF.type, OWL.FunctionalProperty) in graph for one in self._superproperties(property))
        many = False if functional or "1" in limits else None
        only = next(filter(None, (self._named(self._objects(r, OWL.allValuesFrom)) for r in restrictions)), None)
        some = self._named(one for r in restrictions for one in self._objects(r, *_FILLERS))
        values = only or ranges or some
        datatypes = {datatype for one in values if (datatype := self._datatype(one))}
        name, labels = self._names(property)
        general = property in self._general
        kinds = set(graph.objects(property, RDF.type))
        if OWL.ObjectProperty in kinds or (values and not datatypes and OWL.DatatypeProperty not in kinds):
            target = self._common_class(values) or self._common_class(ranges) or THING
            return Property(str(property), name, labels, many=many, range=target, general=general)
        datatype = _widest(datatypes)
        data_range = self._data_range(values, datatype)
        hint = str(graph.value(property, URIRef(DATATYPE_HINT)))
        datatype = _HINTED.get((datatype, hint), datatype)
        return Property(str(property), name, labels, datatype, many, general=general, data_range=data_range)

    def _data_range(self, values: list[Node], datatype: Datatype) -> str | None:
        """A data property's built-in range: of a union, the member that suits the slot. None if any literal does."""
        bases = [base for one in values if self._datatype(one) for base in self._bases(one) or [one]]
        if not all(str(one).startswith(XSD) or one in (RDF.langString, RDF.HTML, RDF.XMLLiteral) for one in bases):
            return None
        return min(map(str, bases), key=lambda one: _DATATYPES.get(one, "text") != datatype, default=None)

    def _common_class(self, classes: list[Node]) -> str | None:
        """The nearest class that covers them all. Any one of them would be the wrong class for some records."""
        named = (one for first in classes[:1] for one in self._ancestors(first) if one in self._classes)
        return next((str(one) for one in named if all(one in self._ancestors(other) for other in classes)), None)

    def _names(self, node: Node) -> tuple[str, tuple[str, ...]]:
        """The name, English if there is a choice, and the other labels."""
        labels = [one for one in self._objects(node, *_LABELS) if isinstance(one, Literal) and one.strip()]
        labels.sort(key=lambda label: ({"en": 0, None: 1}.get(label.language, 2), label.language or ""))
        names = [" ".join(normalize("NFC", label).split()) for label in labels]
        local = local_name(str(node))
        if not labels or (labels[0].language not in ("en", None) and not re.search(r"\d{3}|^[A-Z]\d+$", local)):
            names.insert(0, local)
        name, *others = dict.fromkeys(names)
        return name, tuple(others)


_ANYTHING = (OWL.Thing, RDFS.Resource)
_HINTED: dict[tuple[Datatype, str], Datatype] = {("decimal", "price"): "price", ("datetime", "date"): "date"}


def _widest(datatypes: set[Datatype]) -> Datatype:
    return next(iter(datatypes)) if len(datatypes) == 1 else _WIDER.get(frozenset(datatypes), "text")
