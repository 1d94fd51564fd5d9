"""The making of the demo project, some of whose pages are labelled by the same edits as a user's clicks."""

from collections.abc import Iterator

from django.contrib.auth.models import User
from django.db import transaction

from annotator.labelling.edits import AddLabel, Change, SetComplete, SetLink
from annotator.labelling.places import Place
from annotator.models import Page, Project, Role
from annotator.schema import Schema
from annotator.services.demo_shop import ADDRESS, contents, teas
from annotator.services.ontology.slots import add_slots
from annotator.services.pages.store import document_of, store_page
from annotator.services.runs.sources import set_source
from annotator.services.studio import annotations
from learner.utilities.html.snapshot import Snapshot

_SELECTORS = {
    "name": ".tea-name a, h1.tea-name",
    "origin": ".origin",
    "price": ".price",
    "note": ".notes li",
    "review.author": ".review .author",
    "review.comment": ".review blockquote",
}
_LABELLED = (
    "/black/", "/green/", "/oolong/", "/tea/morning-ferry", "/tea/copper-kettle", "/tea/rain-on-moss", "/tea/iron-bell",
)  # fmt: skip


@transaction.atomic
def create_demo(owner: User) -> Project:
    project = Project.objects.create(name="Demo: a tea shop", class_name="Tea", is_demo=True)
    project.memberships.create(user=owner, role=Role.OWNER)
    site = project.sites.create()
    set_source(site, "\n".join(ADDRESS + path for path in _lists()), delay=0, typed_by=owner)
    slots = add_slots(project, ", ".join(_SELECTORS))
    selectors = {slot.pk: selector for slot, selector in zip(slots, _SELECTORS.values(), strict=True)}
    for snapshot in snapshots():
        page = store_page(site, snapshot.url or "", snapshot)
        if page and page.url.removeprefix(ADDRESS) in _LABELLED:
            _label(page, selectors)
    return project


def _lists() -> list[str]:
    return list(dict.fromkeys(f"/{tea.kind.lower()}/" for tea in teas()))


def snapshots() -> Iterator[Snapshot]:
    """A list for each kind of tea, then the pages of the teas that have a description."""
    for path in (*_lists(), *(f"/tea/{tea.slug}" for tea in teas() if tea.about)):
        html = contents()[path].body.decode()
        used = {ADDRESS + one: content for one, content in contents().items() if "." in one and f'"{one}"' in html}
        yield Snapshot(html, ADDRESS + path, resources=used)


def _label(page: Page, selectors: dict[int, str]) -> None:
    document = document_of(page)
    changes: list[Change] = [
        AddLabel(slot, Place(document.number(element)))
        for slot, selector in selectors.items()
        for element in document.tree.css(selector)
    ]
    if link := document.tree.css_first(".tea-name a"):
        changes.append(SetLink("detail", (document.number(link),)))
    annotations.edit(page, 0, [*changes, SetComplete(True, tuple(Schema(page.project).attributes))])
