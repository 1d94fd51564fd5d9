"""The whole job in the app, by the requests that its screens make. Jobs run in this process, to be measured."""

import io
import uuid
from typing import Any
from zipfile import ZipFile

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from annotator.jobs.queue import run_job
from annotator.models import Job, Page
from annotator.services.ontology.slots import add_slots
from annotator.services.pages.store import document_of
from annotator.services.projects import create_project
from annotator.services.runs import changes as run_changes
from annotator.services.runs.sources import set_source
from benchmarks.meter import Cost, Meter
from benchmarks.stock import SLOTS, Shape, serving

_CRAWLED = 5
"""Pages of a run, among which as many records are spread as the project has."""


def app_costs(shape: Shape) -> list[Cost]:
    call_command("migrate", verbosity=0)
    job = _Job(shape)
    job.upload()
    job.label()
    job.learn()
    job.read()
    job.run()
    with job.step("delete the project"):
        job.post("delete")
    return job.meter.costs


class _Job:
    def __init__(self, shape: Shape) -> None:
        self.shape, self.meter = shape, Meter()
        self.step = self.meter.step
        self.user, self.client = User.objects.create_superuser("ann"), Client(headers={"Host": "localhost"})
        self.client.force_login(self.user)
        self.project = create_project(self.user, "Stock")
        self.slots = {slot.name: slot.pk for slot in add_slots(self.project, ", ".join(SLOTS))}
        self.home = f"/projects/{self.project.pk}/"
        self.found: list[Any] = []
        self.revision = 0

    def get(self, address: str) -> Any:
        response = self.client.get(address if address.startswith("/") else self.home + address)
        assert response.status_code == 200, f"{address}: {response.status_code}"
        assert response.getvalue()
        return response

    def post(self, address: str, data: Any = None, **options: Any) -> Any:
        response = self.client.post(self.home + address, data, **options)
        assert response.status_code < 400, f"{address}: {response.content[:200]!r}"
        return response

    def work(self) -> str:
        message = ""
        for job in Job.objects.filter(state=Job.State.QUEUED).order_by("id"):
            run_job.call(job.pk)
            job.refresh_from_db()
            assert job.state == Job.State.DONE, job.message
            message = job.message
        return message

    def upload(self) -> None:
        with ZipFile(packed := io.BytesIO(), "w") as archive:
            for number in range(self.shape.pages):
                archive.writestr(f"{number:04}.html", self.shape.page(number)[0])
        with self.step("upload"):
            self.post("pages/upload", {"files": SimpleUploadedFile("pages.zip", packed.getvalue())})
            self.work()
        assert self.project.pages.count() == self.shape.pages

    def edit(self, page: Page, changes: Any) -> Any:
        edit = {"id": uuid.uuid4().hex, "revision": self.revision, "changes": changes, "found": self.found}
        self.revision += 1
        return self.post(f"label/{page.pk}/save", edit, content_type="application/json")

    def suggest(self, page: Page) -> list[int]:
        answer = self.get(f"label/{page.pk}/suggestions").json()
        self.found = answer["found"]
        return [one["found"] for one in answer["state"]["suggestions"]]

    def clicks(self, page: Page, rows: range) -> list[dict[str, Any]]:
        document = document_of(page)
        cells = document.tree.css("td, .card__name, .card__maker, .card__stock, .card__price")
        return [
            {"type": "AddLabel", "slot": slot, "place": {"node": document.number(cells[row * len(SLOTS) + column])}}
            for row in rows
            for column, slot in enumerate(self.slots.values())
        ]

    def label(self) -> None:
        first, second = self.project.pages.all()[:2]
        complete = {"type": "SetComplete", "complete": True, "slots": list(self.slots.values())}
        with self.step("open the studio"):
            self.get(f"label/{first.pk}/")
            self.get(f"pages/{first.pk}/frame")
            self.suggest(first)
        with self.step("propose columns"):
            assert self.get(f"label/{first.pk}/proposal").json()["records"] == self.shape.records
        *clicks, last = self.clicks(first, range(2))
        self.edit(first, clicks)
        with self.step("first suggestions"):
            self.suggest(first)
        with self.step("click"):
            self.edit(first, [last])
        with self.step("suggestions after it"):
            offered = self.suggest(first)
        assert len(offered) == len(SLOTS) * (self.shape.records - 2)
        with self.step("advise the next page"):
            self.get(f"label/{first.pk}/advice")
        with self.step("accept all"):
            self.edit(first, [{"type": "Accept", "found": offered, "as_shown": True}])
        with self.step("suggestions after all"):
            assert not self.suggest(first)
        with self.step("undo"):
            self.edit(first, {"type": "HistoryMove", "by": -1})
        self.edit(first, {"type": "HistoryMove", "by": 1})
        with self.step("click among all"):
            self.edit(first, [last])
        with self.step("mark complete"):
            self.edit(first, [complete])
        with self.step("open the next page"):
            self.get(f"label/{second.pk}/")
            self.revision, offered = 0, self.suggest(second)
        self.edit(second, [{"type": "Accept", "found": offered, "as_shown": True}, complete])

    def learn(self) -> None:
        with self.step("learn and score"):
            self.post("learn")
            message = self.work()
        assert f"{self.shape.pages * self.shape.records:,} records" in message, message
        self.project.refresh_from_db()
        assert self.project.first_site.live_rule
        assert self.project.first_site.live_rule.validation
        assert self.project.first_site.live_rule.validation.records.f1 == 1

    def read(self) -> None:
        page, api = self.project.pages.all()[0].pk, f"/api/v1{self.home}"
        self.visit(
            {
                "Results": ["results/"],
                "Data": ["data/"],
                "sort": [f"data/?sort=-{self.slots['price']}&page=3"],
                "filter": ["data/?q=copper+works"],
                "other screens": ["/", "pages/", "slots/", "rule/", "rule/versions", "compare/", "export/"],
                "a rule's matches": [f"rule/matches/{page}?slot=1"],
                "API lists": [api + name for name in ("pages?page_size=1000", "records?page_size=1000", "rules")],
                "API labels": [f"{api}pages/{page}/annotation"],
                **{f"export {kind}": [f"data/download/{kind}"] for kind in ("csv", "xlsx", "turtle")},
                "export examples": ["export/examples"],
            }
        )

    def visit(self, steps: dict[str, list[str]]) -> None:
        for name, addresses in steps.items():
            with self.step(name):
                for address in addresses:
                    self.get(address)

    def run(self) -> None:
        """The second run finds other records than the first, so that each record is a change."""
        crawled = self.shape._replace(records=self.shape.pages * self.shape.records // _CRAWLED)
        with serving([crawled.page(number)[0] for number in range(2 * _CRAWLED)]) as urls:
            for name, own in (("first run", urls[:_CRAWLED]), ("run in which all changed", urls[_CRAWLED:])):
                set_source(self.project.first_site, "\n".join(own), delay=0, obey_robots=False, typed_by=self.user)
                with self.step(name):
                    self.post("runs/start")
                    self.work()
                if (run := self.project.runs.all()[0]).alarms:  # these pages are of another length than the examples
                    self.post(f"runs/{run.number}/accept")
                    self.work()
        assert run.added == crawled.records * _CRAWLED
        with self.step("re-key"):
            run_changes.set_key(self.project.first_site, [self.slots["name"]])
            self.work()
        api = f"/api/v1{self.home}runs"
        self.visit(
            {
                "run screens": ["runs/", "data/?page=9", "runs/2/?show=added&page=9", "runs/setup/"],
                "API run lists": [api, f"{api}/2/records?page_size=1000", f"{api}/2/changes?page_size=1000"],
                "export a run": ["data/download/csv"],
            }
        )
