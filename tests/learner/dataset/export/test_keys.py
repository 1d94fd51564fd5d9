"""Keys and provenance, asked of the export in SPARQL."""

import csv
import io

import pytest
from msgspec.structs import replace
from pyoxigraph import RdfFormat, Store

from learner.dataset.owl import read_ontology, read_vocabulary, write_ontology
from learner.dataset.record import Extraction, PageVisit, Value

PREFIXES = {
    "": "urn:roller:terms:",
    "note": "urn:roller:annotations:",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "pav": "http://purl.org/pav/",
}


@pytest.fixture
def ask(exported, library):
    def ask(pages, pattern, **options):
        store = Store()
        store.load(exported("turtle", pages, library, **options), RdfFormat.TURTLE)
        return sorted(tuple(term.value for term in row) for row in store.query(pattern, prefixes=PREFIXES))

    return ask


def test_records_with_one_key_are_one_individual(ask, shelves, book):
    assert len(ask(shelves, "SELECT ?x { ?x a :Book }")) == len(ask(shelves, "SELECT ?x { ?x a :Person }")) == 2
    later = Extraction("elsewhere", records=[book("2", "Fern", 1, "Nobody")])
    assert ask([later], "SELECT ?x { ?x a :Book }") == ask(shelves, "SELECT ?x { ?x :isbn '2' }")


def test_a_record_that_lacks_its_key_or_has_a_doubtful_one_joins_no_other(ask, book):
    doubtful = [book("", title, 1, "A") for title in "CD"]
    for record in doubtful:
        record.values["isbn"].append(Value("n/a", problem="unlike the others"))
    page = Extraction("p", records=[book("", "A", 1, "A"), book("", "B", 1, "A"), *doubtful])
    assert len(ask([page], "SELECT ?x { ?x a :Book }")) == 4


def test_a_value_that_disagrees_is_kept_with_its_page_and_currency(ask, shelves):
    prices = ask(shelves, "SELECT ?isbn ?price ?sign { ?x :isbn ?isbn ; :price ?price ; :price.currency ?sign }")
    assert prices == [("1", "9.5", "£"), ("2", "8", "£")]
    on_it = "owl:annotatedProperty :price.alternative ; owl:annotatedTarget ?price"
    others = ask(
        shelves, f"SELECT ?price ?page ?sign {{ [] {on_it} ; note:page ?page . [] {on_it} ; note:currency ?sign }}"
    )
    assert others == [("7", "https://b.example/", "€")]
    assert ask(shelves, "SELECT ?name { ?x :author.alternative/:author.name ?name }") == [("Ida Pike",)]


def test_a_value_from_a_detail_page_names_that_page(ask, shelves):
    origin = PageVisit("https://a.example/moss", shelves[1].fetched)
    record = shelves[0].records[0].mapped(lambda path, one: one if path == ("title",) else replace(one, origin=origin))
    pages = [replace(shelves[0], records=[record])]
    sources = "SELECT ?page ?at {{ ?x a {} ; prov:wasDerivedFrom ?page . ?page pav:retrievedOn ?at }}"
    assert ask(pages, sources.format(":Person")) == [(origin.url, "2026-01-02T00:00:00Z")]
    assert [page for page, _ in ask(pages, sources.format(":Book"))] == ["https://a.example/", origin.url]
    own = dict(ask(pages, "SELECT ?text ?page { [] owl:annotatedTarget ?text ; note:page ?page }", details=True))
    assert (own["Moss"], own["1"]) == ("https://a.example/", origin.url)


def test_a_table_has_the_time_only_if_asked(exported, shelves, library):
    def first_row(**options):
        return next(csv.DictReader(io.StringIO(exported("csv", shelves, library, **options).decode("utf-8-sig"))))

    assert first_row(details=True) == first_row() | {"fetched": "2026-01-01T00:00:00+00:00"}
    assert all(exported(format, shelves, library, details=True) for format in ("xlsx", "parquet", "json"))


@pytest.mark.parametrize(
    ("axioms", "key"),
    [
        (":Book owl:hasKey (:isbn :edition) .", {"isbn", "edition"}),
        (":Book rdfs:subClassOf :Work . :Work owl:hasKey (:isbn) .", {"isbn"}),
        (":isbn a owl:InverseFunctionalProperty .", {"isbn"}),
        (":Book owl:hasKey (:edition :author) .", set()),
    ],
)
def test_a_key_is_read_from_owl(axioms, key):
    turtle = f"""@prefix : <urn:x:> . @prefix owl: <{PREFIXES["owl"]}> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :isbn a owl:DatatypeProperty ; rdfs:domain :Book . :edition a owl:DatatypeProperty ; rdfs:domain :Book .
        :author a owl:ObjectProperty ; rdfs:domain :Book . {axioms}"""
    ontology = read_vocabulary(turtle.encode(), "books.ttl").ontology("urn:x:Book")
    assert {slot.name for slot in ontology.root.key} == key


def test_a_key_is_written_as_an_axiom(library):
    edited = write_ontology(library, "turtle").replace(b"annotations:layout", b"annotations:other")
    root = read_ontology(edited, "books.ttl").root
    assert [one.name for one in (*root.key, *root.slot("author").record.key)] == ["isbn", "name"]
