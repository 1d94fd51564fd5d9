"""What the crowd does. Projects are set up, and labels checked, in the database; all else goes through the server."""

import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.contrib.auth.models import User
from django.db import connection

from annotator import first_start
from annotator.labelling.from_records import SetRecords
from annotator.models import Job, Page, Project, Role
from annotator.schema import Schema
from annotator.services.accounts import members, tokens, users
from annotator.services.ontology.slots import add_slots
from annotator.services.pages.store import document_of, store_page
from annotator.services.projects import create_project
from annotator.services.runs import changes
from annotator.services.runs.sources import set_source
from annotator.services.studio import annotations
from benchmarks.crowd_user import Visitor
from benchmarks.stock import SLOTS, Shape, serving
from learner.utilities.html.snapshot import Snapshot

USERS = 20
_LIST = Shape(False, USERS + 1, 2 * USERS)
_LEAST_CLICKS = 8
_THINKING, _JOB_SECONDS = 2, 900

Click = tuple[int, int]
"""A slot and a node."""


def _project(owner: User, name: str, shape: Shape) -> Project:
    project = create_project(owner, name)
    add_slots(project, ", ".join(SLOTS))
    for number in range(shape.pages):
        store_page(project.first_site, f"{number}.html", Snapshot(shape.page(number)[0]))
    return project


def _adding(click: Click) -> list[dict[str, Any]]:
    return [{"type": "AddLabel", "slot": click[0], "place": {"node": click[1]}}]


def _stored(page: Page) -> set[Click]:
    return {(one.slot, one.locator.node) for one in annotations.labels_of(annotations.annotation_of(page)).labels}


class Scene:
    def __init__(self, owner: Visitor, link: str, pages: int) -> None:
        self.owner, self.counts, self.database = owner, Counter[str](), connection.display_name
        self._account, self._shape = first_start.owner(), Shape(False, pages, 10)
        self._project, self._large = (_project(self._account, *one) for one in (("Ours", _LIST), ("Big", self._shape)))
        for number, page in enumerate(self._large.pages.all()[:2]):
            annotations.edit(page, 0, [SetRecords(list(self._shape.page(number)[1]), [], True)])
        self.users = []
        for number in range(USERS):
            members.add_member(self._project, user := users.add(f"user{number}"), Role.EDITOR)
            self.users.append(Visitor(link.partition("=")[0] + "=" + tokens.issue_token(user)))
        self._pages, self._slots = list(self._project.pages.all()), list(Schema(self._project).attributes)
        self._clicks = [self._cells(page) for page in self._pages]
        self._busy = True

    def _cells(self, page: Page) -> list[Click]:
        document = document_of(page)
        return [
            (self._slots[at % len(SLOTS)], document.number(cell)) for at, cell in enumerate(document.tree.css("td"))
        ]

    def _together(self, act: Callable[[int], set[Click]], meanwhile: Callable[[], object] = bool) -> list[set[Click]]:
        with ThreadPoolExecutor(USERS) as pool:
            acts = pool.map(act, range(USERS))
            try:
                meanwhile()
            finally:
                self._busy = False
            return list(acts)

    def _check(self, page: Page, acknowledged: set[Click]) -> None:
        self.counts["labels checked"] += len(acknowledged)
        self.counts["labels lost"] += len(acknowledged - _stored(page))

    def on_own_pages(self) -> None:
        def label(number: int) -> set[Click]:
            user, made, dice = self.users[number], set[Click](), random.Random(number)
            user.open(self._project.pk, self._pages[number].pk)
            for at, click in enumerate(self._clicks[number]):
                if at >= _LEAST_CLICKS and not self._busy:
                    break
                if user.edit(_adding(click)):
                    made.add(click)
                user.suggestions(2 * _THINKING)
                time.sleep(dice.uniform(0, 2 * _THINKING))
            if (offered := user.suggestions()) is None:
                user.log.errors.append("no suggestions came")
            complete = {"type": "SetComplete", "complete": True, "slots": self._slots}
            user.edit([{"type": "Accept", "found": offered or [], "as_shown": True}, complete])
            user.question("advice")
            return made

        for page, made in zip(self._pages, self._together(label, self._heavy_work), strict=False):
            self._check(page, made)
            self.counts["pages complete and whole"] += len(_stored(page)) == len(SLOTS) * _LIST.records

    def _heavy_work(self) -> None:
        large, api = self._large, f"/api/v1/projects/{self._large.pk}"
        self.owner.ask("owner", f"{api}/learn", {})
        self._await_jobs()
        crawled = self._shape._replace(records=2 * self._shape.pages)
        with serving([crawled.page(number)[0] for number in range(10)]) as urls:
            for own in (urls[:5], urls[5:]):
                set_source(large.first_site, "\n".join(own), delay=0, obey_robots=False, typed_by=self._account)
                number = self.owner.ask("owner", f"{api}/runs", {}).json()["number"]
                self._await_jobs()
                self.owner.ask("owner", f"/projects/{large.pk}/runs/{number}/accept", {})  # the lists are longer now
                self._await_jobs()
        changes.set_key(large.first_site, list(Schema(large).attributes)[:1])
        self._await_jobs()
        self.counts["changes stored"] = large.runs.all()[0].changes.count()
        self.counts["jobs"] = Job.objects.count()
        for job in Job.objects.filter(state=Job.State.FAILED):
            print(f"{job.kind}: {job.message}")
            self.counts["jobs failed"] += 1
        self.owner.ask("delete the project", f"/projects/{large.pk}/delete", {})

    def _await_jobs(self) -> None:
        """The crowd's own project learns each time."""
        self.owner.ask("owner", f"/projects/{self._project.pk}/learn", {})
        deadline = time.monotonic() + _JOB_SECONDS
        while Job.objects.filter(state__in=Job.ACTIVE).exists():
            assert time.monotonic() < deadline, "a job does not end"
            time.sleep(0.5)

    def on_one_page(self) -> None:
        page, cells = self._pages[-1], self._clicks[-1]
        shares = [cells[_LEAST_CLICKS * number :][:_LEAST_CLICKS] for number in range(USERS)]

        def label(number: int) -> set[Click]:
            user, made = self.users[number], set[Click]()
            user.open(self._project.pk, page.pk)
            for click in shares[number]:
                if user.edit(_adding(click)):
                    made.add(click)
                user.suggestions(0)
            return made

        def undo(number: int) -> set[Click]:
            """Undo may be refused. If it is not, it takes back that user's last label and no other."""
            self.users[number].suggestions()
            undone = self.users[number].edit({"type": "HistoryMove", "by": -1}, allowed=(400, 409))
            return {shares[number][-1]} if undone else set()

        made = set[Click]().union(*self._together(label))
        undone = set[Click]().union(*self._together(undo))
        self.counts["own labels undone"] = len(undone - _stored(page))
        self._check(page, made - undone)
