from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from rdflib import OWL, PROV, RDF, Graph, Literal, Namespace, URIRef
from rdflib.compare import isomorphic

from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.record import Extraction, Record, Value
from learner.errors import RollerError

SHOP = Namespace("https://shop.example/terms#")
SDO = Namespace("https://schema.org/")
SYNTAXES = {"turtle": "turtle", "rdfxml": "xml", "jsonld": "json-ld"}

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")


@pytest.fixture
def graph_of(exported):
    def graph_of(extractions, ontology=None):
        first, *others = (
            Graph().parse(data=exported(format, extractions, ontology), format=parser)
            for format, parser in SYNTAXES.items()
        )
        assert all(isomorphic(first, other) for other in others)
        return first

    return graph_of


def test_records_are_individuals_of_the_users_classes(graph_of, pages, shop):
    graph = graph_of(pages, shop)
    kettle, lamp = (graph.value(None, SDO.name, Literal(name)) for name in ("Kettle", "Lamp"))
    assert set(graph.objects(kettle, RDF.type)) == {SDO.Product, OWL.NamedIndividual}
    assert graph.value(kettle, PROV.wasDerivedFrom) == URIRef("https://shop.example/1")
    values = [graph.value(kettle, SHOP[slot]).toPython() for slot in ("stock", "weight", "added", "new")]
    assert values == [-3, Decimal("0.12345678901234567891"), datetime(2020, 3, 5), False]
    ann = graph.value(None, SHOP["offer.seller"], Literal("Ann & Co"))
    assert (kettle, SHOP.offer, ann) in graph
    assert graph.value(ann, SHOP["offer.price"]).toPython() == Decimal("9.5")
    assert graph.value(ann, SHOP["offer.price.currency"]) == Literal("$")
    assert graph.value(lamp, SHOP.stock) is None
    assert graph.value(lamp, SHOP["stock.unconverted"]) == Literal("many")


def test_prices_in_several_currencies_keep_their_own(graph_of, pages, shop):
    graph = graph_of(pages, shop)
    tagged = graph.subject_objects(URIRef("urn:roller:annotations:currency"))
    assert {str(sign): graph.value(axiom, OWL.annotatedTarget).toPython() for axiom, sign in tagged} == {"€": 8, "£": 7}


def test_an_iri_follows_its_page_and_record_and_no_other(graph_of, shop):
    def iris(page, url, *names):
        graph = graph_of([Extraction(page, url, [Record({"name": [Value(name)]}) for name in names])], shop)
        return set(graph.subjects(SDO.name, Literal("Lamp")))

    assert iris("a.html", "https://x.example/", "Lamp") == iris("./a.html", "https://x.example/", "Rug", "Lamp")
    assert len(iris("a.html", None, "Lamp", "Lamp")) == 2
    places = [("a b", None), ("a%20b", None), ("a_b", None), ("a b", "http://x/a b"), ("a b", "http://x/a%20b")]
    assert len({iri for place in places for iri in iris(*place, "Lamp")}) == len(places)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(slot=st.text(max_size=6), text=st.text(), url=st.text(max_size=12).map("http://x.example/".__add__))
@example(slot="1 €/kg.", text=' "]]><a b="&amp;">\\ \r\n\x00\x85\u2028 ', url='http://[x/<a> "b"%')
@example(slot="名前", text=" ", url="not a url")
def test_any_text_gives_one_sound_graph(graph_of, slot, text, url):
    graph = graph_of([Extraction(text, url, [Record({slot: [Value(text)]})])])
    (value,) = graph.objects(None, graph.value(None, RDF.type, OWL.DatatypeProperty))
    assert str(value) == text or not text.isprintable()


def test_a_property_that_rdfxml_cannot_name_is_refused(exported):
    ontology = Ontology(RecordClass("A", (Slot("a", iri="https://x.example/123"),)))
    with pytest.raises(RollerError, match="choose Turtle"):
        exported("rdfxml", [], ontology)
