"""From an empty project to exported triples, by real clicks, on a site that scripts build."""

import csv
import json

import pytest
from playwright.sync_api import expect
from rdflib import RDF, Graph, Namespace, URIRef
from rdflib.compare import isomorphic

from learner.rules.rule_file import decode_rule
from tests.loopback import RED_SQUARE, LoopbackSite
from tests.running_app import eventually

SHOP = Namespace("https://shop.example/terms#")
ONTOLOGY = f"""
@prefix : <{SHOP}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Product a owl:Class . :Offer a owl:Class .
:name a owl:DatatypeProperty ; rdfs:domain :Product .
:offer a owl:ObjectProperty ; rdfs:domain :Product ; rdfs:range :Offer .
:seller a owl:DatatypeProperty ; rdfs:domain :Offer .
:cost a owl:DatatypeProperty ; rdfs:domain :Offer .
"""
SHELVES = {
    "kitchen": {"Kettle": {"Ann & Co": "$9", "Bo": "$11"}, "Whisk": {"Cy": "$3"}},
    "study": {"Lamp": {"Di": "$20"}, "Desk": {"Ed": "$90", "Flo": "$85"}},
    "garden": {"Rake": {"Gus": "$14"}, "Hose": {"Hal": "$7", "Ida": "$8", "Jo": "$6"}, "Pot": {"Kit": "$2"}},
}
SHELL = """<!doctype html><title>Shop</title><link rel=stylesheet href=/shop.css>
<h1><img src=/logo.svg> The shop</h1><main></main><script src=/shop.js></script>"""
SCRIPT = """fetch(location.pathname + ".json").then((answer) => answer.json()).then((shelf) => {
  document.querySelector("main").innerHTML = Object.entries(shelf).map(([name, offers]) =>
    `<article><h2>${name}</h2><ul>${Object.entries(offers).map(([seller, cost]) =>
      `<li><span class=seller>${seller}</span> asks <b class=cost>${cost}</b>`).join("")}</ul></article>`).join("");
});"""


@pytest.fixture
def shop():
    with LoopbackSite() as site:
        site.serve("/shop.js", SCRIPT, "text/javascript")
        site.serve("/shop.css", "h2 { color: rgb(0, 100, 0) }", "text/css")
        site.serve("/logo.svg", RED_SQUARE, "image/svg+xml")
        for name, shelf in SHELVES.items():
            site.serve(f"/{name}", SHELL)
            site.serve(f"/{name}.json", json.dumps(shelf), "application/json")
        yield site


def label_all(user):
    for slot, selector in (("name", "h2"), ("offer.seller", ".seller"), ("offer.cost", ".cost")):
        user.settle()
        user.label(slot, *user.page.locator(selector).all())


def test_from_nothing_to_triples(user, shop):
    tab = user.tab
    tab.goto("/")
    user.press("Start from slots or an ontology")
    tab.get_by_label("Name").fill("Shop")
    user.press("Create project")
    tab.locator("[name=file]").set_input_files({"name": "shop.ttl", "mimeType": "", "buffer": ONTOLOGY.encode()})
    expect(tab.get_by_label("Name of offer.seller")).to_be_visible()

    user.go("Pages")
    tab.get_by_label("Addresses, one a line").fill("\n".join(f"{shop.url}/{name}" for name in ("gone", *SHELVES)))
    user.press("Load pages")
    expect(tab.locator("#jobs")).to_contain_text("Added 3 pages. 1 could not be loaded.")
    expect(tab.locator(".problems")).to_contain_text("404")
    user.press("Dismiss")
    asked = len(shop.requests)

    tab.get_by_role("link", name="Next: label").click()
    expect(user.page.locator("h2").first).to_have_css("color", "rgb(0, 100, 0)")
    expect(user.page.locator("img")).to_have_js_property("naturalWidth", 40)
    user.point_at(user.page.locator("h2").first)
    assert eventually(tab.locator(".box.hover").bounding_box) == pytest.approx(
        user.page.locator("h2").first.bounding_box(), abs=1
    )
    user.label("name", user.page.locator("h1"))
    tab.get_by_role("button", name="Remove The shop").click()
    label_all(user)
    assert user.records()[1][0] == "Whisk"
    user.press("Mark page complete")
    user.press("Learn")
    tab.get_by_role("link", name="See the scores").click()
    expect(tab.locator("#scores")).to_contain_text("No score yet")

    user.go("Label")
    tab.locator(".page-list").get_by_role("link", name="/study").click()
    tab.wait_for_url("**/label/*/")
    expect(user.page.locator("h2").first).to_have_text("Lamp")
    label_all(user)
    user.press("Mark page complete")
    user.settle()
    user.go("Scores")
    expect(tab.locator("#scores").get_by_role("row", name="offer.cost")).to_contain_text("1.00 6 of 6")
    expect(tab.locator(".heading")).to_contain_text("7 records")

    user.go("Rule")
    expect(tab.locator(".explanation", has_text="offer.seller").last).to_contain_text("seller")
    assert decode_rule(user.download("Download rule")).rendered

    user.go("Data")
    csv_file = user.download("Download CSV")
    user.press("Other formats")
    graph = Graph().parse(data=user.download("OWL (Turtle)"), format="turtle")
    exported = {}
    for product in graph.subjects(RDF.type, SHOP.Product):
        (shelf,) = (name for name in SHELVES if (product, None, URIRef(f"{shop.url}/{name}")) in graph)
        offers = [offer for offer in graph.objects(product, SHOP.offer) if (offer, RDF.type, SHOP.Offer) in graph]
        exported.setdefault(shelf, {})[str(graph.value(product, SHOP.name))] = {
            str(graph.value(offer, SHOP.seller)): str(graph.value(offer, SHOP.cost)) for offer in offers
        }
    assert exported == SHELVES
    assert isomorphic(graph, Graph().parse(data=user.download("OWL (RDF/XML)"), format="xml"))
    assert isomorphic(graph, Graph().parse(data=user.download("OWL (JSON-LD)"), format="json-ld"))
    assert len(list(csv.DictReader(csv_file.decode("utf-8-sig").splitlines()))) == 11
    assert json.loads(user.download("JSON"))[2]["records"][2]["name"] == ["Pot"]
    assert len(shop.requests) == asked
