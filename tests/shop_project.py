"""Teaches a project the invented shop."""

from annotator.labelling.edits import AddLabel, Place, SetComplete, SetLink
from annotator.services.ontology.slots import add_slots
from annotator.services.pages.store import document_of, store_page
from annotator.services.rules.learning import learn_version
from annotator.services.studio import annotations
from benchmarks import shop
from learner import Monitor
from learner.utilities.html.snapshot import Snapshot


def teach(project, url, site=None, rendered=False):
    """Labels the first list page, with its links, and three detail pages; then learns."""
    site = site or project.first_site
    slots = {slot.name: slot.pk for slot in add_slots(project, "name, price, code, maker")}

    def label(path, html, places, **links):
        page = store_page(site, url + path, Snapshot(html, url + path, rendered))
        document = document_of(page)
        edits = [
            AddLabel(slots[slot], Place(document.number(node), node.text()))
            for slot, selector in places.items()
            for node in document.tree.css(selector)
        ]
        edits += [SetLink(kind, (document.number(document.tree.css_first(at)),)) for kind, at in links.items()]
        annotations.edit(page, 0, [*edits, SetComplete(True, tuple(slots.values()))])

    label("/list/1", shop.list_page(1, 2), {"name": "h3 a", "price": ".price"}, next=".pager a", detail="h3 a")
    places = {"name": "h1", "price": ".buy b", "code": "dd:first-of-type", "maker": "dd:last-of-type"}
    for number in (1, 2, 3):
        label(f"/item/{number}", shop.detail_page(number), places)
    learn_version(site, Monitor())
    return slots
