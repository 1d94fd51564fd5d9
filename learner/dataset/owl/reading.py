"""From an ontology file to its vocabulary."""

from contextlib import suppress

import msgspec
from rdflib import OWL, Graph, URIRef

from learner.dataset.ontology import Ontology
from learner.dataset.owl.axioms import Axioms
from learner.dataset.owl.namespaces import LAYOUT
from learner.dataset.owl.parsing import parsed
from learner.dataset.owl.terms import Terms
from learner.dataset.owl.vocabulary import Vocabulary, VocabularyClass
from learner.dataset.owl.writing import written
from learner.errors import RollerError

MAX_ENTRIES = 500_000
"""The most properties and ancestors of all classes together. Inheritance can square a file's size."""


def read(body: bytes, name: str) -> Vocabulary:
    graph = parsed(body, name)
    classes = _classes(graph, name)
    if not classes:
        raise RollerError(f"{name}: the ontology has no class")
    warnings = tuple(
        f"{name}: the import {iri} was not loaded; to use its terms, merge it into the file"
        for iri in sorted(set(map(str, graph.objects(None, OWL.imports))))
    )
    layout = _layout(graph, classes, name)
    return Vocabulary(classes, warnings, layout, Terms(layout).classes[()].value if layout else None)


def _classes(graph: Graph, name: str) -> tuple[VocabularyClass, ...]:
    classes, entries = [], 0
    for one in Axioms(graph).classes():
        classes.append(one)
        entries += len(one.properties) + len(one.ancestors)
        if entries > MAX_ENTRIES:
            raise RollerError(
                f"{name}: the classes inherit more than {MAX_ENTRIES:,} properties and superclasses in all; "
                "save the part that you need as a file of its own"
            )
    return tuple(sorted(classes, key=lambda one: one.name.casefold()))


def _layout(graph: Graph, classes: tuple[VocabularyClass, ...], name: str) -> Ontology | None:
    """The ontology that Roller wrote this file from, unless the axioms have been edited: then they count."""
    for stored in graph.objects(None, URIRef(LAYOUT)):
        with suppress(msgspec.DecodeError, RecursionError, RollerError):
            layout = msgspec.json.decode(str(stored), type=Ontology)
            if _classes(parsed(written(layout, "turtle"), name), name) == classes:
                return layout
    return None
