"""Literals keep to the range that the user's own ontology gives a property."""

import pytest
from msgspec.structs import replace
from rdflib import RDF, RDFS, Graph, Namespace, URIRef

from learner.dataset.owl import read_ontology, write_ontology
from learner.dataset.record import Extraction, Record, Value

XSD = Namespace("http://www.w3.org/2001/XMLSchema#")
PROPERTY = URIRef("https://shop.example/terms#p")
OWL = """
@prefix : <https://shop.example/terms#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
:Small a rdfs:Datatype ; owl:equivalentClass xsd:float .
:A a owl:Class . :p a owl:DatatypeProperty ; rdfs:domain :A ; rdfs:range %s .
"""


def ontology_with(range, datatype=None):
    ontology = read_ontology((OWL % range).encode(), "shop.ttl")
    (slot,) = ontology.root.slots
    return replace(ontology, root=replace(ontology.root, slots=(replace(slot, datatype=datatype or slot.datatype),)))


@pytest.fixture
def graph_of(exported, monkeypatch):
    monkeypatch.setattr("rdflib.NORMALIZE_LITERALS", False)

    def graph_of(ontology, value):
        page = Extraction("p", records=[Record({"p": [value]})])
        return Graph().parse(data=exported("turtle", [page], ontology), format="turtle")

    return graph_of


@pytest.mark.parametrize(
    ("range", "datatype", "value", "lexical", "written_as"),
    [
        ("xsd:float", None, Value("1,5", typed=1.5), "1.5", XSD.float),
        ("xsd:double", "price", Value("£2", typed={"amount": 2.0, "currency": "GBP"}), "2.0", XSD.double),
        (":Small", None, Value("1,5", typed=1.5), "1.5", XSD.float),
        ("[ owl:unionOf (xsd:int xsd:double) ]", None, Value("1,5", typed=1.5), "1.5", XSD.double),
        ("xsd:date", None, Value("3 May 2021", typed="2021-05-03"), "2021-05-03", XSD.date),
        ("xsd:date", "datetime", Value("x", typed="2021-05-03T10:00:00"), "2021-05-03", XSD.date),
        ("xsd:dateTime", "date", Value("x", typed="2021-05-03"), "2021-05-03T00:00:00", XSD.dateTime),
        ("xsd:gYear", None, Value("1999"), "1999", XSD.gYear),
        ("xsd:gYear", "date", Value("x", typed="2021-05-03"), "2021", XSD.gYear),
        ("xsd:duration", None, Value("PT20M"), "PT20M", XSD.duration),
        ("xsd:unsignedByte", None, Value("255", typed=255), "255", XSD.unsignedByte),
        ("xsd:int", "decimal", Value("2.0", typed=2.0), "2", XSD.int),
        ("xsd:string", "price", Value("£2", typed={"amount": 2.0, "currency": "GBP"}), "£2", None),
        ("rdf:HTML", None, Value("a < b"), "a &lt; b", RDF.HTML),
        ("rdfs:Literal", "integer", Value("2", typed=2), "2", XSD.integer),
    ],
)
def test_a_literal_has_the_range_of_its_property(graph_of, range, datatype, value, lexical, written_as):
    (written,) = graph_of(ontology_with(range, datatype), value).objects(None, PROPERTY)
    assert (str(written), written.datatype) == (lexical, written_as)


@pytest.mark.parametrize(
    ("range", "datatype", "value"),
    [
        ("xsd:unsignedByte", None, Value("256", typed=256)),
        ("xsd:positiveInteger", None, Value("0", typed=0)),
        ("xsd:int", "decimal", Value("2.5", typed=2.5)),
        ("xsd:dateTimeStamp", None, Value("no zone", typed="2021-05-03T10:00:00")),
        ("xsd:gYear", None, Value("about 1999")),
        ("xsd:duration", None, Value("20 minutes")),
        ("xsd:date", "text", Value("2021-02-30")),
        ("xsd:float", "text", Value("cheap")),
    ],
)
def test_a_value_outside_the_range_is_kept_off_the_property(graph_of, range, datatype, value):
    graph = graph_of(ontology_with(range, datatype), value)
    assert [str(link)[-11:] for _, link, one in graph if str(one) == value.text] == ["unconverted"]
    assert (None, PROPERTY, None) not in graph


def test_a_text_gets_a_language_tag_where_the_range_asks_for_one(graph_of):
    (written,) = graph_of(ontology_with("rdf:langString"), Value("Tee")).objects(None, PROPERTY)
    assert written.language == "und"


def test_the_range_survives_saving():
    ontology = ontology_with("xsd:float")
    body = write_ontology(ontology, "turtle")
    assert (None, None, XSD.float) in Graph().parse(data=body, format="turtle")
    assert read_ontology(body, "saved.ttl") == ontology


@pytest.mark.parametrize(("range", "declared"), [("xsd:date", [XSD.date]), ("xsd:float", [])])
def test_a_range_that_owl_2_lacks_is_declared(graph_of, range, declared):
    assert list(graph_of(ontology_with(range), Value("x")).subjects(RDF.type, RDFS.Datatype)) == declared
