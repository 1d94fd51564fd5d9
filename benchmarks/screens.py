"""How long each screen takes to answer, on a small project and on one of 100,000 records.

python -m benchmarks.screens [--against OTHER/.venv/bin/roller] [--pages 1000]

A real server gets invented pages of 100 records, learns a rule, and runs it twice. Only the API and the screens'
addresses are used, so an earlier Roller can be timed beside this one: each request then goes to both in turn. Figures
are milliseconds of the server's CPU time, the mean of several requests, and for jobs those of its workers. "wall" is
the median time to the answer, and "first" the first request's. The exit status is 1 if the Data screen takes over
300 ms, or another takes half as long again as in the other Roller, and 20 ms more.
"""

import argparse
import io
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import psutil

from benchmarks.served import Json, Served, eventually
from benchmarks.stock import SLOTS, Shape, serving

LIMIT_MS, REPEATS = 300, 25
DATA_VIEWS = {
    "first page": "",
    "search": "q=copper+works",
    "sort by text": "sort={name}",
    "sort by number": "sort=-{price}",
    "filter": "min.{price}=100&max.{price}=200&has.{maker}=e",
    "last page": "page=99999",
    "all at once": "q=e+o&sort=-{name}&min.{stock}=2&page=99999",
}
SCREENS = {
    **{f"Data, run: {name}": f"data/?{query}" for name, query in DATA_VIEWS.items()},
    **{f"Data, pages: {name}": f"data/?from=pages&{query}" for name, query in DATA_VIEWS.items()},
    "Projects": "/",
    "Slots": "slots/",
    "Pages": "pages/",
    "Studio": "label/{page}/",
    "Browse": "browse/",
    "Scores": "results/",
    "Check a sample": "check/",
    "Rule": "rule/",
    "Versions": "rule/versions",
    "Compare": "compare/",
    "Export": "export/",
    "Runs": "runs/",
    "A run": "runs/2/",
    "A run's changes": "runs/2/?show=added",
    "History": "runs/2/history?record=5",
    "Run setup": "runs/setup/",
    "Sites": "all-sites/",
    "Members": "members/",
    "Settings": "settings/",
    "Account": "/account/",
}


class Timing(NamedTuple):
    cpu: float
    wall: float
    first: float = 0


def cpu_ms(*processes: psutil.Process) -> float:
    """With that of their children which have ended."""
    seconds = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return 1000 * seconds


