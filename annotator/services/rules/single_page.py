"""Single pages that a program hands over or names, and waits for."""

from msgspec.structs import replace

from annotator.models import Page, RuleVersion, Site
from annotator.services import network
from annotator.services.pages.store import store_page, stored_twin
from annotator.services.rules import results
from learner.dataset.page.document import Page as Document
from learner.dataset.record import Extraction
from learner.errors import RollerError
from learner.progress import Monitor
from learner.rules.live_reading import LiveReader
from learner.utilities.html.from_bytes import snapshot_from_bytes
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.urls import normalise_url, without_login


def _snapshot(html: str, url: str | None) -> Snapshot:
    # The byte-order mark outranks whatever encoding the page itself declares.
    body = html.removeprefix("\ufeff").encode("utf-8-sig", "replace")
    return snapshot_from_bytes(body, "The HTML", url=without_login(normalise_url(url)) if url else None)


def add(site: Site, html: str, url: str | None = None, name: str | None = None) -> Page:
    snapshot = _snapshot(html, url)
    page = store_page(site, name or snapshot.url or "page.html", snapshot) or stored_twin(site, snapshot)
    results.catch_up(site, Monitor())
    return page


def extract_html(version: RuleVersion, html: str, url: str | None) -> Extraction:
    if version.rule.needs_browser:
        raise RollerError(f"Rule {version.number} rests on how pages are laid out, so it needs a url and no html.")
    snapshot = _snapshot(html, url)
    document = Document.from_snapshot(snapshot, snapshot.url or "page.html")
    return version.rule.extract(document).located(document)


def extract_url(version: RuleVersion, url: str, vouched: list[str]) -> Extraction:
    """The page is loaded as the rule's examples were, or not at all: without its scripts it could pass for empty."""
    with network.site_session(version.site, url, vouched, resources=False) as session:
        found = LiveReader(version.rule, session, follows_links=False).load(url)
    return replace(found.extraction.located(found.page), page=found.page.url or url)
