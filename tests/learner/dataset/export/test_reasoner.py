"""Exports under a real reasoner (rustdl) and a profile checker (horned-owl). Each check has a case that it fails."""

import pyhornedowl
import pytest
import rustdl
from msgspec.structs import replace
from pyhornedowl.profile import check_profile
from rdflib import Graph

from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.owl import write_ontology
from learner.dataset.owl.namespaces import RDF
from learner.dataset.record import Extraction, Record, Value


@pytest.fixture
def merged(exported, tmp_path):
    """The records together with the ontology's axioms, without which nothing could contradict them."""

    def merged(extractions, ontology, more=b""):
        graph = Graph().parse(data=exported("turtle", extractions, ontology) + more, format="turtle")
        axioms = Graph().parse(data=write_ontology(ontology, "turtle"), format="turtle")
        axioms.remove((axioms.namespace_manager.expand_curie(":ontology"), None, None))
        (graph + axioms).serialize(path := tmp_path / "merged.owl", format="xml")
        return path

    return merged


def violations(body):
    return check_profile(pyhornedowl.open_ontology_from_string(body.decode(), "rdf"), "DL").violations


def test_records_are_consistent_with_their_ontology(merged, pages, shop):
    path = str(merged(pages, shop))
    assert rustdl.is_consistent(path)
    assert len(rustdl.instances_of(path, "https://shop.example/terms#Offer")) == 2


@pytest.mark.parametrize(
    "values",
    [{"name": [Value("Lamp"), Value("Rug")]}, {"stock": [Value("1", typed=1)]}],
    ids=["two of a single slot", "out of range"],
)
def test_the_reasoner_sees_a_contradiction(merged, shop, values):
    more = b"<urn:x:lamp> a owl:NamedIndividual ; :stock 'many' ." if "stock" in values else b""
    page = Extraction("p", records=[Record(values)])
    assert not rustdl.is_consistent(str(merged([page], shop, more)))


def test_exports_are_in_owl_2_dl(exported, merged, pages, shop):
    assert violations(exported("rdfxml", pages, shop)) == []
    assert violations(write_ontology(shop, "rdfxml")) == []
    assert violations(merged(pages, shop).read_bytes()) == []


def test_one_iri_for_text_and_for_records_stays_in_owl_2_dl(exported):
    author = Slot("author", "https://schema.org/author")
    review = RecordClass("Review", (author, Slot("name", "http://www.w3.org/2000/01/rdf-schema#label")))
    ontology = Ontology(RecordClass("Book", (replace(author, record=review),)))
    page = Extraction(
        "p", records=[Record(nested={"author": [Record({"author": [Value("A")], "name": [Value("B")]})]})]
    )
    body = exported("rdfxml", [page], ontology)
    assert violations(body) == []
    assert violations(body.replace(b"urn:roller:terms:author.author", b"https://schema.org/author")) != []


@pytest.mark.parametrize("name", ["langString", "HTML", "XMLLiteral"])
def test_a_range_from_rdf_stays_in_owl_2_dl(exported, merged, name):
    ontology = Ontology(RecordClass("Book", (Slot("blurb", range=RDF + name),)))
    pages = [Extraction("p", records=[Record({"blurb": [Value("a < b")]})])]
    assert violations(write_ontology(ontology, "rdfxml")) == []
    assert violations(exported("rdfxml", pages, ontology)) == []
    assert violations(merged(pages, ontology).read_bytes()) == []


@pytest.mark.parametrize("details", [False, True])
def test_sources_that_disagree_leave_the_graph_consistent(exported, merged, library, shelves, details):
    assert rustdl.is_consistent(str(merged(shelves, library)))
    assert violations(merged(shelves, library).read_bytes()) == []
    assert violations(exported("rdfxml", shelves, library, details=details)) == []
