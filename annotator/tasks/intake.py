"""The pages that a job adds to its site. Taken up again, the job does not fetch those that it has."""

from collections import Counter

from django.db.models import Q

from annotator.models import Job, Page
from annotator.services import network
from annotator.services.pages.store import store_page, stored_twin
from annotator.services.studio.nested_pages import guess_nested_records
from learner.errors import RollerError
from learner.progress import Monitor
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.urls import without_login


class Intake:
    """Stores pages, and counts what comes of each."""

    def __init__(self, job: Job, monitor: Monitor) -> None:
        self._job, self._monitor = job, monitor
        self._earlier = _names_since(job)
        self.outcomes: Counter[str] = Counter()

    def fail(self, cause: object) -> None:
        self._monitor.warn(str(cause))
        self.outcomes["failed"] += 1

    def store(self, name: str, snapshot: Snapshot) -> Page:
        page = store_page(self._job.site, name, snapshot)
        self.outcomes["added" if page or name in self._earlier else "known"] += 1
        return page or stored_twin(self._job.site, snapshot)

    def fetch(self, urls: list[str], vouched: list[str], stage: Monitor) -> dict[str, Page]:
        pages, site = {}, self._job.site
        render = self._job.arguments.get("render", True)
        with network.site_loader(site, vouched, render=render) as web:
            for number, url in enumerate(urls):
                name = without_login(url)
                stage.progress(number / len(urls), f"{number + 1} of {len(urls)}: {name}")
                named = Q(name=name) | Q(name__startswith=f"{name} (")
                if name in self._earlier and (page := site.pages.filter(named).last()):
                    pages[url] = page
                    self.outcomes["added"] += 1
                    continue
                try:
                    pages[url] = self.store(name, web.signed_in(url, web.loader.load))
                    guess_nested_records(pages[url])
                except RollerError as error:
                    self.fail(error)
            if web.loader.missing_browser:
                stage.warn(f"The pages' scripts were not run. {web.loader.missing_browser}")
        return pages


def _names_since(job: Job) -> set[str]:
    """The addresses or file names of the pages stored since the job was asked for.

    Fetched again, a page with the time or a token in it would count as another page.
    """
    names = set(job.site.pages.filter(created__gte=job.created).values_list("name", flat=True))
    return names | {name.rpartition(" (")[0] for name in names}  # a name that was taken got a number