class StockProject:
    """A project of the shape's pages, two of them labelled."""

    def __init__(self, served: Served, shape: Shape) -> None:
        self.served = served
        self.path = f"projects/{served.call('POST', 'projects', json={'name': 'Stock'})['id']}"
        slots = self.call("POST", "slots", json={"paths": SLOTS})["slots"]
        self.ids = {one["name"]: one["id"] for one in slots}
        for slot, datatype in (("price", "price"), ("stock", "integer")):
            self.call("PATCH", f"slots/{self.ids[slot]}", json={"datatype": datatype})
        for number in range(2):
            html, records = shape.page(number)
            self.ids["page"] = self.call("POST", "pages", json={"html": html, "name": f"{number}.html"})["id"]
            labels = [{slot: [text] for slot, text in record.items()} for record in records]
            self.call("PUT", f"pages/{self.ids['page']}/annotation", json={"records": labels})
        with ZipFile(packed := io.BytesIO(), "w") as archive:
            for number in range(2, shape.pages):
                archive.writestr(f"{number}.html", shape.page(number)[0])
        self.job("pages/upload", files={"files": ("pages.zip", packed.getvalue())})

    def call(self, method: str, path: str, **options: object) -> Json:
        return self.served.call(method, f"{self.path}/{path}", **options)

    def job(self, address: str, files: dict[str, tuple[str, bytes]] | None = None) -> Timing:
        """Posts as a screen does, and waits for the job that this starts."""
        served, begun, before = self.served, time.monotonic(), cpu_ms(*self.served.family())
        served.session.post(f"{served.url}/{self.path}/{address}", files=files).raise_for_status()

        def ended() -> bool:
            time.sleep(0.5)
            return not served.rows("SELECT 1 FROM annotator_job WHERE state IN ('queued', 'running')")

        assert eventually(ended, 3600)
        assert not (failed := served.rows("SELECT message FROM annotator_job WHERE state = 'failed'")), failed
        return Timing(cpu_ms(*served.family()) - before, 1000 * (time.monotonic() - begun))

    def run(self, urls: list[str], records: int) -> Timing:
        source = {"urls": urls, "delay": 0, "obey_robots": False, "max_pages": len(urls)}
        self.call("PATCH", "source", json=source)
        timing = self.job("runs/start")
        run = self.call("GET", "runs")["results"][0]
        assert (run["state"], run["record_count"]) == ("good", records), run
        return timing

    def screen(self, address: str) -> Timing | None:
        """None if this Roller has no such screen."""
        served, walls = self.served, []
        url = served.url + (address if address.startswith("/") else f"/{self.path}/{address.format(**self.ids)}")
        server, before = psutil.Process(served.process.pid), 0.0
        for repeat in range(1 + REPEATS):
            before, begun = cpu_ms(server) if repeat == 1 else before, time.monotonic()
            response = served.session.get(url)
            walls.append(1000 * (time.monotonic() - begun))
            if response.status_code == 404:
                return None
            assert response.ok and (not address.startswith("data/") or "record-table" in response.text), url
        return Timing((cpu_ms(server) - before) / REPEATS, statistics.median(walls[1:]), walls[0])


def timings(servers: list[Served], shape: Shape) -> Iterator[tuple[str, list[Timing | None]]]:
    projects, records = [StockProject(one, shape) for one in servers], shape.pages * shape.records

    def of_each(measure: Callable[..., Timing | None], *arguments: object) -> list[Timing | None]:
        return [measure(project, *arguments) for project in projects]

    yield "Job: learn", of_each(StockProject.job, "learn")
    changed = shape.pages // 5
    with serving([shape.page(number)[0] for number in range(shape.pages + changed)]) as urls:
        yield "Job: first run", of_each(StockProject.run, urls[: shape.pages], records)
        yield "Job: second run", of_each(StockProject.run, urls[changed:], records)
    for name, address in SCREENS.items():
        yield name, of_each(StockProject.screen, address)


def fault_of(name: str, own: Timing | None, other: Timing | None = None) -> str:
    if own is None:
        return "FAULT: no such screen"
    if name.startswith("Data") and own.cpu > LIMIT_MS:
        return "FAULT: over the limit"
    return "FAULT: slower" if other and own.cpu > max(1.5 * other.cpu, other.cpu + 20) else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--against", help="the `roller` command of another installation")
    parser.add_argument("--pages", type=int, default=1000, help="of the large project")
    arguments, faults = parser.parse_args(), 0
    with ExitStack() as stack:
        servers = []
        for command in [None, arguments.against] if arguments.against else [None]:
            served = Served(Path(stack.enter_context(tempfile.TemporaryDirectory())), sys.stderr.buffer)
            served.command = [command] if command else served.command
            served.environment.pop("DATABASE_URL", None)
            assert served.start()
            stack.callback(served.stop)
            servers.append(served)
        for shape in Shape(False, 5, 10), Shape(False, arguments.pages, 100):
            size = f"{shape.pages * shape.records:,} records"
            print(f"\n{size:32}{'CPU':>8}{'wall':>8}{'first':>8}" + f"{'other':>8}" * bool(arguments.against))
            for name, (own, *others) in timings(servers, shape):
                figures = [*(own or [None] * 3), *(one and one.cpu for one in others)]
                fault = fault_of(name, own, *others)
                print(
                    f"{name:32}" + "".join(f"{one:8.0f}" if one else f"{'-':>8}" for one in figures), fault, flush=True
                )
                faults += bool(fault)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
