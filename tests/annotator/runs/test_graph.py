"""Two bookshops, labelled, learnt and run twice, as one graph in Oxigraph."""

import re
from contextlib import ExitStack

import pytest
from pyoxigraph import NamedNode, RdfFormat, Store

from annotator.labelling.edits import AddLabel, Place, SetComplete
from annotator.schema import Schema
from annotator.services import sites
from annotator.services.ontology.slots import add_slots, change_slot, delete_slot
from annotator.services.pages.store import document_of, store_page
from annotator.services.rules.keys import class_keys
from annotator.services.rules.learning import learn_version
from annotator.services.runs import lifecycle
from annotator.services.runs.sources import set_source
from annotator.services.studio import annotations
from learner import Monitor
from learner.utilities.html.snapshot import Snapshot
from tests.loopback import LoopbackSite

BOOKS = {
    "101": ("Moss", "Una Hale"),
    "102": ("Fern", "Una Hale"),
    "103": ("Slate", "Ida Pike"),
    "104": ("Reed", "Una Hale"),
    "105": ("Flint", "Ida Pike"),
}
PLACES = {"title": "h3", "isbn": "tt", "author.name": "i", "offer.price": "b"}
PRICES = [{"101": 10, "102": 20, "103": 30}, {"103": 34, "104": 12, "105": 14}]


def shelf(prices):
    rows = (
        f"<li><h3>{BOOKS[isbn][0]}</h3><tt>{isbn}</tt> by <i>{BOOKS[isbn][1]}</i> <b>£{price}.00</b></li>"
        for isbn, price in prices.items()
    )
    return f"<title>Books</title><h1>Books</h1><ul>{''.join(rows)}</ul>"


@pytest.fixture
def shops(project, user):
    slots = dict(zip(PLACES, add_slots(project, ", ".join(PLACES)), strict=True))
    change_slot(slots["offer.price"], datatype="price")
    with ExitStack() as stack:
        shops = [stack.enter_context(LoopbackSite()) for _ in PRICES]
        for site, shop, prices in zip((project.first_site, sites.add_site(project, "B")), shops, PRICES, strict=True):
            site.refresh_from_db()
            url = shop.serve("/", shelf(prices))
            page = store_page(site, url, Snapshot(shelf(prices), url))
            document = document_of(page)
            labels = [
                AddLabel(slots[slot].pk, Place(document.number(node), node.text()))
                for slot, selector in PLACES.items()
                for node in document.tree.css(selector)
            ]
            annotations.edit(page, 0, [*labels, SetComplete(True, tuple(one.pk for one in slots.values()))])
            learn_version(site, Monitor())
            set_source(site, url, delay=0, typed_by=user)
        yield shops


def test_two_runs_of_two_sites_answer_questions(project, shops, signed_in, work):
    proposed = [one.proposed for one in class_keys(Schema(project))]
    assert [slot and slot.name for slot in proposed] == ["isbn", "name", None]
    for slot in proposed[:2]:
        signed_in.post(f"/projects/{project.pk}/slots/key", {"add": slot.pk})
    store = Store()
    for graph in ("urn:x:before", "urn:x:after"):
        for site in project.sites.all():
            lifecycle.start_run(site)
        work()
        export = signed_in.get(f"/api/v1/projects/{project.pk}/data.turtle").getvalue()
        store.load(export, RdfFormat.TURTLE, to_graph=NamedNode(graph))
        shops[0].serve("/", shelf(PRICES[0] | {"101": 4}))

    def ask(query):
        rows = store.query(query, prefixes={"": "urn:roller:terms:"}, use_default_graph_as_union=True)
        return sorted(tuple(term.value for term in row) for row in rows)

    same_author = "SELECT DISTINCT ?title { [] :title 'Moss' ; :author/^:author/:title ?title }"
    assert ask(same_author) == [("Fern",), ("Moss",), ("Reed",)]
    mean = "SELECT ?g (AVG(?price) AS ?mean) { GRAPH ?g { [] :offer/:offer.price ?price } } GROUP BY ?g"
    assert ask(mean) == [("urn:x:after", "19"), ("urn:x:before", "20")]
    assert [len(ask(f"SELECT DISTINCT ?x {{ ?x a :{name} }}")) for name in ("Record", "Author")] == [5, 2]
    run = project.runs.get(number=3)  # with no key of its own, a site goes by the class's
    assert (run.added, run.changed, run.removed) == (0, 1, 0)
    own = signed_in.get(f"/api/v1/projects/{project.pk}/runs/3/records.turtle").getvalue()
    assert set(re.findall(rb"record-\w+", own)) <= set(re.findall(rb"record-\w+", export))


def test_a_runs_values_name_their_detail_page_and_its_time(project, site, run_now, signed_in):
    run = run_now()
    store, address = Store(), f"/api/v1/projects/{project.pk}/runs/{run.number}/records"
    store.load(signed_in.get(f"{address}.turtle?details=true").getvalue(), RdfFormat.TURTLE)
    query = """SELECT ?page { [] <http://www.w3.org/2002/07/owl#annotatedTarget> 'SKU-0007919' ;
        <urn:roller:annotations:page> ?page . ?page <http://purl.org/pav/retrievedOn> ?time }"""
    assert [row["page"].value for row in store.query(query)] == [f"{site.url}/item/1"]
    assert run.records.first().fetched.isoformat().encode() in signed_in.get(f"{address}.csv?details=1").getvalue()


def test_no_part_of_a_key_outlives_the_rest(project):
    first, last = add_slots(project, "first, last")
    for slot in (first, last):
        change_slot(slot, key=True)
    delete_slot(first)
    assert Schema(project).ontology().root.key == ()
