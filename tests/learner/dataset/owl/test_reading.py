from pathlib import Path

import msgspec
import pyhornedowl
import pytest
from rdflib import Graph

from learner.dataset.owl import MAX_BYTES, Vocabulary, choose_root, read_ontology, read_vocabulary
from learner.dataset.owl.vocabulary import MAX_SLOTS
from learner.errors import RollerError

SHOP = Path(__file__).with_name("shop.ttl").read_text(encoding="utf-8")
PREFIXES = SHOP.split("\n\n")[0]
NS = "https://shop.example/terms#"
BOOK = {
    "hasOffer": {"link": "url", "price": "decimal"},
    "page count": "one integer",
    "author": {"knows": {"link": "url"}, "link": "url"},
    "title": "one text",
}
RDF_XML = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#">'


def shape(record_class):
    return {
        slot.name: shape(slot.record) if slot.record else ("one " if slot.many is False else "") + slot.datatype
        for slot in record_class.slots
    }


def vocabulary_of(turtle):
    return read_vocabulary(f"{PREFIXES}\n{turtle}".encode(), "test.ttl")


def shape_of(turtle, root="A"):
    return shape(vocabulary_of(turtle).ontology(NS + root).root)


def saved_as(syntax):
    graph = Graph().parse(data=SHOP, format="turtle")
    if syntax == "owx":
        return pyhornedowl.open_ontology_from_string(graph.serialize(format="xml"), "rdf").save_to_string("owx")
    return graph.serialize(format=syntax)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("syntax", ["turtle", "nt", "xml", "pretty-xml", "json-ld", "owx"])
@pytest.mark.filterwarnings("ignore:Assertions on")
def test_every_syntax_gives_the_same_ontology(syntax, encoding):
    body = ("\n" + saved_as(syntax)).replace("\n", "\r\n").encode(encoding)
    ontology = read_ontology(body, "shop.owl")
    assert (ontology.root.iri, shape(ontology.root)) == (NS + "Book", BOOK)
    assert ontology == read_ontology(SHOP.encode(), "shop.ttl")


def test_a_vocabulary_survives_json_and_names_its_imports():
    vocabulary = read_vocabulary(SHOP.encode(), "shop.ttl")
    assert msgspec.json.decode(msgspec.json.encode(vocabulary), type=Vocabulary) == vocabulary
    (warning,) = vocabulary.warnings
    assert "https://shop.example/more was not loaded" in warning


def test_short_iris_in_owl_xml_continue_the_base():
    body = b"""<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="http://x.example/o">
        <Prefix name="" IRI="http://x.example/o/v#"/><Declaration><Class IRI="/v#A"/></Declaration></Ontology>"""
    assert read_ontology(body, "a.owx").root.iri == "http://x.example/o/v#A"


@pytest.mark.parametrize(
    ("turtle", "expected"),
    [
        (":p schema:domainIncludes :A, :B ; schema:rangeIncludes schema:Date, schema:DateTime .", {"p": "datetime"}),
        (":p schema:domainIncludes :A ; schema:rangeIncludes schema:Text, :B .", {"p": "text"}),
        (":A a owl:Class . :p a owl:DatatypeProperty .", {"p": "text"}),
        (":A rdfs:subClassOf :B . :B rdfs:subClassOf :A . :p rdfs:domain :B .", {"p": "text"}),
        (":A owl:equivalentClass [ owl:intersectionOf (:B [ owl:onProperty :p ; owl:allValuesFrom xsd:int ]) ] .",
         {"p": "integer"}),
        (":q rdfs:domain :A ; rdfs:range xsd:boolean . :p a owl:DatatypeProperty ; rdfs:subPropertyOf :q .",
         {"p": "boolean", "q": "boolean"}),
        (":p a owl:ObjectProperty ; owl:inverseOf :q . :q rdfs:domain :B ; rdfs:range :A .", {"p": {"name": "text"}}),
        (":p rdfs:domain :A ; rdfs:range [ owl:onDatatype xsd:integer ] .", {"p": "integer"}),
        (":p rdfs:domain :A . :q rdfs:domain :A . :A rdfs:subClassOf [ owl:onProperty :q ; owl:cardinality 0 ] .",
         {"p": "text"}),
        (":p rdfs:domain :A . schema:p rdfs:domain :A .", {"p": "text", "p 2": "text"}),
        (':P0012 rdfs:domain :A ; rdfs:label "Preis"@de .', {"Preis": "text"}),
    ],
)  # fmt: skip
def test_axioms_become_slots(turtle, expected):
    assert shape_of(turtle) == expected


