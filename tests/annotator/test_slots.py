import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.schema import Schema
from annotator.services.ontology import slots
from learner.errors import RollerError

OWL = """
@prefix : <https://shop.example/terms#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Product a owl:Class . :Offer a owl:Class .
:name a owl:DatatypeProperty ; rdfs:domain :Product .
:offer a owl:ObjectProperty ; rdfs:domain :Product ; rdfs:range :Offer .
:seller a owl:DatatypeProperty ; rdfs:domain :Offer .
"""


def paths(project):
    return [entry.path for entry in Schema(project).entries()]


def upload(client, project, text):
    file = SimpleUploadedFile("shop.ttl", text.encode())
    return client.post(reverse("upload-ontology", args=[project.pk]), {"file": file}, follow=True).text


def test_names_as_people_type_them(project):
    slots.add_slots(project, " name ;Name,\r\n\ufeffNo. of  pages\toffer.seller,, offer.post.days,")
    assert paths(project) == ["name", "No. of pages", "offer", "offer.seller", "offer.post", "offer.post.days"]


@pytest.mark.parametrize(
    ("names", "cause"),
    [(" , ", "Type a name"), ("price, name.first", "holds text"), ("x" * 300, "too long"), ("a." * 12 + "b", "deep")],
)
def test_bad_names_add_nothing(project, names, cause):
    slots.add_slots(project, "name")
    with pytest.raises(RollerError, match=cause):
        slots.add_slots(project, names)
    assert paths(project) == ["name"]


def test_two_slots_cannot_share_a_name(project):
    _, price = slots.add_slots(project, "name, price")
    with pytest.raises(RollerError, match="already a slot called “name”"):
        slots.change_slot(price, name="Name", datatype="text", many=None)


def test_an_ontology_adds_to_the_slots_and_keeps_their_labels(signed_in, project, labeller):
    page = labeller("<b>Ka</b>")
    page.click("name", "Ka")
    upload(signed_in, project, OWL)
    project.refresh_from_db()
    root = Schema(project).ontology().root
    assert paths(project) == ["name", "offer", "offer.seller"]
    assert root.slot("name").iri == "https://shop.example/terms#name"
    assert root.slot("offer").record.iri == "https://shop.example/terms#Offer"
    assert page.records == [{"name": ["Ka"]}]


def test_among_several_classes_the_user_chooses(signed_in, project):
    two = OWL + ":Job a owl:Class . :pay a owl:DatatypeProperty ; rdfs:domain :Job ."
    assert "Choose a class" in upload(signed_in, project, two)
    assert paths(project) == []
    choice = {"iri": "https://shop.example/terms#Job", "slot": '["pay"]'}
    signed_in.post(reverse("adopt-class", args=[project.pk]), choice)
    assert paths(project) == ["pay"]


@pytest.mark.parametrize("text", ["", OWL[:-30], "%PDF-1.4"])
def test_a_broken_ontology_is_named(signed_in, project, text):
    assert "shop.ttl" in upload(signed_in, project, text).partition('role="alert"')[2][:200]
    assert paths(project) == []
