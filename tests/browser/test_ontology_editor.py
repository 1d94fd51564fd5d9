from playwright.sync_api import expect

from learner.dataset.owl import read_ontology
from tests.browser.accessibility import serious_findings

OWL = """
@prefix : <https://shop.example/terms#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Book rdfs:subClassOf :Work . :Film rdfs:subClassOf :Work .
:title a owl:DatatypeProperty ; rdfs:domain :Work . :isbn a owl:DatatypeProperty ; rdfs:domain :Book .
:minutes a owl:DatatypeProperty ; rdfs:domain :Film . :surname a owl:DatatypeProperty ; rdfs:domain :Person .
:author a owl:ObjectProperty ; rdfs:domain :Book ; rdfs:range :Person .
"""


def saved(user, action):
    """Returns once the screen shows the server's answer."""
    action()
    user.tab.locator("#slots:not([data-saving])").wait_for()


def exported(user):
    user.press("Export as OWL")
    root = read_ontology(user.download("OWL (RDF/XML)"), "slots.owl").root
    user.tab.keyboard.press("Escape")
    return root


def test_a_starter_is_edited_and_exported(user):
    tab = user.tab
    user.open_project("slots")
    with tab.expect_navigation():
        user.press("Product")
    tab.get_by_label("Name of brand").fill("maker")
    saved(user, lambda: tab.keyboard.press("Tab"))
    saved(user, lambda: tab.get_by_label("Type of sku").select_option("integer"))
    saved(user, lambda: tab.get_by_label("How many values of image").select_option("many"))
    saved(user, lambda: user.press("Delete description"))
    user.press("More about maker")
    saved(user, lambda: user.press("Move up"))
    user.press("More about offer")
    assert serious_findings(tab) == []
    tab.get_by_label("New slots in offer").fill("seller")
    saved(user, lambda: user.press("Add"))
    user.press("More about offer.seller")
    for iri in ("seller", "https://schema.org/seller"):
        tab.get_by_role("textbox", name="IRI of the property").fill(iri)
        saved(user, lambda: user.press("Save"))
        if iri == "seller":
            expect(tab.get_by_role("alert")).to_contain_text("not a whole IRI")
    expect(tab.get_by_role("alert")).to_have_count(0)
    user.press("More about the class")
    tab.get_by_label("IRI of the class").fill("https://schema.org/Car")
    saved(user, lambda: user.press("Save"))

    root = exported(user)
    assert [slot.name for slot in root.slots] == ["maker", "name", "sku", "image", "link", "offer"]
    assert (root.iri, root.slot("maker").iri) == ("https://schema.org/Car", "https://schema.org/brand")
    assert (root.slot("sku").datatype, root.slot("image").many) == ("integer", True)
    assert root.slot("offer").record.slot("seller").iri == "https://schema.org/seller"


def test_a_delete_says_what_it_takes_along_and_is_undone(user):
    tab = user.tab
    user.open_demo("slots")
    user.press("Delete review")
    expect(tab.get_by_role("alertdialog")).to_contain_text("“author” and “comment”, with 16 labels")
    assert serious_findings(tab) == []
    user.press("Keep")
    expect(tab.get_by_role("alertdialog")).to_have_count(0)
    user.press("Delete review")
    saved(user, lambda: user.press("Delete"))
    expect(tab.get_by_label("Name of review.author")).to_have_count(0)
    user.press("Restore review")
    expect(tab.locator(".slot-row", has=tab.get_by_label("Name of review.author"))).to_contain_text("8")


def test_a_class_and_its_properties_are_picked_from_a_file(user):
    tab = user.tab
    user.open_project("slots")
    tab.locator("[name=file]").set_input_files({"name": "works.ttl", "mimeType": "", "buffer": OWL.encode()})
    tab.wait_for_url("**/classes")
    tab.get_by_label("Search the classes").fill("boo")
    expect(tab.locator("#classes a")).to_have_count(1)
    tab.locator("#classes a").click()
    expect(tab.get_by_role("checkbox", name="title text from Work")).to_be_checked()
    tab.get_by_role("checkbox", name="isbn").uncheck()
    tab.get_by_text("Person records").click()
    tab.get_by_role("checkbox", name="surname").check()
    assert serious_findings(tab) == []
    user.press("Add the ticked as slots")
    assert sorted(path for path, _ in exported(user).attributes()) == [("author", "surname"), ("title",)]
