import json

import pytest
from django.urls import reverse
from rdflib import Graph, URIRef, namespace

from annotator.schema import Schema
from annotator.services.ontology import files, slots
from annotator.services.ontology.merging import adopt_starter
from annotator.services.ontology.starters import STARTERS
from annotator.services.rules.learning import learn_version
from learner.dataset.owl import read_ontology
from learner.errors import RollerError
from learner.progress import Monitor

TERMS = "https://shop.example/terms#"
OWL = f"""
@prefix : <{TERMS}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Item a owl:Class . :Work rdfs:subClassOf :Item . :Book rdfs:subClassOf :Work . :Film rdfs:subClassOf :Work .
:weight a owl:DatatypeProperty ; rdfs:domain :Item ; rdfs:range xsd:float .
:title a owl:DatatypeProperty ; rdfs:domain :Work .
:isbn a owl:DatatypeProperty ; rdfs:domain :Book .
:minutes a owl:DatatypeProperty ; rdfs:domain :Film .
:author a owl:ObjectProperty ; rdfs:domain :Book ; rdfs:range :Person .
:surname a owl:DatatypeProperty ; rdfs:domain :Person . :born a owl:DatatypeProperty ; rdfs:domain :Person .
"""


def paths(project):
    return [entry.path for entry in Schema(project).entries()]


def iris(record_class):
    yield record_class.iri
    for slot in record_class.slots:
        yield slot.iri
        yield from iris(slot.record) if slot.record else ()


@pytest.mark.parametrize("format", ["turtle", "rdfxml", "jsonld"])
@pytest.mark.parametrize("name", ["product", "book", "film", "job", "event", "recipe"])
def test_a_starter_has_real_terms_and_comes_back_from_owl(signed_in, project, name, format):
    assert [iri for iri in iris(STARTERS[name].root) if URIRef(iri) not in namespace.SDO] == []
    signed_in.post(reverse("start-from", args=[project.pk]), {"starter": name})
    body = signed_in.get(reverse("export-ontology", args=[project.pk]), {"format": format}).getvalue()
    assert read_ontology(body, "saved") == STARTERS[name]


def test_an_invented_term_would_be_noticed():
    assert URIRef("https://schema.org/bookPrice") not in namespace.SDO


def test_a_starter_keeps_what_the_user_had(project, labeller):
    page = labeller("<b>7</b>")
    page.click("sku", "7")
    project.slots.update(datatype="integer")
    adopt_starter(project, STARTERS["product"])
    sku = Schema(project).ontology().root.slot("sku")
    assert (sku.datatype, sku.iri, page.records) == ("integer", "https://schema.org/sku", [{"sku": ["7"]}])


def test_a_class_offers_what_it_inherits_and_adds_only_what_is_ticked(project):
    adopted, _ = files.upload_ontology(project, "shop.ttl", OWL.encode())
    _, vocabulary = files.stored_vocabulary(project)
    (book,) = files.search_classes(vocabulary, " BOO ")
    offered = files.offered_slots(project, vocabulary, book)
    assert not adopted
    assert [(one.slot.name, one.origin) for one in offered] == [
        ("isbn", ""), ("author", ""), ("weight", "Item"), ("title", "Work"),
    ]  # fmt: skip
    for keys, cause in (([], "at least one"), (['["gone"]'], "changed meanwhile")):
        with pytest.raises(RollerError, match=cause):
            files.adopt_class(project, book.iri, keys)
    files.adopt_class(project, book.iri, [offered[3].key, offered[1].inner[1].key])
    assert sorted(paths(project)) == ["author", "author.surname", "title"]


def test_a_large_class_is_not_added_unasked(project):
    many = "".join(f":p{n} a owl:DatatypeProperty ; rdfs:domain :A ." for n in range(30))
    assert not files.upload_ontology(project, "a.ttl", (OWL.partition(":Item")[0] + many).encode())[0]
    assert paths(project) == []


def test_an_uploaded_range_reaches_the_export_until_the_property_is_another(signed_in, project, labeller):
    files.upload_ontology(project, "shop.ttl", OWL.encode())
    files.adopt_class(project, TERMS + "Book", ['["weight"]'])
    labeller("<h1>Weight</h1><b>1.5</b>").click("weight", "1.5")
    learn_version(project.first_site, Monitor())
    body = signed_in.get(reverse("download-data", args=[project.pk, "turtle"])).getvalue()
    (weight,) = Graph().parse(data=body, format="turtle").objects(None, URIRef(TERMS + "weight"))
    assert (weight.value, weight.datatype) == (1.5, namespace.XSD.float)
    slots.identify_slot(project.slots.get(), " <https://schema.org/weight> ")
    assert project.slots.values_list("iri", "range").get() == ("https://schema.org/weight", "")


