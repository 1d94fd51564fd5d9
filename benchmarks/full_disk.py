"""Fills the disk under the app and the command line, and checks what they say, what they keep and that they recover.

sudo mount -t tmpfs -o size=64m tmpfs /mnt/small
python -m benchmarks.full_disk /mnt/small

The folder must be a small file system of its own. It holds the data folder and the temporary files.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import requests

from benchmarks.crawl import ROLLER
from benchmarks.served import Findings, Json, Labeller, Served, ShopProject, eventually
from benchmarks.shop import PER_PAGE, Shop, detail_page, write_examples
from learner.dataset.export import FORMATS

MAX_DISK_BYTES = 256 * 1024**2
FULL_SECONDS = 12
_SIGNS = ("disk is full", "No space left")


def names_the_cause(text: str) -> bool:
    return any(sign in text for sign in _SIGNS) and "Traceback" not in text


@contextmanager
def full(disk: Path, *, leaving: int = 0) -> Iterator[None]:
    filler = disk / "filler"
    with filler.open("wb", buffering=0) as stream:
        with suppress(OSError):
            while True:
                stream.write(bytes(1 << 20))
        stream.truncate(stream.tell() - leaving)
    try:
        yield
    finally:
        filler.unlink()


class AppTrial:
    def __init__(self, disk: Path, served: Served, shop: Shop, findings: Findings) -> None:
        self.disk, self.served, self.findings, self.expect = disk, served, findings, findings.expect
        self.project, self.notes = ShopProject(served, shop), ShopProject(served, shop)
        self.project.label()
        self.project.ended(self.project.call("POST", "learn"))

    @contextmanager
    def full(self, case: str) -> Iterator[None]:
        """SQLite would go on for a while in the room that its log already has."""
        self.served.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        with full(self.disk):
            yield
        self.findings.counts[f"in the app: {case}"] += 1
        self.expect(not self.served.damage(), f"{case}: the database is sound")

    def refused(self, response: requests.Response, case: str) -> None:
        said = response.status_code == 507 and names_the_cause(response.text)
        self.expect(said, f"{case} is refused with the cause", response.status_code, response.text[:200])

    def screen(self, path: str) -> requests.Response:
        return self.served.session.get(f"{self.served.url}/{path}")

    def labelling(self) -> None:
        labeller = Labeller(self.notes, "notes")
        labeller.click()
        with self.full("labelling"):
            self.refused(labeller.click(), "a label")
            self.expect(labeller.stored() == ["word0"], "the earlier label is there, and the refused one is not")
            for path in (f"{self.notes.path}/label/{labeller.page}/", f"{self.project.path}/results/"):
                shown = self.screen(path)
                self.expect(shown.ok and names_the_cause(shown.text), "a screen opens and says so", shown.status_code)
        self.expect(labeller.click().ok and labeller.stored() == ["word0", "word1"], "labelling goes on")

    def uploading(self) -> None:
        for numbers in (range(100, 103), range(200, 700)):  # the second is too large for the server's memory buffer
            with self.full("uploading"):
                self.refused(self.project.upload(numbers), "an upload")
            self.expect(not list(self.served.data.glob("uploads/*")), "a refused upload leaves nothing")
        self.project.ended(self.project.upload(range(100, 103)).json())
        self.expect(not self.project.misstored(range(100, 103)), "uploading goes on")

    def asking(self) -> None:
        with self.full("starting a job"):
            for path in ("learn", "runs"):
                self.refused(self.served.ask("POST", f"{self.project.path}/{path}"), path)
            self.refused(self.served.session.post(f"{self.served.url}/{self.project.path}/learn"), "the Learn button")

    def during(self, case: str, job: Json, again: Callable[[], Json]) -> None:
        eventually(lambda: self.project.job(job)["state"] != "queued")
        with self.full(case):
            time.sleep(FULL_SECONDS)
            said = self.project.job(job)["message"]
            self.expect(names_the_cause(said), f"{case}: the job says so", said)
        job = self.project.ended(job)
        self.findings.counts[f"jobs that were {job['state']} once there was room"] += 1
        if job["state"] != "done":
            self.expect(job["state"] == "failed" and names_the_cause(job["message"]), f"{case} fails clearly", job)
            without = self.project.pages_without_records()
            self.expect(not without, f"{case}: the pages stored before have their records", without)
            job = self.project.ended(again())
        self.expect(job["state"] == "done", f"{case} works again without a restart", job)

    def jobs(self) -> None:
        project, numbers = self.project, range(1000, 1300)
        for case, start in (
            ("learning", lambda: project.call("POST", "learn")),
            ("loading", lambda: project.load(range(803, 830), render=False)),
            ("unpacking an upload", lambda: project.upload(numbers).json()),
        ):
            self.during(case, start(), start)
        self.expect(not project.misstored(range(803, 830)) + project.misstored(numbers), "each page is there once")
        run = project.call("POST", "runs")
        self.during("a run", run["job"], lambda: project.call("POST", f"runs/{run['number']}/resume")["job"])
        self.expect(not project.misread(run["number"]), "the run has each record once")

    def exporting(self) -> None:
        def download(path: str) -> requests.Response:
            return self.served.ask("GET", f"{self.project.path}/{path}")

        for path in (f"{what}.{kind}" for what in ("records", "runs/1/records") for kind in FORMATS):
            size = len(download(path).content)
            with self.full("exporting"):
                try:
                    if not (answer := download(path)).ok:
                        self.refused(answer, path)
                    self.expect(not answer.ok or abs(len(answer.content) - size) < 20, f"{path} is whole or refused")
                except requests.RequestException as error:
                    self.expect(False, f"{path} is whole or refused", error)
            self.expect(download(path).ok, f"{path} can be exported again")


def starting(disk: Path, log: IO[bytes], findings: Findings) -> None:
    """With room for nothing, for the key alone, and for a part of the tables or of the demo."""
    for leaving in (0, 4096, 100_000, 400_000, 700_000, None):
        data = disk / ("data" if leaving is None else "first")
        served = Served(data, log, TMPDIR=str(disk))
        log.truncate(log.seek(0))
        with full(disk, leaving=leaving or 0):
            if served.start():
                served.stop()
                findings.counts["starts that had room enough"] += 1
            else:
                log.seek(0)
                findings.expect(names_the_cause(said := log.read().decode()), "a start says why it fails", said[-500:])
                findings.counts["starts that were refused"] += 1
        if started := served.start():
            demo = served.rows(
                "SELECT count(*) FROM annotator_annotation JOIN annotator_page ON page_id = id WHERE project_id = 1"
            )
            findings.expect(demo == [(7,)] and not served.damage(), "the demo is whole", demo)
            served.stop()
        findings.expect(started, "it starts once there is room")
        shutil.rmtree(data)


def command_line(disk: Path, work: Path, shop: Shop, findings: Findings) -> None:
    examples, rule, output = write_examples(work, shop.url), work / "rule.json", disk / "output"
    subprocess.run([*ROLLER, "learn", examples, "-o", rule], check=True)
    (pages := work / "pages").mkdir()
    for number in range(500):
        (pages / f"{number}.html").write_text(detail_page(number))
    extract: list[str | Path] = ["extract", rule, pages]
    crawl: list[str | Path] = ["crawl", rule, f"{shop.url}/list/1", "--delay", "0", "--state", disk / "state"]
    cases: list[tuple[list[str | Path], int]] = [
        (["learn", examples], 0),
        ([*extract, "--jobs", "2"], 8192),
        (crawl, 0),
        (crawl, 150_000),
    ]
    cases += [([*extract, "--format", kind], 8192) for kind in FORMATS]
    environment = os.environ | {"TMPDIR": str(disk)}
    for words, leaving in cases:
        output.write_text("old")
        with full(disk, leaving=leaving):
            done = subprocess.run([*ROLLER, *words, "-o", output], capture_output=True, text=True, env=environment)
        findings.expect(done.returncode == 1 and names_the_cause(done.stderr), "it says why", words, done.stderr[-900:])
        findings.expect(output.read_bytes() == b"old" and not list(disk.glob(".*")), "the old file is kept", words)
        findings.counts["commands with -o"] += 1
    subprocess.run([*ROLLER, *crawl, "-o", output], check=True)
    records = sum(len(json.loads(line)["records"]) for line in output.read_text().splitlines())
    findings.expect(records == shop.list_pages * PER_PAGE, "the crawl goes on once there is room", records)
    printing: list[list[str | Path]] = [["explain", rule], *([*extract, "--format", kind] for kind in FORMATS)]
    for words in printing:
        with output.open("wb") as stream, full(disk):
            done = subprocess.run([*ROLLER, *words], stdout=stream, stderr=subprocess.PIPE, text=True)
        findings.expect(done.returncode == 1 and names_the_cause(done.stderr), "it says why", words, done.stderr[-900:])
        reading, writing = os.pipe()
        os.close(reading)
        done = subprocess.run([*ROLLER, *words], stdout=writing, stderr=subprocess.PIPE, text=True)
        os.close(writing)
        findings.expect(not done.stderr, "a closed pipe is quiet", words, done.stderr[-900:])
        findings.counts.update(["commands with > FILE", "commands into a closed pipe"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("disk", type=Path)
    disk, findings = parser.parse_args().disk, Findings()
    if shutil.disk_usage(disk).total > MAX_DISK_BYTES:
        parser.error(f"{disk} must be a file system of its own, of 256 MB at most: it will be filled")
    with (
        tempfile.TemporaryDirectory(dir=disk) as folder,
        tempfile.TemporaryDirectory() as work,
        tempfile.TemporaryFile() as log,
        Shop(20) as shop,
    ):
        disk = Path(folder)
        served = Served(disk / "data", sys.stderr.buffer, TMPDIR=folder)
        served.start()
        try:
            trial = AppTrial(disk, served, shop, findings)
            for step in (trial.labelling, trial.uploading, trial.asking, trial.jobs, trial.exporting):
                step()
        finally:
            served.stop()
        starting(disk, log, findings)
        command_line(disk, Path(work), shop, findings)
    return findings.conclude()


if __name__ == "__main__":
    sys.exit(main())
