"""The first look at a site: it loads a few pages from the start address, and keeps guesses of their labels."""

from django.template.defaultfilters import pluralize
from msgspec.structs import replace

from annotator.models import Job, Page, Site
from annotator.services import network
from annotator.services.pages.store import documents
from annotator.services.runs.sources import crawl_options
from annotator.services.site_steps import inputs_of
from annotator.services.studio import guesses
from annotator.tasks.intake import Intake
from learner.dataset.browsing.session import SiteSession
from learner.dataset.page.document import Page as Document
from learner.errors import RollerError
from learner.feeds.crawling.inputs import expanded
from learner.feeds.crawling.sitemaps import first_pages
from learner.feeds.surveying import survey
from learner.learners.proposing import Guess
from learner.learners.proposing.cells import spread
from learner.progress import Monitor, Stage
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.web.responses import NotAPage

MOST_PAGES = 12
"""Of several addresses or files, those that a guess is made from."""
_DELAY = 0.25
"""Seconds between pages, at most. They are about ten, and a person is waiting."""


def run(job: Job, monitor: Monitor) -> str:
    site, intake = job.site, Intake(job, monitor)
    urls = site.urls[:MOST_PAGES]
    if len(urls) == 1:
        url = next(expanded(urls[0], next(iter(inputs_of(site)), {})))
        with network.site_session(site, url, site.vouched) as session:
            try:
                return _look_round(site, session, url, intake, monitor)
            except NotAPage:
                listed = [one for one in first_pages(session.loader.client, url) if one in session.site]
                if not (urls := spread(listed, MOST_PAGES)):
                    raise
    intake.fetch(urls, site.vouched, Stage(monitor, 0, 0.8))
    if not site.pages.exists():
        raise RollerError("No page could be loaded.")
    return guess_stored_pages(site, Stage(monitor, 0.8, 1))


def _look_round(site: Site, session: SiteSession, url: str, intake: Intake, monitor: Monitor) -> str:
    snapshots: dict[Document, Snapshot] = {}

    def parsed(snapshot: Snapshot, name: str) -> Document:
        snapshots[document := Document.from_snapshot(snapshot, name)] = snapshot
        return document

    options = replace(crawl_options(site, [url], site.max_pages), delay=min(site.delay, _DELAY))
    guess = survey(session, url, guesses.guesser_for(site), (), options, Stage(monitor, 0, 0.9), parsed)
    if session.loader.missing_browser:
        monitor.warn(f"The pages' scripts were not run. {session.loader.missing_browser}")
    monitor.progress(0.9, "Keeping the pages")
    return _keep(site, guess, [intake.store(one.page.name, snapshots[one.page]) for one in guess.dataset.examples])


def guess_stored_pages(site: Site, monitor: Monitor) -> str:
    pages = dict(documents(site.pages.all()[:MOST_PAGES]))
    return _keep(site, guesses.guesser_for(site).guess(list(pages.values()), monitor), list(pages))


def _keep(site: Site, guess: Guess, pages: list[Page]) -> str:
    if not guess.slots:
        return "Roller has no guess for this site. Choose or name a slot, and click its value."
    guesses.keep_guess(site, guess, pages)
    return f"Found {len(guess.slots)} kind{pluralize(len(guess.slots))} of value. Look them over, then get all records."
