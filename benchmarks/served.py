"""A real `roller serve` with a project on the invented shop, for trials that treat it badly."""

import os
import re
import sqlite3
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import psutil
import requests

from benchmarks.crawl import ROLLER
from benchmarks.shop import PER_PAGE, Shop, detail_page, list_page, numbers_on, product
from learner.dataset.page.document import Page

T = TypeVar("T")
Json = dict[str, Any]


def eventually(condition: Callable[[], T], seconds: float = 120) -> T:
    """Its first true result or, when time is up, its last."""
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


class Served:
    command: Sequence[str] = ROLLER

    def __init__(self, data: Path, log: IO[bytes], **environment: str) -> None:
        self.data, self._log = data, log
        self.environment = os.environ | environment
        self.session, self.url = requests.Session(), ""

    def launch(self) -> None:
        port = self.url.rpartition(":")[2] or "0"
        command = [*self.command, "serve", "--port", port, "--data", str(self.data), "--no-open"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self._log, env=self.environment)

    def start(self) -> bool:
        self.launch()
        assert self.process.stdout
        with self.process.stdout as said:
            self.link = said.readline().decode().strip()
        if not self.link:
            self.process.wait()
            return False
        self.url = self.link.partition("/sign-in")[0]
        (token,) = re.findall(r'"X-CSRFToken": "(\w+)"', self.session.get(self.link).text)
        self.session.headers["X-CSRFToken"] = token
        return True

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def rows(self, query: str, *values: object) -> list[Any]:
        with closing(sqlite3.connect(self.data / "roller.sqlite3", timeout=60)) as database:
            return database.execute(query, values).fetchall()

    def damage(self) -> list[Any]:
        return [row for row in self.rows("PRAGMA integrity_check") if row != ("ok",)] + self.rows(
            "PRAGMA foreign_key_check"
        )

    def family(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children(recursive=True)

    def worker(self, queue: str) -> psutil.Process | None:
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if child.cmdline()[-1:] == [queue]:
                    return child
        return None

    def ask(self, method: str, path: str, **options: Any) -> requests.Response:
        return self.session.request(method, f"{self.url}/api/v1/{path}", timeout=120, **options)

    def call(self, method: str, path: str, **options: Any) -> Json:
        response = self.ask(method, path, **options)
        if not response.ok:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text}")
        return dict(response.json())

    def all_of(self, path: str) -> list[Json]:
        answer = self.call("GET", path, params={"page_size": 1000})
        assert not answer["next"]
        return list(answer["results"])


def alive(processes: list[psutil.Process]) -> list[psutil.Process]:
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


