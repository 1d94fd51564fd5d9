"""The job that adds pages, from addresses and from uploaded files, and takes labels from the examples among those."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.contrib.auth.models import User
from django.template.defaultfilters import pluralize
from msgspec.structs import replace

from annotator.jobs import uploads
from annotator.models import Job, Page
from annotator.services import network
from annotator.services.data.record_sets import index_stored_pages
from annotator.services.pages.loading import check_count
from annotator.services.pages.store import stored_twin
from annotator.services.rules import results
from annotator.services.studio.import_examples import take_examples
from annotator.services.studio.uploads import Contents, ExamplesFile, PageReference
from annotator.tasks.intake import Intake
from annotator.tasks.survey import guess_stored_pages
from learner.dataset.examples.page_index import PageIndex
from learner.errors import RollerError
from learner.progress import Monitor, Stage
from learner.utilities.files.formats import OpenFile, Pages
from learner.utilities.files.read import read_source
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.urls import completed, looks_like_address, without_login


def run(job: Job, monitor: Monitor) -> str:
    intake, reports, is_upload = Intake(job, monitor), [], job.arguments.get("names")
    try:
        if is_upload:
            reports = _Upload(job, intake, monitor).take()
        else:
            intake.fetch(job.arguments["urls"], job.arguments["vouched"], Stage(monitor, 0, 0.95))
    finally:  # the pages that came before a cancel stay, so they get their records too
        results.catch_up(job.site, Monitor())
    index_stored_pages(job.site)
    outcomes = intake.outcomes
    if not outcomes["added"] and not outcomes["known"] and not reports:
        raise RollerError("Nothing in the upload could be used." if is_upload else "No page could be loaded.")
    sentences = [f"Added {outcomes['added']:,} page{pluralize(outcomes['added'])}."] * bool(outcomes)
    if known := outcomes["known"]:
        sentences.append(f"{known:,} {pluralize(known, 'was,were')} in the project already.")
    if failed := outcomes["failed"]:
        sentences.append(f"{failed:,} could not be loaded.")
    if job.arguments.get("guess") and not job.site.pages.exclude(annotation=None).exists():
        reports.append(guess_stored_pages(job.site, Stage(monitor, 0.95, 1)))
    return " ".join(sentences + reports)


class _Upload:
    """The pages that examples name are looked up among the uploaded and the stored ones, never on the server's disk."""

    def __init__(self, job: Job, intake: Intake, monitor: Monitor) -> None:
        if not uploads.folder_of(job).exists():  # as after a restore from a backup
            raise RollerError("The uploaded files are no longer on the server. Upload them again.")
        self._job, self._intake, self._monitor = job, intake, monitor
        self._sender = User.objects.filter(pk=job.arguments.get("user")).first()
        self._contents = Contents(monitor.warn)
        self._with_pages: list[tuple[str, Path]] = []

    def take(self) -> list[str]:
        """Returns what came of each file of examples."""
        for number, name in enumerate(self._job.arguments["names"]):
            path = uploads.folder_of(self._job) / str(number)
            try:
                with path.open("rb") as stream:
                    self._with_pages += [(name, path)] * self._contents.take(name, stream)
            except RollerError as error:
                self._intake.fail(error)
        uploaded = PageIndex(list(self._stored()))
        if self._contents.urls:
            self._fetch(self._contents.urls)
        reports, complete = [], self._job.arguments.get("complete", False)
        for file in self._contents.files:
            try:
                pages = self._pages_of(file, uploaded)
                stage = Stage(self._monitor, 0.8, 0.95)
                reports.append(take_examples(self._job.project, file, pages, stage, self._sender, complete=complete))
            except RollerError as error:
                self._monitor.warn(f"{file.name}: {error}")
        return reports

    def _read(self, stage: Monitor, *, resources: bool) -> Pages:
        for number, (name, path) in enumerate(self._with_pages):
            with path.open("rb") as stream:
                for loaded in read_source(OpenFile(name, stream, resources)):
                    stage.progress(number / len(self._with_pages), loaded[0])
                    yield loaded

    def _stored(self) -> Iterator[tuple[str, str | None, Page]]:
        described = self._described()
        for name, snapshot in self._read(
            Stage(self._monitor, 0, 0.5 if self._contents.files else 0.95), resources=True
        ):
            if isinstance(snapshot, RollerError):
                self._intake.fail(snapshot)
                continue
            if (said := described.get(name)) and not self._is_stored(snapshot):
                snapshot = replace(snapshot, url=said.url or snapshot.url, rendered=said.rendered or snapshot.rendered)
            yield name, snapshot.url, self._intake.store(name, snapshot)

    def _is_stored(self, snapshot: Snapshot) -> bool:
        with suppress(Page.DoesNotExist):
            return bool(stored_twin(self._job.site, snapshot))
        return False

    def _described(self) -> dict[str, PageReference]:
        """The uploaded pages whose address the examples tell. A stored page never changes, so that is asked first."""
        telling = [(file, one) for file in self._contents.files for one in file.references if one.url or one.rendered]
        if not telling:
            return {}
        names = PageIndex((name, None, name) for name, _ in self._read(Stage(self._monitor, 0, 0), resources=False))
        described = {}
        for file, reference in telling:
            with suppress(RollerError):
                if name := names.find(reference.location, None, file.folder):
                    url = without_login(completed(reference.url)) if reference.url else None
                    described[name] = reference._replace(url=url if url and url.startswith("http") else None)
        return described

    def _fetch(self, urls: list[str]) -> dict[str, Page]:
        urls = list(dict.fromkeys(urls))
        check_count(urls)
        return self._intake.fetch(urls, network.vouched_for(self._sender, urls), Stage(self._monitor, 0.5, 0.8))

    def _pages_of(self, file: ExamplesFile, uploaded: PageIndex[Page]) -> list[Page | None]:
        stored = PageIndex((page.name, page.url, page) for page in self._job.site.pages.defer("sketch"))
        references, pages, wanted = file.references, list[Page | None](), {}
        for number, (where, location, url, *_) in enumerate(references):
            page = None
            try:
                page = uploaded.find(location, url, file.folder) or stored.find(location, url, file.folder)
                if page is None and looks_like_address(location) and not location.lower().startswith("file:"):
                    wanted[number] = completed(location)
                elif page is None:
                    shown = without_login(location)[:200]
                    raise RollerError(f"{shown} is neither among the uploaded pages nor in the project")
            except RollerError as error:
                self._monitor.warn(f"{where}: left out, as {error}")
            pages.append(page)
        if file.zipped and self._with_pages and not any(pages):
            raise RollerError("not taken as examples, as it names none of the pages; upload it alone to load its own")
        fetched = self._fetch(list(wanted.values())) if wanted else {}
        return [page or fetched.get(wanted.get(number, "")) for number, page in enumerate(pages)]
