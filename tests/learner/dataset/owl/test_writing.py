from typing import get_args

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from learner.dataset.ontology import Datatype, Ontology, RecordClass, Slot
from learner.dataset.owl import read_ontology, write_ontology
from learner.errors import RollerError

names = st.sampled_from(["name", "unit price", "unit_price", "名前"]) | st.text(min_size=1, max_size=5)
iris = st.sampled_from([None, None, "https://schema.org/a", "urn:x:b", "http://www.w3.org/2000/01/rdf-schema#label"])
many = st.sampled_from([None, True, False])


def classes(depth):
    slots = st.builds(Slot, names, iris, st.sampled_from(get_args(Datatype)), many, st.none())
    if depth:
        slots |= st.builds(Slot, names, iris, st.just("text"), many, classes(depth - 1))
    return st.builds(RecordClass, names, st.lists(slots, max_size=4, unique_by=lambda slot: slot.name).map(tuple), iris)


@pytest.mark.parametrize("format", ["turtle", "rdfxml", "jsonld"])
@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.builds(Ontology, classes(2), st.sampled_from(["urn:roller:terms:", "https://x.example/terms"])))
def test_an_ontology_reads_back_equal(format, ontology):
    assert read_ontology(write_ontology(ontology, format), "written") == ontology


def test_an_edit_to_the_axioms_wins_over_the_stored_layout():
    offer = RecordClass("Offer", (Slot("price", datatype="price"), Slot("until", datatype="date", many=False)))
    slots = Slot("name", "https://schema.org/name", many=False), Slot("offer", record=offer)
    body = write_ontology(Ontology(RecordClass("Product", slots)), "turtle")
    edited = body + b":stock a owl:DatatypeProperty ; rdfs:domain :Product ; rdfs:range xsd:integer ."
    assert {path: (slot.datatype, slot.many) for path, slot in read_ontology(edited, "edited").root.attributes()} == {
        ("name",): ("text", False),
        ("stock",): ("integer", None),
        ("offer", "price"): ("price", None),
        ("offer", "until"): ("date", False),
    }


@pytest.mark.parametrize("ontology", [Ontology(RecordClass("A", iri="no iri")), Ontology(RecordClass("A"), "no iri")])
def test_a_broken_iri_is_named(ontology):
    with pytest.raises(RollerError, match="'no iri' is not an IRI"):
        write_ontology(ontology, "turtle")