class ShopProject:
    """Has a labelled list page and three labelled detail pages, and its source is the shop."""

    def __init__(self, served: Served, shop: Shop) -> None:
        self.served, self.shop = served, shop
        self.id = served.call("POST", "projects", json={"name": "Goods"})["id"]
        self.path = f"projects/{self.id}"
        self.call("POST", "slots", json={"paths": list(product(0))})
        self.call("PATCH", "source", json={"urls": [f"{shop.url}/list/1"], "delay": 0})

    def call(self, method: str, path: str, **options: Any) -> Json:
        return self.served.call(method, f"{self.path}/{path}", **options)

    def all_of(self, path: str) -> list[Json]:
        return self.served.all_of(f"{self.path}/{path}")

    def add_item(self, number: int) -> int:
        page = self.call("POST", "pages", json={"html": detail_page(number), "url": f"{self.shop.url}/item/{number}"})
        return int(page["id"])

    def label(self) -> None:
        for number in (1, 2, 3):
            self.call("PUT", f"pages/{self.add_item(number)}/annotation", json={"records": [product(number)]})
        html = list_page(1, self.shop.list_pages)
        page = self.call("POST", "pages", json={"html": html, "url": f"{self.shop.url}/list/1"})["id"]
        records = [{slot: product(number)[slot] for slot in ("name", "price")} for number in numbers_on(1)]
        revision = self.call("PUT", f"pages/{page}/annotation", json={"records": records})["revision"]
        document = Page(html)
        changes = [
            {"type": "SetLink", "kind": kind, "nodes": [document.number(document.tree.css(f"a[href='{href}']")[0])]}
            for kind, href in (("next", "/list/2"), ("detail", "/item/1"))
        ]
        self.save(page, revision, changes).raise_for_status()

    def save(self, page: int, revision: int, changes: list[Json]) -> requests.Response:
        """As the studio does."""
        edit: Json = {"id": f"{page}-{revision}", "revision": revision, "changes": changes}
        return self.served.session.post(f"{self.served.url}/{self.path}/label/{page}/save", json=edit, timeout=120)

    def job(self, job: Json) -> Json:
        return self.call("GET", f"jobs/{job['id']}")

    def ended(self, job: Json) -> Json:
        """The job once none of the project's is active, or as it stands when they should long have ended."""
        eventually(lambda: not any(one["active"] for one in self.all_of("jobs")))
        return self.job(job)

    def load(self, numbers: range, *, render: bool) -> Json:
        urls = [f"{self.shop.url}/item/{number}" for number in numbers]
        return self.call("POST", "pages/load", json={"urls": urls, "render": render})

    def upload(self, numbers: range) -> requests.Response:
        files = [("files", (f"item/{number}.html", detail_page(number))) for number in numbers]
        return self.served.ask("POST", f"{self.path}/pages/upload", files=files)

    def pages_without_records(self) -> set[int]:
        return {page["id"] for page in self.all_of("pages")} - {row["page_id"] for row in self.all_of("records")}

    def misstored(self, numbers: range) -> list[int]:
        """The items whose page is not there exactly once, whole and with its record."""
        pages, rows = self.all_of("pages"), {row["page_id"]: row["record"] for row in self.all_of("records")}

        def is_right(number: int) -> bool:
            ids = [page["id"] for page in pages if page["title"] == product(number)["name"][0]]
            whole = len(ids) == 1 and "</footer>" in self.call("GET", f"pages/{ids[0]}")["html"]
            return whole and rows.get(ids[0]) == product(number)

        return [number for number in numbers if not is_right(number)]

    def misread(self, run: int) -> int:
        """Records of the shop that the run lacks, and records that it has too often or wrong."""
        found = Counter(str(sorted(row["record"].items())) for row in self.all_of(f"runs/{run}/records"))
        wanted = Counter(str(sorted(product(number).items())) for number in range(self.shop.list_pages * PER_PAGE))
        return (wanted - found).total() + (found - wanted).total()


class Labeller:
    """Clicks through a page of its own, as the studio does: an edit that got no answer is sent again."""

    WORDS = 400

    def __init__(self, project: ShopProject, name: str) -> None:
        html = f"<title>{name}</title><ul>{''.join(f'<li>word{number}' for number in range(self.WORDS))}</ul>"
        self._project, self._first = project, len(Page(html).elements) - self.WORDS
        self.page = project.call("POST", "pages", json={"html": html, "name": name})["id"]
        self._slot = project.served.rows(
            "SELECT id FROM annotator_slot WHERE project_id = ? AND name = 'name'", project.id
        )[0][0]
        self.acknowledged = 0

    def click(self) -> requests.Response:
        label = {"type": "AddLabel", "slot": self._slot, "place": {"node": self._first + self.acknowledged}}
        response = self._project.save(self.page, self.acknowledged, [label])
        self.acknowledged += response.ok
        return response

    def stored(self) -> list[str]:
        answer = self._project.served.ask("GET", f"{self._project.path}/pages/{self.page}/annotation")
        records = answer.json().get("records", [])  # the page itself may be lost
        return [word for record in records for word in record["name"]]

    def lost(self) -> int:
        return len({f"word{number}" for number in range(self.acknowledged)} - set(self.stored()))


class Findings:
    """Counts what was tried, and prints what was wrong."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.checks = self.faults = 0

    def expect(self, holds: object, what: str, *details: object) -> None:
        self.checks += 1
        if not holds:
            self.faults += 1
            print(f"FAULT: not so: {what}", *details, flush=True)

    def conclude(self) -> int:
        for name, count in sorted(self.counts.items()):
            print(f"{count:6} {name}")
        print(f"{self.checks} checks, {self.faults} faults")
        return int(self.faults > 0)
