"""A page's labels and suggestions, and an element's values, in the form in which the studio's scripts take them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from selectolax.lexbor import LexborNode

from annotator.labelling.labels import Label, Labels
from annotator.labelling.places import element_of, lineage
from annotator.labelling.suggested import FoundValue, suggestions
from annotator.schema import Schema
from learner.dataset.annotation import LinkLabels
from learner.dataset.page import embedded_json
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, source_text
from learner.dataset.page.text import attribute_text, squeezed
from learner.rules.pagers import label_of

Shown = dict[str, Any]
ValueSource = tuple[str, LexborNode, str | None]
"""What to call it, its element and its attribute."""

_LAST = ("class", "id", "style", "width", "height", "target", "rel", "srcset", "loading", "align")
"""Attributes that seldom hold a value."""


class Places:
    """A writer of locators as the browser's `Place`s. A part of a text is given by the characters before it."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._texts: dict[tuple[int, str | None], str] = {}

    def of(self, locator: Locator) -> Shown:
        place: Shown = {"node": locator.node, "attribute": locator.attribute, "quote": locator.quote}
        if locator.span:
            source = locator.node, locator.attribute
            if source not in self._texts:
                self._texts[source] = source_text(self._page.elements[locator.node], locator.attribute)
            place["before"] = len(squeezed(self._texts[source][: locator.span[0]]))
        return place


def shown_labels(labels: Labels, found: Sequence[FoundValue], schema: Schema, page: Page) -> Shown:
    places = Places(page)

    def value(label: Label) -> Shown:
        return {"slot": label.slot, "records": label.records, "place": places.of(label.locator)}

    offered = sorted(suggestions(found, labels, schema, page), key=lambda one: one.label.position)
    summary = labels.summary()
    return {
        "slots": _shown_slots(schema),
        "state": summary.state(schema),
        "labels": [value(label) | {"id": label.id} for label in labels.live(schema)],
        "suggestions": [value(one.label) | {"found": one.number, "confidence": one.confidence} for one in offered],
        "rejected": [
            {"slot": one.slot, "place": places.of(one.locator)} for one in labels.rejected if one.slot in schema.slots
        ],
        "absent": labels.absent,
        "unchecked": [slot for slot in schema.attributes if slot not in (summary.checked or ())],
        "arranged": labels.arranged,
        "links": shown_links(labels.links, page),
    }


def _shown_slots(schema: Schema) -> list[Shown]:
    return [
        {
            "id": slot.pk,
            "name": path,
            "chain": schema.path(slot.pk),
            "colour": str(slot.colour),
            "datatype": slot.datatype,
            "key": key and str(key),
        }
        for slot, path, _, key in schema.entries()
        if not slot.holds_records
    ]


def shown_links(links: LinkLabels, page: Page) -> Shown:
    def controls(*clicks: object) -> list[Shown]:
        nodes = [(one.node, page.elements[one.node]) for one in clicks if isinstance(one, Locator)]
        return [{"place": {"node": node}, "text": source_text(one, None) or label_of(one)} for node, one in nodes]

    totals = [one for one in (links.total,) if isinstance(one, Locator)]
    return {
        "next": controls(links.next),
        "detail": controls(*links.detail),
        "more": controls(links.more),
        "lists": controls(*links.lists),
        "total": [{"place": Places(page).of(one), "text": one.quote} for one in totals],
        "scroll": links.scroll,
    }


def shown_data(page: Page) -> list[Shown]:
    """The JSON in the page's scripts: for each that has any, its values' pointers and texts."""
    scripts = []
    for script in page.tree.css(embedded_json.SCRIPTS):
        leaves = embedded_json.descendants(embedded_json.document(script))
        if values := [
            (pointer, text) for pointer, leaf in leaves if pointer and (text := embedded_json.leaf_text(leaf))
        ]:
            kind = "JSON-LD" if "ld+json" in attribute_text(script, "type").lower() else "Script"
            scripts.append(
                {"node": page.number(script), "name": attribute_text(script, "id") or kind, "values": values}
            )
    return scripts


def has_data(page: Page) -> bool:
    return any(map(embedded_json.document, page.tree.css(embedded_json.SCRIPTS)))


def shown_sources(page: Page, node: int, pointer: str = "") -> list[Shown]:
    """Each value that an element offers: its text, its attributes, and those of the link or image that goes with it."""
    element = element_of(page, node)
    if embedded_json.is_pointer(pointer):
        return _offered(page, [("its text", element, pointer)])
    if node == 0:
        return _offered(page, _details(page))
    names = sorted(element.attributes, key=lambda name: name in _LAST)
    sources: list[ValueSource] = [("its text", element, None), *((f"its {name}", element, name) for name in names)]
    links = [one for one in lineage(element) if one.tag == "a"] or element.css("a[href]")
    for owner, others, attributes in (
        ("link", links, ("href", "title")),
        ("image", element.css("img"), ("src", "alt")),
    ):
        if len(others) == 1 and others[0].mem_id != element.mem_id:
            at = len(sources) - sum(name in _LAST for name in names)
            sources[at:at] = [(f"the {owner}’s {name}", others[0], name) for name in attributes]
    return _offered(page, sources)


def _details(page: Page) -> Iterator[ValueSource]:
    """The page's title and metadata, which no click can reach."""
    for element in page.tree.css("head > title, meta[content], link[rel=canonical], link[itemprop]"):
        names = (element.attrs.get(name) for name in ("property", "itemprop", "name", "rel"))
        if name := "title" if element.tag == "title" else next(filter(None, names), None):
            yield f"the page’s {name}", element, {"meta": "content", "link": "href"}.get(element.tag or "")


def _offered(page: Page, sources: Iterable[ValueSource]) -> list[Shown]:
    return [
        {"name": name, "text": text, "place": {"node": page.number(holder), "attribute": attribute}}
        for name, holder, attribute in sources
        if (text := source_text(holder, attribute))
    ]