def test_a_limit_on_one_kind_of_value_does_not_limit_the_slot():
    turtle = """:p rdfs:domain :A ; rdfs:range :B . :C rdfs:subClassOf :B .
        :A rdfs:subClassOf [ owl:onProperty :p ; owl:maxQualifiedCardinality 1 ; owl:onClass :%s ] ."""
    assert [vocabulary_of(turtle % kind).ontology(NS + "A").root.slots[0].many for kind in "BC"] == [False, None]


def test_a_dense_ontology_unfolds_to_a_bounded_tree():
    turtle = "\n".join(f":p{a}_{b} rdfs:domain :C{a} ; rdfs:range :C{b} ." for a in range(30) for b in range(30))
    assert 30 <= len(list(vocabulary_of(turtle).ontology(NS + "C0").root.attributes())) <= MAX_SLOTS + 30


def test_the_candidates_are_named_if_several_classes_could_be_the_root():
    body = (SHOP + ":runtime rdfs:domain :Film .").encode()
    with pytest.raises(RollerError, match=r"shop\.ttl: several classes .*Book.*Film"):
        read_ontology(body, "shop.ttl")


def test_the_examples_slots_choose_the_root_and_its_spellings():
    vocabulary = vocabulary_of(SHOP + ":Ebook rdfs:subClassOf :Book .")
    choices = [choose_root(vocabulary, names) for names in (["Title", "offer"], ["price"], ["link"], ["colour"])]
    assert choices == [NS + "Book", NS + "Offer", None, None]
    root = vocabulary.ontology(NS + "Book", ["pages", "offer", "Price"]).root
    assert (root.slot("pages").iri, root.slot("offer").record.slot("Price").iri) == (NS + "pages", NS + "price")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (" \n", "empty"),
        ("%PDF-1.4", "not valid Turtle"),
        (SHOP[:-20], "line 24"),
        (PREFIXES, "no class"),
        ("<html><body></body></html>", "starts with <html>"),
        (RDF_XML, "not valid XML"),
        ('<Ontology xmlns="http://www.w3.org/2002/07/owl#"><SubClassOf/></Ontology>', "not valid OWL/XML"),
        ("Prefix(:=<http://x.example/>)\nOntology()", "save the ontology as"),
        ('{"@graph": [{"@context": ["context.json"]}]}', "context.json is not loaded"),
        ('{"@context": {"@import": "context.json"}}', "context.json is not loaded"),
        ('{"a":' * 300 + "1" + "}" * 300, "nested more than"),
        (PREFIXES + ":a :b " + "<<( :a :b " * 101, "triple terms"),
        ("#" * (MAX_BYTES + 1), "10 MB"),
    ],
    ids=range(13),
)
def test_bad_files_get_a_message(body, cause):
    with pytest.raises(RollerError, match=f"^bad.owl: .*{cause}"):
        read_vocabulary(body.encode(), "bad.owl")


def test_entities_are_expanded_only_if_small_and_internal(tmp_path):
    def read(entities):
        label = '<label xmlns="http://www.w3.org/2000/01/rdf-schema#">&e9;</label>'
        body = f'<!DOCTYPE r [{entities}]>{RDF_XML}<owl:Class rdf:about="#A">{label}</owl:Class></rdf:RDF>'
        return read_ontology(body.encode(), "a.owl").root.name

    assert read('<!ENTITY e9 "Lamp">') == "Lamp"
    (outside := tmp_path / "outside.txt").write_text("Lamp")
    nested = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for entities in (f'<!ENTITY e9 SYSTEM "{outside.as_uri()}">', nested):
        with pytest.raises(RollerError, match="not valid XML"):
            read(entities)


def test_accents_are_one_however_they_are_spelt():
    turtle = ':A a owl:Class . :p a owl:DatatypeProperty ; rdfs:domain :A ; rdfs:label "cafe\u0301" .'
    assert shape_of(turtle) == {"caf\u00e9": "text"}