@pytest.mark.parametrize("iri", ["name", "schema:name", "https://a b", "javascript:alert(1)"])
def test_what_is_no_iri_is_refused(project, iri):
    with pytest.raises(RollerError, match="not a whole IRI"):
        slots.identify_slot(slots.add_slots(project, "name")[0], iri)


def test_a_slot_moves_among_its_siblings(project):
    slots.add_slots(project, "name, offer.seller, link, offer.price")
    for name in ("price", "price", "link"):
        slots.move_slot(project.slots.get(name=name), up=True)
    assert paths(project) == ["name", "link", "offer", "offer.price", "offer.seller"]


def test_a_delete_says_what_it_takes_along(signed_in, project, labeller):
    page = labeller("<b>Ann</b><i>$1</i><u>new</u>")
    for slot, text in (("offer.seller", "Ann"), ("offer.price", "$1"), ("offer.state", "new")):
        page.click(slot, text)
    slots.delete_slot(project.slots.get(name="state"))
    along = "the nested slots “seller” and “price”, with 2 labels"
    assert f"takes along {along}" in signed_in.get(reverse("ontology", args=[project.pk])).text
    slots.delete_slot(project.slots.get(name="offer"))
    assert f"brings back {along}" in signed_in.get(reverse("ontology", args=[project.pk])).text


def adopt_book(project, *names):
    files.upload_ontology(project, "shop.ttl", OWL.encode())
    return files.adopt_class(project, TERMS + "Book", [json.dumps(name.split("."), separators=",:") for name in names])


def test_a_file_fills_in_only_what_the_user_has_not_set(project):
    _, title = slots.add_slots(project, "weight, title")
    slots.change_slot(title, datatype="url", many=True)
    slots.identify_class(project, namespace="https://mine.example/")
    assert adopt_book(project, "weight", "title") == []
    assert list(project.slots.values_list("datatype", "many")) == [("decimal", None), ("url", True)]
    for chosen in ("price", "text"):
        slots.change_slot(project.slots.get(name="weight"), datatype=chosen)
        assert adopt_book(project, "weight") == [f"“weight” keeps the type {chosen}; the ontology has decimal."]
        assert project.slots.get(name="weight").datatype == chosen
    assert project.namespace == "https://mine.example/"


def test_a_property_is_known_by_its_iri_after_a_rename(project):
    adopt_book(project, "title", "author.surname")
    for name, new in (("title", "isbn"), ("author", "writer"), ("surname", "name")):
        slots.change_slot(project.slots.get(name=name), name=new)
    slots.name_class(project, "Volume")
    slots.identify_slot(project.slots.get(name="writer"), class_name="Writer")
    assert "The property “title” is the slot “isbn”." in adopt_book(project, "title", "isbn", "author.surname")
    assert dict(project.slots.values_list("name", "iri")) == {
        "isbn": TERMS + "title", "writer": TERMS + "author", "name": TERMS + "surname", "isbn 2": TERMS + "isbn",
    }  # fmt: skip
    assert (project.class_name, project.slots.get(name="writer").class_name) == ("Volume", "Writer")


def test_a_starter_taken_again_after_a_rename_adds_nothing(project):
    adopt_starter(project, STARTERS["product"])
    slots.change_slot(project.slots.get(name="description"), name="text")
    before = Schema(project).ontology()
    adopt_starter(project, STARTERS["product"])
    assert Schema(project).ontology() == before


def test_a_change_to_a_slot_that_was_read_earlier_keeps_what_others_changed(signed_in, project):
    slots.add_slots(project, "offer.price")
    earlier, offer = project.slots.get(name="price"), project.slots.get(name="offer")
    slots.change_slot(project.slots.get(name="price"), name="cost")
    slots.change_slot(earlier, datatype="price")
    assert project.slots.values_list("name", "datatype").get(pk=earlier.pk) == ("cost", "price")
    slots.identify_slot(offer, iri=TERMS + "offer")
    form = {"iri": "", "shown-iri": "", "class_name": "Deal", "shown-class_name": "Offer"}
    signed_in.post(reverse("identify-slot", args=[project.pk, offer.pk]), form)
    assert project.slots.values_list("iri", "class_name").get(pk=offer.pk) == (TERMS + "offer", "Deal")


@pytest.mark.parametrize("view", ["change-slot", "identify-slot", "add-nested", "move-slot"])
def test_a_slot_that_was_deleted_in_another_tab_is_not_changed_unseen(signed_in, project, view):
    slots.add_slots(project, "name, offer.price")
    slots.delete_slot(offer := project.slots.get(name="offer"))
    before = list(project.slots.values())
    form = {"name": "deal", "names": "seller", "iri": TERMS + "deal", "to": "up"}
    assert "deleted meanwhile" in signed_in.post(reverse(view, args=[project.pk, offer.pk]), form, follow=True).text
    assert list(project.slots.values()) == before
