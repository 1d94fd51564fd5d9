"""The way from a value of a run, which has no locator, to its place on a stored copy of its page."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q

from annotator.jobs import queue
from annotator.models import Job, Page, RuleVersion, Run, Site
from annotator.services.data.record_sets import Entry
from annotator.services.rules.results import rows_of
from learner.dataset.record import Record, Value
from learner.errors import RollerError
from learner.utilities.urls import without_login


class RunCell(NamedTuple):
    """A slot of one of a run's records, and one of its values unless it has none."""

    run: Run
    entry: Entry
    slot_id: int
    value: Value | None

    @property
    def address(self) -> str:
        return address_of(self.entry, self.value)


def address_of(entry: Entry, value: Value | None) -> str:
    """The page that the value stands on. Roller 0.1 did not note that, and most are on the record's own page."""
    if value and value.origin:
        return value.origin.url
    is_from_list = not entry.detail or entry.partial or (value and any(one.origin for _, one in entry.record.walk()))
    return entry.url if is_from_list else entry.detail


def stored_pages(site_id: int, addresses: Collection[str]) -> dict[str, int]:
    """The id of the newest stored copy of each address that has one."""
    pages = Page.objects.filter(Q(url__in=addresses) | Q(name__in=addresses), site_id=site_id)
    return {address: page for page, *own in pages.values_list("id", "name", "url") for address in own}


def node_of(cell: RunCell, page_id: int) -> int | None:
    """The value's element on the stored page, in the record that the live rule finds there and that is most alike."""
    if not (cell.value and (live := cell.run.site.live_rule)):
        return None
    wanted, text = _texts(cell.run.version, cell.entry.record), cell.value.text
    found = (
        (len(wanted & _texts(live, row.record)), value.locator.node)
        for row in rows_of(live).filter(result__page=page_id)
        for path, value in row.record.walk()
        if value.locator and value.text == text and live.slot_ids[path] == cell.slot_id
    )
    return max(found, key=lambda one: one[0], default=(0, None))[1]


def _texts(version: RuleVersion, record: Record) -> set[tuple[int | None, str]]:
    return {(version.slot_ids.get(path), value.text) for path, value in record.walk()}


@transaction.atomic
def load_page(site: Site, run: Run, address: str) -> Job:
    """Adds a page of the run to the site. It came from the web, so it may be private only as the run's start was."""
    if not address.startswith(("http://", "https://")):
        raise RollerError("That record's page has no address to load it from.")
    arguments = {"urls": [without_login(address)], "render": run.version.rule.rendered, "vouched": run.vouched}
    under_way = site.jobs.filter(kind="load", state__in=Job.ACTIVE, cancel_requested=False)
    return next((job for job in under_way if job.arguments == arguments), None) or queue.start(
        site, "load", **arguments
    )
